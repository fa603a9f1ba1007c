"""Scores, and the differences between systems, each with its interval from a bootstrap over documents."""

from collections.abc import Sequence
from importlib import import_module
from itertools import groupby

from termsteady import Corpus, ScoreOptions
from termsteady.metrics.bootstrap import bootstrap
from termsteady.metrics.counts import Counts, Figures, Measured, summed
from termsteady.metrics.options import METRICS

Rows = dict[str, list[str]]
"""By system or difference, a cell for each metric."""


def scored(
    corpus: Corpus, metrics: Sequence[str], differences: Sequence[tuple[str, str]], options: ScoreOptions
) -> Rows:
    names = list(corpus.translations)
    rows: Rows = {name: [] for name in [*names, *(f"{a} − {b}" for a, b in differences)]}
    pairs = [(names.index(a), names.index(b)) for a, b in differences]
    for module, own in groupby(metrics, lambda metric: METRICS[metric].module):
        for _, measured in import_module(f"termsteady.metrics.{module}").measure(corpus, [*own], options):
            cells = _cells(measured, options, "") + _cells(_subtracted(measured, pairs), options, "+")
            for row, cell in zip(rows.values(), cells, strict=True):
                row.append(cell)
    return rows


def _subtracted(measured: Measured, pairs: Sequence[tuple[int, int]]) -> Measured:
    """Each pair's counts side by side, so that both systems are resampled with the same documents."""

    def formula(both: Counts) -> Figures:
        half = len(both) // 2
        a, b = (measured.formula(part)["score"] for part in (both[:half], both[half:]))
        return {"score": None if a is None or b is None else a - b}

    counts = measured.counts
    joined = [[[*x, *y] for x, y in zip(counts[a], counts[b], strict=True)] for a, b in pairs]
    return Measured(measured.signature, joined, formula)


def _cells(measured: Measured, options: ScoreOptions, sign: str) -> list[str]:
    cells = []
    spreads = bootstrap(measured, options.resamples, options.seed)
    for counts, (interval, _) in zip(measured.counts, spreads, strict=True):
        if (score := measured.formula(summed(counts))["score"]) is None or not interval:
            cells.append("n/a")
        else:
            cells.append("{} [{}, {}]".format(*(f"{value:{sign}z.1f}" for value in (score, *interval))))
    return cells
