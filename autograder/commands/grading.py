"""Commands that keep the record: people, attempts and grades."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option, Typer

from autograder.commands.arguments import Assignments, CourseFolder, Unconfined, course_at
from trainlab.paths import SECRET_PACKS
from trainlab.running.limits import Limits

app = Typer()


@app.command()
def grade(
    paths: Annotated[
        list[Path] | None,
        Argument(help="Notebooks, folders or LMS zips. Default: the course's submitted/."),
    ] = None,
    course: Annotated[
        Path | None, Option(help="Keep the grades in this course. Without it nothing is stored.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print only a JSON list of results.")] = False,
    jobs: Annotated[
        int | None, Option(min=1, help="Notebooks at once. Default: as many as fit.")
    ] = None,
    scheduler: Annotated[str | None, Option(help="Grade on this Dask cluster.")] = None,
    force: Annotated[bool, Option("--force", help="Also regrade what has not changed.")] = False,
    seconds: Annotated[float, Option(min=0.1, help="Limit on a cell or check.")] = Limits.seconds,
    memory: Annotated[int, Option(min=512, help="Limit on a notebook, in MB.")] = Limits.memory_mb,
    disk: Annotated[int, Option(min=1, help="Limit on its files, in MB.")] = Limits.disk_mb,
    unconfined: Unconfined = False,
    student: Annotated[str | None, Option(help="Take all the files as this student's.")] = None,
    notebook: Annotated[
        list[str] | None, Option(help="The download's assignment. Default: that of most files.")
    ] = None,
    encoding: Annotated[str, Option(help="The encoding of a zip's file names.")] = "utf-8",
) -> None:
    """Repair, run and judge submissions."""
    from autograder.commands.console import grade_aloud
    from autograder.grading.options import Options

    options = Options(
        limits=Limits(seconds, memory, disk),
        confined=not unconfined,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        student=student,
        record=bool(course or not paths),
        assignments=tuple(notebook or ()),
        encoding=encoding,
    )
    # Inside a course folder, a run that stores nothing still follows course.toml.
    folder = course or (Path() if not paths or SECRET_PACKS.is_dir() else None)
    raise Exit(not grade_aloud(paths or [], folder, options, json))


@app.command()
def roster(
    file: Annotated[Path, Argument(help="A CSV with an id column, or your LMS's grade sheet.")],
    course: CourseFolder = Path(),
    notebook: Annotated[str | None, Option(help="Use its groups for this assignment only.")] = None,
) -> None:
    """Add a class list, which joins each student's ids and shows who is absent."""
    from autograder.course.roster import enrol
    from autograder.record.exceptions import assignment_called
    from autograder.record.notices import counted

    opened = course_at(course)
    assignment = assignment_called(notebook, opened.lessons) if notebook else ""
    print(f"Enrolled {counted(enrol(opened, file, assignment), 'student')}.")


@app.command()
def attempts(
    student: Annotated[str | None, Argument(help="Default: the files that are held.")] = None,
    course: CourseFolder = Path(),
) -> None:
    """List a student's attempts, and which of them count."""
    from autograder.record.notices import printable
    from autograder.reporting.history import history

    print(*map(printable, history(course_at(course), student)), sep="\n")


@app.command()
def export(
    course: CourseFolder = Path(),
    final: Annotated[bool, Option("--final", help="One weighted grade for each student.")] = False,
    sheet: Annotated[
        Path | None, Option(help="The sheet that your LMS exported, to fill in.")
    ] = None,
    notebook: Assignments = None,
    column: Annotated[
        list[str] | None, Option(help="Part of the title of the column, for each --notebook.")
    ] = None,
    to: Annotated[
        Path | None, Option(help="Default: grades.csv, final.csv or SHEET-filled.csv in results/.")
    ] = None,
    partial: Annotated[bool, Option("--partial", help="Count unmarked answers as 0.")] = False,
) -> None:
    """Write the grades as a plain CSV, or into the sheet that your LMS exported."""
    from autograder.course.folder import RESULTS
    from autograder.course.standings import term
    from autograder.record.exceptions import assignment_called
    from autograder.record.notices import printable
    from autograder.reporting import lms_sheet, tables

    if final and sheet:
        raise BadParameter(
            "it writes a table of its own, so leave out --sheet.", None, None, "--final"
        )
    opened = course_at(course)
    names = [assignment_called(word, opened.lessons) for word in notebook or ()]
    stem = f"{sheet.stem}-filled" if sheet else "final" if final else "grades"
    found, target = term(opened), to or course / RESULTS / f"{stem}.csv"
    if sheet:
        said = lms_sheet.filled(found, opened.lessons, sheet, target, names, column or (), partial)
    elif final:
        said = tables.final(opened, found.standings, names or [*opened.lessons], target, partial)
    else:
        chosen = [each for each in found.standings if not names or each.notebook in names]
        said = tables.plain(chosen, target, partial)
    print(*map(printable, [*said, *map(str, found.held)]), sep="\n")


@app.command()
def demo(
    folder: Annotated[Path, Argument(help="The course folder to make.")] = Path("demo"),
    students: Annotated[int, Option(min=1, help="The size of the class.")] = 30,
    plan: Annotated[str | None, Option(help="Make weekly downloads for this plan.")] = None,
) -> None:
    """Make a course with a synthetic class, ready to grade."""
    from autograder.synthetic.demo import make_demo

    print(make_demo(folder, students, plan))
