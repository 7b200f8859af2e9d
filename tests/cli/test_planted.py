"""Verdicts and blame of `run` on programs whose faults were planted, and on harmless ones.

On BOTH BACK ENDS, and with the same bits.
"""

import hashlib
import json
import re
from pathlib import Path

from support import (
    DATA,
    ON_BACKEND,
    Case,
    emulator_only,
    in_parallel,
    main,
    needs_gpu,
    needs_recorded_bits,
    run,
    table,
)
from toolkit import needs_nvcc

PROGRAMS = DATA / "programs"
PLANTED = sorted((PROGRAMS / "planted").glob("*.cu"))
HARMLESS = sorted((PROGRAMS / "harmless").glob("*.cu"))
DRIFT = PROGRAMS / "planted" / "drift.cu"
RECORDED = {row["program"]: row for row in table("hopper/programs.tsv", "\t")}

# Runs the programs that the arguments name, each in a process of its own.
IN_TURN = """
int main(int, char **names) {
    for (int status = 0; *++names && !status; wait(&status))
        if (fork() == 0)
            exit(CHOICES 1);
}
"""


def marked(path, pattern):
    """The groups of the pattern, by the number of each line that has it."""
    found = (re.search(pattern, line) for line in path.read_text().splitlines())
    return {number: match.groups() for number, match in enumerate(found, 1) if match}


def blame_of(kernels):
    return {(Path(b["file"]).name, b["line"], b["cause"]) for k in kernels for b in k["blame"]}


@needs_nvcc
class Planted(Case):
    def audit(self, source, *options):
        done = run("run", source, ON_BACKEND, "--format", "json", *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def joined(self, paths, main_text):
        """One compilation serves them all: each has a namespace."""
        source = self.folder() / "together.cu"
        headers = PROGRAMS / "harness.h", "stdlib.h", "string.h", "sys/wait.h", "unistd.h"
        source.write_text(
            "".join(f'#include "{header}"\n' for header in headers)
            + "".join(f'namespace in_{p.stem} {{\n#include "{p}"\n}}\n' for p in paths)
            + main_text
        )
        return source

    def audit_together(self, paths):
        calls = " | ".join(f"in_{p.stem}::main()" for p in paths)
        return self.audit(self.joined(paths, f"int main() {{ return {calls}; }}\n"))

    def assert_guilty(self, path, kernels, verdicts):
        ((line, (verdict, cause)),) = marked(path, r"// guilty: (\w+) (\w+)").items()
        self.assertEqual(blame_of(kernels), {(path.name, line, cause)})
        self.assertEqual(set(verdicts) - {"same", "close"}, {verdict})

    @emulator_only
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

    @emulator_only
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

    @emulator_only
    def test_harmless_programs_pass(self):
        self.assertEqual(len(HARMLESS), 10)
        result = self.audit_together(HARMLESS)
        self.assertEqual(result["verdict"], "close")
        self.assertEqual({k["verdict"] for k in result["kernels"]}, {"same", "close"})
        self.assertEqual(len(result["kernels"]), 11)
        self.assertEqual(blame_of(result["kernels"]), set())

    @emulator_only
    @needs_recorded_bits
    def test_the_emulator_gives_the_bits_that_an_h100_gave(self):
        paths = PLANTED + HARMLESS
        self.assertEqual(set(RECORDED), {path.stem for path in paths})
        choices = "".join(f'!strcmp(*names, "{p.stem}") ? in_{p.stem}::main() : ' for p in paths)
        source = self.joined(paths, IN_TURN.replace("CHOICES", choices))
        for variant in "precise", "fast":
            hashes = {name: row[variant] for name, row in RECORDED.items() if row[variant] != "-"}
            (found,) = self.audit(source, "--variants", variant, "--", *hashes)["programs"]
            # A process that copies nothing adds nothing.
            parts = sorted(part for part in hashes.values() if part != hashlib.sha256().hexdigest())
            of_all = hashlib.sha256("".join(parts).encode()).hexdigest()
            self.assertEqual(found["copies_sha256"], of_all, variant)

    @needs_gpu
    @needs_recorded_bits
    def test_each_alone_has_its_verdict_and_the_bits_of_a_plain_build(self):
        paths = PLANTED + HARMLESS
        for path, result in zip(paths, in_parallel(self.audit, paths), strict=True):
            with self.subTest(path.name):
                if path in PLANTED:
                    self.assert_guilty(path, result["kernels"], [result["verdict"]])
                else:
                    self.assertIn(result["verdict"], ("same", "close"))
                for row in result["programs"]:
                    self.assertIn(RECORDED[path.stem][row["variant"]], ("-", row["copies_sha256"]))

    def test_every_operation_can_be_made_precise_to_the_bit(self):
        source = PROGRAMS / "operations.cu"
        done = run("run", source, ON_BACKEND, "--format", "json", "--max-ulp", 0)
        self.assertEqual(done.returncode, 1, done.stderr)
        (kernel,) = json.loads(done.stdout)["kernels"]
        found = {b["line"]: (b["operation"],) for b in kernel["blame"]}
        self.assertEqual(found, marked(source, r"; +// (\w+)$"))


if __name__ == "__main__":
    main()
