"""The training tests of 02_activations. The nets are narrow, so that a Python loop can keep up."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from trainlab import data
from trainlab.checking import Holds, Within
from trainlab.experiments.burying import bury
from trainlab.experiments.handmade import Formula, Handmade, HandmadePReLU, HandmadeRReLU
from trainlab.experiments.probes import probe
from trainlab.models import mlp
from trainlab.runs.declaring import accuracy, one_run
from trainlab.training import MakeOptimizer, adam, evaluate, momentum_sgd, predict, train

WIDTH = 16
TEST_IMAGES = 500


def _fashion() -> data.Split[Tensor]:
    x_train, y_train, x_test, y_test = data.fashion(1000)
    return data.Split(x_train, y_train, x_test[:TEST_IMAGES], y_test[:TEST_IMAGES])


def _fit(
    model: nn.Module, split: data.Split[Tensor], optimizer: MakeOptimizer = adam
) -> dict[str, Any]:
    x_train, y_train, x_test, y_test = split
    losses = train(
        model, x_train, y_train, steps=150, lr=0.02, batch_size=48, optimizer=optimizer, decay=True
    )
    # The loss is there so that the judge can tell a student when a run has diverged.
    return {"accuracy": evaluate(model, x_test, y_test), "last loss": losses[-1]}


def _from_a_healthy_start(forward: Formula, derivative: Formula) -> dict[str, Any]:
    # With fewer layers, the last one learns enough by itself to hide a wrong derivative.
    model = mlp([784, 24, 24, 24, 10], partial(Handmade, forward, derivative))
    return _fit(model, _fashion(), optimizer=momentum_sgd)


def _buried(activation: Callable[[], nn.Module], split: data.Split[Tensor]) -> nn.Sequential:
    return bury(mlp([784, WIDTH, 10], activation), split.x_train)


def _with_a_leak(forward: Formula, derivative: Formula, dead_fraction: Formula) -> dict[str, Any]:
    split = _fashion()
    model = _buried(partial(Handmade, forward, derivative, alpha=0.1), split)
    results = _fit(model, split)
    return {**results, "dead": float(dead_fraction(probe(model, split.x_train).outputs[0]))}


def _with_learned_slopes(prelu: Formula, prelu_backward: Callable[..., Any]) -> dict[str, Any]:
    split = _fashion()
    model = _buried(partial(HandmadePReLU, prelu, prelu_backward, WIDTH, start=0.0), split)
    return _fit(model, split)


def _with_random_slopes(rrelu: Formula) -> dict[str, Any]:
    split = _fashion()
    model = _buried(partial(HandmadeRReLU, rrelu), split)
    results = _fit(model, split)
    few = split.x_test[:32]
    return {
        **results,
        "in training": torch.stack([probe(model, few).outputs[-1] for _ in range(2)]),
        "in testing": torch.stack([predict(model, few) for _ in range(2)]),
    }


LEARNS = accuracy("the network learns to tell clothes apart", 0.65, key="accuracy")


def _repeats(logits: Any) -> bool:
    return abs(logits[0] - logits[1]).max() < 1e-4


TESTS = [
    one_run("train_with_your_tanh", 1, ("tanh", "tanh_grad"), _from_a_healthy_start, LEARNS),
    one_run("train_with_your_relu", 1, ("relu", "relu_grad"), _from_a_healthy_start, LEARNS),
    one_run(
        "revive_dead_units",
        2,
        ("leaky_relu", "leaky_relu_grad", "dead_fraction"),
        _with_a_leak,
        LEARNS,
        Within(
            "dead units come back to life",
            lambda results, _: results["dead"],
            high=0.6,
            found="{value:.0%} of the units are still dead",
        ),
    ),
    one_run("learn_the_slopes", 2, ("prelu", "prelu_backward"), _with_learned_slopes, LEARNS),
    one_run(
        "train_with_random_slopes",
        2,
        ("rrelu",),
        _with_random_slopes,
        LEARNS,
        Holds(
            "the network is random in training mode",
            lambda results, _: not _repeats(results["in training"]),
            "two passes over the same images gave the same logits",
        ),
        Holds(
            "its predictions can be repeated",
            lambda results, _: _repeats(results["in testing"]),
            "two passes over the same images gave different logits",
        ),
    ),
]
