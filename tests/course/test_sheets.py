"""Rosters in, and grades out."""

import csv
import io
import shutil

import pytest

from autograder.course.folder import Course
from autograder.course.roster import enrol
from autograder.course.standings import term as term_at
from autograder.reporting import lms_sheet, tables
from autograder.sheets import csv_files
from autograder.synthetic import working
from tests.support import FIRST, graded, hand_in, mark, save, solved
from tests.terms import FILE, earning, table
from trainlab.errors import TrainlabError

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Getting started (8),Current Score
    Points Possible,,,,,10.00,9.00,(read only)
"King, Jr., José",101,s1,jk,A,4,,40
"Ray, Bob",102,s2,br,A,5,,50
"Wu, Lee",999,s3,lw,A,6,3,60
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)
Participant 101,"José King, Jr.",j@example.org,Submitted,,100.00,-
Participant 102,Bob Ray,b@example.org,Submitted,,100.00,-
"""
GERMAN_MOODLE = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden
Teilnehmer/in101;José King;Abgegeben;;9,00;Ja
Teilnehmer/in102;Bob Ray;Abgegeben;;9,00;Ja
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Getting Started [Total Pts: 9 Score] |574283"
"King, Jr.","José","king_101","1",""
"Ray","Bob","ray_102","2","Needs Grading"
"""


@pytest.fixture(scope="module")
def marked_course(shared_course, tmp_path_factory):
    root = shutil.copytree(shared_course, tmp_path_factory.mktemp("marked") / "course")
    hand_in(root, "king_101", solved())
    hand_in(root, "ray_102", solved())
    hand_in(root, "blank", working.blank(FIRST))
    hand_in(root, "broken", b"")
    graded(root)
    mark(root, "king_101", 1.5)
    roster = 'id,last name,first name\nking_101,"King, Jr.",José\naway,=1+1,@x\n'
    enrol(Course(root), save(root / "roster.csv", roster.encode()))
    return root


@pytest.fixture(scope="module")
def everyone(marked_course):
    return term_at(Course(marked_course))


@pytest.fixture
def fill(everyone, tmp_path):
    def fill(content, columns=(), partial=False):
        source, target = save(tmp_path / "in.csv", content), tmp_path / "out.csv"
        said = "\n".join(
            lms_sheet.filled(everyone, {FIRST: FIRST}, source, target, [], columns, partial)
        )
        return target.read_bytes(), said

    return fill


def rows(text, delimiter=","):
    return [[c.strip() for c in row] for row in csv.reader(io.StringIO(text), delimiter=delimiter)]


def resaved(text, delimiter):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows(rows(text))
    return saved.getvalue()


def test_a_plain_sheet_tells_the_cases_apart_and_keeps_text_as_text(everyone, tmp_path):
    list(tables.plain(everyone.standings, tmp_path / "out.csv", partial=False))
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        table = {row["student"]: row for row in csv.DictReader(file)}
    assert {student: (row["status"], row["score"]) for student, row in table.items()} == {
        "away": ("absent", ""),
        "blank": ("graded", "0"),
        "broken": ("unreadable", ""),
        "king_101": ("graded", "8.5"),
        "ray_102": ("awaiting marks", ""),
    }
    assert (table["king_101"]["last_name"], table["king_101"]["first_name"]) == (
        "King, Jr.",
        "José",
    )
    assert (table["away"]["last_name"], table["away"]["first_name"]) == ("'=1+1", "'@x")


@pytest.mark.parametrize(
    ("sheet", "delimiter", "where", "grade"),
    [
        (CANVAS, ",", (2, 6), "8.5"),
        (MOODLE, ",", (1, 4), "94.44"),
        (GERMAN_MOODLE, ";", (1, 3), "8,5"),
        (BLACKBOARD, ",", (1, 4), "8.5"),
    ],
)
def test_only_finished_grades_are_filled_in(fill, sheet, delimiter, where, grade):
    content, said = fill(sheet.encode("utf-8-sig"))
    wanted = rows(sheet, delimiter)
    wanted[where[0]][where[1]] = grade
    assert rows(content.decode("utf-8-sig"), delimiter) == wanted
    assert "awaiting marks: ray_102" in said
    assert "not on the sheet: blank; broken" in said


@pytest.mark.parametrize(("sheet", "row", "grade"), [(CANVAS, 2, "8.5"), (MOODLE, 1, "94.44")])
def test_a_row_of_totals_changes_no_grade(fill, sheet, row, grade):
    assert grade in rows(fill(f"{sheet}Total,,,,,200,50\n".encode())[0].decode())[row]


def test_a_sheet_with_no_maximum_says_so(fill):
    assert "out of 9 points" in fill(MOODLE.replace("100.00", "").encode())[1]


def test_partial_grades_on_request(fill):
    assert rows(fill(CANVAS.encode(), partial=True)[0].decode())[3][6] == "7"


@pytest.mark.parametrize(
    ("text", "delimiter", "encoding"),
    [
        (resaved(CANVAS, ";"), ";", "utf-8"),
        (resaved(CANVAS, "\t"), "\t", "utf-16"),
        ("sep=,\r\n" + CANVAS.replace("\n", "\r\n"), ",", "utf-8-sig"),
        ("\n" + CANVAS.replace("\n", "\n,,,\n"), ",", "utf-8"),
        (CANVAS.replace("\n", "\r"), ",", "utf-8"),
        ("Spring term, week 1\nSaved:;today\n" + resaved(CANVAS, ";"), ";", "utf-8"),
    ],
)
def test_a_sheet_as_spreadsheets_save_it(fill, text, delimiter, encoding):
    clean = rows(fill(CANVAS.encode())[0].decode())
    assert rows(fill(text.encode(encoding))[0].decode(encoding), delimiter) == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (CANVAS.encode("cp1252"), "CSV UTF-8"),
        (b"name,mark\nada,1\n", "not a grade sheet"),
        (CANVAS.replace("Getting started", "Lab").encode(), "--column"),
        (CANVAS.replace('"Ray, Bob"', "Ray, Bob").encode(), "more cells"),
        (CANVAS.replace(",10", ",50").encode(), "No row"),
    ],
)
def test_a_sheet_that_cannot_be_used_is_refused_with_the_cause(fill, content, cause):
    with pytest.raises(TrainlabError, match=cause):
        fill(content)


def test_commas_in_the_cells_do_not_outvote_semicolons(tmp_path):
    sheet = csv_files.read(save(tmp_path / "roster.csv", b"id;name\nking;King, Jr., Jo\n"))
    assert (sheet.header, sheet.rows) == (["id", "name"], [["king", "King, Jr., Jo"]])


def test_a_chosen_column(fill):
    assert rows(fill(CANVAS.encode(), columns=["quiz"])[0].decode())[2][5:7] == ["9.44", ""]


@pytest.mark.parametrize(
    "text",
    ["id,email\nada,a@x.org\n", "\ufeff Email Address ; Username \r\n a@x.org ; ada \r\n;\r\n"],
)
def test_a_roster(course, text):
    assert enrol(Course(course), save(course / "roster.csv", text.encode())) == 1
    with Course(course).gradebook() as gradebook:
        assert [(s.id, s.email) for s in gradebook.students] == [("ada", "a@x.org")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name\nAda\n", "no `id`"),
        ("id,email\n,a\n", "no id"),
        ("id,email\na,b@x\na,c@x\n", "two different"),
    ],
)
def test_a_roster_that_cannot_be_used(course, text, cause):
    with pytest.raises(TrainlabError, match=cause):
        enrol(Course(course), save(course / "roster.csv", text.encode()))


def test_an_excusal_stays_and_a_changed_grade_is_listed(fill):
    for before, after, remark in [("EX", "EX", "excused"), ("3", "8.5", "king_101 from 3 to 8.5")]:
        content, said = fill(CANVAS.replace("A,4,,40", f"A,4,{before},40").encode())
        assert rows(content.decode())[2][6] == after and remark in said


def test_a_lone_column_of_something_else_is_not_filled_unasked(fill):
    sheet = BLACKBOARD.replace("Getting Started", "Midterm exam").encode()
    with pytest.raises(TrainlabError, match="--column"):
        fill(sheet)
    assert rows(fill(sheet, ["midterm"])[0].decode())[1][4] == "8.5"


def test_cells_that_are_not_filled_stay_as_they_were(fill):
    comment = MOODLE.replace("100.00,-", "100.00,- good start").replace("\n", "\r\n")
    assert fill(comment.encode())[0] == comment.replace("Submitted,", "Submitted,94.44", 1).encode()
    assert b"\n    Points Possible," in fill(CANVAS.encode())[0]


def test_no_export_writes_over_another(term, tmp_path):
    term.grade({f"ada_101_9001_{FILE}": earning(7)})
    sheet = f"Student,ID,Section,{FIRST} (7)\nAda,101,A,"
    save(tmp_path / "grades.csv", sheet.encode())
    for options in ([], ["--final"], ["--sheet", tmp_path / "grades.csv"]):
        term.run("export", "--partial", *options)
    written = {path.name: len(table(path)[0]) for path in term.root.glob("results/*.csv")}
    assert written == {"grades.csv": 14, "final.csv": 4, "grades-filled.csv": 4}


def test_a_column_that_the_sheet_lacks_is_named(term):
    term.grade({f"ada_101_9001_{FILE}": earning(7)})
    sheet = "Student,ID,Section,Lab 10 (7)\nAda,101,A,"
    with pytest.raises(TrainlabError, match=r"No single column has `Lab 1`.*has: Lab 10"):
        term.fill(sheet, "--notebook", "00", "--column", "Lab 1")
