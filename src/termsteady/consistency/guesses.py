"""From soft word links to the few spans of a segment that may be a mention's whole rendering.

Links alone get edges wrong: they cover half of a name, or take in the verb beside it. A fitted model judges
each nearby word on its links, shape and neighbours, and a span is as likely as all its words together.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from termsteady.align.blocks import Block
from termsteady.align.encoder import Floats
from termsteady.align.words import LINK_THRESHOLD
from termsteady.arrays import Indices, ranges, sums
from termsteady.consistency.chains import Guess, Mention
from termsteady.consistency.likeness import sound, sound_likeness
from termsteady.consistency.linked import Linked
from termsteady.consistency.model import fitted
from termsteady.consistency.sheets import Sheet, sheets
from termsteady.languages.text import Span, Text

_REACH = 4  # words on each side of a link that are judged at all
_WEAKEST_LINK = 0.08
_LONGEST = 8  # words in a rendering
_GUESSES = 4
_LEAST_PROBABILITY = 0.0005
_WORTH_KEEPING = 0.004
_TRANSLITERATED = 0.6  # sound likeness
_SOUND_WEIGHT = 14.0
_UNLINKED = -7.0  # log-odds for a word that no link is near

_SHAPE = ("proper", "content", "frequency", "letters", "joiner", "glued", "cased", "size")
_AROUND = ("", "_before", "_after")
FEATURES = [
    *(f"{name}{side}" for side in _AROUND for name in ("link", "rival", "similarity_gap", *_SHAPE)),
    *("similarity", "peak", "distance", "after_peak", "in_peak_run", "similarity_below_peak"),
    *("term_proper", "term_words", "term_size", "term_frequency", "name_beside_term"),
    *("source_spaced", "target_spaced"),
]


class Cells(NamedTuple):
    """A sheet's mentions, and the target words that are worth judging for each."""

    mentions: Indices  # numbers in `Guesser.mentions`
    firsts: Indices  # [mentions]: the first target word of each one's block
    widths: Indices
    rows: Indices  # [cells]: which of these mentions
    columns: Indices  # [cells]: which word of its block
    values: Floats  # [cells, FEATURES]


class Guesser:
    def __init__(self, linked: Linked) -> None:
        self._linked, source, target = linked, linked.source, linked.target
        mentions = [mention for chain in linked.chains for mention in chain.mentions]
        places = np.concatenate([np.empty((0, 2), np.intp), *(chain.term.places for chain in linked.chains)])
        order = np.lexsort(places.T[::-1])
        self.mentions: list[Mention] = [*map(mentions.__getitem__, order.tolist())]
        self._starts, self._ends = places[order].T.copy()
        self._terms = _term_features(source, target, self._starts, self._ends)  # [mentions, features]
        self._shape = _shapes(target)  # [target words + 2, shapes]
        named, joiner = np.asarray(target.proper) >= 0.5, target.flags(lambda lexeme: lexeme.joiner)
        self._runs = np.cumsum(~(np.asarray(target.glued) | (named & np.roll(named, 1))), dtype=np.int32)
        self._passable = linked.worded | joiner
        self._can_start, self._can_end = linked.edge.copy(), linked.edge.copy()
        after_capital = joiner & np.roll(target.flags(lambda lexeme: lexeme.capital), 1)
        for word in filter(target.joins_syllables, np.flatnonzero(after_capital).tolist()):
            self._can_end[word - 1] = self._can_start[word + 1] = False

    def read(self, blocks: Iterable[Block]) -> None:
        """Gives each mention in these segments its guesses."""
        for sheet in sheets(blocks, self._linked.source, self._linked.target):
            self._linked.remember(sheet)
            if cells := self.cells(sheet):
                self._guess(cells, fitted("rendering").log_odds(cells.values))

    def cells(self, sheet: Sheet) -> Cells | None:
        low, high = self._starts.searchsorted((sheet.source_firsts, sheet.source_firsts + sheet.heights))
        mentions, block = ranges(low, high - low), np.arange(len(low)).repeat(high - low)
        if not len(mentions):
            return None
        width, widths, firsts = sheet.strength.shape[2], sheet.widths[block], sheet.target_firsts[block]
        starts = self._starts[mentions] - sheet.source_firsts[block]
        sizes = np.minimum(self._ends[mentions] - self._starts[mentions], sheet.heights[block] - starts)
        link, similarity = sheet.strength[block, starts], sheet.similarity[block, starts]  # [mentions, width]
        own_total = link.copy()
        for offset in range(1, sizes.max()):
            longer = np.flatnonzero(sizes > offset)
            word = block[longer], starts[longer] + offset
            own_total[longer] += sheet.strength[word]
            link[longer] = np.maximum(link[longer], sheet.strength[word])
            similarity[longer] = np.maximum(similarity[longer], sheet.similarity[word])
        grid = np.zeros((len(mentions), width + 2, 3), np.float32)  # with an empty column at each end
        grid[:, 1:-1, 0] = link
        grid[:, 1:-1, 1] = np.minimum(sheet.strength.sum(axis=1)[block] - own_total, 1.5)
        grid[:, 1:-1, 2] = sheet.similarity.max(axis=1)[block] - similarity

        peak, strongest = link.argmax(axis=1), link.max(axis=1)
        strong = np.zeros((len(mentions), width + 2 * _REACH + 1), np.int32)
        strong[:, _REACH + 1 : -_REACH] = link >= np.minimum(strongest, _WEAKEST_LINK)[:, None]
        strong = strong.cumsum(axis=1)
        near = strong[:, 2 * _REACH + 1 :] > strong[:, :width]
        rows, columns = np.nonzero(near & (np.arange(width) < widths[:, None]))
        words, offset = columns + firsts[rows], columns - peak[rows]
        parts = []
        for step in (1, 0, 2):  # the word, the one before, the one after
            inside = ((columns + step > 0) & (columns + step <= widths[rows]))[:, None]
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
        parts += [np.array(relations, np.float32).T, self._terms[mentions[rows]]]
        return Cells(mentions, firsts, widths, rows, columns, np.concatenate(parts, axis=1, dtype=np.float32))

    def _guess(self, cells: Cells, judged: Floats) -> None:
        count, width = len(cells.mentions), cells.widths.max()
        log_odds = np.full((count, width), _UNLINKED, np.float32)
        log_odds[cells.rows, cells.columns] = judged
        words = np.minimum(cells.firsts[:, None] + np.arange(width), len(self._passable) - 1)
        totals = np.zeros((count, width + 1), np.float32)
        np.cumsum(np.where(self._passable[words], log_odds, -60), axis=1, out=totals[:, 1:])
        rows, starts = np.nonzero(self._can_start[words] & (log_odds > _UNLINKED))
        ends = (starts[:, None] + np.arange(1, _LONGEST + 1)).ravel()
        rows, starts = rows.repeat(_LONGEST), starts.repeat(_LONGEST)
        valid = (ends <= cells.widths[rows]) & self._can_end[words[rows, np.minimum(ends, width) - 1]]
        rows, starts, ends = rows[valid], starts[valid], ends[valid]
        odds = np.exp(np.clip(totals[rows, ends] - totals[rows, starts], -40, 60))
        probability = odds / (1 + np.bincount(rows, odds, count))[rows]  # the 1 is "not rendered at all"

        named = self._terms[cells.mentions, 0] > 0
        kept = np.flatnonzero(probability > np.where(named, _LEAST_PROBABILITY, _WORTH_KEEPING)[rows])
        kept = kept[np.lexsort((-probability[kept], rows[kept]))]
        rows, firsts = rows[kept], cells.firsts[rows[kept]]
        spans = zip((starts[kept] + firsts).tolist(), (ends[kept] + firsts).tolist(), strict=True)
        found = [*zip(spans, probability[kept].tolist(), strict=True)]
        bounds, key = pairwise(rows.searchsorted(np.arange(count + 1)).tolist()), self._linked.target.key
        for number, is_named, (low, high) in zip(
            cells.mentions.tolist(), named.tolist(), bounds, strict=True
        ):
            mention, options = self.mentions[number], found[low : min(high, low + 3 * _GUESSES)]
            if is_named and len(options) > 1:
                options = self._by_sound(mention, options)
            mention.guesses = [
                Guess(span, key(*span), value) for span, value in options[:_GUESSES] if value > _WORTH_KEEPING
            ]

    def _by_sound(self, mention: Mention, options: list[tuple[Span, float]]) -> list[tuple[Span, float]]:
        """A transliterated name ends where its sounds do, which no single word's links can tell."""
        target = self._linked.target
        name = sound(self._linked.source, mention.source)
        likeness = [sound_likeness(name, sound(target, span)) for span, _ in options]
        if max(likeness) < _TRANSLITERATED:
            return options
        (start, end), top = options[0]
        for index, (span, value) in enumerate(options):
            # A next character that adds the name's last sound, and has no other source, is the name's.
            longer = span == (start, end + 1) and likeness[index] > likeness[0] and len(target.keys[end]) == 1
            if longer and self._linked.linked_elsewhere(mention.source, end) < LINK_THRESHOLD:
                options[index] = (span, max(value, top))
        weights = [
            value * math.exp(_SOUND_WEIGHT * alike)
            for (_, value), alike in zip(options, likeness, strict=True)
        ]
        scale = sum(value for _, value in options) / sum(weights)
        weighed = [(span, weight * scale) for (span, _), weight in zip(options, weights, strict=True)]
        return sorted(weighed, key=lambda option: -option[1])


def _shapes(text: Text) -> NDArray[np.float16]:
    columns = (
        text.proper,
        text.content,
        text.column(lambda lexeme: lexeme.frequency, np.float32),
        text.flags(lambda lexeme: lexeme.letters),
        text.flags(lambda lexeme: lexeme.joiner),
        text.glued,
        text.flags(lambda lexeme: lexeme.cased),
        text.column(lambda lexeme: min(len(lexeme.text), 8)),
    )
    shapes = np.zeros((len(text.keys) + 2, len(_SHAPE)), np.float16)
    for number, column in enumerate(columns):
        shapes[1:-1, number] = np.asarray(column)
    return shapes


def _term_features(source: Text, target: Text, starts: Indices, ends: Indices) -> Floats:
    if not len(starts):
        return np.empty((0, 0), np.float32)
    sizes, offsets = ends - starts, np.asarray(source.starts)
    characters = (
        offsets[ends - 1] + source.column(lambda lexeme: len(lexeme.text))[ends - 1] - offsets[starts]
    )
    frequencies = source.column(lambda lexeme: lexeme.frequency, np.float32)[ranges(starts, sizes)]
    columns = (
        sums(np.asarray(source.proper), starts, ends) / sizes,
        sums(np.asarray(source.content), starts, ends),
        np.minimum(characters / (3 if source.language.spaced else 1), 8),
        np.minimum.reduceat(frequencies, sizes.cumsum() - sizes),
        source.names_beside(starts, ends),
        source.language.spaced,
        target.language.spaced,
    )
    return np.stack(np.broadcast_arrays(*columns), axis=1, dtype=np.float32)
