"""The training tests of 05_regression_losses."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from trainlab.checking import Within
from trainlab.experiments.rings import CLASSES, abalone_rings
from trainlab.models import mlp
from trainlab.runs.declaring import one_run
from trainlab.training import adam, predict, train

Function = Callable[..., Any]


def _misses(loss: Function, miscounted: float) -> Tensor:
    """The residuals on the clean test shells, after training on miscounted ones."""
    x_train, y_train, x_test, y_test = abalone_rings(miscounted=miscounted)
    model = mlp([10, 32, 1])
    train(model, x_train, y_train, steps=300, lr=0.01, batch_size=64, decay=True, loss=loss)
    return predict(model, x_test) - y_test


def _with_bounded_influence(l1_loss: Function, huber_loss: Function) -> dict[str, Tensor]:
    return {"l1": _misses(l1_loss, 0.15), "huber": _misses(huber_loss, 0.15)}


def _with_tukey(tukey_loss: Function, mad_scale: Function) -> dict[str, Tensor]:
    def loss(pred: Tensor, target: Tensor) -> Tensor:
        scale = float(mad_scale((pred - target).detach().cpu()))
        return tukey_loss(pred, target, max(scale, 1e-6))

    return {"tukey": _misses(loss, 0.25)}


def _with_distributions(
    label_distribution: Function, kl_loss: Function, expected_label: Function
) -> dict[str, Tensor]:
    x_train, y_train, x_test, y_test = abalone_rings(200)
    target, rings = label_distribution(y_train[:, 0].long(), CLASSES, 2.0), y_test[:, 0].long()
    model = mlp([10, 64, CLASSES])
    train(
        model,
        x_train,
        target,
        steps=150,
        lr=0.02,
        batch_size=32,
        loss=kl_loss,
        optimizer=adam,
        decay=True,
    )
    logits = predict(model, x_test)
    surprise = F.cross_entropy(logits, rings, reduction="none")
    return {"surprise": surprise, "expected": expected_label(logits) - rings}


def _small_error(claim: str, part: str) -> Within:
    return Within(
        claim,
        lambda result, _: np.abs(result[part]).mean(),
        high=2.0,
        found="the mean error on the test shells is {value:.2f} rings",
    )


TESTS = [
    one_run(
        "withstand_outliers",
        1,
        ("l1_loss", "huber_loss"),
        _with_bounded_influence,
        _small_error("L1 learns from targets of which 15% are wrong", "l1"),
        _small_error("Huber's loss does too", "huber"),
    ),
    one_run(
        "reject_outliers",
        2,
        ("tukey_loss", "mad_scale"),
        _with_tukey,
        _small_error("Tukey's loss learns from targets of which 25% are wrong", "tukey"),
        Within(
            "the wrong targets do not drag the predictions along",
            lambda result, _: result["tukey"].mean(),
            low=-0.5,
            high=0.5,
            found="the mean residual is {value:+.2f} rings",
        ),
    ),
    one_run(
        "learn_distributions",
        2,
        ("label_distribution", "kl_loss", "expected_label"),
        _with_distributions,
        Within(
            "the network finds the true ring counts likely",
            lambda result, _: result["surprise"].mean(),
            high=2.45,
            found="the test negative log-likelihood is {value:.2f}",
        ),
        _small_error("the expected label is close to the true one", "expected"),
    ),
]
