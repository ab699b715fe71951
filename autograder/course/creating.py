"""`autograder init`: make a course folder, or bring one up to date. Safe to run again."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat

from autograder.authoring import lessons
from autograder.authoring.fitting import require_known_names
from autograder.course import nbgrader_settings
from autograder.course.folder import ATTEMPTS, CONFIG_FILE, REPLACED, RESULTS, SEED_FILE, Course
from autograder.course.migration import upgrade
from autograder.course.refitting import APPLIED
from autograder.course.sources import Sources
from autograder.gradebook.cells import register
from autograder.grading.assignments import new_seed
from autograder.plan import starting
from autograder.plan.reading import PLAN_FILE, PlanFile, open_plan, parse
from autograder.record import exceptions
from autograder.record.notices import counted
from trainlab import paths
from trainlab.errors import TrainlabError
from trainlab.files import write_atomically

PRIVATE = (
    *(paths.SECRET_PACKS, "source", "submitted", "autograded", "feedback"),
    *(RESULTS, REPLACED, ATTEMPTS),
)
DEFAULT_ID = "trainlab"

CONFIG = '''\
"""nbgrader's settings for this course. `autograder init` never writes over this file."""

from pathlib import Path

c = get_config()  # noqa: F821
here = Path(__file__).resolve().parent

c.CourseDirectory.root = str(here)
c.CourseDirectory.course_id = {course_id!r}
c.Exchange.root = str(here / {exchange!r})

# "zero" gives late work no marks. For another rule, set c.AssignLatePenalties.plugin_class.
c.LateSubmissionPlugin.penalty_method = "none"

# `nbgrader autograde` and the formgrader's button use Trainlab's intake, sandbox and judge.
c.Autograde.sanitize_preprocessors = ["autograder.course.hook.Grade"]
c.Autograde.autograde_preprocessors = []
'''


def initialise(
    root: Path,
    notebooks: Sequence[str] = (),
    course_id: str = DEFAULT_ID,
    exchange: Path | None = None,
    plan: str | None = None,
) -> Iterator[str]:
    """Yields a line for each thing that the instructor should know."""
    start = starting.shipped_plan(plan).text if plan else None
    if start and (root / PLAN_FILE).exists() and open_plan(root).text != start:
        raise TrainlabError(f"{root / PLAN_FILE} exists: move it away to start from another plan.")
    for name in PRIVATE:  # the folder above must stay open, for students to reach the exchange
        (root / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (root / SEED_FILE).exists():
        write_atomically(root / SEED_FILE, str(new_seed()))
    if not (root / CONFIG_FILE).exists():
        shared = str(exchange.resolve()) if exchange else "exchange"
        (root / shared).mkdir(parents=True, exist_ok=True)
        write_atomically(root / CONFIG_FILE, CONFIG.format(course_id=course_id, exchange=shared))
        (root / "gradebook.db").touch(mode=0o600)
    else:
        _require_configured(Course(root), course_id, exchange)
    if not (root / exceptions.FILE).exists():
        (root / exceptions.FILE).touch(mode=0o600)
        (root / exceptions.FILE).write_text(",".join(exceptions.COLUMNS) + "\n", encoding="utf-8")

    if not (root / PLAN_FILE).exists():
        _write_plan(root, PlanFile(root / PLAN_FILE, start or starting.heading()), notebooks)
    elif notebooks:
        _write_plan(root, open_plan(root), notebooks)

    yield from apply_plan(root)
    count = len(Course(root).source_names())
    yield f"{root.resolve()} is ready, with {counted(count, 'assignment')}."


def _require_configured(course: Course, course_id: str, exchange: Path | None) -> None:
    """nbgrader_config.py is the instructor's, so an option that differs from it is refused."""
    lines, shared = [], course.root / str(course.config.Exchange.get("root"))
    if course_id not in (DEFAULT_ID, course.layout.course_id):
        lines.append(f"c.CourseDirectory.course_id = {course_id!r}")
    if exchange and exchange.resolve() != shared.resolve():
        lines.append(f"c.Exchange.root = {str(exchange.resolve())!r}")
    if lines:
        problem = f"{course.root / CONFIG_FILE} exists, and is never written over. In it, set:"
        raise TrainlabError("\n    ".join([problem, *lines]))


def _write_plan(root: Path, file: PlanFile, notebooks: Sequence[str]) -> None:
    """Write `file` as course.toml, with an assignment for each lesson in `notebooks`."""
    listed = {fitting.notebook for fitting in parse(file).assignments.values()}
    if not listed:  # once the file lists one assignment, it must list all that are to stay
        notebooks = [*Sources(Course(root)).kept_by_default(), *notebooks] or lessons.names()
    unlisted = [n for n in dict.fromkeys(notebooks) if n in lessons.names() and n not in listed]
    added = starting.entries(unlisted)
    try:
        parse(PlanFile(file.path, file.text + added))
    except TrainlabError:  # such as when another assignment has that name
        raise TrainlabError(f"Add {', '.join(unlisted)} to {file.path} yourself.") from None
    if file.path.exists():
        with file.path.open("a", encoding="utf-8") as opened:
            opened.write(added)
    else:
        write_atomically(file.path, file.text + added)


def apply_plan(root: Path) -> Iterator[str]:
    """Write source/, release/ and the gradebook's cells as `course.toml` says."""
    course = Course(root)
    with course.locked(), course.gradebook() as gradebook:
        content, file, sources = (root / PLAN_FILE).read_bytes(), open_plan(root), Sources(course)
        plan = parse(file)
        require_known_names(file, plan, sources.own())
        upgrade(Course(root), gradebook)  # while source/ is as the stored results knew it
        yield from sources.write(plan)
        changed = []
        for name, assignment in course.assignments.items():
            register(gradebook, assignment)
            assignment.load_secret()
            release = nbformat.writes(assignment.master.notebook) + "\n"
            path = course.notebook_file("release", name)
            if path.exists() and path.read_bytes() != release.encode():
                changed.append(name)
            write_atomically(path, release)
        nbgrader_settings.write(course)
        write_atomically(root / APPLIED, content)
    if changed:
        yield f"Changed for students: {', '.join(changed)}. `autograder bundle` makes a new kit."
