"""Networks and data for MNIST-1D on which the choice of optimiser matters."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from trainlab.data import Splits
from trainlab.experiments.comparing import repeat
from trainlab.models import mlp


def scaled_mlp(factor: float) -> nn.Sequential:
    """Four hidden layers, whose starting weights are `factor` times their usual size."""
    model = mlp([40, 64, 64, 64, 64, 10])
    with torch.no_grad():
        for param in model.parameters():
            param.mul_(factor)
    return model


def normalized_mlp() -> nn.Sequential:
    """Two hidden layers, each with layer normalisation before its ReLU."""
    return mlp([40, 96, 96, 10], lambda: nn.Sequential(nn.LayerNorm(96), nn.ReLU()))


def in_mixed_units(splits: Splits[Tensor]) -> Splits[Tensor]:
    """Each feature multiplied by a factor of its own, from 0.01 to 100."""
    count = splits.x_train.shape[1]
    order = torch.randperm(count, generator=torch.Generator().manual_seed(0))
    units = torch.logspace(-2, 2, count)[order]
    return splits._replace(
        x_train=splits.x_train * units, x_val=splits.x_val * units, x_test=splits.x_test * units
    )


def with_corrupt_rows(x: Tensor) -> Tensor:
    """A copy of `x` in which one row in 500 is 300 times too large."""
    corrupt = x.clone()
    corrupt[::500] *= 300
    return corrupt


def at_best_rate(run: Callable[..., float], rates: Sequence[float], **fixed: object) -> list[float]:
    """Try `run` once with each of `rates` as `lr`. Return the best rate's scores on three seeds."""
    best = max(rates, key=lambda lr: repeat(partial(run, lr=lr, **fixed), seeds=1))
    return repeat(partial(run, lr=best, **fixed))
