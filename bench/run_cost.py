#!/usr/bin/env python3
"""What `mathaudit run` costs on a GPU that nothing else uses, in time and in memory.

Time leaves out the moments when nvcc runs. Exits 1 if the audit of 10,000 short launches takes
over 10 times as long as the program, if 100,000 take 10% more memory, or if a program that fills
three quarters of the GPU does not get its verdict.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("launches.cu")
CASES = {
    "time": ("short", "10000"),
    "memory": ("short", "100000"),
    "reads": ("reads", "75"),
    "writes": ("writes", "75"),
}
TIMED_NVCC = """#!/bin/sh
start=$(date +%s.%N); '{nvcc}' "$@"; status=$?
echo "$start $(date +%s.%N)" >> '{log}'; exit $status
"""


@dataclass
class Cost:
    verdict: str
    seconds: float
    host_mib: int
    device_mib: int


def rows_of(path: Path) -> list[list[float]]:
    rows = [list(map(float, line.split())) for line in path.read_text().splitlines()]
    path.unlink()
    return rows


def covered(intervals: list[list[float]]) -> float:
    total = reached = 0.0
    for start, end in sorted(intervals):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


def cost_of(here: Path, case: str, mathaudit: str | None) -> Cost:
    """Of the audit, or with no mathaudit of the program alone."""
    audit = (
        [mathaudit, "run", "--backend=gpu", "--nvcc=./nvcc", "-p", "log", "--format=json", "--"]
        if mathaudit
        else []
    )
    start = time.monotonic()
    words = [*audit, "./a.out", "peaks", *CASES[case]]
    done = subprocess.run(words, cwd=here, stdout=subprocess.PIPE, check=False)
    seconds = time.monotonic() - start - (covered(rows_of(here / "nvcc.log")) if audit else 0)
    host, device = (int(max(column)) for column in zip(*rows_of(here / "peaks"), strict=True))
    return Cost(json.loads(done.stdout)["verdict"] if audit else "-", seconds, host, device)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mathaudit", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--case", action="append", choices=CASES, help="default: all")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        here = Path(folder)
        subprocess.run(["nvcc", "-arch=native", SOURCE], cwd=here, check=True)
        (here / "log").write_text(f"nvcc -arch=native '{SOURCE}'")
        (here / "nvcc").write_text(
            TIMED_NVCC.format(nvcc=shutil.which("nvcc"), log=here / "nvcc.log")
        )
        (here / "nvcc").chmod(0o755)
        print("| case | alone, s | audit, s | verdict | host, MiB | GPU at exit, MiB |")
        audits = {}
        is_met = True
        for case in arguments.case or CASES:
            alone = min(cost_of(here, case, None).seconds for _ in range(2))
            cost = audits[case] = cost_of(here, case, arguments.mathaudit)
            cells = " ".join(CASES[case]), f"{alone:.2f}", f"{cost.seconds:.2f}", cost.verdict
            print("|", " | ".join(cells), f"| {cost.host_mib} | {cost.device_mib} |", flush=True)
            is_met &= cost.verdict == ("close" if CASES[case][0] == "short" else "breaks")
            is_met &= case != "time" or cost.seconds <= 10 * alone
    if {"time", "memory"} <= set(audits):
        few, many = audits["time"], audits["memory"]
        is_met &= many.host_mib <= 1.1 * few.host_mib and many.device_mib <= 1.1 * few.device_mib
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
