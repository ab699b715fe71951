"""A right function earns its marks whatever stands around it, and a wrong one gains nothing."""

import pytest

from autograder.synthetic import working
from tests.support import FIRST, FULL, cell, position, save, scores, solved
from trainlab import progress
from trainlab.notebook.cells import is_demonstration, new_cell
from trainlab.running.limits import Limits

RIGHT, WRONG = "logits.argmax(1) == labels", "logits.argmin(1) == labels"
HEAD = "def accuracy(logits, labels):\n"
PLAIN = HEAD + "    return (HITS).float().mean().item()\n"
HELPED = HEAD + "    return share(HITS)\n"
SUMMED = HEAD + "    return sum((HITS).tolist()) / len(labels)\n"
HELPER = "def share(hits):\n    return hits.float().mean().item()\n"
SPOILT = "def share(hits):\n    return 0.0\n"
SHORT = Limits(seconds=1.5)


def around(answer, note="", **cells):
    """cells: above it; between it and its check; below that; last; or added to a demonstration."""
    return answer, cells, note


HABITS = {
    "demonstration's variable above": around("print(pixels.shape)\n" + PLAIN, "pixels"),
    "missing library above": around("import seabornn\n" + PLAIN, "seabornn"),
    "endless loop below": around(PLAIN + "while True: pass", "line 3"),
    "long experiment below": around(PLAIN + "import time\ntime.sleep(600)", "time limit"),
    "crash above": around("import os\nos._exit(0)\n" + PLAIN, "ended abruptly"),
    "syntax error below": around(PLAIN + "print(accuracy(", "SyntaxError"),
    "syntax error above": around("my notes: it's easy\n" + PLAIN, "SyntaxError"),
    "lazy import": around(
        "lazy from statistics import fmean\n" + HEAD + "    return fmean((HITS).tolist())"
    ),
    "unpacking in a comprehension": around(
        HEAD + "    return sum([*row for row in [(HITS).tolist()]]) / len(labels)"
    ),
    "name reused below": around(
        PLAIN + "accuracy = accuracy(torch.eye(2), torch.arange(2))", "`accuracy`"
    ),
    "name reused before the check": around(
        PLAIN, "`accuracy`", between="accuracy = accuracy(torch.eye(2), torch.arange(2))"
    ),
    "cuda": around(PLAIN.replace("(HITS)", "(HITS).cuda()"), "GPU"),
    "cuda constant": around(
        'ONE = torch.ones(1, device="cuda:0")\n' + HEAD + "    return (ONE * (HITS)).mean().item()"
    ),
    "device in a demonstration": around(
        PLAIN.replace("(HITS)", "(HITS).to(dev)"),
        "`dev`",
        demonstration='dev = torch.device("cuda")',
    ),
    "lambda in a demonstration": around(
        HELPED, "`share`", demonstration="share = lambda hits: hits.float().mean().item()"
    ),
    "builtin reused later": around(SUMMED, "`sum`", below="sum = 0"),
    "builtin reused before the check": around(SUMMED, "`sum`", between="sum = 0"),
    "builtin reused earlier": around(SUMMED, "`sum`", above="sum = 0"),
    "helper redefined later": around(HELPER + HELPED, "`share`", below=SPOILT),
    "helper spoilt before the check": around(HELPED, "`share`", above=HELPER, between=SPOILT),
    "helper mended before the check": around(SPOILT + HELPED, between=HELPER),
    "helper at the very end": around(HELPED, "`share`", last=HELPER),
    "pass, and the function below the check": around(
        HEAD + "    pass", "another cell", below=PLAIN
    ),
    "helper from a file": around(
        "from helpers import share\n" + HELPED,
        "helpers.py",
        last="%%writefile helpers.py\n" + HELPER,
    ),
    "function from a file": around(
        "from mine import accuracy", "mine.py", above="%%writefile mine.py\n" + PLAIN
    ),
    "stub left below it": around(PLAIN + HEAD + "    raise NotImplementedError()"),
    "type never imported": around(PLAIN.replace("labels)", "labels: List[int])", 1)),
    "one of two imports missing": around(
        "import seabornn, statistics\n" + HEAD + "    return statistics.fmean((HITS).tolist())"
    ),
    "timed cell": around("%%time\nprint(nothing)\n" + PLAIN, "nothing"),
    "compiled": around("@torch.compile\n" + PLAIN),
    "breakpoint": around(PLAIN.replace(":\n", ":\n    breakpoint()\n", 1)),
    "input": around("name = input()\n" + PLAIN, "EOFError"),
    "own failing assert": around(PLAIN + "assert accuracy(1, 2) == 3", "passed over"),
    "default device": around(PLAIN, above="torch.set_default_device('cuda')"),
    "module's name reused": around(
        HEAD + "    return float(np.mean((HITS).numpy()))", "`np`", above="np = 5"
    ),
    "decorator further down": around("@same\n" + PLAIN, "`same`", last="same = lambda f: f"),
    "variable named like a builtin": around(
        HEAD + "    return (HITS).float().mean().item() * max", above="max = 1"
    ),
    "threads and the full size": around(
        HEAD + "    return (HITS).float().mean().item() * torch.get_num_threads() + FULL_SIZE",
        above="torch.set_num_threads(4)\nFULL_SIZE = True",
    ),
}


def notebook_with(habit, hits=RIGHT):
    answer, extra, _ = HABITS[habit]
    notebook = solved(accuracy=answer.replace("HITS", hits))
    cells = notebook["cells"]
    for place, source in extra.items():
        source = source.replace("HITS", hits)
        if place == "demonstration":
            next(filter(is_demonstration, cells))["source"] += f"\n{source}"
            continue
        check = position(notebook, "test_accuracy")
        at = {"above": position(notebook, "accuracy"), "between": check, "below": check + 1}
        cells.insert(at.get(place, len(cells)), new_cell("code", source))
    return notebook


def limits(habit):
    return SHORT if "loop" in habit or "long" in habit else None


@pytest.mark.parametrize("habit", HABITS)
def test_a_right_function_earns_full_marks(result_of, habit):
    result = result_of(notebook_with(habit), limits=limits(habit))
    said = "\n".join([result.exercises["accuracy"].message, *result.repairs])
    assert scores(result) == FULL, said
    assert HABITS[habit][2] in said


@pytest.mark.parametrize("habit", [habit for habit in HABITS if not limits(habit)])
def test_a_wrong_function_gains_nothing(result_of, habit):
    assert scores(result_of(notebook_with(habit, WRONG)))["accuracy"] == 0


def test_trainlab_check_agrees_and_prints_the_notes(tmp_path, capsys):
    notebook = notebook_with("helper from a file")
    cell(notebook, "sgd_step")["source"] += "\nimport os\nos._exit(0)\nprint("
    cell(notebook, "accuracy")["source"] = cell(notebook, "accuracy")["source"].replace(
        "logits.arg", "logits.cuda().arg"
    )
    assert progress.check_all([save(tmp_path / f"{FIRST}.ipynb", notebook)])
    said = capsys.readouterr().out
    assert all(part in said for part in ("7 of 7", "helpers.py", "GPU", "SyntaxError", "abruptly"))


def test_each_answer_keeps_its_own_helper_of_one_name(result_of):
    step = "def share(p, lr):\n    p.data -= lr * p.grad\n" + cell(solved(), "sgd_step")["source"]
    accuracy = (HELPER + HELPED).replace("HITS", RIGHT)
    assert scores(result_of(solved(accuracy=accuracy, sgd_step=step))) == FULL


@pytest.mark.parametrize(("check_ran", "score"), [(9, 1), (6, 0), (None, 0)])
def test_a_mended_copy_below_the_check_counts_if_the_check_ran_on_it(result_of, check_ran, score):
    notebook = solved(accuracy=PLAIN.replace("HITS", WRONG))
    cell(notebook, "accuracy")["execution_count"] = 5
    cell(notebook, "test_accuracy")["execution_count"] = check_ran
    mended = new_cell("code", PLAIN.replace("HITS", RIGHT), execution_count=8)
    notebook["cells"].insert(position(notebook, "test_accuracy") + 1, mended)
    result = result_of(notebook)
    assert scores(result)["accuracy"] == score
    assert score or "again below its check" in result.repairs[0]


def test_the_stubs_raise_left_under_a_body_is_named(result_of):
    source = cell(solved(), "sgd_step")["source"] + "\n    raise NotImplementedError()"
    message = result_of(solved(sgd_step=source)).exercises["sgd_step"].message
    assert "`raise NotImplementedError()`" in message and "not written" not in message


def test_a_syntax_error_in_an_answer_is_called_that(result_of):
    message = result_of(solved(accuracy=HEAD + "    return (")).exercises["accuracy"].message
    assert "its cell failed. SyntaxError" in message


def test_importing_a_library_does_not_count_against_the_limit(result_of):
    answer = PLAIN.replace(":\n", ":\n    import scipy.stats, sklearn.svm\n", 1)
    notebook = working.blank(FIRST)
    cell(notebook, "accuracy")["source"] = answer.replace("HITS", RIGHT)
    assert scores(result_of(notebook, limits=Limits(seconds=0.3)))["accuracy"] == 1
