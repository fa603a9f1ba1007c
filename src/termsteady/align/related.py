"""Tells a translation from some other text, in which the search would find a best path all the same."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from termsteady.align.beads import Bead, joined
from termsteady.align.encoder import Encoder
from termsteady.align.units import Side
from termsteady.align.words import LINK_THRESHOLD, link_words

_LEAST_LETTERS = 120  # of the shorter text: less cannot be told from a free translation
_LEAST_COVERED = 0.25  # of the text that is better covered: the other may be a whole book to its one chapter
_PLAIN_PAIRS, _PLAIN_SHARE, _PLAIN_CORRELATION = 24, 0.9, 0.75
_SAMPLE_PAIRS, _SAMPLE_LETTERS = 24, 6000
_LEAST_SIMILARITY = 0.3  # of two linked words: even unrelated sentences get some links
_LEAST_LINKED = 0.4  # machine translations reach 0.8, free literary ones 0.5, other chapters 0.3
_USUAL_MISFIT = 0.2  # mean log ratio of a pair's lengths
_MOST_DISORDER = 0.25


def are_translations(
    source: Side, target: Side, beads: Sequence[Bead], encoder: Encoder, timed: bool
) -> bool:
    """With `timed`, gaps are no evidence: subtitles for the deaf have many cues that others lack."""
    totals = np.array([sum(map(len, side.texts)) for side in (source, target)])
    if min(totals * (source.letters, target.letters)) < _LEAST_LETTERS:
        return True
    pairs = [bead for bead in beads if not bead.is_gap]
    texts = [(joined(source.texts, rows), joined(target.texts, columns)) for rows, columns in pairs]
    lengths = np.array([(len(x), len(y)) for x, y in texts]).reshape(-1, 2)
    if max(lengths.sum(axis=0) / totals) < _LEAST_COVERED:
        return False
    if all(x == y for x, y in texts):
        return True

    breaks = 0 if timed else sum(in_gap for in_gap, _ in groupby(beads, lambda bead: bead.is_gap))
    one_to_one = sum(len(rows) == len(columns) == 1 for rows, columns in pairs)
    logs = np.log(lengths.T)
    x_logs, y_logs = logs - logs.mean(axis=1, keepdims=True)
    # This needs no encoder, and so holds for languages that it does not know.
    if one_to_one >= max(_PLAIN_PAIRS, _PLAIN_SHARE * (len(pairs) + breaks)) and (
        x_logs @ y_logs > _PLAIN_CORRELATION * np.linalg.norm(x_logs) * np.linalg.norm(y_logs) + 1
    ):
        return True

    # Two reports of one event share as many words as a novel and its translation, but they do not run
    # side by side: the path breaks often, and its pairs differ in length.
    disorder = breaks / (len(pairs) + 1) + max(0, np.abs(x_logs - y_logs).mean() - _USUAL_MISFIT)
    linked, words = _linked_words(source, target, _sample(texts, source.letters), encoder)
    benefit_of_doubt = np.sqrt(words)
    return bool(linked + benefit_of_doubt >= words * (_LEAST_LINKED + min(disorder, _MOST_DISORDER)))


def _sample(texts: list[tuple[str, str]], letters: int) -> list[tuple[str, str]]:
    """Evenly spread pairs; of long ones, the same share from the beginning of each side."""
    chosen = texts[:: -(-len(texts) // _SAMPLE_PAIRS)]
    length = _SAMPLE_LETTERS // letters // len(chosen)
    return [(x[:length], y[: min(len(y) * length // len(x), _SAMPLE_LETTERS) + 1]) for x, y in chosen]


def _linked_words(
    source: Side, target: Side, texts: list[tuple[str, str]], encoder: Encoder
) -> tuple[int, int]:
    """How many content words of both sides have a counterpart, and how many there are."""
    languages = source.language, target.language
    words = [
        [[word.text for word in language.split(text)] for text in side]
        for language, side in zip(languages, zip(*texts, strict=True), strict=True)
    ]
    linked = set()
    for links in link_words(encoder, words[0], words[1], *languages):
        for i, j in np.argwhere((links.strength > LINK_THRESHOLD) & (links.similarity > _LEAST_SIMILARITY)):
            linked |= {(0, links.segment, links.source_start + i), (1, links.segment, links.target_start + j)}
    content = {
        (side, segment, place)
        for side, language in enumerate(languages)
        for segment, line in enumerate(words[side])
        for place, word in enumerate(line)
        if language.key(word)
    }
    return len(content & linked), len(content)
