"""Gate files, baselines, and the formats that CI reads."""

import json
from xml.etree import ElementTree

from support import ROOT, Case, main, run

DEFAULTS = "[defaults]\nsamples = 2^10\ncompiler = nvcc\n"
NEAR = "[near]\nfunc = sinf\nrange = -pi:pi\nmax-abs = 1e-6\n"
SQUARE = "[square]\nfunc = powf\nrange = x=-1:1 y=2\nmax-ulp = 200\nallow = flushed\n"
SPEED = "[speed]\nfunc = sinf\nmin-speedup = 2\n"
WRONG = "[wrong]\nfunc = sinf\nmax-ulp = 1\nrange = 2:1\n"

# Fast powf fails up to 1.5. Above that the value is exactly 0, which no precision settles.
HALF_UNSETTLED = (
    "[a]\nsamples = 64\nrange = 1:2\nmax-ulp = 1\n"
    "expr = x > 1.5f ? sinf(x) * sinf(x) + cosf(x) * cosf(x) - 1.0f : powf(x, 3.0f)\n"
)


class GateFiles(Case):
    def setUp(self):
        self.path = self.folder() / "mathaudit.ini"

    def command(self, text, *options):
        self.path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return ["check", self.path, "--backend", "emu", *options]

    def gates(self, text, *options, status=0):
        document = self.document(*self.command(text, *options), status=status)
        return {gate["name"]: gate for gate in document["gates"]}

    def verdicts(self, text, *options, status=0):
        gates = self.gates(text, *options, status=status)
        return [gate["verdict"] for gate in gates.values()]

    def baseline(self, text):
        saved = self.folder() / "baseline.json"
        run(*self.command(text, "--output", saved))
        return "--baseline", saved

    def test_every_gate_runs_and_the_worst_status_wins(self):
        self.assertEqual(self.verdicts(DEFAULTS + NEAR), ["pass"])
        self.assertEqual(self.verdicts(DEFAULTS + SPEED + NEAR, status=3), ["unmeasured", "pass"])
        self.verdicts(DEFAULTS + SQUARE + SPEED, status=1)
        gates = self.gates(DEFAULTS + WRONG + SQUARE + NEAR, status=2)
        self.assertEqual([gate["verdict"] for gate in gates.values()], ["error", "fail", "pass"])
        self.assertIn("mathaudit.ini:7: ", gates["wrong"]["reason"])

    def test_a_gate_is_the_audit_with_its_options(self):
        (_, fast) = self.gates(DEFAULTS + SQUARE, status=1)["square"]["result"]["results"]
        options = "--func powf --range x=-1:1 --range y=2 --max-ulp 200 --allow flushed"
        audit = self.audit(*options.split(), "--samples=1024", "--compiler=nvcc", status=1)["fast"]
        self.assertEqual((fast["digest"], fast["gate"]), (audit["digest"], audit["gate"]))

    def test_a_gate_without_limits_does_not_pass(self):
        self.assertEqual(self.verdicts(DEFAULTS + "[a]\nfunc = sinf\n", status=3), ["unmeasured"])

    def test_only_and_the_default_file(self):
        self.assertEqual(list(self.gates(DEFAULTS + SQUARE + NEAR, "--only", "near")), ["near"])
        self.assertRefused(["check", self.path, "--only", "naer"], "mean near")
        self.output("check", "--only", "near", cwd=self.path.parent)
        self.assertRefused(["check"], "no mathaudit.ini", cwd=self.folder())

    def test_a_section_outranks_the_defaults(self):
        text = DEFAULTS + "func = sinf\nrange = 1:1.001\nmax-ulp = 0\n[a]\nmax-ulp = none\n"
        gate = self.gates(text + "max-abs = 1e-6\nexhaustive = yes\n")["a"]
        self.assertTrue(gate["result"]["results"][0]["exhaustive"])

    def test_paths_start_at_the_file(self):
        (self.path.parent / "data").mkdir()
        (self.path.parent / "data" / "my x.csv").write_text("x\n1\n2\n")
        gate = self.gates("[a]\nfunc = sinf\ninputs = data\\my x.csv\nmax-abs = 1e-6\n")["a"]
        self.assertEqual(gate["result"]["results"][0]["inputs"], 2)

    def test_include_paths_and_definitions(self):
        (self.path.parent / "include").mkdir()
        (self.path.parent / "include" / "k.h").write_text("#define K (A + B)\n")
        source = '#include "k.h"\n__device__ float f(float x) { return K * x; }\n'
        (self.path.parent / "a.cu").write_text(source)
        keys = "source = a.cu\nentry = f\nI = include\nD = A=1\nd = B=2\nrange = 1\n"
        page = self.output(*self.command(f"{DEFAULTS}[a]\n{keys}assert = r == 3\nmax-ulp = 0\n"))
        self.assertRegex(page, "PASS .* 0 ULP; judged against the no-fma build")

    def test_a_texture_is_a_gate(self):
        ramp = "[ramp]\ntexel = float\ntexels = 0,1\nfilter = linear\nmax-abs = 0.004\n"
        self.assertEqual(self.verdicts(DEFAULTS + ramp + NEAR), ["pass", "pass"])
        self.verdicts(DEFAULTS + ramp.replace("0.004", "0.001"), status=1)
        self.verdicts(DEFAULTS + ramp, *self.baseline(DEFAULTS + ramp))
        invalid = "[bad]\ncommand = texture\ntexel = float4\nread = normalized\n"
        self.verdicts(invalid, *self.baseline(invalid), status=1)

    def test_expected_failures(self):
        expected = DEFAULTS + SQUARE + "expect-failure = true\n"
        self.assertEqual(self.verdicts(expected + "gate = fast\n"), ["pass"])
        self.verdicts(expected, status=1)
        self.verdicts(DEFAULTS + NEAR + "expect-failure = true\n", status=1)
        self.verdicts(DEFAULTS + SPEED + "expect-failure = true\n", status=3)

    def test_a_build_that_was_not_measured_does_not_fail_as_expected(self):
        gate = self.gates(HALF_UNSETTLED + "expect-failure = true\n", status=3)["a"]
        precise, fast = (result["gate"] for result in gate["result"]["results"][:2])
        self.assertEqual((precise["verdict"], fast["verdict"]), ("unmeasured", "fail"))
        self.assertIsNone(fast["precise_fails_too"])

    def test_a_pass_owns_to_a_build_that_was_not_checked(self):
        text = DEFAULTS + "[a]\nfunc = sinf\nrange = 100:200\nwithin-documented = true\n"
        self.assertRegex(self.output(*self.command(text)), "PASS .*; 1 build NOT CHECKED")

    def test_files_as_people_save_and_type_them(self):
        def essence(text):
            result = self.gates(text, status=1)["square"]["result"]["results"][1]
            return result["digest"], result["gate"]

        clean = DEFAULTS + SQUARE
        for text in [
            clean.replace("\n", "\r\n").encode("utf-8-sig"),
            clean.replace("\n", "\r\n").encode("utf-16"),
            ("; caf\xe9\n" + clean).encode("cp1252"),
            clean.rstrip(),
            clean.replace("\n", "  # why\n").replace("max-ulp", "  Max_ULP"),
            clean.replace(" = ", ": "),
            clean.replace("x=-1:1 y=2", '"x = -1 : 1, y = 2"'),
            clean.replace("x=-1:1 y=2", "\n  x=-1:1\n  y=2"),
            clean.replace("x=-1:1 y=2", "x=-1:1\nrange = y=2 ; the square"),
            SQUARE + DEFAULTS,
        ]:
            with self.subTest(text):
                self.assertEqual(essence(text), essence(clean))

    def test_faults_name_their_line(self):
        for text, line, part in [
            (NEAR + "max-upl = 4\n", 5, "mean max-ulp"),
            ("[defaults]\nsamlpes = 4\n" + NEAR, 2, "mean samples"),
            (NEAR + "\n" + NEAR, 6, "repeated from line 1"),
            (NEAR + "max-abs = 1\n", 5, "repeated from line 4"),
            ("# nothing\n" + DEFAULTS, 4, "without a gate"),
            ("", 1, "without a gate"),
            ("func = sinf\n" + NEAR, 1, "in no section"),
            (NEAR + "[open\n", 5, "between [ and ]"),
            (NEAR + "max-ulp 4\n", 5, "neither"),
            (NEAR + "max-ulp =\n", 5, "needs a value"),
            (NEAR + "exhaustive = maybe\n", 5, "true or false"),
            (NEAR + "output = result.txt\n", 5, "cannot set output"),
            ("[defaults]\nnvcc = my-nvcc\n" + NEAR, 2, "cannot set nvcc"),
            (NEAR + "command = merge\n", 5, "command is audit"),
        ]:
            with self.subTest(text):
                self.assertRefused(self.command(text), f"mathaudit.ini:{line}: ", part)
        self.assertRefused(self.command(b"[a]\0"), "not text")
        self.assertRefused(self.command("#" * (2 << 20)), "too large")

    def test_a_baseline_accepts_failures_and_nothing_worse(self):
        text = DEFAULTS + SQUARE + NEAR
        baseline = self.baseline(text)
        self.assertEqual(self.verdicts(text, *baseline), ["pass", "pass"])
        self.assertEqual(self.verdicts(text, *baseline, "--only", "near"), ["pass"])
        self.verdicts(text.replace("200", "20"), *baseline, status=1)
        self.verdicts(text + SQUARE.replace("square", "new"), *baseline, status=1)
        self.verdicts(text.replace("-pi:pi", "0:1"), *baseline, status=3)

    def test_accepting_a_failure_does_not_hide_what_was_not_measured(self):
        for text in (DEFAULTS + SQUARE + "min-speedup = 2\n", HALF_UNSETTLED + "gate = fast\n"):
            self.verdicts(text, *self.baseline(text), status=3)

    def test_a_limit_of_many_digits_is_the_same_once_saved(self):
        text = DEFAULTS + NEAR.replace("1e-6", "2^-25.3")
        self.verdicts(text, status=1)
        self.verdicts(text, *self.baseline(text))

    def test_an_edit_that_loses_accuracy_is_a_regression(self):
        gate = "[a]\nsamples = 2^10\nrange = 1:2\nexpr = "
        good, bad = gate + "x * x * x\n", gate + "powf(x, 3.0f)\n"
        self.verdicts(good, *self.baseline(good))
        self.assertIn(
            "larger max_ulp", self.output(*self.command(bad, *self.baseline(good)), status=1)
        )

    def test_junit_sarif_and_markdown(self):
        odd = '<b> & "{0}" | \x01'
        saved = self.folder() / "saved.json"
        text = DEFAULTS + NEAR + SQUARE.replace("square", odd) + SPEED + WRONG
        self.output(*self.command(text, "--output", saved), status=2)

        suite = ElementTree.fromstring(self.output("report", saved, "--format", "junit"))[0]
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], list("412"))
        self.assertEqual([case[0].tag for case in suite], ["system-out", "failure", *["error"] * 2])
        self.assertEqual(suite[1].get("name"), odd.replace("\x01", " "))
        self.assertIn("mathaudit eval --func powf --compiler nvcc --at -", suite[1][0].text)

        (sarif,) = json.loads(self.output("report", saved, "--format", "sarif"))["runs"]
        places = [
            (result["ruleId"], result["locations"][0]["physicalLocation"]["region"]["startLine"])
            for result in sarif["results"]
        ]
        self.assertEqual(
            places, [("gate-failed", 8), ("gate-unmeasured", 13), ("gate-invalid", 16)]
        )
        self.assertFalse(sarif["invocations"][0]["executionSuccessful"])

        markdown = self.output("report", saved, "--format", "markdown")
        self.assertIn('| \\<b> \\& "{0}" \\|   | FAIL |', markdown)

    def test_the_example_passes(self):
        self.assertEqual(self.document("check", ROOT / "examples/mathaudit.ini")["verdict"], "pass")


if __name__ == "__main__":
    main()
