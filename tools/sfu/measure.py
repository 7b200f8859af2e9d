#!/usr/bin/env python3
"""Records the special-function unit of this machine's GPU, for fit.py and digest.py."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from evidence import ALL_RUNS
from gpu import Gpu


def record(image: Path, folder: Path) -> None:
    gpu = Gpu(image)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "device.txt").write_text(gpu.name() + "\n", encoding="utf-8")
    with ThreadPoolExecutor() as pool:
        for saving in [pool.submit(run.save, folder, gpu.results(run)) for run in ALL_RUNS]:
            saving.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path, help="build/device/sfu_probe_image/image.fatbin")
    parser.add_argument("folder", type=Path, help="where the measurements go")
    arguments = parser.parse_args()
    try:
        record(arguments.image, arguments.folder)
    except OSError as error:
        sys.exit(f"measure.py: {error}; it needs a GPU, and an image built for its architecture")


if __name__ == "__main__":
    main()
