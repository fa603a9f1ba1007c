"""Reads parallel sets and links their words, keeping the links on disk between runs.

A set is a folder NAME.SOURCE-TARGET with source.txt, ref.A.txt, docs.txt and systems/*.txt, or their .xz.
"""

import dataclasses
import functools
import hashlib
import lzma
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from termsteady.align.encoder import Encoder
from termsteady.align.store import cache_folder
from termsteady.align.words import Links, link_words
from termsteady.consistency.faults import silence_faults
from termsteady.consistency.guesses import SKETCH, Linked
from termsteady.consistency.selection import chains_to_check
from termsteady.document import document_ranges
from termsteady.files import write_atomically
from termsteady.languages import language
from termsteady.languages.text import Text

CACHE = cache_folder() / "fitting"
_ARRAYS = ("strength", "similarity", "source_vectors", "target_vectors")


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
    return Encoder()


def links(source: Text, target: Text) -> list[Links]:
    words = [[text.words(segment) for segment in range(len(text.segments))] for text in (source, target)]
    path = CACHE / hashlib.sha256(repr(words).encode()).hexdigest()
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        blocks = link_words(_encoder(), *words, source.language, target.language)
        write_atomically(path, pickle.dumps([_cast(block, np.float16) for block in blocks]))
    return [_cast(block, np.float32) for block in pickle.loads(path.read_bytes())]


def _cast(block: Links, kind: type) -> Links:
    arrays = {name: getattr(block, name)[:, : SKETCH if "vectors" in name else None] for name in _ARRAYS}
    return dataclasses.replace(block, **{name: array.astype(kind) for name, array in arrays.items()})


def linked(document: Document, translation: list[str]) -> Linked:
    """The document as the chooser gets it."""
    source, target = document.texts(translation)
    result = Linked(source, target, chains_to_check(source))
    result.read(links(source, target))
    silence_faults(result)
    return result
