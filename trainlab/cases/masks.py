"""Observing and judging a function that draws a random mask, whatever way it draws it.

The function is called many times on one small input. A `Factors` view turns the results into what
each droppable thing was multiplied by, with shape (calls, ..., group): the axes before the last
should be independent, and the members of a group should share one decision.
"""

import math
import random
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from trainlab.checking import Holds, Inputs, Sample, Unobservable, Within, call

Function = Callable[..., Any]
Factors = Callable[[np.ndarray, Inputs], np.ndarray]

SIGMAS = 7.0
WIDE_SIGMAS = 10.0  # for `Within`, whose bounds also set how close a known mistake must be
STEP = 0.01  # central differences are exact here: no function under test is more than quadratic


def once(function: Function, /, through: Function = call, **inputs: Any) -> Tensor:
    """One call, on copies of the tensors. `through` turns a case's inputs into arguments."""
    copies = {k: v.clone() if isinstance(v, Tensor) else v for k, v in inputs.items()}
    result = through(function, **copies)
    if result is None:
        raise Unobservable("the function returned None. Is a `return` missing?")
    if not isinstance(result, Tensor):
        raise Unobservable(f"the function returned a {type(result).__name__}, not one tensor")
    x = inputs["x"]
    due = (len(x), len(inputs["weight"])) if "weight" in inputs else tuple(x.shape)
    if result.shape != due:
        raise Unobservable(f"the result has shape {tuple(result.shape)}, not {due}")
    return result


def repeated(function: Function, /, calls: int, **inputs: Any) -> Tensor:
    return torch.stack([once(function, **inputs) for _ in range(calls)])


def at_zero(function: Function, /, **inputs: Any) -> Tensor:
    """Calls with p = 0. Python raises where torch gives NaN, and both are the same fault."""
    try:
        # Few draws: a correct `rand > p` drops an element once in 2**24.
        result = repeated(function, calls=6, **inputs)
        if result.isfinite().all():
            return result
    except ZeroDivisionError:
        pass
    raise Unobservable("with p = 0 it divides by zero")


def replayed(function: Function, /, **inputs: Any) -> list[Tensor]:
    """Two calls from the same state of torch's generator."""
    state = torch.get_rng_state()
    first = once(function, **inputs)
    torch.set_rng_state(state)
    return [first, once(function, **inputs)]


def slopes(function: Function, /, **inputs: Any) -> Tensor:
    """For each tensor, autograd's slope in a random direction, and the true one under that mask."""
    tensors = {name: v.requires_grad_() for name, v in inputs.items() if isinstance(v, Tensor)}
    directions = [1 + torch.rand_like(tensor) for tensor in tensors.values()]
    seed = random.getrandbits(31)

    def total(**moved: Tensor) -> Tensor:
        for set_seed in (torch.default_generator.manual_seed, np.random.seed, random.seed):
            set_seed(seed)
        result = once(function, **{**inputs, **moved}).flatten()
        return (result * torch.linspace(1, 2, len(result))).sum()

    value = total()
    sources = list(tensors.values())
    if value.requires_grad:
        gradients = torch.autograd.grad(value, sources, materialize_grads=True)
    else:
        gradients = tuple(map(torch.zeros_like, sources))
    rows = []
    for (name, at), direction, gradient in zip(tensors.items(), directions, gradients, strict=True):
        above, below = (total(**{name: at + step * direction}) for step in (STEP, -STEP))
        rows.append([(gradient * direction).sum().item(), (above - below).item() / (2 * STEP)])
    return torch.tensor(rows)


def steady(results: np.ndarray, inputs: Inputs) -> np.ndarray | str:
    """The result that every call gave."""
    return results[0] if np.allclose(results, results[0]) else "different from call to call"


def extremes(results: np.ndarray, inputs: Inputs) -> dict[str, np.ndarray]:
    """Each output's range, which no longer depends on the seed once every mask has come up."""
    return {
        "largest value of each output over many calls": results.max(0),
        "smallest value of each output over many calls": results.min(0),
    }


def gradient_flows(claim: str, row: int = 0) -> Holds:
    """Judges one row of `slopes`."""
    return Holds(
        claim,
        lambda found, _: np.isclose(found[row, 0], found[row, 1], rtol=1e-5, atol=1e-3),
        "autograd's gradient is not the slope of your result. It loses track at .data, .detach(), "
        ".numpy(), torch.no_grad() and torch.tensor(...)",
    )


REPEATABLE = Holds(
    "draws from torch's global generator",
    lambda pair, _: np.allclose(pair[0], pair[1], equal_nan=True),
    "the same torch seed gave two different results",
)


class Mask:
    """The rules that a mask must meet, given the way to read it from the results."""

    def __init__(self, factors: Factors) -> None:
        self.factors = factors

    def dropped(self, results: np.ndarray, inputs: Inputs) -> np.ndarray:
        return abs(self.factors(results, inputs)) < 1e-3

    def share(self, claim: str, found: str, draws: int) -> Within:
        def statistic(results: np.ndarray, inputs: Inputs) -> float:
            dropped, p = self.dropped(results, inputs)[..., 0], inputs["p"]
            return _excusing_ties(dropped.mean(), p, p * (1 - p), dropped)

        def room(inputs: Inputs) -> float:
            return _room(inputs["p"] * (1 - inputs["p"]), draws, WIDE_SIGMAS)

        return Within(
            claim, statistic, lambda i: i["p"] - room(i), lambda i: i["p"] + room(i), found
        )

    def mean(self, claim: str, draws: int) -> Within:
        def statistic(results: np.ndarray, inputs: Inputs) -> float:
            dropped, p = self.dropped(results, inputs)[..., 0], inputs["p"]
            return _excusing_ties(self.factors(results, inputs).mean(), 1, p / (1 - p), dropped)

        def room(inputs: Inputs) -> float:
            return _room(inputs["p"] / (1 - inputs["p"]), draws, WIDE_SIGMAS)

        found = "with p = {p}, it is multiplied by {value:.2f}"
        return Within(
            claim, statistic, lambda i: 1 - room(i), lambda i: 1 + room(i), found, telling=False
        )

    def scaled(self, claim: str) -> Holds:
        def sample(results: np.ndarray, inputs: Inputs) -> Sample:
            kept = self.factors(results, inputs)[~self.dropped(results, inputs)]
            return Sample("effective factors on what is kept", kept, 1 / (1 - inputs["p"]), 0)

        def test(results: np.ndarray, inputs: Inputs) -> bool:
            return np.allclose(sample(results, inputs).values * (1 - inputs["p"]), 1, atol=2e-4)

        return Holds(claim, test, sample=sample)

    def at_extreme_rate(self, draws: int) -> tuple[Within, Holds]:
        """Shows a rate that is clamped or rounded. Too few draws differ to name a mistake by."""
        share = self.share("takes p near 0 or 1", "with p = {p}, {value:.1%} were dropped", draws)
        return replace(share, telling=False), self.scaled("scales rightly for p near 0 or 1")

    def independent(self, claim: str, axes: slice, found: str) -> Holds:
        def test(results: np.ndarray, inputs: Inputs) -> bool:
            dropped = self.dropped(results, inputs)[..., 0]
            return all(_uncorrelated(dropped, axis) for axis in range(dropped.ndim)[axes])

        return Holds(claim, test, found)

    def fresh(self) -> Holds:
        return self.independent(
            "draws a fresh mask on each call", slice(1), "one call's mask predicts the next one's"
        )

    def shared(self, claim: str, found: str) -> Holds:
        def test(results: np.ndarray, inputs: Inputs) -> bool:
            dropped = self.dropped(results, inputs)
            return bool((dropped == dropped[..., :1]).all())

        return Holds(claim, test, found)

    def alone(self, claim: str) -> Holds:
        """For an input with one thing to drop, of which no fixed share can be taken."""

        def test(results: np.ndarray, inputs: Inputs) -> bool:
            dropped, p = self.dropped(results, inputs)[..., 0], inputs["p"]
            return abs(dropped.mean() - p) <= _room(p * (1 - p), dropped.size)

        return Holds(claim, test, "with p = {p}, it was dropped far too often or too seldom")


def _room(variance: float, draws: int, sigmas: float = SIGMAS) -> float:
    return sigmas * math.sqrt(variance / draws)


def _tied_axes(dropped: np.ndarray) -> list[int]:
    """The axes along which one decision is copied. A constant mask shows none."""
    if dropped.all() or not dropped.any():
        return []
    return [axis for axis in range(dropped.ndim) if not np.diff(dropped, axis=axis).any()]


def _distinct(dropped: np.ndarray) -> np.ndarray:
    tied = _tied_axes(dropped)
    return dropped[tuple(slice(1 if axis in tied else None) for axis in range(dropped.ndim))]


def _excusing_ties(value: float, due: float, variance: float, dropped: np.ndarray) -> float:
    """`value`, or `due` if a mask shared along an axis explains the gap: another rule says that."""
    draws = _distinct(dropped).size
    return due if draws < dropped.size and abs(value - due) <= _room(variance, draws) else value


def _uncorrelated(dropped: np.ndarray, axis: int) -> bool:
    """Whether neighbours along `axis` agree as often as chance would have it."""
    if axis in _tied_axes(dropped):
        return False
    draws = np.moveaxis(_distinct(dropped), axis, 0).astype(float)
    centred = draws - draws.mean()
    products = centred[1:] * centred[:-1]
    return abs(products.mean()) <= _room(draws.var() ** 2, products.size)
