"""Starting a worker, the process in which a student's code runs.

This module imports no torch, so that a worker can load while the command that wants it does.
"""

import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from trainlab.errors import GraderFault
from trainlab.running.limits import SETTINGS, Limits

_SET_PARENT_DEATH_SIGNAL = 1

# A worker, its pipe for requests, and its pipe for replies.
Launched = tuple[psutil.Process, IO[bytes], IO[bytes]]
Launch = Callable[[Path, Limits], Launched]  # starts one in a scratch folder


class Forking:
    """Workers forked by a server that has imported torch once. It ends when this process does."""

    def __init__(self, server: str, variables: Collection[str]) -> None:
        self.server, self.variables = server, variables
        self.lock = threading.RLock()
        self.process: psutil.Popen | None = None

    def warm_up(self) -> None:
        with self.lock:
            if self.process and self.process.poll() is None:
                return
            self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self.process = _python(self.server, self.variables, theirs, subprocess.DEVNULL)

    def launch(self, scratch: Path, **settings: Any) -> Launched:
        """`settings` go to the server's `prepare`."""
        request = json.dumps({"scratch": str(scratch), **settings}).encode()
        (their_reading, writing), (reading, their_writing) = os.pipe(), os.pipe()
        requests, replies = open(writing, "wb"), open(reading, "rb")  # noqa: SIM115
        try:
            with self.lock:
                self.warm_up()
                socket.send_fds(self.control, [request], [their_reading, their_writing])
                if not (reply := self.control.recv(8)):
                    raise OSError("the warm server has stopped")
            return psutil.Process(int.from_bytes(reply)), requests, replies
        except (OSError, psutil.Error) as error:
            raise GraderFault(f"The grader could not start a process: {error}") from None
        finally:
            os.close(their_reading)
            os.close(their_writing)


class Spawning:
    """A new Python for each worker, which works on any system."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.spare: psutil.Popen | None = None

    def warm_up(self) -> None:
        with self.lock:
            pipes = subprocess.PIPE, subprocess.PIPE
            self.spare = self.spare or _python("trainlab.running.spawned", os.environ, *pipes)

    def launch(self, scratch: Path, **settings: Any) -> Launched:
        """`settings` are for a server, and so have no effect here."""
        with self.lock:
            self.warm_up()
            process, self.spare = self.spare, None
        assert process
        request = json.dumps({"scratch": str(scratch), "grader": os.getpid()})
        process.stdin.write(f"{request}\n".encode())
        with suppress(OSError):  # if it has died, the caller finds no greeting
            process.stdin.flush()
        return process, process.stdin, process.stdout


def launcher(
    server: str = "trainlab.running.server", variables: Collection[str] = os.environ
) -> Forking | Spawning:
    """The quickest for this system: Windows has no fork, and on macOS a fork is unsafe.

    server: the module whose `main` makes the forks, where there are any.
    variables: the names in this process's environment that the server gets.
    """
    return Forking(server, variables) if sys.platform == "linux" else Spawning()


UNCONFINED = launcher()  # for one's own code, which runs with one's own rights


def end_with_parent() -> None:
    """Have Linux kill this process when its parent ends."""
    ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _python(module: str, variables: Collection[str], stdin: Any, stdout: int) -> psutil.Popen:
    """Run a module's `main`. Until a worker serves, it collects no garbage: that slows imports."""
    program = f"import gc; gc.disable(); import {module}; {module}.main()"
    return psutil.Popen(
        [sys.executable, "-P", "-c", program],
        stdin=stdin,
        stdout=stdout,
        env={name: value for name, value in os.environ.items() if name in variables} | SETTINGS,
        start_new_session=True,
    )
