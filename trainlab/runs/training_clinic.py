"""The training tests of 08_training_clinic. Their data comes from the pack."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from trainlab import hardware
from trainlab.checking import Case, Inputs, TrainingTest, Unobservable, Within, call
from trainlab.experiments import clinic, contest
from trainlab.experiments.budget import ZeroGradients
from trainlab.experiments.treatment import treat

ACCURACY = Within(
    "the repaired run reaches its goal",
    lambda score, _: score,
    low=lambda inputs: inputs["goal"],
    found="its validation accuracy is {value:.1%}",
)
ERROR = Within(
    "the repaired run reaches its goal",
    lambda score, _: score,
    high=lambda inputs: inputs["goal"],
    found="its validation error is {value:.2f} rings",
)
REGRESSIONS = ("Ada", "Eva")
CONTROL_STEPS = 100  # the least that a recipe's contract allows
LEAST_GAIN = 0.03  # in held-out accuracy, of the real run over the control


def _treated(repair: Callable[..., Any], name: str, record: dict[str, Any], goal: float) -> float:
    return treat(name, clinic.admit(record), repair).result()


def _cure(name: str) -> TrainingTest:
    case = Case(None, ERROR if name in REGRESSIONS else ACCURACY, observe=_treated)
    return TrainingTest(f"cure_{name.lower()}", points=2, needs=("repair",), cases=[case])


@hardware.using("cpu")  # the control runs where `contest.enter` does
def _with_control(
    recipe: Callable[..., Any], x: Tensor, y: Tensor, x_new: Tensor, steps: int = contest.STEPS
) -> dict[str, Any]:
    """The recipe's predictions, and those of a control: the same recipe with zero gradients."""
    random_state = torch.get_rng_state()
    predictions = torch.as_tensor(contest.enter(recipe, x, y, x_new, steps)["predictions"]).cpu()
    torch.set_rng_state(random_state)
    try:
        with ZeroGradients():
            control = call(recipe, x=x, y=y, x_new=x_new, steps=CONTROL_STEPS, uses=lambda _: True)
        control = torch.as_tensor(control).cpu().reshape(predictions.shape)
    except Exception:  # it cannot do without its gradients
        control = torch.full(predictions.shape, -1)
    if len(predictions.unique()) > 1 and torch.equal(predictions, control):
        raise Unobservable(
            "the predictions are the same when every gradient is set to zero, so they do not "
            "come from training. Predict with the network that you trained"
        )
    return {"predictions": predictions, "control": control}


def _earned_accuracy(result: dict[str, Any], inputs: Inputs) -> float:
    """The held-out accuracy or, if the control does about as well, only what training adds."""
    labels = inputs["_labels"]
    trained, control = (
        np.mean(result[run].reshape(labels.shape) == labels) for run in ("predictions", "control")
    )
    is_unearned = trained >= min(contest.TIERS.values()) and trained - control < LEAST_GAIN
    return max(trained - control, 0.0) if is_unearned else trained


def _tier(name: str, least: float) -> Within:
    found = "training gets {value:.1%} of the held-out rows right"
    return Within(f"reaches {name}", _earned_accuracy, low=least, found=found)


TESTS = [
    *map(_cure, clinic.PATIENTS),
    TrainingTest(
        "challenge",
        points=9,
        needs=("recipe",),
        tiered=True,
        cases=[
            Case(None, *(_tier(*tier) for tier in contest.TIERS.items()), observe=_with_control)
        ],
    ),
]
