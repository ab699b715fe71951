"""`autograder bundle`: the students' kit, which holds `trainlab` and nothing else."""

from pathlib import Path

import nbformat

from autograder.course.folder import Course
from autograder.shipping import packaging

README = """\
# Trainlab: the students' kit

You need Python 3.13 or newer. On Windows, on Colab, or on Linux with no NVIDIA card, follow the
guide, trainlab/docs/student.md. On macOS, or on Linux with a card, run this in the zip's folder:

    python3 -m venv .venv
    .venv/bin/pip install ./{zip}
    .venv/bin/trainlab start
"""
# What a student runs. Colab has all but JupyterLab, in versions that meet these bounds, and its
# kernel stops working if pip replaces them.
DEPENDENCIES = (
    "cycler>=0.10",
    "huggingface-hub>=0.24",
    "ipython>=7.34",
    "ipywidgets>=7.7",
    "jinja2>=3.1",
    "jupyter-core>=5.3",
    "jupyterlab>=4.1",
    "markupsafe>=2",
    "matplotlib>=3.8",
    "numpy>=1.26",
    "pillow>=10",
    "pooch>=1.8",
    "psutil>=5.9",
    "rich>=13.7",
    "safetensors>=0.4",
    "torch>=2.11",
    "tqdm>=4.66",
    "traitlets>=5.7",
    "typer>=0.15",
)
FOR_AN_EXCHANGE = "nbgrader>=0.9.5"


def kit(course: Course | None = None) -> packaging.Files:
    """With a course, the kit holds that course's assignments and no other notebook."""
    files, dependencies = packaging.student_files(), list(DEPENDENCIES)
    if course:
        files = {name: data for name, data in files.items() if not name.endswith(".ipynb")}
        for name, assignment in course.assignments.items():
            notebook = nbformat.writes(assignment.master.notebook)
            files[f"trainlab/notebooks/{name}.ipynb"] = notebook.encode()
        # An exchange outside the course folder is one that students share, as on JupyterHub.
        exchange = Path(course.config.Exchange.get("root") or course.root)
        if not (course.root / exchange).resolve().is_relative_to(course.root):
            dependencies.append(FOR_AN_EXCHANGE)
    return packaging.project(files, dependencies)


def bundle(target: Path, course: Course | None) -> None:
    files = {**kit(course), "README.md": README.format(zip=target.name).encode()}
    packaging.write_zip(target, {f"trainlab-kit/{name}": data for name, data in files.items()})
