"""What Chinese and Japanese share: no spaces, no endings on nouns, and foreign words in their own script."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

import numpy as np
import regex

from termsteady.languages.base import Cuts, Language, Slot

_NATIVE = r"\p{Han}\p{Hiragana}\p{Katakana}ー々〆"
# The dictionary splitters cut "Müller" in three, and MeCab cannot take a very long input.
_RUNS = regex.compile(rf"([{_NATIVE}]{{1,2000}})")
_NATIVE_OR_WIDE = rf"[{_NATIVE}\u3001-\u303f\uff01-\uff60“”…]"


class CJK(Language, ABC):
    def cuts(self, text: str) -> Cuts:
        parts = _RUNS.split(text)  # foreign and native runs in turn
        sizes = np.array([*map(len, parts)])
        sides = []
        for first, cuts in enumerate(
            (super().cuts(" ".join(parts[::2])), self._native_cuts("\n".join(parts[1::2])))
        ):
            joined_ends = np.cumsum(sizes[first::2] + 1) - 1
            shifts = (sizes.cumsum()[first::2] - joined_ends)[joined_ends.searchsorted(cuts.starts)]
            sides.append(cuts._replace(starts=cuts.starts + shifts, ends=cuts.ends + shifts))
        columns = [np.concatenate(pair) for pair in zip(*sides, strict=True)]
        order = columns[0].argsort(kind="stable")
        return Cuts(*(column[order] for column in columns))

    @abstractmethod
    def _native_cuts(self, text: str) -> Cuts:
        """For runs of the language's own script, one on each line."""

    def inflect(self, slot: Slot, old: Collection[str], new: Sequence[str], is_name: bool) -> str | None:
        return new[0]

    def join(self, slot: Slot, replacement: str) -> Slot | None:
        before, old, after = slot
        if regex.match(r"['’]\w|&#?\w+;s\b", after) and not regex.match(rf".[{_NATIVE}]", after):
            return None  # half of an untranslated possessive
        # Spaces that set off a foreign word go with it.
        if not regex.match(rf"[{_NATIVE}]", old) and regex.match(rf"[{_NATIVE}]", replacement):
            before = regex.sub(rf"(?<={_NATIVE_OR_WIDE}) $", "", before)
            after = regex.sub(rf"^ (?={_NATIVE_OR_WIDE})", "", after)
        return Slot(before, replacement, after)
