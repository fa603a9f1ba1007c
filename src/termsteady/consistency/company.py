"""Which target words keep a term company: what counting alone can tell about its rendering."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from termsteady.arrays import Bools, Indices, ranges
from termsteady.consistency.terms import Term
from termsteady.languages.text import Text

SAMPLE = 24  # mentions of a term that are counted

_CROWDED = 800  # distinct keys in a segment: it has everything, and counting it for every term is quadratic
_BATCH = 2_000  # terms


class Companions(NamedTuple):
    """A row for each term and key that stand together at least twice."""

    terms: Indices
    share: NDArray[np.float64]  # of the term's mentions that have the key in their segment
    dice: NDArray[np.float64]  # the same, lessened by the key's places elsewhere
    lift: NDArray[np.float64]  # the same, over the share of all segments that have the key
    crowded: Bools  # [all terms]: those with a segment that was not counted

    def any(self, rows: Bools) -> Bools:
        """[all terms]: those that have one of these rows."""
        return np.bincount(self.terms[rows], minlength=len(self.crowded)) > 0


def companions(
    terms: Sequence[Term], source: Text, target: Text, counted: Bools, pairs: bool = False
) -> Companions:
    """`counted` says which target words may be companions; with `pairs`, two in a row are one too."""
    segment_of, keys = np.asarray(target.segment_of)[counted], target.key_numbers[counted]
    base, segments = len(target.key_table), len(target.segments)
    if pairs:
        distinct, numbers = np.unique(keys[:-1] * base + keys[1:], return_inverse=True)
        inside = segment_of[:-1] == segment_of[1:]
        segment_of, keys = (
            np.append(segment_of, segment_of[1:][inside]),
            np.append(keys, base + numbers[inside]),
        )
        base += len(distinct)
    present, repeats = np.unique(segment_of * (base := base + 1) + keys, return_counts=True)
    bounds, keys = present.searchsorted(np.arange(segments + 1) * base), present % base
    sizes, spread = np.diff(bounds), np.bincount(keys, minlength=base)

    counts = np.array([len(term.places) for term in terms])
    samples = [term.places[:: -(-len(term.places) // SAMPLE), 0] for term in terms]
    sampled, crowded, parts = np.array([*map(len, samples)]), np.zeros(len(terms), np.bool_), []
    for first in range(0, len(terms), _BATCH):
        batch = slice(first, first + _BATCH)
        owners = np.arange(len(terms))[batch].repeat(sampled[batch])
        own_segments = np.asarray(source.segment_of)[np.concatenate(samples[batch])]
        places, mentions = np.unique(owners * segments + own_segments, return_counts=True)
        owners, own_segments = np.divmod(places, segments)
        crowded[owners[sizes[own_segments] > _CROWDED]] = True
        lengths = np.where(crowded[owners], 0, sizes[own_segments])
        rows = ranges(bounds[own_segments], lengths)
        couples, couple_of = np.unique(owners.repeat(lengths) * base + keys[rows], return_inverse=True)
        together = np.bincount(couple_of, np.minimum(mentions.repeat(lengths), repeats[rows]))
        parts.append((couples[together > 1], together[together > 1]))
    couples, together = map(np.concatenate, zip(*parts, strict=True))
    owners, own_keys = np.divmod(couples, base)
    share, elsewhere = together / sampled[owners], spread[own_keys]
    dice = 2 * share * counts[owners] / (counts[owners] + elsewhere)
    return Companions(owners, share, dice, share * segments / elsewhere, crowded)
