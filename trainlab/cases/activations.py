"""The cases of 02_activations. They compare values only: autograd never sees these functions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator

from trainlab.cases import masks
from trainlab.checking import Case, Close, Exercise, Holds, Inputs, Unobservable, Within, call

Shape = tuple[int, ...]
Settings = Callable[[Generator], Inputs]

AUTOGRAD = ("torch.autograd.grad", "Tensor.backward")
ROUNDING = 1e-5  # of a slope that is read off as output / input in float32


def _spread(rng: Generator, shape: Shape, reach: float = 3.0, dtype: type = np.float32) -> Any:
    """Values that cover ±`reach` evenly, in random order, with none at the kink."""
    count = int(np.prod(shape))
    signs = (-1.0) ** np.arange(1, count + 1)
    sizes = 0.1 + (reach - 0.1) * (np.arange(count) + rng.random(count)) / count
    return rng.permutation(signs * sizes).round(2).reshape(shape).astype(dtype)


# Functions of each element


def _few(rng: Generator) -> Any:
    return np.sort(_spread(rng, (4,)))


def _around_zero(rng: Generator) -> Any:
    near = round(rng.uniform(0.01, 0.09), 2)
    return np.array([-near, -1e-6, 0.0, 1e-6, near], dtype=np.float32)


def _far_out(rng: Generator) -> Any:
    sizes = np.array([rng.integers(9, 15), rng.integers(100, 200), 1000], dtype=np.float32)
    return np.concatenate([-sizes[::-1], sizes])


def _unless_overflowed(result: Any, inputs: Inputs) -> Any:
    """One summary for every overflow, so that it gets its hint whichever side it is on."""
    return result if np.isfinite(result).all() else np.nan


def _no_settings(rng: Generator) -> Inputs:
    return {}


def _alpha(low: float, high: float) -> Settings:
    return lambda rng: {"alpha": round(rng.uniform(low, high), 2)}


def _on(z: Callable[[Generator], Any], settings: Settings) -> Settings:
    return lambda rng: {"z": z(rng), **settings(rng)}


# `Close` cannot tell 1e-8 from 0, but sparsity and dead units depend on the difference.
_EXACT_ZEROS = Holds(
    "gives exactly 0 where z ≤ 0",
    lambda result, inputs: not result[inputs["z"] <= 0].any(),
    "some results for z ≤ 0 are not exactly 0",
)


def _elementwise(settings: Settings = _no_settings, at_zero: Sequence[Holds] = ()) -> list[Case]:
    matrix = partial(_spread, shape=(3, 4), reach=5.0)
    images = partial(_spread, shape=(1, 2, 3, 2), reach=7.0, dtype=np.float64)
    return [
        Case(_on(_few, settings), Close("is right on both sides of zero")),
        Case(_on(_around_zero, settings), Close("is right at zero and close to it"), *at_zero),
        Case(_on(matrix, settings), Close("takes any shape, and float64")),
        Case(_on(images, settings), Close("takes any shape, and float64")),
        Case(
            _on(_far_out, settings), Close("is finite and right out to ±1000", _unless_overflowed)
        ),
    ]


def _with_alpha(usual: Settings) -> list[Case]:
    default = Case(_on(_few, _no_settings), Close("has the stated default for `alpha`"))
    return [*_elementwise(usual), default]


_ANY_ALPHA = Close("takes any `alpha` in its range")
_RELU_CASES = _elementwise(at_zero=[_EXACT_ZEROS])
_LEAKY_CASES = [
    *_with_alpha(_alpha(0.11, 0.39)),
    Case(
        _on(_few, _alpha(0, 0)),
        _ANY_ALPHA,
        replace(_EXACT_ZEROS, claim="gives exactly 0 on the left when `alpha` is 0"),
    ),
    Case(_on(_few, _alpha(1, 1)), _ANY_ALPHA),
]
_ELU_CASES = [*_with_alpha(_alpha(1.2, 1.9)), Case(_on(_few, _alpha(0.2, 0.4)), _ANY_ALPHA)]


# Dead units


def _layer(rng: Generator, samples: int, **units: int) -> Inputs:
    """Pre-activations with the given number of units of each kind, in random order."""

    def column(kind: str) -> Any:
        z = -rng.uniform(0.5, 3, samples).round(1)
        one_sample = {"touching": 0.0, "barely": 1e-6, "rarely": 0.3, "mostly": 0.3}
        if kind in one_sample:
            z[rng.integers(samples)] = one_sample[kind]
        return {"active": -z, "mostly": -z, "silent": np.zeros(samples)}.get(kind, z)

    columns = [column(kind) for kind, count in units.items() for _ in range(count)]
    return {"pre_activations": rng.permutation(columns).T.astype(np.float32, order="C")}


def _wide_layer(rng: Generator) -> Inputs:
    dead, rarely = int(rng.integers(3, 12)), int(rng.integers(14, 19))
    return _layer(
        rng, 9, dead=dead, rarely=rarely, barely=2, mostly=3, active=int(rng.integers(1, 5))
    )


_DEAD_CASES = [
    Case(
        partial(_layer, samples=4, dead=2, rarely=1, mostly=1, active=1),
        Close("scores a small layer"),
    ),
    Case(
        partial(_layer, samples=5, dead=1, touching=3, silent=2, rarely=3, active=1),
        Close("counts z = 0 as inactive"),
    ),
    Case(_wide_layer, Close("counts a unit as alive if a single sample lifts it above 0")),
    Case(partial(_layer, samples=1, dead=3, active=1), Close("scores one sample, or one unit")),
    Case(partial(_layer, samples=4, dead=1), Close("scores one sample, or one unit")),
    Case(partial(_layer, samples=2, rarely=4), Close("gives 0 if no unit is dead")),
    # A unit that is off for all but one of these samples is off for more than 99.9% of them.
    Case(
        partial(_layer, samples=1100, dead=1, rarely=2),
        Close("counts a unit as alive if one sample in over a thousand lifts it"),
    ),
]


# PReLU


def _channels(
    rng: Generator,
    shape: Shape,
    backward: bool,
    shared: bool = False,
    odd: bool = False,
    kink: bool = False,
    dtype: type = np.float32,
) -> Inputs:
    """`z` with both signs in each channel, if it has two samples, and slopes that all differ."""
    z = _spread(rng, shape, dtype=dtype)
    if shape[0] > 1:
        z[1] = -np.sign(z[0]) * abs(z[1])
    if kink:
        z[-1] = [0.0, 1e-6, -1e-6]
    count = 1 if shared else shape[1]
    alpha = 0.1 + 0.8 * rng.permutation(np.arange(count) + rng.uniform(0.1, 0.9, count)) / count
    if odd:
        alpha = np.array([-alpha[0], 0.0, 1 + alpha[2]])
    inputs = {"z": z, "alpha": alpha.round(2).astype(dtype)}
    return {"grad_out": _spread(rng, shape, 2.0, dtype), **inputs} if backward else inputs


def _both_gradients(result: Any, inputs: Inputs) -> dict[str, Any]:
    return dict(zip(("gradient for z", "gradient for alpha"), result, strict=True))


def _prelu_cases(backward: bool) -> list[Case]:
    def case(claim: str, *shape: int, **options: Any) -> Case:
        rule = Close(claim, _both_gradients if backward else None, atol=5e-5)
        return Case(partial(_channels, shape=shape, backward=backward, **options), rule)

    # In the first of these the last axis is as long as axis 1, so that slopes laid along it give
    # wrong numbers, which can be recognised, and not an error, whose wording varies.
    more_axes = "keeps the channels on axis 1 when there are more axes"
    return [
        case("takes a slope for each channel", 2, 3),
        case("takes one shared slope", 2, 3, shared=True),
        case("is right at zero and close to it", 4, 3, kink=True),
        case("takes slopes that are negative, zero or above 1", 2, 3, odd=True),
        case(more_axes, 2, 2, 3, 2),
        case(more_axes, 3, 2, 4, dtype=np.float64),
        case(more_axes, 2, 2, 1, 2, 3),
        case("shares one slope across an image", 2, 2, 1, 3, shared=True, dtype=np.float64),
        case("takes one sample, or one channel", 1, 3, 2, 2),
        case("takes one sample, or one channel", 4, 1),
    ]


# RReLU


def _bounds(rng: Generator) -> Inputs:
    return {"lower": round(rng.uniform(0.15, 0.25), 2), "upper": round(rng.uniform(0.4, 0.6), 2)}


def _at_test_time(rng: Generator) -> Inputs:
    return {**_bounds(rng), "training": False}


def _without_chance(function: Callable[..., Any], z: torch.Tensor, **settings: Any) -> Any:
    first, second = (call(function, z=z.clone(), **settings) for _ in range(2))
    if isinstance(first, torch.Tensor) and not torch.allclose(first, second, equal_nan=True):
        raise Unobservable("two calls with training=False gave different results")
    return first


def _large(rng: Generator, shape: Shape, mixed: bool) -> Inputs:
    return {"shape": shape, "seed": int(rng.integers(1000)), "mixed": mixed, **_bounds(rng)}


def _large_z(inputs: Inputs) -> Any:
    """Both signs in float64, or only negative values in float32."""
    rng, shape = np.random.default_rng(inputs["seed"]), tuple(inputs["shape"])
    return _spread(rng, shape, 8.0, np.float64) if inputs["mixed"] else -abs(_spread(rng, shape))


def _twice_in_training(function: Callable[..., Any], **inputs: Any) -> list[Any]:
    settings = {"lower": inputs["lower"], "upper": inputs["upper"], "training": True}
    return [call(function, z=torch.from_numpy(_large_z(inputs)), **settings) for _ in range(2)]


def _slopes(results: Any, inputs: Inputs) -> Any:
    """The first call's slopes at the negative elements."""
    z = _large_z(inputs)
    return (results[0] / z)[z < 0]


def _keeps_positives(results: Any, inputs: Inputs) -> bool:
    z = _large_z(inputs)
    return np.allclose(results[0][z > 0], z[z > 0], ROUNDING)


def _own_slopes(axis: int, part: str) -> Holds:
    def test(results: Any, inputs: Inputs) -> bool:
        return np.ptp(results[0] / _large_z(inputs), axis).max() > ROUNDING

    return Holds(f"gives each {part} its own slopes", test, f"all {part}s share theirs")


def _distance_from_uniform(results: Any, inputs: Inputs) -> float:
    """Kolmogorov and Smirnov's statistic: the widest gap between two distribution functions."""
    slopes = np.sort(_slopes(results, inputs))
    due = np.clip((slopes - inputs["lower"]) / (inputs["upper"] - inputs["lower"]), 0, 1)
    below = np.arange(len(slopes)) / len(slopes)
    return max((due - below).max(), (below + 1 / len(slopes) - due).max())


_IN_RANGE = [
    Holds(
        "in training, draws no slope below `lower`",
        lambda results, inputs: _slopes(results, inputs).min() >= inputs["lower"] - ROUNDING,
        "some slopes are too small",
    ),
    Holds(
        "in training, draws no slope above `upper`",
        lambda results, inputs: _slopes(results, inputs).max() <= inputs["upper"] + ROUNDING,
        "some slopes are too large",
    ),
    Holds(
        "draws afresh at each call",
        lambda results, _: not np.allclose(*results),
        "two calls with training=True gave the same result",
    ),
]
_MEAN_SLOPE = Close("uses the mean slope when not training")
_RRELU_CASES = [
    *(
        Case(_on(z, _at_test_time), _MEAN_SLOPE, observe=_without_chance)
        for z in (_few, _around_zero, _far_out, partial(_spread, shape=(2, 1, 3), dtype=np.float64))
    ),
    Case(
        partial(_large, shape=(30, 20), mixed=True),
        Holds("in training, leaves positive elements alone", _keeps_positives, "some changed"),
        *_IN_RANGE,
        observe=_twice_in_training,
    ),
    Case(
        partial(_large, shape=(6, 7, 8, 9), mixed=False),
        *_IN_RANGE,
        *(_own_slopes(*axis) for axis in enumerate(("sample", "channel", "row", "column"))),
        # 3,024 uniform draws exceed 0.053 less than once in ten million times, by the inequality
        # of Dvoretzky, Kiefer and Wolfowitz. Nine slopes or fewer always do.
        Within(
            "spreads the slopes evenly from `lower` to `upper`",
            _distance_from_uniform,
            high=0.053,
            found="the share of slopes below some value is off by {value:.1%}",
        ),
        observe=_twice_in_training,
    ),
    Case(
        lambda rng: {"x": _spread(rng, (4, 5)), **_bounds(rng), "training": True},
        masks.REPEATABLE,
        observe=partial(masks.replayed, through=lambda f, x, **rest: call(f, z=x, **rest)),
    ),
]


EXERCISES = [
    Exercise(
        "sigmoid",
        points=1,
        cases=_elementwise(),
        banned=("torch.sigmoid", "nn.Sigmoid", "torch.special.expit"),
    ),
    Exercise("sigmoid_grad", points=1, cases=_elementwise(), banned=AUTOGRAD),
    Exercise("tanh", points=1, cases=_elementwise(), banned=("torch.tanh", "nn.Tanh")),
    Exercise("tanh_grad", points=1, cases=_elementwise(), banned=AUTOGRAD),
    Exercise("relu", points=1, cases=_RELU_CASES, banned=("torch.relu", "nn.ReLU")),
    Exercise("relu_grad", points=1, cases=_RELU_CASES, banned=AUTOGRAD),
    Exercise("dead_fraction", points=2, cases=_DEAD_CASES, returns="number"),
    Exercise("leaky_relu", points=1, cases=_LEAKY_CASES, banned=("F.leaky_relu", "nn.LeakyReLU")),
    Exercise("leaky_relu_grad", points=1, cases=_LEAKY_CASES, banned=AUTOGRAD),
    Exercise("elu", points=2, cases=_ELU_CASES, banned=("F.elu", "nn.ELU")),
    Exercise("elu_grad", points=1, cases=_ELU_CASES, banned=AUTOGRAD),
    Exercise("gelu", points=1, cases=_elementwise(), banned=("F.gelu", "nn.GELU")),
    Exercise("silu", points=1, cases=_elementwise(), banned=("F.silu", "nn.SiLU")),
    Exercise("prelu", points=2, cases=_prelu_cases(backward=False), banned=("F.prelu", "nn.PReLU")),
    Exercise("prelu_backward", points=3, cases=_prelu_cases(backward=True), banned=AUTOGRAD),
    Exercise("rrelu", points=3, cases=_RRELU_CASES, banned=("F.rrelu", "nn.RReLU")),
]
