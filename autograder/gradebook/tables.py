"""The gradebook's tables: nbgrader's, and a few of ours beside them.

Ours are in the same database so that one transaction covers a score and what it was given for.
nbgrader's are used as plain tables, since its classes total whole tables for every row they load.
"""

from nbgrader import api
from sqlalchemy import JSON, Column, DateTime, Float, Integer, Interval, MetaData, Table, Text, text

STUDENT, ASSIGNMENT = api.Student.__table__, api.Assignment.__table__
SUBMISSION, NOTEBOOK = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
CELL, GRADE, COMMENT = api.BaseCell.__table__, api.Grade.__table__, api.Comment.__table__

_OURS = MetaData()

# Which attempt each of nbgrader's submissions now shows.
ENTRY = Table(
    "trainlab_entry",
    _OURS,
    Column("student", Text, primary_key=True),
    Column("assignment", Text, primary_key=True),
    Column("attempt", Text),
    Column("key", Text),  # a digest of the attempt's result
    Column("bases", JSON),  # by grade_id: what a mark on that cell is now given for
)
# Marks on answers that have since been replaced. They return if the answer does.
KEPT_MARK = Table(
    "trainlab_kept_mark",
    _OURS,
    Column("id", Integer, primary_key=True),
    Column("attempt", Text, index=True),
    Column("cell", Text),
    Column("basis", JSON),
    Column("score", Float),
    Column("extra", Float),
    Column("comment", Text),
)
# Extensions that were granted on submissions that have since been taken out. They still hold.
KEPT_EXTENSION = Table(
    "trainlab_kept_extension",
    _OURS,
    Column("student", Text, primary_key=True),
    Column("assignment", Text, primary_key=True),
    Column("extension", Interval),
)
# What rosters have said beyond nbgrader's own columns.
ALIAS = Table(
    "trainlab_alias",
    _OURS,
    Column("student", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", Text),
)
# The due dates that came from course.toml, and so go when it no longer has them.
PLANNED_DUE = Table(
    "trainlab_planned_due",
    _OURS,
    Column("assignment", Text, primary_key=True),
    Column("due", DateTime),
)

# Without these, finding one student's rows takes longer the larger the class is.
_INDEXES = {GRADE: "notebook_id", COMMENT: "notebook_id", NOTEBOOK: "assignment_id"}


def prepare(gradebook: api.Gradebook) -> None:
    _OURS.create_all(gradebook.db.connection())
    for table, column in _INDEXES.items():
        index = f"trainlab_{table.name}_{column} ON {table.name} ({column})"
        gradebook.db.execute(text(f"CREATE INDEX IF NOT EXISTS {index}"))
    gradebook.db.commit()
