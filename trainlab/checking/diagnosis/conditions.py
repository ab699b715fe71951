"""Notes on what the failed trials' inputs have in common, and the passed trials' lack."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from trainlab.checking.calls import call
from trainlab.checking.diagnosis.evidence import TRIED, Evidence
from trainlab.checking.diagnosis.forms import OVERFLOWS
from trainlab.checking.spec import Inputs


class Feature(NamedTuple):
    """Something that is true of one argument in one trial."""

    words: str  # completes "It fails only when …", with {} for the arguments that have it
    argument: str
    advice: str = ""
    is_switch: bool = False  # True or False is passed: some trials with that value may still pass
    fewest: int = 1  # the failed trials that it takes to rule out chance


def note(evidence: Evidence, is_aside: bool) -> str:
    """The features that set the failed trials apart. If several do, none is blamed.

    is_aside: another note already says how the answer is wrong. Features that trials may share
        by chance are then left out. Switches are named only then, as alone they say too little.
    """
    features = [list(_features(evidence, index)) for index in range(len(evidence.met))]
    passed = [own for index, own in enumerate(features) if index not in evidence.failed]
    telling = [
        feature
        for feature in (features[evidence.failed[0]] if passed else ())
        if all(feature in features[index] for index in evidence.failed)
        and not (all if feature.is_switch else any)(feature in own for own in passed)
        and (1 if is_aside else len(evidence.failed)) >= feature.fewest
        and (is_aside or not feature.is_switch)
    ]
    clauses = [
        words.format(" and ".join(f"`{f.argument}`" for f in telling if f.words == words))
        for words in dict.fromkeys(feature.words for feature in telling)
    ]
    if not 0 < len(clauses) < 4:
        return ""
    advice = telling[0].advice if len(clauses) == 1 else ""
    return f"{TRIED}, it fails only when {', and '.join(clauses)}. {advice}".strip()


def one_at_a_time(evidence: Evidence) -> str:
    """Whether a single row, or a single column, gives the right result and several do not."""
    if evidence.first != 0 or not (pairs := evidence.like_the_first):
        return ""
    name = next(iter(pairs[0].matrices), "")
    switches = {k: v for k, v in pairs[0].inputs.items() if isinstance(v, bool)}
    flat = [
        pair
        for pair in pairs
        if name in pair.matrices and all(pair.inputs.get(k) is v for k, v in switches.items())
    ]
    notes = []
    for axis, line in enumerate(("row", "column")):
        alone = [pair for pair in flat if pair.inputs[name].shape[axis] == 1]
        if any(p.due.any() for p in alone) and not any(p.trial in evidence.failed for p in alone):
            notes.append(
                f"{TRIED}, it is right when `{name}` has a single {line}. That may be "
                f"luck, but check how you combine several {line}s: which steps come before a "
                "sum, a mean or a maximum, and which after?"
            )
    return notes[0] if len(notes) == 1 else ""


def _features(evidence: Evidence, index: int) -> Iterator[Feature]:
    """What is true of the arguments in a trial."""
    every = [
        {
            name: value
            for name, value in trial.inputs.items()
            if name in evidence.reference.parameters
        }
        for trial in evidence.pack.trials
    ]
    yield from _settings(every[index], every)
    yield from _defaults(evidence, index, every)
    arrays = {name: value for name, value in every[index].items() if isinstance(value, np.ndarray)}
    for (one, a), (other, b) in combinations(arrays.items(), 2):
        began_equal = np.array_equal(every[0].get(one, 0), every[0].get(other, 1))
        if began_equal and not np.array_equal(a, b):
            advice = "Check which one each step should use."
            yield Feature(f"{{}} differs from `{one}`", other, advice)
    first = evidence.failed[0]
    if not evidence.is_plain(first, evidence.met[first].index(False)):
        return  # the rule measures something, and the arrays were chosen to suit that measure
    for name, array in arrays.items():
        yield from _looks(name, array, np.ndim(every[0].get(name, array)))
        if index and array.size > 1 and (array < 0).all():
            yield Feature("all the values in {} are negative", name)


def _settings(inputs: Inputs, every: list[Inputs]) -> Iterator[Feature]:
    """Arguments that are 0, and switches that over a third of the trials set otherwise."""
    for name, value in inputs.items():
        differing = sum(other.get(name) is not value for other in every)
        if isinstance(value, bool) and differing > len(every) / 3:
            yield Feature(f"{value} is passed for {{}}", name, is_switch=True)
        if type(value) in (int, float) and value == 0:
            yield Feature("0 is passed for {}", name)


def _defaults(evidence: Evidence, index: int, every: list[Inputs]) -> Iterator[Feature]:
    """Only a plain call shows that an argument is left out: an observer may pass its own."""
    cases = (evidence.check.cases[trial.case] for trial in evidence.pack.trials)
    plain = [at for at, case in enumerate(cases) if case.observe is call]
    for name in dict.fromkeys(name for inputs in every for name in inputs):
        without = [at for at in plain if name not in every[at]]
        if index in without:
            yield Feature("the call leaves out {}", name, "Compare your defaults with the stub's.")
        elif without and name in every[index]:
            yield Feature("a value is passed for {}", name, "Check each place where it belongs.")


def _looks(name: str, array: np.ndarray, usual_axes: int) -> Iterator[Feature]:
    if array.dtype.kind == "u":
        advice = (
            "Their arithmetic wraps around (in uint8, 3 − 5 is 254), and an integer array drops "
            "any fraction that is stored in it."
        )
        yield Feature("there are integers in {}", name, advice)
    if array.ndim > usual_axes:
        advice = "Check which axis each step uses."
        yield Feature(f"there are {usual_axes + 1} or more axes in {{}}", name, advice, fewest=2)
    if array.ndim and len(array) == 1:
        yield Feature("there is a single row in {}", name)
    if array.ndim == 2 and len(array) > 1 and (array == array[0]).all(0).any():
        yield Feature("a column of {} is constant", name)
    if array.dtype.kind != "f" or not array.size:
        return
    sizes = abs(array).max(0) if array.ndim == 2 else abs(array).max(keepdims=True)
    if 0 < sizes.min() < 0.1 and sizes.max() > 1e4 * sizes.min():
        yield Feature("some columns of {} are tiny and others large", name)
    elif sizes.max() >= OVERFLOWS:
        yield Feature(f"there are values beyond ±{OVERFLOWS} in {{}}", name)
    if (array == 0).any():
        yield Feature("there is an exact 0 in {}", name, fewest=2)
