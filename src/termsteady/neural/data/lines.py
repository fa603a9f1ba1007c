"""One line of a parallel corpus."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from termsteady.languages import Language


class Line(NamedTuple):
    document: str
    source: str
    target: str
    draft: str = ""


def joined(lines: Sequence[Line], source: Language, target: Language) -> Line:
    def join(texts: Iterable[str], language: Language) -> str:
        return (" " * language.spaced).join(filter(None, texts))

    documents, sources, targets, drafts = zip(*lines, strict=True)
    return Line(documents[0], join(sources, source), join(targets, target), join(drafts, target))
