"""The failing example: a call that a student can paste into a cell, and what it should give."""

from typing import Any

import numpy as np

from trainlab.checking.diagnosis.evidence import Evidence
from trainlab.checking.explaining import wrong_part
from trainlab.checking.rules import Close
from trainlab.checking.wire import leaves

MOST_NUMBERS = 64  # in an array that is shown whole
MOST_ITEMS = 12  # in a list that is shown whole
DIGITS = 5  # unless it takes more to show a difference


def shown(evidence: Evidence) -> str:
    """The first failed trial, which is the simplest. A secret pack shows nothing."""
    pack, index = evidence.pack, evidence.first
    if pack.secret or index is None:
        return ""
    trial = pack.trials[index]
    given = [_labelled(k, v) for k, v in trial.inputs.items() if k[0] != "_"]
    rerun = f'trainlab.rerun("{evidence.check.name}", case={trial.case})'
    script = pack.scripts[index] or "\n".join([*given, rerun])
    lines = "\n".join([script, *_results(evidence, index)]).splitlines()
    return "\n  ".join(["To see it for yourself, run this in a new cell:", *lines])


def _results(evidence: Evidence, index: int) -> list[str]:
    reading, expected = evidence.found.readings[index], evidence.reference.readings[index]
    if reading.error:
        return []
    for position, rule in enumerate(evidence.rules(index)):
        yours, due = reading.summaries[position], expected.summaries[position]
        # A rule also fails for NaN or a wrong shape in a part that it does not compare.
        if isinstance(rule, Close) and yours is not None and not rule.alike(yours, due, {}):
            heading = []
            if part := wrong_part(rule, yours, due):
                heading, yours, due = [f"# The {part}:"], yours[part], due[part]
            elif not evidence.is_plain(index, position):
                heading = ["# What the check measures:"]
            return [*heading, *_side_by_side(rule, yours, due)]
    return []


def _side_by_side(rule: Close, yours: Any, due: Any) -> list[str]:
    """The two values, with enough digits to tell them apart. Of large ones, one wrong element."""
    heading = []
    if _is_cut_short(due) and (found := _largest_difference(rule, yours, due)):
        place, yours, due = found
        heading = [f"# {place}, where the two differ most:"]
    telling = (n for n in range(DIGITS - 1, 17) if _text(yours, n) != _text(due, n))
    digits = next(telling, DIGITS - 1) + 1  # with one to spare, or a gap could be mere rounding
    return [*heading, _labelled("yours   ", yours, digits), _labelled("expected", due, digits)]


def _is_cut_short(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return len(value) > MOST_ITEMS or any(map(_is_cut_short, value))
    return np.size(value) > MOST_NUMBERS


def _largest_difference(rule: Close, yours: Any, due: Any) -> tuple[str, float, float] | None:
    """In the first wrong part: where it is, and the two numbers there. None if the forms differ."""
    ours, theirs = leaves(yours), leaves(due)
    if list(map(np.shape, ours)) != list(map(np.shape, theirs)):
        return None
    item = next(i for i in range(len(ours)) if not rule.alike(ours[i], theirs[i], {}))
    if any(isinstance(part, str | None) for part in (ours[item], theirs[item])):
        return None
    one, other = np.asarray(ours[item], float), np.asarray(theirs[item], float)
    with np.errstate(invalid="ignore"):
        gaps = np.where(rule.misses(one, other), abs(one - other), 0)
    at = tuple(map(int, np.unravel_index(gaps.argmax(), gaps.shape)))
    place = f"In item {item}" + f", at index {at}" * bool(at) if ours[1:] else f"At index {at}"
    return place, float(one[at]), float(other[at])


def _labelled(name: str, value: Any, digits: int = DIGITS) -> str:
    lead = f"# {name} = "
    return lead + _text(value, digits).replace("\n", "\n" + "#".ljust(len(lead)))


def _text(value: Any, digits: int) -> str:
    if isinstance(value, dict):
        keys = list(value)[:MOST_ITEMS]
        return "\n".join(f"{str(key)[:40]}: {_text(value[key], digits)}" for key in keys)
    if isinstance(value, list | tuple):
        parts = [_text(item, digits) for item in value[:MOST_ITEMS]]
        parts += ["..."] if len(value) > MOST_ITEMS else []
        joint = ",\n " if any("\n" in part for part in parts) else ", "
        return ("[{}]" if isinstance(value, list) else "({})").format(joint.join(parts))
    if isinstance(value, np.ndarray):
        if value.size > MOST_NUMBERS:
            return f"an array of shape {value.shape}"
        number: Any = {"float_kind": lambda v: f"{v:.{digits}g}"}
        return np.array2string(value, separator=", ", formatter=number).replace("\n\n", "\n")
    return f"{value:.{digits}g}" if isinstance(value, float | np.floating) else repr(value)[:200]
