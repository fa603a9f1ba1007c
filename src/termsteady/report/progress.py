"""A progress bar on standard error, shown only in a terminal and only once work has taken a while."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def tracked(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    yield from tqdm(
        items, label, total, leave=False, file=sys.stderr, disable=None, unit=" segments", delay=1
    )
