"""Results of integer and bool type. BOTH BACK ENDS"""

import csv
import json
import shlex

from support import BACKEND, Case, finding, main, needs_recorded_bits

CODE = """
enum class Side : signed char { inside = -3, edge = 5 };
__device__ int cell(float pos, float width) { return (int)floorf(pos / width); }
__device__ int cell_exactly(double pos, double width) { return (int)floor(pos / width); }
__device__ bool is_positive(float x) { return x > 0.0f; }
__device__ Side side(float x) { return x > 0.0f ? Side::edge : Side::inside; }
__device__ short2 pair(float x) { return make_short2(-7, x > 0.0f ? -300 : 300); }
__device__ unsigned long long key(float x) { return 0xfffffffffffffff0ull + (x > 0.0f); }
"""

# The flag flushes the 16 smallest positive floats, so `x > 0` changes at each, and not at 0.
TINY = ("--range", "0:0x1p-145")
FAST = ("--variants", "fast")


class Integers(Case):
    def entry(self, name):
        path = self.folder() / "cells.cu"
        path.write_text(CODE)
        return ("--source", path, "--entry", name)

    def test_every_type_is_exact(self):
        for name, more, kind, got, want in [
            ("is_positive", (), "bool", 0, 1),
            ("side", (), "i8", -3, 5),
            ("pair", ("--component", "y"), "i16", 300, -300),
        ]:
            with self.subTest(name):
                options = (*self.entry(name), *more, "--compiler", "nvrtc")
                result = self.audit(*options, *TINY, *FAST)["fast"]
                found = finding(result, "integer_change")
                values = [float.fromhex(found[key]) for key in ("got", "want")]
                self.assertEqual((result["type"], found["count"], values), (kind, 16, [got, want]))
                self.assertEqual(result["max_abs"]["error"], abs(got - want))

    def test_a_change_that_a_double_would_lose_is_seen(self):
        found = self.audit(*self.entry("key"), *TINY, *FAST)["fast"]["findings"][0]
        self.assertEqual((found["count"], found["want"]), (16, "0xfffffffffffffff1p+0"))
        (point,) = self.evaluate(*shlex.split(found["replay"])[2:], *FAST, "--compiler", "nvrtc")
        self.assertEqual(point["values"]["fast"], "0xfffffffffffffff0p+0")
        self.assertEqual(point["findings"]["fast"], "integer_change")

    def test_only_a_limit_that_means_to_passes_a_change(self):
        options = (*self.entry("side"), *TINY, *FAST, "--compiler", "nvrtc")
        for limit, status in [
            ("--max-ulp 1e30 --max-rel 100", 1),
            ("--deny spurious_nan", 1),
            ("--max-ulp 4 --allow spurious_nan,wrong_sign", 1),
            ("--max-abs 7", 1),
            ("--max-abs 8 --deny integer_change", 1),
            ("--assert r>0", 1),
            ("--max-abs 8", 0),
            ("--max-ulp 0 --allow integer_change", 0),
        ]:
            with self.subTest(limit):
                self.audit(*options, *limit.split(), status=status)

    def test_denying_them_of_a_float_is_refused(self):
        self.assertRefused(["--func", "expf", "--deny", "integer_change"], "gives no integer")

    @needs_recorded_bits
    def test_a_cell_index_is_explained_and_saved(self):
        options = (*self.entry("cell"), "--compiler", "nvrtc", "--range", "pos=width")
        options += ("--range", "width=int:30:35", "--backend", BACKEND, "--no-bench")
        explained = self.document("explain", *options)
        self.assertEqual(explained["fault"]["kind"], "integer_change")
        self.assertEqual(explained["causes"], ["div"])
        saved = self.folder() / "cell.json"
        self.output(*options, "--reference", "cell_exactly", "--output", saved)
        self.assertEqual(json.loads(saved.read_text())["results"][0]["findings"], [])
        for form in ("table", "markdown", "html"):
            self.assertIn(
                "cell(33, 33) gives 0, not 1", self.output("report", saved, "--format", form)
            )
        rows = csv.DictReader(self.output("report", saved, "--format", "csv").splitlines())
        self.assertEqual([row["integer_change"] for row in rows], ["0", "1"])


if __name__ == "__main__":
    main()
