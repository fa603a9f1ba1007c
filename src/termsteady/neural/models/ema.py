"""MEGA's damped exponential moving average (Ma et al. 2023), for whole sequences and step by step."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class DampedEMA(nn.Module):
    def __init__(self, width: int, order: int, both_ways: bool) -> None:
        super().__init__()
        shape = (1 + both_ways, width, order)  # the second direction runs backwards
        self.delta = nn.Parameter(0.2 * torch.randn(shape))
        self.alpha = nn.Parameter(0.2 * torch.randn(shape))
        self.beta = nn.Parameter(1 - 2 * (torch.arange(order) % 2) + 0.02 * torch.randn(shape))
        self.gamma = nn.Parameter(torch.randn(shape))
        self.omega = nn.Parameter(torch.randn(width))

    def forward(self, x: Tensor) -> Tensor:
        """`x` is [rows, length, width], with zeros as padding."""
        length = x.shape[1]
        size = 2 * length  # so that the convolution does not wrap around
        with torch.autocast(x.device.type, enabled=False):
            intake, decay, outflow = self._coefficients()
            powers = (decay.log()[..., None] * torch.arange(length, device=x.device)).clamp(min=-60).exp()
            kernels = torch.einsum("dwn,dwnl->dwl", intake * outflow, powers)
            ahead, *back = torch.fft.rfft(kernels, size)
            spectrum = ahead + back[0].conj() if back else ahead  # conjugating reverses time
            y = torch.fft.irfft(torch.fft.rfft(x.float().mT, size) * spectrum, size)[..., :length].mT
        return functional.silu(self.omega * x + y)

    def initial(self, rows: int) -> Tensor:
        return self.gamma.new_zeros(rows, *self.gamma.shape[1:])

    def step(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The forward direction only. `x` is [rows, n, width] and `state` is [rows, width, order]."""
        intake, decay, outflow = (coefficient[0] for coefficient in self._coefficients())
        outputs = []
        for token in x.unbind(1):
            state = torch.addcmul(decay * state, intake, token[..., None])
            outputs.append((state * outflow).sum(-1))
        return functional.silu(self.omega * x + torch.stack(outputs, 1)), state

    def _coefficients(self) -> tuple[Tensor, Tensor, Tensor]:
        share = self.delta.sigmoid()
        decay = (1 - share * self.alpha.sigmoid()).clamp(min=1e-12)  # its logarithm is taken
        return share * self.beta, decay, self.gamma * self.gamma.shape[-1] ** -0.5
