"""Runs the encoder over documents and hands each its word links."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from termsteady.align.encoder import Encoder
from termsteady.align.words import Links, link_words
from termsteady.consistency.guesses import Linked

Progress = Callable[[Iterable[Links], int, str], Iterable[Links]]
"""Passes items through while it shows how far the work is: the items, their number, a label."""


def read_links(
    documents: Sequence[Linked], encoder: Encoder, progress: Progress | None = None
) -> Iterator[Linked]:
    """Each document once its links are read. All are one stream, so that short ones still fill whole batches."""
    if not documents:
        return
    wanted = [(linked, segment) for linked in documents for segment in range(len(linked.source.segments))]
    blocks: Iterable[Links] = link_words(
        encoder,
        [linked.source.words(segment) for linked, segment in wanted],
        [linked.target.words(segment) for linked, segment in wanted],
        documents[0].source.language,
        documents[0].target.language,
    )
    if progress:
        blocks = progress(blocks, len(wanted), "Linking words")
    waiting = iter(documents)
    for linked, group in groupby(blocks, lambda block: wanted[block.segment][0]):
        linked.read(replace(block, segment=wanted[block.segment][1]) for block in group)
        for finished in waiting:  # those before it had nothing to link
            yield finished
            if finished is linked:
                break
    yield from waiting
