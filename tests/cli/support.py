"""Runs the program under test as a user would."""

import csv
import functools
import json
import os
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
PROGRAM = os.environ.get("MATHAUDIT", str(ROOT / "build" / "mathaudit"))
BUILD = Path(PROGRAM).parent

# CTest runs each file that says "BOTH BACK ENDS" a second time, with this set to gpu.
BACKEND = os.environ.get("MATHAUDIT_TEST_BACKEND", "emu")
ON_BACKEND = f"--backend={BACKEND}"

# The toolkit whose bits the files in tests/data record.
RECORDED_TOOLKIT = "13.0"

# The exit status that CTest shows as skipped.
SKIPPED = 77


def run(*arguments, **options):
    return subprocess.run(
        [PROGRAM, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )


def in_parallel(work, items):
    """A process on a GPU mostly waits for its start, while the emulator uses every core."""
    with ThreadPoolExecutor(6 if BACKEND == "gpu" else 1) as pool:
        return list(pool.map(work, items))


@functools.cache
def doctor():
    checks = json.loads(run("doctor", "--format", "json").stdout)["checks"]
    return {check["name"]: check for check in checks}


def has_gpu():
    return doctor()["GPU"]["state"] == "ok"


def needs_recorded_bits(test):
    """Skips a test that expects the bits of one toolkit on Hopper, under another."""
    matches = f"CUDA {RECORDED_TOOLKIT}." in doctor()["mathaudit"]["detail"] and (
        BACKEND == "emu" or "sm_90" in doctor()["GPU"]["detail"]
    )
    return unittest.skipUnless(matches, f"expects the bits of CUDA {RECORDED_TOOLKIT} on sm_90")(
        test
    )


def table(name, delimiter=","):
    """The rows of a file of tests/data, after the comment that says where they come from."""
    lines = (DATA / name).read_text().splitlines()
    return list(csv.DictReader((s for s in lines if s[0] != "#"), delimiter=delimiter))


# Each run on a GPU takes about a second to start, so a test that is the same on both stays off it.
emulator_only = unittest.skipIf(BACKEND == "gpu", "does not depend on the back end")
needs_gpu = unittest.skipUnless(BACKEND == "gpu", "needs a GPU")


def finding(result, kind, key="findings"):
    return next((found for found in result[key] if found["kind"] == kind), None)


class Case(unittest.TestCase):
    maxDiff = None

    def folder(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def output(self, *arguments, status=0, **options):
        done = run(*arguments, **options)
        self.assertEqual(done.returncode, status, done.stderr or done.stdout[-2000:])
        return done.stdout

    def document(self, *arguments, **options):
        return json.loads(self.output(*arguments, "--format", "json", **options))

    def audit(self, *arguments, **options):
        """The results of an untimed audit on the back end under test, by variant."""
        document = self.document(*arguments, "--backend", BACKEND, "--no-bench", **options)
        return {result["variant"]: result for result in reversed(document["results"])}

    def evaluate(self, *arguments, **options):
        return self.document("eval", *arguments, "--backend", BACKEND, **options)["points"]

    def assertRefused(self, arguments, *parts, status=2, **options):
        done = run(*arguments, **options)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        for part in parts:
            self.assertIn(part, done.stderr)


def main():
    if BACKEND == "gpu" and not has_gpu():
        print("skipped: no GPU")
        sys.exit(SKIPPED)
    result = unittest.main(exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    if len(result.skipped) >= result.testsRun:
        sys.exit(SKIPPED)
