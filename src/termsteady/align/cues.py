"""Pairs subtitles by time, as far as the timings agree and the text does not contradict them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from termsteady.align.beads import Bead, gaps, joined
from termsteady.align.encoder import Encoder
from termsteady.align.prose import pair_prose
from termsteady.align.units import Side
from termsteady.document import Segment

_NEARBY = np.array(sorted(range(-12, 13), key=abs))  # cues tried around the one that starts closest
_SAME_TIME = 0.7  # the share of a bead's time during which both sides are on screen
_SAME_TIMING = 0.8  # the share of cues that must be on time, or it is chance for those that are
_SHORTEST = 0.01  # seconds given to a cue that has no duration


class Timeline(NamedTuple):
    """The cues of one file that have text, in the order in which they appear on screen."""

    cues: list[int]
    times: NDArray[np.float64]  # [cues, (start, end)]

    @classmethod
    def of(cls, segments: Sequence[Segment], cues: list[int]) -> "Timeline":
        times = np.array([segments[cue].time for cue in cues], np.float64).reshape(-1, 2)
        times[:, 1] = np.maximum(times[:, 1], times[:, 0] + _SHORTEST)
        order = times[:, 0].argsort(kind="stable")
        return cls([cues[place] for place in order.tolist()], times[order])


def pair_cues(
    source: Side, target: Side, source_files: list[Timeline], target_files: list[Timeline], encoder: Encoder
) -> list[Bead]:
    beads = list(_by_time(source_files, target_files))
    # An engine can keep the timings and still move the text, and evenly spaced cues agree when shifted.
    on_time = [bead for bead in beads if not bead.is_gap]
    confirmed = set(on_time).intersection(_by_text(source, target, on_time, set(), encoder, True))
    beads = _by_text(source, target, [*_split(beads, confirmed)], confirmed, encoder, False)
    return _in_source_order(beads)


def _split(beads: list[Bead], whole: set[Bead]) -> Iterator[Bead]:
    for bead in beads:
        yield from [bead] if bead in whole else gaps(*bead)


def _by_text(
    source: Side, target: Side, groups: list[Bead], known: set[Bead], encoder: Encoder, line_for_line: bool
) -> list[Bead]:
    """Pairs the two sides of `groups` anew, each side of each as one line, but for those that are `known`."""
    rows: list[tuple[int, ...]] = []
    columns: list[tuple[int, ...]] = []
    pairs = []
    for group in groups:
        if group in known:
            pairs.append((len(rows), len(columns)))
        rows += filter(None, [group.source])
        columns += filter(None, [group.target])
    x = Side([joined(source.texts, cues) for cues in rows], source.language)
    y = Side([joined(target.texts, cues) for cues in columns], target.language)
    return [
        Bead(
            tuple(sorted(c for i in ours for c in rows[i])),
            tuple(sorted(c for j in theirs for c in columns[j])),
        )
        for ours, theirs in pair_prose(x, y, encoder, known=pairs, line_for_line=line_for_line)
    ]


def _in_source_order(beads: list[Bead]) -> list[Bead]:
    places, place = {}, -1
    for bead in beads:
        place = places[bead] = bead.source[0] if bead.source else place
    return sorted(beads, key=places.__getitem__)


def _by_time(source_files: list[Timeline], target_files: list[Timeline]) -> Iterator[Bead]:
    """Every cue in order of time, as a gap if time gives it no partner. Either side may lack some files."""
    reach, done = abs(len(source_files) - len(target_files)) + 2, 0
    for x in source_files:
        for place, y in enumerate(target_files[done : done + reach], done):
            if beads := _file_by_time(x, y):
                yield from gaps((), [cue for skipped in target_files[done:place] for cue in skipped.cues])
                yield from beads
                done = place + 1
                break
        else:
            yield from gaps(x.cues, ())
            reach += 1  # its translation may be there with other timings
    yield from gaps((), [cue for skipped in target_files[done:] for cue in skipped.cues])


def _file_by_time(x: Timeline, y: Timeline) -> list[Bead]:
    """Empty if the two files are not timed alike."""
    if not x.cues or not y.cues:
        return []
    n, cues = len(x.cues), x.cues + y.cues
    starts, ends = np.concatenate([x.times, y.times]).T.tolist()
    links = _partners(x, y) + [(i, j) for j, i in _partners(y, x)]
    placed: list[tuple[float, Bead]] = []
    for group in _connected(len(cues), [(i, n + j) for i, j in links]):
        sides = [k for k in group if k < n], [k for k in group if k >= n]
        if all(sides):
            first, later = sorted(starts[side[0]] for side in sides)
            earlier, last = sorted(max(ends[k] for k in side) for side in sides)
            if earlier - later >= _SAME_TIME * (last - first):
                placed.append((first, Bead(*(tuple(sorted(cues[k] for k in side)) for side in sides))))
                continue
        placed += [(starts[k], Bead((cues[k],), ()) if k < n else Bead((), (cues[k],))) for k in group]
    beads = [bead for _, bead in sorted(placed, key=lambda item: item[0])]
    paired = [bead for bead in beads if not bead.is_gap]
    shares = (
        sum(len(bead.source) for bead in paired) / n,
        sum(len(bead.target) for bead in paired) / len(y.cues),
    )
    return beads if max(shares) >= _SAME_TIMING else []


def _partners(x: Timeline, y: Timeline) -> list[tuple[int, int]]:
    """For each cue of x, the cue of y that best shares its time, if one is on screen for half of it."""
    rows, starts = np.arange(len(x.cues)), x.times[:, 0]
    # Of cues that start together, the first goes with the first and the second with the second.
    closest = y.times[:, 0].searchsorted(starts) + rows - starts.searchsorted(starts)
    nearby = np.clip(closest[:, None] + _NEARBY, 0, len(y.cues) - 1)  # [cues, nearby]
    ours, theirs = x.times[:, None], y.times[nearby]
    later, earlier = np.maximum(ours, theirs), np.minimum(ours, theirs)  # [cues, nearby, (start, end)]
    overlap = earlier[..., 1] - later[..., 0]
    best = (overlap / (later[..., 1] - earlier[..., 0])).argmax(axis=1)
    linked = 2 * overlap[rows, best] >= x.times[:, 1] - starts
    return list(zip(rows[linked].tolist(), nearby[rows, best][linked].tolist(), strict=True))


def _connected(size: int, links: list[tuple[int, int]]) -> list[list[int]]:
    parents = list(range(size))

    def root(node: int) -> int:
        while parents[node] != node:
            parents[node] = parents[parents[node]]
            node = parents[node]
        return node

    for a, b in links:
        parents[root(b)] = root(a)
    groups = defaultdict(list)
    for node in range(size):
        groups[root(node)].append(node)
    return list(groups.values())
