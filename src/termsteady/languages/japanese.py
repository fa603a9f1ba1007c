"""Japanese."""

import functools
from collections.abc import Collection, Iterator, Sequence
from typing import Any, ClassVar

import fugashi
import numpy as np
import regex

from termsteady.languages.base import Cuts, Slot
from termsteady.languages.cjk import CJK

_RUNS = regex.compile(r"(\p{Katakana}[\p{Katakana}ー]*)|[^\p{Katakana}\n]+")
_HIRAGANA = regex.compile(r"\p{Hiragana}{1,2}")
_FUNCTION_CLASSES = ("助詞", "助動詞", "代名詞", "連体詞", "接続詞")


class Japanese(CJK):
    encoded_joined: ClassVar = True

    def _native_cuts(self, text: str) -> Cuts:
        starts, ends, tagged = np.array([*self._native_words(text)], np.intp).reshape(-1, 3).T
        return Cuts(starts, ends, tagged > 0, np.zeros(len(starts), np.bool_))

    def _native_words(self, text: str) -> Iterator[tuple[int, int, bool]]:
        for run in _RUNS.finditer(text):
            if run[1]:  # the dictionary cuts foreign names into whatever loanwords it knows
                known = self._tagger(run[1])
                is_name = len(known) > 1 or known[0].is_unk or "固有名詞" in known[0].feature_raw
                yield *run.span(), is_name
                continue
            position = run.start()
            for node in self._tagger(run[0]):
                yield (position, position + len(node.surface), "固有名詞" in node.feature_raw)
                position += len(node.surface)

    def is_function_word(self, word: str) -> bool:
        if _HIRAGANA.fullmatch(word) or super().is_function_word(word):
            return True
        nodes = self._tagger(word)
        return len(nodes) == 1 and nodes[0].feature.pos1 in _FUNCTION_CLASSES

    def stem(self, word: str) -> str:
        nodes = self._tagger(word)
        conjugates = len(nodes) == 1 and nodes[0].feature.pos1 in ("動詞", "形容詞")
        return self.normalized(nodes[0].feature.orthBase or word if conjugates else word)

    def sound(self, word: str) -> str:
        kana = "".join(node.feature.kana or node.surface for node in self._tagger(word))
        return super().sound(kana.replace("ー", "") or word).replace("uu", "u")

    def inflect(self, slot: Slot, old: Collection[str], new: Sequence[str], is_name: bool) -> str | None:
        conjugates = any(regex.search(r"\p{Hiragana}$", form) for form in (slot.text, new[0]))
        return new[0] if is_name or not conjugates else None

    @functools.cached_property
    def _tagger(self) -> Any:
        return fugashi.Tagger()
