"""German."""

import re
from collections.abc import Collection, Sequence
from typing import ClassVar

from termsteady.languages.base import Slot
from termsteady.languages.european import European

_DETERMINER = re.compile(
    r"\b(?:d(?:e[rsmn]|ie|as)|[kms]?eine?[rsmn]?|diese[rsmn]?|im|am|vom|zum|zur|beim|ins) "
    r"(?:[a-zäöüß]+e[rsmn]? )?$"
)
_ADJECTIVE = re.compile(r"e[rsmn]?$")


class German(European):
    capitalises_nouns: ClassVar = True
    declines_names: ClassVar = True

    def name_stem(self, word: str) -> str:
        word = self.normalized(word)
        return word.removesuffix("s") if len(word) > 3 else word

    def are_related(self, one: str, other: str) -> bool:
        one, other = sorted((self.normalized(one), self.normalized(other)), key=len)
        declined = other.startswith(one) and other[len(one) :] in ("e", "n", "en", "er", "ern", "es", "in")
        # "Vereinigte Staaten" and "Vereinigten Staaten"
        agreeing = " " in one and [*map(self.stem, one.split())] == [*map(self.stem, other.split())]
        return declined or agreeing or super().are_related(one, other)

    def inflect(self, slot: Slot, old: Collection[str], new: Sequence[str], is_name: bool) -> str | None:
        if not is_name or slot.text.islower():  # an adjective made from a name
            return None
        base = min(new, key=len)
        if slot.before.endswith("-") or (slot.after.startswith("-") and " " in base):
            return None  # a compound is hyphenated throughout
        if _DETERMINER.search(slot.before) or self._has_adjective(base):
            # A name with an article declines and has a gender: only one that ends alike surely fits.
            endings = [word[-2:] for word in slot.text.split()]
            return next((form for form in new if [word[-2:] for word in form.split()] == endings), None)
        if not slot.text.endswith("s"):
            # Seen only with a final s, the new name may be a genitive: Miras, never Mira.
            return None if base.endswith("s") and base[-2:-1] == slot.text[-1:] else base
        if base.endswith("s"):
            return base
        if slot.text[:-1] in old or slot.text[-2:-1] == base[-1:]:
            return base + ("’" if base.endswith(("x", "z", "ß")) else "s")
        return None  # Lukas or Luka's?

    def _has_adjective(self, name: str) -> bool:
        return any(_ADJECTIVE.search(word) and self.frequency(word) > 4.3 for word in name.split()[:-1])

    def join(self, slot: Slot, replacement: str) -> Slot | None:
        if slot.after.startswith(("'", "’")) and slot.text.endswith(tuple("sxzß")) != replacement.endswith(
            tuple("sxzß")
        ):
            return None  # the genitive of a name that ends in a hiss, or a closing quotation mark
        return super().join(slot, replacement)
