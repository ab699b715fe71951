"""The training tests of 04_classification_losses."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from trainlab import data
from trainlab.checking import Within
from trainlab.experiments.embeddings import Embedder, geometry, six_classes
from trainlab.hardware import device
from trainlab.models import mlp
from trainlab.runs.declaring import accuracy, one_run
from trainlab.training import adam, evaluate, train

Function = Callable[..., Any]
Results = dict[str, float]

BATCH = 64
EMBEDDING_STEPS = 200


def _learn_by_hand(cross_entropy: Function, cross_entropy_grad: Function) -> Results:
    x_train, y_train, x_test, y_test = data.fashion(2000)
    model, values = mlp([784, 32, 10]), []

    def loss(logits: Tensor, labels: Tensor) -> Tensor:
        values.append(float(cross_entropy(logits.detach(), labels)))
        return (logits * cross_entropy_grad(logits.detach(), labels)).sum()

    train(model, x_train, y_train, steps=150, lr=0.02, batch_size=BATCH, loss=loss, decay=True)
    return {"accuracy": evaluate(model, x_test, y_test), "loss": float(np.mean(values[-30:]))}


def _learn_from_wrong_labels(ramp_loss: Function) -> Results:
    x_train, y_train, x_test, y_test = data.fashion(1000)
    noisy = data.with_wrong_labels(y_train, 0.4)
    wrong, model = noisy != y_train, mlp([784, 64, 10])
    train(model, x_train, noisy, steps=100, lr=0.02, decay=True)
    train(model, x_train, noisy, steps=250, lr=0.02, batch_size=BATCH, loss=ramp_loss, decay=True)
    return {
        "accuracy": evaluate(model, x_test, y_test),
        "memorised": evaluate(model, x_train[wrong], noisy[wrong]),
    }


def _embed(model: Embedder, loss: Callable[[Tensor, Tensor], Tensor]) -> Results:
    x_train, y_train, x_test, y_test = six_classes(4000)
    settings: dict[str, Any] = {"lr": 0.01, "batch_size": BATCH, "optimizer": adam, "decay": True}
    train(model, x_train, y_train, steps=EMBEDDING_STEPS, loss=loss, **settings)
    found = geometry(model, x_test, y_test)
    return {name: getattr(found, name) for name in ("accuracy", "angle", "within", "ratio")}


def _embed_with_margin(angular_margin: Function, large_margin_loss: Function) -> Results:
    model = Embedder(16, 6, width=32)
    blends = iter(np.geomspace(100, 0.01, EMBEDDING_STEPS).clip(min=1).tolist())

    def psi(cosines: Tensor) -> Tensor:
        return angular_margin(cosines.clamp(-1, 1), 4)

    return _embed(model, lambda x, y: large_margin_loss(x, model.head.weight, y, psi, next(blends)))


def _embed_with_centers(center_loss: Function, update_centers: Function) -> Results:
    model, centers = Embedder(16, 6, width=32), torch.zeros(6, 16, device=device())

    def loss(features: Tensor, labels: Tensor) -> Tensor:
        nonlocal centers
        penalty = center_loss(features, labels, centers)
        centers = update_centers(centers, features.detach(), labels, 0.5)
        return F.cross_entropy(model.head(features), labels) + 0.3 * penalty

    return _embed(model, loss)


def _measure(name: str, claim: str, found: str, **bounds: Any) -> Within:
    return Within(claim, lambda results, _: results[name], found=found, **bounds)


TESTS = [
    one_run(
        "train_with_your_gradient",
        1,
        ("cross_entropy", "cross_entropy_grad"),
        _learn_by_hand,
        accuracy("the network learns to tell clothes apart", 0.72, key="accuracy"),
        _measure(
            "loss",
            "the loss falls well below that of a guess",
            "it ends at {value:.2f}",
            low=0.1,
            high=0.8,
        ),
    ),
    one_run(
        "survive_wrong_labels",
        2,
        ("ramp_loss",),
        _learn_from_wrong_labels,
        accuracy("the network learns although 40% of its labels are wrong", 0.55, key="accuracy"),
        _measure(
            "memorised",
            "it learns few of the wrong labels",
            "it repeats {value:.1%} of them",
            high=0.25,
        ),
    ),
    one_run(
        "narrow_the_angles",
        2,
        ("angular_margin", "large_margin_loss"),
        _embed_with_margin,
        accuracy("the network still tells the classes apart", 0.85, key="accuracy"),
        _measure(
            "angle",
            "each class keeps to a narrow cone",
            "the median angle is {value:.1f}°",
            high=11.0,
        ),
    ),
    one_run(
        "tighten_the_classes",
        2,
        ("center_loss", "update_centers"),
        _embed_with_centers,
        accuracy("the network still tells the classes apart", 0.85, key="accuracy"),
        _measure(
            "within",
            "each class gathers around its mean",
            "the distance within classes is {value:.2f}",
            high=1.5,
        ),
        _measure(
            "ratio",
            "the classes shrink by more than the gaps between them",
            "the distance within classes is {value:.3f} of that between them",
            high=0.41,
        ),
    ),
]
