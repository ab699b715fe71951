"""Experiments that change one factor, and repeat each setting on a few seeds."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import torch


def repeat[Result](run: Callable[..., Result], *arguments: object, seeds: int = 3) -> list[Result]:
    """The result of `run(*arguments)` for each of the first few seeds."""
    results = []
    for seed in range(seeds):
        torch.manual_seed(seed)
        results.append(run(*arguments))
    return results


def compare(
    run: Callable[..., Any], factor: str, settings: Iterable[Any], *, seeds: int = 3, **fixed: Any
) -> dict[str, Any]:
    """Call `run` with its argument `factor` at each of `settings`, once for each seed.

    `settings` is a list of values, or a dict from names to values. `fixed` goes to every call.
    Returns `results[name][seed]`, or `results[measure][name][seed]` if `run` returns a dict.
    """
    if not isinstance(settings, Mapping):
        settings = {f"{factor} = {value}": value for value in settings}
    runs = {
        name: repeat(partial(run, **{factor: value}, **fixed), seeds=seeds)
        for name, value in settings.items()
    }
    first = next(iter(runs.values()))[0]
    if not isinstance(first, Mapping):
        return runs
    return {
        measure: {name: [result[measure] for result in results] for name, results in runs.items()}
        for measure in first
    }
