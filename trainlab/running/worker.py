"""The student's process: it runs cells and observes functions, and judges nothing."""

import ast
import gc
import os
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from numbers import Real
from typing import IO, Any

import numpy as np
import torch

import trainlab
from trainlab import gpu_redirect, hardware
from trainlab.checking import failures, registry
from trainlab.checking.observing import observe
from trainlab.checking.records import Request
from trainlab.errors import TrainlabError
from trainlab.notebook import syntax
from trainlab.running import imports, messages, shell, statements
from trainlab.running.namespace import Namespace

# Settings in a lesson's cells that grading holds fixed, whatever a student assigns to them.
SWITCHES = {"FULL_SIZE": False}
# What set-up cells, optimisers and the meta device would otherwise import in every fork.
PRELOADED = ("trainlab.session", "trainlab.sliders", "trainlab.training", "torch._dynamo")


class Worker:
    """A request names one of the public methods in its key "do", and holds the arguments."""

    replies: IO[bytes]
    folder: str

    def __init__(self) -> None:
        for module in PRELOADED:
            import_module(module)
        self.shell = shell.start()
        self.space = Namespace(self.shell.user_ns, self.shell.renew)
        self.names_a_gpu = False
        self.students_files: set[str] = set()
        self.checks_made = 0
        # The grader makes the checks, so a call in a cell need not.
        vars(trainlab).update(check=self._check, with_secret_pack=lambda: self._check)
        torch.set_num_threads(1)
        vars(torch).update(set_num_threads=_nothing, set_num_interop_threads=_nothing)
        vars(sys).update(breakpointhook=_nothing)

    def serve(self, reading: int, writing: int) -> None:
        """Answer requests until the grader hangs up. Everything printed is thrown away."""
        gc.freeze()  # or in a fork the collector would write to, and so copy, every page
        gc.enable()
        requests, self.replies = open(reading, "rb"), open(writing, "wb")  # noqa: SIM115
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        try:
            device = hardware.device().type
        except TrainlabError as error:
            return messages.send(self.replies, {"fault": str(error)})
        if device != "cuda":
            vars(torch.cuda).update(synchronize=_nothing)
        self.folder = os.getcwd()
        sys.path.append(self.folder)  # for modules that cells write
        imports.announce(lambda running: self._notify(importing=running))
        messages.send(self.replies, {"device": device, "pid": os.getpid()})
        while requests.peek(1):
            request = messages.receive(requests)
            messages.send(self.replies, getattr(self, request.pop("do"))(**request))

    def run_given(self, source: str) -> dict[str, Any]:
        """Run a cell of the course's, which stops at an error, as in Jupyter."""
        file, nodes = self.shell.read(source)
        self.checks_made, value = 0, None
        try:
            for node in nodes:
                if isinstance(node, Exception):
                    raise node
                self.space.note_uses(node)
            self.space.restore()
            self.space.share_new_names()
            with self._redirect():
                for node in _readable(nodes):
                    value = self._execute(node, file)
            return {"credit": _credit(value), "checks_made": self.checks_made}
        except BaseException as error:
            return {"error": failures.describe(error)}

    def run_own(self, source: str, skip: Collection[int], quick: bool) -> dict[str, Any]:
        """Run a student's cell, going on after any error.

        skip: the places of statements to leave out. quick: run only its definitions.
        """
        file, nodes = self._read_own(source)
        for node in _readable(nodes):
            if statements.is_definition(node) or any(
                isinstance(part, syntax.Definition) for part in syntax.outside_functions(node)
            ):
                self.space.note_uses(node)
        restored = self.space.restore()
        errors, assigned = [], set()
        for place, read in enumerate(nodes):
            if isinstance(read, Exception):
                errors.append(failures.describe(read))
            elif _is_due(read, place, skip, quick):
                errors += self._attempt(read, file, place)
                assigned |= syntax.assigned(read)
        return {
            "errors": errors[:20],
            "assigned": sorted(assigned),
            "restored": sorted(restored),
            "spoilt": {name: self.space.spoilt(name, assigned) for name in self.space.pinned},
        }

    def supply(
        self, name: str, sources: list[str], skip: Collection[int], quick: bool
    ) -> dict[str, Any]:
        """Run those statements of `sources` that define what the exercise `name` lacks."""
        cells = [self._read_own(source) for source in sources]
        nodes = [(node, file) for file, cell in cells for node in _readable(cell)]
        names = [(syntax.assigned(node), syntax.needed(node)) for node, _ in nodes]
        wanted, size = self.space.reach(name), 0
        while size < (size := len(wanted)):
            lacking = self.space.missing(wanted)
            wanted = wanted.union(*(needed for assigned, needed in names if assigned & lacking))
            wanted = wanted.union(*map(self.space.reach, wanted))
        lacking -= {name}
        for place, (node, file) in enumerate(nodes):
            if names[place][0] & lacking and _is_due(node, place, skip, quick):
                self._attempt(node, file, place)
        return {"present": sorted(wanted - self.space.missing(wanted))}

    def pin(self, name: str, trace: bool) -> dict[str, Any]:
        """Fix which function `name` means in every test from here on.

        trace: also list the globals that it reads.
        """
        restored = self.space.pin(name)
        return {
            "defined": callable(self.space.pinned[name]),
            "reach": sorted(self.space.reach(name)) if trace or restored else [],
            "restored": sorted(restored),
        }

    def observe(self, notebook: str, name: str, request: dict[str, Any]) -> dict[str, Any]:
        self.space.share_new_names()
        torch.set_anomaly_enabled(False)
        check = registry.checks(notebook)[name]
        functions = [self.space.pinned[needed] for needed in check.needs]
        with self._redirect() as redirect:
            seen = observe(check, functions, Request.from_data(request))
        if redirected := bool(redirect and redirect.used):
            seen.faults.pop("wrong-device", None)  # it was we who put its tensors on the CPU
        return {**vars(seen), "redirected": redirected}

    def _read_own(self, source: str) -> tuple[str, list[ast.stmt | Exception]]:
        self.space.branch()
        self.names_a_gpu |= bool(gpu_redirect.NAMES_A_GPU.search(source))
        file, nodes = self.shell.read(source)
        self.students_files.add(file)
        return file, nodes

    def _attempt(self, node: ast.stmt, file: str, place: int) -> list[failures.Error]:
        """Run one statement. The grader is told first, in case it never ends."""
        self._notify(statement=[place, node.lineno])
        try:
            with hardware.using("cpu"), self._redirect():
                self._execute(node, file)
            return []
        except BaseException as error:
            return [failures.describe(error)]
        finally:
            sys.path_importer_cache.pop(self.folder, None)  # it may have written a module
            if not isinstance(node, syntax.Definition):
                torch.set_default_device(None)

    def _execute(self, node: ast.stmt, file: str) -> Any:
        value = self.shell.execute(node, file)
        assigned = self.space.note_result(node)
        self.space.names.update({name: SWITCHES[name] for name in assigned & SWITCHES.keys()})
        return value

    def _redirect(self) -> AbstractContextManager[Any]:
        return gpu_redirect.Redirect() if self.names_a_gpu else nullcontext()

    def _notify(self, **notice: Any) -> None:
        if threading.current_thread() is threading.main_thread():
            messages.send(self.replies, {messages.NOTICE: notice})

    def _check(self, target: Callable[..., Any] | str) -> None:
        self.checks_made += sys._getframe(1).f_code.co_filename not in self.students_files


def _readable(nodes: list[ast.stmt | Exception]) -> list[ast.stmt]:
    return [node for node in nodes if not isinstance(node, Exception)]


def _is_due(node: ast.stmt, place: int, skip: Collection[int], quick: bool) -> bool:
    return place not in skip and (not quick or statements.is_definition(node))


def _credit(value: Any) -> float | None:
    """The points that a test's last value asks for. None means all, as it does in nbgrader."""
    if isinstance(value, torch.Tensor | np.ndarray | np.generic):
        values = value.reshape(-1).tolist()
        value = values[0] if len(values) == 1 else bool(values) and all(values)
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value)
    return None if value is None or value else 0.0


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass
