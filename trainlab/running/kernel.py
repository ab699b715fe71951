"""A student's process that outlives its crashes: a new one is started and brought up to date."""

from dataclasses import dataclass
from typing import Any

from trainlab.running.launching import Launch
from trainlab.running.limits import Limits
from trainlab.running.process import Cause, Stopped, StudentProcess

OWN_CELLS_FACTOR = 4  # a student's own statements may take this many time limits, all together
STOPS_PER_CELL = 3  # after these, only the cell's definitions are run

Message = dict[str, Any]


@dataclass(frozen=True)
class _Change:
    """A request that changed the process's state, and so is repeated after a restart."""

    request: Message
    seconds: float
    is_scratch: bool = False  # a student's extra cell, of which the definitions may be enough


class Kernel:
    def __init__(self, launch: Launch, limits: Limits) -> None:
        self.launch, self.limits = launch, limits
        self.process: StudentProcess | None = None
        self.history: list[_Change] = []
        self.device = "cpu"
        self.spare_seconds = OWN_CELLS_FACTOR * limits.seconds

    def ask(self, request: Message, seconds: float) -> Message:
        try:
            return self._ask_once(request, seconds, lean=False)
        except Stopped as stop:
            # The cause may lie elsewhere: in what a scratch cell left running, or in a machine
            # that ran short of memory. One more try, with scratch work left out, settles it.
            if stop.cause is not Cause.CRASH and not any(c.is_scratch for c in self.history):
                raise
            return self._ask_once(request, seconds, lean=True)

    def change(self, request: Message, seconds: float | None = None) -> Message:
        """Ask for something that a later process must repeat."""
        change = _Change(request, seconds or self.limits.seconds)
        reply = self.ask(request, change.seconds)
        self.history.append(change)
        return reply

    def run_statements(self, request: Message, is_scratch: bool) -> tuple[Message, list[Stopped]]:
        """Run a student's code. A statement that stops the process is left out of the next try."""
        stops: list[Stopped] = []
        seconds = self.limits.seconds
        while True:
            skip = [stop.statement[0] for stop in stops if stop.statement]
            if self.spare_seconds <= 0 or len(stops) >= STOPS_PER_CELL:
                try:
                    return self.change({**request, "skip": skip, "quick": True}), stops
                except Stopped as stop:
                    return {}, [*stops, stop]
            change = _Change({**request, "skip": skip, "quick": False}, seconds, is_scratch)
            try:
                reply = self._ask_once(change.request, seconds, lean=False)
            except Stopped as stop:
                stops.append(stop)
                self.spare_seconds -= seconds if stop.cause is Cause.TIME else seconds / 4
            else:
                assert self.process
                self.spare_seconds -= self.process.last_seconds
                self.history.append(change)
                return reply, stops

    def close(self) -> None:
        if self.process:
            self.process.close()
        self.process = None

    def _ask_once(self, request: Message, seconds: float, lean: bool) -> Message:
        try:
            self.process = self.process or self._restarted(lean)
            return self.process.ask(request, seconds)
        except Stopped:
            self.process = None
            raise

    def _restarted(self, lean: bool) -> StudentProcess:
        """lean: of the student's extra cells, repeat only the definitions."""
        process = StudentProcess(self.launch, self.limits)
        self.device = process.device
        try:
            for change in self.history:
                cut = {"quick": True} if lean and change.is_scratch else {}
                process.ask({**change.request, **cut}, 2 * change.seconds)
        except Stopped as stop:
            stop.statement = None  # it was an earlier cell's
            raise
        return process
