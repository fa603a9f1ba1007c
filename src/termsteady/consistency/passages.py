"""Joins the segments of each bead into one passage, and finds the way back."""

from collections.abc import Sequence

from termsteady.consistency.findings import Place
from termsteady.document import OPAQUE, Segment
from termsteady.languages import Language
from termsteady.languages.text import Span, Text


class Passages:
    """One side of a document. Segment i of `text` is the side of its bead i."""

    def __init__(
        self, segments: Sequence[Segment], beads: Sequence[Sequence[int]], language: Language
    ) -> None:
        self._segments, self._beads = segments, beads
        # A mark that no word or term can cross, and that ends a sentence.
        self.text = Text([OPAQUE.join(segments[index].text for index in bead) for bead in beads], language)

    def place(self, passage: int, start: int, end: int) -> Place:
        """Where characters of a passage stand in their own segment."""
        for index in self._beads[passage]:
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
