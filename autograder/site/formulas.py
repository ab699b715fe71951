"""Formulas that stand side by side, split so that a phone can put one below the other."""

import re

from docutils import nodes

GAP = re.compile(r"(?:\\qquad\s*)+")
OPENING, CLOSING = (
    re.compile(r"\\begin\b|\\left\b|(?<!\\)\{"),
    re.compile(r"\\end\b|\\right\b|(?<!\\)\}"),
)


def split_formulas(page: nodes.document) -> None:
    for block in list(page.findall(nodes.math_block)):
        if len(pieces := side_by_side(block.astext())) > 1 and not block.get("number"):
            settings = block.attributes
            block.parent.replace(block, [nodes.math_block(p, p, **settings) for p in pieces])


def side_by_side(tex: str) -> list[str]:
    """The pieces between wide gaps, or the whole of `tex` if a gap is inside a group."""
    pieces = [piece for piece in GAP.split(tex) if piece.strip()]
    are_whole = all(len(OPENING.findall(p)) == len(CLOSING.findall(p)) for p in pieces)
    return pieces if are_whole else [tex]
