"""HTML and XHTML: the text between block boundaries is a segment."""

import re
from collections.abc import Iterator
from html import unescape
from html.parser import HTMLParser

from termsteady.errors import TermsteadyError
from termsteady.files import Decoded
from termsteady.formats.headers import page_language
from termsteady.formats.part import Input, Part
from termsteady.formats.runs import (
    OPAQUE_RUN,
    Kind,
    Passage,
    Run,
    escape_markup,
    frozen,
    has_prose,
    passage,
    scan,
)
from termsteady.formats.tree import Element, decode_xml, open_element, parse_xml


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = _names(
    "address article aside blockquote body br caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol option p pre section "
    "summary table td th title tr ul"
)
_UNSEEN = _names("script style template rt rp rtc case")  # `case` is epub:switch's unused branch.
CODE = _names("code kbd samp var tt pre textarea math svg")
_OPAQUE = CODE | _names("img input embed object iframe audio video")
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
# Elements whose end tag may be left out: a sibling ends them, but not from inside a nested container.
_ENDED_BY = {
    name: _names(group)
    for group in ("p", "li", "dt dd", "td th", "tr", "option", "rb rt rp", "a")
    for name in group.split()
}
_CONTAINERS = _names("ul ol dl table select ruby blockquote")
_NOTE_MARK = re.compile(r"\W*+(?:[注※]?\d++)?\W*+")
_PAGE_NUMBER = re.compile(r"\W*+(?:\d++|[ivxlc]++)?\W*+")
_REFERENCE = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9A-Fa-f]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});?")
_DECLARED = re.compile(rb"""<meta[^<>]{0,200}charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
# Browsers read these labels as their supersets, and pages rely on it.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932"}


def read(given: Input) -> Part:
    if given.path.suffix.lower() == ".xhtml":
        origin = decode_xml(given.data, str(given.path), given.encoding)
        root = parse_xml(origin)
    else:
        match = _DECLARED.search(given.data, 0, 4096)
        label = match[1].decode().lower() if match else ""
        origin = given.decoded(_SUPERSETS.get(label, label))
        root = parse_html(origin.text, origin.name)
    return Part(html_passages(origin, root), language_places=page_language(origin))


def html_passages(origin: Decoded, root: Element, prefix: str = "") -> list[Passage]:
    return [
        passage(origin, runs, f"{prefix}paragraph {number}")
        for number, runs in enumerate(paragraphs(root), 1)
    ]


def paragraphs(root: Element) -> Iterator[list[Run]]:
    found: list[list[Run]] = [[]]
    _collect(root, found, fixed=False)
    return filter(has_prose, found)


def _collect(element: Element, found: list[list[Run]], *, fixed: bool) -> None:
    name = element.name.lower()
    roles = f"{element.get('type')} {element.get('role')}"
    if name in _UNSEEN or ("pagebreak" in roles and _PAGE_NUMBER.fullmatch(element.text())):
        return
    if name in _BLOCKS:
        found.append([])
    if name in _OPAQUE or "noteref" in roles or _is_note_mark(element, found[-1]):
        found[-1].append(element.opaque() if name in _OPAQUE else OPAQUE_RUN)
    else:
        protected = fixed or element.get("translate") == "no" or "notranslate" in element.get("class")
        runs, first = found[-1], len(found[-1])
        fixed = protected or name == "ruby"
        for child in element.children:
            if isinstance(child, Element):
                _collect(child, found, fixed=fixed)
            else:
                found[-1] += frozen([child]) if fixed else [child]
        if name == "ruby" and not protected and runs is found[-1]:
            # A translation replaces the whole element: the reading belongs to the source's words.
            start, end = element.outer
            runs[first:] = [
                run if run.kind is Kind.BREAK else run._replace(start=start, end=end, escape=escape_markup)
                for run in runs[first:]
            ]
    if name in _BLOCKS:
        found.append([])


def _is_note_mark(element: Element, before: list[Run]) -> bool:
    """The number of a footnote or a verse would otherwise join the word before it: Mirra4."""
    if element.name not in ("a", "sup", "sub", "span"):
        return False
    text = element.text().strip()
    if element.name == "span":
        letter = before[-1].text[-1:] if before else ""
        return text.isdecimal() and (letter.islower() or letter.isupper())
    raised_link = {element.name, *(child.name for child in element.elements())} >= {"a", "sup"}
    return bool(text and (_NOTE_MARK.fullmatch(text) or (raised_link and len(text) <= 4)))


def _meaning(match: re.Match[str]) -> str | Run:
    text = unescape(match[0])
    return Run(text, *match.span(), escape=escape_markup) if text == match[0] else text


def parse_html(text: str, name: str) -> Element:
    builder = _Builder(text, name)
    # What follows the last > holds no tag, and html.parser takes quadratic time to find that out.
    end = text.rfind(">") + 1
    try:
        builder.feed(text[:end])
        builder.close()
    except AssertionError as error:  # How html.parser reports a broken `<![`.
        raise TermsteadyError(
            f"{name}, line {builder.getpos()[0]}: malformed HTML ({error}). Correct it there."
        ) from None
    builder.end_text(end)
    builder.text_start = end
    builder.end_text(len(text))
    return builder.stack[0]


class _Builder(HTMLParser):
    def __init__(self, text: str, name: str) -> None:
        super().__init__()
        self.text, self.name = text, name
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self.stack = [Element("", {})]
        self.text_start: int | None = None

    def position(self) -> int:
        line, column = self.getpos()
        return self.line_starts[line - 1] + column

    def handle_data(self, data: str) -> None:
        # `data` has lost its references, so the text is taken from the file once its end is known.
        if self.text_start is None:
            self.text_start = self.position()

    def end_text(self, end: int) -> None:
        if self.text_start is not None:
            runs = scan(self.text, self.text_start, end, _REFERENCE, _meaning, escape_markup)
            self.stack[-1].children += runs
            self.text_start = None

    def handle_comment(self, data: str) -> None:
        self.end_text(self.position())

    def handle_decl(self, decl: str) -> None:
        self.end_text(self.position())

    handle_pi = unknown_decl = handle_comment

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.end_text(self.position())
        if tag in _ENDED_BY:
            self.end_element(_ENDED_BY[tag], _CONTAINERS)
        start = self.position()
        end = start + len(self.get_starttag_text() or "") * (tag in _VOID)
        element = Element(tag, {key: value or "" for key, value in attrs}, outer=(start, end))
        # Old pages open a font on every line and close none.
        if tag in _VOID or tag == "font":
            self.stack[-1].children.append(element)
        else:
            open_element(self.stack, element, self.name, self.getpos()[0])

    def handle_endtag(self, tag: str) -> None:
        self.end_text(self.position())
        if (last := self.stack[-1]).tag == tag:
            last.outer = last.outer[0], self.text.index(">", self.position()) + 1
        if not self.end_element(frozenset([tag]), frozenset()) and tag in _BLOCKS:
            self.stack[-1].children.append(Element("br", {}))

    def end_element(self, tags: frozenset[str], barriers: frozenset[str]) -> bool:
        for depth in range(len(self.stack) - 1, 0, -1):
            if self.stack[depth].tag in tags:
                del self.stack[depth:]
                return True
            if self.stack[depth].tag in barriers:
                break
        return False
