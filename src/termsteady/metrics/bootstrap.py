"""Paired bootstrap resampling (Koehn 2004) over documents, whose sentences are not independent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from termsteady.metrics.counts import Measured

Interval = tuple[float, float]


class Uncertainty(NamedTuple):
    interval: Interval | None = None
    """Holds the score in 95% of the resamples."""
    p_value: float | None = None
    """Two-sided, for the difference from the first translation."""


def bootstrap(measured: Measured, resamples: int, seed: int) -> list[Uncertainty]:
    """For each translation. Resamples in which a score is undefined are passed over."""
    counts = np.array(measured.counts, np.float64)  # [translations, documents, counts]
    size = counts.shape[1]
    random = np.random.default_rng(seed)

    def scores(weights: NDArray[np.int64]) -> list[float | None]:
        return [measured.formula(totals)["score"] for totals in (weights @ counts).tolist()]

    observed = np.array(scores(np.ones(size, np.int64)), np.float64)  # None becomes NaN
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(resamples))
    samples = np.array([scores(weights) for weights in draws], np.float64).T  # [translations, resamples]
    results = []
    for index, own in enumerate(samples):
        interval = p_value = None
        if len(defined := own[~np.isnan(own)]):
            low, high = np.percentile(defined, [2.5, 97.5]).tolist()
            interval = low, high
        differences = own - samples[0]
        if index and len(differences := differences[~np.isnan(differences)]):
            # Centred on the observed difference, the resamples show how far chance alone moves it.
            difference = observed[index] - observed[0]
            as_far = int(np.sum(np.abs(differences - difference) >= abs(difference)))
            p_value = (as_far + 1) / (len(differences) + 1)
        results.append(Uncertainty(interval, p_value))
    return results
