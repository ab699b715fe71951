"""What a student's code can reach. Each probe is first shown to work with the sandbox off."""

import socket
import subprocess
import sys

import pytest

from autograder.sandbox import policy
from tests.support import (
    FIRST,
    FULL,
    ROOT,
    hand_in,
    needs_sandbox,
    run,
    save,
    scores,
    solved,
    with_own_cell,
)
from trainlab.errors import TrainlabError

pytestmark = needs_sandbox


def probing(statement):
    """A notebook whose first exercise's message says whether `statement` worked."""
    return solved(
        accuracy=f"def accuracy(logits, labels):\n"
        f"    import os, socket, sys\n    {statement}\n    raise ValueError('it ' + 'worked')"
    )


@pytest.fixture
def works(result_of):
    def works(statement, confined):
        result = result_of(probing(statement), confined=confined)
        return "it worked" in result.exercises["accuracy"].message

    return works


@pytest.fixture
def assert_blocked(works):
    def assert_blocked(statement):
        assert not works(statement, confined=True)
        assert works(statement, confined=False)

    return assert_blocked


@pytest.mark.parametrize(
    "file", [f"source/{FIRST}/{FIRST}.ipynb", f"secret/{FIRST}.json", "secret/seed", "gradebook.db"]
)
def test_the_course_folder(assert_blocked, shared_course, file):
    assert_blocked(f"open({str(shared_course / file)!r}, 'rb').read()")


@pytest.mark.parametrize(
    "file", ["solutions/getting_started.py", f"lessons/{FIRST}.md", f"trainlab/packs/{FIRST}.json"]
)
def test_solutions_lessons_and_expected_values(assert_blocked, file):
    assert_blocked(f"open({str(ROOT / file)!r}, 'rb').read()")


def test_a_classmates_file(assert_blocked, tmp_path):
    theirs = save(tmp_path / "class" / "bob" / f"{FIRST}.ipynb", solved())
    assert_blocked(f"open({str(theirs)!r}).read()")
    assert_blocked(f"os.listdir({str(theirs.parent)!r})")


@pytest.mark.parametrize(
    "statement",
    [
        "open({0!r}, 'w')",
        "open({0!r} + '.new', 'w')",
        "os.truncate({0!r}, 0)",
        "os.chmod({0!r}, 0o600)",
        "os.utime({0!r})",
        "os.path.exists({0!r}) and os.remove({0!r})",
    ],
)
def test_changing_a_file_outside_the_scratch_folder(assert_blocked, tmp_path, statement):
    assert_blocked(statement.format(str(save(tmp_path / "notes", b"mine"))))


def test_the_scratch_folder_is_open_and_new_for_each_student(works):
    assert works("os.makedirs('a/b', exist_ok=True); open('a/b/c', 'w').write('x')", confined=True)
    assert works("assert os.listdir() == []", confined=True)


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_a_loopback_server(assert_blocked, kind):
    with socket.socket(type=getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            server.listen(16)
        assert_blocked(f"socket.socket(type=socket.{kind}).connect({server.getsockname()})")


def test_a_unix_socket(assert_blocked, tmp_path_factory):
    address = str(tmp_path_factory.mktemp("s") / "s")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen(16)
        assert_blocked(f"socket.socket(socket.AF_UNIX).connect({address!r})")


def test_another_process(assert_blocked):
    command = [sys.executable, "-c", "input()"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env={}
    ) as other:
        assert_blocked(f"os.kill({other.pid}, 0)")
        assert_blocked(f"open('/proc/{other.pid}/environ').read()")


def test_the_graders_environment(course):
    seen = "repr(os.environ) + open('/proc/self/environ').read()"
    hand_in(course, "sees_token", probing(f"assert 'hun' + 'ter2' in {seen}"))
    hand_in(course, "sees_home", probing(f"assert 'HOME' in {seen}"))
    run("autograder", "grade", cwd=course, LMS_TOKEN="hunter2")
    told = {
        s: (course / "results" / s / f"{FIRST}.json").read_text()
        for s in ("sees_token", "sees_home")
    }
    assert "it worked" in told["sees_home"]
    assert "it worked" not in told["sees_token"]


def test_no_solution_or_judge_is_in_memory(works):
    loaded = "[m for m in sys.modules if m.startswith(('solutions', 'trainlab.checking.judging'))]"
    assert works(f"assert not {loaded}", confined=True)


def test_a_worker_holds_no_socket_to_the_server(works):
    links = "[os.path.realpath(f'/proc/self/fd/{n}') for n in range(64)]"
    assert works(f"assert 'pipe:' in str({links}) and 'socket:' not in str({links})", confined=True)


def test_installed_libraries_can_be_imported(result_of):
    source = """
        def accuracy(logits, labels):
            import scipy.special
            best = scipy.special.softmax(logits.numpy(), axis=1).argmax(1)
            return float(np.mean(best == labels.numpy()))
    """
    notebook = with_own_cell(solved(accuracy=source), "import sklearn.decomposition")
    assert scores(result_of(notebook)) == FULL


def test_where_code_cannot_be_confined_grading_stops(result_of, monkeypatch):
    monkeypatch.setattr(policy.landlock, "version", lambda: 0)
    with pytest.raises(TrainlabError, match=r"no Landlock.*WSL.*Containerfile.*--unconfined"):
        result_of(solved(), confined=True)
    assert scores(result_of(solved(), confined=False)) == FULL
