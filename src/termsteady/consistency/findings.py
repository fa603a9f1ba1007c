"""What a check tells its user. Offsets count code points in a segment's text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from termsteady.document import Edit, Segment, edited


class Place(NamedTuple):
    segment: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Occurrence:
    """Where one mention of a term and its rendering stand, and what becomes of them."""

    source: Place
    target: Place
    confidence: float = 0.0
    """That this rendering is drift and should become the choice; 0 where it already is the choice."""
    edit: Edit | None = None
    """It may reach past the rendering, to turn "a" into "an" or to drop a space."""
    held: str = ""
    """Why a rendering that differs from the choice is left as it is."""


@dataclass(frozen=True, slots=True)
class Rendering:
    text: str
    occurrences: list[Occurrence]


@dataclass(frozen=True, slots=True)
class Finding:
    """A term, its renderings (commonest first) and the one proposed."""

    term: str
    document: str
    renderings: list[Rendering]
    choice: str
    confidence: float
    """That of its surest occurrence."""
    evidence: list[str]
    """Short reasons, for people."""

    @property
    def edits(self) -> list[Edit]:
        return [o.edit for rendering in self.renderings for o in rendering.occurrences if o.edit]


@dataclass(frozen=True, slots=True)
class Note:
    """Something that a person should look at and that no edit can mend."""

    kind: str  # "omitted", "added", "untranslated", "looping", "collision" or "skipped"
    message: str


@dataclass(frozen=True, slots=True)
class Result:
    source: Sequence[Segment]
    target: Sequence[Segment]
    languages: tuple[str, str]
    findings: list[Finding]
    """Surest first."""
    steady: list[Finding]
    """Names and terms that do not drift. Listed only with `report` or `save_glossary`."""
    notes: list[Note]
    rewrites: list[Edit] = field(default_factory=list)
    """What a trained model changed freely, under `rewrite`. These belong to no finding."""

    @property
    def edits(self) -> list[Edit]:
        return sorted([*self.rewrites, *(edit for finding in self.findings for edit in finding.edits)])

    @property
    def repaired(self) -> list[str]:
        """The text of every target segment after the edits."""
        texts = [segment.text for segment in self.target]
        for segment, edits in groupby(self.edits, lambda edit: edit.segment):
            texts[segment] = edited(texts[segment], edits)
        return texts
