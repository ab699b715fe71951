"""nbgrader's submissions: one for each piece of work, which shows the attempt that counts."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from nbgrader import api
from sqlalchemy import Table, delete, insert, select, update

from autograder.gradebook import marks
from autograder.gradebook.marks import Basis, Known, Mark
from autograder.gradebook.tables import (
    ASSIGNMENT,
    COMMENT,
    ENTRY,
    GRADE,
    KEPT_EXTENSION,
    NOTEBOOK,
    PLANNED_DUE,
    SUBMISSION,
)
from autograder.record.allocation import Key

NO_RESPONSE = "No response."  # nbgrader's own words


class Submitted(NamedTuple):
    id: str
    notebook_id: str
    timestamp: datetime | None = None
    penalty: float | None = None


class Entry(NamedTuple):
    """What one of nbgrader's submissions shows."""

    attempt: str
    key: str  # a digest of that attempt's result


class Cells(NamedTuple):
    """The ids of an assignment's rows in the gradebook. Those of its cells are by grade_id."""

    assignment_id: str
    notebook_id: str
    graded: dict[str, str]
    commented: dict[str, str]

    @classmethod
    def of(cls, notebook: api.Notebook) -> "Cells":
        graded = {row.name: row.id for row in [*notebook.grade_cells, *notebook.task_cells]}
        commented = {row.name: row.id for row in [*notebook.solution_cells, *notebook.task_cells]}
        return cls(notebook.assignment_id, notebook.id, graded, commented)


class Scores:
    """Reads and writes the submissions and their scores. The caller commits."""

    def __init__(self, gradebook: api.Gradebook) -> None:
        self.gradebook, self.db = gradebook, gradebook.db
        entries = select(ENTRY.c.student, ENTRY.c.assignment, ENTRY.c.attempt, ENTRY.c.key)
        self.entries: dict[Key, Entry] = {
            (student, name or None): Entry(*rest)
            for student, name, *rest in self.db.execute(entries)
        }
        rows = self.db.execute(
            select(SUBMISSION.c.student_id, ASSIGNMENT.c.name, SUBMISSION.c.id, NOTEBOOK.c.id)
            .add_columns(SUBMISSION.c.timestamp, NOTEBOOK.c.late_submission_penalty)
            .join_from(SUBMISSION, ASSIGNMENT, ASSIGNMENT.c.id == SUBMISSION.c.assignment_id)
            .join(NOTEBOOK, NOTEBOOK.c.assignment_id == SUBMISSION.c.id)
        )
        self.submitted: dict[Key, Submitted] = {
            (student, name): Submitted(*rest) for student, name, *rest in rows
        }
        granted = (
            select(SUBMISSION.c.student_id, ASSIGNMENT.c.name, SUBMISSION.c.extension)
            .join_from(SUBMISSION, ASSIGNMENT, ASSIGNMENT.c.id == SUBMISSION.c.assignment_id)
            .where(SUBMISSION.c.extension.is_not(None))
        )
        # nbgrader keeps an extension on a submission, but it is the student's, and outlasts that.
        self.extensions: dict[Key, timedelta] = {
            (student, name): extension
            for query in (select(KEPT_EXTENSION), granted)
            for student, name, extension in self.db.execute(query)
        }

    def due_dates(self, planned: Mapping[str, datetime]) -> dict[str, datetime | None]:
        """By assignment: the date in course.toml, which is copied to nbgrader, or else its own."""
        dates = dict(self.db.execute(select(ASSIGNMENT.c.name, ASSIGNMENT.c.duedate)).all())
        before = dict(self.db.execute(select(PLANNED_DUE)).all())
        wanted = {name: None if due == before.get(name) else due for name, due in dates.items()}
        wanted |= planned
        for name in (name for name in dates if dates[name] != wanted[name]):
            self.db.execute(update(ASSIGNMENT).filter_by(name=name).values(duedate=wanted[name]))
        if before != planned:
            self.db.execute(delete(PLANNED_DUE))
            for name, due in planned.items():
                self.db.execute(insert(PLANNED_DUE).values(assignment=name, due=due))
        return wanted

    def marks(self, key: Key) -> dict[str, Mark]:
        submitted = self.submitted.get(key)
        return marks.current(self.gradebook, submitted.notebook_id) if submitted else {}

    def bases(self, key: Key) -> dict[str, Basis]:
        """What the marks that the gradebook now shows were given for."""
        stored = self.db.scalar(select(ENTRY.c.bases).filter_by(**_named(key)))
        return {cell: Basis(*basis) for cell, basis in (stored or {}).items()}

    def note(self, key: Key, entry: Entry, bases: Mapping[str, Basis]) -> None:
        """Record which attempt a submission shows, and what its marks are given for."""
        self.db.execute(delete(ENTRY).filter_by(**_named(key)))
        self.db.execute(insert(ENTRY).values(**_named(key), **entry._asdict(), bases=dict(bases)))
        self.entries[key] = entry

    def show(self, key: Key, cells: Cells, bases: Mapping[str, Basis], known: Known) -> None:
        """Enter the automatic scores, and each mark in `known` that was given for these `bases`.

        Any other mark that the submission has stays, and is flagged for a second look.
        """
        submitted = self.submitted.get(key) or self._add(key, cells)
        if extension := self.extensions.get(key):
            self.db.execute(delete(KEPT_EXTENSION).filter_by(**_named(key)))
            row = update(SUBMISSION).filter_by(id=submitted.id)
            self.db.execute(row.values(extension=extension))
        now, shown = self.marks(key), {}
        for cell, basis in bases.items():
            fitting = known.get((cell, basis), Mark())
            mark = fitting if fitting.is_entered else now.get(cell, Mark())
            is_stale = mark.by_hand and not fitting.is_entered
            pending = is_stale or (basis.automatic is None and not mark.by_hand)
            shown[cell] = Mark(basis.automatic, mark.manual, mark.extra, mark.comment, pending)
        grades = {
            cells.graded[cell]: {
                **{"auto_score": mark.automatic, "manual_score": mark.manual},
                **{"extra_credit": mark.extra, "needs_manual_grade": mark.pending},
            }
            for cell, mark in shown.items()
            if cell in cells.graded and mark != now.get(cell)
        }
        comments = {
            cells.commented[cell]: {
                "auto_comment": NO_RESPONSE if bases[cell].answer == "" else None,
                "manual_comment": mark.comment,
            }
            for cell, mark in shown.items()
            if cell in cells.commented
        }
        self._put(GRADE, submitted.notebook_id, grades)
        self._put(COMMENT, submitted.notebook_id, comments)
        was, is_now = (any(m.by_hand and m.pending for m in x.values()) for x in (now, shown))
        if was != is_now:
            row = update(NOTEBOOK).filter_by(id=submitted.notebook_id)
            self.db.execute(row.values(flagged=is_now))

    def set_lateness(self, key: Key, timestamp: datetime | None, penalty: float | None) -> None:
        old = self.submitted[key]
        if (new := old._replace(timestamp=timestamp, penalty=penalty)) != old:
            self.db.execute(update(SUBMISSION).filter_by(id=new.id).values(timestamp=timestamp))
            row = update(NOTEBOOK).filter_by(id=new.notebook_id)
            self.db.execute(row.values(late_submission_penalty=new.penalty))
            self.submitted[key] = new

    def remove(self, key: Key) -> None:
        self.db.execute(delete(ENTRY).filter_by(**_named(key)))
        del self.entries[key]
        if extension := self.extensions.get(key):
            self.db.execute(delete(KEPT_EXTENSION).filter_by(**_named(key)))
            self.db.execute(insert(KEPT_EXTENSION).values(**_named(key), extension=extension))
        if submitted := self.submitted.pop(key, None):
            for table in (GRADE, COMMENT):
                self.db.execute(delete(table).filter_by(notebook_id=submitted.notebook_id))
            self.db.execute(delete(NOTEBOOK).filter_by(id=submitted.notebook_id))
            self.db.execute(delete(SUBMISSION).filter_by(id=submitted.id))

    def _add(self, key: Key, cells: Cells) -> Submitted:
        whose = {"student_id": key[0], "assignment_id": cells.assignment_id}
        if not (submission := self.db.scalar(select(SUBMISSION.c.id).filter_by(**whose))):
            self.db.execute(insert(SUBMISSION).values(id=(submission := api.new_uuid()), **whose))
        self.submitted[key] = new = Submitted(submission, api.new_uuid())
        ids = {"id": new.notebook_id, "assignment_id": new.id, "notebook_id": cells.notebook_id}
        self.db.execute(insert(NOTEBOOK).values(ids))
        return new

    def _put(self, table: Table, notebook: str, rows: Mapping[str, dict[str, Any]]) -> None:
        """Add or change a notebook's grades or comments, which `rows` gives by their cell's id."""
        present = set(self.db.scalars(select(table.c.cell_id).filter_by(notebook_id=notebook)))
        for cell in present & rows.keys():
            row = update(table).filter_by(notebook_id=notebook, cell_id=cell)
            self.db.execute(row.values(rows[cell]))
        if new := [{"cell_id": cell, **row} for cell, row in rows.items() if cell not in present]:
            self.db.execute(insert(table).values(notebook_id=notebook), new)


def _named(key: Key) -> dict[str, str]:
    return {"student": key[0], "assignment": key[1] or ""}
