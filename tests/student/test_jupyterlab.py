"""JupyterLab in a real browser: Run All, and a slider after a reload."""

import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pytest

from autograder.synthetic import working
from tests.markers import chromium, needs_chromium
from tests.support import FIRST, cell

pytestmark = needs_chromium

SLIDER = """
from trainlab import plots

def draw(slope):
    fig, ax = plots.figure()
    ax.plot([0, 1], [0, slope])
    return fig

trainlab.explore(draw, "A line.", slope=[1, 2, 3])
"""
CELLS = [
    cell(working.blank(FIRST), "setup_getting_started")["source"],
    cell(working.blank(FIRST), "accuracy")["source"],
    "check(accuracy)",
    "score = accuracy(1, 2)",
    "score",
    "def sgd_step(params, lr):\n    pass\n\ncheck(sgd_step)",
    SLIDER,
    "print('the', 'end')",
]


@pytest.fixture
def address(tmp_path):
    """The address of a notebook of CELLS, on a server of our own."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "work.ipynb")
    token = secrets.token_hex()
    folders = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"]
    environment = {**os.environ, **dict.fromkeys(folders, str(tmp_path)), "JUPYTER_TOKEN": token}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            found = tmp_path / f"jpserver-{server.pid}.json"
            while not (found.exists() and found.read_text().rstrip().endswith("}")):
                assert server.poll() is None
                time.sleep(0.2)
            yield f"{json.loads(found.read_text())['url']}lab/tree/work.ipynb?token={token}"
        finally:
            server.terminate()


@pytest.fixture
def page(address):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 2400})
        page.set_default_timeout(120_000)
        page.goto(address)
        yield page
        browser.close()


def command(page, name):
    """Give one of JupyterLab's commands, once the notebook has its kernel."""
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)


def test_run_all_passes_unfinished_exercises_and_a_slider_outlives_a_reload(page, tmp_path):
    command(page, "notebook:run-all-cells")
    page.get_by_text("the end", exact=True).wait_for()
    said = page.locator(".jp-Notebook").inner_text()
    assert "accuracy: not written yet" in said and "This cell needs `score`" in said
    assert "Traceback" not in said

    command(page, "docmanager:save")
    saved = (tmp_path / "work.ipynb").read_text()
    assert '"image/png"' in saved and "Shown for slope = 1." in saved
    page.reload()
    page.locator(".noUi-handle").press("ArrowRight")
    page.get_by_alt_text("slope = 2").wait_for()
    assert page.locator(".jp-OutputArea img:visible").count() == 1
