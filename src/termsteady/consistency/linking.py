"""Runs the encoder over documents and hands each its word links."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from termsteady.align.blocks import Block, link_blocks
from termsteady.align.encoder import Encoder
from termsteady.consistency.doubt import Doubt
from termsteady.consistency.guesses import Guesser
from termsteady.consistency.linked import Linked

Progress = Callable[[Iterable[Block], int, str], Iterable[Block]]
"""Passes items through while it shows how far the work is: the items, their number, a label."""


def read_all(documents: Sequence[Linked], encoder: Encoder, progress: Progress | None = None) -> None:
    everything = [range(len(linked.source.segments)) for linked in documents]
    _Reader(documents, encoder, progress).read(everything, "Linking words")


def read_doubtful(documents: Sequence[Linked], encoder: Encoder, progress: Progress | None = None) -> None:
    doubts, reader = [Doubt(linked) for linked in documents], _Reader(documents, encoder, progress)
    reader.read([doubt.first_round() for doubt in doubts], "Learning the terms")
    reader.read([doubt.second_round() for doubt in doubts], "Checking mentions")
    reader.read([doubt.third_round() for doubt in doubts], "Checking close votes")


class _Reader:
    def __init__(self, documents: Sequence[Linked], encoder: Encoder, progress: Progress | None) -> None:
        self._documents, self._encoder, self._progress = documents, encoder, progress
        self._guessers = {linked: Guesser(linked) for linked in documents}

    def read(self, segments: Sequence[Iterable[int]], label: str) -> None:
        """All documents are one stream, so that short ones still fill whole batches."""
        sides = zip(self._documents, segments, strict=True)
        if not (wanted := [(linked, segment) for linked, own in sides for segment in sorted(own)]):
            return
        pairs = ((linked.source.words(segment), linked.target.words(segment)) for linked, segment in wanted)
        first = self._documents[0]
        blocks: Iterable[Block] = link_blocks(
            self._encoder, pairs, first.source.language, first.target.language
        )
        if self._progress:
            blocks = self._progress(blocks, len(wanted), label)
        for linked, own in groupby(blocks, lambda block: wanted[block.segment][0]):
            self._guessers[linked].read(Block(wanted[block.segment][1], *block[1:]) for block in own)
