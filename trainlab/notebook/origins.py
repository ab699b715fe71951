"""Which cell of the master each saved cell began as, and whether the student has touched it.

A *position* is a place among the saved cells, and a *slot* a place in the master.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from trainlab.notebook.cells import Cell, fingerprint, grade_id, is_answer, released_fingerprint
from trainlab.notebook.masters import Master, telling_lines, title

# By lesson, the fingerprints of earlier editions' cells: so they are known even with no metadata.
EARLIER_CELLS = Path(__file__).with_name("earlier_cells.json")
_COUNTED_ID = re.compile(r".*-\d+")  # a numbered id may pass to another cell in a later edition


class Origins:
    def __init__(self, saved: list[Cell], master: Master) -> None:
        self.saved, self.master = saved, master
        self.fingerprints = [fingerprint(cell["source"]) for cell in saved]
        self.earlier = _earlier(master.lesson)
        self.slots = list(self._find())

    def is_current(self, position: int) -> bool:
        """Whether the cell reads as the master's does."""
        slot = self.slots[position]
        return slot is not None and self.fingerprints[position] == self.master.fingerprints[slot]

    def is_untouched(self, position: int) -> bool:
        """Whether the cell holds no work: it is as some edition had it, or an emptied answer."""
        cell, slot, digest = self.saved[position], self.slots[position], self.fingerprints[position]
        if (
            self.is_current(position)
            or digest == released_fingerprint(cell)
            or digest in self.earlier
        ):
            return True
        return (
            slot is not None and is_answer(self.master.cells[slot]) and not cell["source"].strip()
        )

    def is_another_edition(self) -> bool:
        handed_out = set(filter(None, map(released_fingerprint, self.saved)))
        return not handed_out <= set(self.master.fingerprints)

    def landmark(self, position: int) -> int | None:
        """The slot that a cell of another edition is most like, if it has no slot of its own."""
        cell = self.saved[position]
        if not released_fingerprint(cell) and not self.is_untouched(position):
            return None
        lines = telling_lines(cell)
        votes = Counter(map(self.master.slots_by_line.get, lines))
        del votes[None]
        best = max(votes, key=votes.__getitem__, default=None)
        return best if votes[best] >= min(2, len(lines)) else None  # one line may be chance

    def _find(self) -> Iterator[int | None]:
        latest, known = -1, self.master.slots_by_key
        for cell, digest in zip(self.saved, self.fingerprints, strict=True):
            matches = next(
                (known[key] for key in _keys(cell, digest, self.earlier) if key in known), []
            )
            # Blank written answers all read alike: take the one that comes next.
            found = min(matches, key=lambda slot: (slot < latest, slot), default=None)
            latest = latest if found is None else found
            yield found


def _keys(cell: Cell, digest: str, earlier: frozenset[str]) -> Iterator[tuple[str, str]]:
    """The keys of `Master.slots_by_key` under which to look for a cell, the surest first."""
    name, released = str(cell.get("id") or ""), released_fingerprint(cell)
    is_counted = bool(_COUNTED_ID.fullmatch(name))
    yield "grade_id", grade_id(cell)
    if not is_counted:
        yield "id", name
    yield "text", digest
    if not grade_id(cell):  # another lesson's answer was handed out with the same text as ours
        yield "text", released
    if is_counted and not released and digest not in earlier:
        yield "id", name
    yield "title", title(cell)


@cache
def _earlier(lesson: str) -> frozenset[str]:
    return frozenset(json.loads(EARLIER_CELLS.read_bytes()).get(lesson, "").split())
