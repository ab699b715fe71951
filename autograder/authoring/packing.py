"""Making packs: draw the inputs, then record what the reference and each mistake do with them."""

import re
import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np

from autograder.authoring.scripts import script
from autograder.record.digests import DIAGNOSING, code_key
from solutions import catalogue
from solutions.catalogue import Answer, Mistake
from trainlab.checking import Close, Exercise, registry
from trainlab.checking.diagnosis.naming import agreement
from trainlab.checking.judging import judge_profile, profile
from trainlab.checking.local import attempt
from trainlab.checking.observing import observe
from trainlab.checking.packs import Pack, Packs, decode, encode, public
from trainlab.checking.records import KnownMistake, Profile, Trial
from trainlab.checking.spec import Check
from trainlab.errors import TrainlabError

PUBLIC_SEED = 0


def make_packs(notebook: str, seed: int = PUBLIC_SEED, with_mistakes: bool = True) -> Packs:
    """A pack for each check of `notebook`. Any seed but the public one makes secret packs.

    Only an answer that has passed the public pack meets the secret one. So a secret pack records
    only the mistakes that the stored public pack lets through.
    """
    known, packs = catalogue.load(notebook), {}
    mistakes = known.mistakes if with_mistakes else []
    if mistakes and seed != PUBLIC_SEED:
        caught = {(name, m.name) for name, pack in public(notebook).items() for m in pack.mistakes}
        mistakes = [m for m in mistakes if (m.exercise, m.name) not in caught]
    for name, check in registry.checks(notebook).items():
        packs[name] = _drawn(notebook, check, seed)
        if isinstance(check, Exercise):
            its_own = [m for m in mistakes if m.exercise == name]
            packs[name] = _recorded(check, packs[name], known.references[name], its_own)
    return packs


def require_usable_public_packs(notebook: str) -> None:
    """After an edit with no build, the stored packs could fail a right answer."""
    checks, stored = registry.checks(notebook), public(notebook)
    functions = catalogue.load(notebook).functions()
    exercises = [check for check in checks.values() if isinstance(check, Exercise)]
    with suppress(LookupError, ValueError, TypeError):  # its trials do not fit the cases
        if stored.keys() == checks.keys() and all(
            attempt(check, functions, replace(stored[check.name], secret=True)).passed
            for check in exercises
        ):
            return
    raise TrainlabError(f"The public checks of {notebook} are stale: run `autograder build`.")


def public_packs_are_current(notebook: str) -> bool:
    """Whether new packs would differ from the stored ones by no more than two CPUs' rounding.

    The mistakes are not run. They are compared by a digest of their code, since a wrong result
    may depend on something that varies between machines, such as the sign of an eigenvector.
    """
    try:
        stored = public(notebook)
    except TrainlabError:
        return False
    fresh = decode(encode(make_packs(notebook, with_mistakes=False)))
    return fresh.keys() == stored.keys() and all(
        _equivalent(check, fresh[name], stored[name])
        for name, check in registry.checks(notebook).items()
    )


def _drawn(notebook: str, check: Check, seed: int) -> Pack:
    secret, trials = seed != PUBLIC_SEED, []
    for index, case in enumerate(check.cases):
        if case.secret and not secret:
            continue
        rng = np.random.default_rng([seed, zlib.crc32(check.name.encode()), index])
        if case.draw:
            inputs = case.draw(rng)
        else:
            inputs = catalogue.private_inputs(notebook, check.name, index, rng)
        trials.append(Trial(index, inputs, int(rng.integers(2**31))))
    return Pack(secret, trials, made_from=code_key(notebook, DIAGNOSING))


def _recorded(check: Exercise, pack: Pack, reference: Answer, mistakes: list[Mistake]) -> Pack:
    request = pack.request()
    expected = profile(check, pack, observe(check, [reference.function], request))
    for reading in expected.readings:
        if reading.error:
            raise TrainlabError(f"The solution of `{check.name}` fails: {reading.error}")
    shown = [] if pack.secret else request.trials
    scripts = tuple(script(check, reference.function, trial) for trial in shown)
    pack = replace(pack, reference=expected, scripts=scripts)

    recorded = []
    for mistake in mistakes:
        found = profile(check, pack, observe(check, [mistake.function], request))
        # A mistake that only a secret case shows stays out of the public pack, with its hint.
        if not judge_profile(check, replace(pack, secret=True), found).passed:
            recorded.append(KnownMistake(mistake.name, mistake.hint, _without_code(found)))
    return replace(pack, mistakes=tuple(recorded))


def _without_code(found: Profile) -> Profile:
    readings = [replace(r, error=r.error and replace(r.error, where="")) for r in found.readings]
    return replace(found, readings=readings)


def _equivalent(check: Check, ours: Pack, theirs: Pack) -> bool:
    trials = [[vars(trial) for trial in pack.trials] for pack in (ours, theirs)]
    if ours.made_from != theirs.made_from or not Close("").alike(trials[0], trials[1], {}):
        return False
    if not ours.reference or not theirs.reference:
        return ours.reference == theirs.reference
    # A script's last digits may differ between CPUs, so only its words are compared.
    words = [[re.findall(r"[a-z_]{2,}", text) for text in pack.scripts] for pack in (ours, theirs)]
    return words[0] == words[1] and all(agreement(check, ours, ours.reference, theirs.reference))
