"""Plain text: every line is a segment, blank ones too, so that indices match line numbers."""

from termsteady.files import line_spans
from termsteady.formats.part import Input, Part
from termsteady.formats.runs import Run, as_is, escape_markup, passage

# Test sets and term bases have no reader of their own, but a fix must not break their markup.
_MARKUP_SUFFIXES = (".xml", ".sgm", ".sgml", ".tbx")


def read(given: Input) -> Part:
    origin = given.decoded()
    escape = escape_markup if given.path.suffix.lower() in _MARKUP_SUFFIXES else as_is
    lines = (Run(origin.text[start:end], start, end, escape=escape) for start, end in line_spans(origin.text))
    return Part([passage(origin, [line], f"line {n}", verbatim=True) for n, line in enumerate(lines, 1)])
