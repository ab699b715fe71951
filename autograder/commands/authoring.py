"""Commands that make lessons and course folders."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from autograder.commands.arguments import EditedCourse, Notebooks, course_if_any
from autograder.plan.reading import PLAN_FILE
from trainlab import paths
from trainlab.errors import TrainlabError

app = Typer()


@app.command()
def init(
    folder: Annotated[Path | None, Argument(help="The course folder. Default: this one.")] = None,
    notebooks: Notebooks = None,
    course_id: Annotated[str, Option(help="The course's name in the exchange.")] = "trainlab",
    exchange: Annotated[Path | None, Option(help="Default: FOLDER/exchange.")] = None,
    plan: Annotated[str | None, Option(help="Start from six-weeks or twelve-weeks.")] = None,
) -> None:
    """Make an nbgrader course, or bring one up to date without losing anything."""
    from autograder.authoring import lessons
    from autograder.course.creating import initialise

    is_course = Path(PLAN_FILE).exists() or paths.SECRET_PACKS.is_dir()
    if not folder and not is_course and any(Path().iterdir()):
        raise TrainlabError("Name a folder for the course, as in: autograder init ../my-course")
    names = lessons.names(notebooks) if notebooks else []
    print(*initialise(folder or Path(), names, course_id, exchange, plan), sep="\n")


@app.command()
def outline(notebooks: Notebooks = None) -> None:
    """List the Parts, exercises and questions that course.toml can name."""
    from autograder.authoring import lessons, listing

    for name in lessons.names(notebooks):
        print(*listing.contents(name), sep="\n")


@app.command()
def new(name: Annotated[str, Argument(help="Such as attention, or 20_attention.")]) -> None:
    """Start a notebook of your own, with one exercise that already works."""
    from autograder.authoring import building, new_lesson

    notebook, files = new_lesson.start(name)
    for path in [*files, *building.build(notebook)]:
        print(f"Wrote {path}")
    print(f"Edit the first four, then run `autograder build {notebook}`.")
    print(f"To set it in a course, run `autograder init COURSE {notebook}`.")


@app.command()
def build(
    notebooks: Notebooks = None,
    check: Annotated[bool, Option("--check", help="Write nothing; fail if stale.")] = False,
) -> None:
    """Regenerate notebooks/ and the public packs from lessons/ and solutions/."""
    from autograder.authoring import building, lessons

    changed = []
    for name in lessons.names(notebooks):
        changed += list(dict(building.stale(name))) if check else building.build(name)
    for path in changed:
        print(f"{path} is stale: run `autograder build`." if check else f"Wrote {path}")
    if not changed:
        print("Everything is up to date.")
    raise Exit(check and bool(changed))


@app.command()
def preview(
    notebooks: Notebooks = None,
    to: Annotated[Path, Option(help="Where to write pages and figures.")] = Path("build/preview"),
    seed: Annotated[int, Option(min=0, help="Above 0, train from other random weights.")] = 0,
) -> None:
    """Run solved notebooks; save each as a page with its figures, and time each cell."""
    from autograder.authoring import building, lessons, previewing

    for name in lessons.names(notebooks):
        building.build(name)
        print(*previewing.preview(name, to, seed), sep="\n")


@app.command()
def validate(
    notebooks: Notebooks = None,
    deep: Annotated[bool, Option("--deep", help="Add the slow gates.")] = False,
    gate: Annotated[list[str] | None, Option(help="Run only this gate; may be repeated.")] = None,
    seeds: Annotated[int, Option(min=1, help="Secret seeds; one in ten also trains.")] = 200,
    junit: Annotated[Path, Option(help="Where to write JUnit XML.")] = Path("validation.xml"),
) -> None:
    """Check that the course still grades rightly."""
    from autograder.authoring import lessons
    from autograder.validation import validating

    gates = validating.choose_gates(gate or [], deep, seeds)
    raise Exit(not validating.validate(lessons.names(notebooks), gates, junit))


@app.command()
def site(
    notebooks: Notebooks = None,
    to: Annotated[Path | None, Option(help="Default: site, in this folder or the course.")] = None,
    course: EditedCourse = None,
) -> None:
    """Build the web edition. The first build runs every solved notebook, which takes minutes."""
    from autograder.authoring import lessons
    from autograder.authoring.composing import source_notebook
    from autograder.plan.choices import Plan
    from autograder.record.exceptions import assignment_called
    from autograder.site.publishing import FOLDER, publish

    root = course or Path()
    if opened := course_if_any(course):
        plan, cache = opened.plan, root / paths.SECRET_PACKS / "site"
        names = [assignment_called(word, opened.lessons) for word in notebooks or opened.lessons]
        sources = {name: opened.source(name) for name in names}
    else:
        plan, cache = Plan(), Path("build/site-runs")
        sources = {name: source_notebook(name) for name in lessons.names(notebooks)}
    publish(sources, plan, target := to or root / FOLDER, cache)
    print(f"Wrote {target / 'index.html'}")
