"""Plain text: every line is a segment, blank ones too, so that indices match line numbers."""

from termsteady.files import line_spans
from termsteady.formats.part import Input, Part
from termsteady.formats.runs import Run, passage


def read(given: Input) -> Part:
    origin = given.decoded()
    return Part(
        [
            passage(origin, [Run(origin.text[start:end], start, end)], f"line {number}", verbatim=True)
            for number, (start, end) in enumerate(line_spans(origin.text), 1)
        ]
    )
