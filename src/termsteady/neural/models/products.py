"""Matrix products, which take most of the time on a CPU.

PyTorch gives float32 products to MKL, which leaves half of an AMD processor's AVX-512 unused. The oneDNN in
the same package does not, so on such a processor the products go there.
"""

import os
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_CPU = torch.cpu.get_capabilities()
_PREFER_ONEDNN = bool(
    "AMD" in _CPU.get("cpu_name", "")
    and _CPU.get("avx512_f")
    and hasattr(torch.ops.mkldnn, "_linear_pointwise")
)
_LEAST_WEIGHTS = 1 << 15  # below this, setting up a product for each new shape costs more than it saves

if _PREFER_ONEDNN:
    # Every batch has new shapes. Remembering the usual 1,024 of them takes gigabytes and gains nothing.
    for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(_cache, "32")


def product(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`x @ weight.T + bias`."""
    suits = x.is_cpu and weight.numel() >= _LEAST_WEIGHTS and not torch.is_autocast_enabled("cpu")
    if not (_PREFER_ONEDNN and suits):
        return functional.linear(x, weight, bias)
    result: Tensor = _OneDNN.apply(x, weight, bias)  # type: ignore[no-untyped-call]
    return result


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return product(input, self.weight, self.bias)


class _OneDNN(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Any:
        ctx.save_for_backward(x, weight)
        return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")

    @staticmethod
    def backward(ctx: Any, *outputs: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        x, weight = ctx.saved_tensors
        errors = outputs[0].flatten(0, -2)
        for_bias = errors.sum(0) if ctx.needs_input_grad[2] else None
        return product(outputs[0], weight.T), outer_sum(errors, x.flatten(0, -2)), for_bias


def outer_sum(errors: Tensor, x: Tensor) -> Tensor:
    """`errors.T @ x`, the gradient of a weight. oneDNN copies its first factor, so the narrow one leads."""
    if errors.shape[1] <= x.shape[1]:
        return product(errors.T, x.T)
    return product(x.T, errors.T).T
