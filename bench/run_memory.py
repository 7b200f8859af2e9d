#!/usr/bin/env python3
"""The memory of `mathaudit run` on the emulator, for a program that allocates so many megabytes.

bench/run_memory.py MEGABYTES...
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "mathaudit"
SOURCE = """
#include <cstdlib>
__global__ void decay(float *a, size_t n) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < n) a[i] = expf(-a[i] - i % 1000 * 0.01f) / 3;
}
int main(int, char **argv) {
    size_t n = (size_t)atol(argv[1]) << 18;
    float *a, first[1024];
    cudaMalloc(&a, n * sizeof *a);
    cudaMemset(a, 0, n * sizeof *a);
    for (int step = 0; step < 2; step++) decay<<<(n + 255) / 256, 256>>>(a, n);
    return cudaMemcpy(first, a, sizeof first, cudaMemcpyDeviceToHost);
}
"""


def resident_mb(pid: str) -> float:
    """Of a process and all that it has started."""
    folder = Path("/proc", pid)
    try:
        lines = (folder / "status").read_text().splitlines()
        children = [c for task in folder.glob("task/*/children") for c in task.read_text().split()]
    except OSError:  # it has just ended
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith("VmRSS"))
    return own / 1024 + sum(map(resident_mb, children))


def peak_mb(source: Path, megabytes: str) -> float:
    command = [str(PROGRAM), "run", str(source), "--backend", "emu", "--", megabytes]
    peak = 0.0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, resident_mb(str(process.pid)))
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"the run with {megabytes} MB failed")
    return peak


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "decay.cu")
        source.write_text(SOURCE)
        for megabytes in sys.argv[1:]:
            print(f"{megabytes} MB on the device: {peak_mb(source, megabytes):.0f} MB in all")


if __name__ == "__main__":
    main()
