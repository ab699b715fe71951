"""The rules of treatment in 08_training_clinic: one change, chosen without the validation data."""

import dis
import inspect
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from types import CodeType
from typing import Any

import torch

from trainlab import hardware
from trainlab.errors import TrainlabError
from trainlab.experiments.budget import Budget
from trainlab.experiments.clinic import Run

NO_TRAINING = "Neither `repair` nor `init` may train a network. Experiment in a cell of your own."


@hardware.using("cpu")  # where the run will train
def treat(name: str, run: Run, repair: Callable[..., Any]) -> Run:
    """`run` with the one change that `repair` prescribes for it."""
    _check_self_contained(repair)
    blind = deepcopy(replace(run, x_val=run.x_val[:0].clone(), y_val=run.y_val[:0].clone()))
    with Budget(0, NO_TRAINING):
        change = repair(name, blind)
    if not isinstance(change, dict):
        kind = type(change).__name__
        raise TrainlabError(f"`repair` must return a dict, and it returned a {kind}.")
    if len(change) > 1:
        raise TrainlabError("`repair` changes more than one setting.")
    treated = run.but(**change)
    if treated.steps > run.steps:
        raise TrainlabError(f"A repair may not add to the run's {run.steps} steps.")
    if treated.init:
        _check_init(run, treated)
    if treated.prepare:
        _check_prepare(treated.prepare, run.x_train)
    return treated


def _check_self_contained(repair: Callable[..., Any]) -> None:
    """Refuse now what works in the notebook and would fail in grading."""
    function = inspect.unwrap(repair)
    if not inspect.isfunction(function):
        return
    for instruction in _instructions(function.__code__):
        operation, name = instruction.opname, instruction.argval
        is_run = operation == "LOAD_GLOBAL" and isinstance(function.__globals__.get(name), Run)
        if is_run or (operation in ("LOAD_ATTR", "LOAD_METHOD") and name == "patient"):
            raise TrainlabError(
                f"`repair` uses `{name}`, which the grader does not have. Use the argument `run`."
            )


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _check_init(run: Run, treated: Run) -> None:
    with Budget(0, NO_TRAINING):
        before, after = ([type(layer) for layer in r.model().modules()] for r in (run, treated))
    if before != after:
        raise TrainlabError(
            "`init` may set the parameters, but the layers must stay. To change a layer, use the "
            "setting for it."
        )


def _check_prepare(prepare: Callable[..., Any], x: torch.Tensor) -> None:
    """A row must come out the same among the other rows as among copies of itself."""
    usual, alone = (
        torch.as_tensor(prepare(rows))[0].double() for rows in (x.clone(), x[[0] * len(x)])
    )
    if not torch.allclose(usual, alone, rtol=1e-3, atol=1e-4, equal_nan=True):
        raise TrainlabError(
            "What `prepare` makes of a row depends on the other rows, or on chance, so the "
            "validation data would be prepared differently. Take statistics from `run.x_train`."
        )
