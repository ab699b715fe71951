"""The cases of `color_jitter`."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator
from torch import Tensor

from trainlab.cases.batchnorm_and_augmentation import probe_images
from trainlab.cases.batchnorm_and_augmentation.probe_images import (
    each_image,
)
from trainlab.cases.batchnorm_and_augmentation.random_calls import (
    AFRESH,
    SIGMAS,
    SINGLE,
    Function,
    differ,
    evenly_spread,
    repeated,
    require,
    spread,
)
from trainlab.checking import Case, Close, Holds, Inputs, Sample, Within

_STEPS = ("brightness", "contrast", "saturation")
_JITTERS = 250  # images in a batch


def _swatches(
    rng: Generator,
    strengths: dict[str, tuple[float, float]],
    copies: int,
    vivid: bool = False,
    count: int = 2,
) -> Inputs:
    """Small reddish images. Only `vivid` ones have pixels that a jitter can push out of range."""
    images = rng.uniform(0.26, 0.3, (count, 3, 2, 4))
    images[:, 0] += 0.04
    images[:, 2] -= 0.07
    images[:, :, 0, :2] = np.array([[0.42, 0.22], [0.35, 0.23], [0.25, 0.36]])
    images[1:] *= 0.85
    if vivid:
        images[:, :, 1, :2] = np.array([[1, 0], [0, 1], [0, 1]])
    drawn = {step: round(rng.uniform(*strengths.get(step, (0, 0))), 2) for step in _STEPS}
    return {"images": images.round(2).astype(np.float32), "copies": copies, **drawn}


def _jittered(
    function: Function, images: Tensor, copies: int, double: bool = False, **strengths: float
) -> Tensor:
    batch = (images.double() if double else images).repeat(copies, 1, 1, 1)
    return repeated(function, batch, 2, **strengths)


def _colours(results: np.ndarray, inputs: Inputs) -> probe_images.Colours:
    return probe_images.colours(results, np.tile(inputs["images"], (inputs["copies"], 1, 1, 1)))


def _follows_the_steps(results: np.ndarray, inputs: Inputs) -> bool:
    """Whether some factors explain the results, with 1 for each step whose strength is 0."""
    factors, error = _colours(results, inputs)
    idle = [inputs[step] == 0 for step in _STEPS]
    return error < 3e-4 and np.allclose(factors[..., idle], 1, atol=2e-3)


def _direction(results: np.ndarray, inputs: Inputs) -> np.ndarray:
    """The way in which one step moves the first image, which is the same for any factor."""
    changes = each_image(results[:, :: len(inputs["images"])] - inputs["images"][0])
    changes = changes.reshape(-1, changes.shape[-1])
    change = changes[np.argsort(abs(changes[:, 0]))[len(changes) // 8]]  # too small to be clamped
    return change / change[0] if abs(change[0]) > 1e-6 else np.zeros_like(change)


def _deviations(results: np.ndarray, inputs: Inputs) -> np.ndarray:
    """(calls, N, steps in use): each factor less 1, in units of its strength."""
    require(_follows_the_steps(results, inputs))
    strengths = np.array([inputs[step] for step in _STEPS])
    return (_colours(results, inputs).factors - 1)[..., strengths > 0] / strengths[strengths > 0]


def _own_deviations(results: np.ndarray, inputs: Inputs) -> np.ndarray:
    deviations = _deviations(results, inputs)
    require(differ(deviations, axis=1))
    return deviations.reshape(-1, deviations.shape[-1]).T


def _factors_uniform(results: np.ndarray, inputs: Inputs) -> bool:
    steps = _own_deviations(results, inputs)
    return abs(steps).max() < 1.02 and all(evenly_spread((step + 1) / 2) for step in steps)


def _factors_independent(results: np.ndarray, inputs: Inputs) -> bool:
    return abs(np.corrcoef(_own_deviations(results, inputs)) - np.eye(3)).max() < 0.5


def _jittered_often(function: Function, images: Tensor, copies: int, **strengths: float) -> Tensor:
    """Ten calls. Steps in a random order would be right in all ten only once in 60 million."""
    return repeated(function, images.repeat(copies, 1, 1, 1), 10, **strengths)


def _keeps_the_order(results: np.ndarray, inputs: Inputs) -> bool:
    return probe_images.clamped_in_order(results, inputs["images"][0]) < 5e-3


def _single_step(step: str, claim: str) -> Case:
    def sample(results: np.ndarray, inputs: Inputs) -> Sample:
        factors = 1 + inputs[step] * _deviations(results, inputs)
        return Sample.uniform(f"{step} factors", factors, 1, inputs[step])

    return Case(
        partial(_swatches, copies=_JITTERS // 2, strengths={step: (0.35, 0.5)}),
        Holds(claim, _follows_the_steps, f"with {step} = {{{step}}} alone, no factor f fits"),
        Close(claim, _direction, atol=5e-3),
        Holds(
            "draws factors for each image",
            lambda *seen: differ(_deviations(*seen), axis=1),
            f"all the images of a batch had the same {step} factor",
        ),
        Within(
            _UNIFORM_FACTORS,
            lambda *seen: _own_deviations(*seen).mean(),
            low=-SIGMAS / math.sqrt(6 * _JITTERS),
            high=SIGMAS / math.sqrt(6 * _JITTERS),
            found=f"the mean {step} factor is 1 + a × {{value:.2f}}",
            sample=sample,
        ),
        Within(
            _UNIFORM_FACTORS,
            lambda *seen: spread(_own_deviations(*seen), 1),
            low=0.86,
            high=1.14,
            found=f"the {step} factors lie {{value:.2f}} times as far from 1 as expected",
            sample=sample,
        ),
        Holds(
            _UNIFORM_FACTORS,
            _factors_uniform,
            "they overshoot that range, or do not fill it",
            sample,
        ),
        observe=_jittered,
    )


def _clamped(step: str) -> Case:
    claim = "clamps to [0, 1]"
    return Case(
        partial(_swatches, copies=30, vivid=True, strengths={step: (0.35, 0.5)}),
        Holds(claim, _follows_the_steps, f"with {step} alone, vivid pixels come out wrong"),
        observe=_jittered,
    )


_UNIFORM_FACTORS = "draws each factor uniformly from [1 - a, 1 + a]"
_ALL_STEPS = {"brightness": (0.15, 0.2), "contrast": (0.5, 0.6), "saturation": (0.3, 0.4)}
_MILD_STEPS = {"brightness": (0.25, 0.3), "contrast": (0.35, 0.4), "saturation": (0.3, 0.35)}
_IN_TURN = "takes the three steps in turn, each with a factor of its own"

CASES = [
    _single_step("brightness", "brightness scales all the values of an image"),
    _single_step("contrast", "contrast scales the distance from the image's mean grey"),
    _single_step("saturation", "saturation scales the distance from each pixel's grey"),
    Case(
        partial(_swatches, copies=_JITTERS // 2, strengths=_ALL_STEPS),
        Holds(_IN_TURN, _follows_the_steps, "no three factors fit the result"),
        Holds(_IN_TURN, _factors_independent, "the three factors rise and fall together"),
        Holds(_IN_TURN, _factors_uniform, "together, the factors do not keep to their ranges"),
        AFRESH,
        observe=_jittered,
    ),
    *map(_clamped, _STEPS),
    Case(
        partial(_swatches, copies=1, count=1, strengths=_ALL_STEPS),
        Holds(SINGLE, _follows_the_steps, "no three factors fit the result"),
        observe=partial(_jittered, double=True),
    ),
    Case(
        partial(_swatches, copies=16, count=1, vivid=True, strengths=_MILD_STEPS),
        Holds(
            "takes the steps in the stated order",
            _keeps_the_order,
            "vivid pixels come out wrong. Once you clamp after a step, the order matters",
        ),
        observe=_jittered_often,
    ),
]
