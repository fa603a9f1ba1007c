"""Plants drift in human translations: names respelt, replaced or left untranslated, at known places."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from corpora import Document

from termsteady.consistency.choose import weigh
from termsteady.consistency.linked import Linked
from termsteady.document import Edit, edited
from termsteady.languages import language
from termsteady.languages.text import Span, Text

_VOWELS = ["a", "e", "i", "o", "u", "y", "ai", "ei", "ie", "ou", "ia", "ee"]
_CONSONANTS = ["bpv", "dt", "gkcq", "lr", "szc", "vwf", "mn", "jyz", "xsh"]


@dataclass(frozen=True)
class Planted:
    translation: list[str]
    places: list[Edit]
    """Where each planted variant now stands, with the original as its replacement."""


def glosses(pair: Linked) -> Iterator[tuple[str, str]]:
    """Chinese characters that stand alone, each with the English word that it became."""
    if (pair.source.language.code, pair.target.language.code) == ("zh", "en"):
        for word, lexeme in enumerate(pair.source.lexemes):
            gloss = pair.target.lexemes[pair.best_target[word]]
            if len(lexeme.text) == 1 and pair.source_strength[word] > 0.7 and gloss.key and not gloss.capital:
                yield lexeme.text, gloss.text


def steady_names(pair: Linked) -> list[tuple[str, list[Edit]]]:
    """Each name that the human keeps the same: its source text, and its places with their text."""
    names = []
    for verdict in weigh(pair):
        choice = verdict.choice
        sure = [
            m
            for m in choice.mentions
            if m.target and m.probability > 0.3 and pair.target.key(*m.target) == m.key
        ]
        if (
            verdict.is_name
            and choice.weight > 0.7
            and len(sure) > 1
            and _is_plantable(pair.target, choice.span)
        ):
            places = [
                Edit(m.segment, *pair.target.offsets(*m.target), pair.target.surface(*m.target)) for m in sure
            ]
            names.append((verdict.chain.term.text, places))
    return names


def _is_plantable(target: Text, span: Span) -> bool:
    """Engines do not misspell the names that everyone knows."""
    text = target.surface(*span)
    known = target.language.frequency(text) > 4.3
    return len(text) > 1 and not known and not text.isupper() and not target.is_foreign(*span)


class Planter:
    def __init__(self, names: dict[str, list[str]], meanings: dict[str, list[str]], seed: int) -> None:
        """`names` has renderings of names from all documents, by language; `meanings` has `glosses`."""
        self._names, self._meanings, self._random = names, meanings, random.Random(seed)
        self._by_sound = defaultdict(list)
        for character in "".join(names.get("zh", [])):
            sound = language("zh").sound(character)
            for key in (sound, sound[:1]):
                self._by_sound[key].append(character)

    def plant(self, document: Document, names: list[tuple[str, list[Edit]]]) -> Planted:
        chance, edits, taken = self._random, defaultdict(list), set()
        habits = chance.sample(self._names[document.languages[1]], 4)  # an engine reuses its wrong names
        for term, places in chance.sample(names, round(len(names) * 0.5)):
            spots = [{(p.segment, at) for at in range(p.start, p.end)} for p in places]
            if any(spot & taken for spot in spots):
                continue
            taken.update(*spots)
            variant = None
            for place in chance.sample(places, chance.randint(1, min(max(1, len(places) * 2 // 5), 5))):
                if variant is None or chance.random() < 0.4:
                    variant = self._variant(place.replacement, term, document.languages, habits)
                if variant != place.replacement:
                    edits[place.segment].append(Edit(place.segment, place.start, place.end, variant))
        translation, planted = list(document.reference), []
        for segment, changes in edits.items():
            shift, line = 0, translation[segment]
            for edit in sorted(changes):
                start = edit.start + shift
                planted.append(
                    Edit(segment, start, start + len(edit.replacement), line[edit.start : edit.end])
                )
                shift += len(edit.replacement) - (edit.end - edit.start)
            translation[segment] = edited(line, changes)
        return Planted(translation, planted)

    def _variant(self, name: str, term: str, languages: tuple[str, str], habits: list[str]) -> str:
        chance, code = self._random, languages[1]
        kind = chance.random()
        if kind < 0.12 and "zh" in languages:
            return term
        if code == "zh":
            return chance.choice(self._names[code]) if kind < 0.22 else self._respelt_in_chinese(name)
        meanings = [
            chance.choice(self._meanings[character]) for character in term if character in self._meanings
        ]
        if len(meanings) == len(term) < 4 and chance.random() < 0.3:
            return " ".join(meanings).title()  # a name spelt out by sound here, and by sense there
        words = name.split()
        index = chance.randrange(len(words))
        if kind < 0.25:
            return chance.choice(
                [
                    other
                    for other in chance.sample(self._names[code], 50)
                    if other.count(" ") < len(words) + (kind < 0.2)
                ]
                or [name]
            )
        if kind < 0.55:
            words[index] = chance.choice(chance.choice(habits).split()).capitalize()
        else:
            for _ in range(chance.choice((1, 1, 2))):
                words[index] = self._respelt(words[index])
        return " ".join(words)

    def _respelt(self, word: str) -> str:
        chance = self._random
        at = chance.randrange(len(word))
        letter = word[at].lower()
        if letter in "aeiouy":
            new = chance.choice(_VOWELS)
        else:
            group = next((group for group in _CONSONANTS if letter in group), letter)
            new = chance.choice([*group, letter * 2, letter + "h", letter + "e"] + [""] * (at > 0))
        return word[:at] + (new.capitalize() if word[at].isupper() else new) + word[at + 1 :]

    def _respelt_in_chinese(self, name: str) -> str:
        chance, characters = self._random, list(name)
        for at in chance.sample(range(len(name)), chance.randint(1, len(name) * 2 // 3 + 1)):
            sound = language("zh").sound(name[at])
            characters[at] = chance.choice(self._by_sound[chance.choice((sound, sound[:1]))] or name[at])
        if (change := chance.random()) < 0.15:
            characters.insert(chance.randint(1, len(name)), chance.choice(chance.choice(self._names["zh"])))
        elif change < 0.3 and len(name) > 2:
            del characters[chance.randrange(1, len(name))]
        return "".join(characters)
