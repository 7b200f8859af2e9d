"""Verdicts and blame of `run` on programs whose faults were planted, and on harmless ones."""

import json
import re
import unittest
from pathlib import Path

from support import DATA, Case, run
from toolkit import needs_nvcc

PROGRAMS = DATA / "programs"
PLANTED = sorted((PROGRAMS / "planted").glob("*.cu"))
HARMLESS = sorted((PROGRAMS / "harmless").glob("*.cu"))
DRIFT = PROGRAMS / "planted" / "drift.cu"


def marked(path, pattern):
    """The groups of the pattern, by the number of each line that has it."""
    found = (re.search(pattern, line) for line in path.read_text().splitlines())
    return {number: match.groups() for number, match in enumerate(found, 1) if match}


def blame_of(kernels):
    return {(Path(b["file"]).name, b["line"], b["cause"]) for k in kernels for b in k["blame"]}


@needs_nvcc
class Planted(Case):
    def audit(self, source, *options):
        done = run("run", source, "--backend", "emu", "--format", "json", *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def audit_together(self, paths):
        """One compilation serves them all: each has a namespace, and they run in turn."""
        source = self.folder() / "together.cu"
        source.write_text(
            f'#include "{PROGRAMS / "harness.h"}"\n'
            + "".join(f'namespace in_{p.stem} {{\n#include "{p}"\n}}\n' for p in paths)
            + f"int main() {{ return {' | '.join(f'in_{p.stem}::main()' for p in paths)}; }}\n"
        )
        return self.audit(source)

    def assert_guilty(self, path, kernels, verdicts):
        ((line, (verdict, cause)),) = marked(path, r"// guilty: (\w+) (\w+)").items()
        self.assertEqual(blame_of(kernels), {(path.name, line, cause)})
        self.assertEqual(set(verdicts) - {"same", "close"}, {verdict})

    def test_each_fault_is_laid_at_its_line_and_no_other(self):
        self.assertEqual(len(PLANTED), 10)
        at_once = [path for path in PLANTED if path != DRIFT]
        result = self.audit_together(at_once)
        self.assertEqual(result["verdict"], "breaks")
        for path in at_once:
            with self.subTest(path.name):
                kernels = [k for k in result["kernels"] if f"in_{path.stem}::" in k["name"]]
                self.assert_guilty(path, kernels, [k["verdict"] for k in kernels])
        loss = next(k for k in result["kernels"] if "::loss(" in k["name"])
        witness = loss["blame"][0]
        base, exponent = map(float.fromhex, witness["at"])
        self.assertEqual((loss["new_nan"], witness["got"], exponent), (128, "nan", 2))
        self.assertLess(base, 0)
        self.assertAlmostEqual(float.fromhex(witness["want"]) / base**2, 1, places=6)

    def test_drift_shows_only_end_to_end(self):
        result = self.audit(DRIFT)
        self.assertLess(result["kernels"][0]["difference"], 1e-4)
        self.assert_guilty(DRIFT, result["kernels"], [result["verdict"]])

    def test_results_read_through_managed_memory_are_compared(self):
        source = PROGRAMS / "planted" / "late_zero_power.cu"
        result = self.audit(source, "--launches", 1)
        self.assertEqual([k["compared"] for k in result["kernels"]], [1])
        self.assertEqual(result["kernels"][0]["new_nan"], 0)
        self.assert_guilty(source, result["kernels"], [result["verdict"]])

    def test_harmless_programs_pass(self):
        self.assertEqual(len(HARMLESS), 10)
        result = self.audit_together(HARMLESS)
        self.assertEqual(result["verdict"], "close")
        self.assertEqual({k["verdict"] for k in result["kernels"]}, {"same", "close"})
        self.assertEqual(len(result["kernels"]), 11)
        self.assertEqual(blame_of(result["kernels"]), set())

    def test_every_operation_can_be_made_precise_to_the_bit(self):
        source = PROGRAMS / "operations.cu"
        done = run("run", source, "--backend", "emu", "--format", "json", "--max-ulp", 0)
        self.assertEqual(done.returncode, 1, done.stderr)
        (kernel,) = json.loads(done.stdout)["kernels"]
        found = {b["line"]: (b["operation"],) for b in kernel["blame"]}
        self.assertEqual(found, marked(source, r"; +// (\w+)$"))


if __name__ == "__main__":
    unittest.main()
