"""install.py's choices with pip stood in for, the container's entry point, and the weekly job."""

import json
import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

import install
from tests.support import ROOT, run


@pytest.fixture
def installing(monkeypatch, tmp_path):
    """Runs install.py, and returns its commands. Those for which `fails` is true fail."""

    def installing(platform="linux", card=False, fails=lambda command: False, version=None):
        commands = []

        def runs(*words, quietly=False):
            commands.append(" ".join(words))
            return "--no-index" not in words and not fails(commands[-1])

        with monkeypatch.context() as patch:
            patch.setattr(install, "runs", runs)
            patch.setattr(install, "ROOT", tmp_path)
            patch.setattr(install, "SCRIPTS", tmp_path / ".venv" / "bin")
            patch.setattr(install.venv, "create", lambda folder, **options: folder.mkdir())
            patch.setattr(install.shutil, "which", lambda name, path=None: card and not path)
            patch.setattr(sys, "argv", ["install.py"])
            patch.setattr(sys, "platform", platform)
            patch.setattr(sys, "version_info", version or sys.version_info)
            install.main()
        return commands

    return installing


@pytest.mark.parametrize(
    "platform, card, way",
    [
        ("linux", False, "uv pip install --torch-backend=cpu"),
        ("linux", True, "pip install"),
        ("win32", False, "pip install"),
        ("win32", True, "uv pip install --torch-backend=auto"),
        ("darwin", False, "pip install"),
    ],
)
def test_torch_suits_the_machine(installing, platform, card, way):
    _, *commands, last = installing(platform, card)
    [torch] = [command for command in commands if "torch" in command]
    assert torch.startswith(way) and last.endswith("constraints.txt --editable .")


def test_pip_steps_in_for_uv(installing):
    *_, torch, _ = installing(fails=lambda command: command.startswith("uv"))
    assert torch.startswith("pip install") and "constraints.txt torch" in torch


def test_a_python_too_new_for_the_tested_torch_gets_a_newer_one(installing, capsys):
    assert installing(fails=lambda c: "constraints" in c)[-1] == "pip install --editable ."
    assert "newer ones are used" in capsys.readouterr().out


def test_a_system_with_no_torch(installing, tmp_path):
    with pytest.raises(SystemExit, match=r"Intel Mac.*Colab"):
        installing("darwin", fails=lambda command: "torch" in command)
    assert not (tmp_path / ".venv").exists()


def test_an_old_python(installing, tmp_path):
    wanted = (ROOT / ".python-version").read_text().strip()
    with pytest.raises(SystemExit, match=f"needs Python {wanted} or newer"):
        installing(version=(3, 14, 8))
    assert not (tmp_path / ".venv").exists()


def test_a_venv_of_an_older_python_is_not_used_again(monkeypatch):
    monkeypatch.setattr(install, "SCRIPTS", Path(sys.executable).parent)
    monkeypatch.setattr(install, "OLDEST_PYTHON", sys.version_info[:2])
    assert install.has_venv()
    monkeypatch.setattr(install, "OLDEST_PYTHON", (3, sys.version_info.minor + 1))
    assert not install.has_venv()


def test_the_container_never_guesses_the_time_zone(course):
    entry = json.loads(re.search("ENTRYPOINT (.*)", (ROOT / "Containerfile").read_text())[1])
    assert "Set time_zone" in run(*entry, "grade", cwd=course, status=2).stderr
    plan = course / "course.toml"
    plan.write_text(plan.read_text().replace("# time_zone", "time_zone"))
    assert "--course" in run(*entry, "grade", "--help", cwd=course).stdout


def test_the_container_copies_all_that_the_install_reads():
    lines = re.findall(r"^COPY (.*) \S+$", (ROOT / "Containerfile").read_text(), re.MULTILINE)
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    files = "install.py", "pyproject.toml", "constraints.txt", "README.md", "LICENSE"
    assert set(" ".join(lines).split()) == {*folders, *files}


def test_the_weekly_job_runs_pytest_on_the_newest_versions():
    command = re.search("run: (make.*)", (ROOT / ".github/workflows/weekly.yml").read_text())[1]
    planned = run(*shlex.split(command), "--dry-run", "--always-make", cwd=ROOT).stdout
    assert "--constraints=''" in planned and "pytest" in planned
