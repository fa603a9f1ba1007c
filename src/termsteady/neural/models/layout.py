"""Batches without padding: tokens lie end to end, and only attention spreads them into rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from termsteady.neural.tokens import OPEN, Tokens

_BAND_CELLS = 1 << 14  # on a CPU, the attention scores that cost as much as one more call


class Rows:
    """A division of packed tokens into runs, such as sentences, which can be padded to equal length."""

    def __init__(self, lengths: NDArray[np.intp], device: torch.device) -> None:
        self.lengths, self.device = lengths, device
        self.count, self.longest = len(lengths), int(lengths.max())
        real = np.arange(self.longest) < lengths[:, None]
        self.mask = None if real.all() else torch.from_numpy(real).to(device)[:, None, None]
        """[rows, 1, 1, longest]: the keys that attention may see. None if there is no padding."""
        self._places = torch.from_numpy(np.flatnonzero(real)).to(device)
        self._banded: dict[bytes, tuple[Bands, Bands]] = {}

    def pad(self, x: Tensor) -> Tensor:
        """[tokens, width] to [rows, longest, width], with zeros on the right."""
        if self.mask is not None:
            x = x.new_zeros(self.count * self.longest, x.shape[1]).index_copy_(0, self._places, x)
        return x.view(self.count, self.longest, -1)

    def unpad(self, x: Tensor) -> Tensor:
        x = x.flatten(0, 1)
        return x if self.mask is None else x.index_select(0, self._places)

    def chunked(self, size: int) -> "Rows":
        lengths = [min(size, length - start) for length in self.lengths for start in range(0, length, size)]
        return Rows(np.array(lengths), self.device)

    def banded(self, seen: "Rows") -> tuple["Bands", "Bands"]:
        """These rows, and the rows that they attend to, in the same groups of like length.

        A document's sentences differ so much in length that padding them all alike would be most of the work.
        """
        if (key := seen.lengths.tobytes()) not in self._banded:
            cells = self.lengths * seen.lengths
            order, starts = np.argsort(-cells, kind="stable"), [0]
            for place, size in enumerate(cells[order].tolist() if self._places.is_cpu else ()):
                largest = cells[order[starts[-1]]]
                if 2 * size < largest and (largest - size) * (self.count - place) > _BAND_CELLS:
                    starts.append(place)
            groups = np.split(order, starts[1:])
            self._banded[key] = Bands(self, groups), Bands(seen, groups)
        return self._banded[key]


class Bands:
    """Rows in groups, each of which is padded only to its own longest."""

    def __init__(self, rows: Rows, groups: Sequence[NDArray[np.intp]]) -> None:
        self._order: Tensor | None = None
        self._bands = [rows] if len(groups) == 1 else [Rows(rows.lengths[g], rows.device) for g in groups]
        if len(groups) > 1:
            tokens = np.split(np.arange(rows.lengths.sum()), rows.lengths.cumsum()[:-1])
            order = np.concatenate([tokens[row] for group in groups for row in group])
            self._order = torch.from_numpy(order).to(rows.device)
            self._inverse = self._order.argsort()

    def padded(self, x: Tensor) -> Iterator[tuple[Rows, Tensor]]:
        """[tokens, width] as [rows, longest, width] for each group."""
        sizes = [int(band.lengths.sum()) for band in self._bands]
        parts = [x] if self._order is None else torch.split(x.index_select(0, self._order), sizes)
        return ((band, band.pad(part)) for band, part in zip(self._bands, parts, strict=True))

    def restored(self, parts: list[Tensor]) -> Tensor:
        """Each group's [tokens, width] together, in the order of the batch."""
        return parts[0] if self._order is None else torch.cat(parts).index_select(0, self._inverse)


class Side(NamedTuple):
    """The sources or the targets of a batch. Each tensor is [tokens]."""

    ids: Tensor
    offsets: Tensor  # each token's place in its instance
    positions: Tensor  # the same, or its place in the lattice
    weights: Tensor
    groups: Tensor  # the number of its sentence in the instance, from 1
    instances: Rows
    sentences: Rows

    @classmethod
    def of(cls, instances: Sequence[Tokens], device: torch.device) -> "Side":
        ids, positions, weights = map(np.concatenate, zip(*instances, strict=True))
        lengths = np.array([len(instance.ids) for instance in instances])
        firsts = (lengths.cumsum() - lengths).repeat(lengths)
        opened = (ids == OPEN).cumsum()
        columns = (
            ids.astype(np.int64),
            np.arange(len(ids)) - firsts,
            positions,
            weights,
            opened - opened[firsts] + 1,
        )
        a, b, c, d, e = (torch.from_numpy(column).to(device) for column in columns)
        return cls(a, b, c, d, e, Rows(lengths, device), Rows(np.bincount(opened)[1:], device))


class Memory(NamedTuple):
    """An encoded source."""

    side: Side
    states: Tensor  # [tokens, width]


Past = tuple[Tensor, ...]
"""What a sublayer keeps from one decoding step for the next."""


class Step(NamedTuple):
    """What the sublayers need to add n tokens to each hypothesis. Every instance has `beam` of those."""

    parents: Tensor  # [hypotheses]: the hypothesis of the step before that each one continues
    kept: Tensor | None  # the instances of the step before that are still searched; None for all
    offset: int  # the tokens that each hypothesis already has
    causal: Tensor | None  # [n, offset + n]; None for a single token
    source: Tensor | None  # [instances, 1, 1, source]; None without padding
    own_group: Tensor | None = None  # [hypotheses, 1, n, recent + n], back to the oldest open sentence
    source_group: Tensor | None = None  # [instances, 1, beam * n, source]

    def extended(self, cache: Tensor, new: Tensor, keep: int) -> Tensor:
        """The parents' last `keep` entries and then `new`, [hypotheses, n, width].

        A cache is [time, hypotheses, width], so that reordering and growing it take one copy.
        """
        grown = new.new_empty(keep + new.shape[1], new.shape[0], new.shape[2])
        if keep:
            torch.index_select(cache[-keep:], 1, self.parents, out=grown[:keep])
        grown[keep:] = new.transpose(0, 1)
        return grown

    def remaining(self, past: Past) -> Past:
        """Tensors with a row for each instance, without the finished instances."""
        return past if self.kept is None else tuple(tensor[self.kept] for tensor in past)
