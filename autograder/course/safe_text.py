"""A student's Markdown and outputs, made safe for pages that render notebooks as they are."""

import base64
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any
from unicodedata import normalize
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markupsafe import escape
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from trainlab.notebook.reading import INLINE_PICTURE, text

OUTPUTS_PER_CELL, TEXT_LIMIT = 20, 5000
PICTURES_LIMIT = 40 * 2**20  # characters of them in one cell, where one may be shown many times
PICTURE_KINDS = ("image/png", "image/jpeg", "image/gif", "image/webp")
IMG_TAG = re.compile(r"""<img\b[^<>]*?\bsrc=(["'])(attachment:[^<>\n]*?)\1[^<>]*>""", re.IGNORECASE)
SPACED_NAME = re.compile(r"\]\((attachment:[^()\n\"]* [^()\n\"]*)\)")
# MathJax commands that make links, load code, set styles or define other commands.
ACTIVE_MATHS = re.compile(r"\\(href|require|mml|style|class|css|unicode|bbox|def|let|(re)?new)")
ACTIVE_MARKDOWN = re.compile(r"[<&]|\][(:]|```|~~~")


def markdown(source: str, attachments: Any = None) -> str:
    """`source` itself if it is plain; else one line of HTML, which Markdown passes through."""
    if not ACTIVE_MARKDOWN.search(source) and not ACTIVE_MATHS.search(source):
        return source
    return html(source, attachments).replace("\n", "&#10;")


def html(source: str, attachments: Any = None, mathml: bool = False) -> str:
    """Markdown rendered with tags and links left as text, and only the cell's own pictures shown.

    mathml: render formulas, for a page that has no MathJax.
    """
    if attachments or len(source) > TEXT_LIMIT:
        return _html(source, attachments, mathml)
    return _remembered_html(source, None, mathml)


def _html(source: str, attachments: Any, mathml: bool) -> str:
    source, bundles = _with_attachments(source, attachments)
    rendered = _PARSER.render(
        source, {"bundles": bundles, "room": PICTURES_LIMIT, "mathml": mathml}
    )
    inert = ' class="tex2jax_ignore mathjax_ignore"' if ACTIVE_MATHS.search(rendered) else ""
    return f"<div{inert}>{rendered}</div>"


# Each question, and many a comment, is on every student's page.
_remembered_html = lru_cache(maxsize=1024)(_html)


def _picture(renderer: Any, tokens: Any, index: int, options: Any, env: dict[str, Any]) -> str:
    name = unquote(tokens[index].attrs["src"].removeprefix("attachment:"))
    bundle = env["bundles"].get(normalize("NFC", name)) if env["room"] > 0 else {}
    for kind, content in _pictures(bundle).items():
        env["room"] -= len(content)
        return f'<img src="data:{kind};base64,{content}" alt="{escape(tokens[index].content)}">'
    return str(escape(f"[picture: {name[:200]}]"))


def _maths(renderer: Any, tokens: Any, index: int, options: Any, env: dict[str, Any]) -> str:
    formula, fence = tokens[index].content, "$$" if tokens[index].block else "$"
    if env["mathml"] and not ACTIVE_MATHS.search(formula):
        with suppress(LatexError):
            return LatexToMathML().convert_with_local_state(formula, displaystyle=fence == "$$")
    return f"{fence}{escape(formula)}{fence}"


_PARSER = MarkdownIt("commonmark", {"html": False, "langPrefix": "code-"}).enable("table")
_PARSER.disable(["link", "autolink", "reference"]).use(dollarmath_plugin, allow_labels=False)
_PARSER.add_render_rule("image", _picture)
_PARSER.add_render_rule("math_inline", _maths)
_PARSER.add_render_rule("math_block", _maths)


def outputs(saved: Any) -> list[dict[str, Any]]:
    """The pictures and plain text among a cell's saved outputs."""
    kept = []
    for output in saved[:OUTPUTS_PER_CELL] if isinstance(saved, list) else []:
        bundle = (
            output.get("data", {"text/plain": output.get("text")})
            if isinstance(output, dict)
            else None
        )
        if pictures := _pictures(bundle):
            kept.append({"output_type": "display_data", "data": pictures, "metadata": {}})
        elif isinstance(bundle, dict) and (words := text(bundle.get("text/plain"))):
            kept.append(printed(words[:TEXT_LIMIT]))
    return kept


def printed(words: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": words}


def _with_attachments(source: str, attachments: Any) -> tuple[str, dict[str, Any]]:
    """`source` with each picture written as Markdown that names an attachment, and those."""
    named = attachments.items() if isinstance(attachments, dict) else ()
    bundles = {normalize("NFC", key): b for name, b in named for key in (unquote(name), name)}

    def attach(found: re.Match[str]) -> str:
        bundles[name := f"inline-{found.start()}"] = {found[1].replace("jpg", "jpeg"): found[2]}
        return f"attachment:{name}"

    source = IMG_TAG.sub(r"![](\2)", INLINE_PICTURE.sub(attach, source))
    return SPACED_NAME.sub(lambda found: f"]({quote(found[1], safe=':%')})", source), bundles


def _pictures(bundle: Any) -> dict[str, str]:
    for kind in PICTURE_KINDS if isinstance(bundle, dict) else ():
        with suppress(ValueError):
            if content := base64.b64decode(text(bundle.get(kind))):
                return {kind: base64.b64encode(content).decode()}
    return {}
