"""Audits of catalogue functions, on BOTH BACK ENDS."""

import shlex
from itertools import zip_longest

from support import BACKEND, Case, finding, main, needs_gpu, needs_recorded_bits

SMALL = ("--samples", "200000")
FIGURES = ("digest", "findings", "unsettled", "documented", "outside")


class Headline(Case):
    def test_a_negative_base_gives_nan_and_the_case_replays(self):
        results = self.audit("--func", "powf", "--range", "-1:1", *SMALL)
        self.assertEqual(results["precise"]["findings"], [])
        self.assertTrue(results["fast"]["compilers_agree"])
        nan = results["fast"]["findings"][0]
        self.assertEqual((nan["kind"], nan["cause"]), ("spurious_nan", "flag"))
        self.assertEqual(
            (nan["at"], nan["got"], nan["want"]), (["-0x1p-1", "0x1p+1"], "nan", "0x1p-2")
        )
        self.assertTrue(nan["where"].startswith("x <= 0"), nan["where"])
        (point,) = self.evaluate(*shlex.split(nan["replay"])[2:])
        self.assertEqual(point["values"]["fast"], "nan")

    def test_the_page_leads_with_findings_and_says_what_it_covered(self):
        page = self.output(
            "--func", "powf", "--range", "-1:1", *SMALL, "--backend", BACKEND, "--details"
        )
        self.assertIn("200,000 sampled inputs of 9.2e18", page)
        self.assertIn("nvcc and NVRTC give the same bits", page)
        self.assertEqual("Ran on the CPU" in page, BACKEND == "emu")
        self.assertLess(page.index("spurious_nan"), page.index("Largest errors"))
        self.assertNotIn("\033", page)

    def test_throughput_is_measured_only_on_a_gpu(self):
        document = self.document(
            "--func", "powf", "--range", "0.1:0.9", *SMALL, "--backend", BACKEND
        )
        source = "measured" if BACKEND == "gpu" else "recorded"
        for result in document["results"]:
            throughput = result["throughput"]
            self.assertEqual(throughput["source"], source)
            self.assertIn("NVIDIA", throughput["device"])
            self.assertGreater(min(throughput["compute"], throughput["memory"]), 0)


class Findings(Case):
    def test_regions_and_counts_are_exact(self):
        fast = self.audit("--func", "logf", "--range", "-1e-39:1.2e-38")["fast"]
        self.assertTrue(fast["exhaustive"])
        inf = finding(fast, "spurious_inf")
        self.assertEqual(inf["count"], 2**23 - 1)
        self.assertEqual(inf["regions"], [{"x": ["0x1p-149", "0x1.fffffcp-127"]}])
        self.assertEqual(inf["where"], "subnormal x > 0")
        self.assertEqual(finding(fast, "missed_nan")["count"], round(1e-39 * 2**149))

    def test_regions_join_across_binades(self):
        fast = self.audit("--func", "powf", "--range", "-2.1:-0.99", "--range", "y=2")["fast"]
        (nan,) = fast["findings"]
        ends = {"x": ["-0x1.0cccccp+1", "-0x1.fae148p-1"], "y": ["0x1p+1", "0x1p+1"]}
        self.assertEqual((nan["regions"], nan["count"]), ([ends], fast["inputs"]))
        self.assertIsNone(fast["max_ulp"])

    def test_specials_outside_the_range_count_in_no_figure(self):
        fast = self.audit("--func", "powf", "--range", "1:1.01", "--range", "y=2")["fast"]
        self.assertEqual((fast["findings"], fast["inputs"]), ([], 83887))
        self.assertEqual(finding(fast, "spurious_nan", "outside")["at"], ["-0x1p+1", "0x1p+1"])

    def test_a_finding_of_the_precise_build_is_not_the_flags(self):
        results = self.audit("--func", "__fdividef", "--range", "1e38", "--range", "y=1e38:1.01e38")
        self.assertEqual(finding(results["fast"], "spurious_zero")["cause"], "precise")

    def test_one_wrong_input_is_caught(self):
        everything = () if BACKEND == "gpu" else ("--range", "2:4")
        fast = self.audit("--expr", "x == 3.14f ? x * 1e-40f : x", *everything)["fast"]
        self.assertTrue(fast["exhaustive"])
        (flushed,) = fast["findings"]
        self.assertIn({"x": ["0x1.91eb86p+1"] * 2}, flushed["regions"])

    @needs_recorded_bits
    def test_expf_has_its_published_worst_case(self):
        worst = self.audit("--func", "expf", "--range", "-16:-8")["precise"]["max_ulp"]
        self.assertEqual((round(worst["error"], 3), worst["at"]), (1.931, ["-0x1.bcc73p+3"]))

    def test_ties_go_to_the_lowest_bits(self):
        worst = self.audit("--func", "floorf", "--range", "-1.01:-0.99")["precise"]["max_ulp"]
        self.assertEqual((worst["error"], worst["at"]), (0, ["-0x1.fae148p-1"]))


class Coverage(Case):
    def test_threads_do_not_choose_inputs_and_seeds_do(self):
        def figures(*options):
            fast = self.audit("--func", "atan2f", *SMALL, "--compiler", "nvcc", *options)["fast"]
            return {key: value for key, value in fast.items() if key != "sweep_seconds"}

        self.assertEqual(figures("--threads", "1"), figures("--threads", "5"))
        self.assertNotEqual(figures()["digest"], figures("--seed", "2")["digest"])

    def test_what_no_precision_settles_is_counted_and_passes_no_gate(self):
        identity = ("--expr", "sinf(x)*sinf(x)+cosf(x)*cosf(x)-1.0f", "--range", "1:1.1")
        precise = self.audit(*identity, "--max-abs", "1", status=3)["precise"]
        self.assertEqual((precise["unsettled"], precise["findings"]), (precise["inputs"], []))

    def test_sixteen_bit_functions_are_exhausted_and_correctly_rounded(self):
        for type_ in ("f16", "bf16"):
            precise = self.audit("--func", "hexp", "--type", type_)["precise"]
            self.assertEqual((precise["inputs"], precise["exhaustive"]), (65536, True))
            self.assertEqual(precise["histogram"], [65536])

    def test_double_functions_keep_their_bounds(self):
        precise = self.audit("--func", "exp", "--samples", "50000")["precise"]
        self.assertTrue(0.5 < precise["max_ulp"]["error"] < 1 and precise["documented"]["kept"])
        self.assertTrue(precise["max_ulp"]["lower_bound"])

    @needs_recorded_bits
    def test_a_search_finds_more_than_a_sample_of_the_same_size(self):
        powf = ("--func", "powf", "--variants", "precise", "--compiler", "nvcc")
        sampled = self.audit(*powf, "--samples", "2^21")["precise"]
        searched = self.audit(*powf, "--samples", "2^20", "--search-inputs", "2^20")["precise"]
        self.assertEqual(searched["inputs"], sampled["inputs"])
        self.assertGreater(searched["max_ulp"]["error"], sampled["max_ulp"]["error"])

    @needs_gpu
    @needs_recorded_bits
    def test_the_back_ends_agree(self):
        for options in (
            "--func sinf,tanf,lgammaf --samples 300000",
            "--func powf,fmaf,norm4df --samples 300000 --seed 7",
            "--func cosf,erfcf --range 1.55:1.6 --variants precise,fast,ftz",
            "--func div --range int:1:700 --range y=int:-300:300",
            "--func pow,j0 --samples 20000",
            "--func __hfma,hsin --type bf16 --samples 300000",
        ):
            common = (*options.split(), "--no-bench", "--compiler", "nvcc", "--backend")
            on_gpu, emulated = (self.document(*common, b)["results"] for b in ("gpu", "emu"))
            for gpu, emu in zip(on_gpu, emulated, strict=True):
                with self.subTest(gpu["subject"], variant=gpu["variant"]):
                    self.assertEqual([k for k in FIGURES if gpu[k] != emu[k]], [])
                    # Each has its own estimate, so an error at a bin's edge can go either way.
                    for counts in zip_longest(gpu["histogram"], emu["histogram"], fillvalue=0):
                        self.assertAlmostEqual(*counts, delta=gpu["inputs"] / 1000)
                    self.assertAlmostEqual(
                        gpu["max_ulp"]["error"],
                        emu["max_ulp"]["error"],
                        delta=1e-6 * emu["max_ulp"]["error"],
                    )


if __name__ == "__main__":
    main()
