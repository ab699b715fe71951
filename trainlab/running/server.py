"""The warm server, on Linux: it imports torch once, and forks a worker for each request.

It never touches CUDA, which a fork could not then use. Its requests come on standard input, which
is a socket. When the grader is gone, even if it was killed, the server clears up after it.
"""

import json
import os
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import psutil

from trainlab.running import messages
from trainlab.running.launching import end_with_parent
from trainlab.running.worker import Worker

# Runs in each fork before any student's code, with the request. It may raise OSError.
Prepare = Callable[[dict[str, Any]], None]


def main(prepare: Prepare = lambda request: None) -> NoReturn:
    worker = Worker()
    control = socket.socket(fileno=os.dup(sys.stdin.fileno()))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    folders: list[str] = []
    with suppress(ConnectionError):
        while (message := socket.recv_fds(control, 2**20, 2))[0]:
            request, pipes = json.loads(message[0]), message[1]
            folders = [*filter(os.path.exists, folders), request["scratch"]]
            if not (pid := os.fork()):
                control.close()  # and `Worker.serve` replaces standard input
                _work(worker, prepare, request, *pipes)
            for pipe in pipes:
                os.close(pipe)
            control.send(pid.to_bytes(8))
    _clear_up(folders)


def _work(
    worker: Worker, prepare: Prepare, request: dict[str, Any], reading: int, writing: int
) -> NoReturn:
    try:
        try:
            end_with_parent()
            os.setsid()
            with suppress(OSError):  # when memory runs out, Linux ends this and not the grader
                Path("/proc/self/oom_score_adj").write_text("1000")
            os.chdir(scratch := request["scratch"])
            os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch
            sys.dont_write_bytecode = True
            prepare(request)
        except OSError as error:
            with open(writing, "wb") as replies:
                messages.send(replies, {"fault": f"The sandbox could not be set up: {error}"})
        else:
            worker.serve(reading, writing)
    finally:
        os._exit(0)


def _clear_up(folders: list[str]) -> NoReturn:
    workers = psutil.Process().children(recursive=True)
    for worker in workers:
        with suppress(psutil.Error):
            worker.kill()
    psutil.wait_procs(workers, timeout=1)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)
