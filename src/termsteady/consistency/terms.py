"""Finds the terms of a source document: the words and phrases that occur more than once.

A book has millions of phrases, so every step works on arrays of them.
"""

import functools
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from termsteady.arrays import Bools, Indices, numbering, ranges, sums
from termsteady.languages.text import Span, Text

_MOST_WORDS = 5
_FREQUENT = 5.7  # Zipf frequency above which a lone character is grammar, unless the splitter says otherwise
_BASE, _MODULUS = 0x9E3779B97F4A7C15, 1 << 64  # of the polynomial hash that stands for a phrase


@dataclass(frozen=True, eq=False)
class Term:
    text: str
    first: Span
    places: Indices  # [mentions, 2], in order

    @classmethod
    def at(cls, text: str, places: Indices) -> "Term":
        return cls(text, (int(places[0, 0]), int(places[0, 1])), places)

    @functools.cached_property
    def spans(self) -> list[Span]:
        return [*zip(*self.places.T.tolist(), strict=True)]


class _Phrases(NamedTuple):
    """The places of several phrases: one phrase after another, and the places of each in order."""

    starts: Indices  # [places]
    ends: Indices
    bounds: Indices  # [phrases + 1]: each phrase's first place

    @property
    def counts(self) -> Indices:
        return np.diff(self.bounds)

    def firsts(self) -> tuple[Indices, Indices]:
        return self.starts[self.bounds[:-1]], self.ends[self.bounds[:-1]]

    def only(self, kept: Bools) -> "_Phrases":
        places = kept.repeat(self.counts)
        return _Phrases(self.starts[places], self.ends[places], np.append(0, self.counts[kept].cumsum()))


def find_terms(source: Text) -> list[Term]:
    """Every repeated content word, and every repeated phrase that is more than a piece of a longer one."""
    if not source.lexemes:
        return []
    phrases = _repeated_phrases(source)
    phrases = phrases.only(_are_terms(source, phrases))
    phrases = phrases.only(~_are_fragments(source, phrases))
    places = np.array((phrases.starts, phrases.ends)).T
    starts, ends = phrases.firsts()
    rows = [*zip(starts.tolist(), ends.tolist(), pairwise(phrases.bounds.tolist()), strict=True)]
    terms = []
    for start, end, (low, high) in map(rows.__getitem__, np.lexsort((starts, ends - starts)).tolist()):
        term = Term(source.surface(start, end), (start, end), places[low:high])
        named = not source.language.spaced and any(source.proper[start:end])
        terms.append(_with_glued(source, term) if named else term)
    return terms


def _with_glued(source: Text, term: Term) -> Term:
    """Adds the places where a name's first or last character went into a neighbouring word: 米 拉走."""
    key = source.key(*term.first)
    if len(key) < 2 or len(found := source.places(key)) <= len(term.places):
        return term
    following = term.places[:, 1].searchsorted(found[:, 0], "right")
    free = np.append(term.places[:, 0], len(source.keys))[following] >= found[:, 1]
    glued = [
        (start, end)
        for start, end in found[free & (found[:, 1] - found[:, 0] > 1)].tolist()
        # A neighbour that is a name itself makes a longer name: 塔马林 does not mention 马林.
        if not any(source.proper[word] and source.keys[word] not in key for word in (start, end - 1))
    ]
    return Term.at(term.text, np.array(sorted(term.spans + glued))) if glued else term


def _word_keys(source: Text) -> tuple[list[str], Indices]:
    """The distinct words as parts of a term, and each word's number: 0 where no term can pass."""
    language, keys = source.language, numbering()
    blank, hyphen = keys[""], keys["-"]
    stems = np.array([keys[key] for key in source.key_table])[source.key_numbers]
    numbers = np.where(stems == blank, source.column(lambda w: keys[w.normalized]), stems)
    if not language.declines_names:  # Ivory is not ivory, nor Lucas Luca
        names = source.column(lambda w: keys[w.normalized + "\0" * language.spaced])
        numbers = np.where(np.asarray(source.proper) >= 0.5, names, numbers)
    return list(keys), np.where(source.flags(lambda w: w.letters), numbers, hyphen * _hyphens(source)[:-1])


@functools.lru_cache(maxsize=1 << 17)
def _hash(key: str) -> tuple[int, int]:
    """The key's hash, and the factor by which it shifts the hash of what stands before it."""
    value = functools.reduce(lambda total, letter: (total * _BASE + ord(letter) + 1) % _MODULUS, key, 0)
    return value, pow(_BASE, len(key), _MODULUS)


def _repeated_phrases(source: Text) -> _Phrases:
    """Grows phrases a word at a time, from those that repeat, so that the cost stays linear."""
    keys, numbers = _word_keys(source)
    spaced = source.language.spaced
    # Without spaces, one string may be split in several ways, so a hash goes by characters, not by words.
    values, factors = np.array([_hash(key + " " * spaced) for key in keys], np.uint64).T
    sizes = np.array([*map(len, keys)])
    continues = np.append((numbers > 0) & ~source.opens_segment, False)
    starts = np.flatnonzero(numbers > 1)
    hashes, characters = values[numbers[starts]], sizes[numbers[starts]]
    found: list[tuple[Indices, Indices, Indices]] = []
    for length in range(1, _MOST_WORDS + 1):
        found.append((hashes.view(np.intp), starts, starts + length))
        if length == _MOST_WORDS:
            break
        growing = _repeats(np.concatenate([row[0] for row in found[-1 if spaced else 0 :]]))
        growing = growing[len(growing) - len(starts) :] | ((characters < 3) & (not spaced))
        growing &= continues[starts + length]
        starts = starts[growing]
        added = numbers[starts + length]
        hashes, characters = (
            hashes[growing] * factors[added] + values[added],
            characters[growing] + sizes[added],
        )

    names, starts, ends = map(np.concatenate, zip(*found, strict=True))
    kept = ~(in_compound(source, starts, ends) | _are_syllables(source, starts, ends))
    names, starts, ends = names[kept], starts[kept], ends[kept]
    kept = _repeats(names)
    names, starts, ends = np.unique(names[kept], return_inverse=True)[1], starts[kept], ends[kept]
    order = (names * len(numbers) + starts).argsort()
    names, starts, ends = names[order], starts[order], ends[order]

    kept = np.ones(len(names), np.bool_)
    for place in np.flatnonzero((names[1:] == names[:-1]) & (starts[1:] < ends[:-1])).tolist():
        last = next(earlier for earlier in range(place, -1, -1) if kept[earlier])
        kept[place + 1] = ends[last] <= starts[place + 1]  # 哈哈哈 mentions 哈哈 once
    phrases = _Phrases(starts[kept], ends[kept], np.append(_run_starts(names[kept]), kept.sum()))
    return phrases.only(phrases.counts > 1)


def _run_starts(ordered: Indices) -> Indices:
    return np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)])


def _repeats(values: Indices) -> Bools:
    """Which of the values occur more than once."""
    order = values.argsort()
    same = np.diff(values[order]) == 0
    repeats = np.zeros(len(values), np.bool_)
    repeats[order[1:][same]] = repeats[order[:-1][same]] = True
    return repeats


def _hyphens(source: Text) -> Bools:
    """[words + 1]: the dashes that touch a word on each side. The last entry serves both ends of the text."""
    touching = np.append(source.touching, False)
    return np.append(source.flags(lambda w: w.text in "-‐") & touching[:-1] & touching[1:], False)


def in_compound(source: Text, starts: Indices, ends: Indices) -> Bools:
    """The "log" of "log-in" is no mention of "log", though "Paris-based" does mention Paris."""
    hyphens = _hyphens(source)
    inside: Bools = (np.asarray(source.proper) < 0.5)[starts] & (hyphens[starts - 1] | hyphens[ends])
    return inside


def _are_syllables(source: Text, starts: Indices, ends: Indices) -> Bools:
    """One character inside a longer name is shared by many names, and mentions none."""
    if source.language.spaced:
        return np.zeros(len(starts), np.bool_)
    glued = np.append(source.glued, False)
    inside = (
        glued[:-1] | glued[1:] | (source.names_beside(words := np.arange(len(source.keys)), words + 1) > 0)
    )
    syllables: Bools = (ends - starts == 1) & (inside & source.flags(lambda w: len(w.text) == 1))[starts]
    return syllables


def _are_terms(source: Text, phrases: _Phrases) -> Bools:
    starts, ends = phrases.firsts()
    content, proper = np.asarray(source.content), np.asarray(source.proper)
    if source.language.spaced:
        low, high = np.sort((proper[starts], proper[ends - 1]), axis=0)
        # "Mira said" is a name and a verb, not a term.
        terms: Bools = content[starts] & content[ends - 1] & ~((low == 0) & (high > 0.5))
        terms &= (sums(~content, starts, ends) < 2) | (low > 0.5)
        return terms

    terms = sums(source.flags(lambda w: len(w.text) > 1 and not w.key), starts, ends) == 0
    # A character that is grammar elsewhere belongs to a name if the splitter mostly ties it in.
    joined = source.language.encoded_joined
    grammar = source.flags(lambda w: len(w.text) == 1 and (w.frequency > _FREQUENT or (joined and not w.key)))
    glued = np.append(source.glued, np.zeros(_MOST_WORDS, np.bool_))
    for position in range(_MOST_WORDS):
        asked = terms & (position < ends - starts) & grammar[np.minimum(starts + position, ends - 1)]
        places = ranges(phrases.bounds[:-1][asked], counts := phrases.counts[asked])
        words, lengths = phrases.starts[places] + position, phrases.ends[places] - phrases.starts[places]
        tied = (lengths == 1) | (glued[words] & (position < lengths) & (position > 0))
        tied |= glued[words + 1] & (position + 1 < lengths)
        terms[asked] = 2 * sums(tied, counts.cumsum() - counts, counts.cumsum()) > counts
    return np.where(ends - starts == 1, content[starts], terms)


def _are_fragments(source: Text, phrases: _Phrases) -> Bools:
    """The phrases that only ever occur inside a longer one, and have no life of their own."""
    counts, (starts, ends) = phrases.counts, phrases.firsts()
    phrase_at = np.full((_MOST_WORDS + 1, len(source.keys)), -1, np.int32)  # [length, first word]
    phrase_at[phrases.ends - phrases.starts, phrases.starts] = np.arange(len(counts)).repeat(counts)
    named = np.append(np.asarray(source.proper) >= 0.5, False)
    characters = source.flags(lambda w: len(w.text) == 1 and not source.language.spaced)
    fragments = np.zeros(len(counts), np.bool_)
    for left, right in combinations(range(_MOST_WORDS + 1), 2):
        wholes = np.flatnonzero(ends - starts >= right)
        parts = phrase_at[right - left, starts[wholes] + left]
        within = (parts >= 0) & (parts != wholes) & (counts[parts] <= counts[wholes])
        wholes, parts = wholes[within], parts[within]
        first, end = starts[wholes] + left, starts[wholes] + right
        # A name stays a term even if the same ordinary word always stands beside it.
        beside = (named[first - 1] & (left > 0)) | (named[end] & (end < ends[wholes]))
        is_name = (sums(named, first, end) == right - left) & ~beside
        fragments[parts[~is_name | (characters[first] & (right - left == 1))]] = True
    return fragments
