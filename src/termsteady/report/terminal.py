"""The table of findings."""

import re

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from termsteady.consistency.findings import Finding, Occurrence, Result
from termsteady.document import OPAQUE

_CONTEXT = 22  # characters on each side of a change
_RENDERINGS = 5
_PIPED_WIDTH = 160
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a file's escape codes must not drive the terminal


def show(result: Result, output: str | None) -> None:
    """Findings and a summary on standard output, notes on standard error."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    if result.findings:
        console.print(_table(result))
    errors = Console(stderr=True, highlight=False, soft_wrap=True)
    for note in result.notes:
        errors.print(Text.assemble((f"{note.kind}: ", "yellow"), _plain(note.message)))
    console.print(Text(_summary(result, output)), soft_wrap=True)


def _table(result: Result) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    documents = len({finding.document for finding in result.findings}) > 1
    for title in ["Document"] * documents + ["Term", "Renderings", "Choice", "Conf.", "Example"]:
        table.add_column(title, overflow="fold", justify="right" if title == "Conf." else "left")
    for finding in result.findings:
        counts = [f"{r.text}\xa0×{len(r.occurrences)}" for r in finding.renderings[:_RENDERINGS]]
        if more := finding.renderings[_RENDERINGS:]:
            counts.append(f"{len(more)} more")
        table.add_row(
            *[Text(_plain(finding.document))] * documents,
            Text(_plain(finding.term)),
            Text(_plain(", ".join(counts))),
            Text(_plain(finding.choice), "bold" if finding.edits else ""),
            f"{min(finding.confidence, 0.99):.0%}",
            _example(result, finding),
        )
    return table


def _example(result: Result, finding: Finding) -> Text:
    occurrences = (occurrence for rendering in finding.renderings for occurrence in rendering.occurrences)
    best: Occurrence = max(occurrences, key=lambda occurrence: (bool(occurrence.edit), occurrence.confidence))
    segment = result.target[best.target.segment]
    start, end = (best.edit.start, best.edit.end) if best.edit else best.target[1:]
    before = "…" * (start > _CONTEXT) + segment.text[max(start - _CONTEXT, 0) : start]
    after = segment.text[end : end + _CONTEXT] + "…" * (end + _CONTEXT < len(segment.text))
    old = _plain(segment.text[start:end])
    change = (
        [(old, "red"), " → ", (_plain(best.edit.replacement), "green")] if best.edit else [(old, "yellow")]
    )
    held = "" if best.edit else f" (left: {best.held})"
    return Text.assemble(
        (f"{_plain(segment.place)}: ", "dim"), _plain(before), "[", *change, "]", _plain(after), (held, "dim")
    )


def _summary(result: Result, output: str | None) -> str:
    if result.rewrites:
        return f"The model rewrote {_counted(len(result.rewrites), 'passage')}. --json lists them."
    if not result.findings:
        return f"No drift found. {output} is an unchanged copy." if output else "No drift found."
    edits, unedited = len(result.edits), sum(not finding.edits for finding in result.findings)
    done = (
        f"{_counted(edits, 'edit')} written to {output}"
        if output
        else f"`repair` would make {_counted(edits, 'edit')}"
    )
    return f"{_counted(len(result.findings), 'finding')}; {done}" + (
        f"; {unedited} left for you to judge." if unedited else "."
    )


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _plain(text: str) -> str:
    return _CONTROLS.sub(" ", text).replace(OPAQUE, "□")
