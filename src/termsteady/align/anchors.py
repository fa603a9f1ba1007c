"""Anchors: places where two sequences of vectors clearly meet, found without comparing all with all."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from termsteady.align.encoder import Floats

_PROBES = 200  # rows tried in one round
_ROUNDS = 4  # each round looks between the anchors of the last, so the cost is bounded by a multiple of n
_CLOSE = 8  # rows between two anchors that are not worth another round
_DIAGONAL_PULL = 0.05  # tells the copies of a repeated passage apart


def anchors(x: Floats, y: Floats, least: float, rounds: int = _ROUNDS) -> list[tuple[int, int]]:
    """Rows of `x` and `y` (unit vectors) that are each other's best match, rising on both sides."""
    if not (len(x) and len(y) and rounds):
        return []
    probes = np.arange(0, len(x), -(-len(x) // _PROBES))
    best = _nearest(x, probes, y)
    mutual = np.abs(_nearest(y, best, x) - probes) <= 1
    kept = mutual & (np.einsum("ij,ij->i", x[probes], y[best]) >= least)
    found = _longest_rising(list(zip(probes[kept].tolist(), best[kept].tolist(), strict=True)))
    if not found:
        return []
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *found, (len(x), len(y))]):
        if next_i - i > _CLOSE:
            inner = anchors(x[i + 1 : next_i], y[j + 1 : next_j], least, rounds - 1)
            found += [(i + 1 + row, j + 1 + column) for row, column in inner]
    return sorted(found)


def _nearest(x: Floats, rows: NDArray[np.intp], y: Floats) -> NDArray[np.intp]:
    places = np.linspace(0, _DIAGONAL_PULL, len(y), dtype=np.float32)
    expected = (rows * (_DIAGONAL_PULL / max(len(x) - 1, 1))).astype(np.float32)
    nearest: NDArray[np.intp] = (x[rows] @ y.T - np.abs(expected[:, None] - places)).argmax(axis=1)
    return nearest


def _longest_rising(points: list[tuple[int, int]]) -> list[tuple[int, int]]:
    ends: list[int] = []  # the lowest last column of a chain of each length
    depths = []
    for _, column in points:
        depths.append(depth := bisect_left(ends, column))
        ends[depth : depth + 1] = [column]
    chain: list[tuple[int, int]] = []
    for point, depth in zip(reversed(points), reversed(depths), strict=True):
        if depth == len(ends) - 1 - len(chain):
            chain.append(point)
    return chain[::-1]
