"""Carries what is not prose through an engine, as numbers in brackets: even small models copy those."""

import re
from collections import Counter
from itertools import count, islice

from termsteady.document import OPAQUE
from termsteady.formats import Replacement
from termsteady.languages import Language

_MARKER = re.compile(r"[\[［【] ?(\d{1,6}) ?[\]］】]")


def markers(text: str) -> Counter[int]:
    return Counter(map(int, _MARKER.findall(text)))


def _numbers(source: str) -> list[int]:
    """The source may have numbers in brackets of its own."""
    taken = markers(source)
    return list(islice((number for number in count(1) if number not in taken), source.count(OPAQUE)))


def marked(source: str) -> str:
    numbers = iter(_numbers(source))
    return re.sub(OPAQUE, lambda _: f"[{next(numbers)}]", source)


def unmarked(source: str, translation: str, language: Language) -> tuple[Replacement, bool]:
    """The translation with each `OPAQUE` of the source once, and whether the engine had kept them all."""
    numbers, order = _numbers(source), []

    def restore(match: re.Match[str]) -> str:
        if int(match[1]) not in numbers:
            return match[0]
        if (index := numbers.index(int(match[1]))) in order:
            return ""
        order.append(index)
        return OPAQUE

    text = _MARKER.sub(restore, translation.replace(OPAQUE, ""))
    intact = len(order) == len(numbers)
    for index, match in enumerate(re.finditer(OPAQUE, source)):
        if index not in order:
            text, position = _inserted(text, match.start() / max(len(source) - 1, 1), language)
            order.insert(text.count(OPAQUE, 0, position), index)
    return Replacement(text, tuple(order)), intact


def _inserted(text: str, share: float, language: Language) -> tuple[str, int]:
    """Puts an `OPAQUE` between two words, as far into the text as it was in the source."""
    places = [0, *(word.start for word in language.split(text) if word.text.isalnum()), len(text)]
    before = text[: min(places, key=lambda place: abs(place - share * len(text)))]
    parts = filter(None, (before.rstrip(), OPAQUE, text[len(before) :]))
    return (" " * language.spaced).join(parts), len(before)
