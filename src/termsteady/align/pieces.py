"""How well stretches of two texts translate each other, judged piece by piece on the encoder's vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from termsteady.align.encoder import Encoder, Floats
from termsteady.align.words import unit_length
from termsteady.arrays import Indices
from termsteady.languages import Language

_TEMPERATURE = 0.08
_UNEXPLAINED = 0.35  # the share of pieces that have no counterpart even in a true translation
BACKGROUND_UNITS = 8  # on each side of those compared: they show what a piece matches by chance
_PRIOR_PIECES, _PRIOR_AFFINITY = 20, 2.0  # stand in for that background in a tiny text
_SCALE = 127  # vectors are kept as bytes: as floats, a long novel would take a gigabyte


@dataclass(frozen=True, slots=True)
class Pieces:
    """The encoded units of one side. Every unit has at least one piece."""

    vectors: NDArray[np.int8]  # [pieces, width]
    starts: Indices  # [units + 1]

    @classmethod
    def of(cls, texts: Sequence[str], language: Language, encoder: Encoder) -> "Pieces":
        words = (own or ["_"] for own in language.words(texts))
        units = [
            np.rint(_SCALE * _centred(states.vectors)).astype(np.int8)
            for states in encoder.encode(words, language.encoded_joined)
        ]
        return cls(np.concatenate(units), np.cumsum([0, *map(len, units)]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def between(self, first: int, end: int) -> Floats:
        """[pieces, width]: the unit-length vectors of the units from `first` up to `end`."""
        return self.vectors[self.starts[first] : self.starts[end]] * np.float32(1 / _SCALE)

    def gists(self, units: range) -> Floats:
        """[units, width]: one vector for each unit and its neighbours, without what all have in common."""
        sums = np.array([self.between(index, index + 1).sum(axis=0) for index in units])
        alone = unit_length(sums)
        alone = unit_length(alone - alone.mean(axis=0))
        padded = np.pad(alone, ((1, 1), (0, 0)))
        return unit_length(alone + 0.5 * (padded[:-2] + padded[2:]))


def _centred(vectors: Floats) -> Floats:
    return unit_length(vectors - vectors.sum(axis=0) / (len(vectors) + 2))


def explained(x: Pieces, row: int, y: Pieces, first: int, end: int, longest: int) -> Floats:
    """[longest, end - first]: how well unit `row` of x is explained by the 1, 2, ... units of y up to each.

    This is the log-likelihood ratio of IBM Model 1 against chance, with the encoder for a lexicon.
    A group that is too small leaves pieces unexplained, and one that is too large dilutes the matches.
    """
    left, right = max(0, first - BACKGROUND_UNITS), min(len(y), end + BACKGROUND_UNITS)
    starts = y.starts[left : right + 1] - y.starts[left]
    affinity = np.exp(y.between(left, right) @ (x.between(row, row + 1).T / _TEMPERATURE))  # [theirs, ours]
    totals = np.zeros((len(starts), affinity.shape[1]))  # [units + 1, ours]
    np.cumsum(np.add.reduceat(affinity, starts[:-1]), axis=0, out=totals[1:])
    totals /= (totals[-1] + _PRIOR_PIECES * _PRIOR_AFFINITY) / (starts[-1] + _PRIOR_PIECES)
    ends = np.arange(first, end) + 1 - left
    begins = np.maximum(ends - np.arange(1, longest + 1)[:, None], 0)  # [longest, end - first]
    ratios = (totals[ends] - totals[begins]) / (starts[ends] - starts[begins])[..., None]
    evidence: Floats = np.log(_UNEXPLAINED + (1 - _UNEXPLAINED) * ratios, dtype=np.float32).sum(axis=-1)
    return evidence
