"""A document pair, and what its links say about each word once the links themselves are gone."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from termsteady.align.blocks import SKETCH
from termsteady.align.encoder import Floats
from termsteady.arrays import Indices, ranges
from termsteady.consistency.chains import Chain
from termsteady.consistency.sheets import Sheet
from termsteady.languages.text import Span, Text

_PARTICLE = 6.5  # Zipf frequency
_TITLE_REACH, _NAME_REACH = 2, 6  # source words within which a title, or the rest of a name, stands


class Sketches:
    """The vectors of the words that were read, which in a long book are few. Any other word's is zero."""

    def __init__(self, words: int) -> None:
        self._rows, self._data = np.zeros(words, np.int32), bytearray(SKETCH)

    def add(self, words: Indices, sketches: NDArray[np.int8]) -> None:
        self._rows[words] = len(self._data) // SKETCH + np.arange(len(words))
        self._data += sketches.tobytes()

    def direction(self, spans: Iterable[Span]) -> Floats:
        """[SKETCH]: the mean over all these words, of unit length."""
        rows = self._rows[[word for span in spans for word in range(*span)]]
        total = np.frombuffer(self._data, np.int8).reshape(-1, SKETCH)[rows].sum(axis=0, dtype=np.float32)
        direction: Floats = total / math.sqrt(total @ total + 1e-9)
        return direction


class Linked:
    def __init__(self, source: Text, target: Text, chains: list[Chain]) -> None:
        self.source, self.target, self.chains = source, target, chains
        self.source_sketches, self.target_sketches = Sketches(len(source.keys)), Sketches(len(target.keys))
        self.best_source = np.full(len(target.keys), -1, np.int32)
        """[target words]: the source word that each is most strongly linked to."""
        self.best_strength = np.zeros(len(target.keys), np.float32)
        self.best_similarity = np.zeros(len(target.keys), np.float32)
        self.source_strength = np.zeros(len(source.keys), np.float32)
        """[source words]: each one's strongest link, which goes to its `best_target`."""
        self.best_target = np.zeros(len(source.keys), np.int32)
        self.was_read = [False] * len(source.segments)
        self.worded = target.flags(lambda lexeme: lexeme.letters or lexeme.text.isdigit())
        self.edge = self.worded & np.array([*map(bool, target.key_table)], np.bool_)[target.key_numbers]
        """[target words]: those that a rendering may begin or end with."""
        if not target.language.spaced:
            # A particle such as 的 follows a name so often that it would be taken for a part of it.
            glued = np.append(target.glued, False).astype(np.bool_)
            particles = target.flags(lambda lexeme: not lexeme.key and lexeme.frequency > _PARTICLE)
            self.edge &= ~particles | glued[:-1] | glued[1:]

    def remember(self, sheet: Sheet) -> None:
        for segment in sheet.segments:
            self.was_read[segment] = True
        _, height, width = sheet.strength.shape
        rows, words = np.arange(height) < sheet.heights[:, None], ranges(sheet.source_firsts, sheet.heights)
        self.source_sketches.add(words, sheet.source_sketches)
        self.source_strength[words] = sheet.strength.max(axis=2)[rows]
        self.best_target[words] = (sheet.strength.argmax(axis=2) + sheet.target_firsts[:, None])[rows]

        columns, words = np.arange(width) < sheet.widths[:, None], ranges(sheet.target_firsts, sheet.widths)
        strength = sheet.strength.max(axis=1)[columns]
        # The blocks of a long segment overlap, and the one with the better link speaks for a word.
        np.maximum.at(self.best_strength, words, strength)
        best = strength == self.best_strength[words]
        words = words[best]
        self.best_source[words] = (sheet.strength.argmax(axis=1) + sheet.source_firsts[:, None])[columns][
            best
        ]
        self.best_similarity[words] = sheet.similarity.max(axis=1)[columns][best]
        self.target_sketches.add(words, sheet.target_sketches[best])

    def loose_end(self, source: Span, target: Span) -> float:
        """How strongly a word just outside the target span is linked to the source span."""
        beside = (
            word for word in (target[0] - 1, target[1]) if 0 <= word < len(self.edge) and self.edge[word]
        )
        ours = [word for word in beside if source[0] <= self.best_source[word] < source[1]]
        return max((float(self.best_strength[word]) for word in ours), default=0.0)

    def linked_elsewhere(self, source: Span, word: int) -> float:
        """How strongly a target word is linked to a content word outside the source span."""
        other = self.best_source[word]
        return float(self.best_strength[word]) * (
            not source[0] <= other < source[1] and self.source.content[other]
        )

    def dangles(self, source: Span, target: Span) -> bool:
        """Whether a capitalised word touches the target span and has no source beside the term."""
        text = self.target
        for word in (target[0] - 1, target[1]):
            inside = 0 <= word < len(text.keys) and text.segment_of[word] == text.segment_of[target[0]]
            if inside and text.proper[word] == 1 and text.lexemes[word].capital and text.content[word]:
                other = self.best_source[word]
                reach = _NAME_REACH if self.source.proper[other] else _TITLE_REACH
                if not (source[0] - reach <= other < source[0] or source[1] <= other < source[1] + reach):
                    return True
        return False

    def strayed(self, source: Span, target: Span) -> float:
        """How strongly some word of the source span is linked to a word outside the target span."""
        words = (word for word in range(*source) if self.source.content[word])
        outside = [word for word in words if not target[0] <= self.best_target[word] < target[1]]
        return max((float(self.source_strength[word]) for word in outside), default=0.0)
