"""The training tests of 06_regularization.

Each trains on 300 small pictures, 30% of them wrongly labelled. With no regulariser, these
networks repeat nearly every wrong label and get under 60% of the test pictures right.
"""

from collections.abc import Callable
from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from trainlab.checking import TrainingTest, Within
from trainlab.experiments.noisy_layers import DropConnect, Dropout, Function, skippable_mlp
from trainlab.experiments.overfitting import noisy_fashion
from trainlab.models import mlp
from trainlab.runs.declaring import accuracy, one_run
from trainlab.training import adam, stepping_with, train

SIDE = 7
WIDTHS = [SIDE**2, 64, 64, 10]

Scores = dict[str, float]


def _scores(model: nn.Module, **options: Any) -> Scores:
    task = noisy_fashion(300, SIDE, wrong=0.3)
    settings: dict[str, Any] = {"steps": 250, "lr": 0.02, "optimizer": adam, **options}
    train(model, task.x, task.y, batch_size=None, decay=True, **settings)
    return {"accuracy": task.accuracy(model), "memorised": task.memorised(model)}


def _with_penalty(l2_penalty: Function) -> Scores:
    model = mlp(WIDTHS)
    weights = [param for param in model.parameters() if param.ndim > 1]

    def loss(logits: Tensor, labels: Tensor) -> Tensor:
        return F.cross_entropy(logits, labels) + l2_penalty(list(weights), 0.015)

    return _scores(model, loss=loss)


def _with_decay(weight_decay_step: Function) -> Scores:
    def step(params: list[Tensor], lr: float) -> None:
        for param in params:
            strength = 0.015 if param.ndim > 1 else 0.0
            param.data.copy_(weight_decay_step(param.detach(), param.grad, lr, strength).detach())

    return _scores(mlp(WIDTHS), steps=600, lr=0.4, optimizer=stepping_with(step))


def _with_dropout(dropout: Function) -> Scores:
    return _scores(mlp(WIDTHS, lambda: nn.Sequential(nn.ReLU(), Dropout(dropout, 0.55))))


def _with_drop_connect(drop_connect: Function) -> Scores:
    model = mlp(WIDTHS)
    for index in (0, 2):
        model[index] = DropConnect(drop_connect, model[index], 0.4)
    return _scores(model)


def _with_stochastic_depth(stochastic_depth: Function) -> Scores:
    return _scores(skippable_mlp(stochastic_depth, SIDE**2, 32, 10, [0.8] * 3), steps=120)


def _resists(
    name: str, needs: str, run: Callable[..., Scores], right: float, memorised: float
) -> TrainingTest:
    """A test that needs an accuracy of at least `right`, and at most `memorised` wrong labels."""
    return one_run(
        f"{name}_resists_wrong_labels",
        1,
        (needs,),
        run,
        accuracy("the network learns the real classes", right, key="accuracy"),
        Within(
            "it does not memorise the wrong labels",
            lambda scores, _: scores["memorised"],
            high=memorised,
            found="it repeats {value:.1%} of them",
        ),
    )


TESTS = [
    _resists("penalty", "l2_penalty", _with_penalty, right=0.62, memorised=0.55),
    _resists("decay", "weight_decay_step", _with_decay, right=0.62, memorised=0.55),
    _resists("dropout", "dropout", _with_dropout, right=0.56, memorised=0.70),
    _resists("drop_connect", "drop_connect", _with_drop_connect, right=0.61, memorised=0.50),
    _resists(
        "stochastic_depth", "stochastic_depth", _with_stochastic_depth, right=0.58, memorised=0.75
    ),
]
