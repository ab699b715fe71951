"""The written answers of a class, under ids that do not say whose they are."""

from dataclasses import dataclass

from autograder.course.folder import SEED_FILE, Course
from autograder.course.records import Record
from autograder.course.standings import Standing, term_of
from autograder.gradebook.marks import Mark
from autograder.record.digests import digest
from trainlab.notebook.cells import grade_id, is_marked_by_hand, points

Entry = tuple[float | None, str]  # points and a comment


@dataclass(frozen=True)
class Answer:
    id: str
    standing: Standing
    assignment: str
    question: str
    points: float
    version: str  # changes with the answer's text, and with what the question is worth

    @property
    def mark(self) -> Mark:
        return self.standing.marks[self.question]

    @property
    def entry(self) -> Entry:
        """What the gradebook holds for it."""
        return self.mark.manual, self.standing.comments.get(self.question, "")

    def __str__(self) -> str:
        return f"{self.standing.owner}, {self.assignment}, {self.question}"


def course_key(course: Course) -> str:
    """Tells one course's pages and files from another's. It does not give the seed away."""
    return digest("marking", (course.root / SEED_FILE).read_bytes())[:12]


def written_answers(record: Record) -> dict[str, Answer]:
    """Every written answer in graded work, by its id. Partners have one between them."""
    seed, found = (record.course.root / SEED_FILE).read_bytes(), {}
    questions = {
        name: list(filter(is_marked_by_hand, assignment.master.cells))
        for name, assignment in record.course.assignments.items()
    }
    for standing in term_of(record).standings:
        if standing.is_markable and standing.result and (name := standing.notebook):
            for cell in questions[name]:
                question = grade_id(cell)
                key = digest(seed, standing.owner, name, question)[:16]
                version = digest(standing.result.answers.get(question), points(cell))[:8]
                found[key] = Answer(key, standing, name, question, points(cell), version)
    return found


def entry_key(entry: Entry) -> str:
    score, comment = entry
    return digest(score if score is None else float(score), comment)[:8]
