"""Sentences for the instructor, such as that another attempt now counts."""

import sys
from collections.abc import Callable

Say = Callable[[str], None]


def printable(text: str) -> str:
    """A file's name could hold codes that a terminal would obey."""
    return "".join(character if character.isprintable() else "?" for character in text)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def warn(sentence: str) -> None:
    print(printable(sentence), file=sys.stderr)
