"""Two tasks with five labelled pictures per class, each with a larger task to pretrain on."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from trainlab import data

SOURCE_IMAGES, LABELS_A_CLASS = 8000, 5


class Task(NamedTuple):
    classes: int  # of the source task, and of the new one
    x_source: Tensor
    y_source: Tensor
    x_train: Tensor
    y_train: Tensor
    x_val: Tensor
    y_val: Tensor


def close_task() -> Task:
    """The source's ten classes again, in faint and noisy pictures."""
    return _task(old=range(10), new=range(10), noise=0.5)


def far_task() -> Task:
    """The five classes that the source does not have."""
    return _task(old=[0, 2, 4, 5, 7], new=[1, 3, 6, 8, 9], noise=0.0)


def _task(old: Sequence[int], new: Sequence[int], noise: float) -> Task:
    images, labels, x_val, y_val, _, _ = data.fashion_splits()
    generator = torch.Generator().manual_seed(0)

    def pick(x: Tensor, y: Tensor, classes: Sequence[int], noise: float) -> tuple[Tensor, Tensor]:
        keep = torch.isin(y, torch.tensor(classes))
        x = x[keep].lerp(torch.randn(x[keep].shape, generator=generator), noise)
        return x, torch.searchsorted(torch.tensor(classes), y[keep])  # labels from 0

    source = pick(images[:SOURCE_IMAGES], labels[:SOURCE_IMAGES], old, 0.0)
    x, y = pick(images[SOURCE_IMAGES:], labels[SOURCE_IMAGES:], new, noise)
    few = torch.cat([torch.where(y == label)[0][:LABELS_A_CLASS] for label in range(len(new))])
    return Task(len(new), *source, x[few], y[few], *pick(x_val, y_val, new, noise))
