"""`make gpu`: the GPU tests, then each solved notebook on the card and on the CPU."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import torch
import typer
from nbformat.v4 import new_code_cell

from autograder.authoring import lessons
from autograder.authoring.composing import source_notebook
from autograder.authoring.previewing import Run, run_notebook
from autograder.authoring.releasing import solved
from trainlab import paths

SIZE_SWITCH = re.compile(r"^FULL_SIZE = .*$", re.MULTILINE)
CORES_FOR_A_RUN = 4
TOLERATED_SLOWDOWN = 2.0, 10.0  # a factor, and seconds for CUDA to start
IMITATED = "imitated"
IMITATING = """from benchmarks.imitated_card import imitated_card
(_card := imitated_card()).__enter__()"""
PEAK_MEMORY = "print(torch.cuda.max_memory_reserved() / 1e9 if torch.cuda.is_initialized() else 0)"


def run_on(device: str, name: str, full_size: bool = False) -> Run:
    notebook = solved(source_notebook(name))
    for cell in notebook.cells:
        cell.source = SIZE_SWITCH.sub(f"FULL_SIZE = {full_size}", cell.source)
    notebook.cells.append(new_code_cell(f"import torch\n{PEAK_MEMORY}"))
    if device != IMITATED:
        return run_notebook(notebook, TRAINLAB_DEVICE=device)
    notebook.cells.insert(0, new_code_cell(IMITATING))
    return run_notebook(notebook, TRAINLAB_DEVICE="cuda", PYTHONPATH=str(paths.PACKAGE.parent))


def problem(run: Run, on_cpu: Run, is_comparable: bool) -> str:
    factor, start_up = TOLERATED_SLOWDOWN
    if run.failures:
        return run.failures[0]
    if "Scored on the CPU" in str(run.notebook):
        return "a training test passed only on the CPU"
    return "too slow" * (is_comparable and run.seconds > factor * on_cpu.seconds + start_up)


def main(
    notebooks: Annotated[list[str] | None, typer.Argument(help="Default: all.")] = None,
    full_size: Annotated[
        bool, typer.Option(help="Train Part II at full size on the card.")
    ] = False,
    device: Annotated[
        str,
        typer.Option(help=f"Also mps, for an Apple GPU, or {IMITATED}, for CUDA's rules alone."),
    ] = "cuda",
) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        sys.exit(f"torch {torch.__version__} finds no CUDA card on this machine.")
    paths.put_scripts_on_path()
    names = lessons.names(notebooks)
    with ThreadPoolExecutor(max((os.cpu_count() or 1) // CORES_FOR_A_RUN - 1, 1)) as pool:
        on_cpu = {name: pool.submit(run_on, "cpu", name) for name in names}
        # These include a sandboxed grade on the card.
        failed = bool(subprocess.call([sys.executable, "-m", "pytest", "-m", "gpu", "--quiet"]))
        header = "Notebook", "Verdict", f"{device}, s", "CPU at laptop size, s", "CUDA memory, GB"
        print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
        for name in names:
            run, baseline = run_on(device, name, full_size), on_cpu[name].result()
            verdict = problem(run, baseline, not full_size and device != IMITATED)
            failed |= bool(verdict)
            times = (f"{each.seconds:.0f}" for each in (run, baseline))
            memory = float(run.notebook.cells[-1].outputs[0].get("text", "nan"))
            row = name, verdict or "passes", *times, f"{memory:.1f}"
            print(f"| {' | '.join(row)} |", flush=True)
    raise typer.Exit(failed)


if __name__ == "__main__":
    typer.run(main)
