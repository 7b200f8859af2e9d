"""The unit's quadratic interpolator, and the search for one segment's coefficients."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

OFFSET_BITS = 17
OFFSETS = 1 << OFFSET_BITS
DROPPED_COLUMNS = 19


class Segment(NamedTuple):
    """The sum at an offset is constant + linear * offset + quadratic * SQUARES[offset]."""

    constant: int
    linear: int
    quadratic: int


class Evidence(NamedTuple):
    """At each position, which is segment * OFFSETS + offset, the sum lies in [least, most]."""

    position: Integers
    least: Integers
    most: Integers


class MisfitError(Exception):
    """The measurements do not have the structure of the model."""


def truncated_squares() -> Integers:
    """Adds up the squarer's partial products one by one."""
    offset = np.arange(OFFSETS, dtype=np.int64)
    total = np.zeros_like(offset)
    for j, k in itertools.combinations_with_replacement(range(OFFSET_BITS), 2):
        column = 2 * j if j == k else j + k + 1
        if column >= DROPPED_COLUMNS:
            total += ((offset >> j) & (offset >> k) & 1) << (column - DROPPED_COLUMNS)
    return total


SQUARES = truncated_squares()
NEIGHBOURS = sorted(itertools.product(range(-4, 5), repeat=2), key=lambda d: abs(d[0]) + abs(d[1]))


def fit_segment(offset: Integers, least: Integers, most: Integers) -> Segment | None:
    """Whole coefficients that meet every bound, sought around the least-squares solution."""
    square = SQUARES[offset]
    weight = 1 / (most - least + 1024.0)
    terms = np.stack([np.ones(len(offset)), offset / OFFSETS, square / OFFSETS], axis=1)
    middle = (least + most) / 2 - least[0]
    estimate = np.linalg.lstsq(terms * weight[:, None], middle * weight, rcond=None)[0] / OFFSETS
    for linear_step, quadratic_step in NEIGHBOURS:
        linear = round(estimate[1]) + linear_step
        quadratic = round(estimate[2]) + quadratic_step
        varying = linear * offset + quadratic * square
        constant = int((least - varying).max())
        if constant <= (most - varying).min():
            return Segment(constant, linear, quadratic)
    return None


def fit_table(name: str, parts: list[Evidence]) -> list[Segment]:
    """Every segment up to the last that the evidence reaches."""
    count = max(int(part.position.max()) for part in parts) // OFFSETS + 1
    least = np.full(count * OFFSETS, -1, np.int64)
    most = np.full(count * OFFSETS, np.iinfo(np.int64).max)
    for part in parts:
        np.maximum.at(least, part.position, part.least)
        np.minimum.at(most, part.position, part.most)
    table: list[Segment] = []
    for low, high in zip(least.reshape(count, -1), most.reshape(count, -1), strict=True):
        offset = np.flatnonzero(low >= 0)
        segment = fit_segment(offset, low[offset], high[offset])
        if segment is None:
            raise MisfitError(f"no coefficients reproduce segment {len(table)} of {name}")
        table.append(segment)
    return table
