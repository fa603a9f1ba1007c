"""A random order that is computed and never stored, so that it takes no memory."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray


def shuffled(count: int, seed: Sequence[int], pool: int) -> Iterator[NDArray[np.int64]]:
    """The numbers below `count`, each once, `pool` at a time."""
    keys = np.random.default_rng(seed).integers(2**63, size=6, dtype=np.uint64)
    bits = np.uint64(max(1, (count.bit_length() + 1) // 2))
    for start in range(0, count, pool):
        numbers = _permuted(np.arange(start, min(start + pool, count), dtype=np.uint64), keys, bits)
        while (outside := numbers >= count).any():  # its cycle leads each number back into the range
            numbers[outside] = _permuted(numbers[outside], keys, bits)
        yield numbers.astype(np.int64)


def _permuted(numbers: NDArray[np.uint64], keys: NDArray[np.uint64], bits: np.uint64) -> NDArray[np.uint64]:
    """A Feistel network, which is one-to-one on numbers of twice `bits` bits whatever its rounds compute."""
    left, right = numbers >> bits, numbers & np.uint64(2 ** int(bits) - 1)
    for key in keys:
        mixed = (right ^ key) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        left, right = right, left ^ (mixed >> (np.uint64(64) - bits))
    permuted: NDArray[np.uint64] = left << bits | right
    return permuted
