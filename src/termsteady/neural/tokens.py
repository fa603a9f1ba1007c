"""Token ids: the special ones, and runs of them as a model reads them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PAD, UNKNOWN, OPEN, CLOSE, END, MASK = range(6)
"""OPEN and CLOSE are `<s>` and `</s>`, around each sentence. END follows the last one of a target."""
SPECIALS = 6


class Tokens(NamedTuple):
    """One side of a sentence or of an instance. Plain text is a lattice with a single path."""

    ids: NDArray[np.int32]
    positions: NDArray[np.int32]
    weights: NDArray[np.float32]

    @classmethod
    def plain(cls, ids: Sequence[int] | NDArray[np.int32]) -> "Tokens":
        size = len(ids)
        return cls(np.asarray(ids, np.int32), np.arange(size, dtype=np.int32), np.ones(size, np.float32))

    @classmethod
    def sentence(cls, pieces: Iterable[int]) -> "Tokens":
        return cls.plain([OPEN, *pieces, CLOSE])

    @classmethod
    def joined(cls, parts: Sequence["Tokens"]) -> "Tokens":
        """Positions go on from one sentence to the next."""
        if len(parts) == 1:
            return parts[0]
        ids, positions, weights = map(np.concatenate, zip(*parts, strict=True))
        starts = np.cumsum([0, *(part.positions[-1] + 1 for part in parts[:-1])], dtype=np.int32)
        return cls(ids, positions + starts.repeat([len(part.ids) for part in parts]), weights)


Pair = tuple[Tokens, Tokens]
"""What the encoder reads, and what the decoder should write."""


def sentences_in(ids: Iterable[int]) -> list[list[int]]:
    """The pieces of each sentence, without the special tokens."""
    sentences: list[list[int]] = []
    for token in ids:
        if token == OPEN:
            sentences.append([])
        elif token >= SPECIALS:
            sentences[-1].append(token)
    return sentences
