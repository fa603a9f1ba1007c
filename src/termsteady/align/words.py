"""Word links: which words of a translation stand for which words of its source."""

import functools
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from termsteady.align.encoder import Encoder, Floats, States
from termsteady.languages import Language

LINK_THRESHOLD = 0.35

_TEMPERATURE = 0.06
_NEIGHBOUR_WEIGHT = 3.5
_SOUND_BONUS = 4.0
_BLOCK_WORDS = 600  # a longer source is linked block by block, so that cost stays linear
_BLOCK_MARGIN = 300  # target words searched on each side of where a block is expected


@dataclass(frozen=True, slots=True)
class Links:
    """Soft links for a segment pair, or for one block of a very long one."""

    segment: int
    source_start: int  # the block's first word on each side
    target_start: int
    strength: Floats  # [source words, target words], from 0 to 1
    similarity: Floats  # [source words, target words], cosines
    source_vectors: Floats  # [source words, width], of unit length
    target_vectors: Floats  # [target words, width]

    def pairs(self) -> list[tuple[int, int]]:
        strong = np.argwhere(self.strength > LINK_THRESHOLD).tolist()
        return [(self.source_start + i, self.target_start + j) for i, j in strong]


def link_words(
    encoder: Encoder,
    sources: Sequence[Sequence[str]],
    targets: Sequence[Sequence[str]],
    source_language: Language,
    target_language: Language,
) -> Iterator[Links]:
    """Links for each pair of word lists, in order. A pair with an empty side yields nothing."""
    source_sound, target_sound = _sounds(source_language), _sounds(target_language)
    source_states = encoder.encode(sources, source_language.encoded_joined)
    target_states = encoder.encode(targets, target_language.encoded_joined)
    for segment, (x, y) in enumerate(zip(source_states, target_states, strict=True)):
        source, target = sources[segment], targets[segment]
        if not source or not target:
            continue
        ratio, expected = len(target) / len(source), 0.0
        for start in range(0, len(source), _BLOCK_WORDS):
            rows = slice(start, start + _BLOCK_WORDS)
            first = max(0, min(int(expected), len(target)) - _BLOCK_MARGIN)
            width = min(int(ratio * _BLOCK_WORDS), 8 * _BLOCK_WORDS) + 2 * _BLOCK_MARGIN
            columns = slice(first, first + width)
            alike = _sound_alike([*map(source_sound, source[rows])], [*map(target_sound, target[columns])])
            links = Links(segment, start, first, *_compare(_part(x, rows), _part(y, columns), alike))
            yield links
            if rows.stop < len(source):
                # Follow the text, not the diagonal: where the block's last words landed, the next begins.
                ends = [j + (rows.stop - i) * ratio for i, j in links.pairs()[-50:]]
                expected = float(np.median(ends)) if ends else rows.stop * ratio


@functools.cache
def _sounds(language: Language) -> Callable[[str], str]:
    return functools.lru_cache(1 << 17)(
        lambda word: "" if language.is_function_word(word) else language.sound(word)
    )


def _part(states: States, words: slice) -> States:
    starts = states.starts[words]
    end = states.starts[words.stop] if words.stop < len(states.starts) else None
    return States(states.vectors[starts[0] : end], starts - starts[0])


def _sound_alike(source: list[str], target: list[str]) -> Floats:
    """[source words, target words]: 1 where two words sound the same, or one is a part of the other.

    The encoder does not know how rare names are read, and names are what matters most here.
    """
    alike = np.zeros((len(source), len(target)), np.float32)
    for ours, theirs, view in ((source, target, alike), (target, source, alike.T)):
        text = "\n".join(theirs)
        ends = list(accumulate(len(sound) + 1 for sound in theirs))
        places = defaultdict(list)
        for index, sound in enumerate(theirs):
            places[sound].append(index)
        for row, sound in enumerate(ours):
            if len(sound) > 2:
                position = text.find(sound)
                while position >= 0:
                    view[row, bisect_right(ends, position)] = 1
                    position = text.find(sound, position + len(sound))
            elif sound and sound in places:
                view[row, places[sound]] = 1
    return alike


def _compare(x: States, y: States, alike: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    (x_pieces, x_words), (y_pieces, y_words) = _unit_vectors(x), _unit_vectors(y)
    scores = x_pieces @ y_pieces.T / _TEMPERATURE  # [source pieces, target pieces]
    scores += _SOUND_BONUS * alike.repeat(_piece_counts(x), axis=0).repeat(_piece_counts(y), axis=1)
    strength = _two_way_softmax(scores)
    for _ in range(2):  # words that stand together are translated together
        strength = _two_way_softmax(scores + _NEIGHBOUR_WEIGHT * _neighbour_sum(strength))
    strength = np.maximum.reduceat(np.maximum.reduceat(strength, x.starts, axis=0), y.starts, axis=1)
    return strength, x_words @ y_words.T, x_words, y_words


def _piece_counts(states: States) -> list[int]:
    starts: list[int] = states.starts.tolist()
    return [end - start for start, end in zip(starts, [*starts[1:], len(states.vectors)], strict=True)]


def _unit_vectors(states: States) -> tuple[Floats, Floats]:
    """Piece and word vectors, less what the whole segment has in common: its language and topic."""
    pieces = unit_length(states.vectors - states.vectors.sum(axis=0) / (len(states.vectors) + 2))
    owners = np.arange(len(states.starts))
    # A product with [words, pieces] of 0 and 1 is several times as fast as `np.add.reduceat`.
    return pieces, unit_length(
        (owners[:, None] == owners.repeat(_piece_counts(states))).astype(np.float32) @ pieces
    )


def unit_length(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None]
    return unit


def _two_way_softmax(scores: Floats) -> Floats:
    """The geometric mean of the softmax over rows and the softmax over columns."""
    weights = np.exp(scores - 30)  # scores lie within ±50, so one shift keeps every sum inside float32
    both: Floats = weights / np.sqrt(weights.sum(axis=0)) / np.sqrt(weights.sum(axis=1))[:, None]
    return both


def _neighbour_sum(cells: Floats) -> Floats:
    rows = cells.copy()
    rows[1:] += cells[:-1]
    rows[:-1] += cells[1:]
    total = rows - cells
    total[:, 1:] += rows[:, :-1]
    total[:, :-1] += rows[:, 1:]
    return total
