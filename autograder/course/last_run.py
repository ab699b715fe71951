"""What a course's last run read and wrote. If none of that has changed, its results stand.

Telling that needs neither nbgrader nor torch, whose imports would be most of such a run.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from autograder.grading.options import Options
from autograder.record import results
from autograder.record.digests import digest
from autograder.record.results import Result
from trainlab import paths
from trainlab.files import write_atomically

FILE = paths.SECRET_PACKS / "last_run.json"
CODE = [paths.PACKAGE.parent / package for package in ("trainlab", "solutions", "autograder")]


def states(watched: Sequence[Path]) -> dict[str, str]:
    """For each path, a digest of the names, sizes and change times of all the files under it."""
    return {str(path.resolve()): digest(sorted(_stats(path.resolve()))) for path in watched}


def remember(
    root: Path,
    given: Sequence[Path],
    options: Options,
    seen: dict[str, str],
    files: list[list[Path]],
) -> None:
    """`files` has, for each result, its own file and then any others that it needs."""
    record = {"request": _request(root, given, options), "seen": seen, "files": files}
    write_atomically(root / FILE, json.dumps(record, default=str))


def recall(root: Path, given: Sequence[Path], options: Options) -> list[Result] | None:
    """The last run's results, if it was asked for the same and they still stand."""
    with suppress(OSError, ValueError, KeyError):
        record = json.loads((root / FILE).read_bytes())
        is_same = not options.force and record["request"] == _request(root, given, options)
        if is_same and record["seen"] == states(list(map(Path, record["seen"]))):
            found = [results.load(Path(files[0])) for files in record["files"]]
            is_whole = all(os.path.exists(file) for files in record["files"] for file in files)
            return list(filter(None, found)) if is_whole and all(found) else None
    return None


def _request(root: Path, given: Sequence[Path], options: Options) -> str:
    places = [path.resolve() for path in [root, *given, *CODE]]
    return digest(
        places, replace(options, jobs=None, scheduler=None, force=False), version("torch")
    )


def _stats(path: Path) -> Iterator[tuple[str, int, int, int]]:
    inside = [
        os.path.join(folder, name)
        for folder, _, names in os.walk(path)
        if not folder.endswith("__pycache__")
        for name in names
    ]
    for file in inside if path.is_dir() else [str(path)]:
        with suppress(OSError):
            stat = os.lstat(file)
            yield file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
