"""The notebooks as they were handed out, and telling which one a saved file began as."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from trainlab import paths
from trainlab.notebook import reading
from trainlab.notebook.cells import Cell, fingerprint, grade_id, is_answer, is_test

_DEFINITION = re.compile(r"(?:def|class)[ \t]+(\w+)")
SET_UP_CALL = re.compile(r"""^trainlab\.setup\(\s*["'](\w+)["']""", re.MULTILINE)
_WRITES_A_FILE = re.compile(r"\s*%%(writefile|file)\b")


class Foreign(reading.Unreadable):
    """A sound notebook, but not one of this course's."""


@dataclass(frozen=True)
class Master:
    name: str  # of the assignment, and of its file
    notebook: dict[str, Any]

    @property
    def cells(self) -> list[Cell]:
        return self.notebook["cells"]

    @cached_property
    def lesson(self) -> str:
        """The lesson whose checks it uses. A course may rename a lesson, or split it."""
        code = "\n".join(cell["source"] for cell in self.cells if cell["cell_type"] == "code")
        return [*SET_UP_CALL.findall(code), self.name][0]

    @cached_property
    def uses_trainlab(self) -> bool:
        """False for an instructor's plain nbgrader notebook."""
        code = [cell["source"] for cell in self.cells if cell["cell_type"] == "code"]
        return any(re.search(r"(?m)^(import|from) trainlab\b", source) for source in code)

    @cached_property
    def fingerprints(self) -> list[str]:
        return [fingerprint(cell["source"]) for cell in self.cells]

    @cached_property
    def marks(self) -> set[str]:
        return marks(self.cells)

    @cached_property
    def functions(self) -> dict[int, str]:
        """The function or class that each exercise's cell defines, by the cell's position."""
        found = {}
        for slot, cell in enumerate(self.cells):
            if is_answer(cell) and (names := definitions(cell)):
                found[slot] = grade_id(cell) if grade_id(cell) in names else names[-1]
        return found

    @cached_property
    def given(self) -> dict[int, str]:
        """The exercises that this course supplies ready-made, by the cell's position."""
        return {
            slot: grade_id(cell)
            for slot, cell in enumerate(self.cells)
            if not is_answer(cell) and not is_test(cell) and grade_id(cell) in definitions(cell)
        }

    @cached_property
    def slots_by_key(self) -> dict[tuple[str, str], list[int]]:
        """The positions of the cells that have each grade_id, text, id and title."""
        slots = defaultdict(list)
        for slot, (cell, text) in enumerate(zip(self.cells, self.fingerprints, strict=True)):
            keys = {"grade_id": grade_id(cell), "text": text, "id": cell.get("id")}
            for kind, value in {**keys, "title": title(cell)}.items():
                if value:
                    slots[kind, value].append(slot)
        return dict(slots)

    @cached_property
    def slots_by_line(self) -> dict[str, int]:
        """The position of each line that only one cell has."""
        slots = defaultdict(set)
        for slot, cell in enumerate(self.cells):
            for line in telling_lines(cell):
                slots[line].add(slot)
        return {line: min(found) for line, found in slots.items() if len(found) == 1}

    def is_named_in(self, file_name: str) -> bool:
        return bool(re.search(rf"{re.escape(self.name)}(?![^\W_])", file_name))

    def section(self, slot: int) -> str:
        """The heading of the part of the lesson that leads up to a cell."""
        prose = [cell["source"] for cell in self.cells[:slot] if cell["cell_type"] == "markdown"]
        return ["", *re.findall(r"^##? (.+)", "\n".join(prose), re.MULTILINE)][-1]


def installed() -> list[Master]:
    files = [paths.NOTEBOOKS / f"{name}.ipynb" for name in paths.notebook_names()]
    return [_parsed(file.stem, file.read_bytes()) for file in files]


@lru_cache(maxsize=64)
def _parsed(name: str, content: bytes) -> Master:
    return Master(name, reading.parse(content))


def identify(cells: list[Cell], masters: Iterable[Master], file_name: str) -> Master:
    """The master that `cells` have most in common with. The file's name only settles a doubt."""
    found = marks(cells)
    defined = {name for cell in cells for name in definitions(cell)}

    def evidence(master: Master) -> tuple[int, bool, int]:
        shared = len(found & master.marks)
        written = len(defined & set(master.functions.values()))
        named = master.is_named_in(file_name)
        # Any notebook on this subject may define a `relu`, or hold nbgrader's blank answer.
        enough = named or shared > 2 or written > len(master.functions) / 2
        # Of two assignments that both hold all these Parts of a lesson, it is the shorter.
        return (shared + 3 * written) * enough, named, -len(master.marks)

    best = max(masters, key=evidence)
    if not evidence(best)[0]:
        raise Foreign("The notebook is not one of this course's.")
    return best


def marks(cells: list[Cell]) -> set[str]:
    """What a copy of a notebook keeps of it: its cells' fingerprints and grade_ids."""
    return {*(fingerprint(cell["source"]) for cell in cells), *filter(None, map(grade_id, cells))}


def definitions(cell: Cell) -> list[str]:
    """The functions and classes that a cell defines, even if it is not valid Python."""
    source = cell["source"]
    if _WRITES_A_FILE.match(source):
        return []
    return [found[1] for line in source.split("\n") if (found := _DEFINITION.match(line))]


def title(cell: Cell) -> str:
    first = cell["source"].lstrip().partition("\n")[0].strip()
    return first if first.startswith("#") and cell["cell_type"] == "markdown" else ""


def telling_lines(cell: Cell) -> list[str]:
    """The lines that are long enough to recognise a cell by, but for embedded pictures."""
    lines = map(str.strip, cell["source"].split("\n"))
    return [line for line in lines if 15 < len(line) < 400]
