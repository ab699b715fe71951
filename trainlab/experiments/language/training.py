"""Training a language model, scoring it and sampling from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from tqdm import trange

from trainlab.experiments.language.corpus import PAD, austen
from trainlab.experiments.language.models import LanguageModel
from trainlab.hardware import device, half_precision

TOKENS_AT_ONCE = 4096  # when scoring


def batches(text: Tensor, count: int, size: int, context: int) -> Iterator[tuple[Tensor, Tensor]]:
    """Windows from random places in `text`: their tokens, and each token's target."""
    starts = torch.randint(len(text) - context, (count, size, 1)).to(text.device)
    offsets = torch.arange(context, device=text.device)
    for places in (start + offsets for start in starts):
        yield text[places], text[places + 1]


def fit(
    model: LanguageModel,
    text: Tensor,
    *,
    steps: int,
    lr: float,
    warmup: int = 0,
    batch_size: int = 16,
    weight_decay: float = 0.0,
    clip: float | None = None,
    mixed_precision: bool = False,
    loss: Callable[[Tensor, Tensor, int], Tensor] | None = None,
    after_step: Callable[[int], object] | None = None,
) -> Tensor:
    """Train `model` in place on `device()` with AdamW, and return the loss at each step.

    The rate rises linearly for `warmup` steps, then falls linearly to zero.
    clip: the largest norm that the gradients may have.
    mixed_precision: multiply matrices in 16 bits, if the device has hardware for it.
    loss: a function such as `next_token_loss`, to use in place of torch's cross-entropy.
    """
    model.to(device()).train()
    update = torch.optim.AdamW(
        model.parameters(), lr, betas=(0.9, 0.99), weight_decay=weight_decay, fused=True
    )
    half = half_precision() if mixed_precision else None
    scaler = torch.GradScaler(device().type, enabled=half == torch.float16)
    losses = torch.empty(steps, device=device())  # kept there, or each step waits for the GPU
    windows = batches(text.to(device()), steps, batch_size, model.context)
    progress = trange(steps, delay=5, mininterval=1, leave=False)  # shown on long runs only

    for step, (tokens, targets) in zip(progress, windows, strict=True):
        share = (step + 1) / warmup if step < warmup else (steps - step) / (steps - warmup)
        update.param_groups[0]["lr"] = lr * share

        with torch.autocast(device().type, half, enabled=half is not None):
            logits = model(tokens).float()
        if loss:  # it takes whole windows, whose last token is a target only and has no logits
            value = loss(F.pad(logits, (0, 0, 0, 1)), torch.cat([tokens[:, :1], targets], 1), PAD)
        else:
            value = token_losses(logits, targets).mean()
        update.zero_grad()
        scaler.scale(value).backward()
        if clip:
            scaler.unscale_(update)
            nn.utils.clip_grad_norm_(model.parameters(), clip)
        scaler.step(update)
        scaler.update()

        losses[step] = value.detach()
        if after_step:
            after_step(step)
    return losses.cpu()


def token_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy at each position, (B, T), given each position's own target."""
    return F.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="none").view_as(
        targets
    )


def loss_by_position(model: LanguageModel, text: Tensor) -> Tensor:
    """Cut `text` into windows, and return the mean loss at each position of a window."""
    windows = text.to(device()).unfold(0, model.context + 1, model.context)
    with _predicting(model):
        parts = windows.split(TOKENS_AT_ONCE // model.context)
        losses = [token_losses(model(part[:, :-1]), part[:, 1:]) for part in parts]
    return torch.cat(losses).mean(0).cpu()


def score(model: LanguageModel, text: Tensor) -> float:
    """The mean loss on `text`."""
    return loss_by_position(model, text).mean().item()


def write(model: LanguageModel, prompt: str, length: int = 300, temperature: float = 1.0) -> str:
    """`prompt`, then `length` characters, each drawn from the softmax of logits / temperature."""
    tokens = austen().encode(prompt or "\n").to(device())
    with _predicting(model):
        for _ in range(length):
            logits = model(tokens[None, -model.context :])[0, -1]
            chances = (logits / max(temperature, 1e-6)).softmax(0)
            tokens = torch.cat([tokens, torch.multinomial(chances, 1)])
    return austen().decode(tokens)


@contextmanager
def _predicting(model: nn.Module) -> Iterator[None]:
    was_training = model.training
    model.to(device()).eval()
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(was_training)
