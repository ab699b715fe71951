"""The search for answers that both `autograder site` and the release gate make."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath

from nbformat import NotebookNode

from autograder.authoring import leaks
from autograder.site import manual
from autograder.site.lesson_pages import PRIVATE_TAG, shows_outputs
from trainlab.checking import registry
from trainlab.notebook.cells import grade_id, is_answer
from trainlab.notebook.masters import Master

MATHJAX = "_static/mathjax/"  # 24 MB of another project's scripts, copied as they are installed
WORKED_EXAMPLE = "clip", "authoring"  # an exercise that this guide tells its reader to add


def site_texts(folder: Path) -> dict[str, leaks.Text]:
    """Every file of a built site, ready to be searched."""
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return leaks.searchable(
        {
            f"site/{name}": path.read_bytes()
            for name, path in files.items()
            if path.is_file() and not name.startswith(MATHJAX)
        }
    )


def search(
    name: str, source: NotebookNode, public: Mapping[str, leaks.Text]
) -> Iterator[tuple[str, list[str]]]:
    """Each secret of a source notebook, with the ways in which it is given away, if any."""

    def outside(*pages: str) -> dict[str, leaks.Text]:
        return {file: text for file, text in public.items() if PurePath(file).stem not in pages}

    yield "markers", list(leaks.markers(outside(*manual.files())))  # the manual explains them
    checks = registry.checks(Master(name, source).lesson)
    shown = re.findall(r"\w+", "\n".join(c.source for c in source.cells if shows_outputs(c)))
    example, guide = WORKED_EXAMPLE
    for cell in filter(is_answer, source.cells):
        answer = grade_id(cell)
        ways = list(leaks.given_away(cell, outside(guide) if answer == example else public))
        # A secret case judges the result itself, which a figure could show in its pixels.
        if answer in shown and answer in checks and any(c.secret for c in checks[answer].cases):
            ways.append(f"A demonstration uses it, and needs the tag `{PRIVATE_TAG}`.")
        yield answer, ways
