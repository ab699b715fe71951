"""Commands that write pages for markers, students and the instructor."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer, launch

from autograder.commands.arguments import Assignments, CourseFolder, course_at
from trainlab.files import write_atomically

app = Typer()


@app.command()
def feedback(
    course: CourseFolder = Path(),
    upload: Annotated[
        bool, Option("--upload", help="Also zip them for Canvas's or Moodle's bulk upload.")
    ] = False,
    notebook: Assignments = None,
) -> None:
    """Write a feedback page for each student and notebook."""
    from autograder.course import records
    from autograder.course.standings import term_of
    from autograder.record.exceptions import assignment_called
    from autograder.record.notices import counted, printable
    from autograder.reporting.feedback import Feedback
    from autograder.reporting.upload import write_uploads

    opened = course_at(course)
    names = [assignment_called(word, opened.lessons) for word in notebook or ()]
    with records.opened(opened) as record:
        term = term_of(record)
        pages = Feedback(opened, term.standings)
        said = list(write_uploads(record, term, pages, names)) if upload else []
        count = len(pages.write_all(names))
    written = f"Wrote {counted(count, 'page')} in {opened.folder('feedback')}."
    print(*map(printable, [written, *said]), sep="\n")


@app.command()
def report(
    course: CourseFolder = Path(),
    to: Annotated[Path | None, Option(help="Default: results/report.html in the course.")] = None,
    show: Annotated[bool, Option("--open", help="Open it in a browser.")] = False,
) -> None:
    """Write one page on the whole class."""
    from autograder.course.folder import RESULTS
    from autograder.reporting.report import class_report

    target = to or course / RESULTS / "report.html"
    write_atomically(target, class_report(course_at(course)))
    print(f"Wrote {target}")
    if show:
        launch(target.resolve().as_uri())
