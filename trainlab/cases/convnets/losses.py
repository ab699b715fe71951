"""The cases of `binary_cross_entropy` and `focal_loss`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from trainlab.cases.convnets.corners import gradient_at_a_corner
from trainlab.checking import Case, Close, Inputs, with_gradient

Draw = Callable[[Generator], Inputs]
AT_ZERO = "has the right gradient at a logit of 0, where `abs` and `clamp` have a corner"
EXTREME = "is exact at logits of ±1000, and so is its gradient"


def _batch(
    shape: tuple[int, ...], soft: bool = False, dtype: type = np.float32, **settings: Any
) -> Draw:
    def draw(rng: Generator) -> Inputs:
        # Never exactly 0, which has a case of its own.
        logits = rng.uniform(0.1, 4, shape).round(2) * rng.choice([-1, 1], shape)
        hard = rng.permutation(np.arange(logits.size) % 3 == 0).reshape(shape)
        targets = rng.uniform(size=shape).round(2) if soft else hard
        return {"logits": logits.astype(dtype), "targets": targets.astype(dtype), **settings}

    return draw


def _given(logits: Sequence[float], targets: Sequence[float], **settings: Any) -> Draw:
    def draw(rng: Generator) -> Inputs:
        scaled = (np.array(logits) * rng.uniform(0.9, 1, len(logits))).round(1)
        return {"logits": scaled.astype("f4"), "targets": np.array(targets, "f4"), **settings}

    return draw


def _common(**settings: Any) -> list[Case]:
    gradient, shapes = with_gradient("logits"), "averages over all elements, in any shape"
    return [
        Case(_batch((5,), **settings), Close("is right for ordinary logits")),
        Case(_batch((4, 3), **settings), Close(shapes)),
        Case(_batch((5, 1), **settings), Close(shapes)),
        Case(_batch((2, 3, 4), dtype=np.float64, **settings), Close(shapes)),
        Case(_batch((6,), **settings), Close("gives the right gradient"), observe=gradient),
        Case(
            _given([0, 0, 1], [0, 1, 1], **settings), Close(AT_ZERO), observe=gradient_at_a_corner
        ),
        *(
            Case(_given(logits, [0, 0, 1, 1, 0], **settings), Close(EXTREME), observe=gradient)
            for logits in ([30, -30, 20, -20, 1], [1000, -1000, 1000, -1000, 120])
        ),
    ]


BINARY = [
    *_common(),
    Case(
        _batch((3, 4), soft=True),
        Close("takes targets between 0 and 1"),
        observe=with_gradient("logits"),
    ),
]
FOCAL = [
    *_common(gamma=2.0),
    *(
        Case(draw, Close("takes any gamma"), observe=with_gradient("logits"))
        for gamma in (0.0, 1.0, 1.5, 3.0)
        for draw in (_batch((6,), gamma=gamma), _given([-900, 900, 900], [0, 1, 0], gamma=gamma))
    ),
    Case(_given([1, -2, 3], [0, 0, 0], gamma=2.0), Close("takes a batch with no positive target")),
]
