"""French."""

from typing import ClassVar

import regex

from termsteady.languages.base import LETTER, Slot
from termsteady.languages.european import European


class French(European):
    liaisons: ClassVar = {"de ": "d'", "que ": "qu'", "lorsque ": "lorsqu'", "puisque ": "puisqu'"}
    word_pattern: ClassVar = regex.compile(
        rf"(?V1)(?i:[cdjlmnst]|\w*qu)['’]|{LETTER}+(?:['’]{LETTER}+)*|\S\p{{M}}*"
    )

    def is_function_word(self, word: str) -> bool:
        return (len(word) > 1 and word.endswith(("'", "’"))) or super().is_function_word(word)

    def join(self, slot: Slot, replacement: str) -> Slot | None:
        after_article = regex.search(r"(?i)\b(?:l['’]|(?:le|la|du|au|ce|cet) )$", slot.before)
        if after_article and self.starts_with_vowel(replacement) != self.starts_with_vowel(slot.text):
            return None  # the article would need the new name's gender
        return super().join(slot, replacement)

    def starts_with_vowel(self, text: str) -> bool:
        return super().starts_with_vowel(text.lstrip("Hh"))
