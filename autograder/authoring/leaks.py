"""Searching the files that students or the public will get for solutions and model answers."""

import html
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from PIL import Image

from trainlab.notebook.cells import Cell, metadata

SOLUTION = re.compile(r"### BEGIN SOLUTION(.*?)### END SOLUTION", re.DOTALL)
MARKERS = ["BEGIN SOLUTION", "BEGIN HIDDEN TESTS", "Marking guide."]
# Anything shorter turns up by chance. The lengths are in characters, not counting spaces.
SHORTEST_ANSWER, SHORTEST_LINE, SHORTEST_SENTENCE = 15, 40, 70
DIAGNOSIS = re.compile(r'def diagnose_(\w+)\(.*BEGIN SOLUTION\s+return "([^"]+)"', re.DOTALL)
NEAR = 8  # at most this many words between a patient's name and the diagnosis give it away

TAG = re.compile(r"""<!--.*?-->|<(?:"[^"]*"|[^">])*>""", re.DOTALL)
BASE64 = re.compile(r"[A-Za-z0-9+/]{200,}")
WITHOUT_TEXT = {".npz", ".woff"}


@dataclass(frozen=True)
class Text:
    """A text in two forms that line breaks, Markdown and typesetting leave unchanged."""

    code: str  # without spaces or quotation marks
    words: str  # in lower case, each between two spaces, and without punctuation

    @classmethod
    def of(cls, text: str) -> "Text":
        words = re.findall(r"[^\W_]+", text.lower())
        return cls(re.sub(r"""[\s"'‘’“”]+""", "", text), f" {' '.join(words)} ")


def searchable(files: Mapping[str, bytes]) -> dict[str, Text]:
    return {name: Text.of(BASE64.sub(" ", _readable(name, data))) for name, data in files.items()}


def given_away(answer: Cell, texts: Mapping[str, Text]) -> Iterator[str]:
    """A sentence for each piece of an answer, from a source notebook, that one of `texts` holds."""
    is_code = answer["cell_type"] == "code"
    for piece in dict.fromkeys(_pieces(answer)):
        wanted = Text.of(piece)
        for name, text in texts.items():
            if wanted.code in text.code if is_code else wanted.words in text.words:
                yield f"{name} gives it away: {piece}"
    for patient, cause in DIAGNOSIS.findall(answer["source"]):
        for name, text in texts.items():
            if _are_near(Text.of(patient).words, Text.of(cause).words, text.words):
                yield f"{name} gives it away: `{patient}` stands near `{cause}`"


def markers(texts: Mapping[str, Text]) -> Iterator[str]:
    """A sentence for each sign that a source notebook has been copied without being blanked."""
    for marker in MARKERS:
        wanted = Text.of(marker).code
        yield from (f"{name} holds: {marker}" for name in texts if wanted in texts[name].code)


def _pieces(answer: Cell) -> Iterator[str]:
    """Each solution in a cell as a whole, and its longer lines or sentences."""

    def long(pieces: list[str], shortest: int) -> list[str]:
        return [piece.strip() for piece in pieces if len("".join(piece.split())) >= shortest]

    for body in SOLUTION.findall(answer["source"]) or [answer["source"]]:
        yield from long([body], SHORTEST_ANSWER)
        if answer["cell_type"] != "code":
            yield from long(re.split(r"(?<=\.)\s", body), SHORTEST_SENTENCE)
        elif not metadata(answer, "trainlab").get("to_mend"):  # most of its lines are handed out
            yield from long(body.splitlines(), SHORTEST_LINE)


def _are_near(one: str, other: str, words: str) -> bool:
    gap = rf"(?: \S+){{0,{NEAR}}}"
    return other in words and any(
        re.search(first.rstrip() + gap + second, words)
        for first, second in ((one, other), (other, one))
    )


def _readable(name: str, content: bytes) -> str:
    """All the text in a file, whether it is shown or not. Text drawn in a picture is not read."""
    kind = PurePath(name).suffix
    if kind in WITHOUT_TEXT:
        return ""
    if kind == ".png":
        return "\n".join(_strings(Image.open(io.BytesIO(content)).info))
    text = content.decode(errors="replace")
    if kind in (".ipynb", ".json"):
        return "\n".join(_strings(json.loads(text)))
    if PurePath(name).name == "searchindex.js":  # one call, whose argument is JSON
        return "\n".join(_strings(json.loads(text[text.index("(") + 1 : text.rindex(")")])))
    if kind == ".html":  # the tags hold alt texts and comments, and would split highlighted code
        return html.unescape("\n".join([TAG.sub("", text), *dict.fromkeys(TAG.findall(text))]))
    return text


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _strings(item)
