"""The grader's warm server: `trainlab.running.server`, with each fork confined.

A fork holds all of its parent's memory. So this process starts with an almost empty environment,
never imports `solutions` or the judge, and never sees a pack or a notebook.
"""

from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder.sandbox import policy
from trainlab import data, paths
from trainlab.checking import registry
from trainlab.running import server


def main() -> None:
    for notebook in paths.notebook_names():  # what each student's fork would otherwise load
        registry.checks(notebook)
        with suppress(ModuleNotFoundError):
            import_module(f"trainlab.figures.{paths.topic(notebook)}")
    data.preload()
    server.main(_confine)


def _confine(request: dict[str, Any]) -> None:
    if request["confined"]:
        hidden = [Path(path) for path in request["hidden"]]
        policy.confine(
            Path(request["scratch"]), hidden, request["disk_mb"] * 2**20, request["user"]
        )
