"""`mathaudit eval`, on BOTH BACK ENDS."""

import csv
import io

from support import BACKEND, Case, main


class Eval(Case):
    def test_fast_powf_of_a_negative_base_is_nan(self):
        for compiler in ("nvcc", "nvrtc"):
            (point,) = self.evaluate("--func", "powf", "--at", "-0.5,2", "--compiler", compiler)
            self.assertEqual(point["at"], ["-0x1p-1", "0x1p+1"])
            self.assertEqual(point["want"], "0x1p-2")
            self.assertEqual(point["values"], {"precise": "0x1p-2", "fast": "nan"})

    def test_each_part_of_the_flag_is_a_variant(self):
        variants = "precise,fast,no-fma,ftz,approx-div,approx-sqrt,intrinsics"
        largest, tiny = self.evaluate(
            *("--func", "div", "--variants", variants, "--flags", "mine=-ftz=true -prec-div=false"),
            *("--at", "0x1.fffffep127,0x1.fffffep127", "--at", "0x1p-130,1"),
        )
        zeros = [{v for v, got in p["values"].items() if got == "0x0p+0"} for p in (largest, tiny)]
        self.assertEqual(zeros, [{"fast"}, {"fast", "ftz", "mine"}])

    def test_options_for_ptxas_are_followed_or_refused(self):
        # The exact product is 1 + 2^-11 + 2^-24, whose last term only a fused one keeps.
        call = ("--expr", "x*x-y", "--at", "0x1.001p0,0x1.002p0", "--compiler", "nvcc")
        (point,) = self.evaluate(*call, "--flags", "apart=-Xptxas -v,--fmad=false")
        self.assertEqual([point["values"][v] for v in ("precise", "apart")], ["0x1p-24", "0x0p+0"])
        for flags in "-G", "-Xptxas -O0", "--ptxas-options=--opt-level=0", "-Ofc=max":
            emulated = ["eval", *call, "--flags", f"low={flags}", "--backend", "emu"]
            self.assertRefused(emulated, "level of optimisation", status=3)

    def test_csv_has_a_row_for_each_input_in_order(self):
        text = self.output(
            *("eval", "--func", "sqrtf", "--at", "4", "--at", "-1", "--at", "inf"),
            *("--backend", BACKEND, "--format", "csv"),
        )
        rows = [(row["x"], row["precise"]) for row in csv.DictReader(io.StringIO(text))]
        self.assertEqual(rows, [("0x1p+2", "0x1p+1"), ("-0x1p+0", "nan"), ("inf", "inf")])

    def test_bad_points_are_refused(self):
        self.assertRefused(["eval", "--func", "powf", "--at", "1"], "takes 2", "x,y")
        self.assertRefused(["eval", "--func", "expf", "--at", "one"], "'one' is not a number")
        self.assertRefused(["eval", "--func", "expf"], "--at")


if __name__ == "__main__":
    main()
