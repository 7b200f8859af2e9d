#!/usr/bin/env python3
"""Prints the digest of each run that measure.py recorded, as tests/unit/sfu.c reads them."""

import argparse
import sys
from pathlib import Path

import numpy as np
from evidence import ALL_RUNS
from recording import Run, device_name


def digest(run: Run, folder: Path) -> int:
    """The sum of sfu_digest_term() over the run."""
    z = (run.inputs() * np.uint32(0x9E3779B1)) ^ run.load(folder)
    z = (z ^ (z >> np.uint32(16))) * np.uint32(0x85EBCA6B)
    return int((z ^ (z >> np.uint32(13))).sum(dtype=np.uint64))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what measure.py wrote")
    folder = parser.parse_args().folder
    try:
        print(
            f"# Recorded on an {device_name(folder)} by tools/sfu/measure.py; see digest.py there."
        )
        print("# instruction, then in hexadecimal: first input, step, number of inputs, digest")
        for run in ALL_RUNS:
            print(f"{run.op} {run.first:x} {run.step:x} {run.length:x} {digest(run, folder):x}")
    except OSError as error:
        sys.exit(f"digest.py: {error}; make the folder with measure.py")


if __name__ == "__main__":
    main()
