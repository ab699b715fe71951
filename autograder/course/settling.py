"""Deriving each grade from the record, and making nbgrader's folders and gradebook show it.

That is called settling. Doing it twice changes nothing, so if a command is killed, the next one
finishes the job.
"""

import json
import logging
import math
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties

from autograder.course.inbox import stamp
from autograder.course.marking_copy import marking_copy
from autograder.course.records import Record, rebuilt
from autograder.gradebook import marks
from autograder.gradebook.cells import register
from autograder.gradebook.marks import Known, Mark
from autograder.gradebook.scores import Cells, Entry
from autograder.grading.batch import ungraded
from autograder.record import counting
from autograder.record.allocation import Key, Work
from autograder.record.attempts import Attempt
from autograder.record.lateness import Deadline
from autograder.record.results import ERROR, GRADED, PENDING, Result
from trainlab.files import write_atomically
from trainlab.notebook.rebuilding import Rebuilt

DAY = 24 * 60 * 60


@dataclass(frozen=True)
class Settled:
    """Where one piece of work stands, before the markers' work is added."""

    attempt: Attempt
    result: Result
    seconds_late: float = 0.0
    penalty: float = 0.0


class Settler:
    def __init__(self, record: Record) -> None:
        self.record, self.course, self.scores = record, record.course, record.scores
        self.people, self.allocation = record.allocation()
        self.removed = record.removed
        self.works = {k: w for k, w in self.allocation.works.items() if k[0] not in self.removed}
        self._cells: dict[str, Cells] = {}
        self._results: dict[str, Result | None] = {}  # by attempt, while its work is unsettled
        self._extensions: dict[Key, list[timedelta]] = defaultdict(list)  # under any of their ids
        for (student, name), extension in self.scores.extensions.items():
            self._extensions[self.people.id_of(student), name].append(extension)
        for warning in [*self.allocation.warnings, *self._notices()]:
            record.say(warning)
        self._withdraw_absorbed()

    def contenders(self, work: Work) -> list[Attempt]:
        if work.pinned or len(work.attempts) == 1:
            return [work.pinned or work.attempts[0]]
        deadline = self._deadline(work)
        return counting.contenders(work.attempts, lambda each: deadline.seconds_late(each) > 0)

    def result(self, attempt: Attempt) -> Result | None:
        if attempt.id not in self._results:
            self._results[attempt.id] = self.record.ledger.result(attempt)
        return self._results[attempt.id]

    def keep(self, attempt: Attempt, result: Result) -> None:
        self.record.ledger.keep(attempt, result)
        self._results[attempt.id] = result

    def settle(self, work: Work, just_graded: tuple[Attempt, Rebuilt] | None = None) -> Settled:
        """Choose the attempt that counts. `just_graded` saves rebuilding that notebook again."""
        contenders, deadline = self.contenders(work), self._deadline(work)
        results = {attempt.id: self._current(attempt) for attempt in contenders}
        unfinished = [a for a in contenders if results[a.id].status in (PENDING, ERROR)]
        if unfinished or len(contenders) == 1:
            attempt = (unfinished or contenders)[0]
        else:
            known = self._known_marks(work)
            attempt = counting.counting(
                contenders, lambda each: self._worth(work, each, results[each.id], known)
            )
        time, seconds = deadline.handed_in(attempt), deadline.seconds_late(attempt)
        stated = time.isoformat(" ") if time else None
        result = replace(results[attempt.id], student=work.owner, file=attempt.file)
        result = replace(result, timestamp=stated, late=attempt.late)
        if result.status == PENDING:
            return Settled(attempt, result, seconds)
        if not unfinished:
            at_hand = just_graded[1] if just_graded and just_graded[0] is attempt else None
            self._show(work, attempt, result, at_hand)
        penalty = None
        if result.status == GRADED:
            if seconds:
                score = sum(mark.score for mark in self.marks(work)[0].values())
                penalty = self._penalty(work, score, seconds)
            self.scores.set_lateness(work.key, time, penalty)
        return Settled(attempt, result, seconds, penalty or 0.0)

    def marks(self, work: Work) -> tuple[dict[str, Mark], dict[str, str]]:
        """The marks on the cells that are graded now, and the comments on any."""
        graded = self.course.assignments[work.assignment or ""].graded_ids
        found = self.scores.marks(work.key)
        comments = {cell: mark.comment for cell, mark in found.items() if mark.comment}
        return {cell: mark for cell, mark in found.items() if cell in graded}, comments

    def _notices(self) -> Iterator[str]:
        """What exceptions.csv does that its author may not have meant."""
        for work in self.allocation.displaced:
            is_new = any(attempt.id in self.record.arrived for attempt in work.attempts)
            if is_new or work.key in self.scores.entries:
                yield f"{work.owner}, {work.assignment}: a partner's work counts, not their own."
        for work in self.works.values():
            if work.extension and not self._deadline(work).extended_to:
                yield (
                    f"{work.owner}, {work.assignment}: the extension in exceptions.csv is no "
                    "later than the due time, so it is ignored."
                )

    def _current(self, attempt: Attempt) -> Result:
        """An attempt's stored result or, if it has none for the present tests, a pending one."""
        assignments = self.course.assignments
        if attempt.problem:
            return ungraded(attempt, assignments)
        result = self.result(attempt)
        del self._results[attempt.id]
        if result and result.tests_key == assignments[attempt.assignment or ""].tests_key:
            return result
        cause = "A test has changed since it was graded" if result else "A file is not graded yet"
        waiting = ungraded(attempt, assignments, PENDING)
        return replace(waiting, message=f"{cause}: run `autograder grade`.")

    def _deadline(self, work: Work) -> Deadline:
        """Shared work has the longest extension that any of those who share it was granted."""
        students, name = (work.owner, *work.members), work.assignment
        granted = [each for s in students for each in self._extensions.get((s, name), ())]
        return Deadline(work, self.record.due.get(name or ""), max(granted, default=None))

    def _worth(self, work: Work, attempt: Attempt, result: Result, known: Known) -> float:
        """An attempt's total after any penalty. An answer that is unmarked may earn its points."""
        master, total = self.course.assignments[work.assignment or ""].master, 0.0
        for cell, basis in marks.bases(master, result).items():
            automatic = basis.points if basis.automatic is None else basis.automatic
            total += replace(known.get((cell, basis), Mark()), automatic=automatic).score
        seconds = self._deadline(work).seconds_late(attempt)
        return round(total - ((seconds and self._penalty(work, total, seconds)) or 0.0), 6)

    def _penalty(self, work: Work, score: float, seconds: float) -> float | None:
        if (rate := self.course.plan.late_penalty_per_day) is None:
            wanted = self._plugin.late_submission_penalty(work.owner, score, seconds)
        else:
            most = self.course.assignments[work.assignment or ""].max_score
            wanted = round(rate * most * math.ceil(seconds / DAY), 6)
        return None if wanted is None else max(min(wanted, score), 0)

    @cached_property
    def _plugin(self) -> LateSubmissionPlugin:
        settings = AssignLatePenalties(config=self.course.config)
        plugin = settings.plugin_class(parent=settings)
        plugin.log = logging.getLogger(__name__)
        return plugin

    def _known_marks(self, work: Work) -> Known:
        known = marks.kept(self.record.gradebook, [attempt.id for attempt in work.attempts])
        return known | marks.valid(self.scores.marks(work.key), self.scores.bases(work.key))

    def _show(self, work: Work, attempt: Attempt, result: Result, at_hand: Rebuilt | None) -> None:
        """Put an attempt in submitted/, autograded/, results/ and the gradebook.

        The gradebook comes last, so a kill before then makes the next command do all of it again.
        """
        (owner, name), before = work.key, self.scores.entries.get(work.key)
        entry, path = Entry(attempt.id, result.digest()), self.course.result_file(*work.key)
        copy = self.course.notebook_file("autograded", name or "", owner)
        is_graded, is_new = result.status == GRADED, entry != before
        has_news = any(each.id in self.record.arrived for each in work.attempts)
        if is_new or has_news:
            self._announce(work, attempt, before)
            if name and self.record.ledger.file(attempt).exists():
                self.record.inbox.file(
                    owner, attempt, self.record.ledger.file(attempt).read_bytes()
                )
        if is_graded and (is_new or not os.path.exists(copy)):
            shown = marking_copy(at_hand or rebuilt(self.course, attempt), result)
            write_atomically(copy, json.dumps(shown))
            stamp(copy.parent, attempt)
        if is_new or not os.path.exists(path):
            write_atomically(path, result.stored())
        if is_new or (is_graded and work.key not in self.scores.submitted):
            self.record.enrol(owner)
            self._enter(work, entry, result)
            self.record.gradebook.db.commit()

    def _enter(self, work: Work, entry: Entry, result: Result) -> None:
        """Write the scores, keep the marks of the attempt before, and restore any that fit."""
        before, old = self.scores.entries.get(work.key), self.scores.bases(work.key)
        if result.status != GRADED:  # a submission in the gradebook would be taken for a 0
            return self.scores.note(work.key, entry, old)
        assignment = self.course.assignments[work.assignment or ""]
        new = marks.bases(assignment.master, result)
        if before and before.attempt == entry.attempt:  # the same file has the same answers
            old = {c: b._replace(answer=new[c].answer) if c in new else b for c, b in old.items()}
        # Marks from before the record knew this submission are taken to be for this attempt.
        valid = marks.valid(self.scores.marks(work.key), old if before else new)
        known = marks.kept(self.record.gradebook, [attempt.id for attempt in work.attempts])
        if before:
            worth_keeping = {k: m for k, m in valid.items() if m.is_entered or k in known}
            marks.keep(self.record.gradebook, before.attempt, worth_keeping)
        self.scores.show(work.key, self._cells_of(assignment.master.name), new, known | valid)
        self.scores.note(work.key, entry, new)

    def _cells_of(self, name: str) -> Cells:
        if name not in self._cells:
            notebook = register(self.record.gradebook, self.course.assignments[name])
            self._cells[name] = Cells.of(notebook)
        return self._cells[name]

    def _announce(self, work: Work, attempt: Attempt, before: Entry | None) -> None:
        """Say if another attempt now counts, and why any new one does not."""
        whose, attempts = f"{work.owner}, {work.assignment}", self.record.ledger.attempts
        if before and before.attempt != attempt.id and before.attempt in attempts:
            earlier = _described(attempts[before.attempt])
            self.record.say(f"{whose}: {_described(attempt)} now counts, in place of {earlier}.")
        is_news = attempt.id in self.record.arrived
        for other in work.attempts:
            is_older = attempt.follows(other)
            if other.id in self.record.arrived and other != attempt and not (is_news and is_older):
                if work.pinned:
                    why = "exceptions.csv names another"
                elif other.rank < attempt.rank:
                    why = "it is untouched" if other.rank else "it is unreadable"
                else:
                    why = "it is older" if is_older or is_news else "it is late, and no better"
                self.record.say(f"{whose}: {_described(other)} does not count, since {why}.")

    def _withdraw_absorbed(self) -> None:
        """Take out of the gradebook any work that has passed to another id or to a partner."""
        holder = {attempt.id: work.key for work in self.works.values() for attempt in work.attempts}
        for key, entry in list(self.scores.entries.items()):
            attempt = self.record.ledger.attempts.get(entry.attempt)
            is_current = key[1] is None or key[1] in self.course.assignments
            is_active = is_current and key[0] not in self.removed
            if attempt and is_active and holder.get(attempt.id) != key:
                self._withdraw(key, attempt, holder.get(attempt.id))

    def _withdraw(self, key: Key, attempt: Attempt, heir: Key | None) -> None:
        """`heir` is the work that now has the attempt, if any does. It gets the marks too."""
        (student, name), submitted = key, self.scores.submitted.get(key)
        self.course.result_file(student, name).unlink(missing_ok=True)
        if name:
            for step in ("autograded", "feedback"):
                shutil.rmtree(self.course.folder(step, student, name), ignore_errors=True)
            if attempt.student != student:  # a copy that we put there, and not their own file
                self.record.inbox.clear(student, name)
        cells = self._cells_of(name) if name and heir and submitted else None
        entered = self._entered(key)
        marks.keep(self.record.gradebook, attempt.id, entered)
        if heir and submitted and cells:
            self.record.enrol(heir[0])
            self.scores.show(heir, cells, self.scores.bases(heir), entered | self._entered(heir))
        self.scores.remove(key)

    def _entered(self, key: Key) -> Known:
        valid = marks.valid(self.scores.marks(key), self.scores.bases(key))
        return {where: mark for where, mark in valid.items() if mark.is_entered}


def _described(attempt: Attempt) -> str:
    return f"`{attempt.file_name}` (attempt {attempt.id})"
