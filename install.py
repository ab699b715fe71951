"""Install Trainlab from this clone into .venv, on any system: `python install.py [EXTRA]`.

It needs only the standard library, and must get as far as its first message on an old Python.
"""

import argparse
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SCRIPTS = ROOT / ".venv" / ("Scripts" if sys.platform == "win32" else "bin")
OLDEST_PYTHON = (3, 15)  # a grader must read all the syntax that students' own Python does
TORCH = "torch>=2.11"
# The torch that pip finds has 3 GB of CUDA on Linux, and none on Windows. Where that is the wrong
# build, uv fetches the right one. The key is the system, and whether it has an NVIDIA card.
UV_BACKENDS = {("linux", False): "cpu", ("win32", True): "auto"}
LONGEST_PATH = 192  # in characters, from this folder to the most deeply nested of torch's files

OLD_PYTHON = "Trainlab needs Python 3.15 or newer: run this with one, or use conda."
NO_VENV = "This Python cannot make a .venv: on Debian or Ubuntu, `sudo apt install python3-venv`."
TOO_DEEP = (
    "Windows limits the length of a path, and torch's files do not fit in this folder. "
    "Move the folder to a short path, such as C:\\trainlab, and run this again."
)
NO_UV = "uv could not fetch torch, so pip will install the usual build, which {}."
NO_TORCH = (
    "torch could not be installed: the lines above say why. If pip found no version and you are "
    "online, torch has no build for this system (an Intel Mac, macOS 13, or a 32-bit or very new "
    "Python). Try a 64-bit Python 3.15, or work on Colab."
)


def runs(module: str, *arguments: str, quietly: bool = False) -> bool:
    command = [str(SCRIPTS / "python"), "-m", module, *arguments]
    return not subprocess.run(command, cwd=ROOT, capture_output=quietly).returncode


def long_paths_fit() -> bool:
    """Windows allows 260 characters, unless an administrator has lifted that limit."""
    probe = ROOT / ("x" * (LONGEST_PATH - 1))
    try:
        probe.touch()
    except FileNotFoundError:  # which is what Windows says of a path that is too long
        return False
    probe.unlink()
    return True


def has_venv() -> bool:
    """Whether .venv is there and works, with a Python that is new enough."""
    probe = f"import sys; sys.exit(sys.version_info < {OLDEST_PYTHON})"
    python = shutil.which("python", path=str(SCRIPTS))
    if not python:
        return False
    return not subprocess.run([python, "-c", probe], capture_output=True).returncode


def has_torch(pins: "list[str]") -> bool:
    """Install torch unless it is there, and return whether it is there now."""
    if runs("pip", "install", "--no-index", *pins, TORCH, quietly=True):
        return True
    backend = UV_BACKENDS.get((sys.platform, bool(shutil.which("nvidia-smi"))))
    if backend:
        runs("pip", "install", "--quiet", "uv")
        is_installed = runs("uv", "pip", "install", f"--torch-backend={backend}", *pins, TORCH)
        runs("pip", "uninstall", "--quiet", "--yes", "uv")
        if is_installed:
            return True
        drawback = "is a 3 GB download" if backend == "cpu" else "cannot use your GPU"
        print(NO_UV.format(drawback), flush=True)
    return runs("pip", "install", "--only-binary=:all:", *pins, TORCH)


def main() -> None:
    parser = argparse.ArgumentParser(description="Install Trainlab into .venv.")
    parser.add_argument("extra", nargs="?", help="also: dev, site, cluster, deep or benchmarks")
    parser.add_argument(
        "--constraints", default="constraints.txt", help="a file of versions; empty for the newest"
    )
    options = parser.parse_args()
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(OLD_PYTHON)
    is_windows = sys.platform == "win32"
    if is_windows and not long_paths_fit():
        sys.exit(TOO_DEEP)
    is_usable = has_venv()
    is_new = not (is_usable and shutil.which("pip", path=str(SCRIPTS)))
    if is_new:
        if not find_spec("ensurepip"):
            sys.exit(NO_VENV)
        venv.create(SCRIPTS.parent, clear=not is_usable, with_pip=True, symlinks=not is_windows)

    pins = ["--constraint", options.constraints] if options.constraints else []
    if not has_torch(pins):
        if not pins or not has_torch([]):
            if is_new:  # or a second try, with another Python, would use this one again
                shutil.rmtree(SCRIPTS.parent)
            sys.exit(NO_TORCH)
        print("The tested versions have no build for this system, so newer ones are used.")
        pins = []
    target = f".[{options.extra}]" if options.extra else "."
    if not runs("pip", "install", *pins, "--editable", target):
        sys.exit(1)
    print(f"Installed. To open the course, run: {SCRIPTS.relative_to(ROOT) / 'trainlab'} start")


if __name__ == "__main__":
    main()
