"""A result as plain data, for `--json`."""

from dataclasses import asdict
from typing import Any

from termsteady.consistency.findings import Finding, Occurrence, Result
from termsteady.document import Edit


def as_json(result: Result) -> dict[str, Any]:
    def edit(change: Edit) -> dict[str, Any]:
        segment = result.target[change.segment]
        return asdict(change) | {"place": segment.place, "old": segment.text[change.start : change.end]}

    def occurrence(found: Occurrence) -> dict[str, Any]:
        segment = result.target[found.target.segment]
        return {
            "place": segment.place,
            "text": segment.text[found.target.start : found.target.end],
            "source": found.source._asdict(),
            "target": found.target._asdict(),
            "confidence": round(found.confidence, 3),
            "edit": edit(found.edit) if found.edit else None,
            "held": found.held or None,
        }

    def finding(found: Finding) -> dict[str, Any]:
        return {
            "term": found.term,
            "document": found.document or None,
            "choice": found.choice,
            "confidence": round(found.confidence, 3),
            "evidence": found.evidence,
            "renderings": [
                {
                    "text": r.text,
                    "count": len(r.occurrences),
                    "occurrences": [*map(occurrence, r.occurrences)],
                }
                for r in found.renderings
            ],
        }

    return {
        "from": result.languages[0],
        "to": result.languages[1],
        "findings": [*map(finding, result.findings)],
        "edits": [*map(edit, result.edits)],
        "notes": [*map(asdict, result.notes)],
    }
