"""Gettext PO: each msgstr, plural forms too, against its msgid."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from termsteady.errors import TermsteadyError
from termsteady.files import Decoded, line_spans
from termsteady.formats.part import Input, Part
from termsteady.formats.runs import BREAK_RUN, OPAQUE_RUN, Patch, Run, passage, scan, text_of

_DECLARED = re.compile(rb'^"Content-Type:[^"]*charset=(?!CHARSET)([\w.-]+)', re.MULTILINE)
_LINE = re.compile(r'\s*(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)?\s*"((?:[^"\\]++|\\.)*+)"\s*')
_ESCAPE = re.compile(r"\\(?:[0-7]{1,3}|x[0-9A-Fa-f]+|.)")
_MEANINGS: dict[str, str | Run] = {'\\"': '"', "\\\\": "\\", "\\t": "\t", "\\n": BREAK_RUN, "\\r": BREAK_RUN}


@dataclass
class _Entry:
    strings: dict[str, list[Run]] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)


def read(given: Input) -> Part:
    declared = _DECLARED.search(given.data)
    origin = given.decoded(declared[1].decode() if declared else None)
    sources, passages, header = [], [], ""
    for entry in _entries(origin):
        if not text_of(entry.strings.get("msgid", [])):
            header = header or text_of(entry.strings.get("msgstr", []))
            continue
        for keyword, runs in entry.strings.items():
            if keyword.startswith("msgstr"):
                plural = keyword not in ("msgstr", "msgstr[0]") and "msgid_plural" in entry.strings
                place = f"line {entry.lines[keyword]}"
                sources.append(
                    passage(origin, entry.strings["msgid_plural" if plural else "msgid"], place).segment
                )
                passages.append(passage(origin, runs, place))
    return Part(passages, sources, (_field(header, "X-Source-Language"), _field(header, "Language")))


def _field(header: str, name: str) -> str | None:
    match = re.search(rf"(?<!\S){name}: ([a-z]{{2,3}}(?:[_-]\w+)*)\b", header)
    return match[1] if match else None


def _entries(origin: Decoded) -> Iterator[_Entry]:
    text = origin.text
    # Some exports begin with the header's strings and no keyword.
    entry, keyword = _Entry({"msgstr": []}), "msgstr"
    for number, (start, end) in enumerate(line_spans(text), 1):
        if text[start:end].lstrip()[:1] in ("", "#"):
            continue
        if not (line := _LINE.fullmatch(text, start, end)):
            raise _malformed(origin, number)
        if line[1]:
            if line[1] in ("msgctxt", "msgid") and keyword.startswith("msgstr"):
                yield entry
                entry = _Entry()
            keyword = line[1]
            if keyword in entry.lines:
                raise _malformed(origin, number)
            entry.strings[keyword], entry.lines[keyword] = [], number
        entry.strings[keyword] += scan(text, *line.span(2), _ESCAPE, _meaning, _escape)
    if not keyword.startswith("msgstr"):
        raise _malformed(origin, entry.lines[keyword])
    yield entry


def _malformed(origin: Decoded, number: int) -> TermsteadyError:
    return TermsteadyError(
        f"{origin.name}, line {number}: malformed PO. Look for a stray quotation mark or a missing msgstr."
    )


def _meaning(match: re.Match[str]) -> str | Run:
    return _MEANINGS.get(match[0], OPAQUE_RUN)


def _escape(patch: Patch) -> str | None:
    # The program that loads the string might take these for a format directive.
    if re.search("[%{}]", patch.text):
        return None
    return patch.text.replace("\\", "\\\\").replace('"', '\\"')
