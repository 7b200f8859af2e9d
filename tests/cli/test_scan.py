"""mathaudit scan, from its inputs to its exit status. tests/unit/scan.c covers the rules."""

import json
import os
import shlex
import signal
import subprocess
import time

from support import DATA, PROGRAM, Case, finding, main

KERNEL = """\
__global__ void k(float *p) {
    p[0] = p[1] / p[2];
    p[3] = powf(p[4], EXPONENT);
}
"""
PTX = (DATA / "scan" / "generated.ptx").read_text()


def places(sites):
    return [(site["file"], site["line"], site["rule"], site["severity"]) for site in sites]


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


class Build(Case):
    def test_a_database_with_units_of_every_outcome(self):
        root = self.folder()
        source = root / "my $src"
        for folder in (source, root / "build", root / "tmp"):
            folder.mkdir()
        (source / "k.cu").write_text(KERNEL)
        (source / "host.cu").write_text("int main() { return 0; }\n")
        (source / "broken.cu").write_text("int a = missing;\n")
        (root / "build" / "k.rsp").write_text("-DEXPONENT=2.0f --prec-div=true")
        flags = (
            "-use_fast_math -ftz=true -ftz=false --options-file k.rsp -keep -MD -MF k.d "
            "-Xcompiler -save-temps -gencode arch=compute_75,code=sm_75 "
            "-gencode arch=compute_80,code=sm_80 -o k.o -c"
        )
        entries = [
            {
                "directory": str(root / "build"),
                "command": f"ccache nvcc {flags} {shlex.quote(str(source / name))}",
                "file": str(source / name),
            }
            for name in ("broken.cu", "k.cu", "host.cu")
        ]
        (root / "build" / "compile_commands.json").write_text(json.dumps(entries))
        before = snapshot(root)

        environment = {**os.environ, "TMPDIR": str(root / "tmp")}
        result = self.document("scan", "-p", "build", cwd=root, env=environment, status=3)

        after = snapshot(root)
        del before[root / "tmp"], after[root / "tmp"]
        self.assertEqual(after, before)
        self.assertEqual(
            places(result["sites"]),
            [
                ("my $src/k.cu", 3, "pow-negative-base", "error"),
                ("my $src/k.cu", 2, "approx-div", "note"),
            ],
        )
        self.assertEqual([site["in_effect"] for site in result["sites"]], [True, False])
        self.assertEqual(result["flush_to_zero"], [{"file": "my $src/k.cu", "lines": 2}])
        self.assertEqual(result["failed"], ["my $src/broken.cu"])
        broken, unit, host = result["units"]
        self.assertIn('"missing" is undefined', broken["error"])
        self.assertEqual(host["status"], "no device code")
        self.assertEqual((unit["arch"], unit["same_archs"]), ("sm_80", ["sm_75"]))
        self.assertFalse(unit["in_effect"]["ftz"])
        self.assertIn("--ftz=false overrides an earlier --ftz=true", unit["overrides"])

    def test_a_log_on_standard_input_narrowed_to_one_file(self):
        root = self.folder()
        (root / "k.cu").write_text(KERNEL)
        log = "[1/2] nvcc -DEXPONENT=2.0f -c k.cu\n[2/2] nvcc -c not_generated_yet.cu\n"
        text = self.output("scan", "-p", "-", "k.cu", cwd=root, input=log)
        self.assertRegex(text, r"(?m)^k\.cu:3: error: powf\(x, 2\.0f\) .* \[pow-negative-base\]\n")
        self.assertIn("    3 |     p[3] = powf(p[4], EXPONENT);\n", text)
        self.assertIn("no floating-point flags (fused multiply-add); scanned for sm_", text)
        self.assertRefused(["scan", "-p", "-", "other.cu"], "other.cu", cwd=root, input=log)

    def test_the_environment_counts_as_built_but_not_in_the_comparison(self):
        root = self.folder()
        (root / "k.cu").write_text(KERNEL)
        environment = {**os.environ, "NVCC_APPEND_FLAGS": "--use_fast_math"}
        arguments = ["scan", "k.cu", "--format", "json", "--", "-DEXPONENT=2.0f"]
        site = json.loads(self.output(*arguments, cwd=root, env=environment))["sites"][0]
        self.assertEqual((site["rule"], site["in_effect"]), ("pow-negative-base", True))

    def test_the_suggested_commands_settle_their_sites(self):
        root = self.folder()
        (root / "k.cu").write_text(
            "static __device__ float square(float d) { return powf(d, 2.0f); }\n"
            "__global__ void k(float *p, int *q) { *q = square(p[0]) / p[1]; }\n"
        )
        power, quotient = self.document("scan", "k.cu", cwd=root)["sites"]
        self.assertEqual(power["inlined_at"], {"file": "k.cu", "line": 2})
        self.assertEqual(power["function_command"], "mathaudit --source k.cu --entry square")

        def settle(command):
            return self.audit(*shlex.split(command)[1:], "--samples", 65536)

        results = settle(power["command"])
        self.assertIsNone(finding(results["precise"], "spurious_nan"))
        self.assertIsNotNone(finding(results["fast"], "spurious_nan"))
        results = settle(quotient["command"])
        self.assertEqual([results[v]["max_abs"]["error"] for v in ("precise", "fast")], [0, 1])

    def test_the_suggested_command_keeps_the_flags_that_the_file_needs(self):
        root = self.folder()
        (root / "my headers").mkdir()
        (root / "my headers" / "power.h").write_text("#define POWER(d) powf(d, EXPONENT)\n")
        (root / "k.cu").write_text(
            "#include <power.h>\n"
            "constexpr float same(float d) { return d; }\n"
            "__device__ float square(float d) { return POWER(same(d)); }\n"
            "__global__ void k(float *p) { *p = square(*p); }\n"
        )
        arguments = ["scan", "k.cu", "--format", "json", "--", "-Imy headers"]
        arguments += [r"-DEXPONENT=fmaxf(1.0f\, 2.0f)", "--expt-relaxed-constexpr"]
        (site,) = json.loads(self.output(*arguments, cwd=root))["sites"]
        command = shlex.split(site["function_command"])[1:]
        results = self.audit(*command, "--range", "-2", cwd=root)
        self.assertIsNotNone(finding(results["fast"], "spurious_nan"))

    def test_an_interrupt_leaves_no_temporary_folder(self):
        temporary = self.folder()
        with subprocess.Popen(
            [PROGRAM, "scan", DATA / "scan" / "rules.cu"],
            env={**os.environ, "TMPDIR": str(temporary)},
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        ) as scan:
            while scan.poll() is None and not any(temporary.glob("mathaudit-*")):
                time.sleep(0.01)
            os.killpg(scan.pid, signal.SIGTERM)
        self.assertEqual(scan.returncode, -signal.SIGTERM)
        self.assertEqual(list(temporary.iterdir()), [])


class Gate(Case):
    def setUp(self):
        self.root = self.folder()
        self.ptx = self.root / "k.ptx"
        self.ptx.write_text(PTX)

    def scan(self, *arguments, **options):
        return self.document("scan", "k.ptx", *arguments, cwd=self.root, **options)

    def comment(self, text):
        self.ptx.write_text(PTX.replace("// expect pow-negative-base:error", text))

    def test_sites_fail_only_when_asked(self):
        severities = [site["severity"] for site in self.scan()["sites"]]
        self.assertEqual(severities, ["error", "warning", "warning", "note"])
        self.assertEqual(self.scan("--fail-on", "warning", status=1)["gate"]["sites"], 3)

    def test_a_broken_gate_outranks_a_failed_unit_which_never_passes(self):
        (self.root / "cut.ptx").write_text(PTX[:-40])
        self.assertEqual(
            self.scan("cut.ptx", "--fail-on", "error", status=1)["failed"], ["cut.ptx"]
        )
        text = self.output("scan", "cut.ptx", "--fail-on", "error", cwd=self.root, status=3)
        self.assertIn("UNDECIDED", text)

    def test_a_comment_accepts_the_rules_that_it_names(self):
        for text, status in [
            ("// mathaudit: accept", 0),
            ("/* Mathaudit:accept, the base is a length */", 0),
            ("// mathaudit: accept(exp-range, pow-negative-base) checked", 0),
            ("// mathaudit: accept pow-negative-base", 0),
            ("// mathaudit: accept(exp-range)", 1),
            ("// mathaudit: accept pow-negativ-base", 1),
            ("// mathaudit: accept exp_range", 1),
            ("// mathaudit: accept only exp-range", 1),
            ("// mathaudit: acceptable?", 1),
        ]:
            with self.subTest(text):
                self.comment(text)
                result = self.scan("--fail-on", "error", status=status)
                self.assertEqual(len(result["accepted"]), 1 - status)

    def test_a_baseline_survives_moved_lines_but_not_new_ones(self):
        self.output("scan", "k.ptx", "--output", "known.json", cwd=self.root)
        gate = ("--baseline", "known.json", "--fail-on", "note")
        self.ptx.write_bytes(("\n\n" + PTX).replace("    ", "\t").replace("\n", "\r\n").encode())
        self.assertEqual(len(self.scan(*gate)["accepted"]), 4)
        self.output("scan", self.ptx, "--baseline", self.root / "known.json", "--fail-on", "note")

        root = next(line for line in PTX.splitlines(keepends=True) if "sqrt" in line)
        self.ptx.write_text(PTX.replace(root, root * 2))
        self.assertEqual(
            [site["rule"] for site in self.scan(*gate, status=1)["sites"]], ["approx-sqrt"]
        )

    def test_a_baseline_does_not_cover_a_site_that_grew_worse(self):
        self.ptx.write_text(PTX.replace("cvt.rzi", "cvt.rni"))
        self.output("scan", "k.ptx", "--output", "known.json", cwd=self.root)
        self.ptx.write_text(PTX)
        sites = self.scan("--baseline", "known.json")["sites"]
        self.assertEqual(places(sites), [("k.ptx", 18, "approx-div", "warning")])

    def test_sarif(self):
        self.comment("// mathaudit: accept")
        self.ptx.rename(self.root / "a b.ptx")
        log = json.loads(self.output("scan", "a b.ptx", "--format", "sarif", cwd=self.root))
        (run,) = log["runs"]
        self.assertEqual(
            run["originalUriBaseIds"]["SRCROOT"]["uri"], self.root.resolve().as_uri() + "/"
        )
        self.assertEqual(len(run["tool"]["driver"]["rules"]), 8)
        first, _, _ = run["results"]
        where = first["locations"][0]["physicalLocation"]
        self.assertEqual((first["ruleId"], first["level"]), ("exp-range", "warning"))
        self.assertEqual(where["artifactLocation"]["uri"], "a%20b.ptx")
        self.assertEqual(where["region"]["startLine"], 17)
        self.assertNotIn("pow-negative-base", [result["ruleId"] for result in run["results"]])
        self.assertIn("Accepted by a comment: powf", json.dumps(run["invocations"]))

    def test_markdown_keeps_a_name_as_text(self):
        self.ptx.rename(self.root / "<b>|.ptx")
        text = self.output("scan", "<b>|.ptx", "--format", "markdown", cwd=self.root)
        self.assertIn("- \\<b>\\|.ptx:15: error: powf(x, y)", text)

    def test_wrong_usage(self):
        for arguments, part in [
            ([], "nothing to scan"),
            (["gone.cu"], "no such file"),
            (["."], "no CUDA source"),
            (["k.ptx", "--", "--fail-on", "error"], "put this before it"),
            (["k.ptx", "--", "other.cu"], "put this before it"),
            ([DATA / "project" / "out" / "compile_commands.json"], "to -p"),
            (["-p", "."], "compile_commands.json"),
            (["k.ptx", "--fail-on", "fatal"], "error, warning or note"),
            (["k.ptx", "--baseline", "k.ptx"], "--format json"),
            ([DATA / "scan" / "rules.cu", "--arch", "sm_11"], "sm_11"),
        ]:
            with self.subTest(arguments):
                self.assertRefused(["scan", *arguments], part, cwd=self.root)


class Rules(Case):
    def test_every_rule_has_a_page(self):
        names = [rule["name"] for rule in self.document("rules")["rules"]]
        self.assertEqual(len(names), 8)
        for name in names:
            self.assertRegex(self.output("rules", name), rf"(?s)\A# {name}\n.*## Remedies")
        self.assertRefused(["rules", "pow"], "pow-negative-base")


if __name__ == "__main__":
    main()
