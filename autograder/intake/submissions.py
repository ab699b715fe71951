"""From the files of a download to attempts: one for each sender, assignment and order."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from nbgrader.utils import parse_utc

from autograder.intake import folder_names, lms_names
from autograder.intake.files import SECRET, TIMESTAMP, Download, File, unpacked
from autograder.intake.lms_names import Claim, Context
from autograder.record.attempts import BLACKBOARD, BRIGHTSPACE, MOODLE, Attempt, Sender
from autograder.record.digests import digest
from autograder.record.notices import Say
from autograder.record.people import People, student_id
from trainlab.notebook import reading
from trainlab.notebook.masters import Master, identify
from trainlab.notebook.rebuilding import rebuild

NOTES_LIMIT = 10


@dataclass(frozen=True)
class Submission:
    """An attempt that is not on record yet, so has no `student`, and the file that holds it."""

    attempt: Attempt
    file: File


@dataclass(frozen=True)
class Look:
    """What reading a file has shown. Its bytes are not kept, so that any class fits in memory."""

    content: str
    notebook: str | None  # what it is or, if it is unreadable, what it was meant to be
    effort: int = 0
    problem: str = ""


@dataclass(frozen=True)
class Intake:
    masters: Mapping[str, Master]
    context: Context
    say: Say
    on_record: Collection[str | None]  # the assignments that have attempts already
    tasks: Mapping[str, Collection[str]]  # assignments, by Blackboard's title or Brightspace's id

    @classmethod
    def of(
        cls,
        masters: Mapping[str, Master],
        people: People,
        on_record: Collection[Attempt],
        zone: str | None,
        say: Say,
    ) -> "Intake":
        names = {*masters, *(master.lesson for master in masters.values())}
        placed = [attempt for attempt in on_record if not attempt.hold]
        tasks: dict[str, set[str]] = defaultdict(set)
        for attempt in placed:
            sender, name = attempt.sender, attempt.assignment or ""
            if sender.system in (BLACKBOARD, BRIGHTSPACE) and sender.task and name in masters:
                tasks[sender.task].add(name)
        begun = {attempt.assignment for attempt in placed}
        return cls(masters, Context(people, names, tasks, zone), say, begun, tasks)

    def submissions(
        self, download: Download, wanted: Sequence[str] = (), student: str | None = None
    ) -> list[Submission]:
        """`wanted` and `student` are what the user gave as --notebook and --student."""
        files = [f for f in download.files if f.name not in (TIMESTAMP, SECRET)]
        files = [inner for f in files if not lms_names.is_receipt(f) for inner in unpacked(f)]
        claims = lms_names.claims(download, files, self.context)
        looks = {file: self._look(download, file, claims.get(file), wanted) for file in files}
        if student:
            sender = Sender(student_id(student), user=student)
            claims = {f: claims.get(f, Claim(sender, f.name)) for f in files}
            claims = {file: replace(c, sender=sender, hold="") for file, c in claims.items()}
        others = {file: looks[file] for file in files if file not in claims}
        claims |= self._plain_claims(download, others, claims)
        own = list(wanted) or self._own_assignments(claims, looks)

        by_sender: dict[Sender, list[File]] = defaultdict(list)
        for file, claim in claims.items():
            if claim.sender.system == MOODLE:
                task = own[0] if len(own) == 1 else looks[file].notebook or ""
                claims[file] = claim = replace(claim, sender=replace(claim.sender, task=task))
            by_sender[claim.sender].append(file)
        found = []
        for theirs in by_sender.values():
            for notebook, copies in _by_attempt(theirs, claims, looks, own):
                file, attempt = _best(download, notebook, copies, claims, looks)
                filed = _filed_under(download, file, self.masters)
                expected = [filed] if filed else [] if download.is_inbox else own
                is_stray = expected and notebook not in expected
                if is_stray and not attempt.hold and not attempt.problem:
                    attempt = replace(attempt, hold="stray")
                found.append(Submission(attempt, file))
        return sorted(found, key=lambda each: (each.attempt.sender.label, each.attempt.file))

    def _look(
        self, download: Download, file: File, claim: Claim | None, wanted: Sequence[str]
    ) -> Look:
        content, name = b"", claim.file_name if claim else file.name
        filed = _filed_under(download, file, self.masters)
        try:
            content = file.read()
            if claim and claim.problem:
                raise reading.Unreadable(claim.problem)
            cells = reading.parse(content)["cells"]
            # Of two assignments that are alike, the one that it was handed in for is taken.
            order = sorted(self.masters.values(), key=lambda m: m.name not in (filed, *wanted))
            master = identify(cells, order, name)
            return Look(digest(content), master.name, rebuild(cells, master).effort)
        except reading.Unreadable as error:
            named = sorted((each for each in self.masters if each in name), key=len, reverse=True)
            set_up = [n for n, m in self.masters.items() if f'"{m.lesson}'.encode() in content]
            meant = next(filter(None, [*named, filed, *set_up[: len(set_up) == 1]]), None)
            return Look(digest(content or str(error)), meant, problem=str(error))

    def _plain_claims(
        self, download: Download, looks: Mapping[File, Look], named: Mapping[File, Claim]
    ) -> dict[File, Claim]:
        """Claims for the files that no LMS has named. Those that are no work are left out."""
        notebooks = {file: None if look.problem else look.notebook for file, look in looks.items()}
        senders = folder_names.senders(download, notebooks, self.context)
        senders |= dict.fromkeys(self._mixed_up(download, senders, looks))
        stamps = {file.parts[:-1]: file for file in download.files if file.name == TIMESTAMP}
        found = {}
        for file, sender in senders.items():
            is_alone = len(download.files) == 1 and not download.is_inbox
            is_work = notebooks[file] or file.name.endswith(".ipynb") or is_alone
            in_folder = sender and sender.user in (*download.above, *file.parts[:-1])
            is_known = sender and self.context.people.called(sender.user)
            if not (is_work or is_known or (in_folder and len(file.parts) > 1 and not named)):
                if sender and not in_folder:
                    self.say(f"{file.place} was passed over. {looks[file].problem}")
            elif not sender:
                found[file] = Claim(Sender(student_id(file.name)), file.name, hold="nameless")
            else:
                found[file] = Claim(sender, file.name, self._time(stamps.get(file.parts[:-1])))
        return found

    def _time(self, stamp: File | None) -> datetime | None:
        try:
            text = stamp.read().decode("utf-8-sig").strip() if stamp else ""
            return parse_utc(text) if text else None
        except (reading.Unreadable, ValueError, OverflowError):
            self.say(f"{stamp and stamp.place} holds no time such as 2027-02-01 23:59:00 UTC.")
            return None

    def _mixed_up(
        self, download: Download, senders: Mapping[File, Sender | None], looks: Mapping[File, Look]
    ) -> list[File]:
        """Several people's copies in one folder, such as N.ipynb and N (1).ipynb from e-mails."""
        names = {sender.user for sender in senders.values() if sender}
        worked = [file for file in senders if looks[file].effort]
        if len(names) != 1 or download.is_inbox or self.context.people.called(min(names)):
            return []
        if any(_filed_under(download, file, self.masters) for file in worked):
            return []
        # A student may well keep two copies in a folder of their own.
        is_inside = not download.is_zip and all(len(file.parts) > 1 for file in worked)
        copies = Counter(looks[file].notebook for file in worked)
        return list(senders) if max(copies.values(), default=0) > 1 + is_inside else []

    def _own_assignments(
        self, claims: Mapping[File, Claim], looks: Mapping[File, Look]
    ) -> list[str]:
        """The assignments that the download is for. An LMS's is usually for just one."""
        titles = {claim.sender.task for claim in claims.values()}
        if titles and titles <= self.tasks.keys():
            return sorted({name for title in titles for name in self.tasks[title]})
        sent = {(claims[f].sender, looks[f].notebook, looks[f].effort > 0) for f in claims}
        counts = Counter(name for _, name in {each[:2] for each in sent} if name)
        worked = Counter(name for _, name, is_worked in sent if is_worked)
        if not counts:
            return []
        order = list(self.masters)
        top = max(
            counts, key=lambda n: (counts[n], worked[n], n not in self.on_record, order.index(n))
        )
        is_new = top not in self.on_record or any(claim.sender.system for claim in claims.values())
        return [
            name
            for name, count in counts.items()
            if name == top or (2 * count > counts[top] and not (is_new and name in self.on_record))
        ]


def _filed_under(download: Download, file: File, assignments: Collection[str]) -> str | None:
    """The assignment's folder that the file is in, as in nbgrader's layout."""
    folders = [*download.above, *file.parts[:-1]]
    return next((name for name in reversed(folders) if name in assignments), None)


def _by_attempt(
    files: list[File], claims: Mapping[File, Claim], looks: Mapping[File, Look], own: list[str]
) -> Iterator[tuple[str | None, list[File]]]:
    """One sender's files, in groups that were handed in together for one assignment."""
    readable = sorted(name for f in files if (name := looks[f].notebook) and not looks[f].problem)
    usual = own[0] if len(own) == 1 else next(iter(readable), None)
    groups: dict[tuple[str | None, object], list[File]] = defaultdict(list)
    for file in files:
        claim, look = claims[file], looks[file]
        # A report or a picture beside a notebook is no attempt.
        if not (look.problem and readable and not claim.file_name.endswith(".ipynb")):
            order = file if claim.hold == "nameless" else (claim.time, claim.number)
            groups[look.notebook or usual, order].append(file)
    return ((notebook, copies) for (notebook, _), copies in groups.items())


def _best(
    download: Download,
    notebook: str | None,
    copies: list[File],
    claims: Mapping[File, Claim],
    looks: Mapping[File, Look],
) -> tuple[File, Attempt]:
    """The copy that becomes the attempt.

    A worked one wins; then one in the assignment's folder, the most answers, and the newest.
    """

    def merit(file: File) -> tuple[object, ...]:
        look, is_filed = looks[file], _filed_under(download, file, [notebook or ""])
        effort = -1 if look.problem else look.effort
        is_notebook = file.name.endswith(".ipynb")
        return min(effort, 1), bool(is_filed), effort, is_notebook, file.modified, len(file.place)

    best, *others = sorted(copies, key=merit, reverse=True)
    claim, look, name = claims[best], looks[best], claims[best].file_name
    notes = [claim.note] if claim.note else []
    if not look.problem and name != f"{notebook}.ipynb":
        notes.append(f"The file `{name}` was recognised as {notebook} by its content.")
    for other in others[:NOTES_LIMIT]:
        other_name = claims[other].file_name
        if not looks[other].problem:
            reason = (
                "is an earlier or less complete copy" if looks[other].effort else "is untouched"
            )
            notes.append(f"`{name}` was graded, and not `{other_name}`, which {reason}.")
        elif other_name.endswith(".ipynb"):
            notes.append(f"`{other_name}` was passed over. {looks[other].problem}")
    return best, Attempt(
        attempt_id(claim.sender, notebook, look.content, claim.time, claim.number),
        *("", notebook, claim.sender, best.place, look.content, look.effort, look.problem),
        *(claim.time, claim.number, claim.late),
        notes=tuple(notes),
        hold=claim.hold,
    )


def attempt_id(
    sender: Sender, notebook: str | None, content: str, time: datetime | None, number: int | None
) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "t" + digest(sender.key, notebook, content, time, number)[:11]
