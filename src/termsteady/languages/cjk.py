"""What Chinese and Japanese share: no spaces, no endings on nouns, and foreign words in their own script."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence

import regex

from termsteady.languages.base import Language, Slot, Word

_NATIVE = r"\p{Han}\p{Hiragana}\p{Katakana}ー々〆"
# The dictionary splitters cut "Müller" in three, and MeCab cannot take a very long input.
_RUNS = regex.compile(rf"([{_NATIVE}]{{1,2000}})|[^{_NATIVE}]+")
_NATIVE_OR_WIDE = rf"[{_NATIVE}\u3001-\u303f\uff01-\uff60“”…]"


class CJK(Language, ABC):
    def split(self, text: str) -> list[Word]:
        words: list[Word] = []
        for run in _RUNS.finditer(text):
            if run[1]:
                words += self._split_native(run[1], run.start())
            else:
                words += [Word(word.text, run.start() + word.start) for word in super().split(run[0])]
        return words

    @abstractmethod
    def _split_native(self, text: str, start: int) -> Iterator[Word]: ...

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
