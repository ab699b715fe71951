"""Simple ways in which wrong numbers may follow from the right ones, such as a constant factor."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import permutations, product
from typing import Any

import numpy as np

from trainlab.checking.diagnosis.evidence import Pair
from trainlab.checking.spec import Inputs

FACTORS = {"√2": 2**0.5, "√3": 3**0.5, "√6": 6**0.5, "π": math.pi, "ln 2": math.log(2)}
FACTORS |= {"ln 10": math.log(10), "180 / π": 180 / math.pi, "√(2π)": math.tau**0.5}
ZERO = (
    "is 0. That often comes from subtracting an array from itself (`b = a` makes no copy), from "
    "storing fractions in an integer array, or from a mask or a result that is never filled."
)
VERBS = ("times", 1), ("divided by", -1)
AVERAGING = " Check where you sum and where you average, and over which axis."
BESSEL = " Check whether you divide by N or by N − 1. Torch's `var` and `std` default to N − 1."
# How a number q of the inputs may enter: a template for its name, a function, advice for a size.
POWERS: list[tuple[str, Callable[[Any], Any], str]] = [
    ("{}", lambda q: q, AVERAGING),
    ("the square of {}", np.square, ""),
    ("the root of {}", np.sqrt, ""),
    ("(1 − {})", lambda q: 1 - q, ""),
    ("N / (N − 1), where N is {}", lambda q: q / (q - 1), BESSEL),
    ("√(N / (N − 1)), where N is {}", lambda q: np.sqrt(q / (q - 1)), BESSEL),
]
FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "has the wrong sign": np.negative,
    "is 1 minus the right one": lambda due: 1 - due,
    "is 1 divided by the right one": np.reciprocal,
    "is the square of the right one": np.square,
    "is the square root of the right one": np.sqrt,
    "is the exponential of the right one": np.exp,
    "is the logarithm of the right one": np.log,
    "is the sigmoid of the right one": lambda due: 1 / (1 + np.exp(-due)),
    "is the right one without its sign": np.abs,
    "is the right one cut to a whole number, as an integer array or `//` would cut it": np.trunc,
    "is the right one, rounded": np.round,
}
WITH_AN_INPUT: dict[str, Callable[..., np.ndarray]] = {
    "is just `{}`, unchanged.": lambda due, x: x,
    "is the right one times `{}`.": np.multiply,
    "is the right one divided by `{}`.": np.divide,
    "is the right one plus `{}`.": np.add,
    "is the right one minus `{}`.": np.subtract,
}


@dataclass(frozen=True)
class Relation:
    words: str  # completes "Your result …"
    holds: Callable[[Pair], bool]
    free: int = 0  # how many numbers were fitted to the first pair, and so prove nothing
    is_whole: bool = True  # False if it may be tested on the wrong elements alone


def candidates(lead: Pair) -> Iterator[Relation]:
    """The relations that might hold for `lead`, simplest first."""
    is_blank = lead.due.size > 1 and not lead.yours.any() and not lead.is_gradient
    yield _predicting(ZERO if is_blank else "is 0.", partial(_of_due, np.zeros_like))
    for words, function in FUNCTIONS.items():
        yield _predicting(f"{words}.", partial(_of_due, function))
    for name in lead.alongside:
        for words, combine in WITH_AN_INPUT.items():
            yield _predicting(words.format(name), partial(_with_input, name, combine))
    yield from _factors(lead)
    yield from _offsets(lead)
    yield from _arrangements(lead)


def close(one: Any, other: Any) -> bool:
    return bool(np.allclose(one, other, 2e-4, 2e-6))


def _predicting(words: str, predict: Callable[[Pair], Any], free: int = 0) -> Relation:
    """A relation that predicts the answer's wrong elements or, where none is wrong, all of them."""

    def holds(pair: Pair) -> bool:
        try:
            predicted = np.broadcast_to(predict(pair), pair.due.shape)
        except (LookupError, ValueError, TypeError):  # this trial has other inputs
            return False
        where = pair.wrong if pair.wrong.any() else ~pair.wrong
        return close(pair.yours[where], predicted[where])

    return Relation(words, holds, free, is_whole=False)


def _of_due(function: Callable[[np.ndarray], np.ndarray], pair: Pair) -> np.ndarray:
    return function(pair.due)


def _with_input(name: str, combine: Callable[..., np.ndarray], pair: Pair) -> np.ndarray:
    return combine(pair.due, pair.alongside[name])


def _quantities(inputs: Inputs) -> dict[str, tuple[np.float64, bool]]:
    """The numbers among the inputs, and the arrays' sizes: each with whether it is a size."""
    found: dict[str, tuple[Any, bool]] = {}
    for name, value in inputs.items():
        if name[0] != "_" and type(value) in (int, float):
            found[f"`{name}`"] = value, False
        elif name[0] != "_" and isinstance(value, np.ndarray):
            found |= {f"`{name}.shape[{i}]`": (size, True) for i, size in enumerate(value.shape)}
            found[f"the number of elements in `{name}`"] = value.size, True
    return {name: (np.float64(value), is_size) for name, (value, is_size) in found.items()}


def _scaled(
    name: str, power: Callable[[Any], Any], sign: int, pair: Pair, constant: float = 1
) -> np.ndarray:
    return constant * pair.due * power(_quantities(pair.inputs)[name][0]) ** sign


def _rescaled(above: str, below: str, pair: Pair) -> np.ndarray:
    quantities = _quantities(pair.inputs)
    return pair.due * quantities[above][0] / quantities[below][0]


def _shifted(name: str, sign: int, pair: Pair) -> np.ndarray:
    return pair.due + sign * _quantities(pair.inputs)[name][0]


def _factors(lead: Pair) -> Iterator[Relation]:
    largest = np.argmax(abs(lead.due) * lead.wrong)
    factor = lead.yours.flat[largest] / lead.due.flat[largest]
    if not (np.isfinite(factor) and factor):
        return
    verb, size = ("divided by", 1 / factor) if abs(factor) < 1 else ("times", factor)
    named = next((name for name, value in FACTORS.items() if close(size, value)), f"{size:.4g}")
    words = f"is the right one {verb} {named}."
    yield _predicting(words, lambda pair: factor * pair.due, free=1)
    for name, (value, is_size) in _quantities(lead.inputs).items():
        for template, power, advice in POWERS:
            for verb, sign in VERBS:
                if math.isclose(power(value) ** sign, factor, rel_tol=2e-4):
                    words = f"is the right one {verb} {template.format(name)}.{advice * is_size}"
                    yield _predicting(words, partial(_scaled, name, power, sign))
    sizes = {name: value for name, (value, is_size) in _quantities(lead.inputs).items() if is_size}
    for above, below in permutations(sizes, 2):
        if math.isclose(sizes[above] / sizes[below], factor, rel_tol=2e-4):
            words = f"is the right one times {above} and divided by {below}.{AVERAGING}"
            yield _predicting(words, partial(_rescaled, above, below))
    for (name, size), (verb, sign) in product(sizes.items(), VERBS):
        constant = factor / size**sign
        words = f"is the right one times {constant:.4g}, and {verb} {name}.{AVERAGING}"
        yield _predicting(words, partial(_scaled, name, np.asarray, sign, constant=constant), 1)


def _offsets(lead: Pair) -> Iterator[Relation]:
    yours, due = lead.yours[lead.wrong], lead.due[lead.wrong]
    offset = yours[0] - due[0]
    way = "large" if offset > 0 else "small"
    yield _predicting(f"is too {way} by {abs(offset):.4g}.", lambda pair: pair.due + offset, free=1)
    for name, (value, is_size) in _quantities(lead.inputs).items():
        if not is_size and close(value, abs(offset)):
            yield _predicting(f"is too {way} by {name}.", partial(_shifted, name, np.sign(offset)))
    for name in lead.alongside:
        if lead.due.size > 2:
            words = f"is off by a multiple of `{name}`{{}}. Check each term that has `{name}`."
            yield Relation(words.format(""), partial(_is_off_by_a_multiple, name), free=1)
        if lead.due.size > 2 and not _is_uniform(np.subtract, None, lead):
            words = words.format(", plus one amount for all elements")
            yield Relation(words, partial(_is_off_by_a_line, name), free=2)
    if np.ptp(due) > 1e-3:
        ends = [np.argmin(due), np.argmax(due)]
        slope = np.diff(yours[ends])[0] / np.diff(due[ends])[0]
        shift = yours[ends[0]] - slope * due[ends[0]]
        words = f"is the right one times {slope:.4g}, {'plus' if shift > 0 else 'minus'} "
        words = f"{words}{abs(shift):.4g}." if slope else f"is {shift:.4g}."
        yield _predicting(words, lambda pair: slope * pair.due + shift, free=2 if slope else 1)


def _arrangements(lead: Pair) -> Iterator[Relation]:
    """Relations of whole arrays, which are fitted to each pair anew."""
    if lead.due.size < 3:
        return
    for axis in range(lead.due.ndim):
        words = f"is the right one, reversed along axis {axis}."
        yield _predicting(words, partial(_of_due, partial(np.flip, axis=axis)))
        words = (
            f"is the running total of the right one along axis {axis}. Is something carried "
            "over from one step of a loop to the next?"
        )
        yield _predicting(words, partial(_of_due, partial(np.cumsum, axis=axis)))
        for step in (1, -1):
            words = f"is the right one, moved by one place along axis {axis}. Is an index off by 1?"
            yield Relation(words, partial(_is_moved, axis, step))
    yield _predicting("is the transpose of the right one.", partial(_of_due, np.transpose))
    yield Relation("has the right diagonal, and 0 elsewhere. Is a `*` used for `@`?", _is_diagonal)
    yield Relation("has the right numbers in the wrong places.", _is_reordered)
    for verb, compare in (("a factor", np.divide), ("an amount", np.subtract)):
        gaps = compare(lead.yours, lead.due)
        words = f"is off by {verb} that all its elements share, such as {gaps.flat[0]:.4g}."
        yield Relation(words, partial(_is_uniform, compare, None), free=1)
        if np.allclose(gaps, gaps.flat[0], 0.02, 2e-5):  # rows or columns would look no different
            continue
        for axis in range(lead.due.ndim) if lead.due.ndim > 1 else ():
            unit = ("row", "column")[axis] if lead.due.ndim == 2 else f"slice along axis {axis}"
            words = (
                f"is off by {verb} that is constant within each {unit}. Check what you compute "
                f"once for each {unit}."
            )
            yield Relation(words, partial(_is_uniform, compare, axis), free=lead.due.shape[axis])


def _is_off_by_a_multiple(name: str, pair: Pair) -> bool:
    shares = (pair.yours - pair.due) / pair.alongside.get(name, np.nan)
    return bool(np.isfinite(shares).all() and np.allclose(shares, shares.flat[0], 1e-3, 2e-5))


def _is_off_by_a_line(name: str, pair: Pair) -> bool:
    x, gaps = pair.alongside.get(name, np.zeros(0)).ravel(), (pair.yours - pair.due).ravel()
    if len(np.unique(x)) < 3:
        return False
    x, gaps = x - x.mean(), gaps - gaps.mean()
    return bool(np.allclose(gaps, x * (x @ gaps) / (x @ x), 0, 1e-4 * abs(gaps).max() + 1e-6))


def _is_moved(axis: int, step: int, pair: Pair) -> bool:
    """The place that is left empty may hold anything."""
    if axis >= pair.due.ndim or pair.due.shape[axis] < 3:
        return False
    yours, due = (np.moveaxis(x, axis, 0)[::step] for x in (pair.yours, pair.due))
    return close(yours[1:], due[:-1]) and len(np.unique(due[:-1])) > 1


def _is_diagonal(pair: Pair) -> bool:
    return pair.due.ndim == 2 and close(pair.yours, pair.due * np.eye(*pair.due.shape))


def _is_reordered(pair: Pair) -> bool:
    return close(np.sort(pair.yours, axis=None), np.sort(pair.due, axis=None))


def _is_uniform(compare: np.ufunc, axis: int | None, pair: Pair) -> bool:
    if axis is not None and axis >= pair.due.ndim:
        return False
    gaps = compare(pair.yours, pair.due)
    rows = gaps.reshape(1, -1) if axis is None else np.moveaxis(gaps, axis, 0)
    rows = rows.reshape(len(rows), -1)
    is_measured = rows.shape[1] > 1 and bool(np.isfinite(rows).all())
    return is_measured and bool(np.allclose(rows, rows[:, :1], 1e-3, 2e-5))
