"""Each kind of answer, planted in each kind of published file, is found."""

import html
import io
import json
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from autograder.authoring import leaks
from autograder.authoring.composing import source_notebook
from autograder.plan.choices import Plan
from autograder.site import manual, publishing, secrecy, solved_runs
from autograder.validation import release
from tests.support import FIRST, cell
from trainlab.errors import TrainlabError
from trainlab.notebook.cells import is_demonstration

CLINIC = "08_training_clinic"
ESSAY = "same_curve_different_cause"


@pytest.fixture(scope="module")
def clinic():
    return source_notebook(CLINIC)


def longest(pieces):
    return max(pieces, key=len).strip()


def solution(source, name):
    return leaks.SOLUTION.findall(cell(source, name).source)[0]


def sentence(source):
    return longest(re.split(r"(?<=\.)\s", cell(source, ESSAY).source))


LEAKS = {
    "a solution": lambda source: ("repair", solution(source, "repair")),
    "a line of code": lambda source: ("recipe", longest(solution(source, "recipe").split("\n"))),
    "a sentence": lambda source: (ESSAY, sentence(source)),
    "a sentence, restyled": lambda source: (ESSAY, sentence(source).upper().replace(" ", " *")),
    "a diagnosis in code": lambda _: ("diagnose_finn", "return 'dead units'"),
    "a diagnosis in words": lambda _: ("diagnose_ada", "Ada's trouble is her outlying targets."),
    "a diagnosis, reversed": lambda _: ("diagnose_ben", "Weights too small | Ben"),
    "a marker": lambda _: ("markers", "### BEGIN HIDDEN TESTS"),
}


def highlighted(text):
    return re.sub(r"(?<![&#\w])\w+", r'<span class="n">\g<0></span>', html.escape(text))


def png(text):
    notes, content = PngInfo(), io.BytesIO()
    notes.add_text("Description", text, zip=True)
    Image.new("L", (1, 1)).save(content, "png", pnginfo=notes)
    return content.getvalue()


def notebook(text):
    shown = new_code_cell(outputs=[new_output("stream", text=text)])
    return nbformat.writes(new_notebook(cells=[shown])).encode()


PLACES = {
    "code.html": lambda text: f"<pre>{highlighted(text)}</pre>".encode(),
    "alt.html": lambda text: f'<img src="a.png" alt="{html.escape(text)}">'.encode(),
    "comment.html": lambda text: f"<p>Text<!-- {text} --></p>".encode(),
    "searchindex.js": lambda text: f"Search.setIndex({json.dumps({text: [0]})})".encode(),
    "_sources/lesson.md.txt": str.encode,
    "_downloads/lesson.ipynb": notebook,
    "figures/lesson-1.png": png,
}


def found(source, texts, name=CLINIC):
    return {secret: ways for secret, ways in secrecy.search(name, source, texts) if ways}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("kind", LEAKS)
def test_a_planted_answer_is_found(tmp_path, clinic, kind, place):
    secret, text = LEAKS[kind](clinic)
    (tmp_path / place).parent.mkdir(exist_ok=True)
    (tmp_path / place).write_bytes(PLACES[place](text))
    [(name, ways)] = found(clinic, secrecy.site_texts(tmp_path)).items()
    assert name == secret and ways[0].startswith(f"site/{place} ")


def test_a_figure_of_a_diagnosis_must_be_private():
    source = source_notebook(CLINIC)
    demonstration = next(filter(is_demonstration, source.cells))
    demonstration.source = "plt.title(diagnose_dev())"
    assert "needs the tag `private`" in found(source, {})["diagnose_dev"][0]
    demonstration.metadata.tags.append("private")
    assert not found(source, {})


def test_an_answer_too_short_to_tell_is_not_searched_for():
    answer = new_markdown_cell("Yes.", metadata={"nbgrader": {"solution": True, "grade_id": "q"}})
    assert not found(new_notebook(cells=[answer]), {"page": leaks.Text.of("Yes.")}, "own")


def test_the_authoring_guide_alone_may_show_its_worked_example():
    guide = manual.files()["authoring"].read_bytes()
    code = re.search(r"def clip\(.*?END SOLUTION", guide.decode(), re.DOTALL)[0]
    answer = new_code_cell(code, metadata={"nbgrader": {"solution": True, "grade_id": "clip"}})
    source = new_notebook(cells=[answer])
    assert not found(source, leaks.searchable({"site/authoring.html": guide}), "own")
    assert "clip" in found(source, leaks.searchable({"site/student.html": guide}), "own")


def test_an_answer_in_an_output_stops_the_build(tmp_path, monkeypatch):
    source = source_notebook(FIRST)
    listing = {"text/plain": solution(source, "numerical_gradient")}
    listing["text/html"] = '<div class="highlight">'  # so that Sphinx highlights it
    outputs = {item.id: [{"data": listing}] for item in source.cells}
    monkeypatch.setattr(solved_runs, "outputs", lambda *_: outputs)
    with pytest.raises(TrainlabError, match=r"protect `numerical_gradient`\. site/lesson_00"):
        publishing.publish({FIRST: source}, Plan(), tmp_path / "site", tmp_path)
    assert not (tmp_path / "site").exists()


def test_the_release_gate_searches_a_built_site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (site := tmp_path / publishing.FOLDER).mkdir()
    (site / publishing.OURS).touch()
    (site / "index.html").write_text("<p>Eva has <em>unscaled</em> inputs.</p>")
    failed = [finding for finding in release.gate(CLINIC) if "away" in finding.problem]
    assert [finding.subject for finding in failed] == ["diagnose_eva: not given away"]
