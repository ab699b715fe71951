"""What install.py does about the limits of Windows, and of Debian's Python."""

import sys
from pathlib import Path

import pytest

import install


@pytest.fixture
def clone(monkeypatch, tmp_path):
    """A folder for install.py, in which every pip command succeeds."""
    root = tmp_path / "Zoë Müller"
    root.mkdir()
    monkeypatch.setattr(install, "ROOT", root)
    monkeypatch.setattr(install, "SCRIPTS", root / ".venv" / "Scripts")
    monkeypatch.setattr(install, "runs", lambda *words, quietly=False: True)
    monkeypatch.setattr(install.venv, "create", lambda folder, **_: folder.mkdir(exist_ok=True))
    monkeypatch.setattr(install.shutil, "which", lambda name, path=None: None)
    monkeypatch.setattr(sys, "argv", ["install.py"])
    return root


def install_on(platform):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        install.main()


def test_a_folder_too_deep_for_torch(clone, monkeypatch):
    def touch(path):
        raise FileNotFoundError

    monkeypatch.setattr(Path, "touch", touch)
    with pytest.raises(SystemExit, match="Move the folder to a short path"):
        install_on("win32")
    assert not any(clone.iterdir())


def test_a_python_that_cannot_make_a_venv(clone, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match="apt install python3-venv"):
        install_on("linux")
    assert not any(clone.iterdir())
