"""When an attempt was handed in, and how late that was."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.record import counting
from autograder.record.allocation import Work
from autograder.record.attempts import Attempt


@dataclass(frozen=True)
class Deadline:
    work: Work
    due: datetime | None  # for the class
    extension: timedelta | None = None  # granted through nbgrader. One in exceptions.csv wins

    def handed_in(self, attempt: Attempt) -> datetime | None:
        """The instructor's `handed in` is the time of the attempt that would count."""
        work = self.work
        if work.handed_in and attempt is (work.pinned or counting.latest(work.attempts)):
            return work.handed_in
        return attempt.handed_in

    @property
    def extended_to(self) -> datetime | None:
        """The time in exceptions.csv, unless it is no later than the class's."""
        time = self.work.extension
        return None if time and self.due and time <= self.due else time

    def seconds_late(self, attempt: Attempt) -> float:
        due = self.extended_to or (self.due and self.due + (self.extension or timedelta()))
        if due and (time := self.handed_in(attempt)):
            return max(0.0, (time - due).total_seconds())
        # Canvas says that work was late, but not by how much.
        return float(attempt.late and not (self.extended_to or self.extension))
