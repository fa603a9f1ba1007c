"""Russian."""

import re
from collections.abc import Collection, Sequence
from typing import ClassVar

from termsteady.languages.base import Slot
from termsteady.languages.european import European

# The singular endings of each declension, the nominative first.
_DECLENSIONS = (
    ("", "а", "у", "ом", "ем", "ым", "е"),
    ("а", "ы", "и", "е", "у", "ой", "ей"),
    ("я", "и", "е", "ю", "ей"),
    ("ь", "я", "ю", "ем", "е"),
    ("й", "я", "ю", "ем", "е"),
)
_ENDING = re.compile(r"(?<=\w\w)(?:ом|ем|ым|ой|ей|[ауеыияюьй])?$")
_HUSHED = tuple("гкхжчшщц")  # after these, spelling rules change the ending


class Russian(European):
    declines_names: ClassVar = True
    liaisons: ClassVar = {"о ": "об "}

    def normalized(self, word: str) -> str:
        return super().normalized(word).replace("ё", "е")

    def name_stem(self, word: str) -> str:
        return _parts(self.normalized(word))[0]

    def are_related(self, one: str, other: str) -> bool:
        return self.stem(one) == self.stem(other) or super().are_related(one, other)

    def inflect(self, slot: Slot, old: Collection[str], new: Sequence[str], is_name: bool) -> str | None:
        if not is_name or len(words := slot.text.split()) != len(new[0].split()):
            return None
        forms = [
            _declined(word, _column(old, index), _column(new, index)) for index, word in enumerate(words)
        ]
        return None if None in forms else " ".join(filter(None, forms))

    def starts_with_vowel(self, text: str) -> bool:
        return text.lower().startswith(tuple("аиоуэ"))


def _column(forms: Collection[str], index: int) -> list[str]:
    return [word for form in forms for word in form.split()[index : index + 1]]


def _parts(word: str) -> tuple[str, str]:
    match = _ENDING.search(word)
    return (word[: match.start()], match[0]) if match else (word, "")


def _declined(word: str, old: list[str], new: list[str]) -> str | None:
    """The new name with the old one's ending, if the forms of both fit one declension."""
    old_stem, ending = _parts(word)
    stem = _parts(new[0])[0]
    old_endings, new_endings = ({_parts(form)[1] for form in forms} for forms in (old, new))
    if not re.search("[а-яё]", word.lower()):
        # A name left in another script shows no case, so only a name that never declines can replace it.
        return new[0] if len(set(new)) == 1 and new[0].endswith(tuple("оеиуэю")) else None
    if len(old_endings | new_endings) == 1 and (ending in ("", "и", "ь", "й") or stem[-1] == old_stem[-1]):
        return stem + ending
    for endings in _DECLENSIONS:
        if endings[0] in new_endings and new_endings <= set(endings):
            # Without its nominative, an old name that ends in а or я may be of either gender.
            same_kind = stem[-1] == old_stem[-1] or (
                (endings[0] in old_endings or ending not in ("а", "я"))
                and not (stem.endswith(_HUSHED) or old_stem.endswith(_HUSHED))
            )
            return stem + ending if same_kind and old_endings <= set(endings) else None
    return None
