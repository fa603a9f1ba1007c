"""Array idioms for working on all the words of a book at once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Indices = NDArray[np.intp]

T = TypeVar("T", bound=Hashable)


def numbered(items: Iterable[T], numbers: defaultdict[T, int]) -> Indices:
    """Each item's number in a table made by `numbering`, which takes in the new ones."""
    return np.fromiter(map(numbers.__getitem__, items), np.intp)


def numbering() -> defaultdict[Any, int]:
    return defaultdict(count().__next__)


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """All the ranges, end to end."""
    joined: Indices = np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    return joined


def sums(values: NDArray[Any], starts: Indices, ends: Indices) -> NDArray[Any]:
    """The sum of `values` over each of some short ranges, none of them empty."""
    lengths = ends - starts
    owners = np.arange(len(starts)).repeat(lengths)
    return np.bincount(owners, values[ranges(starts, lengths)], len(starts))


def scalars(array: NDArray[Any]) -> Sequence[Any]:
    """The array as plain Python numbers: as quick to index as a list, and `np.asarray` undoes it for free."""
    return cast(Sequence[Any], np.ascontiguousarray(array).data)
