"""The grader's end of a student's process: asking it things, and stopping it at a limit."""

import math
import os
import signal
import tempfile
import threading
import time
from contextlib import suppress
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from typing import Any

import psutil

from trainlab.errors import GraderFault
from trainlab.running import limits as fixed
from trainlab.running import messages
from trainlab.running.clock import Clock
from trainlab.running.launching import Launch
from trainlab.running.limits import Limits

POLL_SECONDS = 0.05
CRASHED = "Python ended abruptly: the code crashed it, or called os._exit()"
GARBLED = "its results were too large, or could not be read"


class Cause(Enum):
    TIME = auto()
    SIZE = auto()  # of its memory, threads, files or results
    CRASH = auto()


class Stopped(Exception):
    """The process is gone. The message says what the student's code did."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause
        self.statement: tuple[int, int] | None = (
            None  # the running one's index in its cell, and line
        )


class StudentProcess:
    """A worker in a scratch folder of its own. A thread watches it, and kills it at a limit."""

    def __init__(self, launch: Launch, limits: Limits) -> None:
        self.limits, self.device = limits, "cpu"
        self.breach: Stopped | None = None
        self.seconds = self.allowed = float(fixed.START_SECONDS)
        self.last_seconds = 0.0
        self.statement: tuple[int, int] | None = None
        self.scratch = tempfile.TemporaryDirectory(prefix="trainlab-", ignore_cleanup_errors=True)
        self.launched, self.requests, self.replies = launch(Path(self.scratch.name), limits)
        self.process, self.clock = self.launched, Clock(self.launched)
        self.closing = threading.Event()
        self.watcher = threading.Thread(target=self._watch, daemon=True)
        self.watcher.start()
        try:
            greeting = messages.receive(self.replies)
        except (EOFError, ValueError):
            greeting = {"fault": f"The grader could not start Python. {self.breach or ''}".strip()}
        if "fault" in greeting:
            self.close()
            raise GraderFault(greeting["fault"])
        self.device, self.allowed = greeting["device"], math.inf
        if greeting["pid"] != self.process.pid:  # on Windows, a venv's python.exe starts another
            self.process = psutil.Process(greeting["pid"])
        self.clock = Clock(self.process)

    def ask(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        self.statement = None
        try:
            started = self.clock.seconds()
            self.seconds, self.allowed = seconds, started + seconds
            messages.send(self.requests, request)
            while messages.NOTICE in (reply := messages.receive(self.replies)):
                self._heed(**reply[messages.NOTICE])
            self.clock.importing(False)
            self.last_seconds, self.allowed = self.clock.seconds() - started, math.inf
            if not (stop := self.breach or self._find_breach()):
                return reply
        except (EOFError, OSError, psutil.Error):
            stop = self.breach or Stopped(Cause.CRASH, CRASHED)
        except (ValueError, TypeError, OverflowError):
            stop = self.breach or Stopped(Cause.SIZE, GARBLED)
        self.close()
        stop.statement = self.statement
        raise stop

    def close(self) -> None:
        self.closing.set()
        self.watcher.join()
        self._kill()
        for pipe in (self.requests, self.replies):
            with suppress(OSError):
                pipe.close()
        if isinstance(self.launched, psutil.Popen):
            self.launched.wait()
        self.scratch.cleanup()

    def _heed(self, statement: Any = None, importing: Any = None) -> None:
        if statement is None:
            self.clock.importing(bool(importing))
        else:
            place, line = map(int, statement)
            self.statement = place, line

    def _watch(self) -> None:
        last = time.monotonic()
        with suppress(psutil.Error):
            while not self.breach and not self.closing.wait(POLL_SECONDS):
                elapsed, last = time.monotonic() - last, time.monotonic()
                self.clock.tick(min(elapsed, 4 * POLL_SECONDS))
                self.breach = self._find_breach()
        self._kill()

    def _find_breach(self) -> Stopped | None:
        limits = self.limits
        memory_mb = limits.memory_mb + (fixed.GPU_DRIVER_MB if self.device != "cpu" else 0)
        if self.clock.seconds() > self.allowed:
            text = f"it ran past the time limit of {self.seconds:g} s. Does a loop never end?"
            return Stopped(Cause.TIME, text)
        if self.process.memory_info().rss > memory_mb * 2**20:
            text = f"it used more than the memory limit of {limits.memory_mb} MB"
            return Stopped(Cause.SIZE, text)
        if self.process.num_threads() > fixed.THREADS:
            return Stopped(Cause.SIZE, f"it started more threads than the limit of {fixed.THREADS}")
        sizes = list(islice(map(_size, Path(self.scratch.name).rglob("*")), fixed.FILES + 1))
        if len(sizes) > fixed.FILES or sum(sizes) >= limits.disk_mb * 2**20:
            text = f"it filled the disk limit of {limits.disk_mb} MB or {fixed.FILES} files"
            return Stopped(Cause.SIZE, text)
        return None

    def _kill(self) -> None:
        for process in {self.process, self.launched}:
            with suppress(psutil.Error):
                process.kill()
        if psutil.POSIX:
            with suppress(OSError):  # it leads its own group, with whatever it started
                os.killpg(self.launched.pid, signal.SIGKILL)


def _size(path: Path) -> int:
    try:
        return path.lstat().st_size
    except OSError:  # deleted since it was listed
        return 0
