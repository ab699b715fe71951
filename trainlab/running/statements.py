"""Splitting a cell into statements, so that each can stand or fall by itself."""

import ast
import re
from collections.abc import Iterable, Iterator

from trainlab.notebook import syntax

# A line in the left margin that continues nothing above it.
_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_MOST_PIECES = 40  # that one statement may be cut into by lines that only look like starts


def split(python: str) -> list[ast.stmt | Exception]:
    """The statements in order, with an error in the place of each that cannot be read."""
    whole = _parsed(python)
    return separated(_piece_by_piece(python) if isinstance(whole, Exception) else whole)


def separated(found: Iterable[ast.stmt | Exception]) -> list[ast.stmt | Exception]:
    """The statements, with an import for each name, and no stub that would undo an answer."""
    kept: list[ast.stmt | Exception] = []
    defined: set[str] = set()
    for node in found:
        if isinstance(node, syntax.Definition):
            if node.name in defined and syntax.is_placeholder(node):
                continue
            defined.add(node.name)
        kept += [node] if isinstance(node, Exception) else syntax.single_imports(node)
    return kept


def is_definition(node: ast.stmt) -> bool:
    """Whether the statement only names something, and so is quick and harmless."""
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return not any(isinstance(part, ast.Call) for part in syntax.outside_functions(node))
    return isinstance(node, ast.Import | ast.ImportFrom | syntax.Definition)


def _piece_by_piece(python: str) -> Iterator[ast.stmt | Exception]:
    lines = python.split("\n")
    starts = sorted({0, len(lines), *(n for n, line in enumerate(lines) if _START.match(line))})
    while len(starts) > 1:
        first, errors = starts.pop(0), []
        for end in starts[:_MOST_PIECES]:
            piece = _parsed("\n" * first + "\n".join(lines[first:end]) + "\n")
            if not isinstance(piece, Exception):
                yield from piece
                starts = starts[starts.index(end) :]
                break
            errors.append(piece)
        else:
            yield errors[0]


def _parsed(python: str) -> list[ast.stmt] | Exception:
    try:
        return ast.parse(python).body
    except syntax.UNPARSABLE as error:
        return error
