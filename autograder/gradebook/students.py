"""The gradebook's students, with the aliases and groups that rosters gave them."""

from nbgrader.api import Gradebook
from sqlalchemy import delete, insert, select, update

from autograder.gradebook.tables import ALIAS, STUDENT
from autograder.record.people import People, Person

# The kinds of alias: a key such as a login, a whole name, another id of theirs, and a group.
KEY, NAME, SAME, GROUP = "key", "name", "same", "group"
DETAILS = "first_name", "last_name", "email", "lms_user_id"


def ids(gradebook: Gradebook) -> set[str]:
    return set(gradebook.db.scalars(select(STUDENT.c.id)))


def people(gradebook: Gradebook) -> People:
    found = People()
    for row in gradebook.db.execute(select(STUDENT.c.id, *(STUDENT.c[key] for key in DETAILS))):
        found.add(Person(*(value or "" for value in row)))
    for student, kind, key, value in gradebook.db.execute(select(ALIAS)):
        if student not in found:
            continue  # removed with `nbgrader db`
        if kind == KEY:
            found.add_key(student, key)
        elif kind == NAME:
            found.add(Person(student, lms_name=value))
        elif kind == SAME:
            found.join(key, student)
    return found


def groups(gradebook: Gradebook) -> dict[tuple[str, str], str]:
    """Each group's name, by its member and the assignment, which is "" for all."""
    query = (
        select(ALIAS).join(STUDENT, STUDENT.c.id == ALIAS.c.student).where(ALIAS.c.kind == GROUP)
    )
    return {(row.student, row.key): row.value for row in gradebook.db.execute(query)}


def save(gradebook: Gradebook, student: str, **details: str) -> None:
    """Add a student, or fill in the details that are given."""
    values = {"id": student, **{key: value for key, value in details.items() if value}}
    if not gradebook.db.execute(update(STUDENT).filter_by(id=student).values(values)).rowcount:
        gradebook.db.execute(insert(STUDENT).values(values))


def save_alias(gradebook: Gradebook, student: str, kind: str, key: str, value: str = "") -> None:
    gradebook.db.execute(delete(ALIAS).filter_by(student=student, kind=kind, key=key))
    gradebook.db.execute(insert(ALIAS).values(student=student, kind=kind, key=key, value=value))
