"""Which terms are followed through a document: the glossary's, and those found that may need to be steady."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from termsteady.consistency.chains import Chain
from termsteady.consistency.terms import Term, find_terms, in_compound
from termsteady.glossary.entry import Entry
from termsteady.languages import Language
from termsteady.languages.text import Lexeme, Span, Text

_EVERYDAY = 5.2  # Zipf frequency above which a word that is no name is free to vary


class Lookup:
    """Finds a glossary's terms in any number of source documents."""

    def __init__(self, entries: Sequence[Entry], language: Language) -> None:
        self._language = language
        self._by_first: dict[str, list[tuple[Entry, list[Lexeme]]]] = defaultdict(list)
        terms = Text([entry.term for entry in entries], language)
        for entry, first, end in zip(entries, terms.firsts, terms.firsts[1:], strict=False):
            if lexemes := terms.lexemes[first:end]:
                self._by_first[self._head(lexemes[0])].append((entry, lexemes))

    def _head(self, lexeme: Lexeme) -> str:
        """What all forms of a word share."""
        return lexeme.sound[:3] if self._language.spaced else lexeme.normalized[:1]

    def mentions(self, source: Text) -> list[tuple[Span, Entry]]:
        """Where the entries apply. Of two that overlap, the longer wins, then the one with capitals."""
        if not self._by_first:
            return []
        found = list(self._spaced(source) if self._language.spaced else self._unspaced(source))
        if found and self._language.spaced:
            found = [*compress(found, ~in_compound(source, *np.array([span for span, _ in found]).T))]
        taken: set[int] = set()
        kept = []
        for span, entry in sorted(
            found, key=lambda item: (item[0][0] - item[0][1], -len(item[1].term), item[1].term.islower())
        ):
            if taken.isdisjoint(range(*span)):
                taken.update(range(*span))
                kept.append((span, entry))
        return sorted(kept, key=lambda item: item[0])

    def _spaced(self, source: Text) -> Iterator[tuple[Span, Entry]]:
        begun_by: dict[Lexeme, list[tuple[Entry, list[Lexeme]]]] = {}
        for start, lexeme in enumerate(source.lexemes):
            if lexeme not in begun_by:
                options = self._by_first.get(self._head(lexeme), ())
                begun_by[lexeme] = [option for option in options if self._matches(option[1][0], lexeme)]
            for entry, wanted in begun_by[lexeme]:
                end = start + len(wanted)
                if (
                    end <= source.firsts[source.segment_of[start] + 1]
                    and all(map(self._matches, wanted, source.lexemes[start:end]))
                    # The name Will is not the "Will" that opens a question.
                    and (source.content[start] or len(wanted) > 1 or not wanted[0].capital)
                ):
                    yield (start, end), entry

    def _matches(self, wanted: Lexeme, word: Lexeme) -> bool:
        if wanted.capital and not word.capital:
            return False
        if wanted.normalized == word.normalized:
            return True
        if wanted.capital and self._language.declines_names and wanted.name_stem == word.name_stem:
            return True
        inflects = not wanted.capital or self._language.capitalises_nouns
        return inflects and bool(wanted.key) and wanted.key == word.key

    def _unspaced(self, source: Text) -> Iterator[tuple[Span, Entry]]:
        for head in dict.fromkeys("".join(source.keys)):
            for entry, wanted in self._by_first.get(head, ()):
                key = "".join(lexeme.normalized for lexeme in wanted)
                for start, end in source.find(key):
                    # The splitter may glue a name's last character to the next word, but 林 is not in 森林.
                    if end - start > 1 or source.key(start, end) == key:
                        yield (start, end), entry


def chains_to_check(source: Text, lookup: Lookup | None = None, everyday: bool = False) -> list[Chain]:
    """`everyday` keeps the commonest words too: a trained model decides for itself what should be steady."""
    decided: dict[Entry, list[Span]] = defaultdict(list)
    for span, entry in lookup.mentions(source) if lookup else ():
        decided[entry].append(span)
    chains = [Chain(Term.at(entry.term, np.array(spans)), source, entry) for entry, spans in decided.items()]
    taken = np.zeros(len(source.keys) + 1, np.intp)  # how many words before each are the glossary's
    taken[[word + 1 for spans in decided.values() for span in spans for word in range(*span)]] = 1
    taken = taken.cumsum()
    for term in find_terms(source):
        if everyday or _may_be_steady(source, term):
            places = (
                term.places[taken[term.places[:, 0]] == taken[term.places[:, 1]]] if decided else term.places
            )
            if len(places) > 1:
                chains.append(
                    Chain(term if len(places) == len(term.places) else Term.at(term.text, places), source)
                )
    return chains


def _may_be_steady(source: Text, term: Term) -> bool:
    start, end = term.first
    return end - start > 1 or source.proper[start] > 0 or source.lexemes[start].frequency < _EVERYDAY
