"""A student's route on any system: `python -m tests.student_route [NOTEBOOK...]`.

The Windows and macOS jobs run this in place of pytest. NOTEBOOK is a number such as 06, and by
default every solved notebook is checked.
"""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from autograder.synthetic import working
from trainlab import paths
from trainlab.notebook.cells import grade_id

FIRST = "00_getting_started"
# An exercise, a wrong body for it, and what the student must be told.
WRONG = [
    ("accuracy", "return (a.argmax(1) == b).sum()", "You return how many rows are right"),
    ("numerical_gradient", "while True: pass", "numerical_gradient: it ran past the time limit"),
    ("sgd_step", "import time; time.sleep(3600)", "sgd_step: it ran past the time limit"),
]


def trainlab(*arguments, cwd, status=0):
    """Run the command, and return what it printed."""
    print("$ trainlab", *arguments, flush=True)
    command = [Path(sysconfig.get_path("scripts"), "trainlab"), *arguments]
    result = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE)
    sys.stdout.buffer.write(result.stdout)
    sys.stdout.flush()
    assert result.returncode == status, f"exit status {result.returncode}"
    return result.stdout.decode(errors="replace")


def save(notebook, path):
    path.write_bytes(working.saved(notebook).replace(b"\n", b"\r\n"))  # as git may do on Windows


def right_answers(home, names):
    for name in names:
        notebook = working.solved(name, "Déjà vu: σ ≈ 1.")
        del notebook["cells"][0]  # for the update to put back
        save(notebook, home / "work" / f"{name}.ipynb")
    assert trainlab("update", cwd=home).count(": updated") == len(names)
    assert ": updated" not in trainlab("update", cwd=home)
    trainlab("check", *names, cwd=home)
    trainlab("submit", names[0], cwd=home)
    upload = home / "work" / "to_upload" / f"{names[0]}.ipynb"
    assert upload.read_bytes() == (home / "work" / upload.name).read_bytes()


def wrong_answers(home):
    notebook = working.blank(FIRST)
    cells = {grade_id(cell): cell for cell in notebook["cells"]}
    for exercise, body, _ in WRONG:
        cells[exercise]["source"] = f"def {exercise}(a, b, h=None):\n    {body}"
    save(notebook, home / "work" / f"{FIRST}.ipynb")
    said = trainlab("check", FIRST, cwd=home, status=1)
    for *_, message in WRONG:
        assert message in said, message


def main():
    names = [n for n in paths.notebook_names() if n.startswith(tuple(sys.argv[1:] or [""]))]
    with tempfile.TemporaryDirectory(prefix="Zoë Müller ") as folder:
        trainlab("start", "--no-launch", cwd=folder)
        right_answers(Path(folder), names)
        wrong_answers(Path(folder))


if __name__ == "__main__":
    main()
