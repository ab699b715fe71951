"""The web edition: its pages and their links, on a screen and on paper."""

import re
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from docutils import nodes
from docutils.core import publish_doctree
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.authoring.composing import source_notebook
from autograder.authoring.releasing import released
from autograder.plan.choices import Fitting, Plan
from autograder.site import front_pages
from autograder.site.formulas import side_by_side
from autograder.site.lesson_pages import Page, lesson_page
from autograder.site.linking import link_mentions
from autograder.site.publishing import publish
from tests.markers import chromium, needs_chromium
from tests.support import FIRST, SECOND
from trainlab.errors import TrainlabError
from trainlab.notebook.cells import is_demonstration
from trainlab.notebook.masters import Master

TITLE = "R&D <b>101</b> *nets*"
PLAN = Plan(TITLE, assignments={"index": Fitting("index", FIRST, given=("sgd_step",))})


def printing(text, source):
    shown = [{"output_type": "stream", "name": "stdout", "text": text}]
    return {item.id: shown for item in source.cells}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The site of a course of one assignment, built twice."""
    folder, said, warned = tmp_path_factory.mktemp("course"), StringIO(), StringIO()
    with redirect_stdout(said), redirect_stderr(warned):
        for _ in range(2):
            sources = {"index": source_notebook("index", PLAN)}
            publish(sources, PLAN, folder / "site", folder / "runs")
    assert said.getvalue().count("Running index") == 1
    assert "WARNING" not in warned.getvalue(), warned.getvalue()
    return folder / "site"


@pytest.fixture(scope="module")
def pages(site):
    return {p.name: BeautifulSoup(p.read_bytes(), "html.parser") for p in site.glob("*.html")}


def test_a_fitted_course_is_published_whole(pages):
    assert {"index.html", "syllabus.html", "search.html", "student.html"} <= pages.keys()
    lesson = pages["lesson_index.html"].article
    assert len(lesson.select("h1")) == 1 and len(lesson.select(".stub")) == 2
    assert all("NotImplementedError" in stub.text for stub in lesson.select(".stub"))
    assert len(lesson.select(".figure img[alt][width]")) == len(lesson.select("img")) >= 6
    assert lesson.select("details summary") and "has sliders" in lesson.text
    assert lesson.select("a[href^='https://arxiv.org/abs/']")
    assert "You need" in pages["syllabus.html"].text
    assert "ladder" not in pages["index.html"].text  # the course does not have that lesson


def test_the_title_of_a_course_stays_text(pages):
    home = pages["index.html"]
    assert TITLE in home.h1.text and TITLE in home.title.text
    assert TITLE in home.select_one(".sidebar-brand-text").text


def test_every_link_and_anchor_leads_somewhere_and_nothing_is_fetched(site, pages):
    anchors = {name: {tag["id"] for tag in page.select("[id]")} for name, page in pages.items()}
    for name, page in pages.items():
        loaded = [tag.get("src") or tag["href"] for tag in page.select("[src], link[href]")]
        linked = [a["href"] for a in page.select("a[href]") if "://" not in a["href"]]
        for address in map(urlsplit, loaded + linked):
            file = address.path or name
            assert not address.netloc and (site / file).exists(), (name, address)
            assert not address.fragment or address.fragment in anchors[file], (name, address)
    assert pages["index.html"].select(".card a[href$='part-1']")


@needs_chromium
def test_a_lesson_fits_a_laptop_a_phone_and_paper(site):
    overflows = "all => all.some(e => e.scrollWidth > e.clientWidth)"
    with chromium() as browser:
        page = browser.new_context(offline=True, viewport={"width": 1200, "height": 800}).new_page()
        page.goto((site / "lesson_index.html").as_uri())
        page.evaluate("MathJax.startup.promise")
        assert page.locator("mjx-container").count() and not page.locator("mjx-merror").count()
        assert not page.locator("html, pre").evaluate_all(overflows)
        page.set_viewport_size({"width": 390, "height": 800})
        assert not page.locator("html, .stub pre").evaluate_all(overflows)
        assert page.locator("div.math").count() > page.locator(".math-wrapper").count()
        page.click(".toc-header-icon")
        page.click(".toc-tree a[href='#recap']")
        assert not page.is_checked("#__toc")
        hint = page.locator("details p").first
        assert not hint.evaluate("e => e.checkVisibility()")
        page.emulate_media(media="print")
        assert hint.evaluate("e => e.checkVisibility()")
        assert not page.locator(".skip-to-content").is_visible()  # it would cover every page's text


def test_a_split_lesson_keeps_its_parts_numbers_and_states_its_goals_once():
    chosen = {"a": (1,), "b": (2, 4)}
    plan = Plan(assignments={n: Fitting(n, SECOND, parts=parts) for n, parts in chosen.items()})
    masters = [Master(name, source_notebook(name, plan)) for name in chosen]
    home = front_pages.home(plan, masters, [Page(name) for name in chosen]).text
    assert re.findall(r"- Part (\d)", home) == ["1", "2", "4"]
    assert front_pages.syllabus(plan, masters).text.count("You need") == 1


def test_mentions_become_links_except_in_code():
    page = publish_doctree("See notebooks 01, 02 and 03, but not ``notebook 01``.")
    before = page.astext()
    link_mentions(page, {"01": "one.html", "02": "two.html"})
    links = [(link.astext(), link["refuri"]) for link in page.findall(nodes.reference)]
    assert links == [("01", "one.html"), ("02", "two.html")] and page.astext() == before


@pytest.mark.parametrize(
    ("tex", "count"),
    [
        (r"a = \frac{1}{n}, \qquad b \leftarrow \left( c \right) \qquad\qquad d", 3),
        (r"\begin{cases} a \qquad b \end{cases}", 1),
        (r"\left( a \qquad b \right)", 1),
        (r"\boxed{a \qquad b}", 1),
    ],
)
def test_formulas_are_split_only_between_groups(tex, count):
    assert len(side_by_side(tex)) == count


def test_a_program_to_mend_says_that_its_results_are_of_a_mended_one():
    program = new_code_cell("def f(): ...", metadata={"trainlab": {"to_mend": True}})
    assert "come from a mended one" in lesson_page("own", [program], {}).text


def test_a_picture_pasted_into_a_cell_is_shown():
    pasted = new_markdown_cell("![A plot](attachment:my%20plot.png)")
    pasted.attachments = {"my plot.png": {"image/png": "AAAA"}}
    assert "![A plot](data:image/png;base64,AAAA)" in lesson_page("own", [pasted], {}).text


def test_only_public_demonstrations_show_their_output():
    cells = released(source := source_notebook(FIRST)).cells
    demonstrations = list(filter(is_demonstration, cells))
    demonstrations[0].metadata.tags.append("private")
    page = lesson_page(FIRST, cells, printing("PRINTED", source))
    assert page.text.count("PRINTED") == len(demonstrations) - 1


def test_a_folder_of_other_files_is_not_replaced(tmp_path):
    (tmp_path / "thesis.tex").write_text("years of work")
    with pytest.raises(TrainlabError, match="holds other files"):
        publish({}, Plan(), tmp_path, tmp_path)
