"""Finding a written answer that is not in its cell."""

import re

from trainlab.notebook import syntax
from trainlab.notebook.cells import Cell

FOUND_ELSEWHERE = "*The answer's own cell was blank. This text stands elsewhere in the notebook:*"
_COMMENT = re.compile(r"^[ \t]*#+ ?", re.MULTILINE)
_QUESTION = re.compile(r"(?im)^\W*(?:answer\W+(?:to\W+)?)?(?:question|q|answer)\W{0,2}(\d+)\b")


def prose(cell: Cell) -> str:
    """The cell's text if it is words, even as comments or a string in a code cell; else nothing."""
    source = cell["source"].strip()
    if cell["cell_type"] != "code":
        return source
    if not (module := syntax.tree(source)):
        is_code = re.search(r"(?m)^\s*([%!]|def |class |import |from \S+ import )", source)
        return "" if is_code else source
    if strings := syntax.only_strings(module):
        return "\n\n".join(strings).strip()
    words = "" if module.body else _COMMENT.sub("", source)
    # What is Python without its `#` is code that was switched off.
    return "" if len(words.split()) > 1 and syntax.tree(words) else words


def question_numbers(text: str) -> set[str]:
    """The numbers in lines that begin like "Question 2" or "Q2"."""
    return set(_QUESTION.findall(text))
