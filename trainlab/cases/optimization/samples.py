"""Small inputs, networks and rules that several of this notebook's exercises share."""

from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from trainlab.checking import Close, Holds, Inputs

FEATURES, HIDDEN, CLASSES = 4, 6, 3
GAP = 1000.0  # between logits: exp(-GAP) is 0 even in float64


def numbers(rng: Generator, *shape: int) -> np.ndarray:
    return rng.normal(size=shape).round(2).astype(np.float32)


def labels(rng: Generator, count: int, classes: int = CLASSES) -> np.ndarray:
    """Every class about equally often, in a random order."""
    return rng.permutation(np.arange(count) % classes)


def labelled(rng: Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
    return numbers(rng, count, FEATURES), labels(rng, count)


def between(rng: Generator, low: float, high: float) -> float:
    return round(float(rng.uniform(low, high)), 2)


def network(*middle: nn.Module, outputs: int = CLASSES) -> nn.Sequential:
    """Two layers. They have no kink, so a rounding error stays small."""
    return nn.Sequential(
        nn.Linear(FEATURES, HIDDEN), *middle, nn.Tanh(), nn.Linear(HIDDEN, outputs)
    )


def confident_network() -> nn.Sequential:
    """Its loss is about 0, `GAP` and twice `GAP` on the three classes."""
    model = network()
    model[-1].bias = nn.Parameter(torch.tensor([GAP, 0, -GAP]))
    return model


def large_logits(losses: str) -> Holds:
    """For a `confident_network`, on a first batch that has every class equally often."""

    def is_right(result: Any, _: Inputs) -> bool:
        return abs(result[losses][0] - GAP) < 0.01 * GAP

    found = f"the first loss should be about {GAP:.0f}. Does a probability round to 0 on the way?"
    return Holds("is right when the logits are large", is_right, found)


def close_in(claim: str, part: str, **tolerances: float) -> Close:
    """One named part of the observation is close to the reference's."""
    return Close(claim, lambda result, _: {part: result[part]}, **tolerances)


def weights(model: nn.Module) -> dict[str, nn.Parameter]:
    """The last bias comes first, because a failed check shows the first part that differs."""
    return {f"parameter `{name}`": param for name, param in reversed([*model.named_parameters()])}


def close_weights(claim: str, **tolerances: float) -> Close:
    return Close(claim, lambda result, _: result["weights"], **tolerances)
