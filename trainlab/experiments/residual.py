"""A residual network without normalisation."""

from typing import Literal

import torch.nn.functional as F
from torch import Tensor, nn


class ResidualBlock(nn.Module):
    """x + branch(x), where the branch is ReLU, `first`, ReLU, `second`.

    Both layers start with He-normal weights and zero biases.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = _linear(width, width, "relu"), _linear(width, width, "relu")

    def branch(self, x: Tensor) -> Tensor:
        return self.second(F.relu(self.first(F.relu(x))))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x)


def residual_mlp(inputs: int, width: int, depth: int, outputs: int) -> nn.Sequential:
    """`depth` residual blocks between two linear layers, whose weights have variance 1/fan-in."""
    middle = [ResidualBlock(width) for _ in range(depth)]
    return nn.Sequential(
        _linear(inputs, width, "linear"), *middle, _linear(width, outputs, "linear")
    )


def blocks(model: nn.Module) -> list[ResidualBlock]:
    """The residual blocks of `model`, in order."""
    return [module for module in model.modules() if isinstance(module, ResidualBlock)]


def _linear(fan_in: int, fan_out: int, nonlinearity: Literal["linear", "relu"]) -> nn.Linear:
    layer = nn.Linear(fan_in, fan_out)
    nn.init.kaiming_normal_(layer.weight, nonlinearity=nonlinearity)
    nn.init.zeros_(layer.bias)
    return layer
