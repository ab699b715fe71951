"""The cases of `train_epoch`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim import Optimizer

from trainlab.cases.optimization import batches
from trainlab.cases.optimization.samples import (
    FEATURES,
    close_in,
    close_weights,
    confident_network,
    labelled,
    large_logits,
    network,
    weights,
)
from trainlab.checking import Case, Exercise, Holds, Inputs, call


def _used_network() -> nn.Module:
    model = network()
    for param in model.parameters():
        param.grad = torch.ones_like(param)
    return model


def _one_batch(rng: Generator, dtype: type = np.float32) -> Inputs:
    x, y = labelled(rng, 6)
    return {"x": x.astype(dtype), "y": y, "batch_size": 6}


def _on_a_network(
    build: Callable[[], nn.Module],
    function: Callable[..., Any],
    x: Tensor,
    y: Tensor,
    batch_size: int,
) -> Inputs:
    """The samples are not flat, and the optimiser has a state that must last."""
    model = nn.Sequential(nn.Flatten(1, 2), build()).to(x.dtype)
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.6)
    inputs = {"model": model, "x": x.reshape(-1, 2, FEATURES // 2), "y": y, "optimizer": optimizer}
    losses = [call(function, **inputs, batch_size=batch_size) for _ in range(batches.EPOCHS)]
    return {"weights": weights(model), "mean loss of each epoch": losses}


def _on_a_table(function: Callable[..., Any], logits: Tensor, y: Tensor, batch_size: int) -> Inputs:
    losses = []

    def run(model: nn.Module, x: Tensor, y: Tensor, optimizer: Optimizer) -> None:
        for epoch in range(batches.EPOCHS):
            model.eval().training = epoch > 0  # after the first, only its layers are in eval mode
            inputs = {"model": model, "x": x, "y": y, "optimizer": optimizer}
            losses.append(call(function, **inputs, batch_size=batch_size))

    return {**batches.watch(run, logits, y), "first loss": losses[0]}


def _counts_each_sample_equally(result: Inputs, inputs: Inputs) -> bool:
    """In the first epoch, no step changes the loss of a sample that is still to come."""
    logits, y = inputs["logits"], inputs["y"]
    losses = np.logaddexp.reduce(logits, axis=1) - logits[np.arange(len(y)), y]
    return np.isclose(result["first loss"], losses.mean(), rtol=1e-4)


MEAN_LOSS = "returns the mean loss of a sample"
STEPS = close_weights("gives the right weights after three epochs")
LOSSES = close_in(MEAN_LOSS, "mean loss of each epoch")
TRAINING_MODE = Holds(
    "puts the model and all its layers in training mode",
    lambda result, _: result["training"],
    "the model, or a layer inside it, arrived in eval mode and stayed in it",
)


def _table_case(samples: int, batch_size: int, *rules: Any) -> Case:
    draw = partial(batches.table_inputs, samples=samples, batch_size=batch_size)
    return Case(draw, batches.SIZES, batches.EACH_ONCE, *rules, observe=_on_a_table)


EXERCISE = Exercise(
    "train_epoch",
    points=3,
    returns="number",
    cases=[
        _table_case(7, 3),
        Case(
            partial(batches.equal_samples, samples=7, batch_size=3),
            STEPS,
            LOSSES,
            observe=partial(_on_a_network, network),
        ),
        _table_case(
            125,
            8,
            *batches.SHUFFLING,
            Holds(MEAN_LOSS, _counts_each_sample_equally, "it differs when the samples do"),
            TRAINING_MODE,
        ),
        _table_case(12, 4),
        _table_case(5, 8),
        _table_case(3, 1),
        Case(
            _one_batch,
            close_weights("ignores what `.grad` held before the call"),
            observe=partial(_on_a_network, _used_network),
        ),
        Case(
            _one_batch,
            large_logits("mean loss of each epoch"),
            observe=partial(_on_a_network, confident_network),
        ),
        Case(
            partial(_one_batch, dtype=np.float64),
            close_weights("takes a model and inputs in float64"),
            observe=partial(_on_a_network, network),
        ),
    ],
)
