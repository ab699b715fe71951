"""The drawings of 01_preprocessing."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch
from matplotlib.ticker import PercentFormatter
from torch import Tensor

from trainlab import plots

BLUE, RED, GREY = plots.COLORS[0], plots.COLORS[1], plots.COLORS[7]


def ranges(ax: Axes, x: np.ndarray, names: list[str]) -> None:
    """A line from each feature's smallest value to its largest, on a log scale."""
    order = np.argsort(x.max(axis=0))
    labels = [names[column].replace("_", " ").partition(" of ")[0] for column in order]
    ax.hlines(labels, x.min(axis=0)[order], x.max(axis=0)[order], linewidth=5)
    ax.set(xscale="log", xlabel="range of the raw values")
    ax.tick_params(axis="y", labelsize=8)


def clouds(stages: Mapping[str, np.ndarray], classes: np.ndarray, alt: str) -> None:
    """A panel for each (N, 2) cloud, all to one scale, with the unit circle to show that scale."""
    fig, axes = plots.figure(len(stages), size=(2.4, 3.0), sharex=True, sharey=True)
    reach = 1.08 * max(np.abs(points).max() for points in stages.values())
    for ax, (name, points) in zip(axes, stages.items(), strict=True):
        _cloud(ax, points, [plots.COLORS[label] for label in classes], reach)
        ax.add_patch(Circle((0, 0), 1, fill=False, linewidth=0.9, zorder=4))
        ax.set(title=name, xlabel="column 0", xticks=range(-4, 5, 2), yticks=range(-4, 5, 2))
    axes[0].set_ylabel("column 1")
    plots.show(fig, alt)


def gradient_signs(gradients: Mapping[str, Tensor], alt: str) -> None:
    """The sign of each entry of a layer's weight gradient, (units, inputs)."""
    colors = {"negative": BLUE, "zero": "#eeeeee", "positive": RED}
    palette = ListedColormap(list(colors.values()))
    fig, axes = plots.figure(len(gradients), size=(4.2, 3.0), sharey=True)
    for ax, (name, gradient) in zip(axes, gradients.items(), strict=True):
        signs = gradient.sign().cpu().numpy()
        ax.pcolormesh(signs, cmap=palette, vmin=-1, vmax=1, edgecolors="white", linewidth=1)
        ax.set(title=name, xlabel="input feature", xticks=[], yticks=[], frame_on=False)
    axes[0].set_ylabel("hidden unit")
    keys = [Patch(color=color, label=name) for name, color in colors.items()]
    fig.legend(handles=keys, title="gradient", loc="outside right center")
    plots.show(fig, alt)


def nudged_boundaries(
    stages: Mapping[str, np.ndarray], classes: np.ndarray, nudge: float, alt: str, **labels: str
) -> None:
    """A line between two classes of each 2-D cloud, and where it goes when its weights move.

    Each weight changes by up to `nudge` times the weight vector's length. The bias stays.
    """
    fig, axes = plots.figure(len(stages), size=(4.6, 3.3))
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    nudges = nudge * np.column_stack([np.cos(turns), np.sin(turns)])
    for ax, (name, points) in zip(axes, stages.items(), strict=True):
        first, second = (points[classes == label] for label in np.unique(classes))
        spread = np.cov(first.T) + np.cov(second.T)
        weights = np.linalg.solve(spread, second.mean(axis=0) - first.mean(axis=0))  # Fisher's LDA
        weights /= np.linalg.norm(weights)
        bias = -weights @ (first.mean(axis=0) + second.mean(axis=0)) / 2
        ax.scatter(*points.T, s=12, c=[plots.COLORS[label] for label in classes], zorder=3)
        ax.margins(0.25, 0.08)
        ax.set(title=name, **labels)
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
        heights = np.array(ax.get_ylim())
        for w in weights + nudges:
            ax.plot(-(bias + w[1] * heights) / w[0], heights, color=GREY, linewidth=0.8)
        ax.plot(-(bias + weights[1] * heights) / weights[0], heights, color="black")
    plots.show(fig, alt)


def by_learning_rate(scores: Mapping[str, Any], rates: Sequence[float], alt: str) -> None:
    """A curve of validation accuracy over `rates` for each entry, with a band for its seeds."""
    fig, ax = plots.figure(size=(7.5, 3.5))
    plots.curves(
        ax, scores, x=rates, xscale="log", xlabel="learning rate", ylabel="validation accuracy"
    )
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    plots.show(fig, alt)


def pixel_spread(ax: Axes, pixels: np.ndarray) -> None:
    """The standard deviation of each position in grey images (N, 1, H, W)."""
    picture = ax.imshow(pixels.std(axis=0)[0], vmin=0)
    ax.figure.colorbar(picture, ax=ax, shrink=0.8)
    ax.set(title="std of each pixel", xticks=[], yticks=[], frame_on=False)


def made_up_cloud(offset: float, stretch: float, correlation: float) -> np.ndarray:
    """200 points with exactly these statistics. The columns have the stds 1 and `stretch`."""
    spanning = np.column_stack([np.ones(200), np.random.default_rng(0).normal(size=(200, 2))])
    first, other = np.linalg.qr(spanning).Q[:, 1:].T * np.sqrt(200)
    second = correlation * first + np.sqrt(1 - correlation**2) * other
    return offset + np.column_stack([first, stretch * second])


def valley(x: np.ndarray, best: np.ndarray, path: np.ndarray, title: str) -> Figure:
    """The cloud `x`, beside its least-squares loss around the weights `best` and a path on it."""
    fig, (left, right) = plots.figure(2, size=(4.2, 3.9))
    _cloud(left, x, BLUE, max(4.0, 1.05 * np.abs(x).max()))
    left.set(title=title, xlabel="$x_0$", ylabel="$x_1$")

    reach = 1.35 * np.linalg.norm(path[0] - best)
    offsets = np.stack(np.meshgrid(*[np.linspace(-reach, reach, 121)] * 2), axis=-1)
    heights = np.linalg.norm(offsets @ np.linalg.qr(x).R.T, axis=-1)
    grid = np.moveaxis(best + offsets, -1, 0)
    right.contour(*grid, heights, levels=14, colors=GREY, linewidths=0.7)
    right.plot(*path.T, ".-", color=RED, linewidth=1.2)
    right.plot(*best, "k*", markersize=12)
    right.annotate("start", path[0], xytext=(-6, 6), textcoords="offset points", ha="right")
    right.set(title=f"{len(path) - 1} steps towards ★", xlabel="$w_0$", ylabel="$w_1$")
    right.set(aspect="equal", xlim=best[0] + [-reach, reach], ylim=best[1] + [-reach, reach])
    right.grid(False)
    return fig


def convergence(runs: Mapping[str, np.ndarray], steps: np.ndarray, alt: str) -> None:
    """Each run's excess loss on log axes. The dashes let a curve show through one on top of it."""
    fig, ax = plots.figure(size=(8, 3.5))
    for (name, excess), style in zip(runs.items(), cycle(["-", "--"])):
        ax.plot(steps, excess.clip(1e-12), style, label=name, linewidth=2.2)
    ax.set_xscale("symlog", linthresh=1, linscale=0.5)
    ax.set(xlabel="step", ylabel="excess over the least possible loss", yscale="log")
    ax.set(xlim=(0, steps.max()), ylim=(1e-6, 3))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.yaxis.set_major_formatter(lambda value, _: f"{100 * value:g}%")
    fig.legend(loc="outside right center")
    plots.show(fig, alt)


def before_and_after(
    clean: np.ndarray, noisy: np.ndarray, white_clean: np.ndarray, white_noisy: np.ndarray
) -> Figure:
    """Four rows of flattened 28 × 28 pictures. The two whitened rows share one grey scale."""
    reach = 3 * white_clean.std()
    rows = {
        "clean": (clean, 0, 1),
        "noisy": (noisy, 0, 1),
        "clean, whitened": (white_clean, -reach, reach),
        "noisy, whitened": (white_noisy, -reach, reach),
    }
    fig, axes = plots.figure(len(clean), len(rows), size=(1.4, 1.15))
    for row, (name, (pictures, low, high)) in zip(axes, rows.items(), strict=True):
        for ax, picture in zip(row, pictures, strict=True):
            ax.imshow(picture.reshape(28, 28), cmap="gray", vmin=low, vmax=high)
            ax.set(xticks=[], yticks=[], frame_on=False)
        row[0].set_ylabel(name, rotation=0, ha="right", va="center")
    return fig


def _cloud(ax: Axes, points: np.ndarray, colors: str | list[str], reach: float) -> None:
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.scatter(points[:, 0], points[:, 1], s=7, c=colors, linewidths=0, zorder=3)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
