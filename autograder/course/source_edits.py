"""Carrying an instructor's edits of a source notebook into its next version, cell by cell."""

from collections.abc import Mapping
from dataclasses import dataclass

from nbformat import NotebookNode

from autograder.record.digests import digest
from trainlab.notebook.cells import Cell, grade_id, is_answer, points

# For each cell that we wrote, by its name: a digest of its text, its points, and `is_answer`.
Originals = Mapping[str, tuple[str, float, bool]]


@dataclass(frozen=True)
class Merged:
    cells: list[NotebookNode]
    clashes: list[str]  # the cells that the instructor and the new version both changed


def originals(cells: list[NotebookNode]) -> Originals:
    return {_name(cell): (digest(cell.source), points(cell), is_answer(cell)) for cell in cells}


def merged(base: Originals, theirs: list[NotebookNode], new: list[NotebookNode]) -> Merged:
    """`new`, with what was edited, added and deleted between `base` and `theirs`."""
    names = {_name(cell) for cell in new}
    kept: dict[str, NotebookNode] = {}
    added: dict[str | None, list[NotebookNode]] = {}  # by the cell of `new` that they follow
    anchor, clashes = None, []
    for cell in theirs:
        name = _name(cell)
        if name in kept or name not in base:
            added.setdefault(anchor, []).append(cell)
        elif name in names:
            kept[name], anchor = cell, name
        elif digest(cell.source) != base[name][0]:
            clashes.append(name)

    cells = added.get(None, [])
    for cell in new:
        name = _name(cell)
        is_revised = name not in base or digest(cell.source) != base[name][0]
        if own := kept.get(name):
            is_edited = digest(own.source) not in (base[name][0], digest(cell.source))
            clashes += [name] * (is_edited and is_revised)
            # A prose cell is named after its place, so after a revision the name may be another
            # cell's. And a given exercise's edited solution must not be handed out as its stub.
            is_same_cell = not is_revised or (grade_id(cell) and is_answer(cell) == base[name][2])
            if is_edited and is_same_cell:
                cell.update({key: own[key] for key in ("source", "attachments") if key in own})
            if points(own) != points(cell) == base[name][1] and grade_id(cell):
                cell.metadata.nbgrader["points"] = points(own)
        if own or is_revised:
            cells.append(cell)
        cells += added.get(name, [])
    return Merged(cells, clashes)


def _name(cell: Cell) -> str:
    return grade_id(cell) or str(cell.get("id"))
