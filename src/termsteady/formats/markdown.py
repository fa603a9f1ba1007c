"""Markdown (CommonMark, with tables, footnotes and front matter): paragraphs, headings and cells."""

import re
from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.token import Token

from termsteady.files import LINE_END, line_spans
from termsteady.formats.html import paragraphs, parse_html
from termsteady.formats.markdown_inline import inline_runs
from termsteady.formats.part import Input, Part
from termsteady.formats.runs import Run, has_prose, passage
from termsteady.formats.tree import MAX_DEPTH, too_deep

# The first key tells it from a story that opens with a rule.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*[\r\n]+[\w-]+[ \t]*[:=].*?[\r\n](?:\1|\.\.\.)[ \t]*(?![^\r\n])", re.S
)
_CELL = re.compile(r"(?:[^|\\]++|\\.?)++")


def read(given: Input) -> Part:
    origin = given.decoded()
    text, lines = origin.text, list(line_spans(origin.text))
    body = text
    if front := _FRONT_MATTER.match(text):
        body = "\n" * len(LINE_END.findall(front[0])) + text[front.end() :]
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 2}).enable("table").disable("inline")
    environment: dict[str, dict[str, object]] = {}
    tokens = parser.parse(body, environment)

    def runs_of(content: str, start: int) -> list[Run]:
        return _shifted(inline_runs(content, start, environment.get("references", {})), start)

    passages = []
    in_row = False
    for token in tokens:
        in_row = token.type == "tr_open" or (in_row and token.type != "tr_close")
        if token.map is None:
            continue
        number, own = token.map[0] + 1, lines[token.map[0] : token.map[1]]
        found: Iterable[list[Run]] = ()
        if token.level >= MAX_DEPTH:  # markdown-it would silently drop what lies deeper.
            raise too_deep(origin.name, number)
        if token.type == "tr_open":
            start, end = own[0]
            start = end - len(text[start:end].lstrip("> \t"))
            found = [runs_of(cell[0], cell.start()) for cell in _CELL.finditer(text, start, end)]
        elif token.type == "inline" and not in_row:
            found = [runs_of(*_content(text, own, token))]
        elif token.type == "html_block":
            content, start = _content(text, own, token)
            found = [_shifted(runs, start) for runs in paragraphs(parse_html(content, origin.name))]
        passages += [passage(origin, runs, f"line {number}") for runs in found if has_prose(runs)]
    return Part(passages)


def _content(text: str, lines: list[tuple[int, int]], token: Token) -> tuple[str, int]:
    """The block as it lies in the file, with quote and list marks blanked out, and where that starts."""
    rows = [row.strip() for row in token.content.split("\n") if row.strip()]
    filled = [(start, end) for start, end in lines if text[start:end].strip()]
    pieces: list[str] = []
    position = lines[0][0]
    for start, end in filled:
        if len(pieces) < len(rows) and (at := text.rfind(row := rows[len(pieces)], start, end)) >= 0:
            pieces.append(re.sub(r"[^\r\n]", " ", text[position:at]) + row)
            position = at + len(row)
    return "".join(pieces), lines[0][0]


def _shifted(runs: Iterable[Run], offset: int) -> list[Run]:
    return [run._replace(start=run.start + offset, end=run.end + offset) for run in runs]
