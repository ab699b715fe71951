"""The diagnostic plots of 08_training_clinic."""

from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter
from torch import Tensor, nn

from trainlab import data, plots
from trainlab.experiments import clinic, contest
from trainlab.experiments.clinic import Run
from trainlab.experiments.probes import probe, rms

PROBED_SAMPLES = 500
CHECKPOINTS = 20
FLAT_SLOPE = 0.005  # below a leaky ReLU's usual 0.01
FLOOR, CEILING = 1e-7, 1e6  # every chart has the same scale, so that charts can be compared
GREY = plots.COLORS[-1]


class Vitals(NamedTuple):
    """What panels 2 to 4 show of a network at one moment."""

    signal: Tensor  # for each linear layer: how much z varies from sample to sample
    gradient: Tensor  # for each linear layer: the RMS of one sample's dL/dz
    stuck: list[float]  # for each activation: the share of units that are flat on 99% of samples


class History(NamedTuple):
    losses: Tensor
    steps: list[int]
    train: list[float]
    validation: list[float]


def vitals(run: Run, model: nn.Sequential) -> Vitals:
    x, y = (values[:PROBED_SAMPLES] for values in run.samples()[:2])
    model = deepcopy(model).cpu().train()
    found = probe(model, x, y, run.loss)
    signal = rms([z - z.double().mean(0) for z in found.outputs])

    stuck, activation = [], type(run.activation())
    for layer in model:
        z = x.detach().requires_grad_()
        x = layer(z.clone())
        if isinstance(layer, activation):
            flat = torch.autograd.grad(x.sum(), z)[0].abs() < FLAT_SLOPE
            stuck.append(float((flat.float().mean(0) >= 0.99).float().mean()))
    return Vitals(signal, rms(found.gradients) * len(y), stuck)


def history(run: Run, model: nn.Module) -> History:
    """Train `model`, and score it on the way."""
    x, y, x_val, y_val = run.samples()
    steps = np.unique(np.linspace(0, run.steps, CHECKPOINTS + 1).round()).astype(int).tolist()
    train, validation = [], []

    def record(step: int) -> None:
        if step + 1 in steps:
            train.append(run.score(model, x, y))
            validation.append(run.score(model, x_val, y_val))

    record(-1)
    return History(run.fit(model, record), steps, train, validation)


def chart(run: Run, seed: int = 0) -> None:
    """Print the run's settings, train it, and show the six panels."""
    print(run)
    torch.manual_seed(seed)
    model = run.model()
    before = vitals(run, model)
    course = history(run, model)
    states = {"before training": before, "after": vitals(run, model)}

    fig, axes = plots.figure(3, 2)
    fig.suptitle(run.name)
    inputs, signal, gradient, stuck, loss, score = axes.flat
    sizes = rms(list(run.samples().x_train.T))
    inputs.plot(np.arange(len(sizes)), sizes.clip(FLOOR, CEILING), ".", color=plots.COLORS[2])
    _decades(inputs, title="1. Inputs", xlabel="column", ylabel="root mean square")
    _by_depth(signal, gradient, states, "2. ", "3. ")
    _layers(stuck, {name: state.stuck for name, state in states.items()})
    stuck.set(title="4. Stuck units", xlabel="hidden layer", ylabel="share", ylim=(-0.05, 1.05))
    stuck.yaxis.set_major_formatter(PercentFormatter(1))
    _losses(loss, course.losses)
    _score_axes(score, run)
    scores = {"train": course.train, "validation": course.validation}
    plots.curves(score, scores, x=course.steps, title="6. Score")
    score.legend(loc="upper center", ncols=2, borderpad=0, handlelength=1.2, columnspacing=1)
    last = course.validation[-1]
    ending = f"accuracy {last:.0%}" if run.classifies else f"error {last:.2f}"
    plots.show(fig, f"{_readings(sizes, before)} The run ends with validation {ending}.")


def signals(run: Run) -> Figure:
    """Panels 2 and 3 alone, before any training."""
    torch.manual_seed(0)
    fig, (signal, gradient) = plots.figure(2)
    _by_depth(signal, gradient, {"before training": vitals(run, run.model())})
    return fig


def look(run: Run) -> None:
    """Show some training images with their labels, or else a histogram of all the targets."""
    x, y, _, y_val = run.samples()
    if x.shape[1] == 28 * 28:
        x, y = (run.augment or (lambda *batch: batch))(x[:9], y[:9])
        titles = [data.FASHION_CLASSES[label] for label in y]
        alt = f"Nine training images, labelled {', '.join(titles)}."
        plots.images({"": x.reshape(-1, 1, 28, 28)}, alt, titles, size=0.95)
        return
    fig, ax = plots.figure()
    targets = [y.flatten().numpy(), y_val.flatten().numpy()]
    ax.hist(targets, bins=30, label=["train", "validation"], log=True)
    ax.set(xlabel="target", ylabel="samples")
    ax.legend()
    spans = [f"{values.min():g} to {values.max():g}" for values in targets]
    plots.show(fig, f"Histograms of the targets: {spans[0]} to train on, {spans[1]} to validate.")


def ward(repaired: dict[str, Run]) -> None:
    """Each patient's validation score through training, before and after its repair."""
    fig, axes = plots.figure(3, 2)
    for ax, (name, treated) in zip(axes.flat, repaired.items(), strict=False):
        original = clinic.patient(name)
        _score_axes(ax, original, clinic.goal(name))
        for label, run in {"unchanged": original, "repaired": treated}.items():
            torch.manual_seed(0)
            course = history(run, run.model())
            plots.curves(ax, {label: course.validation}, x=course.steps, title=name)
    fig.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    plots.show(fig, "Validation score against step for each patient, before and after the repair.")


def columns(x: Tensor) -> Figure:
    """The spread of each column of `x`, and the correlation of each pair."""
    fig, (left, right) = plots.figure(2)
    left.bar(range(x.shape[1]), x.std(0), log=True)
    left.set(xlabel="column", ylabel="standard deviation")
    image = right.imshow(x.T.corrcoef(), cmap="RdBu_r", vmin=-1, vmax=1)
    right.set(xlabel="column", ylabel="column")
    right.grid(False)
    fig.colorbar(image, label="correlation")
    return fig


def ablation(results: dict[str, list[float]]) -> None:
    """A bar for each entry of `contest.ablate`'s results, against the challenge's tiers."""
    fig, ax = plots.figure(size=(7.5, 1.4 + 0.45 * len(results)))
    plots.bars(ax, results, xlabel="validation accuracy", xlim=(0, 1.12))
    ax.grid(False)
    for label in ax.texts:
        label.set_backgroundcolor("white")
    for least in contest.TIERS.values():
        ax.axvline(least, color=GREY, linestyle=":", linewidth=1, zorder=0)
    ax.secondary_xaxis("top").set_xticks(list(contest.TIERS.values()), list(contest.TIERS))
    said = "; ".join(f"{name}: {np.mean(scores):.0%}" for name, scores in results.items())
    plots.show(fig, f"Bars of accuracy. {said}.")


def _by_depth(signal: Axes, gradient: Axes, states: dict[str, Vitals], *numbers: str) -> None:
    first, second = numbers or ("", "")
    _layers(signal, {name: state.signal.clip(FLOOR, CEILING) for name, state in states.items()})
    _layers(gradient, {name: state.gradient.clip(FLOOR, CEILING) for name, state in states.items()})
    _decades(signal, title=f"{first}Signal", xlabel="layer", ylabel="spread of z over samples")
    _decades(gradient, title=f"{second}Gradient", xlabel="layer", ylabel="size of ∂L/∂z")
    if len(states) > 1:
        signal.legend()


def _layers(ax: Axes, lines: dict[str, Any]) -> None:
    for (name, values), style in zip(lines.items(), ("o-", ".--"), strict=False):
        ax.plot(np.arange(len(values)) + 1, values, style, label=name)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def _decades(ax: Axes, **labels: Any) -> None:
    ax.set(yscale="log", ylim=(FLOOR / 4, CEILING * 4), **labels)
    ax.set_yticks([FLOOR, 1e-3, 1, 1e3, CEILING], ["≈ 0", "0.001", "1", "1000", "≥ 10⁶"])
    ax.set_yticks(10.0 ** np.arange(np.log10(FLOOR), np.log10(CEILING)), minor=True)
    ax.yaxis.set_minor_formatter(NullFormatter())
    ax.grid(axis="y", which="major", color="#bbbbbb")
    ax.grid(axis="y", which="minor", color="#dddddd", linewidth=0.6)


def _losses(ax: Axes, losses: Tensor) -> None:
    ax.plot(losses, color=GREY, alpha=0.4, linewidth=0.6)
    window = max(len(losses) // 20, 1)
    ax.set_prop_cycle(color=plots.COLORS[-2:])
    plots.curves(ax, {"loss": losses}, smooth=window, xlabel="step", ylabel="loss on each batch")
    finite = losses[losses.isfinite()]
    top = max(2.5 * float(finite.median()), 1.2 * float(finite[0])) if len(finite) else 0
    ax.set(title="5. Loss" + " (diverged)" * (len(finite) < len(losses)), ylim=(0, top or 1))


def _score_axes(ax: Axes, run: Run, goal: float | None = None) -> None:
    """Label `ax`, and draw a dotted line at the goal, or else at the score of a constant guess."""
    if run.classifies:
        guess = float(run.y_val.bincount().max() / len(run.y_val))
        ax.set(xlabel="step", ylabel="accuracy", ylim=(0, 1.15), yticks=np.linspace(0, 1, 6))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        guess = float((run.y_val - run.y_val.median()).abs().mean())
        ax.set(xlabel="step", ylabel="mean absolute error", ylim=(0, (2 if goal else 4) * guess))
    ax.plot([0, run.steps], [goal or guess] * 2, ":", color="black", linewidth=1)


def _readings(sizes: Tensor, start: Vitals) -> str:
    """The first four panels in words, for a reader who cannot see them."""

    def listed(values: Any, style: str = ".1g") -> str:
        return ", ".join(format(float(value), style) for value in values)

    return (
        f"A chart of six panels. Input columns range in size from {sizes.min():.1g} to "
        f"{sizes.max():.1g}. Before training, by layer, the signal is {listed(start.signal)}; the "
        f"gradient is {listed(start.gradient)}; stuck units are {listed(start.stuck, '.0%')}."
    )
