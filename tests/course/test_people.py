"""One person under many names: renames, namesakes, rosters and groups."""

import pytest

from tests.support import FIRST, SECOND, mark, save, solved
from tests.terms import FILE, earning
from trainlab.errors import TrainlabError

CANVAS_SHEET = """\
Student,ID,SIS User ID,SIS Login ID,Section,Getting started (8)
    Points Possible,,,,,9.00
"Lovelace, Ada",101,s27001,ada,A,
"Ray, Bob",102,s27002,bob,A,
"Student, Test",999,,7f3c,A,
"""
MOODLE_HEADER = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade\n"


def moodle(content, *senders):
    return {f"{sender}_assignsubmission_file/{FILE}": content for sender in senders}


def moodle_sheet(*rows):
    lines = [
        f"Participant {n},{name},{mail}@example.org,Done,{group},,9.00"
        for n, name, mail, group in rows
    ]
    return MOODLE_HEADER + "\n".join(lines)


def test_a_renamed_canvas_user(term):
    term.grade({f"bea_102_9001_{FILE}": earning(4)})
    term.grade({f"marriedbea_102_9002_{FILE}": earning(7), f"bea_103_9003_{FILE}": earning(5)})
    assert term.totals() == {"bea_102": 7, "bea_103": 5}


def test_a_moodle_student_has_a_new_number_in_each_assignment(term):
    term.grade(moodle(earning(7), "Ada Lovelace_11", "Bob Ray_57"))
    term.grade(moodle(solved(SECOND), "Ada Lovelace_57", "Bob Ray_11"))
    rows = term.export()
    assert sorted((row["student"], row["name"], row["status"]) for row in rows) == [
        *[("Ada Lovelace_11", "Ada Lovelace", "awaiting marks")] * 2,
        *[("Bob Ray_57", "Bob Ray", "awaiting marks")] * 2,
    ]


@pytest.mark.parametrize("settled_by", ["aliases", "sheets"])
def test_moodle_namesakes_are_held_until_they_are_told_apart(term, settled_by):
    term.grade(moodle(earning(7), "Li Wei_11", "Li Wei_12"))
    results = term.grade(moodle(solved(SECOND), "Li Wei_57", "Li Wei_58"))
    assert [result.status for result in results] == ["unassigned"] * 2
    assert set(term.totals(SECOND).values()) == {"unassigned"}
    assert [row["final"] for row in term.export("--final", "--partial")] == ["", ""]
    if settled_by == "aliases":
        term.exceptions("Li Wei_11,,alias,Li Wei_58", "Li Wei_12,,alias,Li Wei_57")
    else:
        term.roster(moodle_sheet((11, "Li Wei", "one", ""), (12, "Li Wei", "two", "")))
        term.roster(moodle_sheet((57, "Li Wei", "two", ""), (58, "Li Wei", "one", "")))
    term.grade()
    senders = {student: s.attempt.sender.user for student, s in term.standings(SECOND).items()}
    assert senders == {"Li Wei_11": "58", "Li Wei_12": "57"}


def test_blind_marking_joins_nobody_by_name(term):
    term.grade(moodle(earning(7), "Participant_11"))
    term.grade(moodle(solved(SECOND), "Participant_57"))
    assert term.totals() == {"Participant_11": 7, "Participant_57": "absent"}
    sheet = "Identifier,Status,Grade,Maximum Grade\nParticipant 11,,,9\nParticipant 57,,,9"
    rows, _ = term.fill(sheet, "--notebook", "00", "--partial")
    assert [row["Grade"] for row in rows] == ["7", ""]


@pytest.mark.parametrize("has_roster", [True, False])
def test_a_moodle_team_is_its_members(term, has_roster):
    sheet = moodle_sheet(
        (10, "Ada Lovelace", "ada", "Team A"),
        (11, "Bob Ray", "bob", "Team A"),
        (12, "Cat Day", "cat", "Team B"),
    )
    term.grade(moodle(earning(7), "Team A_12"))
    mark(term.root, "Team A_12", 2)
    if has_roster:
        term.roster(sheet)
        assert list(term.totals().values()) == [9, 9, "absent"]
        assert term.standings()["ada@example.org"].partners == ("bob@example.org",)
        with pytest.raises(TrainlabError, match=r"line 2.*--notebook"):
            term.roster(sheet.replace("Team A", "Team C"))
        term.roster(sheet.replace("Team A", "Team C"), "--notebook", "01")
    assert [row["Grade"] for row in term.fill(sheet)[0]] == ["9", "9", ""]


def test_a_canvas_group_whichever_member_uploads(term):
    header = "name,canvas_user_id,user_id,login_id,group_name\n"
    term.roster(f"{header}Ada,101,1,ada,Group 1\nBob,102,2,bob,Group 1\nCat,103,3,cat,Group 2")
    term.grade({f"group1_102_9001_{FILE}": earning(4)})
    term.grade({f"group1_LATE_101_9002_{FILE}": earning(7)})
    assert term.totals() == {"ada": 7, "bob": 7, "cat": "absent"}
    assert term.standings()["bob"].seconds_late


@pytest.mark.parametrize("is_roster_first", [True, False])
@pytest.mark.parametrize(
    ("roster", "ids"),
    [
        ("id,lms user id\ns27001,101.0\ns27002,102", ["s27001", "s27002"]),
        ("id,first name,last name\ns27001,Ada,Lovelace\ns27002,Bob,Ray", ["s27001", "s27002"]),
        (CANVAS_SHEET, ["ada", "bob"]),
    ],
    ids=["numbers", "names", "Canvas"],
)
def test_a_roster_joins_a_download(term, roster, ids, is_roster_first):
    if is_roster_first:
        term.roster(roster)
    term.grade({f"lovelaceada_101_9001_{FILE}": earning(4)})
    term.roster(roster)
    term.grade({f"S27001/{FILE}": earning(7)})
    assert term.totals() == {ids[0] if is_roster_first else "lovelaceada_101": 7, ids[1]: "absent"}
    assert term.fill(CANVAS_SHEET, "--partial")[0][1]["Getting started (8)"] == "7"


def test_ids_in_another_case_and_e_mail_addresses(term):
    term.grade({f"Ada/{FILE}": earning(7), f"bob@example.org/{FILE}": earning(4)})
    term.roster("id,email\nADA,\nbob,Bob@Example.org")
    assert term.totals() == {"Ada": 7, "bob@example.org": 4}


def test_a_name_on_the_roster_does_not_take_another_users_work(term):
    term.roster("id,first name,last name,lms user id\ns1,Ada,Lovelace,555")
    term.grade({f"lovelaceada_101_9001_{FILE}": earning(7)})
    assert term.totals() == {"lovelaceada_101": 7, "s1": "absent"}


def test_brightspaces_sheet_as_a_roster_and_as_a_sheet(term):
    title = "Getting started Points Grade <Numeric MaxPoints:18>"
    sheet = f"OrgDefinedId,Username,Last Name,First Name,{title},End-of-Line Indicator\n"
    sheet += "#27001,#ada,Lovelace,Ada,,#"
    term.roster(sheet)
    term.grade({"12345-678 - Ada Lovelace - Feb 1, 2027 1020 AM/x.ipynb": earning(7)})
    assert term.totals() == {"ada": 7}
    assert term.fill(sheet, "--partial")[0][0][title] == "14"


def test_a_moodle_sheet_does_not_match_a_canvas_number(term):
    term.grade({f"lovelaceada_101_9001_{FILE}": earning(7)})
    with pytest.raises(TrainlabError, match="No row"):
        term.fill(moodle_sheet((101, "Bob Ray", "bob", "")), "--partial")


def test_joining_two_ids_and_parting_them_again_loses_no_mark(term, tmp_path):
    term.grade({f"ada_101_9001_{FILE}": earning(4, "same")})
    mark(term.root, "ada_101", 1.5)
    term.grade(save(tmp_path / "al" / f"{FIRST}.ipynb", earning(7, "same")))
    term.exceptions("al,,alias,101")
    assert term.totals() == {"al": 8.5}
    assert [path.name for path in term.root.glob("autograded/*/*")] == [FIRST]
    term.exceptions()
    assert term.totals()["ada_101"] == 5.5
    assert term.standings()["al"].attempt.file.endswith(f"al/{FIRST}.ipynb")
