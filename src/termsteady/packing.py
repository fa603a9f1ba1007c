"""Greedy packing, alike for splitting, encoding, training and translating. Imports nothing heavy."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

PARAGRAPH_CHARACTERS = 256
"""Of Chinese, as in An et al. (2023)."""


def pack(items: Iterable[T], size: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Greedy runs whose sizes add up to `limit` at most. An oversized item stands alone, uncut."""
    run: list[T] = []
    total = 0
    for item in items:
        if (total := total + size(item)) > limit and run:
            yield run
            run, total = [], size(item)
        run.append(item)
    if run:
        yield run
