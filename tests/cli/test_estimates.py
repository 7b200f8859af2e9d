"""Speeds that are estimated with no GPU: how they are labelled, and that they decide nothing."""

import json

from support import Case, main

SMALL = ("--backend", "emu", "--compiler", "nvrtc", "--samples", 1000)
SILU = ("--expr", "x / (1.0f + expf(-x))", *SMALL)


class Estimates(Case):
    def test_every_page_labels_an_estimate_and_diff_ignores_it(self):
        old, new = (self.folder() / name for name in ("old.json", "new.json"))
        document = self.document(*SILU)
        precise, fast = (result["throughput"] for result in document["results"])
        self.assertEqual((precise["source"], fast["source"]), ("estimated", "estimated"))
        self.assertGreater(fast["compute"], 1.3 * precise["compute"])
        # An H100 streams 3 TB/s, which is 8 bytes for each of 3.75e11 evaluations.
        self.assertTrue(3.3e11 < precise["memory"] <= fast["memory"] <= 3.75e11)
        old.write_text(json.dumps(document))
        for page in ([], ["--details"], *(["--format", f] for f in ("markdown", "html", "csv"))):
            self.assertIn("estimated", self.output("report", old, *page))
        fast["compute"] /= 10
        new.write_text(json.dumps(document))
        self.output("diff", old, new)

    def test_an_estimate_neither_passes_nor_fails_a_gate(self):
        for least in (1.01, 1000):
            page = self.output(*SILU, "--min-speedup", least, status=3)
            self.assertIn("an estimate passes no gate", page)

    def test_no_bench_estimates_nothing(self):
        results = self.document(*SILU, "--no-bench")["results"]
        self.assertEqual([result["throughput"] for result in results], [None, None])

    def test_recorded_figures_come_first_and_correct_the_estimates_beside_them(self):
        variants = ("--variants", "precise,fast,no-fma", "--flags", "same=--use_fast_math")
        results = self.document("--func", "logf", *variants, *SMALL)["results"]
        found = {result["variant"]: result["throughput"] for result in results}
        for recorded, twin in (("precise", "no-fma"), ("fast", "same")):
            self.assertEqual(found[recorded]["source"], "recorded")
            self.assertEqual(found[twin]["source"], "estimated")
            self.assertAlmostEqual(found[twin]["compute"] / found[recorded]["compute"], 1, 1)


if __name__ == "__main__":
    main()
