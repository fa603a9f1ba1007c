"""Multi-head attention, and the group and combined attention of G-Transformer (Bao et al. 2021)."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from termsteady.neural.models.layout import Memory, Past, Rows, Side, Step
from termsteady.neural.models.sublayer import Dropout, FeedForward, Sublayer, linear
from termsteady.neural.settings import ModelSettings

Role = Literal["encoder", "decoder", "cross"]


class MultiHead(Sublayer):
    """Attention within each instance, or within each sentence if `grouped`.

    Group attention needs no mask: each sentence is a row of its own, so the cost is linear in the document.
    """

    def __init__(self, settings: ModelSettings, role: Role, grouped: bool) -> None:
        super().__init__()
        self.role, self.grouped = role, grouped
        self.heads, self.dropout = settings.heads, settings.attention_dropout
        width = settings.width
        self.query, self.key_value = linear(width, width, (2 * width) ** -0.5), linear(width, 2 * width)
        self.output = linear(width, width)

    def forward(self, x: Tensor, side: Side, memory: Memory | None) -> Tensor:
        seen = memory if memory and self.role == "cross" else Memory(side, x)
        rows, seen_rows = self._rows(side), self._rows(seen.side)
        causal = self.role == "decoder"  # which also hides the padding, since that is on the right
        bands, seen_bands = rows.banded(seen_rows)
        mixed = []
        for (band, queries), (seen_band, keys_values) in zip(
            bands.padded(self.query(x)), seen_bands.padded(self.key_value(seen.states)), strict=True
        ):
            keys, values = self._split(keys_values).chunk(2, 1)
            mixed.append(
                band.unpad(self._attend(queries, keys, values, None if causal else seen_band.mask, causal))
            )
        output: Tensor = self.output(bands.restored(mixed))
        return output

    def start(self, memory: Memory) -> Past:
        if self.role != "cross":
            return (memory.states.new_empty(0),)
        return (self._split(memory.side.instances.pad(self.key_value(memory.states))).contiguous(),)

    def step(self, x: Tensor, past: Past, step: Step) -> tuple[Tensor, Past]:
        queries = self.query(x)
        if self.role == "cross":
            (seen,) = past = step.remaining(past)
            mask = step.source_group if self.grouped else step.source
            # The hypotheses of an instance ask together, so its source is never copied for them.
            queries = queries.view(len(seen), -1, x.shape[2])
        else:
            mask = step.own_group if self.grouped else step.causal
            keep = step.offset if mask is None else mask.shape[-1] - x.shape[1]
            past = (step.extended(past[0], self.key_value(x), keep),)
            seen = self._split(past[0].transpose(0, 1))
        keys, values = seen.chunk(2, 1)
        return self.output(self._attend(queries, keys, values, mask).reshape(x.shape)), past

    def _rows(self, side: Side) -> Rows:
        return side.sentences if self.grouped else side.instances

    def _split(self, x: Tensor) -> Tensor:
        """[rows, length, k * width] to [rows, k * heads, length, width / heads]."""
        return x.view(*x.shape[:2], -1, self.query.in_features // self.heads).transpose(1, 2)

    def _attend(
        self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, causal: bool = False
    ) -> Tensor:
        mixed = functional.scaled_dot_product_attention(
            self._split(queries), keys, values, mask, self.dropout * self.training, causal
        )
        return mixed.transpose(1, 2).flatten(2)


class Attention(Sublayer):
    """`main` has one name in every architecture, so a sentence model's weights load as group attention."""

    def __init__(self, settings: ModelSettings, role: Role, combined: bool) -> None:
        super().__init__()
        self.main = MultiHead(settings, role, grouped=settings.architecture == "g-transformer")
        self.whole = MultiHead(settings, role, grouped=False) if combined else None
        if combined:
            self.gate = linear(2 * settings.width, settings.width)
        self.dropout, self.norm = Dropout(settings.dropout), nn.LayerNorm(settings.width)

    def forward(self, x: Tensor, side: Side, memory: Memory | None) -> Tensor:
        return self._add(x, self.main(x, side, memory), self.whole(x, side, memory) if self.whole else None)

    def start(self, memory: Memory) -> Past:
        return self.main.start(memory) + (self.whole.start(memory) if self.whole else ())

    def step(self, x: Tensor, past: Past, step: Step) -> tuple[Tensor, Past]:
        main, main_past = self.main.step(x, past[:1], step)
        whole, whole_past = self.whole.step(x, past[1:], step) if self.whole else (None, ())
        return self._add(x, main, whole), main_past + whole_past

    def _add(self, x: Tensor, main: Tensor, whole: Tensor | None) -> Tensor:
        if whole is not None:
            main = torch.lerp(whole, main, self.gate(torch.cat([main, whole], -1)).sigmoid())
        output: Tensor = self.norm(x + self.dropout(main))
        return output


def sublayers(settings: ModelSettings, layers: int, roles: tuple[Role, ...]) -> list[Sublayer]:
    combined = settings.global_layers if settings.architecture == "g-transformer" else 0
    stack: list[Sublayer] = []
    for layer in range(layers):
        stack += [Attention(settings, role, layer >= layers - combined) for role in roles]
        stack.append(FeedForward(settings))
    return stack
