#!/usr/bin/env python3
"""A sweep as one would write it in PyTorch, under torch.compile: the yardstick of sweep_speed.py.

bench/torch_sweep.py NAME prints a line when it has compiled, waits for one, and is then timed.

It gives each of two builds a digest, counts of findings, four bins of a histogram and its largest
errors, but no witnesses or regions. Its exact value is PyTorch's function in double, which for
doubles is the very code under audit.
"""

import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]

CHUNK = 2**26
Tensor = Any
Function = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Sweep:
    precise: Function
    fast: Function  # PyTorch has no fast math, so this only stands in for its cost
    has_limits: bool = False
    asserts: bool = False
    doubles: bool = False


def fast_exp(x: Tensor) -> Tensor:
    return torch.exp2(x * math.log2(math.e))


SWEEPS = {
    "expf": Sweep(torch.exp, fast_exp),
    "sinf": Sweep(torch.sin, lambda x: torch.sin(x.clamp(-1e5, 1e5))),
    "tanhf": Sweep(torch.tanh, lambda x: 1 - 2 / (1 + fast_exp(2 * x))),
    "limits": Sweep(torch.exp, fast_exp, has_limits=True),
    "assert": Sweep(torch.exp, fast_exp, asserts=True),
    "exp": Sweep(torch.exp, fast_exp, doubles=True),
}


def mix(z: Tensor) -> Tensor:
    """SplitMix64's finaliser, in signed integers."""
    z = (z ^ (z >> 30) & (2**34 - 1)) * (0xBF58476D1CE4E5B9 - 2**64)
    z = (z ^ (z >> 27) & (2**37 - 1)) * (0x94D049BB133111EB - 2**64)
    return z ^ (z >> 31) & (2**33 - 1)


def judge(sweep: Sweep, index: Tensor, got: Tensor, exact: Tensor) -> tuple[Tensor, Tensor]:
    """The sums and the maxima of one build's results."""
    want = exact.to(got.dtype)
    kind = torch.finfo(got.dtype)
    size = exact.abs().clamp(min=kind.smallest_normal)
    ulp = (size.view(torch.int64) & 0x7FF << 52).view(torch.float64) * kind.eps
    finite = got.isfinite() & want.isfinite()
    error = torch.where(finite, (got - exact).abs(), 0)
    findings = [
        got.isnan() != want.isnan(),
        got.isinf() != want.isinf(),
        (got == 0) & (want != 0),
        finite & (got.signbit() != want.signbit()),
    ]
    measured = finite & ~findings[2] & ~findings[3]
    ulps = torch.where(measured, error / ulp, 0)
    counts = [*findings, *(ulps > 2.0**k for k in range(-1, 3))]
    if sweep.has_limits:
        counts.append((error > 200 * ulp) & (error > 1e-30))
    if sweep.asserts:
        counts.append(got < 0)
    if sweep.doubles:
        bits = got.view(torch.int64)
    else:
        bits = torch.where(got.isnan(), 2**31 - 1, got.view(torch.int32).long() & (2**32 - 1))
    sums = [mix(index << 32 ^ bits).sum(), *(count.sum() for count in counts)]
    maxima = [ulps.max(), error.max(), torch.where(measured, error / size, 0).max()]
    return torch.stack(sums), torch.stack(maxima)


def judge_chunk(sweep: Sweep, first: Tensor) -> list[tuple[Tensor, Tensor]]:
    index = first + torch.arange(CHUNK, device="cuda")
    x = index.double() * (40 / 2**28) - 20 if sweep.doubles else index.int().view(torch.float32)
    exact = sweep.precise(x.double())
    return [judge(sweep, index, build(x), exact) for build in (sweep.precise, sweep.fast)]


def main() -> None:
    sweep = SWEEPS[sys.argv[1]]
    compiled = torch.compile(judge_chunk, dynamic=False)
    inputs = 2**28 if sweep.doubles else 2**32
    firsts = [torch.tensor(first, device="cuda") for first in range(0, inputs, CHUNK)]
    compiled(sweep, firsts[0])
    torch.cuda.synchronize()
    print("compiled", flush=True)
    sys.stdin.readline()
    times = []
    for _ in range(3):
        start = time.perf_counter()
        precise_sums = [compiled(sweep, first)[0][0] for first in firsts]
        digest = int(torch.stack(precise_sums).sum(0)[0]) % 2**64
        times.append(time.perf_counter() - start)
    print(json.dumps({"seconds": statistics.median(times), "digest": f"{digest:016x}"}))


if __name__ == "__main__":
    main()
