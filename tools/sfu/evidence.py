"""What each instruction's results say of the interpolator's sums: audit/emu/sfu.c, backwards."""

from pathlib import Path

import numpy as np
from interpolator import OFFSET_BITS, Evidence, Integers
from numpy.typing import NDArray
from recording import NARROW_OPS, WIDE_OPS, Run, binade, edges, spread

Bits = NDArray[np.uint32]

FRACTIONS = np.arange(1 << 23, dtype=np.int64)
TURNS_PER_RADIAN = float(np.float32(0.15915493667))
LG2_STEP = 16  # its sums lose their low four bits

# Bits of the fraction that choose a segment, for each binade in which tanh is neither x nor 1.
TANH_INDEX_BITS = {-8: 0, -7: 0, -6: 0, -5: 1, -4: 1, -3: 2, -2: 2, -1: 2, 0: 3, 1: 4, 2: 3}

TABLE_RUNS: dict[str, list[Run]] = {
    "rcp": [binade("rcp", 0)],
    "rsqrt": [binade("rsqrt", 0), binade("rsqrt", 1)],
    "sqrt": [binade("sqrt", 0), binade("sqrt", 1)],
    "ex2": [binade("ex2", 0)],
    "lg2": [binade("lg2", -1), binade("lg2", 0)],
    "sin": [spread("sin"), *(binade("sin", exponent) for exponent in range(-6, 1))],
    "tanh": [binade("tanh", exponent) for exponent in TANH_INDEX_BITS],
}

# The rest says nothing new of the tables. It tests the rules around them.
ALL_RUNS = sorted(
    {
        *(run for runs in TABLE_RUNS.values() for run in runs),
        *(run for op in WIDE_OPS for run in (spread(op), *edges(op))),
        *(Run(op, 0, 1 << 16) for op in NARROW_OPS),
    }
)


def truncated(position: Integers, results: Bits, scale: int, step: int = 1) -> Evidence:
    """Each result is a sum over 2^scale, cut to a multiple of `step` and then to a float."""

    def scaled(bits: Bits) -> Integers:
        return np.ldexp(bits.view(np.float32).astype(np.float64), scale).astype(np.int64)

    magnitude = results & np.uint32(0x7FFFFFFF)
    least = scaled(magnitude)
    return Evidence(position, least, np.maximum(scaled(magnitude + np.uint32(1)), least + step) - 1)


def without_first(evidence: Evidence) -> Evidence:
    """For an input of exactly 1, which bypasses the table."""
    return Evidence(*(column[1:] for column in evidence))


def lg2_evidence(exponent: int, results: Bits) -> Evidence:
    evidence = truncated(FRACTIONS, results, 40, LG2_STEP)
    if exponent == 0:
        return without_first(evidence)
    ones = (1 << 40) - 1
    return Evidence(FRACTIONS, ones - evidence.most, ones - evidence.least)


def sin_evidence(inputs: Bits, results: Bits) -> Evidence:
    quadrant = inputs < np.float32(np.pi / 2).view(np.uint32)
    turns = inputs[quadrant].view(np.float32).astype(np.float64) * TURNS_PER_RADIAN
    return truncated(np.ldexp(turns, 25).astype(np.int64), results[quadrant], 40)


def tanh_evidence(exponent: int, results: Bits) -> Evidence:
    first = sum(1 << bits for below, bits in TANH_INDEX_BITS.items() if below < exponent)
    position = (first << OFFSET_BITS) + (FRACTIONS >> (6 - TANH_INDEX_BITS[exponent]))
    return truncated(position, results, 38 - min(exponent, -1))


def evidence_of(run: Run, folder: Path) -> Evidence:
    results = run.load(folder)
    exponent = (run.first >> 23) - 127
    match run.op:
        case "rcp":
            return truncated(FRACTIONS << 1, results, 41)
        case "rsqrt":
            evidence = truncated(FRACTIONS + (exponent << 23), results, 41)
            return without_first(evidence) if exponent == 0 else evidence
        case "sqrt":
            return truncated(FRACTIONS + (exponent << 23), results, 40)
        case "ex2":
            return truncated(FRACTIONS, results, 39)
        case "lg2":
            return lg2_evidence(exponent, results)
        case "sin":
            return sin_evidence(run.inputs(), results)
        case _:
            return tanh_evidence(exponent, results)
