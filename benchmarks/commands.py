"""Each command as users type it."""

import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from autograder.synthetic import working
from benchmarks.classes import course_with
from benchmarks.timing import Row, cost
from trainlab import paths
from trainlab.files import write_atomically

Run = tuple[str, Path]  # a command line, and the folder to run it in
SMALL, LARGE = 2, 20
HEADER = "Command", "Small, s", "Large, s"


def help_against_torch(folder: Path, seed: int) -> Iterator[Row]:
    def median(*command: str) -> float:
        return statistics.median(cost(*command, cwd=folder).seconds for _ in range(5))

    torch = median(sys.executable, "-c", "import torch")
    for name in ("trainlab", "autograder"):
        ours = median(name, "--help")
        ratio = f"{ours / torch:.2f}x"
        yield f"`{name} --help`", f"{ours:.2f} s", f"import torch: {torch:.2f} s", ratio, "0.3x"


def each_command(folder: Path, seed: int) -> Iterator[Row]:
    """Small is one notebook, or a class of `SMALL`; large is all, or a class of `LARGE`."""

    def row(
        title: str, small: Run | None = None, large: Run | None = None, *, note: str = ""
    ) -> Row:
        costs = [run and cost(*run[0].split(), cwd=run[1]) for run in (small, large)]
        return f"`{title}`{note}", *(f"{found.seconds:.1f}" if found else "" for found in costs)

    yield row("trainlab start", large=("trainlab start new --no-launch", folder))
    for name in paths.notebook_names():
        solved = working.saved(working.solved(name, "Text."))
        write_atomically(folder / "work" / f"{name}.ipynb", solved)
    yield row("trainlab update", large=("trainlab update", folder))
    yield row("trainlab submit", ("trainlab submit 01", folder))
    for line in ("trainlab check", "autograder build --check"):
        yield row(line, (f"{line} 01", folder), (line, folder))
    yield row(
        "autograder init", ("autograder init one 01", folder), ("autograder init all", folder)
    )
    for line in ("autograder outline", "autograder bundle", "autograder gradescope"):
        yield row(line, large=(line, folder))
    for build in ("first", "second"):  # only the first has to run the solved notebook
        yield row("autograder site", ("autograder site 00", folder), note=f" of 00, {build} build")
    clone = _copy_of_the_sources(folder / "clone")  # since `new` writes among them
    yield row("autograder new", ("env PYTHONPATH=. autograder new pooling", clone))
    roots = [course_with(students, folder, seed + 1).root for students in (SMALL, LARGE)]
    names = "grade", "marking", "feedback", "report", "export", "export --final"
    for line in (f"autograder {name}" for name in names):
        yield row(line, *((line, root) for root in roots))


def _copy_of_the_sources(target: Path) -> Path:
    for name in ("trainlab", "autograder", "solutions", "lessons", "notebooks", "datasets"):
        shutil.copytree(paths.PACKAGE.parent / name, target / name)
    return target
