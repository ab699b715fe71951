"""The arguments and options that several sub-commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from trainlab import paths

if TYPE_CHECKING:
    from autograder.course.folder import Course

Notebooks = Annotated[
    list[str] | None, Argument(help="Such as 01 or 01_preprocessing. Default: all.")
]
Assignments = Annotated[list[str] | None, Option(help="Only this assignment; may be repeated.")]
CourseFolder = Annotated[Path, Option(help="The course folder.")]
EditedCourse = Annotated[
    Path | None, Option(help="Follow this course folder. Default: this one, if it is one.")
]
Unconfined = Annotated[
    bool, Option("--unconfined", help="Run students' code with your own rights, in no sandbox.")
]


def course_at(root: Path) -> "Course":
    """The course, with any edit to its course.toml applied."""
    from autograder.course.folder import Course
    from autograder.course.refitting import refit

    refit(root)
    return Course(root)


def course_if_any(given: Path | None) -> "Course | None":
    """The course that `--course` names, or else the one that the command is run in."""
    return course_at(given or Path()) if given or paths.SECRET_PACKS.is_dir() else None
