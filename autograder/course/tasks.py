"""An assignment's graded cells, each with its title and the answers that it grades."""

import re
from dataclasses import dataclass

from trainlab.notebook.cells import Cell, grade_id, is_answer, is_marked_by_hand, is_test
from trainlab.notebook.masters import Master
from trainlab.running.steps import test_name

# How a lesson introduces a task: its title, and a line of facts such as its points.
_INTRODUCTION = re.compile(r"### (.+)\n\n\*.+\*(?:\n\n|$)")


@dataclass(frozen=True)
class Task:
    name: str  # as results have it
    cell: Cell  # the one that takes the mark
    title: str  # Markdown, such as "Question 1"
    prompt: Cell | None  # the question, if it is marked by hand
    answers: tuple[int, ...]  # the master's positions of the cells that the student fills in
    section: str  # the heading of the part of the lesson that leads up to it


def tasks(master: Master) -> list[Task]:
    found, untested = [], list[int]()
    for slot, cell in enumerate(master.cells):
        if is_marked_by_hand(cell):
            found.append(_task(master, slot, grade_id(cell), [slot] * is_answer(cell)))
        elif is_test(cell):
            found.append(_task(master, slot, test_name(cell), untested))
            untested = []
        elif is_answer(cell):
            untested.append(slot)
    return found


def _task(master: Master, slot: int, name: str, answers: list[int]) -> Task:
    cell, start = master.cells[slot], min(answers, default=slot)
    above = master.cells[max(start - 1, 0)]
    is_prose = above["cell_type"] == "markdown" and not is_answer(above)
    title, prompt = f"`{name}`", above if is_prose else None
    if prompt and (introduction := _INTRODUCTION.match(prompt["source"])):
        title, prompt = introduction[1], {**above, "source": above["source"][introduction.end() :]}
    if not answers:  # nbgrader's task cell is its own question
        prompt = cell
    asked = prompt if is_marked_by_hand(cell) else None
    return Task(name, cell, title, asked, tuple(answers), master.section(slot))
