"""Scores as a table and as JSON."""

from collections.abc import Iterator, Mapping
from typing import Any

from termsteady.metrics.options import METRICS
from termsteady.metrics.scoring import Score

Scores = Mapping[str, Mapping[str, Score]]

_PART_LABELS = {"d_blonde": "dBlonDe", "candidates_more": "% with more candidates"} | {
    f"candidates_{count}": f"% with {count} candidates" for count in range(2, 6)
}


def scores_json(scores: Scores) -> list[dict[str, dict[str, Any]]]:
    return [{metric: _json(name, score) for metric, score in own.items()} for name, own in scores.items()]


def _json(translation: str, score: Score) -> dict[str, Any]:
    optional = {
        "interval": score.interval,
        "p_value": score.p_value,
        "documents": [{"id": name, "score": value} for name, value in score.documents] or None,
    }
    return {
        "translation": translation,
        "score": score.score,
        "signature": score.signature,
        **score.parts,
        **{key: value for key, value in optional.items() if value is not None},
    }


def scores_text(scores: Scores) -> str:
    """One translation has its metrics in a list. Several have a table for each metric, one row each."""
    first = next(iter(scores.values()))
    if len(scores) == 1:
        blocks = [table([row for metric, score in first.items() for row in _listed(metric, score)])]
    else:
        blocks = [_compared(metric, scores) for metric in first]
    for name, own in scores.items():
        if documents := next(iter(own.values())).documents:
            rows = [[name, *(METRICS[metric].label for metric in own)]]
            for index, (document, _) in enumerate(documents):
                rows.append(
                    [f"  {document or 'all'}", *(number(s.documents[index][1]) for s in own.values())]
                )
            blocks.append(table(rows))
    blocks.append("\n".join(f"{METRICS[metric].label}: {score.signature}" for metric, score in first.items()))
    return "\n\n".join(blocks)


def _listed(metric: str, score: Score) -> Iterator[list[str]]:
    yield [METRICS[metric].label, number(score.score)]
    for part, value in score.parts.items():
        yield [f"  {_part_label(part)}", number(value)]


def _compared(metric: str, scores: Scores) -> str:
    column = [own[metric] for own in scores.values()]
    baseline, resampled = column[0].score, any(score.interval for score in column)
    parts = map(_part_label, column[0].parts)
    rows = [[METRICS[metric].label, "score", "change", *["95% interval", "p"] * resampled, *parts]]
    for index, (name, score) in enumerate(zip(scores, column, strict=True)):
        comparable = index and score.score is not None and baseline is not None
        change = f"{(score.score or 0) - (baseline or 0):+.2f}" if comparable else ""
        interval = "{:.2f} to {:.2f}".format(*score.interval) if score.interval else ""
        spread = [interval, "" if score.p_value is None else f"{score.p_value:.3f}"] * resampled
        rows.append([f"  {name}", number(score.score), change, *spread, *map(number, score.parts.values())])
    return table(rows)


def _part_label(part: str) -> str:
    return _PART_LABELS.get(part, part.replace("_", " "))


def number(value: float | None) -> str:
    return "n/a" if value is None else str(value) if isinstance(value, int) else f"{value:.2f}"


def table(rows: list[list[str]]) -> str:
    from tabulate import tabulate

    alignment = ["left", *["right"] * (len(rows[0]) - 1)]
    return str(
        tabulate(rows, tablefmt="plain", colalign=alignment, disable_numparse=True, preserve_whitespace=True)
    )
