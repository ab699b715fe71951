"""Grading one notebook: its cells run in the student's process, and are judged in this one."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

from trainlab import gpu_redirect
from trainlab.checking import failures, registry
from trainlab.checking.assessing import assess
from trainlab.checking.judging import judge
from trainlab.checking.packs import Pack, Packs
from trainlab.checking.records import Observation
from trainlab.checking.spec import Check, Exercise
from trainlab.checking.verdict import Line, Reason, Verdict, blocked
from trainlab.errors import GraderFault
from trainlab.notebook.reading_tests import UNREADABLE_CHECK
from trainlab.running.answering import Answers
from trainlab.running.kernel import Kernel, Message
from trainlab.running.launching import Launch
from trainlab.running.limits import START_SECONDS, TRAINING_TIME_FACTOR, Limits
from trainlab.running.process import Stopped
from trainlab.running.steps import Step


def drive(
    lesson: str,
    steps: Sequence[Step],
    public: Packs,
    secret: Packs | None,
    launch: Launch,
    limits: Limits,
    tell: Callable[[Verdict], object] = lambda verdict: None,
) -> dict[str, Verdict]:
    """The verdict on each test among `steps`, by name.

    `tell` hears each as it is reached. A later one on the same test takes its place.
    """
    for step in steps:
        if step.fault:
            raise GraderFault(f"The test `{step.name}` {step.fault}.")
    with closing(Kernel(launch, limits)) as kernel:
        return _Driver(lesson, steps, public, secret, kernel, tell).drive()


class _Driver:
    def __init__(
        self,
        lesson: str,
        steps: Sequence[Step],
        public: Packs,
        secret: Packs | None,
        kernel: Kernel,
        tell: Callable[[Verdict], object],
    ) -> None:
        self.lesson, self.steps, self.kernel = lesson, steps, kernel
        self.public, self.secret, self.tell = public, secret, tell
        self.checks = registry.checks(lesson)
        self.given = {step.name for step in steps if step.kind == "given"}
        self.answers = Answers(kernel, self.checks, steps)
        self.assessed: dict[str, Verdict] = {}

    def drive(self) -> dict[str, Verdict]:
        tests = [step for step in self.steps if step.kind == "test"]
        end = max((i + 1 for i, step in enumerate(self.steps) if step.kind == "test"), default=0)
        # The set-up cell also goes first, while a failure can only be the grader's own.
        set_up = [step for step in self.steps if step.kind == "given"][:1]
        for step in set_up:
            if error := self.run_given(step.source, START_SECONDS)[0]:
                raise GraderFault(f"The set-up cell failed: {error}")
        verdicts = self.run(self.steps[list(self.steps[:1]) == set_up : end])

        # Students run cells in any order, so an import or a helper may stand below its use.
        if lacking := [test for test in tests if verdicts[test.name].undefined]:
            self.run(self.steps[end:])
            for test in lacking:
                for name in self.functions_of(test):
                    self.answers.supply(name, verdicts[test.name].undefined)
            waiting = [t for t in tests if verdicts[t.name].reason is Reason.NEEDS_OTHERS]
            again = [test for test in tests if test in lacking or test in waiting]
            for name in [name for test in again for name in test.checks]:
                self.assessed.pop(name, None)
            verdicts |= self.run(again)
        return {test.name: self.with_notes(test, verdicts[test.name]) for test in tests}

    def run(self, steps: Sequence[Step]) -> dict[str, Verdict]:
        verdicts = {}
        for step in steps:
            if step.kind == "test":
                verdicts[step.name] = self.test(step)
                self.tell(self.with_notes(step, verdicts[step.name]))
            else:
                self.answers.run(step)
        return verdicts

    def functions_of(self, test: Step) -> list[str]:
        """Those that a test uses. An instructor's own code may use any."""
        needs = [name for check in test.checks for name in self.checks[check].needs]
        return needs or [step.name for step in self.steps if step.kind == "answer"]

    def with_notes(self, test: Step, verdict: Verdict) -> Verdict:
        if verdict.reason is Reason.NOT_WRITTEN:
            return verdict
        notes = [verdict.note, *(note for name in test.checks for note in self.answers.notes(name))]
        return replace(verdict, note="\n".join(filter(None, notes)))

    def test(self, step: Step) -> Verdict:
        """A cell's checks, and then any code that an instructor has put in it."""
        verdicts = [self.assess(name) for name in step.checks]
        if step.source and all(verdict.passed for verdict in verdicts):
            verdicts.append(self.plain_test(step))
        verdicts = [verdict.worth(step.points) for verdict in verdicts]
        worst = min(verdicts, key=lambda verdict: (verdict.passed, verdict.score))
        return replace(worst, name=step.name)

    def plain_test(self, step: Step) -> Verdict:
        error, reply = self.run_given(step.source, self.kernel.limits.seconds)
        if error and error.unwritten:
            return blocked(step.name, step.points, Reason.NOT_WRITTEN)
        if not error and reply["checks_made"] > len(step.checks):
            raise GraderFault(f"The test `{step.name}` {UNREADABLE_CHECK}.")
        # As in nbgrader, a cell's value is partial credit. Here a false value earns nothing.
        credit = 0.0 if error else reply["credit"]
        passed = credit is None or (credit > 0 and credit >= step.points)
        score = step.points if passed else credit if credit > 0 else 0.0
        detail = "" if passed or score else "its last line is false, or zero"
        if error:  # the text of a hidden assertion may hold its expected value
            detail = error.kind if step.hidden and error.kind else str(error)
        line = Line("passes the instructor's test", passed, detail)
        undefined = frozenset([error.undefined] if error and error.undefined else [])
        return Verdict(step.name, score, step.points, (line,), undefined=undefined)

    def run_given(self, source: str, seconds: float) -> tuple[failures.Error | None, Message]:
        try:
            reply = self.kernel.change({"do": "run_given", "source": source}, seconds)
        except Stopped as stop:
            return failures.Error("", str(stop)), {}
        has_credit = isinstance(reply.get("credit", "none"), float | None)
        if has_credit and isinstance(reply.get("checks_made"), int):
            return None, reply
        return failures.received(reply.get("error")), {}

    def assess(self, name: str) -> Verdict:
        if name not in self.checks:
            raise GraderFault(
                f"{self.lesson} tests `{name}`, which this Trainlab does not have: "
                "mend the test, or run `autograder init` on the course again."
            )
        if name not in self.assessed:
            check = self.checks[name]
            if isinstance(check, Exercise) and name not in self.answers.defined:
                self.answers.pin(name)
            verdict = assess(check, self.public, self.secret, self.attempt, self.has_passed)
            if not verdict.passed and name in self.answers.outdated:
                self.answers.pin(name)  # the cell that changed its helper may have mended it
                verdict = assess(check, self.public, self.secret, self.attempt, self.has_passed)
            self.assessed[name] = verdict
        return self.assessed[name]

    def has_passed(self, name: str) -> bool:
        return name in self.given or self.assess(name).passed

    def attempt(self, check: Check, pack: Pack, device: str | None) -> Verdict:
        def failed(reason: Reason, why: str) -> Verdict:
            verdict = blocked(check.name, check.points, reason, why)
            return replace(verdict, device=device or self.kernel.device)

        is_exercise = isinstance(check, Exercise)
        if is_exercise and check.name not in self.answers.defined:
            if not (errors := self.answers.problems[check.name]):
                return failed(Reason.NOT_DEFINED, "no cell defines a function of this name")
            verdict = failed(
                Reason.CELL_FAILED, "its cell failed. " + "\n".join(map(str, errors[:3]))
            )
            return replace(verdict, undefined=frozenset(e.undefined for e in errors if e.undefined))
        seconds = self.kernel.limits.seconds * (1 if is_exercise else TRAINING_TIME_FACTOR)
        request = {"notebook": self.lesson, "name": check.name, "request": pack.request(device)}
        try:
            reply = self.kernel.ask({"do": "observe", **request}, seconds)
        except Stopped as stop:
            return failed(Reason.STOPPED, str(stop))
        if reply.get("redirected"):
            self.answers.note(check.name, gpu_redirect.NOTE)
        try:
            return judge(check, pack, Observation.from_data(reply))
        except Exception:  # an observation that the student's code tampered with
            return failed(Reason.UNREADABLE, "its results could not be read")
