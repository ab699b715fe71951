"""The training tests of 03_initialization."""

from collections.abc import Callable
from typing import Any

import numpy as np
from torch import Tensor, nn

from trainlab import data
from trainlab.checking import Within
from trainlab.experiments.negatives import fashion_with_negatives
from trainlab.experiments.probes import probe, rms
from trainlab.experiments.residual import blocks, residual_mlp
from trainlab.models import mlp
from trainlab.runs.declaring import accuracy, one_run
from trainlab.training import evaluate, train

Function = Callable[..., Any]
IMAGES = 2000


def _score(model: nn.Module, split: data.Split[Tensor], steps: int) -> float:
    train(model, split.x_train, split.y_train, steps=steps, lr=0.01, batch_size=64, decay=True)
    return evaluate(model, split.x_test[:1000], split.y_test[:1000])


def _deep_relu(he_normal: Function, fans: Function) -> dict[str, Any]:
    def network(depth: int) -> nn.Module:
        model = mlp([784, *[64] * (depth - 1), 10])
        for weight in (parameter for parameter in model.parameters() if parameter.ndim == 2):
            shape = tuple(weight.shape)
            weight.detach().copy_(he_normal(shape, int(fans(shape)[0])))
        return model

    split = data.fashion(IMAGES)
    signal = rms(probe(network(30), split.x_train[:128]).outputs)[-2]
    return {"signal": signal, "score": _score(network(12), split, steps=120)}


def _residual(init_residual_block: Function) -> dict[str, Any]:
    model = residual_mlp(784, 32, 16, 10)
    for block in blocks(model):
        init_residual_block(block.first, block.second)
    return {"score": _score(model, fashion_with_negatives(IMAGES), steps=120)}


def _rescued(lsuv_init: Function) -> dict[str, Any]:
    model, split = mlp([784, *[48] * 9, 10]), data.fashion(IMAGES)
    for weight in (parameter for parameter in model.parameters() if parameter.ndim == 2):
        nn.init.normal_(weight, std=0.01)
    lsuv_init(model, split.x_train[:256].clone())
    return {"score": _score(model, split, steps=120)}


def _transferred(load_pretrained: Function) -> dict[str, Any]:
    x_train, y_train, x_test, y_test = split = data.fashion(IMAGES)
    source, model = mlp([784, 48, 16, 10]), mlp([784, 48, 16, 5])
    _score(source, split, steps=300)
    load_pretrained(model, source.cpu().state_dict(), "4")
    model[:-1].requires_grad_(False)
    known, held_out = y_train < 5, y_test < 5
    garments = data.Split(x_train[known], y_train[known], x_test[held_out], y_test[held_out])
    return {"score": _score(model, garments, steps=200)}


TESTS = [
    one_run(
        "train_a_deep_relu_net",
        2,
        ("he_normal", "fans"),
        _deep_relu,
        Within(
            "the signal survives 30 layers",
            lambda result, _: np.log10(result["signal"]),
            low=-2,
            high=2,
            found="log10 of the last hidden layer's root mean square is {value:.1f}",
        ),
        accuracy("a network of 12 layers learns", 0.5, key="score"),
    ),
    one_run(
        "train_a_residual_net",
        2,
        ("init_residual_block",),
        _residual,
        accuracy("16 blocks learn what no linear classifier can", 0.55, key="score"),
    ),
    one_run(
        "rescue_a_bad_start",
        1,
        ("lsuv_init",),
        _rescued,
        accuracy("ten layers that began with std 0.01 learn", 0.5, key="score"),
    ),
    one_run(
        "reuse_a_trained_body",
        1,
        ("load_pretrained",),
        _transferred,
        accuracy("a new head learns from the frozen body", 0.68, key="score"),
    ),
]
