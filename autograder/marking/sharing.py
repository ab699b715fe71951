"""`autograder marking`: share the answers out, and write a page for each marker."""

import base64
import hashlib
from collections.abc import Collection, Iterator
from itertools import count, groupby, pairwise
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from autograder.course import safe_text
from autograder.course.folder import Course
from autograder.course.records import opened, rebuilt
from autograder.marking import guides
from autograder.marking.answers import Answer, course_key, entry_key, written_answers
from autograder.record.notices import counted
from trainlab.files import write_atomically
from trainlab.notebook.cells import grade_id

ASSETS = Path(__file__).parent / "assets"
FOLDER = "marking"


def share_out(
    course: Course, markers: int, assignments: Collection[str], marked_too: bool
) -> Iterator[str]:
    """Yields what to tell the instructor."""
    with opened(course) as record:
        answers = [
            answer
            for answer in written_answers(record).values()
            if answer.assignment in assignments
            and (answer.mark.pending or (marked_too and answer.mark.by_hand))
        ]
    if not answers:
        yield "No written answer awaits a mark."
        return
    questions = {
        (name, question.name): question
        for name in assignments
        for question in guides.questions(course.source(name).cells)
    }
    # Each marker gets a run of this order, so most questions are marked by one person.
    order = {key: position for position, key in enumerate(questions)}
    answers.sort(key=lambda answer: (order[answer.assignment, answer.question], answer.id))
    texts, markers = _texts(course, answers), min(markers, len(answers))
    cuts = [len(answers) * number // markers for number in range(markers + 1)]
    shares = {f"marker-{n}": answers[a:b] for n, (a, b) in enumerate(pairwise(cuts), 1)}

    work = {name: _work(course, share, questions, texts) for name, share in shares.items()}
    for folder in (course.root / FOLDER / f"round-{number}" for number in count(1)):
        pages = {
            folder / f"{name}.html": _page(course, f"{folder.name}-{name}", work[name])
            for name in shares
        }
        # A browser keeps unsent marks with the page, so an earlier round is never written over.
        if {path: path.read_bytes() for path in folder.glob("*.html")} in ({}, pages):
            break
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    for (path, page), share in zip(pages.items(), shares.values(), strict=True):
        write_atomically(path, page)
        yield f"Wrote {path}, with {counted(len(share), 'answer')}."
    yield "Send each marker a page. They hold the model answers, so keep them from students."
    yield "When the files of marks come back, run: autograder marking --read FILE..."


def _texts(course: Course, answers: list[Answer]) -> dict[str, str]:
    """Each answer as HTML, by its id. A notebook is read once for all its answers."""
    texts = {}
    by_work = sorted(answers, key=lambda answer: (answer.standing.owner, answer.assignment))
    for attempt, group in groupby(by_work, lambda answer: answer.standing.attempt):
        assert attempt
        cells = {grade_id(item.cell): item.cell for item in rebuilt(course, attempt).placed}
        for answer in group:
            cell = cells[answer.question]
            texts[answer.id] = _html(guides.as_markdown(cell), cell.get("attachments"))
    return texts


def _work(
    course: Course,
    answers: list[Answer],
    questions: dict[tuple[str, str], guides.Question],
    texts: dict[str, str],
) -> dict[str, Any]:
    """What `assets/page.js` reads."""
    keys = list(dict.fromkeys((answer.assignment, answer.question) for answer in answers))
    return {
        "course": course_key(course),
        "questions": [_question(key[0], questions[key]) for key in keys],
        "answers": [
            {
                "id": answer.id,
                "version": answer.version,
                "was": entry_key(answer.entry),
                "question": keys.index((answer.assignment, answer.question)),
                "html": texts[answer.id],
                "comment": answer.entry[1],
                "note": _note(answer),
            }
            for answer in answers
        ],
    }


def _question(assignment: str, question: guides.Question) -> dict[str, Any]:
    return {
        "id": f"{assignment} {question.name}",
        "title": f"{assignment}: {question.name.replace('_', ' ')}",
        "points": question.points,
        "prompt_html": _html(question.prompt),
        "model_html": _html(question.model, question.attachments),
        "items": [
            {"points": item.points, "html": _html(f"**+{round(item.points, 2):g}** {item.text}")}
            for item in question.items
        ],
    }


def _note(answer: Answer) -> str:
    if answer.mark.manual is None:
        return ""
    if answer.mark.pending:
        return f"An earlier version was given {answer.mark.manual:g}. Please mark this one."
    return f"This was given {answer.mark.manual:g}, which stands unless you mark it again."


def _html(markdown: str, attachments: Any = None) -> str:
    return safe_text.html(markdown, attachments, mathml=True)


def _page(course: Course, name: str, work: dict[str, Any]) -> bytes:
    template, style, script = (
        (ASSETS / f"page.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")
    )
    page = Environment(autoescape=True, undefined=StrictUndefined).from_string(template)
    return page.render(
        title=f"{course.plan.title or 'Trainlab'}: {name.replace('-', ' ')}",
        work={**work, "file_name": f"marks-{name}.json"},
        style=Markup(style),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    ).encode()
