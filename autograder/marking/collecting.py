"""`autograder marking --read`: take markers' files into the gradebook."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.folder import Course
from autograder.course.records import opened
from autograder.gradebook import marks
from autograder.marking.answers import Answer, Entry, course_key, entry_key, written_answers
from trainlab.errors import TrainlabError

FORMAT = 1
LARGEST = 50 * 2**20  # bytes


@dataclass(frozen=True)
class Proposal:
    """One mark in one file."""

    file: str
    id: str
    version: str
    entry: Entry
    replaces: frozenset[str]  # `entry_key` of what the page showed, and of its earlier downloads

    def __str__(self) -> str:
        return f"{self.file} has {_said(self.entry)}"


@dataclass
class Outcome:
    entered: int = 0
    unchanged: int = 0
    problems: list[str] = field(default_factory=list)


def collect(course: Course, files: Sequence[Path], overrule: bool = False) -> Outcome:
    """`overrule` lets the files replace a different mark in the gradebook."""
    proposals = defaultdict(list)
    for path in files:
        for proposal in _read(path, course_key(course)):
            proposals[proposal.id].append(proposal)

    outcome = Outcome()
    with opened(course) as record:
        answers = written_answers(record)
        for key, rivals in proposals.items():
            if not (answer := answers.get(key)):
                outcome.problems.append(
                    f"{rivals[0]}, for work that is ungraded now, or has another owner. "
                    "Run `autograder grade`, then read the file again."
                )
                continue
            latest = _latest([p for p in rivals if p.version == answer.version])
            if problem := _problem(answer, latest, overrule):
                outcome.problems.append(f"{answer}: {problem}")
            elif latest[0].entry == answer.entry and not answer.mark.pending:
                outcome.unchanged += 1
            else:
                score, comment = latest[0].entry
                place = answer.standing.owner, answer.assignment, answer.question
                marks.enter(record.gradebook, *place, score, comment or None)
                outcome.entered += 1
    return outcome


def _latest(proposals: list[Proposal]) -> list[Proposal]:
    """One for each different entry, without those that their own marker has since corrected."""
    corrected = {key for proposal in proposals for key in proposal.replaces}
    standing = [p for p in proposals if entry_key(p.entry) not in corrected] or proposals
    return list({proposal.entry: proposal for proposal in standing}.values())


def _problem(answer: Answer, latest: list[Proposal], overrule: bool) -> str:
    if not latest:
        return "the answer or its points have changed since this mark was given."
    if len(latest) > 1:
        return f"conflict: {', and '.join(map(str, latest))}. Read only the file that should count."
    [proposal] = latest
    if not 0 <= (proposal.entry[0] or 0) <= answer.points:
        return f"{proposal}, but the question is worth {answer.points:g}."
    is_expected = proposal.entry == answer.entry or entry_key(answer.entry) in proposal.replaces
    if not is_expected and not overrule:
        return (
            f"conflict: the gradebook has {_said(answer.entry)}, and {proposal}. "
            "The gradebook's stands; --overrule takes the file's."
        )
    return ""


def _said(entry: Entry) -> str:
    score, comment = entry
    mark = "no mark" if score is None else f"{score:g}"
    return f"{mark} with {comment[:60]!r}" if comment else mark


def _read(path: Path, course: str) -> Iterator[Proposal]:
    if path.stat().st_size > LARGEST:
        raise TrainlabError(f"{path} is over {LARGEST >> 20} MB, so it is not a file of marks.")
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise TrainlabError(f"{path} comes from a newer Trainlab: upgrade this one.")
        if content["course"] != course:
            raise TrainlabError(f"{path} is from another course, or secret/seed has changed.")
        for mark in content["marks"]:
            earlier = [entry_key((score, comment.strip())) for score, comment in mark["earlier"]]
            entry = float(mark["points"]), mark["comment"].strip()
            replaces = frozenset([mark["was"], *earlier])
            yield Proposal(path.name, str(mark["id"]), mark["version"], entry, replaces)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise TrainlabError(
            f"{path} is not a file of marks. Get one with the page's Download marks button."
        ) from None
