"""The instructor's day: reruns, kills, resubmissions, changed tests and late work."""

import errno
import json
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.course import last_run
from autograder.course.creating import initialise
from autograder.course.folder import Course
from autograder.course.standings import term
from autograder.grading import jobs
from autograder.grading.options import Options
from autograder.record import digests
from tests.support import (
    CONFINED,
    FIRST,
    FULL,
    a_class,
    cell,
    edit_source,
    gradebook_scores,
    graded,
    hand_in,
    mark,
    mistaken,
    needs_sandbox,
    question,
    run,
    save,
    scores,
    solved,
)
from trainlab import paths
from trainlab.errors import GraderFault, TrainlabError
from trainlab.notebook.cells import new_cell
from trainlab.running.limits import Limits


def standing(root, student):
    everyone = term(Course(root)).standings
    return next(s for s in everyone if (s.person.id, s.notebook) == (student, FIRST))


def start_grading(root):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(["autograder", "grade"], cwd=root, **quiet)


def finished(root):
    return len(list(root.glob("results/*/*.json")))


@pytest.fixture
def jobs_run(monkeypatch):
    calls, real = [], jobs.run
    monkeypatch.setattr(jobs, "run", lambda job: calls.append(job) or real(job))
    return calls


def test_only_what_changed_is_run_again(course, jobs_run):
    a_class(course, 3)
    first = graded(course)
    assert (graded(course), len(jobs_run)) == (first, 3)
    assert (graded(course, limits=Limits(float(Limits.seconds))), len(jobs_run)) == (first, 3)
    hand_in(course, "s1", solved())
    assert (scores(graded(course)["s1"]), len(jobs_run)) == (FULL, 4)
    graded(course, force=True)
    assert len(jobs_run) == 7


@pytest.mark.parametrize(
    "change",
    [
        lambda root: hand_in(root, "bob", solved()),
        lambda root: hand_in(root, "ada", solved(written="other")),
        lambda root: edit_source(root, lambda notebook: notebook["cells"].pop()),
        lambda root: shutil.rmtree(root / "results"),
        lambda root: (root / "gradebook.db").unlink(),
        lambda root: (root / "secret" / "seed").write_text("7"),
    ],
)
def test_the_last_run_stands_until_a_file_changes(course, change):
    hand_in(course, "ada", solved())
    results, options = list(graded(course).values()), Options(confined=CONFINED)
    assert last_run.recall(course, [], options) == results
    for other in (replace(options, force=True), replace(options, limits=Limits(seconds=1))):
        assert last_run.recall(course, [], other) is None
    assert last_run.recall(course, [course / "submitted" / "ada"], options) is None
    change(course)
    assert last_run.recall(course, [], options) is None


@needs_sandbox
def test_killed_at_random_moments_it_ends_with_the_same_gradebook(course, tmp_path):
    a_class(course, 30)
    unbroken = shutil.copytree(course, tmp_path / "unbroken")
    graded(unbroken)
    rng, progress = random.Random(0), []
    for _ in range(3):
        goal = finished(course) + rng.randint(1, 4)
        with start_grading(course) as grader:
            while finished(course) < goal and grader.poll() is None:
                time.sleep(0.002)
            time.sleep(rng.uniform(0, 0.1))
            grader.kill()
        progress.append(finished(course))
    assert 0 < progress[0] < 30
    run("autograder", "grade", cwd=course)
    assert gradebook_scores(course) == gradebook_scores(unbroken)


@pytest.mark.parametrize("lost", ["gradebook.db", "results", "autograded"])
def test_what_a_kill_left_unwritten_is_made_up(course, lost):
    hand_in(course, "ada", solved())
    graded(course)
    before = gradebook_scores(course)
    shutil.move(course / lost, course / "lost")
    graded(course)
    assert gradebook_scores(course) == before
    assert (course / lost).exists()


@needs_sandbox
def test_two_graders_at_once(course, tmp_path):
    a_class(course, 6)
    alone = shutil.copytree(course, tmp_path / "alone")
    graded(alone)
    graders = [start_grading(course), start_grading(course)]
    assert [grader.wait() for grader in graders] == [0, 0]
    assert gradebook_scores(course) == gradebook_scores(alone)
    with Course(course).gradebook() as gradebook:
        assert len(gradebook.notebook_submissions(FIRST, FIRST)) == 6


@pytest.mark.parametrize(("written", "status"), [("words", "graded"), ("new", "awaiting marks")])
def test_a_resubmission_that_crashes_gets_its_own_score_and_keeps_marks(course, written, status):
    hand_in(course, "ada", solved(written="words"))
    graded(course)
    mark(course, "ada", 1.5, "Good.")
    crashing = "import os\ndef numerical_gradient(f, x, h=1): os._exit(1)"
    hand_in(course, "ada", solved(written=written, numerical_gradient=crashing))
    graded(course)
    now = standing(course, "ada")
    assert (now.total, now.status, now.comments) == (5 + 1.5, status, {question(): "Good."})
    with Course(course).gradebook() as gradebook:
        assert gradebook.find_submission_notebook(FIRST, FIRST, "ada").flagged == (written == "new")


def instructors_test(source, points=3):
    flags = {"schema_version": 3, "grade": True, "solution": False, "locked": True, "task": False}
    fields = {"nbgrader": {**flags, "grade_id": "extra", "points": points}}
    return new_cell("code", source, id="extra", metadata=fields)


def test_a_test_added_then_fixed_after_grading(course):
    hand_in(course, "ada", solved())
    graded(course)
    mark(course, "ada", 1.5)
    source = (
        "assert callable(accuracy)\n### BEGIN HIDDEN TESTS\n"
        "assert accuracy(torch.eye(2), torch.tensor([0, 0])) == 0.123, 'wanted 0.123'\n"
        "### END HIDDEN TESTS"
    )
    edit_source(course, lambda notebook: notebook["cells"].append(instructors_test(source)))
    result = graded(course)["ada"]
    assert scores(result) == {**FULL, "extra": 0}
    assert "0.123" not in result.stored()
    assert "0.123" not in (course / "autograded" / "ada" / FIRST / f"{FIRST}.ipynb").read_text()

    fixed = source.replace("0.123", "0.5")
    edit_source(course, lambda notebook: cell(notebook, "extra").update(source=fixed))
    graded(course)
    assert standing(course, "ada").total == 7 + 3 + 1.5


def test_an_instructors_test_can_give_partial_credit(course):
    edit_source(course, lambda notebook: notebook["cells"].append(instructors_test("1.5")))
    hand_in(course, "ada", solved())
    assert scores(graded(course)["ada"])["extra"] == 1.5


def test_points_changed_after_grading(course):
    hand_in(course, "ada", solved())
    graded(course)
    edit_source(course, lambda n: cell(n, "test_accuracy")["metadata"]["nbgrader"].update(points=5))
    graded(course)
    assert gradebook_scores(course)["ada", FIRST, "test_accuracy"] == 5


def test_init_again_keeps_edits_grades_and_the_seed(course):
    hand_in(course, "ada", solved())
    edit_source(course, lambda notebook: notebook["cells"].append(instructors_test("1.5")))
    graded(course)
    mark(course, "ada", 2)
    before = gradebook_scores(course), (course / "secret" / "seed").read_text()
    list(initialise(course, [FIRST]))
    assert (gradebook_scores(course), (course / "secret" / "seed").read_text()) == before
    assert cell(json.loads((course / "release" / FIRST / f"{FIRST}.ipynb").read_bytes()), "extra")


def test_a_fault_of_the_graders_is_a_status_and_is_tried_again(course, monkeypatch):
    def full(job):
        raise GraderFault("The disk is full.")

    hand_in(course, "ada", solved())
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "run", full)
        result = graded(course)["ada"]
    assert (result.status, result.score, gradebook_scores(course)) == ("error", None, {})
    assert last_run.recall(course, [], Options(confined=CONFINED)) is None
    assert scores(graded(course)["ada"]) == FULL


def test_late_penalties_follow_the_due_date_extensions_and_manual_marks(course):
    config = course / "nbgrader_config.py"
    config.write_text(config.read_text().replace('method = "none"', 'method = "zero"'))
    hand_in(course, "early", solved(), at="2027-01-31 23:00:00.000000 UTC")
    hand_in(course, "late", solved(), at="2027-02-01 01:00:00.000000 UTC")
    with Course(course).gradebook() as gradebook:
        gradebook.update_or_create_assignment(FIRST, duedate="2027-02-01 00:00:00 UTC")
    graded(course)
    mark(course, "late", 2)
    assert (standing(course, "early").total, standing(course, "late").total) == (7, 0)
    assert standing(course, "late").seconds_late == 3600
    with Course(course).gradebook() as gradebook:
        gradebook.grant_extension(FIRST, "late", days=1)
    assert standing(course, "late").total == 9


def test_a_replaced_submission_is_kept_aside(course, tmp_path):
    for notebook in (mistaken("accuracy")[0], solved()):
        save(tmp_path / "download" / "ada" / "mine.ipynb", notebook)
        graded(course, tmp_path / "download")
    [old] = course.glob("replaced/ada/*.ipynb")
    assert json.loads(old.read_bytes()) == mistaken("accuracy")[0]
    assert scores(graded(course)["ada"]) == FULL


def test_a_result_from_a_newer_release_is_not_written_over(course):
    shutil.rmtree(course / "attempts")
    hand_in(course, "ada", solved())
    save(course / "results" / "ada" / f"{FIRST}.json", {"format": 99})
    with pytest.raises(TrainlabError, match="newer Trainlab"):
        graded(course)


def test_a_locked_gradebook_is_one_sentence(term):
    config = term.root / "nbgrader_config.py"
    url = f"sqlite:///{term.root}/gradebook.db?timeout=0"
    config.write_text(f"{config.read_text()}c.CourseDirectory.db_url = {url!r}\n")
    with closing(sqlite3.connect(term.root / "gradebook.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(TrainlabError, match=r"gradebook\.db.*locked"):
            term.run("export")


def test_a_full_disk_names_the_file_and_loses_nothing(term, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    hand_in(term.root, "ada", solved())
    with monkeypatch.context() as patch, pytest.raises(OSError) as raised:
        patch.setattr(Path, "write_bytes", full)
        term.grade()
    assert Path(raised.value.filename).is_relative_to(term.root)
    term.grade()
    assert term.totals() == {"ada": 7}


def test_a_lesson_named_like_a_shared_module_does_not_hide_it(monkeypatch):
    before = digests.code_key.__wrapped__(FIRST)
    names = [*paths.notebook_names(), "20_training", "21_checking", "22_catalogue"]
    monkeypatch.setattr(paths, "notebook_names", lambda: names)
    assert digests.code_key.__wrapped__(FIRST) == before
