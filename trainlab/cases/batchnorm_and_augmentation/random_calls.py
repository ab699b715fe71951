"""Calling an augmentation several times, and the statistics that its rules share.

The images come from `probe_images`, so the rules can work out which random values were drawn. If an
earlier rule has failed, a later one may have nothing to measure. It then raises, through `require`,
so that the same mistake gives the same diagnosis on every seed.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from trainlab.cases.batchnorm_and_augmentation.probe_images import (
    Shape,
    each_image,
    numbered,
    same_number,
)
from trainlab.checking import Holds, Inputs, Unobservable, call

Function = Callable[..., Any]

SIGMAS = 6.5


def like(result: Any, original: Tensor) -> Tensor:
    if not isinstance(result, Tensor):
        kind = "nothing" if result is None else f"a {type(result).__name__}"
        raise Unobservable(f"it returned {kind}, not a tensor")
    if result.shape != original.shape:
        raise Unobservable(f"a result has shape {tuple(result.shape)}, not {tuple(original.shape)}")
    return result.detach()


def repeated(function: Function, images: Tensor, calls: int, **options: Any) -> Tensor:
    results = [call(function, images=images.clone(), **options) for _ in range(calls)]
    return torch.stack([like(result, images) for result in results])


def probing(make: Callable[[Shape], np.ndarray], calls: int, dtype: torch.dtype) -> Function:
    def observe(function: Function, shape: Shape, **options: Any) -> Tensor:
        return repeated(function, torch.from_numpy(make(shape)).to(dtype), calls, **options)

    return observe


def settings(rng: Generator, shape: Shape, **options: Any) -> Inputs:
    """An option given as a pair is drawn from that range."""
    drawn = {
        name: round(rng.uniform(*value), 2) if isinstance(value, tuple) else value
        for name, value in options.items()
    }
    return {"shape": shape, **drawn}


def require(condition: Any) -> None:
    if not condition:
        raise ValueError("the result cannot be measured")


def differ(values: np.ndarray, axis: int) -> bool:
    """Whether every line along `axis` holds values that differ by more than rounding."""
    return bool((np.ptp(values, axis=axis) > 5e-3).all())


def evenly_spread(shares: np.ndarray, slack: float = 0.0) -> bool:
    """Whether `shares` could be uniform on [0, 1]. The bounds fail such a sample once in 1e8."""
    ordered, count = np.sort(shares, axis=None), shares.size
    gap = abs(ordered - (np.arange(count) + 0.5) / count).max()
    ends = max(ordered[0], 1 - ordered[-1])
    return bool(gap < math.sqrt(10 / count) + slack and ends < 20 / count + slack)


def spread(values: np.ndarray, limit: float) -> float:
    """The root mean square of `values`, over that of a uniform draw from ±limit."""
    return math.sqrt(3 * np.mean(values**2)) / limit


def changed(results: np.ndarray, inputs: Inputs) -> np.ndarray:
    return np.logical_not(each_image(same_number(results, numbered(inputs["shape"]))).all(-1))


AFRESH = Holds(
    "draws anew at each call",
    lambda results, _: not (results == results[0]).all(),
    "every call gave the same result",
)
SINGLE = "takes a batch of one image"
UNMOVED = "the images came back changed"
