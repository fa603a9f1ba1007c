"""The encoder-decoder skeleton."""

import math
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from termsteady.neural.models import mega, transformer
from termsteady.neural.models.layout import Memory, Past, Side, Step
from termsteady.neural.models.pointer import Pointer
from termsteady.neural.models.products import product
from termsteady.neural.models.sublayer import Dropout, Sublayer
from termsteady.neural.settings import Design
from termsteady.neural.tokens import OPEN


class State(NamedTuple):
    """Hypotheses as far as they have been decoded. Never changed, so it can be continued in several ways."""

    pasts: list[Past]
    groups: Tensor  # [hypotheses, tokens so far]
    source_groups: Tensor  # [instances, source], 0 for padding
    pointed: Past = ()  # what a pointer keeps of the source
    newest: Past = ()  # for a pointer: the tokens added last, and the source tokens that each may copy


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """[..., width]: all the sines, then all the cosines."""
    half = width // 2
    frequencies = (torch.arange(half, device=positions.device) * (-math.log(10_000) / (half - 1))).exp()
    angles = positions[..., None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], -1)


class Network(nn.Module):
    def __init__(self, design: Design, source_size: int, target_size: int) -> None:
        super().__init__()
        self.settings = settings = design.model
        self.lattice = design.lattice
        self.embedding = self._table(target_size)  # also the output layer
        self.source_embedding = None if design.one_vocabulary else self._table(source_size)
        self.dropout = Dropout(settings.dropout)
        sublayers = mega.sublayers if settings.architecture == "mega" else transformer.sublayers
        self.encoder = nn.ModuleList(sublayers(settings, settings.encoder_layers, ("encoder",)))
        self.decoder = nn.ModuleList(sublayers(settings, settings.decoder_layers, ("decoder", "cross")))
        self.pointer = Pointer(settings) if settings.pointer else None

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def forward(self, source: Side, target: Side) -> Tensor:
        return self.decode(self.encode(source), target)

    def decode(self, memory: Memory, target: Side) -> Tensor:
        """[target tokens, width]: the state from which each token's successor is predicted."""
        x: Tensor = self.dropout(self._embed(self.embedding, target.ids, target.offsets))
        for sublayer in self.decoder:
            x = sublayer(x, target, memory)
        return x

    def encode(self, source: Side) -> Memory:
        x = self.dropout(self.embed_source(source))
        for sublayer in self.encoder:
            x = sublayer(x, source, None)
        return Memory(source, x)

    def embed_source(self, source: Side) -> Tensor:
        positions = source.positions if self.lattice.positions else source.offsets
        x = self._embed(self.source_embedding or self.embedding, source.ids, positions)
        return x * source.weights[:, None] if self.lattice.enabled and self.lattice.weights else x

    def log_probabilities(self, states: Tensor, state: State | None = None) -> Tensor:
        """Of the next token. A network with a pointer needs both results of `extend`."""
        logits = product(states, self.embedding.weight)
        if not self.pointer:
            return logits.log_softmax(-1, torch.float32)
        assert state
        return self.pointer.mixed(logits, states, state.pointed, *state.newest)

    def start(self, source: Side) -> State:
        """One empty hypothesis for each instance."""
        memory = self.encode(source)
        groups = source.instances.pad(source.groups[:, None])[..., 0]
        pasts = [cast(Sublayer, part).start(memory) for part in self.decoder]
        pointed = self.pointer.start(memory, source.instances) if self.pointer else ()
        return State(pasts, groups[:, :0], groups, pointed)

    def extend(
        self, state: State, ids: Tensor, parents: Tensor, kept: Tensor | None = None
    ) -> tuple[Tensor, State]:
        """Adds `ids`, [hypotheses, n], to the hypotheses `parents`, and returns their states.

        The hypotheses go instance by instance, equally many for each. `kept` lists the instances that remain.
        """
        count, offset = ids.shape[1], state.groups.shape[1]
        source_groups = state.source_groups if kept is None else state.source_groups[kept]
        before = state.groups[parents]
        new = (ids == OPEN).cumsum(1) + (before[:, -1:] if offset else 0)
        groups = torch.cat([before, new], 1)
        places = torch.arange(offset + count, device=ids.device)
        causal = places <= places[offset:, None]
        visible = source_groups[:, None, None] > 0
        step = Step(parents, kept, offset, causal if count > 1 else None, visible)
        if self.settings.architecture == "g-transformer":
            oldest = int((before < new[:, :1]).sum(1).min())
            own = (groups[:, None, oldest:] == new[..., None]) & causal[:, oldest:]
            # A hypothesis that the search has given up may count past the last sentence.
            wanted = torch.minimum(new.view(len(source_groups), -1), source_groups.amax(1, keepdim=True))
            visible = (wanted[..., None] == source_groups[:, None])[:, None]
            step = step._replace(own_group=own[:, None], source_group=visible)
        x, pasts = self._embed(self.embedding, ids, places[offset:]), []
        for sublayer, past in zip(self.decoder, state.pasts, strict=True):
            x, past = cast(Sublayer, sublayer).step(x, past, step)
            pasts.append(past)
        return x, State(pasts, groups, source_groups, step.remaining(state.pointed), (ids, visible[:, 0]))

    def _table(self, size: int) -> nn.Embedding:
        table = nn.Embedding(size, self.settings.width)
        nn.init.normal_(table.weight, std=self.settings.width**-0.5)
        return table

    def _embed(self, table: nn.Embedding, ids: Tensor, positions: Tensor) -> Tensor:
        width = self.settings.width
        x: Tensor = table(ids) * math.sqrt(width)
        return x if self.settings.architecture == "mega" else x + sinusoids(positions, width)
