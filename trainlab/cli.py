"""The `trainlab` command. Each sub-command imports what it needs, so that help is instant."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from trainlab import commands, paths, workspace
from trainlab.errors import TrainlabError

app = commands.application("Work through the Trainlab course.")

Folder = Annotated[
    Path | None, Argument(help="Your notebooks' folder. Default: this one if it has any, or work.")
]


@app.command()
def start(
    folder: Folder = None,
    launch: Annotated[bool, Option(help="Open JupyterLab.")] = True,
) -> None:
    """Copy the notebooks to a folder, never over your work, and open JupyterLab."""
    folder = folder or workspace.home()
    added = workspace.add_missing(folder)
    kept = len(paths.notebook_names()) - len(added)
    place = folder.resolve() if folder == Path() else folder
    count = "1 notebook" if len(added) == 1 else f"{len(added)} notebooks"
    print(f"{place}: {count} added, {kept} kept unchanged.", flush=True)
    if not launch:
        return
    command = [sys.executable, "-m", "jupyterlab"]
    command += [f"--LabApp.app_settings_dir={paths.PACKAGE / 'lab_settings'}"]  # renders the guides
    command += [f"{name}.ipynb" for name in added[:1] if not kept]
    if os.name == "posix":
        # A login shell would reset PATH, and JupyterLab's terminal would not find `trainlab`.
        terminal = {"shell_command": [os.environ.get("SHELL", "sh")]}
        command += [f"--ServerApp.terminado_settings={terminal!r}"]
        command += ["--allow-root"] if os.geteuid() == 0 else []
    with subprocess.Popen(command, cwd=folder) as lab:
        while lab.returncode is None:
            with suppress(KeyboardInterrupt):  # JupyterLab gets it too, and asks before it stops
                lab.wait()
    raise Exit(lab.returncode)


@app.command()
def update(folder: Folder = None) -> None:
    """Carry your work into corrected notebooks, keeping a backup, and add any new ones."""
    for line in workspace.update(folder or workspace.home()):
        print(line)


@app.command()
def check(
    notebooks: Annotated[
        list[Path] | None, Argument(help="Files, folders, or numbers such as 01. Default: all.")
    ] = None,
) -> None:
    """Run the visible tests on your saved notebooks. Exits with 1 unless all pass."""
    found = workspace.find(notebooks or [])
    _start_a_worker()
    from trainlab import progress

    # Ctrl-C ends the command at once, whatever its threads await. Workers clear up by themselves.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise Exit(not progress.check_all(found))


@app.command()
def submit(notebook: Annotated[Path, Argument(help="A file, or a number such as 01.")]) -> None:
    """Check a notebook, then hand it in, or write the file for you to upload."""
    found = workspace.find([notebook])
    if len(found) > 1:
        raise TrainlabError(f"{notebook} could be any of {len(found)} notebooks: name one file.")
    _start_a_worker()
    from trainlab import submitting

    submitting.submit(found[0])


def _start_a_worker() -> None:
    from trainlab.running.launching import UNCONFINED

    UNCONFINED.warm_up()  # it imports torch while this process does


def main() -> None:
    commands.run(app)
