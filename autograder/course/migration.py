"""Bringing a course from format 1, which kept only each student's last file, to format 2.

Every step can be repeated, and a result in format 1 is replaced only after all else is stored.
So after a kill, the next command finishes the job.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook

from autograder.course.folder import ATTEMPTS, REPLACED, RESULTS, Course
from autograder.course.ledger import Ledger
from autograder.gradebook import marks, students, tables
from autograder.gradebook.scores import Entry, Scores
from autograder.grading.batch import ungraded
from autograder.intake import files, lms_names
from autograder.intake.submissions import attempt_id
from autograder.record import results
from autograder.record.attempts import BLACKBOARD, CANVAS, MOODLE, Attempt, Sender
from autograder.record.digests import digest
from autograder.record.results import (
    ERROR,
    FORMAT,
    GRADED,
    PASSED,
    UNREADABLE,
    WRONG,
    Outcome,
    Result,
)
from trainlab.files import write_atomically
from trainlab.notebook import reading
from trainlab.notebook.cells import is_test, points
from trainlab.notebook.rebuilding import rebuild
from trainlab.running.steps import test_name

MARKER = Path(ATTEMPTS, "format")

Fields = dict[str, Any]


def upgrade(course: Course, gradebook: Gradebook) -> None:
    """The caller holds the course's lock."""
    if (course.root / MARKER).exists():
        return
    tables.prepare(gradebook)
    (course.root / ATTEMPTS).mkdir(mode=0o700, exist_ok=True)
    ledger, scores = Ledger(course.root / ATTEMPTS), Scores(gradebook)
    has_gradebook, upgraded = bool(students.ids(gradebook)), {}
    for path in sorted((course.root / RESULTS).glob("*/*.json")):
        old = results.stored_fields(path)
        if old.get("format") != 1:
            continue
        attempt, content = _graded_attempt(course, old)
        key, result = (attempt.student, attempt.assignment), _result(course, attempt, old)
        # nbgrader's `collect` may have written over the file. Its marks still need their basis.
        if content is not None:
            for earlier, file in _replaced(course, attempt):
                ledger.add(earlier, file.read_bytes)
            ledger.add(attempt, partial(bytes, content))
            ledger.keep(attempt, result)
        assignment = course.assignments.get(attempt.assignment or "")
        # With scores but no student, they were removed with `nbgrader db`, and stay so.
        if assignment and has_gradebook and (key in scores.submitted or result.status == GRADED):
            bases = marks.bases(assignment.master, result)
            scores.note(key, Entry(attempt.id, result.digest()), bases)
        upgraded[path] = result.stored()
    gradebook.db.commit()
    for path, text in upgraded.items():
        write_atomically(path, text)
    write_atomically(course.root / MARKER, str(FORMAT))


def _graded_attempt(course: Course, old: Fields) -> tuple[Attempt, bytes | None]:
    """The attempt that a result was for, and its bytes if the course still has them."""
    student, name, key = old["student"], old["notebook"], old["content_key"]
    problem = old["message"] if old["status"] == UNREADABLE else ""
    found = (content for content in _files(course, student, name) if digest(content) == key)
    content = next(found, b"" if problem else None)
    sender, number = _sender(old)
    time = datetime.fromisoformat(old["timestamp"]) if old["timestamp"] else None
    is_stamped = sender.system in (CANVAS, MOODLE)  # they give no time, so it was written in
    attempt = Attempt(
        *(attempt_id(sender, name, key, time, number), student, name, sender, old["file"], key),
        effort=sum(map(bool, old["answers"].values())),
        problem=problem,
        time=None if is_stamped else time,
        number=number,
        late=old["late"],
        stamped=time if is_stamped else None,
        notes=tuple(old["notes"]),
    )
    is_unread = old["status"] == ERROR and content
    return _looked_at(course, attempt, content or b"") if is_unread else attempt, content


def _replaced(course: Course, graded: Attempt) -> Iterator[tuple[Attempt, Path]]:
    """The files that format 1 had set aside. They do not count, nor will if they are seen again."""
    student, name, sender = graded.student, graded.assignment, graded.sender
    aside = (course.root / REPLACED / student).glob(f"{name}-????????.ipynb")
    for path in sorted(aside, key=lambda path: path.stat().st_mtime):
        if (key := digest(content := path.read_bytes())) != graded.content:
            id_ = attempt_id(sender, name, key, None, None)
            attempt = Attempt(id_, student, name, sender, str(path), key, retired=True)
            yield _looked_at(course, attempt, content), path


def _files(course: Course, student: str, name: str | None) -> Iterator[bytes]:
    """What may be the file that a result was for."""
    folder = course.folder("submitted", student, name or ".")
    found = [Path(at, each) for at, names in files.walk(folder) for each in names]
    found += course.folder("submitted", student).glob("*.*")
    found += (course.root / REPLACED / student).glob(f"{name}*")
    for path in found:
        for file in files.unpacked(files.on_disk(path.parent, [path]).files[0]):
            try:
                yield file.read()
            except reading.Unreadable:
                continue


def _looked_at(course: Course, attempt: Attempt, content: bytes) -> Attempt:
    assignment = course.assignments.get(attempt.assignment or "")
    try:
        cells = reading.parse(content)["cells"]
    except reading.Unreadable as error:
        return replace(attempt, problem=str(error))
    return replace(attempt, effort=rebuild(cells, assignment.master).effort if assignment else 0)


def _sender(old: Fields) -> tuple[Sender, int | None]:
    """The sender and attachment number, from the stored path or else from the id's shape."""
    student, parts = old["student"], Path(old["file"]).parts
    for claim in filter(None, map(lms_names.sender_named, parts)):
        if claim.sender.user and student.endswith(claim.sender.user):
            task = old["notebook"] or "" if claim.sender.system == MOODLE else claim.sender.task
            name = "" if claim.sender.name == "Participant" else claim.sender.name
            return replace(claim.sender, label=student, name=name, task=task), claim.number
    for match in filter(None, map(lms_names.BLACKBOARD_NAME.fullmatch, parts)):
        if match["who"].endswith(f"_{student}"):
            return Sender(student, BLACKBOARD, student), None
    if shape := re.fullmatch(r"(\D{3,})_([1-9]\d*)", student):
        name, user = shape.groups()
        if name == name.lower() and " " not in name:
            return Sender(student, CANVAS, user, name), None
        name = "" if name == "Participant" else name
        return Sender(student, MOODLE, user, name, old["notebook"] or ""), None
    unsafe = [part for part in parts if re.sub(r'[<>"&\\:*?|\[\]]', "_", part) == student]
    return Sender(student, user=next(iter(unsafe), student)), None


def _result(course: Course, attempt: Attempt, old: Fields) -> Result:
    """The stored scores stand until `grade` runs again, if they fit the tests as they are."""
    outcomes = {
        name: Outcome(**o, reason=PASSED if o["score"] >= o["max_score"] > 0 else WRONG)
        for name, o in old["exercises"].items()
    }
    result = replace(
        ungraded(attempt, course.assignments, old["status"]),
        message=old["message"],
        exercises=outcomes,
        repairs=old["repairs"],
        answers=old["answers"],
    )
    if assignment := course.assignments.get(attempt.assignment or ""):
        tests = {test_name(cell): points(cell) for cell in assignment.master.cells if is_test(cell)}
        if tests == {name: outcome.max_score for name, outcome in outcomes.items()}:
            return replace(result, tests_key=assignment.tests_key)
    return result
