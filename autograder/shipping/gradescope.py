"""`autograder gradescope`: the zip that Gradescope builds an autograder from."""

import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import nbformat

from autograder.authoring import lessons
from autograder.authoring.composing import source_notebook
from autograder.course.folder import SEED_FILE, Course
from autograder.grading.assignments import installed, new_seed
from autograder.record.exceptions import assignment_called
from autograder.shipping import packaging

# Gradescope unpacks the zip in /autograder/source. Python goes beside it, in runtime/, since
# students' code must read Python and must not read the source.
SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
umask 022
cd "$(dirname "$0")/.."
if ! python3 -c 'import ctypes, pip; ctypes.CDLL("libseccomp.so.2")'; then
  apt-get update
  apt-get install --yes python3-pip libseccomp2
fi
export PATH="$PATH:$PWD/source/tools/bin"
command -v uv || python3 -m pip install --no-cache-dir --target source/tools uv

# uv fetches a Python if the image has none that fits.
# Each submission gets a new container, so all that can be compiled is compiled now.
export UV_PYTHON_INSTALL_DIR="$PWD/runtime/python" UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
uv venv --python '{python}' runtime/venv
install=(uv pip install --python runtime/venv 'torch=={torch}' ./source/project)
"${{install[@]}}" --torch-backend=cpu || "${{install[@]}}"
chmod -R a+rX runtime
runtime/venv/bin/python -P -m autograder.shipping.gradescope_run build {mode}
"""

RUN = """\
#!/usr/bin/env bash
set -euo pipefail
# Gradescope copies this file to /autograder, beside source/, submission/ and results/.
cd "$(dirname "$0")"
# Gradescope's own timeout gives no marks at all, so this one comes first. It ends with status 124.
timeout {seconds} runtime/venv/bin/python -P -m autograder.shipping.gradescope_run grade {mode} ||
  [ $? = 124 ]
"""
SPARE_SECONDS = 60


def gradescope(
    target: Path, wanted: Sequence[str], course: Course | None, confined: bool, minutes: int
) -> float:
    """Write the autograder of the `wanted` assignments, or of all. Returns its points."""
    known = course.assignments if course else installed()
    lesson_of = {name: assignment.master.lesson for name, assignment in known.items()}
    names = {assignment_called(word, lesson_of) for word in wanted} or set(known)

    own = packaging.tree(Path(__file__).resolve().parents[1], "autograder")
    own |= packaging.tree(lessons.LESSONS, "autograder/lessons")
    own |= packaging.tree(lessons.SOLUTIONS, "solutions")
    project = packaging.project(packaging.student_files() | own)
    files = {f"project/{name}": data for name, data in project.items()}
    for name in sorted(names):
        source = course.source(name) if course else source_notebook(name)
        files[f"course/source/{name}/{name}.ipynb"] = nbformat.writes(source).encode()
    files[f"course/{SEED_FILE.as_posix()}"] = str(new_seed()).encode()

    minor, mode = sys.version_info.minor, "confined" if confined else "unconfined"
    python, torch = f">=3.{minor}.1,<3.{minor + 1}", version("torch").partition("+")[0]
    files["setup.sh"] = SETUP.format(python=python, torch=torch, mode=mode).encode()
    files["run_autograder"] = RUN.format(seconds=60 * minutes - SPARE_SECONDS, mode=mode).encode()
    packaging.write_zip(target, files)
    return sum(known[name].max_autograded for name in names)
