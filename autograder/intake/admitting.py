"""Deciding whose each new file is, and whether the record has it already."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from autograder.intake.submissions import Submission
from autograder.record.attempts import Attempt
from autograder.record.people import People


def admitted(
    submissions: Sequence[Submission], on_record: Iterable[Attempt], people: People, is_inbox: bool
) -> Iterator[Submission]:
    """Each submission as the record should hold it: a new attempt, or one that it has."""
    known: dict[str, dict[str, Attempt]] = defaultdict(dict)  # by person, and then by id
    for attempt in on_record:
        known[people.id_of(attempt.student)][attempt.id] = attempt
    for submission in submissions:
        people.announce(submission.attempt.sender)
    for submission in submissions:
        seen = submission.attempt
        if seen.hold in ("", "stray"):
            student = people.whose(seen.sender)[0]
            seen = replace(seen, student=student, hold=seen.hold if student else "ambiguous")
        own = known[people.id_of(seen.student)]
        same = [a for a in own.values() if seen.student and seen.repeats(a)]
        if earlier := own.get(seen.id) or known[""].get(seen.id) or next(reversed(same), None):
            attempt = _completed(earlier, seen, is_inbox)
        elif seen.hold == "stray" and not _would_change_a_grade(seen, own.values()):
            attempt = replace(seen, hold="")
        else:
            attempt = seen
        known[people.id_of(attempt.student)][attempt.id] = attempt
        people.learn(attempt)
        yield replace(submission, attempt=attempt)


def _completed(earlier: Attempt, seen: Attempt, is_inbox: bool) -> Attempt:
    """Seeing an attempt again only fills in what was not known of it."""
    if earlier.hold and not seen.hold and not is_inbox:
        return replace(seen, id=earlier.id)
    if earlier.problem and not seen.problem:  # an upgrade has made it readable
        earlier = replace(earlier, problem="", effort=seen.effort)
    if is_inbox:
        return earlier if earlier.time else replace(earlier, stamped=seen.time)
    has_new_order = (seen.number and not earlier.number) or (seen.time and not earlier.time)
    if has_new_order and not seen.hold:
        time, number = earlier.time or seen.time, earlier.number or seen.number
        late = seen.late if earlier.retired else earlier.late
        found = replace(earlier, sender=seen.sender, file=seen.file, retired=False)
        return replace(found, time=time, number=number, late=late)
    return earlier


def _would_change_a_grade(stray: Attempt, own: Iterable[Attempt]) -> bool:
    """Whether a file that came with another assignment is to be held.

    It is if it could replace an attempt. As a first attempt, it is held only in an LMS's download.
    """
    if any(a.assignment == stray.assignment and a.rank > 0 and not a.hold for a in own):
        return stray.effort > 0
    return bool(stray.sender.system)
