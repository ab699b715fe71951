"""Where each person stands on each assignment. The report, feedback and every export read this."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import product

from autograder.course.folder import Course
from autograder.course.records import Record, opened
from autograder.course.settling import Settler
from autograder.gradebook.marks import Mark
from autograder.record.allocation import Held, Key, Work
from autograder.record.attempts import Attempt
from autograder.record.people import People, Person
from autograder.record.results import GRADED, UNASSIGNED, Result

ABSENT, AWAITING, EXCUSED = "absent", "awaiting marks", "excused"


@dataclass(frozen=True)
class Standing:
    person: Person
    notebook: str | None  # the assignment
    status: str
    max_score: float | None = None  # with the written answers, and without any bonus
    message: str = ""  # why it is not graded
    owner: str = ""  # the id under which the gradebook has the work
    partners: tuple[str, ...] = ()  # the others whose grade it is
    attempt: Attempt | None = None
    result: Result | None = None
    marks: dict[str, Mark] = field(default_factory=dict)  # by grade_id, for each graded cell
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0.0
    seconds_late: float = 0.0

    @property
    def is_markable(self) -> bool:
        return self.status in (GRADED, AWAITING)

    @property
    def earned(self) -> float | None:
        """The points so far, before any penalty."""
        return round(sum(m.score for m in self.marks.values()), 6) if self.is_markable else None

    @property
    def total(self) -> float | None:
        return None if self.earned is None else round(max(0.0, self.earned - self.penalty), 6)


@dataclass(frozen=True)
class Term:
    """The whole class, as the record now has it."""

    standings: list[Standing]  # for each person, and each assignment that anyone has begun
    people: People
    held: list[Held]


def term(course: Course) -> Term:
    with opened(course) as record:
        return term_of(record)


def term_of(record: Record, owners: Collection[str] | None = None) -> Term:
    """With `owners`, it has only the work that the gradebook keeps under their ids."""
    settler, assignments = Settler(record), record.course.assignments
    persons, allocation = settler.people.everyone(), settler.allocation
    found: dict[Key, Standing] = {}
    for work in settler.works.values():
        if owners is None or work.owner in owners:
            found |= _of_members(settler, work, persons)

    # An id under which only a group's work is kept is no person.
    groups = {work.owner for work in settler.works.values() if work.owner not in work.members}
    gone = settler.removed | (groups - {student for student, _ in found})
    begun = {name for _, name in [*found, *allocation.excused]}
    claims = {(s, h.attempt.assignment): h for h in allocation.held for s in h.candidates}
    begun |= {held.attempt.assignment for held in allocation.held if not held.attempt.student}
    if owners is None:
        for key in product(persons.keys() - gone, filter(begun.__contains__, assignments)):
            if key not in found:
                (student, name), held = key, claims.get(key)
                status, why = (UNASSIGNED, held.advice) if held else (ABSENT, "")
                most = assignments[name].max_score
                found[key] = Standing(persons[student], name, status, most, why)
    found |= {
        key: Standing(each.person, each.notebook, EXCUSED, each.max_score)
        for key, each in found.items()
        if key in allocation.excused
    }
    order = {name: position for position, name in enumerate(assignments)}
    keys = sorted(found, key=lambda key: (key[0], order.get(key[1] or "", -1)))
    return Term([found[key] for key in keys if key[0] not in gone], settler.people, allocation.held)


def _of_members(settler: Settler, work: Work, persons: dict[str, Person]) -> dict[Key, Standing]:
    settled = settler.settle(work)
    assignment = settler.course.assignments.get(work.assignment or "")
    result = settled.result
    marks, comments = settler.marks(work) if result.status == GRADED else ({}, {})
    status = AWAITING if any(mark.pending for mark in marks.values()) else result.status
    return {
        (student, work.assignment): Standing(
            persons[student],
            work.assignment,
            status,
            assignment.max_score if assignment else None,
            result.message,
            owner=work.owner,
            partners=tuple(other for other in work.members if other != student),
            attempt=settled.attempt,
            result=result,
            marks=marks,
            comments=comments,
            penalty=settled.penalty,
            seconds_late=settled.seconds_late,
        )
        for student in work.members
    }
