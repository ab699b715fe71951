"""The cases of 05_regression_losses."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor

from trainlab.checking import Case, Close, Exercise, Holds, Inputs, call, with_gradient

Shape = tuple[int, ...]
Band = tuple[float, float]

# Sizes of residuals, as multiples of the size at which a loss changes its formula.
INSIDE, OUTSIDE = (0.25, 0.8), (1.2, 2.5)
MIXED = (INSIDE, OUTSIDE)
AROUND_THE_JOIN = ((0.85, 0.97), (1.03, 1.15), (0.05, 0.2), OUTSIDE, INSIDE)
HUGE = (500, 2000)
TUKEY_C = 4.6851
TINY_SCALE = 1e-4

SUMS_OVER_OUTPUTS = "sums over the outputs and averages over the samples"
SINGLE_SAMPLE = "takes a single sample, in float64"
FAR_LOGITS = "stays exact for logits of ±1000"


def _pair(
    rng: Generator,
    shape: Shape,
    bands: Sequence[Band] = MIXED,
    join: float = 1.0,
    dtype: type = np.float32,
) -> Inputs:
    """Residuals whose sizes come from each band in turn, and with both signs in each."""
    count = int(np.prod(shape))
    low, high = np.resize(bands, (count, 2)).T
    signs = (-1) ** (np.arange(count) // len(bands))
    residuals = rng.permutation(signs * join * rng.uniform(low, high)).round(2).reshape(shape)
    target = rng.uniform(-3, 3, shape).round(1)
    return {"pred": (target + residuals).astype(dtype), "target": target.astype(dtype)}


def _on_the_kinks(rng: Generator, join: float) -> Inputs:
    """Residuals of 0 and of ±join, in quarters so that the subtraction is exact."""
    target = rng.integers(-12, 12, (3, 2)) / 4
    residuals = np.array([[0, 0], [join, -join], [0, rng.integers(1, 20) / 4]])
    return {"pred": (target + residuals).astype(np.float32), "target": target.astype(np.float32)}


def _gradient(result: dict[str, Any], _: Inputs) -> dict[str, Any]:
    """The gradient alone, so that a claim about it does not fail for a wrong value."""
    return {name: part for name, part in result.items() if name != "value"}


GRADIENT = Close("has the right gradient", _gradient)


def _at_a_kink(draw: Callable[[Generator], Inputs], residuals: str) -> list[Case]:
    """At a kink the value must be right, but the gradient need only be finite."""
    finite = Holds(
        f"has a finite gradient at residuals of {residuals}",
        lambda result, _: np.isfinite(result["gradient for pred"]).all(),
    )
    return [
        Case(draw, Close(f"has the right value at residuals of {residuals}")),
        Case(draw, finite, observe=with_gradient("pred")),
    ]


def _plain_cases() -> list[Case]:
    """What L1 and L2 both promise."""
    return [
        Case(partial(_pair, shape=(3, 1)), Close("scores samples with one output")),
        Case(partial(_pair, shape=(2, 3)), Close(SUMS_OVER_OUTPUTS)),
        Case(partial(_pair, shape=(7, 4), bands=[(0, 1), (1, 300)]), Close(SUMS_OVER_OUTPUTS)),
        Case(partial(_pair, shape=(1, 5), dtype=np.float64), Close(SINGLE_SAMPLE)),
        Case(partial(_pair, shape=(4, 3)), GRADIENT, observe=with_gradient("pred")),
        *_at_a_kink(partial(_on_the_kinks, join=1.5), "exactly 0"),
    ]


def _huber(rng: Generator, delta: Band, **options: Any) -> Inputs:
    chosen = round(rng.uniform(*delta), 1)
    return {**_pair(rng, join=chosen, **options), "delta": chosen}


def _tukey(rng: Generator, scale: Band, c: Band | None = None, **options: Any) -> Inputs:
    chosen = {"scale": round(rng.uniform(*scale), 2)}
    if c:
        chosen["c"] = round(rng.uniform(*c), 1)
    return {**_pair(rng, join=chosen["scale"] * chosen.get("c", TUKEY_C), **options), **chosen}


def _outliers_have_no_gradient(result: dict[str, Any], inputs: Inputs) -> bool:
    outside = abs(inputs["pred"] - inputs["target"]) > TUKEY_C * inputs.get("scale", 1)
    return np.allclose(result["gradient for pred"][outside], 0, atol=1e-5)


def _in_two_units(function: Callable[..., Any], pred: Tensor, target: Tensor) -> list[Any]:
    return [
        call(function, pred=pred * scale, target=target * scale, scale=scale)
        for scale in (1.0, TINY_SCALE)
    ]


# A yes or no, so that a floor under the scale shows the same symptom whatever its size.
ANY_UNIT = Holds(
    "takes a scale as small as 1e-4",
    lambda losses, _: np.allclose(losses[1] / TINY_SCALE**2, losses[0], rtol=1e-3),
    "multiplying the residuals and the scale by 1e-4 must multiply the loss by 1e-8",
)


def _spread(rng: Generator, shape: Shape, far: int = 0, dtype: type = np.float32) -> Inputs:
    """Skewed values, off zero, with `far` outliers. No two deviations are likely to tie."""
    values = rng.uniform(2, 5) + np.cumsum(rng.uniform(0.2, 1.5, np.prod(shape))) ** 1.3
    values[len(values) - far :] *= 1000
    values = rng.permutation(values).round(2).reshape(shape)
    return {"residuals": values.astype(dtype)}


def _around_zero(rng: Generator) -> Inputs:
    """Five values, of which the lowest two are negative."""
    values = _spread(rng, (5,))["residuals"]
    return {"residuals": (values - np.sort(values)[1] - 0.1).round(2)}


def _both_signs(rng: Generator) -> Inputs:
    return {"residuals": rng.normal(-0.3, 0.5, (3, 5, 3)).round(4)}


def _mostly_equal(rng: Generator) -> Inputs:
    values = rng.uniform(1, 9, 7).round(1)
    values[:5] = -values[0]
    return {"residuals": rng.permutation(values).astype(np.float32)}


def _middles(values: np.ndarray) -> list[float]:
    return [np.quantile(values, 0.5, method=way) for way in ("lower", "midpoint", "higher")]


def _fits_some_median(result: np.ndarray, inputs: Inputs) -> bool:
    """Whether the result follows from one of the three medians, at each of the two steps."""
    values = inputs["residuals"]
    readings = [middle for centre in _middles(values) for middle in _middles(abs(values - centre))]
    return bool(np.isclose(result / 1.4826, readings, rtol=1e-4, atol=1e-5).any())


EVEN_COUNT = Holds(
    "takes an even count",
    _fits_some_median,
    "the result fits neither the lower middle value, nor the upper one, nor their mean",
)


def _is_zero(claim: str) -> Holds:
    """Leaves room for a guard against 0, and shows one symptom for any floor that is too high."""
    return Holds(claim, lambda result, _: abs(result) <= 1e-5, "the result is not within 1e-6 of 0")


def _labels(rng: Generator, count: int, classes: int, sigma: Band, whole: bool = True) -> Inputs:
    labels = rng.choice(classes - 1, count, replace=False)
    if not whole:
        labels = (labels + rng.uniform(0.2, 0.8, count).round(1)).astype(np.float32)
    return {"labels": labels, "num_classes": classes, "sigma": round(rng.uniform(*sigma), 2)}


def _labels_at_the_ends(rng: Generator) -> Inputs:
    inputs = _labels(rng, 5, 12, (2.2, 3.5))
    inputs["labels"][[1, 3]] = 11, 0
    return inputs


def _labels_halfway(rng: Generator) -> Inputs:
    """The narrowest bell, as far from a class as it can be: its heights sum to less than 1e-5."""
    labels = rng.choice(5, 2, replace=False) + 0.5
    return {"labels": labels.astype(np.float32), "num_classes": 6, "sigma": 0.1}


def _splits_evenly(result: np.ndarray, inputs: Inputs) -> bool:
    neighbours = abs(np.arange(inputs["num_classes"]) - inputs["labels"][:, None]) < 1
    return np.allclose(result, neighbours / 2, rtol=0, atol=1e-4)


def _logits(rng: Generator, shape: Shape, dtype: type = np.float32) -> Inputs:
    return {"logits": rng.uniform(-2, 2, shape).round(1).astype(dtype)}


def _far_logits(rng: Generator) -> Inputs:
    """A row near 1000, a row near -1000, and one that spans the whole range."""
    offsets = np.array([[997] * 5, [-997] * 5, [-997, 300, 0, 997, 996]])
    return {"logits": (_logits(rng, (3, 5))["logits"] + offsets).astype(np.float32)}


def _distributions(rng: Generator, shape: Shape, zeros: int = 0) -> np.ndarray:
    """Rows in twentieths, each with `zeros` empty classes."""
    rows, filled = shape[0], shape[1] - zeros
    counts = 1 + rng.multinomial(20 - filled, rng.dirichlet(np.ones(filled), rows))
    return rng.permuted(np.pad(counts, ((0, 0), (0, zeros))), axis=1) / 20


def _kl(rng: Generator, shape: Shape, zeros: int = 0, dtype: type = np.float32) -> Inputs:
    return {**_logits(rng, shape, dtype), "target": _distributions(rng, shape, zeros).astype(dtype)}


def _kl_of_a_match(rng: Generator) -> Inputs:
    target = _distributions(rng, (3, 4)).astype(np.float32)
    return {"logits": np.log(target) + np.float32(rng.uniform(1, 3)), "target": target}


def _kl_far(rng: Generator) -> Inputs:
    return {**_far_logits(rng), "target": _distributions(rng, (3, 5)).astype(np.float32)}


def _kl_shifted(rng: Generator, offsets: tuple[int, int]) -> Inputs:
    """Large logits, but close together within each row, so that no p is small."""
    inputs = _kl(rng, (2, 4))
    inputs["logits"] += np.array(offsets, np.float32)[:, None]
    return inputs


def _agrees_with_torch(result: dict[str, Any], inputs: Inputs) -> bool:
    """A yes or no, so that a floor under p shows the same symptom whatever its size."""
    logits, target = torch.tensor(inputs["logits"]), torch.tensor(inputs["target"])
    due = F.kl_div(logits.log_softmax(1), target, reduction="batchmean")
    return bool(np.isclose(result["value"], due.item(), rtol=1e-4, atol=2e-3))


def _kl_extreme(draw: Callable[[Generator], Inputs], batch: str) -> Case:
    rule = Holds(FAR_LOGITS, _agrees_with_torch, f"the loss is wrong for a batch in which {batch}")
    return Case(draw, rule, observe=with_gradient("logits"))


EXERCISES = [
    Exercise("l2_loss", points=1, banned=("F.mse_loss", "nn.MSELoss"), cases=_plain_cases()),
    Exercise("l1_loss", points=1, banned=("F.l1_loss", "nn.L1Loss"), cases=_plain_cases()),
    Exercise(
        "huber_loss",
        points=2,
        banned=("F.huber_loss", "nn.HuberLoss", "F.smooth_l1_loss", "nn.SmoothL1Loss"),
        cases=[
            Case(partial(_pair, shape=(3, 1), bands=[INSIDE]), Close("is quadratic inside delta")),
            Case(partial(_pair, shape=(3, 1), bands=[OUTSIDE]), Close("is linear outside delta")),
            Case(
                partial(_huber, shape=(4, 1), delta=(2.2, 3.5)),
                Close("uses the delta that it is given"),
            ),
            Case(
                partial(_huber, shape=(10, 1), delta=(0.4, 0.7), bands=AROUND_THE_JOIN),
                Close("uses the delta that it is given"),
            ),
            Case(partial(_pair, shape=(2, 3)), Close(SUMS_OVER_OUTPUTS)),
            Case(
                partial(
                    _huber,
                    shape=(1, 5),
                    delta=(1.3, 1.8),
                    bands=[INSIDE, (2, 500)],
                    dtype=np.float64,
                ),
                Close(SINGLE_SAMPLE),
            ),
            Case(
                partial(_huber, shape=(5, 3), delta=(2.2, 3.5), bands=AROUND_THE_JOIN),
                GRADIENT,
                observe=with_gradient("pred"),
            ),
            *_at_a_kink(
                lambda rng: {**_on_the_kinks(rng, 1.5), "delta": 1.5}, "exactly 0 and ±delta"
            ),
        ],
    ),
    Exercise(
        "tukey_loss",
        points=3,
        cases=[
            Case(
                partial(_pair, shape=(3, 1), bands=[INSIDE], join=TUKEY_C),
                Close("follows the formula inside c"),
            ),
            Case(
                partial(_pair, shape=(4, 1), bands=[OUTSIDE], join=TUKEY_C),
                Close("is flat outside c"),
            ),
            Case(
                partial(_tukey, shape=(4, 1), scale=(2.2, 3.5)),
                Close("uses the scale that it is given"),
            ),
            Case(
                partial(
                    _tukey, shape=(10, 1), scale=(0.3, 0.45), c=(2.2, 3.5), bands=AROUND_THE_JOIN
                ),
                Close("uses the c that it is given"),
            ),
            Case(partial(_pair, shape=(2, 3), join=TUKEY_C), Close(SUMS_OVER_OUTPUTS)),
            Case(
                partial(_tukey, shape=(1, 5), scale=(20, 40), c=(6.2, 8), dtype=np.float64),
                Close(SINGLE_SAMPLE),
            ),
            Case(
                partial(_tukey, shape=(5, 3), scale=(1.3, 1.8), bands=AROUND_THE_JOIN),
                GRADIENT,
                observe=with_gradient("pred"),
            ),
            Case(
                partial(_tukey, shape=(3, 2), scale=(0.6, 0.8), bands=[INSIDE, HUGE]),
                Close("has the right value with huge residuals"),
            ),
            Case(
                partial(_tukey, shape=(3, 2), scale=(0.6, 0.8), bands=[INSIDE, HUGE]),
                Holds("gives a huge residual no gradient", _outliers_have_no_gradient),
                observe=with_gradient("pred"),
            ),
            Case(
                partial(_pair, shape=(2, 2), bands=[OUTSIDE], join=TUKEY_C),
                Holds(
                    "has a gradient, of 0, when all residuals are beyond c",
                    _outliers_have_no_gradient,
                ),
                observe=with_gradient("pred"),
            ),
            Case(partial(_pair, shape=(3, 2), join=TUKEY_C), ANY_UNIT, observe=_in_two_units),
            Case(
                lambda rng: {**_on_the_kinks(rng, 1.5), "scale": 0.5, "c": 3.0},
                Close("takes residuals of exactly 0 and ±c × scale"),
                observe=with_gradient("pred"),
            ),
        ],
    ),
    Exercise(
        "mad_scale",
        points=2,
        returns="number",
        banned=("scipy.stats.median_abs_deviation", "statsmodels.robust.mad"),
        cases=[
            Case(partial(_spread, shape=(5,)), Close("measures the spread of five values")),
            Case(_around_zero, Close("takes residuals of both signs")),
            Case(partial(_spread, shape=(11,), far=3), Close("is not moved by outliers")),
            Case(partial(_spread, shape=(5, 3)), Close("pools all the elements, in any shape")),
            Case(_both_signs, Close("pools all the elements, in any shape")),
            Case(partial(_spread, shape=(6,)), EVEN_COUNT),
            Case(partial(_spread, shape=(4, 3), far=2, dtype=np.float64), EVEN_COUNT),
            Case(partial(_spread, shape=(16, 1)), EVEN_COUNT),
            Case(_mostly_equal, _is_zero("is 0 when most elements are equal")),
            Case(partial(_spread, shape=(1, 1)), _is_zero("is 0 for a single element")),
        ],
    ),
    Exercise(
        "label_distribution",
        points=2,
        cases=[
            Case(
                partial(_labels, count=2, classes=5, sigma=(1.2, 1.8)),
                Close("puts a bell that sums to 1 on each label"),
            ),
            Case(_labels_at_the_ends, Close("sums to 1 for the first and the last class too")),
            Case(
                partial(_labels, count=3, classes=6, sigma=(0.6, 0.9), whole=False),
                Close("takes labels between two classes"),
            ),
            Case(
                partial(_labels, count=3, classes=30, sigma=(0.1, 0.3)),
                Close("is nearly one-hot for a small sigma"),
            ),
            Case(
                _labels_halfway,
                Holds(
                    "takes a narrow bell halfway between two classes",
                    _splits_evenly,
                    "with sigma = 0.1, a label such as 2.5 must give 0.5 to both neighbours",
                ),
            ),
            Case(partial(_labels, count=1, classes=7, sigma=(5, 9)), Close("takes a single label")),
        ],
    ),
    Exercise(
        "kl_loss",
        points=3,
        banned=("F.kl_div", "nn.KLDivLoss", "torch.distributions.kl_divergence"),
        cases=[
            Case(partial(_kl, shape=(2, 3)), Close("sums over the classes and averages the rows")),
            Case(_kl_of_a_match, Close("is 0 when p equals q")),
            Case(partial(_kl, shape=(1, 5), dtype=np.float64), Close(SINGLE_SAMPLE)),
            Case(partial(_kl, shape=(5, 4)), GRADIENT, observe=with_gradient("logits")),
            Case(partial(_kl, shape=(3, 5), zeros=2), Close("counts a term with q = 0 as 0")),
            Case(
                partial(_kl, shape=(3, 5), zeros=2),
                Close("has the right gradient where q is 0", _gradient),
                observe=with_gradient("logits"),
            ),
            Case(partial(_kl, shape=(4, 3), zeros=2), Close("takes one-hot targets")),
            _kl_extreme(partial(_kl_shifted, offsets=(997, 997)), "all logits are near 1000"),
            _kl_extreme(
                partial(_kl_shifted, offsets=(997, -997)),
                "one row is near 1000 and another near -1000",
            ),
            _kl_extreme(_kl_far, "some p are far too small for a float"),
        ],
    ),
    Exercise(
        "expected_label",
        points=1,
        cases=[
            Case(partial(_logits, shape=(2, 3)), Close("weights each class by its probability")),
            Case(partial(_logits, shape=(5, 11)), Close("takes any number of classes")),
            Case(partial(_logits, shape=(1, 4)), Close("takes a single sample")),
            Case(partial(_logits, shape=(3, 4), dtype=np.float64), Close("takes float64")),
            Case(_far_logits, Close(FAR_LOGITS, rtol=1e-3)),
        ],
    ),
]
