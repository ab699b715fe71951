"""What a student sees in a real kernel."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.utils import determine_grade

from autograder.synthetic import working
from tests.support import FIRST, cell, mistaken, solved

WRONG, MISTAKE = mistaken("accuracy")
REPLIES = {}
CELLS = {
    "set up": cell(solved(), "setup_getting_started")["source"],
    "not run": "accuracy(1, 2)",
    "stub": cell(working.blank(FIRST), "accuracy")["source"] + "\ncheck(accuracy)",
    "experiment": "accuracy(1, 2)",
    "training": "check('train_with_your_step')",
    "error": "def accuracy(logits, labels):\n    return logits.argmux(1)\ncheck(accuracy)",
    "mistake": cell(WRONG, "accuracy")["source"] + "\ncheck(accuracy)",
    "unknown": "def accuracy(logits, labels):\n    return 0.123\ncheck(accuracy)",
    "markup": "def accuracy(logits, labels):\n    raise ValueError('<b>x</b>')\ncheck(accuracy)",
    "noisy": (
        "import logging, warnings\nlogging.basicConfig()\ndef accuracy(logits, labels):\n"
        "    warnings.warn('careful'); logging.error('logged')\n"
        "    return (logits.argmax(1) == labels).float().mean()\ncheck(accuracy)"
    ),
    "right": cell(solved(), "accuracy")["source"] + "\ncheck(accuracy)",
    "unknown type": "def accuracy(logits: Tensr, labels: List[int]):\n"
    "    return (logits.argmax(1) == labels).float().mean()\ncheck(accuracy)",
    "name reused": "accuracy = 0.9\ncheck('accuracy')",
    "no such check": "check(print)",
    "own error": "undefined_name",
    "on a gpu": (
        "def accuracy(logits, labels):\n"
        "    return (logits.cuda().argmax(1) == labels.cuda()).float().mean()\ncheck(accuracy)"
    ),
    "stub left": "def accuracy(logits, labels):\n    raise NotImplementedError()\n    return 1\n"
    "check(accuracy)",
    "stopped": cell(working.blank(FIRST), "sgd_step")["source"]
    + "\nkept, scores = 1, []\nscores.append(sgd_step([], 1))\nbest = 2",
    "left undefined": "second = best + kept",
    "left undefined in turn": "second",
    "left empty": "scores[0]",
    "not left empty": "[kept][3]",
    "made after all": "best = 3",
    "own error with it": "best / 0",
    "faulty exercise": "def sgd_step(params, lr):\n    return 1 / 0\nsgd_step([], 1)",
    "rerun": "def sgd_step(params, lr):\n    print('lr is', lr)\ntrainlab.rerun('sgd_step', 1)",
    "other points": f"trainlab.setup({FIRST!r}, points={{'accuracy': 2.5}})\n"
    + cell(solved(), "accuracy")["source"]
    + "\ncheck(accuracy)",
    "provisional": "def diagnose_ada():\n    return clinic.CAUSES[0]\n"
    "from trainlab.experiments import clinic\ncheck(diagnose_ada)",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    client = NotebookClient(notebook, allow_errors=True, timeout=300)
    client.on_cell_executed = lambda cell, execute_reply, **_: REPLIES.update(
        {cell.source: execute_reply["content"]["status"]}
    )
    client.execute(cwd=str(tmp_path_factory.mktemp("kernel")))
    return {name: ran.outputs for name, ran in zip(CELLS, notebook.cells, strict=True)}


def shown(outputs, kind="text/plain"):
    return "\n".join(
        o.get("text") or o.get("data", {}).get(kind) or "\n".join(o.get("traceback", []))
        for o in outputs
    )


@pytest.mark.parametrize(
    ("name", "text", "fails"),
    [
        ("set up", "Training runs on", False),
        ("not run", "Run the cell of that exercise first", True),
        ("stub", "accuracy: not written yet", True),
        ("experiment", "`accuracy` is not written yet. Finish that exercise first", True),
        ("training", "finish `sgd_step`, `accuracy` first", True),
        ("error", "line 2, in accuracy: return logits.argmux(1)", True),
        ("mistake", MISTAKE.hint, True),
        ("unknown", "# yours    = 0.123\n    # expected = 0.75", True),
        ("noisy", "logged", False),
        ("right", "6 of 6 checks pass", False),
        ("unknown type", "6 of 6 checks pass", False),
        ("name reused", "6 of 6 checks pass", False),
        ("no such check", "no exercise or training test called 'print'", True),
        ("on a gpu", "6 of 6 checks pass", False),
        ("stub left", "still has the line `raise NotImplementedError()`", True),
        ("left undefined", "needs `best` from an earlier cell, which stopped at `sgd_step`", True),
        ("left undefined in turn", "needs `second` from an earlier cell", True),
        ("left empty", "needs `scores` from an earlier cell", True),
        ("rerun", "lr is 0.", False),
        ("provisional", "provisional", False),
    ],
)
def test_the_message(outputs, name, text, fails):
    assert text in shown(outputs[name])
    assert "Traceback" not in shown(outputs[name]) and "trainlab/" not in shown(outputs[name])
    # nbgrader gives a cell no marks if it has an error or writes to stderr.
    assert fails == any(
        o.output_type == "error" or o.get("name") == "stderr" for o in outputs[name]
    )


def test_the_panel_keeps_text_as_text(outputs):
    assert "&lt;b&gt;x&lt;/b&gt;" in shown(outputs["markup"], "text/html")


@pytest.mark.parametrize(
    "name", ["own error", "not left empty", "own error with it", "faulty exercise"]
)
def test_a_students_own_error_keeps_its_traceback(outputs, name):
    assert "Traceback" in shown(outputs[name])


@pytest.mark.parametrize(
    "name", ["stub", "experiment", "training", "mistake", "left undefined", "faulty exercise"]
)
def test_run_all_goes_on_and_nbgrader_gives_nothing(outputs, name):
    graded = nbformat.v4.new_code_cell(outputs=outputs[name])
    graded.metadata.nbgrader = {"grade": True, "solution": False, "points": 2}
    assert REPLIES[CELLS[name]] == "ok"
    assert determine_grade(graded) == (0, 2)


def test_any_other_error_stops_run_all(outputs):
    assert REPLIES[CELLS["own error"]] == REPLIES[CELLS["no such check"]] == "error"


def test_the_panel_shows_the_courses_points_and_none_for_a_provisional_answer(outputs):
    assert "2.5 of 2.5" in shown(outputs["other points"], "text/html")
    panel = shown(outputs["provisional"], "text/html")
    assert "point" not in panel and "solid #888888" in panel
