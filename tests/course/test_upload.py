"""The zips of feedback, read by the rules with which Canvas and Moodle read them.

The rules are those of `infer_comment_context_from_filename` in Canvas's abstract_assignment.rb, and
of `is_valid_filename_for_import` in Moodle's mod/assign/feedback/file/importziplib.php.
"""

import io
import re
import zipfile

import nbformat

from tests.support import FIRST, SECOND, solved
from tests.terms import FILE, earning, words


def entries(term, system, name=FIRST):
    with zipfile.ZipFile(term.root / "results" / f"feedback-{name}-{system}.zip") as archive:
        return {entry: archive.read(entry) for entry in archive.namelist()}


def text(content):
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return words(archive.read(f"{FIRST}.html"))
    if content.startswith(b"{"):
        nbformat.validate(notebook := nbformat.reads(content.decode(), 4))
        return words(notebook.cells[0].source)
    return words(content)


def in_canvas(term, attachments, groups=()):
    """What each user gets. `attachments` has the id and name of the file in each submission."""
    received = {}
    for entry, content in entries(term, "canvas").items():
        group = next((name for name in groups if entry.startswith(f"{name}_")), None)
        parts = [part for part in entry.removeprefix(f"{group}_").split("_") if part != "LATE"]
        numbers = [part for part in parts if re.fullmatch("[0-9]+", part)]
        user, attachment = parts[1:3] if parts[0] == "anon" else numbers[:2]
        number, name = attachments.get(user, ("", ""))
        if attachment == number and not parts[-1].startswith("link") and entry[:2] != "._":
            assert user not in received
            # It is handed out under the attachment's name.
            assert content[:1] == (b"P" if name.endswith(".zip") else b"{")
            received[user] = text(content)
    return received


def in_moodle(term, participants, name=FIRST):
    """What each participant gets or, where teams submit, each group."""
    received = {}
    for entry, content in entries(term, "moodle", name).items():
        _, number, kind, plugin, file = entry.split("_", 4)
        assert "/" not in entry and entry[0] not in ".~" and file.endswith(".html")
        assert (kind, plugin) == ("assignsubmission", "file")
        assert int(number) in participants - received.keys()
        received[int(number)] = text(content)
    return received


def by(student, points=7):
    return earning(points, f"Written by {student}.")


def authors(received):
    return {key: re.findall(r"Written by (\w+)", page) for key, page in received.items()}


def folder(sender):
    return f"{sender}_assignsubmission_file/{FILE}"


def test_canvas(term):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(FILE, by("cy"))
    term.grade(
        {
            "lovelaceada_101_9001_links.ipynb": by("ada"),
            f"张伟_LATE_102_9002_{FILE}": by("wei"),
            "cy2_103_9003_work.zip": packed.getvalue(),
            f"anon_Ab3dE_9004_{FILE}": by("someone"),
            f"eve_105_9005_{FILE}": b"",
        },
        {f"mailed/{FILE}": by("mailed")},
    )
    said = term.run("feedback", "--upload")
    attachments = {user: (f"900{user[-1]}", FILE) for user in ("101", "102", "105")}
    received = in_canvas(term, attachments | {"103": ("9003", "work.zip"), "Ab3dE": ("9004", FILE)})
    expected = {"101": ["ada"], "102": ["wei"], "103": ["cy"], "Ab3dE": ["someone"], "105": []}
    assert authors(received) == expected
    assert "7 of 9 points" in received["101"] and "The file is empty" in received["105"]
    assert re.findall(r"(\S+) is in no zip", said) == ["mailed"]
    assert "4 of these students still have answers to be marked" in said


def test_canvas_gets_the_newest_attachment_whichever_attempt_counts(term):
    term.grade({f"ada_101_9500_{FILE}": b"{", f"bob_102_9002_{FILE}": by("bob")})
    term.grade({f"ada_101_9001_{FILE}": by("ada")})
    term.grade({f"regrade/{FILE}": by("bob_again")}, student="bob_102")
    second = {f"{who}_{SECOND}.ipynb": solved(SECOND) for who in ("ada_101_9601", "bob_102_9602")}
    term.grade(second | {f"bob_102_9603_{FILE}": by("stray")})
    term.run("feedback", "--upload")
    received = in_canvas(term, {"101": ("9500", FILE), "102": ("9002", FILE)})
    assert authors(received) == {"101": ["ada"], "102": ["bob_again"]}
    assert sorted(entries(term, "canvas", SECOND)) == [
        "ada_101_9601_feedback.ipynb",
        "bob_102_9602_feedback.ipynb",
    ]


def test_a_canvas_group_gets_one_file(term):
    term.roster("id,lms user id,group\nada,101,Group 1\nbob,102,Group 1\ncy,103,Group 2\n")
    term.grade({f"group1_101_9001_{FILE}": by("draft"), f"group2_103_9002_{FILE}": by("two")})
    term.grade({f"group1_102_9003_{FILE}": by("one")})
    said = term.run("feedback", "--upload")
    attachments = {"101": ("9003", FILE), "102": ("9003", FILE), "103": ("9002", FILE)}
    received = in_canvas(term, attachments, ["group1", "group2"])
    assert authors(received) == {"102": ["one"], "103": ["two"]} and "no zip" not in said
    assert len(entries(term, "canvas")) == 2


def test_moodle_numbers_its_participants_anew_in_each_assignment(term):
    names = ["Ada Lovelace", "张伟", "~Zoë"]
    term.grade({folder(f"{name}_{11 + n}"): by(f"s{n}") for n, name in enumerate(names)})
    second = {
        f"{name}_{13 - n}_assignsubmission_file/{SECOND}.ipynb": solved(SECOND, f"Written by t{n}.")
        for n, name in enumerate(names)
    }
    term.grade(second | {folder("Ada Lovelace_13"): by("stray")})
    term.run("feedback", "--upload")
    assert authors(in_moodle(term, {11, 12, 13})) == {11: ["s0"], 12: ["s1"], 13: ["s2"]}
    later = authors(in_moodle(term, {11, 12, 13}, SECOND))
    assert {key: set(found) for key, found in later.items()} == {13: {"t0"}, 12: {"t1"}, 11: {"t2"}}


def test_a_moodle_team_gets_one_file(term):
    term.roster("id,group\nada,Team A\nbob,Team A\n")
    term.grade({folder("Team A_12"): by("team"), folder("Default group"): by("rest")})
    said = term.run("feedback", "--upload")
    assert authors(in_moodle(term, {12})) == {12: ["team"]}
    assert said.count("is in no zip") == 1 and "Default group is in no zip" in said


def test_partners_get_the_work_that_they_share(term):
    names = ["Ada", "Bob", "Cy", "Di"]
    term.grade({folder(f"{name}_{11 + n}"): by(name) for n, name in enumerate(names)})
    term.exceptions("Bob_12,00,partner,Ada_11,", "eve,00,partner,Cy_13,", "Di_14,00,excused,,")
    said = term.run("feedback", "--upload")
    assert authors(in_moodle(term, {11, 12, 13, 14})) == {11: ["Ada"], 12: ["Ada"], 13: ["Cy"]}
    assert re.findall(r"(\S+) is in no zip", said) == ["Di_14", "eve"]


def test_a_zip_that_is_out_of_date_is_removed(term):
    term.grade({folder("Ada_11"): solved()})
    term.run("feedback", "--upload", "--notebook", "00")
    assert len(entries(term, "moodle")) == 1
    term.plan(first="points = { accuracy = 3 }")
    said = term.run("feedback", "--upload")
    assert not list(term.root.glob("results/*.zip"))
    assert "Ada_11 is in no zip. A test has changed" in said and "No zip was written" in said


def test_excused_students_are_named_as_left_out(term):
    term.grade({f"ada_101_9001_{FILE}": by("ada"), f"bob_102_9002_{FILE}": by("bob")})
    term.exceptions("bob_102,00,excused,")
    assert "bob_102 is in no zip, being excused" in term.run("feedback", "--upload")
    assert len(entries(term, "canvas")) == 1
