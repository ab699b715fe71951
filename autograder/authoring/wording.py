"""The Markdown that stands around a lesson's own text: headings, facts and folds."""

import html
import re
from collections.abc import Sequence

from autograder.authoring.outline import Part
from autograder.plan.choices import Fitting, Plan

GUIDANCE = (
    "Run the set-up cell below first. After it, you can go straight to any Part. "
    "The [glossary](glossary.md) explains the terms, and the [student guide](student.md) "
    "says how to hand in.\n\n"
    "**On Colab,** upload `trainlab-kit.zip` in the Files pane, and run "
    "`%pip install ./trainlab-kit.zip` in a new cell before the set-up cell. To hand in, choose "
    "File, Download, Download .ipynb."
)
SELF_STUDY_ANSWER = "*Your answer, for your own use.*"


def points(count: float, bonus: bool = False) -> str:
    return f"{count:g} {'bonus ' * bonus}point{'' if count == 1 else 's'}"


def introduction(title: str, facts: Sequence[str], text: str, level: int = 3) -> str:
    return f"{'#' * level} {title}\n\n*{' · '.join(facts)}*\n\n{text.strip()}".strip()


def part_heading(part: Part, text: str) -> str:
    facts = [_kind(part), f"about {part.minutes} minutes"]
    return introduction(f"Part {part.number}: {part.title}", facts, text, level=1)


def way_in(parts: Sequence[Part]) -> str:
    """What stands just above the set-up cell: the Parts, and where to find help."""
    rows = [f"| {p.number} | {p.title} | {_kind(p)} | {p.minutes} |" for p in parts]
    table = "\n".join(["| Part | Subject | Kind | Minutes |\n|---|---|---|---|", *rows])
    return f"{table}\n\n{GUIDANCE}" if parts else GUIDANCE


def course_heading(plan: Plan, fitting: Fitting) -> str:
    """What the instructor puts at the top of a notebook. Empty if there is nothing to say."""
    facts = [f"**{plan.title}**"] if plan.title else []
    if due := fitting.due:
        facts.append(f"due {due:%A} {due.day} {due:%B %Y, %H:%M} ({due:%Z})")
    return f"{' · '.join(facts)}\n\n{plan.preamble}".strip()


def fold(title: str, body: str) -> str:
    title = re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(title, quote=False))
    return f"<details><summary>{title}</summary>\n\n{body.strip()}\n\n</details>"


def hints(texts: Sequence[str]) -> str:
    """A fold for each hint, whose first line is its title."""
    split = [text.partition("\n") for text in texts]
    return "\n\n".join(fold(f"Hint {n}: {t}", body) for n, (t, _, body) in enumerate(split, 1))


def _kind(part: Part) -> str:
    return "Elective" if part.elective else "Core"
