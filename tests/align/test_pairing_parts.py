import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsteady.align.anchors import anchors
from termsteady.align.band import Band
from termsteady.align.beads import Bead, Stretch, regrouped
from termsteady.align.search import _SHAPES, _best_path

SEEDS = st.integers(0, 2**32)


@given(seed=SEEDS, n=st.integers(1, 7), m=st.integers(1, 7))
def test_no_path_beats_the_one_found(seed, n, m):
    rng, opening = np.random.default_rng(seed), 1.5
    band = Band(np.zeros(n + 1, int), np.full(n + 1, m + 1))
    scores = rng.normal(-3, 2, (len(_SHAPES), n + 1, m + 1))
    scores[0], target_gaps = -rng.random(m + 1), rng.random(n + 1)

    def score(shape, i, j, last):
        if all(shape):
            return scores[_SHAPES.index(shape), i, j]
        return (scores[0, i, j] if shape[0] else -target_gaps[i]) - opening * (shape != last)

    @functools.cache
    def best(i, j, last):
        shapes = [(a, b) for a, b in [*_SHAPES, (0, 1)] if i + a <= n and j + b <= m]
        return max(
            (score((a, b), i + a, j + b, last) + best(i + a, j + b, (a, b)) for a, b in shapes), default=0
        )

    total, i, j, last = 0, 0, 0, None
    flat = scores.reshape(len(_SHAPES), -1)
    for bead in _best_path(band, flat, opening, target_gaps, Stretch(range(n), range(m))):
        shape = len(bead.source), len(bead.target)
        i, j = i + shape[0], j + shape[1]
        total, last = total + score(shape, i, j, last), shape
    assert (i, j) == (n, m)
    assert total == pytest.approx(best(0, 0, None))


@given(seed=SEEDS, cut=st.integers(0, 400), missing=st.integers(0, 2000))
def test_anchors_keep_to_the_true_path_across_a_missing_part(seed, cut, missing):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(400 + missing, 64))
    kept = [*range(cut), *range(cut + missing, len(x))]
    y = x[kept] + 0.3 * rng.normal(size=(400, 64))
    found = anchors(*(side / np.linalg.norm(side, axis=1, keepdims=True) for side in (x, y)), 0.7)
    assert all(kept[j] == i for i, j in found)
    assert np.diff([0, *(j for _, j in found), 400]).max() <= 10


def test_units_of_one_segment_stay_in_one_bead():
    units = [
        Bead((0,), (0,)),
        Bead((), (1,)),  # between two units of source segment 0
        Bead((1,), (2,)),
        Bead((2,), ()),  # the untranslated end of that segment
        Bead((3,), ()),  # two units of a segment that has no translation
        Bead((4,), ()),
        Bead((5,), (3,)),
    ]
    assert regrouped(units, [0, 0, 0, 1, 1, 2], [0, 1, 2, 3]) == [
        Bead((0,), (0, 1, 2)),
        Bead((1,), ()),
        Bead((2,), (3,)),
    ]
