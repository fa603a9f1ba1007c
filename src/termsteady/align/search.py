"""The best monotonic path of beads through a stretch. Scores and costs are in nats."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from termsteady.align.band import Band, band_of
from termsteady.align.beads import Bead, Stretch, gaps
from termsteady.align.encoder import Floats
from termsteady.align.pieces import Pieces, explained
from termsteady.arrays import Indices

_LONGEST = 6
# Source and target units in a bead. The first is a gap; a gap of target units has no shape.
_SHAPES = [(1, 0)] + [(a, b) for a in range(1, _LONGEST + 1) for b in range(1, _LONGEST + 2 - a)]

_EVIDENCE_WEIGHT = 0.23  # the pieces of a sentence are far from independent
_EXTRA_UNIT = 0.8  # for each unit beyond the first of a side
_STRADDLING = 3.0  # for taking part of one line with some of the next, which binds both lines into one bead
_GAP_UNIT = 1.0
_SWALLOWED_UNIT = 1.0  # more, for a gap in the middle of the other side's line: it ends up in that bead
_LENGTH_CAP = 4.0  # engines cut lines short and loop, so no difference in length rules a bead out
_PRIOR_PIECES = 100  # at a ratio of one, which steady the ratio of lengths in a short stretch


class Encoded(NamedTuple):
    pieces: Pieces
    lines: Indices  # [units], the line that each belongs to


class Costs(NamedTuple):
    merge: float  # for a line end that the other side does not have
    gap: float  # for opening one


def search(x: Encoded, y: Encoded, stretch: Stretch, costs: Costs) -> list[Bead]:
    """Beads of units. Neither side of the stretch may be empty."""
    band = band_of(x.pieces, y.pieces, stretch)
    rows, columns = band.cells()
    x_inside, y_inside = _inside_line(x, stretch.source), _inside_line(y, stretch.target)
    scores = _EVIDENCE_WEIGHT * _bead_evidence(x.pieces, y.pieces, stretch, band)  # [shapes, cells]
    scores[0] = -_GAP_UNIT - _SWALLOWED_UNIT * y_inside[columns]
    target_gaps = _GAP_UNIT + _SWALLOWED_UNIT * x_inside
    for shape, (a, b) in enumerate(_SHAPES[1:], 1):
        scores[shape] -= (
            _group_costs(x_inside, a, costs.merge)[rows]
            + _group_costs(y_inside, b, costs.merge)[columns]
            + costs.merge * (x_inside[rows] != y_inside[columns])
        )

    # Whole texts may differ by a chapter, so the ratio of lengths is taken from a first path's pairs.
    paired = [bead for bead in _best_path(band, scores, costs.gap, target_gaps, stretch) if not bead.is_gap]
    x_starts, y_starts = x.pieces.starts, y.pieces.starts
    x_length = sum(x_starts[bead.source[-1] + 1] - x_starts[bead.source[0]] for bead in paired)
    y_length = sum(y_starts[bead.target[-1] + 1] - y_starts[bead.target[0]] for bead in paired)
    ratio = (y_length + _PRIOR_PIECES) / (x_length + _PRIOR_PIECES)
    for shape, (a, b) in enumerate(_SHAPES[1:], 1):
        expected = ratio * _before(x_starts[stretch.source.start :], rows, a)
        found = _before(y_starts[stretch.target.start :], columns, b)
        scores[shape] -= np.minimum(np.abs(np.sqrt(found) - np.sqrt(expected)), _LENGTH_CAP)
    return _best_path(band, scores, costs.gap, target_gaps, stretch)


def _before(totals: Indices, ends: Indices, size: int) -> Indices:
    """From running totals, the amount in the `size` units before each of `ends`."""
    return totals[ends] - totals[np.maximum(ends - size, 0)]


def _inside_line(side: Encoded, units: range) -> Floats:
    """[units + 1]: 1 where the boundary before a unit lies inside a line."""
    lines = side.lines[units.start : units.stop]
    return np.pad(lines[1:] == lines[:-1], 1).astype(np.float32)


def _group_costs(inside: Floats, size: int, merge: float) -> Floats:
    """[units + 1]: the cost of taking together the `size` units before each boundary."""
    ends = np.arange(len(inside))
    line_ends = _before(np.cumsum(inside == 0), np.maximum(ends - 1, 0), size - 1)
    ragged = np.maximum(inside, inside[np.maximum(ends - size, 0)])
    return np.asarray(_EXTRA_UNIT * (size - 1) + line_ends * (merge + _STRADDLING * ragged), np.float32)


def _bead_evidence(x: Pieces, y: Pieces, stretch: Stretch, band: Band) -> Floats:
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


def _unit_evidence(x: Pieces, x_start: int, y: Pieces, y_start: int, band: Band) -> Floats:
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
    band: Band, scores: Floats, opening: float, target_gaps: Floats, stretch: Stretch
) -> list[Bead]:
    """`scores` is [shapes, cells]. `target_gaps` is the cost in each row of an unpaired target unit."""
    rows, columns = band.cells()
    previous = np.array([band.numbers(rows - a, columns - b).astype(np.int32) for a, b in _SHAPES])
    totals = np.full(band.size + 1, -np.inf)
    # The best path to each cell that ends in a gap of source units, and the gap's length.
    gap_totals, gap_lengths = totals.copy(), np.zeros(band.size + 1, np.intp)
    steps = np.zeros((band.size, 2), np.intp)  # how many units of each side the best path last took
    shapes = np.array(_SHAPES)
    for (start, stop), cost in zip(pairwise(band.offsets.tolist()), target_gaps, strict=True):
        row, above, places = slice(start, stop), previous[0, start:stop], np.arange(stop - start)
        options = totals[previous[:, row]] + scores[:, row]
        longer = gap_totals[above] > totals[above] - opening
        options[0] = gap_totals[row] = np.maximum(gap_totals[above], totals[above] - opening) + scores[0, row]
        gap_lengths[row] = longer * gap_lengths[above] + 1
        if start == 0:
            options[1, 0] = 0
        choices = options.argmax(axis=0)
        steps[row] = shapes[choices]
        steps[row, 0] = np.where(choices == 0, gap_lengths[row], steps[row, 0])
        # Gaps of target units run along the row: a running maximum takes all at once.
        direct = options.max(axis=0) + cost * places
        best = np.maximum.accumulate(direct)
        along = best - opening > direct
        origins = np.maximum.accumulate(np.where(best == direct, places, 0))
        steps[row][along] = np.outer((places - origins)[along], (0, 1))
        totals[row] = np.maximum(direct, best - opening) - cost * places
    beads: list[Bead] = []
    i, j = len(stretch.source), len(stretch.target)
    while i or j:
        a, b = steps[band.offsets[i] + j - band.first[i]].tolist()
        bead = Bead(tuple(stretch.source[i - a : i]), tuple(stretch.target[j - b : j]))
        beads += reversed(gaps(*bead)) if bead.is_gap else [bead]
        i, j = i - a, j - b
    return beads[::-1]
