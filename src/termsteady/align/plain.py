"""Finds the lines that plainly match one to one, so that the encoder need not read them."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from termsteady.align.anchors import anchors
from termsteady.align.beads import Pair
from termsteady.align.encoder import Floats
from termsteady.align.surface import Resemblance, Surface
from termsteady.align.words import unit_length
from termsteady.arrays import Indices
from termsteady.languages import Language

_WINDOW = 16  # lines whose pattern of lengths marks a place; a shorter text is simply encoded
_LEAST_CORRELATION = 0.8
_LEAST_RUN = 6  # lines over which anchors must keep an offset
_DETOUR_COST = 2.0  # nats by which another path must beat the diagonal before the encoder is asked
_LEAST_ODDS = 0.4  # per line: where the lines say less than this, only position speaks for them
_WEAK_COST = 5.0


def plain_pairs(
    source: Sequence[str], target: Sequence[str], source_language: Language, target_language: Language
) -> list[Pair]:
    """Pairs of line numbers, rising on both sides. Blank lines must be empty strings."""
    if min(len(source), len(target)) < _WINDOW:
        return []
    x, y = Surface.of(source, source_language), Surface.of(target, target_language)
    rows, columns = _candidates(x.lengths, y.lengths)
    if len(rows) < _WINDOW:
        return []
    resemblance = Resemblance(
        Surface(x.lengths[rows], x.tokens[rows]), Surface(y.lengths[columns], y.tokens[columns])
    )
    doubtful = _doubtful(resemblance)
    doubtful[1:], doubtful[:-1] = doubtful[1:] | doubtful[:-1], doubtful[:-1] | doubtful[1:]
    doubtful |= _beside_unpaired(rows, x.lengths) | _beside_unpaired(columns, y.lengths)
    return list(zip(rows[~doubtful].tolist(), columns[~doubtful].tolist(), strict=True))


def _candidates(x: Floats, y: Floats) -> tuple[Indices, Indices]:
    """Lines that lie between two anchors with the same offset, the ends of the texts counting as anchors."""
    if len(x) == len(y):  # an empty line may be holding the place of a translation that failed
        rows = columns = np.flatnonzero((x > 0) & (y > 0))
    else:
        rows, columns = np.flatnonzero(x), np.flatnonzero(y)
    if min(len(rows), len(columns)) < _WINDOW:
        return rows[:0], columns[:0]
    points = [(-1, -1)]
    found = anchors(_rhythm(x[rows]), _rhythm(y[columns]), _LEAST_CORRELATION)
    for _, group in groupby(found, lambda point: point[1] - point[0]):
        run = list(group)
        if run[-1][0] - run[0][0] >= _LEAST_RUN:
            points += [(i + _WINDOW // 2, j + _WINDOW // 2) for i, j in (run[0], run[-1])]
    partners = np.full(len(rows), -1)
    for (i, j), (next_i, next_j) in pairwise([*points, (len(rows), len(columns))]):
        if next_i - i == next_j - j:
            partners[max(i, 0) : next_i] = np.arange(max(j, 0), next_j)
    return rows[partners >= 0], columns[partners[partners >= 0]]


def _rhythm(lengths: Floats) -> Floats:
    """[windows, lines]: vectors whose product is the correlation of two windows' lengths."""
    windows = sliding_window_view(np.log(lengths), _WINDOW)
    return unit_length(windows - windows.mean(axis=1, keepdims=True))


def _beside_unpaired(lines: Indices, lengths: Floats) -> NDArray[np.bool_]:
    """Which of `lines` have a neighbour that is left over, and so may have been merged with them."""
    filled = np.flatnonzero(lengths)
    skips = np.diff([-1, *filled.searchsorted(lines).tolist(), len(filled)]) > 1
    beside: NDArray[np.bool_] = skips[:-1] | skips[1:]
    return beside


def _doubtful(resemblance: Resemblance) -> NDArray[np.bool_]:
    x, y, odds = resemblance.x, resemblance.y, resemblance.odds
    diagonal = odds(x, y)
    doubtful = _best_run(_LEAST_ODDS - diagonal, 0, 0) > _WEAK_COST
    for gain in (_detour(x, y, odds, diagonal), _detour(y, x, lambda a, b: odds(b, a), diagonal)):
        doubtful[:-1] |= gain > _DETOUR_COST
        doubtful[1:] |= gain > _DETOUR_COST
    return doubtful


def _detour(x: Surface, y: Surface, odds: Callable[[Surface, Surface], Floats], diagonal: Floats) -> Floats:
    """[lines - 1]: the most that is gained by a path on which line t + 1 of x goes with line t of y.

    It leaves the diagonal where a line of x is merged or dropped, and returns where one is split or added.
    """
    shifted = odds(x[1:], y[:-1])
    leaving = np.maximum(odds(x.merged(), y[:-1]) - shifted, 0)
    returning = np.maximum(odds(x[1:], y.merged()) - shifted, 0) - diagonal[1:]
    return _best_run(shifted - diagonal[:-1], leaving, returning)


def _best_run(gains: Floats, opening: Floats | int, closing: Floats | int) -> Floats:
    """For each place, the highest sum of `gains` over a run that holds it, with a bonus for each end."""
    totals = np.cumsum(gains, dtype=np.float64)
    before = np.maximum.accumulate(opening - (totals - gains))
    after = np.maximum.accumulate((closing + totals)[::-1])[::-1]
    best: Floats = (before + after).astype(np.float32)
    return best
