"""Opening a course folder, and where things are in it."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from pathlib import Path

import filelock
import nbformat
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from autograder.authoring import releasing
from autograder.gradebook.opening import open_gradebook
from autograder.grading.assignments import Assignment, secret_packs
from autograder.plan.choices import Plan
from autograder.plan.reading import PLAN_FILE, read_plan
from autograder.record import exceptions, results
from autograder.record.digests import code_key, digest
from autograder.record.results import Result
from trainlab import paths
from trainlab.errors import TrainlabError
from trainlab.files import write_atomically
from trainlab.notebook import reading
from trainlab.notebook.masters import Master

CONFIG_FILE = "nbgrader_config.py"
SEED_FILE = paths.SECRET_PACKS / "seed"
RESULTS, REPLACED, ATTEMPTS = "results", "replaced", "attempts"
UNKNOWN = "unknown"  # stands for the notebook of a file that gave no clue


class Course:
    def __init__(self, root: Path, config: Config | None = None) -> None:
        self.root = root.resolve()
        if not (self.root / SEED_FILE).is_file():
            raise TrainlabError(f"{root} is not a course folder: make one with `autograder init`.")
        self.config = config or self.own_config()
        self.layout = CourseDirectory(config=self.config, root=str(self.root))

    def folder(self, step: str, student: str = ".", notebook: str = ".") -> Path:
        """`step` is one of nbgrader's: source, release, submitted, autograded or feedback."""
        name = getattr(self.layout, f"{step}_directory")
        return Path(self.layout.format_path(name, student, notebook))

    def notebook_file(self, step: str, notebook: str, student: str = ".") -> Path:
        return self.folder(step, student, notebook) / f"{notebook}.ipynb"

    def result_file(self, student: str, notebook: str | None) -> Path:
        return self.root / RESULTS / student / f"{notebook or UNKNOWN}.json"

    def inputs(self) -> list[Path]:
        """What the instructor may change in the course, besides submissions and the gradebook."""
        files = CONFIG_FILE, SEED_FILE, PLAN_FILE, exceptions.FILE
        return [self.folder("source"), *(self.root / name for name in files)]

    def results(self) -> Iterator[Result]:
        return filter(None, map(results.load, sorted((self.root / RESULTS).glob("*/*.json"))))

    def gradebook(self) -> AbstractContextManager[Gradebook]:
        return open_gradebook(self.layout.db_url, self.layout.course_id or "default_course")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time. The system frees the lock if its holder is killed."""
        lock = filelock.FileLock(self.root / ".lock")
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            print("Waiting for another autograder that is at work here.", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @cached_property
    def plan(self) -> Plan:
        return read_plan(self.root)

    @property
    def title(self) -> str:
        return self.plan.title or self.layout.course_id or self.root.name

    @property
    def lessons(self) -> dict[str, str]:
        """Each assignment's lesson, by the assignment's name."""
        return {name: assignment.master.lesson for name, assignment in self.assignments.items()}

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        """In the order of `course.toml`."""
        present = self.source_names()
        names = dict.fromkeys([*self.plan.assignments, *present])
        return {name: self._assignment(name) for name in names if name in present}

    def source_names(self) -> list[str]:
        names = sorted(folder.name for folder in self.folder("source").iterdir())
        return [name for name in names if self.notebook_file("source", name).is_file()]

    def source(self, name: str) -> nbformat.NotebookNode:
        path = self.notebook_file("source", name)
        try:
            return nbformat.from_dict(reading.parse(path.read_bytes()))
        except reading.Unreadable as error:
            raise TrainlabError(f"{path}: {error}") from None

    def _assignment(self, name: str) -> Assignment:
        source = self.source(name)
        try:
            blank = releasing.blanked(source, self.config)
            master = Master(name, releasing.hidden(blank, self.config))
        except Exception as error:  # nbgrader raises many types over its metadata
            raise TrainlabError(f"nbgrader cannot use the source of {name}: {error}") from None
        return Assignment(master, lambda: blank.cells, partial(self._secret, master.lesson))

    def _secret(self, name: str) -> bytes:
        """A lesson's secret packs, made again if its cases or solutions have changed."""
        if name not in paths.notebook_names():
            return b""
        seed = int((self.root / SEED_FILE).read_text())
        path = self.root / paths.SECRET_PACKS / f"{name}.json"
        stamp, key = path.with_suffix(".key"), digest(seed, code_key(name))
        if not (path.exists() and stamp.exists() and stamp.read_text() == key):
            write_atomically(path, secret_packs(name, seed))
            write_atomically(stamp, key)
        return path.read_bytes()

    def own_config(self) -> Config:
        """What the folder's nbgrader_config.py says."""
        if not (self.root / CONFIG_FILE).exists():
            return Config()
        try:
            return PyFileConfigLoader(CONFIG_FILE, path=str(self.root)).load_config()
        except Exception as error:  # it is the instructor's own Python
            raise TrainlabError(f"{self.root / CONFIG_FILE} cannot be read: {error!r}") from None
