"""Rules: how the judge reads an observation.

A rule boils an observation down to a summary, which is what a pack stores. Its functions take
`(result, inputs)`, in which every tensor has become a NumPy array.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from trainlab.checking.wire import leaves

View = Callable[[Any, dict[str, Any]], Any]
Bound = float | Callable[[dict[str, Any]], float]


@dataclass(frozen=True)
class Sample:
    """The values that a random function drew, and the distribution that is asked of them."""

    name: str  # a plural, such as "weights"
    values: np.ndarray
    mean: float
    std: float
    ends: tuple[float, float] | None = None

    @classmethod
    def uniform(cls, name: str, values: np.ndarray, mean: float, reach: float) -> Self:
        return cls(name, values, mean, reach / math.sqrt(3), (mean - reach, mean + reach))


Sampler = Callable[[Any, dict[str, Any]], Sample]


@dataclass(frozen=True)
class Close:
    """The result, or a `view` of it, is close to the reference's."""

    claim: str
    view: View | None = None
    rtol: float = 1e-4
    atol: float = 1e-5

    def summarise(self, result: Any, inputs: dict[str, Any]) -> Any:
        return self.view(result, inputs) if self.view else result

    def accepts(self, summary: Any, expected: Any, inputs: dict[str, Any]) -> bool:
        return self.alike(summary, expected, inputs)

    def alike(self, summary: Any, other: Any, inputs: dict[str, Any]) -> bool:
        ours, theirs = leaves(summary), leaves(other)
        return len(ours) == len(theirs) and all(map(self._close, ours, theirs))

    def misses(self, values: Any, expected: Any) -> np.ndarray:
        """For each element, whether it is too far from the expected one."""
        return ~np.isclose(values, expected, self.rtol, self.atol, equal_nan=True)

    def _close(self, one: Any, other: Any) -> bool:
        if any(value is None or isinstance(value, str) for value in (one, other)):
            return type(one) is type(other) and one == other
        return np.shape(one) == np.shape(other) and not self.misses(one, other).any()


@dataclass(frozen=True)
class Within:
    """A statistic of the result lies between two bounds, which may depend on the inputs.

    found: what to tell a student who misses. It may use `{value}` and the inputs by name.
    telling: False if the statistic of a wrong answer is too noisy to name a mistake by.
    sample: reads the drawn values from the result, to describe them if the rule is not met.
    """

    claim: str
    statistic: View
    low: Bound = -math.inf
    high: Bound = math.inf
    found: str = "found {value:.4g}"
    telling: bool = True
    sample: Sampler | None = None

    def bounds(self, inputs: dict[str, Any]) -> tuple[float, float]:
        low, high = (b(inputs) if callable(b) else b for b in (self.low, self.high))
        return float(low), float(high)

    def summarise(self, result: Any, inputs: dict[str, Any]) -> float:
        return float(self.statistic(result, inputs))

    def accepts(self, summary: float, expected: Any, inputs: dict[str, Any]) -> bool:
        low, high = self.bounds(inputs)
        return low <= summary <= high

    def alike(self, summary: float, other: float, inputs: dict[str, Any]) -> bool:
        """Whether two draws of the statistic could have come from the same function."""
        low, high = self.bounds(inputs)
        sides = [(value < low, value > high, math.isnan(value)) for value in (summary, other)]
        if not self.telling or sides[0] == sides[1] == (False, False, False):
            return True
        if not math.isfinite(high - low + summary + other):
            return sides[0] == sides[1]
        # The bounds allow for one draw's noise; two draws differ by √2 times that. A scale that
        # is wrong by some factor has that much more noise, or that much less.
        noise = (high - low) / math.sqrt(2)
        if low > 0:
            noise *= max(abs(other) / ((low + high) / 2), 1e-9)
        return abs(summary - other) <= noise


@dataclass(frozen=True)
class Holds:
    """A property of the result is true. `found` and `sample` serve as they do in `Within`."""

    claim: str
    test: View
    found: str = ""
    sample: Sampler | None = None

    def summarise(self, result: Any, inputs: dict[str, Any]) -> bool:
        return bool(self.test(result, inputs))

    def accepts(self, summary: bool, expected: Any, inputs: dict[str, Any]) -> bool:
        return summary

    def alike(self, summary: bool, other: bool, inputs: dict[str, Any]) -> bool:
        return summary == other


Rule = Close | Within | Holds
