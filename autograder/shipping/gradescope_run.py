"""What runs inside Gradescope, in /autograder: `build` once, and `grade` for each submission."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.course.folder import Course
from autograder.intake import files
from autograder.intake.submissions import Intake
from autograder.record import counting
from autograder.record.people import People
from autograder.sandbox import policy
from autograder.sandbox.launching import Sandbox
from trainlab.checking import packs
from trainlab.checking.verdict import Verdict
from trainlab.errors import GraderFault, TrainlabError
from trainlab.files import write_atomically
from trainlab.notebook import reading
from trainlab.notebook.cells import is_bonus, is_test
from trainlab.notebook.rebuilding import Rebuilt, rebuild
from trainlab.running.driving import drive
from trainlab.running.limits import Limits
from trainlab.running.steps import Step, steps, test_name

COURSE, RUNTIME, RESULTS = Path("source/course"), Path("runtime"), Path("results/results.json")
UPLOAD = Path("../tmp/autograder.zip")  # where a Dockerfile usually leaves a copy of the zip
NOBODY = 65534
NOT_REACHED = (
    "Not graded: the autograder ran out of time or memory before it finished this test. "
    "Look for slow code above it, or ask your instructor."
)


@dataclass
class Report:
    """Gradescope's results. They list each test from the start, so can be saved at any time."""

    remarks: list[str] = field(default_factory=list)
    tests: dict[str, dict[str, Any]] = field(default_factory=dict)

    def expect(self, prefix: str, work: Rebuilt, program: list[Step]) -> None:
        bonus = {test_name(c) for c in work.master.cells if is_test(c) and is_bonus(c)}
        for step in (step for step in program if step.kind == "test"):
            self.tests[prefix + step.name] = {
                "name": prefix + step.name + " (bonus)" * (step.name in bonus),
                "score": 0,
                "max_score": 0 if step.name in bonus else step.points,
                "status": "failed",
                "output": NOT_REACHED,
                "output_format": "text",
                "visibility": "visible",
            }

    def enter(self, prefix: str, verdict: Verdict) -> None:
        status = "passed" if verdict.passed else "failed"
        self.tests[prefix + verdict.name].update(
            score=verdict.score, status=status, output=verdict.text()
        )

    def save(self) -> None:
        tests, output = list(self.tests.values()), "\n".join(self.remarks)
        score = sum(test["score"] for test in tests)
        results = {"score": score, "tests": tests, "output": output, "output_format": "text"}
        write_atomically(RESULTS, json.dumps(results, indent=1))


def grade(
    course: Course, submission: Path, sandbox: Sandbox, keep: Callable[[Report], None]
) -> Report:
    """`keep` gets the report before any code runs, and again after each test."""
    report, programs = Report(), []
    for work in _handed_in(course, submission, report.remarks):
        assignment = course.assignments[work.master.name]
        prefix = f"{work.master.name}: " * (len(course.assignments) > 1)
        programs.append((prefix, assignment, program := steps(work, assignment.full_tests)))
        report.expect(prefix, work, program)
    keep(report)

    for prefix, assignment, program in programs:

        def tell(verdict: Verdict, prefix: str = prefix) -> None:
            report.enter(prefix, verdict)
            keep(report)

        lesson, secret = assignment.master.lesson, assignment.secret
        expected = (packs.public(lesson), packs.decode(secret)) if secret else ({}, {})
        for verdict in drive(lesson, program, *expected, sandbox.launch, Limits(), tell).values():
            tell(verdict)
    return report


def _handed_in(course: Course, submission: Path, remarks: list[str]) -> list[Rebuilt]:
    """The copy of each assignment that counts. What they should know goes to `remarks`."""
    masters = {name: assignment.master for name, assignment in course.assignments.items()}
    intake, works = Intake.of(masters, People(), [], None, remarks.append), []
    with ExitStack() as stack:
        download = files.download(submission, stack, "utf-8")
        found = intake.submissions(download, list(masters), "student")
        for name in dict.fromkeys(each.attempt.assignment for each in found):
            copies = [each for each in found if each.attempt.assignment == name]
            attempt = counting.latest([each.attempt for each in copies])
            if attempt.problem:
                remarks.append(f"Not graded. {attempt.problem}")
                continue
            file = next(each.file for each in copies if each.attempt is attempt)
            works.append(rebuild(reading.parse(file.read())["cells"], masters[name or ""]))
            remarks += [*attempt.notes, *works[-1].repairs]
    if not found:
        remarks.append("Not graded. The submission holds no notebook.")
    return works


def build(course: Course, sandbox: Sandbox) -> None:
    """Make the secret packs, and grade a solved notebook, so that a broken image fails now."""
    for assignment in course.assignments.values():
        assignment.load_secret()
    name = next(iter(course.assignments))
    report = grade(course, course.notebook_file("source", name), sandbox, lambda report: None)
    failed = [test["output"] for test in report.tests.values() if test["status"] != "passed"]
    if failed or not report.tests:
        reasons = "\n".join(failed or report.remarks)
        raise GraderFault(f"The solved {name} does not get full marks here.\n{reasons}")
    print(f"The solved {name} passes all {len(report.tests)} tests.")


def sandbox_here(confined: bool) -> Sandbox:
    """Gradescope runs us as root, on a kernel that may have neither Landlock nor seccomp."""
    RESULTS.parent.mkdir(exist_ok=True)
    hidden = [path for path in [*Path().iterdir(), UPLOAD] if path != RUNTIME]
    user = NOBODY if confined and os.geteuid() == 0 else None
    for path in policy.closed(hidden) if user else ():
        path.chmod(path.stat().st_mode & 0o700)
    return Sandbox(tuple(str(path.resolve()) for path in hidden), confined, user)


def main(task: str, mode: str) -> None:
    try:
        course, sandbox = Course(COURSE), sandbox_here(mode != "unconfined")
        if task == "build":
            build(course, sandbox)
        else:
            grade(course, Path("submission"), sandbox, Report.save)
    except Exception as error:
        # With no results, Gradescope shows a failed autograder, and not a low score.
        RESULTS.unlink(missing_ok=True)
        if isinstance(error, TrainlabError):
            sys.exit(str(error))
        raise


if __name__ == "__main__":
    main(*sys.argv[1:])
