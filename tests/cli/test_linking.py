"""--set, and calls into other units of a project. BOTH BACK ENDS"""

import json
import shlex

from support import BACKEND, Case, emulator_only, main

VARIABLES = """
#include <cuda_fp16.h>
enum Mode { off, on };
struct Light { bool lit; float2 at; double power[2]; __half tint; Mode mode; signed char level; };
struct Opaque { float x, y; __device__ Opaque() {} };
__constant__ float scale, unread;
__device__ float none[2] = {}, zero = 0.0f, two = 2.0f;
static __device__ long long count;
__managed__ double shared;
__constant__ const float fixed[2] = {3, 4};
namespace { __constant__ short hidden; }
namespace a { __constant__ float table[2][2]; __constant__ int twin; }
namespace b { __constant__ int twin; }
__constant__ Light lights[2];
__constant__ Opaque opaque;
__constant__ struct Bits { int low : 3, high : 5; } bits;
__device__ float square(float x) { return powf(x * scale, 2.0f); }
__device__ float kept(int i) { return zero + two + fixed[i]; }
__device__ double pick(int i) {
    const Light &l = lights[1];
    const double all[] = {scale, two, (double)count, shared, (double)hidden, a::table[1][0],
                          (double)b::twin, (double)l.lit, l.at.y, l.power[1], (float)l.tint,
                          (double)l.mode, (double)l.level, opaque.y};
    return all[i];
}
"""

NO_NAN = ("--range", "-4:-1", "--samples", "64", "--deny", "spurious_nan")
RUN = ("--backend", BACKEND, "--no-bench")
QUICKLY = ("--compiler", "nvrtc")


class Variables(Case):
    def entry(self, name):
        path = self.folder() / "v.cu"
        path.write_text(VARIABLES)
        return ("--source", path, "--entry", name)

    def test_every_kind_of_variable_gets_its_value(self):
        settings = [
            "scale=0x1p-140 two = -2.5f",
            "count=-5000000000",
            "shared=0.1",
            "hidden=-7",
            "table={{1, 2}, {3, 4}}",
            "b::twin=6",
            "lights=0,0,0,0,0,0,0,0, true,8,9,10,11,0.25,1,-13",
            "opaque=float:14,15",
        ]
        options = [word for setting in settings for word in ("--set", setting)]
        options += [word for i in range(14) for word in ("--at", i)]
        points = self.evaluate(*self.entry("pick"), *options, "--variants", "no-fma", *QUICKLY)
        self.assertEqual(
            [float.fromhex(point["want"]) for point in points],
            [2.0**-140, -2.5, -5e9, 0.1, -7, 3, 6, 1, 9, 11, 0.25, 1, -13, 15],
        )

    def test_a_gate_needs_the_value_and_does_not_fold_it(self):
        square = self.entry("square")
        self.assertRefused([*square, *NO_NAN, *RUN, *QUICKLY], "--set scale=", status=3)
        gates = square[1].with_name("gates.ini")
        gates.write_text(
            "[square]\nsource = v.cu\nentry = square\nrange = -2\nvariants = fast\n"
            "deny = spurious_nan\nset = scale=1\nset = a::table = 1, 2, 3, 4 two=1\n"
        )
        text = self.output("check", gates, *RUN, status=1)
        replay = next(line for line in text.splitlines() if "mathaudit eval" in line)
        (point,) = self.evaluate(*shlex.split(replay, comments=True)[2:], *QUICKLY)
        self.assertEqual((point["values"]["fast"], point["want"]), ("nan", "0x1p+2"))

    def test_an_initialiser_serves_with_a_note(self):
        options = ("--range", "0:1", "--max-ulp", "0", "--variants", "precise", *RUN)
        (note,) = self.document(*self.entry("kept"), *options)["environment"]["notes"]
        self.assertRegex(note, "reads (zero, two|two, zero) as initialised")

    def test_an_initialiser_that_the_program_overwrites_passes_no_gate(self):
        path = self.folder() / "w.cu"
        path.write_text("""
            __constant__ float copied = 0, source = 1;
            __device__ float stored[2] = {0, 0}, hidden = 1, compared = 1;
            __managed__ float assigned = 0;
            __global__ void start(float x) { if (compared == x) stored[1] = x; }
            __device__ void local(float x) { float hidden; if (x > 0) { hidden = x; } hidden = 1; }
            void host() { assigned = 1; cudaMemcpyToSymbol(copied, &source, 4); }
            __device__ float f(float x) {
                return x * copied * source * stored[1] * hidden * compared * assigned;
            }
        """)
        advice = "Give --set copied=VALUE --set stored=VALUE --set assigned=VALUE,"
        command = ["--source", path, "--entry", "f", "--variants", "no-fma", *NO_NAN, *RUN]
        self.assertRefused(command, advice, status=3)

    @emulator_only
    def test_bad_settings_are_refused(self):
        options = ("eval", *self.entry("square"), "--at", "1", "--variants", "no-fma", *QUICKLY)
        for setting, words in [
            ("scal=1", "It has scale"),
            ("scale", "write NAME=VALUE"),
            ("scale=1,2", "holds 1 number, and 2 are given"),
            ("lights=1", "holds 16 numbers, and 1 is given"),
            ("hidden=1.5", "not a whole number"),
            ("twin=1", "a::twin or b::twin"),
            ("fixed=1,2", "const"),
            ("opaque=1,2", "opaque=float:"),
            ("bits=1,2", "bit-fields"),
            ("scale=1 scale=2", "twice"),
        ]:
            with self.subTest(setting):
                self.assertRefused([*options, "--set", setting], words)


# Each unit has a static function and a static table of the same names.
LOCALS = """
static __device__ const float table[] = {%d, K};
static __device__ __noinline__ float local(int i) { return table[i]; }
"""

UNITS = {
    "a.cu": LOCALS % 1
    + "extern __device__ float square(float), absent(float);\n"
    + "__device__ float f(float x, int i) { return square(x) + local(i); }\n"
    + "__global__ void k(float *p) { *p = absent(*p); }\n",
    "b.cu": LOCALS % 2
    + "extern __device__ float offset(int);\nextern __constant__ float power;\n"
    + "__device__ float square(float x) {\n"
    + "    return powf(x, power) + local(x < 0) + offset(x < 0); }\n",
    "c.cu": LOCALS % 3
    + "__constant__ float power;\n__device__ float offset(int i) { return local(i); }\n",
}


class Units(Case):
    def project(self, *commands):
        folder = self.folder()
        for name, text in UNITS.items():
            (folder / name).write_text(text)
        entries = [
            {"directory": str(folder), "file": c[-4:], "command": f"nvcc -arch=sm_90 -dc {c}"}
            for c in commands
        ]
        (folder / "compile_commands.json").write_text(json.dumps(entries))
        return ("--source", folder / "a.cu", "--entry", "f", "-p", folder)

    def test_each_unit_has_its_own_macros_flags_and_statics(self):
        project = self.project("-DK=10 a.cu", "-DK=200 -use_fast_math b.cu", "-DK=3000 c.cu")
        options = ("--set", "power=2", "--variants", "as-built", "--at", "-3,1")
        (point,) = self.evaluate(*project, *options)
        self.assertEqual(float.fromhex(point["want"]), 9 + 10 + 200 + 3000)
        self.assertEqual(point["values"]["as-built"], "nan")
        explain = ("explain", *project, "--set", "power=2", "--variants", "as-built", *QUICKLY)
        self.assertRefused([*explain, "--range", "i=1"], "b.cu", "--variants fast", status=3)

    def test_a_configuration_is_linked_with_itself(self):
        debug = [f"-DCMAKE_INTDIR=Debug -DK=1 {name}" for name in UNITS]
        release = [f"-DCMAKE_INTDIR=Release -DK=1 -use_fast_math {name}" for name in UNITS]
        options = (
            "--set",
            "power=2",
            "--range",
            "x=-2",
            "--range",
            "i=1",
            "--deny",
            "spurious_nan",
        )
        project = (*self.project(*debug, *release), "--variants", "as-built", *QUICKLY)
        results = self.document(*project, *options, *RUN, status=1)["results"]
        self.assertEqual([result["gate"]["verdict"] for result in results], ["pass", "fail"])

    @emulator_only
    def test_what_cannot_be_linked_is_named(self):
        options = ("--at", "1,1", "--variants", "no-fma", *QUICKLY)
        twice = self.project("-DK=1 a.cu", "-DK=2 b.cu", "-DK=3 b.cu")
        self.assertRefused(["eval", *twice, *options], "square(float)", "-DK=2", "-DK=3")
        broken = self.project("-DK=1 a.cu", "-DK=2 b.cu", "b.cu")
        self.assertRefused(["eval", *broken, *options], "may be defined in", status=3)
        alone = (*twice[:4], "-D", "K=1")
        self.assertRefused(["eval", *alone, *options], "square(float)", "-p BUILD_DIR", status=3)
        partly = self.project("-DK=1 a.cu", "-DK=2 b.cu")
        self.assertRefused(["eval", *partly, *options], "no unit of the project", status=3)


@emulator_only
class Targets(Case):
    def test_all_skips_what_the_target_lacks(self):
        options = ("--type", "bf16", "--arch", "sm_75", "--samples", "16", "--variants", "fast")
        self.assertRefused(["--func", "__hfma", *options, *RUN], "only from sm_80")
        listed = {row["name"] for row in self.document("list", "--type", "bf16")["functions"]}
        others = ",".join(listed - {"__hfma", "__hmul"})
        document = self.document("--all", "--skip", others, *options, *RUN)
        self.assertEqual({result["subject"] for result in document["results"]}, {"__hmul"})
        self.assertIn("no __hfma of bf16 for sm_75", document["environment"]["notes"][0])


if __name__ == "__main__":
    main()
