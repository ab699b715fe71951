"""Cells that stop at an unfinished exercise: one sentence for each, and Run All goes on.

Such a cell still shows an error, which is what nbgrader gives 0 for. But the kernel replies that
it ran, and it is the reply that decides whether the cells queued behind it run.
"""

import ast
import traceback
from collections.abc import Callable, Collection, Iterator
from types import TracebackType
from typing import Any

from trainlab.checking import failures
from trainlab.errors import TrainlabError


class CheckFailed(TrainlabError, AssertionError):
    """A check did not pass. It is an error because nbgrader gives marks to a cell that has none."""


class Unfinished:
    """IPython's handler for a cell's errors. `exercises` gives the notebook's exercises' names."""

    def __init__(self, shell: Any, exercises: Callable[[], Collection[str]]) -> None:
        self.shell, self.exercises = shell, exercises
        self.statements: list[ast.stmt] = []  # of the running cell
        # The names that stopped cells would have set or filled, with the exercise that they await.
        self.waiting: dict[str, str] = {}
        self.goes_on = False  # whether Run All continues after the running cell's error

    def install(self) -> None:
        self.shell.set_custom_exc((Exception,), lambda _, *info, **__: self.explain(*info))
        self.shell.events.register("pre_run_cell", self.before)
        self.shell.events.register("post_run_cell", self.after)

    def before(self, info: Any) -> None:
        self.goes_on = False
        try:
            self.statements = ast.parse(self.shell.transform_cell(info.raw_cell)).body
        except Exception:  # IPython reports it, when it comes to parse the cell itself
            self.statements = []

    def after(self, result: Any) -> None:
        if result and result.success:
            self.settle(self.statements)
        if result and self.goes_on:
            result.error_in_exec = None

    def explain(self, kind: type, error: BaseException, trace: TracebackType) -> None:
        exercise, sentence = self.cause(error)
        self.goes_on = bool(exercise) or isinstance(error, CheckFailed)
        line = next((n for f, n in traceback.walk_tb(trace) if f.f_code.co_name == "<module>"), 0)
        done = [node for node in self.statements if (node.end_lineno or 0) < line]
        self.settle(done)
        if exercise:
            self.waiting |= dict.fromkeys(_filled(self.statements[len(done) :]), exercise)
        if sentence:
            self.shell._showtraceback(kind, error, [sentence])
        else:
            self.shell.showtraceback((kind, error, trace), running_compiled_code=True)

    def cause(self, error: BaseException) -> tuple[str, str]:
        """The exercise that `error` is due to, and the sentence that replaces its traceback."""
        exercises, found = self.exercises(), failures.describe(error)
        if (name := found.unwritten) in exercises:
            return (
                name,
                f"`{name}` is not written yet. Finish that exercise first, and run its cell.",
            )
        if found.stub_left in exercises:
            return found.stub_left, f"{found}."
        if (name := found.undefined) in exercises:
            return name, f"`{name}` is not defined yet. Run the cell of that exercise first."

        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        codes = [frame.f_code for frame in frames if frame.f_globals is self.shell.user_ns]
        for name in [code.co_qualname.partition(".")[0] for code in codes]:
            if name in exercises:  # the student needs this traceback
                return name, ""
        if isinstance(error, NameError):
            used = [found.undefined]
        else:  # an empty list, say, or a variable left from an earlier section
            used = (
                [] if isinstance(error, TrainlabError) else [n for c in codes for n in c.co_names]
            )
        for name in used:
            if awaited := self.waiting.get(name):
                return awaited, (
                    f"This cell needs `{name}` from an earlier cell, which stopped at `{awaited}`. "
                    "Finish that exercise first, and run the cells after it again."
                    + ("" if found.undefined else f"\n({found.kind}: {found.message})")
                )
        return "", ""

    def settle(self, statements: list[ast.stmt]) -> None:
        """These statements have run, so the names that they set await nothing."""
        for name in _filled(statements):
            self.waiting.pop(name, None)


def _filled(nodes: Collection[ast.AST]) -> Iterator[str]:
    """The global names that statements bind, or whose contents they change."""
    for node in nodes:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.alias():
                yield node.asname or node.name.partition(".")[0]
            case ast.Name(ctx=ast.Store()):
                yield node.id
            case (
                ast.Subscript(value=owner, ctx=ast.Store())
                | ast.Attribute(value=owner, ctx=ast.Store())
                | ast.Call(func=ast.Attribute(value=owner, attr="append" | "extend" | "update"))
            ):
                while isinstance(owner, ast.Subscript | ast.Attribute):
                    owner = owner.value
                if isinstance(owner, ast.Name):
                    yield owner.id
            case ast.comprehension() | ast.Lambda():
                pass
            case _:
                yield from _filled(list(ast.iter_child_nodes(node)))
