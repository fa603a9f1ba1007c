"""Makes the passages whose words are linked, mostly one for each bead, and finds the way back."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from termsteady.align.beads import Bead
from termsteady.align.encoder import Encoder
from termsteady.align.long import cut_points
from termsteady.consistency.findings import Place
from termsteady.document import OPAQUE, Segment
from termsteady.languages import Language
from termsteady.languages.text import Span, Text


class _Part(NamedTuple):
    text: str
    bead: Sequence[int]  # its segments
    offset: int  # in their joined text


class Passages:
    """One side of a document. Each segment of `text` is a passage."""

    def __init__(self, segments: Sequence[Segment], parts: Sequence[_Part], language: Language) -> None:
        self._segments, self._parts = segments, parts
        self.text = Text([part.text for part in parts], language)

    def place(self, passage: int, start: int, end: int) -> Place:
        """Where characters of a passage stand in their own segment."""
        _, bead, offset = self._parts[passage]
        start, end = start + offset, end + offset
        for index in bead:
            size = len(self._segments[index].text)
            if start <= size:
                break
            start, end = start - size - len(OPAQUE), end - size - len(OPAQUE)
        return Place(index, start, min(end, size))

    def place_of(self, span: Span) -> Place:
        return self.place(self.text.segment_of[span[0]], *self.text.offsets(*span))

    def describe(self, span: Span) -> str:
        segment = self.place_of(span).segment
        return self._segments[segment].place or f"segment {segment + 1}"


def passages(
    source: Sequence[Segment],
    target: Sequence[Segment],
    beads: Sequence[Bead],
    languages: tuple[Language, Language],
    encoder: Encoder,
) -> tuple[Passages, Passages]:
    ours, theirs = [], []
    for rows, columns in beads:
        if rows and columns:
            # Joined by a mark that no word or term can cross, and that ends a sentence.
            x, y = OPAQUE.join([source[i].text for i in rows]), OPAQUE.join([target[j].text for j in columns])
            for (i, j), (next_i, next_j) in pairwise(cut_points(x, y, languages, encoder)):
                ours.append(_Part(x[i:next_i], rows, i))
                theirs.append(_Part(y[j:next_j], columns, j))
    return Passages(source, ours, languages[0]), Passages(target, theirs, languages[1])
