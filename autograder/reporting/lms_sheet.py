"""`autograder export --sheet`: a copy of an LMS's own grade sheet, filled in."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.standings import ABSENT, EXCUSED, Standing, Term
from autograder.record.notices import counted
from autograder.reporting.tables import grade, written
from autograder.sheets import csv_files, layouts, rosters
from autograder.sheets.csv_files import Sheet, simplified
from autograder.sheets.layouts import Layout, Row
from trainlab.errors import TrainlabError
from trainlab.paths import topic

EXCUSED_CELLS = "ex", "exempt", "excused"


def filled(
    term: Term,
    lessons: Mapping[str, str],
    source: Path,
    target: Path,
    wanted: Sequence[str] = (),
    columns: Sequence[str] = (),
    partial: bool = False,
) -> Iterator[str]:
    """Fill in a column for each of `wanted`, or else for each assignment that the sheet names.

    A cell with no finished grade is left as it was.
    """
    if source.resolve() == target.resolve():
        raise TrainlabError(f"That would write over {source}: choose another file with --to.")
    sheet = csv_files.read(source)
    if not (layout := layouts.layout(sheet)):
        raise TrainlabError(
            f"{source} is not a grade sheet from Canvas, Moodle, Blackboard or Brightspace. Its "
            f"columns are: {', '.join(sheet.header[:12])}."
        )
    begun = [name for name in lessons if any(s.notebook == name for s in term.standings)]
    places = _places(sheet, layout, lessons, wanted or begun, columns, must_fill_all=bool(wanted))
    fillings = [_Column(sheet, layout, name, index, partial) for name, index in places.items()]
    for filling in fillings:
        filling.fill(term)
    if any(each.missing for each in fillings) and not any(each.matched for each in fillings):
        raise TrainlabError(f"No row of {source} matches a graded student: is it this class's?")
    csv_files.write(target, sheet)
    for filling in fillings:
        yield from filling.summary(target)
    if skipped := [name for name in wanted or begun if name not in places]:
        yield f"No column is named after {', '.join(skipped)}: use --notebook with --column."


def _places(
    sheet: Sheet,
    layout: Layout,
    lessons: Mapping[str, str],
    names: Sequence[str],
    columns: Sequence[str],
    must_fill_all: bool,
) -> dict[str, int]:
    """Each assignment's column."""
    is_untitled = list(layout.gradable.values()) == [""]
    if not names or len(columns or names[:1] if is_untitled else columns or names) != len(names):
        each = ", once for each --column" if columns else ""
        raise TrainlabError(f"Say which with --notebook{each}: {', '.join(names) or 'none yet'}.")
    found = {}
    for position, name in enumerate(names):
        if columns:
            matches = _titled(sheet, layout, columns[position], is_part_enough=True)
        else:
            is_shared = list(lessons.values()).count(lessons[name]) > 1
            words = [name] if is_shared else [name, lessons[name], topic(lessons[name])]
            matches = next(filter(None, (_titled(sheet, layout, word) for word in words)), [])
        if len(matches := list(layout.gradable) if is_untitled else matches) == 1:
            found[name] = matches[0]
    is_incomplete = (must_fill_all or columns) and len(found) < len(names)
    if not found or is_incomplete or len(set(found.values())) < len(found):
        listed = "; ".join(sheet.header[c] for c in layout.gradable) or "none: add one in the LMS"
        unclear = [word for word, name in zip(columns, names, strict=False) if name not in found]
        cause = f"No single column has `{unclear[0]}` in its title. " if unclear else ""
        raise TrainlabError(
            f"{cause}Say which column to fill with --column. The sheet has: {listed}."
        )
    return found


def _titled(sheet: Sheet, layout: Layout, word: str, is_part_enough: bool = False) -> list[int]:
    """The columns with this title, or else with these words in it. Week 1 is not in Week 10."""
    if not simplified(word):
        return []
    titles = layout.gradable.items()
    exact = [c for c, t in titles if simplified(word) in map(simplified, (t, sheet.header[c]))]
    letters = r"[\W_]*".join(map(re.escape, simplified(word)))
    edge = r"\d" if is_part_enough else r"[^\W_]"
    inside = re.compile(rf"(?<!{edge}){letters}(?!{edge})")
    return exact or [column for column, title in titles if inside.search(title.casefold())]


@dataclass
class _Column:
    """Filling in one assignment's column, and what there is to say about it."""

    sheet: Sheet
    layout: Layout
    assignment: str
    index: int
    partial: bool
    count: int = 0
    matched: set[str] = field(default_factory=set)
    missing: list[str] = field(default_factory=list)
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def fill(self, term: Term) -> None:
        standings = {s.person.id: s for s in term.standings if s.notebook == self.assignment}
        teams = {simplified(s.attempt.sender.name): s for s in standings.values() if s.attempt}
        rows = rosters.enrolments(self.sheet, self.layout)
        unique = rosters.have_unique_names(rows)
        for cells, row, is_unique in zip(self.layout.students, rows, unique, strict=True):
            ids = term.people.in_row(row, False, self.assignment)
            if not (found := _handed_in(standings, ids)):
                found = _handed_in(standings, term.people.in_row(row, is_unique, self.assignment))
            if not found and row.group and simplified(row.group) in teams:
                found = [teams[simplified(row.group)]]
            if len(found) == 1:
                self.matched.add(found[0].person.id)
                self._enter(cells, found[0])
            else:
                reason = "matches several students" if found else ABSENT
                self.remarks[f"Left as they were, {reason}"].append(" ".join(cells[:2]))
        handed_in = {student for student, standing in standings.items() if standing.attempt}
        self.missing = sorted(handed_in - self.matched)

    def _enter(self, cells: Row, standing: Standing) -> None:
        student, before = standing.person.id, cells[self.index].strip()
        if before.casefold() in EXCUSED_CELLS:
            return self.remarks["Left as they were, excused on the sheet"].append(student)
        if standing.status == EXCUSED and self.layout.excused:
            after = self.layout.excused
        elif (points := grade(standing, self.partial)) is None:
            return self.remarks[f"Left as they were, {standing.status}"].append(student)
        else:
            after = self._scaled(points, standing.max_score, self.layout.out_of(cells, self.index))
        self.count += 1
        if layouts.number(before) is None or layouts.number(before) != layouts.number(after):
            cells[self.index] = after
            if before not in ("", "-"):
                self.remarks["Changed"].append(f"{student} from {before} to {after}")

    def _scaled(self, points: float, ours: float | None, out_of: str) -> str:
        if not (theirs := layouts.number(out_of)):
            self.remarks[
                f"Grades are out of {written(ours)} points: the sheet gives no maximum"
            ] = []
        elif ours and theirs != ours:
            points *= theirs / ours
            self.remarks[f"Grades of {self.assignment} are scaled from {ours:g} to {theirs:g}"] = []
        has_comma = bool(re.search(r",\d{1,2}$", out_of.strip()))
        return written(points).replace(".", "," if has_comma else ".")

    def summary(self, target: Path) -> Iterator[str]:
        title, grades = self.sheet.header[self.index], counted(self.count, "grade")
        yield f"Filled in {grades} of {self.assignment} under {title!r} in {target}."
        for remark, who in self.remarks.items():
            yield f"{remark}: {'; '.join(who)}" if who else f"{remark}."
        if self.missing:
            yield f"Handed in, but not on the sheet: {'; '.join(self.missing)}"


def _handed_in(standings: Mapping[str, Standing], ids: set[str]) -> list[Standing]:
    return [standings[id_] for id_ in ids if id_ in standings and standings[id_].status != ABSENT]
