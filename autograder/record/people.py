"""People: each has one id, and is found by any of their aliases.

A key, such as a Canvas user id or an e-mail address, identifies someone. A name does so only if
nobody shares it.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

from autograder.record.attempts import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, Attempt, Sender
from autograder.record.digests import digest
from autograder.sheets.csv_files import simplified
from autograder.sheets.rosters import Enrolment


@dataclass(frozen=True)
class Person:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    lms_name: str = ""  # as a download or a sheet gave it, whole

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.lms_name


def student_id(name: str) -> str:
    """`name`, safe as a folder's name and in the formgrader's pages, which do not escape it."""
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode()).strip(" ")
    safe = re.sub(r'[<>"&/\\:*?|\[\]\x00-\x1f]', "_", text).lstrip(".")
    safe = safe.encode()[-110:].decode(errors="ignore")
    # Two names must not become one id.
    return safe if text and safe == text else f"{safe or 'unnamed'}-{digest(text)[:4]}"


class People:
    """Everyone on record. Two ids that turn out to be one person both stay, and are joined.

    A scope is a system within which each person has just one key, such as Canvas, the logins, or
    one Moodle assignment. So two keys in one scope are two people, even if their names are alike.
    """

    def __init__(self) -> None:
        self._persons: dict[str, Person] = {}
        self._joined: dict[str, str] = {}
        self._by_key: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._scopes: dict[str, set[str]] = defaultdict(set)  # by id: where each has a key
        self._certain: set[tuple[str, str]] = set()  # the same pairs, if not guessed by name
        self._senders: dict[tuple[str, str], set[str]] = defaultdict(set)  # by scope and name
        self._learnt: set[tuple[str, Sender]] = set()

    def __contains__(self, student: str) -> bool:
        return student in self._persons

    def id_of(self, student: str) -> str:
        while student in self._joined:
            student = self._joined[student]
        return student

    def everyone(self) -> dict[str, Person]:
        """By id, with each detail from whichever of their joined ids has it."""
        found = {key: person for key, person in self._persons.items() if key not in self._joined}
        for other in self._joined:
            student = self.id_of(other)
            found[student] = _completed(found[student], self._persons[other])
        return found

    def add(self, person: Person) -> None:
        student, known = person.id, self._persons.get(person.id)
        self._persons[student] = _completed(known, person) if known else person
        self._by_key[f"login:{student.casefold()}"].add(student)
        for key in keys_of(Enrolment(email=person.email, lms_user_id=person.lms_user_id)):
            self.add_key(student, key)
        for name in _spellings(person.first_name, person.last_name, person.lms_name):
            self._by_name[name].add(student)

    def add_key(self, student: str, key: str) -> None:
        self._by_key[key].add(student)
        self._scopes[student].add(scope := _scope_of(key))
        self._certain.add((student, scope))

    def announce(self, sender: Sender) -> None:
        """Note a sender, whoever they are, so that namesakes in one download are not confused."""
        self._senders[sender.scope, simplified(sender.name)].add(sender.key)

    def learn(self, attempt: Attempt) -> None:
        """From now on, the key and the name of an attempt's sender lead to its student."""
        sender, student = attempt.sender, attempt.student
        self.announce(sender)
        if not student or (student, sender) in self._learnt:
            return
        self._learnt.add((student, sender))
        self.add(Person(student, lms_name=sender.name if sender.system != CANVAS else ""))
        for other in self._by_key[sender.key] - {student} if sender.system == CANVAS else ():
            self.join(other, student)  # a roster may have added them under another id
        self._by_key[sender.key].add(student)
        self._by_name[simplified(sender.name)].add(student)
        self._scopes[student] |= {sender.scope, *["login"] * (sender.system == BLACKBOARD)}
        if sender.label == student:
            self._certain.add((student, sender.scope))

    def join(self, other: str, student: str) -> None:
        """From now on, `other` is one more id of `student`."""
        for each in (other, student):
            self.add(Person(each))
        if self.id_of(other) != self.id_of(student):
            self._joined[self.id_of(other)] = self.id_of(student)

    def called(self, word: str) -> set[str]:
        """Whom an instructor could mean by `word`: an id, any alias, or a name."""
        if word in self._persons:
            return {self.id_of(word)}
        found = self._with([f"login:{each.casefold()}" for each in (word, student_id(word))])
        if not found and word.isdecimal():  # a spreadsheet drops the zeros of 00123
            found = self._with([f"{CANVAS}:{word}", f"{BRIGHTSPACE}:{word}"])
            found = found or self._with([f"login:{'0' * zeros}{word}" for zeros in range(1, 9)])
        if not found and (canvas := re.fullmatch(r"\S+_(\d+)", word)):
            found = self._with([f"{CANVAS}:{canvas[1]}"])
        return set(map(self.id_of, found or self._named([simplified(word)])))

    def whose(self, sender: Sender) -> tuple[str, set[str]]:
        """The id that a sender's files go under or, if that is in doubt, "" and the candidates."""
        is_anonymous = sender.system == MOODLE and not sender.name
        if not sender.system and sender.label in self._persons:
            return sender.label, set()
        found = self._with([sender.key])
        if not found and not is_anonymous:
            found = self._with([f"login:{sender.label.casefold()}"])
        if not found and not sender.system and sender.user.isdecimal():
            found = self._with([f"{CANVAS}:{sender.user}", f"{BRIGHTSPACE}:{sender.user}"])
        if not found and sender.system != BLACKBOARD:
            found = self._named([simplified(sender.name)])
            others = {self.id_of(s) for s in found if (s, sender.scope) in self._certain}
            found = {s for s in found if not sender.system or self.id_of(s) not in others}
            twins = self._senders[sender.scope, simplified(sender.name)] - {sender.key}
            if found and twins and sender.system:
                return "", set(map(self.id_of, found))
        if len(persons := set(map(self.id_of, found))) > 1:
            return "", persons
        if not found and sender.label in self._persons:
            return f"{sender.label}-{digest(sender.key)[:4]}", set()
        return min(found, default=sender.label), set()

    def in_row(self, row: Enrolment, is_name_unique: bool, assignment: str = "") -> set[str]:
        """The people on record whom a row of a roster or a grade sheet stands for."""
        keys = keys_of(row)
        if row.participant:  # with blind marking, the download has only the number
            start = f"{MOODLE}:{assignment}:" if assignment else "login:participant_"
            keys.append(start + row.participant)
        found = self._with(keys)
        kinds = {_scope_of(key) for key in keys_of(row)} - {MOODLE}
        names = _spellings(row.first_name, row.last_name, row.name)
        if is_name_unique:
            found |= {s for s in self._named(names) if not kinds & self._scopes[s]}
        if not found and (number := row.lms_user_id or row.participant):
            # A folder that was named after the LMS's files, such as king_101.
            words = [*names, *map(simplified, row.name.split())]
            folders = self._with([f"login:{word}_{number}" for word in words])
            found = {student for student in folders if self._scopes[student] <= {"", "login"}}
        return set(map(self.id_of, found))

    def _with(self, keys: Iterable[str]) -> set[str]:
        return {student for key in keys for student in self._by_key.get(key, ())}

    def _named(self, names: Iterable[str]) -> set[str]:
        return {student for name in names if name for student in self._by_name.get(name, ())}


def keys_of(row: Enrolment) -> list[str]:
    keys = [f"login:{login.casefold()}" for login in (*row.logins, row.email) if login]
    keys += [f"{system}:{row.lms_user_id}" for system in (CANVAS, BRIGHTSPACE) if row.lms_user_id]
    return keys + [f"{MOODLE}:{simplified(row.name)}:{row.participant}"] * bool(row.participant)


def _scope_of(key: str) -> str:
    return "email" if "@" in key else key.partition(":")[0]


def _spellings(first: str, last: str, whole: str) -> set[str]:
    """A name in both orders, since Canvas puts the family name first."""
    if not (first or last):
        last, _, first = whole.rpartition(",")
    return {simplified(first + last), simplified(last + first), simplified(whole)} - {""}


def _completed(person: Person, other: Person) -> Person:
    lacking = [field.name for field in fields(Person) if not getattr(person, field.name)]
    filled = {name: getattr(other, name) for name in lacking if getattr(other, name)}
    return replace(person, **filled) if filled else person
