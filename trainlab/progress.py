"""`trainlab check`: a saved notebook's visible tests, run as the grader runs them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from trainlab import workspace
from trainlab.checking import packs, registry
from trainlab.checking.verdict import Reason, Verdict
from trainlab.notebook.cells import is_bonus, is_marked_by_hand, is_test
from trainlab.notebook.reading import Unreadable
from trainlab.notebook.rebuilding import Rebuilt
from trainlab.running.driving import drive
from trainlab.running.launching import UNCONFINED
from trainlab.running.limits import Limits
from trainlab.running.steps import steps, test_name


@dataclass(frozen=True)
class Progress:
    work: Rebuilt
    verdicts: list[Verdict]

    @property
    def bonus(self) -> set[str]:
        return {test_name(c) for c in self.work.master.cells if is_test(c) and is_bonus(c)}

    @property
    def points(self) -> str:
        score = sum(verdict.score for verdict in self.verdicts if not verdict.provisional)
        most = sum(verdict.max_score for verdict in self.verdicts if verdict.name not in self.bonus)
        unsure = sum(verdict.score for verdict in self.verdicts if verdict.provisional)
        return f"{score:g} of {most:g}" + (f" (+{unsure:g} provisional)" if unsure else "")

    @property
    def written(self) -> str:
        questions = [item for item in self.work.placed if is_marked_by_hand(item.cell)]
        return f"{sum(item.edited for item in questions)} of {len(questions)}"

    @property
    def is_complete(self) -> bool:
        """Whether every check passes, but for bonus ones."""
        return all(verdict.passed or verdict.name in self.bonus for verdict in self.verdicts)


def measure(path: Path) -> Progress:
    work = workspace.rebuilt(path)
    lesson = work.master.lesson
    public = packs.public(lesson) if registry.checks(lesson) else {}
    verdicts = drive(
        lesson, steps(work), public, None, lambda scratch, _: UNCONFINED.launch(scratch), Limits()
    )
    return Progress(work, list(verdicts.values()))


def check_all(notebooks: Sequence[Path]) -> bool:
    """Print what fails and a table of progress. Returns whether every check passed.

    Among several notebooks, one that the student has not started is not run.
    """
    names = Column("Notebook", no_wrap=True)
    table = Table(names, "Checks", "Points", "Written answers", box=None)
    passed, task = True, measure if len(notebooks) == 1 else _measure_if_started
    if len(notebooks) > 1:
        print(f"Checking {len(notebooks)} notebooks...\n", flush=True)
    with ThreadPoolExecutor(2) as pool:
        for path, future in [(path, pool.submit(task, path)) for path in notebooks]:
            try:
                progress = future.result()
            except Unreadable as error:
                print(f"{path}: {error}\n")
                passed = False
                continue
            if not progress:
                table.add_row(Text(path.name), "not started")
                passed = False
                continue
            explain(path, progress)
            done = [verdict.passed for verdict in progress.verdicts]
            passed &= progress.is_complete
            name = Text(path.name, style="green" if progress.is_complete else "")
            table.add_row(name, f"{sum(done)} of {len(done)}", progress.points, progress.written)
    if table.rows:
        Console().print(table)
    return passed


def _measure_if_started(path: Path) -> Progress | None:
    work = workspace.rebuilt(path)
    is_untouched = work.master.functions and not any(item.edited for item in work.placed)
    return None if is_untouched else measure(path)


def explain(path: Path, progress: Progress) -> None:
    failed = [verdict for verdict in progress.verdicts if not verdict.passed]
    parts = [f"Repaired for this run: {repair}" for repair in progress.work.repairs]
    parts += [verdict.text() for verdict in failed if verdict.reason != Reason.NOT_WRITTEN]
    parts += [f"{v.name}: passes. {v.note}" for v in progress.verdicts if v.passed and v.note]
    if unwritten := [v.name for v in failed if v.reason == Reason.NOT_WRITTEN]:
        parts.append(f"{', '.join(unwritten)}: not written yet")
    if parts:
        print(f"== {path}", *parts, "", sep="\n")
