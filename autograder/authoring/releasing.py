"""What nbgrader makes of a source notebook, without its gradebook or its folders."""

import copy
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import CheckCellMetadata, ClearHiddenTests, ClearSolutions, SaveCells
from traitlets.config import Config

from trainlab.notebook.cells import metadata


class ClearAnswers(ClearSolutions):
    """nbgrader's blanking, which also knows programs to mend and pictures in model answers."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, cell_index: int
    ) -> tuple[NotebookNode, Any]:
        if metadata(cell, "trainlab").get("to_mend"):  # the faulty program is the stub
            cell.source = cell.source.partition(f"### {self.begin_solution_delimeter}")[0].rstrip()
            return cell, resources
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        for name in list(cell.get("attachments", {})):
            if f"attachment:{name}" not in unquote(cell.source):
                del cell.attachments[name]
        return cell, resources


STEPS = [
    ClearAnswers if step is ClearSolutions else step
    for step in GenerateAssignment.preprocessors.default()
]
# `nbgrader generate_assignment` saves the cells to the gradebook between these two stages.
_BLANKING, _HIDING = STEPS[: STEPS.index(SaveCells)], STEPS[STEPS.index(SaveCells) + 1 :]
_HIDING.remove(CheckCellMetadata)  # slow, and the first stage has already run it


def blanked(source: NotebookNode, config: Config | None = None) -> NotebookNode:
    """Stubs in place of solutions, with the hidden tests still there."""
    return _apply(_BLANKING, source, config)


def hidden(blank: NotebookNode, config: Config | None = None) -> NotebookNode:
    """A blanked notebook as students get it."""
    return _apply(_HIDING, blank, config)


def released(source: NotebookNode) -> NotebookNode:
    return hidden(blanked(source))


def solved(source: NotebookNode) -> NotebookNode:
    """A source notebook as the best student would hand it in."""
    return _apply([ClearHiddenTests], source, None)


def _apply(steps: list[type], notebook: NotebookNode, config: Config | None) -> NotebookNode:
    notebook = copy.deepcopy(notebook)
    for step in steps:
        notebook, _ = step(config=config or Config()).preprocess(notebook, {})
    return notebook
