"""Finding what a student tried on a program and left in: clipping, decay, a stop, eval mode.

None of these changes the numbers of a short run on a plain network, so a `Probe` looks for them.
"""

import torch
from torch import Tensor, nn

from trainlab.checking import Holds, Inputs

GRADIENT = 1e4  # beyond any limit that someone would clip to
START = -1e7  # so far from 0 that the least weight decay shortens a step


class Probe(nn.Linear):
    """A linear layer that notes the modes in which it is trained, and has a spare parameter.

    The spare has no effect on the output, and always gets the gradient `GRADIENT`. So the
    distance that it has moved is the total length of the steps.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.spare = nn.Parameter(torch.tensor([START]))
        self.spare.register_hook(lambda gradient: torch.full_like(gradient, GRADIENT))
        self.modes: set[bool] = set()

    def forward(self, x: Tensor) -> Tensor:
        output, training = super().forward(x) + 0 * self.spare, self.training
        if output.requires_grad:  # a pass counts only if its gradient is taken
            output.register_hook(lambda _: self.modes.add(training))
        return output

    def report(self, steps: int, lr: float, samples: int = 1) -> Inputs:
        """What the rules below read, after a run that should have taken `steps` at rate `lr`."""
        # A right program may sum the samples' losses, and divide each gradient afterwards.
        least = 0.99 * steps * lr * GRADIENT / samples
        return {"full steps": START - self.spare.item() >= least, "training": self.modes <= {True}}


CLAIM = "keeps the program's other behaviour"
RULES = (
    Holds(
        CLAIM,
        lambda result, _: result["full steps"],
        "some steps are shortened or skipped. Take out any clipping, decay or early stop",
    ),
    Holds(CLAIM, lambda result, _: result["training"], "the model is now trained in eval mode"),
)
