"""The manual and the data's credits, as pages of the site."""

from collections.abc import Iterator
from pathlib import Path

from autograder.site.lesson_pages import Page
from trainlab import paths

FOR_STUDENTS = "student", "glossary", "data"
FOR_INSTRUCTORS = "instructor", "grading", "security", "authoring"  # any other page follows these


def files() -> dict[str, Path]:
    """Each page's file, by the page's name and in the menu's order."""
    found = {path.stem: path for path in sorted(paths.DOCS.glob("*.md"))}
    found["data"] = paths.DATASETS / "README.md"
    return {name: found[name] for name in (*FOR_STUDENTS, *FOR_INSTRUCTORS)} | found


def pages() -> Iterator[Page]:
    for name, path in files().items():
        text = path.read_text(encoding="utf-8")
        yield Page(name, text.replace("](../datasets/README.md", "](data.md"))
