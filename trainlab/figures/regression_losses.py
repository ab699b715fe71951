"""Measuring and drawing for 05_regression_losses. Everything here runs on the CPU."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor

from trainlab import plots
from trainlab.figures.panels import one_legend

Loss = Callable[[Tensor, Tensor], Tensor]

TABLE_STEP, TABLE_END = 0.01, 15.0  # of the residuals whose weights `best_constants` looks up


def influence(loss: Loss, residuals: Tensor) -> Tensor:
    """The influence ψ(r) of each of the residuals (N,), by autograd."""
    pred = residuals.detach().unsqueeze(1).requires_grad_()
    (gradient,) = torch.autograd.grad(loss(pred, torch.zeros_like(pred)), pred)
    return gradient[:, 0] * len(residuals)


def efficiency(loss: Loss) -> float:
    """(E ψ')² / E ψ² under standard normal noise, where E ψ'(u) = E u ψ(u)."""
    u = torch.linspace(-8, 8, 1600, dtype=torch.float64)
    chance, psi = (-u.square() / 2).softmax(0), influence(loss, u)
    return float((chance @ (u * psi)) ** 2 / (chance @ psi.square()))


def best_constants(loss: Loss, samples: Tensor) -> Tensor:
    """For each row, the constant that minimises `loss`, by reweighting from the median.

    The weights are looked up in a table, so the time does not depend on how `loss` is written.
    """
    sizes = torch.arange(TABLE_STEP / 2, TABLE_END, TABLE_STEP)
    table = influence(loss, sizes) / sizes
    centres = samples.median(1, keepdim=True).values
    for _ in range(10):
        places = (samples - centres).abs_().div_(TABLE_STEP).clamp_(max=len(table) - 1)
        weights = table.take(places.long())
        centres = (weights * samples).sum(1, keepdim=True) / weights.sum(1, keepdim=True)
    return centres[:, 0]


def fit_line(loss: Loss, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """(intercept, slope) by reweighted least squares, and the weight of each point, at most 1.

    `loss` is called with the residuals and a target of zero.
    """
    design = torch.stack([torch.ones_like(x), x], dim=1)
    weights = torch.ones_like(y)
    for _ in range(100):
        line = torch.linalg.solve(design.T * weights @ design, design.T * weights @ y)
        residuals = design @ line - y
        residuals[residuals.abs() < 1e-6] = 1e-6  # L1's weight is 1/|r|
        weights = influence(loss, residuals) / residuals
    return line, weights / weights.max()


def guesses(predictions: Mapping[str, Tensor], truth: Tensor) -> Figure:
    """A panel of predicted against true rings for each entry."""
    fig, axes = plots.figure(len(predictions), sharey=True)
    for ax, (name, predicted) in zip(axes, predictions.items(), strict=True):
        ax.plot(truth, predicted, ".", alpha=0.25)
        ax.axline((5, 5), slope=1, color="black", linewidth=1)
        error = torch.dist(predicted, truth, 1) / len(truth)
        ax.set(xlabel="true rings", title=f"{name}: mean error {error:.1f} rings")
    axes[0].set_ylabel("predicted rings")
    return fig


def shapes(losses: Mapping[str, Loss], reach: float) -> tuple[Figure, list[Axes]]:
    """Each loss, its influence and its weight, for residuals up to ±reach."""
    r = torch.linspace(-reach, reach, 300)
    zero = torch.zeros(1, 1)
    influences = {name: influence(loss, r) for name, loss in losses.items()}
    values = {name: [loss(v, zero) for v in r.view(-1, 1, 1)] for name, loss in losses.items()}
    weights = {name: psi / r for name, psi in influences.items()}

    fig, axes = plots.figure(3, size=(3.2, 3.2))
    plots.curves(axes[0], values, r, title="loss ρ(r)", ylim=(0, reach))
    plots.curves(axes[1], influences, r, title="influence ψ(r)", ylim=(-3, 3))
    plots.curves(axes[2], weights, r, title="weight ψ(r) / r", ylim=(-0.1, 2.5))
    for ax in axes:
        ax.set_xlabel("residual r")
    one_legend(fig)
    return fig, list(axes)


def cutoffs(tukey_loss: Callable[..., Tensor], values: Sequence[float]) -> Figure:
    """For each cut-off, how well the loss finds the centre of normal values, clean or not."""
    torch.manual_seed(0)
    clean = torch.randn(10_000, 100)
    dirty = clean + 6 * (torch.arange(100) < 10)
    losses = [partial(tukey_loss, scale=1.0, c=c) for c in values]
    simulated = [clean.mean(1).var() / best_constants(loss, clean).var() for loss in losses]
    errors = [best_constants(loss, dirty).abs().mean() for loss in losses]

    fig, (left, right) = plots.figure(2)
    left.plot(values, simulated, "ko", label="simulation")
    theory = {"formula": [efficiency(loss) for loss in losses]}
    plots.curves(left, theory, x=values, title="clean", ylabel="efficiency")
    plots.curves(right, {"": errors}, x=values, title="10% outliers", ylabel="mean error")
    for ax in (left, right):
        ax.axvline(4.6851, color="black", linestyle=":", linewidth=1)
        ax.set_xlabel("cut-off c")
    left.legend(loc="lower right")
    return fig


def target_bars(q: Tensor) -> Figure:
    """One label distribution (K,), with its mean."""
    fig, ax = plots.figure(size=(6, 2.8))
    ax.bar(range(len(q)), q)
    mean = torch.dot(q, torch.arange(len(q)).to(q))
    ax.set(title=f"The mean is {mean:.2f}", xlabel="class k", ylabel="target q")
    return fig


def landscape(losses: Mapping[str, Loss], targets: Tensor) -> Figure:
    """Each loss against one constant guess for the targets (N, 1), with its lowest point marked."""
    constants = torch.linspace(0, 50, 201)
    fig, ax = plots.figure(size=(7, 3.3))
    for name, loss in losses.items():
        values = torch.stack([loss(guess.expand_as(targets), targets) for guess in constants])
        (line,) = ax.plot(constants, values / values.max(), label=name)
        ax.plot(constants[values.argmin()], values.min() / values.max(), "o", c=line.get_color())
    ax.plot(targets, torch.zeros_like(targets), "k|", markersize=10, label="targets")
    ax.set(xlabel="constant guess", ylabel="loss, as a share of its largest")
    fig.legend(loc="outside right center")
    return fig


def lines(losses: Mapping[str, Loss], x: Tensor, y: Tensor) -> tuple[Figure, Axes]:
    """The points, and the line that each loss fits. A cross marks a point that the last ignores."""
    fig, ax = plots.figure(size=(7.5, 3.6))
    ax.plot(x, y, ".", color="#666666")
    ends = torch.stack([x.min(), x.max()])
    for name, loss in losses.items():
        (intercept, slope), weights = fit_line(loss, x, y)
        ax.plot(ends, intercept + slope * ends, label=f"{name}: slope {slope:.2f}")
    ignored = weights < 1e-9
    ax.plot(x[ignored], y[ignored], "kx", markersize=9, label=f"no weight under {name}")
    fig.legend(loc="outside right center")
    return fig, ax


def beliefs(logits: Mapping[str, Tensor], truth: Tensor) -> Figure:
    """The distribution that each entry predicts, in a panel for each true label."""
    fig, axes = plots.figure(len(truth), size=(9.6 / len(truth), 2.9), sharey=True)
    for row, ax in enumerate(axes):
        for name, scores in logits.items():
            chances = scores[row].softmax(0)
            ax.bar(range(len(chances)), chances, width=0.9, alpha=0.7, label=name)
        ax.axvline(float(truth[row]), color="black", linestyle=":", label="true count")
        ax.set_xlabel("rings")
    axes[0].set_ylabel("predicted probability")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return fig
