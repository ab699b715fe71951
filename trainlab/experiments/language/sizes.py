"""The two sizes of the lesson's final model."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Size:
    width: int
    heads: int
    depth: int
    context: int
    training: dict[str, Any]  # options of `fit`

    def __str__(self) -> str:
        steps = self.training["steps"]
        return f"{self.depth} blocks of width {self.width}, context {self.context}, {steps:,} steps"


_SHARED = {"warmup": 100, "weight_decay": 0.1, "clip": 1.0}

LAPTOP = Size(72, 3, 3, 32, {"steps": 1500, "batch_size": 16, "lr": 0.01, **_SHARED})
FULL = Size(
    144,
    4,
    4,
    64,
    {"steps": 2000, "batch_size": 32, "lr": 0.005, "mixed_precision": True, **_SHARED},
)
