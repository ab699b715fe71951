"""Watching a training loop from inside the model, whatever generator it shuffles with.

Sample i has the number i as its input, and the model is a table with a row of logits for each
sample. So the model sees which samples share a step, and a row's change shows its label.
"""

from collections.abc import Callable
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from trainlab.cases.optimization.samples import CLASSES, FEATURES, labels, numbers
from trainlab.checking import Close, Holds, Inputs

EPOCHS = 3
RATE = 0.5


class Table(nn.Module):
    def __init__(self, logits: Tensor) -> None:
        super().__init__()
        self.logits = nn.Parameter(logits.clone())
        self.layers = nn.Sequential(nn.Sequential(nn.Identity()))  # each has its own mode
        self.steps = 0
        self.seen: set[tuple[int, int, int]] = set()  # step, place in the batch, sample
        self.modes: set[bool] = set()

    def forward(self, x: Tensor) -> Tensor:
        samples = x[..., 0].long()
        logits = self.logits[samples]
        if logits.requires_grad:  # a pass counts only if its gradient is taken
            training = all(module.training for module in self.modules())
            logits.register_hook(lambda _: self.note(samples, training))
        return logits

    def note(self, samples: Tensor, training: bool) -> None:
        self.modes.add(training)
        self.seen |= {(self.steps, *pair) for pair in enumerate(samples.flatten().tolist())}

    def count_step(self, *_: object) -> None:
        self.steps += 1


def table_inputs(rng: Generator, samples: int, batch_size: int) -> Inputs:
    logits, y = numbers(rng, samples, CLASSES), labels(rng, samples)
    return {"logits": logits, "y": y, "batch_size": batch_size}


def watch(run: Callable[..., Any], logits: Tensor, y: Tensor) -> Inputs:
    """What `run(model, x, y, optimizer)` does, which should be to train for `EPOCHS` epochs."""
    model = Table(logits)
    optimizer = torch.optim.SGD(model.parameters(), RATE)
    optimizer.register_step_post_hook(model.count_step)
    run(model, torch.arange(len(y), dtype=torch.float32)[:, None], y, optimizer)
    steps = [sorted(s for step, _, s in model.seen if step == t) for t in range(model.steps)]
    # As text, the batches have one shape whatever was done, and each rule can say its piece.
    batches = "|".join(" ".join(map(str, samples)) for samples in steps)
    return {"batches": batches, "logits": model.logits, "training": model.modes <= {True}}


def _batches(result: Inputs) -> list[list[int]]:
    return [[int(word) for word in batch.split()] for batch in result["batches"].split("|")]


def _epochs(result: Inputs) -> list[list[list[int]]]:
    batches = _batches(result)
    ends = [epoch * len(batches) // EPOCHS for epoch in range(EPOCHS + 1)]
    return [batches[start:end] for start, end in pairwise(ends)]


def _sizes(result: Inputs, _: Inputs) -> dict[str, np.ndarray]:
    return {"number of samples in each step": np.array([len(b) for b in _batches(result)])}


def _each_once(result: Inputs, inputs: Inputs) -> bool:
    everyone = list(range(len(inputs["y"])))
    return all(sorted(s for batch in epoch for s in batch) == everyone for epoch in _epochs(result))


def _pairs(batches: list[list[int]]) -> set[tuple[int, int]]:
    return {pair for batch in batches for pair in combinations(batch, 2)}


def _mixed(result: Inputs, inputs: Inputs) -> bool:
    """By chance, about one pair of neighbours in 18 shares a batch."""
    neighbours = {(sample, sample + 1) for sample in range(len(inputs["y"]) - 1)}
    return all(len(_pairs(epoch) & neighbours) < 0.4 * len(neighbours) for epoch in _epochs(result))


def _classes_mixed(result: Inputs, inputs: Inputs) -> bool:
    """By chance, about one batch of eight in 2,000 holds a single class."""
    unmixed = [len(set(inputs["y"][batch])) == 1 for batch in _batches(result)]
    return sum(unmixed) < len(unmixed) / 2


def _reshuffled(result: Inputs, _: Inputs) -> bool:
    """Few pairs share a batch twice, and the short batch changes too."""
    return all(
        len(_pairs(one) & _pairs(other)) < 0.25 * len(_pairs(one)) and one[-1] != other[-1]
        for one, other in combinations(_epochs(result), 2)
    )


def _towards_labels(result: Inputs, inputs: Inputs) -> bool:
    """A step raises only the logit of the label that the sample was given."""
    rose = result["logits"] > inputs["logits"]
    return not (rose & (np.arange(CLASSES) != inputs["y"][:, None])).any()


SIZES = Close("takes one step for each batch, and makes the last batch of what is left", _sizes)
EACH_ONCE = Holds(
    "uses each sample once in an epoch", _each_once, "some samples are missed or repeated"
)
MIXED = Holds(
    "shuffles the samples", _mixed, "the batches hold samples that were neighbours in `x`"
)
CLASSES_MIXED = Holds(MIXED.claim, _classes_mixed, "most batches hold samples of a single class")
RESHUFFLED = Holds(
    "draws a new order for each epoch", _reshuffled, "the same samples keep sharing a batch"
)
LEARNS = Holds(
    "moves each sample's prediction towards its label",
    _towards_labels,
    "some predictions move towards a wrong class",
)
SHUFFLING = MIXED, CLASSES_MIXED, RESHUFFLED, LEARNS  # for about a hundred samples in small batches


def equal_samples(rng: Generator, samples: int, batch_size: int) -> Inputs:
    """Copies of one sample, so that every order gives the same numbers."""
    x = np.tile(numbers(rng, FEATURES), (samples, 1))
    return {"x": x, "y": np.full(samples, rng.integers(CLASSES)), "batch_size": batch_size}
