"""The course's data sets. `datasets/README.md` gives their origins and licences."""

import hashlib
import io
import json
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from trainlab import paths
from trainlab.errors import TrainlabError

FASHION_CLASSES = (
    *("T-shirt", "trouser", "pullover", "dress", "coat"),
    *("sandal", "shirt", "sneaker", "bag", "ankle boot"),
)
FASHION_MEAN, FASHION_STD = 0.2863, 0.3540  # of the training pixels, scaled to [0, 1]


class Split[Values: (np.ndarray, Tensor)](NamedTuple):
    x_train: Values
    y_train: Values
    x_test: Values
    y_test: Values


class Splits[Values: (np.ndarray, Tensor)](NamedTuple):
    """Fit on the first pair, make choices on the second, and score once on the third."""

    x_train: Values
    y_train: Values
    x_val: Values
    y_val: Values
    x_test: Values
    y_test: Values


class Table(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    features: list[str]

    def split(self, seed: int = 0, test_share: float = 0.3) -> Split[np.ndarray]:
        """Shuffle the rows, and hold out `test_share` of them."""
        rows = np.random.default_rng(seed).permutation(len(self.x))
        test, train = np.split(rows, [round(test_share * len(rows))])
        return Split(self.x[train], self.y[train], self.x[test], self.y[test])

    def splits(self, seed: int = 0, share: float = 0.2) -> Splits[np.ndarray]:
        """Shuffle the rows, and hold out `share` of them to validate and as many to test."""
        rows = np.random.default_rng(seed).permutation(len(self.x))
        count = round(share * len(rows))
        test, val, train = np.split(rows, [count, 2 * count])
        return Splits(*(values[part] for part in (train, val, test) for values in (self.x, self.y)))


def wine() -> Table:
    """178 wines, 13 chemical measurements in their own units, 3 cultivars."""
    return _table("wine")


def breast_cancer() -> Table:
    """569 tumours, 30 measurements of cell nuclei; the label is 0 if malignant, 1 if benign."""
    return _table("breast_cancer")


def abalone() -> Table:
    """4,177 abalone: 7 sizes and weights, then sex as 3 one-hot columns. `y` counts rings."""
    return _table("abalone")


def state_crime() -> Table:
    """The 50 US states and the District of Columbia (row 8) in 2009. `y` is the murder rate."""
    return _table("state_crime")


def photos() -> dict[str, np.ndarray]:
    """Three colour photographs by name, each uint8 with shape (3, 128, 192)."""
    return {name: image.copy() for name, image in _load("photos").items()}


def fashion_pixel_splits(n_train: int = 10_000) -> Splits[np.ndarray]:
    """Fashion-MNIST as stored: uint8 (N, 1, 28, 28); up to 10,000, then 2,000 and 2,000."""
    return _splits("fashion_mnist", n_train)


def fashion_splits(n_train: int = 10_000, flat: bool = True) -> Splits[Tensor]:
    """Fashion-MNIST ready to train on: float32 with mean 0 and std 1; (N, 784) if `flat`."""
    return _tensors(fashion_pixel_splits(n_train), lambda x: standardize_fashion(x, flat))


def fashion_pixels(n_train: int = 10_000) -> Split[np.ndarray]:
    """The training and test images of `fashion_pixel_splits`."""
    x_train, y_train, _, _, x_test, y_test = fashion_pixel_splits(n_train)
    return Split(x_train, y_train, x_test, y_test)


def fashion(n_train: int = 10_000, flat: bool = True) -> Split[Tensor]:
    """The training and test images of `fashion_splits`."""
    x_train, y_train, _, _, x_test, y_test = fashion_splits(n_train, flat)
    return Split(x_train, y_train, x_test, y_test)


def standardize_fashion(pixels: Tensor, flat: bool = False) -> Tensor:
    """uint8 Fashion-MNIST images as float32, shifted and scaled by the training statistics."""
    images = pixels.to(torch.float32, copy=True).sub_(255 * FASHION_MEAN).div_(255 * FASHION_STD)
    return images.flatten(1) if flat else images


def mnist1d(n_train: int = 4000, flat: bool = True) -> Splits[Tensor]:
    """MNIST-1D: ten classes of signal, with mean 0 and std 1; up to 4,000, then 2,000 and 2,000.

    The signals are float32 with shape (N, 40) if `flat`, and otherwise (N, 1, 40).
    """
    return _tensors(
        _splits("mnist1d", n_train), lambda x: x.float() if flat else x.float()[:, None]
    )


def glyphs() -> Tensor:
    """500 common Chinese characters in four fonts: float32 (500, 4, 24, 24), with ink 1 on 0."""
    return torch.from_numpy(_load("glyphs")["images"]) / 255


def text() -> str:
    """Jane Austen's *Pride and Prejudice*, then her *Persuasion*: 1.15 million ASCII characters."""
    return _load("austen")["text"].tobytes().decode("ascii")


def with_wrong_labels(labels: Tensor, share: float, seed: int = 0, classes: int = 10) -> Tensor:
    """A copy of `labels` in which `share` of them are changed to another class at random."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(labels))[: round(share * len(labels))]
    shift = np.zeros(len(labels), dtype=np.int64)
    shift[rows] = rng.integers(1, classes, len(rows))
    return (labels + torch.from_numpy(shift).to(labels.device)) % classes


def preload() -> None:
    """Read every file now, so that processes forked from this one need not."""
    for path in paths.DATASETS.glob("*.npz"):
        _load(path.stem)


def _table(name: str) -> Table:
    stored = _load(name)
    return Table(stored["x"].copy(), stored["y"].copy(), stored["features"].tolist())


def _splits(name: str, n_train: int) -> Splits[np.ndarray]:
    parts = {key: v[:n_train] if key.endswith("train") else v for key, v in _load(name).items()}
    return Splits(**{key: values.copy() for key, values in parts.items()})


def _tensors(stored: Splits[np.ndarray], ready: Callable[[Tensor], Tensor]) -> Splits[Tensor]:
    parts = {key: torch.from_numpy(values) for key, values in stored._asdict().items()}
    return Splits(**{key: ready(v) if key.startswith("x") else v for key, v in parts.items()})


@cache
def _load(name: str) -> dict[str, np.ndarray]:
    path = paths.DATASETS / f"{name}.npz"
    remedy = "reinstall Trainlab, or restore datasets/ with git"
    try:
        content = path.read_bytes()
        checksum = json.loads((paths.DATASETS / "checksums.json").read_bytes())[path.name]
    except (OSError, ValueError, KeyError):
        raise TrainlabError(f"The data file {path} or its checksum is missing: {remedy}.") from None
    if hashlib.sha256(content).hexdigest() != checksum:
        raise TrainlabError(f"The data file {path} is corrupt: {remedy}.")
    return dict(np.load(io.BytesIO(content)))
