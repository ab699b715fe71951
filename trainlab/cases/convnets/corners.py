"""Observing a gradient at a corner of `clamp`, alike on every version of torch.

At exactly its limit, `clamp` has the slope 1 in torch 2.13 and 0 in torch 2.16 (or 1/2, if the
limit is a tensor). A student and the grader may have different versions, so either is accepted.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from trainlab.checking import with_gradient

CLAMPS = {"clamp", "clamp_min", "clamp_max", "clip"}
BESIDE = 1e-4  # how far from the corner the gradient is beyond doubt


class _SlopeAtTheLimit(TorchFunctionMode):
    def __init__(self, of_a_number: float, of_a_tensor: float) -> None:
        super().__init__()
        self.of_a_number, self.of_a_tensor = of_a_number, of_a_tensor

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        if getattr(func, "__name__", "") in CLAMPS and args and args[0].requires_grad:
            x = args[0]
            for limit in (v for v in (*args[1:], *kwargs.values()) if v is not None):
                slope = self.of_a_tensor if isinstance(limit, Tensor) else self.of_a_number
                result = torch.where(x == limit, x.detach() + slope * (x - x.detach()), result)
        return result


def gradient_at_a_corner(function: Callable[..., Any], /, logits: Tensor, **inputs: Any) -> Any:
    """As `with_gradient("logits")`, under the slope that suits the function best."""

    def observed(shift: float = 0.0) -> dict[str, Any]:
        return with_gradient("logits")(function, logits=logits + shift, **inputs)

    found = []
    for slopes in [(1.0, 1.0), (0.0, 0.5)]:
        with _SlopeAtTheLimit(*slopes):
            found.append(observed())
    key = "gradient for logits"
    beside = observed(BESIDE)[key]
    return min(found, key=lambda each: not torch.allclose(each[key], beside, atol=10 * BESIDE))
