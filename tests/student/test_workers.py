"""Both ways to start a worker, and what is left when the process that started it is killed."""

import subprocess
import sys
import time

import psutil
import pytest

from tests.support import FIRST, FULL, save, solved
from trainlab import progress
from trainlab.running.launching import Spawning

ENDLESS = """
import sys, tempfile
from trainlab.running import launching
from trainlab.running.limits import Limits

launcher = launching.{}()
launcher.warm_up()
from trainlab.running.process import StudentProcess

tempfile.tempdir = sys.argv[1]
worker = StudentProcess(lambda scratch, _: launcher.launch(scratch), Limits())
print(worker.process.pid, flush=True)
worker.ask({{"do": "run_given", "source": "open('begun', 'w')\\nwhile True: pass"}}, 600)
"""


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_notebook_is_checked_where_there_is_no_fork(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "UNCONFINED", Spawning())
    verdicts = progress.measure(save(tmp_path / f"{FIRST}.ipynb", solved())).verdicts
    assert {verdict.name: verdict.score for verdict in verdicts} == FULL


@pytest.mark.parametrize("launcher", ["launcher", "Spawning"])
def test_a_killed_grader_leaves_no_process_and_no_folder(tmp_path, launcher):
    command = [sys.executable, "-c", ENDLESS.format(launcher), tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as grader:
        try:
            worker = int(grader.stdout.readline())
            assert soon(lambda: list(tmp_path.glob("trainlab-*/begun")))
        finally:
            grader.kill()
    assert soon(lambda: has_ended(worker) and not list(tmp_path.glob("trainlab-*")))
