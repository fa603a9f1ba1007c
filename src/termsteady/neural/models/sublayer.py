"""What the skeleton asks of its parts, and the parts that every architecture uses."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from termsteady.neural.models.layout import Memory, Past, Side, Step
from termsteady.neural.models.products import Linear
from termsteady.neural.settings import ModelSettings


class Sublayer(nn.Module):
    """Runs over whole sequences in `forward`, and a few tokens at a time in `step`, to the same result."""

    def forward(self, x: Tensor, side: Side, memory: Memory | None) -> Tensor:
        """`x` is [tokens, width]. The encoder has no memory."""
        raise NotImplementedError

    def start(self, memory: Memory) -> Past:
        raise NotImplementedError

    def step(self, x: Tensor, past: Past, step: Step) -> tuple[Tensor, Past]:
        """`x` is [hypotheses, n, width]. `past` is left as it is, so it can be continued in several ways."""
        raise NotImplementedError


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        # On a CPU the random numbers cost more than all the rest, so each 64-bit draw decides four values.
        size = input.numel()
        draws = torch.empty(size // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.int16)[:size].view(input.shape).to(torch.float32)
        kept.ge_(int(self.p * 2**16) - 2**15).div_(1 - self.p)
        return input * kept


def linear(inputs: int, outputs: int, std: float | None = None) -> nn.Linear:
    """Zero biases, and Xavier's weights unless `std` is given."""
    layer = Linear(inputs, outputs)
    nn.init.zeros_(layer.bias)
    if std:
        nn.init.normal_(layer.weight, std=std)
    else:
        nn.init.xavier_uniform_(layer.weight)
    return layer


class FeedForward(Sublayer):
    def __init__(self, settings: ModelSettings, smooth: bool = False, std: float | None = None) -> None:
        super().__init__()
        self.widen = linear(settings.width, settings.feed_forward, std)
        self.narrow = linear(settings.feed_forward, settings.width, std)
        self.activation: Callable[[Tensor], Tensor] = functional.silu if smooth else torch.relu_
        self.hidden_dropout, self.dropout = Dropout(settings.hidden_dropout), Dropout(settings.dropout)
        self.norm = nn.LayerNorm(settings.width)

    def forward(self, x: Tensor, side: Side | None = None, memory: Memory | None = None) -> Tensor:
        hidden = self.hidden_dropout(self.activation(self.widen(x)))
        output: Tensor = self.norm(x + self.dropout(self.narrow(hidden)))
        return output

    def start(self, memory: Memory) -> Past:
        return ()

    def step(self, x: Tensor, past: Past, step: Step) -> tuple[Tensor, Past]:
        return self(x), past
