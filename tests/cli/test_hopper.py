"""The catalogue against the bits and figures of an H100, on BOTH BACK ENDS.

CI runs this on the OPTIMISED BUILD: the binades would take ten minutes under the sanitizers.
On the emulator the whole sweeps take minutes on many cores; MATHAUDIT_TEST_WHOLE=1 runs them.
"""

import os
import unittest
from collections import defaultdict

from support import BACKEND, Case, main, needs_gpu, needs_recorded_bits, table

SWEEPS = table("hopper/sweep.tsv", "\t")
KINDS = list(SWEEPS[0])[4:12]

# The recorded counts were judged against CUDA's double functions. Its j0 is poor beside its zeros,
# where mathaudit goes to MPFR. j1(2^-125 - 2^-149) is just under a tie, and rounds to a subnormal.
OVERRULED = {
    ("j0f", "precise", "wrong_sign"): 942,
    ("j0f", "fast", "wrong_sign"): 942,
    ("j1f", "fast", "spurious_zero"): 0,
    ("j1f", "fast", "flushed"): 33554428,
}


@needs_recorded_bits
class Hopper(Case):
    def results(self, names, *options):
        """By name and variant. "powf:y=2" is powf with y fixed; like subjects share a run."""
        groups = defaultdict(list)
        for name in dict.fromkeys(names):
            function, _, fixed = name.partition(":")
            groups[fixed].append(function)
        found = {}
        for fixed, functions in groups.items():
            ranges = ("--range", fixed) if fixed else ()
            document = self.document(
                *("--func", ",".join(functions), *ranges, "--backend", BACKEND, "--no-bench"),
                *options,
            )
            for result in document["results"]:
                found[result["subject"] + (fixed and f":{fixed}"), result["variant"]] = result
        return found

    def assertDigests(self, results):
        self.assertEqual(
            {key: result["digest"] for key, result in results.items()},
            {(row["name"], row["variant"]): row["digest"] for row in SWEEPS},
        )

    @unittest.skipUnless(BACKEND == "emu", "a GPU sweeps them all")
    def test_chosen_binades(self):
        binades = defaultdict(list)
        for row in table("hopper/binades.tsv", "\t"):
            binades[row["binade"]].append(row)
        for binade, rows in binades.items():
            shard = ("--exhaustive", "--digest-only", "--shard", f"{binade}/512")
            results = self.results([row["name"] for row in rows], "--compiler", "nvcc", *shard)
            with self.subTest(binade=binade):
                self.assertEqual(
                    {key: result["digest"] for key, result in results.items()},
                    {(row["name"], v): row[v] for row in rows for v in ("precise", "fast")},
                )

    @unittest.skipUnless(BACKEND == "gpu" or os.environ.get("MATHAUDIT_TEST_WHOLE"), "slow")
    def test_every_digest(self):
        compiler = "nvrtc" if BACKEND == "gpu" else "nvcc"
        names = [row["name"] for row in SWEEPS]
        self.assertDigests(
            self.results(names, "--exhaustive", "--digest-only", "--compiler", compiler)
        )

    @needs_gpu
    def test_every_count_and_error(self):
        results = self.results([row["name"] for row in SWEEPS], "--compiler", "nvcc")
        self.assertDigests(results)
        for row in SWEEPS:
            key = row["name"], row["variant"]
            result = results[key]
            with self.subTest(key):
                self.assertEqual((result["inputs"], result["unsettled"]), (2**32, 0))
                counts = {kind: OVERRULED.get((*key, kind), int(row[kind])) for kind in KINDS}
                self.assertEqual(
                    {found["kind"]: found["count"] for found in result["findings"]},
                    {kind: count for kind, count in counts.items() if count},
                )
                worst = result["max_ulp"]
                self.assertAlmostEqual(worst["error"] / float(row["max_ulp"]), 1, delta=2e-6)
                if key != ("rcp", "precise"):  # there, several inputs tie to within 2^-24
                    self.assertEqual(worst["at"][0], row["worst_x"])

    def test_published_worst_cases(self):
        # The paper's toolkit is newer, and has another erff and expm1f.
        for row in table("published.csv"):
            if row["input"] and row["function"] not in ("erff", "expm1f"):
                (point,) = self.evaluate("--func", row["function"], "--at", row["input"])
                with self.subTest(row["function"]):
                    ratio = point["ulp"]["precise"] / float(row["max_ulp"])
                    self.assertTrue(0.99 < ratio <= 1, ratio)  # the paper rounds up

    def test_the_two_bounds_that_the_hardware_breaks(self):
        log10 = self.audit("--func", "__log10f", "--range", "0.5:2", "--exhaustive")["precise"]
        broken = log10["documented"]["broken"]
        self.assertEqual((broken["count"], broken["at"]), (578, ["0x1.0eddfep-1"]))
        cosine = self.audit("--func", "cosf", "--range", "1.7:1.8")
        self.assertEqual(
            [cosine[v]["documented"]["kept"] for v in ("precise", "fast")], [True, False]
        )
        # At least what is recorded at 0x1.c281ccp+0, and inside the older guide's bound.
        self.assertTrue(2**-21.305 < cosine["fast"]["max_abs"]["error"] < 2**-21.19)


if __name__ == "__main__":
    main()
