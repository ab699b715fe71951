"""What grading runs of a rebuilt notebook, as plain data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from trainlab.notebook import reading_tests
from trainlab.notebook.cells import Cell, grade_id, is_demonstration, is_test, points
from trainlab.notebook.rebuilding import Rebuilt

_WRITES_MODULE = re.compile(r"\s*%%(?:writefile|file)[ \t]+(?:-a[ \t]+)?\W*(\w+)\.py")


@dataclass(frozen=True)
class Step:
    """One code cell. Its `kind` says how grading treats it.

    given: the course's own code. answer: an exercise. own: a student's extra cell. test: graded.
    demonstration: skipped, unless it defines a name that an answer lacks.
    altered: a demonstration that the student changed, whose definitions are run.
    """

    kind: Literal["given", "answer", "own", "demonstration", "altered", "test"]
    source: str  # for a test, empty if it only makes checks
    name: str = ""  # an exercise's function, or a test's name in the results
    points: float = 0.0
    checks: tuple[str, ...] = ()
    hidden: bool = False  # whether a test's source is more than the student has seen
    fault: str = ""  # why a test cannot be graded

    @property
    def module(self) -> str:
        """The module that a `%%writefile` cell writes."""
        found = _WRITES_MODULE.match(self.source)
        return found[1] if found else ""


def test_name(cell: Cell) -> str:
    """What the results call a test cell: its exercise or training test, or else its grade_id."""
    checks = reading_tests.read(cell["source"]).checks
    is_ours = len(checks) == 1 and grade_id(cell) in (checks[0], f"test_{checks[0]}")
    return checks[0] if is_ours else grade_id(cell)


def steps(rebuilt: Rebuilt, full_tests: Mapping[str, str] | None = None) -> list[Step]:
    """`full_tests` gives the source of test cells with their hidden regions, by grade_id.

    Without it, a test that is wholly hidden is left out.
    """
    master, found = rebuilt.master, []
    for item in rebuilt.placed:
        cell, source = item.cell, item.cell["source"]
        if cell["cell_type"] != "code":
            continue
        if is_test(cell):
            full = (full_tests or {}).get(grade_id(cell), source)
            test = reading_tests.read(full, master.uses_trainlab)
            if full_tests is not None or not test.is_empty:
                code = full if test.has_own_code else ""
                facts = points(cell), test.checks, full != source, test.fault
                found.append(Step("test", code, test_name(cell), *facts))
        elif item.slot in master.functions:
            found.append(Step("answer", source, master.functions[item.slot]))
        elif item.slot in master.given:
            found.append(Step("given", source, master.given[item.slot]))
        elif is_demonstration(cell):
            found.append(Step("altered" if item.edited else "demonstration", source))
        else:
            found.append(Step("own" if item.edited else "given", source))
    # A file is there for every cell, wherever the cell that wrote it stands.
    files = [Step("own", step.source) for step in found if step.module and step.kind != "given"]
    return [*files, *(step for step in found if not (step.module and step.kind == "own"))]
