"""Feedback, the class report, and the copy that the formgrader shows."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter

from autograder.authoring import lessons
from autograder.course.folder import Course
from autograder.reporting import nbgrader_plugins
from autograder.reporting.report import class_report
from autograder.synthetic import working
from tests.markers import chromium, needs_chromium
from tests.support import (
    FIRST,
    cell,
    edit_source,
    graded,
    hand_in,
    mark,
    mistaken,
    position,
    question,
    solved,
)
from tests.terms import FILE, Term, earning, words
from trainlab.errors import TrainlabError
from trainlab.notebook.cells import new_cell

MARKUP = "<script>marker()</script><img src=x onerror=marker()>"


def feedback(root):
    Term(root).run("feedback")
    return {page.parent.parent.name: page.read_text() for page in root.glob("feedback/*/*/*.html")}


def live(html):
    """The tags through which `marker()` could run."""
    return [
        tag
        for tag in BeautifulSoup(html, "html.parser").find_all()
        if "marker()" in str(tag.attrs) or (tag.name == "script" and "marker()" in str(tag))
    ]


def test_both_pages_explain_the_verdicts(course):
    notebook, mistake = mistaken("numerical_gradient")
    del notebook["cells"][position(notebook, "test_accuracy")]
    cell(notebook, "accuracy")["source"] += "\nprint(pixels.shape)"
    for student, content in {"ada": notebook, "bob": b"", "cy": notebook, "di": solved()}.items():
        hand_in(course, student, content)
    outcomes = graded(course)["ada"].exercises
    mark(course, "ada", 1.5, "Say why.")
    pages, failed = feedback(course), outcomes["numerical_gradient"]
    assert outcomes["accuracy"].passed and outcomes["accuracy"].note and failed.example
    text = "".join(words(pages["ada"]).split())
    for part in (
        "6.5 of 9 points",
        "Exercise 2: numerical_gradient 0 / 2",
        *(mistake.hint, failed.example, *(line.claim for line in failed.lines)),
        outcomes["accuracy"].note,
        "Reread the section “Testing a gradient”",
        "test_accuracy was missing",
        "Say why.",
    ):
        assert "".join(part.replace("`", "").split()) in text.replace("`", "")
    assert "secret" not in pages["ada"].lower()
    assert "no grade yet" in pages["bob"] and "empty" in pages["bob"]

    page = class_report(Course(course))
    assert f"67% numerical_gradient : {mistake.name.replace('-', ' ')}" in words(page)
    assert f"bob {FIRST} is not graded. The file is empty." in words(page)
    assert "0, 0, 0, 0, 0, 1, 0, 2, 0, 0" in page
    assert not BeautifulSoup(page, "html.parser").select("script, link, [src]")


def test_a_mark_stands_under_its_title_with_the_question_and_the_answer(term):
    term.grade({f"ada/{FILE}": earning(7, r"About $2 \times n$ calls of `f`.")})
    mark(term.root, "ada", 1, r"Count $\frac{a}{b}$ in `model`.")
    page = BeautifulSoup(feedback(term.root)["ada"], "html.parser")
    [card] = page.select(".card")
    assert words(str(card.h3)) == "Question 1 (1 / 2)"
    assert "how many forward passes" in words(str(card.select_one(".question")))
    answer, comment = card.select(".prose")
    assert answer.math and answer.code.string == "f"
    assert comment.mfrac and comment.code.string == "model"
    assert not {"$", "`"} & set(card.get_text()) and question() not in str(page)
    model = lessons.model_answers(FIRST)[question()]
    assert not any(line[:40] in str(page) for line in model.splitlines() if line)


def test_an_override_agrees_in_the_report_and_the_feedback(term):
    term.grade({f"ada/{FILE}": earning(7)})
    with Course(term.root).gradebook() as gradebook:
        gradebook.find_grade("test_sgd_step", FIRST, FIRST, "ada").manual_score = 0
        gradebook.find_comment("sgd_step", FIRST, FIRST, "ada").manual_comment = "Not yours."
        gradebook.db.commit()
    page = term.feedback()["ada"]
    assert "5 of 9 points" in page and "ada 5 / 9" in term.report()
    assert "sgd_step 0 / 2 set by your marker; the test gave 2" in page
    assert "def sgd_step" in page and "Not yours." in page


def test_a_blank_exercise_worth_nothing_is_not_correct(course):
    Term(course).plan(first="points = { accuracy = 0 }")
    hand_in(course, "ada", solved(accuracy=cell(working.blank(FIRST), "accuracy")["source"]))
    Term(course).grade()
    assert "accuracy 0 / 0 ✗ not written yet" in Term(course).feedback()["ada"]


def test_feedback_gives_the_bonus_the_penalty_the_partner_and_the_attempt(term):
    top = 'title = "Nets 101"\nlate_penalty_per_day = 0.25\ntime_zone = "Europe/Paris"'
    term.plan(top, 'bonus = ["accuracy"]\ndue = 2027-02-01T12:00:00Z')
    term.roster("id,first name,last name\nada,Ada,Lovelace\nbob,Bob,Émile\n")
    term.exceptions("bob,00,partner,ada,", "ada,00,handed in,2027-02-01 15:00,")
    term.grade({"ada/second try.ipynb": earning(7)})
    page = term.feedback()["bob"]
    for part in (
        "Nets 101 · Feedback for Bob Émile, with Ada Lovelace",
        "5.5 of 6 points",
        "Bonus points earned: 3.",
        "accuracy 1 / 1 bonus",
        "2 hours late, which cost 1.5 of the 7 points",
        "The attempt that counts is second try.ipynb",
    ):
        assert part in page
    report = term.report()
    assert "Nets 101 Class report" in report and "Bob Émile bob 5.5 / 6 so far 5.5" in report


def test_unmarked_answers_make_nobody_look_weak(term):
    blank = working.worked(FIRST, [], "Some words.")
    term.grade({f"ada/{FILE}": earning(4), f"bob/{FILE}": blank})
    attention = term.report().partition("not graded")[2].partition("Totals")[0]
    assert attention.strip() == f"bob {FIRST}: 0 of 7 points marked so far."


def test_an_instructors_own_cells_show_their_comments_and_nothing_hidden(course):
    def own(kind, name, source, **flags):
        fields = dict.fromkeys(["grade", "solution", "locked", "task"], False)
        fields |= {"schema_version": 3, "grade_id": name, **flags}
        return new_cell(kind, source, id=name, metadata={"nbgrader": fields})

    hidden = "### BEGIN HIDDEN TESTS\nassert double(97531) == 195062\n### END HIDDEN TESTS"
    scheme = "Draw it.\n=== BEGIN MARK SCHEME ===\nA private curve.\n=== END MARK SCHEME ==="
    code = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    cells = [
        own("code", "doubling", code, solution=True),
        own("code", "doubles", f"assert double(0) == 0\n{hidden}", grade=True, points=1),
        own("markdown", "sketch", scheme, task=True, locked=True, points=1),
    ]
    edit_source(course, lambda notebook: notebook["cells"].extend(cells))
    notebook = solved()
    notebook["cells"].append(own("code", "doubling", "def double(x): return x", solution=True))
    hand_in(course, "ada", notebook)
    graded(course)
    with Course(course).gradebook() as gradebook:
        gradebook.find_comment("doubling", FIRST, FIRST, "ada").manual_comment = "Times two."
        gradebook.db.commit()
    page = words(feedback(course)["ada"])
    assert all(part in page for part in ("doubles 0 / 1", "return x", "Times two.", "Draw it."))
    assert not any(part in page for part in ("97531", "195062", "2 * x", "private curve"))
    assert "ada 7 / 11" in Term(course).report()


def test_no_report_before_grading(course):
    with pytest.raises(TrainlabError, match="Nothing has been graded"):
        class_report(Course(course))


def test_a_students_text_stays_text(course):
    forms = [MARKUP, "[a](javascript:marker())", f"```\n\n{MARKUP}\n```", f"${MARKUP}$"]
    written = "\n\n".join([*forms, rf"$\text{{{MARKUP}}}$"])
    notebook = solved(written=written, accuracy=f"def accuracy(*a): raise ValueError({MARKUP!r})")
    bundle = {"text/html": MARKUP, "application/javascript": "marker()", "image/svg+xml": MARKUP}
    cell(notebook, "accuracy")["outputs"] = [
        {"output_type": "display_data", "data": {**bundle, "text/plain": MARKUP}, "metadata": {}}
    ]
    notebook["cells"].append({"cell_type": "raw", "source": MARKUP, "metadata": {}})
    cell(notebook, "sgd_step")["source"] += f"\n# {MARKUP * 20}"  # the report shows this cell
    for student in ("ada", "bob"):
        path = hand_in(course, student, notebook)
        path.rename(course / "submitted" / student / "<img onerror=marker()>.ipynb")
    graded(course)
    Term(course).roster(f"id,first name\nada,{MARKUP}\n")
    mark(course, "ada", 1, written)
    copy = nbformat.read(course / "autograded" / "ada" / FIRST / f"{FIRST}.ipynb", 4)
    nbformat.validate(copy)
    shown = HTMLExporter(template_name="classic").from_notebook_node(copy)[0]
    for page in (feedback(course)["ada"], class_report(Course(course)), shown):
        assert not live(page)
        assert "marker()" in words(page)


def test_nbgraders_feedback_excuses_those_whom_ours_does(term, monkeypatch):
    term.grade({f"ada/{FILE}": earning(7)})
    term.exceptions("ada,00,excused,")
    monkeypatch.chdir(term.root)
    resources = {"nbgrader": {"student": "ada", "assignment": FIRST}}
    page, _ = nbgrader_plugins.Feedback().from_filename(FILE, resources)
    assert "You are excused" in page and "7 of 9" not in words(page)


@needs_chromium
def test_both_pages_fit_a_phone(term):
    wide = "\n\n".join(["x" * 300, "$$" + "a + " * 80 + "b$$", "|a" * 60 + "|\n" + "|-" * 60 + "|"])
    term.grade({f"{letter * 60}/{FILE}": earning(4, wide) for letter in "ab"})
    mark(term.root, "a" * 60, 1, wide)
    pages = feedback(term.root)["a" * 60], class_report(Course(term.root))
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 390, "height": 800})
        for page in pages:
            tab.set_content(page.replace("<details", "<details open"))
            assert tab.evaluate("document.documentElement.scrollWidth") == 390
