"""The challenge of 08_training_clinic: its practice data, and a recipe run under the budget."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from trainlab import data, gpu_redirect, hardware
from trainlab.checking import call, packs
from trainlab.errors import TrainlabError
from trainlab.experiments import clinic
from trainlab.experiments.budget import Budget

TRAIN, FEATURES, CLASSES = 1500, 16, 8
STEPS = 300
TIERS = {"bronze": 0.55, "silver": 0.75, "gold": 0.90}


@hardware.using("cpu")
def enter(
    recipe: Callable[..., Any],
    x: Tensor,
    y: Tensor,
    x_new: Tensor,
    steps: int = STEPS,
    uses: Callable[[str], bool] = lambda ingredient: True,
) -> dict[str, Any]:
    """The predictions of `recipe`, and the number of steps that it spent.

    Its inputs are on the CPU, so `train` leaves its network there too.
    """
    budget = Budget(steps, f"The budget of {steps} backward passes is spent.")
    with budget:
        predictions = call(recipe, x=x, y=y, x_new=x_new, steps=steps, uses=uses)
    if isinstance(predictions, list):
        predictions = torch.tensor(predictions)
    return {"predictions": predictions, "steps": budget.spent}


def practice() -> data.Split[Tensor]:
    """The practice table. Its `y_test` has no wrong labels. The grader makes another table."""
    inputs = packs.public(clinic.NOTEBOOK)["challenge"].trials[0].inputs
    x, y, x_new, labels = (torch.tensor(inputs[name]) for name in ("x", "y", "x_new", "_labels"))
    return data.Split(x, y, x_new, labels.long())


def ablate(recipe: Callable[..., Any], seeds: int = 3) -> dict[str, list[float]]:
    """Practice accuracy on each seed: of the whole recipe, then with each ingredient left out.

    The ingredients are the names that the recipe passes to `uses`.
    """
    ingredients: dict[str, None] = {}  # in the order of first use

    def accuracy(left_out: str | None, seed: int) -> float:
        def uses(ingredient: str) -> bool:
            ingredients[ingredient] = None
            return ingredient != left_out

        x, y, x_new, labels = practice()
        torch.manual_seed(seed)
        with gpu_redirect.Redirect():  # as in the checks, a recipe that names a GPU gets the CPU
            predictions = torch.as_tensor(enter(recipe, x, y, x_new, uses=uses)["predictions"])
        if predictions.shape != labels.shape:
            raise TrainlabError("`recipe` must return one class for each row of `x_new`.")
        return float((predictions == labels).float().mean())

    results = {"whole recipe": [accuracy(None, seed) for seed in range(seeds)]}
    for ingredient in list(ingredients):
        results[f"without {ingredient}"] = [accuracy(ingredient, seed) for seed in range(seeds)]
    return results
