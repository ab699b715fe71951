"""An attempt: one file that somebody handed in, with all that its path told about it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from autograder.sheets.csv_files import simplified

CANVAS, MOODLE, BLACKBOARD, BRIGHTSPACE = "canvas", "moodle", "blackboard", "brightspace"

# Why an attempt is held. nameless: its path names nobody. ambiguous: it could name several
# people. stray: it came in the download of another assignment.
Hold = Literal["", "nameless", "ambiguous", "stray"]


@dataclass(frozen=True)
class Sender:
    """Who handed a file in, as its path says."""

    label: str  # the student id that they get, if they are not on record yet
    system: str = ""  # the LMS, if any
    user: str = ""  # the LMS's number or username, or a folder's own name
    name: str = ""  # of a person or a group
    task: str = ""  # Moodle: our name of the assignment. Blackboard: its title. Brightspace: its id

    @property
    def key(self) -> str:
        """What identifies the sender. Moodle numbers its participants anew in each assignment."""
        if self.system == MOODLE:
            return f"{MOODLE}:{simplified(self.name) or self.task}:{self.user}"
        kind = self.system if self.system in (CANVAS, BRIGHTSPACE) else "login"
        return f"{kind}:{(self.user or self.label).casefold()}"

    @property
    def scope(self) -> str:
        """Within a scope, two senders with different keys are different people."""
        return f"{MOODLE}:{self.task}" if self.system == MOODLE else self.system


@dataclass(frozen=True)
class Attempt:
    id: str
    student: str  # "" while it is not known whose it is
    assignment: str | None  # None if the file is unreadable, and nothing says what it was meant for
    sender: Sender
    file: str  # where it was found
    content: str  # a digest of its bytes
    effort: int = 0  # how many answers were worked on
    problem: str = ""  # why it is unreadable
    time: datetime | None = None  # UTC, with no zone, as nbgrader keeps it
    number: int | None = None  # Canvas numbers attachments in the order of their upload
    late: bool = False  # Canvas says so, and gives no time
    stamped: datetime | None = None  # from a timestamp.txt written later. It sets no order
    notes: tuple[str, ...] = ()  # how this file was chosen among those beside it
    hold: Hold = ""
    retired: bool = False  # a file that a course in format 1 had replaced. It ranks lowest

    @property
    def rank(self) -> int:
        """2 if it is worked, 1 if untouched, 0 if unreadable. The highest rank counts."""
        return -1 if self.retired else 0 if self.problem else 2 if self.effort else 1

    @property
    def handed_in(self) -> datetime | None:
        return self.time or self.stamped

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.file).name

    def follows(self, other: "Attempt") -> bool:
        """Whether the files themselves say that this one was handed in after `other`."""
        if self.number and other.number:
            return self.number > other.number
        return bool(self.time and other.time and self.time > other.time)

    def repeats(self, other: "Attempt") -> bool:
        """Whether this is the same person's `other`, seen again."""
        return (
            (self.assignment, self.content) == (other.assignment, other.content)
            and not self.follows(other)
            and not other.follows(self)
        )

    def is_called(self, word: str) -> bool:
        """Whether an instructor could mean this attempt by `word`."""
        path = f"/{self.file}".casefold()
        names = self.id, str(self.number or ""), PurePosixPath(path).stem
        return word.casefold() in names or path.endswith("/" + word.casefold().lstrip("/"))
