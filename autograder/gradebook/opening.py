"""Opening the gradebook, or starting a new one."""

from collections.abc import Iterator
from contextlib import contextmanager

from nbgrader.api import Gradebook
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import NullPool, create_engine, inspect
from sqlalchemy.exc import DBAPIError

from trainlab.errors import TrainlabError


@contextmanager
def open_gradebook(url: str, course_id: str) -> Iterator[Gradebook]:
    try:
        _stamp_if_new(url)
        with Gradebook(url, course_id) as gradebook:
            yield gradebook
    except DBAPIError as error:
        raise TrainlabError(
            f"The gradebook {url.removeprefix('sqlite:///').rpartition('@')[2]} cannot be used "
            f"({error.orig}): close any program that has it open, and check the disk."
        ) from None


def _stamp_if_new(url: str) -> None:
    """Note nbgrader's schema version in an empty database, for `nbgrader db upgrade`.

    Otherwise nbgrader does so by starting the `alembic` command, which takes seconds.
    """
    with create_engine(url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            from alembic.migration import MigrationContext
            from alembic.script import ScriptDirectory

            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
