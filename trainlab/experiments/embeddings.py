"""A classifier that returns its features, and measures of how close each class's features lie."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from trainlab import data
from trainlab.training import adam, evaluate, predict, train

SIX_CLASSES = ("T-shirt", "trouser", "dress", "sandal", "sneaker", "bag")
STEPS = 400


def six_classes(n_train: int = 10_000) -> data.Split[Tensor]:
    """The images of `SIX_CLASSES` in `data.fashion(n_train)`, labelled from 0 to 5."""
    x_train, y_train, x_test, y_test = data.fashion(n_train)
    return data.Split(*_among_six(x_train, y_train), *_among_six(x_test, y_test))


def _among_six(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    kept = torch.tensor([data.FASHION_CLASSES.index(name) for name in SIX_CLASSES])
    rows = torch.isin(y, kept)
    return x[rows], torch.searchsorted(kept, y[rows])


class Embedder(nn.Module):
    """Maps an image to `dim` features. A loss turns them into logits with the bias-free `head`."""

    def __init__(self, dim: int, classes: int, width: int = 64) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(784, width), nn.BatchNorm1d(width), nn.ReLU(), nn.Linear(width, dim)
        )
        self.head = nn.Linear(dim, classes, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.body(x)


class Geometry(NamedTuple):
    """Where an `Embedder` puts some labelled samples. All tensors are on the CPU."""

    features: Tensor
    labels: Tensor
    accuracy: float
    angle: float  # the median angle from a feature to its class's mean, in degrees
    within: float  # the root-mean-square distance from a feature to its class's mean
    between: float  # the root-mean-square distance from a class's mean to the overall mean

    @property
    def ratio(self) -> float:
        """How wide the classes are, relative to how far apart they lie."""
        return self.within / max(self.between, 1e-12)


def geometry(model: nn.Module, x: Tensor, labels: Tensor) -> Geometry:
    """Measure `model` on `x`. Predictions come from the plain logits, and never see `labels`."""
    features = predict(model, x)
    means = torch.empty_like(features)
    for label in labels.unique():
        means[labels == label] = features[labels == label].mean(0)
    angles = F.cosine_similarity(features, means).clamp(-1, 1).acos().rad2deg()
    return Geometry(
        features,
        labels,
        accuracy=evaluate(nn.Sequential(model, model.get_submodule("head")), x, labels),
        angle=float(angles.median()),
        within=_typical_distance(features, means),
        between=_typical_distance(means, features.mean(0)),
    )


def _typical_distance(rows: Tensor, others: Tensor) -> float:
    return float(torch.dist(rows, others)) / len(rows) ** 0.5


@dataclass(frozen=True)
class Task:
    """Data, and a `network()` that returns features and has a `head`."""

    x: Tensor
    y: Tensor
    x_val: Tensor
    y_val: Tensor
    network: Callable[[], nn.Module]
    batch_size: int = 128

    def fit(self, model: nn.Module, loss: Callable[[Tensor, Tensor], Tensor]) -> Geometry:
        """Train with `loss(features, labels)`, and measure the validation images' features."""
        fit = partial(train, steps=STEPS, lr=0.01, optimizer=adam, decay=True)
        fit(model, self.x, self.y, loss=loss, batch_size=self.batch_size)
        return geometry(model, self.x_val, self.y_val)

    def baseline(self) -> Geometry:
        """The same for a new network and plain cross-entropy."""
        model = self.network()
        head = model.get_submodule("head")
        return self.fit(model, lambda features, labels: F.cross_entropy(head(features), labels))


def clothes_in_2d() -> Task:
    """Six classes of Fashion-MNIST and two features, which can be plotted."""
    x, y, x_val, y_val, _, _ = data.fashion_splits()
    return Task(*_among_six(x, y), *_among_six(x_val, y_val), partial(Embedder, 2, 6))


def clothes_in_16d() -> Task:
    """All ten classes of Fashion-MNIST and 16 features."""
    return Task(*data.fashion_splits()[:4], partial(Embedder, 16, 10))


def annealed(start: float, end: float) -> Iterator[float]:
    """A value for each step. It goes from `start` to `end` by equal factors in the first 60%."""
    for step in range(STEPS):
        progress = min(step / (0.6 * STEPS), 1)
        yield start ** (1 - progress) * end**progress
