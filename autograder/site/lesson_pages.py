"""A released notebook as a MyST page, with the outputs of a solved run beside its cells."""

import base64
import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from urllib.parse import quote

from markdown_it import MarkdownIt

from autograder.authoring import wording
from trainlab.notebook.cells import Cell, is_answer, is_demonstration, is_test, metadata

PRIVATE_TAG = "private"  # on a demonstration whose solved output would give an answer away
DIAGRAM = re.compile(r'<img alt="([^"]*)" width="(\d+)" src="data:image/png;base64,([^"]+)">')
PART_HEADING = re.compile(r"# Part (\d+): ")
PART_ROW = re.compile(r"^\| (\d+) \| ([^|]+) \|", re.MULTILINE)
GUIDANCE = (
    "This page shows the results of a solved run. To solve the exercises yourself, "
    "[install the course](student.md). The [glossary](glossary.md) explains the terms."
)
PRIVATE = "This result is left out, because it would give an answer away."
TO_MEND = "This program still has its bug. The results below come from a mended one."
SLIDERS = "In the notebook, the next figure has sliders. Here it shows their first setting."

Outputs = Mapping[str, Sequence[Cell]]  # by cell id


@dataclass
class Page:
    name: str
    text: str = ""
    pictures: dict[str, bytes] = field(default_factory=dict)
    cover: str = ""  # the address of its first diagram

    def figure(self, png: str, alt: str, width: object) -> str:
        """Keep a base64 PNG as a file of the site, and return the HTML that shows it."""
        address = f"figures/{self.name}-{len(self.pictures) + 1}.png"
        self.pictures[address] = base64.b64decode(png)
        size = f' width="{width}"' if width else ""
        picture = f'<img src="{address}" alt="{html.escape(" ".join(alt.split()))}"{size}>'
        return f'<p class="figure"><a href="{address}">{picture}</a></p>'  # a tap enlarges it


def shows_outputs(cell: Cell) -> bool:
    return is_demonstration(cell) and PRIVATE_TAG not in cell["metadata"]["tags"]


def part_link(page_name: str, number: object, title: str) -> str:
    return f"[{title}](#{_part_label(page_name, number)})"


def lesson_page(name: str, cells: Sequence[Cell], outputs: Outputs) -> Page:
    """`cells` are those that students get, so a page can hold no more of a solution than theirs."""
    page, title, depth = Page(name), "", 0
    blocks: list[str] = []
    for cell in cells:
        source = cell["source"]
        if cell["cell_type"] == "code":
            blocks += _code_cell(page, cell, outputs.get(cell["id"], ()))
        elif source.startswith("# ") and not title:
            title = _prose(page, cell)
        elif not is_answer(cell) and source != wording.SELF_STUDY_ANSWER:
            if source.startswith("# "):  # such as a Part: a page has only one first-level heading
                depth = 1
            if part := PART_HEADING.match(source):
                blocks.append(f"({_part_label(name, part[1])})=")
            blocks.append(_lowered(_prose(page, cell), depth))
    page.text = "\n\n".join([title or f"# {name}", *blocks]) + "\n"
    return page


def _part_label(page_name: str, number: object) -> str:
    return f"{page_name}-part-{number}"


def _code_cell(page: Page, cell: Cell, outputs: Sequence[Cell]) -> Iterator[str]:
    to_mend = metadata(cell, "trainlab").get("to_mend")
    kind = (
        "faulty" if to_mend else "stub" if is_answer(cell) else "test" if is_test(cell) else "run"
    )
    yield _code(cell["source"], "ipython3", kind)
    if to_mend:
        yield _remark(TO_MEND)
    elif shows_outputs(cell):
        yield from _shown(page, outputs)
    elif is_demonstration(cell):
        yield _remark(PRIVATE)


def _prose(page: Page, cell: Cell) -> str:
    def diagram(found: re.Match[str]) -> str:
        shown = page.figure(found[3], found[1], found[2])
        page.cover = page.cover or list(page.pictures)[-1]
        return shown

    text = cell["source"]
    if wording.GUIDANCE in text:  # it follows the table of Parts
        text = PART_ROW.sub(
            lambda row: f"| {row[1]} | {part_link(page.name, *row.groups())} |", text
        )
        text = text.replace(wording.GUIDANCE, GUIDANCE)
    for name, forms in cell.get("attachments", {}).items():  # pictures pasted into a cell
        kind, content = next(iter(forms.items()))
        for spelling in (quote(name), name):
            text = text.replace(f"attachment:{spelling}", f"data:{kind};base64,{content}")
    return DIAGRAM.sub(diagram, text)


def _code(text: str, language: str, kind: str) -> str:
    return f"````{{code-block}} {language}\n:class: {kind}\n\n{text.rstrip()}\n````"


def _remark(text: str) -> str:
    return f'<p class="remark">{text}</p>'


def _lowered(markdown: str, levels: int) -> str:
    lines = markdown.split("\n")
    for token in MarkdownIt().parse(markdown):
        if token.type == "heading_open" and token.map and token.markup.startswith("#"):
            lines[token.map[0]] = "#" * levels + lines[token.map[0]]
    return "\n".join(lines)


def _joined(outputs: Sequence[Cell]) -> Iterator[Cell]:
    """Without progress bars and warnings, and with text that was printed in pieces as one."""
    kept = [output for output in outputs if output.get("name") != "stderr"]
    for is_printed, run in groupby(kept, lambda output: "text" in output):
        same = list(run)
        yield from [{"text": "".join(output["text"] for output in same)}] if is_printed else same


def _shown(page: Page, outputs: Sequence[Cell]) -> Iterator[str]:
    for output in _joined(outputs):
        data, sizes = output.get("data", {}), output.get("metadata", {}).get("image/png", {})
        text, markup = output.get("text") or data.get("text/plain", ""), data.get("text/html", "")
        if "image/png" in data:
            # The still copy of a figure with sliders has its width in its HTML.
            width = [*re.findall(r'width="(\d+)"', markup), sizes.get("width")][0]
            yield page.figure(data["image/png"], text.removeprefix("Figure: "), width)
        elif "text/markdown" in data:
            yield data["text/markdown"]
        elif any("widget" in kind for kind in data):
            yield from [_remark(SLIDERS)] * ("Slider" in text)
        elif text:
            is_listing = 'class="highlight"' in markup  # from IPython's `Code`
            yield _code(text, "python" if is_listing else "text", "output")
