"""The capitalised and the untranslated words of a translation, by segment."""

from itertools import groupby

import numpy as np

from termsteady.consistency.likeness import sound
from termsteady.languages.text import Span, Text


class Capitals:
    def __init__(self, target: Text) -> None:
        self._target = target
        marked = target.foreign | (target.flags(lambda lexeme: lexeme.capital) & np.asarray(target.content))
        self.named = marked & (np.asarray(target.proper) >= 0.5)
        """[words]"""
        self.untranslated: set[int] = set(np.asarray(target.segment_of)[target.foreign].tolist())
        """The segments with a word in another script."""
        self._words = np.flatnonzero(marked)
        self._bounds: list[int] = self._words.searchsorted(target.firsts).tolist()
        self._names: dict[int, dict[str, tuple[Span, str]]] = {}

    def words(self, segment: int) -> list[int]:
        words: list[int] = self._words[self._bounds[segment] : self._bounds[segment + 1]].tolist()
        return words

    def names(self, segment: int) -> dict[str, tuple[Span, str]]:
        """Each run of names by its key, with its first place and its sound."""
        if segment in self._names:
            return self._names[segment]
        target, names = self._target, self._names.setdefault(segment, {})
        named = [word for word in self.words(segment) if target.proper[word] >= 0.5]
        for _, run in groupby(enumerate(named), lambda pair: pair[1] - pair[0]):
            first, *rest = (word for _, word in run)
            span = (first, first + len(rest) + 1)
            if (key := target.key(*span)) not in names:
                names[key] = span, sound(target, span)
        return names
