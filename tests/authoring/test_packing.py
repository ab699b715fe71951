"""Known mistakes are run only where their results are used."""

from dataclasses import replace

from autograder.authoring import packing
from tests.support import FIRST
from trainlab.checking.packs import public


def test_a_secret_pack_records_the_mistakes_that_the_public_one_lets_through(monkeypatch):
    stored = public(FIRST)
    missed, *caught = stored["accuracy"].mistakes
    stored["accuracy"] = replace(stored["accuracy"], mistakes=tuple(caught))
    monkeypatch.setattr(packing, "public", lambda _: stored)
    secret = packing.make_packs(FIRST, seed=1)
    assert [mistake.name for mistake in secret["accuracy"].mistakes] == [missed.name]


def test_packs_are_stale_once_the_code_of_a_mistake_changes(monkeypatch):
    assert packing.public_packs_are_current(FIRST)
    monkeypatch.setattr(packing, "code_key", lambda *_: "edited")
    assert not packing.public_packs_are_current(FIRST)
