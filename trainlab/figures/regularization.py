"""Measuring and drawing for 06_regularization."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy

import numpy as np
import torch
import torch.nn.functional as F
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from torch import Tensor, nn

from trainlab import plots
from trainlab.experiments.overfitting import NoisyFashion
from trainlab.experiments.residual import blocks
from trainlab.figures import panels
from trainlab.training import evaluate, on_device, predict

Models = Sequence[nn.Module]
Measure = Callable[[nn.Module], float]
Damage = Callable[[nn.Module, float], None]  # removes a share of a model's parts, in place

MASKS = [1, 2, 3, 5, 10, 20, 50]  # the sizes of the ensembles


class History:
    """What a model scores after each epoch. Pass `record` to `train` as `after_step`."""

    def __init__(self, task: NoisyFashion, model: nn.Module, steps_per_epoch: int) -> None:
        self.task, self.model, self.steps_per_epoch = task, model, steps_per_epoch
        self.train_loss: list[float] = []
        self.val_loss: list[float] = []
        self.fitted: list[float] = []
        self.memorised: list[float] = []
        self.accuracy: list[float] = []

    def record(self, step: int) -> None:
        if (step + 1) % self.steps_per_epoch:
            return
        task, model = self.task, self.model
        self.train_loss.append(_loss(model, task.x, task.y))
        self.val_loss.append(_loss(model, task.x_val, task.y_val))
        self.fitted.append(evaluate(model, task.x[~task.wrong], task.y[~task.wrong]))
        self.memorised.append(task.memorised(model))
        self.accuracy.append(task.val_accuracy(model))


def learning_curves(histories: Sequence[History], alt: str) -> None:
    fig, (left, right) = plots.figure(2)
    losses = {
        "training": [h.train_loss for h in histories],
        "validation": [h.val_loss for h in histories],
    }
    plots.curves(left, losses, xlabel="epoch", ylabel="cross-entropy")
    scores = {
        "right training labels": [h.fitted for h in histories],
        "wrong training labels": [h.memorised for h in histories],
        "validation labels": [h.accuracy for h in histories],
    }
    plots.curves(right, scores, xlabel="epoch", ylabel="share that the network predicts")
    _percent(right)
    plots.show(fig, alt)


def stopping(histories: Sequence[History], kept: Mapping[int, Sequence[int]], alt: str) -> None:
    """What early stopping gains and costs. `kept` has each history's best epoch, by patience."""
    total = len(histories[0].accuracy)
    scores = {"never stop": [history.accuracy[-1] for history in histories]}
    spent = {"never stop": [total] * len(histories)}
    for patience, epochs in kept.items():
        name = f"patience {patience}"
        scores[name] = [h.accuracy[epoch] for h, epoch in zip(histories, epochs, strict=True)]
        spent[name] = [min(epoch + 1 + patience, total) for epoch in epochs]
    fig, (left, right) = panels.bar_axes(2, len(scores))
    plots.bars(left, scores, "{:.0%}", xlabel="validation accuracy")
    plots.bars(right, spent, "{:.0f}", xlabel="epochs trained")
    plots.show(fig, alt)


def scoreboard(task: NoisyFashion, groups: Mapping[str, Models], alt: str) -> None:
    """Validation accuracy beside the share of wrong labels learnt, with a dot for each model."""
    results = {
        "validation accuracy": _measured(groups, task.val_accuracy),
        "wrong labels memorised": _measured(groups, task.memorised),
    }
    panels.shares(results, alt)


def generalisation(task: NoisyFashion, groups: Mapping[str, Models], alt: str) -> None:
    """Training accuracy, validation accuracy and validation loss, with a dot for each model."""
    fig, (left, middle, right) = panels.bar_axes(3, len(groups))
    training = _measured(groups, lambda model: evaluate(model, task.x, task.y))
    validation = _measured(groups, task.val_accuracy)
    losses = _measured(groups, lambda model: _loss(model, task.x_val, task.y_val))
    plots.bars(left, training, "{:.0%}", xlabel="training accuracy", xlim=(0, 1.18))
    plots.bars(middle, validation, "{:.0%}", xlabel="validation accuracy", xlim=(0, 1.18))
    plots.bars(right, losses, "{:.2f}", xlabel="validation loss")
    plots.show(fig, alt)


def silence_units(model: nn.Module, share: float) -> None:
    for layer in _linears(model)[1:]:
        layer.weight.data *= F.dropout(torch.ones_like(layer.weight[0]), share)


def cut_weights(model: nn.Module, share: float) -> None:
    for layer in _linears(model)[:-1]:
        layer.weight.data = F.dropout(layer.weight.data, share)


def delete_blocks(model: nn.Module, share: float) -> None:
    found = blocks(model)
    for index in torch.randperm(len(found))[: round(share * len(found))]:
        found[index].second.weight.data.zero_()
        found[index].second.bias.data.zero_()


DAMAGES: dict[str, tuple[Damage, Sequence[float]]] = {
    "hidden units": (silence_units, [0, 0.2, 0.4, 0.6, 0.8]),
    "weights": (cut_weights, [0, 0.2, 0.4, 0.6, 0.8]),  # for notebooks of the first edition
    "blocks": (delete_blocks, [0, 1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6]),
}


def sub_networks(task: NoisyFashion, groups: Mapping[str, Models], remove: str, alt: str) -> None:
    """Each group's accuracy as random parts are removed, and the last group's as an ensemble.

    `remove` is a key of `DAMAGES`.
    """
    damage, shares = DAMAGES[remove]
    fig, (left, right) = plots.figure(2)
    damaged = {
        name: [[_damaged(task, model, damage, share) for share in shares] for model in models]
        for name, models in groups.items()
    }
    plots.curves(left, damaged, x=shares, xlabel=f"{remove} removed", ylabel="validation accuracy")
    left.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    left.set_title("Parts removed after training")

    name, noisy = list(groups.items())[-1]
    right.set_prop_cycle(color=[plots.COLORS[2], plots.COLORS[len(groups) - 1]])
    votes = {
        "random masks, averaged": [_averaged(task, model) for model in noisy],
        "eval mode: one pass, no mask": [
            [task.val_accuracy(model)] * len(MASKS) for model in noisy
        ],
    }
    plots.curves(right, votes, x=MASKS, xscale="log", xlabel="masks", ylabel="validation accuracy")
    right.set_xticks(MASKS, map(str, MASKS))
    right.set_title(f"The ensemble: {name}")
    low, high = right.get_ylim()
    right.set_ylim(low - 0.2 * (high - low), high)  # room for the legend
    right.legend(loc="lower right")
    _percent(left, right)
    plots.show(fig, alt)


def shrinkage(noise: Tensor, yours: Tensor, lr: float, weight_decay: float) -> Figure:
    """What 200 steps leave of weights of 1, whose gradients are ±`noise` in turn."""

    def left_by(optimizer: Callable[..., torch.optim.Optimizer]) -> Tensor:
        weight = torch.ones_like(noise, requires_grad=True)
        update = optimizer([weight], lr=lr, weight_decay=weight_decay)
        for step in range(200):
            weight.grad = (-1) ** step * noise
            update.step()
        return weight.detach()

    fig, ax = plots.figure()
    ax.plot(noise, yours, "ko", markersize=4, label="SGD + L2 (yours)")
    lines = {"Adam + L2": left_by(torch.optim.Adam), "AdamW": left_by(torch.optim.AdamW)}
    plots.curves(ax, lines, x=noise, xscale="log", xlabel="gradient size")
    ax.set_ylabel("weight at step 200")
    return fig


def clouds(draws: Mapping[str, Tensor], centre: Tensor, alt: str) -> None:
    """Many draws of two units' outputs, with a cross where they are without noise."""
    fig, axes = plots.figure(len(draws), size=(4.2, 3.6), sharex=True, sharey=True)
    for ax, color, (name, points) in zip(axes, plots.COLORS, draws.items(), strict=False):
        spread, correlation = points.std(0).mean(), np.corrcoef(points.numpy().T)[0, 1]
        ax.plot(*points.T, ".", color=color, alpha=0.35, markersize=4)
        ax.plot(*centre.flatten(), "k+", markersize=14)
        title = f"{name}\nstd {spread:.1f}, correlation {correlation:z.2f}"
        ax.set(title=title, xlabel="first unit", ylabel="second unit")
    plots.show(fig, alt)


def routes(taken: Tensor) -> Figure:
    """`taken` is (samples, blocks), and True where a sample went through the block's branch."""
    depths, count = taken.sum(1), taken.shape[1]
    fig, (left, right) = plots.figure(2)
    left.imshow(taken[:20], cmap="Blues", vmin=0, vmax=1.3, extent=(0.5, count + 0.5, 20.5, 0.5))
    left.set(xlabel="block", ylabel="sample", title="White: skipped", aspect="auto")
    left.set_yticks([1, 10, 20])
    left.grid(False)
    right.bar(range(count + 1), depths.bincount(minlength=count + 1) / len(depths))
    title = f"Mean depth {depths.float().mean():.0f} of {count}"
    right.set(xlabel="branches taken", ylabel="share of samples", title=title)
    _percent(right)
    return fig


def _measured(groups: Mapping[str, Models], measure: Measure) -> dict[str, list[float]]:
    return {name: [measure(model) for model in models] for name, models in groups.items()}


def _loss(model: nn.Module, x: Tensor, y: Tensor) -> float:
    return F.cross_entropy(predict(model, x), y).item()


def _linears(model: nn.Module) -> list[nn.Linear]:
    return [module for module in model.modules() if isinstance(module, nn.Linear)]


def _damaged(task: NoisyFashion, model: nn.Module, damage: Damage, share: float) -> float:
    scores = []
    for _ in range(4 if share else 1):
        copy = deepcopy(model)
        damage(copy, share)
        scores.append(task.val_accuracy(copy))
    return float(np.mean(scores))


@torch.no_grad()
def _averaged(task: NoisyFashion, model: nn.Module) -> list[float]:
    """The accuracy of the mean prediction of the first few masks, for each count in `MASKS`."""
    x, noisy = on_device(task.x_val), deepcopy(model).train()
    totals = torch.stack([noisy(x).softmax(1).cpu() for _ in range(MASKS[-1])]).cumsum(0)
    return [(totals[count - 1].argmax(1) == task.y_val).float().mean().item() for count in MASKS]


def _percent(*axes: Axes) -> None:
    for ax in axes:
        ax.yaxis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")
