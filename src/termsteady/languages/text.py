"""One side of a document, split into words, with what is known about each word."""

import functools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from termsteady.languages.base import Language

# After any of these a capital letter says nothing about a word.
_OPENERS = frozenset(".!?…:\"“‘«„»'([—–-#*>•|¿¡。！？：\ufffc")
_NAME_JOINERS = frozenset("-‐·・•‧.&")
_LATE_CAPITAL = regex.compile(r"\p{Ll}{1,2}['’]?\p{Lu}")
_RARE = 4.0  # Zipf frequency below which a word seen only at sentence starts is more likely a name
_NOUN_DOUBT = 0.5  # what a capital is worth where every noun has one


Span = tuple[int, int]


class Lexeme(NamedTuple):
    """What holds for a word wherever it stands."""

    text: str
    normalized: str
    key: str  # see Language.key
    name_stem: str
    sound: str
    frequency: float
    letters: bool
    capital: bool
    cased: bool
    script: str  # of its first letter
    joiner: bool  # punctuation that may stand inside a name


@functools.lru_cache(maxsize=1 << 18)
def _lexeme(language: Language, word: str) -> Lexeme:
    return Lexeme(
        word,
        language.normalized(word),
        language.key(word),
        language.name_stem(word),
        language.sound(word),
        language.frequency(word),
        any(map(str.isalpha, word)),
        word[0].isupper() or bool(_LATE_CAPITAL.match(word)),  # iPhone, d'Artagnan
        word.lower() != word.upper(),
        _script(language, word),
        word in _NAME_JOINERS,
    )


def _script(language: Language, word: str) -> str:
    script = unicodedata.name(unicodedata.normalize("NFKC", word)[0], "").partition(" ")[0]
    native = ("IDEOGRAPHIC", "HIRAGANA", "KATAKANA") if language.code == "ja" else "IDEOGRAPHIC"
    return "CJK" if script.startswith(native) else script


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
        self.proper = self._weigh_capitals(tagged)
        """How surely each word is part of a name, from 0 to 1."""
        self.content = [
            # "Will" and "An" can be names; "I" is not one.
            bool(lexeme.key) or (proper > _NOUN_DOUBT and lexeme.cased and len(lexeme.text) > 1)
            for lexeme, proper in zip(self.lexemes, self.proper, strict=True)
        ]
        self.keys = [self._key(word) for word in range(len(self.lexemes))]
        """What each word is compared by; empty for one that does not count."""
        self._found: dict[str, list[Span]] = {}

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

    def find(self, key: str) -> list[Span]:
        """Every place that has this key. Without spaces, a match may begin or end inside its outer words."""
        if key not in self._found:
            units, words, index = self._search_index
            wanted = key.split(" ") if self.language.spaced else list(key)
            size = len(wanted)
            matches = (at for at in index.get(tuple(wanted[:2]), ()) if units[at : at + size] == wanted)
            spans = ((words[at], words[at + size - 1] + 1) for at in matches)
            self._found[key] = [(a, b) for a, b in spans if self.segment_of[a] == self.segment_of[b - 1]]
        return self._found[key]

    @functools.cached_property
    def _search_index(self) -> tuple[list[str], list[int], dict[tuple[str, ...], list[int]]]:
        """The text as keys or characters, each one's word, and where each one and each pair stands."""
        units: list[str] = []
        words: list[int] = []
        for word, key in enumerate(self.keys):
            for unit in (key,) if key and self.language.spaced else key:
                units.append(unit)
                words.append(word)
        index: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for at, pair in enumerate(pairwise([*units, ""])):
            index[pair[:1]].append(at)
            index[pair].append(at)
        return units, words, index

    def touches_previous(self, word: int) -> bool:
        """Whether the word follows another of its segment with no space between."""
        return (
            0 < word < len(self.starts)
            and self.segment_of[word] == self.segment_of[word - 1]
            and self.starts[word] == self.offsets(word - 1, word)[1]
        )

    def is_foreign(self, start: int, end: int) -> bool:
        """Whether the span has letters of another script than the text's own."""
        return any(lexeme.letters and lexeme.script != self.script for lexeme in self.lexemes[start:end])

    @functools.cached_property
    def script(self) -> str:
        if self.language.code in ("zh", "ja"):
            return "CJK"
        scripts = Counter(lexeme.script for lexeme in self.lexemes if lexeme.letters)
        return max(scripts, key=scripts.__getitem__, default="")

    def properness(self, start: int, end: int) -> float:
        """How surely the span is a name."""
        words = [word for word in range(start, end) if self.content[word] or self.proper[word]]
        return sum(self.proper[word] for word in words) / max(len(words), 1)

    @functools.cached_property
    def has_capitals(self) -> bool:
        return any(lexeme.capital and lexeme.script == self.script for lexeme in self.lexemes)

    def cuts_word(self, start: int, end: int) -> bool:
        """Whether the span begins or ends inside what the splitter took for one word."""
        return any(self.glued[start : start + 1] + self.glued[end : end + 1])

    def cuts_foreign_run(self, start: int, end: int) -> bool:
        """Whether the span is only a part of a run of words or characters in another script."""
        segment = self.segment_of[start]
        for edge, step in ((start, -1), (end - 1, 1)):
            beside = [
                w
                for w in (edge + step, edge + 2 * step)
                if self.firsts[segment] <= w < self.firsts[segment + 1]
            ]
            if beside and self.lexemes[beside[0]].normalized in ("'", "&", "-", "."):
                del beside[0]
            if beside and self.is_foreign(edge, edge + 1) and self.is_foreign(beside[0], beside[0] + 1):
                return True
        return False

    def joins_syllables(self, word: int) -> bool:
        """Whether the word is the hyphen inside a name such as Xi-feng, unlike that of Paris-based."""
        if not (
            self.lexemes[word].joiner and self.touches_previous(word) and self.touches_previous(word + 1)
        ):
            return False
        first, second = self.lexemes[word - 1], self.lexemes[word + 1]
        syllable = len(second.text) < 4 or second.frequency < _RARE
        return self.lexemes[word].text in "-‐" and first.capital and second.text.islower() and syllable

    def opens_sentence(self, word: int) -> bool:
        return word == self.firsts[self.segment_of[word]] or self.lexemes[word - 1].text in _OPENERS

    def name_beside(self, start: int, end: int) -> float:
        """How surely the span is only a part of a longer name."""
        segment = self.segment_of[start]
        beside = (
            word for word in (start - 1, end) if self.firsts[segment] <= word < self.firsts[segment + 1]
        )
        return max((self.proper[word] for word in beside), default=0.0)

    def _key(self, word: int) -> str:
        lexeme = self.lexemes[word]
        if not self.language.spaced:  # any character may be part of a name
            return lexeme.normalized
        if self.content[word]:
            return lexeme.name_stem if self.proper[word] >= _NOUN_DOUBT else lexeme.key
        return lexeme.text if lexeme.text.isdigit() or lexeme.joiner else ""

    def _weigh_capitals(self, tagged: list[bool]) -> list[float]:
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
        """Where a capital marks a name: not at the start of a sentence, in a heading or in a shout."""
        telling: list[bool] = []
        for first, end in pairwise(self.firsts):
            lexemes = self.lexemes[first:end]
            content = [lexeme.capital for lexeme in lexemes if lexeme.cased and lexeme.key]
            heading = self.language.spaced and len(content) > 3 and all(content)
            previous = "." if self.language.spaced else ""
            for lexeme in lexemes:
                shouted = self.language.spaced and len(lexeme.text) > 1 and lexeme.text.isupper()
                telling.append(not heading and not shouted and previous not in _OPENERS)
                if lexeme.text not in "”’)]":  # a closing mark does not end or begin anything
                    previous = lexeme.text
        return telling
