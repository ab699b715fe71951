"""Turning a page's mentions of notebooks and papers into links."""

import re
from collections.abc import Iterator, Mapping

from docutils import nodes

NOTEBOOKS = r"\b[Nn]otebooks?\s\d\d(?:(?:,|\sand|\sor|\sto)\s\d\d)*\b"
PAPER = r"arXiv:\d{4}\.\d{4,5}"
MENTION = re.compile(f"({NOTEBOOKS}|{PAPER})")
ARXIV = "https://arxiv.org/abs/"
PROSE = nodes.paragraph, nodes.emphasis, nodes.strong  # not code, formulas, headings or links


def link_mentions(page: nodes.document, addresses: Mapping[str, str]) -> None:
    """`addresses` has the page of each published notebook, by the notebook's number."""
    for text in list(page.findall(nodes.Text)):
        if isinstance(text.parent, PROSE) and MENTION.search(text):
            text.parent.replace(text, list(_linked(text, addresses)))


def _linked(text: str, addresses: Mapping[str, str]) -> Iterator[nodes.Node]:
    for piece in MENTION.split(text):
        if re.fullmatch(PAPER, piece):
            yield nodes.reference("", piece, refuri=piece.replace("arXiv:", ARXIV))
        elif re.fullmatch(NOTEBOOKS, piece):
            for word in re.split(r"((?:[Nn]otebook\s)?\d\d)", piece):
                address = addresses.get(word[-2:])
                yield nodes.reference("", word, refuri=address) if address else nodes.Text(word)
        else:
            yield nodes.Text(piece)
