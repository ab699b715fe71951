"""The command that shares out written answers, and takes the marks back."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from autograder.commands.arguments import Assignments, CourseFolder, course_at
from trainlab.errors import TrainlabError

app = Typer()


@app.command()
def marking(
    files: Annotated[list[Path] | None, Argument(help="With --read: files of marks.")] = None,
    read: Annotated[bool, Option("--read", help="Take the files into the gradebook.")] = False,
    split: Annotated[int, Option(min=1, help="How many markers share the answers.")] = 1,
    notebook: Assignments = None,
    marked: Annotated[bool, Option("--marked", help="Also show marked answers.")] = False,
    overrule: Annotated[bool, Option("--overrule", help="Let the files win a conflict.")] = False,
    course: CourseFolder = Path(),
) -> None:
    """Write pages for marking written answers, or read the marks that they give."""
    from autograder.marking import collecting, sharing
    from autograder.record.exceptions import assignment_called
    from autograder.record.notices import counted, printable

    if read != bool(files):
        raise TrainlabError("To take in marks, run: autograder marking --read FILE...")
    opened = course_at(course)
    if files:
        outcome = collecting.collect(opened, files, overrule)
        counts = f"{counted(outcome.entered, 'mark')} entered, {outcome.unchanged} there already"
        print(
            *map(printable, outcome.problems),
            f"{counts}, {len(outcome.problems)} left out.",
            sep="\n",
        )
        raise Exit(bool(outcome.problems))
    chosen = [assignment_called(word, opened.lessons) for word in notebook or opened.lessons]
    print(*sharing.share_out(opened, split, chosen, marked), sep="\n")
