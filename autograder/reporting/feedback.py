"""`autograder feedback`: a page for each student and notebook, where nbgrader releases it from."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from autograder.course.folder import UNKNOWN, Course
from autograder.course.records import rebuilt
from autograder.course.standings import Standing
from autograder.course.tasks import Task, tasks
from autograder.gradebook.marks import Mark
from autograder.intake.files import SECRET, TIMESTAMP
from autograder.record.results import Outcome
from autograder.reporting.pages import render
from trainlab.files import write_atomically
from trainlab.notebook.cells import Cell, grade_id, is_bonus, new_cell, points

# JupyterLab asks for a kernel before it shows a notebook that names none.
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


@dataclass(frozen=True)
class Item:
    """How a student did on one task."""

    task: Task
    mark: Mark
    outcome: Outcome | None  # None for a written answer
    answers: list[Cell]  # those that the student worked on
    comments: list[str]

    @property
    def points(self) -> float:
        return points(self.task.cell)

    @property
    def is_bonus(self) -> bool:
        return is_bonus(self.task.cell)

    @property
    def is_full(self) -> bool:
        if self.outcome and not self.mark.by_hand:
            return self.outcome.passed
        return self.mark.score >= self.points

    @property
    def has_details(self) -> bool:
        if not (outcome := self.outcome):
            return True
        is_explained = outcome.note or outcome.hint or not (outcome.passed or outcome.obstacle)
        return bool(self.comments or is_explained)

    @property
    def summary(self) -> str:
        mark, outcome = self.mark, self.outcome
        if not outcome:
            if mark.pending:
                return "to be marked again" if mark.by_hand else "to be marked"
            return "marked by hand" if mark.by_hand else "no answer"
        if mark.by_hand:
            state = "to be marked again" if mark.pending else "set by your marker"
            return f"{state}; the test gave {outcome.score:g}"
        fault = (outcome.mistake or "").replace("-", " ") or outcome.obstacle or "not right yet"
        return "✓ correct" if outcome.passed else f"✗ {fault}"


class Feedback:
    def __init__(self, course: Course, everyone: Sequence[Standing]) -> None:
        self.course, self.everyone = course, everyone
        self.names = {each.person.id: each.person.name for each in everyone}
        self.tasks = {name: tasks(each.master) for name, each in course.assignments.items()}
        self._written: set[Path] = set()
        self._latest: tuple[Standing, dict[str, Any]] | None = None

    def file(self, standing: Standing) -> Path:
        name = standing.notebook or UNKNOWN
        return self.course.folder("feedback", standing.person.id, name) / f"{name}.html"

    def notebook(self, standing: Standing) -> str:
        """The page as one Markdown cell. It is one line of HTML, which Markdown passes through."""
        body = render("feedback_body.html", **self._values(standing), mathml=False)
        cell = new_cell("markdown", "<div>" + body.replace("\n", "&#10;") + "</div>", id="feedback")
        notebook = {"cells": [cell], "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 5}
        return json.dumps(notebook, ensure_ascii=False)

    def write(self, standing: Standing) -> Path:
        """Write the page, unless that is done already."""
        if (page := self.file(standing)) in self._written:
            return page
        self._written.add(page)
        write_atomically(page, render("feedback.html", **self._values(standing), mathml=True))
        # `nbgrader release_feedback` needs these beside the page, to tell which attempt it is for.
        folder = self.course.folder("submitted", standing.person.id, standing.notebook or UNKNOWN)
        for file in (folder / TIMESTAMP, folder / SECRET):
            if file.is_file() and not file.is_symlink():
                write_atomically(page.with_name(file.name), file.read_bytes())
        return page

    def write_all(self, notebooks: Sequence[str] = ()) -> list[Path]:
        """For each standing with work, and each that had some when pages were last written."""
        chosen = [each for each in self.everyone if not notebooks or each.notebook in notebooks]
        return [self.write(each) for each in chosen if each.result or self.file(each).exists()]

    def _values(self, standing: Standing) -> dict[str, Any]:
        """The latest are kept, so that a student's file is read once for the page and notebook."""
        if not self._latest or self._latest[0] is not standing:
            self._latest = standing, self._gathered(standing)
        return self._latest[1]

    def _gathered(self, standing: Standing) -> dict[str, Any]:
        person, zone = standing.person, self.course.plan.time_zone
        partners = [self.names.get(student) or student for student in standing.partners]
        time = standing.attempt and standing.attempt.handed_in
        return {
            "title": self.course.plan.title,
            "standing": standing,
            "names": [person.name or person.id, *partners],
            "handed_in": time
            and time.replace(tzinfo=UTC).astimezone(ZoneInfo(zone) if zone else UTC),
            "items": list(self._items(standing)) if standing.is_markable else [],
        }

    def _items(self, standing: Standing) -> Iterator[Item]:
        assert standing.result and standing.attempt and standing.notebook
        work = rebuilt(self.course, standing.attempt)
        edited = {item.slot: item.cell for item in work.placed if item.edited}
        for task in self.tasks[standing.notebook]:
            if mark := standing.marks.get(grade_id(task.cell)):
                cells = [*(work.master.cells[slot] for slot in task.answers), task.cell]
                comments = map(standing.comments.get, dict.fromkeys(map(grade_id, cells)))
                answers = [edited[slot] for slot in task.answers if slot in edited]
                outcome = standing.result.exercises.get(task.name)
                yield Item(task, mark, outcome, answers, list(filter(None, comments)))
