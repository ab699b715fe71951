"""Notes on a result that has the wrong shape, or is not finite."""

import math

import numpy as np

from trainlab.checking.diagnosis.evidence import TRIED, Evidence
from trainlab.checking.records import Shape
from trainlab.checking.wire import leaves

OVERFLOWS = 80  # inputs this large count as huge: float32's exp overflows from 88.7 on
FLOAT32 = "In float32, `exp` for one gives infinity above 88, and 0 below about −104."
FLOAT16 = "The largest float16 is 65504, so check the dtype of each step."


def note(evidence: Evidence) -> str:
    first = evidence.failed[0]
    reading, expected = evidence.found.readings[first], evidence.reference.readings[first]
    if reading.error:
        return ""
    if reading.shapes == [None] != expected.shapes:
        return "Your function gives back no numbers. Does every path end in a `return` of them?"
    if len(reading.shapes) != len(expected.shapes):
        return "Compare what you return with the docstring, which lists the parts and their order."
    for got, due in zip(reading.shapes, expected.shapes, strict=True):
        if got != due:
            return "" if got is None or due is None else _shape(got, due)
    return _not_finite(evidence) if expected.finite and not reading.finite else ""


def _shape(got: Shape, due: Shape) -> str:
    long_got, long_due = ([size for size in shape if size != 1] for shape in (got, due))
    if long_got == long_due and len(got) > len(due):
        return "Your result has a spare axis of length 1, such as `keepdim` or `None` leaves."
    if long_got == long_due and len(got) < len(due):
        return (
            "Your result lacks an axis of length 1. A reduction drops its axis, and a bare "
            "`squeeze()` removes every such axis, even that of a batch of one."
        )
    if not due:
        return "One number is due, and you return several. Is a sum or a mean missing?"
    if not got:
        return "You return one number, and several are due. Does a reduction run over every axis?"
    if sorted(got) == sorted(due):
        return "Your result's shape has the right lengths in another order. Is it transposed?"
    if len(got) > len(due) and math.prod(got) > math.prod(due):
        return (
            "Your result has too many axes. Often a reduction is missing, or broadcasting has "
            "paired every element with every other, as (N,) does with (N, 1)."
        )
    if len(got) > len(due):
        return "Your result has too many axes. Is a reshape missing?"
    if len(got) < len(due):
        return "Your result has too few axes. Does a reduction, an index or a reshape drop one?"
    axes = [axis for axis, sizes in enumerate(zip(got, due, strict=True)) if sizes[0] != sizes[1]]
    return (
        f"Axis {axes[0]} of your result has length {got[axes[0]]}, where {due[axes[0]]} is due. "
        "Check which axis each step runs along, and where it starts and stops."
    )


def _not_finite(evidence: Evidence) -> str:
    first = evidence.failed[0]
    broken = [p for p in evidence.pairs if p.trial == first and not np.isfinite(p.yours).all()]
    if broken and all(pair.is_gradient for pair in broken):
        return (
            "The gradient is not finite. Does any step overflow, or take a root, a logarithm or a "
            "division at 0? That counts even in a branch that `torch.where` discards."
        )
    given = leaves(evidence.pack.trials[first].inputs)
    is_half = any(isinstance(x, np.ndarray) and x.dtype == np.float16 for x in given)
    trials = enumerate(evidence.found.readings)
    smallest = min(evidence.largest_input(i) for i, reading in trials if not reading.finite)
    if smallest >= OVERFLOWS > evidence.largest_input(0):
        return (
            f"{TRIED}, NaN or infinity appears only with values beyond ±{OVERFLOWS}. "
            "Does a step overflow, or underflow to 0? " + (FLOAT16 if is_half else FLOAT32)
        )
    return (
        "Print each step for the example, to find the first NaN or infinity. It may be there from "
        "the start (0 × ∞ is NaN), or come from an overflow, a division by 0, or a logarithm or "
        "root outside its domain."
    )
