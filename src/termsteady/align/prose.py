"""Pairs two texts by what they say: plain matches first, then the encoder on the stretches between them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
import regex

from termsteady.align.beads import Bead, Pair, Stretch, gaps, regrouped, united
from termsteady.align.encoder import Encoder
from termsteady.align.pieces import Pieces
from termsteady.align.plain import plain_pairs
from termsteady.align.search import Costs, search
from termsteady.languages import Language

_FREE = Costs(merge=0.8, gap=3.0)
_LINE_FOR_LINE = Costs(merge=3.0, gap=3.0)
_LONGEST_UNIT = 1200  # letters
_FAILED_LINES = 3  # in a row; more than that is a passage of its own on each side
_SENTENCE = regex.compile(
    r"(?s).+?(?:(?:[.!?…]+[\p{Pe}\p{Pf}\p{Pi}\"']*\s|[^\P{STerm}.!?]+[\p{Pe}\p{Pf}]*)\s*|$)"
)


@dataclass(frozen=True, slots=True)
class Side:
    texts: Sequence[str]  # stripped, so that a blank line is empty
    language: Language

    @property
    def letters(self) -> int:
        """About how many letters of an alphabet one character is worth."""
        return 3 if self.language.code in ("zh", "ja", "ko") else 1

    def filled(self, lines: range) -> list[int]:
        return [line for line in lines if self.texts[line]]

    def typical_letters(self) -> int:
        """The length of the line that a typical character is in."""
        lengths = np.sort([len(text) for text in self.texts])
        return self.letters * int(lengths[lengths.cumsum().searchsorted(lengths.sum() / 2)])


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
    x = _Units(source, [i for rows, _ in two_sided for i in rows], target.typical_letters(), encoder)
    y = _Units(target, [j for _, columns in two_sided for j in columns], source.typical_letters(), encoder)
    for rows, columns in lines:
        if not rows or not columns:
            yield gaps(rows, columns)
            continue
        stretch = Stretch(x.of_lines(rows), y.of_lines(columns))
        beads = search(x.pieces, y.pieces, stretch, _LINE_FOR_LINE if line_for_line else _FREE)
        beads = regrouped(beads, x.owners, y.owners)
        yield _with_failed_lines(beads) if line_for_line else beads


class _Units:
    """What the search pairs: whole lines, or the sentences of lines much longer than the other side's."""

    def __init__(self, side: Side, lines: list[int], other_typical: int, encoder: Encoder) -> None:
        long, longest = (min(k * other_typical, _LONGEST_UNIT) // side.letters for k in (2, 5))
        units = [(line, text) for line in lines for text in _cut(side.texts[line], long, max(longest, 40))]
        self.owners = [line for line, _ in units]
        self.pieces = Pieces.of([text for _, text in units], side.language, encoder)

    def of_lines(self, lines: list[int]) -> range:
        return range(bisect_left(self.owners, lines[0]), bisect_right(self.owners, lines[-1]))


def _cut(text: str, long: int, longest: int) -> list[str]:
    if len(text) <= long:
        return [text]
    words = rf"(?s)\S.{{0,{longest}}}(?=\s|$)|\S.{{0,{longest}}}"
    return [part for sentence in _SENTENCE.findall(text) for part in regex.findall(words, sentence)] or [text]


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
