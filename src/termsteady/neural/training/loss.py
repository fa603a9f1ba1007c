"""Label-smoothed cross-entropy, fused with the output layer.

The logits of a batch are the largest tensor in training. Here they exist only for a block of tokens at a
time, and are turned into their own gradient in place.
"""

from typing import Any

import torch
from torch import Tensor

from termsteady.neural.models.products import outer_sum, product

_BLOCK_LOGITS = {"cpu": 1 << 21, "cuda": 1 << 26}


def cross_entropy(states: Tensor, table: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    """Summed over the tokens. `states` is [tokens, width] and `table` is [vocabulary, width]."""
    loss: Tensor = _Fused.apply(states, table, labels, smoothing, torch.is_grad_enabled())  # type: ignore[no-untyped-call]
    return loss


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, states: Tensor, table: Tensor, labels: Tensor, smoothing: float, learns: bool
    ) -> Tensor:
        size = len(table)
        block = max(1, _BLOCK_LOGITS[states.device.type] // size)
        loss = states.new_zeros((), dtype=torch.float32)
        for_states, for_table = torch.empty_like(states), table.new_zeros(table.T.shape)
        for start in range(0, len(states), block):
            x, right = states[start : start + block], labels[start : start + block, None]
            scores = product(x, table).log_softmax(1, torch.float32)
            loss -= (1 - smoothing) * scores.gather(1, right).sum() + smoothing / size * scores.sum()
            if learns:  # the gradient of the logits is the prediction less the smoothed label
                errors = scores.exp_().sub_(smoothing / size)
                errors.scatter_add_(1, right, errors.new_full(right.shape, smoothing - 1))
                for_states[start : start + block] = product(errors, table.T)
                for_table += outer_sum(x, errors)
        ctx.save_for_backward(for_states, for_table.T)
        return loss

    @staticmethod
    def backward(ctx: Any, *outputs: Tensor) -> tuple[Tensor | None, ...]:
        for_states, for_table = ctx.saved_tensors
        return for_states * outputs[0], for_table * outputs[0], None, None, None
