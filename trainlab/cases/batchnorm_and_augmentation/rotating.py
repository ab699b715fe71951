"""The cases of `random_rotate`."""

from functools import partial

import numpy as np
import torch

from trainlab.cases.batchnorm_and_augmentation import probe_images
from trainlab.cases.batchnorm_and_augmentation.random_calls import (
    AFRESH,
    SINGLE,
    UNMOVED,
    differ,
    evenly_spread,
    probing,
    require,
    settings,
    spread,
)
from trainlab.checking import Case, Holds, Inputs, Sample, Within
from trainlab.checking.rules import View

_MOST_DISTORTION = 0.12  # rounding to the nearest pixel gives up to 0.03
_MOST_DRIFT = 0.2  # pixels
_ANGLE_ERROR = 3.0  # degrees, at angles large enough for the nearest pixel to show them


def _angles(results: np.ndarray) -> np.ndarray:
    found = probe_images.turns(results)
    require(found.distortion.max() < _MOST_DISTORTION and found.drift.max() < _MOST_DRIFT)
    return found.degrees


def _own_angles(results: np.ndarray) -> np.ndarray:
    angles = _angles(results)
    require(differ(angles, axis=1))
    return angles


def _drawn_angles(results: np.ndarray, inputs: Inputs) -> Sample:
    return Sample.uniform("angles in degrees", _angles(results), 0, inputs["max_degrees"])


def _rigid(results: np.ndarray, _: Inputs) -> bool:
    found = probe_images.turns(results)
    require(found.drift.max() < 1.5)
    return found.distortion.max() < _MOST_DISTORTION


def _centred(pixels: float) -> View:
    return lambda results, _: probe_images.turns(results).drift.max() < pixels


def _frames(results: np.ndarray) -> probe_images.Frames:
    return probe_images.frames(results, _angles(results))


def _angles_uniform(results: np.ndarray, inputs: Inputs) -> bool:
    angles, limit = _own_angles(results), inputs["max_degrees"]
    even = evenly_spread((angles / limit + 1) / 2, slack=_ANGLE_ERROR / limit)
    return even and abs(angles).max() < limit + _ANGLE_ERROR


def _turns_cleanly(results: np.ndarray, inputs: Inputs) -> bool:
    within = abs(_angles(results)).max() < inputs["max_degrees"] + _ANGLE_ERROR
    return within and all(_frames(results))


def _unturned(results: np.ndarray, inputs: Inputs) -> bool:
    return np.allclose(results, probe_images.coordinates(inputs["shape"]), atol=1e-3)


def _count_turned(results: np.ndarray, inputs: Inputs) -> int:
    changes = abs(results - probe_images.striped(inputs["shape"]))
    return np.sum(probe_images.each_image(changes).max(-1) > 0.1)


_CENTRE = "turns about the centre"
_UNIFORM_ANGLES = "draws angles uniformly from -max_degrees to max_degrees"

CASES = [
    Case(
        partial(settings, shape=(12, 3, 16, 16), max_degrees=(50, 70)),
        Holds(
            "keeps shapes and sizes in a square image",
            _rigid,
            "some results are stretched, sheared, mirrored or not their own image",
        ),
        observe=probing(probe_images.coordinates, 1, torch.float32),
    ),
    Case(
        partial(settings, shape=(120, 3, 16, 25), max_degrees=(50, 70)),
        Holds(_CENTRE, _centred(1.5), "the centre of some images moved by several pixels"),
        Holds(_CENTRE, _centred(_MOST_DRIFT), "the centre of some images moved by up to a pixel"),
        Holds(
            "keeps shapes and sizes in an image that is not square",
            _rigid,
            "some results are stretched, sheared or not their own image",
        ),
        Holds(
            "gives a value to every pixel that comes from inside the image",
            lambda results, _: _frames(results).filled,
            "some such pixels are empty or wrong",
        ),
        Holds(
            "fills with zeros",
            lambda results, _: _frames(results).zero_filled,
            "the corners that turn into view are not zero",
        ),
        Holds(
            "draws an angle for each image",
            lambda results, _: differ(_angles(results), axis=1),
            "all the images of a batch had the same angle",
        ),
        Holds(
            _UNIFORM_ANGLES,
            lambda results, _: abs(np.sign(_own_angles(results)).mean()) < 0.6,
            "nearly all images turn the same way",
            _drawn_angles,
        ),
        Within(
            _UNIFORM_ANGLES,
            lambda results, inputs: spread(_own_angles(results), inputs["max_degrees"]),
            low=0.8,
            high=1.2,
            found="with max_degrees = {max_degrees}, they are {value:.2f} times the right size",
            sample=_drawn_angles,
        ),
        Holds(
            _UNIFORM_ANGLES,
            _angles_uniform,
            "they overshoot that range, or do not fill it",
            _drawn_angles,
        ),
        AFRESH,
        observe=probing(probe_images.coordinates, 2, torch.float32),
    ),
    Case(
        partial(settings, shape=(2, 3, 5, 4), max_degrees=0.0),
        Holds("changes nothing when max_degrees = 0", _unturned, UNMOVED),
        observe=probing(probe_images.coordinates, 1, torch.float32),
    ),
    Case(
        partial(settings, shape=(1, 3, 22, 16), max_degrees=(120, 150)),
        Holds(SINGLE, _turns_cleanly, "it turned too far, or pixels are missing or not zero"),
        observe=probing(probe_images.coordinates, 25, torch.float64),
    ),
    # The nearest pixel shows a turn of 0.2° at this length: all 20 miss that once in 7 million.
    Case(
        partial(settings, shape=(20, 1, 3, 301), max_degrees=(0.42, 0.48)),
        Within(
            "turns a long grey image by a fraction of a degree",
            _count_turned,
            low=1,
            found="with max_degrees = {max_degrees}, no image turned",
            telling=False,
        ),
        observe=probing(probe_images.striped, 1, torch.float32),
    ),
]
