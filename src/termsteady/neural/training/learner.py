"""One update of a network: word dropout, the loss, accumulation, precision and the optimiser."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from termsteady.neural.cluster import Cluster
from termsteady.neural.data.dataset import Dataset
from termsteady.neural.models.layout import Side
from termsteady.neural.models.network import Network
from termsteady.neural.settings import Stage
from termsteady.neural.tokens import END, MASK, SPECIALS, Pair
from termsteady.neural.training.loss import cross_entropy


def learning_rate(stage: Stage, update: int) -> float:
    """Updates count from 1."""
    if update <= stage.warmup:
        return stage.initial_rate + (stage.rate - stage.initial_rate) * update / stage.warmup
    if stage.schedule == "linear":
        assert stage.max_updates
        return stage.rate * (stage.max_updates - update + 1) / (stage.max_updates - stage.warmup + 1)
    return float(stage.rate * (stage.warmup / update) ** 0.5)


def with_dropped_words(side: Side, rate: float) -> Side:
    if not rate:
        return side
    dropped = (torch.rand(len(side.ids), device=side.ids.device) < rate) & (side.ids >= SPECIALS)
    return side._replace(ids=side.ids.masked_fill(dropped, MASK))


class Objective(nn.Module):
    """The network with its loss, as one module, since that is what DistributedDataParallel can watch."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, pairs: Sequence[Pair], smoothing: float = 0.0, word_dropout: float = 0.0) -> Tensor:
        source, target = (Side.of(side, self.network.device) for side in zip(*pairs, strict=True))
        labels = target.ids.roll(-1).masked_fill(target.offsets.roll(-1) == 0, END)
        source, target = with_dropped_words(source, word_dropout), with_dropped_words(target, word_dropout)
        network, table = self.network, self.network.embedding.weight
        memory = network.encode(source)
        states = network.decode(memory, target)
        if not network.pointer:
            return cross_entropy(states, table, labels, smoothing)
        copied, divisors = network.pointer(states, target, memory, labels)
        loss: Tensor = cross_entropy(states, table, labels, smoothing, copied)
        return loss + (1 - smoothing) * cast(Tensor, divisors).sum()


class Learner:
    """`loaded` names the parameters that an earlier stage or model has trained. They learn more slowly."""

    def __init__(
        self, network: Network, stage: Stage, cluster: Cluster, loaded: Collection[str] = ()
    ) -> None:
        self.network, self.stage, self.cluster = network, stage, cluster
        self.objective = Objective(network)
        self._parallel = DistributedDataParallel(self.objective) if cluster.size > 1 else None
        groups = [
            {
                "params": [p for name, p in network.named_parameters() if (name in loaded) == old],
                "factor": factor,
            }
            for old, factor in ((False, 1.0), (True, stage.loaded_rate_factor))
        ]
        first, second = stage.betas
        self.optimizer = torch.optim.AdamW(
            groups, betas=(first, second), weight_decay=stage.weight_decay, fused=True
        )
        self._type = _number_type(stage, cluster.device)
        self.scaler = torch.amp.GradScaler(cluster.device.type, enabled=self._type == torch.float16)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.cluster.device.type, self._type, enabled=self._type != torch.float32)

    def update(
        self, data: Dataset, batches: Sequence[list[int]], number: int, seed: Sequence[int], epoch: int
    ) -> float:
        """Learns from the batches as if they were one, and returns this process's part of the mean loss.

        Every process is given all the batches, and each batch has its own seed. So the result depends neither
        on the number of processes nor on whether the run was resumed.
        """
        stage, cluster = self.stage, self.cluster
        tokens = sum(map(data.target_tokens, batches))
        word_dropout = stage.word_dropout * (epoch < (stage.word_dropout_epochs or np.inf))
        mine = [(index, batch, 1 / tokens) for index, batch in cluster.share(enumerate(batches))]
        mine = mine or [(0, batches[0][:1], 0.0)]  # a process without a batch must still join in the sum
        self.network.train()
        total = torch.zeros((), device=cluster.device)
        for index, batch, weight in mine:
            torch.manual_seed(int(np.random.SeedSequence([*seed, number, index]).generate_state(1)[0]))
            with self._parallel.no_sync() if self._parallel and index != mine[-1][0] else nullcontext():
                pairs = [data[instance] for instance in batch]
                with self.autocast():
                    loss = weight * (self._parallel or self.objective)(
                        pairs, stage.label_smoothing, word_dropout
                    )
                # The processes' gradients are averaged, and a sum is wanted.
                self.scaler.scale(loss * cluster.size).backward()
            total += loss.detach()
        if stage.clip:
            self.scaler.unscale_(self.optimizer)
            nn.utils.clip_grad_norm_(self.network.parameters(), stage.clip)
        for group in self.optimizer.param_groups:
            group["lr"] = group["factor"] * learning_rate(stage, number)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        return float(total)


def _number_type(stage: Stage, device: torch.device) -> torch.dtype:
    if stage.precision != "auto":
        return {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}[
            stage.precision
        ]
    if device.type != "cuda":
        return torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
