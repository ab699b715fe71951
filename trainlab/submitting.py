"""`trainlab submit`: check a notebook, hand it in, and give a receipt."""

import hashlib
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

from jupyter_core.paths import jupyter_config_path

from trainlab import progress, workspace
from trainlab.errors import TrainlabError
from trainlab.files import write_atomically

UPLOADS = "to_upload"


def submit(path: Path) -> None:
    state = progress.measure(path)
    progress.explain(path, state)
    name = state.work.master.name
    # The repaired copy goes, so that it is marked rightly by plain nbgrader too.
    content = workspace.serialised(state.work).encode() if state.work.repairs else path.read_bytes()

    if course := _through_exchange(name, content):
        outcome = f"Handed in to the course {course}."
    else:
        upload = path.parent / UPLOADS / f"{name}.ipynb"
        write_atomically(upload, content)
        outcome = f"Not handed in yet: upload {upload} to your course's site."
    print(
        f"Receipt for {name}",
        f"  time             {datetime.now().astimezone():%Y-%m-%d %H:%M:%S %Z}",
        f"  visible points   {state.points}",
        f"  written answers  {state.written}",
        f"  SHA-256          {hashlib.sha256(content).hexdigest()}",
        outcome,
        sep="\n",
    )


def _through_exchange(name: str, content: bytes) -> str:
    """Hand in if the class has an exchange. Returns its course, or else nothing."""
    files = [
        file
        for folder in [".", *jupyter_config_path()]
        for pattern in ("nbgrader_config.*", "jupyter_config.*")
        for file in Path(folder).glob(pattern)
    ]
    if files and find_spec("nbgrader"):  # it is slow to import, and with no settings has no course
        from trainlab import exchange

        return exchange.hand_in(name, content)
    for settings in files:
        if settings.stem == "nbgrader_config":
            raise TrainlabError(
                f"Not handed in. {settings} says that your class hands in through nbgrader, "
                "which is not installed: run `pip install nbgrader`, and submit again."
            )
    return ""
