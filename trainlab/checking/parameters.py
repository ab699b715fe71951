"""Which of its parameters an answer reads, as its bytecode shows."""

import dis
import inspect
from collections.abc import Callable
from types import CodeType
from typing import Any

REFLECTION = {"locals", "vars", "eval", "exec"}  # these may read any name


def read_by(answer: Callable[..., Any]) -> dict[str, bool]:
    """For each parameter of a function, or of a class's methods, whether it may be read."""
    functions = vars(answer).values() if inspect.isclass(answer) else [answer]
    read: dict[str, bool] = {}
    for code in [function.__code__ for function in functions if inspect.isfunction(function)]:
        uses = _uses(code)
        for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
            read[name] = read.get(name, False) or uses.get(name, False)
    return read


def _uses(code: CodeType) -> dict[str, bool]:
    """A parameter that is assigned before any read and before any branch counts as never read."""
    if REFLECTION & set(code.co_names):
        return dict.fromkeys(code.co_varnames, True)
    uses, has_branched = dict.fromkeys(code.co_cellvars, True), False
    for step in dis.get_instructions(code):
        has_branched |= step.opcode in dis.hasjrel or step.opname == "NOP"  # NOP opens a `try`
        if step.opname == "STORE_FAST":
            uses |= {} if has_branched else {step.argval: uses.get(step.argval, False)}
        elif step.opcode in dis.haslocal:  # one step may name two variables
            for name in step.argval if isinstance(step.argval, tuple) else [step.argval]:
                uses.setdefault(name, True)
    return uses
