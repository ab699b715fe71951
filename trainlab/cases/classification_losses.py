"""The cases of 04_classification_losses."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from trainlab.checking import Case, Close, Exercise, Holds, Inputs, call, with_gradient, with_source
from trainlab.checking.wire import leaves

Draw = Callable[..., Inputs]

# A float32 near 1000 is rounded to 0.00006, and a correct answer may round it several times.
COARSE = 1e-3

_GRADIENT = "gives autograd the right gradient"
_WIDE = "is exact when one logit lies far above the rest of its row"

_by_logits = with_gradient("logits")
_by_features = with_gradient("features")
_by_cosine = with_gradient("cos_theta")


def _in_float64(draw: Draw) -> Draw:
    def widened(value: Any) -> Any:
        return value.astype(np.float64) if getattr(value, "dtype", None) == np.float32 else value

    return lambda rng: {name: widened(value) for name, value in draw(rng).items()}


def _numbers(values: Any, decimals: int = 2) -> np.ndarray:
    return np.asarray(values).round(decimals).astype(np.float32)


def _unless_broken(result: Any, inputs: Inputs) -> Any:
    """NaN for any result that is not finite, so that all ways to overflow get one hint."""
    return result if all(np.isfinite(part).all() for part in leaves(result)) else np.array(np.nan)


def _coarsely(claim: str) -> Close:
    return Close(claim, _unless_broken, atol=COARSE)


# Softmax and cross-entropy


def _logits(rng: Generator, levels: Sequence[float], classes: int) -> Inputs:
    """A row around each level. Labels differ where they can, and are never the last class."""
    steps = np.argsort(rng.random((len(levels), classes))) * 3 / classes - 1.5
    logits = steps + rng.uniform(-0.3, 0.3, steps.shape) + np.array(levels)[:, None]
    labels = np.resize(rng.permutation(classes - 1), len(levels))
    return {"logits": _numbers(logits), "labels": labels}


def _wide_logits(rng: Generator) -> Inputs:
    """Rows in which the label's probability underflows in float64 too."""
    logits = np.array([[950, -950, 0], [-300, 500, -900]]) + rng.uniform(-40, 40, (2, 3))
    return {"logits": _numbers(logits, 0), "labels": np.array([1, 0])}


def _one_low_logit(rng: Generator) -> Inputs:
    """The label's probability underflows, yet no logit lies far above the row's mean."""
    logits = np.array([[*[400] * 11, -400]]) + rng.uniform(-3, 3, (1, 12))
    return {"logits": _numbers(logits, 0), "labels": np.array([11])}


def _softmax_cases(
    adapt: Callable[[Generator, Inputs], Inputs], observe: Callable[..., Any], gradient: str
) -> list[Case]:
    """The cases that all functions of a softmax share. `adapt` fits the inputs to one of them."""

    def draw(levels: Sequence[float], classes: int) -> Draw:
        return lambda rng: adapt(rng, _logits(rng, levels, classes))

    sizes = Close("takes any number of rows and classes")
    large = _coarsely("is exact when all logits are near 1000, or all near -1000")
    apart = _coarsely("is exact when the rows lie far apart")
    return [
        Case(draw([0, 1], 3), Close("is right on a small batch")),
        Case(draw([1, 0, -1], 4), Close(gradient), observe=observe),
        Case(draw([0], 5), sizes),
        Case(draw(range(-4, 5), 2), sizes),
        Case(_in_float64(draw([2, 0, -3, 1], 4)), Close("works in float64")),
        Case(draw([990, 992], 3), large, observe=observe),
        Case(draw([-990, -992], 3), large),
        Case(draw([990, -990, 0], 4), apart, observe=observe),
    ]


def _gap_cases(
    adapt: Callable[[Generator, Inputs], Inputs], exact: Callable[..., Tensor]
) -> list[Case]:
    """These record only pass or fail, so that any floor under the probabilities gets one hint."""

    def is_exact(result: dict[str, Any], inputs: Inputs) -> bool:
        expected = exact(*map(torch.tensor, inputs.values())).numpy()
        return np.allclose(result["value"], expected, rtol=1e-4, atol=COARSE)

    tiny = Holds(
        "is exact when a probability is too small for a float",
        is_exact,
        found="in a row such as [400, ..., 400, -400], the last log-probability is near -800",
    )
    wide = Holds(
        _WIDE,
        is_exact,
        found="in a row such as [950, -950, 0], the second log-probability is -1900",
    )
    return [
        Case(lambda rng: adapt(rng, _one_low_logit(rng)), tiny, observe=_by_logits),
        Case(lambda rng: adapt(rng, _wide_logits(rng)), wide, observe=_by_logits),
    ]


def _unlabelled(rng: Generator, inputs: Inputs) -> Inputs:
    return {"logits": inputs["logits"]}


def _labelled(rng: Generator, inputs: Inputs) -> Inputs:
    return inputs


def _smoothed(rng: Generator, inputs: Inputs) -> Inputs:
    return {**inputs, "smoothing": round(rng.uniform(0.12, 0.3), 2)}


def _smoothed_by(rng: Generator, smoothing: float) -> Inputs:
    return {**_logits(rng, [0, 1], 4), "smoothing": smoothing}


def _torch_loss(logits: Tensor, labels: Tensor, smoothing: Tensor | float = 0.0) -> Tensor:
    return torch.nn.CrossEntropyLoss(label_smoothing=float(smoothing))(logits, labels)


# Hinge and ramp


def _with_margins(
    rng: Generator, margins: Sequence[float], classes: int, level: float = 1.5, **cap: float
) -> Inputs:
    """A row for each margin, give or take 0.1, whose best rival lies near `level`."""
    rows, labels = [], np.resize(rng.permutation(classes), len(margins))
    for margin, label in zip(margins, labels, strict=True):
        rivals = level + rng.uniform(0, 1.5) - rng.uniform(0.15, 0.4, classes - 1).cumsum()
        own = rivals[0] + margin + rng.uniform(-0.1, 0.1)
        rows.append(np.insert(rng.permutation(rivals), label, own))
    return {"logits": _numbers(rows), "labels": labels, **cap}


def _with_ties(rng: Generator, **cap: float) -> Inputs:
    """The label ties with a rival, two rivals tie, all tie, and the margin is exactly 1."""
    pattern = np.array([[2, 2, 0], [1.25, 1.25, 1.5], [1, 1, 1], [0, 2, 1]])
    logits = pattern + rng.integers(0, 12, (4, 1)) / 4
    return {"logits": _numbers(logits), "labels": np.array([1, 2, 0, 1]), **cap}


def _far_apart(rng: Generator, **cap: float) -> Inputs:
    """Rows in which the label still wins if it is hidden behind -999, or lowered by 1000."""
    pattern = np.array([[-999.25, -999.5, -1000], [-990, 990, -995], [-999.75, -999.5, -999.25]])
    logits = pattern + rng.integers(0, 8, pattern.shape) / 64
    return {"logits": _numbers(logits, 6), "labels": np.array([0, 1, 1]), **cap}


def _margin_cases(**cap: Any) -> list[Case]:
    draw = partial(_with_margins, **cap)
    mixed = [0.6, -2.4, 1.7, -0.3]
    sizes = Close("takes any number of rows and classes")
    negative = Close("finds the best rival when all logits are negative", atol=1e-4)
    return [
        Case(
            partial(draw, margins=mixed, classes=3, level=0.8), Close("is right on a small batch")
        ),
        Case(
            partial(draw, margins=[1.3, -0.3, 0.4, -1.8, 0.8], classes=4),
            Close(_GRADIENT),
            observe=_by_logits,
        ),
        Case(partial(draw, margins=[0.4], classes=5), sizes),
        Case(partial(draw, margins=[*mixed, 0.3, -30, 40], classes=2), sizes),
        Case(partial(draw, margins=mixed, classes=3, level=-6), negative),
        Case(partial(draw, margins=mixed, classes=3, level=-150), negative),
        Case(partial(_far_apart, **cap), _coarsely("is right for logits near ±1000")),
        Case(
            partial(draw, margins=[1.4, 3], classes=3),
            Close("is a zero that autograd can differentiate when every margin exceeds 1"),
            observe=_by_logits,
        ),
        Case(partial(_with_ties, **cap), Close("is right when logits are equal")),
        Case(_in_float64(partial(draw, margins=mixed, classes=4)), Close("works in float64")),
    ]


# L-softmax

# Stand-ins for ψ, by the text that a failed check shows.
_PSI: dict[str, Callable[[Tensor], Tensor]] = {
    "lambda c: c": lambda c: c,
    "lambda c: c * c + 2 * c - 2": lambda c: c * c + 2 * c - 2,
    "lambda c: c**3 - 0.5": lambda c: c**3 - 0.5,
}
_IDENTITY, _QUADRATIC, _CUBIC = _PSI


def _cosines(rng: Generator, m: int, shape: tuple[int, ...], up_to: float = np.pi) -> Inputs:
    """Angles spread evenly from 0 to `up_to`, and clear of both ends."""
    count = int(np.prod(shape))
    shares = (np.arange(count) + rng.uniform(0.2, 0.8, count)) / count
    angles = 0.2 + shares * (up_to - 0.4)
    return {"cos_theta": _numbers(np.cos(angles), 3).reshape(shape), "m": m}


def _joints(rng: Generator, m: int) -> Inputs:
    return {"cos_theta": _numbers(np.cos(rng.permutation(np.arange(1, m)) * np.pi / m), 7), "m": m}


def _ends(rng: Generator, m: int) -> Inputs:
    return {"cos_theta": _numbers(rng.permutation([1, -1, rng.uniform(0.1, 0.4)])), "m": m}


def _end_cases(m: int) -> list[Case]:
    # Wide enough for an answer that keeps its cosines 0.0001 short of ±1.
    value = Close("is right at cos θ = ±1", atol=5 * COARSE)
    finite = Holds(
        "has a finite gradient at cos θ = ±1",
        lambda result, _: np.isfinite(result["gradient for cos_theta"]).all(),
    )
    return [Case(partial(_ends, m=m), value), Case(partial(_ends, m=m), finite, observe=_by_cosine)]


def _vectors(rng: Generator, rows: int, dim: int, length: float = 1.0) -> np.ndarray:
    """Rows of unequal lengths, each from 1.3 to 2.2 times `length`."""
    directions = rng.normal(size=(rows, dim))
    lengths = length * rng.permutation(np.linspace(1.3, 2.2, rows))[:, None]
    return _numbers(directions / np.linalg.norm(directions, axis=1, keepdims=True) * lengths)


def _head(
    rng: Generator, rows: int, dim: int, classes: int, psi: str, length: float = 1.0, **blend: float
) -> Inputs:
    return {
        "features": _vectors(rng, rows, dim, length),
        "weight": _vectors(rng, classes, dim),
        "labels": np.resize(rng.permutation(classes), rows),
        "psi": psi,
        **blend,
    }


def _aligned_head(rng: Generator) -> Inputs:
    inputs = _head(rng, 2, 3, 4, _QUADRATIC, blend=0.6)
    along = np.array([[0.5], [-2]], dtype=np.float32)
    return {**inputs, "features": along * inputs["weight"][inputs["labels"]]}


def _with_psi(observe: Callable[..., Any]) -> Callable[..., Any]:
    def with_function(function: Callable[..., Any], /, **inputs: Any) -> Any:
        return observe(
            function, **{**inputs, "psi": with_source(_PSI[inputs["psi"]], inputs["psi"])}
        )

    return with_function


_head_value = _with_psi(call)
_head_gradients = _with_psi(with_gradient("features", "weight"))


# Center loss


def _batch(rng: Generator, labels: Sequence[int], classes: int, dim: int) -> Inputs:
    return {
        "features": _numbers(rng.normal(1, 1.5, (len(labels), dim))),
        "labels": rng.permutation(labels),
        "centers": _vectors(rng, classes, dim),
    }


def _on_its_center(rng: Generator) -> Inputs:
    inputs = _batch(rng, [0, 2, 1, 2], 3, 2)
    inputs["features"][0] = inputs["centers"][inputs["labels"][0]]
    return inputs


def _update(rng: Generator, labels: Sequence[int], classes: int, dim: int, **rate: float) -> Inputs:
    inputs = _batch(rng, labels, classes, dim)
    return {"centers": inputs.pop("centers"), **inputs, **rate}


_SIZES = Close("takes any sizes, and a batch of one")
_LOSSES = ("F.cross_entropy", "nn.CrossEntropyLoss")
_ANY_SMOOTHING = Close("takes any smoothing from 0 to 1")
_PIECES = Close("is right on every piece, for any m", atol=2e-4)
_SLOPES = Close(_GRADIENT, rtol=1e-3, atol=1e-3)
_ANY_SHAPE = Close("takes any shape, and float64", atol=2e-4)
_ABSENT = Close("leaves the centre of an absent class where it is", _unless_broken)

EXERCISES = [
    Exercise(
        "log_softmax",
        points=2,
        banned=("F.log_softmax", "nn.LogSoftmax"),
        cases=[
            *_softmax_cases(_unlabelled, _by_logits, _GRADIENT),
            *_gap_cases(_unlabelled, torch.nn.LogSoftmax(dim=1)),
        ],
    ),
    Exercise(
        "cross_entropy",
        points=2,
        banned=_LOSSES,
        cases=[
            *_softmax_cases(_labelled, _by_logits, _GRADIENT),
            *_gap_cases(_labelled, _torch_loss),
        ],
    ),
    Exercise(
        "cross_entropy_grad",
        points=2,
        banned=("Tensor.backward", "torch.autograd.grad"),
        cases=[
            *_softmax_cases(_labelled, call, "is right when a class is absent from the batch"),
            Case(_wide_logits, _coarsely(_WIDE)),
        ],
    ),
    Exercise(
        "smoothed_cross_entropy",
        points=2,
        banned=_LOSSES,
        cases=[
            *_softmax_cases(_smoothed, _by_logits, _GRADIENT),
            Case(partial(_smoothed_by, smoothing=0.0), _ANY_SMOOTHING),
            Case(partial(_smoothed_by, smoothing=1.0), _ANY_SMOOTHING),
            *_gap_cases(_smoothed, _torch_loss),
        ],
    ),
    Exercise("hinge_loss", points=2, cases=_margin_cases()),
    Exercise(
        "ramp_loss",
        points=2,
        cases=[
            *_margin_cases(s=-0.7),
            Case(
                partial(_with_margins, margins=[0.6, -0.3, 1.4, -2], classes=3),
                Close("has s = 0 by default"),
            ),
            Case(
                partial(_with_margins, margins=[0.7, 0.15, 1.4, -2], classes=3, s=0.35),
                Close("takes an s between 0 and 1"),
                observe=_by_logits,
            ),
            Case(
                partial(_with_margins, margins=[-1.6, -4, 0.5, 2], classes=3, s=-2.6),
                Close("takes an s far below 0"),
            ),
            Case(
                partial(_with_margins, margins=[-1.5, -4], classes=3, s=-0.7),
                Close("has a zero gradient when every margin is below s"),
                observe=_by_logits,
            ),
        ],
    ),
    Exercise(
        "angular_margin",
        points=3,
        cases=[
            Case(
                partial(_cosines, m=2, shape=(3,), up_to=np.pi / 2),
                Close("is cos(mθ) up to θ = π/m", atol=2e-4),
            ),
            *(Case(partial(_cosines, m=m, shape=(2 * m,)), _PIECES) for m in (3, 2, 4, 1, 7)),
            Case(partial(_joints, m=4), Close("is right where two pieces join", atol=2e-4)),
            Case(partial(_cosines, m=4, shape=(6,)), _SLOPES, observe=_by_cosine),
            Case(_in_float64(partial(_cosines, m=3, shape=(2, 3, 2))), _ANY_SHAPE),
            Case(partial(_cosines, m=3, shape=()), _ANY_SHAPE),
            *_end_cases(4),
            *_end_cases(3),
        ],
    ),
    Exercise(
        "large_margin_loss",
        points=3,
        cases=[
            Case(
                partial(_head, rows=4, dim=2, classes=3, psi=_QUADRATIC),
                Close("is right on a small batch, with no blend by default", atol=1e-4),
                observe=_head_value,
            ),
            Case(
                partial(_head, rows=2, dim=3, classes=4, psi=_IDENTITY),
                Close("is plain cross-entropy when psi changes nothing", atol=1e-4),
                observe=_head_value,
            ),
            Case(
                partial(_head, rows=4, dim=2, classes=3, psi=_QUADRATIC, blend=2.5),
                Close("blends the old logit with the new", atol=1e-4),
                observe=_head_value,
            ),
            Case(
                partial(_head, rows=5, dim=3, classes=2, psi=_CUBIC, blend=0.3),
                Close("gives autograd the right gradients", atol=1e-4),
                observe=_head_gradients,
            ),
            Case(
                _aligned_head,
                Close("is right when a feature lies along its class's weight", atol=5 * COARSE),
                observe=_head_gradients,
            ),
            Case(
                _in_float64(partial(_head, rows=1, dim=5, classes=3, psi=_CUBIC, blend=40.0)),
                Close("takes a batch of one, and float64", atol=1e-4),
                observe=_head_value,
            ),
            Case(
                partial(_head, rows=6, dim=2, classes=4, psi=_QUADRATIC, length=100, blend=0.3),
                _coarsely("is exact when the logits are in the hundreds"),
                observe=_head_value,
            ),
        ],
    ),
    Exercise(
        "center_loss",
        points=2,
        cases=[
            Case(
                partial(_batch, labels=[0, 1, 0, 1, 1], classes=2, dim=3),
                Close("is right on a small batch"),
            ),
            Case(
                partial(_batch, labels=[0, 3, 3, 1, 3, 0], classes=5, dim=4),
                Close(_GRADIENT),
                observe=_by_features,
            ),
            Case(partial(_batch, labels=[2], classes=4, dim=3), _SIZES),
            Case(partial(_batch, labels=[2, 0, 1, 2], classes=3, dim=1), _SIZES),
            Case(
                _on_its_center,
                Close("has a zero gradient for a row that lies on its centre", _unless_broken),
                observe=_by_features,
            ),
            Case(
                _in_float64(partial(_batch, labels=[1, 0, 1], classes=3, dim=3)),
                Close("works in float64"),
            ),
        ],
    ),
    Exercise(
        "update_centers",
        points=2,
        cases=[
            Case(
                partial(_update, labels=[0, 1, 1, 0, 1], classes=2, dim=3, rate=0.3),
                Close("moves each centre towards the rows of its class"),
            ),
            Case(
                partial(_update, labels=[0, 1, 2, 2], classes=3, dim=2),
                Close("has a rate of 0.5 by default"),
            ),
            Case(partial(_update, labels=[0, 2, 2, 2], classes=3, dim=2, rate=0.8), _ABSENT),
            Case(partial(_update, labels=[1], classes=4, dim=3, rate=0.8), _ABSENT),
            Case(
                partial(_update, labels=[0, 1, 1, 2], classes=3, dim=1, rate=1.0),
                Close("takes a single feature, and a rate of 1"),
            ),
            Case(
                _in_float64(
                    partial(
                        _update, labels=[0, 1, 2, 3, *[1, 3, 3] * 4], classes=4, dim=4, rate=0.15
                    )
                ),
                Close("takes a larger batch, and float64"),
            ),
        ],
    ),
]
