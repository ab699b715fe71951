"""The layouts of the grade sheets that Canvas, Moodle, Blackboard and Brightspace export."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.sheets.csv_files import Sheet

PARTICIPANT = re.compile(r"(\D+)(\d+)")
BLACKBOARD_POINTS = re.compile(r"\[[^\]\d]*(\d[\d.,]*)[^\]]*\]\s*\|\d+")
BRIGHTSPACE_POINTS = re.compile(r"MaxPoints:\s*(\d[\d.,]*)")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    students: list[Row]  # the rows that stand for one
    gradable: dict[int, str]  # each column's title, without what the LMS adds to it
    out_of: Callable[[Row, int], str]  # a row's and a column's points, as the sheet has them
    # Where fields of `Enrolment` are, if titles cannot tell, as when they are translated.
    columns: dict[str, int | None] = field(default_factory=dict)
    excused: str = ""  # what a cell holds for an excused student


def layout(sheet: Sheet) -> Layout | None:
    return _canvas(sheet) or _blackboard(sheet) or _brightspace(sheet) or _moodle(sheet)


def number(text: str) -> float | None:
    plain = re.sub(r",(?=\d{3}\b)", "", unicodedata.normalize("NFKC", text).strip()).replace(
        ",", "."
    )
    return float(plain) if re.fullmatch(r"\d+(\.\d+)?([eE]\+?\d\d?)?", plain) else None


def _canvas(sheet: Sheet) -> Layout | None:
    ids, names = sheet.column("ID"), sheet.column("Student", "LastName")
    numbered = [c for c, title in enumerate(sheet.header) if re.search(r"\(\d+\)\s*$", title)]
    has_more = numbered or sheet.column("Section", "SIS User ID", "SIS Login ID") is not None
    if ids is None or names is None or not has_more:
        return None
    extra = [row for row in sheet.rows if not row[ids].strip()]
    has_points = (row for row in extra if any(map(number, row)))
    possible = next(has_points, [""] * len(sheet.header))
    gradable = {
        column: re.sub(r"\(\d+\)\s*$", "", title)
        for column, title in enumerate(sheet.header)
        if column in numbered or number(possible[column]) is not None
    }
    students = [row for row in sheet.rows if row[ids].strip()]
    columns = {"lms_user_id": ids, "name": sheet.column("Student")}
    return Layout(students, gradable, lambda _, column: possible[column], columns, "EX")


def _blackboard(sheet: Sheet) -> Layout | None:
    gradable = {
        column: re.sub(r"\[.*|\|\d+\s*$", "", title)
        for column, title in enumerate(sheet.header)
        if re.search(r"\|\d+\s*$", title)
    }
    # Titles are translated, but the first three columns are always these.
    columns = {"last_name": 0, "first_name": 1, "login": 2}
    places: dict[str, int | None] = {**columns} if sheet.column("Username") is None else {}
    points = _in_title(sheet, BLACKBOARD_POINTS)
    return Layout(sheet.rows, gradable, points, places) if gradable else None


def _brightspace(sheet: Sheet) -> Layout | None:
    if sheet.column("End-of-Line Indicator") is None:
        return None
    gradable = {
        column: title.partition(" Points Grade")[0]
        for column, title in enumerate(sheet.header)
        if " Points Grade" in title
    }
    return Layout(sheet.rows, gradable, _in_title(sheet, BRIGHTSPACE_POINTS))


def _in_title(sheet: Sheet, points: re.Pattern[str]) -> Callable[[Row, int], str]:
    return lambda _, column: "".join(points.findall(sheet.header[column])[:1])


def _moodle(sheet: Sheet) -> Layout | None:
    """Titles are translated, so the grade is found as the column before its maximum."""
    ids = sheet.column("Identifier") or 0
    matches = [(row, PARTICIPANT.fullmatch(row[ids].strip())) for row in sheet.rows]
    # The word for a participant is longer than the letters in an id such as s27001.
    students = [row for row, m in matches if m and (len(m[1]) > 7 or not m[1].isascii())]
    constant = [
        column
        for column in range(2, len(sheet.header))
        if len({number(row[column]) for row in students}) == 1 and number(students[0][column])
    ]
    most = sheet.column("Maximum grade")
    most = max(constant, default=None) if most is None else most
    grade = sheet.column("Grade")
    grade = most - 1 if grade is None and most else grade
    if not students or (grade is None and sheet.column("Identifier") is None):
        return None
    name = sheet.column("Full name")
    is_english = sheet.column("Identifier") is not None
    emails = (c for c in range(len(sheet.header)) if all("@" in row[c] for row in students))
    columns = {"participant": ids, "name": ids + 1 if name is None and not is_english else name}
    return Layout(
        students,
        {} if grade is None else {grade: ""},  # the sheet does not name its one assignment
        lambda row, _: "" if most is None else row[most],
        columns | {"email": next(emails, sheet.column("Email address"))},
    )
