"""Cuts segments into pieces, and packs pieces into the paragraphs that an engine is given."""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from termsteady.align.units import Side
from termsteady.languages import Language
from termsteady.languages.sentences import ends_clause, has_letters, sentence_spans, stripped
from termsteady.packing import PARAGRAPH_CHARACTERS, pack
from termsteady.translate.options import Unit

_DOCUMENT = 16  # paragraphs: a whole book in one request could not be resumed, and no model reads that far
_LONG_SENTENCE = 200  # letters
_FRESH_START = 8  # paragraphs, on average, between places where one starts whatever came before


class Piece(NamedTuple):
    """A segment, or some of the sentences of a long one."""

    segment: int
    start: int
    text: str

    def cut(self, start: int, end: int) -> "Piece":
        start, end = stripped(self.text, start, end)
        return Piece(self.segment, self.start + start, self.text[start:end])

    def sentences(self, language: Language) -> list["Piece"]:
        return [self.cut(*span) for span in sentence_spans(self.text, language)]


def letters(language: Language) -> int:
    """About how many letters of an alphabet one character is worth."""
    return Side((), language).letters


def default_characters(language: Language) -> int:
    return PARAGRAPH_CHARACTERS * 3 // letters(language)


def paragraphs(
    segments: Sequence[Piece], language: Language, unit: Unit, limit: int, *, marks_ends: bool
) -> Iterator[list[Piece]]:
    """The paragraphs of one document. `marks_ends` says that the engine sees where each piece ends."""
    segments = [segment.cut(0, len(segment.text)) for segment in segments if has_letters(segment.text)]
    if unit == "paragraph":
        pieces = [piece for segment in segments for piece in _fitting(segment, language, limit)]
    else:
        pieces = [piece for segment in segments for piece in segment.sentences(language)]
        limit *= _DOCUMENT * (unit == "document")
    for stretch in _stretches(pieces, limit, marks_ends or unit == "document"):
        yield from pack(stretch, _size, limit)


def _size(piece: Piece) -> int:
    return len(piece.text)


def _fitting(segment: Piece, language: Language, limit: int) -> Iterator[Piece]:
    for run in pack(segment.sentences(language), _size, limit) if _size(segment) > limit else [[segment]]:
        yield segment.cut(run[0].start - segment.start, run[-1].start + _size(run[-1]) - segment.start)


def _stretches(pieces: list[Piece], limit: int, marks_ends: bool) -> Iterator[list[Piece]]:
    stretch: list[Piece] = []
    for piece in pieces:
        # With greedy packing alone, one longer line could shift, and so cost again, every later paragraph.
        fresh = zlib.crc32(piece.text.encode(errors="replace")) / 2**32 * _FRESH_START * limit < _size(piece)
        if stretch and (fresh or (not marks_ends and _would_run_on(stretch[-1].text, piece.text))):
            yield stretch
            stretch = []
        stretch.append(piece)
    yield stretch


def _would_run_on(text: str, following: str) -> bool:
    """Joined by a space, a heading or a menu item would read as the start of the next sentence."""
    return not ends_clause(text) and next(filter(str.isalpha, following), "").isupper()


def is_long(sentence: str, language: Language) -> bool:
    """Whether its halves would still make sense."""
    return len(sentence) * letters(language) > _LONG_SENTENCE


def halves(piece: Piece, language: Language) -> list[Piece]:
    """Cuts a sentence near its middle, at the end of a clause if there is one."""
    middle = len(piece.text) / 2
    starts = [word.start for word in language.split(piece.text)[1:] if word.text.isalpha()] or [int(middle)]
    cut = min(
        starts, key=lambda start: abs(start - middle) + middle / 2 * (not ends_clause(piece.text, start))
    )
    return [piece.cut(0, cut), piece.cut(cut, len(piece.text))]
