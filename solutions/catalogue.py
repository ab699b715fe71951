"""Everything known about a notebook's exercises: references, known mistakes and variants."""

import ast
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from numpy.random import Generator

from trainlab.checking import Exercise, Inputs, registry
from trainlab.errors import TrainlabError
from trainlab.paths import topic


@dataclass(frozen=True)
class Answer:
    """One way to write an exercise: a function or a class. A plain `Answer` is a right one."""

    exercise: str
    name: str
    function: Callable[..., Any]

    def source(self) -> str:
        """The definition as a student would have it in the exercise's cell."""
        text = inspect.getsource(self.function)
        definition = "".join(text.splitlines(keepends=True)[ast.parse(text).body[0].lineno - 1 :])
        own_name = rf"(?<![\w.]){self.function.__name__}\b"
        everywhere = inspect.isclass(self.function)  # as in super(Name, self)
        return re.sub(own_name, self.exercise, definition, count=0 if everywhere else 1).rstrip()


@dataclass(frozen=True)
class Mistake(Answer):
    hint: str
    ruins: tuple[str, ...]


@dataclass(frozen=True)
class Catalogue:
    references: dict[str, Answer]
    mistakes: list[Mistake]
    variants: list[Answer]

    def functions(self, *swapped_in: Answer) -> dict[str, Callable[..., Any]]:
        """A function for each exercise: the reference, unless another answer is given."""
        return {a.exercise: a.function for a in [*self.references.values(), *swapped_in]}


def mistake[Function: Callable[..., Any]](
    exercise: str, name: str, hint: str, ruins: tuple[str, ...] = ()
) -> Callable[[Function], Function]:
    """Mark a wrong answer. `ruins` names the training tests that it must fail on its own."""
    return lambda function: _marked(function, Mistake(exercise, name, function, hint, ruins))


def variant[Function: Callable[..., Any]](exercise: str) -> Callable[[Function], Function]:
    """Mark a correct answer that differs from the reference."""
    return lambda function: _marked(function, Answer(exercise, function.__name__, function))


def _marked[Function: Callable[..., Any]](function: Function, answer: Answer) -> Function:
    function.answer = answer  # type: ignore[attr-defined]
    return function


@cache
def load(notebook: str) -> Catalogue:
    name = topic(notebook)
    defined = registry.contents("solutions", notebook)
    exercises = [c.name for c in registry.checks(notebook).values() if isinstance(c, Exercise)]
    if missing := [exercise for exercise in exercises if exercise not in defined]:
        raise TrainlabError(f"solutions/{name}.py does not define `{missing[0]}`.")
    references = {e: Answer(e, "reference", defined[e]) for e in exercises}

    def marked(folder: str) -> list[Any]:
        values = registry.contents(f"solutions.{folder}", notebook).values()
        answers = [v.answer for v in values if isinstance(getattr(v, "answer", None), Answer)]
        if strays := [answer.exercise for answer in answers if answer.exercise not in references]:
            raise TrainlabError(f"trainlab/cases/{name}.py has no exercise `{strays[0]}`.")
        return answers

    return Catalogue(references, marked("mistakes"), marked("variants"))


def private_inputs(notebook: str, check: str, case: int, rng: Generator) -> Inputs:
    """The inputs of a case whose making students must not read: see `solutions/private/`."""
    return import_module(f"solutions.private.{topic(notebook)}").draw(check, case, rng)
