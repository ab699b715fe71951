"""A course's source/: the lessons as `course.toml` fits them, with the instructor's edits."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from autograder.authoring import lessons
from autograder.authoring.composing import note_release, source_notebook
from autograder.course import source_edits
from autograder.course.folder import Course
from autograder.plan.choices import Plan
from autograder.record.digests import digest
from trainlab import paths
from trainlab.errors import TrainlabError
from trainlab.files import write_atomically

# What we last wrote, which tells an instructor's edits from our own text. For each assignment:
# its `source_edits.originals`, or in format 1 a single digest of all its cells.
WRITTEN = paths.SECRET_PACKS / "sources.json"
SET_ASIDE = paths.SECRET_PACKS / "set_aside"


class Sources:
    def __init__(self, course: Course) -> None:
        self.course, self.record = course, course.root / WRITTEN
        self.written: dict[str, Any] = {}
        if self.record.exists():
            self.written = json.loads(self.record.read_bytes())

    def own(self) -> list[str]:
        """The notebooks that the instructor made in source/, which come from no lesson."""
        ours = {*self.written, *lessons.names()}
        return [name for name in self.course.source_names() if name not in ours]

    def write(self, plan: Plan) -> Iterator[str]:
        """Yields a line for each thing that the instructor should know."""
        own, wanted = self.own(), [*plan.assignments] or self.kept_by_default() or lessons.names()
        for name in self.course.source_names():
            if name not in wanted and name not in own:
                self._set_aside(name)
                yield f"{name} is not in course.toml, so it was set aside. Its grades are kept."
        for name in wanted:
            if name not in own:
                yield from self._write(name, source_notebook(name, plan))

    def kept_by_default(self) -> list[str]:
        """The notebooks in source/, which a course.toml that lists no assignment keeps."""
        present, known = self.course.source_names(), {*self.own(), *lessons.names()}
        if renamed := [name for name in present if name not in known]:
            raise TrainlabError(
                f"course.toml has no [[assignment]], but the course has {renamed[0]}."
            )
        return present

    def _write(self, name: str, new: NotebookNode) -> Iterator[str]:
        path, aside = self.course.notebook_file("source", name), self._aside(name)
        if aside.exists() and not path.parent.exists():
            shutil.move(aside, path.parent)
        base, originals = self.written.get(name), source_edits.originals(new.cells)
        if path.exists() and isinstance(base, dict):
            merged = source_edits.merged(base, self.course.source(name).cells, new.cells)
            new.cells = merged.cells
            note_release(new)
            if merged.clashes:
                copy = aside.with_name(f"{name}-{digest(path.read_bytes())[:8]}.ipynb")
                write_atomically(copy, path.read_bytes())
                yield (
                    f"You edited cells of {name} that have now changed: "
                    f"{', '.join(merged.clashes)}. Look at them. Your version is {copy}."
                )
        elif path.exists() and _key(self.course.source(name)) not in (base, _key(new)):
            yield (
                f"{path} has your edits, so it was kept as it is. "
                "To take the new lesson and what course.toml says of it, move it away."
            )
            return
        write_atomically(path, nbformat.writes(new) + "\n")
        self.written[name] = originals
        write_atomically(self.record, json.dumps(self.written))

    def _set_aside(self, name: str) -> None:
        shutil.rmtree(self.course.folder("release", notebook=name), ignore_errors=True)
        self._aside(name).parent.mkdir(exist_ok=True)
        shutil.move(self.course.folder("source", notebook=name), self._aside(name))

    def _aside(self, name: str) -> Path:
        return self.course.root / SET_ASIDE / name


def _key(notebook: NotebookNode) -> str:
    cells = [
        (cell.source, cell.metadata.get("nbgrader", {}).get("points")) for cell in notebook.cells
    ]
    return digest(cells)
