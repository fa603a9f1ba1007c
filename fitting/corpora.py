"""Reads parallel sets and links their words, keeping the links on disk between runs.

A set is a folder NAME.SOURCE-TARGET with source.txt, ref.A.txt, docs.txt and systems/*.txt, or their .xz.
"""

import functools
import lzma
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from termsteady.align.blocks import Block, link_blocks
from termsteady.align.encoder import Encoder
from termsteady.cache import cache_folder
from termsteady.consistency.faults import silence_faults
from termsteady.consistency.guesses import Guesser
from termsteady.consistency.linked import Linked
from termsteady.consistency.selection import chains_to_check
from termsteady.document import document_ranges
from termsteady.languages import language
from termsteady.languages.text import Text

_CACHE_LIMIT = 8 << 30  # bytes


@dataclass(frozen=True)
class Document:
    corpus: str
    number: int
    languages: tuple[str, str]
    source: list[str]
    reference: list[str]
    systems: dict[str, list[str]]

    def reversed(self) -> "Document":
        return Document(self.corpus, self.number, self.languages[::-1], self.reference, self.source, {})

    def texts(self, translation: list[str]) -> tuple[Text, Text]:
        return Text(self.source, language(self.languages[0])), Text(translation, language(self.languages[1]))


def lines(path: Path) -> list[str]:
    data = path.read_bytes() if path.exists() else lzma.decompress(path.with_suffix(".txt.xz").read_bytes())
    return data.decode().removesuffix("\n").split("\n")


def documents(folder: Path) -> Iterator[Document]:
    source_language, target_language = folder.suffix[1:].split("-")
    source, reference = lines(folder / "source.txt"), lines(folder / "ref.A.txt")
    systems = {path.stem: lines(path) for path in sorted(folder.glob("systems/*.txt"))}
    for number, (_, rows) in enumerate(document_ranges(lines(folder / "docs.txt"))):
        part = slice(rows.start, rows.stop)
        translations = {name: text[part] for name, text in systems.items()}
        languages = (source_language, target_language)
        yield Document(folder.name, number, languages, source[part], reference[part], translations)


@functools.cache
def _encoder() -> Encoder:
    return Encoder().with_cache(cache_folder() / "fitting.sqlite", _CACHE_LIMIT)


def links(source: Text, target: Text) -> Iterator[Block]:
    pairs = ((source.words(segment), target.words(segment)) for segment in range(len(source.segments)))
    return link_blocks(_encoder(), pairs, source.language, target.language)


def linked(document: Document, translation: list[str]) -> Linked:
    """The document as the chooser gets it."""
    source, target = document.texts(translation)
    result = Linked(source, target, chains_to_check(source))
    Guesser(result).read(links(source, target))
    silence_faults(result)
    return result
