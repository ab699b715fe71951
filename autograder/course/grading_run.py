"""`autograder grade`: from paths to results, with or without a course's record."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course import last_run
from autograder.course.folder import ATTEMPTS, Course
from autograder.course.ledger import LEDGER
from autograder.course.records import Record, opened, rebuilt
from autograder.course.settling import Settler
from autograder.grading import assignments, pools
from autograder.grading.assignments import Assignment
from autograder.grading.batch import Grader, ungraded
from autograder.grading.options import Options
from autograder.intake import files
from autograder.intake.admitting import admitted
from autograder.intake.submissions import Intake, Submission
from autograder.record import counting
from autograder.record.allocation import Held, Work, allocate
from autograder.record.attempts import Attempt
from autograder.record.exceptions import assignment_called
from autograder.record.notices import Say, warn
from autograder.record.people import People
from autograder.record.results import ERROR, GRADED, UNASSIGNED, Result
from autograder.sandbox.launching import Sandbox
from trainlab.errors import TrainlabError
from trainlab.notebook import reading
from trainlab.notebook.rebuilding import Rebuilt, rebuild

Announce = Callable[[int], object]


def grade(
    given: Sequence[Path],
    course: Course | None,
    options: Options,
    announce: Announce = lambda results: None,
    say: Say = warn,
) -> Iterator[Result]:
    """The result that counts for each student and assignment in `given`, and each held file's.

    They come as they are ready. `announce` is first told how many there will be.
    """
    if not given and not course:
        raise TrainlabError("Name a notebook, a folder or a zip to grade, or pass --course.")
    paths = given or [course.folder("submitted")]  # type: ignore[union-attr]
    folders = {path if path.is_dir() else path.parent for path in paths}
    hidden = sorted(str(path.resolve()) for path in [*folders, *([course.root] if course else [])])
    sandbox = Sandbox(tuple(hidden), options.confined)

    with ExitStack() as stack:
        if options.scheduler:
            pool = stack.enter_context(pools.cluster(options.scheduler))
        else:
            sandbox.require()
            size = options.jobs or pools.capacity(options.limits.memory_mb)
            pool = stack.enter_context(pools.local(size))
        keeper = course if options.record else None
        read = last_run.states([*given, *keeper.inputs(), *last_run.CODE]) if keeper else {}
        known = course.assignments if course else assignments.installed()
        run = _Run(paths, options, Grader(known, options.limits, sandbox), pool, announce, stack)
        if not course or not keeper:
            yield from run.in_passing(course, say)
            return
        stored = []
        with opened(course, say, reread=options.force) as record:
            for result in run.on_record(record):
                stored.append(_files_of(course, result))
                yield result
        if all(stored):
            written = [course.folder("submitted"), course.root / "gradebook.db"]
            seen = read | last_run.states([*written, course.root / ATTEMPTS / LEDGER])
            last_run.remember(course.root, given, options, seen, stored)


@dataclass(frozen=True)
class _Run:
    paths: Sequence[Path]
    options: Options
    grader: Grader
    pool: pools.Pool
    announce: Announce
    open_files: ExitStack

    @property
    def wanted(self) -> list[str]:
        lessons = {name: each.master.lesson for name, each in self.grader.assignments.items()}
        return [assignment_called(word, lessons) for word in self.options.assignments]

    def on_record(self, record: Record) -> Iterator[Result]:
        """Put the files on record, then grade all the work that they belong to."""
        course, inbox, ids, inside = record.course, record.course.folder("submitted"), set(), []
        for path in self.paths:
            if path.exists() and path.resolve().is_relative_to(inbox):
                inside.append(path.resolve())  # its files were taken in with the record's opening
            else:
                taken = record.take(self._download(path), self.wanted, self.options.student)
                ids |= {attempt.id for attempt in taken}
        settler = Settler(record)

        def is_given(attempt: Attempt) -> bool:
            return attempt.id in ids or any(Path(attempt.file).is_relative_to(p) for p in inside)

        def is_inside(work: Work) -> bool:
            folder = course.folder("submitted", work.owner, work.assignment or ".")
            return any(folder.is_relative_to(p) or p.is_relative_to(folder) for p in inside)

        works = [
            work
            for work in settler.works.values()
            if inbox in inside or (inside and is_inside(work)) or any(map(is_given, work.attempts))
        ]
        held = [each for each in settler.allocation.held if is_given(each.attempt)]
        if others := len(settler.allocation.held) - len(held):
            record.say(f"Files still held from before: {others}. See `autograder attempts`.")
        given = {
            attempt.student for attempt in record.ledger.attempts.values() if attempt.id in ids
        }
        for student in sorted(given & settler.removed):
            record.say(f"{student} was removed from the gradebook, so was not graded.")
        self._require(works or held or ids)
        self.announce(len(works) + len(held))
        yield from (_unassigned(each, course.assignments) for each in held)
        yield from self._settled(
            settler, sorted(works, key=lambda w: (w.owner, w.assignment or ""))
        )

    def _settled(self, settler: Settler, works: list[Work]) -> Iterator[Result]:
        """Grade each attempt that could count and has no up-to-date result, and store grades."""
        keys: dict[str | None, str] = {}

        def holds(attempt: Attempt) -> bool:
            if attempt.assignment not in keys:
                keys[attempt.assignment] = self.grader.key(attempt.assignment or "")
            result = None if self.options.force else settler.result(attempt)
            wanted = GRADED, keys[attempt.assignment]
            return bool(result and (result.status, result.grading_key) == wanted)

        waiting: dict[str, Work] = {}
        for work in works:
            stale = [a for a in settler.contenders(work) if not a.problem and not holds(a)]
            waiting |= {attempt.id: work for attempt in stale}
            if not stale:
                yield settler.settle(work).result
        left = Counter(work.key for work in waiting.values())
        attempts = [settler.record.ledger.attempts[id_] for id_ in waiting]
        graded = self.grader.grade(attempts, lambda a: rebuilt(settler.course, a), self.pool)
        for attempt, notebook, result in graded:
            work = waiting[attempt.id]
            settler.keep(attempt, result)
            left[work.key] -= 1
            if not left[work.key]:
                yield settler.settle(work, (attempt, notebook)).result

    def in_passing(self, course: Course | None, say: Say) -> Iterator[Result]:
        """With nothing on record and nothing stored, each student's latest attempt counts."""
        known, people = self.grader.assignments, People()
        masters = {name: assignment.master for name, assignment in known.items()}
        found: dict[str, Submission] = {}
        for path in self.paths:
            download, attempts = self._download(path), [each.attempt for each in found.values()]
            if course and path == course.folder("submitted"):
                download = replace(download, is_inbox=True)
            intake = Intake.of(masters, people, [], course.plan.time_zone if course else None, say)
            submissions = intake.submissions(download, self.wanted, self.options.student)
            for each in admitted(submissions, attempts, people, is_inbox=False):
                is_stray = each.attempt.hold == "stray"  # there is no grade that it could change
                attempt = replace(each.attempt, hold="") if is_stray else each.attempt
                found[attempt.id] = replace(each, attempt=attempt)
        self._require(found)
        allocation = allocate([each.attempt for each in found.values()], people, [], {}, known)
        chosen = [counting.latest(work.attempts) for work in allocation.works.values()]
        self.announce(len(chosen) + len(allocation.held))
        yield from (_unassigned(each, known) for each in allocation.held)
        yield from (ungraded(attempt, known) for attempt in chosen if attempt.problem)

        def on_master(attempt: Attempt) -> Rebuilt:
            cells = reading.parse(found[attempt.id].file.read())["cells"]
            return rebuild(cells, masters[attempt.assignment or ""])

        readable = [attempt for attempt in chosen if not attempt.problem]
        yield from (result for *_, result in self.grader.grade(readable, on_master, self.pool))

    def _download(self, path: Path) -> files.Download:
        return files.download(path, self.open_files, self.options.encoding)

    def _require(self, anything: object) -> None:
        if not anything:
            raise TrainlabError(f"There are no submissions in {', '.join(map(str, self.paths))}.")


def _unassigned(held: Held, known: Mapping[str, Assignment]) -> Result:
    return replace(ungraded(held.attempt, known, UNASSIGNED), message=held.advice)


def _files_of(course: Course, result: Result) -> list[Path]:
    """A result's file and its copy for the formgrader; none if the next run must try again."""
    if result.status in (ERROR, UNASSIGNED):
        return []
    found = [course.result_file(result.student, result.notebook)]
    if result.status == GRADED:
        found.append(course.notebook_file("autograded", result.notebook or "", result.student))
    return found
