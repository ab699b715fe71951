"""Notes on what a random function drew, beside the distribution that is asked of it."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from trainlab.checking.diagnosis.evidence import Evidence
from trainlab.checking.rules import Close, Sample, Sampler
from trainlab.checking.spec import Inputs

Drawn = tuple[Sample, Inputs]


def note(evidence: Evidence) -> str:
    """What the first missed rule with a `sample` found, and how a second trial compares."""
    first = evidence.failed[0]
    rules = zip(evidence.rules(first), evidence.met[first], strict=True)
    missed = [rule for rule, met in rules if not met and not isinstance(rule, Close)]
    sampler = next((rule.sample for rule in missed if rule.sample), None)
    if not sampler or not (lead := _drawn(evidence, first, sampler)):
        return ""
    # Values that should all be equal are picked out of the result, such as those that a mask
    # keeps. If they vary, and another rule failed first, the wrong ones may have been picked.
    if not lead[0].std and not _is_fixed(lead[0]) and missed[0].sample is not sampler:
        return ""
    later = (
        _drawn(evidence, index, sampler)
        for index in range(len(evidence.met))
        if index != first
        and any(getattr(rule, "sample", None) is sampler for rule in evidence.rules(index))
    )
    other = next(filter(None, later), None)
    notes = _described(lead[0]), _centre(*lead), other and _spreads(lead, other)
    return " ".join(filter(None, notes))


def _drawn(evidence: Evidence, index: int, sampler: Sampler) -> Drawn | None:
    inputs = evidence.pack.trials[index].inputs
    with suppress(Exception):  # a result of the wrong form can break a sampler in any way
        sample = sampler(evidence.outcomes[index].result, inputs)
        values = np.ravel(sample.values).astype(float)
        if values.size > 1 and np.isfinite(values).all():
            return replace(sample, values=values), inputs
    return None


def _is_fixed(sample: Sample) -> bool:
    return bool(np.ptp(sample.values) <= 1e-3 * abs(sample.values).max())


def _described(sample: Sample) -> str:
    values = sample.values
    scale = max(abs(values).max(), 1e-30)

    def shown(number: float) -> str:
        return f"{number if abs(number) > 1e-4 * scale else 0:.3g}"

    if _is_fixed(sample):
        yours = f"are all {values.mean():.4g}"
    else:
        yours = (
            f"run from {shown(values.min())} to {shown(values.max())}, with a mean of "
            f"{shown(values.mean())} and a std of {shown(values.std())}"
        )
    if sample.std:
        span = "run from {:.3g} to {:.3g}, with".format(*sample.ends) if sample.ends else "have"
        due = f"{span} a mean of {sample.mean:.3g} and a std of {sample.std:.3g}"
    else:
        due = f"all be {sample.mean:.4g}"
    return f"In the example, your {sample.name} {yours}. They should {due}."


def _centre(sample: Sample, inputs: Inputs) -> str:
    """A draw that is lopsided, or that an argument has moved."""
    values = sample.values
    if _is_fixed(sample) or not sample.std:
        return ""
    slack = 0.02 * np.ptp(values)
    if values.min() > sample.mean - slack or values.max() < sample.mean + slack:
        side = "above" if values.mean() > sample.mean else "below"
        return (
            f"Yours lie almost wholly {side} {sample.mean:.3g}, and half should be on each side. "
            "If you use `torch.rand`, follow both ends of its range, [0, 1), through your formula."
        )
    noise, gap = 3 * values.std() / math.sqrt(values.size), values.mean() - sample.mean
    for name, value in _arguments(inputs).items():
        if isinstance(value, float) and abs(gap - value) < noise < abs(value) / 3:
            return f"Your mean is off by about `{name}`. Is it added where it should multiply?"
    return ""


def _spreads(one: Drawn, other: Drawn) -> str:
    """How the std follows the arguments, from two trials."""
    (a, inputs), (b, other_inputs) = one, other
    if not (a.std and b.std) or _is_fixed(a) or _is_fixed(b):
        return ""
    if min(a.values.size, b.values.size) < 10_000:  # too few to compare stds to within 5%
        return ""
    yours = a.values.std(), b.values.std()
    ratios = yours[0] / a.std, yours[1] / b.std
    if math.isclose(*ratios, rel_tol=0.05):
        return ""
    changed = " and ".join(
        f"`{name}` = {value}"
        for name, value in _arguments(other_inputs).items()
        if value != inputs.get(name)
    )
    if math.isclose(*yours, rel_tol=0.05):
        return f"With {changed}, your std stays about the same, and it should become {b.std:.3g}."
    return (
        f"Your std is {ratios[0]:.3g} times the right one here, and {ratios[1]:.3g} times with "
        f"{changed}. No constant factor mends both, so check which arguments enter your formula, "
        "and how."
    )


def _arguments(inputs: Inputs) -> Inputs:
    return {k: v for k, v in inputs.items() if k[0] != "_" and isinstance(v, int | float | tuple)}
