"""Gives each text of a paragraph its share of the paragraph's translation, by word links."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from termsteady.align.encoder import Encoder
from termsteady.languages import Language
from termsteady.languages.sentences import ends_clause, ends_sentence, sentence_spans
from termsteady.translate.cuts import Linked, best_cuts, link_parts

_NEVER = 1e6
# Costs count in well-linked words. What it costs to end a share at the end of a line, a sentence, a clause
# or a word: if its source ends a sentence, and if that breaks off, as a cue may.
_COSTS = np.array([[-1.0, 0.0, 1.5, 3.0, _NEVER], [-1.0, 0.0, 0.1, 0.6, _NEVER]])
_LINE, _SENTENCE, _CLAUSE, _WORD, _INSIDE = range(5)
_EMPTY = 2.0
_TRANSLATED = 0.3  # mean link strength of a sentence's words, below which the engine has dropped it
_OPENS = regex.compile(r"[\p{Ps}\p{Pi}]")
_STARTS = regex.compile(r"[\p{L}\p{N}\p{Ps}\p{Pi}]")


def realign(
    texts: Sequence[str], translation: str, languages: tuple[Language, Language], encoder: Encoder
) -> list[str | None]:
    """The shares, which in order make up the translation. None for a text that it does not wholly render."""
    parts = [f"{text} " for text in texts]
    linked = link_parts(parts, translation, languages, encoder)
    kinds = _boundaries(linked, translation, languages[1])
    costs = [_COSTS[int(not ends_sentence(text))][kinds] for text in texts]
    cuts = best_cuts(linked.scores, costs, [_EMPTY] * len(texts))
    offsets = linked.offsets(cuts, len(translation))
    found = _coverage(linked, parts, cuts, languages[0])
    return [
        translation[start:end].strip() if start < end and least >= _TRANSLATED else None
        for (start, end), least in zip(pairwise(offsets), found, strict=True)
    ]


def _boundaries(linked: Linked, text: str, language: Language) -> list[int]:
    """The kind of boundary before each word, and after the last."""
    sentence_starts = {start for start, _ in sentence_spans(text, language)}
    kinds = [_SENTENCE]
    for before, word in pairwise(linked.target):
        gap = text[before.start + len(before.text) : word.start]
        if "\n" in gap:
            kinds.append(_LINE)
        elif word.start in sentence_starts:
            kinds.append(_SENTENCE)
        elif not gap and (language.spaced or _OPENS.match(before.text) or not _STARTS.match(word.text)):
            kinds.append(_INSIDE)
        else:
            kinds.append(_CLAUSE if ends_clause(text, word.start) else _WORD)
    return [*kinds, _SENTENCE]


def _coverage(linked: Linked, parts: Sequence[str], cuts: Sequence[int], language: Language) -> list[float]:
    """For each part, how well the worst of its sentences is linked to its share."""
    starts = np.array([word.start for word in linked.source])
    is_word = np.array([any(map(str.isalnum, word.text)) for word in linked.source])
    least, offset = [], 0
    for part, (first, end) in zip(parts, pairwise(cuts), strict=True):
        # The words of half a sentence may rightly have moved to the other half.
        columns = slice(first, end) if ends_sentence(part) else slice(None)
        best = linked.strength[:, columns].max(axis=1, initial=0)
        rows = (
            is_word & (starts >= offset + a) & (starts < offset + b)
            for a, b in sentence_spans(part, language)
        )
        least.append(min((float(best[own].mean()) for own in rows if own.any()), default=1.0))
        offset += len(part)
    return least
