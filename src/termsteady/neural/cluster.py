"""The processes that `torchrun` started, or just this one."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import TypeVar

import torch
from torch import distributed

T = TypeVar("T")

_PATIENCE = timedelta(days=1)  # the others wait while the leader learns a vocabulary or merges shards


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cpu")


@dataclass(frozen=True)
class Cluster:
    """Every process must call `total`, `wait`, `agree` and `alone` in the same order."""

    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share(self, items: Iterable[T]) -> Iterator[T]:
        return islice(items, self.rank, None, self.size)

    def total(self, values: Sequence[float]) -> list[float]:
        """Each value, summed over the processes."""
        if self.size == 1:
            return list(values)
        sums = torch.tensor(values, dtype=torch.float64, device=self.device)
        distributed.all_reduce(sums)
        return sums.tolist()

    def wait(self) -> None:
        self.total([0])

    def agree(self, answer: bool) -> bool:
        """The leader's answer, for questions about clocks and files."""
        return bool(self.total([answer and self.leads])[0])

    def alone(self, work: Callable[[], object]) -> None:
        """The leader does the work, and the others wait for it."""
        if self.leads:
            work()
        self.wait()


@contextmanager
def join() -> Iterator[Cluster]:
    device, size = best_device(), int(os.environ.get("WORLD_SIZE", 1))
    if size == 1:
        yield Cluster(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield Cluster(device, distributed.get_rank(), size)
    finally:
        distributed.destroy_process_group()
