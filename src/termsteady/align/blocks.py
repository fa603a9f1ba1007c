"""Word links in the compact form that the choosers read, and that the cache keeps between runs."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from termsteady.align.encoder import Encoder
from termsteady.align.words import Links, link_words
from termsteady.languages import Language
from termsteady.packing import pack

SKETCH = 96  # dimensions kept of each word's vector: enough to compare contexts

_SKETCH_SCALE = 254  # hardly any dimension of a unit vector is above a half
_HEADER = struct.Struct("4i")
_ROUND_WORDS = 150_000  # looked up and stored together: what a killed run can lose

Words = Sequence[str]


class Block(NamedTuple):
    """See `Links`."""

    segment: int
    source_start: int
    target_start: int
    strength: NDArray[np.float16]  # [source words, target words]
    similarity: NDArray[np.float16]
    source_sketches: NDArray[np.int8]  # [source words, SKETCH]
    target_sketches: NDArray[np.int8]  # [target words, SKETCH]


def link_blocks(
    encoder: Encoder, pairs: Iterable[tuple[Words, Words]], source: Language, target: Language
) -> Iterator[Block]:
    """What `link_words` yields. A pair that the cache has, or that is repeated, is not encoded again."""
    cache, segment = encoder.cache, 0
    for chunk in pack(pairs, lambda pair: len(pair[0]) + len(pair[1]), _ROUND_WORDS):
        keys = [cache.key("links", source.code, target.code, *map("\n".join, pair)) for pair in chunk]
        known = cache.get(keys)
        missing = {key: pair for key, pair in zip(keys, chunk, strict=True) if key not in known and all(pair)}
        sides = ([pair[side] for pair in missing.values()] for side in (0, 1))
        fresh = groupby(
            link_words(encoder, next(sides), next(sides), source, target), lambda links: links.segment
        )
        for key in keys:
            if key in missing and key not in known:
                known[key] = b"".join(map(_packed, next(fresh)[1]))
            yield from _unpacked(segment, known.get(key, b""))
            segment += 1
        cache.put({key: known[key] for key in missing})


def _packed(links: Links) -> bytes:
    vectors = np.concatenate((links.source_vectors[:, :SKETCH], links.target_vectors[:, :SKETCH]))
    sketches = np.zeros((len(vectors), SKETCH), np.int8)  # a small model may have fewer dimensions
    sketches[:, : vectors.shape[1]] = np.rint(_SKETCH_SCALE * vectors).clip(-127, 127)
    header = _HEADER.pack(links.source_start, links.target_start, *links.strength.shape)
    return header + np.array((links.strength, links.similarity), np.float16).tobytes() + sketches.tobytes()


def _unpacked(segment: int, data: bytes) -> Iterator[Block]:
    position = 0
    while position < len(data):
        source_start, target_start, height, width = _HEADER.unpack_from(data, position)
        cells = np.ndarray((2, height, width), np.float16, data, position := position + _HEADER.size)
        sketches = np.ndarray((height + width, SKETCH), np.int8, data, position := position + cells.nbytes)
        position += sketches.nbytes
        yield Block(
            segment, source_start, target_start, cells[0], cells[1], sketches[:height], sketches[height:]
        )
