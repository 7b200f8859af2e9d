"""Several implementations on the same inputs, --truth, and an earlier source as the standard.

BOTH BACK ENDS
"""

import csv
import io
import json
import math
import os
import shlex
import struct
import subprocess

from support import BACKEND, Case, emulator_only, main, run

QUICK = ["--backend", BACKEND, "--no-bench"]
NVRTC = ["--compiler", "nvrtc"]
GELUS = {
    "0.5f*x*(1.0f+erff(x*0.70710678f))": lambda x: 0.5 * x * (1 + math.erf(x * 0.70710678)),
    "x/(1.0f+expf(-1.702f*x))": lambda x: x / (1 + math.exp(-1.702 * x)),
}
TRUTH = "0.5*x*erfc(-x/sqrt(2.0))"


def bfloat16(bits):
    return struct.unpack("<f", struct.pack("<I", bits << 16))[0]


def rounded_to_8_bits(value):
    fraction, exponent = math.frexp(value)
    return math.ldexp(round(fraction * 256), exponent - 8)


def options(name, values):
    return [word for value in values for word in (name, value)]


class SideBySide(Case):
    def test_gelus_in_bfloat16_need_no_casts_and_are_ranked_against_the_truth(self):
        saved = self.folder() / "gelus.json"
        gelus = [*options("--expr", GELUS), "--type", "bf16", "--truth", TRUTH, *QUICK]
        self.output(*gelus, "--range", "0.25:4", "--output", saved)
        results = json.loads(saved.read_text())["results"]
        inputs = [bfloat16(bits) for bits in range(0x3E80, 0x4081)]
        for result in results:
            gelu = GELUS[result["subject"]]
            error = max(
                abs(rounded_to_8_bits(gelu(x)) - 0.5 * x * math.erfc(-x / math.sqrt(2)))
                for x in inputs
            )
            self.assertEqual((result["inputs"], result["truth"]), (len(inputs), TRUTH))
            self.assertAlmostEqual(result["max_abs"]["error"] / error, 1, 4)
            self.assertEqual(result["rival"]["best_abs"], "erff" in result["subject"])
        worst = results[-1]["max_abs"]
        (point,) = self.document(*shlex.split(worst["replay"])[1:])["points"]
        self.assertEqual((point["want"], point["values"]["fast"]), (worst["want"], worst["got"]))
        self.assertIn("Smallest absolute error: A, precise", self.output("report", saved))
        page = self.output("report", saved, "--format", "html").split("<details")[0]
        self.assertEqual((page.count("<figure"), page.count("<table")), (1, 1))
        rows = csv.DictReader(io.StringIO(self.output("report", saved, "--format", "csv")))
        self.assertEqual(["max_abs" in row["best"] for row in rows], [True, True, False, False])

    def test_what_compiled_in_16_bits_is_still_computed_in_them(self):
        both = ["--expr", "(x+y)-y", "--expr", "(1.0f*x+y)-y", "--type", "bf16"]
        (point,) = self.evaluate(*both, "--at", "1,1024", "--variants", "precise")
        wanted = {"(x+y)-y: precise": "0x0p+0", "(1.0f*x+y)-y: precise": "0x1p+0"}
        self.assertEqual(point["values"], wanted)

    def test_a_build_that_gets_inputs_wrong_is_never_the_best(self):
        rivals = options("--expr", ["x<1.5f?x:NAN", "x*1.001f"])
        document = self.document(
            *rivals, "--truth", "x", "--range", "1:2", "--samples", 999, *QUICK
        )
        for result in document["results"]:
            marks = [result["rival"][key] for key in ("best_ulp", "best_abs", "fewest_wrong")]
            self.assertEqual(marks, [not result["findings"]] * 3)

    def test_entries_are_matched_by_position_unless_their_names_say_otherwise(self):
        folder = self.folder()
        (folder / "f.cu").write_text(
            "__device__ float f(float a, float b) { return a - b; }\n"
            "template <class T, int N> __device__ T g(T u, T v) { return u - N * v; }\n"
            "__device__ float swapped(float b, float a) { return a - b; }\n"
            "__device__ double wide(double a, double b) { return a - b; }\n"
        )
        (folder / "mathaudit.ini").write_text(
            "[both]\nsource = f.cu\nentry = f, g<float, 2>\ntruth = a - b\nrange = a=5 b=1\n"
            "max-ulp = 1\nvariants = precise\ncompiler = nvrtc\n"
        )
        (gate,) = self.document("check", *QUICK, cwd=folder, status=1)["gates"]
        results = gate["result"]["results"]
        self.assertEqual([result["gate"]["verdict"] for result in results], ["pass", "fail"])
        replay = shlex.split(results[1]["max_abs"]["replay"])[1:]
        (point,) = self.document(*replay, cwd=folder)["points"]
        self.assertEqual((point["want"], point["values"]["fast"]), ("0x1p+2", "0x1.8p+1"))
        source = ["--source", folder / "f.cu", *NVRTC]
        self.assertRefused([*source, "--entry", "f,swapped"], "(b, a)", "same inputs")
        self.assertRefused([*source, "--entry", "f,wide"], "f64 a", "same arguments")

    @emulator_only
    def test_what_cannot_be_compared_is_refused(self):
        for arguments, part in [
            (["--expr", "x*x", "--expr", "y*y"], "same arguments"),
            (["--expr", "x*x", "--truth", "y*y"], "y is no argument"),
            (["--expr", "x*x", "--truth", "x", "--against", "precise"], "either"),
            (["--expr", "x*x", "--against-git", "HEAD"], "needs --source"),
            (["explain", "--expr", "x*x", "--expr", "x+x"], "one implementation"),
        ]:
            self.assertRefused(arguments, part)


class EarlierSource(Case):
    CODE = '#include "half.h"\n#include <k.h>\n__device__ float f(float x) { return HALF*x + K; }\n'
    GATE = ("--source", "src/f.cu", "--entry", "f", "-I", "include", "--range", "2", *QUICK)

    def project(self):
        root = self.folder()
        for name, text in [
            ("src/f.cu", self.CODE),
            ("src/half.h", "#define HALF 0.5f\n"),
            ("include/k.h", "#define K 3.0f\n"),
        ]:
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(text)
        return root

    def test_a_gate_catches_a_changed_formula(self):
        root = self.project()
        (root / "old.cu").write_text(self.CODE.replace("+ K", "- K"))
        gate = [*self.GATE, *NVRTC, "--max-abs", "1e-5", "--against-source"]
        results = self.document(*gate, "old.cu", cwd=root, status=1)["results"]
        self.assertEqual([r["max_abs"]["error"] for r in results], [6, 6])
        self.assertEqual(
            {(r["earlier"], r["gate"]["verdict"]) for r in results}, {("old.cu", "fail")}
        )
        self.output(*gate, "src/f.cu", cwd=root)

    def test_git_gives_the_headers_too_and_nothing_is_touched(self):
        root, scratch = self.project(), self.folder()
        env = {**os.environ, "TMPDIR": str(scratch), "GIT_CEILING_DIRECTORIES": str(root.parent)}
        where = {"cwd": root, "env": env}
        self.assertRefused([*self.GATE, "--against-git", "HEAD"], "in a repository", **where)
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in ("init -q", "add .", "commit -q --no-gpg-sign -m first"):
            subprocess.run([*git, *command.split()], check=True, capture_output=True, **where)
        self.assertRefused([*self.GATE, "--against-git", "nowhere"], "no such commit", **where)
        (root / "src/half.h").write_text("#define HALF 1.0f\n")
        (root / "include/k.h").write_text("#define K 5.0f\n")
        (root / "mathaudit.ini").write_text(
            "[f]\nsource = src/f.cu\nentry = f\nI = include\nrange = 2\nagainst-git = HEAD\n"
            "max-ulp = 0\nvariants = precise\n"
        )

        def files():
            return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}

        before = files()
        done = run("check", *QUICK, "--format", "json", **where)
        self.assertEqual(done.returncode, 1, done.stderr)
        worst = json.loads(done.stdout)["gates"][0]["result"]["results"][0]["max_abs"]
        self.assertEqual((float.fromhex(worst["got"]), float.fromhex(worst["want"])), (7, 4))
        self.assertEqual((files(), list(scratch.iterdir())), (before, []))


if __name__ == "__main__":
    main()
