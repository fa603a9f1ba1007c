"""The links of many segments stacked into arrays, since one segment is too little work for NumPy."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from termsteady.align.blocks import Block
from termsteady.align.encoder import Floats
from termsteady.arrays import Indices
from termsteady.languages.text import Text

_SORTED_CELLS = 1 << 21  # sorted by size together, so that a sheet is mostly not padding
_SHEET_CELLS = 1 << 17


class Sheet(NamedTuple):
    segments: list[int]
    source_firsts: Indices  # [blocks]: the document's number for the first word on each side
    target_firsts: Indices
    heights: Indices  # [blocks]: source words
    widths: Indices  # [blocks]: target words
    strength: Floats  # [blocks, source words, target words], padded with 0
    similarity: Floats  # the same, padded with -1
    source_sketches: NDArray[np.int8]  # [all source words, SKETCH]
    target_sketches: NDArray[np.int8]  # [all target words, SKETCH]


def sheets(blocks: Iterable[Block], source: Text, target: Text) -> Iterator[Sheet]:
    waiting, cells = [], 0
    for block in blocks:
        waiting.append(block)
        if (cells := cells + block.strength.size) > _SORTED_CELLS:
            yield from _by_size(waiting, source, target)
            waiting, cells = [], 0
    yield from _by_size(waiting, source, target)


def _by_size(blocks: list[Block], source: Text, target: Text) -> Iterator[Sheet]:
    group: list[Block] = []
    height = 0
    for block in sorted(blocks, key=lambda block: block.strength.shape[1]):
        height = max(height, len(block.strength))
        if group and (len(group) + 1) * height * block.strength.shape[1] > _SHEET_CELLS:
            yield _stacked(group, source, target)
            group, height = [], len(block.strength)
        group.append(block)
    if group:
        yield _stacked(group, source, target)


def _stacked(blocks: list[Block], source: Text, target: Text) -> Sheet:
    heights, widths = np.array([block.strength.shape for block in blocks]).T
    shape = (len(blocks), heights.max(), widths.max())
    strength, similarity = np.zeros(shape, np.float32), np.full(shape, -1, np.float32)
    for number, block in enumerate(blocks):
        cells = number, slice(block.strength.shape[0]), slice(block.strength.shape[1])
        strength[cells], similarity[cells] = block.strength, block.similarity
    return Sheet(
        [block.segment for block in blocks],
        np.array([source.firsts[block.segment] + block.source_start for block in blocks]),
        np.array([target.firsts[block.segment] + block.target_start for block in blocks]),
        heights,
        widths,
        strength,
        similarity,
        np.concatenate([block.source_sketches for block in blocks]),
        np.concatenate([block.target_sketches for block in blocks]),
    )
