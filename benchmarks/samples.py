"""Writes pairs of Chinese and English lines in every format that `repair` reads."""

import json
import zipfile
from collections.abc import Callable
from html import escape
from pathlib import Path

Lines = list[str]

CHAPTER_LINES = 40
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_DOCUMENT = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"


def text(path: Path, lines: Lines) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def _chapters(lines: Lines, size: int) -> list[Lines]:
    return [lines[start : start + size] for start in range(0, len(lines), size)]


def _folder(path: Path, lines: Lines) -> None:
    path.mkdir()
    for number, chapter in enumerate(_chapters(lines, 3)):
        text(path / f"{number}.txt", chapter)


def _page(lines: Lines) -> str:
    return "<html><body>" + "".join(f"<p>{escape(line)}</p>\n" for line in lines) + "</body></html>"


def _zip(path: Path, members: dict[str, str]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def _epub(path: Path, lines: Lines) -> None:
    pages = {f"c{n}.xhtml": _page(chapter) for n, chapter in enumerate(_chapters(lines, CHAPTER_LINES))}
    items = "".join(f'<item id="{name}" href="{name}" media-type="application/xhtml+xml"/>' for name in pages)
    spine = "".join(f'<itemref idref="{name}"/>' for name in pages)
    frame = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
        "book.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
    }
    _zip(path, frame | pages)


def _docx(path: Path, lines: Lines) -> None:
    body = "".join(f"<w:p><w:r><w:t>{escape(line)}</w:t></w:r></w:p>" for line in lines)
    relation = f'<Relationship Type="{_DOCUMENT}" Target="/word/document.xml"/>'
    members = {
        "_rels/.rels": f"<Relationships>{relation}</Relationships>",
        "word/document.xml": f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>',
    }
    _zip(path, members)


def _cues(head: str, cue: str, fraction: str) -> Callable[[Path, Lines], None]:
    def clock(seconds: int) -> str:
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"

    return lambda path, lines: text(
        path,
        [head, *(cue.format(n, clock(4 * n), clock(4 * n + 3), line) for n, line in enumerate(lines, 1))],
    )


_MONOLINGUAL: dict[str, Callable[[Path, Lines], None]] = {
    "txt": text,
    "folder": _folder,
    "md": lambda path, lines: text(path, [f"{line}\n" for line in lines]),
    "html": lambda path, lines: text(path, [_page(lines)]),
    "epub": _epub,
    "docx": _docx,
    "srt": _cues("", "{}\n{} --> {}\n{}\n", ",000"),
    "vtt": _cues("WEBVTT\n", "{}\n{} --> {}\n{}\n", ".000"),
    "ass": _cues("[Events]\nFormat: Layer, Start, End, Text", "Dialogue: 0,{1},{2},{3}", ".00"),
}
# What opens the file, each unit, what closes the file, and how text is quoted.
_BILINGUAL: dict[str, tuple[str, str, str, Callable[[str], str]]] = {
    "xlf": (
        '<xliff version="1.2"><file source-language="zh" target-language="en"><body>',
        '<trans-unit id="{}"><source>{}</source><target>{}</target></trans-unit>',
        "</body></file></xliff>",
        escape,
    ),
    "tmx": (
        '<tmx version="1.4"><header srclang="zh"/><body>',
        '<tu tuid="{}"><tuv xml:lang="zh"><seg>{}</seg></tuv><tuv xml:lang="en"><seg>{}</seg></tuv></tu>',
        "</body></tmx>",
        escape,
    ),
    "po": ("", 'msgctxt "{}"\nmsgid {}\nmsgstr {}\n', "", lambda line: json.dumps(line, ensure_ascii=False)),
}
FORMATS = [*_MONOLINGUAL, *_BILINGUAL]


def write(folder: Path, kind: str, source: Lines, target: Lines) -> list[Path]:
    """The source and the translation, or the one file that holds both."""
    if kind in _BILINGUAL:
        head, unit, tail, quote = _BILINGUAL[kind]
        units = (unit.format(n, *map(quote, pair)) for n, pair in enumerate(zip(source, target, strict=True)))
        text(path := folder / f"both.{kind}", [head, *units, tail])
        return [path]
    paths = [folder / f"{code}.{kind}" for code in ("zh", "en")]
    for path, lines in zip(paths, (source, target), strict=True):
        _MONOLINGUAL[kind](path, lines)
    return paths
