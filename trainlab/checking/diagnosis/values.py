"""Notes on wrong numbers: where they are wrong, and how they follow from the right ones."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain, combinations

import numpy as np

from trainlab.checking.diagnosis import relations
from trainlab.checking.diagnosis.evidence import TRIED, Evidence, Pair

SPARE_NUMBERS = 2  # that must bear a relation out, beyond those that it was fitted to
AT_ZERO = "is exactly 0"
REGIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    AT_ZERO: lambda x: x == 0,
    "is very close to 0": lambda x: abs(x) < 1e-3,
    "is beyond ±8": lambda x: abs(x) > 8,
    "is negative": lambda x: x < 0,
    "is positive": lambda x: x > 0,
    "is negative or 0": lambda x: x <= 0,
    "is positive or 0": lambda x: x >= 0,
}


def relation(evidence: Evidence) -> str:
    """How the result, or else its difference from an input, follows from the right one."""
    pairs = [pair for pair in evidence.like_the_first if np.isfinite(pair.yours).all()]
    if not pairs or pairs[0] is not evidence.like_the_first[0]:
        return ""
    views = (_changes(pairs, name) for name in pairs[0].alongside if pairs[0].wrong.all())
    example = "In the example" if pairs[0].trial == evidence.first else "In one of the inputs tried"
    return next(filter(None, (_best_relation(v, example) for v in chain([pairs], views))), "")


def _changes(pairs: list[Pair], name: str) -> list[Pair]:
    """What is added to an input, which is what a step or an update gets wrong."""
    return [
        replace(pair, part=f"change to `{name}`", yours=pair.yours - x, due=pair.due - x)
        for pair in pairs
        if (x := pair.alongside.get(name)) is not None
    ]


def _best_relation(pairs: list[Pair], example: str) -> str:
    """The relation that holds for the first pair and for most others, if it is well borne out."""
    lead, wrong = pairs[0], sum(bool(pair.wrong.any()) for pair in pairs)
    best, most = "", 0
    for candidate in relations.candidates(lead) if lead.wrong.any() else ():
        if not candidate.holds(lead):
            continue
        held = [pair for pair in pairs if candidate.holds(pair)]
        explained = [(p.due + 1j * p.yours)[p.wrong] for p in held if p.wrong.any()]
        numbers = len(np.unique(np.concatenate(explained)))  # distinct (due, yours)
        is_proved = numbers >= candidate.free + SPARE_NUMBERS and 2 * len(explained) >= wrong
        if is_proved and len(held) > most:
            is_general = len(explained) == wrong > 1 and not candidate.is_whole
            scope = TRIED if is_general else example
            covered = pairs if is_general else [lead]
            if not candidate.is_whole and not all(pair.wrong.all() for pair in covered):
                scope += ", where it is wrong"
            best, most = f"{scope}, your {lead.part} {candidate.words}", len(held)
    return best


def place(evidence: Evidence) -> str:
    """Which part of the result is wrong, or which of its elements, if others are right."""
    pairs = evidence.like_the_first
    if not pairs:
        return ""
    wrong = [pair for pair in evidence.pairs if pair.wrong.any()]
    kinds = {pair.is_gradient for pair in evidence.pairs}
    if len(kinds) == 2 and all(p.is_gradient and np.isfinite(p.yours).all() for p in wrong):
        return _only_the_gradient(pairs)
    gradients = [pair for pair in evidence.pairs if pair.is_gradient and pair.due.any()]
    sound = not any(reading.error for reading in evidence.found.readings) and evidence.first == 0
    if sound and gradients and not any(pair.is_gradient for pair in wrong):
        return (
            f"{TRIED}, your gradient is right and your value is not. Is a constant "
            "term missing, or spare?"
        )
    parts = dict.fromkeys(pair.part for pair in evidence.pairs if pair.trial == evidence.first)
    right = [part for part in parts if all(pair.part != part for pair in wrong)]
    others = f"In the example, your {pairs[0].part} is wrong. What is right: {', '.join(right)}."
    return region(evidence) or (others if 0 < len(right) < 4 else _position(pairs))


def _only_the_gradient(pairs: list[Pair]) -> str:
    """A gradient that is wrong at one point has another cause than one that is cut off."""
    found = f"{TRIED}, your values are right and autograd's gradient of them is not"
    name, where = _tightest_region(pairs)
    found += f", where `{name}` {where}." if name else "."
    if where == AT_ZERO:
        return (
            f"{found} Steps such as `abs`, `clamp`, `relu` and `where` have a corner there. "
            "Autograd picks a slope for each, and the slopes need not add up to the true one."
        )
    return (
        f"{found} Is there a step that it cannot see through, such as `.detach()`, `.item()`, "
        "`.data`, `torch.no_grad()` or a clamp?"
    )


def lines(evidence: Evidence) -> str:
    """The rows or the columns of the example that are wrong, if others are right."""
    for pair in evidence.like_the_first[:1]:
        for axis, line in enumerate(("row", "column")) if pair.due.ndim == 2 else ():
            wrong = np.flatnonzero(pair.wrong.any(1 - axis))
            is_whole = pair.wrong.take(wrong, axis).all() and pair.due.shape[1 - axis] > 1
            if is_whole and len(wrong) < min(4, pair.due.shape[axis]):
                *others, last = map(str, wrong)
                named = f"{line}s {', '.join(others)} and {last}" if others else f"{line} {last}"
                return (
                    f"In the example, your {pair.part} is wrong only in {named}, counting from 0. "
                    "What sets that part of the input apart?"
                )
    return ""


def region(evidence: Evidence) -> str:
    pairs = evidence.like_the_first
    name, where = _tightest_region(pairs) if pairs else ("", "")
    return name and f"{TRIED}, your {pairs[0].part} is wrong only where `{name}` {where}."


def _tightest_region(pairs: list[Pair]) -> tuple[str, str]:
    """An input, or the difference of two, and the one of `REGIONS` that holds all wrong elements.

    Both are empty unless a third of that region's elements are wrong.
    """
    inputs = {
        name: np.concatenate([pair.alongside[name].ravel() for pair in pairs])
        for name in pairs[0].alongside
        if all(name in pair.alongside for pair in pairs)
    }
    inputs |= {f"{a} - {b}": inputs[a] - inputs[b] for a, b in combinations(inputs, 2)}
    wrong = np.concatenate([pair.wrong.ravel() for pair in pairs])
    shares = {
        (name, words): wrong[inside].mean()
        for name, x in inputs.items()
        for words, test in REGIONS.items()
        if (inside := test(x))[wrong].all() and (~inside).sum() >= 8
    }
    tightest = max(shares, key=shares.__getitem__, default=("", ""))
    return tightest if shares.get(tightest, 0) >= 1 / 3 else ("", "")


def _position(pairs: list[Pair]) -> str:
    masks = [pair.wrong for pair in pairs if pair.wrong.any() and pair.wrong.size > 1]
    rows = [np.asarray(mask.reshape(len(mask), -1).any(1)) for mask in masks if len(mask) > 1]
    for end, index in (("first", 0), ("last", -1)) if len(rows) > 1 else ():
        if all(row[index] and row.sum() == 1 for row in rows):
            return f"{TRIED}, only the {end} entry of your {pairs[0].part} is wrong."
        if all(not row[index] and row.sum() == len(row) - 1 for row in rows):
            return f"{TRIED}, only the {end} entry of a wrong {pairs[0].part} is right."
    return ""
