"""What a diagnosis goes on: a failed answer's profile, beside the reference's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from trainlab.checking.calls import GRADIENT
from trainlab.checking.packs import Pack
from trainlab.checking.records import Outcome, Profile
from trainlab.checking.rules import Close, Rule
from trainlab.checking.spec import Exercise, Inputs
from trainlab.checking.wire import leaves

RESULT = "result"
TRIED = "On the inputs tried"  # opens a note that holds for all trials, and maybe for no more


@dataclass(frozen=True)
class Pair:
    """One array of one trial, as the answer and the reference gave it."""

    trial: int
    part: str  # such as "result", or "gradient for x"
    yours: np.ndarray
    due: np.ndarray
    inputs: Inputs
    rule: Close

    @property
    def is_gradient(self) -> bool:
        return self.part.startswith(GRADIENT)

    @cached_property
    def wrong(self) -> np.ndarray:
        return self.rule.misses(self.yours, self.due)

    @cached_property
    def matrices(self) -> dict[str, np.ndarray]:
        arrays = {k: v for k, v in self.inputs.items() if isinstance(v, np.ndarray)}
        return {name: x for name, x in arrays.items() if x.ndim == 2 and name[0] != "_"}

    @cached_property
    def alongside(self) -> dict[str, np.ndarray]:
        """The inputs that have this array's shape. A list of one array stands for that array."""
        given = {name: leaves(value) for name, value in self.inputs.items() if name[0] != "_"}
        return {
            name: parts[0].astype(float)
            for name, parts in given.items()
            if len(parts) == 1 and getattr(parts[0], "shape", None) == self.due.shape != ()
        }


@dataclass(frozen=True)
class Evidence:
    """Notes are tried on the first wrong array, called the lead, and borne out on the others."""

    check: Exercise
    pack: Pack
    found: Profile
    met: list[list[bool]]  # for each trial, whether each of its rules is met
    outcomes: Sequence[Outcome] = ()  # the raw results, which a stored profile lacks
    only_gradients: bool = False  # lead with the first wrong gradient, in whichever trial

    @property
    def reference(self) -> Profile:
        assert self.pack.reference
        return self.pack.reference

    @cached_property
    def failed(self) -> list[int]:
        return [index for index, rules in enumerate(self.met) if not all(rules)]

    @property
    def first(self) -> int | None:
        """The first failed trial. There is none if only a promise is broken."""
        return self.failed[0] if self.failed else None

    def rules(self, index: int) -> tuple[Rule, ...]:
        return self.check.cases[self.pack.trials[index].case].rules

    def largest_input(self, index: int) -> float:
        given = leaves(self.pack.trials[index].inputs)
        floats = [x for x in given if isinstance(x, np.ndarray) and x.dtype.kind == "f"]
        return max((float(abs(x).max(initial=0)) for x in floats), default=0.0)

    def is_plain(self, index: int, position: int) -> bool:
        """Whether a rule compares arrays that the function gave, or some measure of them."""
        expected = self.reference.readings[index]
        parts = leaves(expected.summaries[position])
        return all(np.shape(part) in expected.shapes for part in parts)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every array that a `Close` rule compares, where the shapes are right."""
        return [pair for index in range(len(self.met)) for pair in self._pairs(index)]

    @cached_property
    def like_the_first(self) -> list[Pair]:
        """The first failed trial's first wrong array, if any, then that part of other trials."""
        wrong = [
            pair
            for pair in self.pairs
            if (pair.is_gradient if self.only_gradients else pair.trial == self.first)
            and pair.wrong.any()
        ]
        others = [p for p in self.pairs if wrong and p.part == wrong[0].part and p is not wrong[0]]
        return wrong[:1] + others

    def _pairs(self, index: int) -> Iterator[Pair]:
        reading, expected = self.found.readings[index], self.reference.readings[index]
        if reading.error or reading.shapes != expected.shapes:
            return
        for position, rule in enumerate(self.rules(index)):
            if isinstance(rule, Close):
                yours = _parts(reading.summaries[position])
                for part, due in _parts(expected.summaries[position]).items():
                    if part in yours and yours[part].shape == due.shape and due.size:
                        inputs = self.pack.trials[index].inputs
                        yield Pair(index, part, yours[part], due, inputs, rule)


def _part_name(key: str) -> str:
    """A singular noun, whatever the key."""
    if key == "value":
        return RESULT
    return key if key.startswith(GRADIENT) else f"value for “{key}”"


def _parts(summary: Any) -> dict[str, np.ndarray]:
    if isinstance(summary, dict):
        named = {_part_name(str(key)): part for key, part in summary.items()}
    elif isinstance(summary, list | tuple) and len(summary) > 1:
        named = {f"{RESULT}'s item {index}": part for index, part in enumerate(summary)}
    else:
        named = {RESULT: summary[0] if isinstance(summary, list | tuple) and summary else summary}
    numeric = np.ndarray | np.number | float | int
    return {k: np.asarray(v, float) for k, v in named.items() if isinstance(v, numeric)}
