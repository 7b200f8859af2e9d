"""With -p, every build that a project makes of the code is audited and named, or the run refused.

The planted fault is powf(negative, 2), which is NaN under --use_fast_math.
"""

import json
import shlex

from support import Case, main

GATE = ("--range", "-4:-1", "--samples", "64", "--deny", "spurious_nan", "--backend", "emu")
SQUARE = """
__device__ inline float square(float x) {
#if defined(__FAST_MATH__)
    return __powf(x, 2.0f);
#elif defined(USE_POW) || __CUDA_ARCH__ < 800
    return powf(x, 2.0f);
#else
    return x * x;
#endif
}
"""


class Builds(Case):
    def project(self, log, **files):
        folder = self.folder()
        for name, text in {"make_log": log, "square_cuh": SQUARE, **files}.items():
            (folder / ".".join(name.rsplit("_", 1))).write_text(text)
        return folder

    def verdicts(self, document):
        return {
            tuple(row["builds"]): row["gate"]["verdict"]
            for row in document["results"]
            if row["variant"] == "as-built"
        }

    def test_a_header_is_gated_in_each_unit_that_includes_it(self):
        folder = self.project(
            "nvcc -gencode arch=compute_75,code=sm_90 -gencode arch=compute_80,code=sm_80 "
            "--use_fast_math -c outer.cu\n"
            "nvcc -arch=sm_90 -Xcompiler -Ofast -include square.cuh -c forced.cu\n"
            "nvcc -arch=sm_90 -use_fast_math -c unrelated.cu\n"
            "export NVCC_APPEND_FLAGS=--use_fast_math\n"
            "nvcc -arch=sm_90 -c defines.cu\n",
            middle_h='#include "square.cuh"\n',
            outer_cu='#include "middle.h"\n',
            forced_cu="",
            unrelated_cu='#if 0\n#include "square.cuh"\n#endif\n',
            defines_cu='#define USE_POW\n#include "square.cuh"\n',
        )
        subject = ("--source", "square.cuh", "--entry", "square", "-p", "make.log")
        document = self.document(*subject, "--variants", "as-built", *GATE, cwd=folder, status=1)
        planted = (
            "outer.cu for sm_75 with -use_fast_math",
            "defines.cu for sm_90 with -use_fast_math",
        )
        self.assertEqual(
            self.verdicts(document),
            {
                planted: "fail",
                ("outer.cu for sm_80 with -use_fast_math",): "pass",
                ("forced.cu for sm_90 with -Xcompiler=-Ofast",): "fail",
            },
        )
        replay = shlex.split(document["results"][-1]["replay"])[1:]
        (point,) = self.document(*replay, "--at", "-2", "--backend", "emu", cwd=folder)["points"]
        self.assertEqual(
            (point["values"]["precise"], point["values"]["as-built"]), ("0x1p+2", "nan")
        )

    def test_eval_explain_and_diff_cover_every_set_of_flags(self):
        debug = "nvcc -arch=sm_90 -c a.cu -o debug/a.o\n"
        release = "nvcc -arch=sm_90 --use_fast_math -c a.cu -o release/a.o\n"
        folder = self.project(debug + release, a_cu="", one_log=debug, other_log=release + debug)
        subject = ("--expr", "powf(x,2.0f)", "-p")
        (point,) = self.evaluate(
            *subject, "make.log", "--variants", "as-built", "--at", "-2", cwd=folder
        )
        self.assertEqual(
            point["values"],
            {"as-built": "0x1p+2", "as-built in a.cu for sm_90 with -use_fast_math": "nan"},
        )
        explained = self.document("explain", *subject, "make.log", *GATE, cwd=folder, status=1)
        self.assertEqual(explained["causes"], ["intrinsics"])

        for name, status in ("one", 0), ("make", 1), ("other", 1):
            saved = self.document(*subject, f"{name}.log", *GATE, cwd=folder, status=status)
            for row in saved["results"] if name == "one" else []:
                del row["builds"]  # as an earlier release saved it
            (folder / f"{name}.json").write_text(json.dumps(saved))
        self.output("diff", "make.json", "other.json", cwd=folder)
        self.assertIn(
            "-use_fast_math", self.output("diff", "one.json", "make.json", cwd=folder, status=1)
        )

    def test_explain_blames_the_host_compiler_s_macro(self):
        subject = ("--source", "square.cuh", "--entry", "square")
        flags = ("--build-flags", "-arch=sm_90 -Xcompiler -ffast-math")
        explained = self.document(
            "explain", *subject, *flags, *GATE, cwd=self.project(""), status=1
        )
        self.assertEqual(
            (explained["causes"], explained["dropping_the_flag_helps"]), (["host"], True)
        )

    def test_a_piped_log_with_a_host_response_file_and_added_macros(self):
        folder = self.project(
            "",
            a_cu='#if defined(ADDED) && PAIR(1, 2)\n#include "square.cuh"\n#endif\n',
            host_rsp="'-DPAIR(a,b)=(a<b)'\n@inner.rsp\n",
            inner_rsp="-ffast-math\n",
        )
        log = "nvcc -arch=sm_90 -Xcompiler -fPIC,@host.rsp -c a.cu\n"
        subject = ("--source", "square.cuh", "--entry", "square", "-D", "ADDED", "-p", "-")
        options = ("--variants", "as-built", *GATE)
        document = self.document(*subject, *options, cwd=folder, input=log, status=1)
        replay = shlex.split(document["results"][0]["replay"])[1:]
        (point,) = self.document(*replay, "--at", "-2", "--backend", "emu", cwd=folder)["points"]
        self.assertEqual(point["values"]["as-built"], "nan")

    def test_a_piped_log_is_spelt_out_for_code_in_no_file(self):
        log = "nvcc -arch=sm_90 -c a.cu\nnvcc -arch=sm_80 -Iinc -use_fast_math -c a.cu\n"
        for subject in ("--func", "powf"), ("--expr", "powf(x,y)"):
            options = ("-p", "-", "--variants", "as-built", "--compiler", "nvrtc", "--samples", 64)
            audit = (*subject, *options, "--backend", "emu", "--no-bench")
            document = self.document(*audit, cwd=self.project("", a_cu=""), input=log)
            replays = [shlex.split(result["replay"])[1:] for result in document["results"]]
            values = [self.evaluate(*r[1:], "--at", "-2,2")[0]["values"] for r in replays]
            self.assertEqual([v["as-built"] for v in values], ["0x1p+2", "nan"])

    def test_no_way_to_write_a_command_hides_its_flag(self):
        for command in [
            "nvcc -c a.cu >'a b.log' 2>&1 --use_fast_math",
            "nvcc 2> /dev/null --use_fast_math -c a.cu",
            "me@host:~> nvcc --use_fast_math -c a.cu",
            "#12 0.532 nvcc --use_fast_math -c a.cu",
            "nvcc -x cu --use_fast_math -c a.inl",
        ]:
            with self.subTest(command):
                folder = self.project(f"nvcc -c a.cu\n{command}\n", a_cu="", a_inl="")
                subject = ("--expr", "powf(x,2.0f)", "-p", "make.log", "--variants", "as-built")
                (point,) = self.evaluate(*subject, "--at", "-2", cwd=folder)
                self.assertIn("nan", point["values"].values())

    def test_flags_of_its_own_run_by_default(self):
        for flags, variants in ("-O3", "precise fast"), ("-G", "precise fast as-built"):
            folder = self.project(f"nvcc {flags} -c a.cu\n", a_cu="")
            at = "0x1.001p0,0x1.001p0,-0x1.002p0"
            (point,) = self.evaluate("--expr", "x*y+z", "-p", "make.log", "--at", at, cwd=folder)
            self.assertEqual(list(point["values"]), variants.split())
        self.assertEqual(
            (point["values"]["precise"], point["values"]["as-built"]), ("0x1p-24", "0x0p+0")
        )

    def test_what_is_not_audited_as_it_is_built_is_noted(self):
        folder = self.project("nvcc -arch=sm_80 -Xptxas -v,-O1 -c a.cu\n", a_cu="")
        command = ("eval", "--expr", "x*x", "-p", "make.log", "--at", "1", "--backend", "emu")
        text = self.output(*command, "--arch", "sm_90", cwd=folder)
        self.assertIn("lowers the optimisation", text)
        self.assertIn("no target of the project's", text)

    def test_what_is_not_known_is_refused(self):
        honest = "nvcc -arch=sm_90 -c a.cu\n"
        for source, log, status, cause in [
            ("a.cu", honest + "nvcc $NVCCFLAGS -c a.cu", 2, "$NVCCFLAGS"),
            ("a.cu", honest + "for f in *.cu; do nvcc -use_fast_math -c $f; done", 2, "a shell"),
            ("a.cu", honest + "nvcc -use_fast_math -c $SRC/a.cu", 2, "$SRC"),
            ("a.cu", honest + "ls *.cu | xargs nvcc -use_fast_math -c", 2, "a shell"),
            ("a.cu", honest + "$NVCC -c a.cu -o a.o", 3, "not nvcc's"),
            ("square.cuh", honest + "clang++ -x cuda -c b.cu", 3, "b.cu"),
            ("square.cuh", honest + "nvcc -c generated.cu", 3, "generated.cu"),
            ("square.cuh", honest, 2, "no unit"),
            ("b.cu", honest, 2, "no unit"),
        ]:
            with self.subTest(log):
                folder = self.project(log, a_cu=SQUARE, b_cu='#include "square.cuh"\n')
                command = ["--source", source, "--entry", "square", "-p", "make.log", *GATE]
                self.assertRefused(command, cause, status=status, cwd=folder)

    def test_a_gate_defines_every_macro_of_a_list(self):
        gate = "[g]\nsource = square.cuh\nentry = square\nrange = -4:-1\nsamples = 64\n"
        folder = self.project(
            "", g_ini=gate + "deny = spurious_nan\nvariants = fast\nD = NDEBUG USE_POW\n"
        )
        self.output("check", "g.ini", "--backend", "emu", cwd=folder, status=1)


if __name__ == "__main__":
    main()
