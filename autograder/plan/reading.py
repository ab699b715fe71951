"""Reading `course.toml`. Every slip is reported with its line."""

import difflib
import math
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import date, datetime, time
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from autograder.plan.choices import Fitting, Plan
from trainlab.errors import TrainlabError
from trainlab.paths import notebook_names, topic

PLAN_FILE = "course.toml"
LARGEST = 2**16  # bytes
SAFE_NAME = re.compile(r"\w[\w.-]{0,99}")  # it names folders and files
END_OF_DAY = time(23, 59, 59)

Key = tuple[str | int, ...]


@dataclass(frozen=True)
class PlanFile:
    """The text of a `course.toml`, which can say on which line a key stands."""

    path: Path
    text: str

    def fault(self, key: Key, problem: str) -> TrainlabError:
        return TrainlabError(f"{self.path}, line {self._line(key)}: {problem}")

    def require_known(self, key: Key, word: str, known: Collection[str], what: str) -> None:
        if word not in known:
            raise self.fault(key, f"there is no {what} `{word}`. {advice(word, known)}")

    def _line(self, key: Key) -> int:
        """tomllib keeps no positions, so this cuts lines off the end until `key` is gone."""
        lines = self.text.split("\n")
        for count in reversed(range(len(lines))):
            with suppress(tomllib.TOMLDecodeError):
                start = tomllib.loads("\n".join(lines[:count]) + "\n")
                try:
                    reduce(getitem, key, start)  # type: ignore[arg-type]
                except LookupError:
                    return count + 1
        return 1


def advice(word: str, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(word, known, 1):
        return f"Did you mean `{close[0]}`?"
    return f"Choose from: {', '.join(known)}." if 0 < len(known) < 50 else "Check its spelling."


def open_plan(root: Path) -> PlanFile:
    """The course's file. A course without one has the defaults."""
    path = root / PLAN_FILE
    if path.exists() and path.stat().st_size > LARGEST:
        raise TrainlabError(f"{path} is larger than {LARGEST // 1024} KB.")
    try:
        return PlanFile(path, path.read_text(encoding="utf-8-sig") if path.exists() else "")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise TrainlabError(f"{path}, line {line}: the file is not UTF-8. Save it so.") from None


def read_plan(root: Path) -> Plan:
    return parse(open_plan(root))


def parse(file: PlanFile) -> Plan:
    """The plan in `file`. Names inside a lesson are checked when its notebook is composed."""
    try:
        table = _Table(file, (), tomllib.loads(file.text))
    except tomllib.TOMLDecodeError as error:
        last = f"line {len(file.text.splitlines())}"
        raise TrainlabError(f"{file.path}: {error}.".replace("end of document", last)) from None
    table.allow([*(f.name for f in fields(Plan) if f.name != "assignments"), "assignment"])
    if (zone := table.get("time_zone", str, 'a name such as "Europe/Berlin"')) is not None:
        file.require_known(("time_zone",), zone, available_timezones(), "time zone")

    assignments: dict[str, Fitting] = {}
    entries = table.items("assignment", dict, "written as [[assignment]], with double brackets")
    for index, entry in enumerate(entries or ()):
        fitting = _fitting(_Table(file, ("assignment", index), entry), zone)
        if fitting.name.casefold() in map(str.casefold, assignments):
            problem = f"two assignments are called `{fitting.name}`. Give each its own `name`."
            raise file.fault(
                ("assignment", index, "name" if "name" in entry else "notebook"), problem
            )
        assignments[fitting.name] = fitting

    drop = table.get("drop_lowest", int, "a whole number") or 0
    if not 0 <= drop < max(len(assignments), 1):
        raise file.fault(("drop_lowest",), "`drop_lowest` must leave at least one assignment.")
    return Plan(
        title=table.get("title", str, "text in quotes") or "",
        preamble=table.get("preamble", str, "text in quotes") or "",
        time_zone=zone,
        late_penalty_per_day=table.number("late_penalty_per_day", "from 0 to 1: 10% is 0.1", 1),
        drop_lowest=drop,
        assignments=assignments,
    )


def _fitting(table: "_Table", zone: str | None) -> Fitting:
    table.allow([f.name for f in fields(Fitting)])
    if not (notebook := table.get("notebook", str, 'a name in quotes, such as "02_activations"')):
        raise table.file.fault(table.key, "this assignment has no `notebook`.")
    notebook = _full_name(notebook)
    name = table.get("name", str, "text in quotes")
    if name is not None and not SAFE_NAME.fullmatch(name):
        raise table.wrong("name", "made of letters, digits, _, - and dots, with no spaces")
    parts = table.items("parts", int, "a list of numbers, such as [1, 2]")
    if parts == ():
        raise table.wrong("parts", "a list of one Part or more")

    names = 'a list of names, such as ["gelu"]'
    given, bonus = table.items("given", str, names) or (), table.items("bonus", str, names) or ()
    points = table.get("points", dict, "a table, such as { sigmoid = 2 }") or {}
    worth = _Table(table.file, (*table.key, "points"), points)
    for key, listed in (("bonus", bonus), ("points", points)):
        if both := set(given) & set(listed):
            raise table.file.fault((*table.key, key), f"`{min(both)}` is given, so not graded.")
    weight = table.number("weight", "0 or more")
    return Fitting(
        name=name or notebook,
        notebook=notebook,
        parts=parts,
        due=_due(table, zone),
        weight=1.0 if weight is None else weight,
        given=given,
        bonus=bonus,
        points={key: worth.number(key, "0 or more") or 0.0 for key in points},
        questions=table.items("questions", str, names),
    )


def _full_name(notebook: str) -> str:
    """`02` and `activations` stand for `02_activations`, as they do on the command line."""
    stem = notebook.removesuffix(".ipynb")
    return next((n for n in notebook_names() if stem in (n.partition("_")[0], topic(n))), stem)


def _due(table: "_Table", zone: str | None) -> datetime | None:
    wanted = "a date and time, such as 2027-02-01T23:59:00+01:00"
    due = table.values.get("due")
    if isinstance(due, str):
        with suppress(ValueError):
            due = (date if len(due) <= len("2027-02-01") else datetime).fromisoformat(due)
    if type(due) is date:
        due = datetime.combine(due, END_OF_DAY)
    if due is not None and not isinstance(due, datetime):
        raise table.wrong("due", wanted)
    if due and not due.tzinfo:
        return due.replace(tzinfo=ZoneInfo(zone)) if zone else due.astimezone()
    return due


@dataclass(frozen=True)
class _Table:
    file: PlanFile
    key: Key
    values: dict[str, Any]

    def allow(self, known: list[str]) -> None:
        for name in self.values:
            if self.key and name in {f.name for f in fields(Plan)} - set(known):
                problem = f"`{name}` is for the whole course: move it above the assignments."
                raise self.file.fault((*self.key, name), problem)
            self.file.require_known((*self.key, name), name, known, "setting")

    def wrong(self, name: str, wanted: str) -> TrainlabError:
        return self.file.fault((*self.key, name), f"`{name}` must be {wanted}.")

    def get(self, name: str, kind: type, wanted: str) -> Any:
        if name in self.values and type(self.values[name]) is not kind:
            raise self.wrong(name, wanted)
        return self.values.get(name)

    def items(self, name: str, kind: type, wanted: str) -> tuple[Any, ...] | None:
        if (values := self.get(name, list, wanted)) is None:
            return None
        if any(type(value) is not kind for value in values):
            raise self.wrong(name, wanted)
        return tuple(values)

    def number(self, name: str, wanted: str, most: float = math.inf) -> float | None:
        if (value := self.values.get(name)) is None:
            return None
        if type(value) not in (int, float) or not 0 <= value <= most or math.isinf(value):
            raise self.wrong(name, f"a number, {wanted}")
        return float(value)
