"""Divides a translation, in order, among the parts of its source."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from termsteady.align.encoder import Encoder, Floats
from termsteady.align.words import link_words
from termsteady.languages import Language, Word

_LENGTH_CAP = 4.0  # an engine may shorten or pad, so no length rules a share out


def best_cuts(
    scores: ArrayLike, costs: ArrayLike, empty: ArrayLike, lengths: Sequence[float] = ()
) -> list[int]:
    """The word that each part starts at, and then the number of words, for the greatest total score.

    `scores` is [parts, words]: what a word gains in a part. `costs` is [parts, words + 1]: what it costs
    to end a part before a word. `empty` is [parts]: what it costs to give a part no word. With `lengths`,
    a part also pays the difference between the square roots of its length and the expected one.
    """
    gains = np.pad(np.cumsum(scores, axis=1, dtype=np.float64), ((0, 0), (1, 0)))  # [parts, words + 1]
    places = np.arange(gains.shape[1])
    best = np.where(places == 0, 0.0, -np.inf)  # the parts so far, if they end before each word
    origins = []
    for part, (gain, cost, penalty) in enumerate(
        zip(gains, np.asarray(costs), np.asarray(empty), strict=True)
    ):
        opened = best - gain  # for starting at each word
        running = np.maximum.accumulate(opened)
        starts = np.roll(np.maximum.accumulate(np.where(opened == running, places, 0)), 1)
        reached = np.concatenate(([-np.inf], running[:-1]))
        if lengths:
            # Only lengths that cost less than the cap need a look of their own, which keeps this linear.
            reached -= _LENGTH_CAP
            root = math.sqrt(lengths[part])
            for size in range(1, min(int((root + _LENGTH_CAP) ** 2) + 1, len(places))):
                option = opened[:-size] - abs(math.sqrt(size) - root)
                starts[size:] = np.where(option > reached[size:], places[:-size], starts[size:])
                reached[size:] = np.maximum(option, reached[size:])
        filled = reached + gain - cost
        origins.append(np.where(filled > best - penalty, starts, places))
        best = np.maximum(filled, best - penalty)
    cuts = [len(places) - 1]
    for origin in reversed(origins):
        cuts.append(int(origin[cuts[-1]]))
    return cuts[::-1]


@dataclass(frozen=True, slots=True)
class Linked:
    """A source in parts, and its translation in one piece."""

    source: list[Word]
    part_of: list[int]  # for each source word
    target: list[Word]
    strength: Floats  # [source words, target words]
    scores: Floats  # [parts, target words]: how surely each word translates one of that part

    def offsets(self, cuts: Sequence[int], length: int) -> list[int]:
        """From words to characters. White space goes with the word before it."""
        starts = [0, *(word.start for word in self.target[1:]), length]
        return [starts[cut] for cut in cuts]


def link_parts(
    parts: Sequence[str], translation: str, languages: tuple[Language, Language], encoder: Encoder
) -> Linked:
    """A word that lies in two parts counts for the later."""
    source, target = languages[0].split("".join(parts)), languages[1].split(translation)
    strength = np.zeros((len(source), len(target)), np.float32)
    # One pair at a time: in a batch, rounding would depend on which other paragraphs failed or changed.
    for block in link_words(encoder, [[w.text for w in source]], [[w.text for w in target]], *languages):
        rows, columns = block.strength.shape
        strength[block.source_start :, block.target_start :][:rows, :columns] = block.strength
    ends = list(accumulate(map(len, parts)))
    part_of = [bisect_right(ends, word.start + len(word.text) - 1) for word in source]
    scores = np.zeros((len(parts), len(target)), np.float32)
    np.maximum.at(scores, part_of, strength)
    return Linked(source, part_of, target, strength, scores)
