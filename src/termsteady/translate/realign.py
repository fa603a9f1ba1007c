"""Gives each text of a paragraph its share of the paragraph's translation, by word links."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from termsteady.align.encoder import Encoder
from termsteady.languages import Language
from termsteady.languages.sentences import ends_clause, ends_sentence, sentence_spans
from termsteady.translate.cuts import Linked, best_cuts, link_parts

_LINE, _SENTENCE, _STOP, _CLAUSE, _WORD, _INSIDE = range(6)
"""Kinds of boundary. A stop may end a sentence within a quotation, or only an abbreviation."""
# What it costs to end a share at each, in well-linked words: if its source ends a sentence, and if that
# breaks off, as a cue may.
_COSTS = np.array([[-2.0, 0.0, 0.4, 3.0, 6.0, 1e6], [-2.0, 0.0, 0.0, 0.2, 1.2, 1e6]])
_EMPTY = 2.5
# A sentence was dropped if the mean link strength of its words is below this, or below this share of what
# is usual in the paragraph: a free translation has weaker links throughout.
_LINKED, _LINKED_SHARE = 0.15, 0.6
_OPENS = regex.compile(r"[\p{Ps}\p{Pi}]")
_STARTS = regex.compile(r"[\p{L}\p{N}\p{Ps}\p{Pi}]")
_PAUSE = regex.compile(r"\s*[,;，；、–—]$")


def realign(
    texts: Sequence[str], translation: str, languages: tuple[Language, Language], encoder: Encoder
) -> list[str | None]:
    """The shares, which in order make up the translation. None for a text that it does not wholly render."""
    parts = [f"{text} " for text in texts]
    linked = link_parts(parts, translation, languages, encoder)
    kinds = _boundaries(linked, translation, languages[1])
    costs = [_COSTS[int(not ends_sentence(text))][kinds] for text in texts]
    empty, sizes = [_EMPTY] * len(texts), np.bincount(linked.part_of, minlength=len(texts))
    # Lengths help where links are weak. A first pass tells which texts the translation's length is made of.
    rendered = sizes[np.diff(best_cuts(linked.scores, costs, empty)) > 0].sum()
    cuts = best_cuts(linked.scores, costs, empty, (sizes * len(linked.target) / rendered).tolist())
    shares = [translation[a:b].strip() for a, b in pairwise(linked.offsets(cuts, len(translation)))]

    strengths = _strengths(linked, parts, shares, cuts, languages)
    filled = [index for index, share in enumerate(shares) if share]
    usual = np.median([strength for index in filled for strength in strengths[index]])
    bad = {index for index in filled if min(strengths[index]) < max(_LINKED, _LINKED_SHARE * usual)}
    # Models that were trained on short texts stop in the middle of a sentence.
    if ends_sentence(texts[filled[-1]]) and not ends_sentence(translation) and languages[1].code != "th":
        bad.add(filled[-1])
    # Where no punctuation marks a cut, one side may hold words of the other, and would then repeat them.
    for pair in pairwise(filled):
        if kinds[cuts[pair[1]]] == _WORD and not bad.isdisjoint(pair):
            bad.update(pair)
    return [share if share and index not in bad else None for index, share in enumerate(shares)]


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
        elif ends_sentence(text, word.start):
            kinds.append(_STOP)
        else:
            kinds.append(_CLAUSE if ends_clause(text, word.start) else _WORD)
    return [*kinds, _SENTENCE]


def _strengths(
    linked: Linked,
    parts: Sequence[str],
    shares: Sequence[str],
    cuts: Sequence[int],
    languages: tuple[Language, Language],
) -> list[list[float]]:
    """How well each sentence of each part is linked to the part's share."""
    starts = np.array([word.start for word in linked.source])
    is_word = np.array([any(map(str.isalnum, word.text)) for word in linked.source])
    found, offset = [], 0
    for part, share, (first, end) in zip(parts, shares, pairwise(cuts), strict=True):
        # The words of half a sentence may rightly have moved to the other half.
        columns = slice(first, end) if ends_sentence(part) else slice(None)
        best = linked.strength[:, columns].max(axis=1, initial=0)
        spans = sentence_spans(part, languages[0])
        if len(sentence_spans(share, languages[1])) >= len(
            spans
        ):  # short ones link poorly, but none is missing
            spans = [(0, len(part))]
        rows = (is_word & (starts >= offset + start) & (starts < offset + stop) for start, stop in spans)
        found.append([float(best[own].mean()) for own in rows if own.any()] or [1.0])
        offset += len(part)
    return found


def parted(first: str, second: str, language: Language) -> tuple[str, str]:
    """Makes two sentences again of what an engine joined with a comma. Only a capital changes."""
    if not _PAUSE.search(first):
        return first, second
    stop = "." if language.spaced else "。"
    return _PAUSE.sub(stop, first), regex.sub(r"^\W*\p{Ll}(?!\p{Lu})", lambda match: match[0].upper(), second)
