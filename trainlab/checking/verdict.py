"""The result of one check, and how it reads as plain text."""

import textwrap
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self


class Reason(StrEnum):
    """Why a verdict is what it is. Code reads this, and never a verdict's words."""

    PASSED = "passed"
    WRONG = "wrong"
    # With any of the others, there was nothing to judge.
    NOT_WRITTEN = "not-written"
    STUB_LEFT = "stub-left"
    NOT_DEFINED = "not-defined"
    CELL_FAILED = "cell-failed"
    NEEDS_OTHERS = "needs-others"
    STOPPED = "stopped"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Line:
    """One claim about an answer, shown with a tick or a cross."""

    claim: str
    passed: bool
    detail: str = ""
    measured: tuple[float, float, float] | None = None  # a statistic, and its two bounds
    folded: bool = False  # it failed, but an earlier failure may be the only cause


@dataclass(frozen=True)
class Obstacle:
    """What kept a check from judging an answer at all."""

    reason: Reason
    why: str


@dataclass(frozen=True)
class Verdict:
    name: str
    score: float
    max_score: float
    lines: tuple[Line, ...] = ()
    obstacle: Obstacle | None = None
    mistake: str | None = None  # a known mistake or a broken promise, if the answer is just like it
    hint: str = ""
    example: str = ""  # a failing call with its results; never from a secret pack
    device: str = "cpu"
    note: str = ""
    undefined: frozenset[str] = frozenset()  # the names that the student's code did not find
    provisional: bool = False  # its secret cases have not run: keep its score out of any total

    @property
    def passed(self) -> bool:
        return not self.obstacle and all(line.passed for line in self.lines)

    @property
    def reason(self) -> Reason:
        if self.obstacle:
            return self.obstacle.reason
        return Reason.PASSED if self.passed else Reason.WRONG

    @property
    def headline(self) -> str:
        if self.obstacle:
            return f"{self.name}: {self.obstacle.why}"
        if self.provisional:
            return f"{self.name}: provisional, since only grading will tell whether it is right"
        count = sum(line.passed for line in self.lines)
        return f"{self.name}: {count} of {len(self.lines)} checks pass"

    @property
    def folded(self) -> str:
        """The one sentence that stands for all the folded lines."""
        count = sum(line.folded for line in self.lines)
        checks = "1 more check fails" if count == 1 else f"{count} more checks fail"
        return f"{checks}, perhaps for the same reason" if count else ""

    @property
    def hint_title(self) -> str:
        """Two slips can give the same results, so even a name is only likely."""
        return "Likely cause" if self.mistake else "Clue"

    def worth(self, points: float) -> Self:
        """The same verdict on a check that a course has given other points."""
        share = self.score / self.max_score if self.max_score else float(self.passed)
        return replace(self, score=share * points, max_score=points)

    def text(self) -> str:
        body = [
            f"{'✓' if line.passed else '✗'} {line.claim}"
            + (f": {line.detail}".replace("\n", "\n    ") if line.detail else "")
            for line in self.lines
            if not line.folded
        ]
        hint = self.hint and f"{self.hint_title}: {self.hint}"
        body += filter(None, [self.folded and f"… {self.folded}", hint, self.example, self.note])
        return "\n".join([self.headline, *(textwrap.indent(part, "  ") for part in body)])


def blocked(name: str, points: float, reason: Reason, why: str = "not written yet") -> Verdict:
    """The verdict when there is nothing to judge."""
    return Verdict(name, 0.0, points, obstacle=Obstacle(reason, why))
