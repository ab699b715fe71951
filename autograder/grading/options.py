"""The choices of one grading run."""

from dataclasses import dataclass, field

from trainlab.running.limits import Limits


@dataclass(frozen=True)
class Options:
    limits: Limits = field(default_factory=Limits)
    confined: bool = True
    jobs: int | None = None
    scheduler: str | None = None
    force: bool = False
    student: str | None = None  # the student who handed in all the files
    record: bool = True  # whether a course keeps the results
    assignments: tuple[str, ...] = ()  # what the download is for, if its files do not say
    encoding: str = "utf-8"  # of the names in a zip that does not state it
