"""Short ways to declare the usual training test."""

from collections.abc import Callable
from typing import Any

from trainlab.checking import Case, TrainingTest, Within
from trainlab.checking.rules import Rule


def one_run(
    name: str, points: int, needs: tuple[str, ...], run: Callable[..., Any], *rules: Rule
) -> TrainingTest:
    """A test that calls `run` with the functions that it `needs`, and with no other input."""
    return TrainingTest(name, points, needs, [Case(lambda rng: {}, *rules, observe=run)])


def accuracy(claim: str, low: float, key: str | None = None, samples: str = "images") -> Within:
    """The rule that an accuracy is at least `low`. It is the run's result, or that dict's `key`."""
    found = f"{{value:.1%}} of the test {samples} are right"
    return Within(claim, lambda result, _: result[key] if key else result, low=low, found=found)
