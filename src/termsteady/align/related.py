"""Tells a translation from some other text, in which the search would find a best path all the same."""

from collections.abc import Sequence
from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray

from termsteady.align.beads import Bead, joined
from termsteady.align.encoder import Encoder, Floats
from termsteady.align.units import Side
from termsteady.align.words import link_words

_LEAST_LETTERS = 120  # of the shorter text: less cannot be told from a free translation
_LEAST_COVERED = 0.25  # of the text that is better covered: the other may be a whole book to its one chapter
_PLAIN_PAIRS, _PLAIN_SHARE, _PLAIN_CORRELATION = 24, 0.9, 0.75
_LEAST_VARIETY = 0.2  # of log lengths; lines made from one template agree in length whatever they say
_SAMPLE_PAIRS, _SAMPLE_LETTERS = 24, 6000
# The mean of `_word_matches` that is asked of so many pairs: a long unbroken path is evidence in itself.
_PAIRS, _LEAST_MATCH = (10, 50), (0.21, 0.17)
_BREAK_WEIGHT, _MOST_FOR_BREAKS = 0.5, 0.25
_BENEFIT_OF_DOUBT = 0.25  # the mean of a few words is uncertain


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
    # This needs no encoder, and so holds for languages that it does not know.
    if one_to_one >= max(_PLAIN_PAIRS, _PLAIN_SHARE * (len(pairs) + breaks)) and _keep_step(np.log(lengths)):
        return True

    sample, cache = _sample(texts, source.letters), encoder.cache
    key = cache.key("matches", source.language.code, target.language.code, sample)
    if not (known := cache.get([key])):
        cache.put(known := {key: np.array(_word_matches(source, target, sample, encoder)).tobytes()})
    matches = np.frombuffer(known[key])
    # Two reports of one event share as many words as a novel and its translation, but they do not run
    # side by side, so the path breaks often.
    least = np.interp(len(pairs), _PAIRS, _LEAST_MATCH)
    least += min(_BREAK_WEIGHT * breaks / (len(pairs) + 1), _MOST_FOR_BREAKS)
    return bool(sum(matches) + _BENEFIT_OF_DOUBT * np.sqrt(len(matches)) >= least * len(matches))


def _keep_step(lengths: NDArray[np.float64]) -> bool:
    """Whether the two columns of [pairs, 2] vary, and vary together."""
    return bool(
        lengths.std(axis=0).min() > _LEAST_VARIETY and np.min(np.corrcoef(lengths.T)) > _PLAIN_CORRELATION
    )


def _sample(texts: list[tuple[str, str]], letters: int) -> list[tuple[str, str]]:
    """Evenly spread pairs; of long ones, the same share from the beginning of each side."""
    chosen = texts[:: -(-len(texts) // _SAMPLE_PAIRS)]
    length = _SAMPLE_LETTERS // letters // len(chosen)
    return [(x[:length], y[: min(len(y) * length // len(x), _SAMPLE_LETTERS) + 1]) for x, y in chosen]


def _word_matches(source: Side, target: Side, texts: list[tuple[str, str]], encoder: Encoder) -> list[float]:
    """For each content word of both sides, its best link's strength times its similarity.

    Strength alone would not do, since the words of unrelated sentences get links as well.
    """
    sides = source, target
    xs, ys = words = [
        side.language.words(lines) for side, lines in zip(sides, zip(*texts, strict=True), strict=True)
    ]
    x_best, y_best = best = [[np.zeros(len(line)) for line in lines] for lines in words]
    for links in link_words(encoder, xs, ys, source.language, target.language):
        matches, line = links.strength * links.similarity, links.segment
        rows = slice(links.source_start, links.source_start + matches.shape[0])
        columns = slice(links.target_start, links.target_start + matches.shape[1])
        x_best[line][rows] = _best_word(matches, ys[line][columns])
        # The blocks of a long line overlap in the target.
        y_best[line][columns] = np.maximum(y_best[line][columns], _best_word(matches.T, xs[line][rows]))
    return [
        match
        for side, lines, found in zip(sides, words, best, strict=True)
        for word, match in zip(chain(*lines), chain(*found), strict=True)
        if side.language.key(word)
    ]


def _best_word(matches: Floats, words: list[str]) -> Floats:
    """Each row's best match. Equal words count as one, since repetitive text spreads a link over them."""
    order = np.argsort(words)
    firsts = np.unique(np.array(words)[order], return_index=True)[1]
    best: Floats = np.add.reduceat(matches[:, order], firsts, axis=1).max(axis=1)
    return best
