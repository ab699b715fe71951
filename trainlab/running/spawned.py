"""A worker in a Python of its own, for systems that cannot fork. Its pipes are stdin and stdout."""

import json
import os
import shutil
import sys
import threading
from contextlib import suppress
from typing import NoReturn

import psutil

from trainlab.running.worker import Worker


def main() -> NoReturn:
    worker = Worker()
    if not (line := sys.stdin.buffer.readline()):  # it was started in advance, and not needed
        os._exit(0)
    request = json.loads(line)
    os.chdir(request["scratch"])
    threading.Thread(target=_end_with, kwargs=request, daemon=True).start()
    try:
        worker.serve(os.dup(sys.stdin.fileno()), os.dup(sys.stdout.fileno()))
    finally:
        _clear_up(request["scratch"])


def _end_with(grader: int, scratch: str) -> None:
    """If the grader is killed, nothing else would stop an endless loop here."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(grader).wait()
    _clear_up(scratch)


def _clear_up(scratch: str) -> NoReturn:
    os.chdir(os.path.dirname(scratch))  # Windows deletes no folder that is in use
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)
