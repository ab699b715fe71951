"""`autograder build`: the students' notebooks and the public packs."""

from collections.abc import Iterator
from pathlib import Path

import nbformat

from autograder.authoring import pictures
from autograder.authoring.composing import source_notebook
from autograder.authoring.packing import make_packs, public_packs_are_current
from autograder.authoring.releasing import released
from trainlab import paths
from trainlab.checking import packs
from trainlab.files import write_atomically


def stale(notebook: str) -> Iterator[tuple[Path, bytes]]:
    """Each generated file of `notebook` that is out of date, with what it should hold."""
    yield from pictures.stale(notebook)

    path = paths.NOTEBOOKS / f"{notebook}.ipynb"
    text = nbformat.writes(released(source_notebook(notebook))) + "\n"
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        yield path, text.encode()

    if not public_packs_are_current(notebook):
        yield paths.PUBLIC_PACKS / f"{notebook}.json", packs.encode(make_packs(notebook))


def build(notebook: str) -> list[Path]:
    """Rewrite the stale files of `notebook`, and return their paths."""
    written = []
    for path, content in stale(notebook):  # one by one: a notebook holds the new diagrams
        write_atomically(path, content)
        written.append(path)
    return written
