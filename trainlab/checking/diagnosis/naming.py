"""Naming a known mistake. A wrong name is worse than none, so a tie names nothing."""

from itertools import combinations

import numpy as np

from trainlab.checking.diagnosis.errors import gist
from trainlab.checking.diagnosis.evidence import Evidence
from trainlab.checking.packs import Pack
from trainlab.checking.records import KnownMistake, Profile, Reading
from trainlab.checking.rules import Close
from trainlab.checking.spec import Check
from trainlab.checking.wire import leaves

# A result has blown up if it is this many times the right one's size. It is then known only to
# within this share of itself.
BLOWN_UP, DRIFT = 10, 0.05


def twin(evidence: Evidence) -> KnownMistake | None:
    """The known mistake that behaves as the answer does in every trial, if just one does."""
    found, trials = evidence.found, range(len(evidence.met))
    order = sorted(trials, key=lambda index: index not in evidence.failed)  # rule most out quickly
    twins = [m for m in evidence.pack.mistakes if all(_same(evidence, i, m) for i in order)]
    twins = twins or [m for m in evidence.pack.mistakes if _same_but_for_drift(evidence, m)]
    if len(twins) > 1 or all(found.readings[index].error for index in evidence.failed):
        twins = [m for m in twins if m.profile.faults.keys() == found.faults.keys()]
    return twins[0] if len(twins) == 1 else None


def suspects(evidence: Evidence) -> list[KnownMistake]:
    """One known mistake, or two at once, that would give the first failed trial's very numbers.

    They need not fit every trial, since a further slip may spoil some. A mistake is ruled out if
    it fails a trial that the answer passes, or often gives other numbers than the answer's.
    """
    first = evidence.first
    if first is None or not _distinctive(evidence, first):
        return []
    passed = [index for index in range(len(evidence.met)) if index not in evidence.failed]
    possible = [m for m in evidence.pack.mistakes if all(_same(evidence, i, m) for i in passed)]
    matching = [m for m in possible if _same(evidence, first, m)]
    if accounted := [m for m in matching if _accounts_for_its_share(evidence, m)]:
        return accounted if len(accounted) == 1 else []
    usable = [m for m in possible if _numbers(evidence, first, m.profile) is not None]
    both = [two for two in combinations(usable, 2) if _combine(evidence, *two)]
    return list(both[0]) if len(both) == 1 else []


def agreement(check: Check, pack: Pack, one: Profile, other: Profile) -> list[bool]:
    """For each trial, whether the two profiles could have come from the same function."""
    return [
        _alike(check, pack, index, *readings)
        for index, readings in enumerate(zip(one.readings, other.readings, strict=True))
    ]


def _same(evidence: Evidence, index: int, known: KnownMistake) -> bool:
    readings = evidence.found.readings[index], known.profile.readings[index]
    return _alike(evidence.check, evidence.pack, index, *readings)


def _same_but_for_drift(evidence: Evidence, known: KnownMistake) -> bool:
    """Whether the two agree closely where the mistake blows up, and exactly everywhere else.

    A run that diverges, or a division by almost 0, magnifies rounding. That differs between CPUs
    and between versions of torch, so even the mistake itself may not give the pack's numbers.
    """
    exact = []
    for index in range(len(evidence.met)):
        if _same(evidence, index, known):
            exact.append(index)
            continue
        profiles = evidence.found, known.profile, evidence.reference
        yours, its, due = (_numbers(evidence, index, profile) for profile in profiles)
        if yours is None or its is None or due is None:
            return False
        size = abs(its).max(initial=0)
        if size <= BLOWN_UP * abs(due).max(initial=0) or abs(yours - its).max() > DRIFT * size:
            return False
    return any(index in evidence.failed and _distinctive(evidence, index) for index in exact)


def _alike(check: Check, pack: Pack, index: int, one: Reading, other: Reading) -> bool:
    if one.error and other.error:
        return gist(one.error) == gist(other.error)
    if one.error or other.error or (one.shapes, one.finite) != (other.shapes, other.finite):
        return False
    trial = pack.trials[index]
    return all(
        ours is theirs if ours is None or theirs is None else rule.alike(ours, theirs, trial.inputs)
        for rule, ours, theirs in zip(
            check.cases[trial.case].rules, one.summaries, other.summaries, strict=True
        )
    )


def _accounts_for_its_share(evidence: Evidence, known: KnownMistake) -> bool:
    """Whether the answer gives the mistake's numbers in most of the trials that both get wrong."""
    right = agreement(evidence.check, evidence.pack, known.profile, evidence.reference)
    readings = evidence.found.readings
    sound = [i for i in evidence.failed if readings[i].finite and not readings[i].error]
    shared = [_same(evidence, index, known) for index in sound if not right[index]]
    return sum(shared) >= max(0.75 * len(shared), 1)


def _combine(evidence: Evidence, one: KnownMistake, other: KnownMistake) -> bool:
    """Whether the two mistakes' effects add up, or multiply, to the answer's numbers."""
    profiles = evidence.found, evidence.reference, one.profile, other.profile
    fits = []
    for index in evidence.failed:
        numbers = [n for p in profiles if (n := _numbers(evidence, index, p)) is not None]
        if len(numbers) == len(profiles):
            yours, due, a, b = numbers
            sums = np.isclose(yours + due, a + b, 1e-4, 1e-5)
            products = np.isclose(yours * due, a * b, 1e-4, 0) & (due != 0)
            fits.append((sums | products).all())
            if not fits[0]:
                return False
    return len(fits) > 1 and sum(fits) >= 0.75 * len(fits)


def _numbers(evidence: Evidence, index: int, profile: Profile) -> np.ndarray | None:
    """All that the `Close` rules compare in a trial, if it has the reference's form."""
    reading, expected = profile.readings[index], evidence.reference.readings[index]
    if reading.error or not reading.finite or reading.shapes != expected.shapes:
        return None
    kept = [i for i, rule in enumerate(evidence.rules(index)) if isinstance(rule, Close)]
    parts, due = (leaves([r.summaries[i] for i in kept]) for r in (reading, expected))
    if not parts or any(isinstance(part, str | None) for part in parts + due):
        return None
    if list(map(np.shape, parts)) != list(map(np.shape, due)):
        return None
    return np.concatenate([np.ravel(part) for part in parts]).astype(float)


def _distinctive(evidence: Evidence, index: int) -> bool:
    """Whether a trial's numbers are too irregular for two functions to share by chance."""
    numbers = _numbers(evidence, index, evidence.found)
    return numbers is not None and not np.allclose(numbers * 100, np.round(numbers * 100))
