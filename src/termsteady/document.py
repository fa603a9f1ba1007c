"""Segments and edits: what the file formats and the rest of the pipeline agree on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

OPAQUE = "\ufffc"
"""Stands in a segment's text for something that is not prose: code, an image, a placeholder."""


@dataclass(frozen=True, slots=True)
class Segment:
    """A line, paragraph, cue or translation unit, as a reader sees it: no markup, no escapes."""

    text: str
    place: str = ""
    """Where a person finds it, such as "line 12" or "ch3.xhtml, paragraph 4"."""
    locked: bool = False
    """A locked segment is read and reported on, but never edited."""
    time: tuple[float, float] | None = None
    """A cue's start and end, in seconds."""


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    """Replaces `text[start:end]` of one target segment. Offsets count code points."""

    segment: int
    start: int
    end: int
    replacement: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    """One segment's text after its edits, which must not overlap."""
    parts, position = [], 0
    for edit in sorted(edits):
        parts += [text[position : edit.start], edit.replacement]
        position = edit.end
    return "".join([*parts, text[position:]])


def document_ranges(ids: Sequence[str]) -> list[tuple[str, range]]:
    """Each document's id and its segments. A document is a run of equal ids."""
    ranges, start = [], 0
    for name, run in groupby(ids):
        end = start + sum(1 for _ in run)
        ranges.append((name, range(start, end)))
        start = end
    return ranges
