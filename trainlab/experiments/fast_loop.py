"""A training loop for convolutional networks, built for speed.

The data moves to the device once, images are stored channels last, the update is one fused
kernel, and no step waits for a result from a GPU.
"""

from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from tqdm import trange

from trainlab.hardware import device, half_precision
from trainlab.training import MakeOptimizer, on_device, predict

Augment = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
WARM_UP = 0.15  # the share of the steps over which a scheduled rate rises


def fit(
    model: nn.Module,
    x: Tensor,
    y: Tensor,
    *,
    epochs: int,
    lr: float,
    batch_size: int = 128,
    schedule: bool | Callable[[float], float] = True,
    weight_decay: float = 0.0,
    smoothing: float = 0.0,
    loss: Callable[[Tensor, Tensor], Tensor] | None = None,
    augment: Augment | None = None,
    optimizer: MakeOptimizer | None = None,
    channels_last: bool = True,
    mixed_precision: bool = False,
    after_epoch: Callable[[int], object] | None = None,
) -> Tensor:
    """Train `model` in place on `device()`, and return the loss at each step.

    schedule: if True, the rate rises in a line from 0 to `lr`, then falls in a line to 0. A
        function takes the share of training that is done, and gives the share of `lr` to use.
    loss: a function of the logits and the targets, in place of cross-entropy with `smoothing`.
    augment: a function from a batch's inputs and targets to new ones.
    optimizer: a function of the parameters and `lr`, such as `torch.optim.AdamW`, in place of
        SGD with Nesterov momentum and `weight_decay`.
    channels_last: keep a pixel's channels together in memory, which `Tensor.view` may refuse.
    mixed_precision: compute in 16 bits, if the device is faster that way.
    An epoch leaves out the few samples that do not fill a batch.
    """
    x, y, batch_size = on_device(x), on_device(y), min(batch_size, len(x))
    batches = len(x) // batch_size
    steps = epochs * batches
    share = schedule if callable(schedule) else triangle if schedule else lambda done: 1.0
    loss = loss or partial(F.cross_entropy, label_smoothing=smoothing)

    model.to(device()).train()
    if channels_last and device().type != "mps":
        model.to(memory_format=torch.channels_last)
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    update = optimizer(trained, lr) if optimizer else _nesterov(trained, lr, weight_decay)
    peaks = [group["lr"] for group in update.param_groups]
    half = half_precision() if mixed_precision else None
    scaler = torch.GradScaler(device().type, enabled=half == torch.float16)
    losses = torch.empty(steps, device=x.device)

    for epoch in trange(epochs, delay=3, leave=False):  # the bar appears on long runs only
        order = torch.randperm(len(x), device=x.device)[: batches * batch_size]
        for step, rows in enumerate(order.split(batch_size), epoch * batches):
            inputs, targets = x.index_select(0, rows), y.index_select(0, rows)
            if augment:
                inputs, targets = augment(inputs, targets)
            with torch.autocast(device().type, half, enabled=half is not None):
                logits = model(inputs)
            value = loss(logits.float(), targets)
            update.zero_grad()
            scaler.scale(value).backward()
            for group, peak in zip(update.param_groups, peaks, strict=True):
                group["lr"] = peak * share((step + 0.5) / steps)
            scaler.step(update)
            scaler.update()
            losses[step] = value.detach()
        if after_epoch:
            after_epoch(epoch + 1)
    return losses.cpu()


def triangle(done: float) -> float:
    """The share of the peak rate to use when the share `done` of training is over."""
    return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


def outputs(model: nn.Module, x: Tensor) -> Tensor:
    """As `trainlab.predict`, a few images at a time: feature maps take much memory."""
    return torch.cat([predict(model, part) for part in x.split(250)])


def score(model: nn.Module, x: Tensor, y: Tensor) -> float:
    """The share of `x` that a classifier gets right, from 0 to 1."""
    return int(torch.count_nonzero(outputs(model, x).max(1).indices == y.cpu())) / len(y)


def _nesterov(trained: list[nn.Parameter], lr: float, weight_decay: float) -> torch.optim.SGD:
    optimizer = torch.optim.SGD(
        trained, lr, momentum=0.9, nesterov=True, weight_decay=weight_decay, fused=True
    )
    # If float16 overflows in the first step, the fused kernel leaves its own buffers unwritten.
    for parameter in trained:
        optimizer.state[parameter]["momentum_buffer"] = torch.zeros_like(parameter)
    return optimizer
