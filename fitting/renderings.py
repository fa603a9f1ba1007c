"""Examples for the rendering model: which target words belong to a mention?

No labels are needed. Where one target phrase stands in the same segments as a term, and nowhere else,
that phrase is the term's rendering.
"""

from collections import Counter, defaultdict

import numpy as np
from corpora import Document, links

from termsteady.consistency.chains import Chain
from termsteady.consistency.guesses import FEATURES, Guesser
from termsteady.consistency.linked import Linked
from termsteady.consistency.sheets import sheets
from termsteady.consistency.terms import find_terms
from termsteady.languages.text import Span, Text

LEAST_SEGMENTS = 3
LEAST_DICE = 0.85


def _phrases(target: Text) -> list[dict[str, list[Span]]]:
    found = []
    for first, last in zip(target.firsts, target.firsts[1:], strict=False):
        phrases = defaultdict(list)
        for start in range(first, last):
            if not (target.lexemes[start].letters and target.keys[start]):
                continue
            for end in range(start + 1, min(start + 9, last + 1)):
                lexeme = target.lexemes[end - 1]
                if not (lexeme.letters or lexeme.joiner):
                    break
                whole = not target.glued[start] and (end == last or not target.glued[end])
                edges = all(target.content[word] or target.proper[word] for word in (start, end - 1))
                if lexeme.letters and target.keys[end - 1] and (edges or not whole):
                    phrases[target.key(start, end)].append((start, end))
        found.append(phrases)
    return found


def examples(document: Document) -> tuple[np.ndarray, np.ndarray]:
    """[cells, FEATURES] and [cells]."""
    source, target = document.texts(document.reference)
    phrases = _phrases(target)
    everywhere = Counter(key for segment in phrases for key in segment)
    chains, truth = [], {}
    for term in find_terms(source):
        chain = Chain(term, source)
        segments = Counter(mention.segment for mention in chain.mentions)
        if len(segments) < LEAST_SEGMENTS:
            continue
        together = Counter(key for segment in segments for key in phrases[segment])
        dice = {key: 2 * count / (len(segments) + everywhere[key]) for key, count in together.items()}
        key = max(dice, key=lambda key: (dice[key], len(key)), default="")
        if dice.get(key, 0) < LEAST_DICE or together[key] < LEAST_SEGMENTS:
            continue
        chains.append(chain)
        for mention in chain.mentions:
            if segments[mention.segment] == 1 and len(spans := phrases[mention.segment].get(key, [])) == 1:
                truth[mention] = (chain, spans[0])

    guesser = Guesser(Linked(source, target, chains))
    rows_of = defaultdict(list)
    for cells in filter(None, map(guesser.cells, sheets(links(source, target), source, target))):
        for row, number in enumerate(cells.mentions):
            if (mention := guesser.mentions[number]) in truth:
                chain, (start, end) = truth[mention]
                words = cells.columns[cells.rows == row] + cells.firsts[row]
                rows_of[chain].append((cells.values[cells.rows == row], (words >= start) & (words < end)))
    kept = [(np.empty((0, len(FEATURES)), np.float32), np.empty(0, bool))]
    for rows in rows_of.values():
        # A phrase that merely keeps the term company has no links to it, or has words that belong to others.
        inside = np.concatenate([values[labels] for values, labels in rows])
        peaks = [values[labels, FEATURES.index("link")].max(initial=0) for values, labels in rows]
        if np.mean(peaks) > 0.2 and (inside[:, FEATURES.index("rival")] > 0.7).mean() < 0.3:
            kept += rows[:5]
    return np.concatenate([values for values, _ in kept]), np.concatenate([labels for _, labels in kept])
