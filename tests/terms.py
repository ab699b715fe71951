"""Running a term's commands in this process, without running any notebook."""

import csv
import io
import itertools
import json
from contextlib import redirect_stderr, redirect_stdout
from functools import cache

import nbformat
from bs4 import BeautifulSoup
from typer.main import get_command

from autograder.authoring import releasing
from autograder.cli import app
from autograder.course.folder import Course
from autograder.course.grading_run import grade
from autograder.course.refitting import refit
from autograder.course.standings import term
from autograder.gradebook import marks
from autograder.grading.options import Options
from autograder.record.results import PASSED, WRONG, Outcome
from tests.support import CONFINED, ESSAY, FIRST, as_bytes, cell, question, save, solved, zipped

FILE = f"{FIRST}.ipynb"
WRONG_ANSWER = "  # wrong"
# The exercises that are wrong in a copy of the first notebook that earns this many of 7 points.
FAULTS = {7: [], 6: ["accuracy"], 5: ["numerical_gradient"], 4: ["accuracy", "numerical_gradient"]}


@cache
def earning(points, written=ESSAY, draft=0):
    notebook = solved(written=written)
    for name in FAULTS[points]:
        cell(notebook, name)["source"] = f"def {name}(*arguments): return None{WRONG_ANSWER}"
    notebook["metadata"]["draft"] = draft
    return as_bytes(notebook)


def judged_by_text(job):
    """Stands in for `jobs.run`. A test passes unless its exercise is wrong or not written."""
    failed = {
        step.name
        for step in job.steps
        if step.kind == "answer" and (WRONG_ANSWER in step.source or "NotImpl" in step.source)
    }
    failed |= {"train_with_your_step"} if "sgd_step" in failed else set()
    return {
        step.name: Outcome(0.0, step.points, WRONG)
        if step.name in failed
        else Outcome(step.points, step.points, PASSED)
        for step in job.steps
        if step.kind == "test"
    }


def _remembered(step):
    """Every command makes the masters anew, which would be most of these tests' time."""
    made = {}

    def remembering(notebook, config=None):
        if (key := json.dumps(notebook)) not in made:
            made[key] = json.dumps(step(notebook, config))
        return nbformat.from_dict(json.loads(made[key]))

    return remembering


blanked, hidden = _remembered(releasing.blanked), _remembered(releasing.hidden)


def words(html):
    return " ".join(BeautifulSoup(html, "html.parser").get_text(" ").split())


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Term:
    def __init__(self, root):
        self.root, self.said, self._numbers = root, [], itertools.count()

    def download(self, files, form="zip"):
        path = self.root.parent / f"download{next(self._numbers)}"
        if form == "zip":
            return zipped(path.with_suffix(".zip"), files)
        for name, content in files.items():
            save(path / name, content)
        return path

    def grade(self, *downloads, **options):
        """Each download is a path, or the files of a zip. Returns the results."""
        paths = [self.download(each) if isinstance(each, dict) else each for each in downloads]
        refit(self.root)
        chosen, self.said = Options(confined=CONFINED, **options), []
        return list(grade(paths, Course(self.root), chosen, say=self.said.append))

    def run(self, *command):
        """What an `autograder` command prints."""
        printed = io.StringIO()
        arguments = [*map(str, command), "--course", str(self.root)]
        with redirect_stdout(printed), redirect_stderr(printed):
            self.status = get_command(app).main(arguments, standalone_mode=False) or 0
        return printed.getvalue()

    def standings(self, name=FIRST):
        return {s.person.id: s for s in term(Course(self.root)).standings if s.notebook == name}

    def totals(self, name=FIRST):
        """Each person's points so far, or else their status."""
        found = self.standings(name).items()
        return {student: s.total if s.is_markable else s.status for student, s in found}

    def mark(self, student, points, comment=None, name=FIRST):
        with Course(self.root).gradebook() as gradebook:
            marks.enter(gradebook, student, name, question(), points, comment)
            gradebook.db.commit()

    def roster(self, text, *options):
        return self.run("roster", save(self.root.parent / "roster.csv", text.encode()), *options)

    def exceptions(self, *rows):
        text = "\n".join(["student,assignment,kind,value,reason", *rows])
        (self.root / "exceptions.csv").write_text(text, encoding="utf-8")

    def plan(self, top="", first="", second=None):
        """Write course.toml, with settings for the whole course and for each assignment."""
        text = f'{top}\n[[assignment]]\nnotebook = "00"\n{first}\n'
        text += "" if second is None else f'[[assignment]]\nnotebook = "01"\n{second}\n'
        (self.root / "course.toml").write_text(text)

    def zero_for_late_work(self, due="2027-02-01 00:00:00 UTC"):
        config = self.root / "nbgrader_config.py"
        config.write_text(config.read_text().replace('method = "none"', 'method = "zero"'))
        with Course(self.root).gradebook() as gradebook:
            gradebook.update_or_create_assignment(FIRST, duedate=due)

    def fill(self, sheet, *options):
        """The rows of an LMS's sheet once it is filled in, and what `export` printed."""
        content = sheet.encode() if isinstance(sheet, str) else sheet
        source, target = save(self.root.parent / "in.csv", content), self.root.parent / "out.csv"
        said = self.run("export", "--sheet", source, "--to", target, *options)
        return table(target), said

    def feedback(self, name=FIRST):
        self.run("feedback")
        pages = self.root.glob(f"feedback/*/{name}/{name}.html")
        return {page.parent.parent.name: words(page.read_text()) for page in pages}

    def report(self):
        self.run("report")
        return words((self.root / "results" / "report.html").read_text())

    def export(self, *options):
        self.run("export", "--to", self.root.parent / "grades.csv", *options)
        return table(self.root.parent / "grades.csv")
