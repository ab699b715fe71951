"""What an assignment's submissions share with each other, or with its solutions."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from autograder.authoring.leaks import MARKERS
from autograder.copying import phrases
from autograder.copying.matching import Rule, matches
from autograder.copying.phrases import Phrase, Text, phrases_of
from autograder.course.folder import Course
from autograder.course.records import rebuilt
from autograder.course.standings import Standing
from autograder.course.tasks import Task, tasks
from autograder.course.teams import Teams
from autograder.record.results import NEEDS_OTHERS, Outcome
from trainlab import paths
from trainlab.notebook.cells import grade_id, is_answer
from trainlab.notebook.reading import INLINE_PICTURE
from trainlab.notebook.written import FOUND_ELSEWHERE

IDENTICAL, MARKER, MODEL = "Identical files", "Solution markers", "Model answer"
WRITTEN, WRONG_CODE = "Shared written answer", "Shared wrong code"

PROSE, CODE = Rule(least=20, share=0.55, run=30), Rule(least=30, share=0.8, run=80)
# Where chance is a likelier cause, this many more tokens must be shared.
MORE_WORDS, MORE_CODE = 10, 20
READ_LIMIT = 20_000  # characters of an answer
SHOWN = 4  # texts side by side
_MARKER = re.compile(f"({'|'.join(map(re.escape, [*MARKERS, 'END SOLUTION']))})")


@dataclass(frozen=True)
class Work:
    """One submission that counts."""

    standing: Standing
    team: Hashable  # the same for those who may share their work
    cells: Mapping[int, str]  # the text of those that were worked on, by their slot in the master
    marked: tuple[int | None, str] | None  # the first cell with a solution marker: slot and text

    @property
    def students(self) -> list[str]:
        return [self.standing.person.id, *self.standing.partners]

    def outcome(self, task: Task) -> Outcome | None:
        return self.standing.result.exercises.get(task.name) if self.standing.result else None


@dataclass(frozen=True)
class Excerpt:
    work: Work | None  # None for the course's own solution
    pieces: list[tuple[str, bool]]  # each with whether it is shared


@dataclass(frozen=True)
class Evidence:
    kind: str
    title: str  # of the question or exercise, if it is about one
    works: list[Work]
    excerpts: list[Excerpt]
    is_code: bool = False


def evidence(
    course: Course, name: str, standings: Sequence[Standing], teams: Teams
) -> Iterator[Evidence]:
    """`standings` are those of the assignment `name`."""
    by_content: dict[str, list[Work]] = defaultdict(list)
    for standing in {each.owner: each for each in standings if each.is_markable}.values():
        if standing.attempt and standing.attempt.effort:
            by_content[standing.attempt.content].append(_work(course, standing, teams))
    everyone = [work for copies in by_content.values() for work in copies]
    if not everyone:
        return
    master = course.assignments[name].master
    solutions = {grade_id(cell): cell["source"] for cell in course.source(name).cells}
    models = [solutions.get(grade_id(c), "") if is_answer(c) else "" for c in master.cells]
    yield from map(_identical, filter(_are_strangers, by_content.values()))
    yield from _markers(everyone, models)

    # Identical files share everything, so one stands for them all.
    distinct = [copies[0] for copies in by_content.values()]
    lesson = [FOUND_ELSEWHERE, *(cell["source"] for cell in master.cells)]
    given = phrases_of(map(phrases.prose, lesson))
    for task in tasks(master):
        for slot in task.answers:
            if master.cells[slot]["cell_type"] == "markdown":
                model = phrases.prose(models[slot])
                yield from _model_answer(task, slot, everyone, model, given)
                yield from _written(task, slot, distinct, given | model.phrase_set)
            else:
                known = [master.cells[slot]["source"], models[slot]]
                yield from _wrong_code(task, slot, distinct, known, master.lesson)


def _work(course: Course, standing: Standing, teams: Teams) -> Work:
    assert standing.attempt
    student, work = standing.person.id, rebuilt(course, standing.attempt)
    # Canvas gives each member of a group the same upload, under the same number.
    team = teams.get((student, standing.notebook)) or standing.attempt.number or (student,)
    edited = [(i.slot, INLINE_PICTURE.sub("", i.cell["source"])) for i in work.placed if i.edited]
    marked = (
        (slot, text[max(found.start() - READ_LIMIT // 2, 0) :][:READ_LIMIT])
        for slot, text in edited
        if (found := _MARKER.search(text))
        and (slot is None or not _MARKER.search(work.master.cells[slot]["source"]))
    )
    cells = {slot: text[:READ_LIMIT] for slot, text in edited if slot is not None}
    return Work(standing, team, cells, next(marked, None))


def _are_strangers(works: Sequence[Work]) -> bool:
    return len({work.team for work in works}) > 1


def _identical(copies: list[Work]) -> Evidence:
    longest = max(copies[0].cells.values(), key=len, default="")
    shown = [Excerpt(work, [(longest, False)]) for work in copies[:2]]
    return Evidence(IDENTICAL, "", copies, shown, is_code=True)


def _markers(works: list[Work], models: list[str]) -> Iterator[Evidence]:
    found = [(work, *work.marked) for work in works if work.marked]
    shown = []
    for work, slot, text in found[: SHOWN // 2]:
        shown += [Excerpt(work, _with_markers(text))]
        shown += [Excerpt(None, _with_markers(models[slot]))] if slot and models[slot] else []
    if found:
        yield Evidence(MARKER, "", [work for work, *_ in found], shown, is_code=True)


def _with_markers(text: str) -> list[tuple[str, bool]]:
    return [(piece, bool(index % 2)) for index, piece in enumerate(_MARKER.split(text))]


def _model_answer(
    task: Task, slot: int, works: list[Work], model: Text, given: set[Phrase]
) -> Iterator[Evidence]:
    answers = [(work, phrases.prose(work.cells[slot])) for work in works if slot in work.cells]
    if found := [(work, text) for work, text in answers if PROSE.shared(text, model, given)]:
        shown = _side_by_side([(None, model), *found])
        yield Evidence(MODEL, task.title, [work for work, _ in found], shown)


def _written(task: Task, slot: int, works: list[Work], given: set[Phrase]) -> Iterator[Evidence]:
    answers = [(work, phrases.prose(work.cells[slot])) for work in works if slot in work.cells]
    for group in matches([text for _, text in answers], given, PROSE):
        needed = PROSE.least + MORE_WORDS * _are_many(len(group.others) + 1, works)
        others = [other for other, count in group.others.items() if count >= needed]
        yield from _shared(WRITTEN, task, [answers[each] for each in (group.first, *others)])


def _wrong_code(
    task: Task, slot: int, works: list[Work], known: list[str], lesson: str
) -> Iterator[Evidence]:
    wrong, in_right_answers = [], Counter[Phrase]()
    for work in works:
        if slot in work.cells and (outcome := work.outcome(task)):
            text = phrases.code(work.cells[slot])
            if outcome.passed:
                in_right_answers.update(text.phrase_set)
            elif outcome.reason != NEEDS_OTHERS:
                wrong.append((work, text, bool(outcome.mistake)))
    if len(wrong) < 2:
        return
    usual = phrases_of(map(phrases.code, [*known, *_catalogued(lesson, task.name)]))
    usual |= {phrase for phrase, count in in_right_answers.items() if count > 2}
    for group in matches([text for _, text, _ in wrong], usual, CODE):
        is_named = wrong[group.first][2]
        needed = CODE.least + MORE_CODE * (is_named + _are_many(len(group.others) + 1, works))
        others = [other for other, count in group.others.items() if count >= needed]
        yield from _shared(WRONG_CODE, task, [wrong[each][:2] for each in (group.first, *others)])


def _catalogued(lesson: str, exercise: str) -> list[str]:
    """The ways to write an exercise, right and wrong, that students are expected to find."""
    from solutions import catalogue  # imports torch

    if lesson not in paths.notebook_names():
        return []
    known = catalogue.load(lesson)
    return [a.source() for a in (*known.mistakes, *known.variants) if a.exercise == exercise]


def _are_many(count: int, works: Sequence[Work]) -> bool:
    return count > 4 + len(works) // 100


def _shared(kind: str, task: Task, found: list[tuple[Work, Text]]) -> Iterator[Evidence]:
    if _are_strangers(works := [work for work, _ in found]):
        yield Evidence(kind, task.title, works, _side_by_side(found), kind == WRONG_CODE)


def _side_by_side(found: Sequence[tuple[Work | None, Text]]) -> list[Excerpt]:
    """The first text, marked where any other has its words, and the others where it has theirs."""
    (author, first), *others = found[:SHOWN]
    return [
        Excerpt(author, list(first.pieces(phrases_of(text for _, text in others)))),
        *(Excerpt(work, list(text.pieces(first.phrase_set))) for work, text in others),
    ]
