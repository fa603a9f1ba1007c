"""The review page: findings in context, and the user's decisions as a glossary to download."""

import hashlib
import json
import re
from collections.abc import Sequence
from itertools import accumulate

from termsteady.consistency.findings import Finding, Occurrence, Rendering, Result
from termsteady.document import OPAQUE
from termsteady.glossary import Entry, cells
from termsteady.glossary.entry import GAP, INVISIBLE, key
from termsteady.report import page

STRIP_CELLS = 160
CONTEXT = 70
"""Characters shown on each side of a mention."""
MOST_MENTIONS = 20
"""Shown for a rendering that differs from the choice. The page holds no mention that it does not show."""
FEWEST_MENTIONS = 3
_MENTION_BUDGET = 10_000
"""Shared among the differing renderings, so that a report of thousands of findings stays small."""

_FILES = ("review.html", "review.css", "review_decisions.js", "review_detail.js", "review.js")
_CUT_WORD_AT_START = re.compile(r"^\S{0,15}\s")
_CUT_WORD_AT_END = re.compile(r"\s\S{0,15}$")


def render(result: Result, glossary: Sequence[Entry], title: str) -> str:
    """`glossary` holds the entries that this run applied. The downloaded glossary starts from them."""
    book = _Book(result)
    earlier = [
        {
            "key": key(entry.term),
            "term": entry.term,
            "rendering": entry.rendering,
            "variants": entry.variants,
            "leave": entry.leave,
            "note": entry.note,
        }
        for entry in glossary
    ]
    # A run with another glossary starts afresh: decisions left in the browser would undo later edits to it.
    identity = json.dumps([result.languages, earlier, [segment.text for segment in result.source]])
    data = {
        "id": hashlib.sha256(identity.encode()).hexdigest()[:16],
        "title": title,
        "languages": result.languages,
        "stripCells": STRIP_CELLS,
        "findings": [book.finding(f) for f in sorted(result.findings, key=lambda f: -f.confidence)],
        "steady": [book.finding(finding) for finding in result.steady],
        "notes": [{"kind": note.kind, "message": note.message} for note in result.notes],
        "glossary": earlier,
        "csv": {
            "columns": cells.COLUMNS,
            "leave": cells.LEAVE,
            "guarded": cells.GUARDED.pattern,
            "escaped": cells.ESCAPED.pattern,
            "invisible": INVISIBLE.pattern,
            "gap": GAP.pattern,
        },
    }
    return page.render(title, data, *_FILES)


class _Book:
    """Cuts the text here, where offsets count code points. A script would count UTF-16 units."""

    def __init__(self, result: Result) -> None:
        self.source, self.target = result.source, result.target
        self.offsets = list(accumulate((len(segment.text) + 1 for segment in result.target), initial=0))
        differing = sum(r.text != finding.choice for finding in result.findings for r in finding.renderings)
        self.limit = max(FEWEST_MENTIONS, min(MOST_MENTIONS, _MENTION_BUDGET // max(differing, 1)))

    def finding(self, finding: Finding) -> dict[str, object]:
        return {
            "key": key(finding.term),
            "term": finding.term,
            "document": finding.document,
            "choice": finding.choice,
            "confidence": round(float(finding.confidence), 2),
            "evidence": finding.evidence,
            "renderings": [
                self.rendering(rendering, FEWEST_MENTIONS if rendering.text == finding.choice else self.limit)
                for rendering in finding.renderings
            ],
        }

    def rendering(self, rendering: Rendering, limit: int) -> dict[str, object]:
        occurrences = rendering.occurrences
        positions = (self.offsets[o.target.segment] + o.target.start for o in occurrences)
        return {
            "text": rendering.text,
            "count": len(occurrences),
            "edits": sum(occurrence.edit is not None for occurrence in occurrences),
            "strip": sorted({position * STRIP_CELLS // self.offsets[-1] for position in positions}),
            "mentions": [self.mention(occurrence) for occurrence in _sample(occurrences, limit)],
        }

    def mention(self, occurrence: Occurrence) -> dict[str, object]:
        source, target, edit = occurrence.source, occurrence.target, occurrence.edit
        segment = self.target[target.segment]
        start, end = (min(edit.start, target.start), max(edit.end, target.end)) if edit else target[1:]
        mention: dict[str, object] = {
            "place": segment.place,
            "source": _pieces(self.source[source.segment].text, source.start, source.end),
            "target": _pieces(segment.text, start, target.start, target.end, end),
        }
        if edit:
            mention["fix"] = (
                segment.text[start : edit.start] + edit.replacement + segment.text[edit.end : end]
            )
        if occurrence.held:
            mention["held"] = occurrence.held
        if segment.locked:
            mention["locked"] = True
        return mention


def _sample(occurrences: Sequence[Occurrence], limit: int) -> list[Occurrence]:
    """Some from all through the book, with both changed and unchanged ones where there are both."""
    ordered = sorted(occurrences, key=lambda occurrence: occurrence.target)
    changed, unchanged = [o for o in ordered if o.edit], [o for o in ordered if not o.edit]
    changed = _spread(changed, limit - bool(unchanged))
    return sorted(changed + _spread(unchanged, limit - len(changed)), key=lambda o: o.target)


def _spread(occurrences: list[Occurrence], limit: int) -> list[Occurrence]:
    if len(occurrences) <= limit:
        return occurrences
    return [occurrences[index * (len(occurrences) - 1) // max(limit - 1, 1)] for index in range(limit)]


def _pieces(text: str, *cuts: int) -> list[str]:
    """The text cut at each offset, with only the near context at both ends."""
    left, right = max(cuts[0] - CONTEXT, 0), cuts[-1] + CONTEXT
    pieces = [text[start:end] for start, end in zip((left, *cuts), (*cuts, right), strict=True)]
    if left > 0:
        pieces[0] = "…" + _CUT_WORD_AT_START.sub("", pieces[0])
    if right < len(text):
        pieces[-1] = _CUT_WORD_AT_END.sub("", pieces[-1]) + "…"
    return [piece.replace(OPAQUE, "◇") for piece in pieces]
