"""Ways to call an implementation that many cases share."""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

GRADIENT = "gradient for "  # starts the key of each gradient that autograd found

if sys.version_info >= (3, 14):  # a type hint may name what does not exist, until it is looked at
    from annotationlib import Format

    _signature = partial(inspect.signature, annotation_format=Format.FORWARDREF)
else:
    _signature = inspect.signature


class Unobservable(Exception):
    """Raised by an observer to fail its case with a sentence for the student."""


def call(function: Callable[..., Any], /, **inputs: Any) -> Any:
    """Call `function` with the inputs by name, or in order if the student renamed a parameter."""
    try:
        signature = _signature(function)
    except (TypeError, ValueError):  # a built-in may have none
        return function(*inputs.values())
    optional = {name for name, p in signature.parameters.items() if p.default is not p.empty}
    for by_name in (set(inputs), optional):
        args = [value for name, value in inputs.items() if name not in by_name]
        kwargs = {name: value for name, value in inputs.items() if name in by_name}
        try:
            signature.bind(*args, **kwargs)
        except TypeError:
            continue
        return function(*args, **kwargs)
    return function(*inputs.values())


def with_source(function: Callable[..., Any], source: str) -> Callable[..., Any]:
    """A function to pass to an exercise, which a failing example shows as `source`."""
    shown = partial(function)
    shown.source = source  # type: ignore[attr-defined]
    return shown


def with_gradient(*names: str) -> Callable[..., dict[str, Any]]:
    """An observer of the result and of autograd's gradients with respect to the named inputs."""

    def observe(function: Callable[..., Any], /, **inputs: Any) -> dict[str, Any]:
        sources = [inputs[name].requires_grad_() for name in names]
        result = call(function, **inputs)
        if not isinstance(result, Tensor) or not result.requires_grad:
            raise Unobservable(
                "autograd cannot differentiate the result. It loses track at .item(), .detach(), "
                ".numpy() and torch.tensor(...)"
            )
        # Unequal weights, so that a gradient sent to the wrong element shows.
        weights = torch.linspace(1, 2, result.numel(), dtype=result.dtype).reshape(result.shape)
        gradients = torch.autograd.grad(result, sources, weights, materialize_grads=True)
        labels = [GRADIENT + name for name in names]
        return {"value": result, **dict(zip(labels, gradients, strict=True))}

    return observe
