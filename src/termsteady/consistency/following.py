"""Decides by counting which terms may have drifted. Only those are worth the encoder's time."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from termsteady.arrays import Bools, sums
from termsteady.consistency.capitals import Capitals
from termsteady.consistency.chains import Chain
from termsteady.consistency.company import SAMPLE, companions
from termsteady.consistency.evidence import burst
from termsteady.consistency.likeness import sound, sound_likeness
from termsteady.consistency.terms import Term
from termsteady.languages.text import Text

_TERM_MENTIONS, _TERM_BURST = 4, 2.0  # what makes ordinary words a term of this document
_MAJORITY = 0.65  # of its mentions, below which an ordinary term is not drifting, just varied
_CLOSE_COMPANY = 0.5  # Dice coefficient
_NAME_SHARE, _NAME_LIFT = (
    0.3,
    4.0,
)  # what a name's commonest spelling has at least, where it is not everywhere
_SAME_NAME = 0.6  # sound likeness
_FEW = 6  # mentions, which may all be spelt differently
_RARE_NOUN = 3.5  # Zipf frequency


class Following(NamedTuple):
    doubtful: list[Chain]
    """Names, glossary entries, words left untranslated, and terms that mostly read the same."""
    unvarying: list[Chain]
    """Ordinary terms that have the same words beside every mention."""


def follow(chains: Sequence[Chain], source: Text, target: Text) -> Following:
    if not chains:
        return Following([], [])
    capitals, terms = Capitals(target), [chain.term for chain in chains]
    starts, ends = np.array([term.first for term in terms]).T
    counts = np.array([len(term.places) for term in terms])

    def has(words: Bools) -> Bools:
        found: Bools = sums(words, starts, ends) > 0
        return found

    def bursting(asked: Bools) -> Bools:
        found = np.zeros(len(terms), np.bool_)
        found[asked] = [burst(source, term) >= _TERM_BURST for term in compress(terms, asked)]
        return found

    def sounds_present(term: Term) -> bool:
        name = sound(source, term.first)
        found = (capitals.names(source.segment_of[start]).values() for start, _ in term.spans)
        spans = (span for names in found for span, _ in names)
        parts = (part for start, end in spans for part in {(start, end), (start, start + 1), (end - 1, end)})
        return any(sound_likeness(name, sound(target, part)) >= _SAME_NAME for part in parts)

    names = has((np.asarray(source.proper) > 0) | np.asarray(source.glued))
    if target.has_capitals and not (source.has_capitals and not source.language.capitalises_nouns):
        # The source's signs of a name are weak here, so the translation's capitals must bear them out.
        if source.language.capitalises_nouns:
            names &= source.flags(lambda lexeme: lexeme.frequency < _RARE_NOUN)[starts]
        company = companions(terms, source, target, capitals.named)
        loose = (company.share >= _NAME_SHARE) & (
            np.maximum(company.lift / _NAME_LIFT, company.dice / _NAME_SHARE) >= 1
        )
        likely = company.crowded | company.any(loose | (company.share >= _MAJORITY))
        unheard = names & ~likely & (counts <= _FEW)
        likely[unheard] = [*map(sounds_present, compress(terms, unheard))]
        names &= likely
        names |= bursting(~names & company.any(company.dice >= _CLOSE_COMPANY))
        # A foreign word with an ordinary one beside it is a phrase about that name, which is followed itself.
        names &= ~(has(source.foreign) & has(~source.foreign & source.flags(lambda lexeme: lexeme.letters)))

    # Any string of Chinese words is unknown as a whole, so that alone makes it no term.
    worded = ~has(source.flags(lambda lexeme: len(lexeme.text) == 1)) | source.language.spaced
    ordinary = bursting(~names & worded & (counts >= _TERM_MENTIONS))
    varying, unvarying = np.zeros((2, len(terms)), np.bool_)
    if ordinary.any():
        company = companions(
            [*compress(terms, ordinary)], source, target, np.asarray(target.content), pairs=True
        )
        usual = (company.share >= _MAJORITY) & (company.dice >= _CLOSE_COMPANY)
        unvarying[ordinary] = company.any(usual)
        partly_counted = counts[ordinary][company.terms] > SAMPLE
        varying[ordinary] = company.crowded | company.any(usual & ((company.share < 1) | partly_counted))

    doubtful = names | varying | np.array([chain.entry is not None for chain in chains])
    if capitals.untranslated:
        untranslated = np.isin(source.segment_of, [*capitals.untranslated])
        for number in np.flatnonzero(~doubtful).tolist():
            own = terms[number].places[:, 0]
            own_segments = {source.segment_of[start] for start in own[untranslated[own]].tolist()}
            doubtful[number] = any(
                terms[number].text.lower() in target.segments[s].lower() for s in own_segments
            )
    return Following([*compress(chains, doubtful)], [*compress(chains, unvarying & ~doubtful)])
