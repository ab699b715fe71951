"""Known mistakes in 00_getting_started."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from solutions.catalogue import mistake


@mistake("accuracy", "returns-count", "You return how many rows are right. A share is at most 1.")
def accuracy_count(logits: Tensor, labels: Tensor) -> float:
    return (logits.argmax(dim=1) == labels).sum().item()


@mistake("accuracy", "returns-percent", "You return a percentage. A share runs from 0 to 1.")
def accuracy_percent(logits: Tensor, labels: Tensor) -> float:
    return 100 * (logits.argmax(dim=1) == labels).float().mean().item()


@mistake(
    "accuracy",
    "compares-largest-value",
    "You seem to compare the largest logit's value with the label. A label is a position.",
    ruins=("train_with_your_step",),
)
def accuracy_value(logits: Tensor, labels: Tensor) -> float:
    return (logits.amax(dim=1) == labels).float().mean().item()


@mistake(
    "accuracy",
    "wrong-axis",
    "You look for the largest logit down each column. A sample is a row, so look along the rows.",
)
def accuracy_axis(logits: Tensor, labels: Tensor) -> float:
    return (logits.argmax(dim=0) == labels).float().mean().item()


@mistake(
    "accuracy",
    "broadcasts-labels",
    "Your predictions have shape (N, 1) and the labels (N,), so `==` compares every prediction "
    "with every label. Give both the same shape.",
)
def accuracy_broadcast(logits: Tensor, labels: Tensor) -> float:
    return (logits.argmax(dim=1, keepdim=True) == labels).float().mean().item()


@mistake(
    "numerical_gradient",
    "one-sided-difference",
    "You step to one side of `x` only. A central difference steps to both sides.",
)
def gradient_forward(
    f: Callable[[np.ndarray], float], x: np.ndarray, h: float = 1e-5
) -> np.ndarray:
    steps = h * np.eye(x.size).reshape(-1, *x.shape)
    return np.array([(f(x + step) - f(x)) / h for step in steps]).reshape(x.shape)


@mistake(
    "numerical_gradient",
    "divides-by-h",
    "Your gradient is twice as large as it should be. How far apart are the two points where you"
    " evaluate `f`?",
)
def gradient_twice(f: Callable[[np.ndarray], float], x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    steps = h * np.eye(x.size).reshape(-1, *x.shape)
    return np.array([(f(x + step) - f(x - step)) / h for step in steps]).reshape(x.shape)


@mistake(
    "numerical_gradient",
    "multiplies-by-h",
    "Your gradient is h² times the true one. Python reads `a / 2 * h` as `(a / 2) * h`.",
)
def gradient_tiny(f: Callable[[np.ndarray], float], x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    steps = h * np.eye(x.size).reshape(-1, *x.shape)
    return np.array([(f(x + step) - f(x - step)) / 2 * h for step in steps]).reshape(x.shape)


@mistake(
    "numerical_gradient",
    "moves-all-elements",
    "You move every element of `x` at once. A partial derivative moves one and holds the rest.",
)
def gradient_all(f: Callable[[np.ndarray], float], x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    return np.full(x.shape, (f(x + h) - f(x - h)) / (2 * h))


@mistake(
    "numerical_gradient",
    "loops-over-rows",
    "You move a whole row of `x` at once. Visit every single element, whatever the shape.",
)
def gradient_rows(f: Callable[[np.ndarray], float], x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    gradient = np.zeros_like(x)
    for i in range(len(x)):
        step = np.zeros_like(x)
        step[i] = h
        gradient[i] = (f(x + step) - f(x - step)) / (2 * h)
    return gradient


@mistake(
    "sgd_step",
    "climbs-the-gradient",
    "You step along the gradient, which points uphill. Descent goes the other way.",
    ruins=("train_with_your_step",),
)
def step_uphill(params: list[Tensor], lr: float) -> None:
    for param in params:
        if param.grad is not None:
            param.data += lr * param.grad


@mistake(
    "sgd_step",
    "not-in-place",
    "The tensors did not change. `p = p - step` makes a new tensor and leaves the model's own "
    "as it was.",
    ruins=("train_with_your_step",),
)
def step_rebinds(params: list[Tensor], lr: float) -> None:
    with torch.no_grad():
        for param in params:
            if param.grad is not None:
                param = param - lr * param.grad


@mistake("sgd_step", "ignores-lr", "You subtract the whole gradient. `lr` sets the step's length.")
def step_whole(params: list[Tensor], lr: float) -> None:
    for param in params:
        if param.grad is not None:
            param.data -= param.grad


@mistake(
    "sgd_step",
    "recorded-by-autograd",
    "Autograd records all that happens to a parameter, and refuses a change in place. The update "
    "is no part of the model, so switch the recording off while you make it.",
)
def step_recorded(params: list[Tensor], lr: float) -> None:
    for param in params:
        if param.grad is not None:
            param -= lr * param.grad


@mistake(
    "sgd_step",
    "missing-gradient",
    "A frozen or unused parameter has None for its `.grad`. Skip it.",
)
def step_all(params: list[Tensor], lr: float) -> None:
    for param in params:
        param.data -= lr * param.grad  # type: ignore[operator]


@mistake(
    "numerical_gradient",
    "writes-into-a-flat-copy",
    "You get zeros when `x` is a transpose. For an array laid out like that, `ravel` and `reshape` "
    "return a copy, so what you write into it never reaches the array. Index the array itself.",
)
def gradient_flat(f: Callable[[np.ndarray], float], x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    flat, gradient = x.ravel(), np.zeros(x.size)
    for i, value in enumerate(x.flatten()):
        flat[i] = value + h
        above = f(x)
        flat[i] = value - h
        gradient[i] = (above - f(x)) / (2 * h)
        flat[i] = value
    return gradient.reshape(x.shape)
