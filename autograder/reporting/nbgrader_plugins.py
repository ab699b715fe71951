"""nbgrader's export, feedback and release of feedback, made to follow the standings."""

import glob
from functools import cached_property
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.plugins import CsvExportPlugin

from autograder.course.folder import Course
from autograder.course.nbgrader_settings import uses_our_grader
from autograder.course.records import opened
from autograder.course.refitting import refit
from autograder.course.standings import ABSENT, Standing, term_of
from autograder.intake.files import SECRET, TIMESTAMP
from autograder.reporting import feedback, tables
from trainlab.errors import TrainlabError

# nbgrader's own, and then the status.
COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
)


class Export(CsvExportPlugin):
    """As in nbgrader, unmarked answers count as 0. Work that has no grade is left blank."""

    def export(self, gradebook: Gradebook) -> None:
        if not uses_our_grader(self.config):
            return super().export(gradebook)
        gradebook.close()
        try:
            refit(root := Path(self.parent.coursedir.root))
            with opened(course := Course(root, self.config)) as record:
                found = {(s.notebook, s.person.id): s for s in term_of(record).standings}
        except TrainlabError as error:
            return self.parent.fail("%s", error)
        persons = {standing.person.id: standing.person for standing in found.values()}
        rows = [
            _row(
                found.get((name, student)) or Standing(person, name, ABSENT, assignment.max_score),
                record.due.get(name),
            )
            for name, assignment in course.assignments.items()
            for student, person in persons.items()
            if name in map(str, self.assignment or [name])
            and student in map(str, self.student or [student])
        ]
        self.log.info("Exporting grades to %s", self.to or "grades.csv")
        tables.write(Path(self.to or "grades.csv"), COLUMNS, rows, encoding="utf-8")


def _row(standing: Standing, due: object) -> list[str]:
    person, result = standing.person, standing.result
    penalty = standing.penalty if standing.is_markable else None
    cells = [
        *(standing.notebook, due, result and result.timestamp),
        *(person.id, person.last_name, person.first_name, person.email),
        *(standing.earned, penalty and float(penalty), standing.total, standing.max_score),
        standing.status,
    ]
    return ["" if cell is None else str(cell) for cell in cells]


class Feedback(Exporter):
    """For `nbgrader generate_feedback` and the formgrader's button."""

    file_extension = ".html"

    @cached_property
    def course(self) -> Course:
        refit(Path.cwd())  # nbgrader works from the course's root
        return Course(Path.cwd(), self.config)

    def from_filename(
        self, filename: str, resources: Any = None, **_: Any
    ) -> tuple[Any, dict[str, Any]]:
        """nbgrader calls this for each notebook in autograded/."""
        student, name = (resources["nbgrader"][key] for key in ("student", "assignment"))
        try:
            with opened(self.course) as record:
                found = [s for s in term_of(record, [student]).standings if s.notebook == name]
        except TrainlabError as error:
            raise NbGraderException(str(error)) from None
        if not found:
            raise NbGraderException(f"{student} has no work on record for {name}.")
        writer = feedback.Feedback(self.course, found)
        pages = {standing.person.id: writer.write(standing) for standing in found}
        page = pages.get(student) or pages[found[0].person.id]
        html = page.read_text(encoding="utf-8")
        return html, {**resources, "output_extension": self.file_extension}


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Passes over those whose work did not come through the exchange, and so cannot fetch it."""

    src_path: str

    def copy_files(self) -> None:
        for folder in map(Path, sorted(glob.glob(self.src_path))):
            if (folder / TIMESTAMP).exists() and (folder / SECRET).exists():
                self.src_path = glob.escape(str(folder))
                super().copy_files()
            else:
                self.log.warning("Not released, as it did not come by the exchange: %s", folder)
