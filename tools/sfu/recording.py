"""The folder of measurements that measure.py writes and fit.py reads."""

import lzma
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# In the order of SfuOp.
WIDE_OPS = ("rcp", "rsqrt", "sqrt", "ex2", "lg2", "sin", "cos", "tanh", "rcp64", "rsqrt64")
NARROW_OPS = ("ex2_f16", "tanh_f16", "ex2_bf16", "tanh_bf16")
OPS = WIDE_OPS + NARROW_OPS


class Run(NamedTuple):
    """One instruction on the bit patterns first, first + step, ..."""

    op: str
    first: int
    length: int
    step: int = 1

    def path(self, folder: Path) -> Path:
        return folder / f"{self.op}-{self.first:08x}-{self.length}-{self.step}.xz"

    def inputs(self) -> NDArray[np.uint32]:
        return np.arange(self.length, dtype=np.uint32) * np.uint32(self.step) + np.uint32(
            self.first
        )

    def save(self, folder: Path, results: NDArray[np.uint32]) -> None:
        # Differences of a smooth function, a byte plane at a time, compress a hundredfold.
        planes = np.diff(results, prepend=np.uint32(0)).view(np.uint8).reshape(-1, 4).T
        self.path(folder).write_bytes(lzma.compress(planes.tobytes(), preset=2))

    def load(self, folder: Path) -> NDArray[np.uint32]:
        planes = np.frombuffer(lzma.decompress(self.path(folder).read_bytes()), np.uint8)
        differences = planes.reshape(4, -1).T.copy().view(np.uint32).ravel()
        return np.cumsum(differences, dtype=np.uint32)


def device_name(folder: Path) -> str:
    return (folder / "device.txt").read_text(encoding="utf-8").strip()


def binade(op: str, exponent: int) -> Run:
    """Every float from 2^exponent up to twice that."""
    return Run(op, (exponent + 127) << 23, 1 << 23)


def spread(op: str) -> Run:
    """A thousandth of all 32-bit patterns, evenly spaced."""
    return Run(op, 0, 1 << 22, 1025)


def edges(op: str) -> list[Run]:
    """Zeros, infinities, powers of two and their neighbours, as floats and as high words."""
    return [Run(op, first, 1 << 12, 1 << 20) for first in (0, 1, (1 << 20) - 1)]
