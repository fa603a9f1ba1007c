"""Gettext PO: each msgstr, plural forms too, against its msgid."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from termsteady.errors import TermsteadyError
from termsteady.files import Decoded, line_spans
from termsteady.formats.part import Blank, Copy, Input, Part
from termsteady.formats.runs import (
    BREAK_RUN,
    OPAQUE_RUN,
    Patch,
    Run,
    has_prose,
    passage,
    scan,
    text_of,
    without,
)

_DECLARED = re.compile(rb'^"Content-Type:[^"]*charset=(?!CHARSET)([\w.-]+)', re.MULTILINE)
_LINE = re.compile(r'\s*(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)?\s*"((?:[^"\\]++|\\.)*+)"\s*')
_ESCAPE = re.compile(r"\\(?:[0-7]{1,3}|x[0-9A-Fa-f]+|.)")
_NO_LANGUAGE = re.compile(r'^"Language: *(?=\\n")', re.MULTILINE)
_MEANINGS: dict[str, str | Run] = {'\\"': '"', "\\\\": "\\", "\\t": "\t", "\\n": BREAK_RUN, "\\r": BREAK_RUN}


@dataclass
class _Entry:
    strings: dict[str, list[Run]] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)

    def content(self, keyword: str) -> tuple[int, int]:
        """From its first string's opening mark to its last one's closing mark, without them."""
        return self.strings[keyword][0].start, self.strings[keyword][-1].end


def read(given: Input) -> Part:
    declared = _DECLARED.search(given.data)
    origin = given.decoded(declared[1].decode() if declared else None)
    sources, passages, header = [], [], ""
    blanks: dict[int, Blank] = {}
    for entry in _entries(origin):
        if not text_of(entry.strings.get("msgid", [])):
            header = header or text_of(entry.strings.get("msgstr", []))
            continue
        for keyword, runs in entry.strings.items():
            if keyword.startswith("msgstr"):
                plural = keyword not in ("msgstr", "msgstr[0]") and "msgid_plural" in entry.strings
                place = f"line {entry.lines[keyword]}"
                msgid = "msgid_plural" if plural else "msgid"
                source, content = passage(origin, entry.strings[msgid], place), entry.content(msgid)
                sources.append(source.segment)
                if not text_of(runs) and has_prose(source.runs):
                    blanks[len(sources) - 1] = Blank(source, content, Copy(content, entry.content(keyword)))
                passages.append(passage(origin, runs, place))
    languages = _field(header, "X-Source-Language"), _field(header, "Language")
    unnamed = _NO_LANGUAGE.search(origin.text)
    places = [(origin, Patch(*unnamed.span(), '"Language: {}'))] if unnamed else []
    return Part(passages, sources, languages, blanks=blanks, language_places=places)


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
    text = without("%{}", patch)
    return text and text.replace("\\", "\\\\").replace('"', '\\"')
