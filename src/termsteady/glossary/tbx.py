"""TBX termbases, of 2008 (martif) and of 2019 (tbx)."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from termsteady.errors import TermsteadyError
from termsteady.files import LINE_END
from termsteady.formats.part import is_in_language, language_of
from termsteady.formats.patches import patched
from termsteady.formats.runs import Patch
from termsteady.formats.tree import Element, decode_xml, parse_xml
from termsteady.glossary.entry import Entry, Listed, tidy

_LEAVE = "termsteady: leave alone"
"""TBX has no field for this, and a note is what every dialect allows and every tool keeps."""
_STATUS = ("administrativeStatus", "normativeAuthorization")
_UNWANTED = re.compile("deprecated|superseded|notrecommended|obsolete|forbidden")
_BODY_END = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?]]>|(?P<end>[ \t]*</body\s*>)|(?P<empty><body\s*/>)", re.S)


class _Tags(NamedTuple):
    concept: str
    language: str
    term: str


_EDITIONS = {
    "martif": _Tags("termEntry", "langSet", "tig"),
    "tbx": _Tags("conceptEntry", "langSec", "termSec"),
}


def blank(language: str) -> bytes:
    """The 2008 edition, which more translation tools import."""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<martif type="TBX" xml:lang={quoteattr(language)}>
  <martifHeader>
    <fileDesc><sourceDesc><p>termsteady</p></sourceDesc></fileDesc>
  </martifHeader>
  <text>
    <body>
    </body>
  </text>
</martif>
""".encode()


class Termbase:
    def __init__(self, data: bytes, name: str, languages: tuple[str, str], encoding: str | None) -> None:
        self._origin = decode_xml(data, name, encoding)
        self._root = parse_xml(self._origin)
        if self._root.name not in _EDITIONS:
            raise TermsteadyError(
                f"{name} is not TBX: it starts with <{self._root.tag}>. Check its extension."
            )
        self._tags = _EDITIONS[self._root.name]
        self._concepts = list(self._root.find(self._tags.concept))
        held = [s.get("lang") for concept in self._concepts for s in concept.elements(self._tags.language)]
        self._held = list(dict.fromkeys(tag.lower() for tag in held))
        self._languages = [self._matching(language) for language in languages]
        self._written = [
            next((tag for tag in held if tag.lower() in tags), language)
            for language, tags in zip(languages, self._languages, strict=True)
        ]
        self.listed = [
            Listed(entry, f"entry {concept.get('id') or number}")
            for number, concept in enumerate(self._concepts, 1)
            for entry in self._entries(concept)
        ]
        if self._concepts and not all(self._languages) and not any(e.leave for e, _ in self.listed):
            raise TermsteadyError(
                f"{name} holds {', '.join(self._held) or 'no language'}, but this translation is from "
                f"{languages[0]} to {languages[1]}. Use another glossary, or check --from and --to."
            )

    def _matching(self, language: str) -> list[str]:
        """The file's tags for a language: for pt-BR those of Brazil, or failing that, any Portuguese."""
        narrow = [tag for tag in self._held if is_in_language(tag, language)]
        return narrow or [tag for tag in self._held if language_of(tag) == language_of(language)]

    def _entries(self, concept: Element) -> Iterator[Entry]:
        notes = [tidy(note.text()) for note in concept.elements("note")]
        note = "; ".join(text for text in notes if text != _LEAVE)
        # A source text may well use a deprecated term, and it still needs its rendering.
        terms = [text for text, _ in self._terms(concept, self._languages[0])]
        wanted = [term for term in self._terms(concept, self._languages[1]) if not _UNWANTED.search(term[1])]
        renderings = [text for text, _ in sorted(wanted, key=lambda term: "preferred" not in term[1])]
        for term in terms:
            yield Entry(term, "".join(renderings[:1]), tuple(renderings[1:]), _LEAVE in notes, note)

    def _terms(self, concept: Element, tags: list[str]) -> Iterator[tuple[str, str]]:
        """Each term's text and status."""
        for section in concept.elements(self._tags.language):
            if section.get("lang").lower() in tags:
                for group in section.elements(self._tags.term, "ntig"):
                    fields = [note for note in group.find("termNote") if note.get("type") in _STATUS]
                    status = "".join(field.text() for field in fields + group.elements(*_STATUS))
                    if text := tidy("".join(term.text() for term in group.find("term"))):
                        yield text, status.lower()

    def extended(self, entries: Sequence[Entry]) -> bytes:
        """The file with concepts added at the end of its body, in its own edition."""
        text = self._origin.text
        place = next((match for match in _BODY_END.finditer(text) if match.lastgroup), None)
        if place is None:
            raise TermsteadyError(f"{self._origin.name} has no <body> to add terms to. Save to another file.")
        taken = {concept.get("id") for concept in self._concepts}
        ids = (name for number in count(1) if (name := f"termsteady-{number}") not in taken)
        line_end = match[0] if (match := LINE_END.search(text)) else "\n"
        added = "".join(f"      {line}{line_end}" for e in entries for line in self._lines(e, next(ids)))
        if place["empty"]:
            return patched(self._origin, [Patch(*place.span(), f"<body>{line_end}{added}</body>")])
        return patched(self._origin, [Patch(place.start(), place.start(), added)])

    def _lines(self, entry: Entry, name: str) -> Iterator[str]:
        tags = self._tags
        yield f'<{tags.concept} id="{name}">'
        for note in filter(None, (_LEAVE * entry.leave, tidy(entry.note))):
            yield f"  <note>{escape(note)}</note>"
        renderings = [] if entry.leave or not entry.rendering else [entry.rendering, *entry.variants]
        for language, terms in zip(self._written, ([entry.term], renderings), strict=True):
            if terms:
                yield f"  <{tags.language} xml:lang={quoteattr(language)}>"
                for index, term in enumerate(terms):
                    status = self._status("admitted" if index else "preferred") if len(terms) > 1 else ""
                    yield f"    <{tags.term}><term>{escape(tidy(term))}</term>{status}</{tags.term}>"
                yield f"  </{tags.language}>"
        yield f"</{tags.concept}>"

    def _status(self, status: str) -> str:
        # The DCT style spells this in a namespace that the file may not declare. The order says as much.
        if self._root.get("style") == "dct":
            return ""
        return f'<termNote type="administrativeStatus">{status}Term-admn-sts</termNote>'
