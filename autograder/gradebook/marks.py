"""What markers have entered, and which answer each mark was given for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from nbgrader.api import Gradebook
from sqlalchemy import Table, and_, bindparam, insert, select, update

from autograder.gradebook.tables import (
    ASSIGNMENT,
    CELL,
    COMMENT,
    GRADE,
    KEPT_MARK,
    NOTEBOOK,
    SUBMISSION,
)
from autograder.record.results import Result
from trainlab.notebook.cells import grade_id, is_answer, is_marked_by_hand, is_test, points
from trainlab.notebook.masters import Master
from trainlab.running.steps import test_name


class Basis(NamedTuple):
    """What a mark on one cell is given for. If any of it changes, the mark needs a second look."""

    answer: str | None  # its fingerprint
    automatic: float | None  # None if it is left to a marker
    points: float


@dataclass(frozen=True)
class Mark:
    automatic: float | None = None
    manual: float | None = None
    extra: float | None = None
    comment: str | None = None
    pending: bool = False  # it has no mark yet, or one that was given for something else

    @property
    def by_hand(self) -> bool:
        return self.manual is not None

    @property
    def score(self) -> float:
        return ((self.automatic if self.manual is None else self.manual) or 0.0) + (self.extra or 0)

    @property
    def is_entered(self) -> bool:
        return self.by_hand or bool(self.extra or self.comment)


Known = dict[tuple[str, Basis], Mark]  # marks, by grade_id and by what each was given for

_GRADES = (
    select(CELL.c.name, GRADE.c.auto_score, GRADE.c.manual_score, GRADE.c.extra_credit)
    .add_columns(GRADE.c.needs_manual_grade)
    .join_from(GRADE, CELL, CELL.c.id == GRADE.c.cell_id)
    .where(GRADE.c.notebook_id == bindparam("notebook"))
)
_COMMENTS = (
    select(CELL.c.name, COMMENT.c.manual_comment)
    .join_from(COMMENT, CELL, CELL.c.id == COMMENT.c.cell_id)
    .where(COMMENT.c.notebook_id == bindparam("notebook"), COMMENT.c.manual_comment != "")
)


def bases(master: Master, result: Result) -> dict[str, Basis]:
    """By grade_id, for each cell that takes a score or a comment."""
    found = {}
    for cell in master.cells:
        if is_test(cell):
            outcome = result.exercises.get(test_name(cell))
            answer = result.answers.get(test_name(cell))
            automatic = outcome.score if outcome else None
        elif is_answer(cell) or is_marked_by_hand(cell):
            answer = result.answers.get(grade_id(cell))
            automatic = None if answer != "" and is_marked_by_hand(cell) else 0.0
        else:
            continue
        found[grade_id(cell)] = Basis(answer, automatic, points(cell))
    return found


def current(gradebook: Gradebook, notebook_id: str) -> dict[str, Mark]:
    """The marks and comments on one of nbgrader's submitted notebooks, by grade_id."""
    comments = dict(gradebook.db.execute(_COMMENTS, {"notebook": notebook_id}).all())
    rows = gradebook.db.execute(_GRADES, {"notebook": notebook_id})
    graded = {name: Mark(a, m, extra, comments.get(name), p) for name, a, m, extra, p in rows}
    return {name: Mark(comment=comment) for name, comment in comments.items()} | graded


def valid(marks: Mapping[str, Mark], given_for: Mapping[str, Basis]) -> Known:
    """The marks, each with its basis, but for those that were given for an earlier answer."""
    return {
        (cell, given_for[cell]): mark
        for cell, mark in marks.items()
        if cell in given_for and not (mark.pending and mark.by_hand)
    }


def keep(gradebook: Gradebook, attempt: str, marks: Known) -> None:
    """Remember the marks on an attempt that is about to stop counting."""
    rows = [
        {"cell": cell, "basis": basis, "score": m.manual, "extra": m.extra, "comment": m.comment}
        for (cell, basis), m in marks.items()
    ]
    if rows:
        gradebook.db.execute(insert(KEPT_MARK).values(attempt=attempt), rows)


def kept(gradebook: Gradebook, attempts: Collection[str]) -> Known:
    """The marks that `keep` has stored for any of these attempts."""
    query = select(KEPT_MARK).where(KEPT_MARK.c.attempt.in_(attempts)).order_by(KEPT_MARK.c.id)
    return {
        (row.cell, Basis(*row.basis)): Mark(None, row.score, row.extra, row.comment)
        for row in gradebook.db.execute(query)
    }


def enter(
    gradebook: Gradebook,
    student: str,
    assignment: str,
    cell: str,
    score: float | None,
    comment: str | None = None,
) -> None:
    """Mark the answer that counts, as the formgrader would. The caller commits."""
    of_this_assignment = and_(
        ASSIGNMENT.c.id == SUBMISSION.c.assignment_id, ASSIGNMENT.c.name == assignment
    )
    submitted, notebook = gradebook.db.execute(
        select(NOTEBOOK.c.id, NOTEBOOK.c.notebook_id)
        .join_from(NOTEBOOK, SUBMISSION, SUBMISSION.c.id == NOTEBOOK.c.assignment_id)
        .join(ASSIGNMENT, of_this_assignment)
        .where(SUBMISSION.c.student_id == student)
    ).one()
    cells = select(CELL.c.id).filter_by(name=cell, notebook_id=notebook)
    is_unmarked = GRADE.c.auto_score.is_(None) if score is None else False
    changes: dict[Table, dict[str, object]] = {
        GRADE: {"manual_score": score, "needs_manual_grade": is_unmarked},
        COMMENT: {"manual_comment": comment},
    }
    for table, values in changes.items():
        rows = update(table).where(table.c.notebook_id == submitted, table.c.cell_id.in_(cells))
        gradebook.db.execute(rows.values(values))
