"""Digests that tell when stored packs and results are out of date."""

import hashlib
from functools import cache
from pathlib import Path

import solutions
from trainlab import paths

# The folders whose code a score, a pack's known mistakes and a test depend on.
SCORING = paths.PACKAGE, Path(solutions.__file__).parent
DIAGNOSING = SCORING[0] / "cases", SCORING[1] / "mistakes"
TESTING = SCORING[0] / "cases", SCORING[0] / "runs"
# The folders that hold a module, or a package, for each lesson.
BY_LESSON = {
    *(SCORING[0] / name for name in ("cases", "runs", "figures")),
    *(SCORING[1] / name for name in ("", "mistakes", "variants")),
}


def digest(*parts: object) -> str:
    pieces = [part if isinstance(part, bytes) else ascii(part).encode() for part in parts]
    return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in pieces)).hexdigest()[:32]


@cache
def code_key(lesson: str, folders: tuple[Path, ...] = SCORING) -> str:
    """A digest of a lesson's code in `folders`. Other lessons' own modules are left out."""
    others = {paths.topic(name) for name in paths.notebook_names() if name != lesson}
    theirs = {folder / topic for folder in BY_LESSON for topic in others}
    theirs -= {*BY_LESSON, SCORING[1] / "catalogue"}
    files = [
        path
        for folder in folders
        for path in sorted(folder.rglob("*.py"))
        if not theirs & {path.with_suffix(""), path.parent}
    ]
    return digest(*(path.read_text(encoding="utf-8") for path in files))
