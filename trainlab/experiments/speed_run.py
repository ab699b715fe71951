"""The rules of 10_convnets' speed run, and the referee who applies them."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from trainlab import data
from trainlab.errors import TrainlabError
from trainlab.experiments.fast_loop import fit, outputs

BUDGET = 5e9  # floating-point operations
MOST_STEPS = 500
TIERS = {"bronze": 0.80, "silver": 0.92, "gold": 0.96}
REQUIRED = "epochs", "lr", "batch_size"
OPTIONAL = "schedule", "weight_decay", "smoothing", "loss", "augment", "optimizer"


@dataclass(frozen=True)
class Entry:
    """An untrained network, the settings to train it with, and what they will cost."""

    model: nn.Module
    settings: dict[str, Any]
    steps: int
    flops: int

    def train(self, signals: int | None = None) -> Tensor:
        """Train the network in place, and return the loss at each step.

        signals: take the same steps on only this many of the training signals, repeated.
        """
        if self.flops > BUDGET or self.steps > MOST_STEPS:
            raise TrainlabError(
                f"The plan takes {self.flops / 1e9:.2f} GFLOPs and {self.steps} steps, "
                f"but the limits are {BUDGET / 1e9:g} and {MOST_STEPS}."
            )
        x, y, *_ = data.mnist1d(flat=False)
        rows = torch.arange(len(x)) % (signals or len(x))
        return fit(self.model, x[rows], y[rows], **self.settings)


def enter(speed_run: Callable[[], Any]) -> Entry:
    """Call a student's function, and price its plan by taking one step with a copy."""
    x, y, *_ = data.mnist1d(flat=False)
    with FlopCounterMode(display=False) as building:
        model, settings = _well_formed(speed_run())
    if (shape := tuple(outputs(model, x[:7]).shape)) != (7, 10):
        raise TrainlabError(f"For 7 signals the network must return shape (7, 10), not {shape}.")

    rows = min(settings["batch_size"], len(x))
    with FlopCounterMode(display=False) as stepping:
        fit(copy.deepcopy(model), x[:rows], y[:rows], **{**settings, "epochs": 1})
    steps = settings["epochs"] * (len(x) // rows)
    flops = building.get_total_flops() + steps * stepping.get_total_flops()
    return Entry(model, settings, steps, flops)


def _well_formed(plan: Any) -> tuple[nn.Module, dict[str, Any]]:
    match plan:
        case (nn.Module() as model, dict() as settings):
            if unknown := sorted(settings.keys() - {*REQUIRED, *OPTIONAL}):
                known = ", ".join(REQUIRED + OPTIONAL)
                raise TrainlabError(f"There is no setting {unknown[0]!r}. Choose from: {known}.")
            if missing := [name for name in REQUIRED if name not in settings]:
                raise TrainlabError(f"The settings need {missing[0]!r}.")
            for name in ("epochs", "batch_size"):
                if not hasattr(settings[name], "__index__") or settings[name] < 1:
                    raise TrainlabError(f"The setting {name!r} must be a whole number, 1 or more.")
            return model, {**settings, "channels_last": False}
    raise TrainlabError("speed_run must return two things: a network, then a dict of settings.")
