"""Drawing and measuring for 04_classification_losses."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor

from trainlab import plots
from trainlab.experiments.embeddings import SIX_CLASSES, Geometry
from trainlab.figures.panels import bar_axes, one_legend

Loss = Callable[[Tensor, Tensor], Tensor]

_MEASURES = {
    "accuracy": ("accuracy", "{:.1%}"),
    "angle": ("median angle to the class's mean", "{:.1f}°"),
    "within": ("distance within classes", "{:.2f}"),
    "between": ("distance between classes", "{:.2f}"),
    "cosine pairs": ("pair errors, by angle", "{:.1%}"),
    "distance pairs": ("pair errors, by distance", "{:.1%}"),
}


def losses_by_margin(losses: Mapping[str, Loss]) -> Figure:
    """Each loss, and the size of its slope, for two classes whose logits differ by the margin."""
    margins = torch.linspace(-4, 3, 140)
    values, slopes = {}, {}
    for name, loss in losses.items():
        logits = torch.stack([margins, torch.zeros_like(margins)], dim=1).requires_grad_()
        values[name] = torch.stack([loss(row[None], torch.tensor([0])) for row in logits])
        slopes[name] = -torch.autograd.grad(values[name].sum(), logits)[0][:, 0]

    fig, (left, right) = plots.figure(2)
    left.fill_between([-4, 0], 1, color="#dddddd", label="0–1 loss")
    for ax, lines, name in ((left, values, "loss"), (right, slopes, "size of the gradient")):
        plots.curves(ax, lines, x=margins, xlabel="margin m", ylabel=name)
        ax.lines[-1].set(linestyle=(0, (2, 1.5)), linewidth=3)  # it partly covers another
    one_legend(fig, below=True)  # `explore` writes the slider's value above
    return fig


def gradient_share(loss: Loss, logits: Tensor, labels: Tensor, rows: Tensor) -> float:
    """The part of the gradient on the logits, by absolute size, that comes from `rows`."""
    logits = logits.detach().requires_grad_()
    sizes = torch.autograd.grad(loss(logits, labels), logits)[0].abs()
    return float(sizes[rows].sum() / sizes.sum())


share_of_pull = gradient_share  # its name in the first edition's notebooks


def confidence(logits: Mapping[str, Sequence[Tensor]], labels: Tensor) -> Figure:
    """How sure each setting's networks, one for each seed, are of their wrong answers."""
    fig, (left, right) = plots.figure(2, size=(4.8, 2.8))
    accuracies = {}
    for name, seeds in logits.items():
        sureness, guesses = torch.stack(list(seeds)).softmax(dim=2).max(dim=2)
        accuracies[name] = (guesses == labels).float().mean(dim=1)
        right.hist(sureness[guesses != labels], np.linspace(0, 1, 21), alpha=0.55)
    plots.bars(left, accuracies, xlabel="validation accuracy")
    right.set(xlabel="probability given to a wrong answer", ylabel="errors, over all seeds")
    return fig


def psi_curves(psi: Callable[[Tensor, int], Tensor]) -> Figure:
    """`psi(cosines, m)` against the angle for m from 1 to 4, with cos 4θ dotted."""
    degrees = torch.linspace(0, 180, 361)
    fig, ax = plots.figure()
    ax.plot(degrees, (4 * degrees.deg2rad()).cos(), ":", color="gray", label="cos 4θ")
    lines = {f"M = {m}": psi(degrees.deg2rad().cos(), m) for m in (1, 2, 3, 4)}
    plots.curves(ax, lines, x=degrees, xlabel="angle θ in degrees", ylabel="ψ")
    ax.set_xticks(range(0, 181, 45))
    return fig


def centre_tracking(update: Callable[[Tensor, Tensor, Tensor], Tensor]) -> Figure:
    """`update(centers, features, labels)` as it follows one class, with two rows in each batch."""
    torch.manual_seed(0)
    true_mean = torch.linspace(0, 12, 120).clamp(max=5)
    rows, path = true_mean[:, None] + torch.randn(120, 2), [torch.zeros(1, 1)]
    for batch in rows:
        path.append(update(path[-1], batch[:, None], torch.tensor([0, 0])))
    fig, ax = plots.figure()
    ax.plot(rows, ".", color="lightgray")
    lines = {"the class's true mean": true_mean, "your centre": torch.cat(path[1:])[:, 0]}
    plots.curves(ax, lines, xlabel="step", ylabel="feature")
    return fig


def two_class_regions(ms: Sequence[int], apart: float = 90.0) -> Figure:
    """For each m, the angles at which each of two classes wins. Their weights are equally long."""
    fig, axes = plots.figure(len(ms), size=(3.0, 2.9), subplot_kw={"projection": "polar"})
    end = np.radians(apart)
    for ax, m in zip(axes, ms, strict=True):
        reach = end / (m + 1)
        for index, (weight, edge) in enumerate([(0, reach), (end, end - reach)]):
            color = plots.COLORS[index]
            ax.fill_between(np.linspace(weight, edge), 1, color=color, alpha=0.35, linewidth=0)
            ax.annotate("", (weight, 1), (0, 0), arrowprops={"color": color, "width": 1.5})
        ax.set(thetamin=0, thetamax=apart, ylim=(0, 1), yticks=[])
        ax.set_xticks([0, end], ["$W_1$", "$W_2$"])
        ax.set_title(f"M = {m}: a gap of {apart * (m - 1) / (m + 1):.0f}°")
        ax.grid(False)
        ax.spines[:].set_visible(False)
    return fig


def losses_by_angle(loss: Callable[[Tensor, Tensor, Tensor], Tensor]) -> Figure:
    """`loss(features, weight, labels)` as a feature of class 0 turns between two unit weights."""
    degrees = torch.linspace(0, 90, 61)
    directions = torch.stack([degrees.deg2rad().cos(), degrees.deg2rad().sin()], dim=1)
    weight, label = torch.eye(2), torch.tensor([0])
    lines = {
        f"‖x‖ = {length}": [loss(length * row[None], weight, label) for row in directions]
        for length in (1, 3, 9)
    }
    fig, ax = plots.figure()
    ax.axvspan(45, 90, color="#eeeeee", zorder=0)
    ax.set_title("wrong prediction", x=0.75)
    plots.curves(ax, lines, x=degrees, xlabel="angle from $W_1$ in degrees", ylabel="loss")
    ax.set(xlim=(0, 90), ylim=(0, 3), xticks=range(0, 91, 15))
    ax.legend(loc="lower right")
    return fig


def feature_planes(found: Mapping[str, Geometry]) -> Figure:
    """A panel of two-dimensional features for each entry, coloured by class."""
    fig, axes = plots.figure(len(found), size=(4.2, 3.7), squeeze=False)
    fig.set_figwidth(fig.get_figwidth() + 1.2)
    for ax, (name, geometry) in zip(axes[0], found.items(), strict=True):
        _scatter(ax, geometry)
        ax.set_title(f"{name}: {geometry.accuracy:.0%} right")
    fig.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center", markerscale=3)
    return fig


def _scatter(ax: Axes, geometry: Geometry) -> None:
    for label, name in enumerate(SIX_CLASSES):
        x, y = geometry.features[geometry.labels == label].numpy().T
        ax.scatter(x, y, s=6, color=plots.COLORS[label], linewidths=0, label=name)
    reach = 1.05 * float(geometry.features.abs().max())
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    ax.set(xlabel="feature 1", ylabel="feature 2")


def pair_errors(features: Tensor, labels: Tensor, count: int = 500) -> float:
    """The chance that two images of one class lie farther apart than two of different classes."""
    distances = F.pdist(features[:count])
    same = F.pdist(labels[:count, None].float()) == 0
    strangers = distances[~same].sort().values
    return float(torch.searchsorted(strangers, distances[same]).float().mean()) / len(strangers)


def compare(runs: Mapping[str, Sequence[Geometry]], *measures: str) -> Figure:
    """A panel of bars for each of `measures`, with a bar for each entry and a dot for each seed."""
    fig, axes = bar_axes(len(measures), len(runs))
    for ax, measure in zip(axes, measures, strict=True):
        label, fmt = _MEASURES[measure]
        values = {name: [_measured(g, measure) for g in seeds] for name, seeds in runs.items()}
        plots.bars(ax, values, fmt, xlabel=label)
        ax.margins(x=0.4)
    return fig


def _measured(geometry: Geometry, measure: str) -> float:
    if measure == "cosine pairs":
        return pair_errors(F.normalize(geometry.features), geometry.labels)
    if measure == "distance pairs":
        return pair_errors(geometry.features, geometry.labels)
    return getattr(geometry, measure)
