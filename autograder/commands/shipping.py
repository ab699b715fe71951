"""Commands that package the course for other machines."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from autograder.commands.arguments import EditedCourse, Unconfined, course_if_any

app = Typer()


@app.command()
def bundle(
    to: Annotated[Path, Option(help="The zip to write.")] = Path("trainlab-kit.zip"),
    course: EditedCourse = None,
) -> None:
    """Write the students' kit: the library, data and notebooks, and no solutions."""
    from autograder.shipping import bundle

    bundle.bundle(to, course_if_any(course))
    print(f"Wrote {to}. Give it to students with the student guide, which says how to install it.")


@app.command()
def gradescope(
    assignments: Annotated[
        list[str] | None, Argument(help="Such as week2, or a lesson's number. Default: all.")
    ] = None,
    to: Annotated[Path, Option(help="The zip to write.")] = Path("gradescope.zip"),
    course: EditedCourse = None,
    minutes: Annotated[
        int, Option(min=2, help="The timeout that you set on Gradescope. Grading ends before it.")
    ] = 10,
    unconfined: Unconfined = False,
) -> None:
    """Write a Gradescope autograder. It holds the solutions: keep it private."""
    from autograder.shipping import gradescope

    opened = course_if_any(course)
    points = gradescope.gradescope(to, assignments or [], opened, not unconfined, minutes)
    print(
        f"Wrote {to}. On Gradescope, give the autograder {points:g} points, "
        f"2 GB of memory or more, and {minutes} minutes."
    )
