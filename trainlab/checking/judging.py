"""Judging an observation against a pack."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from trainlab.checking import contract, examples, explaining, failures
from trainlab.checking.diagnosis import diagnose
from trainlab.checking.diagnosis.evidence import Evidence
from trainlab.checking.packs import Pack
from trainlab.checking.records import Observation, Outcome, Profile, Reading
from trainlab.checking.rules import Rule, Within
from trainlab.checking.spec import Check, Exercise, Inputs, TrainingTest
from trainlab.checking.verdict import Line, Reason, Verdict, blocked
from trainlab.checking.wire import is_finite, leaves


def judge(check: Check, pack: Pack, observation: Observation) -> Verdict:
    verdict = judge_profile(check, pack, profile(check, pack, observation), observation.outcomes)
    return replace(verdict, device=observation.device)


def judge_profile(
    check: Check, pack: Pack, found: Profile, outcomes: Sequence[Outcome] = ()
) -> Verdict:
    errors = [reading.error for reading in found.readings if reading.error]
    if any(error.unwritten == check.name for error in errors):
        return blocked(check.name, check.points, Reason.NOT_WRITTEN)
    if any(error.stub_left == check.name for error in errors):
        return blocked(check.name, check.points, Reason.STUB_LEFT, f"it {failures.STUB_LEFT}")

    by_trial = _trial_lines(check, pack, found)
    lines = _merged(by_trial, fold=isinstance(check, Exercise)) + _promises(check, found)
    undefined = frozenset(error.undefined for error in errors if error.undefined)
    verdict = Verdict(check.name, 0.0, check.points, lines, undefined=undefined)
    if verdict.passed:
        lacks_cases = isinstance(check, Exercise) and len(pack.trials) < len(check.cases)
        return replace(verdict, score=float(check.points), provisional=lacks_cases)
    if isinstance(check, TrainingTest):
        share = sum(line.passed for line in lines) / len(lines)
        return replace(verdict, score=check.points * share * check.tiered)
    met = [[line.passed for line in own] for own in by_trial]
    evidence = Evidence(check, pack, found, met, outcomes)
    mistake, hint = diagnose(evidence)
    return replace(verdict, mistake=mistake, hint=hint, example=examples.shown(evidence))


def profile(check: Check, pack: Pack, observation: Observation) -> Profile:
    """An observation boiled down to what a pack stores, and what the judge compares."""
    readings = [
        _read(check.cases[trial.case].rules, trial.inputs, outcome)
        for trial, outcome in zip(pack.trials, observation.outcomes, strict=True)
    ]
    promised = contract.promises(check) if isinstance(check, Exercise) else {}
    faults = {name: text for name, text in observation.faults.items() if name in promised}
    return Profile(readings, faults, observation.parameters)


def _trial_lines(check: Check, pack: Pack, found: Profile) -> list[list[Line]]:
    """For each trial, a line for each of its rules."""
    expected = pack.reference.readings if pack.reference else [None] * len(pack.trials)
    return [
        [
            _line(rule, position, trial.inputs, reading, due, pack.secret)
            for position, rule in enumerate(check.cases[trial.case].rules)
        ]
        for trial, reading, due in zip(pack.trials, found.readings, expected, strict=True)
    ]


def _read(rules: tuple[Rule, ...], inputs: Inputs, outcome: Outcome) -> Reading:
    if outcome.error:
        return Reading(error=outcome.error)
    parts = leaves(outcome.result)
    return Reading(
        [part.shape if isinstance(part, np.ndarray) else None for part in parts],
        is_finite(parts),
        [_summary(rule, outcome.result, inputs) for rule in rules],
    )


def _summary(rule: Rule, result: Any, inputs: Inputs) -> Any:
    try:
        with np.errstate(all="ignore"):
            return rule.summarise(result, inputs)
    except Exception:  # a result of the wrong form can break a statistic in any way
        return None


def _merged(by_trial: list[list[Line]], fold: bool) -> tuple[Line, ...]:
    """A line for each claim, which shows its first miss.

    One slip can fail many claims, even some that are true of the code. So with `fold`, the misses
    of later trials are folded away, and so is one that repeats what is already said.
    """
    lines: dict[str, Line] = {}
    said: set[str] = set()
    for own in by_trial:
        is_later = bool(said)
        for line in own:
            if line.claim in lines and not lines[line.claim].passed:
                continue
            lines[line.claim] = line
            if line.passed:
                continue
            is_repeat = line.detail in said or (bool(said) and line.detail == explaining.UNMEASURED)
            if fold and (is_later or is_repeat):
                lines[line.claim] = replace(line, folded=True)
            elif is_repeat and not line.measured:
                lines[line.claim] = replace(line, detail="")
            said.add(line.detail)
    return tuple(lines.values())


def _promises(check: Check, found: Profile) -> tuple[Line, ...]:
    if isinstance(check, TrainingTest) or all(reading.error for reading in found.readings):
        return ()
    return tuple(
        Line(claim, fault not in found.faults, found.faults.get(fault, ""))
        for fault, claim in contract.promises(check).items()
    )


def _line(
    rule: Rule,
    position: int,
    inputs: Inputs,
    reading: Reading,
    expected: Reading | None,
    secret: bool,
) -> Line:
    if secret and expected and reading.error and reading.error.kind:
        # Python's messages quote values, as a KeyError does its key.
        return Line(rule.claim, False, str(replace(reading.error, message="")))
    if problem := explaining.malformed(reading, expected):
        return Line(rule.claim, False, problem)
    summary = reading.summaries[position]
    wanted = expected.summaries[position] if expected else None
    if summary is None and (wanted is not None or not expected):
        return Line(rule.claim, False, explaining.UNMEASURED)
    passed = rule.accepts(summary, wanted, inputs)
    if isinstance(rule, Within):
        # A training run's figure is worth seeing even when it passes.
        detail = explaining.statistic(rule, summary, inputs, passed, secret)
        shown = "" if passed and expected else detail
        return Line(rule.claim, passed, shown, (summary, *rule.bounds(inputs)))
    return Line(
        rule.claim, passed, "" if passed else explaining.miss(rule, summary, wanted, inputs)
    )
