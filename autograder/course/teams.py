"""The group that each student is in, by the rosters."""

from collections.abc import Mapping

from autograder.course.records import Record
from autograder.course.standings import Term
from autograder.gradebook import students
from autograder.record.allocation import Key, group_of

Teams = Mapping[Key, str]  # by person and assignment: the group's simplified name


def teams(record: Record, term: Term) -> Teams:
    stored = students.groups(record.gradebook).items()
    groups = {(term.people.id_of(student), name): group for (student, name), group in stored}
    return {
        (student, name): group
        for student, name in ((each.person.id, each.notebook) for each in term.standings)
        if (group := group_of(groups, student, name))
    }
