"""The training tests of 01_preprocessing."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import nn

from trainlab import data
from trainlab.checking import Inputs, Within
from trainlab.models import mlp
from trainlab.runs.declaring import accuracy, one_run
from trainlab.training import evaluate, plain_sgd, train

IMAGES = 1000
SHELLS, SIZES = 1000, 7  # rows and columns of the abalone table


def _classify_wine(standardize: Callable[..., Any]) -> float:
    x_train, y_train, x_test, y_test = data.wine().split()
    model, inputs = mlp([13, 32, 3]), standardize(x_train.copy(), x_train.copy())
    train(model, inputs, y_train, steps=100, lr=0.3, batch_size=None, optimizer=plain_sgd)
    crates = [standardize(x_train.copy(), x_test[y_test == cultivar]) for cultivar in range(3)]
    return evaluate(model, np.concatenate(crates), np.sort(y_test))


def _classify_pixels(center_images: Callable[..., Any]) -> float:
    x_train, y_train, x_test, y_test = data.fashion_pixels(IMAGES)
    centred = center_images(x_train, np.concatenate([x_train, x_test[:IMAGES]]), False)
    inputs = centred.reshape(2 * IMAGES, -1) / (255 * data.FASHION_STD)
    model = mlp([784, 32, 10])
    train(model, inputs[:IMAGES], y_train, steps=120, lr=0.05, decay=True)
    return evaluate(model, inputs[IMAGES:], y_test[:IMAGES])


def _shells() -> tuple[np.ndarray, np.ndarray]:
    table = data.abalone()
    return table.x[:SHELLS, :SIZES], table.y[:SHELLS, None].astype(float)


def _regress_rings(whiten: Callable[..., Any]) -> float:
    sizes, rings = _shells()
    losses = train(
        nn.Linear(SIZES, 1),
        whiten(sizes.copy(), sizes),
        rings,
        steps=11,  # a loss is taken before its step, so the last follows ten of them
        lr=0.4,
        batch_size=None,
        loss=F.mse_loss,
        optimizer=plain_sgd,
    )
    return float(losses[-1])


def _excess_over_least_squares(loss: np.ndarray, _: Inputs) -> float:
    sizes, rings = _shells()
    squared_error = np.linalg.lstsq(np.column_stack([sizes, np.ones(SHELLS)]), rings, None)[1]
    return abs(float(loss) / (squared_error.item() / SHELLS) - 1)


TESTS = [
    one_run(
        "train_on_wine",
        2,
        ("standardize",),
        _classify_wine,
        accuracy("the network tells the wines apart", 0.85, samples="wines"),
    ),
    one_run(
        "train_on_pixels",
        1,
        ("center_images",),
        _classify_pixels,
        accuracy("the network learns from pixels", 0.70),
    ),
    one_run(
        "descend_in_ten_steps",
        2,
        ("whiten",),
        _regress_rings,
        Within(
            "gradient descent reaches the least-squares fit",
            _excess_over_least_squares,
            high=0.001,
            found="the loss is {value:.3%} from the least possible",
        ),
    ),
]
