"""Rendering our HTML pages. Every value is escaped, and the pages run no script at all."""

import math
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.course import safe_text
from autograder.record.notices import counted
from trainlab.markup import inline_code
from trainlab.notebook.cells import Cell


def _late(seconds: float) -> str:
    """Canvas says only that a file is late, which the record keeps as one second."""
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    counts = {"day": hours // 24, "hour": hours % 24, "minute": minutes} if seconds > 1 else {}
    return " ".join([*(counted(n, unit) for unit, n in counts.items() if n), "late"])


def _markdown(source: str, mathml: bool, attachments: Any = None) -> Markup:
    return Markup(safe_text.html(source, attachments, mathml))


def _cell(cell: Cell, mathml: bool) -> Markup:
    if cell["cell_type"] == "code":
        return Markup("<pre>{}</pre>").format(cell["source"])
    return _markdown(cell["source"], mathml, cell.get("attachments"))


_environment = Environment(
    loader=PackageLoader("autograder.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(
    code=inline_code,
    markdown=_markdown,
    cell=_cell,
    number=lambda value: f"{round(value, 2):g}",
    percent=lambda share: f"{share:.0%}",
    late=_late,
)


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(**values)
