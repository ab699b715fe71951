"""`autograder init` on a folder that is a course already, and the gradebook that it starts."""

import pytest
from nbgrader.api import get_alembic_version
from sqlalchemy import text

from autograder.course.creating import initialise
from autograder.course.folder import Course
from tests.support import FIRST, SECOND, save
from trainlab.errors import TrainlabError

THIRD = "02_activations"


def test_adding_a_notebook_keeps_those_that_the_file_does_not_list(course):
    (course / "course.toml").write_text('title = "Networks"  # and no line break')
    said = list(initialise(course, [THIRD]))
    assert list(Course(course).plan.assignments) == [FIRST, SECOND, THIRD]
    assert not any("set aside" in line for line in said)


def test_a_new_course_with_only_settings_gets_the_notebooks_that_are_named(tmp_path):
    save(tmp_path / "course.toml", b'title = "Networks"')
    list(initialise(tmp_path, [FIRST]))
    assert Course(tmp_path).source_names() == [FIRST]


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ('[[assignment]]\nnotebook = "00"\nname = "week1"', "", "the course has week1"),
        ('assignment = [{ notebook = "00" }]', None, f"Add {THIRD} to"),
        (f'[[assignment]]\nnotebook = "00"\nname = "{THIRD}"', None, f"Add {THIRD} to"),
    ],
)
def test_a_file_that_cannot_be_added_to_is_left_as_it_is(course, before, after, cause):
    (course / "course.toml").write_text(before)
    list(initialise(course))
    (course / "course.toml").write_text(kept := before if after is None else after)
    with pytest.raises(TrainlabError, match=cause):
        list(initialise(course, [THIRD]))
    assert (course / "course.toml").read_text() == kept


def test_options_that_an_existing_course_would_ignore_are_refused(course, tmp_path):
    with pytest.raises(TrainlabError, match="never written over") as refusal:
        list(initialise(course, [], "nn101", tmp_path / "shared"))
    with (course / "nbgrader_config.py").open("a") as file:
        print(*map(str.strip, str(refusal.value).splitlines()[1:]), sep="\n", file=file)
    list(initialise(course, [], "nn101", tmp_path / "shared"))
    assert "is ready" in list(initialise(course))[-1]
    with Course(course).gradebook() as gradebook:
        assert gradebook.find_assignment(FIRST).notebooks


def test_a_new_gradebook_has_the_version_that_nbgrader_would_give_it(course):
    with Course(course).gradebook() as gradebook:
        versions = gradebook.db.scalars(text("SELECT version_num FROM alembic_version")).all()
    assert versions == [get_alembic_version()]
