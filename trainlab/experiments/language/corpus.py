"""Austen's text as tokens, and the models that only count."""

import re
import textwrap
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from trainlab import data
from trainlab.errors import TrainlabError

PAD = 0  # the token that fills a short row. It prints as "_", which the text does not hold
PASSAGES, HELD_OUT_EVERY = 100, 20


@dataclass(frozen=True)
class Corpus:
    """A token is a character's place in `alphabet`. Each split is one long row of tokens."""

    alphabet: str
    train: Tensor
    val: Tensor
    test: Tensor

    def encode(self, text: str) -> Tensor:
        if unknown := sorted(set(text) - set(self.alphabet)):
            raise TrainlabError(f"The novels never use {unknown[0]!r}, so it has no token.")
        return torch.tensor([self.alphabet.index(letter) for letter in text], dtype=torch.long)

    def decode(self, tokens: Tensor) -> str:
        return "".join(self.alphabet[token] for token in tokens.tolist())

    def padded_lines(self, length: int, count: int) -> Tensor:
        """`count` phrases of the training text, one to a row, each padded to `length` tokens."""
        phrases = re.findall(r"[^,.;]+[,.;]", self.decode(self.train[: 200 * count]))
        rows = [self.encode(textwrap.shorten(p, length, placeholder="")) for p in phrases[:count]]
        return pad_sequence(rows, batch_first=True, padding_value=PAD)


@cache
def austen() -> Corpus:
    """Both novels, a paragraph to a line.

    The text is cut into 100 equal passages. Five are for validation, and five for the test.
    """
    paragraphs = (" ".join(part.split()) for part in data.text().split("\n\n"))
    codes = np.frombuffer("\n".join(filter(None, paragraphs)).encode("ascii"), np.uint8)
    used = np.flatnonzero(np.bincount(codes))
    table = np.zeros(128, np.int64)
    table[used] = np.arange(len(used)) + 1
    passages = torch.from_numpy(table[codes]).tensor_split(PASSAGES)
    val, test = range(7, PASSAGES, HELD_OUT_EVERY), range(17, PASSAGES, HELD_OUT_EVERY)
    train = [number for number in range(PASSAGES) if number not in [*val, *test]]
    splits = (torch.cat([passages[number] for number in part]) for part in (train, val, test))
    return Corpus("_" + "".join(map(chr, used)), *splits)


def baselines(corpus: Corpus, held_out: Tensor) -> dict[str, float]:
    """The loss on `held_out` of three models made by counting, with one added to every count."""
    size = len(corpus.alphabet)
    pairs = torch.bincount(corpus.train[:-1] * size + corpus.train[1:], minlength=size**2)
    pairs = pairs.view(size, size)
    tables = {
        "uniform": torch.ones(size, size),
        "unigram": pairs.sum(0).expand(size, size) + 1,
        "bigram": pairs + 1,
    }
    return {
        name: -(counts / counts.sum(1, keepdim=True))[held_out[:-1], held_out[1:]]
        .log()
        .mean()
        .item()
        for name, counts in tables.items()
    }
