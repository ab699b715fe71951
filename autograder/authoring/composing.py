"""Composing nbgrader's source notebook from a lesson, its solutions and a course's choices."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.authoring import lessons, pictures, wording
from autograder.authoring.outline import Block, outline
from autograder.authoring.releasing import released
from autograder.plan.choices import Fitting, Plan
from solutions import catalogue
from trainlab.checking import Exercise, registry
from trainlab.checking.spec import Check
from trainlab.errors import TrainlabError
from trainlab.notebook.cells import SKIP_TAG, fingerprint
from trainlab.notebook.masters import SET_UP_CALL
from trainlab.paths import topic

HIDDEN_REGION = """\
### BEGIN HIDDEN TESTS
check = trainlab.with_secret_pack()
### END HIDDEN TESTS
"""
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
SOLUTION_MARKER = re.compile(r"^[ \t]*### (BEGIN|END) SOLUTION\n?", re.MULTILINE)


def source_notebook(name: str, plan: Plan | None = None) -> NotebookNode:
    """A lesson, or an assignment of `plan`: solved, with its hidden tests and model answers."""
    composer = _Composer(plan or Plan(), (plan or Plan()).fitting(name))
    cells = list(composer.cells())
    if twice := [name for name, count in Counter(c.id for c in cells).items() if count > 1]:
        raise composer.fault(f"uses the name `{twice[0]}` twice")
    source = new_notebook(cells=cells, metadata=from_dict(METADATA))
    note_release(source)
    return source


def note_release(source: NotebookNode) -> None:
    """Note each cell's released text, so a later release can tell if a student left it alone."""
    for cell, handed_out in zip(source.cells, released(source).cells, strict=True):
        cell.metadata.setdefault("trainlab", {})["released"] = fingerprint(handed_out.source)


class _Composer:
    def __init__(self, plan: Plan, fitting: Fitting) -> None:
        self.plan, self.fitting, self.notebook = plan, fitting, fitting.notebook
        self.outline = outline(self.notebook)
        self.unplaced = dict(registry.checks(self.notebook))
        self.counts: Counter[str] = Counter()
        self.section = "start"

    def cells(self) -> Iterator[NotebookNode]:
        if heading := wording.course_heading(self.plan, self.fitting):
            yield new_markdown_cell(heading, id="course-heading")
        chosen = set(map(id, self.outline.chosen(self.fitting.parts)))
        for block in self.outline.blocks:
            # Every block is composed, so that numbers and ids are the same in any choice of Parts.
            cells = list(getattr(self, block.kind)(block))
            for cell in cells if id(block) in chosen else ():
                if cell.cell_type == "markdown":
                    cell.source = pictures.embedded(cell.source)
                yield cell
        if self.unplaced:
            raise self.fault(f"never places `{next(iter(self.unplaced))}`")

    def ordinary(self, block: Block) -> Iterator[NotebookNode]:
        cell = block.cell
        if "nbgrader" in cell.metadata:  # an instructor's own nbgrader cell
            fields = dict(cell.metadata.nbgrader)
            yield _graded(cell, fields.pop("grade_id"), **fields)
        elif cell.cell_type == "code" and self.count("code") == 1:
            yield from self.set_up(cell)
        else:
            if cell.cell_type == "code" and "given" not in cell.metadata.get("tags", []):
                cell.metadata["tags"] = [*cell.metadata.get("tags", []), SKIP_TAG]
            yield self.numbered(cell)

    def set_up(self, cell: NotebookNode) -> Iterator[NotebookNode]:
        parts = self.outline.chosen_parts(self.fitting.parts)
        yield new_markdown_cell(wording.way_in(parts), id="parts")
        checks = registry.checks(self.notebook)
        points = {name: self.fitting.points[name] for name in checks if name in self.fitting.points}
        if points:
            cell.source = SET_UP_CALL.sub(rf"\g<0>, points={points}".replace("'", '"'), cell.source)
        yield _graded(cell, f"setup_{topic(self.notebook)}", locked=True)

    def part(self, block: Block) -> Iterator[NotebookNode]:
        assert block.part
        self.section = f"part-{block.part.number}"
        yield self.numbered(new_markdown_cell(wording.part_heading(block.part, block.cell.source)))

    def recap(self, block: Block) -> Iterator[NotebookNode]:
        yield self.numbered(new_markdown_cell(f"# Recap\n\n{block.cell.source}"))

    def fold(self, block: Block) -> Iterator[NotebookNode]:
        yield self.numbered(new_markdown_cell(wording.fold(block.name, block.cell.source)))

    def exercise(self, block: Block) -> Iterator[NotebookNode]:
        check = self.place(block.name)
        if not isinstance(check, Exercise):
            raise self.fault(f"places the training test `{check.name}` as an exercise")
        source = catalogue.load(self.notebook).references[check.name].source()
        task, *hints = re.split(r"^Hint: ", block.cell.source, flags=re.MULTILINE)
        title = f"Exercise {self.count('Exercise')}: `{check.name}`"
        if self.is_given(check):
            yield _task(check.name, title, ["given: read it and run it", "not graded"], task)
            yield _graded(
                new_code_cell(SOLUTION_MARKER.sub("", source).rstrip()), check.name, locked=True
            )
            return
        facts = [wording.points(self.points(check), self.is_bonus(check))]
        if minutes := block.cell.metadata.get("minutes"):
            facts.append(f"about {minutes} minutes")
        yield _task(check.name, title, facts, task)
        yield self.answer(check, source, block.cell.metadata.get("starts_as"))
        yield self.test(f"test_{check.name}", check, check.name)
        if hints:
            yield new_markdown_cell(wording.hints(hints), id=f"{check.name}-hints")

    def answer(self, check: Exercise, source: str, starts_as: str | None) -> NotebookNode:
        if not starts_as:
            if "### BEGIN SOLUTION" not in source:  # nbgrader would blank the signature too
                raise TrainlabError(
                    f"The solution of `{check.name}` has no ### BEGIN SOLUTION line."
                )
            return _graded(new_code_cell(_with_bans(source, check)), check.name, solution=True)
        known = catalogue.load(self.notebook).mistakes
        faulty = next((m for m in known if (m.exercise, m.name) == (check.name, starts_as)), None)
        if not faulty:
            raise self.fault(f"starts `{check.name}` as `{starts_as}`, which is not its mistake")
        mended = f"### BEGIN SOLUTION\n{SOLUTION_MARKER.sub('', source).rstrip()}\n### END SOLUTION"
        cell = new_code_cell(f"{_with_bans(faulty.source(), check)}\n\n\n{mended}")
        cell.metadata["trainlab"] = {"to_mend": True}
        return _graded(cell, check.name, solution=True)

    def training(self, block: Block) -> Iterator[NotebookNode]:
        check = self.place(block.name)
        is_given = self.is_given(check)
        worth = (
            "not graded" if is_given else wording.points(self.points(check), self.is_bonus(check))
        )
        needs = "uses " + ", ".join(f"`{name}`" for name in check.needs)
        yield _task(check.name, f"Training test: `{check.name}`", [worth, needs], block.cell.source)
        if is_given:
            yield new_code_cell(
                f'check("{check.name}")', id=check.name, metadata={"tags": [SKIP_TAG]}
            )
        else:
            yield self.test(check.name, check, f'"{check.name}"')

    def question(self, block: Block) -> Iterator[NotebookNode]:
        name, title = block.name, f"Question {self.count('Question')}"
        if not (answer := lessons.model_answers(self.notebook).get(name)):
            raise self.fault(f"asks `{name}`, which has no model answer in solutions/answers/")
        if self.fitting.questions is not None and name not in self.fitting.questions:
            yield _task(name, title, ["self-study", "not marked"], block.cell.source)
            yield new_markdown_cell(wording.SELF_STUDY_ANSWER, id=name)
            return
        points = self.fitting.points.get(name, block.points)
        bonus = name in self.fitting.bonus
        yield _task(
            name, title, [wording.points(points, bonus), "written answer"], block.cell.source
        )
        cell = new_markdown_cell(answer)
        if points != block.points:
            cell.metadata["trainlab"] = {"guide_points": block.points}
        yield _graded(cell, name, bonus, solution=True, grade=True, points=points)

    def test(self, grade_id: str, check: Check, argument: str) -> NotebookNode:
        cell, bonus = new_code_cell(f"{HIDDEN_REGION}check({argument})"), self.is_bonus(check)
        return _graded(cell, grade_id, bonus, grade=True, locked=True, points=self.points(check))

    def points(self, check: Check) -> float:
        return self.fitting.points.get(check.name, check.points)

    def is_given(self, check: Check) -> bool:
        """A run that uses only given functions is given too, or a blank notebook would pass it."""
        return check.name in self.fitting.given or set(check.needs) <= set(self.fitting.given)

    def is_bonus(self, check: Check) -> bool:
        """A run that needs a bonus exercise is a bonus too, or full marks would depend on one."""
        return bool({check.name, *check.needs} & set(self.fitting.bonus))

    def numbered(self, cell: NotebookNode) -> NotebookNode:
        headings = re.findall(r"^(?:## |# (?=Recap))(.+)", cell.source, flags=re.MULTILINE)
        if headings and cell.cell_type == "markdown":
            self.section = re.sub(r"[^a-z]+", "-", headings[0].lower()).strip("-")[:40]
        cell.id = f"{self.section}-{self.count(self.section)}"
        return cell

    def place(self, name: str) -> Check:
        if name not in self.unplaced:
            raise self.fault(f"places `{name}` twice, or it has no entry in trainlab/cases or runs")
        return self.unplaced.pop(name)

    def count(self, kind: str) -> int:
        self.counts[kind] += 1
        return self.counts[kind]

    def fault(self, text: str) -> TrainlabError:
        return TrainlabError(f"lessons/{self.notebook}.md {text}.")


def _graded(cell: NotebookNode, grade_id: str, bonus: bool = False, **fields: Any) -> NotebookNode:
    flags = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    cell.id = grade_id
    cell.metadata["nbgrader"] = {"schema_version": 3, "grade_id": grade_id, **flags, **fields}
    if bonus:
        cell.metadata.setdefault("trainlab", {})["bonus"] = True
    return cell


def _task(name: str, title: str, facts: list[str], text: str) -> NotebookNode:
    return new_markdown_cell(wording.introduction(title, facts, text), id=f"{name}-task")


def _with_bans(source: str, exercise: Exercise) -> str:
    """`source` with the banned shortcuts as the last line of its docstring."""
    if not exercise.banned:
        return source
    head, docstring, body = source.split('"""', 2)
    bans = textwrap.indent(
        textwrap.fill(f"Do not call: {', '.join(exercise.banned)}.", 84), " " * 4
    )
    gap = "\n" if "\n" in docstring else "\n\n"
    return f'{head}"""{docstring.rstrip()}{gap}{bans}\n    """{body}'
