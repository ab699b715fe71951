"""`autograder feedback --upload`: zips for the bulk upload of Canvas and of Moodle.

Both tell whose a file is by the numbers in its name. Those are taken only from files that the same
people handed in for the same assignment, and never from a roster or a name.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from autograder.course.folder import RESULTS
from autograder.course.records import Record
from autograder.course.standings import AWAITING, EXCUSED, Standing, Term
from autograder.course.teams import teams
from autograder.intake.lms_names import CANVAS_NAME
from autograder.record.attempts import CANVAS, MOODLE, Attempt
from autograder.record.notices import counted
from autograder.record.results import UNASSIGNED, UNREADABLE
from autograder.reporting.feedback import Feedback
from autograder.sheets.csv_files import simplified
from trainlab.files import write_atomically

WHERE = {
    CANVAS: "In Canvas, open the assignment and choose Re-Upload Submissions.",
    MOODLE: "In Moodle, open the submissions and choose Upload multiple feedback files in a zip.",
}


@dataclass(frozen=True)
class Address:
    """A student's or a group's submission in an LMS."""

    uploads: list[Attempt]
    readers: list[Standing]  # those who see what is sent to it

    @property
    def system(self) -> str:
        return self.uploads[0].sender.system


def write_uploads(
    record: Record, term: Term, feedback: Feedback, notebooks: Sequence[str] = ()
) -> Iterator[str]:
    """Write and zip the pages for each assignment and LMS. Yields what to tell the user."""
    course, addresses, count = record.course, _addresses(record, term), 0
    for name in notebooks or course.assignments:
        own = [each for each in term.standings if each.notebook == name]
        for system, advice in WHERE.items():
            path = course.root / RESULTS / f"feedback-{name}-{system}.zip"
            path.unlink(missing_ok=True)
            if chosen := [address for address in addresses[name] if address.system == system]:
                files = _for_canvas if system == CANVAS else _for_moodle
                write_atomically(path, _zipped(dict(f for a in chosen for f in files(a, feedback))))
                count, sent = count + 1, counted(len(chosen), "submission")
                yield f"Wrote {path}, with feedback on {sent}. {advice}"
        yield from _remarks(name, own, addresses[name], feedback)
    if not count:
        yield "No zip was written: no graded work came in a download from Canvas or Moodle."


def _addresses(record: Record, term: Term) -> dict[str | None, list[Address]]:
    """Where in an LMS each assignment's feedback can be sent."""
    people, allocation = record.allocation()
    groups = teams(record, term)
    ready = {(s.person.id, s.notebook): s for s in term.standings if _is_ready(s)}
    works = {attempt.id: work for work in allocation.works.values() for attempt in work.attempts}
    found: dict[tuple[object, ...], Address] = {}
    for attempt in filter(_is_addressable, record.ledger.attempts.values()):
        name, sender = attempt.assignment, attempt.sender
        if work := works.get(attempt.id):
            group = simplified(sender.name)
            members = [ready[m, name] for m in work.members if (m, name) in ready]
            readers = [s for s in members if groups.get((s.person.id, name)) == group]
            # Canvas names a group's file after any one member.
            whose = group if readers else sender.user
            author = people.id_of(attempt.student) or work.owner
            readers = readers or [s for s in members if s.person.id == author]
        else:  # a partner's own file, which does not count
            partner = ready.get((people.id_of(attempt.student), name))
            readers, whose = [partner] if partner and partner.partners else [], sender.user
        if readers:
            key = name, sender.system, readers[0].owner, whose
            found.setdefault(key, Address([], readers)).uploads.append(attempt)
    by_assignment = defaultdict(list)
    for address in found.values():
        by_assignment[address.uploads[0].assignment].append(address)
    return by_assignment


def _is_ready(standing: Standing) -> bool:
    return standing.is_markable or standing.status == UNREADABLE


def _is_addressable(attempt: Attempt) -> bool:
    """Whether its name has an LMS's numbers, for this assignment and not for another."""
    sender = attempt.sender
    if sender.system == MOODLE:
        return bool(sender.user) and sender.task == attempt.assignment
    return sender.system == CANVAS and bool(attempt.number) and attempt.hold != "stray"


def _for_canvas(address: Address, feedback: Feedback) -> Iterator[tuple[str, str | bytes]]:
    """Canvas looks for the attachment in the student's submission, so the newest is named.

    It hands the file out under that attachment's name, so it must be of the same type.
    """
    newest, *older = sorted(address.uploads, key=lambda upload: -(upload.number or 0))
    # If the newest is untouched, it may have been attached to another assignment, and Canvas would
    # then ignore its number. So the newest worked one is named too.
    spare = [upload for upload in older if upload.effort] if newest.rank == 1 else []
    standing = address.readers[0]
    page = feedback.write(standing)
    for upload in (newest, *spare[:1]):
        sender = upload.sender
        stem = "_".join(filter(None, [sender.name, sender.user, str(upload.number), "feedback"]))
        attached = [part for part in upload.file.split("/") if CANVAS_NAME.fullmatch(part)]
        if any(part.lower().endswith(".zip") for part in attached):
            yield f"{stem}.zip", _zipped({page.name: page.read_bytes()})
        else:
            yield f"{stem}.ipynb", feedback.notebook(standing)


def _for_moodle(address: Address, feedback: Feedback) -> Iterator[tuple[str, str | bytes]]:
    """Moodle reads the number after the first `_`, and skips names that start with `.` or `~`."""
    sender, standing = address.uploads[-1].sender, address.readers[0]
    name = re.sub(r"^[.~]+|[_\\]", " ", sender.name).strip() or "Participant"
    file = f"{name}_{sender.user}_assignsubmission_file_{standing.notebook}-feedback.html"
    yield file, feedback.write(standing).read_bytes()


def _remarks(
    name: str, own: list[Standing], addresses: list[Address], feedback: Feedback
) -> Iterator[str]:
    reached = {reader.person.id for address in addresses for reader in address.readers}
    if count := sum(each.status == AWAITING and each.person.id in reached for each in own):
        yield f"{name}: {count} of these students still have answers to be marked."
    for standing in own:
        start = f"{name}: {standing.person.id} is in no zip"
        if _is_ready(standing) and standing.person.id not in reached:
            page = feedback.file(standing)
            yield f"{start}, having no file of their own in Canvas or Moodle. Send them {page}"
        elif standing.status == EXCUSED:
            yield f"{start}, being excused."
        elif not _is_ready(standing) and (standing.result or standing.status == UNASSIGNED):
            yield f"{start}. {standing.message}"


def _zipped(files: Mapping[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
