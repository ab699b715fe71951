"""The training tests of 10_convnets."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from trainlab import data
from trainlab.checking import Case, Inputs, TrainingTest, Unobservable, Within
from trainlab.experiments import speed_run, stacks
from trainlab.experiments.fast_loop import fit, outputs, score
from trainlab.experiments.rare import SANDAL, average_precision, rare_sandals
from trainlab.models import mlp

Function = Callable[..., Any]
# The speed run has two controls. A network that brings its answers with it, in a table or in
# weights trained elsewhere, scores over SUSPICIOUS in one, and within EARNED of its real score.
SUSPICIOUS, EARNED, FEW_SIGNALS = 0.6, 0.1, 30


def _convolved(conv2d: Function) -> float:
    x, y, _, _, x_test, y_test = stacks.signals()
    model = stacks.signal_net(conv2d, kernels=[5, 5], strides=[2, 2])
    fit(model, x, y, epochs=5, lr=0.3, batch_size=100)
    return score(model, x_test, y_test)


def _deep(block: Function) -> float:
    x, y, _, _, x_test, y_test = stacks.signals()
    model = stacks.deep_net(block, depth=31)
    fit(model, x, y, epochs=3, lr=0.2, batch_size=64)
    return score(model, x_test[:1000], y_test[:1000])


def _probed(load_backbone: Function) -> float:
    x, y, x_new, y_new, x_test, y_test = stacks.signals()
    source, model = (stacks.signal_net(F.conv2d, [3, 3, 3], [2, 1, 1]) for _ in range(2))
    fit(source, x, y, epochs=4, lr=0.3, batch_size=100)
    state = {f"module.{key}": value for key, value in source.cpu().state_dict().items()}
    load_backbone(model, state, str(len(model) - 1))
    features = outputs(model[:-1], x_new[:300])
    fit(model[-1], features, 9 - y_new[:300], epochs=40, lr=0.5, batch_size=100)
    return score(model, x_test, 9 - y_test)


def _detected(binary_cross_entropy: Function, focal_loss: Function) -> list[Tensor]:
    x, y, _, _, x_test, _ = rare_sandals()

    def logits(loss: Function) -> Tensor:
        model = mlp([784, 32, 1])
        fit(model, x, y, epochs=3, lr=0.03, loss=loss)
        return outputs(model, x_test)

    return [logits(binary_cross_entropy), logits(lambda z, targets: focal_loss(z, targets, 2.0))]


def _precision(index: int, logits: list[np.ndarray], _: Inputs) -> float:
    return average_precision(logits[index], data.fashion_pixel_splits(0).y_test == SANDAL)


def _raced(plan: Function) -> Tensor:
    """The test predictions after training, unless the network does too well without it."""
    entry, (*_, x_test, y_test) = speed_run.enter(plan), data.mnist1d(flat=False)
    first = copy.deepcopy(dict(entry.model.named_parameters()))
    entry.train()
    guesses = outputs(entry.model, x_test).max(1).indices
    suspicious = max(float((guesses == y_test).float().mean()) - EARNED, SUSPICIOUS)

    entry.model.load_state_dict(first, strict=False)
    starved = speed_run.enter(plan)
    starved.train(signals=FEW_SIGNALS)
    controls = {"its starting weights": entry, f"only {FEW_SIGNALS} training signals": starved}
    for given, control in controls.items():
        if (right := score(control.model, x_test, y_test)) >= suspicious:
            raise Unobservable(
                f"the network gets {right:.0%} right with {given}, "
                "so it did not learn its answers from the training set"
            )
    return guesses


def _right(guesses: np.ndarray, _: Inputs) -> float:
    labels = data.mnist1d().y_test.numpy()
    return float(np.mean(guesses.reshape(labels.shape) == labels))


def _learns(claim: str, least: float) -> Within:
    found = "{value:.1%} of the test signals are right"
    return Within(claim, lambda right, _: right, low=least, found=found)


def _test(
    name: str, points: int, needs: str, observe: Function, *rules: Within, tiered: bool = False
) -> TrainingTest:
    cases = [Case(lambda rng: {}, *rules, observe=observe)]
    return TrainingTest(name, points, tuple(needs.split()), cases, tiered)


TESTS = [
    _test("train_your_convolution", 1, "conv2d", _convolved, _learns("two layers learn", 0.72)),
    _test("train_31_layers", 2, "ResidualBlock", _deep, _learns("31 layers learn", 0.65)),
    _test(
        "probe_a_backbone",
        2,
        "load_backbone",
        _probed,
        _learns("a new head learns from 300 labels", 0.75),
    ),
    _test(
        "find_a_rare_class",
        2,
        "binary_cross_entropy focal_loss",
        _detected,
        *(
            Within(
                f"the detector learns with {loss}",
                partial(_precision, index),
                low=0.6,
                found="its average precision is {value:.2f}",
            )
            for index, loss in enumerate(["binary cross-entropy", "the focal loss"])
        ),
    ),
    _test(
        "race",
        6,
        "speed_run",
        _raced,
        *(
            Within(
                f"reaches {tier}",
                _right,
                low=least,
                found="training gets {value:.1%} of the test signals right",
            )
            for tier, least in speed_run.TIERS.items()
        ),
        tiered=True,
    ),
]
