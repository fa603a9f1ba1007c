"""Units, which the search pairs: whole lines, or the sentences of lines much longer than the other side's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from termsteady.arrays import Indices
from termsteady.languages import Language

# In lengths of the other side's typical line: a longer line is cut at the ends of its sentences, and
# a sentence that is longer still is cut between words.
_LONG_LINE, _LONG_SENTENCE = 2, 3
_UNIT_LETTERS = 120, 1200  # bounds on the latter
_CLOSERS = r"[\p{Pe}\p{Pf}\"']"
SENTENCE_END = regex.compile(rf"(?:[.!?…][\p{{Pi}}]?{_CLOSERS}*\s|[^\P{{STerm}}.!?]+{_CLOSERS}*)\K")


@dataclass(frozen=True, slots=True)
class Side:
    """The lines of a source or a translation."""

    texts: Sequence[str]  # stripped, so that a blank line is empty
    language: Language

    @property
    def letters(self) -> int:
        """About how many letters of an alphabet one character is worth."""
        return 3 if self.language.code in ("zh", "ja", "ko") else 1

    def filled(self, lines: range) -> list[int]:
        return [line for line in lines if self.texts[line]]

    def typical_letters(self) -> int:
        """The length of the line that a typical character is in."""
        lengths = np.sort([len(text) for text in self.texts])
        return self.letters * int(lengths[lengths.cumsum().searchsorted(lengths.sum() / 2)])


@dataclass(frozen=True, slots=True)
class Units:
    texts: list[str]
    language: Language
    lines: Indices  # [units], the line that each belongs to

    @classmethod
    def of(cls, side: Side, lines: list[int], other: Side) -> "Units":
        typical = other.typical_letters()
        longest = int(np.clip(_LONG_SENTENCE * typical, *_UNIT_LETTERS)) // side.letters
        long = min(_LONG_LINE * typical // side.letters, longest)
        units = [(line, text) for line in lines for text in _cut(side.texts[line], long, longest)]
        return cls([text for _, text in units], side.language, np.array([line for line, _ in units]))

    def of_lines(self, lines: list[int]) -> range:
        return range(int(self.lines.searchsorted(lines[0])), int(self.lines.searchsorted(lines[-1], "right")))


def _cut(text: str, long: int, longest: int) -> list[str]:
    if len(text) <= long:
        return [text]
    words = regex.compile(rf"(?s)\S.{{0,{longest}}}(?=\s|$)|\S.{{0,{longest}}}")
    return [part for sentence in SENTENCE_END.split(text) for part in words.findall(sentence)]
