"""`autograder attempts`: what one student has handed in, or else which files are held."""

from collections.abc import Iterator

from autograder.course.folder import Course
from autograder.course.records import opened
from autograder.course.settling import Settler
from autograder.plan.reading import advice
from trainlab.errors import TrainlabError


def history(course: Course, student: str | None) -> Iterator[str]:
    with opened(course) as record:
        settler = Settler(record)
        people, held = settler.people, settler.allocation.held
        ids = people.called(student) if student else set()
        if student and not ids:
            raise TrainlabError(
                f"Nobody is called `{student}`. {advice(student, people.everyone())}"
            )
        for work in [*settler.works.values(), *settler.allocation.displaced]:
            if ids & {work.owner, *work.members}:
                counts = settler.settle(work).attempt if work.members else None
                yield f"{work.owner}, {work.assignment or 'no assignment'}"
                for attempt in work.attempts:
                    result = settler.result(attempt)
                    outcome = "unreadable" if attempt.problem else "not graded"
                    if result and result.score is not None:
                        outcome = f"{result.score:g} of {result.max_score:g}"
                    time = f"{attempt.handed_in:%Y-%m-%d %H:%M} UTC" if attempt.handed_in else ""
                    marker, when = "counts" * (attempt == counts), time or "late" * attempt.late
                    yield f"  {attempt.id} {marker:<6} {outcome:<10} {when:<20} {attempt.file}"
        for each in held:
            if not student or ids & set(each.candidates):
                yield str(each)
        if not (student or held):
            yield "No file is held. Name a student to see their attempts."
