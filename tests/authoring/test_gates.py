"""Each gate of `autograder validate` fails on a copy of the course that is broken in its way."""

from xml.etree import ElementTree

import pytest

from autograder.validation import mutation
from tests.support import FIRST, copy_of_the_project, run

LESSON, SOLUTION = f"lessons/{FIRST}.md", "solutions/getting_started.py"
CASES, RUNS = "trainlab/cases/getting_started.py", "trainlab/runs/getting_started.py"
VARIANTS, MISTAKES = (f"solutions/{kind}/getting_started.py" for kind in ("variants", "mistakes"))
RIGHT = "(logits, labels):\n    return (logits.argmax(1) == labels).float().mean()\n"
A_LINE = "gradient[index] = (f(x + step) - f(x - step)) / (2 * h)"

# For each gate: the edits (file, old text or None to append, new text), and what must be said.
BREAKAGES = {
    "release": (
        [
            (LESSON, "rarely says why", "never says why"),
            ("trainlab/models.py", None, f"# {A_LINE}"),
            (MISTAKES, "return 100 *", "return 10 *"),
        ],
        [f"{FIRST}.ipynb and {FIRST}.json: stale", "numerical_gradient: not given away"],
    ),
    "numeric": (
        [
            (MISTAKES, None, f"@mistake('accuracy', 'is-right', 'No.')\ndef is_right{RIGHT}"),
            (VARIANTS, None, "@variant('accuracy')\ndef is_wrong(logits, labels):\n    return 2"),
        ],
        ["accuracy: is-right\n      a known mistake is accepted", "a correct answer is rejected"],
    ),
    "nbval": ([(LESSON, "np.logspace(", "np.logspice(")], ["logspice"]),
    "autograde": ([(RUNS, "low=0.70", "low=0.99")], ["train_with_your_step: solved", "not 2"]),
    "training": ([(RUNS, "low=0.70", "low=0.0")], ["a ruinous mistake passes"]),
    "seeds": ([(RUNS, "low=0.70", "low=0.99")], ["train_with_your_step", "fails on 1 of 1 seeds"]),
    "mutation": (
        [(CASES, 'Close("', 'Close(atol=1e9, claim="')],
        ["numerical_gradient survives with: gradient[index] = (f(x + step) + f(x - step))"],
    ),
}


def test_a_solution_edited_with_no_build_stops_grading(tmp_path):
    solution = copy_of_the_project(tmp_path) / SOLUTION
    solution.write_text(solution.read_text().replace("/ (2 * h)", "/ h"))
    said = run("autograder", "init", "course", "00", cwd=tmp_path, status=2, PYTHONPATH=tmp_path)
    assert "stale: run `autograder build`" in said.stderr


@pytest.mark.parametrize("gate", BREAKAGES)
def test_the_gate_can_fail(tmp_path, gate):
    copy_of_the_project(tmp_path)
    edits, messages = BREAKAGES[gate]
    for name, old, new in edits:
        text = (tmp_path / name).read_text()
        assert old is None or old in text
        (tmp_path / name).write_text(text.replace(old, new) if old else f"{text}\n\n{new}\n")
    command = "autograder", "validate", "00", "--gate", gate, "--seeds", 3
    said = run(*command, cwd=tmp_path, status=1, PYTHONPATH=tmp_path).stdout
    for message in messages:
        assert message in said
    [suite] = ElementTree.parse(tmp_path / "validation.xml").getroot()
    assert int(suite.attrib["failures"]) == len(suite.findall("testcase/failure")) > 0


def test_all_that_a_student_may_write_is_mutated():
    marked = "def f(x):\n  x = x + 1\n  ### BEGIN SOLUTION\n  return x * 3\n  ### END SOLUTION\n"
    assert all(line.startswith("return") for line, _ in mutation.mutants(marked))
    to_mend = "def f(x):\n    x = x + 1\n    return x * 3\n"
    assert {"x = x - 1", "return x / 3"} <= {line for line, _ in mutation.mutants(to_mend)}


def test_listed_mutants_are_excused_and_stale_entries_named(tmp_path, monkeypatch):
    (tmp_path / "equivalents").mkdir()
    listed = '[accuracy]\n"*" = "Any."\n[sgd_step]\n"pass" = "Right."\n"gone" = "Old."'
    (tmp_path / "equivalents" / "getting_started.toml").write_text(listed)
    monkeypatch.setattr(mutation, "SOLUTIONS", tmp_path)
    monkeypatch.setattr(mutation, "mutants", lambda source: [("pass", source)])
    monkeypatch.setattr(mutation, "_holds_in_a_fork", lambda *_: True)
    [finding] = mutation.gate(FIRST)
    assert finding.problem.splitlines() == [
        "0 of 1 mutants rejected; 2 more are listed as still right",
        "numerical_gradient survives with: pass",
        "sgd_step has no survivor for its listed line: gone",
    ]
