"""Two ways to control a student's training loop: limit its backward passes, or zero them."""

from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from trainlab.checking.wire import map_leaves
from trainlab.errors import TrainlabError

BACKWARD_PASSES = (Tensor.backward, torch.autograd.backward, torch.autograd.grad)


class Budget(TorchFunctionMode):
    """In a `with` block, autograd makes `steps` backward passes, and then raises `refusal`."""

    def __init__(self, steps: int, refusal: str) -> None:
        super().__init__()
        self.steps, self.refusal, self.spent = steps, refusal, 0

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func in BACKWARD_PASSES:
            if self.spent >= self.steps:
                raise TrainlabError(self.refusal)
            self.spent += 1
        return func(*args, **(kwargs or {}))


class ZeroGradients(TorchFunctionMode):
    """In a `with` block, every gradient is zero: what still works there was not trained."""

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func in BACKWARD_PASSES:
            with torch.enable_grad():
                args = (map_leaves(lambda loss: loss * 0, args[0]), *args[1:])
        return func(*args, **(kwargs or {}))
