"""Answers that must not mislead: whose fault a finding is, and what was never judged."""

import csv
import io
import math

from support import Case, finding, main, needs_recorded_bits

EMU = ("--backend", "emu")
GELU = "0.5f*(float)x*(1.0f+tanhf(0.7978846f*((float)x+0.044715f*(float)x*(float)x*(float)x)))"
SOURCE = """
__device__ float cells(float x, float size) {
    float count = 0;
    for (; x < 4.0f * size; count++) x = (floorf(x / size) + 1.0f) * size;
    return count;
}
__device__ float residue(float x, float y) { return x * y - 1.0f + 1e-9f; }
__device__ float drift(float x) {
    for (int i = 0; i < 16; i++) x += 0.01f * sinf(x + i) * powf(1.0f + x * x, -0.8f);
    return x;
}
__device__ float undefined(float x) { return expf(x - x); }
"""


class Tables(Case):
    @needs_recorded_bits
    def test_more_findings_never_look_like_less_error(self):
        subject = ("--expr", GELU, "--type", "bf16")
        saved = self.folder() / "gelu.json"
        self.output(*subject, "--range", "-10:10", *EMU, "--format", "json", "--output", saved)
        precise, fast = self.document("report", saved)["results"]
        self.assertLess(fast["max_ulp"]["error"], precise["max_ulp"]["error"])
        self.assertIs(fast["max_ulp"]["comparable"], False)
        figure = f"{fast['max_ulp']['error']:.4g}"
        for form in ("table", "markdown", "html"):
            page = self.output("report", saved, "--format", form)
            self.assertNotIn(figure, page.replace(f"other results are within {figure}", ""))
        rows = list(csv.DictReader(io.StringIO(self.output("report", saved, "--format", "csv"))))
        self.assertEqual([bool(row["max_ulp"]) for row in rows], [True, False])
        self.assertOnlyFastFails(subject, fast["findings"])

    def assertOnlyFastFails(self, subject, findings):
        self.assertTrue(findings)
        points = [word for found in findings for word in ("--at", ",".join(found["at"]))]
        for found, point in zip(findings, self.evaluate(*subject, *points), strict=True):
            self.assertEqual(point["findings"], {"precise": None, "fast": found["kind"]})

    def test_a_witness_amid_the_findings_of_precise(self):
        # Both fail at the two ends of the range, and fast alone in the middle.
        subject = ("--expr", "fabsf(x-1.5f)>0.25f ? x*1e30f*1e30f*0.0f : powf(-x,2.0f)")
        fast = self.audit(*subject, "--range", "1:1.99", "--samples", 20000)["fast"]
        self.assertOnlyFastFails(subject, [finding(fast, "spurious_nan")])

    def test_the_difference_of_two_spellings_is_settled(self):
        for text in ("__cosf(x)-cosf(x)", "__cosf(2*x)-cos((double)(x*2))", "__expf(x)/expf(x)-1"):
            precise = self.audit("--expr", text, "--range", "int:0:80")["precise"]
            self.assertEqual(precise["unsettled"], 0)
            self.assertEqual(float.fromhex(precise["max_abs"]["want"]), 0)
            got = abs(float.fromhex(precise["max_abs"]["got"]))
            self.assertGreater(got, 0)
            self.assertAlmostEqual(precise["max_abs"]["error"] / got, 1)
        points = self.evaluate("--expr", "__logf(x)-logf(x)", "--at", -1, "--at", 0, "--at", 2)
        self.assertEqual([point["want"] for point in points], ["nan", "nan", "0x0p+0"])

    def test_what_was_not_judged_is_no_zero(self):
        line = ("--expr", "sinf(2*x)-2*sinf(x)*cosf(x)", "--range", "int:0:9")
        precise = self.audit(*line)["precise"]
        self.assertEqual((precise["unsettled"], precise["max_abs"]), (9, None))
        self.assertRegex(self.output(*line, *EMU), r"(?s)^Undecided.*precise( +-){3}")

    def test_a_lone_call_has_its_functions_bound(self):
        rest = ("--samples", 5000, "--compiler", "nvrtc", "--within-documented")
        for text, name in (("expf(x)", "expf"), ("(std::exp(x))", "expf"), ("1.0f/x", "rcp")):
            ours = self.audit("--expr", text, "--range", "1:10", *rest)
            theirs = self.audit("--func", name, "--range", "1:10", *rest)
            for variant in ("precise", "fast"):
                self.assertEqual(ours[variant]["documented"], theirs[variant]["documented"])
        swapped = self.audit("--expr", "b/a", "--range", "a=1:2", "--range", "b=1:2", *rest)
        self.assertIn("|a|", swapped["fast"]["documented"]["bound"])
        self.output("--expr", "expf(x+1)", "--range", "1:2", *rest, *EMU, status=3)


class Causes(Case):
    def source(self, entry):
        path = self.folder() / "f.cu"
        path.write_text(SOURCE)
        return ("--source", path, "--entry", entry, "--compiler", "nvrtc", *EMU)

    def test_a_yardstick_may_be_the_one_that_is_wrong(self):
        x, y = 1 + 2**-13, 1 - 2**-13
        self.assertLess(x * y - 1 + 1e-9, 0)  # as the fused builds have it
        line = (*self.source("residue"), "--range", f"x={x}", "--range", f"y={y}")
        page = self.output(*line, "--variants", "fast")
        self.assertIn("where no-fma gives 1e-9", page)
        self.assertIn("--reference", page)
        self.assertRegex(page, "^The builds disagree, and either may be right")

    def test_a_loss_that_precise_shares_is_explained(self):
        line = "--expr x*y+z --range x=0.1 --range y=0.3 --range z=-0.030000001 --against no-fma"
        self.assertEqual(self.document("explain", *line.split(), *EMU)["causes"], ["fma"])
        line = "--expr __expf(x) --range -87:88 --samples 20000"
        found = self.document("explain", *line.split(), *EMU)
        self.assertEqual(found["causes"], ["formula"])
        self.assertIn("expf(x)", [remedy["expr"] for remedy in found["remedies"]])

    def test_remedies_are_tried_at_the_steps(self):
        above = 3.5 + 2**-22
        self.assertEqual(math.ceil(math.log2(above / 448)), -6)
        line = "--expr ceilf(log2f(x/448.0f)) --range 1e-3:1e4 --max-abs 0 --samples 3000"
        found = self.document("explain", *line.split(), *EMU, status=1)
        self.assertEqual((found["causes"], found["remedies"]), (["formula"], []))

    @needs_recorded_bits
    def test_a_hang_under_the_flag_alone(self):
        code = (*self.source("cells"), "--timeout", 0.05)
        ranges = ("--range", "x=0", "--range", "size=int:1:40")
        found = self.document("explain", *code, *ranges)
        self.assertEqual((found["fault"]["kind"], found["causes"]), ("hang", ["div"]))
        self.assertIn("--use_fast_math --prec-div=true", [r["flags"] for r in found["remedies"]])
        self.assertRefused([*code, *ranges, "--max-ulp", 1], "precise build returns 4", status=1)
        (gate,) = self.document(*code, *ranges, "--max-ulp", 1, status=1)["gates"]
        self.assertEqual(gate["verdict"], "fail")
        self.assertIn("precise build returns 4", gate["reason"])
        at = ("--at", ",".join(found["fault"]["at"]), "--at", "0,2")
        points = self.document("eval", *code, *at, status=3)["points"]
        self.assertEqual(
            [point["values"] for point in points],
            [{"precise": "0x1p+2", "fast": None}, {"precise": "0x1p+2", "fast": "0x1p+2"}],
        )

    def test_a_loop_costs_what_it_executes(self):
        # Only the fast build's loop is unrolled, so its code is the longer.
        found = self.document("explain", *self.source("drift"), "--range", "1:9", "--samples", 999)
        self.assertGreater(found["speedup"], 2)

    def test_a_yardstick_that_is_nan_judges_no_remedy(self):
        line = ["explain", *self.source("undefined"), "--range", "inf"]
        self.assertRefused(line, "NaN at every input", "--reference", status=3)


if __name__ == "__main__":
    main()
