"""What the file names in an LMS's download say: the sender, the order and lateness."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile

from autograder.intake.files import Download, File
from autograder.record import times
from autograder.record.attempts import BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE, Hold, Sender
from autograder.record.people import People, student_id
from trainlab.notebook.reading import Unreadable

# Blackboard translates the word `attempt`, so it is recognised by the time after it.
BLACKBOARD_NAME = re.compile(
    r"(?P<who>.+_.+?)_[^\d_]+_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)"
)
MOODLE_NAME = re.compile(
    r"(?P<name>.+?)(_(?P<user>\d+))?_assignsubmission_(file|onlinetext|comments)_?(?P<file>.*)"
)
CANVAS_NAME = re.compile(
    r"((?P<name>.+?)_)??(?P<late>LATE_)?(?P<user>[1-9]\d*|anon_[^_]+)_"
    r"(?P<rest>(?P<number>[1-9]\d*)_(?P<file>.+)|(text|link)\.html)"
)
BRIGHTSPACE_NAME = re.compile(
    r"(?P<user>\d+)-(?P<task>\d+) - (?P<name>.+?) ?- (?P<time>[^-]*\d{4}[^-]*?\d[^-]*?)"
    r"( - (?P<file>.+))?"
)
NO_FILE = "The student typed text or a link into the LMS, and attached no notebook."


@dataclass(frozen=True)
class Claim:
    """What a file's path says about it."""

    sender: Sender
    file_name: str  # as the student named it
    time: datetime | None = None
    number: int | None = None
    late: bool = False
    hold: Hold = ""
    problem: str = ""  # why it is no notebook, if the name alone says so
    note: str = ""


@dataclass(frozen=True)
class Context:
    """What helps to read a name."""

    people: People
    notebooks: Collection[str]  # the names of the assignments and their lessons
    titles: Collection[str] = ()  # of the Blackboard assignments that were seen before
    zone: str | None = None


def is_receipt(file: File) -> bool:
    match = BLACKBOARD_NAME.fullmatch(file.parts[-1])
    return bool(match and not match["file"])


def claims(download: Download, files: Iterable[File], context: Context) -> dict[File, Claim]:
    """A claim for each of `files` that an LMS has named, at any depth."""
    usernames = _blackboard_users(download, context)
    found = {}
    for file in files:
        # In submitted/, a student's own folder says more than the names in it.
        parts = file.parts[:1] if download.is_inbox else (*download.above, *file.parts)
        for part in parts:
            if claim := _claim(part, usernames, context):
                is_last = part is file.parts[-1] and not file.inner_name
                found[file] = claim if is_last else replace(claim, file_name=file.name)
                break
    return _anonymised(found)


def sender_named(name: str) -> Claim | None:
    """What one name from Canvas, Moodle or Brightspace says, with no download around it."""
    return _claim(name, {}, Context(People(), ()))


def _claim(name: str, usernames: dict[str, Sender | None], context: Context) -> Claim | None:
    if (match := BLACKBOARD_NAME.fullmatch(name)) and match["who"] in usernames:
        sender, time = usernames[match["who"]], None
        with suppress(ValueError, OverflowError):
            time = times.utc(datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S"), context.zone)
        unclear = Sender(student_id(match["who"]), BLACKBOARD, match["who"])
        return Claim(sender or unclear, match["file"], time, hold="" if sender else "ambiguous")
    if match := MOODLE_NAME.fullmatch(name):
        label = student_id("_".join(filter(None, [match["name"], match["user"]])))
        return Claim(Sender(label, MOODLE, match["user"] or "", match["name"]), match["file"])
    if match := BRIGHTSPACE_NAME.fullmatch(name):
        return _brightspace(match, context.zone)
    if match := CANVAS_NAME.fullmatch(name):
        return _canvas(match, context.notebooks)
    return None


def _canvas(match: re.Match[str], notebooks: Collection[str]) -> Claim | None:
    name, user = match["name"] or "", match["user"]
    is_named = name not in ("", "Untitled", "LATE") and not name.startswith(tuple(notebooks))
    if not (is_named or user.startswith("anon_")) or match["rest"].startswith(tuple(notebooks)):
        return None  # such as ada_27001_10_convnets.ipynb
    sender = Sender(student_id("_".join(filter(None, [name, user]))), CANVAS, user, name)
    if not match["number"]:
        return Claim(sender, match["rest"], late=bool(match["late"]), problem=NO_FILE)
    return Claim(sender, match["file"], number=int(match["number"]), late=bool(match["late"]))


def _brightspace(match: re.Match[str], zone: str | None) -> Claim:
    name, user = match["name"].strip(), match["user"]
    sender = Sender(student_id(f"{name}_{user}"), BRIGHTSPACE, user, name, match["task"])
    claim = Claim(sender, match["file"] or "")
    try:  # a file's name cannot hold the colon of 10:20
        clock = re.sub(r"(?i)\b(\d\d?)(\d\d)(?=\s*([AP]M)?$)", r"\1:\2", match["time"])
        return replace(claim, time=times.parse(clock, zone))
    except times.UnclearTime:
        return replace(claim, note=f"The time in the file's name, `{match['time']}`, was not read.")


def _anonymised(found: dict[File, Claim]) -> dict[File, Claim]:
    """With blind marking, Moodle calls everybody by one word, which is no name."""
    senders = {claim.sender for claim in found.values() if claim.sender.system == MOODLE}
    names = {sender.name for sender in senders}
    if names == {"Participant"} or (len(senders) > 3 and len(names) == 1):
        return {f: replace(c, sender=replace(c.sender, name="")) for f, c in found.items()}
    return found


def _blackboard_users(download: Download, context: Context) -> dict[str, Sender | None]:
    """Blackboard joins the title and the username with `_`, which either may hold.

    Returns the sender for each such pair, or None if nothing tells where the title ends.
    """
    found: dict[str, Sender | None] = {}
    for file in download.files:
        for match in filter(None, map(BLACKBOARD_NAME.fullmatch, file.parts)):
            receipt = None if match["file"] else _from_receipt(file, match["who"])
            found[match["who"]] = receipt or found.get(match["who"])
    titles = {*context.titles, *(sender.task for sender in found.values() if sender)}
    shared = "".join(same[0] for same in takewhile(_all_alike, zip(*found, strict=False)))
    for who in [who for who, sender in found.items() if not sender]:
        if title := _title(who, shared if "_" in shared else who, titles, context):
            found[who] = _user(who, title)
    return found


def _all_alike(characters: tuple[str, ...]) -> bool:
    return len(set(characters)) == 1


def _from_receipt(file: File, who: str) -> Sender | None:
    """A receipt starts `Name: Ada Lovelace (ada)`, in the instructor's language."""
    with suppress(Unreadable):
        first = file.read()[:1000].decode("utf-8-sig", "replace").partition("\n")[0]
        named = re.fullmatch(r"[^:：]*[:：]\s*(.*?)\s*(?:\(([^()]+)\))?\s*", first)
        if named and who.endswith(ending := f"_{named[2] or named[1]}"):
            return replace(_user(who, who.removesuffix(ending)), name=named[1])
    return None


def _title(who: str, shared: str, titles: Collection[str], context: Context) -> str | None:
    """The title in `who`, which is TITLE_USERNAME. `shared` is how all such names start."""
    if seen := [title for title in titles if who.startswith(f"{title}_")]:
        return max(seen, key=len)
    ends = [found.start() for found in re.finditer("_", shared)]
    least = [shared.index(name) + len(name) for name in context.notebooks if name in shared]
    # A username has no space in it, and does not start with a number that stands alone.
    ends = [end for end in ends if end >= max(least, default=0)] or ends
    ends = [end for end in ends if not re.match(r"\d+_|.* ", who[end + 1 :])] or ends[-1:]
    known = [end for end in ends if context.people.called(who[end + 1 :])]
    # A title with a space in it has no need of underscores.
    is_clear = len(ends) == 1 or known == ends[:1] or ((" " in shared or least) and not known)
    return who[: ends[0]] if ends and is_clear else None


def _user(who: str, title: str) -> Sender:
    username = who[len(title) + 1 :]
    name = username if " " in username else ""  # a group
    return Sender(student_id(username), BLACKBOARD, username, name, title)
