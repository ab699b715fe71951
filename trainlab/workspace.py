"""A student's folder of notebooks: making it, finding notebooks in it, and updating them."""

import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from trainlab import paths
from trainlab.errors import TrainlabError
from trainlab.files import write_atomically
from trainlab.notebook import masters, reading
from trainlab.notebook.cells import Cell, released_fingerprint
from trainlab.notebook.masters import Master
from trainlab.notebook.rebuilding import Rebuilt, rebuild

DEFAULT = Path("work")
BACKUPS = "backups"
RELOAD = (
    "If an updated notebook is open in JupyterLab, choose File > Reload Notebook from Disk before "
    "you go on. If JupyterLab says that the file has changed, choose Revert, not Overwrite."
)


def add_missing(folder: Path) -> list[str]:
    """Copy into `folder` each notebook that it lacks, and return their names."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [name for name in paths.notebook_names() if not (folder / f"{name}.ipynb").exists()]
    for name in missing:
        write_atomically(folder / f"{name}.ipynb", (paths.NOTEBOOKS / f"{name}.ipynb").read_bytes())
    _copy_guides(folder)
    return missing


def home() -> Path:
    """The folder of the student's notebooks: this one if they are here, or else `work`."""
    return Path() if Path.cwd().name == DEFAULT.name or _notebooks_in(Path()) else DEFAULT


def find(wanted: Sequence[Path]) -> list[Path]:
    """The notebooks that `wanted` names: by path, by folder, by name, or by a number such as 01."""
    found = []
    for path in wanted or [home()]:
        if path.is_file():
            matches = [path]
        else:
            matches = _notebooks_in(path) if path.is_dir() else _called(str(path))
        if not matches:
            raise TrainlabError(f"There is no notebook at {path}. `trainlab start` makes them.")
        found += matches
    return found


def rebuilt(path: Path, for_marking: bool = True) -> Rebuilt:
    cells = _cells(path)
    return rebuild(cells, masters.identify(cells, masters.installed(), path.name), for_marking)


def serialised(work: Rebuilt) -> str:
    return json.dumps(work.notebook(), indent=1, sort_keys=True) + "\n"


def update(folder: Path) -> Iterator[str]:
    """Carry the answers in `folder` into the installed notebooks, and say what was done."""
    backups = folder / BACKUPS / time.strftime("%Y-%m-%d-%H%M%S")
    held: dict[Path, tuple[Master, list[Cell]]] = {}
    is_changed, is_complete = False, True
    for path in find([folder]):
        try:
            work, before = rebuilt(path, for_marking=False), _cells(path)
            held[path] = work.master, before
            if not work.repairs and _essence(before) == _essence(work.notebook()["cells"]):
                yield f"{path.name}: up to date."
                continue
            write_atomically(backups / path.name, path.read_bytes())
            write_atomically(path, serialised(work))
        except reading.Unreadable as error:
            yield f"{path.name}: left as it is. {error}"
            continue
        except OSError as error:  # Windows replaces no file that another program has open
            yield f"{path.name}: left as it is. {error.filename}: {error.strerror}."
            is_complete = False
            continue
        is_changed = True
        yield f"{path.name}: updated. The old file is {backups / path.name}."
        yield from (f"  {repair}" for repair in work.repairs)
        yield from _changed_contracts(before, work)
    yield from _add_new(folder, held)
    _copy_guides(folder, backups)
    if is_changed:
        yield RELOAD
    if not is_complete:
        raise TrainlabError(
            "Not every notebook is updated. If another program has one open, close it there, "
            "and run `trainlab update` again."
        )


def _copy_guides(folder: Path, backups: Path | None = None) -> None:
    """The pages that notebooks link to. One that differs is replaced only if it can be kept."""
    for guide in paths.STUDENT_DOCS:
        path, content = folder / guide.name, guide.read_bytes()
        if path.exists():
            if not backups or path.read_bytes() == content:
                continue
            write_atomically(backups / path.name, path.read_bytes())
        write_atomically(path, content)


def _changed_contracts(before: list[Cell], work: Rebuilt) -> Iterator[str]:
    """A warning for each answered exercise whose signature or docstring has been corrected."""
    handed_out = set(map(released_fingerprint, before))
    for item in work.placed:
        is_new = any(handed_out) and released_fingerprint(item.cell) not in handed_out
        if item.edited and is_new and item.slot in work.master.functions:
            stub = work.master.cells[item.slot]["source"]
            yield f"  Your answer is kept, but its contract has changed. It now reads:\n{stub}"


def _add_new(folder: Path, held: dict[Path, tuple[Master, list[Cell]]]) -> Iterator[str]:
    """Add each notebook that `folder` lacks, with any answers to it from a copy of its lesson."""
    for master in masters.installed():
        path = folder / f"{master.name}.ipynb"
        if path.exists() or master.name in [known.name for known, _ in held.values()]:
            continue
        starts = [(rebuild([], master), "")] + [
            (rebuild(cells, master, for_marking=False), f", with your answers from {source.name}")
            for source, (known, cells) in held.items()
            if known.lesson == master.lesson
        ]
        work, whence = max(starts, key=lambda start: start[0].effort)
        write_atomically(path, serialised(work))
        yield f"{path.name}: added{whence}."


def _essence(cells: list[Cell]) -> list[tuple[str, str]]:
    """What an update would change: not outputs, blank cells or an editor's metadata."""
    return [
        (cell["source"], released_fingerprint(cell)) for cell in cells if cell["source"].strip()
    ]


def _cells(path: Path) -> list[Cell]:
    return reading.parse(reading.read_file(path))["cells"]


def _called(start: str) -> list[Path]:
    """The student's notebooks that have this name, or whose name or lesson starts so."""
    here = _notebooks_in(home())
    if named := [p for p in here if p.stem == start] or [
        p for p in here if p.name.startswith(start)
    ]:
        return named
    names = [master.name for master in masters.installed() if master.lesson.startswith(start)]
    return [path for path in here if path.stem in names]


def _notebooks_in(folder: Path) -> list[Path]:
    """The course's: in `folder` itself, and those that nbgrader fetched into their own folders."""
    names = paths.notebook_names()
    fetched = [path for name in names if (path := folder / name / f"{name}.ipynb").exists()]
    files = [*folder.glob("[!.]*.ipynb"), *fetched]
    present = {path.stem for path in files}
    return sorted(path for path in files if path.stem in names or _is_a_copy(path, present))


def _is_a_copy(path: Path, present: set[str]) -> bool:
    """Whether a file of another name is one of the course's notebooks, and not scratch work."""
    known = masters.installed()
    try:
        cells = _cells(path)
        master = masters.identify(cells, known, path.name)
    except masters.Foreign:
        return False
    except reading.Unreadable:
        return any(master.is_named_in(path.name) for master in known)
    began_as_it = len(masters.marks(cells) & master.marks) > len(master.marks) / 4
    return began_as_it or master.name not in present
