"""`autograder roster`: the class list, which joins each person's ids and shows who is absent."""

import re
from collections import Counter
from pathlib import Path

from autograder.course.folder import Course
from autograder.course.records import Record, opened
from autograder.gradebook import students
from autograder.record.people import keys_of, student_id
from autograder.sheets import csv_files, layouts, rosters
from autograder.sheets.csv_files import simplified
from autograder.sheets.rosters import Enrolment
from trainlab.errors import TrainlabError


def enrol(course: Course, path: Path, assignment: str = "") -> int:
    """Add or update each student in the roster at `path`, and return how many there are.

    Its groups hold for `assignment`, or else for every assignment.
    """
    rows = _rows(path)
    with opened(course) as record:
        people, groups = record.people(), students.groups(record.gradebook)
        attempts = [a for a in record.ledger.attempts.values() if a.student]
        begun = {(people.id_of(attempt.student), attempt.assignment) for attempt in attempts}
        work = Counter(student for student, _ in begun)
        senders = {simplified(attempt.sender.name) for attempt in attempts} - {""}
        lines: dict[str, int] = {}
        for (line, row), is_unique in zip(
            rows.items(), rosters.have_unique_names([*rows.values()]), strict=True
        ):
            found = people.in_row(row, is_unique)
            if any(sum((s, name) in begun for s in found) > 1 for name in course.assignments):
                found = people.in_row(row, is_name_unique=False)  # they are namesakes
            # Of several ids, the one with the most work stays.
            student = min(found, key=lambda s: (-work[s], s), default=_new_id(row))
            if clash := {lines[each] for each in {student, *found} if each in lines}:
                problem = f"two different rows stand for {student}, this and line {min(clash)}"
                raise TrainlabError(f"{path}, line {line}: {problem}.")
            lines |= dict.fromkeys({student, *found}, line)
            before = groups.get((student, ""), row.group)
            if (
                row.group
                and before != row.group
                and simplified(before) in senders
                and not assignment
            ):
                raise TrainlabError(
                    f"{path}, line {line}: {student} has handed in work with {before}. Say which "
                    f"assignment {row.group} is for, with --notebook."
                )
            _save(record, student, found, row, assignment)
    return len(rows)


def _rows(path: Path) -> dict[int, Enrolment]:
    """By line. A row that is there twice is taken once."""
    sheet = csv_files.read(path)
    layout = layouts.layout(sheet)
    if not layout and sheet.column(*rosters.IDS, *rosters.LOGINS, "email", "email address") is None:
        header = ", ".join(sheet.header)
        raise TrainlabError(f"{path} has no `id` column. Its first row is: {header}")
    lines = dict(zip(map(id, sheet.rows), sheet.lines, strict=True))
    found: dict[Enrolment, int] = {}
    listed = layout.students if layout else sheet.rows
    for cells, row in zip(listed, rosters.enrolments(sheet, layout), strict=True):
        has_ids = sheet.column(*rosters.IDS) is not None and not layout
        if not (row.logins if has_ids else keys_of(row)):
            raise TrainlabError(f"{path}, line {lines[id(cells)]}: this row has no id.")
        if row.name != "Student, Test":  # the dummy that Canvas adds to every course
            found.setdefault(row, lines[id(cells)])
    return {line: row for row, line in found.items()}


def _new_id(row: Enrolment) -> str:
    as_downloaded = f"{row.name or 'Participant'}_{row.participant}" if row.participant else ""
    as_downloaded = as_downloaded or f"{simplified(row.full_name)}_{row.lms_user_id}"
    return student_id(next(filter(None, [*row.logins, row.email, as_downloaded])))


def _save(record: Record, student: str, found: set[str], row: Enrolment, assignment: str) -> None:
    # The formgrader puts names into its pages unescaped.
    record.enrol(
        student, **{key: re.sub("[<>]", "", getattr(row, key)) for key in students.DETAILS}
    )
    aliases = [(students.KEY, key, "") for key in keys_of(row)]
    aliases += [(students.SAME, other, "") for other in found - {student}]
    aliases += [(students.NAME, "", row.name)] * bool(row.name)
    aliases += [(students.GROUP, assignment, row.group)] * bool(row.group)
    for alias in aliases:
        students.save_alias(record.gradebook, student, *alias)
