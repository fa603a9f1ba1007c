"""One side of a document, split into words, with what is known about each word."""

import functools
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from termsteady.arrays import Bools, Indices, numbered, numbering, ranges, scalars
from termsteady.languages.base import Language
from termsteady.packing import pack

# After any of these a capital letter says nothing about a word.
_OPENERS = frozenset(".!?…:\"“‘«„»'([—–-#*>•|¿¡。！？：\ufffc")
_NAME_JOINERS = frozenset("-‐·・•‧.&")
_LATE_CAPITAL = regex.compile(r"\p{Ll}{1,2}['’]?\p{Lu}")
_RARE = 4.0  # Zipf frequency below which a word seen only at sentence starts is more likely a name
_NOUN_DOUBT = 0.5  # what a capital is worth where every noun has one
_BLOCK_CHARACTERS = 1 << 20  # split at once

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
    plain = unicodedata.normalize("NFKC", word)
    script = unicodedata.name(next(filter(str.isalpha, plain), plain[0]), "").partition(" ")[0]
    native = ("IDEOGRAPHIC", "HIRAGANA", "KATAKANA") if language.code == "ja" else "IDEOGRAPHIC"
    return "CJK" if script.startswith(native) else script


class Text:
    """Words are numbered through the whole document; a span is a pair of such numbers, the end excluded.

    A word that the splitter only guessed is cut into its characters, so that a name can be found inside it.
    The sequences of numbers have an entry for each word, and `np.asarray` gives them as arrays.
    """

    def __init__(self, segments: Sequence[str], language: Language) -> None:
        self.segments, self.language = segments, language
        distinct = numbering()
        blocks = [
            _split(block, language, distinct) for block in [*pack(segments, len, _BLOCK_CHARACTERS)] or [[]]
        ]
        self._numbers, starts, counts, glued, tagged = map(np.concatenate, zip(*blocks, strict=True))
        self.vocabulary = [_lexeme(language, word) for word in distinct]
        self.lexemes: list[Lexeme] = [*map(self.vocabulary.__getitem__, scalars(self._numbers))]
        self.starts: Sequence[int] = scalars(starts.astype(np.int32))
        """Each word's offset in its segment."""
        self.segment_of: Sequence[int] = scalars(np.arange(len(segments)).repeat(counts))
        self.firsts: list[int] = [0, *counts.cumsum().tolist()]
        """Each segment's first word, then the number of words."""
        self.glued: Sequence[bool] = scalars(glued)
        """The splitter took this word and the one before it for one."""
        proper = self._weigh_capitals(tagged)
        self.proper: Sequence[float] = scalars(proper)
        """How surely each word is part of a name, from 0 to 1."""
        # "Will" and "An" can be names; "I" is not one.
        content = self.flags(lambda w: w.key) | (
            (proper > _NOUN_DOUBT) & self.flags(lambda w: w.cased and len(w.text) > 1)
        )
        self.content: Sequence[bool] = scalars(content)
        self.key_table, self.key_numbers = self._keys(content, proper)
        self.keys: list[str] = [*map(self.key_table.__getitem__, scalars(self.key_numbers))]
        """What each word is compared by; empty for one that does not count."""
        self._found: dict[str, list[Span]] = {}

    def column(self, value: Callable[[Lexeme], Any], kind: type = np.intp) -> NDArray[Any]:
        """[words]: a function of each word, which is called once for equal ones."""
        return np.fromiter(map(value, self.vocabulary), kind, len(self.vocabulary)).take(self._numbers)

    def flags(self, test: Callable[[Lexeme], object]) -> Bools:
        return self.column(lambda lexeme: bool(test(lexeme)), np.bool_)

    def words(self, segment: int) -> list[str]:
        return [lexeme.text for lexeme in self.lexemes[self.firsts[segment] : self.firsts[segment + 1]]]

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.starts[end - 1] + len(self.lexemes[end - 1].text)

    def surface(self, start: int, end: int) -> str:
        if end - start == 1:
            return self.lexemes[start].text
        left, right = self.offsets(start, end)
        return self.segments[self.segment_of[start]][left:right]

    def key(self, start: int, end: int) -> str:
        """What a span is compared by: inflected forms have one key."""
        if end - start == 1:
            return self.keys[start]
        return (" " if self.language.spaced else "").join(filter(None, self.keys[start:end]))

    def find(self, key: str) -> list[Span]:
        """Every place that has this key. Without spaces, a match may begin or end inside its outer words."""
        if key not in self._found:
            self._found[key] = [*zip(*self.places(key).T.tolist(), strict=True)]
        return self._found[key]

    def within(self, spans: list[Span], segment: int) -> list[Span]:
        """Those of the sorted spans that lie in the segment."""
        first = bisect_left(spans, (self.firsts[segment], 0))
        return spans[first : bisect_left(spans, (self.firsts[segment + 1], 0), first)]

    def places(self, key: str) -> Indices:
        """[places, 2]: what `find` gives, as an array."""
        index = self._search_index
        parts = key.split(" ") if self.language.spaced else key
        if not (wanted := [index.numbers.get(part, -1) for part in parts]) or min(wanted) < 0:
            return np.empty((0, 2), np.intp)
        base = len(index.numbers) + 1
        lows = [one * base + other for one, other in pairwise(wanted)] or [wanted[0] * base]
        firsts, ends = index.pairs.searchsorted((lows, [low + (1 if wanted[1:] else base) for low in lows]))
        rarest = int((ends - firsts).argmin())
        at = index.order[firsts[rarest] : ends[rarest]] - rarest
        if wanted[2:]:
            at = at[at >= 0]
            for offset, unit in enumerate(wanted):
                at = at[index.units[at + offset] == unit]
        at = np.sort(at)
        starts, lasts = index.words[at], index.words[at + len(wanted) - 1]
        segment_of = np.asarray(self.segment_of)
        places: Indices = np.array((starts, lasts + 1), np.intp).T[segment_of[starts] == segment_of[lasts]]
        return places

    @functools.cached_property
    def _search_index(self) -> "_Index":
        numbers = numbering()
        parts = [[key] * bool(key) if self.language.spaced else key for key in self.key_table]
        sizes = np.array([*map(len, parts)], np.intp)
        table = numbered((unit for own in parts for unit in own), numbers)
        own = self.key_numbers
        units = np.append(table[ranges((sizes.cumsum() - sizes)[own], sizes[own])], len(numbers))
        pairs = units[:-1] * (len(numbers) + 1) + units[1:]
        order = pairs.argsort()
        words = np.arange(len(own), dtype=np.int32).repeat(sizes[own])
        return _Index(numbers, units.astype(np.int32), words, pairs[order], order.astype(np.int32))

    def touches_previous(self, word: int) -> bool:
        """Whether the word follows another of its segment with no space between."""
        return 0 < word < len(self.starts) and self.touching[word]

    @functools.cached_property
    def touching(self) -> Sequence[bool]:
        starts = np.asarray(self.starts)
        touching = starts == np.roll(starts + self.column(lambda w: len(w.text)), 1)
        return scalars(touching & ~self.opens_segment)

    @functools.cached_property
    def opens_segment(self) -> Bools:
        opens = np.zeros(len(self.lexemes) + 1, np.bool_)
        opens[self.firsts] = True
        return opens[:-1]

    def is_foreign(self, start: int, end: int) -> bool:
        """Whether the span has letters of another script than the text's own."""
        return any(self._foreign[start:end])

    @functools.cached_property
    def _foreign(self) -> Sequence[bool]:
        return scalars(self.foreign)

    @functools.cached_property
    def foreign(self) -> Bools:
        return self.flags(lambda lexeme: lexeme.letters and lexeme.script != self.script)

    @functools.cached_property
    def script(self) -> str:
        if self.language.code in ("zh", "ja"):
            return "CJK"
        scripts = numbering()
        own = self.column(lambda w: scripts[w.script])[self.flags(lambda w: w.letters)]
        return str([*scripts][np.bincount(own).argmax()]) if len(own) else ""

    def properness(self, start: int, end: int) -> float:
        """How surely the span is a name."""
        return sum(self.proper[start:end]) / (sum(self._weighed[start:end]) or 1)

    @functools.cached_property
    def _weighed(self) -> Sequence[bool]:
        return scalars(np.asarray(self.content) | (np.asarray(self.proper) > 0))

    @functools.cached_property
    def has_capitals(self) -> bool:
        return any(lexeme.capital and lexeme.script == self.script for lexeme in self.vocabulary)

    def cuts_word(self, start: int, end: int) -> bool:
        """Whether the span begins or ends inside what the splitter took for one word."""
        return any(self.glued[start : start + 1]) or any(self.glued[end : end + 1])

    def cuts_foreign_run(self, start: int, end: int) -> bool:
        """Whether the span is only a part of a run of words or characters in another script."""
        if not self.is_foreign(start, end):
            return False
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

    def names_beside(self, starts: Indices, ends: Indices) -> NDArray[np.float64]:
        """How surely each span is only a part of a longer name."""
        proper, opens = np.asarray(self.proper), self.opens_segment
        after = ends % len(proper)  # the text's first word opens a segment, as one past its last would
        beside: NDArray[np.float64] = np.maximum(
            proper[starts - 1] * ~opens[starts], proper[after] * ~opens[after]
        )
        return beside

    def name_beside(self, start: int, end: int) -> float:
        return float(self.names_beside(np.array(start), np.array(end)))

    def _keys(self, content: Bools, proper: NDArray[np.float64]) -> tuple[list[str], Indices]:
        """The distinct keys, and each word's number among them."""
        keys = numbering()
        if not self.language.spaced:  # any character may be part of a name
            numbers = self.column(lambda w: keys[w.normalized])
        else:
            names, words = self.column(lambda w: keys[w.name_stem]), self.column(lambda w: keys[w.key])
            others = self.column(lambda w: keys[w.text if w.text.isdigit() or w.joiner else ""])
            numbers = np.where(content, np.where(proper >= _NOUN_DOUBT, names, words), others)
        return list(keys), numbers

    def _weigh_capitals(self, tagged: Bools) -> NDArray[np.float64]:
        capital, has_key = self.flags(lambda w: w.capital), self.flags(lambda w: w.key)
        cased, spellings = self.flags(lambda w: w.cased), numbering()
        spelling = self.column(lambda w: spellings[w.normalized])
        telling = self._telling_places(capital, cased & has_key)
        worth = _NOUN_DOUBT if self.language.capitalises_nouns else 1.0
        proper = np.where(capital, worth, tagged)
        # Where a capital tells nothing, the same word elsewhere does, or else its rarity.
        unsure = np.flatnonzero(capital & ~telling)
        seen, small = (
            np.bincount(spelling[chosen], minlength=len(spellings))[spelling[unsure]]
            for chosen in (capital & telling, cased & ~capital)
        )
        share = seen / np.maximum(seen + small, 1) * np.where(has_key[unsure] | (seen > 2), 1, 0.4)
        rare = (self.flags(lambda w: w.frequency < _RARE) & has_key)[unsure] & (small == 0)
        proper[unsure] = worth * np.where(seen > 0, share, rare * (0.7 if worth == 1 else 1))
        return proper

    def _telling_places(self, capital: Bools, content: Bools) -> Bools:
        """Where a capital marks a name: not at the start of a sentence, in a heading or in a shout."""
        segment_of, spaced = np.asarray(self.segment_of), self.language.spaced
        # A closing mark does not end or begin anything.
        closing = self.flags(lambda w: w.text in "”’)]")
        previous = np.maximum.accumulate(np.append(-1, np.where(closing, -1, np.arange(len(closing)))))[:-1]
        first = previous < np.array(self.firsts)[segment_of]
        telling: Bools = ~np.where(first, spaced, self.flags(lambda w: w.text in _OPENERS)[previous])
        if spaced:
            words, capitals = (
                np.bincount(segment_of[chosen], minlength=len(self.segments))
                for chosen in (content, content & capital)
            )
            heading = ((words > 3) & (words == capitals))[segment_of]
            telling &= ~heading & ~self.flags(lambda w: len(w.text) > 1 and w.text.isupper())
        return telling


class _Index(NamedTuple):
    """A text as units: its keys, or their characters where there are no spaces."""

    numbers: dict[str, int]
    units: NDArray[np.int32]  # with a last one that matches nothing
    words: NDArray[np.int32]  # [units]: the word that each belongs to
    pairs: Indices  # [units]: each with the next as one number, sorted
    order: NDArray[np.int32]  # [units]: where each of those pairs stands


def _split(segments: Sequence[str], language: Language, distinct: Any) -> tuple[NDArray[Any], ...]:
    """Words' numbers in `distinct`, their offsets, their count in each segment, the glued, the tagged."""
    text = " ".join(segments)
    cuts = language.cuts(text)
    parts = np.where(cuts.guessed, cuts.ends - cuts.starts, 1)
    starts = ranges(cuts.starts, parts)
    ends = np.where(cuts.guessed.repeat(parts), starts + 1, cuts.ends.repeat(parts))
    numbers = numbered(map(text.__getitem__, map(slice, starts.tolist(), ends.tolist())), distinct)
    offsets = np.cumsum([0, *(len(segment) + 1 for segment in segments)])
    counts = np.diff(starts.searchsorted(offsets))
    glued = starts > cuts.starts.repeat(parts)
    return numbers, starts - offsets[:-1].repeat(counts), counts, glued, cuts.tagged_name.repeat(parts)
