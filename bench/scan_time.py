#!/usr/bin/env python3
"""Times `mathaudit scan` against the compilations that it needs, run bare.

The bare ones are the database's own commands, turned to PTX for the target that the scan chose,
with and without the flag. Exits 1 if the scan takes over 1.2 times their CPU time.
"""

import argparse
import json
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

TARGET_RATIO = 1.2
DROPPED = re.compile(
    r"-c|-MD|-MMD|--?use_fast_math|(-arch|-gencode|--generate-code|-t|--threads)=.*"
)
DROPPED_WITH_VALUE = {"-o", "-MF", "-MT", "-arch", "-gencode", "--generate-code", "-t", "--threads"}


def bare_command(words: list[str], arch: str) -> list[str]:
    kept = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not DROPPED.fullmatch(word) and not DROPPED_WITH_VALUE & {before, word}
    ]
    return [*kept, "-ptx", "-lineinfo", "-w", f"-arch={arch}"]


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """CPU and wall seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return cpu, time.monotonic() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="compile_commands.json")
    parser.add_argument("--program", default="build/mathaudit")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    options = parser.parse_args()

    archs: dict[Path, str] = {}

    def scan() -> None:
        command = [options.program, "scan", "-p", options.database, "--format", "json"]
        output = subprocess.check_output([*command, "--threads", str(options.threads)])
        archs.update({Path(u["file"]).resolve(): u["arch"] for u in json.loads(output)["units"]})

    def compile_bare() -> None:
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.threads) as pool:
            jobs: list[Future[int]] = []
            for entry in json.loads(options.database.read_text()):
                arch = archs.get(Path(entry["directory"], entry["file"]).resolve())
                words = entry.get("arguments") or shlex.split(entry["command"])
                for flags in ([], ["--use_fast_math"]) if arch else ():
                    output = ["-o", f"{folder}/{len(jobs)}.ptx"]
                    command = bare_command(words, str(arch)) + flags + output
                    jobs.append(pool.submit(subprocess.check_call, command, cwd=entry["directory"]))
            for job in jobs:
                job.result()

    scanned, bare = timed(scan), timed(compile_bare)
    print(f"{len(archs)} units, {options.threads} threads")
    for name, ours, theirs in zip(("CPU", "wall"), scanned, bare, strict=True):
        print(f"{name}: scan {ours:.1f} s, bare {theirs:.1f} s, ratio {ours / theirs:.2f}")
    return int(scanned[0] > TARGET_RATIO * bare[0])


if __name__ == "__main__":
    sys.exit(main())
