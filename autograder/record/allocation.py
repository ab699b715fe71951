"""Whose each attempt is, once aliases, partners and groups are known. All of it is derived."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from autograder.plan.reading import advice
from autograder.record import exceptions
from autograder.record.attempts import Attempt
from autograder.record.exceptions import ALIAS, ATTEMPT, EXCUSED, PARTNER, Ruling
from autograder.record.people import People, Person, student_id
from autograder.sheets.csv_files import simplified
from trainlab.errors import TrainlabError

Key = tuple[str, str | None]  # a person's id, and an assignment
Groups = Mapping[tuple[str, str], str]  # by person and assignment ("" for all): the group's name


@dataclass
class Work:
    """All that one person, pair or group has handed in for one assignment."""

    owner: str  # the id under which the gradebook has it
    assignment: str | None
    attempts: list[Attempt] = field(default_factory=list)  # in the order of their arrival
    members: list[str] = field(default_factory=list)  # the people whose grade it is
    # What exceptions.csv says of it: the attempt that must count, a new due time, the real time.
    pinned: Attempt | None = None
    extension: datetime | None = None
    handed_in: datetime | None = None

    @property
    def key(self) -> Key:
        return self.owner, self.assignment


@dataclass(frozen=True)
class Held:
    """An attempt that counts for nobody until the instructor says whose it is."""

    attempt: Attempt
    candidates: tuple[str, ...]  # the people whose it may be

    def __str__(self) -> str:
        return f"{self.attempt.file} is unassigned. {self.advice}"

    @property
    def advice(self) -> str:
        attempt, file = self.attempt, exceptions.FILE
        name = attempt.assignment or "ASSIGNMENT"
        if attempt.hold == "stray":
            return (
                f"This is {name}, but it came in another assignment's download. To count it, add "
                f"`{self.candidates[0]},{name},attempt,{attempt.id}` to {file}. To pass it over, "
                "name the attempt that does count there, or none."
            )
        if attempt.hold == "nameless":
            return (
                "Its path does not say whose it is. Put each student's files in a folder named "
                f"after them, or add `STUDENT,{name},attempt,{attempt.id}` to {file}."
            )
        whose = f"It could be from {' or '.join(self.candidates)}, or from somebody new."
        return (
            f"{whose if self.candidates else 'Its name can be read in several ways.'} Say whose "
            f"it is: add `STUDENT,,alias,{attempt.sender.label}` to {file}."
        )


@dataclass
class Allocation:
    works: dict[Key, Work] = field(default_factory=dict)  # by owner
    held: list[Held] = field(default_factory=list)
    displaced: list[Work] = field(default_factory=list)  # a partner's work counts in its place
    excused: set[Key] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


def group_of(groups: Groups, student: str, assignment: str | None) -> str:
    """The simplified name of a student's group for an assignment, or "" if they have none."""
    return simplified(groups.get((student, assignment or "")) or groups.get((student, ""), ""))


def apply_aliases(people: People, rulings: Iterable[Ruling]) -> None:
    for ruling in rulings:
        if ruling.kind == ALIAS and people.called(ruling.value):
            other = _person(people, ruling, ruling.value)
            people.join(other, _person(people, ruling, ruling.student))


def allocate(
    attempts: Sequence[Attempt],
    people: People,
    rulings: Sequence[Ruling],
    groups: Groups,
    assignments: Collection[str],
) -> Allocation:
    """Call `apply_aliases` first. Anyone whom only a ruling names is added to `people`."""
    found = Allocation(warnings=list(_strangers(people, rulings, attempts)))
    attempts = [a for a in attempts if a.assignment is None or a.assignment in assignments]
    pins = _pins(attempts, people, rulings)
    claimed = {attempt.id: key[0] for key, attempt in pins.items() if attempt}
    aliases = [ruling for ruling in rulings if ruling.kind == ALIAS]
    placed = {(attempt.content, attempt.file) for attempt in attempts if not attempt.hold}

    for attempt in attempts:
        owner, candidates = people.id_of(attempt.student), set[str]()
        if attempt.id in claimed:
            owner = claimed[attempt.id]
        elif attempt.hold:
            owner, candidates = _released(attempt, people, aliases)
        if not owner:
            unsettled = sorted(
                each for each in candidates if (each, attempt.assignment) not in pins
            )
            if (unsettled or not candidates) and (attempt.content, attempt.file) not in placed:
                found.held.append(Held(attempt, tuple(unsettled)))
        elif pins.get(key := (owner, attempt.assignment), attempt):
            if key not in found.works:
                found.works[key] = Work(*key, members=[owner], pinned=pins.get(key))
            found.works[key].attempts.append(attempt)

    _drop_outdated_unknowns(found.works, attempts)
    _form_groups(found.works, {(people.id_of(s), a): name for (s, a), name in groups.items()})
    _pair(found, people, rulings, assignments)
    _apply_dates(found, people, rulings)
    return found


def _person(people: People, ruling: Ruling, word: str) -> str:
    """The one person whom a ruling names. It may name them before anything else does."""
    if len(found := people.called(word)) > 1:
        raise TrainlabError(ruling.about(f"`{word}` could be {' or '.join(sorted(found))}."))
    if not found:
        people.add(Person(student_id(word)))
    return min(found, default=student_id(word))


def _strangers(
    people: People, rulings: Iterable[Ruling], attempts: Sequence[Attempt]
) -> Iterable[str]:
    """A sentence for each id in the file that may be a typing slip."""
    held = [attempt for attempt in attempts if attempt.hold]
    for ruling in rulings if attempts else ():
        is_claim = ruling.kind == ATTEMPT and any(a.is_called(ruling.value) for a in held)
        words = [ruling.student] * (ruling.kind != ALIAS and not is_claim)
        words += [ruling.value] * (ruling.kind in (ALIAS, PARTNER))
        for word in words:
            if not people.called(word) and not any(_is_meant(a, word) for a in held):
                hint = advice(word, people.everyone())
                yield ruling.about(f"nobody on record is called `{word}` so far. {hint}")


def _pins(
    attempts: Sequence[Attempt], people: People, rulings: Iterable[Ruling]
) -> dict[Key, Attempt | None]:
    """The attempts that must count. None means that no attempt does."""
    pins: dict[Key, Attempt | None] = {}
    by_id = {attempt.id: attempt for attempt in attempts}
    by_student: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        by_student[people.id_of(attempt.student)].append(attempt)
    for ruling in (ruling for ruling in rulings if ruling.kind == ATTEMPT):
        key = _person(people, ruling, ruling.student), ruling.assignment
        own = [a for a in by_student[key[0]] if a.assignment == key[1]]
        loose = [a for a in by_student[""] if a.assignment == key[1]]
        matches = [attempt for attempt in own + loose if attempt.is_called(ruling.value)]
        if (named := by_id.get(ruling.value)) and named.assignment == key[1]:
            matches = [named]  # even if it was taken for someone else's
        if ruling.value.casefold() == "none":
            pins[key] = None
        elif len(matches) == 1 and key not in pins and matches[0] not in pins.values():
            pins[key] = matches[0]
        elif len(matches) == 1:
            raise TrainlabError(ruling.about("an earlier line has this student or this attempt."))
        elif own or loose:
            listed = "; ".join(f"{a.id} ({a.file_name})" for a in (matches or own + loose)[:9])
            problem = f"`{ruling.value}` names {len(matches) or 'no'} attempts of {key[0]}."
            raise TrainlabError(ruling.about(f"{problem} Write one of these ids: {listed}."))
    return pins


def _released(attempt: Attempt, people: People, aliases: list[Ruling]) -> tuple[str, set[str]]:
    """A held attempt's owner if that is known by now, or else "" and the candidates."""
    if attempt.student:
        return "", {people.id_of(attempt.student)}
    for ruling in aliases:
        if ruling.assignment in (None, attempt.assignment) and _is_meant(attempt, ruling.value):
            return _person(people, ruling, ruling.student), set()
    if attempt.hold == "nameless":
        return "", set()
    student, candidates = people.whose(attempt.sender)
    return (people.id_of(student), set()) if student in people else ("", candidates)


def _is_meant(attempt: Attempt, word: str) -> bool:
    """Whether `word` names a held attempt, or its sender."""
    is_label = word.casefold() == attempt.sender.label.casefold()
    return is_label or attempt.is_called(word)


def _drop_outdated_unknowns(works: dict[Key, Work], attempts: Sequence[Attempt]) -> None:
    """A file that gave no clue to its assignment matters until its owner hands in another."""
    if unknown := [work for work in works.values() if not work.assignment]:
        arrival = {attempt.id: position for position, attempt in enumerate(attempts)}
        last: dict[str, int] = defaultdict(int)
        for work in works.values():
            last[work.owner] = max(last[work.owner], arrival[work.attempts[-1].id])
        for work in unknown:
            if arrival[work.attempts[-1].id] < last[work.owner]:
                del works[work.key]


def _form_groups(works: dict[Key, Work], groups: Groups) -> None:
    """Give what was handed in under a group's name to the members who handed in nothing else."""
    members: dict[str, set[str]] = defaultdict(set)
    for (student, _), name in groups.items():
        members[simplified(name)].add(student)
    teams: dict[tuple[str, str | None], Work] = {}
    for work in list(works.values()) if groups else ():
        names = [simplified(attempt.sender.name) for attempt in work.attempts]
        if name := next((name for name in names if name in members), ""):
            team = teams.setdefault((name, work.assignment), work)
            if team is not work:  # Canvas named the file after another member this time
                team.attempts += works.pop(work.key).attempts
    for (name, assignment), team in teams.items():
        present = [
            student
            for student in sorted(members[name])
            if group_of(groups, student, assignment) == name
            and works.get((student, assignment), team) is team
        ]
        team.members = present or team.members


def _pair(
    found: Allocation, people: People, rulings: Iterable[Ruling], assignments: Collection[str]
) -> None:
    """Partners share the work of the one in `value`, unless only the other's is worked."""
    works = found.works
    links: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for ruling in (ruling for ruling in rulings if ruling.kind == PARTNER):
        pair = _person(people, ruling, ruling.student), _person(people, ruling, ruling.value)
        for name in [ruling.assignment] if ruling.assignment else assignments:
            links[name].append(pair)
    for name, pairs in links.items():
        teams: dict[str, set[str]] = {}
        for pair in pairs:
            team = {member for student in pair for member in teams.get(student, {student})}
            teams |= dict.fromkeys(team, team)
        followers = {student for student, _ in pairs}
        shared = {
            m: work for work in works.values() if work.assignment == name for m in work.members
        }
        for members in {tuple(sorted(team)) for team in teams.values()}:
            authors = sorted((m for m in members if m in shared), key=followers.__contains__)
            authors.sort(key=lambda m: -max(attempt.rank for attempt in shared[m].attempts))
            for author in authors[1:]:
                if (left := shared[author]) is not shared[authors[0]]:
                    left.members.remove(author)
                    if not left.members:
                        found.displaced.append(works.pop(left.key))
            if authors:
                work = shared[authors[0]]
                work.members = sorted({*work.members, *members})


def _apply_dates(found: Allocation, people: People, rulings: Iterable[Ruling]) -> None:
    """Apply the `excused`, `extension` and `handed in` rows. Partners share their dates."""
    shared = {(m, work.assignment): work for work in found.works.values() for m in work.members}
    seen: dict[tuple[Key, str], Ruling] = {}
    for ruling in rulings:
        if ruling.kind == EXCUSED:
            found.excused.add((_person(people, ruling, ruling.student), ruling.assignment))
        elif ruling.time and people.called(ruling.student):
            key = _person(people, ruling, ruling.student), ruling.assignment
            if (earlier := seen.setdefault((key, ruling.kind), ruling)).time != ruling.time:
                raise TrainlabError(ruling.about(f"line {earlier.line} gives another time."))
            if work := shared.get(key) or found.works.get(key):
                if ruling.kind == exceptions.EXTENSION:
                    work.extension = max(ruling.time, work.extension or ruling.time)
                else:
                    work.handed_in = ruling.time
