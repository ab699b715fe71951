"""The drawings of 09_optimization."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from torch import Tensor

from trainlab import plots
from trainlab.experiments.valley import Valley

GREY = plots.COLORS[7]
DIVERGED = 10.0  # a loss in the valley

Scores = Mapping[str, Sequence[float]]  # by setting, then by seed


def paths(valley: Valley, runs: Mapping[str, Sequence[Tensor]]) -> Figure:
    """Each run's weights over the valley's contours, beside its loss at each step."""
    fig, (left, right) = plots.figure(2, size=(4.6, 3.4))
    bottom = min(-1.8, float(valley.start[1]) - 1.8)
    across, up = np.linspace(-4.6, 2.6, 181), np.linspace(bottom, 1.8, 181)
    grid = torch.tensor(np.stack(np.meshgrid(across, up), axis=-1)).float()
    lowest = float(valley.loss(valley.axes[0]))
    levels = lowest * 3.0 ** np.arange(-1, 10)
    left.contour(across, up, valley.loss(grid).numpy(), levels, colors=GREY, linewidths=0.6)
    for name, path in runs.items():
        points = _until_it_diverges(valley, torch.stack(list(path)))
        left.plot(*points.T.numpy(), ".-", linewidth=1, markersize=4)
        right.plot(valley.loss(points).clamp(min=1e-12).numpy(), label=name)
    left.plot(0, 0, "k*", markersize=11)
    left.annotate("start", valley.start.tolist(), xytext=(5, 5), textcoords="offset points")
    left.set(xlabel="$w_0$", ylabel="$w_1$", xlim=across[[0, -1]], ylim=up[[0, -1]])
    left.grid(False)
    steps = max(map(len, runs.values())) - 1
    right.set(xlabel="step", ylabel="loss", yscale="log", xlim=(0, steps), ylim=(1e-8, DIVERGED))
    right.legend(loc="lower left")
    return fig


def _until_it_diverges(valley: Valley, points: Tensor) -> Tensor:
    """Up to the first point whose loss is off the plot. The rest would paint over the valley."""
    within = int((valley.loss(points) <= DIVERGED).cumprod(0).sum())
    return points[: within + 1]


def signals(x: Tensor, y: Tensor, alt: str) -> None:
    """Two examples of each of the first five classes."""
    fig, axes = plots.figure(5, 2, size=(1.8, 1.0), sharex=True, sharey=True)
    for label, column in enumerate(axes.T):
        column[0].set_title(f"class {label}")
        for ax, signal in zip(column, x[y == label], strict=False):
            ax.plot(signal.numpy(), color=plots.COLORS[label], linewidth=1.3)
            ax.set(xticks=[], yticks=[])
    plots.show(fig, alt)


def accuracies(scores: Scores, alt: str) -> None:
    fig, ax = plots.figure(size=(7.5, 0.8 + 0.42 * len(scores)))
    plots.bars(ax, scores, xlabel="validation accuracy")
    plots.show(fig, alt)


def errors(scores: Scores, alt: str) -> None:
    """Accuracies as error rates, in which a small difference is easier to see."""
    fig, ax = plots.figure(size=(7.5, 0.8 + 0.42 * len(scores)))
    wrong = {name: 1 - np.array(seeds) for name, seeds in scores.items()}
    plots.bars(ax, wrong, xlabel="validation error (lower is better)")
    plots.show(fig, alt)


def schedules(shapes: Mapping[str, Sequence[float]], alt: str) -> None:
    fig, ax = plots.figure(size=(7.5, 2.6))
    plots.curves(ax, shapes, xlabel="step", ylabel="rate / peak")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    plots.show(fig, alt)


def panels(groups: Mapping[str, Scores], alt: str) -> None:
    """A panel of accuracies for each group. All the groups have the same settings."""
    rows = len(next(iter(groups.values())))
    size = (9.6 / len(groups), 1.1 + 0.42 * rows)
    fig, axes = plots.figure(len(groups), size=size, sharex=True, sharey=True)
    for ax, (title, scores) in zip(axes, groups.items(), strict=True):
        plots.bars(ax, scores, title=title, xlabel="validation accuracy")
    plots.show(fig, alt)


def against_rate(
    sweeps: Mapping[str, Scores], rates: Sequence[float], alt: str, xlabel: str = "learning rate"
) -> None:
    """A curve for each sweep over `rates`."""
    fig, ax = plots.figure(size=(7.5, 3.3))
    curves = {name: np.transpose(list(sweep.values())) for name, sweep in sweeps.items()}
    plots.curves(ax, curves, x=rates, xscale="log", xlabel=xlabel, ylabel="validation accuracy")
    ax.set_xticks(rates, [f"{rate:g}" for rate in rates])
    ax.minorticks_off()
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    plots.show(fig, alt)


def decay(results: Mapping[str, Scores], alt: str) -> None:
    """The accuracies on the training and validation sets, and the size of the weights."""
    fig, axes = plots.figure(3, size=(3.2, 2.4), sharey=True)
    plots.bars(axes[0], results["training"], xlabel="training accuracy", xlim=(0, 1.3))
    plots.bars(axes[1], results["validation"], xlabel="validation accuracy", xlim=(0, 1.0))
    plots.bars(axes[2], results["norm"], fmt="{:.0f}", xlabel="norm of the weights")
    plots.show(fig, alt)


def spikes(norms: Tensor, max_norm: float, scores: Scores, alt: str) -> None:
    """One run's gradient norms, beside the accuracies with and without clipping."""
    fig, (left, right) = plots.figure(2, size=(4.8, 2.9))
    left.plot(norms.numpy(), linewidth=0.8)
    left.axhline(max_norm, color=plots.COLORS[1], linestyle="--")
    left.set(xlabel="step", ylabel="gradient norm before clipping", yscale="log")
    plots.bars(right, scores, xlabel="validation accuracy", xlim=(0, 0.8))
    plots.show(fig, alt)
