"""A cell as a plain dict, and what nbgrader's metadata says that it is for."""

import hashlib
from functools import lru_cache
from typing import Any

Cell = dict[str, Any]

SKIP_TAG = "skip-execution"
_LONGEST_CACHED = 200_000  # characters: enough for a diagram, and not for a pasted photograph


def grade_id(cell: Cell) -> str:
    return str(metadata(cell, "nbgrader").get("grade_id") or "")


def is_answer(cell: Cell) -> bool:
    """Whether the student fills the cell in: with a function, or with a written answer."""
    return bool(metadata(cell, "nbgrader").get("solution"))


def is_test(cell: Cell) -> bool:
    graded = metadata(cell, "nbgrader").get("grade")
    return bool(graded) and not is_answer(cell) and cell["cell_type"] == "code"


def is_marked_by_hand(cell: Cell) -> bool:
    fields = metadata(cell, "nbgrader")
    return bool(fields.get("grade") or fields.get("task")) and not is_test(cell)


def is_demonstration(cell: Cell) -> bool:
    tags = cell["metadata"].get("tags")
    return isinstance(tags, list) and SKIP_TAG in tags


def is_bonus(cell: Cell) -> bool:
    """Whether the cell's points count towards the score, and not towards the maximum."""
    return bool(metadata(cell, "trainlab").get("bonus"))


def points(cell: Cell) -> float:
    return float(metadata(cell, "nbgrader").get("points", 0))


def fingerprint(source: str) -> str:
    """A short digest of a cell's text that ignores how an editor spaced it."""
    return _digest(source) if len(source) <= _LONGEST_CACHED else _digest.__wrapped__(source)


@lru_cache(maxsize=1024)  # most cells read the same in every student's notebook
def _digest(source: str) -> str:
    return hashlib.sha256(" ".join(source.split()).encode()).hexdigest()[:12]


def released_fingerprint(cell: Cell) -> str:
    """The fingerprint that the cell had when it was handed out, if it still says."""
    return str(metadata(cell, "trainlab").get("released", ""))


def metadata(cell: Cell, key: str) -> dict[str, Any]:
    value = cell["metadata"].get(key)
    return value if isinstance(value, dict) else {}


def new_cell(kind: str, source: str, **fields: Any) -> Cell:
    cell = {"cell_type": kind, "metadata": {}, "source": source, **fields}
    return {"execution_count": None, "outputs": [], **cell} if kind == "code" else cell
