"""Looking inside a language model."""

import torch
import torch.nn.functional as F
from torch import Tensor

from trainlab.experiments.language.models import LanguageModel, OneHead

WINDOWS = 16


def stream_sizes(model: LanguageModel, text: Tensor) -> Tensor:
    """The mean square of the residual stream, before the first block and after each."""
    return _vectors(model, text).square().mean((1, 2))


def stream_likeness(model: LanguageModel, text: Tensor) -> Tensor:
    """The mean cosine between two positions' vectors, before the first block and after each."""
    return F.normalize(_vectors(model, text), dim=-1).mean(1).square().sum(-1)


@torch.no_grad()
def attention_weights(model: LanguageModel, tokens: Tensor) -> Tensor:
    """The weights, (T, T), of a model's first `OneHead`: its output when the values are one-hot."""
    layer, on = model.blocks[0], model.head.weight.device
    assert isinstance(layer, OneHead)
    h = layer.norm(model.streams(tokens[None].to(on))[0][0])
    return layer.attend(layer.query(h), layer.key(h), torch.eye(len(tokens), device=on))


@torch.no_grad()
def _vectors(model: LanguageModel, text: Tensor) -> Tensor:
    """(blocks + 1, positions, width), on the first few windows of `text`."""
    windows = text[: WINDOWS * model.context].view(WINDOWS, -1).to(model.head.weight.device)
    return torch.stack(model.streams(windows)).flatten(1, 2).cpu()
