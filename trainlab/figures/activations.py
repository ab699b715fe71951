"""Drawing and measuring for 02_activations."""

import timeit
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor, nn

from trainlab import plots
from trainlab.experiments.comparing import compare
from trainlab.figures.panels import shares as shares  # the lesson calls it as `figures.shares`


def value_and_slope(layers: Mapping[str, nn.Module], alt: str, reach: float = 5.0) -> None:
    """Show each activation beside the slope that its backward pass applies."""
    z = torch.linspace(-reach, reach, 600, requires_grad=True)
    values = {name: layer(z) for name, layer in layers.items()}
    slopes = {name: torch.autograd.grad(value.sum(), z)[0] for name, value in values.items()}
    fig, (left, right) = plots.figure(2)
    plots.curves(left, values, x=z, xlabel="z", ylabel="value f(z)")
    plots.curves(right, slopes, x=z, xlabel="z", ylabel="slope f′(z)")
    if legend := right.get_legend():
        legend.remove()
    plots.show(fig, alt)


def by_layer(ax: Axes, results: Mapping[str, Any], **labels: Any) -> None:
    """`plots.curves` against the number of the hidden layer, counted from the input."""
    layers = range(1, np.shape(next(iter(results.values())))[-1] + 1)
    plots.curves(ax, results, x=layers, xlabel="hidden layer", xticks=layers, **labels)


def gradients_and_slopes(gradients: Tensor, slopes: Tensor) -> Figure:
    """Each hidden layer's gradient relative to the last's, and a histogram of sigmoid slopes."""
    fig, (left, right) = plots.figure(2)
    relative = {"": gradients / gradients[-1]}
    by_layer(left, relative, ylabel="gradient / last layer's", yscale="log", ylim=(1e-6, 100))
    right.hist(slopes.flatten(), bins=25, range=(0, 0.25))
    title = f"{(slopes < 0.01).float().mean():.0%} saturated (slope below 0.01)"
    right.set(xlabel="slope σ′(z) in layer 5", ylabel="count", title=title)
    return fig


def signals(x: Tensor, y: Tensor, alt: str) -> None:
    """The first three signals of each of the first four classes."""
    fig, axes = plots.figure(4, size=(2.4, 2.0), sharey=True)
    for label, ax in enumerate(axes):
        ax.plot(x[y == label][:3].T, linewidth=1.1)
        ax.set(title=f"class {label}", xlabel="position")
    plots.show(fig, alt)


def learned_slopes(runs: Mapping[str, Mapping[str, Any]], alt: str) -> None:
    """Each activation's "accuracy", and the "slopes" by layer of those that learn any."""
    fig, (left, right) = plots.figure(2)
    plots.bars(left, runs["accuracy"], xlabel="validation accuracy")
    learned = {name: seeds for name, seeds in runs["slopes"].items() if seeds[0]}
    right.set_prop_cycle(color=[plots.COLORS[list(runs["slopes"]).index(n)] for n in learned])
    by_layer(right, learned, ylabel="mean learned slope")
    plots.show(fig, alt)


def random_slopes(z: Tensor, training: Tensor, testing: Tensor) -> Figure:
    """An RReLU's outputs in both modes, beside a histogram of the slopes that it drew."""
    fig, (left, right) = plots.figure(2)
    left.plot(z, training, ".", markersize=2, alpha=0.4, label="training")
    left.plot(z, testing, label="testing")
    left.set(xlabel="z", ylabel="value f(z)", ylim=(-2.1, 2.1))
    left.legend(markerscale=4)
    right.hist((training / z)[z < 0], bins=50, range=(0, 0.5))
    right.set(xlabel="slope drawn", ylabel="count")
    return fig


# Notebooks of the first edition call the functions below.


def over_seeds(
    run: Callable[[Any], Mapping[str, Any]], arms: Mapping[Any, Any], seeds: int = 3
) -> dict[str, dict[Any, list[Any]]]:
    """`run(setting)` for each named setting in `arms`, as `results[measure][name][seed]`."""
    return compare(lambda arm: run(arm), "arm", arms, seeds=seeds)


def by_setting(results: Mapping[Any, Sequence[float]]) -> np.ndarray:
    """One measure from `over_seeds` as a curve for each seed, with a point for each setting."""
    return np.array(list(results.values())).T


def dots(ax: Axes, results: Mapping[str, Sequence[float]], **labels: Any) -> None:
    """A row of accuracies for each entry, with a dot for each seed. It shows small gaps."""
    for row, seeds in enumerate(results.values()):
        ax.plot(seeds, [row] * len(seeds), "o", color=plots.COLORS[0], alpha=0.6)
    ax.set_yticks(range(len(results)), list(results))
    ax.set_ylim(len(results) - 0.5, -0.5)
    ax.xaxis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")
    ax.set(**labels)


def microseconds(layer: Callable[[Tensor], Tensor], z: Tensor) -> float:
    """How long `layer(z)` takes on the CPU: the best of 50 calls, as other programs interrupt."""
    with torch.no_grad():
        return 1e6 * min(timeit.repeat(lambda: layer(z), number=1, repeat=50))
