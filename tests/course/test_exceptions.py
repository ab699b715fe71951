"""exceptions.csv, and the dates, penalties and weights of course.toml."""

from datetime import datetime

import pytest

from autograder.course.folder import Course
from autograder.record import exceptions, times
from autograder.reporting.tables import weighted_mean
from autograder.synthetic import working
from tests.support import FIRST, SECOND, hand_in, mark, save, solved
from tests.terms import FILE, earning
from trainlab.errors import TrainlabError
from trainlab.notebook import reading

LESSONS = {"week1": FIRST, "week2a": SECOND, "week2b": SECOND}
HEADER = "student,assignment,kind,value,reason"
DUE = "due = 2027-02-01T00:00:00Z"
PENALTY = 'late_penalty_per_day = 0.1\ntime_zone = "UTC"'


def rulings(tmp_path, content):
    save(tmp_path / exceptions.FILE, content.encode() if isinstance(content, str) else content)
    found = exceptions.read(tmp_path, LESSONS, "Europe/Berlin")
    return [(each.student, each.assignment, each.kind, each.time) for each in found]


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}\nzoë,week1,handed in,2027-02-13T10:30:00+01:00,ill",
        f'\ufeff{HEADER}\r\nzoë,0,Handed In,2/13/2027 10:30,"ill, twice"\r\n,,,,\r\n',
        f"sep=;\r\n{HEADER.replace(',', ';').title()}\r\nzoë;Week 1;handed-in;13.02.2027 10:30;a,b",
        f"{HEADER}\nzoë,00,handed_in,13 Feb 2027 09:30 UTC".replace(",", "\t").encode("utf-16"),
        "kind, student, value, assignment\n\nhanded in, zoë, 2027-02-13 11:30 UTC+2, week1",
    ],
)
def test_the_file_as_people_and_spreadsheets_save_it(tmp_path, content):
    assert rulings(tmp_path, content) == [
        ("zoë", "week1", "handed in", datetime(2027, 2, 13, 9, 30))
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ada,week1,extention,2027-02-03", "Did you mean `extension`"),
        ("ada,wek1,excused,", "Did you mean `week1`"),
        ("ada,01,excused,", "any of week2a, week2b"),
        ("ada,,excused,", "needs an `assignment`"),
        (",week1,excused,", "`student` is missing"),
        ("ada,week1,partner,", "needs a `value`"),
        ("ada,week1,extension,02/03/2027 10:00", "day/month or month/day"),
        ("ada,week1,extension,3 days", "not a date"),
        ("ada,week1,extension,46421.5", "not a date"),
        ("ada,week1,extension,Feb 3", "not a date"),
        ("ada,week1,extension,2027-02-03 10:00 XYZT", "time zone"),
        ("ada,week1,handed in,2027-02-03", "no time of day"),
        ("ada,week1,excused,,ill, twice", "more cells"),
        ('ada,week1,excused,,"ill\nbob,week1,excused,,', "quotation mark"),
    ],
)
def test_a_slip_is_reported_with_its_line(tmp_path, row, cause):
    with pytest.raises(TrainlabError, match=f"line 4: .*{cause}"):
        rulings(tmp_path, f"{HEADER}\n\nbob,week1,excused,,\n{row}\n")


def test_a_deadline_with_no_time_lasts_the_day():
    assert times.parse("2027-07-01", "Europe/Berlin", True) == datetime(2027, 7, 1, 21, 59, 59)


def test_all_six_kinds_written_before_anything_is_handed_in(term):
    term.plan(PENALTY, DUE)
    term.exceptions(
        "ada,,alias,101",
        "bob,00,partner,ada",
        "cat,00,extension,2027-02-03 12:00",
        "di_104,00,handed in,2027-02-03 00:00:01",
        "eve,00,excused,,in hospital",
        "fay_106,00,attempt,9006",
    )
    assert {row["status"] for row in term.export()} <= {"excused", "absent"}
    hand_in(term.root, "cat", earning(7), at="2027-02-03 11:00:00 UTC")
    hand_in(term.root, "eve", earning(4))
    term.grade({f"lovelace_101_9001_{FILE}": earning(6), f"fay_106_9006_{FILE}": earning(5)})
    term.grade({f"di_LATE_104_9004_{FILE}": earning(7), f"fay_106_9007_{FILE}": earning(7)})
    term.grade()
    mark(term.root, "ada", 2)
    wanted = {"ada": 8, "bob": 8, "cat": 7, "di_104": 4.3, "eve": "excused", "fay_106": 5}
    assert term.totals() == wanted


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        (["bob,00,partner,ada"], {"ada": 7, "bob": 7}),
        (["ada,,partner,bob"], {"ada": 4, "bob": 4}),
        (["ada,00,partner,cat"], {"ada": 7, "bob": 4, "cat": 7}),
        (["cat,00,partner,bob", "bob,00,partner,ada"], {"ada": 7, "bob": 7, "cat": 7}),
        (["bob,00,attempt,none"], {"ada": 7, "bob": "absent"}),
    ],
)
def test_partners_share_one_piece_of_work(term, rows, totals):
    term.grade({f"ada/{FILE}": earning(7), f"bob/{FILE}": earning(4)})
    term.exceptions(*rows)
    assert term.totals() == totals
    term.exceptions()
    assert term.totals() == {"ada": 7, "bob": 4}


def test_an_attempt_can_be_given_to_its_real_owner(term):
    term.grade({f"ada/{FILE}": earning(7)})
    [mistaken] = term.grade({f"ada/{FILE}": earning(4)})
    term.exceptions(f"bob,00,attempt,{mistaken.attempt}")
    assert term.totals() == {"ada": 7, "bob": 4}


def test_slips_that_only_the_record_can_show(term):
    term.grade({f"lovelace/{FILE}": earning(7)})
    term.exceptions("lovlace,00,extension,2027-02-03")
    assert "line 2: nobody on record is called `lovlace`" in term.run("export")
    for rows, cause in [
        (["lovelace,00,attempt,second"], "line 2: .* no attempts"),
        ([f"lovelace,00,extension,2027-02-0{day}" for day in (3, 4)], "line 3: line 2"),
    ]:
        term.exceptions(*rows)
        with pytest.raises(TrainlabError, match=cause):
            term.run("export")


def test_the_penalty_is_for_each_day_begun_and_the_due_date_follows_the_plan(term):
    term.plan(PENALTY, DUE)
    days = {"a": "02-01 00:00:00", "b": "02-01 00:00:01", "c": "02-02 00:00:01", "d": "03-01 0:0:0"}
    for student, time in days.items():
        hand_in(term.root, student, earning(7), at=f"2027-{time} UTC")
    term.grade()
    assert term.totals() == {"a": 7, "b": 6.1, "c": 5.2, "d": 0}
    with Course(term.root).gradebook() as gradebook:
        assert gradebook.find_assignment(FIRST).duedate == datetime(2027, 2, 1)
        gradebook.grant_extension(FIRST, "c", days=1)
    assert term.totals()["c"] == 6.1
    term.plan(PENALTY)
    term.grade()
    assert set(term.totals().values()) == {7}


def test_final_grades_with_weights_a_bonus_and_an_excusal(term):
    term.plan("", 'name = "week1"\nweight = 3\nbonus = ["numerical_gradient"]', "questions = []")
    term.exceptions("cat,01,excused,")
    term.grade({f"{name}/{FILE}": earning(7) for name in ("ada", "bob", "cat", "dan")})
    term.grade({f"ada/{FILE}": solved(SECOND)})
    for student in ("ada", "bob", "cat"):
        term.mark(student, 2 if student == "ada" else 0, name="week1")
    most = f"{Course(term.root).assignments[SECOND].max_score:g}"
    assert [list(row.values()) for row in term.export("--final")] == [
        ["ada", "9", most, f"{(3 * 9 / 7 + 1) / 4 * 100:.2f}"],
        ["bob", "7", "0", "75"],
        ["cat", "7", "excused", "100"],
        ["dan", "awaiting marks", "0", ""],
    ]


@pytest.mark.parametrize(("drop", "mean"), [(0, 0.5), (1, 2 / 3), (2, 1), (5, 1)])
def test_the_lowest_are_dropped(drop, mean):
    shares, weights = {"a": 1, "b": 0, "c": 0.5}, {"a": 1, "b": 1, "c": 2}
    assert weighted_mean(shares, weights, drop) == pytest.approx(mean)


def test_two_assignments_from_one_lesson_fill_one_sheet(term):
    entries = [
        f'[[assignment]]\nnotebook = "01"\nname = "week{n}"\nparts = [{part}]'
        for n, part in [(1, 1), (10, 2)]
    ]
    (term.root / "course.toml").write_text("\n".join(entries))
    term.run("export")
    for number, name in enumerate(["week1", "week10"], 9001):
        released = reading.parse((term.root / "release" / name / f"{name}.ipynb").read_bytes())
        [result] = term.grade({f"ada_101_{number}_Untitled.ipynb": released})
        assert (result.notebook, result.status) == (name, "graded")
    assert [path.name for path in term.root.glob("secret/week*")] == []
    sheet = "Student,ID,Section,Week 10 (7),Lab: week 1 (8),Quiz (9)\n"
    sheet += "Points Possible,,,5,5,5\nAda,101,A,,,3"
    rows, said = term.fill(sheet, "--partial")
    assert all(list(rows[1].values())[3:5]) and rows[1]["Quiz (9)"] == "3"
    assert "of week1 under 'Lab: week 1 (8)'" in said and "of week10 under 'Week 10 (7)'" in said


def test_an_extension_to_before_the_due_time_is_named_and_ignored(term):
    term.plan(PENALTY, DUE)
    term.exceptions("di_104,00,extension,2027-01-20 12:00,")
    term.grade({f"di_LATE_104_9004_{FILE}": earning(7)})
    assert term.totals() == {"di_104": 6.1}
    assert any("no later than the due time" in line for line in term.said)


def test_work_that_gives_way_to_a_partners_is_announced_and_still_listed(term):
    term.grade({f"ada/{FILE}": earning(7), f"bob/{FILE}": earning(4)})
    term.exceptions("bob,00,partner,ada,")
    assert "bob, 00_getting_started: a partner's work counts" in term.run("export")
    assert "a partner's work counts" not in term.run("export")
    assert "4 of 7" in term.run("attempts", "bob")


def test_a_partners_untouched_notebook_does_not_displace_a_worked_one(term):
    term.exceptions("bob,00,partner,ada,")
    term.grade({f"ada/{FILE}": working.blank(FIRST), f"bob/{FILE}": earning(6)})
    assert term.totals() == {"ada": 6, "bob": 6}


@pytest.mark.parametrize(
    ("row", "meanwhile"),
    [
        ("bob,00,partner,ada", {"ada": 7, "bob": 7}),
        ("ada,00,partner,bob", {"ada": 6, "bob": 6}),
        ("bob,00,attempt,none", {"ada": 6.1, "bob": "absent"}),
        ("ada,,alias,bob", {"ada": 6}),
        ("bob,,alias,ada", {"bob": 6}),
        ("ada,00,attempt,{bobs}", {"ada": 5.1, "bob": "absent"}),
    ],
)
def test_an_extension_from_nbgrader_stays_with_its_student(term, row, meanwhile):
    term.plan(PENALTY, DUE)
    hand_in(term.root, "ada", earning(7), at="2027-02-01 10:00:00 UTC")
    hand_in(term.root, "bob", earning(6), at="2027-02-01 11:00:00 UTC")
    bobs = {result.student: result.attempt for result in term.grade()}["bob"]
    with Course(term.root).gradebook() as gradebook:
        gradebook.grant_extension(FIRST, "bob", days=1)
    for _ in range(2):
        term.exceptions(row.format(bobs=bobs))
        assert term.totals() == meanwhile
        term.exceptions()
        assert term.totals() == {"ada": 6.1, "bob": 6}
    with Course(term.root).gradebook() as gradebook:
        assert gradebook.find_submission(FIRST, "bob").extension.days == 1
        gradebook.grant_extension(FIRST, "bob")  # takes it back
    assert term.totals() == {"ada": 6.1, "bob": 5.1}
