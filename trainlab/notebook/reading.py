"""From a file's bytes to its cells, or to the reason why it has none."""

import json
import re
from pathlib import Path
from typing import IO, Any

from trainlab.errors import TrainlabError
from trainlab.notebook.cells import Cell

MAX_FILE_BYTES = 100 * 2**20
MAX_CELLS = 2000
MAX_SOURCE_CHARACTERS = 5_000_000  # not counting pictures in Markdown

INLINE_PICTURE = re.compile(r"data:(image/[\w.+-]+);base64,([\w+/=]*+)", re.ASCII)

OTHER_FORMATS = {
    rb"\A%PDF": "a PDF",
    rb"\APK": "a zip archive or an Office document",
    rb"(?i)\A\W*<(!doctype|html|head|body)": "an HTML page",
    rb"(?m)\A[^{]*^(import|from|def) ": "a Python script",
}


class Unreadable(TrainlabError):
    """A file holds no notebook of this course. The message says why."""


def read_limited(file: IO[bytes], size: int) -> bytes:
    if size > MAX_FILE_BYTES:
        raise Unreadable(
            f"The file is {size / 2**20:.0f} MB, over the size limit of "
            f"{MAX_FILE_BYTES // 2**20} MB: clear its outputs and save it again."
        )
    return file.read(MAX_FILE_BYTES)


def read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return read_limited(file, path.stat().st_size)


def parse(content: bytes) -> dict[str, Any]:
    """The notebook in `content`. Each cell is sure to have a type, metadata and a text source."""
    try:
        notebook = json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(_why_not_json(content, error)) from None
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise Unreadable("The file is JSON, but not a notebook in format 4: it has no cells.")
    if len(notebook["cells"]) > MAX_CELLS:
        raise Unreadable(f"The notebook has more cells than the limit of {MAX_CELLS}.")
    cells = [_tidy(cell) for cell in notebook["cells"] if isinstance(cell, dict)]
    length = sum(len(cell["source"]) for cell in cells)
    if length > MAX_SOURCE_CHARACTERS:  # only then is it worth looking for pictures
        length -= sum(map(_picture_length, cells))
    if length > MAX_SOURCE_CHARACTERS:
        raise Unreadable(
            f"The cells' text is over the limit of {MAX_SOURCE_CHARACTERS:,} characters."
        )
    return {**notebook, "cells": cells}


def text(value: Any) -> str:
    """A notebook's multi-line string, which is stored whole or as a list of lines."""
    joined = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return joined.replace("\r\n", "\n").encode(errors="replace").decode()


def _picture_length(cell: Cell) -> int:
    pictures = INLINE_PICTURE.finditer(cell["source"]) if cell["cell_type"] == "markdown" else ()
    return sum(found.end(2) - found.start(2) for found in pictures)


def _tidy(cell: Cell) -> Cell:
    kind, metadata = cell.get("cell_type"), cell.get("metadata")
    return {
        **cell,
        "cell_type": kind if kind in ("code", "markdown") else "raw",
        "metadata": metadata if isinstance(metadata, dict) else {},
        "source": text(cell.get("source")),
    }


def _why_not_json(content: bytes, error: Exception) -> str:
    if not content.strip():
        return "The file is empty."
    if re.search(rb"(?m)^(<{7}|>{7}) ", content):
        return "The file holds merge-conflict markers (<<<<<<<): resolve the conflict."
    for pattern, kind in OTHER_FORMATS.items():
        if re.search(pattern, content[:4096]):
            return f"The file is {kind}, not a notebook: hand in the .ipynb file itself."
    if b"{" not in content[:16]:
        return "The file is not a notebook: hand in the .ipynb file itself."
    if isinstance(error, UnicodeDecodeError) and error.end < len(content):
        return "The file is not in the UTF-8 encoding: save it from Jupyter, not a text editor."
    return f"The notebook is truncated or damaged, so it is not valid JSON ({error})."
