"""Which of a person's attempts counts. Every function takes them in the order of their arrival."""

from collections.abc import Callable, Sequence

from autograder.record.attempts import Attempt


def latest(attempts: Sequence[Attempt]) -> Attempt:
    """The latest attempt, except that an untouched or unreadable one never displaces work.

    Where the files carry no order that can be compared, the last to arrive is the latest.
    """
    best = max(attempt.rank for attempt in attempts)
    equals = [attempt for attempt in attempts if attempt.rank == best]
    return next(
        (a for a in reversed(equals) if not any(other.follows(a) for other in equals)), equals[-1]
    )


def contenders(attempts: Sequence[Attempt], is_late: Callable[[Attempt], bool]) -> list[Attempt]:
    """Those that may count, and so are graded: from the latest back to the last one on time."""
    found = [latest(attempts)]
    others = [a for a in attempts if a is not found[0] and a.rank == found[0].rank]
    while others and is_late(found[-1]):
        found.append(latest(others))
        others.remove(found[-1])
    return found[:1] if found[0].problem or is_late(found[-1]) else found


def counting(contenders: Sequence[Attempt], worth: Callable[[Attempt], float]) -> Attempt:
    """The latest contender, unless it is late and worth less than the one that was on time."""
    *late, on_time = contenders
    new = (attempt for attempt in late if attempt.content != on_time.content)
    return next((attempt for attempt in new if worth(attempt) >= worth(on_time)), on_time)
