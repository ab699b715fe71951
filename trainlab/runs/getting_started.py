"""The training test of 00_getting_started."""

from collections.abc import Callable
from typing import Any

from trainlab import data
from trainlab.checking import Within
from trainlab.models import mlp
from trainlab.runs.declaring import one_run
from trainlab.training import predict, stepping_with, train


def _train_and_score(sgd_step: Callable[..., Any], accuracy: Callable[..., Any]) -> float:
    x_train, y_train, x_test, y_test = data.fashion(2000)
    model = mlp([784, 32, 10])
    train(model, x_train, y_train, steps=150, lr=0.1, decay=True, optimizer=stepping_with(sgd_step))
    return float(accuracy(predict(model, x_test), y_test))


TESTS = [
    one_run(
        "train_with_your_step",
        2,
        ("sgd_step", "accuracy"),
        _train_and_score,
        Within(
            "the network learns to tell clothes apart",
            lambda score, _: score,
            low=0.70,
            high=1.0,
            found="{value:.1%} of the test images are right",
        ),
    )
]
