"""The outputs of solved notebooks, kept between builds because the runs take minutes."""

import json
from pathlib import Path

from nbformat import NotebookNode

from autograder.authoring.releasing import solved
from autograder.record.digests import code_key, digest
from autograder.site.lesson_pages import Outputs, shows_outputs
from trainlab.errors import TrainlabError
from trainlab.files import write_atomically
from trainlab.notebook.masters import Master


def outputs(master: Master, source: NotebookNode, cache: Path) -> Outputs:
    code = [(cell.id, cell.source) for cell in source.cells if cell.cell_type == "code"]
    path = cache / f"{master.name}-{digest(code, code_key(master.lesson))}.json"
    if not path.exists():
        from autograder.authoring.previewing import run_notebook  # slow to import

        print(f"Running {master.name}", flush=True)
        # On the CPU, Part II runs at laptop size, whose figures the lessons describe.
        run = run_notebook(solved(source), TRAINLAB_DEVICE="cpu")
        if run.failures:
            raise TrainlabError(f"{master.name} does not run. {run.failures[0]}")
        for old in cache.glob(f"{master.name}-{'?' * len(digest())}.json"):
            old.unlink()
        shown = {cell.id: cell.outputs for cell in filter(shows_outputs, run.notebook.cells)}
        write_atomically(path, json.dumps(shown))
    return json.loads(path.read_bytes())
