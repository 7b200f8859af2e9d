"""The map over two arguments, on BOTH BACK ENDS."""

import bisect
import json

from support import BACKEND, Case, main

SMALL = ["--samples", "4096", "--compiler", "nvcc"]


def edges(side):
    return [float.fromhex(edge) for edge in side["edges"]]


def cell(result, x, y):
    """The finding and the histogram bin of the cell that holds a point."""
    grid = result["map"]
    column = bisect.bisect(edges(grid["columns"])[:-1], x) - 1
    row = bisect.bisect(edges(grid["rows"])[:-1], y) - 1
    kind, ulp = grid["findings"][row][column], grid["ulp"][row][column]
    return None if kind == "-" else grid["kinds"][int(kind)], None if ulp == "-" else int(ulp, 36)


class Map(Case):
    def test_it_shows_the_negative_base_of_powf(self):
        results = self.audit("--func", "powf", "--range", "-1:1", *SMALL)
        self.assertEqual(cell(results["fast"], -0.7, 3), ("spurious_nan", None))
        self.assertIsNone(cell(results["fast"], 0.7, 3)[0])
        kind, ulp = cell(results["precise"], -0.7, 3)
        self.assertIsNone(kind)
        self.assertLessEqual(ulp, 3)  # NVIDIA documents 4 ULP

    def test_correct_rounding_is_in_the_first_bin_everywhere(self):
        for kind in ("f16", "f32", "f64"):
            grid = self.audit("--func", "div", "--type", kind, *SMALL)["precise"]["map"]
            self.assertEqual(set("".join(grid["findings"])), {"-"}, kind)
            self.assertEqual(set("".join(grid["ulp"])) - {"-"}, {"0"}, kind)

    def test_it_shows_the_documented_zeros_of_fast_division(self):
        fast = self.audit("--func", "__fdividef", "--range", "y=0x1p125:0x1p127", *SMALL)["precise"]
        self.assertEqual(cell(fast, 1e30, 1.5 * 2**126)[0], "spurious_zero")
        self.assertIsNone(cell(fast, 1e30, 1.5 * 2**125)[0])

    def test_edges_rise_and_stay_in_the_ranges(self):
        for ranges, ends in (
            (["x=1:1.0000002", "y=int:-2:1"], [(1, 1 + 2**-22), (-2, 1)]),
            (["x=-inf:-3", "y=0:7"], [(-(2 - 2**-23) * 2**127, -3), (0, 7)]),
        ):
            options = [word for text in ranges for word in ("--range", text)]
            grid = self.audit("--func", "powf", *options, *SMALL)["fast"]["map"]
            sides = [edges(grid["columns"]), edges(grid["rows"])]
            self.assertEqual([(side[0], side[-1]) for side in sides], ends)
            self.assertEqual(sides, [sorted(side) for side in sides])
            self.assertEqual(
                [len(row) + 1 for row in grid["ulp"]], [len(sides[0])] * (len(sides[1]) - 1)
            )

    def test_it_is_over_the_two_free_arguments(self):
        grid = self.audit("--func", "fmaf", "--range", "y=3", *SMALL)["fast"]["map"]
        self.assertEqual((grid["columns"]["name"], grid["rows"]["name"]), ("x", "z"))

    def test_an_integer_argument_is_cut_at_whole_numbers(self):
        grid = self.audit("--func", "safe_powif", *SMALL)["fast"]["map"]
        rows = edges(grid["rows"])
        self.assertEqual((rows[0], rows[-1]), (-(2**31), 2**31 - 1))
        self.assertEqual(rows, sorted({round(edge) for edge in rows}))

    def test_other_runs_have_none(self):
        for options in (["fmaf"], ["sinf"], ["powf", "--range", "y=x"], ["powf", "--digest-only"]):
            self.assertNotIn("map", self.audit("--func", *options, *SMALL)["fast"], options)

    def test_it_changes_no_figure_of_a_gate_which_has_none(self):
        gates = self.folder() / "gates.ini"
        gates.write_text("[pow]\nfunc = powf\nsamples = 4096\ncompiler = nvcc\nmax-ulp = 9\n")
        checked = self.document("check", gates, "--backend", BACKEND, "--no-bench", status=1)
        plain = checked["gates"][0]["result"]["results"][1]
        mapped = self.audit("--func", "powf", "--max-ulp", "9", *SMALL, status=1)["fast"]
        del mapped["map"], mapped["sweep_seconds"], plain["sweep_seconds"]
        self.assertEqual(mapped, plain)

    def test_merged_shards_have_the_map_of_the_whole(self):
        command = ["--func", "atan2f", "--seed", "7", *SMALL]
        parts = [self.folder() / "part.json" for _ in range(2)]
        for index, part in enumerate(parts):
            self.output(*command, "--backend", BACKEND, "--shard", f"{index}/2", "--output", part)
        merged = json.loads(self.output("merge", *parts, "--format", "json"))["results"][1]
        self.assertEqual(merged["map"], self.audit(*command)["fast"]["map"])


if __name__ == "__main__":
    main()
