"""Opening, rendering and comparing saved results."""

import copy
import json
import random
import re
from xml.etree import ElementTree

from support import DATA, Case, main, run

# Written by the first release. They are never made again: every later one must open them.
SAVED = DATA / "format1"
FORMATS = ("table", "json", "csv", "markdown", "junit", "sarif")


def saved(name):
    return json.loads((SAVED / name).read_text())


def places(value):
    """Every container of a document, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


class Saved(Case):
    def file(self, content):
        path = self.folder() / "result.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def changes(self, edit, status):
        """The comparison of the fast build with itself, after `edit` has changed the new one."""
        document = saved("audit.json")
        edit(document["results"][1])
        diff = self.document("diff", SAVED / "audit.json", self.file(document), status=status)
        comparison = diff["comparisons"][1]
        return comparison["state"], [change["change"] for change in comparison["changes"]]

    def test_the_first_releases_csv_columns_keep_their_places(self):
        first = (
            "subject,type,variant,compiler,reference,inputs,domain_size,exhaustive,unsettled,digest,"
            "max_ulp,max_ulp_at,max_abs,max_rel,documented_bound,documented_kept,sweep_seconds,"
            "compute,compute_spread,memory,memory_spread,throughput_source,caveat,verdict,"
            "over_limit,spurious_nan,missed_nan,spurious_inf,missed_inf,spurious_zero,flushed,"
            "wrong_sign,zero_sign,ranges,backend,"
        )
        for name, columns in (
            ("audit.json", first),
            ("check.json", "gate,line,verdict,seconds,why,"),
            ("diff.json", "gate,subject,variant,compiler,state,change,"),
        ):
            text = self.output("report", SAVED / name, "--format", "csv")
            self.assertEqual(text[: len(columns)], columns)

    def test_format_1_opens_in_every_format(self):
        for name in ("audit.json", "check.json", "diff.json", "shard0.json"):
            for form in FORMATS:
                with self.subTest(name=name, form=form):
                    self.assertIn("powf", self.output("report", SAVED / name, "--format", form))
            self.assertEqual(self.document("report", SAVED / name), saved(name))
        self.assertIn("powf(-2, 2) gives nan", self.output("report", SAVED / "audit.json"))

    def test_format_1_merges_and_compares(self):
        merged = self.document("merge", SAVED / "shard0.json", SAVED / "shard1.json", status=1)
        diff = self.document("diff", SAVED / "audit.json", self.file(merged))
        self.assertEqual({comparison["state"] for comparison in diff["comparisons"]}, {"same"})
        self.output("diff", SAVED / "check.json", SAVED / "check.json")

    def test_a_report_equals_what_the_run_prints(self):
        audit = ("--func", "logf", "--compiler", "nvcc", "--samples", "999", "--backend", "emu")
        path = self.file(self.document(*audit))
        self.assertEqual(self.output("report", path), self.output(*audit))

    def test_builds_share_a_line_for_the_same_findings_outside(self):
        subject = ("--expr", "x * x / x", "--range", "1", "--variants", "precise,no-fma,ftz")
        page = self.output(*subject, "--backend", "emu", "--details")
        self.assertEqual(re.findall(r"  (.*), outside your", page), ["precise and no-fma", "ftz"])
        self.assertIn("Speeds marked ~ are estimated", page)

    def test_the_largest_error_can_be_read_back(self):
        # The sum rounds x away, and leaves about 1 where a subnormal is wanted.
        lost = ("--expr", "(0x1p53 + x) - 0x1p53 - x + 1e-320", "--type", "f64", "--range", "1.25")
        path = self.folder() / "large.json"
        self.output(*lost, "--backend", "emu", "--output", path)
        errors = [result["max_ulp"]["error"] for result in self.document("report", path)["results"]]
        self.assertTrue(1e308 < max(errors) < float("inf"))

    def test_recorded_throughput_is_labelled_whichever_build_has_it(self):
        document = saved("audit.json")
        precise, fast = document["results"]
        fast = {**fast, "throughput": {"compute": 1e12, "source": "recorded", "device": "H100"}}
        builds = ({**precise, "throughput": None}, fast)
        document["results"] = [{**build, "subject": name} for name in "abcde" for build in builds]
        self.assertIn("it is recorded, on an H100", self.output("report", self.file(document)))

    def test_a_result_redirected_on_windows_opens(self):
        text = (SAVED / "audit.json").read_text().replace("\n", "\r\n")
        for encoding in ("utf-8-sig", "utf-16"):
            self.output("diff", SAVED / "audit.json", self.file(text.encode(encoding)))

    def test_truncated_newer_and_malformed_files_are_refused(self):
        text = (SAVED / "audit.json").read_bytes().rstrip()
        cases = [(text[:end], "truncated") for end in range(0, len(text), len(text) // 23)]
        audit = saved("audit.json")
        cases += [
            (text[:-1], "truncated"),
            (text + text, "not valid JSON"),
            ({**audit, "format": 2}, "newer"),
            ({**audit, "format": "1"}, "no result of mathaudit"),
            ({**audit, "results": []}, "results is empty"),
            ({**audit, "results": [{}]}, "results[0].subject is missing"),
            ({**audit, "verdict": "fine"}, "not a verdict"),
            (b"powf (f32)", "not JSON"),
            (b'{"a":' * 9999, "not valid JSON"),
            ([], "no result of mathaudit"),
        ]
        for content, part in cases:
            path = self.file(content)
            for command in (["report"], ["merge"], ["diff", SAVED / "audit.json"]):
                self.assertRefused([*command, path], str(path), part)
        self.assertRefused(["report", self.file({"format": 1, "kind": "later"})], "unknown")
        self.assertRefused(["report", self.folder() / "absent.json"], "absent.json")

    def test_every_kind_names_the_key_that_it_lacks(self):
        texture = "texture --backend emu --texel float --size 2 --at 0"
        for command, keys in [
            (["scan", DATA / "scan" / "generated.ptx"], ["root", "sites", "units"]),
            (texture.split(), ["descriptor", "results", "message"]),
            (["rules"], ["rules"]),
            (["list"], ["functions"]),
        ]:
            document = self.document(*command)
            for key in keys:
                cut = {k: value for k, value in document.items() if k != key}
                self.assertRefused(["report", self.file(cut)], f"{key} is missing")

    def test_no_damage_crashes(self):
        rng = random.Random(1)
        values = [None, "", "x", -1, 2**62, 1e300, True, [], [None], {}, [{}]]
        for name in ("audit.json", "check.json", "diff.json", "shard0.json"):
            for _ in range(40):
                document = saved(name)
                for _ in range(3):
                    holder, key = rng.choice(list(places(document)))
                    holder[key] = copy.deepcopy(rng.choice(values))
                path = self.file(document)
                others = {"shard0.json": ["merge", SAVED / "shard1.json"]}
                for command in (["report"], others.get(name, ["diff", SAVED / name])):
                    done = run(*command, path, "--format", rng.choice(FORMATS))
                    self.assertIn(done.returncode, range(4), done.stderr)
                    self.assertRegex(done.stderr, r"\A(mathaudit: .*\n)?\Z")

    def test_what_is_a_regression(self):
        def scale(factor):
            return lambda new: new["max_ulp"].update(error=new["max_ulp"]["error"] * factor)

        def spread(new):
            new["findings"][0]["regions"].append({"x": ["0x1p-1", "0x1p+0"]})

        def add(new):
            new["findings"].append({**new["findings"][0], "kind": "wrong_sign"})

        def grow(new):
            new["findings"][0]["count"] += 1

        for edit, status, expected in [
            (lambda new: None, 0, ("same", [])),
            (lambda new: new.update(digest="0" * 16), 0, ("changed", ["bits"])),
            (scale(0.5), 0, ("changed", ["smaller"])),
            (lambda new: new["findings"].pop(), 0, ("changed", ["gone"])),
            (scale(1.01), 1, ("regressed", ["larger"])),
            (add, 1, ("regressed", ["new"])),
            (grow, 1, ("regressed", ["more"])),
            (spread, 1, ("regressed", ["moved"])),
            (
                lambda new: new.update(sample={"seed": "2", "may_repeat": False}),
                3,
                ("incomparable", []),
            ),
            (lambda new: new["arguments"][1].update(range="3"), 3, ("incomparable", [])),
            (lambda new: new.update(reference="precise"), 3, ("incomparable", [])),
            (lambda new: new.update(unsettled=1), 3, ("incomparable", [])),
            (lambda new: new["gate"].update(reason="not timed"), 3, ("incomparable", [])),
        ]:
            self.assertEqual(self.changes(edit, status), expected)

    def test_changed_bits_that_nothing_judged_do_not_pass(self):
        digests = self.document("--func=sinf", "--samples=99", "--digest-only", "--backend=emu")
        old = self.file(digests)
        self.output("diff", old, old)
        digests["results"][1]["digest"] = "0" * 16
        self.assertIn("nothing judged them", self.output("diff", old, self.file(digests), status=3))

    def test_a_finding_at_nan_does_not_cover_the_numbers(self):
        def found_at(*ends):
            document = saved("audit.json")
            finding = document["results"][1]["findings"][0]
            finding.update(regions=[{"x": ends}], at=[ends[0], "0x1p+1"])
            return self.file(document)

        self.output("diff", found_at("nan", "nan"), found_at("nan", "nan"))
        self.output("diff", found_at("nan", "nan"), found_at("0x1p+0", "0x1p+1"), status=1)

    def test_speed_is_compared_beyond_noise_and_on_one_gpu(self):
        def timed(rate, device="A", source="measured"):
            document = saved("audit.json")
            document["results"][1]["throughput"] = {
                "compute": rate,
                "memory": 1e11,
                "spread": {"compute": 0.02, "memory": 0.02},
                "source": source,
                "device": device,
            }
            return self.file(document)

        self.assertIn("slower", self.output("diff", timed(1e12), timed(8e11), status=1))
        self.assertIn("faster", self.output("diff", timed(8e11), timed(1e12)))
        self.assertNotIn("slower", self.output("diff", timed(1e12), timed(9.8e11)))
        self.assertIn("different GPUs", self.output("diff", timed(1e12), timed(1e11, "B")))
        self.output("diff", timed(1e12), timed(1e11, source="recorded"))

    def test_what_is_missing_or_unrelated_is_not_equal(self):
        document = saved("audit.json")
        document["results"].pop()
        path = self.file(document)
        self.assertIn("missing", self.output("diff", SAVED / "audit.json", path, status=3))
        junit = self.output("diff", SAVED / "audit.json", path, "--format", "junit", status=3)
        self.assertEqual(ElementTree.fromstring(junit).get("errors"), "1")
        self.assertRefused(["diff", SAVED / "audit.json", SAVED / "check.json"], "two of a kind")


if __name__ == "__main__":
    main()
