"""Work done on another edition of a lesson, or on another fitting of it, loses nothing."""

import json
from pathlib import Path

import nbformat
import pytest

from autograder.authoring.composing import source_notebook
from autograder.authoring.outline import outline
from autograder.authoring.releasing import released
from autograder.plan.choices import Fitting, Plan
from tests.support import ESSAY, FIRST, FULL, SECOND, cell, position, save, scores, solved
from trainlab import paths, progress, workspace
from trainlab.notebook import masters, reading
from trainlab.notebook.cells import fingerprint, grade_id, is_answer, is_demonstration, new_cell
from trainlab.notebook.rebuilding import rebuild

FILE = f"{FIRST}.ipynb"
ANSWERS = ("accuracy", "numerical_gradient", "sgd_step")
NOTE, MARGIN_NOTE, EDIT = "My note on gradients.", "Ask about this in the lab.", "my_setting = 3"


def first_edition():
    """Notebook 00 as version 0.1.0 handed it out, worked, with the student's own additions."""
    notebook = reading.parse((Path(__file__).with_name("first_edition") / FILE).read_bytes())
    for item in filter(is_answer, notebook["cells"]):
        is_code = item["cell_type"] == "code"
        item["source"] = cell(solved(), grade_id(item))["source"] if is_code else ESSAY
    cell(notebook, "accuracy")["source"] += "\n\nassert Code"  # which the set-up cell imported
    below = notebook["cells"][position(notebook, "test_numerical_gradient") :]
    next(filter(is_demonstration, below))["source"] += f"\n{EDIT}"
    notebook["cells"][0]["source"] += f"\n\n{MARGIN_NOTE}"
    at = position(notebook, "test_numerical_gradient") + 1
    notebook["cells"].insert(at, new_cell("markdown", NOTE, id="mine"))
    return notebook


def updated(folder, notebook, file=FILE):
    path = save(folder / file, notebook)
    said = list(workspace.update(folder))
    nbformat.validate(json.loads(path.read_bytes()))
    assert [line for line in workspace.update(folder) if not line.endswith("up to date.")] == []
    return reading.parse(path.read_bytes()), said


def sources(notebook):
    return [item["source"] for item in notebook["cells"]]


def test_the_first_edition_keeps_its_score(result_of):
    result = result_of(first_edition())
    assert scores(result) == FULL
    assert not any("order" in repair for repair in result.repairs)


@pytest.mark.parametrize("has_metadata", [True, False])
def test_update_carries_the_first_edition_whole(tmp_path, has_metadata):
    old = first_edition()
    answers = {name: cell(old, name)["source"] for name in ANSWERS}
    for item in [] if has_metadata else old["cells"]:
        item["metadata"] = {}
    new, said = updated(tmp_path, old)
    course = sources(solved(**answers))
    assert [source for source in sources(new) if source in course] == course
    extra = [source for source in sources(new) if source not in course]
    margin, note, demonstration = [source for source in extra if "import Code" not in source]
    assert margin.endswith(MARGIN_NOTE) and (margin == MARGIN_NOTE) == has_metadata
    assert note == NOTE and demonstration.endswith(EDIT)
    assert sources(new)[position(new, "test_numerical_gradient") + 1] == NOTE
    assert sources(new).index(NOTE) < sources(new).index(demonstration) < position(new, "sgd_step")
    assert "Revert" in said[-1]


@pytest.fixture
def kit(tmp_path, monkeypatch):
    """Installs notebooks as a course has fitted them."""

    def kit(*fittings):
        plan = Plan(assignments={fitting.name: fitting for fitting in fittings})
        for fitting in fittings:
            notebook = released(source_notebook(fitting.name, plan))
            save(tmp_path / "kit" / f"{fitting.name}.ipynb", nbformat.writes(notebook).encode())
        monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "kit")
        return masters.installed()

    return kit


def test_a_name_that_only_an_earlier_set_up_imported(tmp_path):
    old = solved(accuracy="def accuracy(a, b):\n    return fmean((a.argmax(1) == b).tolist())")
    set_up = cell(old, "setup_getting_started")
    set_up["source"] = "from statistics import fmean, median\n" + set_up["source"]
    set_up["metadata"]["trainlab"]["released"] = fingerprint(set_up["source"])
    new, _ = updated(tmp_path, old)
    carried = sources(new)[position(new, "setup_getting_started") + 1]
    assert carried.endswith("\nfrom statistics import fmean")


def test_parts_of_one_lesson_are_told_apart(kit):
    known = kit(
        *(Fitting(f"week{n}", SECOND, parts) for n, parts in {1: (1,), 10: (2,), 3: (1, 2)}.items())
    )
    for master in known:
        for file_name in ("Untitled.ipynb", "week1.ipynb", "week10.ipynb", "week3.ipynb"):
            assert masters.identify(master.cells, known, file_name) is master


def test_a_lesson_since_split_hands_its_answers_to_each_assignment(kit, tmp_path):
    whole = solved(SECOND)
    others = tuple(range(2, len(outline(SECOND).parts) + 1))
    kit(Fitting("week1", SECOND, (1,)), Fitting("week2", SECOND, others))
    new, said = updated(tmp_path / "work", whole, f"{SECOND}.ipynb")
    assert {item["source"] for item in filter(is_answer, whole["cells"])} <= set(sources(new))
    assert any("week1.ipynb: added, with your answers" in line for line in said)
    first = workspace.rebuilt(tmp_path / "work" / "week1.ipynb")
    assert first.effort == sum(map(is_answer, first.master.cells)) > 0


def test_the_test_of_an_exercise_that_is_now_given_goes_without_a_note(kit):
    work = solved()
    [master] = kit(Fitting(FIRST, FIRST, given=("accuracy",)))
    assert not any("test_accuracy" in note for note in rebuild(work["cells"], master).repairs)


def test_check_follows_given_bonus_and_points(kit, tmp_path, monkeypatch):
    mine = "def accuracy(logits, labels):\n    return 0.0"
    work = solved(accuracy=mine, numerical_gradient="def numerical_gradient(f, x):\n    pass")
    choices = {"given": ("accuracy",), "bonus": ("numerical_gradient",), "questions": ()}
    kit(Fitting("week2", FIRST, points={"sgd_step": 0, "train_with_your_step": 5}, **choices))
    new, _ = updated(tmp_path / "work", work, "week2.ipynb")
    assert sources(new)[position(new, "accuracy") - 1] == mine and ESSAY in sources(new)

    monkeypatch.chdir(tmp_path)
    [path] = workspace.find([Path("00")])
    state = progress.measure(path)
    assert (state.points, state.written, state.is_complete) == ("5 of 5", "0 of 0", True)
