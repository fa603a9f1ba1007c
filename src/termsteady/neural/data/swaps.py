"""Drafts without a translator: the references, with some renderings swapped for others of a phrase table."""

import functools
import random
from collections.abc import Callable, Iterator
from pathlib import Path

from termsteady.document import Edit, edited
from termsteady.languages.text import Span, Text
from termsteady.neural.data import phrases

_LONGEST = 4  # words in a rendering that is looked for


def swapped(table: Path, source: Text, reference: Text, share: float, rng: random.Random) -> list[str]:
    """A draft for each segment. Each source word that the table has is picked with the chance `share`."""
    with phrases.opened(table) as translations:
        known = functools.cache(translations)
        return [
            edited(text, _swaps(known, source, reference, segment, share, rng))
            for segment, text in enumerate(reference.segments)
        ]


def _swaps(
    known: Callable[[str], phrases.Translations],
    source: Text,
    reference: Text,
    segment: int,
    share: float,
    rng: random.Random,
) -> Iterator[Edit]:
    """The table itself tells which words render a source word, so no aligner has to read the corpus."""
    keys = source.keys[source.firsts[segment] : source.firsts[segment + 1]]
    picked = [found for key in keys if rng.random() < share and len(found := known(key)) > 1]
    places = _places(reference, segment) if picked else {}
    taken: set[int] = set()
    for translations in picked:
        present = [key for key in translations if key in places and taken.isdisjoint(range(*places[key]))]
        if not present:
            continue
        own = max(present, key=lambda key: (len(key), translations[key][1]))  # not just a part of it
        forms, counts = zip(*(one for key, one in translations.items() if key != own), strict=True)
        (form,), span = rng.choices(forms, counts), places[own]
        if reference.opens_sentence(span[0]) and reference.lexemes[span[0]].capital:
            form = form[0].upper() + form[1:]  # a small letter would give the swap away
        taken.update(range(*span))
        yield Edit(segment, *reference.offsets(*span), form)


def _places(text: Text, segment: int) -> dict[str, Span]:
    """Where each key first stands in the segment."""
    first, last = text.firsts[segment : segment + 2]
    places: dict[str, Span] = {}
    for start in range(first, last):
        for end in range(start + 1, min(start + _LONGEST, last) + 1) if text.keys[start] else ():
            if text.keys[end - 1]:
                places.setdefault(text.key(start, end), (start, end))
    return places
