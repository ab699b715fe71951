"""Layers made from a student's functions, so that their derivative is what trains the network.

Autograd never looks inside these functions: it runs the forward one, and later asks the backward
one for the gradients.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

Formula = Callable[..., Tensor]
Backward = Callable[..., tuple[Tensor, ...]]


class _ByHand(torch.autograd.Function):
    """`forward(*inputs)`, whose gradients are `backward(grad_out, out, *inputs)`."""

    @staticmethod
    def forward(ctx: Any, forward: Formula, backward: Backward, *inputs: Tensor) -> Tensor:
        out = forward(*_plain(*inputs))
        ctx.rule = backward
        ctx.save_for_backward(out, *inputs)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_out: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *ctx.rule(*_plain(grad_out, *ctx.saved_tensors))


def _plain(*tensors: Tensor) -> list[Tensor]:
    """The tensors as the checks pass them: off the graph, and laid out so that `.view` works."""
    return [tensor.detach().contiguous() for tensor in tensors]


def central_slope(forward: Formula, z: Tensor, h: float = 0.01, **settings: float) -> Tensor:
    """The slope of an elementwise function, by central differences. The step suits float32."""
    return (forward(z + h, **settings) - forward(z - h, **settings)) / (2 * h)


class Handmade(nn.Module):
    """An elementwise activation, from `forward(z, **settings)` and its `derivative`.

    Without a derivative it takes central differences, which suit a function with no kink.
    """

    def __init__(
        self, forward: Formula, derivative: Formula | None = None, **settings: float
    ) -> None:
        super().__init__()
        self.value = partial(forward, **settings)
        self.slope = partial(derivative or partial(central_slope, forward), **settings)

    def forward(self, z: Tensor) -> Tensor:
        return _ByHand.apply(self.value, self._chain_rule, z)

    def _chain_rule(self, grad_out: Tensor, out: Tensor, z: Tensor) -> tuple[Tensor]:
        return (grad_out * self.slope(z),)


class HandmadePReLU(nn.Module):
    """`prelu(z, alpha)` with `channels` slopes to learn, all `start` at first."""

    def __init__(
        self, prelu: Formula, prelu_backward: Backward, channels: int = 1, start: float = 0.25
    ) -> None:
        super().__init__()
        self.value, self.gradients = prelu, prelu_backward
        self.alpha = nn.Parameter(torch.full((channels,), float(start)))

    def forward(self, z: Tensor) -> Tensor:
        return _ByHand.apply(self.value, self._chain_rule, z, self.alpha)

    def _chain_rule(
        self, grad_out: Tensor, out: Tensor, z: Tensor, alpha: Tensor
    ) -> tuple[Tensor, ...]:
        return self.gradients(grad_out, z, alpha)


class HandmadeRReLU(nn.Module):
    """`rrelu(z, lower, upper, training)`, told whether the model is in training mode."""

    def __init__(self, rrelu: Formula, lower: float = 1 / 8, upper: float = 1 / 3) -> None:
        super().__init__()
        self.value, self.lower, self.upper = rrelu, lower, upper

    def forward(self, z: Tensor) -> Tensor:
        def value(z: Tensor) -> Tensor:
            return self.value(z, self.lower, self.upper, self.training)

        return _ByHand.apply(value, self._chain_rule, z)

    @staticmethod
    def _chain_rule(grad_out: Tensor, out: Tensor, z: Tensor) -> tuple[Tensor]:
        """An output divided by its input is the slope that was drawn. At z = 0, use 0."""
        return (grad_out * (out / z).nan_to_num(0.0, 0.0, 0.0),)
