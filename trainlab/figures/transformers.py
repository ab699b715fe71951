"""Figures for 11_transformers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor

from trainlab import plots
from trainlab.experiments.language.corpus import austen, baselines

GREY = plots.COLORS[-1]
SMOOTH = 15  # steps


def mark_baselines(ax: Axes, *names: str) -> None:
    """A dashed line at the validation loss of each of these counting models."""
    losses = baselines(austen(), austen().val)
    for name in names:
        ax.axhline(losses[name], color=GREY, linestyle="--", linewidth=1, zorder=1)
        ax.text(
            1.01,
            losses[name],
            name,
            color="#555555",
            va="center",
            transform=ax.get_yaxis_transform(),
        )


def training(results: Mapping[str, Mapping[str, Any]]) -> Figure:
    """From `compare`: the curves `losses`, and beside them the measure `validation`."""
    fig, (left, right) = plots.figure(2, width_ratios=(3, 2))
    plots.curves(left, results["losses"], smooth=SMOOTH, xlabel="step", ylabel="training loss")
    mark_baselines(left, "unigram", "bigram")
    plots.bars(right, results["validation"], fmt="{:.2f}", xlabel="validation loss")
    return fig


def losses(runs: Mapping[str, Any]) -> Figure:
    """Training losses by step, against the unigram and bigram models."""
    fig, ax = plots.figure()
    plots.curves(ax, runs, smooth=SMOOTH, xlabel="step", ylabel="training loss")
    mark_baselines(ax, "unigram", "bigram")
    return fig


def by_block(curves: Mapping[str, Any], ylabel: str) -> Figure:
    """A measure of the residual stream, from the embeddings to the last block."""
    fig, ax = plots.figure()
    plots.curves(ax, curves, xlabel="blocks passed", ylabel=ylabel)
    ax.locator_params(axis="x", integer=True)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))  # inside, it can fall on a wide band
    return fig


def by_position(curves: Mapping[str, Tensor]) -> Figure:
    """The validation loss at each position of a window."""
    fig, ax = plots.figure()
    places = np.arange(len(next(iter(curves.values())))) + 1
    plots.curves(ax, curves, x=places, xlabel="position in the window", ylabel="validation loss")
    mark_baselines(ax, "bigram")
    ax.locator_params(axis="x", integer=True)
    return fig


def attention_maps(maps: Mapping[str, Tensor], text: str = "") -> Figure:
    """Matrices of attention weights, (T, T), with the characters of `text` along their sides."""
    fig, axes = plots.figure(len(maps), size=(3.9, 3.6), squeeze=False)
    for ax, (name, weights) in zip(axes[0], maps.items(), strict=True):
        image = ax.imshow(weights.detach().cpu(), vmin=0, vmax=1, cmap="Blues")
        ax.set(title=name, xlabel="key", ylabel="query")
        ax.grid(False)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_ticks(range(len(text)), list(text.replace(" ", "·")))
    fig.colorbar(image, ax=axes[0], label="weight", shrink=0.8)
    return fig


def overfitting(results: Mapping[str, Mapping[str, Any]], every: int) -> Figure:
    """From `compare`: each measure, which was taken once in `every` steps, in its own panel."""
    fig, axes = plots.figure(len(results), sharey=True)
    for ax, (name, runs) in zip(axes, results.items(), strict=True):
        steps = every * (np.arange(len(next(iter(runs.values()))[0])) + 1)
        plots.curves(ax, runs, x=steps, xlabel="step", title=name)
    axes[0].set_ylabel("loss")
    return fig


def against_float16(gradients: Tensor, title: str) -> Figure:
    """A histogram of positive values, in front of the range that float16 can hold."""
    fig, ax = plots.figure(size=(7, 2.8))
    edges, half = np.logspace(-12, 8, 81), torch.finfo(torch.float16)
    ax.stairs(np.histogram(gradients.numpy(), edges)[0] / len(gradients), edges, fill=True)
    lost = {"rounds to 0": (edges[0], half.tiny * half.eps / 2), "infinite": (half.max, edges[-1])}
    for name, ends in lost.items():
        ax.axvspan(*ends, color=plots.COLORS[1], alpha=0.15, linewidth=0)
        ax.text(np.sqrt(np.prod(ends)), 0.93, name, ha="center", transform=ax.get_xaxis_transform())
    ax.set(xscale="log", xlim=edges[[0, -1]], xlabel="size of the gradient", title=title)
    ax.set_ylabel("share of the entries")
    ax.margins(y=0.2)
    return fig
