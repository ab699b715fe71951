import shutil

import pytest
import torch

from trainlab import paths, startup

startup.quicken()
torch.set_num_threads(1)
paths.put_scripts_on_path()

# Fixtures import what they need, so that the GPU tests run on a machine with no Jupyter.


@pytest.fixture(scope="session")
def shared_course(tmp_path_factory):
    """A course of the first two notebooks. Tests that store anything use `course`."""
    from autograder.course.creating import initialise
    from tests.support import FIRST, SECOND

    root = tmp_path_factory.mktemp("shared") / "course"
    list(initialise(root, [FIRST, SECOND]))
    return root


@pytest.fixture
def course(shared_course, tmp_path):
    return shutil.copytree(shared_course, tmp_path / "course")


@pytest.fixture
def term(course, monkeypatch):
    """A course to run a term in, whose notebooks are judged by their text and not run."""
    from autograder.authoring import releasing
    from autograder.grading import jobs
    from tests.terms import Term, blanked, hidden, judged_by_text

    monkeypatch.setattr(jobs, "run", judged_by_text)
    monkeypatch.setattr(releasing, "blanked", blanked)
    monkeypatch.setattr(releasing, "hidden", hidden)
    return Term(course)


@pytest.fixture
def result_of(shared_course, tmp_path):
    """Grades one student's notebook, or the bytes of one."""
    from tests.support import FIRST, graded, save

    def result_of(content, file=f"{FIRST}.ipynb", **options):
        save(tmp_path / "class" / "ada" / file, content)
        return graded(shared_course, tmp_path / "class", record=False, **options)["ada"]

    return result_of


def pytest_ignore_collect(collection_path, config):
    """`pytest -m gpu` does not even import the other tests, which need Jupyter."""
    is_other = collection_path.name.startswith("test_") and collection_path.name != "test_gpu.py"
    return (config.option.markexpr == "gpu" and is_other) or None
