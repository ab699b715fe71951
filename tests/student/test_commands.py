"""`trainlab start`, `update`, `check` and `submit`."""

import errno
import hashlib
import json
import os
import re
import sys
from pathlib import Path

import pytest

from autograder.synthetic import working
from tests.support import (
    ESSAY,
    FIRST,
    SECOND,
    cell,
    mistaken,
    position,
    question,
    run,
    save,
    solved,
    with_own_cell,
)
from trainlab import cli, paths, progress, submitting, workspace
from trainlab.checking.verdict import Verdict
from trainlab.errors import TrainlabError
from trainlab.notebook import masters
from trainlab.notebook.cells import fingerprint, new_cell
from trainlab.notebook.rebuilding import rebuild
from trainlab.progress import Progress

FILE = f"{FIRST}.ipynb"


def test_start_never_writes_over_work(tmp_path):
    mine = save(tmp_path / "work" / FILE, b"my work")
    said = run("trainlab", "start", "--no-launch", cwd=tmp_path).stdout
    assert f"{len(paths.notebook_names()) - 1} notebooks added, 1 kept" in said
    assert mine.read_bytes() == b"my work"
    assert sorted(path.stem for path in mine.parent.glob("*.ipynb")) == paths.notebook_names()


def test_start_inside_the_notebooks_folder_uses_it(tmp_path, monkeypatch):
    save(tmp_path / "lab" / FILE, solved())
    monkeypatch.chdir(tmp_path / "lab")
    cli.start(launch=False)
    assert sorted(path.stem for path in Path().glob("*.ipynb")) == paths.notebook_names()
    assert Path("glossary.md").exists() and not Path("work").exists()


@pytest.mark.parametrize(
    "source", [None, "1 + 1", "def accuracy(): pass\ndef sgd_step(): pass"], ids=str
)
def test_a_scratch_notebook_is_passed_over(tmp_path, monkeypatch, source):
    mine = save(tmp_path / "work" / FILE, solved())
    content = {"cells": [new_cell("code", source)]} if source else b""
    scratch = save(tmp_path / "work" / "Untitled.ipynb", content)
    save(tmp_path / "Untitled.ipynb", {"cells": []})
    monkeypatch.chdir(tmp_path)
    assert [path.resolve() for path in workspace.find([])] == [mine.resolve()]
    assert not any(scratch.name in line for line in workspace.update(mine.parent))


def test_update_adds_a_new_notebook(tmp_path):
    save(tmp_path / "renamed.ipynb", solved())
    assert f"{SECOND}.ipynb: added." in workspace.update(tmp_path)
    assert (tmp_path / f"{SECOND}.ipynb").exists() and not (tmp_path / FILE).exists()


def test_submit_without_nbgrader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(submitting, "find_spec", lambda name: None)
    monkeypatch.setattr(progress, "measure", lambda path: Progress(workspace.rebuilt(path), []))
    submitting.submit(save(tmp_path / FILE, solved()))
    assert (tmp_path / "to_upload" / FILE).exists()
    save(tmp_path / "nbgrader_config.py", b"")
    with pytest.raises(TrainlabError, match="pip install nbgrader"):
        submitting.submit(tmp_path / FILE)


def test_a_provisional_verdict_is_not_in_the_total():
    verdicts = [Verdict("a", 2, 2, provisional=True), Verdict("b", 1, 1)]
    work = rebuild([], masters.installed()[0])
    assert Progress(work, verdicts).points == "1 of 3 (+2 provisional)"


def test_check_exits_with_1_until_all_pass(tmp_path):
    notebook, mistake = mistaken("numerical_gradient")
    save(tmp_path / "work" / FILE, notebook)
    said = run("trainlab", "check", "00", cwd=tmp_path, status=1, PYTHONIOENCODING="ascii").stdout
    assert mistake.hint in said and "5 of 7" in said and "✗" in said
    save(tmp_path / "work" / FILE, solved())
    assert "7 of 7" in run("trainlab", "check", cwd=tmp_path).stdout


def test_among_several_notebooks_one_that_is_not_started_is_not_run(tmp_path, monkeypatch, capsys):
    files = [save(tmp_path / FILE, solved()), save(tmp_path / "b.ipynb", working.blank(SECOND))]
    lessons = []
    monkeypatch.setattr(progress, "drive", lambda lesson, *_: lessons.append(lesson) or {})
    assert not progress.check_all(files)
    assert lessons == [FIRST] and re.search(r"b\.ipynb +not started", capsys.readouterr().out)


def test_submit_loads_nbgrader_only_if_it_has_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(submitting, "jupyter_config_path", lambda: [tmp_path / "jupyter"])
    monkeypatch.setattr(progress, "measure", lambda path: Progress(workspace.rebuilt(path), []))
    handed_in = []
    monkeypatch.setattr("trainlab.exchange.hand_in", lambda name, content: handed_in.append(name))
    submitting.submit(save(tmp_path / FILE, solved()))
    assert not handed_in
    save(tmp_path / "jupyter" / "jupyter_config.py", b"")
    submitting.submit(tmp_path / FILE)
    assert handed_in == [FIRST]


def test_submit_writes_the_file_to_upload_and_a_receipt(tmp_path):
    mine = save(tmp_path / "Untitled.ipynb", solved())
    said = run("trainlab", "submit", mine, cwd=tmp_path).stdout
    assert (tmp_path / "to_upload" / FILE).read_bytes() == mine.read_bytes()
    assert hashlib.sha256(mine.read_bytes()).hexdigest() in said
    assert "Not handed in yet" in said


@pytest.mark.parametrize(
    ("command", "variables", "cause"),
    [
        (["trainlab", "check", "nowhere.ipynb"], {}, "no notebook at nowhere.ipynb"),
        (["trainlab", "check", FILE], {"TRAINLAB_DEVICE": "tpu"}, "TRAINLAB_DEVICE is 'tpu'"),
        (["trainlab", "start", FILE], {}, "File exists"),
        (["autograder", "grade", "nowhere", "--unconfined"], {}, "no file or folder at nowhere"),
        (["autograder", "report"], {}, "not a course folder"),
        (["autograder", "build", "99"], {}, "no lesson '99'"),
    ],
)
def test_bad_input_gets_one_sentence(tmp_path, command, variables, cause):
    save(tmp_path / FILE, solved())
    [line] = run(*command, cwd=tmp_path, status=2, **variables).stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize("package", ["trainlab", "autograder"])
def test_help_imports_nothing_heavy(package):
    program = (
        f"import sys, {package}.cli; print({{'torch', 'nbgrader', 'numpy'}} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", program).stdout == "set()\n"


def as_released_earlier(item, source):
    item["source"], item["metadata"]["trainlab"] = source, {"released": fingerprint(source)}


def test_update_carries_work_into_the_corrected_notebook(tmp_path):
    old = with_own_cell(solved(), "mine = 1")
    as_released_earlier(old["cells"][0], "# 0. Getting started\n\nA typo.")
    as_released_earlier(cell(old, "sgd_step"), "def sgd_step(p):\n    raise NotImplementedError()")
    del old["cells"][position(old, "test_accuracy")]
    path = save(tmp_path / FILE, old)
    assert "updated" in next(iter(list(workspace.update(tmp_path))))

    new, master = json.loads(path.read_bytes()), working.blank(FIRST)
    wanted = with_own_cell(solved(sgd_step=cell(master, "sgd_step")["source"]), "mine = 1")
    assert [c["source"] for c in new["cells"]] == [c["source"] for c in wanted["cells"]]
    assert cell(new, question())["source"] == ESSAY
    [backup] = tmp_path.glob("backups/*/*.ipynb")
    assert json.loads(backup.read_bytes()) == old
    assert all(line.endswith(": up to date.") for line in workspace.update(tmp_path))


def test_update_goes_on_past_a_file_that_cannot_be_replaced(tmp_path, monkeypatch, capsys):
    for name in (FIRST, SECOND):
        notebook = solved(name)
        del notebook["cells"][0]
        save(tmp_path / f"{name}.ipynb", notebook)
    locked, replace = tmp_path / FILE, os.replace
    before = locked.read_bytes()

    def unless_locked(draft, path):
        if path == locked:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(draft, path)

    monkeypatch.setattr(os, "replace", unless_locked)
    with pytest.raises(TrainlabError, match="Not every notebook is updated"):
        cli.update(tmp_path)
    said = capsys.readouterr().out
    assert f"{FILE}: left as it is" in said and f"{SECOND}.ipynb: updated" in said
    assert workspace.RELOAD in said and locked.read_bytes() == before


def test_update_leaves_an_unreadable_file_alone(tmp_path):
    path = save(tmp_path / FILE, b'{"cells": [')
    said, *_ = workspace.update(tmp_path)
    assert "truncated" in said and path.read_bytes() == b'{"cells": ['
