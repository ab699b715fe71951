"""The training tests of 07_batchnorm_and_augmentation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from trainlab import data
from trainlab.experiments.norm_layers import BatchNorm, with_backward
from trainlab.experiments.sigmoids import sigmoid_network
from trainlab.models import mlp
from trainlab.runs.declaring import accuracy, one_run
from trainlab.training import evaluate, plain_sgd, train

Function = Callable[..., Any]


def _rescue(batch_norm: Function) -> float:
    """Train sigmoids from weights too small to learn alone, and score each class on its own."""
    x_train, y_train, x_test, y_test = data.fashion(2000)
    model = sigmoid_network(partial(BatchNorm, function=batch_norm), width=48)
    train(
        model, x_train, y_train, steps=200, lr=0.4, batch_size=60, optimizer=plain_sgd, decay=True
    )
    classes = [y_test == label for label in range(10)]
    return sum(evaluate(model, x_test[rows], y_test[rows]) for rows in classes) / len(classes)


def _rescue_by_hand(batch_norm_backward: Function) -> float:
    return _rescue(with_backward(batch_norm_backward))


def _score_on_moved_images(random_flip: Function, random_crop: Function) -> float:
    x_train, y_train, x_test, y_test = map(torch.from_numpy, data.fashion_pixels(1000))

    def augment(images: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        return random_crop(random_flip(images), 2), labels

    model = nn.Sequential(nn.Flatten(), mlp([784, 64, 10]))
    fit = partial(train, steps=200, lr=0.05, batch_size=64, decay=True, augment=augment)
    fit(model, x_train / 255, y_train)
    mirrored = x_test.flip(3) / 255
    moved = [F.pad(mirrored, (shift, -shift)) for shift in (-2, 2)]
    return min(evaluate(model, images, y_test) for images in moved)


TESTS = [
    one_run(
        "batch_norm_rescues_sigmoids",
        2,
        ("batch_norm",),
        _rescue,
        accuracy("the sigmoid network learns, and works on batches of one class", 0.60),
    ),
    one_run(
        "train_with_your_backward",
        2,
        ("batch_norm_backward",),
        _rescue_by_hand,
        accuracy("the sigmoid network learns from your gradients", 0.60),
    ),
    one_run(
        "augmentation_teaches_invariance",
        2,
        ("random_flip", "random_crop"),
        _score_on_moved_images,
        accuracy("the network knows clothes that are mirrored and moved by two pixels", 0.60),
    ),
]
