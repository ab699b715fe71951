"""Measurements and figures for 07_batchnorm_and_augmentation."""

import copy
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from torch import Tensor, nn

from trainlab import plots
from trainlab.data import FASHION_CLASSES
from trainlab.experiments.norm_layers import BatchNorm
from trainlab.experiments.sigmoids import Run
from trainlab.figures import panels
from trainlab.training import evaluate, on_device

Models = Mapping[str, Sequence[nn.Module]]  # one model for each seed
Sets = Mapping[str, tuple[Tensor, Tensor]]  # images and their labels, by name
Runs = Mapping[str, Sequence[Run]]


def losses_and_signal(runs: Runs, x: Tensor, alt: str) -> None:
    """Loss curves, beside how much each sigmoid's input varies over the samples `x`."""
    spreads = {name: [_spreads(run.model, x) for run in seeds] for name, seeds in runs.items()}
    _losses_beside(runs, spreads, "std of a sigmoid's input", alt)


def losses_and_drift(runs: Runs, alt: str) -> None:
    """Loss curves, beside how far from zero the inputs of each batch-norm layer ended up."""
    means = {name: [_mean_sizes(run.model) for run in seeds] for name, seeds in runs.items()}
    _losses_beside(runs, means, "|mean| of a unit, before the norm", alt)


def _losses_beside(runs: Runs, by_layer: Mapping[str, object], ylabel: str, alt: str) -> None:
    fig, (left, right) = plots.figure(2)
    losses = {
        f"{name}: {np.mean([run.accuracy for run in seeds]):.0%} right": [r.losses for r in seeds]
        for name, seeds in runs.items()
    }
    plots.curves(left, losses, smooth=10, xlabel="step", ylabel="training loss", ylim=(0, 3.2))
    left.legend(loc="upper right")
    layers = [1, 2, 3]
    plots.curves(right, by_layer, x=layers, xticks=layers, yscale="log")
    right.set(xlabel="hidden layer", ylabel=ylabel)
    plots.show(fig, alt)


@torch.no_grad()
def _spreads(model: nn.Module, x: Tensor) -> list[float]:
    spreads: list[float] = []
    model = copy.deepcopy(model).eval()
    for layer in model.modules():
        if isinstance(layer, nn.Sigmoid):
            layer.register_forward_pre_hook(lambda _, z: spreads.append(z[0].std(0).mean().item()))
    model(on_device(x))
    return spreads


def _mean_sizes(model: nn.Module) -> list[float]:
    layers = [layer for layer in model.modules() if isinstance(layer, BatchNorm)]
    return [layer.running_mean.abs().mean().item() for layer in layers]


@torch.no_grad()
def accuracy_by_batch_size(
    model: nn.Module, x: Tensor, y: Tensor, sizes: Sequence[int], training: bool
) -> list[float]:
    """The accuracy of a copy of `model` in the given mode, when `x` is fed in batches."""
    model, x = copy.deepcopy(model).train(training), on_device(x)
    outputs = [torch.cat([model(batch) for batch in x.split(size)]).cpu() for size in sizes]
    return [int((logits.argmax(1) == y).sum()) / len(y) for logits in outputs]


def modes(model: nn.Module, x: Tensor, y: Tensor, alt: str) -> None:
    """Accuracy against batch size: in eval mode, and in training mode in two orders."""
    sizes, by_class = [2, 5, 20, 100], y.argsort()
    scores = {
        "eval mode": accuracy_by_batch_size(model, x, y, sizes, training=False),
        "training mode, shuffled": accuracy_by_batch_size(model, x, y, sizes, training=True),
        "training mode, sorted by class": accuracy_by_batch_size(
            model, x[by_class], y[by_class], sizes, training=True
        ),
    }
    fig, ax = plots.figure()
    plots.curves(ax, scores, x=sizes, ylim=(0, 1), ylabel="validation accuracy")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    batch_size_axis(ax, sizes, "images in a batch")
    plots.show(fig, alt)


def running_mean(batch_norm: Callable[..., Tensor], momentum: float, batch_size: int) -> Figure:
    """The running mean of `batch_norm`, for one unit whose true mean jumps."""
    torch.manual_seed(0)
    true_mean = torch.where(torch.arange(200) < 100, 2.0, -1.0)
    gamma, beta, mean, var = torch.ones(1), torch.zeros(1), torch.zeros(1), torch.ones(1)
    history = []
    for centre in true_mean:
        batch_norm(centre + 3 * torch.randn(batch_size, 1), gamma, beta, mean, var, True, momentum)
        history.append(mean.item())
    fig, ax = plots.figure()
    lines = {"running mean": history, "true mean": true_mean}
    plots.curves(ax, lines, xlabel="step", ylabel="mean of one unit", ylim=(-4, 5))
    return fig


def batch_size_axis(ax: Axes, sizes: Sequence[int], label: str) -> None:
    ax.set(xscale="log", xlabel=label)
    ax.set_xticks(sizes, map(str, sizes))
    ax.minorticks_off()


def exam_results(models: Models, sets: Sets, alt: str) -> None:
    """A panel for each kind of model, with a bar for its accuracy on each set of images."""
    results = {
        f"accuracy: {kind}": {name: _scores(seeds, *images) for name, images in sets.items()}
        for kind, seeds in models.items()
    }
    panels.shares(results, alt)


def _scores(models: Sequence[nn.Module], x: Tensor, y: Tensor) -> list[float]:
    return [evaluate(model, x, y) for model in models]


def blends(images: Tensor, targets: Tensor, alt: str) -> None:
    """A row of mixed clothes, each titled with the two largest shares of its target."""
    shares, labels = (part.tolist() for part in targets.topk(2))
    titles = [
        "\n".join(f"{s:.0%} {FASHION_CLASSES[k]}" for s, k in zip(*row, strict=True) if s > 0.005)
        for row in zip(shares, labels, strict=True)
    ]
    plots.images({"mixup": images}, alt, titles, size=1.1, vmin=0, vmax=1)


def contact_sheet(originals: Tensor, versions: Sequence[Tensor]) -> Figure:
    """A row for each RGB image: the original, then each version of it."""
    columns = [originals, *versions]
    fig, axes = plots.figure(len(columns), len(originals), size=(1.8, 1.3))
    for column, batch in zip(axes.T, columns, strict=True):
        column[0].set_title("original" if batch is originals else "jittered")
        for ax, image in zip(column, batch, strict=True):
            ax.imshow(image.permute(1, 2, 0).cpu())
            ax.set_axis_off()
    return fig


# Notebooks of the first edition call the function below.


def scores_side_by_side(models: Models, sets: Sets, alt: str) -> None:
    """A panel for each set of images, with a bar for each kind of model."""
    results = {
        name: {kind: _scores(seeds, *images) for kind, seeds in models.items()}
        for name, images in sets.items()
    }
    panels.shares(results, alt)
