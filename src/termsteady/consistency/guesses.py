"""From soft word links to the few spans of a segment that may be a mention's whole rendering.

Links alone get edges wrong: they cover half of a name, or take in the verb beside it. A fitted model judges
each nearby word on its links, shape and neighbours, and a span is as likely as all its words together.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from termsteady.align.encoder import Floats
from termsteady.align.words import LINK_THRESHOLD, Links
from termsteady.consistency.chains import Chain, Guess, Mention
from termsteady.consistency.likeness import sound, sound_likeness
from termsteady.consistency.model import fitted
from termsteady.languages.text import Span, Text

_REACH = 4  # words on each side of a link that are judged at all
_WEAKEST_LINK = 0.08
_TITLE_REACH, _NAME_REACH = 2, 6  # source words within which a title, or the rest of a name, stands
_LONGEST = 8  # words in a rendering
_GUESSES = 4
_LEAST_PROBABILITY = 0.0005
_WORTH_KEEPING = 0.004
_TRANSLITERATED = 0.6  # sound likeness
_SOUND_WEIGHT = 14.0
_UNLINKED = -7.0  # log-odds for a word that no link is near
SKETCH = 96  # dimensions kept of each word's vector: enough to compare contexts, at a quarter of the memory

_SHAPE = ("proper", "content", "frequency", "letters", "joiner", "glued", "cased", "size")
_AROUND = ("", "_before", "_after")
FEATURES = [
    *(f"{name}{side}" for side in _AROUND for name in ("link", "rival", "similarity_gap", *_SHAPE)),
    *("similarity", "peak", "distance", "after_peak", "in_peak_run", "similarity_below_peak"),
    *("term_proper", "term_words", "term_size", "term_frequency", "name_beside_term"),
    *("source_spaced", "target_spaced"),
]


class Linked:
    """A document pair, and what its links say about each word once the links themselves are gone."""

    def __init__(self, source: Text, target: Text, chains: list[Chain]) -> None:
        self.source, self.target, self.chains = source, target, chains
        self.source_vectors = np.zeros((len(source.keys), SKETCH), np.float16)
        self.target_vectors = np.zeros((len(target.keys), SKETCH), np.float16)
        self.best_source = np.full(len(target.keys), -1)
        """[target words]: the source word that each is most strongly linked to."""
        self.best_strength = np.zeros(len(target.keys), np.float32)
        self.best_similarity = np.zeros(len(target.keys), np.float32)
        self.source_strength = np.zeros(len(source.keys), np.float32)
        """[source words]: each one's strongest link, which goes to its `best_target`."""
        self.best_target = np.zeros(len(source.keys), np.intp)
        self.was_read = [False] * len(source.segments)
        self._mentions = sorted((m for chain in chains for m in chain.mentions), key=lambda m: m.source)
        self._shape = _shapes(target)  # [target words + 2, shapes]
        self._terms = _term_features(source, target, self._mentions)  # [mentions, features]
        proper, letters, joiner, glued = (
            self._shape[1:-1, _SHAPE.index(n)] for n in ("proper", "letters", "joiner", "glued")
        )
        named = proper >= 0.5
        self._runs = np.cumsum(~((glued > 0) | (named & np.roll(named, 1))))
        words = (letters > 0) | np.array([lexeme.text.isdigit() for lexeme in target.lexemes], bool)
        self._passable = words | (joiner > 0)
        self._edge = words & np.array([bool(key) for key in target.keys], bool)
        self._can_start, self._can_end = self._edge.copy(), self._edge.copy()
        for word in filter(target.joins_syllables, np.flatnonzero(joiner).tolist()):
            self._can_end[word - 1] = self._can_start[word + 1] = False

    def read(self, blocks: Iterable[Links]) -> None:
        """Gives each mention its guesses."""
        for links in blocks:
            self._remember(links)
            mentions, cells, values = self.cells(links)
            if mentions:
                log_odds = np.full((len(mentions), links.strength.shape[1]), _UNLINKED, np.float32)
                log_odds[cells] = fitted("rendering").log_odds(values)
                self._guess(mentions, log_odds, self.firsts(links)[1])

    def loose_end(self, source: Span, target: Span) -> float:
        """How strongly a word just outside the target span is linked to the source span."""
        beside = (
            word for word in (target[0] - 1, target[1]) if 0 <= word < len(self._edge) and self._edge[word]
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

    def firsts(self, links: Links) -> tuple[int, int]:
        """The document's numbers for the first words of a block."""
        return (
            self.source.firsts[links.segment] + links.source_start,
            self.target.firsts[links.segment] + links.target_start,
        )

    def cells(self, links: Links) -> tuple[Sequence[Mention], tuple[NDArray[np.intp], ...], Floats]:
        """A block's mentions, the (mention, target word) cells worth judging, and their FEATURES."""
        source_first, target_first = self.firsts(links)
        height, width = links.strength.shape
        low, high = (
            bisect_left(self._mentions, word, key=lambda m: m.source[0])
            for word in (source_first, source_first + height)
        )
        mentions = self._mentions[low:high]
        if not mentions:
            return [], (), np.empty((0, len(FEATURES)), np.float32)
        spans = np.minimum(np.array([m.source for m in mentions]) - source_first, height)
        # Every mention's source words, the last repeated as padding: [mentions, most words].
        own = np.minimum(spans[:, :1] + np.arange((spans[:, 1] - spans[:, 0]).max()), spans[:, 1:] - 1)
        link, similarity = links.strength[own].max(axis=1), links.similarity[own].max(axis=1)
        totals = np.zeros((height + 1, width), np.float32)
        np.cumsum(links.strength, axis=0, out=totals[1:])
        grid = np.zeros((len(mentions), width + 2, 3), np.float32)  # with an empty column at each end
        grid[:, 1:-1, 0] = link
        grid[:, 1:-1, 1] = np.minimum(totals[-1] - totals[spans[:, 1]] + totals[spans[:, 0]], 1.5)
        grid[:, 1:-1, 2] = links.similarity.max(axis=0) - similarity

        peak, strongest = link.argmax(axis=1), link.max(axis=1)
        strong = np.zeros((len(mentions), width + 2 * _REACH + 1), np.int32)
        strong[:, _REACH + 1 : -_REACH] = link >= np.minimum(strongest, _WEAKEST_LINK)[:, None]
        strong = strong.cumsum(axis=1)
        rows, columns = np.nonzero(strong[:, 2 * _REACH + 1 :] > strong[:, :width])
        words, offset = columns + target_first, columns - peak[rows]
        parts = []
        for step in (1, 0, 2):  # the word, the one before, the one after
            inside = ((columns + step > 0) & (columns + step <= width))[:, None]
            parts += [grid[rows, columns + step], self._shape[words + step] * inside]
        own_similarity = similarity[rows, columns]
        relations = (
            own_similarity,
            strongest[rows],
            np.minimum(np.abs(offset), 6),
            offset > 0,
            self._runs[words] == self._runs[words - offset],
            similarity.max(axis=1)[rows] - own_similarity,
        )
        parts += [np.array(relations, np.float32).T, self._terms[low + rows]]
        return mentions, (rows, columns), np.concatenate(parts, axis=1)

    def _remember(self, links: Links) -> None:
        source_first, target_first = self.firsts(links)
        height, width = links.strength.shape
        self.was_read[links.segment] = True
        rows = slice(source_first, source_first + height)
        self.source_vectors[rows] = links.source_vectors[:, :SKETCH]
        self.source_strength[rows] = links.strength.max(axis=1)
        self.best_target[rows] = links.strength.argmax(axis=1) + target_first
        strength = links.strength.max(axis=0)
        # The blocks of a long segment overlap, and the one with the better link speaks for a word.
        better = np.flatnonzero(strength >= self.best_strength[target_first : target_first + width])
        words = better + target_first
        self.best_strength[words] = strength[better]
        self.best_source[words] = links.strength.argmax(axis=0)[better] + source_first
        self.best_similarity[words] = links.similarity.max(axis=0)[better]
        self.target_vectors[words] = links.target_vectors[better, :SKETCH]

    def _guess(self, mentions: Sequence[Mention], log_odds: Floats, first: int) -> None:
        count, width = log_odds.shape
        words = slice(first, first + width)
        sums = np.zeros((count, width + 1), np.float32)
        np.cumsum(np.where(self._passable[words], log_odds, -60), axis=1, out=sums[:, 1:])
        starts = np.flatnonzero(self._can_start[words] & (log_odds > _UNLINKED).any(axis=0))
        ends = (starts[:, None] + np.arange(1, _LONGEST + 1)).ravel()
        starts = starts.repeat(_LONGEST)
        valid = (ends <= width) & self._can_end[words][np.minimum(ends, width) - 1]
        starts, ends = starts[valid], ends[valid]
        if not len(starts):
            return
        odds = np.exp(np.clip(sums[:, ends] - sums[:, starts], -40, 60))  # [mentions, spans]
        probability = odds / (1 + odds.sum(axis=1, keepdims=True))  # the 1 is "not rendered at all"
        rows, spans = np.nonzero(probability > _LEAST_PROBABILITY)
        likely = probability[rows, spans]
        order = np.argsort(-likely, kind="stable")
        columns = (rows, starts[spans] + first, ends[spans] + first, likely)
        found: list[list[tuple[Span, float]]] = [[] for _ in mentions]
        for row, start, end, value in zip(*(column[order].tolist() for column in columns), strict=True):
            found[row].append(((start, end), value))
        for mention, options in zip(mentions, found, strict=True):
            if len(options) > 1 and any(self.source.proper[slice(*mention.source)]):
                options = self._by_sound(mention, options[: 3 * _GUESSES])
            mention.guesses = [
                Guess(span, self.target.key(*span), value)
                for span, value in options[:_GUESSES]
                if value > _WORTH_KEEPING
            ]

    def _by_sound(self, mention: Mention, options: list[tuple[Span, float]]) -> list[tuple[Span, float]]:
        """A transliterated name ends where its sounds do, which no single word's links can tell."""
        name = sound(self.source, mention.source)
        likeness = [sound_likeness(name, sound(self.target, span)) for span, _ in options]
        if max(likeness) < _TRANSLITERATED:
            return options
        (start, end), top = options[0]
        for index, (span, value) in enumerate(options):
            # A next character that adds the name's last sound, and has no other source, is the name's.
            longer = (
                span == (start, end + 1) and likeness[index] > likeness[0] and len(self.target.keys[end]) == 1
            )
            if longer and self.linked_elsewhere(mention.source, end) < LINK_THRESHOLD:
                options[index] = (span, max(value, top))
        weights = [
            value * math.exp(_SOUND_WEIGHT * alike)
            for (_, value), alike in zip(options, likeness, strict=True)
        ]
        scale = sum(value for _, value in options) / sum(weights)
        weighed = [(span, weight * scale) for (span, _), weight in zip(options, weights, strict=True)]
        return sorted(weighed, key=lambda option: -option[1])


def _shapes(text: Text) -> Floats:
    rows = [
        (
            proper,
            content,
            lexeme.frequency,
            lexeme.letters,
            lexeme.joiner,
            glued,
            lexeme.cased,
            min(len(lexeme.text), 8),
        )
        for lexeme, proper, content, glued in zip(
            text.lexemes, text.proper, text.content, text.glued, strict=True
        )
    ]
    blank = (0,) * len(_SHAPE)
    return np.array([blank, *rows, blank], np.float32)


def _term_features(source: Text, target: Text, mentions: list[Mention]) -> Floats:
    rows = []
    for mention in mentions:
        start, end = mention.source
        left, right = source.offsets(start, end)
        rows.append(
            (
                sum(source.proper[start:end]) / (end - start),
                sum(source.content[start:end]),
                min((right - left) / (3 if source.language.spaced else 1), 8),
                min(lexeme.frequency for lexeme in source.lexemes[start:end]),
                source.name_beside(start, end),
                source.language.spaced,
                target.language.spaced,
            )
        )
    return np.array(rows, np.float32)
