"""Each command opens with its answer, and the short form hides nothing that changes it."""

import json
import re
import shlex

from support import DATA, ROOT, Case, main

QUICK = ["--samples", "20000", "--compiler", "nvcc", "--backend", "emu"]
JARGON = "counted nowhere|the flag's doing|integers crossed|at the foot|a sample of 16"


def commands(page):
    return [
        shlex.split(line, comments=True) for line in re.findall(r"^ +mathaudit (.*)", page, re.M)
    ]


class Audits(Case):
    def first_line(self, line, status=0):
        return self.output(*shlex.split(line), *QUICK, status=status).splitlines()[0]

    def test_the_headline_is_short_and_leads_with_the_nan_and_the_gain(self):
        saved = self.folder() / "powf.json"
        self.output("--func", "powf", "--range", "-1:1", "--backend", "emu", "--output", saved)
        lines = self.output("report", saved).splitlines()
        self.assertLessEqual(len(lines), 25)
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertRegex(lines[0], r"^Not safe: fast powf gives NaN for negative x.*-0\.5, 2")
        recorded = json.loads((ROOT / "results" / "catalogue-f32.json").read_text())["results"]
        rate = {(r["subject"], r["variant"]): r["throughput"]["compute"] for r in recorded}
        for line, name in (lines[1], "powf"), (lines[2], "safe_powf"):
            gain = rate[name, "fast"] / rate["powf", "precise"]
            self.assertRegex(line, rf"{gain:.1f} times as fast.*recorded")
        self.assertIn("sampled", "".join(lines))
        details = self.output("report", saved, "--details")
        self.assertTrue(details.startswith(lines[0]))
        self.assertNotRegex(details + self.output("report", saved, "--format", "html"), JARGON)

        fast = json.loads(saved.read_text())["results"][1]
        for found in fast["findings"]:
            self.assertIn(found["kind"], details)
        worst = fast["ordinary"]["max_ulp"]
        self.assertLess(abs(float.fromhex(worst["at"][1])), 8)
        self.assertLess(1e20 * worst["error"], fast["max_ulp"]["error"])
        (point,) = self.evaluate(*shlex.split(worst["replay"])[2:])
        self.assertAlmostEqual(point["ulp"]["fast"], worst["error"], places=3)

    def test_the_ordinary_error_is_that_of_a_sweep_of_the_ordinary_inputs(self):
        half = ["--func", "hexp", "--type", "f16", "--compiler", "nvcc"]
        ordinary = self.audit(*half)["fast"]["ordinary"]
        (limits,) = ordinary["ranges"]
        top = limits["below"] * (1 - 2**-11)
        sides = (f"{limits['from']}:{top}", f"{-top}:{-limits['from']}")
        worst = max(self.audit(*half, "--range", s)["fast"]["max_abs"]["error"] for s in sides)
        self.assertEqual(ordinary["max_abs"]["error"], worst)

    def test_verdicts(self):
        for line, pattern in (
            ("--func sqrtf --range 1:2", "^Safe at the inputs sampled"),
            ("--func sqrtf --range 1:1.001", "^Safe in these ranges"),
            ("--func sqrtf --range 1:2 --variants precise", "^The flag was not judged"),
            ("--func sqrtf", "^Safe at ordinary inputs only"),
            ("--func sqrtf --range 1e-44:1e-39", "^Safe only if an absolute error"),
            ("--func logf --range 1e-44:1e-39", "^Not safe: fast logf gives infinity"),
            ("--func expf --range -80:80", "^Less accurate"),
            ("--func __powf --range -4:-1 --range y=2", "^Not safe, and nor is precise"),
            ("--expr 'sinf(x)-sinf(x+0.0f)' --range 1:1.00001", "^Undecided"),
            ("--func sqrtf --range 1:2 --shard 0/2 --format markdown", "Undecided"),
        ):
            with self.subTest(line):
                self.assertRegex(self.first_line(line), pattern)

    def test_the_worst_of_several_functions_comes_first(self):
        self.assertRegex(self.first_line("--func fabsf,powf --range -2:-1"), "^Not safe: fast powf")

    def test_the_suggested_limit_holds(self):
        (gate,) = commands(self.output("--func", "sqrtf", "--range", "1:2", *QUICK))
        self.assertRegex(self.output(*gate, "--backend", "emu"), "^PASS")

    def test_a_failure_near_zero_names_the_floor(self):
        line = shlex.split("--expr x/(1.0f+expf(-x)) --range -10:10 --allow flushed --max-ulp 64")
        self.assertRegex(self.output(*line, *QUICK, status=1), "(?s)^FAIL.*--max-abs sets a floor")
        self.output(*line, *QUICK, "--max-abs", "1e-30")
        far = self.output("--func", "expf", "--range", "1:80", "--max-ulp", "4", *QUICK, status=1)
        self.assertNotIn("floor", far)

    def test_a_result_of_the_first_release_has_an_answer(self):
        self.assertRegex(self.output("report", DATA / "format1" / "audit.json"), "^(Not safe|FAIL)")


PROGRAM = """__global__ void square(float *p) { *p = powf(*p, 2.0f); }
__global__ void wave(float *p, bool wants_log) {
    p[1] = sinf(p[1]);
    if (wants_log)
        p[2] = logf(p[2]);
}
int main(int argc, char **) {
    float host[] = {-3, 1, 2}, *p;
    cudaMalloc(&p, sizeof host);
    cudaMemcpy(p, host, sizeof host, cudaMemcpyHostToDevice);
    square<<<1, 1>>>(p);
    wave<<<1, 1>>>(p, argc > 1);
    cudaMemcpy(host, p, sizeof host, cudaMemcpyDeviceToHost);
}
"""


class Scans(Case):
    def test_a_run_settles_the_sites_until_the_source_changes(self):
        here = self.folder()
        (here / "k.cu").write_text(PROGRAM)
        scan = ["scan", "k.cu", "--arch", "sm_90"]
        page = self.output(*scan, cwd=here)
        self.assertRegex(
            page, r"(?s)^(At risk[^\n]*\n)\nIn square\(\):\nk.cu:1: error.*In wave.*\1$"
        )
        (run,) = (words for words in commands(page) if words[0] == "run")
        self.output(*run, "--backend", "emu", cwd=here)

        (here / "other").mkdir()
        elsewhere = ["scan", "../k.cu", "--arch", "sm_90", "--run", "../run.json"]
        self.output(*elsewhere, "--output", "../scan.json", cwd=here / "other")
        sites = json.loads((here / "scan.json").read_text())["sites"]
        self.assertEqual(
            [(site["line"], site["kernels"], site["on_run"]) for site in sites],
            [(1, ["square"], "guilty"), (3, ["wave"], "harmless"), (5, ["wave"], "not reached")],
        )
        self.assertRegex(
            self.output("report", here / "scan.json"), "^Not safe on the run.* 1 site g"
        )

        (here / "k.cu").write_text(PROGRAM.replace("-3", "3"))
        self.assertRefused([*scan, "--run", "run.json"], "k.cu has changed", cwd=here)

    def test_only_a_run_settles_sites(self):
        ptx, audit = DATA / "scan" / "generated.ptx", DATA / "format1" / "audit.json"
        self.assertRefused(["scan", ptx, "--run", audit], "is not a result of run")


if __name__ == "__main__":
    main()
