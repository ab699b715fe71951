"""The training code of 10_convnets, on all of Fashion-MNIST, which it downloads."""

import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter, process_time

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.timing import Row
from trainlab import device, downloads
from trainlab.data import Splits
from trainlab.experiments import ladder
from trainlab.experiments.fast_loop import score
from trainlab.hardware import half_precision

GOAL, SEEDS, THREADS, MOST_EPOCHS = 0.9, 3, 2, 10
CHECK_EVERY = 150  # steps of the tutorial's loop: a sixth of an epoch
LENGTHS = 0.75, 1.5, 3  # of our runs, in epochs


def against_a_tutorial(folder: Path, seed: int) -> Iterator[Row]:
    """Seconds of training until the goal is met on the test set. Scoring is not timed."""
    splits, seeds = _fashion(), range(seed, seed + SEEDS)
    with _threads(THREADS):
        usual = statistics.median(_as_in_a_tutorial(splits, each) for each in seeds)
        for dtype in dict.fromkeys([half_precision(), None]):
            ours = statistics.median(_ours(splits, each, dtype is not None) for each in seeds)
            yield (
                f"time to {GOAL:.0%} on all of Fashion-MNIST, in {dtype or torch.float32}",
                *(
                    f"{ours:.1f} s",
                    f"DataLoader, Adam: {usual:.1f} s",
                    f"{usual / ours:.1f}x",
                    "2x",
                ),
            )


def top_rung(folder: Path, seed: int) -> Iterator[Row]:
    """The ladder's top at full size. Each epoch's validation accuracy goes to stderr."""
    x, y, x_val, y_val, x_test, y_test = _fashion()
    model, start = _network(ladder.FULL_SIZE_TOP, seed), process_time()

    def log(epoch: int) -> None:
        spent, right = process_time() - start, score(model, x_val, y_val)
        print(f"epoch {epoch}: {right:.2%} on validation, {spent:.0f} CPU s", file=sys.stderr)

    ladder.follow(ladder.FULL_SIZE_TOP, model, x, y, after_epoch=log)
    minutes = (process_time() - start) / 60
    yield (
        f"the ladder's top at full size, on {device()} ({minutes:.0f} CPU minutes)",
        *(f"{score(model, x_test, y_test):.2%} of the test images", "", "", "94.5%"),
    )


def _ours(splits: Splits[Tensor], seed: int, mixed_precision: bool) -> float:
    """A schedule needs its length in advance, so a run that falls short is paid for and redone."""
    spent = 0.0
    for epochs in LENGTHS:
        recipe = ladder.LAPTOP_TOP.but(epochs=1, mixed_precision=mixed_precision)
        model, start = _network(recipe, seed), perf_counter()
        rows = torch.arange(int(epochs * len(splits.x_train))) % len(splits.x_train)
        ladder.follow(recipe, model, splits.x_train[rows], splits.y_train[rows])
        spent += perf_counter() - start
        if score(model, splits.x_test, splits.y_test) >= GOAL:
            return spent
    return float("inf")


def _as_in_a_tutorial(splits: Splits[Tensor], seed: int) -> float:
    """It is spared the usual decoding of each image, and stops at its first lucky score."""
    model = _network(ladder.LAPTOP_TOP, seed).to(device())
    loader = DataLoader(TensorDataset(splits.x_train, splits.y_train), 64, shuffle=True)
    optimizer, spent, start = torch.optim.Adam(model.parameters()), 0.0, perf_counter()
    batches = (batch for _ in range(MOST_EPOCHS) for batch in loader)
    for step, (inputs, targets) in enumerate(batches, 1):
        loss = F.cross_entropy(model(inputs.to(device())), targets.to(device()))
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        if step % CHECK_EVERY == 0:
            loss.item()  # waits for a GPU
            spent += perf_counter() - start
            if score(model, splits.x_test, splits.y_test) >= GOAL:
                return spent
            start = perf_counter()
    return float("inf")


def _fashion() -> Splits[Tensor]:
    return ladder.standardized(downloads.fashion_pixel_splits())


def _network(recipe: ladder.Recipe, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    return ladder.network(recipe, (1, 28, 28))


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
