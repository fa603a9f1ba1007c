"""MEGA's gated single-head attention (Ma et al. 2023)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from termsteady.neural.models.ema import DampedEMA
from termsteady.neural.models.layout import Memory, Past, Side, Step
from termsteady.neural.models.sublayer import Dropout, FeedForward, Sublayer, linear
from termsteady.neural.models.transformer import Role
from termsteady.neural.settings import ModelSettings

_STD = 0.02


def _weight_std(settings: ModelSettings) -> float:
    """The released value at the released width. A narrow model would hardly start learning with that."""
    return float(_STD * (512 / settings.width) ** 0.5)


class _Gated(Sublayer):
    """What self- and cross-attention share: the relative bias, and the gates around the result."""

    def __init__(self, settings: ModelSettings, value_width: int) -> None:
        super().__init__()
        self.settings = settings
        self.value = linear(settings.width, value_width, _weight_std(settings))
        self.output = linear(value_width, settings.width, _weight_std(settings))
        self.bias = nn.Parameter(_STD * torch.randn(2 * settings.max_distance + 1))
        self.hidden_dropout, self.dropout = Dropout(settings.hidden_dropout), Dropout(settings.dropout)
        self.norm = nn.LayerNorm(settings.width)

    def _values(self, x: Tensor) -> Tensor:
        values: Tensor = self.hidden_dropout(functional.silu(self.value(x)))
        return values

    def _attend(self, queries: Tensor, seen: Tensor, distances: Tensor, mask: Tensor | None) -> Tensor:
        """`seen` is [rows, keys, key width + value width], and `distances` is [queries, keys]."""
        reach, width = self.settings.max_distance, self.settings.key_width
        # Plain indexing would sum its gradient in an order that differs from run to run.
        bias = self.bias.index_select(0, distances.flatten().clamp(-reach, reach) + reach)
        bias = bias.view(distances.shape).to(queries.dtype)
        if mask is not None:
            bias = torch.where(mask, bias, -torch.inf)
        seen = seen.to(queries.dtype)[:, None]
        dropout = self.settings.attention_dropout * self.training
        return functional.scaled_dot_product_attention(
            queries[:, None], seen[..., :width], seen[..., width:], bias, dropout
        )[:, 0]

    def _add(
        self, x: Tensor, mixed: Tensor, reset: Tensor, update: Tensor, direct: Tensor | int = 0
    ) -> Tensor:
        candidate = self.dropout(functional.silu(direct + self.output(functional.silu(reset) * mixed)))
        output: Tensor = self.norm(torch.addcmul(x, update.sigmoid(), candidate - x))
        return output


def _distances(queries: int, keys: int, first_query: int, device: torch.device) -> Tensor:
    """[queries, keys]: the key's place less the query's."""
    return torch.arange(keys, device=device) - torch.arange(queries, device=device)[:, None] - first_query


class GatedSelfAttention(_Gated):
    def __init__(self, settings: ModelSettings, causal: bool) -> None:
        super().__init__(settings, settings.value_width)
        self.causal = causal
        self.ema = DampedEMA(settings.width, settings.ema_order, both_ways=not causal)
        self.widths = [settings.key_width, settings.value_width, settings.width, settings.width]
        self.project = linear(settings.width, sum(self.widths), _weight_std(settings))
        self.kappa = nn.Parameter(_STD * torch.randn(2, settings.key_width))
        self.mu = nn.Parameter(torch.zeros(2, settings.key_width))

    def forward(self, x: Tensor, side: Side, memory: Memory | None) -> Tensor:
        rows = side.instances
        queries, seen, gates = self._project(x, rows.unpad(self.ema(rows.pad(x))))
        if self.settings.chunk:
            rows = rows.chunked(self.settings.chunk)
        distances = _distances(rows.longest, rows.longest, 0, x.device)
        mask = distances <= 0 if self.causal else rows.mask
        return self._add(
            x, rows.unpad(self._attend(rows.pad(queries), rows.pad(seen), distances, mask)), *gates
        )

    def start(self, memory: Memory) -> Past:
        return self.ema.initial(memory.side.instances.count), memory.states.new_empty(0)

    def step(self, x: Tensor, past: Past, step: Step) -> tuple[Tensor, Past]:
        smoothed, state = self.ema.step(x, past[0][step.parents])
        queries, seen, gates = self._project(x, smoothed)
        chunk = self.settings.chunk
        keep = step.offset % chunk if chunk else step.offset  # a new chunk clears the keys, not the EMA
        cache = step.extended(past[1], seen, keep)
        distances = _distances(x.shape[1], len(cache), keep, x.device)
        mask = distances <= 0
        if chunk:
            chunks = torch.arange(len(cache), device=x.device) // chunk
            mask &= chunks[keep:, None] == chunks
        return self._add(x, self._attend(queries, cache.transpose(0, 1), distances, mask), *gates), (
            state,
            cache,
        )

    def _project(self, x: Tensor, smoothed: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        shared, *gates = self.project(self.dropout(smoothed)).split(self.widths, -1)
        queries, keys = torch.addcmul(self.mu, functional.silu(shared)[..., None, :], self.kappa).unbind(-2)
        return queries, torch.cat([keys, self._values(x)], -1), gates


class GatedCrossAttention(_Gated):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings, settings.width)
        self.widths = [settings.key_width, settings.width, settings.width]
        self.project = linear(settings.width, sum(self.widths), _weight_std(settings))
        self.key = linear(settings.width, settings.key_width, _weight_std(settings))

    def forward(self, x: Tensor, side: Side, memory: Memory | None) -> Tensor:
        assert memory
        rows, (seen,) = side.instances, self.start(memory)
        queries, *gates = self.project(x).split(self.widths, -1)
        distances = _distances(rows.longest, seen.shape[1], 0, x.device)
        mixed = self._attend(rows.pad(queries), seen, distances, memory.side.instances.mask)
        return self._add(x, rows.unpad(mixed), *gates)

    def start(self, memory: Memory) -> Past:
        seen = torch.cat([self.key(memory.states), self._values(memory.states)], -1)
        return (memory.side.instances.pad(seen),)

    def step(self, x: Tensor, past: Past, step: Step) -> tuple[Tensor, Past]:
        (seen,) = past = step.remaining(past)
        queries, *gates = self.project(x).split(self.widths, -1)
        distances = _distances(x.shape[1], seen.shape[1], step.offset, x.device).repeat(
            len(x) // len(seen), 1
        )
        mixed = self._attend(queries.reshape(len(seen), len(distances), -1), seen, distances, step.source)
        return self._add(x, mixed.reshape(x.shape), *gates), past


def sublayers(settings: ModelSettings, layers: int, roles: tuple[Role, ...]) -> list[Sublayer]:
    stack: list[Sublayer] = []
    for _ in range(layers):
        stack += [
            GatedCrossAttention(settings)
            if role == "cross"
            else GatedSelfAttention(settings, role == "decoder")
            for role in roles
        ]
        stack.append(FeedForward(settings, smooth=True, std=_weight_std(settings)))
    return stack
