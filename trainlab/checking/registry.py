"""Finding a notebook's exercises and training tests."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from trainlab.checking.spec import Check
from trainlab.paths import topic


def has_file(package: str, notebook: str) -> bool:
    return topic(notebook).isidentifier() and bool(find_spec(f"{package}.{topic(notebook)}"))


def contents(package: str, notebook: str) -> dict[str, Any]:
    """What a notebook's file in `package` defines. A notebook need not have one."""
    exists = has_file(package, notebook)
    return vars(import_module(f"{package}.{topic(notebook)}")) if exists else {}


@cache
def checks(notebook: str) -> dict[str, Check]:
    """The exercises of `notebook`, then its training tests, by name."""
    exercises = contents("trainlab.cases", notebook).get("EXERCISES", [])
    tests = contents("trainlab.runs", notebook).get("TESTS", [])
    return {check.name: check for check in [*exercises, *tests]}
