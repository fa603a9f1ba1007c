"""Runs the encoder over documents and hands each its word links."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from termsteady.align.encoder import Encoder
from termsteady.align.words import Links, link_words
from termsteady.consistency.doubt import Doubt
from termsteady.consistency.guesses import Linked

Progress = Callable[[Iterable[Links], int, str], Iterable[Links]]
"""Passes items through while it shows how far the work is: the items, their number, a label."""


def read_all(documents: Sequence[Linked], encoder: Encoder, progress: Progress | None = None) -> None:
    everything = [range(len(linked.source.segments)) for linked in documents]
    _read(documents, everything, encoder, progress, "Linking words")


def read_doubtful(documents: Sequence[Linked], encoder: Encoder, progress: Progress | None = None) -> None:
    doubts = [Doubt(linked) for linked in documents]
    _read(documents, [doubt.first_round() for doubt in doubts], encoder, progress, "Learning the terms")
    _read(documents, [doubt.second_round() for doubt in doubts], encoder, progress, "Checking mentions")
    _read(documents, [doubt.third_round() for doubt in doubts], encoder, progress, "Checking close votes")


def _read(
    documents: Sequence[Linked],
    segments: Sequence[Iterable[int]],
    encoder: Encoder,
    progress: Progress | None,
    label: str,
) -> None:
    """All documents are one stream, so that short ones still fill whole batches."""
    wanted = [
        (linked, segment) for linked, own in zip(documents, segments, strict=True) for segment in sorted(own)
    ]
    if not wanted:
        return
    blocks = link_words(
        encoder,
        [linked.source.words(segment) for linked, segment in wanted],
        [linked.target.words(segment) for linked, segment in wanted],
        documents[0].source.language,
        documents[0].target.language,
    )
    for block in progress(blocks, len(wanted), label) if progress else blocks:
        linked, segment = wanted[block.segment]
        linked.read([replace(block, segment=segment)])
