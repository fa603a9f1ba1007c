"""Every metric is counts for each document, and a formula over their sums.

That one shape gives the corpus score, each document's score and any resample of the documents.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

Counts = Sequence[float]
Figures = dict[str, float | None]
"""A metric's result under "score", then its parts. None stands for a share of nothing."""


@dataclass(frozen=True, slots=True)
class Measured:
    signature: str
    counts: Sequence[Sequence[Counts]]  # [translations, documents, the metric's own]
    formula: Callable[[Counts], Figures]


def summed(rows: Iterable[Counts]) -> Counts:
    return [sum(column) for column in zip(*rows, strict=True)]


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def signature(**settings: object) -> str:
    """In sacreBLEU's notation."""
    from importlib.metadata import version

    settings["termsteady"] = version("termsteady")
    return "|".join(f"{name}:{value}" for name, value in settings.items())
