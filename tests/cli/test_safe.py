"""mathaudit/safe.cuh, in a fast unit and a precise one, on BOTH BACK ENDS."""

import itertools

from support import Case, emulator_only, main

SAMPLE = ("--samples", "2^17", "--compiler", "nvcc")
NAMES = ("cosf", "divf", "log10f", "log2f", "logf", "powf", "powif", "sinf", "sqrtf")
FAULTS = "spurious_nan,missed_nan,spurious_inf,missed_inf,wrong_sign,zero_sign"


class Safe(Case):
    def test_every_function_keeps_its_bound_which_is_labelled_as_measured(self):
        for name in NAMES:
            for result in self.audit("--func", f"safe_{name}", *SAMPLE).values():
                bound = result["documented"]
                self.assertEqual((name, bound["source"], bound["kept"]), (name, "measured", True))

    @emulator_only
    def test_no_page_passes_their_bounds_off_as_nvidias(self):
        quick = ("--samples", "100", "--backend", "emu", "--within-documented")
        self.assertNotIn("NVIDIA's", self.output("--func", "safe_sinf", *quick))
        overview = self.output("--func", "safe_sinf,sinf,cosf,expf,logf,tanf", *quick)
        self.assertEqual(overview.count("(our own)"), 2)

    def test_powf_has_the_special_values_of_c(self):
        sizes = ("0", "0x1p-126", "0.5", "1", "2", "3", "2.5", "8388609", "16777216", "3e38", "inf")
        values = [sign + size for sign in ("", "-") for size in sizes] + ["nan"]
        inputs = self.folder() / "special.csv"
        inputs.write_text(
            "x,y\n" + "".join(f"{x},{y}\n" for x, y in itertools.product(values, repeat=2))
        )
        for compiler in ("nvcc", "nvrtc"):
            limits = ("--max-rel", "1e-5", "--allow", "flushed", "--compiler", compiler)
            results = self.audit("--func", "safe_powf", "--inputs", inputs, *limits)
            self.assertEqual(results["fast"]["gate"]["verdict"], "pass")
            self.assertLessEqual({f["kind"] for f in results["fast"]["findings"]}, {"flushed"})

    @emulator_only
    def test_powf_has_no_finding_away_from_overflow(self):
        # In the last two, __powf's logarithm is so far off that the power overflows.
        domains = (
            ("-1e4:-1e-4", "-9:9"),
            ("-1e4:-1e-4", "int:-9:9"),
            ("1e-4:1e4", "-9:9"),
            ("0.9999999:1.0000002", "-3e8:3e8"),
            ("-1.0000002:-0.9999999", "int:1:16777216"),
        )
        for x, y in domains:
            ranges = ("--range", f"x={x}", "--range", f"y={y}", "--allow", "subnormal_input")
            fast = self.audit("--func", "safe_powf", *ranges, "--deny", FAULTS, *SAMPLE)["fast"]
            self.assertEqual(fast["gate"]["verdict"], "pass")

    @emulator_only
    def test_sine_and_cosine_hold_where_the_intrinsics_do_not(self):
        for name in ("sinf", "cosf"):
            wide = ("--range", "-131072:131072", *SAMPLE)
            self.assertGreater(self.audit("--func", name, *wide)["fast"]["max_abs"]["error"], 5e-3)
            self.assertLess(
                self.audit("--func", f"safe_{name}", *wide)["fast"]["max_abs"]["error"], 1e-6
            )

    @emulator_only
    def test_sine_keeps_small_arguments_and_both_zeros(self):
        fast = self.audit("--func", "safe_sinf", "--range", "-1:1", *SAMPLE)["fast"]
        self.assertEqual([finding["kind"] for finding in fast["findings"]], ["flushed"])

    @emulator_only
    def test_logarithm_is_accurate_near_one(self):
        near = ("--range", "0.999:1.001", *SAMPLE)
        self.assertGreater(self.audit("--func", "logf", *near)["fast"]["max_ulp"]["error"], 1e6)
        self.assertLess(self.audit("--func", "safe_logf", *near)["fast"]["max_ulp"]["error"], 1)

    @emulator_only
    def test_division_is_correctly_rounded_down_to_subnormals(self):
        fast = self.audit("--func", "safe_divf", *SAMPLE)["fast"]
        self.assertEqual(fast["findings"], [])
        self.assertLessEqual(fast["max_ulp"]["error"], 0.5)

    def test_expressions_call_them_under_both_compilers(self):
        for compiler in ("nvcc", "nvrtc"):
            text = "mathaudit::safe_powif(x, 3) + safe_divf(x, 4)"
            point = self.evaluate("--expr", text, "--at", "-2", "--compiler", compiler)[0]
            self.assertEqual(float.fromhex(point["values"]["fast"]), -8.5)
        self.assertRefused(["--expr", "safe_powif(x, y)"], "must be an integer")


if __name__ == "__main__":
    main()
