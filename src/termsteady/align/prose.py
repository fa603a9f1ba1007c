"""Pairs two texts by what they say: plain matches first, then the encoder on the stretches between them."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from termsteady.align.beads import Bead, Pair, Stretch, gaps, regrouped, united
from termsteady.align.encoder import Encoder
from termsteady.align.plain import plain_pairs
from termsteady.align.search import Costs
from termsteady.align.stretches import search_all
from termsteady.align.units import Side, Units

_FREE = Costs(merge=0.0, gap=3.0)
_LINE_FOR_LINE = Costs(merge=3.0, gap=2.0)
_FAILED_LINES = 3  # in a row; more than that is a passage of its own on each side


def pair_prose(
    source: Side, target: Side, encoder: Encoder, *, known: Sequence[Pair] = (), line_for_line: bool = False
) -> list[Bead]:
    """Keeps the `known` pairs. `line_for_line` says that the rest is expected to be one to one as well."""
    n, m = len(source.texts), len(target.texts)
    rows, columns = source.filled(range(n)), target.filled(range(m))
    if len(rows) == len(columns) == 1 or [source.texts[i] for i in rows] == [
        target.texts[j] for j in columns
    ]:
        return [Bead((i,), (j,)) for i, j in zip(rows, columns, strict=True)]

    plain = list(known)
    for ours, theirs in _between(known, n, m).values():
        x, y = source.texts[ours.start : ours.stop], target.texts[theirs.start : theirs.stop]
        plain += [(ours[i], theirs[j]) for i, j in plain_pairs(x, y, source.language, target.language)]
    plain.sort()
    stretches = _between(plain, n, m)
    line_for_line = line_for_line or n == m or 2 * len(plain) > min(len(rows), len(columns))
    found = _pair_stretches(source, target, list(stretches.values()), encoder, line_for_line)
    before = dict(zip(stretches, found, strict=True))
    beads: list[Bead] = []
    for i, j in plain:
        beads += before.get((i, j), ())
        beads.append(Bead((i,), (j,)))
    return beads + before.get((n, m), [])


def _between(pairs: Sequence[Pair], n: int, m: int) -> dict[Pair, Stretch]:
    """The lines that are left over before each pair, and before the end (n, m)."""
    return {
        (next_i, next_j): Stretch(range(i + 1, next_i), range(j + 1, next_j))
        for (i, j), (next_i, next_j) in pairwise([(-1, -1), *pairs, (n, m)])
        if next_i - i > 1 or next_j - j > 1
    }


def _pair_stretches(
    source: Side, target: Side, stretches: list[Stretch], encoder: Encoder, line_for_line: bool
) -> Iterator[list[Bead]]:
    lines = [(source.filled(rows), target.filled(columns)) for rows, columns in stretches]
    two_sided = [(rows, columns) for rows, columns in lines if rows and columns]
    if not two_sided:
        yield from (gaps(rows, columns) for rows, columns in lines)
        return
    x = Units.of(source, [i for rows, _ in two_sided for i in rows], target)
    y = Units.of(target, [j for _, columns in two_sided for j in columns], source)
    parts = [Stretch(x.of_lines(rows), y.of_lines(columns)) for rows, columns in two_sided]
    found = iter(search_all(x, y, parts, _LINE_FOR_LINE if line_for_line else _FREE, encoder))
    x_lines, y_lines = x.lines.tolist(), y.lines.tolist()
    for rows, columns in lines:
        if not rows or not columns:
            yield gaps(rows, columns)
            continue
        beads = regrouped(next(found), x_lines, y_lines)
        yield _with_failed_lines(beads) if line_for_line else beads


def _with_failed_lines(beads: list[Bead]) -> list[Bead]:
    """A refusal or a loop says nothing of its source, but between matching lines it stands for it."""
    result: list[Bead] = []
    for in_gap, group in groupby(beads, lambda bead: bead.is_gap):
        run = list(group)
        rows, columns = united(run)
        if in_gap and len(rows) == len(columns) <= _FAILED_LINES:
            run = [Bead((i,), (j,)) for i, j in zip(rows, columns, strict=True)]
        result += run
    return result
