"""The best monotonic path of beads through a stretch, within a band that follows its anchors."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from termsteady.align.anchors import anchors
from termsteady.align.beads import Bead, Stretch, gaps
from termsteady.align.encoder import Floats
from termsteady.align.pieces import Indices, Pieces, explained

_LONGEST = 6
_SHAPES = [(1, 0)] + [
    (a, b) for a in range(1, _LONGEST + 1) for b in range(1, _LONGEST + 1) if a + b <= _LONGEST + 1
]
_MARGIN = 2  # units by which a path may miss an anchor on each side
_SKIP = 6  # the band joins anchors this far apart, so that the path can pass by a few false ones
_WIDEST = 40  # how far it may stray from the straight line where there is no anchor
_LEAST_LIKENESS = 0.2  # of an anchor's gists

_EVIDENCE_WEIGHT = 0.23
_GAP_UNIT = 1.0  # for each unit in a gap
_LENGTH_WEIGHT = 1.0
_LENGTH_CAP = 4.0  # engines cut lines short and loop, so no difference in length rules a bead out
_PRIOR_LENGTH = 100  # pieces at a ratio of one, which steady the ratio of a short stretch


@dataclass(frozen=True, slots=True)
class Costs:
    """How unlikely each departure from one-to-one is, in nats."""

    merge: float  # for each unit beyond the first of a side
    gap: float  # for opening one


class _Band:
    """The cells (i, j) with `first[i] <= j < end[i]`, numbered row by row. Both bounds rise with i."""

    def __init__(self, first: Indices, end: Indices) -> None:
        self.first, self.end = first, end
        self.offsets = np.cumsum([0, *(end - first)])
        self.size = int(self.offsets[-1])

    def cells(self) -> tuple[Indices, Indices]:
        rows = np.arange(len(self.first)).repeat(self.end - self.first)
        return rows, np.arange(self.size) - self.offsets[rows] + self.first[rows]

    def numbers(self, rows: Indices, columns: Indices) -> Indices:
        """A cell outside the band gets the number after the last."""
        safe = np.maximum(rows, 0)
        inside = (rows >= 0) & (self.first[safe] <= columns) & (columns < self.end[safe])
        return np.where(inside, self.offsets[safe] + columns - self.first[safe], self.size)

    def transposed(self) -> "_Band":
        columns = np.arange(self.end[-1])
        return _Band(self.end.searchsorted(columns, "right"), self.first.searchsorted(columns, "right"))


def search(x: Pieces, y: Pieces, stretch: Stretch, costs: Costs) -> list[Bead]:
    """Beads of units. Cell (i, j) stands for the first i and j units of the stretch, neither side empty."""
    band = _band(x, y, stretch)
    rows, columns = band.cells()
    previous = np.array([band.numbers(rows - a, columns - b) for a, b in _SHAPES], np.int32)
    scores = _EVIDENCE_WEIGHT * _bead_evidence(x, y, stretch, band)  # [shapes, cells]
    scores[1:] -= costs.merge * (np.sum(_SHAPES[1:], axis=1, keepdims=True) - 2)

    # Whole texts may differ by a chapter, so the ratio of lengths is taken from a first path's pairs.
    paired = [bead for bead in _best_path(band, previous, scores, costs.gap, stretch) if not bead.is_gap]
    x_length = sum(x.starts[bead.source[-1] + 1] - x.starts[bead.source[0]] for bead in paired)
    y_length = sum(y.starts[bead.target[-1] + 1] - y.starts[bead.target[0]] for bead in paired)
    ratio = (y_length + _PRIOR_LENGTH) / (x_length + _PRIOR_LENGTH)
    x_starts, y_starts = x.starts[stretch.source.start :], y.starts[stretch.target.start :]
    for shape, (a, b) in enumerate(_SHAPES[1:], 1):
        expected = ratio * (x_starts[rows] - x_starts[np.maximum(rows - a, 0)])
        found = y_starts[columns] - y_starts[np.maximum(columns - b, 0)]
        scores[shape] -= np.minimum(_LENGTH_WEIGHT * np.abs(np.sqrt(found) - np.sqrt(expected)), _LENGTH_CAP)
    return _best_path(band, previous, scores, costs.gap, stretch)


def _band(x: Pieces, y: Pieces, stretch: Stretch) -> _Band:
    n, m = len(stretch.source), len(stretch.target)
    found = []
    if min(n, m) > 2 * _MARGIN:
        found = anchors(x.gists(stretch.source), y.gists(stretch.target), _LEAST_LIKENESS)
    points = [(0, 0)] * _SKIP + found + [(n, m)] * _SKIP
    first, end = np.full(n + 1, m), np.zeros(n + 1, np.intp)
    for (i, j), (next_i, next_j) in zip(points, points[_SKIP:], strict=False):
        # The whole rectangle if one side of it is short, as at a missing chapter; else a strip across it.
        height, width = next_i - i + 1, next_j - j
        reach = _WIDEST * max(1, -(-width // height))
        line = np.linspace(j, next_j, height + 1).astype(np.intp)  # where it enters and leaves each row
        rows = slice(i, next_i + 1)
        first[rows] = np.minimum(first[rows], np.maximum(line[:-1] - reach, j))
        end[rows] = np.maximum(end[rows], np.minimum(line[1:] + reach, next_j))
    first, end = np.minimum.accumulate(first[::-1])[::-1], np.maximum.accumulate(end)
    above, below = np.maximum(np.arange(n + 1) - _MARGIN, 0), np.minimum(np.arange(n + 1) + _MARGIN, n)
    return _Band(np.maximum(first[above] - _MARGIN, 0), np.minimum(end[below] + _MARGIN, m) + 1)


def _bead_evidence(x: Pieces, y: Pieces, stretch: Stretch, band: _Band) -> Floats:
    """[shapes, cells]: how well the two sides of the bead that ends at each cell explain each other."""
    rows, columns = band.cells()
    across = band.transposed()
    forward = _unit_evidence(x, stretch.source.start, y, stretch.target.start, band)
    backward = _unit_evidence(y, stretch.target.start, x, stretch.source.start, across)
    evidence = np.zeros((len(_SHAPES), band.size), np.float32)
    for back in range(_LONGEST):
        ours, theirs = band.numbers(rows - back, columns), across.numbers(columns - back, rows)
        for shape, (a, b) in enumerate(_SHAPES[1:], 1):
            if back < a:
                evidence[shape] += forward[b - 1, ours]
            if back < b:
                evidence[shape] += backward[a - 1, theirs]
    return evidence


def _unit_evidence(x: Pieces, x_start: int, y: Pieces, y_start: int, band: _Band) -> Floats:
    """[longest, cells + 1]: for the unit of x that ends at each cell, against the groups of y that do."""
    evidence = np.zeros((_LONGEST, band.size + 1), np.float32)
    for row in range(1, len(band.first)):
        first, end = max(int(band.first[row]), 1), int(band.end[row])
        stop = band.offsets[row + 1]
        evidence[:, stop - (end - first) : stop] = explained(
            x, x_start + row - 1, y, y_start + first - 1, y_start + end - 1, _LONGEST
        )
    return evidence


def _best_path(
    band: _Band, previous: NDArray[np.int32], scores: Floats, opening: float, stretch: Stretch
) -> list[Bead]:
    """`previous` and `scores` are [shapes, cells]. Shape 0 is a gap in which only the source goes on."""
    totals = np.full(band.size + 1, -np.inf)
    # The best path to each cell that ends in such a gap, and the gap's length.
    gap_totals, gap_lengths = totals.copy(), np.zeros(band.size + 1, np.intp)
    steps = np.zeros((band.size, 2), np.intp)  # how many units of each side the best path last took
    shapes = np.array(_SHAPES)
    for start, stop in pairwise(band.offsets.tolist()):
        row, above, places = slice(start, stop), previous[0, start:stop], np.arange(stop - start)
        options = totals[previous[:, row]] + scores[:, row]
        longer = gap_totals[above] > totals[above] - opening
        options[0] = gap_totals[row] = np.maximum(gap_totals[above], totals[above] - opening) - _GAP_UNIT
        gap_lengths[row] = longer * gap_lengths[above] + 1
        if start == 0:
            options[1, 0] = 0
        choices = options.argmax(axis=0)
        steps[row] = shapes[choices]
        steps[row, 0] = np.where(choices == 0, gap_lengths[row], steps[row, 0])
        # Gaps in which only the target goes on run along the row: a running maximum takes all at once.
        direct = options.max(axis=0) + _GAP_UNIT * places
        best = np.maximum.accumulate(direct)
        along = best - opening > direct
        origins = np.maximum.accumulate(np.where(best == direct, places, 0))
        steps[row][along] = np.outer((places - origins)[along], (0, 1))
        totals[row] = np.maximum(direct, best - opening) - _GAP_UNIT * places
    beads: list[Bead] = []
    i, j = len(stretch.source), len(stretch.target)
    while i or j:
        a, b = steps[band.offsets[i] + j - band.first[i]].tolist()
        bead = Bead(tuple(stretch.source[i - a : i]), tuple(stretch.target[j - b : j]))
        beads += reversed(gaps(*bead)) if bead.is_gap else [bead]
        i, j = i - a, j - b
    return beads[::-1]
