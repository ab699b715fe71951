"""`autograder marking`: the pages in a real browser, and the marks that come back."""

import json

import pytest
from bs4 import BeautifulSoup

from autograder.authoring import lessons
from autograder.authoring.outline import outline
from autograder.marking import guides
from tests.markers import Marker, chromium, needs_chromium
from tests.support import mark, question
from tests.terms import FILE, earning
from trainlab.errors import TrainlabError

HOSTILE = "</script><script>alert(1)</script><img src=x onerror=alert(2)> $\\frac{1}{2}$ `a<b`"
ANSWERS = {"ada": "Ada's words", "bea": HOSTILE, "cem": "Cem's words", "dee": "Dee's words"}


@pytest.fixture
def graded(term):
    term.grade({f"{student}/{FILE}": earning(7, text) for student, text in ANSWERS.items()})
    return term


def pages(term, *options):
    said = term.run("marking", *options)
    return [path for path in sorted(term.root.glob("marking/*/*.html")) if str(path) in said]


def work(page):
    return json.loads(BeautifulSoup(page.read_bytes(), "html.parser").find(id="work").string)


def marks_file(page, name, words, points, comment="", earlier=()):
    """What a marker would download after marking only the answer that holds `words`."""
    [answer] = [each for each in work(page)["answers"] if words in each["html"]]
    entry = {**answer, "points": points, "comment": comment, "earlier": earlier}
    path = page.with_name(name)
    path.write_text(json.dumps({"format": 1, "course": work(page)["course"], "marks": [entry]}))
    return path


def entry(term, student):
    found = term.standings()[student].marks[question()]
    return found.manual, found.comment


@pytest.mark.parametrize("notebook", lessons.names())
def test_each_guide_gives_tick_boxes_that_add_up(notebook):
    for block in outline(notebook).blocks:
        if block.kind == "question":
            guide = lessons.model_answers(notebook)[block.name].partition(guides.GUIDE)[2]
            assert sum(item.points for item in guides.items(guide)) == block.points, block.name


def test_the_items_follow_a_courses_own_points(term):
    term.plan(first=f"points = {{ {question()} = 5 }}")
    term.grade({f"ada/{FILE}": earning(7)})
    [asked] = work(pages(term)[0])["questions"]
    assert (asked["points"], [item["points"] for item in asked["items"]]) == (5, [2.5, 2.5])


@needs_chromium
def test_a_marker_works_with_keys_and_can_leave_and_come_back(graded):
    [page] = pages(graded)
    with chromium() as browser:
        marker, seen = Marker(browser, page), []
        seen.append(marker.text("answer"))
        marker.press("1")
        marker.comment("Say *why*: 1 f q")
        marker.press("s", "ArrowRight")
        seen.append(marker.text("answer"))
        marker.press("q")
        marker.page.reload()
        assert marker.text("progress") == "2 of 4 marked"
        assert marker.text("position") == "Answer 3 of 4" and "Say *why*" in marker.text("slips")
        seen.append(marker.text("answer"))
        marker.press("f")
        seen.append(marker.text("answer"))
        marker.page.fill("#points", "9")
        assert "from 0 to 2" in marker.text("alert") and "3 of 4" in marker.text("progress")
        marker.page.fill("#points", "0.5")
        first = marker.download("first.json")
        assert "4 marks entered" in graded.run("marking", "--read", first)

        elsewhere = Marker(browser, page)
        elsewhere.page.set_input_files("#load", first)
        elsewhere.page.get_by_text("Loaded 4 marks").wait_for()
        elsewhere.press("2")  # a correction, after the first file was read
        second = elsewhere.download("second.json")
    assert "1 mark entered, 3 there already" in graded.run("marking", "--read", second, first)

    order = [next(s for s, text in ANSWERS.items() if text[:8] in shown) for shown in seen]
    slip = "Say *why*: 1 f q"
    assert [entry(graded, s) for s in order] == [(2, slip), (1, slip), (2, None), (0.5, None)]
    assert [graded.totals()[s] for s in order] == [9, 8, 9, 7.5]
    assert "<img src=x onerror=alert(2)>" in seen[order.index("bea")]
    assert "No written answer awaits" in graded.run("marking")


def test_the_answers_are_shared_out_once_each_without_names(graded):
    graded.grade({f"eve/{FILE}": earning(7, "")})
    graded.exceptions("dee,00,partner,cem,")
    shared = pages(graded, "--split", 2)
    ids = [answer["id"] for page in shared for answer in work(page)["answers"]]
    assert (len(shared), len(ids), len(set(ids))) == (2, 3, 3)
    text = "".join(page.read_text() for page in shared)
    assert not [student for student in ANSWERS if f'"{student}"' in text or f"{student}/" in text]
    assert "mfrac" in text
    assert pages(graded, "--split", 2) == shared
    assert pages(graded)[0].parent.name == "round-2" and all(page.exists() for page in shared)


def test_two_markers_who_disagree_change_nothing(graded):
    [page] = pages(graded)
    files = marks_file(page, "a.json", "Ada", 1), marks_file(page, "b.json", "Ada", 2)
    said = graded.run("marking", "--read", *files)
    assert "ada" in said and "a.json has 1, and b.json has 2" in said and graded.status == 1
    assert entry(graded, "ada") == (None, None)


def test_a_mark_from_the_formgrader_stands_unless_it_is_overruled(graded):
    [page] = pages(graded)
    mark(graded.root, "ada", 2, "Good.")
    file = marks_file(page, "a.json", "Ada", 1)
    assert "the gradebook has 2" in graded.run("marking", "--read", file)
    assert entry(graded, "ada") == (2, "Good.")
    graded.run("marking", "--read", "--overrule", file)
    assert entry(graded, "ada") == (1, None)


def test_a_mark_for_an_answer_that_has_changed_is_left_out(graded):
    [page] = pages(graded)
    files = marks_file(page, "a.json", "Ada", 1), marks_file(page, "c.json", "Cem", 2)
    graded.grade(
        {f"ada/{FILE}": earning(7, "New words"), f"cem/{FILE}": earning(7, "Cem's words", 1)}
    )
    assert "have changed since" in graded.run("marking", "--read", *files)
    assert (entry(graded, "ada"), entry(graded, "cem")) == ((None, None), (2, None))


@pytest.mark.parametrize("points", [3, -1, float("nan")])
def test_points_out_of_range_are_left_out(graded, points):
    file = marks_file(pages(graded)[0], "a.json", "Ada", points)
    assert "is worth 2" in graded.run("marking", "--read", file)
    assert entry(graded, "ada") == (None, None)


def test_another_file_is_refused_before_any_mark_is_entered(graded):
    [page] = pages(graded)
    good, foreign = marks_file(page, "a.json", "Ada", 1), page.with_name("b.json")
    foreign.write_text(good.read_text().replace(work(page)["course"], "other"))
    for wrong, said in [(page, "not a file of marks"), (foreign, "from another course")]:
        with pytest.raises(TrainlabError, match=said):
            graded.run("marking", "--read", good, wrong)
    assert entry(graded, "ada") == (None, None)
