"""The cells that the search visits: a band along a stretch's anchors, so that its cost stays linear."""

import numpy as np

from termsteady.align.anchors import anchors
from termsteady.align.beads import Stretch
from termsteady.align.pieces import Pieces
from termsteady.arrays import Indices

_LEAST_LIKENESS = 0.2  # of an anchor's gists
_MARGIN = 2  # units by which a path may miss an anchor on each side
_SKIP = 6  # the band joins anchors this far apart, so that the path can pass by a few false ones
_WIDEST = 40  # how far the path may stray from the straight line where there is no anchor


class Band:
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

    def transposed(self) -> "Band":
        columns = np.arange(self.end[-1])
        return Band(self.end.searchsorted(columns, "right"), self.first.searchsorted(columns, "right"))


def band_of(x: Pieces, y: Pieces, stretch: Stretch) -> Band:
    """Cell (i, j) stands for the first i and j units of the stretch."""
    n, m = len(stretch.source), len(stretch.target)
    found = []
    if min(n, m) > _WIDEST:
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
    return Band(np.maximum(first[above] - _MARGIN, 0), np.minimum(end[below] + _MARGIN, m) + 1)
