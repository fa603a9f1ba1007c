"""Scores translations by any of the metrics."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module

from termsteady.errors import TermsteadyError
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.counts import Figures, Measured, summed
from termsteady.metrics.options import METRICS, ScoreOptions

_log = logging.getLogger(__name__)

_FEW_DOCUMENTS = 10
# Those that may lack a package come before the slow alignment; `surface` forks, so it precedes all threads.
_MODULE_ORDER = ("surface", "blonde", "comet", "ltcr")


@dataclass(frozen=True, slots=True)
class Score:
    score: float | None
    """From 0 to 100 (TER may pass 100). None if there was nothing to measure."""
    signature: str
    """The settings. Scores are comparable only if their signatures are equal."""
    parts: Figures = field(default_factory=dict)
    """Such as precision and recall."""
    interval: tuple[float, float] | None = None
    """Its 95% confidence interval, when several translations are scored."""
    p_value: float | None = None
    """For the difference from the first translation."""
    documents: list[tuple[str, float | None]] = field(default_factory=list)
    """Each document's id and score, if asked for."""


def score(
    corpus: Corpus, metrics: Sequence[str] | None = None, options: ScoreOptions | None = None
) -> dict[str, dict[str, Score]]:
    """Each translation's scores by metric. By default, the standard metrics that the corpus allows."""
    options = options or ScoreOptions()
    if options.resamples < 0 or options.seed < 0:
        raise TermsteadyError("--resamples and --seed cannot be negative. Give 0 or more.")
    if options.aligner not in ("paper", "fast"):
        raise TermsteadyError(f"There is no aligner {options.aligner!r}. Choose paper or fast.")
    names = _chosen(corpus, metrics)
    measured: dict[str, Measured] = {}
    for module in _MODULE_ORDER:
        if own := [name for name in names if METRICS[name].module == module]:
            measured.update(import_module(f"termsteady.metrics.{module}").measure(corpus, own, options))
    resample = _can_resample(corpus, options)
    columns = {name: _scores(measured[name], corpus, options, resample) for name in names}
    return {
        translation: {name: column[index] for name, column in columns.items()}
        for index, translation in enumerate(corpus.translations)
    }


def _chosen(corpus: Corpus, metrics: Sequence[str] | None) -> list[str]:
    def lacking(name: str) -> list[str]:
        kind = METRICS[name]
        return [
            *["a reference (--ref)"] * (kind.needs_reference and not corpus.references),
            *["the source (--source)"] * (kind.needs_source and corpus.source is None),
        ]

    if not metrics:
        if names := [name for name, kind in METRICS.items() if kind.by_default and not lacking(name)]:
            return names
        raise TermsteadyError("There is nothing to score against. Give --ref, --source or both.")
    names = list(dict.fromkeys(name.strip().lower().replace("-", "_") for name in metrics))
    for name in names:
        if name not in METRICS:
            raise TermsteadyError(f"There is no metric {name!r}. Choose from {', '.join(METRICS)}.")
        if needs := lacking(name):
            raise TermsteadyError(f"{METRICS[name].label} needs {' and '.join(needs)}.")
    return names


def _can_resample(corpus: Corpus, options: ScoreOptions) -> bool:
    if len(corpus.translations) < 2 or not options.resamples:
        return False
    if (documents := len(corpus.documents)) == 1:
        _log.warning("Intervals and p-values need several documents. Mark them with --docs.")
    elif documents < _FEW_DOCUMENTS:
        _log.warning(f"With only {documents} documents, intervals and p-values look surer than they are.")
    return documents > 1


def _scores(measured: Measured, corpus: Corpus, options: ScoreOptions, resample: bool) -> list[Score]:
    spreads: Sequence[tuple[tuple[float, float] | None, float | None]] = [(None, None)] * len(measured.counts)
    if resample:
        from termsteady.metrics.bootstrap import bootstrap

        spreads = bootstrap(measured, options.resamples, options.seed)
    scores = []
    for counts, (interval, p_value) in zip(measured.counts, spreads, strict=True):
        parts = measured.formula(summed(counts))
        rows = zip(corpus.documents, counts, strict=True) if options.per_document else ()
        documents = [(name, measured.formula(row)["score"]) for (name, _), row in rows]
        scores.append(Score(parts.pop("score"), measured.signature, parts, interval, p_value, documents))
    return scores
