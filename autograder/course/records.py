"""A course's record, opened: its attempts, its people and its exceptions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from nbgrader.api import Gradebook

from autograder.course import nbgrader_settings
from autograder.course.folder import ATTEMPTS, Course
from autograder.course.inbox import Inbox
from autograder.course.ledger import Ledger, kept_file
from autograder.course.migration import upgrade
from autograder.gradebook import students, tables
from autograder.gradebook.scores import Scores
from autograder.intake.admitting import admitted
from autograder.intake.files import Download
from autograder.intake.submissions import Intake
from autograder.record import exceptions, times
from autograder.record.allocation import Allocation, allocate, apply_aliases
from autograder.record.attempts import Attempt
from autograder.record.notices import Say, warn
from autograder.record.people import People
from trainlab.notebook import reading
from trainlab.notebook.rebuilding import Rebuilt, rebuild


class Record:
    """What was handed in and decided. `settling.Settler` derives the grades from it."""

    def __init__(self, course: Course, gradebook: Gradebook, say: Say) -> None:
        self.course, self.gradebook, self.say = course, gradebook, say
        self.ledger, self.inbox = Ledger(course.root / ATTEMPTS), Inbox(course)
        self.rulings = exceptions.read(course.root, course.lessons, course.plan.time_zone)
        self.scores = Scores(gradebook)
        planned = {name: times.utc(f.due) for name, f in course.plan.assignments.items() if f.due}
        self.due: dict[str, datetime | None] = self.scores.due_dates(planned)
        self.arrived: set[str] = set()  # the ids of the attempts that are new in this run
        self.enrolled = students.ids(gradebook)

    @property
    def removed(self) -> set[str]:
        """Those whose work the gradebook once had, and whom `nbgrader db` has since removed."""
        return {student for student, _ in self.scores.entries} - self.enrolled

    def people(self) -> People:
        people = students.people(self.gradebook)
        for attempt in self.ledger.attempts.values():
            people.learn(attempt)
        apply_aliases(people, self.rulings)
        return people

    def take(
        self, download: Download, wanted: Sequence[str] = (), student: str | None = None
    ) -> list[Attempt]:
        """Put a download's files on record. Returns their attempts, whether new or not."""
        if not download.files:
            return []
        people, attempts = self.people(), self.ledger.attempts
        masters = {name: each.master for name, each in self.course.assignments.items()}
        intake = Intake.of(masters, people, attempts.values(), self.course.plan.time_zone, self.say)
        submissions = intake.submissions(download, wanted, student)
        found, removed = [], self.removed
        for each in admitted(submissions, attempts.values(), people, download.is_inbox):
            attempt = each.attempt
            if attempt.id not in attempts:
                self.arrived.add(attempt.id)
                if people.id_of(attempt.student) in removed:
                    self.enrol(people.id_of(attempt.student))
            if attempt != attempts.get(attempt.id):
                self.ledger.add(attempt, each.file.read)
            found.append(attempt)
        self.gradebook.db.commit()
        return found

    def enrol(self, student: str, **details: str) -> None:
        if details or student not in self.enrolled:
            students.save(self.gradebook, student, **details)
            self.enrolled.add(student)

    def allocation(self) -> tuple[People, Allocation]:
        people, attempts = self.people(), list(self.ledger.attempts.values())
        groups, assignments = students.groups(self.gradebook), self.course.assignments
        return people, allocate(attempts, people, self.rulings, groups, assignments)


@contextmanager
def opened(course: Course, say: Say = warn, reread: bool = False) -> Iterator[Record]:
    """The record, for one writer at a time, with whatever is new in submitted/ taken in."""
    with course.locked(), course.gradebook() as gradebook:
        tables.prepare(gradebook)
        (course.root / ATTEMPTS).mkdir(mode=0o700, exist_ok=True)
        upgrade(course, gradebook)
        nbgrader_settings.write(course)
        record = Record(course, gradebook, say)
        record.take(record.inbox.news(reread))
        yield record
        gradebook.db.commit()
        record.inbox.save()


def rebuilt(course: Course, attempt: Attempt) -> Rebuilt:
    """A readable attempt that is on record, rebuilt on its assignment's master."""
    content = kept_file(course.root / ATTEMPTS, attempt).read_bytes()
    master = course.assignments[attempt.assignment or ""].master
    return rebuild(reading.parse(content)["cells"], master)
