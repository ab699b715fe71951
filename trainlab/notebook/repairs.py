"""Telling the student and the instructor what rebuilding a notebook put right."""

from collections import defaultdict
from collections.abc import Iterator

from trainlab.notebook.cells import Cell, grade_id, is_answer, is_demonstration
from trainlab.notebook.masters import Master


class Repairs:
    """One sentence for each kind of repair, naming the cells that had it."""

    def __init__(self, saved: list[Cell], master: Master) -> None:
        self.saved, self.master = saved, master
        self.names: dict[str, list[str]] = defaultdict(list)

    def sentences(self) -> list[str]:
        return [text.format(_listed(names)) for text, names in self.names.items()]

    def note(self, text: str, cell: Cell) -> None:
        self.names[text].append(grade_id(cell)[:60])

    def note_damage(self, slot: int, claims: list[int], chosen: list[int]) -> None:
        """claims: the saved cells that began as this slot. chosen: those that now fill it."""
        cell = self.master.cells[slot]
        for text in self._damage(slot, claims, chosen) if grade_id(cell) else ():
            self.note(text, cell)

    def note_left_out(self, cell: Cell) -> None:
        """An exercise that the course now gives has lost its test, which is nobody's slip."""
        if grade_id(cell).removeprefix("test_") not in self.master.given.values():
            self.note("{} is not part of this notebook and held no work, so it was left out.", cell)

    def note_order(self, chosen: dict[int, list[int]]) -> None:
        latest = -1
        for slot in sorted(chosen):
            if grade_id(cell := self.master.cells[slot]):
                if chosen[slot][0] < latest:
                    self.note("{} was out of order, and was moved back.", cell)
                latest = chosen[slot][0]

    def _damage(self, slot: int, claims: list[int], chosen: list[int]) -> Iterator[str]:
        cell, is_function = self.master.cells[slot], slot in self.master.functions
        if not (found := sorted({*claims, *chosen})):
            yield "{} was missing, and was put back as it was handed out."
            return
        if len(found) > 1 and is_function:
            yield "{} was defined more than once: the last worked copy counts."
        elif len(claims) > 1:
            yield "{} was duplicated: one copy counts."
        if not chosen and slot in self.master.given:
            yield "{} is given in this course: your own version is kept above it."
        elif not chosen and not is_answer(cell):
            yield "{} is locked but was edited: the original was put back."
        position = (chosen or found)[-1]
        if is_function and position not in claims:
            yield "{} was answered in another cell, which was moved into its place."
            return
        saved = self.saved[position]
        if saved["cell_type"] != cell["cell_type"]:
            yield "{} had its cell type changed, which was undone."
        if is_demonstration(saved):
            yield "{} was tagged to be skipped: the tag was removed."
        if grade_id(saved) != grade_id(cell):
            yield "{} had no grading metadata, and was recognised by its content."


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    listed = ", ".join(f"`{name}`" for name in names[:3]) + more
    return f"Each of {listed}" if len(names) > 1 else listed
