"""Label-smoothed cross-entropy, fused with the output layer.

The logits of a batch are the largest tensor in training. Here they exist only for a block of tokens at a
time, and are turned into their own gradient in place.
"""

from typing import Any

import torch
from torch import Tensor

from termsteady.neural.models.products import outer_sum, product

_BLOCK_LOGITS = {"cpu": 1 << 21, "cuda": 1 << 26}


def cross_entropy(
    states: Tensor, table: Tensor, labels: Tensor, smoothing: float, copied: Tensor | None = None
) -> Tensor:
    """Summed over the tokens. `states` is [tokens, width] and `table` is [vocabulary, width].

    `copied`, [tokens], is the logarithm of what a pointer adds to each label's probability.
    """
    loss: Tensor = _Fused.apply(states, table, copied, labels, smoothing, torch.is_grad_enabled())  # type: ignore[no-untyped-call]
    return loss


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        states: Tensor,
        table: Tensor,
        copied: Tensor | None,
        labels: Tensor,
        smoothing: float,
        learns: bool,
    ) -> Tensor:
        size = len(table)
        block = max(1, _BLOCK_LOGITS[states.device.type] // size)
        loss = states.new_zeros((), dtype=torch.float32)
        for_states, for_table = torch.empty_like(states), table.new_zeros(table.T.shape)
        # How much of each label the vocabulary answers for: all but what is smoothed away or copied.
        weights = loss.new_full((len(states), 1), 1 - smoothing)
        for start in range(0, len(states), block):
            rows = slice(start, start + block)
            x, right = states[rows], labels[rows, None]
            scores = product(x, table).log_softmax(1, torch.float32)
            written = total = scores.gather(1, right)
            if copied is not None:
                total = torch.logaddexp(written, copied[rows, None])
                weights[rows] *= (written - total).exp()
            loss -= (1 - smoothing) * total.sum() + (smoothing / size * scores.sum() if smoothing else 0)
            if learns:  # the gradient of the logits is the prediction less the smoothed label
                errors = scores.exp_()
                if copied is not None:
                    errors.mul_(weights[rows] + smoothing)
                errors.sub_(smoothing / size).scatter_add_(1, right, -weights[rows])
                for_states[rows] = product(errors, table.T)
                for_table += outer_sum(x, errors)
        ctx.save_for_backward(for_states, for_table.T, weights[:, 0] - (1 - smoothing))
        return loss

    @staticmethod
    def backward(ctx: Any, *outputs: Tensor) -> tuple[Tensor | None, ...]:
        for_states, for_table, for_copied = (gradient * outputs[0] for gradient in ctx.saved_tensors)
        return for_states, for_table, for_copied if ctx.needs_input_grad[2] else None, None, None, None
