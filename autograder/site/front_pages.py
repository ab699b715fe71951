"""The site's home page and its syllabus."""

import base64
import re
import string
from collections.abc import Iterator, Mapping, Sequence

from autograder.authoring import lessons
from autograder.authoring.outline import Part, outline
from autograder.plan.choices import Fitting, Plan
from autograder.plan.reading import parse
from autograder.plan.starting import PLANS, shipped_plan
from autograder.site import manual
from autograder.site.lesson_pages import Page, part_link
from trainlab import paths
from trainlab.notebook.masters import Master

HOME = """\
# {title}

A course on making neural networks train. You build each technique yourself, then watch it rescue
a run that failed without it.

{preamble}

{showpiece}

These pages show every lesson with the figures from a solved run. The exercises are left blank, with
their hints folded. To work on them, [install the course](student.md): each exercise has a check
that names your mistake. The [syllabus](syllabus.md) says what you need to know first.

````{{container}} cards
{cards}
````

{menu}
"""
SHOWPIECE_LESSON = "10_convnets"
SHOWPIECE = """\
{picture}

That is the ladder of notebook 10: one ingredient at a time, from a linear classifier to a residual
network. You write the ingredients, and a laptop trains them.\
"""
SHOWPIECE_ALT = "Validation accuracy on MNIST-1D, as ingredients are added to a network one by one."
NEEDS = re.compile(r"\*\*You need:\*\*.*?(?=\n\n|\Z)", re.DOTALL)
GOALS = re.compile(r"^- .*?(?=\n\n|\Z)", re.DOTALL | re.MULTILINE)


def home(plan: Plan, masters: Sequence[Master], lesson_pages: Sequence[Page]) -> Page:
    page, showpiece = Page("index"), ""
    if any(master.lesson == SHOWPIECE_LESSON for master in masters):
        png = base64.b64encode((paths.DOCS / "ladder.png").read_bytes()).decode()
        showpiece = SHOWPIECE.format(picture=page.figure(png, SHOWPIECE_ALT, 520))
    menus = {
        "": ["syllabus"],
        "Lessons": [f"{_title(master, plan)} <{page_name(master)}>" for master in masters],
        "For students": list(manual.FOR_STUDENTS),
        "For instructors": [name for name in manual.files() if name not in manual.FOR_STUDENTS],
    }
    page.text = HOME.format(
        title=_as_text(plan.title or "Trainlab"),
        preamble=plan.preamble,
        showpiece=showpiece,
        cards="\n".join(_card(plan, *pair) for pair in zip(masters, lesson_pages, strict=True)),
        menu="\n".join(_menu(caption, entries) for caption, entries in menus.items()),
    )
    return page


def syllabus(plan: Plan, masters: Sequence[Master]) -> Page:
    blocks = ["# Syllabus", "Each Part is one lab of at most 90 minutes. The times are estimates."]
    pages = {master.name: page_name(master) for master in masters}
    if plan.assignments:
        blocks += ["## Assignments", _schedule(plan, pages)]
    blocks.append("## Goals and prerequisites")
    for lesson in dict.fromkeys(master.lesson for master in masters):  # a course may split one
        pieces = [master for master in masters if master.lesson == lesson]
        opening = "\n\n".join(cell["source"] for cell in pieces[0].cells[:2])
        blocks.append(f"### {'; '.join(_link(master, plan) for master in pieces)}")
        blocks += NEEDS.findall(opening)[:1]
        blocks += [f"You will\n\n{goals}" for goals in GOALS.findall(opening)[:1]]
    if not plan.assignments:
        blocks += _shipped_plans(pages)
    return Page("syllabus", "\n\n".join(blocks) + "\n")


def page_name(master: Master) -> str:
    return f"lesson_{master.name}"  # an assignment could be called `index` or `student`


def _as_text(text: str) -> str:
    """`text` with nothing left that Markdown would read as markup."""
    return re.sub(f"[{re.escape(string.punctuation)}]", r"\\\g<0>", text)


def _menu(caption: str, entries: Sequence[str]) -> str:
    options = [":hidden:", *[f":caption: {caption}"] * bool(caption)]
    return "\n".join(["```{toctree}", *options, "", *entries, "```"])


def _card(plan: Plan, master: Master, page: Page) -> str:
    lines = [_link(master, plan), ""]
    if page.cover:
        lines += [
            f'<a href="{page.name}.html" tabindex="-1"><img src="{page.cover}" alt=""></a>',
            "",
        ]
    for part in _parts(plan.fitting(master.name)):
        link = part_link(page.name, part.number, part.title)
        lines.append(f"- Part {part.number}: {link}{' (elective)' * part.elective}")
    return "\n".join(["```{container} card", *lines, "```"])


def _shipped_plans(pages: Mapping[str, str]) -> Iterator[str]:
    for name in PLANS:
        plan = parse(shipped_plan(name))
        yield f"## A plan for {name.replace('-', ' ')}"
        yield f"Instructors start from it with `autograder init --plan {name}`."
        yield _schedule(plan, {a: pages.get(f.notebook) for a, f in plan.assignments.items()})


def _schedule(plan: Plan, pages: Mapping[str, str | None]) -> str:
    """A table of the assignments. `pages` names the page that shows each, if there is one."""
    has_dates = any(fitting.due for fitting in plan.assignments.values())
    rows = [["Assignment", "Notebook and Parts", "Minutes", *["Due"] * has_dates]]
    rows.append(["---"] * len(rows[0]))
    for fitting in plan.assignments.values():
        parts, page = _parts(fitting), pages.get(fitting.name)
        due = f"{fitting.due:%Y-%m-%d %H:%M %Z}" if fitting.due else ""
        minutes = str(sum(part.minutes for part in parts) or "")
        titles = [part_link(page, p.number, p.title) if page else p.title for p in parts]
        subject = f"{fitting.notebook.partition('_')[0]}: {'; '.join(titles)}" if parts else ""
        rows.append([fitting.name, subject, minutes, *[due] * has_dates])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _parts(fitting: Fitting) -> list[Part]:
    if fitting.notebook not in lessons.names():  # a notebook that the instructor put in source/
        return []
    return outline(fitting.notebook).chosen_parts(fitting.parts)


def _title(master: Master, plan: Plan) -> str:
    prose = "\n".join(c["source"] for c in master.cells if c["cell_type"] == "markdown")
    title = [*re.findall(r"^# (.+)", prose, re.MULTILINE), paths.topic(master.name)][0]
    is_renamed = plan.fitting(master.name).notebook != master.name
    return f"{master.name}: {title.partition('. ')[2] or title}" if is_renamed else title


def _link(master: Master, plan: Plan) -> str:
    return f"[{_title(master, plan)}]({page_name(master)}.md)"
