"""The realignment of An et al. (2023): each sentence goes to the most similar sentence-level translation."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from termsteady.languages import Language
from termsteady.languages.sentences import sentence_spans
from termsteady.translate.cuts import best_cuts

NEAREST = 5  # the paper's M, whose value it does not give
_TOO_FAR = -1e6


def realign_to_anchors(anchors: Sequence[str], translation: str, language: Language) -> list[str | None]:
    """The shares, in order, of the greatest total similarity. None for an anchor that gets nothing."""
    spans = sentence_spans(translation, language)
    theirs = [_ngrams(anchor, language) for anchor in anchors]
    scores = np.full((len(anchors), len(spans)), _TOO_FAR)
    for column, (start, end) in enumerate(spans):
        ours = _ngrams(translation[start:end], language)
        expected = (column + 0.5) * len(anchors) / len(spans) - 0.5
        for row in np.argsort(abs(np.arange(len(anchors)) - expected), kind="stable")[:NEAREST]:
            scores[row, column] = len(ours & theirs[row]) / (len(ours | theirs[row]) or 1)
    cuts = best_cuts(scores, np.zeros((len(anchors), len(spans) + 1)), np.zeros(len(anchors)))
    return [translation[spans[a][0] : spans[b - 1][1]] if a < b else None for a, b in pairwise(cuts)]


def _ngrams(text: str, language: Language) -> set[str | tuple[str, str]]:
    words = [word.text.lower() for word in language.split(text)]
    return {*words, *pairwise(words)}
