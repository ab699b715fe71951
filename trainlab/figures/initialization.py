"""Drawing and measuring for 03_initialization."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_linear_bn_weights

from trainlab import plots
from trainlab.experiments.comparing import repeat as repeat
from trainlab.experiments.probes import probe, rms


def histograms(samples: Mapping[str, Tensor], limit: float, xlabel: str) -> Figure:
    """A histogram of each entry between -limit and limit, all on one scale."""
    size = min(3.2, 9.6 / len(samples)), 2.5
    fig, axes = plots.figure(len(samples), size=size, sharex=True, sharey=True)
    edges = np.linspace(-limit, limit, 42)
    for ax, (name, sample) in zip(axes, samples.items(), strict=True):
        values = sample.detach().cpu().flatten().numpy()
        ax.stairs(np.histogram(values, edges)[0] / values.size, edges, fill=True)
        ax.set(title=f"{name}\nstd {values.std(dtype=float):.2g}", xlabel=xlabel)
    axes[0].set_ylabel("share of the values")
    return fig


def by_depth(models: Mapping[str, Sequence[nn.Module]], x: Tensor, y: Tensor) -> Figure:
    """The size of each hidden layer's output and gradient, for a few models of each kind."""
    fig, (forward, backward) = plots.figure(2)
    probes = {name: [probe(model, x, y) for model in group] for name, group in models.items()}
    for ax, field, symbol in ((forward, "outputs", "z"), (backward, "gradients", "∂L/∂z")):
        sizes = {
            name: [rms(getattr(seen, field)[:-1]).log10() for seen in group]
            for name, group in probes.items()
        }
        layers = np.arange(len(next(iter(sizes.values()))[0])) + 1
        label = f"log10 of the RMS of {symbol}"
        plots.curves(ax, sizes, x=layers, xlabel="hidden layer", ylabel=label, title=field)
    return fig


def unit_pictures(models: Mapping[str, nn.Sequential], alt: str, units: int = 7) -> None:
    """A row for each model: the weights of its first few units, as 28 × 28 pictures."""
    rows = {
        name: model.get_parameter("0.weight")[:units].reshape(units, 1, 28, 28)
        for name, model in models.items()
    }
    plots.images(rows, alt, titles=[f"unit {i}" for i in range(units)], vmin=-0.04, vmax=0.04)


def theory_and_measurement(
    theory: Mapping[str, Sequence[float]], measured: Mapping[str, Sequence[Tensor]], alt: str
) -> None:
    """A line for each predicted mean square by layer, and dots for the networks measured."""
    fig, ax = plots.figure()
    for (name, line), seeds, color in zip(
        theory.items(), measured.values(), plots.COLORS, strict=False
    ):
        layers = range(1, len(line) + 1)
        ax.plot(layers, line, color=color, label=name)
        ax.plot(layers, np.transpose(seeds), "o", color=color, markersize=4, alpha=0.5)
    ax.set(yscale="log", xlabel="layer", ylabel="mean square after the ReLU")
    ax.set_title("lines: your theory; dots: three real networks")
    ax.legend()
    plots.show(fig, alt)


def loss_and_accuracy(runs: Mapping[str, Mapping[str, Any]], alt: str, title: str = "") -> None:
    """Each setting's training "loss" by step, beside its validation "accuracy"."""
    fig, (left, right) = plots.figure(2)
    plots.curves(left, runs["loss"], smooth=20, xlabel="step", ylabel="training loss")
    left.set_ylim(0, 3.6)
    left.legend(loc="upper right")
    plots.bars(right, runs["accuracy"], fmt="{:.0%}", xlabel="validation accuracy", xlim=(0, 1))
    fig.suptitle(title)
    plots.show(fig, alt)


def growth_by_block(measured: Sequence[Tensor], theory: np.ndarray) -> Figure:
    """The results of `stream_growth` for a few networks, and their prediction, on a log scale."""
    curves = {"three networks": np.log10(measured), "theory": np.log10(theory)}
    fig, ax = plots.figure()
    plots.curves(ax, curves, xlabel="blocks passed", ylabel="log10 of the mean square's growth")
    ax.set_ylim(-0.5, max(6, 1.2 * curves["theory"][-1]))
    return fig


def stream_growth(model: nn.Sequential, x: Tensor) -> Tensor:
    """The factor by which 0, 1, 2, ... blocks of a `residual_mlp` multiply the mean square."""
    stream, x = [], x.to(next(model.parameters()).device)
    with torch.no_grad():
        for module in list(model)[:-1]:
            x = module(x)
            stream.append(x.cpu())
    mean_squares = rms(stream).square()
    return mean_squares / mean_squares[0]


# Notebooks of the first edition import `repeat` from here, and call the functions below.


def standardize_units(model: nn.Sequential, batch: Tensor) -> None:
    """Give each unit of a dense network mean 0 and std 1 on `batch`, through its own parameters."""
    for index, layer in enumerate(m for m in model if isinstance(m, nn.Linear)):
        z = probe(model, batch).outputs[index].to(layer.weight.device)
        gain, shift = torch.ones_like(z[0]), torch.zeros_like(z[0])
        layer.weight, layer.bias = fuse_linear_bn_weights(
            layer.weight, layer.bias, z.mean(0), z.var(0), 1e-12, gain, shift
        )


def branch_runs(runs: Mapping[str, Sequence[Mapping[str, Any]]]) -> Figure:
    """Early gradient norms of a branch's two layers, then the loss, for a few runs of each kind."""
    fig, (*early, whole) = plots.figure(3)
    for ax, layer in zip(early, ("second", "first"), strict=True):
        norms = {name: [run[layer] for run in group] for name, group in runs.items()}
        plots.curves(ax, norms, xlabel="step", ylabel="gradient norm", title=f"block 9: {layer}")
        ax.locator_params(axis="x", integer=True)
        ax.get_legend().remove()
    losses = {}
    for name, group in runs.items():
        right = np.mean([run["accuracy"] for run in group])
        losses[f"{name}: {right:.0%} right"] = [run["loss"] for run in group]
    plots.curves(whole, losses, smooth=20, xlabel="step", ylabel="training loss")
    return fig
