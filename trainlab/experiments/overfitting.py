"""A problem that is easy to overfit: a few small images, some of them wrongly labelled."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from trainlab import data
from trainlab.training import evaluate, train


@dataclass(frozen=True)
class NoisyFashion:
    """Flattened images. Only the training set has wrong labels."""

    x: Tensor
    y: Tensor
    wrong: Tensor  # True where `y` is not the image's real class
    x_test: Tensor
    y_test: Tensor
    side: int

    @cached_property
    def x_val(self) -> Tensor:  # made on first use, since graded tests need none
        return _shrunk(data.fashion_splits(0, flat=False).x_val, self.side)

    @cached_property
    def y_val(self) -> Tensor:
        return data.fashion_splits(0).y_val

    def fit(self, model: nn.Module, **changes: Any) -> nn.Module:
        """`model`, trained for 700 steps on batches of 100. `changes` go to `train`."""
        settings = {"steps": 700, "lr": 0.06, "batch_size": 100, "decay": True, **changes}
        train(model, self.x, self.y, **settings)
        return model

    def val_accuracy(self, model: nn.Module) -> float:
        """The share of the validation images that `model` gets right."""
        return evaluate(model, self.x_val, self.y_val)

    def accuracy(self, model: nn.Module) -> float:
        """The share of the test images that `model` gets right: the final score."""
        return evaluate(model, self.x_test, self.y_test)

    def memorised(self, model: nn.Module) -> float:
        """The share of the wrong training labels that `model` repeats."""
        return evaluate(model, self.x[self.wrong], self.y[self.wrong])

    def scores(self, model: nn.Module) -> dict[str, float]:
        return {
            "validation accuracy": self.val_accuracy(model),
            "wrong labels memorised": self.memorised(model),
        }


def noisy_fashion(n: int, side: int, wrong: float) -> NoisyFashion:
    """`n` training images, shrunk to `side` pixels square. A share `wrong` is mislabelled."""
    images, labels, test_images, y_test = data.fashion(n, flat=False)
    y = data.with_wrong_labels(labels, wrong)
    x, x_test = _shrunk(images, side), _shrunk(test_images, side)
    return NoisyFashion(x, y, y != labels, x_test, y_test, side)


def _shrunk(images: Tensor, side: int) -> Tensor:
    return F.adaptive_avg_pool2d(images, side).flatten(1)
