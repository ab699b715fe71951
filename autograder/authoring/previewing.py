"""`autograder preview`: a solved notebook, run top to bottom, for its author to look at."""

import base64
import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from traitlets.config import Config

from autograder.authoring.composing import source_notebook
from autograder.authoring.releasing import solved
from trainlab.files import write_atomically

# Lessons and their experiments fix their seeds, so another run needs every one of them moved.
RESEEDING = """
import torch
torch.manual_seed = (lambda plain: lambda seed: plain(seed + 1000 * {seed}))(torch.manual_seed)
torch.manual_seed(0);"""


@dataclass(frozen=True)
class Run:
    notebook: NotebookNode
    seconds: float  # by the clock, with the kernel's start
    cpu_seconds: dict[str, float]  # by cell id
    peak_bytes: int  # the most memory that the kernel held at the end of any cell

    @property
    def failures(self) -> list[str]:
        return [
            f"{cell.id}: {output.ename}: {output.evalue}"
            for cell in self.notebook.cells
            for output in cell.get("outputs", [])
            if output.output_type == "error"
        ]


def run_solved(name: str, seed: int = 0) -> Run:
    """Seed 0 gives the run that students see. Another gives other weights and batches."""
    notebook = solved(source_notebook(name))
    if seed:
        set_up = next(cell for cell in notebook.cells if cell.cell_type == "code")
        set_up.source += RESEEDING.format(seed=seed)
    return run_notebook(notebook)


def run_notebook(notebook: NotebookNode, **variables: str) -> Run:
    """Run every cell in a new kernel, with `variables` added to its environment."""
    cpu_seconds: dict[str, float] = {}
    sizes: list[int] = []

    def measure(cell: NotebookNode, **_: object) -> None:
        kernel = psutil.Process(client.km.provisioner.pid)  # type: ignore[union-attr]
        cpu_seconds[cell.id] = sum(kernel.cpu_times()[:2]) - sum(cpu_seconds.values())
        sizes.append(kernel.memory_info().rss)

    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        # Sockets in a private folder, since a kernel warns about TCP. Windows has only TCP.
        sockets = {"transport": "ipc", "ip": f"{folder}/.kernel"} if os.name == "posix" else {}
        client = NotebookClient(
            notebook,
            config=Config(KernelManager=sockets),
            timeout=None,
            allow_errors=True,
            skip_cells_with_tag="",
            on_cell_executed=measure,
        )
        client.execute(cwd=folder, env={**os.environ, **variables})
    return Run(notebook, time.perf_counter() - start, cpu_seconds, max(sizes))


def preview(name: str, folder: Path, seed: int = 0) -> Iterator[str]:
    """Write the page and each figure to `folder`; yield what each cell printed and cost."""
    run = run_solved(name, seed)
    for old in (folder / name).glob("*.png"):
        old.unlink()
    write_atomically(folder / f"{name}.html", HTMLExporter().from_notebook_node(run.notebook)[0])
    for cell in run.notebook.cells:
        if cell.id in run.cpu_seconds:
            yield f"--- {cell.id}: {run.cpu_seconds[cell.id]:.2f} s"
        for index, output in enumerate(cell.get("outputs", [])):
            data = output.get("data", {})
            if "image/png" in data:
                path = folder / name / f"{cell.id}-{index}.png"
                write_atomically(path, base64.b64decode(data["image/png"]))
                yield str(path)
            elif output.output_type == "error":
                yield "ERROR " + "\n".join(output.traceback)
            else:
                yield (output.get("text") or data.get("text/plain", "")[:2000]).rstrip()
    total = sum(run.cpu_seconds.values())
    yield f"{folder / name}.html: {total:.1f} CPU seconds, {run.peak_bytes / 2**20:.0f} MB"
