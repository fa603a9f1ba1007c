"""How text stands in a cell, so that a spreadsheet leaves it as it is.

The review page writes glossaries too and is handed these patterns, so JavaScript must read them alike.
"""

import re

from termsteady.glossary.entry import Entry, tidy

COLUMNS = ("term", "rendering", "variants", "leave", "note")
LEAVE = "yes"
GUARDED = re.compile(r"^'*(?:[=+\-@#]|[0-9][0-9 .,:/%eE+\-]*$|(?:[Tt]rue|TRUE|[Ff]alse|FALSE)$)")
"""What Excel would take for a formula, a number, a date or a truth value, and the reader for a comment."""
_SEPARATORS = "|;,｜；，、"
ESCAPED = re.compile(rf"[\\{_SEPARATORS}]")
"""What takes a backslash inside a variant."""

_VARIANT = re.compile(rf"(?:\\{ESCAPED.pattern}|[^{_SEPARATORS}\r\n])+")
_ESCAPE = re.compile(rf"\\({ESCAPED.pattern})")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how other programs keep Excel from converting a cell


def cells_of(entry: Entry) -> dict[str, str]:
    variants = " | ".join(ESCAPED.sub(r"\\\g<0>", tidy(variant)) for variant in entry.variants)
    texts = map(tidy, (entry.term, entry.rendering, variants, LEAVE * entry.leave, entry.note))
    return {
        column: f"'{text}" if GUARDED.match(text) else text
        for column, text in zip(COLUMNS, texts, strict=True)
    }


def text_of(cell: str) -> str:
    return _unguarded(tidy(cell))


def variants_of(cell: str) -> tuple[str, ...]:
    pieces = _VARIANT.findall(_unguarded(cell.strip()))
    return tuple(filter(None, (tidy(_ESCAPE.sub(r"\1", piece)) for piece in pieces)))


def _unguarded(text: str) -> str:
    if text.startswith("'") and GUARDED.match(text):
        return text[1:]
    formula = _TEXT_FORMULA.fullmatch(text)
    return formula[1] if formula else text
