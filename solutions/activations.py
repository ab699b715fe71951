"""Solutions to 02_activations."""

import math

import torch
from torch import Tensor


def sigmoid(z: Tensor) -> Tensor:
    """The logistic sigmoid σ of each element.

    z: any shape. Leave it as you found it. Elements may be as far out as ±1000, and the
        result must stay finite.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    small = torch.exp(torch.where(z > 0, -z, z))  # never infinite, so autograd gives no NaN
    return torch.where(z > 0, 1.0, small) / (1 + small)
    ### END SOLUTION


def sigmoid_grad(z: Tensor) -> Tensor:
    """The slope σ′(z) at each element. You may call your `sigmoid`, or `torch.sigmoid`.

    z: the sigmoid's input, not its output; any shape. Leave it as you found it.
        The result must stay finite at ±1000.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    value = torch.sigmoid(z)
    return value * (1 - value)
    ### END SOLUTION


def tanh(z: Tensor) -> Tensor:
    """The hyperbolic tangent of each element.

    You may call `torch.sigmoid`, or your `sigmoid` unless that is built on `torch.tanh`.
    z: any shape. Leave it as you found it. The result must stay finite at ±1000.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    return 2 * torch.sigmoid(2 * z) - 1
    ### END SOLUTION


def tanh_grad(z: Tensor) -> Tensor:
    """The slope of tanh at each element. You may call your `tanh`, or `torch.tanh`.

    z: the input of tanh, not its output; any shape. Leave it as you found it.
        The result must stay finite at ±1000.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    return 1 - torch.tanh(z) ** 2
    ### END SOLUTION


def relu(z: Tensor) -> Tensor:
    """Each element where it is positive, and exactly 0 elsewhere.

    z: any shape. Leave it as you found it.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    return z.clamp(min=0)
    ### END SOLUTION


def relu_grad(z: Tensor) -> Tensor:
    """The slope of ReLU at each element. It is exactly 0 for z < 0, and taken to be so at z = 0.

    z: any shape, float32 or float64. Leave it as you found it.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    return (z > 0).to(z.dtype)
    ### END SOLUTION


def dead_fraction(pre_activations: Tensor) -> float:
    """The share of units that are dead, from 0 to 1: those with z ≤ 0 on every sample.

    pre_activations: (N, U), the input z of each of U units for each of N samples.
        Leave it as you found it.
    Returns one number: a Python float or a 0-d tensor.
    """
    ### BEGIN SOLUTION
    dead = (pre_activations <= 0).all(dim=0)
    return dead.float().mean().item()
    ### END SOLUTION


def leaky_relu(z: Tensor, alpha: float = 0.01) -> Tensor:
    """The leaky ReLU of each element: slope 1 where z > 0, and slope `alpha` elsewhere.

    z: any shape. Leave it as you found it.
    alpha: from 0 to 1. At 0, the result is exactly 0 wherever z ≤ 0.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    return torch.where(z > 0, z, alpha * z)
    ### END SOLUTION


def leaky_relu_grad(z: Tensor, alpha: float = 0.01) -> Tensor:
    """The slope of the leaky ReLU at each element. At z = 0 it is taken to be `alpha`.

    z: any shape, float32 or float64. Leave it as you found it.
    alpha: from 0 to 1. At 0, the result is exactly 0 wherever z ≤ 0.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    return torch.where(z > 0, torch.ones_like(z), alpha)
    ### END SOLUTION


def elu(z: Tensor, alpha: float = 1.0) -> Tensor:
    """The ELU of each element: z where z > 0, and alpha·(e^z − 1) elsewhere.

    z: any shape. Leave it as you found it. The result must stay finite at ±1000.
    alpha: positive, and may be above 1.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    left = torch.where(z > 0, 0, z)  # with clamp, autograd may give 0 as the slope at z = 0
    return torch.where(z > 0, z, alpha * torch.expm1(left))
    ### END SOLUTION


def elu_grad(z: Tensor, alpha: float = 1.0) -> Tensor:
    """The slope of the ELU at each element. At z = 0 take the slope from the left.

    z: the ELU's input, of any shape. Leave it as you found it. The result must stay
        finite at ±1000.
    alpha: positive, and may be above 1.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    return torch.where(z > 0, 1.0, alpha * torch.exp(z.clamp(max=0)))
    ### END SOLUTION


def prelu(z: Tensor, alpha: Tensor) -> Tensor:
    """The PReLU of each element: z where z > 0, and its channel's slope times z elsewhere.

    z: (N, C), or with more axes after those, such as (N, C, L) or (N, C, H, W).
    alpha: (C,), a slope for each channel along axis 1; or (1,), one slope for all.
        Slopes are learned, so they may be negative or above 1.
    Returns a new tensor with the shape, dtype and device of `z`. Change no argument.
    """
    ### BEGIN SOLUTION
    slopes = alpha.reshape([len(alpha)] + [1] * (z.ndim - 2))
    return torch.where(z > 0, z, slopes * z)
    ### END SOLUTION


def prelu_backward(grad_out: Tensor, z: Tensor, alpha: Tensor) -> tuple[Tensor, Tensor]:
    """The gradients of the loss for the two inputs of `prelu`, as `(grad_z, grad_alpha)`.

    grad_out: the gradient of the loss for the output of `prelu`, shaped like `z`.
    z: (N, C), or with more axes after those. At z = 0 the slope is taken to be alpha.
    alpha: (C,) along axis 1, or (1,) if shared. Slopes may be negative, zero or above 1.
    Returns `grad_z` shaped like `z` and `grad_alpha` shaped like `alpha`, both with the
    dtype and device of `z`. Change no argument.
    """
    ### BEGIN SOLUTION
    slopes = alpha.reshape([len(alpha)] + [1] * (z.ndim - 2))
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    terms = grad_out * z.clamp(max=0)
    grad_alpha = terms.sum_to_size(slopes.shape).reshape(alpha.shape)
    return grad_z, grad_alpha
    ### END SOLUTION


def rrelu(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    """The randomised leaky ReLU: z where z > 0, and a slope times z elsewhere.

    When training, each element gets a slope of its own, uniform between `lower` and
    `upper`, drawn afresh at each call from torch's global generator. When not
    training, every slope is the mean of that distribution.

    z: any shape. Leave it as you found it. 0 <= lower < upper <= 1.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    slopes = torch.empty_like(z).uniform_(lower, upper) if training else (lower + upper) / 2
    return torch.where(z > 0, z, slopes * z)
    ### END SOLUTION


def gelu(z: Tensor) -> Tensor:
    """z·Φ(z) for each element, where Φ is the standard normal distribution function.

    Use the exact Φ, not an approximation by tanh or by a sigmoid.
    z: any shape. Leave it as you found it. The result must stay finite at ±1000.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    return z * (1 + torch.erf(z / math.sqrt(2))) / 2
    ### END SOLUTION


def silu(z: Tensor) -> Tensor:
    """Each element, gated by its own sigmoid. You may call your `sigmoid`, or `torch.sigmoid`.

    z: any shape. Leave it as you found it. The result must stay finite at ±1000.
    Returns a new tensor with the shape, dtype and device of `z`.
    """
    ### BEGIN SOLUTION
    return z * torch.sigmoid(z)
    ### END SOLUTION
