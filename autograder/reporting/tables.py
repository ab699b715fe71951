"""`autograder export`: a plain CSV of every standing, or one of final grades."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from autograder.course.folder import Course
from autograder.course.standings import ABSENT, AWAITING, EXCUSED, Standing
from autograder.record.notices import counted
from autograder.record.results import GRADED, UNREADABLE
from autograder.sheets import csv_files
from autograder.sheets.csv_files import Sheet

COLUMNS = (
    *("student", "last_name", "first_name", "email", "notebook", "status", "score", "max_score"),
    *("autograded", "late_penalty", "late", "message", "name", "attempt"),
)


def grade(standing: Standing, partial: bool) -> float | None:
    """The score to export. With `partial`, an unmarked answer counts as 0."""
    is_final = standing.status == GRADED or (partial and standing.status == AWAITING)
    return standing.total if is_final else None


def written(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}"


def plain(everyone: Sequence[Standing], target: Path, partial: bool) -> Iterator[str]:
    def row(standing: Standing) -> list[str]:
        person, result = standing.person, standing.result
        numbers = grade(standing, partial), standing.max_score, result.score if result else None
        return [
            *(person.id, person.last_name, person.first_name, person.email),
            *(standing.notebook or "", standing.status),
            *map(written, [*numbers, standing.penalty or None]),
            "late" if standing.seconds_late else "",
            *(standing.message, person.name, standing.attempt.id if standing.attempt else ""),
        ]

    write(target, COLUMNS, list(map(row, everyone)))
    yield f"Wrote {counted(len(everyone), 'row')} to {target}."


def final(
    course: Course, everyone: Sequence[Standing], names: Sequence[str], target: Path, partial: bool
) -> Iterator[str]:
    """A row for each student, with their points on each of `names` and a weighted percentage."""
    by_student: dict[str, dict[str | None, Standing]] = defaultdict(dict)
    for standing in everyone:
        by_student[standing.person.id][standing.notebook] = standing
    most = {name: course.assignments[name].max_score for name in names}
    weights = {name: course.plan.fitting(name).weight if most[name] else 0.0 for name in names}

    rows, left = [], defaultdict(list)
    for student, own in by_student.items():
        cells, shares, is_final = [], {}, True
        for name in names:
            status = own[name].status if name in own else ABSENT
            points = 0.0 if status in (ABSENT, UNREADABLE) else grade(own[name], partial)
            cells.append(status if points is None else written(points))
            if weights[name] and points is not None:
                shares[name] = points / most[name]
            if weights[name] and status not in (GRADED, ABSENT, EXCUSED):
                is_final &= points is not None
                remark = "No final grade" if points is None else "Counted as it stands"
                left[f"{remark}, since {name} is {status}"].append(student)
        mean = weighted_mean(shares, weights, course.plan.drop_lowest) if is_final else None
        rows.append([student, *cells, written(mean and 100 * mean)])
    write(target, ["student", *names, "final"], rows)

    yield f"Wrote {counted(len(rows), 'row')} to {target}."
    yield from (f"{reason}: {'; '.join(who)}" for reason, who in left.items())
    begun = {standing.notebook for standing in everyone if standing.attempt}
    if unset := [name for name in names if weights[name] and name not in begun]:
        yield (
            f"Nobody has handed in {', '.join(unset)}, which everyone has 0 for. To leave an "
            "assignment out, give it `weight = 0` in course.toml."
        )


def weighted_mean(
    shares: Mapping[str, float], weights: Mapping[str, float], drop: int
) -> float | None:
    """Without the `drop` lowest shares, though one always stays. Of equals, the heavier goes."""
    ranked = sorted(shares, key=lambda name: (round(shares[name], 9), -weights[name]))
    if not (kept := ranked[min(drop, len(ranked) - 1) :]):
        return None
    return sum(weights[name] * shares[name] for name in kept) / sum(weights[name] for name in kept)


def write(
    target: Path, header: Sequence[str], rows: list[list[str]], encoding: str = "utf-8-sig"
) -> None:
    """Names come from students, so no cell may run as a formula."""
    safe = [list(map(csv_files.inert, row)) for row in rows]
    csv_files.write(target, Sheet(list(header), safe, encoding=encoding))
