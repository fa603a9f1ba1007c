"""One side of a document, split into words, with what is known about each word."""

import functools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from termsteady.languages.base import Language

# After any of these a capital letter says nothing about a word.
_OPENERS = frozenset(".!?…:\"“‘«„»'([—–-#*>•|¿¡。！？：\ufffc")
_NAME_JOINERS = frozenset("-‐·・•‧.&")
_RARE = 4.0  # Zipf frequency below which a word seen only at sentence starts is more likely a name
_NOUN_DOUBT = 0.5  # what a capital is worth where every noun has one


class Lexeme(NamedTuple):
    """What holds for a word wherever it stands."""

    text: str
    normalized: str
    key: str  # see Language.key
    name_stem: str
    frequency: float
    letters: bool
    capital: bool
    cased: bool
    joiner: bool  # punctuation that may stand inside a name


@functools.lru_cache(maxsize=1 << 18)
def _lexeme(language: Language, word: str) -> Lexeme:
    return Lexeme(
        word,
        language.normalized(word),
        language.key(word),
        language.name_stem(word),
        language.frequency(word),
        any(map(str.isalpha, word)),
        word[0].isupper() or bool(regex.match(r"\p{Ll}{1,2}['’]?\p{Lu}", word)),  # iPhone, d'Artagnan
        word.lower() != word.upper(),
        word in _NAME_JOINERS,
    )


class Text:
    """Words are numbered through the whole document; a span is a pair of such numbers, the end excluded.

    A word that the splitter only guessed is cut into its characters, so that a name can be found inside it.
    """

    def __init__(self, segments: Sequence[str], language: Language) -> None:
        self.segments, self.language = segments, language
        self.lexemes: list[Lexeme] = []
        self.starts: list[int] = []  # each word's offset in its segment
        self.segment_of: list[int] = []
        self.firsts = [0]  # each segment's first word, then the number of words
        self.glued: list[bool] = []  # the splitter took this word and the one before it for one
        tagged: list[bool] = []
        for index, segment in enumerate(segments):
            for word, start, tagged_name, guessed in language.split(segment):
                for offset, part in enumerate(word if guessed else (word,)):
                    self.lexemes.append(_lexeme(language, part))
                    self.starts.append(start + offset)
                    self.glued.append(offset > 0)
                    tagged.append(tagged_name)
            self.segment_of += [index] * (len(self.lexemes) - self.firsts[-1])
            self.firsts.append(len(self.lexemes))
        self.proper = self._properness(tagged)
        """How surely each word is part of a name, from 0 to 1."""
        self.content = [
            # "Will" and "An" can be names; "I" is not one.
            bool(lexeme.key) or (proper > _NOUN_DOUBT and lexeme.cased and len(lexeme.text) > 1)
            for lexeme, proper in zip(self.lexemes, self.proper, strict=True)
        ]
        self.keys = [self._key(word) for word in range(len(self.lexemes))]
        """What each word is compared by; empty for one that does not count."""

    def words(self, segment: int) -> list[str]:
        return [lexeme.text for lexeme in self.lexemes[self.firsts[segment] : self.firsts[segment + 1]]]

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.starts[end - 1] + len(self.lexemes[end - 1].text)

    def surface(self, start: int, end: int) -> str:
        left, right = self.offsets(start, end)
        return self.segments[self.segment_of[start]][left:right]

    def key(self, start: int, end: int) -> str:
        """What a span is compared by: inflected forms have one key."""
        return (" " if self.language.spaced else "").join(filter(None, self.keys[start:end]))

    def touches_previous(self, word: int) -> bool:
        """Whether the word follows another of its segment with no space between."""
        return (
            0 < word < len(self.starts)
            and self.segment_of[word] == self.segment_of[word - 1]
            and self.starts[word] == self.offsets(word - 1, word)[1]
        )

    def column(self, field: str) -> np.ndarray:
        """[words]: one numeric field of every word's lexeme."""
        index = Lexeme._fields.index(field)
        return np.array([lexeme[index] for lexeme in self.lexemes], np.float32)

    def _key(self, word: int) -> str:
        lexeme = self.lexemes[word]
        if not self.language.spaced:  # any character may be part of a name
            return lexeme.normalized
        if self.content[word]:
            return lexeme.name_stem if self.proper[word] >= _NOUN_DOUBT else lexeme.key
        return lexeme.text if lexeme.text.isdigit() or lexeme.joiner else ""

    def _properness(self, tagged: list[bool]) -> list[float]:
        telling = self._telling_places()
        capitals: Counter[str] = Counter()
        small: Counter[str] = Counter()
        for lexeme, tells in zip(self.lexemes, telling, strict=True):
            if lexeme.cased and not lexeme.capital:
                small[lexeme.normalized] += 1
            elif lexeme.capital and tells:
                capitals[lexeme.normalized] += 1
        worth = _NOUN_DOUBT if self.language.capitalises_nouns else 1.0
        proper = []
        for lexeme, tells, tagged_name in zip(self.lexemes, telling, tagged, strict=True):
            if not lexeme.capital:
                proper.append(float(tagged_name))
            elif tells:
                proper.append(worth)
            elif seen := capitals[lexeme.normalized]:
                share = seen / (seen + small[lexeme.normalized])
                proper.append(worth * share * (1 if lexeme.key or seen > 2 else 0.4))
            else:
                rare = lexeme.frequency < _RARE and bool(lexeme.key) and not small[lexeme.normalized]
                proper.append(worth * 0.7 * rare if worth == 1 else worth * rare)
        return proper

    def _telling_places(self) -> list[bool]:
        """Where a capital marks a name: not at the start of a sentence, nor in a heading."""
        telling: list[bool] = []
        for first, end in zip(self.firsts, self.firsts[1:], strict=False):
            lexemes = self.lexemes[first:end]
            content = [lexeme.capital for lexeme in lexemes if lexeme.cased and lexeme.key]
            heading = self.language.spaced and len(content) > 3 and all(content)
            previous = "." if self.language.spaced else ""
            for lexeme in lexemes:
                telling.append(not heading and previous not in _OPENERS)
                if lexeme.text not in "”’)]":  # a closing mark does not end or begin anything
                    previous = lexeme.text
        return telling
