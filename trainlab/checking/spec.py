"""What an exercise or a training test asks for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.random import Generator

from trainlab.checking.calls import call
from trainlab.checking.rules import Rule

Inputs = dict[str, Any]


class Case:
    """One way to call a function, and the rules that its results must meet.

    draw: makes the inputs: NumPy arrays, numbers, text, and lists or tuples of them. An input
        whose name starts with `_` reaches the rules but not the function. None means that the
        inputs come from the instructor's private data (`solutions.catalogue`).
    observe: takes the function (for a training test, each function that it needs), then the
        inputs by name. It returns raw results, never a verdict: it runs beside the student's
        code, and only the rules are trusted.
    secret: leaves the case out of the public pack, where its expected value would give the answer
        away, as with a patient's diagnosis. A pass without it is then provisional.
    """

    def __init__(
        self,
        draw: Callable[[Generator], Inputs] | None,
        *rules: Rule,
        observe: Callable[..., Any] = call,
        secret: bool = False,
    ) -> None:
        self.draw, self.rules, self.observe, self.secret = draw, rules, observe, secret


@dataclass(frozen=True)
class Exercise:
    """A function or a class for the student to write. Its cases run on the CPU, simplest first.

    A case's `observe` gets a class as it is. The promises below then apply to its `forward`, and
    the bans to all its methods.

    returns: "tensor" has the dtype and device of the first floating tensor passed in (float32
        if there is none); "array" is a floating NumPy array; "number" is any single number;
        None leaves the result to the cases.
    numpy: pass inputs as NumPy arrays, not as tensors.
    in_place: the function may change its arguments.
    banned: the built-ins that do this very exercise, as a student would write them. A call is
        matched on the last part of the name, so "torch.relu" also bans `F.relu` and `z.relu_()`.
    """

    name: str
    points: int
    cases: Sequence[Case]
    returns: Literal["tensor", "array", "number"] | None = "tensor"
    numpy: bool = False
    in_place: bool = False
    banned: tuple[str, ...] = ()

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.name,)


@dataclass(frozen=True)
class TrainingTest:
    """A real run on `trainlab.device()`, which scores only if the exercises that it needs pass.

    tiered: each rule earns an equal share of the points, in place of all or nothing.
    """

    name: str
    points: int
    needs: tuple[str, ...]
    cases: Sequence[Case]
    tiered: bool = False


Check = Exercise | TrainingTest
