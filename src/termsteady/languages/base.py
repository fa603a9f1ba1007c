"""The generic rules, which serve any language and which specific languages refine."""

import functools
import math
import unicodedata
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np
import regex
import Stemmer
import stopwordsiso
import wordfreq
from anyascii import anyascii

from termsteady.arrays import Bools, Indices, numbered, numbering, ranges

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u00ad\u200c]--[{UNSPACED}]]"
"""What words are made of in scripts that put spaces between them."""

_WORDFREQ_CODES = {"no": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}
_UNKNOWN_FREQUENCY = 3.5  # for languages with no table: neither a common word nor a rare one


class Word(NamedTuple):
    text: str
    start: int
    tagged_name: bool = False
    """The word splitter takes it for a name."""
    guessed: bool = False
    """It is in no dictionary, so the splitter may have put its edges in the wrong place."""


class Cuts(NamedTuple):
    """The words of a text as columns. See `Word`."""

    starts: Indices
    ends: Indices
    tagged_name: Bools
    guessed: Bools


class Slot(NamedTuple):
    """Words to be replaced, with the text of their segment on either side."""

    before: str
    text: str
    after: str


class Language:
    capitalises_nouns: ClassVar = False
    declines_names: ClassVar = False
    """Whether source names that differ only in their ending are one name."""
    encoded_joined: ClassVar = False
    """Whether the encoder understands the text better unsplit than word by word."""
    liaisons: ClassVar[dict[str, str]] = {}
    """Words that change before a vowel, each with its trailing space: {"a ": "an "}."""
    # An apostrophe stays inside O'Brien and Xi'an, but a clitic such as 's is a word of its own.
    word_pattern: ClassVar = regex.compile(
        rf"(?V1){LETTER}+(?:['’](?!(?i:s|t|d|m|ll|re|ve)\b){LETTER}+)*|(?<=\w)['’](?i:s|t|d|m|ll|re|ve)\b|\S\p{{M}}*"
    )

    def __init__(self, code: str) -> None:
        self.code = code
        self.spaced = code not in ("zh", "ja", "th", "lo", "km", "my")

    def split(self, text: str) -> list[Word]:
        rows = zip(*(column.tolist() for column in self.cuts(text)), strict=True)
        return [Word(text[start:end], start, tagged, guessed) for start, end, tagged, guessed in rows]

    def words(self, texts: Sequence[str]) -> list[list[str]]:
        """The words of many texts, far more quickly than one by one."""
        cuts = self.cuts(joined := " ".join(texts))
        words = [*map(joined.__getitem__, map(slice, cuts.starts.tolist(), cuts.ends.tolist()))]
        firsts = cuts.starts.searchsorted(np.cumsum([0, *(len(text) + 1 for text in texts)])).tolist()
        return [words[first:end] for first, end in pairwise(firsts)]

    def cuts(self, text: str) -> Cuts:
        """What `split` does, for a long text. No word crosses a space or a line end."""
        # Most of what stands between two spaces has stood there before, and needs matching only once.
        distinct = numbering()
        chunks = numbered(text.split(" "), distinct)
        found = [[match.span() for match in self.word_pattern.finditer(chunk)] for chunk in distinct]
        spans = np.array([span for own in found for span in own], np.intp).reshape(-1, 2)
        counts, sizes = np.array([*map(len, found)]), np.array([*map(len, distinct)])[chunks] + 1
        spans = spans[ranges((counts.cumsum() - counts)[chunks], counts[chunks])]  # [words, 2]
        spans += (sizes.cumsum() - sizes).repeat(counts[chunks])[:, None]
        unmarked = np.zeros(len(spans), np.bool_)
        return Cuts(spans[:, 0], spans[:, 1], unmarked, unmarked)

    def normalized(self, word: str) -> str:
        """The word without differences that no reader would call another spelling."""
        return unicodedata.normalize("NFKC", word).lower().replace("’", "'").replace("\u00ad", "")

    def is_function_word(self, word: str) -> bool:
        return self.normalized(word) in self._function_words

    def stem(self, word: str) -> str:
        return self._stemmer(self.normalized(word))

    def key(self, word: str) -> str:
        """The comparable form of a word: its stem, or "" for a function word, a number or punctuation."""
        if self.is_function_word(word) or not any(map(str.isalpha, word)):
            return ""
        return self.stem(word)

    def name_stem(self, word: str) -> str:
        """A name without its ending. Stemmers cut too much from names: they make Kari and Kary one."""
        return self.normalized(word)

    def sound(self, word: str) -> str:
        """A rough romanisation, for comparing words across scripts."""
        return anyascii(word).lower().replace("ou", "o")

    def frequency(self, word: str) -> float:
        """How common the word is on the Zipf scale: 7 for "the", 3 for one in a million, 0 for unknown."""
        if not self._frequencies:
            return _UNKNOWN_FREQUENCY
        share = self._frequencies.get(self.normalized(word).casefold())
        return math.log10(share) + 9 if share else 0.0

    def are_related(self, one: str, other: str) -> bool:
        """Whether two renderings may be forms of one word, so that neither can stand for the other."""
        one, other = self.normalized(one), self.normalized(other)
        # With no grammar to go by, any difference in the last letters alone may be a case ending.
        shared = max(2, min(len(one), len(other)) - 2)
        return self.spaced and (one[:shared] == other[:shared] or self.stem(one) == self.stem(other))

    def forms(self, rendering: str) -> list[str]:
        """A glossary's rendering, and those of its inflected forms that are safe to derive."""
        return [rendering]

    def inflect(self, slot: Slot, old: Collection[str], new: Sequence[str], is_name: bool) -> str | None:
        """The form of the new rendering that fits the slot, or None if it cannot be made safely.

        `old` and `new` are the forms in which the document has the two renderings; `new` is commonest first.
        """
        if not is_name:
            return None
        return next((form for form in new if not self.spaced or form[-2:] == slot.text[-2:]), None)

    def join(self, slot: Slot, replacement: str) -> Slot | None:
        """The slot with its new words, and its neighbours adjusted to them. None if they cannot be."""
        before, vowel = slot.before, self.starts_with_vowel(replacement)
        if self.liaisons and vowel != self.starts_with_vowel(slot.text):
            for plain, linked in self.liaisons.items():
                old, new = (plain, linked) if vowel else (linked, plain)
                written = before[-len(old) :]
                if self.normalized(written) == old and not before[: -len(old)][-1:].isalpha():
                    new = new.replace("'", "’") if "’" in before + slot.after else new
                    before = before[: -len(old)] + (new.capitalize() if written[0].isupper() else new)
                    break
        # A word of a script without spaces may have stood hard against its neighbours.
        unspaced = self.spaced and regex.match(f"[{UNSPACED}]", slot.text)
        before += " " if unspaced and regex.search(rf"(?V1)(?:{LETTER}|[,.;:!?])$", before) else ""
        after = f" {slot.after}" if unspaced and regex.match(f"(?V1){LETTER}", slot.after) else slot.after
        return Slot(before, replacement, after)

    def starts_with_vowel(self, text: str) -> bool:
        return self.sound(text[:1]).startswith(tuple("aeiou"))

    def script_adapter(self, segments: Sequence[str]) -> Callable[[str], str]:
        """A function that writes a replacement in the variety of the script that the document uses."""
        return str

    @functools.cached_property
    def _function_words(self) -> Collection[str]:
        return frozenset(stopwordsiso.stopwords(self.code))

    @functools.cached_property
    def _stemmer(self) -> Callable[[str], str]:
        try:
            stem: Callable[[str], str] = Stemmer.Stemmer(self.code).stemWord
        except KeyError:
            return str
        return stem

    @functools.cached_property
    def _frequencies(self) -> dict[str, float]:
        code = _WORDFREQ_CODES.get(self.code, self.code)
        return wordfreq.get_frequency_dict(code) if code in wordfreq.available_languages() else {}
