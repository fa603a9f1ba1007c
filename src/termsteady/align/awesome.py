"""Word links as awesome-align makes them (Dou and Neubig 2021), which is how the papers measure LTCR."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from termsteady.align.encoder import Encoder, Floats, States

Words = Sequence[str]
Pairs = list[tuple[int, int]]

_THRESHOLD = math.log(0.001)
_BLOCK_PIECES = 1024  # rows of the score matrix held at once, so that a very long line fits in memory


def link_each(
    encoder: Encoder, sources: Sequence[Words], targets: Sequence[Sequence[Words]]
) -> Iterator[list[Pairs]]:
    """For each source, its links to each of its translations. The source is encoded once for them all."""
    states = encoder.encode(chain.from_iterable((x, *ys) for x, ys in zip(sources, targets, strict=True)))
    for translations in targets:
        source = next(states)
        yield [_link(source, target) for target in islice(states, len(translations))]


def _link(x: States, y: States) -> Pairs:
    """Two words link if a pair of their pieces passes the threshold in the softmax of both row and column."""
    if not len(x.vectors) or not len(y.vectors):
        return []
    found = []
    column_totals = np.full(len(y.vectors), -np.inf, np.float32)
    for start in range(0, len(x.vectors), _BLOCK_PIECES):
        scores = x.vectors[start : start + _BLOCK_PIECES] @ y.vectors.T  # [source pieces, target pieces]
        column_totals = np.logaddexp(column_totals, _log_sum_exp(scores.T))
        rows, columns = np.nonzero(scores - _log_sum_exp(scores)[:, None] > _THRESHOLD)
        found.append((rows + start, columns, scores[rows, columns]))
    rows, columns, scores = map(np.concatenate, zip(*found, strict=True))
    mutual = scores - column_totals[columns] > _THRESHOLD
    source_words = np.searchsorted(x.starts, rows[mutual], "right") - 1
    target_words = np.searchsorted(y.starts, columns[mutual], "right") - 1
    return sorted(set(zip(source_words.tolist(), target_words.tolist(), strict=True)))


def _log_sum_exp(scores: Floats) -> Floats:
    peaks = scores.max(axis=1)
    totals: Floats = peaks + np.log(np.exp(scores - peaks[:, None]).sum(axis=1))
    return totals
