"""Merged shards equal the whole. BOTH BACK ENDS"""

import json

from support import BACKEND, Case, emulator_only, main, run

ON = ("--backend", BACKEND, "--no-bench")
SINE = ("--func", "sinf", "--compiler", "nvcc", "--samples", "2^12")


def without_times(value):
    if isinstance(value, list):
        return [without_times(item) for item in value]
    if isinstance(value, dict):
        return {key: without_times(item) for key, item in value.items() if "seconds" not in key}
    return value


class Shards(Case):
    def parts(self, arguments, count):
        folder = self.folder()
        paths = [folder / f"{index}.json" for index in range(count)]
        for index, path in enumerate(paths):
            done = run(*arguments, *ON, "--shard", f"{index}/{count}", "--output", path)
            self.assertIn(done.returncode, (0, 1), done.stderr)
        return paths

    def assertMerges(self, *arguments, count=3, status=0):
        whole = self.document(*arguments, *ON, status=status)
        merged = self.document("merge", *reversed(self.parts(arguments, count)), status=status)
        self.assertEqual(without_times(merged), without_times(whole))
        return merged

    def test_seven_shards_of_a_failing_sample(self):
        merged = self.assertMerges(
            *("--func", "powf", "--range", "-1:1", "--range", "y=2", "--samples", "100003"),
            *("--max-ulp", "20", "--allow", "flushed", "--assert", "r < 0.9"),
            *("--compiler", "nvcc"),
            count=7,
            status=1,
        )
        fast = merged["results"][1]
        self.assertTrue(fast["findings"] and fast["gate"]["broken"] and fast["gate"]["refuted"])

    def test_code_that_nvcc_compiles_in_a_new_folder_each_time(self):
        path = self.folder() / "f.cu"
        source = ("--source", path, "--entry", "f", "--variants", "no-fma", "--samples", "2^10")
        path.write_text("__device__ float f(float x) { return sinf(x) * 3; }\n")
        first, second = self.parts(source, 2)
        self.assertEqual(self.document("merge", first, second)["results"][0]["inputs"], 2**10)
        path.write_text("__device__ float f(float x) { return sinf(x) * 5; }\n")
        self.assertRefused(["merge", first, self.parts(source, 2)[1]], "compiled code")
        self.assertMerges(*SINE, "--variants", "ftz", count=2)

    def test_an_exhaustive_sweep(self):
        merged = self.assertMerges(*SINE[:4], "--range", "7.9:8.1", "--exhaustive")
        self.assertTrue(merged["results"][0]["exhaustive"])

    @emulator_only
    def test_several_arguments_and_other_types(self):
        self.assertMerges("--func", "div,fmaf", "--samples", "20000", "--seed", "5")
        self.assertMerges("--func", "exp,hexp", "--samples", "20000")

    @emulator_only
    def test_digests_alone(self):
        self.assertMerges(*SINE, "--digest-only")

    @emulator_only
    def test_more_shards_than_inputs(self):
        self.assertMerges(*SINE, "--range", "int:1:2", "--max-ulp", "99", count=4)

    @emulator_only
    def test_rows_of_a_file(self):
        path = self.folder() / "x.csv"
        path.write_text("x\nnan\n" + "".join(f"{1.37**n}\n" for n in range(-40, 60)))
        self.assertMerges(*SINE[:4], "--inputs", path, "--max-abs", "1e-6", status=1)

    @emulator_only
    def test_a_gate_file(self):
        path = self.folder() / "gates.ini"
        path.write_text(
            "[defaults]\nsamples = 5000\ncompiler = nvcc\nfunc = sinf\nmax-abs = 1e-6\n"
            "[near]\nrange = -1:1\n[far]\nrange = 0:1e5\nexpect-failure = true\ngate = fast\n"
        )
        self.assertMerges("check", path, count=2)

    @emulator_only
    def test_only_the_whole_passes(self):
        gate = (*SINE, "--range", "1e-44:1e-37", "--max-abs", "1", "--allow", "subnormal_input")
        parts = self.parts(gate, 4)
        self.assertEqual({json.loads(part.read_text())["verdict"] for part in parts}, {"partial"})
        self.assertEqual(self.document("merge", *parts)["verdict"], "pass")
        self.assertIn('skipped="2"', self.output("report", parts[3], "--format", "junit"))

    @emulator_only
    def test_a_gate_that_does_not_merge_takes_its_worst_part(self):
        path = self.folder() / "gates.ini"
        parts = []
        for index, limit in enumerate((0.004, 0.001)):
            path.write_text(f"[a]\ntexel=float\ntexels=0,1\nfilter=linear\nmax-abs={limit}\n")
            parts.append(self.parts(("check", path), 2)[index])
        self.assertEqual(self.document("merge", *parts, status=1)["verdict"], "fail")

    @emulator_only
    def test_missing_repeated_and_mismatched_parts_are_refused(self):
        first, second, third = self.parts(SINE, 3)
        self.assertRefused(["merge", first, third], "missing: 1/3")
        self.assertRefused(["merge", first, second, second, third], "1/3 is repeated")
        self.assertRefused(["merge", first, *self.parts(SINE, 1)], "the number of shards")
        other = self.folder() / "other.json"
        for change, part in [
            (("--seed", "2"), "the sample"),
            (("--range", "0:1"), "the ranges"),
            (("--max-abs", "9"), "the limits"),
            (("--variants", "precise"), "the number of results"),
        ]:
            run(*SINE, *ON, *change, "--shard", "2/3", "--output", other)
            self.assertRefused(["merge", first, second, other], part)
        self.output(*SINE, *ON, "--output", other)
        self.assertRefused(["merge", other], "not a shard")

    @emulator_only
    def test_a_damaged_tally_is_refused(self):
        (part,) = self.parts(SINE, 1)
        document = json.loads(part.read_text())
        del document["results"][1]["shard"]["tally"]["binades"][3]
        part.write_text(json.dumps(document))
        self.assertRefused(["merge", part], "damaged")

    @emulator_only
    def test_wrong_shards_are_refused(self):
        for text in ("3/3", "1", "-1/3", "0/0", "a/b", "1/2/3"):
            self.assertRefused([*SINE, "--shard", text], "I/N")


if __name__ == "__main__":
    main()
