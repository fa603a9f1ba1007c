"""One decision about one term."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from termsteady.errors import TermsteadyError

INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ufffe\uffff]")
GAP = re.compile(r"[\t-\r ]+")
"""No-break and ideographic spaces inside a name are meant, so they are not among these."""
# Composing would also replace the compatibility ideographs, which Japanese names use on purpose.
_COMPOSABLE = re.compile("[^\uf900-\ufaff\U0002f800-\U0002fa1f]+")


@dataclass(frozen=True, slots=True)
class Entry:
    term: str
    rendering: str = ""
    variants: tuple[str, ...] = ()
    """Other renderings that may stay where they are."""
    leave: bool = False
    """Neither edit nor report the term. Such an entry is read without rendering and variants."""
    note: str = field(default="", compare=False)
    """For people. It changes nothing."""


class Listed(NamedTuple):
    """An entry as a file holds it: perhaps undecided, perhaps one of several for its term."""

    entry: Entry
    place: str


def tidy(text: str) -> str:
    """The text without what typing and pasting leave in it unseen."""
    text = GAP.sub(" ", INVISIBLE.sub("", text)).strip()
    if unicodedata.is_normalized("NFC", text):
        return text
    return _COMPOSABLE.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)


def key(term: str) -> str:
    """Equal for two spellings of one term. Letter case counts: Will is not will."""
    return " ".join(unicodedata.normalize("NFC", tidy(term)).split())


def merged(listed: Iterable[Listed], name: str, *, synonyms: bool = False) -> list[Entry]:
    """One entry for each decided term. With `synonyms`, a second rendering is a variant, not a slip."""
    found: dict[str, Listed] = {}
    for entry, place in listed:
        if not (entry.leave or entry.rendering):
            continue
        first, first_place = found.get(term := key(entry.term)) or (entry, place)
        if first.leave != entry.leave or not (synonyms or first.leave or first.rendering == entry.rendering):
            raise TermsteadyError(
                f"{name}: {entry.term!r} is {_decision(first)} in {first_place} but {_decision(entry)} in "
                f"{place}. Delete one of them, or make one rendering a variant of the other."
            )
        note = first.note if entry.note in first.note else "; ".join(filter(None, (first.note, entry.note)))
        if entry.leave:
            first = Entry(first.term, leave=True, note=note)
        elif first is not entry or entry.variants:
            allowed = dict.fromkeys((first.rendering, *first.variants, entry.rendering, *entry.variants))
            first = replace(first, variants=tuple(allowed)[1:], note=note)
        found[term] = Listed(first, first_place)
    return [entry for entry, _ in found.values()]


def _decision(entry: Entry) -> str:
    return "left alone" if entry.leave else repr(entry.rendering)
