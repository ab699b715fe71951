"""The cases of 06_regularization."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from trainlab.cases import masks
from trainlab.checking import (
    Case,
    Close,
    Exercise,
    Inputs,
    Unobservable,
    call,
    with_gradient,
    with_source,
)
from trainlab.checking.rules import Rule

Function = Callable[..., Any]
Shape = tuple[int, ...]
Rate = float | tuple[float, float]

LOW, HIGH = (0.27, 0.33), (0.66, 0.74)
# For the cases on extreme values. Every outcome that matters must come up, the mask that drops
# everything included, so that a scale taken from the mask always shows the same symptom.
OF_THREE, OF_FOUR = (0.67, 0.72), (0.55, 0.6)
TINY, HUGE = 0.03, 0.94


def _values(rng: Generator, shape: Shape, dtype: type = np.float32) -> np.ndarray:
    """Round numbers of both signs, well away from zero so that a dropped one shows."""
    signs = rng.permutation(np.resize([1, -1], math.prod(shape))).reshape(shape)
    return (signs * rng.uniform(0.5, 2, shape)).round(1).astype(dtype)


def _rate(rng: Generator, p: Rate) -> float:
    return round(rng.uniform(*p), 2) if isinstance(p, tuple) else p


# Early stopping


def _history(rng: Generator, levels: list[float], patience: int, unit: float = 0.1) -> Inputs:
    """Losses in the order of `levels`, after a fall whose length moves the answer."""
    lead = [max(levels) + height for height in range(int(rng.integers(0, 4)), 0, -1)]
    floor = int(rng.integers(1, 6))
    losses = [round(unit * (floor + level), 8) for level in [*lead, *levels]]
    return {"val_losses": losses, "patience": patience}


def _first_is_best(rng: Generator, epochs: int) -> Inputs:
    return {"val_losses": np.sort(rng.uniform(0.2, 2, epochs)).round(2).tolist(), "patience": 2}


def _histories(rng: Generator) -> Inputs:
    """Noisy descents with many ties, which cross zero or lie in the thousands."""
    walks = rng.integers(0, 7, (40, 16)) - np.arange(16) // 2
    return {
        "histories": walks * rng.choice([0.25, 4000.0], (40, 1)),
        "patiences": rng.integers(1, 6, 40),
    }


def _stopped(function: Function, val_losses: list[float], patience: int) -> Any:
    given = list(val_losses)
    epoch = call(function, val_losses=given, patience=patience)
    if given != val_losses:
        raise Unobservable("it changes the list that it is given")
    return epoch


def _each_stopped(function: Function, histories: Tensor, patiences: Tensor) -> np.ndarray:
    pairs = zip(histories.tolist(), patiences.tolist(), strict=True)
    return np.array([_stopped(function, losses, patience) for losses, patience in pairs])


def _stopping(claim: str, levels: list[float], patience: int) -> Case:
    return Case(partial(_history, levels=levels, patience=patience), Close(claim), observe=_stopped)


EARLY_STOPPING = Exercise(
    "early_stopping_epoch",
    points=2,
    returns="number",
    cases=[
        _stopping("returns the index of the best epoch", [5, 1, 2, 3, 4], 2),
        _stopping("stops when its patience runs out", [5, 2, 4, 3, 1], 2),
        _stopping("stops when its patience runs out", [5, 2, 3, 1], 1),
        _stopping("does not stop sooner", [5, 2, 3, 4, 1, 2], 3),
        _stopping("counts afresh after an improvement", [6, 7, 4, 5, 2, 3, 1], 2),
        _stopping("counts a tie as no improvement", [4, 2, 2, 2, 1], 2),
        _stopping("counts even a tiny improvement", [4, 2, 1.9999, 3], 2),
        _stopping("copes when the list ends first", [5, 3, 1], 2),
        _stopping("copes when the list ends first", [3, 1, 2, 1], 9),
        *(
            Case(
                partial(_first_is_best, epochs=epochs),
                Close("can return the first epoch"),
                observe=_stopped,
            )
            for epochs in (1, 4)
        ),
        Case(_histories, Close("is right on 40 longer histories"), observe=_each_stopped),
    ],
)


# Penalties


def _weights(rng: Generator, shapes: list[Shape], dtype: type = np.float32) -> Inputs:
    weights = [_values(rng, shape, dtype) for shape in shapes]
    return {"weights": weights, "strength": _rate(rng, (0.11, 0.39))}


def _with_a_zero_layer(rng: Generator) -> Inputs:
    inputs = _weights(rng, [(2, 3), (2,)])
    inputs["weights"].append(np.zeros((1, 2), np.float32))
    return inputs


def _penalty_gradients(function: Function, weights: list[Tensor], strength: float) -> list[Tensor]:
    sources = [weight.requires_grad_() for weight in weights]
    penalty = call(function, weights=[source.clone() for source in sources], strength=strength)
    if not isinstance(penalty, Tensor) or not penalty.requires_grad:
        raise Unobservable("autograd cannot differentiate the result")
    return list(torch.autograd.grad(penalty.sum(), sources, materialize_grads=True))


L2_PENALTY = Exercise(
    "l2_penalty",
    points=1,
    cases=[
        Case(partial(_weights, shapes=[(2, 3)]), Close("penalises one matrix")),
        Case(
            partial(_weights, shapes=[(3, 2), (3,), (2, 1, 2, 3)]),
            Close("adds up tensors of different shapes"),
        ),
        Case(
            partial(_weights, shapes=[(2, 2), (1,)], dtype=np.float64),
            Close("adds up tensors of different shapes"),
        ),
        Case(
            lambda rng: {**_weights(rng, [(3, 1)]), "strength": 0.0},
            Close("is zero when the strength is zero"),
        ),
        Case(_with_a_zero_layer, Close("has the right gradient"), observe=_penalty_gradients),
    ],
)


def _step(rng: Generator, shape: Shape, dtype: type = np.float32, **fixed: Any) -> Inputs:
    weight, grad = _values(rng, shape, dtype), _values(rng, shape, dtype)
    rates = {"lr": _rate(rng, (0.11, 0.29)), "strength": _rate(rng, (0.31, 0.45))}
    return {"weight": weight, "grad": grad, **rates, **fixed}


WEIGHT_DECAY_STEP = Exercise(
    "weight_decay_step",
    points=1,
    banned=("torch.optim.SGD",),
    cases=[
        Case(partial(_step, shape=(3,)), Close("steps on the data loss and the penalty together")),
        Case(partial(_step, shape=(3,), strength=0.0), Close("is plain SGD at strength zero")),
        Case(
            partial(_step, shape=(3,), grad=np.zeros(3, np.float32)),
            Close("shrinks a weight that has no gradient"),
        ),
        Case(partial(_step, shape=(2, 3)), Close("takes a weight of any shape")),
        Case(
            partial(_step, shape=(2, 1, 3, 2), dtype=np.float64, lr=0.9, strength=0.8),
            Close("takes a weight of any shape"),
        ),
    ],
)


# Random masks


def _repeating(draw: Callable[[Generator], Inputs], calls: int, *rules: Rule, **how: Any) -> Case:
    return Case(draw, *rules, observe=partial(masks.repeated, calls=calls, **how))


def _activations(
    rng: Generator, shape: Shape, p: Rate, training: bool = True, dtype: type = np.float32
) -> Inputs:
    return {"x": _values(rng, shape, dtype), "p": _rate(rng, p), "training": training}


ELEMENTS = masks.Mask(lambda results, inputs: (results / inputs["x"])[..., None])


def _dropout_statistics(shape: Shape, p: Rate, calls: int) -> Case:
    draws = calls * math.prod(shape)
    return _repeating(
        partial(_activations, shape=shape, p=p),
        calls,
        ELEMENTS.share(
            "drops a share p of the elements", "with p = {p}, {value:.1%} became zero", draws
        ),
        ELEMENTS.mean("keeps the mean", draws),
        ELEMENTS.scaled("scales what it keeps by the right factor"),
        ELEMENTS.fresh(),
        ELEMENTS.independent(
            "gives each sample its own mask", slice(1, 2), "rows lose the same elements"
        ),
        ELEMENTS.independent(
            "decides for each element of a sample", slice(2, None), "neighbours drop together"
        ),
    )


DROPOUT = Exercise(
    "dropout",
    points=3,
    banned=("F.dropout", "nn.Dropout", "torch.native_dropout"),
    cases=[
        _repeating(
            partial(_activations, shape=(2, 3), p=LOW, training=False),
            12,
            Close("changes nothing when not training", masks.steady),
        ),
        _dropout_statistics((9, 20), 0.2, calls=80),
        _dropout_statistics((3, 4, 5, 6), HIGH, calls=30),
        *(
            _repeating(
                partial(_activations, shape=(40, 50), p=p),
                20,
                *ELEMENTS.at_extreme_rate(draws=20 * 40 * 50),
            )
            for p in (TINY, HUGE)
        ),
        _repeating(
            partial(_activations, shape=(3,), p=OF_THREE),
            60,
            Close("gives each element both of its possible values", masks.extremes),
        ),
        _repeating(
            partial(_activations, shape=(1,), p=LOW),
            250,
            ELEMENTS.alone("drops a lone element with probability p"),
        ),
        Case(
            partial(_activations, shape=(1, 2), p=0.0, dtype=np.float64),
            Close("drops nothing when p = 0", masks.steady),
            observe=masks.at_zero,
        ),
        Case(partial(_activations, shape=(8, 9), p=LOW), masks.REPEATABLE, observe=masks.replayed),
        Case(
            partial(_activations, shape=(7, 3, 2), p=LOW, dtype=np.float64),
            masks.gradient_flows("lets gradients flow"),
            observe=masks.slopes,
        ),
        Case(
            partial(_activations, shape=(2, 3), p=LOW, training=False, dtype=np.float64),
            masks.gradient_flows("lets gradients flow"),
            observe=masks.slopes,
        ),
    ],
)


def _layer(
    rng: Generator, sizes: Shape, p: Rate, training: bool = True, dtype: type = np.float32
) -> Inputs:
    samples, fan_in, fan_out = sizes
    return {
        "x": _values(rng, (samples, fan_in), dtype),
        "weight": _values(rng, (fan_out, fan_in), dtype),
        "bias": _values(rng, (fan_out,), dtype),
        "p": _rate(rng, p),
        "training": training,
    }


def _opposed_terms(rng: Generator) -> Inputs:
    """An output whose two terms differ in sign, so that dropping one is unlike dropping both."""
    inputs = _layer(rng, (1, 2, 2), OF_FOUR)
    inputs["weight"][0] = abs(inputs["weight"][0])
    return inputs


def _probed_layer(rng: Generator, fan_in: int, fan_out: int, p: Rate) -> Inputs:
    """Each sample has one nonzero input, and so reads out one column of the masked weights.

    Every column is read by two samples, which shows whether they share the mask.
    """
    inputs = _layer(rng, (2 * fan_in, fan_in, fan_out), p)
    inputs["x"] *= np.tile(np.eye(fan_in, dtype=np.float32), (2, 1))
    inputs["bias"][:] = 0
    return inputs


def _weight_factors(results: np.ndarray, inputs: Inputs) -> np.ndarray:
    columns = np.tile(inputs["weight"].T, (2, 1))
    factors = results / (inputs["x"].sum(1, keepdims=True) * columns)
    return np.stack(np.split(factors, 2, axis=1), axis=-1)


WEIGHTS = masks.Mask(_weight_factors)


def _connect_statistics(fan_in: int, fan_out: int, p: Rate, calls: int) -> Case:
    draws = calls * fan_in * fan_out
    return _repeating(
        partial(_probed_layer, fan_in=fan_in, fan_out=fan_out, p=p),
        calls,
        WEIGHTS.share(
            "drops a share p of the weights", "with p = {p}, {value:.1%} were dropped", draws
        ),
        WEIGHTS.mean("keeps the mean", draws),
        WEIGHTS.scaled("scales the kept weights by the right factor"),
        WEIGHTS.fresh(),
        WEIGHTS.shared("uses one mask for the whole batch", "two samples met different weights"),
        WEIGHTS.independent(
            "decides for each weight into a unit", slice(1, 2), "they drop together"
        ),
        WEIGHTS.independent(
            "decides for each weight out of an input",
            slice(2, 3),
            "they are not dropped independently",
        ),
    )


DROP_CONNECT = Exercise(
    "drop_connect",
    points=3,
    cases=[
        _repeating(
            partial(_layer, sizes=(4, 2, 3), p=LOW, training=False),
            12,
            Close("is an ordinary linear layer when not training", masks.steady),
        ),
        _connect_statistics(8, 15, 0.2, calls=70),
        _connect_statistics(11, 9, HIGH, calls=50),
        *(
            _repeating(
                partial(_probed_layer, fan_in=20, fan_out=50, p=p),
                20,
                *WEIGHTS.at_extreme_rate(draws=20 * 20 * 50),
            )
            for p in (TINY, HUGE)
        ),
        _repeating(
            _opposed_terms,
            170,
            Close("gives the right range of outputs, bias included", masks.extremes),
        ),
        _repeating(
            partial(_probed_layer, fan_in=1, fan_out=1, p=LOW),
            250,
            WEIGHTS.alone("drops a lone weight with probability p"),
        ),
        Case(
            partial(_layer, sizes=(3, 2, 1), p=0.0, dtype=np.float64),
            Close("drops nothing when p = 0", masks.steady),
            observe=masks.at_zero,
        ),
        Case(partial(_layer, sizes=(2, 8, 9), p=LOW), masks.REPEATABLE, observe=masks.replayed),
        *(
            Case(
                partial(_layer, sizes=(3, 7, 5), p=LOW, training=training, dtype=np.float64),
                *(
                    masks.gradient_flows(f"lets gradients flow to `{name}`", row)
                    for row, name in enumerate(["x", "weight", "bias"])
                ),
                observe=masks.slopes,
            )
            for training in (True, False)
        ),
    ],
)


def _block(
    rng: Generator, shape: Shape, p: Rate, training: bool = True, dtype: type = np.float32
) -> Inputs:
    return {
        **_activations(rng, shape, p, training, dtype),
        "gain": np.array(round(rng.uniform(1.2, 1.8), 1), dtype),
        "branch": "lambda v: gain * (v.flip(-1) ** 2 + 1)",
    }


def _branch(v: Tensor, gain: Tensor) -> Tensor:
    """Never zero, not linear, and happy with any batch, even an empty one."""
    return gain * (v.flip(-1) ** 2 + 1)


def _with_branch(
    function: Function, x: Tensor, p: float, training: bool, gain: Tensor, branch: str
) -> Any:
    """`branch` only describes the function, for the student who is shown a failing input."""

    def on_a_batch(v: Tensor) -> Tensor:
        if v.ndim != x.ndim:
            raise Unobservable(
                "`branch` needs a batch, with as many axes as `x`, even for one sample"
            )
        return _branch(v, gain)

    source = branch.replace("gain", f"{gain.item():g}")
    return call(function, x=x, branch=with_source(on_a_batch, source), p=p, training=training)


def _branch_factors(results: np.ndarray, inputs: Inputs) -> np.ndarray:
    x = inputs["x"]
    whole = _branch(torch.tensor(x), torch.tensor(inputs["gain"])).numpy()
    return ((results - x) / whole).reshape(len(results), len(x), -1)


SAMPLES = masks.Mask(_branch_factors)


def _depth_statistics(shape: Shape, p: Rate, calls: int) -> Case:
    draws = calls * shape[0]
    return _repeating(
        partial(_block, shape=shape, p=p),
        calls,
        SAMPLES.share(
            "lets a share p of the samples skip the branch",
            "with p = {p}, {value:.1%} came out as they went in",
            draws,
        ),
        SAMPLES.mean("keeps the branch's mean", draws),
        SAMPLES.scaled("gives either `x` itself, or `x` plus the scaled branch"),
        SAMPLES.fresh(),
        SAMPLES.shared("keeps or skips a sample as a whole", "a sample lost part of its branch"),
        SAMPLES.independent("decides for each sample", slice(1, 2), "samples skip together"),
        through=_with_branch,
    )


STOCHASTIC_DEPTH = Exercise(
    "stochastic_depth",
    points=3,
    banned=("torchvision.ops.stochastic_depth",),
    cases=[
        _repeating(
            partial(_block, shape=(3, 2), p=LOW, training=False),
            16,
            Close("is x + branch(x) when not training", masks.steady),
            through=_with_branch,
        ),
        _depth_statistics((70, 3), 0.2, calls=60),
        _depth_statistics((50, 2, 3, 2), HIGH, calls=50),
        *(
            _repeating(
                partial(_block, shape=(300, 2), p=p),
                40,
                *SAMPLES.at_extreme_rate(draws=40 * 300),
                through=_with_branch,
            )
            for p in (TINY, HUGE)
        ),
        _repeating(
            partial(_block, shape=(3, 2), p=OF_THREE),
            60,
            Close("gives each sample both of its possible results", masks.extremes),
            through=_with_branch,
        ),
        _repeating(
            partial(_block, shape=(1, 3), p=LOW),
            250,
            SAMPLES.alone("lets a batch of one skip with probability p"),
            through=_with_branch,
        ),
        Case(
            partial(_block, shape=(2, 3), p=0.0, dtype=np.float64),
            Close("skips nothing when p = 0", masks.steady),
            observe=partial(masks.at_zero, through=_with_branch),
        ),
        Case(
            partial(_block, shape=(40, 2), p=LOW),
            masks.REPEATABLE,
            observe=partial(masks.replayed, through=_with_branch),
        ),
        *(
            Case(
                partial(_block, shape=(24, 3, 2), p=LOW, training=training, dtype=np.float64),
                masks.gradient_flows("lets gradients flow to `x`"),
                masks.gradient_flows("lets gradients flow to the branch's weights", row=1),
                observe=partial(masks.slopes, through=_with_branch),
            )
            for training in (True, False)
        ),
    ],
)


# Pooling


def _maps(rng: Generator, shape: Shape, dtype: type = np.float32) -> Inputs:
    return {"x": _values(rng, shape, dtype)}


GLOBAL_AVERAGE_POOL = Exercise(
    "global_average_pool",
    points=1,
    banned=("F.adaptive_avg_pool2d", "F.avg_pool2d", "nn.AdaptiveAvgPool2d", "nn.AvgPool2d"),
    cases=[
        Case(partial(_maps, shape=(2, 3, 2, 2)), Close("averages each map")),
        Case(partial(_maps, shape=(3, 2, 4, 5)), Close("takes maps that are not square")),
        *(
            Case(partial(_maps, shape=shape), Close("keeps an axis of length 1"))
            for shape in [(1, 3, 2, 3), (2, 1, 3, 2), (2, 3, 1, 1)]
        ),
        Case(
            partial(_maps, shape=(2, 2, 1, 3), dtype=np.float64),
            Close("has the right gradient"),
            observe=with_gradient("x"),
        ),
    ],
)

EXERCISES = [
    EARLY_STOPPING,
    L2_PENALTY,
    WEIGHT_DECAY_STEP,
    DROPOUT,
    DROP_CONNECT,
    STOCHASTIC_DEPTH,
    GLOBAL_AVERAGE_POOL,
]
