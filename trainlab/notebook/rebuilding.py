"""Rebuilding a saved notebook on its master.

The master gives the order, the tests and all metadata. The student gives the answers, and any
cells of their own, which stay where they were among the master's.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from trainlab.notebook import answers, carrying, written
from trainlab.notebook.cells import (
    Cell,
    fingerprint,
    grade_id,
    is_answer,
    is_demonstration,
    is_test,
    new_cell,
    released_fingerprint,
)
from trainlab.notebook.masters import SET_UP_CALL, Master
from trainlab.notebook.origins import Origins
from trainlab.notebook.repairs import Repairs


@dataclass(frozen=True)
class Placed:
    cell: Cell
    slot: int | None  # its position in the master; None for a cell of the student's own
    edited: bool  # whether the text is the student's


@dataclass(frozen=True)
class Rebuilt:
    master: Master
    placed: list[Placed]
    repairs: list[str]

    @property
    def effort(self) -> int:
        """How many answers the student has worked on."""
        return sum(item.edited and is_answer(item.cell) for item in self.placed)

    def notebook(self) -> dict[str, Any]:
        return {**self.master.notebook, "cells": [item.cell for item in self.placed]}


def rebuild(saved: list[Cell], master: Master, for_marking: bool = True) -> Rebuilt:
    """for_marking: copy into a blank written answer any loose text that may be meant for it."""
    return _Rebuilder(saved, master).rebuild(for_marking)


class _Rebuilder:
    """A *position* is a place among the saved cells, and a *slot* a place in the master.

    A saved cell *claims* the slot that it began as, and is *touched* if it holds any work.
    """

    def __init__(self, saved: list[Cell], master: Master) -> None:
        self.saved, self.master = saved, master
        self.found = Origins(saved, master)
        self.origins = list(self.found.slots)
        self.touched = {p: cell for p, cell in enumerate(saved) if not self.found.is_untouched(p)}
        self.claims: dict[int | None, list[int]] = defaultdict(list)
        for position, slot in enumerate(self.origins):
            self.claims[slot].append(position)
        self.chosen: dict[int, list[int]] = {}  # by slot: the saved cells that fill it
        self.borrowed: dict[int, list[int]] = {}  # by slot: those copied into it, which also stay
        self.repairs = Repairs(saved, master)

    def rebuild(self, for_marking: bool) -> Rebuilt:
        questions = []
        for slot, cell in enumerate(self.master.cells):
            if slot in self.master.functions:
                self.choose_function(slot)
            elif is_answer(cell):
                questions.append(slot)
            else:
                self.choose_given(slot)
        for slot in questions:
            self.choose_written(slot)
        for slot in questions if for_marking else ():
            self.borrow_written(slot)

        own = self.own_cells()
        self.carry_definitions(own)
        placed = own[-1]
        for slot in range(len(self.master.cells)):
            self.repairs.note_damage(slot, self.claims[slot], self.chosen.get(slot, []))
            placed += [self.fill(slot), *own[slot]]
        if not self.found.is_another_edition():
            self.repairs.note_order(self.chosen)
        return Rebuilt(self.master, placed, self.repairs.sentences())

    def choose_function(self, slot: int) -> None:
        function, claims = self.master.functions[slot], self.claims[slot]
        drafts = [p for p, cell in self.touched.items() if answers.defines(cell, function)]
        deadline = self.deadline(slot, drafts)
        stub = self.master.cells[slot]["source"]
        position = answers.choose(function, stub, self.touched, claims, deadline)
        if position is None:  # a stub may still hold the student's notes or imports
            position = max(claims, key=lambda p: p in self.touched, default=None)
        if position is not None:
            self.chosen[slot] = [position]
            later = [p for p in drafts if p > position and self.saved[p]["cell_type"] == "code"]
            if any(p >= deadline and self.origins[p] is None for p in later):
                self.note("{} is defined again below its check: the one above it counts.", slot)
        # No other draft may run between the chosen one and its test.
        rivals = [p for p in drafts if p < deadline and self.origins[p] is None]
        for rival in rivals:
            self.origins[rival] = slot
        self.claims[slot] = sorted({*claims, *rivals})

    def deadline(self, slot: int, drafts: list[int]) -> int:
        """The position of an exercise's test; or just past a later draft, if the test ran on it."""
        first = min([*self.claims[slot], *drafts], default=0)
        if not (tests := [p for p in self.claims[slot + 1] if p > first]):
            beyond = (p for p, s in enumerate(self.origins) if p > first and s and s > slot + 1)
            return min(beyond, default=len(self.saved))
        runs = {p: n for p, n in enumerate(map(_run_number, self.saved)) if n}
        before = [p for p in drafts if p in runs and runs[p] < runs.get(tests[-1], 0)]
        if before and all(p in runs for p in drafts if p < tests[-1]):
            return max(tests[-1], max(before, key=runs.__getitem__) + 1)
        return tests[-1]

    def choose_given(self, slot: int) -> None:
        """A cell that the course wrote. An edit stands, unless the cell is locked or corrected."""
        current = self.master.fingerprints[slot]
        may_edit = not grade_id(self.master.cells[slot])
        fitting = [
            p
            for p in self.claims[slot]
            if p not in self.touched
            or (may_edit and released_fingerprint(self.saved[p]) == current)
        ]
        if fitting:
            self.chosen[slot] = fitting[:1]

    def choose_written(self, slot: int) -> None:
        """The answer cell or, if that is blank or gone, what the student wrote beside it."""
        if worked := [p for p in self.claims[slot] if p in self.touched]:
            self.chosen[slot] = worked[-1:]
            return
        taken = {p for positions in self.chosen.values() for p in positions}
        kind, nearby, latest = self.master.cells[slot]["cell_type"], [], None
        for position, cell in enumerate(self.saved):
            origin = self.origins[position]
            if origin is not None or released_fingerprint(cell) or position not in self.touched:
                latest = origin
            is_free = origin == slot - 1 or (origin is None and position not in taken)
            if latest in (slot - 1, slot) and is_free and position in self.touched:
                is_prose = bool(written.prose(cell))
                if cell["source"].strip() and is_prose == (kind == "markdown"):
                    nearby.append(position)
        if nearby and self.claims[slot]:
            self.note("{} was answered beside its cell: that text was moved into it.", slot)
        if positions := nearby or self.claims[slot][:1]:
            self.chosen[slot] = positions

    def borrow_written(self, slot: int) -> None:
        """For a blank answer, loose text that names its question, or else stands below it."""
        is_answered = any(p in self.touched for p in self.chosen.get(slot, []))
        if is_answered or self.master.cells[slot]["cell_type"] != "markdown":
            return
        asked = min([*self.claims[slot - 1], *self.claims[slot]], default=-1)
        ours = written.question_numbers(self.master.cells[slot - 1]["source"])
        named, below = [], []
        for position in self.touched:
            if text := self.loose_text(position):
                numbers = written.question_numbers(text)
                named += [position] if numbers & ours else []
                is_spare = position > asked and not self.is_an_answer(position)
                below += [position] if is_spare and not (numbers and ours) else []
        if named or below:
            self.borrowed[slot] = named or below
            self.note("{} was blank: the marker is shown your text from elsewhere.", slot)

    def is_an_answer(self, position: int) -> bool:
        cells = self.master.cells
        return any(position in found and is_answer(cells[s]) for s, found in self.chosen.items())

    def loose_text(self, position: int) -> str:
        """The student's words in a cell, unless it is an exercise's or is locked."""
        cell, slot = self.saved[position], self.origins[position]
        if slot is not None and self.master.cells[slot]["cell_type"] == "code":
            return ""
        if slot is None and is_answer(cell):  # to a question that this notebook does not ask
            return ""
        return written.prose({**cell, "source": carrying.students_lines(cell)})

    def own_cells(self) -> dict[int, list[Placed]]:
        """The saved cells that fill no slot, by the slot that they follow (-1 for the top)."""
        filled = {p: slot for slot in sorted(self.chosen, reverse=True) for p in self.chosen[slot]}
        own: dict[int, list[Placed]] = defaultdict(list)
        anchor = -1
        for position, cell in enumerate(self.saved):
            origin, untouched = self.origins[position], position not in self.touched
            if position in filled:
                anchor = filled[position]
                continue
            if origin is None and (landmark := self.found.landmark(position)) is not None:
                anchor = self.clear_of_tests(landmark)
            if untouched and (origin is not None or not grade_id(cell)):
                continue  # a spare copy, or an older release's prose or demonstration
            if origin is not None:
                # An edited set-up or demonstration follows the original. A draft comes first.
                given = self.master.cells[origin]
                is_draft = is_answer(given) or is_test(given) or origin in self.master.given
                anchor = origin - 1 if is_draft else origin
                own[anchor].append(self.own(position, like=given))
            elif untouched and (is_answer(cell) or is_test(cell)):
                self.repairs.note_left_out(cell)
            elif cell["source"].strip():  # even another notebook's set-up, for its imports
                own[self.above_its_user(position, anchor, filled)].append(self.own(position, cell))
                if grade_id(cell):
                    self.repairs.note("{} came from elsewhere, and counts as your own cell.", cell)
        return own

    def clear_of_tests(self, slot: int) -> int:
        """`slot`, or the first after it that is not followed by an answer or a test."""
        cells = self.master.cells
        while slot + 1 < len(cells) and (is_answer(cells[slot + 1]) or is_test(cells[slot + 1])):
            slot += 1
        return slot

    def above_its_user(self, position: int, anchor: int, filled: dict[int, int]) -> int:
        """`anchor`, or a slot above the next exercise if that has moved up and needs this cell."""
        for later in range(position, len(self.saved)):
            if (slot := filled.get(later, -1)) in self.master.functions:
                if slot > anchor:
                    break
                defined = carrying.names_defined(self.saved[position]["source"])
                is_used = defined & carrying.names_used(self.saved[later]["source"])
                return slot - 1 if is_used else anchor
        return anchor

    def carry_definitions(self, own: dict[int, list[Placed]]) -> None:
        """Keep, below the set-up cell, what the student's code needs of an earlier set-up."""
        dropped = [
            cell["source"]
            for p, cell in enumerate(self.saved)
            if p not in self.touched and not self.found.is_current(p) and _is_supplied(cell)
            if SET_UP_CALL.search(cell["source"])
        ]
        kept = {s: cell["source"] for s, cell in enumerate(self.master.cells) if _is_supplied(cell)}
        work = [cell["source"] for cell in self.touched.values() if cell["cell_type"] == "code"]
        if source := carrying.lost_definitions(dropped, kept.values(), work):
            cell = new_cell("code", source, id=f"carried-{fingerprint(source)}")
            own[min(kept, default=-1)].insert(0, Placed(cell, None, edited=True))

    def own(self, position: int, like: Cell) -> Placed:
        saved = self.saved[position]
        kept = {k: v for k, v in saved["metadata"].items() if k not in _COURSE_METADATA}
        if is_demonstration(like):
            kept["tags"] = like["metadata"]["tags"]
        is_text = saved["cell_type"] == "markdown"
        source = carrying.students_lines(saved) if is_text else saved["source"]
        cell = new_cell(saved["cell_type"], source, id=f"own-{position}", metadata=kept)
        return Placed(_with_results(cell, saved), None, edited=True)

    def fill(self, slot: int) -> Placed:
        cell, positions = self.master.cells[slot], self.borrowed.get(slot) or self.chosen.get(slot)
        if not positions:
            return Placed(cell, slot, edited=False)
        saved = self.saved[positions[-1]]
        if positions[-1] not in self.touched:
            is_same = self.found.is_current(positions[-1])
            return Placed(_with_results(cell, saved) if is_same else cell, slot, edited=False)
        if is_answer(cell) and cell["cell_type"] == "markdown":
            return Placed(self.written_answer(slot, positions), slot, edited=True)
        source = "\n\n".join(self.saved[position]["source"] for position in positions)
        home = next(s for s in sorted(self.chosen) if self.chosen[s] == positions)
        if home != slot and home in self.master.functions:
            source, saved = f"# Defined above, in the cell of {self.master.functions[home]}.", cell
        return Placed(_with_results({**cell, "source": source}, saved), slot, edited=True)

    def written_answer(self, slot: int, positions: list[int]) -> Cell:
        cells = [self.saved[position] for position in positions]
        if slot in self.borrowed:
            texts = [written.FOUND_ELSEWHERE, *map(self.loose_text, positions)]
        else:
            texts = [(c["cell_type"] == "code" and written.prose(c)) or c["source"] for c in cells]
        attached = [
            cell["attachments"] for cell in cells if isinstance(cell.get("attachments"), dict)
        ]
        pictures = {name: bundle for each in attached for name, bundle in each.items()}
        answer = {**self.master.cells[slot], "source": "\n\n".join(texts)}
        return {**answer, "attachments": pictures} if pictures else answer

    def note(self, text: str, slot: int) -> None:
        self.repairs.note(text, self.master.cells[slot])


_COURSE_METADATA = {"nbgrader", "trainlab", "editable", "deletable"}


def _is_supplied(cell: Cell) -> bool:
    """Whether it is code of the course's that answers may build on."""
    is_other = is_answer(cell) or is_test(cell) or is_demonstration(cell)
    return cell["cell_type"] == "code" and not is_other


def _run_number(cell: Cell) -> int:
    count = cell.get("execution_count")
    return count if isinstance(count, int) else 0


def _with_results(cell: Cell, saved: Cell) -> Cell:
    kept = ("outputs", "execution_count") if cell["cell_type"] == "code" else ("attachments",)
    return {**cell, **{key: saved[key] for key in kept if key in saved}}
