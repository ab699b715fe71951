"""Running the cells between the tests, and telling the student what was made of them."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from trainlab.checking import failures
from trainlab.running.kernel import Kernel
from trainlab.running.process import Stopped
from trainlab.running.steps import Step

MOST_NOTES = 4
FAILED_LINE = "A statement beside your function failed, and was passed over. {}"
STOPPED_LINE = "The statement at line {} of your cell was passed over, because {}"
REUSED = "You also use {} for a variable. Your function was graded with the original meaning."
CHANGED = "A later cell changes {}. Your function was graded as it was when its own cell ran."
BORROWED = (
    "Your function needs {}, from a demonstration or from further down. That was run for it; "
    "a function is safer with all that it needs in its own cell."
)
FROM_FILE = "Your function needs {}, which was written again from your `%%writefile` cell."


class Answers:
    """The exercises' functions in a student's process. Nothing that it replies is trusted."""

    def __init__(self, kernel: Kernel, exercises: Collection[str], steps: Sequence[Step]) -> None:
        self.kernel, self.exercises, self.steps = kernel, exercises, steps
        self.defined: set[str] = set()
        self.outdated: set[str] = set()  # those that read a name which has changed since
        self.problems: dict[str, list[failures.Error]] = defaultdict(list)  # in their own cells
        self.remarks: dict[str, list[str]] = defaultdict(list)  # on what stands in those cells
        self.context: dict[str, list[str]] = defaultdict(list)  # on what stands around them
        self.reused: set[str] = set()  # names of functions or modules that were also used for data
        self.borrowed: set[str] = set()  # names taken from a demonstration, or from further down

    def run(self, step: Step) -> None:
        if step.kind == "given":
            with suppress(Stopped):
                self.kernel.change({"do": "run_given", "source": step.source})
        elif step.kind != "demonstration":
            self._run_own(step)
        if step.name in self.exercises:
            self.pin(step.name)

    def pin(self, name: str) -> None:
        """Have the tests of `name` use the function, and the globals, as they are now."""
        reply = self._change(
            {"do": "pin", "name": name, "trace": bool(self.reused | self.borrowed)}
        )
        self.defined = self.defined | {name} if reply.get("defined") else self.defined - {name}
        self.outdated.discard(name)
        self.reused |= _names(reply.get("restored"))
        reach = _names(reply.get("reach"))
        source = "\n".join(step.source for step in self.steps if step.name == name)
        files = {step.module for step in self.steps if step.module}
        self.context[name] = []
        self._note(name, REUSED, reach & self.reused)
        self._note(name, BORROWED, reach & self.borrowed)
        self._note(name, FROM_FILE, {f"{m}.py" for m in files if re.search(rf"\b{m}\b", source)})

    def supply(self, name: str, undefined: Collection[str]) -> None:
        """Run whatever, in any cell, defines the names that the function `name` lacks."""
        # Demonstrations go first, so that the student's own cells can build on them.
        cells = [step for step in self.steps if step.kind in ("demonstration", "altered")]
        cells += [step for step in self.steps if step.kind in ("own", "answer")]
        request = {"do": "supply", "name": name, "sources": [step.source for step in cells]}
        reply, _ = self.kernel.run_statements(request, is_scratch=False)
        self.borrowed |= (found := _names(reply.get("present")) & set(undefined))
        if name in self.defined or name not in self.exercises:
            return self._note(name, BORROWED, found)
        for step in cells:
            if step.name == name:
                self._change({"do": "run_own", "source": step.source, "skip": [], "quick": True})
        self.pin(name)

    def note(self, name: str, text: str) -> None:
        if text not in self.context[name]:
            self.context[name].append(text)

    def notes(self, name: str) -> list[str]:
        remarks = self.remarks[name] if name in self.defined else []  # or the verdict has them
        return [*remarks[:MOST_NOTES], *self.context[name][:MOST_NOTES]]

    def _run_own(self, step: Step) -> None:
        request = {"do": "run_own", "source": step.source}
        stops: list[Stopped] = []
        if step.kind == "altered":
            reply = self._change({**request, "skip": [], "quick": True})
            self.borrowed |= _names(reply.get("assigned"))
        else:
            reply, stops = self.kernel.run_statements(request, is_scratch=step.kind == "own")
            self.borrowed -= _names(reply.get("assigned"))
        self.reused |= _names(reply.get("restored"))
        spoilt = reply.get("spoilt")
        for name in self.defined - {step.name} if isinstance(spoilt, dict) else ():
            if changed := _names(reply["spoilt"].get(name)):
                self.outdated.add(name)
                self._note(name, CHANGED, changed)
        if step.kind == "answer":
            errors = reply.get("errors")
            errors = list(map(failures.received, errors[:20] if isinstance(errors, list) else []))
            self.problems[step.name] = [*errors, *(failures.Error("", str(s)) for s in stops)]
            self.remarks[step.name] = [
                *(STOPPED_LINE.format(s.statement[1], s) for s in stops if s.statement),
                *map(FAILED_LINE.format, errors),
            ]

    def _change(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            return self.kernel.change(request)
        except Stopped:
            return {}

    def _note(self, name: str, text: str, names: Collection[str]) -> None:
        if names:
            self.note(name, text.format(", ".join(f"`{each}`" for each in sorted(names)[:5])))


def _names(reply: Any) -> set[str]:
    listed = reply if isinstance(reply, list) else []
    return {name[:60] for name in listed if isinstance(name, str) and name.isidentifier()}
