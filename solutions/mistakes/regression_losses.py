"""Known mistakes in 05_regression_losses."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from solutions.catalogue import mistake

MEAN_OF_ALL = (
    "You average over the M outputs too. Sum over them, and average only over the samples."
)
SUM_OF_ALL = "Your loss is N times too large, so it grows with the batch. Average over the samples."
SWAPPED_AXES = "You sum over the samples and average over the outputs. A sample is a row."
NO_MEAN = "You return one number for each sample. The loss is their mean, a 0-d tensor."
DETACHED = (
    "The value is right, but it is cut off from autograd, so nothing could learn from it. Stay "
    "with operations on tensors from the inputs to the result."
)
PYTHON_IF = (
    "Python's `if`, `min` and `max` make one choice for a whole tensor. Each residual needs its "
    "own, which torch has element-wise operations for."
)
GLOBAL_MAXIMUM = (
    "Large logits work until one row lies far below another. Do you subtract the maximum of the "
    "whole batch? All of a low row's exponentials then round to 0. Each row needs its own maximum."
)
CPU_CLASSES = (
    "You make a tensor, probably the class numbers, on the CPU. It has to be on the device of "
    "the input."
)


@mistake("l2_loss", "mean-over-outputs", MEAN_OF_ALL)
def l2_mean_over_outputs(pred: Tensor, target: Tensor) -> Tensor:
    return ((pred - target) ** 2).mean()


@mistake("l2_loss", "sum-over-batch", SUM_OF_ALL)
def l2_sum_over_batch(pred: Tensor, target: Tensor) -> Tensor:
    return ((pred - target) ** 2).sum()


@mistake("l2_loss", "swapped-axes", SWAPPED_AXES)
def l2_swapped_axes(pred: Tensor, target: Tensor) -> Tensor:
    return ((pred - target) ** 2).sum(0).mean()


@mistake("l2_loss", "no-batch-mean", NO_MEAN)
def l2_no_batch_mean(pred: Tensor, target: Tensor) -> Tensor:
    return ((pred - target) ** 2).sum(1)


@mistake("l2_loss", "detached", DETACHED)
def l2_detached(pred: Tensor, target: Tensor) -> Tensor:
    return torch.tensor(((pred - target) ** 2).sum(1).mean().item(), dtype=pred.dtype)


@mistake(
    "l2_loss",
    "halved",
    "Your loss is half of the right value. Some books put a 1/2 in front of r²; this course does"
    " not.",
)
def l2_halved(pred: Tensor, target: Tensor) -> Tensor:
    return 0.5 * ((pred - target) ** 2).sum(1).mean()


@mistake(
    "l2_loss",
    "unsquared-norm",
    "You take the length of each sample's residual. The L2 loss is the squared length, with no "
    "root.",
)
def l2_unsquared_norm(pred: Tensor, target: Tensor) -> Tensor:
    return (pred - target).norm(dim=1).mean()


@mistake(
    "l2_loss",
    "root-mean-square",
    "You take a root at the end, as for an RMSE. The L2 loss has none.",
)
def l2_root_mean_square(pred: Tensor, target: Tensor) -> Tensor:
    return ((pred - target) ** 2).sum(1).mean().sqrt()


@mistake(
    "l2_loss",
    "squares-the-sum",
    "You add a sample's residuals and then square, so opposite errors cancel. Square each first.",
)
def l2_squares_the_sum(pred: Tensor, target: Tensor) -> Tensor:
    return ((pred - target).sum(1) ** 2).mean()


@mistake(
    "l2_loss",
    "difference-of-squares",
    "You subtract the squares. It is the difference that is squared.",
)
def l2_difference_of_squares(pred: Tensor, target: Tensor) -> Tensor:
    return (pred**2 - target**2).sum(1).mean()


@mistake("l1_loss", "mean-over-outputs", MEAN_OF_ALL)
def l1_mean_over_outputs(pred: Tensor, target: Tensor) -> Tensor:
    return (pred - target).abs().mean()


@mistake("l1_loss", "sum-over-batch", SUM_OF_ALL)
def l1_sum_over_batch(pred: Tensor, target: Tensor) -> Tensor:
    return (pred - target).abs().sum()


@mistake("l1_loss", "swapped-axes", SWAPPED_AXES)
def l1_swapped_axes(pred: Tensor, target: Tensor) -> Tensor:
    return (pred - target).abs().sum(0).mean()


@mistake("l1_loss", "no-batch-mean", NO_MEAN)
def l1_no_batch_mean(pred: Tensor, target: Tensor) -> Tensor:
    return (pred - target).abs().sum(1)


@mistake("l1_loss", "detached", DETACHED)
def l1_detached(pred: Tensor, target: Tensor) -> Tensor:
    return torch.tensor((pred - target).abs().sum(1).mean().item(), dtype=pred.dtype)


@mistake(
    "l1_loss",
    "signed-residuals",
    "Your residuals keep their signs, so the loss falls without end as the predictions do.",
    ruins=("withstand_outliers",),
)
def l1_signed_residuals(pred: Tensor, target: Tensor) -> Tensor:
    return (pred - target).sum(1).mean()


@mistake(
    "l1_loss",
    "abs-of-the-sum",
    "You add a sample's residuals and then drop the sign, so opposite errors cancel. Drop each "
    "sign first.",
)
def l1_abs_of_the_sum(pred: Tensor, target: Tensor) -> Tensor:
    return (pred - target).sum(1).abs().mean()


@mistake(
    "l1_loss",
    "squared",
    "You square the residuals, which is the L2 loss.",
    ruins=("withstand_outliers",),
)
def l1_squared(pred: Tensor, target: Tensor) -> Tensor:
    return ((pred - target) ** 2).sum(1).mean()


@mistake(
    "l1_loss",
    "median-of-residuals",
    "You return the median error. The L1 loss is a mean; the median is the guess that minimises "
    "it.",
)
def l1_median_of_residuals(pred: Tensor, target: Tensor) -> Tensor:
    return (pred - target).abs().sum(1).median()


@mistake(
    "l1_loss",
    "nan-gradient-at-zero",
    "The values are right, but the gradient is not finite where a residual is 0. The root of r² "
    "does that: a root's slope at 0 is infinite.",
)
def l1_nan_gradient_at_zero(pred: Tensor, target: Tensor) -> Tensor:
    return ((pred - target) ** 2).sqrt().sum(1).mean()


@mistake("huber_loss", "mean-over-outputs", MEAN_OF_ALL)
def huber_mean_over_outputs(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= delta, a**2 / 2, delta * (a - delta / 2)).mean()


@mistake("huber_loss", "sum-over-batch", SUM_OF_ALL)
def huber_sum_over_batch(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= delta, a**2 / 2, delta * (a - delta / 2)).sum()


@mistake("huber_loss", "swapped-axes", SWAPPED_AXES)
def huber_swapped_axes(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= delta, a**2 / 2, delta * (a - delta / 2)).sum(0).mean()


@mistake("huber_loss", "no-batch-mean", NO_MEAN)
def huber_no_batch_mean(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= delta, a**2 / 2, delta * (a - delta / 2)).sum(1)


@mistake("huber_loss", "detached", DETACHED)
def huber_detached(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.tensor(
        torch.where(a <= delta, a**2 / 2, delta * (a - delta / 2)).sum(1).mean().item(),
        dtype=pred.dtype,
    )


@mistake(
    "huber_loss",
    "signed-comparison",
    "You compare the signed residual with delta, so a large negative one is still squared. "
    "Compare its size.",
    ruins=("withstand_outliers",),
)
def huber_signed_comparison(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(pred - target <= delta, a**2 / 2, delta * (a - delta / 2)).sum(1).mean()


@mistake(
    "huber_loss",
    "signed-linear-part",
    "Your linear piece uses the signed residual, so a large negative one lowers the loss.",
)
def huber_signed_linear_part(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= delta, a**2 / 2, delta * (pred - target - delta / 2)).sum(1).mean()


@mistake(
    "huber_loss", "no-half", "Inside delta you have r², not r²/2, so the two pieces do not meet."
)
def huber_no_half(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= delta, a**2, delta * (a - delta / 2)).sum(1).mean()


@mistake(
    "huber_loss",
    "no-offset",
    "Your linear piece is delta × |r|, so the loss jumps at delta. Lower it until the pieces meet.",
)
def huber_no_offset(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= delta, a**2 / 2, delta * a).sum(1).mean()


@mistake(
    "huber_loss",
    "offset-not-squared",
    "Your pieces meet only for delta = 1. The line must be lowered by delta²/2, not delta/2.",
)
def huber_offset_not_squared(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= delta, a**2 / 2, delta * a - delta / 2).sum(1).mean()


@mistake(
    "huber_loss",
    "slope-one",
    "Outside delta your slope is 1. It must be delta, the slope at which the parabola ends.",
)
def huber_slope_one(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= delta, a**2 / 2, a - delta / 2).sum(1).mean()


@mistake(
    "huber_loss",
    "smooth-l1",
    "This is the smooth L1 loss, which is Huber's divided by delta. They agree only at delta = 1.",
)
def huber_smooth_l1(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= delta, a**2 / (2 * delta), a - delta / 2).sum(1).mean()


@mistake("huber_loss", "switches-at-one", "You change pieces at |r| = 1, whatever delta is.")
def huber_switches_at_one(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= 1, a**2 / 2, delta * (a - delta / 2)).sum(1).mean()


@mistake(
    "huber_loss", "ignores-delta", "Your result is the one for delta = 1, whatever delta is passed."
)
def huber_ignores_delta(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a <= 1, a**2 / 2, a - 0.5).sum(1).mean()


@mistake(
    "huber_loss",
    "swapped-pieces",
    "Your pieces have changed places. The parabola is for the small residuals.",
)
def huber_swapped_pieces(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.where(a > delta, a**2 / 2, delta * (a - delta / 2)).sum(1).mean()


@mistake(
    "huber_loss",
    "linear-everywhere",
    "Your loss is the line everywhere, even inside delta. Do you take the minimum of the two "
    "pieces? The line is a tangent of the parabola, so it is never above it. Choose by comparing "
    "|r| with delta.",
)
def huber_linear_everywhere(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.minimum(a * a / 2, delta * (a - delta / 2)).sum(1).mean()


@mistake(
    "huber_loss",
    "quadratic-everywhere",
    "Your loss is the parabola everywhere, even outside delta. Do you take the maximum of the two "
    "pieces? The parabola is never below the line. Choose by comparing |r| with delta.",
)
def huber_quadratic_everywhere(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return torch.maximum(a * a / 2, delta * (a - delta / 2)).sum(1).mean()


@mistake(
    "huber_loss",
    "gap-at-delta",
    "A residual of exactly ±delta falls into neither of your pieces, and costs nothing.",
)
def huber_gap_at_delta(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return ((a < delta) * a**2 / 2 + (a > delta) * delta * (a - delta / 2)).sum(1).mean()


@mistake("huber_loss", "python-if", PYTHON_IF)
def huber_python_if(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    a = (pred - target).abs()
    return (a**2 / 2 if a <= delta else delta * (a - delta / 2)).sum(1).mean()


@mistake("tukey_loss", "mean-over-outputs", MEAN_OF_ALL)
def tukey_mean_over_outputs(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6)
    return (scale**2 * rho).mean()


@mistake("tukey_loss", "sum-over-batch", SUM_OF_ALL)
def tukey_sum_over_batch(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6)
    return (scale**2 * rho).sum()


@mistake("tukey_loss", "swapped-axes", SWAPPED_AXES)
def tukey_swapped_axes(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6)
    return (scale**2 * rho).sum(0).mean()


@mistake("tukey_loss", "no-batch-mean", NO_MEAN)
def tukey_no_batch_mean(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6)
    return (scale**2 * rho).sum(1)


@mistake(
    "tukey_loss",
    "no-cube",
    "The cube is missing. Without it the formula is just u²/6, cut off at c: the gradient grows "
    "all the way to c, and never fades.",
)
def tukey_no_cube(pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2)), c**2 / 6)
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "square-for-cube",
    "You square 1 − (u/c)². The square belongs to the weight; the loss, its integral, has a cube.",
)
def tukey_square_for_cube(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 2), c**2 / 6)
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "misplaced-cube",
    "Your cube covers the leading 1 − as well, which leaves (u/c)⁶. Only 1 − (u/c)² is cubed.",
)
def tukey_misplaced_cube(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2)) ** 3, c**2 / 6)
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "upside-down",
    "Inside c your loss is largest at r = 0. Subtract the cube from 1.",
    ruins=("reject_outliers",),
)
def tukey_upside_down(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (u / c) ** 2) ** 3, c**2 / 6)
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "no-cutoff",
    "You use the polynomial beyond c as well, where it grows like u⁶. There the loss must be flat.",
    ruins=("reject_outliers",),
)
def tukey_no_cutoff(pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851) -> Tensor:
    u = (pred - target) / scale
    rho = c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3)
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "zero-outside",
    "Beyond c your loss drops to 0. It is the gradient that is 0 there; the loss stays at its "
    "highest value.",
)
def tukey_zero_outside(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), 0.0)
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "signed-comparison",
    "You compare the signed residual with c, so a large negative one is never cut off. Compare "
    "its size.",
    ruins=("reject_outliers",),
)
def tukey_signed_comparison(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6)
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "no-prefactor",
    "Your ρ levels off at 1. The factor c²/6 is what makes it u²/2 near zero.",
)
def tukey_no_prefactor(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, 1 - (1 - (u / c) ** 2) ** 3, 1.0)
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "unscaled-residuals",
    "You ignore `scale`. The constant c is a number of standard deviations, so it means nothing"
    " on residuals in the target's own units.",
)
def tukey_unscaled_residuals(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = pred - target
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6)
    return rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "not-scaled-back",
    "You divide the residuals by the scale, but do not multiply ρ by scale², so the gradient "
    "would grow as the scale shrinks.",
)
def tukey_not_scaled_back(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6)
    return rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "scaled-back-once",
    "You multiply ρ by the scale. It is like a squared residual, so it needs scale².",
)
def tukey_scaled_back_once(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6)
    return scale * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "never-divides",
    "You multiply by scale², but give ρ the raw residual. It takes r / scale.",
)
def tukey_never_divides(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = pred - target
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6)
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "cutoff-on-raw-residual",
    "You choose the piece by comparing the raw residual with c. It is r / scale that is compared.",
)
def tukey_cutoff_on_raw_residual(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(
        (pred - target).abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6
    )
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "cutoff-at-inflection",
    "You flatten the loss from c/√5 on. That is where the gradient is largest; it reaches 0 "
    "only at c.",
)
def tukey_cutoff_at_inflection(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    u = (pred - target) / scale
    rho = torch.where(
        u.abs() <= c / math.sqrt(5), c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6
    )
    return scale**2 * rho.sum(1).mean()


@mistake("tukey_loss", "ignores-c", "Your result is the one for c = 4.6851, whatever c is passed.")
def tukey_ignores_c(pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851) -> Tensor:
    c = 4.6851
    u = (pred - target) / scale
    rho = torch.where(u.abs() <= c, c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3), c**2 / 6)
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "gap-at-c",
    "A residual of exactly c × scale falls into neither of your pieces, and costs nothing.",
)
def tukey_gap_at_c(pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851) -> Tensor:
    u = (pred - target) / scale
    rho = c**2 / 6 * ((u.abs() < c) * (1 - (1 - (u / c) ** 2) ** 3) + (u.abs() > c))
    return scale**2 * rho.sum(1).mean()


@mistake(
    "tukey_loss",
    "constant-for-all-outliers",
    "When every residual is beyond c, your result is a constant that autograd cannot trace to "
    "`pred`, so `backward()` would fail. A Python `if` does that. Choose the piece with an "
    "element-wise torch operation.",
)
def tukey_constant_for_all_outliers(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor | float:
    us = ((pred - target) / scale).flatten()
    rhos = [c * c / 6 * (1 - (1 - (u / c) ** 2) ** 3) if abs(u) <= c else c * c / 6 for u in us]
    return scale**2 * sum(rhos) / len(pred)


@mistake(
    "tukey_loss",
    "floor-under-scale",
    "Your loss is wrong only for a tiny scale. Do you put a floor under the scale, or add an "
    "epsilon? Targets in small units have small scales, and `scale` is never 0: use it as it is.",
)
def tukey_floor_under_scale(
    pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851
) -> Tensor:
    scale = max(scale, 1e-2)
    u = ((pred - target) / scale).clamp(-c, c)
    return scale**2 * c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3).sum(1).mean()


@mistake("tukey_loss", "python-if", PYTHON_IF)
def tukey_python_if(pred: Tensor, target: Tensor, scale: float = 1.0, c: float = 4.6851) -> Tensor:
    u = (pred - target) / scale
    rho = c**2 / 6 * (1 - (1 - (u / c) ** 2) ** 3 * (1 if u.abs() <= c else 0))
    return scale**2 * rho.sum(1).mean()


@mistake(
    "mad_scale",
    "no-constant",
    "This is the bare median deviation. It takes a factor of 1.4826 to estimate a standard "
    "deviation.",
)
def mad_no_constant(residuals: Tensor) -> Tensor:
    return (residuals - residuals.median()).abs().median()


@mistake(
    "mad_scale",
    "divides-by-constant",
    "You divide by 1.4826, or multiply by 0.6745. The median deviation is smaller than the "
    "standard deviation, so it must be scaled up.",
)
def mad_divides_by_constant(residuals: Tensor) -> Tensor:
    return (residuals - residuals.median()).abs().median() / 1.4826


@mistake(
    "mad_scale",
    "not-centred",
    "You measure deviations from 0. Measure them from the median of the residuals.",
)
def mad_not_centred(residuals: Tensor) -> Tensor:
    return 1.4826 * residuals.abs().median()


@mistake(
    "mad_scale",
    "centred-on-mean",
    "You measure deviations from the mean, which one outlier can move anywhere. Use the median.",
)
def mad_centred_on_mean(residuals: Tensor) -> Tensor:
    return 1.4826 * (residuals - residuals.mean()).abs().median()


@mistake(
    "mad_scale",
    "mean-deviation",
    "You take the mean of the deviations, so the outliers inflate it. Both steps use a median.",
    ruins=("reject_outliers",),
)
def mad_mean_deviation(residuals: Tensor) -> Tensor:
    return 1.4826 * (residuals - residuals.median()).abs().mean()


@mistake(
    "mad_scale",
    "means-throughout",
    "You use means. MAD here is the median absolute deviation from the median.",
)
def mad_means_throughout(residuals: Tensor) -> Tensor:
    return 1.4826 * (residuals - residuals.mean()).abs().mean()


@mistake(
    "mad_scale",
    "standard-deviation",
    "This is the standard deviation, which the outliers inflate until they look ordinary.",
    ruins=("reject_outliers",),
)
def mad_standard_deviation(residuals: Tensor) -> Tensor:
    return residuals.std()


@mistake(
    "mad_scale",
    "signed-deviations",
    "You get 0 however wide the data. That happens if the deviations keep their signs: half are "
    "negative, so their median is 0.",
    ruins=("reject_outliers",),
)
def mad_signed_deviations(residuals: Tensor) -> Tensor:
    return 1.4826 * (residuals - residuals.median()).median()


@mistake(
    "mad_scale",
    "per-column",
    "You return one scale for each column. Pool all the elements into one number.",
)
def mad_per_column(residuals: Tensor) -> Tensor:
    return 1.4826 * (residuals - residuals.median(0).values).abs().median(0).values


@mistake(
    "mad_scale",
    "centres-in-place",
    "You centre the caller's own tensor. An operator such as -= writes into it; make a new one.",
)
def mad_centres_in_place(residuals: Tensor) -> Tensor:
    residuals -= residuals.median()
    return 1.4826 * residuals.abs().median()


@mistake(
    "mad_scale",
    "floor-too-high",
    "You return too much where the spread is 0. A guard against 0 may be 1e-6 at most: a larger "
    "one would replace the true scale of targets in small units.",
)
def mad_floor_too_high(residuals: Tensor) -> Tensor:
    return (1.4826 * (residuals - residuals.median()).abs().median()).clamp_min(1e-3)


@mistake(
    "mad_scale",
    "wrong-middle-pair",
    "Odd counts are right and even ones are not. Of six sorted values, the middle two stand at "
    "positions 2 and 3, counting from 0.",
)
def mad_wrong_middle_pair(residuals: Tensor) -> Tensor:
    def median(values: Tensor) -> Tensor:
        s, n = values.flatten().sort().values, values.numel()
        return s[n // 2] if n % 2 else (s[n // 2] + s[n // 2 + 1]) / 2

    return 1.4826 * median((residuals - median(residuals)).abs())


@mistake(
    "label_distribution",
    "not-normalised",
    "Your bells have a height of 1. It is each row's sum that must be 1.",
)
def distribution_not_normalised(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    return torch.exp(-(d**2) / (2 * sigma**2))


@mistake(
    "label_distribution",
    "density-constant",
    "You divide by the normal density's σ√(2π). That does not make a row sum to 1 where the bell "
    "is narrow or cut off by an end. Use the row's own sum.",
)
def distribution_density_constant(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    return torch.exp(-(d**2) / (2 * sigma**2)) / (sigma * math.sqrt(2 * math.pi))


@mistake(
    "label_distribution", "normalises-columns", "Your columns sum to 1. Each sample's row must."
)
def distribution_normalises_columns(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    q = torch.exp(-(d**2) / (2 * sigma**2))
    return q / q.sum(0)


@mistake(
    "label_distribution",
    "normalises-whole-batch",
    "Your whole batch sums to 1. Each row must, by itself.",
)
def distribution_normalises_whole_batch(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    q = torch.exp(-(d**2) / (2 * sigma**2))
    return q / q.sum()


@mistake(
    "label_distribution",
    "row-sums-broadcast",
    "Your row sums have shape (N,), which broadcasting lines up with the classes. Keep them as a "
    "column.",
)
def distribution_row_sums_broadcast(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    q = torch.exp(-(d**2) / (2 * sigma**2))
    return q / q.sum(1)


@mistake(
    "label_distribution",
    "no-two",
    "Your bells are √2 times too narrow. The exponent's denominator is 2σ².",
)
def distribution_no_two(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    return F.softmax(-(d**2) / sigma**2, dim=1)


@mistake(
    "label_distribution",
    "sigma-as-variance",
    "You divide by 2σ. `sigma` is a standard deviation, so it is squared.",
)
def distribution_sigma_as_variance(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    return F.softmax(-(d**2) / (2 * sigma), dim=1)


@mistake(
    "label_distribution",
    "multiplies-by-variance",
    "Your bells narrow as sigma grows. Python reads `a / 2 * b` as `(a / 2) * b`.",
)
def distribution_multiplies_by_variance(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    return F.softmax(-(d**2) / 2 * sigma**2, dim=1)


@mistake(
    "label_distribution",
    "squares-the-two",
    "Your bells are √2 times too wide. The denominator is 2σ², not (2σ)².",
)
def distribution_squares_the_two(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    return F.softmax(-(d**2) / (2 * sigma) ** 2, dim=1)


@mistake(
    "label_distribution",
    "no-minus",
    "Your rows are largest far from the label. The exponent must be negative, and a minus inside "
    "the square is lost.",
    ruins=("learn_distributions",),
)
def distribution_no_minus(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    return F.softmax(d**2 / (2 * sigma**2), dim=1)


@mistake(
    "label_distribution",
    "softmax-of-bell",
    "You take a softmax of values that are already exponentials, which leaves the rows almost "
    "flat.",
    ruins=("learn_distributions",),
)
def distribution_softmax_of_bell(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    return F.softmax(torch.exp(-(d**2) / (2 * sigma**2)), dim=1)


@mistake(
    "label_distribution",
    "classes-from-one",
    "Your bells sit one place to the left. The classes start at 0.",
)
def distribution_classes_from_one(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(1, num_classes + 1, device=labels.device) - labels[:, None]
    return F.softmax(-(d**2) / (2 * sigma**2), dim=1)


@mistake(
    "label_distribution",
    "truncates-labels",
    "You cut a label such as 2.4 down to 2. Its bell is centred between the classes.",
)
def distribution_truncates_labels(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels.long()[:, None]
    return F.softmax(-(d**2) / (2 * sigma**2), dim=1)


@mistake(
    "label_distribution",
    "epsilon-in-the-sum",
    "A narrow bell between two classes comes out wrong. Do you add an epsilon, to the bell or to "
    "its sum? That sum can be below 1e-5, so even a small one shows. It is never 0 here, and "
    "needs no guard.",
)
def distribution_epsilon_in_the_sum(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes, device=labels.device) - labels[:, None]
    q = torch.exp(-(d**2) / (2 * sigma**2))
    return q / (q.sum(1, keepdim=True) + 1e-6)


@mistake("label_distribution", "classes-on-cpu", CPU_CLASSES)
def distribution_classes_on_cpu(labels: Tensor, num_classes: int, sigma: float) -> Tensor:
    d = torch.arange(num_classes) - labels[:, None]
    return F.softmax(-(d**2) / (2 * sigma**2), dim=1)


@mistake(
    "kl_loss",
    "cross-entropy",
    "This is the cross-entropy with soft labels. It has the same gradient, but exceeds the KL "
    "divergence by the entropy of q, so it is not 0 when p equals q.",
)
def kl_cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.log_softmax(logits, 1)
    return -(target * log_p).sum(1).mean()


@mistake(
    "kl_loss",
    "reversed",
    "You weight the terms by p, which gives KL(p ‖ q). The target q does the weighting.",
)
def kl_reversed(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.log_softmax(logits, 1)
    return (log_p.exp() * (log_p - target.log())).sum(1).mean()


@mistake(
    "kl_loss",
    "negated",
    "Your sign is reversed: you have log(p/q). A KL divergence is never negative.",
    ruins=("learn_distributions",),
)
def kl_negated(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.log_softmax(logits, 1)
    return -(torch.xlogy(target, target) - target * log_p).sum(1).mean()


@mistake(
    "kl_loss",
    "adds-entropy",
    "You add the entropy of q to the cross-entropy. Subtract it.",
)
def kl_adds_entropy(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.log_softmax(logits, 1)
    return (-torch.xlogy(target, target) - target * log_p).sum(1).mean()


@mistake(
    "kl_loss",
    "mean-over-classes",
    "You average over the classes too. Sum over them, and average only over the samples.",
)
def kl_mean_over_classes(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.log_softmax(logits, 1)
    return (torch.xlogy(target, target) - target * log_p).mean()


@mistake("kl_loss", "sum-over-batch", SUM_OF_ALL)
def kl_sum_over_batch(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.log_softmax(logits, 1)
    return (torch.xlogy(target, target) - target * log_p).sum()


@mistake("kl_loss", "no-batch-mean", NO_MEAN)
def kl_no_batch_mean(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.log_softmax(logits, 1)
    return (torch.xlogy(target, target) - target * log_p).sum(1)


@mistake(
    "kl_loss",
    "softmax-over-batch",
    "Your softmax runs down the columns. Each sample's row is one distribution.",
)
def kl_softmax_over_batch(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.log_softmax(logits, 0)
    return (torch.xlogy(target, target) - target * log_p).sum(1).mean()


@mistake(
    "kl_loss",
    "logits-as-log-probabilities",
    "You use the logits as log p. They are not normalised, so raising them all would lower your "
    "loss without end.",
    ruins=("learn_distributions",),
)
def kl_logits_as_log_probabilities(logits: Tensor, target: Tensor) -> Tensor:
    return (torch.xlogy(target, target) - target * logits).sum(1).mean()


@mistake("kl_loss", "probabilities-for-logs", "You have p where log p belongs.")
def kl_probabilities_for_logs(logits: Tensor, target: Tensor) -> Tensor:
    return (torch.xlogy(target, target) - target * F.softmax(logits, 1)).sum(1).mean()


@mistake(
    "kl_loss",
    "softmax-of-target",
    "You take a softmax of the target. It is a distribution already, and a softmax flattens it.",
    ruins=("learn_distributions",),
)
def kl_softmax_of_target(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.log_softmax(logits, 1)
    q = F.softmax(target, 1)
    return (q * (q.log() - log_p)).sum(1).mean()


@mistake(
    "kl_loss",
    "nan-at-zero-target",
    "You get NaN where q is 0: log 0 is −∞, and a float's 0 × ∞ is NaN. Such a term must count as "
    "0.",
)
def kl_nan_at_zero_target(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.log_softmax(logits, 1)
    return (target * (target.log() - log_p)).sum(1).mean()


@mistake(
    "kl_loss",
    "log-of-softmax",
    "Logits far apart in a row give you infinity or NaN. If p is formed first, it can round to 0. "
    "Go from the logits straight to log p.",
)
def kl_log_of_softmax(logits: Tensor, target: Tensor) -> Tensor:
    log_p = F.softmax(logits, 1).log()
    return (torch.xlogy(target, target) - target * log_p).sum(1).mean()


@mistake(
    "kl_loss",
    "log-of-ratio",
    "You get NaN where q is 0, and no finite loss for large logits. A ratio q/p fails in both "
    "places. Work with log q and log p apart, and count a term with q = 0 as 0.",
)
def kl_log_of_ratio(logits: Tensor, target: Tensor) -> Tensor:
    return (target * (target / F.softmax(logits, 1)).log()).sum(1).mean()


@mistake(
    "kl_loss",
    "masked-log-of-ratio",
    "Where q is 0 your value is right, but the gradient is NaN. `torch.where` hides the value of "
    "the unused branch, yet autograd still goes through log(q/p) there and meets 0/0. The ratio "
    "also fails when p rounds to 0. Work with log q and log p apart.",
)
def kl_masked_log_of_ratio(logits: Tensor, target: Tensor) -> Tensor:
    terms = target * (target / logits.softmax(1)).log()
    return torch.where(target > 0, terms, 0).sum(1).mean()


@mistake(
    "kl_loss",
    "overflows",
    "Large logits give you infinity or NaN: their exponentials do not fit in a float. You may use "
    "torch's log-softmax, which avoids that.",
)
def kl_overflows(logits: Tensor, target: Tensor) -> Tensor:
    log_p = logits - logits.exp().sum(1, keepdim=True).log()
    return (torch.xlogy(target, target) - target * log_p).sum(1).mean()


@mistake(
    "kl_loss",
    "overflows-and-nan-at-zero",
    "You get NaN where q is 0, and the exponentials of large logits do not fit in a float. Take "
    "log p from torch's log-softmax, and count a term with q = 0 as 0.",
)
def kl_overflows_and_nan_at_zero(logits: Tensor, target: Tensor) -> Tensor:
    p = logits.exp() / logits.exp().sum(1, keepdim=True)
    return (target * (target / p).log()).sum(1).mean()


@mistake(
    "kl_loss",
    "global-maximum",
    GLOBAL_MAXIMUM,
)
def kl_global_maximum(logits: Tensor, target: Tensor) -> Tensor:
    z = logits - logits.max()
    log_p = z - z.exp().sum(1, keepdim=True).log()
    return (torch.xlogy(target, target) - target * log_p).sum(1).mean()


@mistake(
    "kl_loss",
    "floor-under-p",
    "Your loss is finite but wrong where p is tiny. An epsilon or a clamp does that: it caps the "
    "cost of the worst predictions. Go from the logits straight to log p.",
)
def kl_floor_under_p(logits: Tensor, target: Tensor) -> Tensor:
    log_p = (F.softmax(logits, 1) + 1e-10).log()
    return (torch.xlogy(target, target) - target * log_p).sum(1).mean()


@mistake(
    "expected_label",
    "no-softmax",
    "You weight the classes by their logits. Turn those into probabilities first.",
    ruins=("learn_distributions",),
)
def expected_no_softmax(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    return (logits * k).sum(1)


@mistake(
    "expected_label",
    "log-probabilities",
    "You weight the classes by log p. The weights are p itself.",
)
def expected_log_probabilities(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    return (F.log_softmax(logits, 1) * k).sum(1)


@mistake(
    "expected_label", "classes-from-one", "Every result is 1 too high. The classes start at 0."
)
def expected_classes_from_one(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    return (F.softmax(logits, 1) * (k + 1)).sum(1)


@mistake(
    "expected_label",
    "most-likely-class",
    "You return the most likely class. The expectation weighs them all, and may lie between two.",
)
def expected_most_likely_class(logits: Tensor) -> Tensor:
    return logits.argmax(1).to(logits.dtype)


@mistake(
    "expected_label",
    "softmax-over-batch",
    "Your softmax runs down the columns. Each sample's row is one distribution.",
    ruins=("learn_distributions",),
)
def expected_softmax_over_batch(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    return (F.softmax(logits, 0) * k).sum(1)


@mistake(
    "expected_label",
    "mean-over-classes",
    "Your results are K times too small. The probabilities sum to 1, so the weighted sum is "
    "already the average.",
)
def expected_mean_over_classes(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    return (F.softmax(logits, 1) * k).mean(1)


@mistake(
    "expected_label",
    "reduces-the-batch",
    "You return one number for the whole batch. This is a prediction, not a loss: each row has "
    "its own.",
)
def expected_reduces_the_batch(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    return (F.softmax(logits, 1) * k).sum(1).mean()


@mistake(
    "expected_label",
    "overflows",
    "Large logits give you NaN: their exponentials do not fit in a float. You may use torch's "
    "softmax, which avoids that.",
)
def expected_overflows(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    return (logits.exp() * k).sum(1) / logits.exp().sum(1)


@mistake(
    "expected_label",
    "global-maximum",
    GLOBAL_MAXIMUM,
)
def expected_global_maximum(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    heights = (logits - logits.max()).exp()
    return (heights * k).sum(1) / heights.sum(1)


@mistake(
    "expected_label",
    "float32-classes",
    "Your class numbers are float32 even when the logits are float64, and a matrix product needs "
    "one dtype.",
)
def expected_float32_classes(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    return F.softmax(logits, 1) @ k.float()


@mistake(
    "expected_label",
    "integer-classes",
    "Your class numbers are integers, and a matrix product needs both sides in one dtype.",
)
def expected_integer_classes(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    return F.softmax(logits, 1) @ k


@mistake("expected_label", "classes-on-cpu", CPU_CLASSES)
def expected_classes_on_cpu(logits: Tensor) -> Tensor:
    return (F.softmax(logits, 1) * torch.arange(logits.shape[1])).sum(1)


@mistake(
    "expected_label",
    "squeezes-the-batch",
    "A batch of one loses its axis. A bare `.squeeze()` does that: it removes every axis of "
    "length 1.",
)
def expected_squeezes_the_batch(logits: Tensor) -> Tensor:
    k = torch.arange(logits.shape[1], device=logits.device)
    return (F.softmax(logits, 1) * k).sum(1, keepdim=True).squeeze()
