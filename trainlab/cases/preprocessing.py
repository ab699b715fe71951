"""The cases of 01_preprocessing."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from trainlab.checking import Case, Close, Exercise, Holds, Inputs

Draw = Callable[[Generator], Inputs]

# The column that `_with_constant` adds. As the first column, it gets an eigenvalue of exactly 0
# from LAPACK, where another would get a rounding error that differs between CPUs.
CONSTANT = 0
BLOWN_UP = 100
NEW_DATA = "applies the statistics of `train` to new rows"
ONE_ROW = "takes a single row"
INTEGERS = "takes uint8 input"
UNITS = "takes features of very different sizes"

# Loose enough for an answer that computes in float32.
Near = partial(Close, rtol=2e-4, atol=2e-4)


def _table(
    rng: Generator,
    new_rows: int | None = 2,
    rows: int = 7,
    units: Sequence[float] = (1, 1),
    dtype: type = float,
) -> Inputs:
    """Independent features. `x` is `train` if `new_rows` is None, or else overshoots its range."""
    shape = (rows, len(units))
    steps = rng.permuted(np.tile(np.arange(rows) ** 1.5, (len(units), 1)), axis=1).T
    means = rng.uniform(2, 6, len(units)) * (-1) ** np.arange(len(units))
    train = (means + steps * 8 / rows**1.5 + rng.uniform(0, 0.4, shape)).round(1)
    x = train
    if new_rows:
        sides = (-1) ** np.add.outer(np.arange(new_rows), np.arange(len(units)))
        x = (means + 4 + sides * rng.uniform(5, 9, sides.shape)).round(1)
    return {"train": (train * units).astype(dtype), "x": (x * units).astype(dtype)}


def _bytes(rng: Generator) -> Inputs:
    """uint8 values whose arithmetic wraps: sums exceed 255, and `x` dips below `train`."""
    train = rng.integers(60, 200, (7, 3))
    train[1], train[4] = rng.integers(25, 50, 3), rng.integers(210, 240, 3)
    x = np.stack([rng.integers(0, 20, 3), rng.integers(242, 256, 3)])
    return {"train": train.astype(np.uint8), "x": x.astype(np.uint8)}


def _with_constant(draw: Draw) -> Draw:
    """Adds a feature that is one whole number throughout `train`, and larger in `x`."""

    def drawn(rng: Generator) -> Inputs:
        inputs, level = draw(rng), rng.integers(2, 9)
        moved = level + rng.uniform(1.2, 3, len(inputs["x"])).round(1)
        return {
            **inputs,
            "train": np.insert(inputs["train"], CONSTANT, level, axis=1),
            "x": np.insert(inputs["x"], CONSTANT, moved, axis=1),
        }

    return drawn


def _images(
    rng: Generator, shape: tuple[int, ...], new: int, per_channel: bool, dtype: type = float
) -> Inputs:
    """Each channel has a brightness of its own, and `x` is darker than `train`."""
    brightness = 40 * rng.permutation(shape[1]).reshape(-1, 1, 1)
    train = brightness + rng.integers(40, 130, shape)
    # A mean that is a whole number would survive a cast to integers.
    train[0, :, 0, 0] += (1 - train.sum(axis=(0, 2, 3))) % train[:, 0].size
    x = brightness + rng.integers(0, 70, (new, *shape[1:]))
    scale = 1 if dtype is np.uint8 else 0.01
    train, x = (train * scale).astype(dtype), (x * scale).astype(dtype)
    return {"train": train, "x": x, "per_channel": per_channel}


def _cloud(
    rng: Generator,
    stds: Sequence[float] = (3, 1.2, 0.4),
    rows: int = 7,
    new_rows: int | None = 2,
    mean: float = 5,
    decimals: int = 1,
    dtype: type = float,
    **options: float,
) -> Inputs:
    """A tilted cloud with standard deviations `stds` along its axes, so its eigenvalues lie apart.

    The first row is well off centre along every axis, so `_signs_aside` can rely on its signs.
    """
    width = len(stds)
    scores = new = _white_scores(rng, rows, width)
    if new_rows:
        new = rng.uniform(0.6, 1.6, (new_rows, width)) * rng.choice([-1, 1], (new_rows, width))
    axes, centre = _tilted_axes(rng, width), mean * rng.uniform(0.9, 1.1, width)
    train, x = ((centre + s * stds @ axes).round(decimals).astype(dtype) for s in (scores, new))
    return {"train": train, "x": x, **options}


def _white_scores(rng: Generator, rows: int, width: int) -> np.ndarray:
    """Uncorrelated columns with mean 0 and std 1, none of which starts near 0."""
    while True:
        spanning = np.column_stack([np.ones(rows), rng.normal(size=(rows, width))])
        scores = np.linalg.qr(spanning).Q[:, 1:] * np.sqrt(rows)
        if np.abs(scores[0]).min() > 0.5:
            return scores


def _tilted_axes(rng: Generator, width: int) -> np.ndarray:
    """Orthonormal rows, none of which lies near a coordinate axis."""
    while True:
        axes = np.linalg.qr(rng.normal(size=(width, width))).Q
        if np.abs(axes).max() < 0.9:
            return axes


_flat_cloud = partial(_cloud, stds=(3, 0.8), rows=5)
_byte_cloud = partial(_cloud, stds=(30, 14, 6), rows=11, mean=130, decimals=0, dtype=np.uint8)
_faint_cloud = partial(_cloud, stds=(0.02, 0.006, 0.002), mean=0.03, decimals=4)
_tiny_cloud = partial(_cloud, stds=(2e-3, 6e-4, 1e-4), mean=1e-3, decimals=6)


def _wide_cloud(rng: Generator) -> Inputs:
    """A cloud whose eigenvalues `np.linalg.eig` lists out of order. Often they come sorted."""
    while True:
        inputs = _cloud(rng, stds=(9, 5, 2.5, 1.2, 0.5), rows=13, new_rows=3, mean=-8)
        changes = np.diff(np.linalg.eig(np.cov(inputs["train"].T)).eigenvalues.real)
        if changes.min() < 0 < changes.max():
            return inputs


def _train_as_x(draw: Callable[..., Inputs], **options: Any) -> Draw:
    """For the exercises that take one matrix."""
    return lambda rng: {"x": draw(rng, **options)["train"]}


def _signs_aside(result: np.ndarray, _: Inputs) -> np.ndarray:
    return result * np.where(result[0] < 0, -1, 1)


def _varying_features(result: np.ndarray, _: Inputs) -> np.ndarray:
    return np.delete(result, CONSTANT, axis=1)


def _unless_blown_up(result: np.ndarray, _: Inputs) -> np.ndarray | str:
    """Dividing by a small number is one mistake, whichever number a student chose."""
    return f"values beyond ±{BLOWN_UP}" if np.abs(result).max() > BLOWN_UP else result


def _uncorrelated(result: np.ndarray, _: Inputs) -> bool:
    return np.allclose(np.corrcoef(result.T), np.eye(result.shape[1]), atol=1e-3)


UNCORRELATED = Holds(
    "leaves the columns of `train` uncorrelated", _uncorrelated, "two columns are still correlated"
)


def _per_feature_cases(claim: str, smallest_unit: float) -> list[Case]:
    units = (1, smallest_unit, 500, 20)
    return [
        Case(partial(_table, new_rows=None, rows=3), Near(claim)),
        Case(partial(_table, new_rows=4, rows=3), Near(NEW_DATA)),
        Case(partial(_table, new_rows=1), Near(ONE_ROW)),
        Case(partial(_table, new_rows=3, units=(1,)), Near("takes a single feature")),
        Case(partial(_table, new_rows=4, rows=11, units=units), Near(UNITS)),
        Case(partial(_table, rows=3, units=(1, 2, 3, 4), dtype=np.float32), Near("takes float32")),
        Case(_bytes, Near(INTEGERS)),
    ]


def _rotation_cases(claim: str, rule: Callable[[str], Close], *further: Case) -> list[Case]:
    return [
        Case(partial(_flat_cloud, new_rows=None), UNCORRELATED, rule(claim)),
        Case(partial(_cloud, new_rows=None), UNCORRELATED, rule(claim)),
        Case(_cloud, rule(NEW_DATA)),
        Case(_wide_cloud, rule(NEW_DATA)),
        Case(partial(_cloud, new_rows=1), rule(ONE_ROW)),
        Case(partial(_cloud, dtype=np.float32), rule("takes float32")),
        Case(_byte_cloud, rule(INTEGERS)),
        *further,
        Case(_with_constant(_cloud), rule("takes a feature that is constant in `train`")),
    ]


def _whitening_cases(claim: str, rule: Callable[[str], Close]) -> list[Case]:
    return _rotation_cases(
        claim,
        rule,
        Case(_faint_cloud, rule("adds 1e-5 to each eigenvalue by default")),
        Case(partial(_cloud, eps=0.3), rule("adds the `eps` that it is given")),
    )


def _conditioning(draw: Draw, claim: str) -> Case:
    return Case(_train_as_x(draw), Close(claim, rtol=2e-3))


def _any_signs(claim: str) -> Close:
    return Near(f"{claim} (signs aside)", _signs_aside)


_array_exercise = partial(Exercise, returns="array", numpy=True)
PCA = ("sklearn.decomposition.PCA",)

EXERCISES = [
    _array_exercise(
        "center",
        points=1,
        banned=("sklearn.preprocessing.StandardScaler",),
        cases=_per_feature_cases("gives each feature of `train` a mean of 0", 0.01),
    ),
    _array_exercise(
        "standardize",
        points=2,
        banned=(
            "sklearn.preprocessing.StandardScaler",
            "sklearn.preprocessing.scale",
            "scipy.stats.zscore",
            "scipy.stats.zmap",
        ),
        cases=[
            *_per_feature_cases("gives each feature of `train` mean 0 and std 1", 0.001),
            Case(
                _with_constant(partial(_table, rows=3)),
                Near("centres a constant feature and divides it by 1", _unless_blown_up),
            ),
            Case(
                partial(_table, rows=1),
                Near("takes a `train` of one row, in which all is constant", _unless_blown_up),
            ),
        ],
    ),
    _array_exercise(
        "min_max_scale",
        points=2,
        banned=("sklearn.preprocessing.MinMaxScaler",),
        cases=[
            *_per_feature_cases("maps each feature of `train` onto [-1, 1]", 0.05),
            Case(
                _with_constant(partial(_table, rows=3)),
                Near("keeps a constant feature finite, and the others right", _varying_features),
            ),
        ],
    ),
    _array_exercise(
        "center_images",
        points=2,
        cases=[
            Case(partial(_images, shape=shape, new=new, per_channel=each, dtype=dtype), Near(claim))
            for shape, new, each, dtype, claim in [
                ((3, 2, 1, 2), 2, False, float, "subtracts one mean of `train`"),
                ((3, 2, 1, 2), 2, True, float, "subtracts each channel's mean over `train`"),
                ((2, 3, 2, 5), 1, False, np.float32, "takes a single image of any shape"),
                ((2, 3, 2, 5), 1, True, np.float32, "takes a single image of any shape"),
                ((2, 1, 3, 2), 3, True, float, "takes grey images"),
                ((2, 3, 3, 2), 2, False, np.uint8, INTEGERS),
                ((2, 3, 3, 3), 2, True, np.uint8, INTEGERS),
            ]
        ],
    ),
    _array_exercise(
        "covariance",
        points=1,
        banned=("np.cov",),
        cases=[
            Case(_train_as_x(_table, rows=3), Near("finds the covariance of two features")),
            Case(_train_as_x(_wide_cloud), Near("finds the covariance of many features")),
            Case(
                _train_as_x(_table, rows=3, units=(1, 2, 0.5, 3), dtype=np.float32),
                Near("takes float32, with more features than rows"),
            ),
            Case(_train_as_x(_faint_cloud), Near("takes tiny features", atol=1e-8)),
            Case(_train_as_x(_table, units=(1,)), Near("takes a single feature")),
            Case(_train_as_x(_table, rows=1), Near(ONE_ROW)),
            Case(_train_as_x(_byte_cloud), Near(INTEGERS, atol=0.02)),
        ],
    ),
    Exercise(
        "condition_number",
        points=1,
        returns="number",
        numpy=True,
        cases=[
            _conditioning(_flat_cloud, "measures a cloud in two dimensions"),
            _conditioning(_cloud, "measures a cloud in more dimensions"),
            _conditioning(_wide_cloud, "measures a cloud in more dimensions"),
            _conditioning(_tiny_cloud, "takes tiny eigenvalues"),
            _conditioning(_byte_cloud, INTEGERS),
        ],
    ),
    _array_exercise(
        "decorrelate",
        points=3,
        banned=PCA,
        cases=_rotation_cases("rotates `train` onto its axes, largest variance first", _any_signs),
    ),
    _array_exercise(
        "whiten",
        points=2,
        banned=PCA,
        cases=_whitening_cases("whitens `train`, largest eigenvalue first", _any_signs),
    ),
    _array_exercise(
        "zca_whiten",
        points=2,
        banned=PCA,
        cases=_whitening_cases("whitens `train` and rotates it back", Near),
    ),
]
