"""The ladder of 10_convnets: one family of networks, and a recipe with a switch for each rung."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from statistics import fmean
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from trainlab.data import Splits
from trainlab.experiments.comparing import repeat
from trainlab.experiments.fast_loop import Augment, fit, score

ADAM_BETAS = 0.85, 0.99  # shorter running averages than usual, since our runs are short


@dataclass(frozen=True)
class Recipe:
    """A network and how to train it. The defaults make a linear classifier."""

    epochs: int
    lr: float
    batch_size: int = 128
    hidden: int = 0  # units in a dense hidden layer
    stem: int = 0  # channels of a first convolution at full resolution
    channels: tuple[int, ...] = ()  # of each stage, which halves the resolution
    blocks: int = 0  # pairs of further convolutions in each stage
    global_pool: bool = False  # average over positions before the head
    he: bool = False  # He's weights in the convolutions, in place of torch's default
    batch_norm: bool = False
    skips: bool = False
    schedule: bool = False
    weight_decay: float = 0.0
    smoothing: float = 0.0
    augment: Augment | None = None
    mixed_precision: bool = False
    adam: bool = False  # AdamW in place of SGD. It needs a lower `lr` and more `weight_decay`

    def but(self, **changes: Any) -> "Recipe":
        return replace(self, **changes)


class Skip(nn.Sequential):
    """Its layers, with their input added to their output."""

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


def network(recipe: Recipe, shape: tuple[int, ...], classes: int = 10) -> nn.Sequential:
    """For images of `shape` (C, H, W). A signal is an image whose height is 1."""
    width, rows, columns = shape
    kernel, window = ((1, 3), (1, 2)) if rows == 1 else ((3, 3), (2, 2))

    def convolution(fan_in: int, fan_out: int, *then: nn.Module) -> list[nn.Module]:
        layer = nn.Conv2d(fan_in, fan_out, kernel, padding="same", bias=not recipe.batch_norm)
        if recipe.he:
            nn.init.kaiming_normal_(layer.weight)
        return [layer, *then, *([nn.BatchNorm2d(fan_out)] if recipe.batch_norm else [])]

    layers: list[nn.Module] = []
    if recipe.stem:
        layers, width = [*convolution(width, recipe.stem), nn.ReLU(True)], recipe.stem
    for channels in recipe.channels:
        # Pooling comes before the norm and the ReLU, which then have fewer values to visit.
        layers += [*convolution(width, channels, nn.MaxPool2d(window)), nn.ReLU(True)]
        width, rows, columns = channels, rows // window[0], columns // window[1]
        for _ in range(recipe.blocks):
            pair = [*convolution(width, width), nn.ReLU(True), *convolution(width, width)]
            if recipe.skips:
                pair[-1].get_parameter("weight").detach().zero_()
            layers += [Skip(*pair) if recipe.skips else nn.Sequential(*pair), nn.ReLU(True)]

    layers += [nn.AdaptiveAvgPool2d(1), nn.Flatten()] if recipe.global_pool else [nn.Flatten()]
    features = width if recipe.global_pool else width * rows * columns
    if recipe.hidden:
        layers, features = [*layers, nn.Linear(features, recipe.hidden), nn.ReLU()], recipe.hidden
    return nn.Sequential(*layers, nn.Linear(features, classes))


def follow(recipe: Recipe, model: nn.Module, x: Tensor, y: Tensor, **options: Any) -> Tensor:
    """Train `model` as `recipe` says, and return the losses. `options` go to `fit`."""
    names = "epochs lr batch_size schedule weight_decay smoothing augment mixed_precision"
    settings = {name: getattr(recipe, name) for name in names.split()}
    if recipe.adam:
        settings["optimizer"] = partial(
            torch.optim.AdamW, betas=ADAM_BETAS, weight_decay=recipe.weight_decay, fused=True
        )
    return fit(model, x, y, **settings | options)


def trained(recipe: Recipe, x: Tensor, y: Tensor) -> nn.Sequential:
    """A new network, built and trained as `recipe` says."""
    model = network(recipe, tuple(x.shape[1:]), classes=int(y.max()) + 1)
    follow(recipe, model, x, y)
    return model


class Ladder:
    """A recipe that gains one ingredient at a time, with each rung's validation accuracies."""

    def __init__(self, start: Recipe, splits: Splits[Tensor], seeds: int) -> None:
        self.start, self.splits, self.seeds = start, splits, seeds
        self.recipes: dict[str, Recipe] = {}
        self.models: dict[str, list[nn.Sequential]] = {}
        self.scores: dict[str, list[float]] = {}

    def add(self, name: str, **changes: Any) -> None:
        """Train the rung below with `changes`. Adding a name again replaces that rung."""
        below = [self.start, *(self.recipes[n] for n in takewhile(name.__ne__, self.recipes))][-1]
        x, y, x_val, y_val, _, _ = self.splits
        recipe = below.but(**changes)
        models = repeat(trained, recipe, x, y, seeds=self.seeds)
        self.recipes[name], self.models[name] = recipe, models
        self.scores[name] = [score(model, x_val, y_val) for model in models]

    def test(self) -> float:
        """The top rung's mean accuracy on the test set."""
        *_, x_test, y_test = self.splits
        return fmean(score(model, x_test, y_test) for model in list(self.models.values())[-1])


def standardized(pixels: Splits[np.ndarray]) -> Splits[Tensor]:
    """uint8 images as float32, with each channel's training mean at 0 and its std at 1."""
    x, y, x_val, y_val, x_test, y_test = map(torch.from_numpy, pixels)
    x, x_val, x_test = x.float(), x_val.float(), x_test.float()
    std, mean = torch.std_mean(x, (0, 2, 3), keepdim=True)
    for images in (x, x_val, x_test):
        images.sub_(mean).div_(std.clamp(min=1))
    return Splits(x, y, x_val, y_val, x_test, y_test)


@dataclass(frozen=True)
class Jiggle:
    """An augmentation that mirrors, shifts and erases, alike for each 16 images of a batch."""

    shift: int = 1  # the most pixels in each direction
    erase: int = 0  # the side of a square that half of the images lose

    def __call__(self, images: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        height, width = images.shape[2:]
        padded = F.pad(images, [self.shift] * 4, mode="replicate")
        result = torch.empty_like(images)
        for source, target in zip(padded.split(16), result.split(16), strict=True):
            mirror, erase, *places = torch.rand(6).tolist()  # on the CPU, so no GPU is waited for
            top, left = (int(place * (2 * self.shift + 1)) for place in places[:2])
            moved = source[..., top : top + height, left : left + width]
            target.copy_(moved.flip(-1) if mirror < 0.5 else moved)
            if erase < 0.5:
                top = int(places[2] * (height - self.erase + 1))
                left = int(places[3] * (width - self.erase + 1))
                target[..., top : top + self.erase, left : left + self.erase] = 0
        return result, targets


# The ladder's top on Fashion-MNIST, at each size.
LAPTOP_TOP = Recipe(
    epochs=5,
    lr=0.006,
    channels=(32, 64),
    blocks=1,
    he=True,
    batch_norm=True,
    skips=True,
    schedule=True,
    weight_decay=1.0,
    smoothing=0.1,
    mixed_precision=True,
    adam=True,
)
FULL_SIZE_TOP = LAPTOP_TOP.but(
    epochs=28,
    lr=0.05,
    stem=32,
    channels=(64, 128),
    weight_decay=0.0015,
    augment=Jiggle(shift=1, erase=10),
    adam=False,
)
