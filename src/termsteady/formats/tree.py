"""XML as a tree whose text is runs. The usual trees forget where in the file their text came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.entities import html5
from xml.parsers import expat

from termsteady.document import OPAQUE
from termsteady.errors import TermsteadyError
from termsteady.files import Decoded, decode
from termsteady.formats.runs import (
    BREAK_RUN,
    OPAQUE_RUN,
    Kind,
    Patch,
    Run,
    escape_markup,
    fixed,
    text_of,
    without,
)

MAX_DEPTH = 200
"""Real documents nest a few dozen deep at most. The limit also lets the readers recurse."""

_DECLARED = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_START_TAG = re.compile(r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")


@dataclass(slots=True)
class Element:
    tag: str
    """With its prefix, as in the file."""
    attributes: dict[str, str]
    children: list["Element | Run"] = field(default_factory=list)
    outer: tuple[int, int] = (0, 0)
    """Where it lies in the file, with its tags. Empty if it is never closed."""
    inner: tuple[int, int] = (0, 0)
    """The same without its tags, in XML only."""

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2]

    def get(self, name: str, default: str = "") -> str:
        """An attribute, under any prefix."""
        if name in self.attributes:
            return self.attributes[name]
        return next((value for key, value in self.attributes.items() if key.endswith(f":{name}")), default)

    def elements(self, *names: str) -> list["Element"]:
        """The child elements: all, or those with one of these names."""
        return [c for c in self.children if isinstance(c, Element) and (not names or c.name in names)]

    def find(self, name: str) -> Iterator["Element"]:
        """The outermost descendants with this name."""
        for child in self.elements():
            if child.name == name:
                yield child
            else:
                yield from child.find(name)

    def runs(self) -> Iterator[Run]:
        for child in self.children:
            if isinstance(child, Run):
                yield child
            else:
                yield from child.runs()

    def text(self) -> str:
        return text_of(self.runs())

    def opaque(self) -> Run:
        return fixed(OPAQUE, *self.outer, escape_markup)


def open_element(stack: list[Element], element: Element, name: str, line: int) -> None:
    if len(stack) > MAX_DEPTH:
        raise too_deep(name, line)
    stack[-1].children.append(element)
    stack.append(element)


def too_deep(name: str, line: int) -> TermsteadyError:
    return TermsteadyError(
        f"{name}, line {line}: the markup nests more than {MAX_DEPTH} deep. "
        "Close what is left open, or export the file again."
    )


def _escape_cdata(patch: Patch) -> str | None:
    # CDATA has no escapes, and what tools put in it is mostly HTML, where these would become markup.
    return without("<>]", patch)


def decode_xml(data: bytes, name: str, encoding: str | None = None) -> Decoded:
    match = _DECLARED.match(data)
    return decode(data, name, encoding, match[1].decode() if match else "UTF-8")


def parse_xml(origin: Decoded) -> Element:
    """The root element. Nothing outside the file is ever fetched, and no entity expands to another."""
    return _Builder(origin).parse()


class _Builder:
    def __init__(self, origin: Decoded) -> None:
        self.origin = origin
        self.data = origin.text.encode()
        self.stack = [Element("", {})]
        self.entities: dict[str, str | None] = {}
        self.in_cdata = False
        self.byte = self.offset = 0
        self.parser = expat.ParserCreate("utf-8")

    def parse(self) -> Element:
        parser = self.parser
        parser.UseForeignDTD(True)  # XHTML's named characters then arrive as skipped entities.
        parser.DefaultHandler = lambda _: None  # Having one keeps expat from expanding entities in text.
        parser.StartElementHandler = self.start
        parser.EndElementHandler = self.end
        parser.CharacterDataHandler = self.characters
        parser.StartCdataSectionHandler = parser.EndCdataSectionHandler = self.toggle_cdata
        parser.EntityDeclHandler = lambda name, _, value, *rest: self.entities.setdefault(name, value)
        parser.SkippedEntityHandler = self.entity
        parser.ExternalEntityRefHandler = self.external_entity
        try:
            parser.Parse(self.data, True)
        except expat.ExpatError as error:
            raise self.malformed(expat.ErrorString(error.code)) from None
        finally:
            del self.parser  # It refers back to this object, which would keep the encoded text alive.
        return self.stack[0].elements()[0]

    def malformed(self, reason: str) -> TermsteadyError:
        return TermsteadyError(
            f"{self.origin.name}, line {self.parser.CurrentLineNumber}, column "
            f"{self.parser.CurrentColumnNumber + 1}: malformed XML ({reason}). "
            "Correct it there, or export the file again."
        )

    def position(self) -> int:
        """Expat counts bytes; runs count characters."""
        byte = self.parser.CurrentByteIndex
        self.offset += len(self.data[self.byte : byte].decode())
        self.byte = byte
        return self.offset

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        start_tag = _START_TAG.match(self.origin.text, self.position())
        assert start_tag
        element = Element(tag, attributes, outer=start_tag.span(), inner=(start_tag.end(), start_tag.end()))
        open_element(self.stack, element, self.origin.name, self.parser.CurrentLineNumber)

    def end(self, _: str) -> None:
        element, text = self.stack.pop(), self.origin.text
        if not text.endswith("/>", *element.outer):
            element.inner = element.inner[0], self.position()
            element.outer = element.outer[0], text.index(">", element.inner[1]) + 1

    def toggle_cdata(self) -> None:
        self.in_cdata = not self.in_cdata

    def characters(self, text: str) -> None:
        start = self.position()
        if text in ("\n", "\r"):
            run = BREAK_RUN
        elif self.origin.text[start] == "&" and not self.in_cdata:
            run = Run(text, start, self.origin.text.index(";", start) + 1, Kind.ESCAPED, escape_markup)
        else:
            run = Run(
                text, start, start + len(text), escape=_escape_cdata if self.in_cdata else escape_markup
            )
        self.stack[-1].children.append(run)

    def entity(self, name: str, is_parameter: bool) -> None:
        if is_parameter:
            return
        start, value = self.position(), self.entities.get(name)
        if value is not None and len(value) != 1:
            run = fixed(value) if re.fullmatch(r"[^<&]{1,100}", value) else OPAQUE_RUN
        elif character := value or html5.get(f"{name};"):
            run = Run(character, start, start + len(name) + 2, Kind.ESCAPED, escape_markup)
        else:
            raise self.malformed(f"&{name}; is not defined")
        self.stack[-1].children.append(run)

    def external_entity(self, *_: str | None) -> int:
        raise TermsteadyError(
            f"{self.origin.name}, line {self.parser.CurrentLineNumber}: the text refers to an external "
            "entity, and those are never loaded. Put its text in the file itself."
        )
