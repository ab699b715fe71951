"""Making the gradebook's list of cells match a source notebook, also after grading has begun.

nbgrader refuses to do that once there are submissions.
"""

import json
from typing import Any

from nbgrader import api, utils

from autograder.grading.assignments import Assignment
from trainlab.notebook.cells import grade_id, points


def register(gradebook: api.Gradebook, assignment: Assignment) -> api.Notebook:
    name = assignment.master.name
    try:
        notebook = gradebook.find_notebook(name, name)
    except api.MissingEntry:
        gradebook.update_or_create_assignment(name, course_id=gradebook.course_id)
        kernelspec = json.dumps(assignment.master.notebook["metadata"].get("kernelspec", {}))
        notebook = gradebook.add_notebook(name, name, kernelspec=kernelspec)

    rows = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
    unmatched = {(type(row), row.name): row for row in [*rows, *notebook.source_cells]}
    for cell in filter(grade_id, assignment.load_cells()):
        for kind, fields in _rows(cell).items():
            if not (row := unmatched.pop((kind, grade_id(cell)), None)):
                gradebook.db.add(row := kind(name=grade_id(cell), notebook=notebook))
            for field, value in fields.items():
                setattr(row, field, value)
    for row in unmatched.values():
        _retire(gradebook, row)
    gradebook.db.commit()
    return notebook


def _rows(cell: Any) -> dict[type, dict[str, Any]]:
    """The kinds of row that the gradebook needs for a cell, each with its fields."""
    graded = {"max_score": points(cell), "cell_type": cell.cell_type}
    source = {
        "cell_type": cell.cell_type,
        "locked": utils.is_locked(cell),
        "source": cell.source,
        "checksum": cell.metadata.nbgrader.get("checksum"),
    }
    rows = [
        (api.GradeCell, utils.is_grade(cell), graded),
        (api.TaskCell, utils.is_task(cell), graded),
        (api.SolutionCell, utils.is_solution(cell), {}),
        (api.SourceCell, True, source),
    ]
    return {kind: fields for kind, applies, fields in rows if applies}


def _retire(gradebook: api.Gradebook, row: Any) -> None:
    """Remove a cell that the notebook no longer has. What a marker entered for it stays."""
    grades, comments = getattr(row, "grades", None) or [], getattr(row, "comments", None) or []
    marked = [g for g in grades if g.manual_score is not None or g.extra_credit]
    marked += [comment for comment in comments if comment.manual_comment]
    for entry in {*grades, *comments} - set(marked):
        gradebook.db.delete(entry)
    for grade in set(grades) & set(marked):
        grade.auto_score, grade.needs_manual_grade = None, False
    if not marked:
        gradebook.db.delete(row)
    elif grades:
        row.max_score = 0.0
