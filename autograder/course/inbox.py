"""submitted/: where nbgrader collects to, and where each attempt that counts is filed."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.course.folder import ATTEMPTS, REPLACED, Course
from autograder.intake import files
from autograder.intake.files import TIMESTAMP, Download
from autograder.record.attempts import Attempt
from autograder.record.digests import digest
from trainlab.files import write_atomically


class Inbox:
    """Remembers the sizes and times of the files that were read, so as to read only new ones."""

    def __init__(self, course: Course) -> None:
        self.course, self.root = course, course.folder("submitted")
        self.memory = course.root / ATTEMPTS / "seen.json"
        self.stored = self.memory.read_text() if self.memory.exists() else "{}"
        self.seen: dict[str, str] = json.loads(self.stored)

    def news(self, everything: bool = False) -> Download:
        """The files of each folder that has changed."""
        before, self.seen, found = {} if everything else self.seen, {}, []
        for folder, names in files.walk(self.root):
            if names:
                self.seen[folder] = _state(folder, names)
                if self.seen[folder] != before.get(folder):
                    found += [Path(folder, name) for name in names]
        return replace(files.on_disk(self.root, found), is_inbox=True)

    def file(self, student: str, attempt: Attempt, content: bytes) -> None:
        """Make the student's folder hold this attempt. What it replaces is kept aside."""
        assert attempt.assignment
        target = self.course.notebook_file("submitted", attempt.assignment, student)
        for folder, names in files.walk(target.parent):
            if names and self.seen.get(folder) != _state(folder, names):
                return  # something was collected during this run, and is not on record yet
        present = [path for path in target.parent.glob("*.ipynb") if path.is_file()]
        if not any(
            path.stat().st_size == len(content) and path.read_bytes() == content for path in present
        ):
            self.clear(student, attempt.assignment)
            stamp(target.parent, attempt)
            write_atomically(target, content)
        elif attempt.handed_in and not (target.parent / TIMESTAMP).exists():
            stamp(target.parent, attempt)
        for folder, names in files.walk(target.parent):
            self.seen[folder] = _state(folder, names)

    def clear(self, student: str, assignment: str) -> None:
        aside = self.course.root / REPLACED / student
        for old in list(self.course.folder("submitted", student, assignment).glob("*.ipynb")):
            aside.mkdir(parents=True, exist_ok=True)
            mark = digest(b"" if old.is_symlink() or not old.is_file() else old.read_bytes())
            os.replace(old, aside / f"{old.stem}-{mark[:8]}.ipynb")

    def save(self) -> None:
        if (text := json.dumps(self.seen)) != self.stored:
            write_atomically(self.memory, text)
            self.stored = text


def stamp(folder: Path, attempt: Attempt) -> None:
    if attempt.handed_in:
        write_atomically(folder / TIMESTAMP, f"{attempt.handed_in:%Y-%m-%d %H:%M:%S.%f} UTC")
    else:
        (folder / TIMESTAMP).unlink(missing_ok=True)


def _state(folder: str, names: list[str]) -> str:
    """A digest that changes when any of the folder's files does."""
    states = []
    for name in sorted(names):
        with suppress(OSError):
            stat = os.lstat(f"{folder}/{name}")
            states.append((name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return digest(states)[:12]
