"""Code that asserts, traps, hangs or prints. BOTH BACK ENDS"""

from support import BACKEND, DATA, Case, main

FILES = DATA / "source"
SOURCE = ["--source", FILES / "model.cu", "-I", FILES / "include", "--variants", "no-fma"]
MACHINE = ["--backend", BACKEND, "--no-bench"]

# The emulator has no clock, and a GPU that others share must not be given an endless loop.
HANGING = ["--entry", "dawdling" if BACKEND == "gpu" else "reduced", "--timeout", 0.3]


class Faults(Case):
    def test_an_assertion_outside_the_range_is_a_remark(self):
        arguments = [*SOURCE, "--entry", "checked_root", "--range", "1:1.001"]
        arguments += ["--variants", "precise", "--max-ulp", 1]
        result = self.document(*arguments, "--backend", BACKEND)["results"][0]
        self.assertTrue(result["exhaustive"])
        self.assertGreater(result["throughput"]["compute"], 0)
        for fault in result["outside_faults"]["first"]:
            self.assertEqual(fault["kind"], "assert")
            self.assertRegex(fault["detail"], r"`x >= 0.0f` failed at .*model.cu:\d+")
            self.assertFalse(float.fromhex(fault["at"][0]) >= 0)

    def test_a_trap_at_one_input_is_found(self):
        arguments = [*SOURCE, "--entry", "trapping", "--range", "0.749:0.751", *MACHINE]
        self.assertRefused(arguments, "x = 0.75:", "trap", status=3)

    def test_a_hang_inside_the_range_names_its_input(self):
        arguments = [*SOURCE, *HANGING, "--range", "3.40282e38:inf", *MACHINE]
        self.assertRefused(arguments, "x = inf:", "--timeout", status=3)

    def test_a_hang_outside_the_range_is_a_remark(self):
        faults = self.audit(*SOURCE, *HANGING, "--range", "2:2.001")["no-fma"]["outside_faults"]
        self.assertEqual([(f["kind"], f["at"]) for f in faults["first"]], [("hang", ["inf"])])
        self.assertEqual(faults["untried"], 0)

    def test_printing_leaves_the_document_whole(self):
        result = self.audit(*SOURCE, "--entry", "talkative", "--range", "1:1.001")["no-fma"]
        self.assertEqual(result["findings"], [])


if __name__ == "__main__":
    main()
