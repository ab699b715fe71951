"""An installable copy of this installation, or of part of it, as files for a zip."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from trainlab import paths
from trainlab.files import write_atomically

Files = dict[str, bytes]

PROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "trainlab"
version = "{version}"
requires-python = "{python}"
dependencies = {dependencies}

[project.scripts]
{scripts}

[tool.hatch.build.targets.wheel]
packages = {packages}
"""


def tree(folder: Path, under: str) -> Files:
    """The files in `folder`, named as if it were `under`. Hidden files and caches are left out."""
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    inside = {path.relative_to(folder).as_posix(): path for path in files}
    return {
        f"{under}/{name}": path.read_bytes()
        for name, path in inside.items()
        if not any(part.startswith((".", "__pycache__")) for part in name.split("/"))
    }


def student_files() -> Files:
    """The package `trainlab` as a wheel lays it out, with only the students' pages of the docs."""
    files = tree(paths.PACKAGE, "trainlab") | tree(paths.NOTEBOOKS, "trainlab/notebooks")
    files |= tree(paths.DATASETS, "trainlab/datasets")
    files.pop("trainlab/datasets/rebuild.py", None)
    files = {name: data for name, data in files.items() if not name.startswith("trainlab/docs/")}
    return files | {f"trainlab/docs/{p.name}": p.read_bytes() for p in paths.STUDENT_DOCS}


def project(files: Files, dependencies: Sequence[str] | None = None) -> Files:
    """`files`, with what pip needs to install them. By default they need all that Trainlab does."""
    installed = metadata.distribution("trainlab")
    packages = sorted({name.partition("/")[0] for name in files})
    scripts = [point for point in installed.entry_points if point.name in packages]
    ours = [text for text in installed.requires or [] if not Requirement(text).marker]
    settings = PROJECT.format(
        version=installed.version,
        python=installed.metadata["Requires-Python"],
        dependencies=json.dumps(dependencies or ours),
        scripts="\n".join(f'{point.name} = "{point.value}"' for point in scripts),
        packages=json.dumps(packages),
    )
    licence = installed.read_text("licenses/LICENSE") or ""
    return {**files, "pyproject.toml": settings.encode(), "LICENSE": licence.encode()}


def write_zip(target: Path, files: Mapping[str, bytes]) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    write_atomically(target, content.getvalue())
