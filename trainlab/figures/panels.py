"""Figures with a panel for each measure in the results of `comparing.compare`."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from trainlab import plots

Results = Mapping[str, Mapping[str, Any]]  # by measure, then by setting, then by seed


def bar_axes(panels: int, settings: int) -> tuple[Figure, Sequence[Axes]]:
    """A row of panels, each tall enough for a bar for each setting."""
    size = (min(6.5, 9.6 / panels), 0.9 + 0.42 * settings)
    fig, axes = plots.figure(panels, size=size, sharey=True, squeeze=False)
    return fig, axes[0]


def bars(results: Results, alt: str, fmt: str = "{:.1%}", **labels: Any) -> None:
    """Show a bar for each setting, with a dot for each seed. `labels` go to `ax.set`."""
    fig, axes = bar_axes(len(results), len(next(iter(results.values()))))
    for ax, (measure, values) in zip(axes, results.items(), strict=True):
        plots.bars(ax, values, fmt, xlabel=measure, **labels)
    plots.show(fig, alt)


def shares(results: Results, alt: str) -> None:
    """Show `bars` on an axis from 0 to 100%."""
    bars(results, alt, "{:.0%}", xlim=(0, 1.15))


def curves(results: Results, alt: str, x: Any = None, percent: bool = False, **labels: Any) -> None:
    """Show a line for each setting, with a band that spans the seeds. `labels` go to `ax.set`."""
    fig, axes = plots.figure(len(results), squeeze=False)
    for ax, (measure, lines) in zip(axes[0], results.items(), strict=True):
        plots.curves(ax, lines, x=x, ylabel=measure, **labels)
        if percent:
            ax.yaxis.set_major_formatter(lambda value, _: f"{100 * value:g}%")
    one_legend(fig)
    plots.show(fig, alt)


def sweep(results: Results, alt: str, values: Sequence[float], xlabel: str) -> None:
    """Show `curves` of accuracy, for a few `values` that are drawn at equal distances."""
    curves(results, alt, percent=True, xlabel=xlabel, xticks=range(len(values)), xticklabels=values)


def one_legend(fig: Figure, below: bool = False) -> None:
    """Replace the panels' legends, which are all alike, by one above the figure or `below` it."""
    handles, names = fig.axes[0].get_legend_handles_labels()
    for ax in fig.axes:
        if legend := ax.get_legend():
            legend.remove()
    place: Any = "outside lower center" if below else "outside upper center"
    fig.legend(handles, names, loc=place, ncols=len(names))
