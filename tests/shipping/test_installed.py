"""The wheel and the students' kit, each installed away from the checkout."""

import json
import re
import sys
import zipfile

import pytest

from autograder.authoring import lessons
from autograder.course.folder import Course
from autograder.shipping import bundle, gradescope, packaging
from solutions import catalogue
from tests.support import (
    FIRST,
    FULL,
    ROOT,
    hand_in,
    mistaken,
    needs_sandbox,
    new_environment,
    run,
    save,
    solved,
)
from trainlab import paths

OFFLINE = "--no-deps", "--no-build-isolation", "--no-index", "--quiet"


def installed(source, folder):
    scripts = new_environment(folder)
    run(scripts / "python", "-m", "pip", "install", *OFFLINE, source)
    return scripts


def names_in(path):
    with zipfile.ZipFile(path) as archive:
        return set(archive.namelist())


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The scripts and the site-packages of an environment that has Trainlab's wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, ROOT)
    scripts = installed(next(folder.glob("*.whl")), folder / "venv")
    return scripts, next(folder.glob("venv/lib/python*/site-packages"))


def test_the_wheel_holds_every_file_that_a_command_may_read(wheel):
    _, site = wheel
    wanted = packaging.student_files() | packaging.tree(paths.DOCS, "trainlab/docs")
    wanted |= packaging.tree(lessons.LESSONS, "autograder/lessons")
    for package in "autograder", "solutions":
        wanted |= packaging.tree(ROOT / package, package)
    assert [name for name in wanted if not (site / name).is_file()] == []


def test_the_wheel_zips_the_same_files_as_a_clone(wheel, shared_course, kit, tmp_path):
    scripts, _ = wheel
    gradescope.gradescope(tmp_path / "clone.zip", [], Course(shared_course), True, 10)
    for command, theirs in [("bundle", kit), ("gradescope", tmp_path / "clone.zip")]:
        options = "--course", shared_course, "--to", "wheel.zip"
        run(scripts / "autograder", command, *options, cwd=tmp_path)
        assert names_in(tmp_path / "wheel.zip") == names_in(theirs)


def test_the_wheel_refuses_a_new_lesson(wheel, tmp_path):
    scripts, site = wheel
    assert "Clone" in run(scripts / "autograder", "new", "pooling", cwd=tmp_path, status=2).stderr
    assert not list(site.glob("autograder/lessons/*pooling*"))


@needs_sandbox
def test_the_wheel_starts_and_grades(wheel, tmp_path):
    scripts, site = wheel
    run(scripts / "trainlab", "start", "--no-launch", cwd=tmp_path)
    assert len(list(tmp_path.glob("work/*.ipynb"))) == len(paths.notebook_names())

    run(scripts / "autograder", "init", "course", "00", cwd=tmp_path)
    hand_in(tmp_path / "course", "ada", solved())
    closed = [
        "solutions/getting_started.py",
        f"autograder/lessons/{FIRST}.md",
        f"trainlab/packs/{FIRST}.json",
    ]
    for number, file in enumerate(closed):
        assert (site / file).is_file()
        hand_in(tmp_path / "course", f"eve{number}", solved(accuracy=f"open({str(site / file)!r})"))
    said = run(scripts / "autograder", "grade", "--json", cwd=tmp_path / "course").stdout
    ada, *others = json.loads(said)
    assert (ada["score"], len(others)) == (sum(FULL.values()), 3)
    assert all("PermissionError" in result["exercises"]["accuracy"]["message"] for result in others)


@pytest.fixture(scope="module")
def kit(shared_course, tmp_path_factory):
    path = tmp_path_factory.mktemp("kit") / "trainlab-kit.zip"
    bundle.bundle(path, Course(shared_course))
    return path


def test_the_kit_works_alone(kit, tmp_path):
    scripts = installed(kit, tmp_path / "venv")
    assert not (scripts / "autograder").exists()
    run(scripts / "python", "-c", "import solutions", cwd=tmp_path, status=1)
    run(scripts / "trainlab", "start", "--no-launch", cwd=tmp_path)
    notebook, mistake = mistaken("numerical_gradient")
    save(tmp_path / "work" / f"{FIRST}.ipynb", notebook)
    said = run(scripts / "trainlab", "check", "00", cwd=tmp_path, status=1).stdout
    assert mistake.hint in said and "5 of 7" in said


def test_the_kit_gives_nothing_away(kit, shared_course):
    def squeezed(text):
        return re.sub(r'\\n|[\s",\\]', "", text)

    with zipfile.ZipFile(kit) as archive:
        names = archive.namelist()
        text = squeezed("".join(archive.read(n).decode(errors="ignore") for n in names))
    assert not [
        name for name in names if re.search("/(solutions|autograder|lessons|secret)/", name)
    ]
    secrets = [(shared_course / "secret" / "seed").read_text(), "BEGIN SOLUTION"]
    for name in paths.notebook_names():
        known = catalogue.load(name)
        answers = [*known.references.values(), *known.variants, *known.mistakes]
        secrets += [*lessons.model_answers(name).values(), *(a.source() for a in answers)]
    assert [secret for secret in secrets if squeezed(secret) in text] == []
