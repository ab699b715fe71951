"""`autograder new`: the files of a lesson of one's own, with one exercise that already works."""

import re
from pathlib import Path
from string import Template

from autograder.authoring import lessons
from trainlab import paths
from trainlab.errors import TrainlabError
from trainlab.files import write_atomically

STARTER = Path(__file__).parent / "starter"
NAME = re.compile(r"(?:(\d\d)_)?([a-z][a-z0-9_]{0,39})")
FIRST_OWN_NUMBER = 20  # lower ones are kept for Trainlab's own notebooks


def start(wanted: str) -> tuple[str, list[Path]]:
    """The new lesson's name, and the files that were written."""
    if paths.PACKAGE in paths.NOTEBOOKS.parents:
        raise TrainlabError(
            "A new lesson would be lost when this Trainlab is reinstalled. "
            "Clone Trainlab, run `python3 install.py` there, and use that installation."
        )
    if not (match := NAME.fullmatch(re.sub(r"[ -]", "_", wanted.strip().lower()))):
        raise TrainlabError(f"Name the lesson with letters, digits and _, not {wanted!r}.")
    numbers = [int(name[:2]) for name in lessons.names() if name[:2].isdigit()]
    number, topic = int(match[1] or max(FIRST_OWN_NUMBER, max(numbers) + 1)), match[2]
    notebook = f"{number:02}_{topic}"
    files = {
        "lesson": lessons.LESSONS / f"{notebook}.md",
        "solutions": lessons.SOLUTIONS / f"{topic}.py",
        "cases": paths.PACKAGE / "cases" / f"{topic}.py",
        "answers": lessons.SOLUTIONS / "answers" / f"{topic}.md",
    }
    places = [*files.values(), *(path.with_suffix("") for path in files.values())]
    if taken := next(filter(Path.exists, places), None):
        raise TrainlabError(f"{taken} exists already: choose another name.")
    if number in numbers:
        raise TrainlabError(f"There is a lesson {number:02} already: choose another number.")
    words = {"notebook": notebook, "number": number, "title": topic.replace("_", " ").capitalize()}
    for kind, path in files.items():
        template = Template((STARTER / f"{kind}.txt").read_text(encoding="utf-8"))
        write_atomically(path, template.substitute(words))
    return notebook, list(files.values())
