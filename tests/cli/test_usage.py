"""The command line itself: help, mistakes, formats and output files."""

import csv
import io
import json
import os
import pty
import re
import signal
import subprocess
import unittest

from support import PROGRAM, Case, has_gpu, main, run, table

QUICK = ("--func", "expf", "--samples", "1000", "--backend", "emu")


class Mistakes(Case):
    def test_each_is_named(self):
        for arguments, *parts in (
            ("--func pwof", "'pwof'", "powf"),
            ("--func exp --type f32", "f64"),
            ("--func expf --range 2:1", "reversed", "1:2"),
            ("--func expf --range=", "empty"),
            ("--func expf --range 1:", "end is missing"),
            ("--func expf --range one:2", "'one' is not a number"),
            ("--func expf --range nan:1", "NaN"),
            ("--func expf --range int:0:16777217", "16,777,216"),
            ("--func expf --range int:0.5:2", "whole number"),
            ("--func expf --range y=1", "no argument 'y'"),
            ("--func powf --range 1:2 --range x=3", "already"),
            ("--func powf --range x=y --range y=x", "cycle"),
            ("--func powf --exhaustive", "18446744073709551616"),
            ("--func expf --exhaustive --samples 5", "contradict"),
            ("--func expf --samples 0", "--samples"),
            ("--func expf --variants quick", "'quick'", "approx-div"),
            ("--func expf --flags fast=-O3", "taken"),
            ("--func expf --flags mine=--no-such-flag", "no-such-flag"),
            ("--func expf --compiler gcc", "'gcc'"),
            ("--func expf --backend cpu", "'cpu'"),
            ("--func expf --arch 90", "sm_NN"),
            ("--func expf --format yaml", "'yaml'"),
            ("--func expf --rnage 1:2", "--range"),
            ("--func expf --exhaustiv", "--exhaustive"),
            ("--func expf --range", "needs a value"),
            ("--func expf 1:2", "'1:2'"),
            ("--func expf --at 1", "--at"),
            ("lst", "list"),
            ("", "--func"),
        ):
            with self.subTest(arguments):
                self.assertRefused(arguments.split(), *parts)

    @unittest.skipIf(has_gpu(), "needs a machine without a GPU")
    def test_without_a_gpu(self):
        self.assertRefused(["--func", "expf", "--backend", "gpu"], "--backend emu", status=3)
        self.assertRefused(["--func", "expf", "--backend", "gpu", "--range", "2:1"], "reversed")
        done = run("--func", "expf", "--samples", "1000", "--format", "json")
        self.assertIn("emulated", done.stderr)
        environment = json.loads(done.stdout)["environment"]
        self.assertEqual((environment["backend"], environment["arch"]), ("emu", "sm_90"))


class Ranges(Case):
    def test_ends_round_and_are_echoed(self):
        for spec, echo, size in (
            ("-0:0", "0:0", 2),
            ("0", "0", 1),
            ("0.1", "0.1", 1),
            ("pi:0x1.921fb8p1", "3.1415927:3.141593", 2),
            ("3.4028235e38:inf", "3.4028235e38:inf", 2),
            ("int:-3:4", "int:-3:4", 8),
            ("-1:1", "-1:1", 2 * 0x3F800001),
        ):
            result = self.document(*QUICK, "--no-bench", f"--range={spec}")["results"][0]
            self.assertEqual(
                (result["arguments"][0]["range"], result["domain_size"]), (echo, str(size))
            )


class Output(Case):
    def test_help_and_version(self):
        self.assertIn("mathaudit --func powf --range -1:1", self.output("--help"))
        self.assertIn("--at", self.output("eval", "-h"))
        self.assertRegex(self.output("--version"), r"^mathaudit \d+\.\d+\.\d+\n$")

    def test_csv_and_markdown_hold_what_json_does(self):
        results = self.document(*QUICK)["results"]
        rows = list(csv.DictReader(io.StringIO(self.output(*QUICK, "--format", "csv"))))
        self.assertEqual([row["digest"] for row in rows], [result["digest"] for result in results])
        self.assertAlmostEqual(float(rows[1]["max_ulp"]), results[1]["max_ulp"]["error"], places=5)
        page = self.output(*QUICK, "--format", "markdown")
        self.assertIn(f"| fast | {results[1]['max_ulp']['error']:.4g} |", page)

    def test_the_catalogue_carries_nvidias_bounds(self):
        listed = self.document("list")["functions"]
        for row in table("documented.csv"):
            rows = [
                f
                for f in listed
                if (f["name"].split(".")[0], f["type"]) == (row["function"], row["type"])
            ]
            with self.subTest(row["function"]):
                self.assertEqual({f["documented"].split(" ULP")[0] for f in rows}, {row["bound"]})

    def test_every_function_runs(self):
        for type_ in ("f32", "f64", "f16", "bf16"):
            names = [f["name"] for f in self.document("list", "--type", type_)["functions"]]
            document = self.document(
                "--all", "--type", type_, "--samples", "100", "--backend", "emu"
            )
            self.assertEqual([r["subject"] for r in document["results"][::2]], names)
            self.assertEqual(
                {(r["unsettled"], r["caveat"]) for r in document["results"]}, {(0, None)}
            )

    def test_a_failed_or_interrupted_run_leaves_the_file_alone(self):
        path = self.folder() / "result.json"
        path.write_text("kept")
        self.assertRefused([*QUICK, "--range", "2:1", "--output", path])
        slow = [PROGRAM, "--func", "sinf", "--exhaustive", "--backend", "emu", "--output", path]
        leader, follower = pty.openpty()
        with subprocess.Popen(
            slow, stderr=follower, env={**os.environ, "TERM": "xterm"}
        ) as process:
            bar = os.read(leader, 200).decode()
            process.send_signal(signal.SIGINT)
        os.close(leader)
        os.close(follower)
        self.assertRegex(bar, r"\[[# ]+\] +\d+%  sinf")
        self.assertEqual(
            [(p.name, p.read_text()) for p in path.parent.iterdir()], [(path.name, "kept")]
        )
        self.assertEqual(self.output(*QUICK, "--output", path), "")
        self.assertEqual(json.loads(path.read_text())["format"], 1)

    def test_an_unwritable_output_is_refused_before_the_work(self):
        self.assertRefused(["--all", "--output", self.folder() / "none" / "x.json"], "none")

    def test_colour_is_for_terminals(self):
        leader, follower = pty.openpty()
        environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
        subprocess.run([PROGRAM, "doctor"], stdout=follower, env=environment, check=True)
        self.assertTrue(re.search(r"\033\[\d+m", os.read(leader, 4000).decode()))
        os.close(leader)
        os.close(follower)

    def test_flags_from_the_environment_reach_no_variant(self):
        tainted = {**os.environ, "NVCC_APPEND_FLAGS": "--use_fast_math"}
        options = ("--func", "powf", "--at", "-2,2", "--compiler", "nvcc", "--variants", "no-fma")
        self.assertEqual(self.evaluate(*options, env=tainted)[0]["values"], {"no-fma": "0x1p+2"})
        self.assertIn("NVCC_APPEND_FLAGS", self.output("doctor", env=tainted))


if __name__ == "__main__":
    main()
