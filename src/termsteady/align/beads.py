"""Beads: groups of source and target segments that translate each other."""

from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from typing import NamedTuple

Pair = tuple[int, int]
"""One line of the source and one of the target."""


class Bead(NamedTuple):
    """Segment indices, in rising order. In a gap, one side is empty."""

    source: tuple[int, ...]
    target: tuple[int, ...]

    @property
    def is_gap(self) -> bool:
        return not (self.source and self.target)


class Stretch(NamedTuple):
    """A part of both texts that can be paired without regard to the rest."""

    source: range
    target: range


def gaps(source: Iterable[int], target: Iterable[int]) -> list[Bead]:
    return [*(Bead((i,), ()) for i in source), *(Bead((), (j,)) for j in target)]


def united(beads: Sequence[Bead]) -> Bead:
    source, target = (tuple(sorted(set(chain.from_iterable(side)))) for side in zip(*beads, strict=True))
    return Bead(source, target)


def joined(texts: Sequence[str], indices: Iterable[int]) -> str:
    return " ".join([texts[index] for index in indices])


def regrouped(
    beads: Sequence[Bead], source_owners: Sequence[int], target_owners: Sequence[int]
) -> list[Bead]:
    """Turns beads of smaller units into beads of the segments that own them, keeping each segment whole."""
    owned = [
        Bead(tuple(source_owners[i] for i in source), tuple(target_owners[j] for j in target))
        for source, target in beads
    ]
    # An unpaired unit of a segment that is paired elsewhere goes with its segment, and binds nothing.
    paired = united([Bead((), ()), *(bead for bead in owned if not bead.is_gap)])
    paired_source, paired_target = set(paired.source), set(paired.target)
    owned = [
        bead
        for bead in owned
        if not bead.is_gap
        or (paired_source.isdisjoint(bead.source) and paired_target.isdisjoint(bead.target))
    ]
    result: list[Bead] = []
    for in_gap, run in groupby(_bound(owned), lambda bead: bead.is_gap):
        if in_gap:
            result += gaps(*united(list(run)))
        else:
            result += run
    return result


def _bound(beads: Sequence[Bead]) -> Iterable[Bead]:
    """Unites paired beads that share a segment, together with any gaps between them."""
    last = {key: place for place, bead in enumerate(beads) for key in _keys(bead)}
    start = end = 0
    for place, bead in enumerate(beads):
        end = max([end, place, *(last[key] for key in _keys(bead))])
        if place == end:
            yield united(beads[start : end + 1])
            start = end + 1


def _keys(bead: Bead) -> list[tuple[int, int]]:
    return [] if bead.is_gap else [(side, index) for side, indices in enumerate(bead) for index in indices]
