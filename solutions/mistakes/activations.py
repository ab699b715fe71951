"""Known mistakes in 02_activations."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from solutions.catalogue import mistake

OVERWRITES_Z = (
    "Your values are right, but you write them into `z` itself, which the backward pass still "
    "needs. `out = z` is a second name for the same tensor, not a copy."
)
WRONG_DTYPE = (
    "Your values are right, but their dtype is not that of `z`. A comparison gives booleans, "
    "and `.float()` or plain Python numbers give float32 whatever `z` is. Convert to the dtype "
    "of `z`."
)
TINY_FLOOR = (
    "Where the result should be 0, yours is a tiny number. Nothing here needs a guard such as"
    " 1e-8, and with one an inactive unit is never quite off."
)
DIVIDES_BY_Z = (
    "Your slope is NaN at z = 0, as it is if you divide by z or by |z|: 0/0 has no value. Choose "
    "the slope by comparing z with 0, with no division."
)


@mistake(
    "sigmoid",
    "sign-of-exponent",
    "Your curve falls from 1 to 0: it is σ(−z). Look at the sign in the exponent.",
)
def sigmoid_sign_of_exponent(z: Tensor) -> Tensor:
    return 1 / (1 + torch.exp(z))


@mistake(
    "sigmoid",
    "overflows",
    "Your values are right until z is far from 0, and then NaN or infinite. In float32 an "
    "exponential is infinite from about 89 on, and ∞/∞ and 0·∞ are NaN. Find a form in which an "
    "infinite exponential does no harm.",
)
def sigmoid_overflows(z: Tensor) -> Tensor:
    return torch.exp(z) / (1 + torch.exp(z))


@mistake(
    "sigmoid",
    "missing-brackets",
    "You compute 1 + e^(−z). Division comes before addition, so the denominator needs brackets.",
)
def sigmoid_missing_brackets(z: Tensor) -> Tensor:
    return 1 / 1 + torch.exp(-z)


@mistake(
    "sigmoid",
    "minus-in-denominator",
    "You subtract the exponential in the denominator, which is then 0 at z = 0. The sigmoid's "
    "denominator is always above 1.",
)
def sigmoid_minus_in_denominator(z: Tensor) -> Tensor:
    return 1 / (1 - torch.exp(-z))


@mistake(
    "sigmoid_grad",
    "input-taken-for-output",
    "You compute z(1 − z). That formula wants the sigmoid's output, and `z` is its input.",
)
def sigmoid_grad_input_taken_for_output(z: Tensor) -> Tensor:
    return z * (1 - z)


@mistake(
    "sigmoid_grad",
    "overflows",
    "Your values are right until z is far from 0, and then NaN or infinite. A quotient of "
    "exponentials becomes ∞/∞ there. Write the slope in terms of σ(z), which stays between 0 "
    "and 1.",
)
def sigmoid_grad_overflows(z: Tensor) -> Tensor:
    return torch.exp(-z) / (1 + torch.exp(-z)) ** 2


@mistake(
    "sigmoid_grad",
    "slope-of-tanh",
    "You compute 1 − σ², which has the form of tanh's slope. The sigmoid's slope peaks at 1/4 "
    "and fades on both sides.",
)
def sigmoid_grad_slope_of_tanh(z: Tensor) -> Tensor:
    return 1 - torch.sigmoid(z) ** 2


@mistake(
    "sigmoid_grad",
    "wrong-sign",
    "Your slope is negative, but the sigmoid rises everywhere. Differentiating the reciprocal "
    "gives one minus sign and e^(−z) gives another.",
)
def sigmoid_grad_wrong_sign(z: Tensor) -> Tensor:
    return torch.sigmoid(z) * (torch.sigmoid(z) - 1)


@mistake(
    "sigmoid_grad",
    "second-factor-uses-z",
    "Your second factor is 1 − z. Both factors are built from the sigmoid's output.",
)
def sigmoid_grad_second_factor_uses_z(z: Tensor) -> Tensor:
    return torch.sigmoid(z) * (1 - z)


@mistake(
    "tanh",
    "shifted-sigmoid",
    "You move the sigmoid down by 1/2, so your curve runs from −1/2 to 1/2. tanh is also twice as"
    " tall, and half as wide.",
)
def tanh_shifted_sigmoid(z: Tensor) -> Tensor:
    return torch.sigmoid(z) - 0.5


@mistake(
    "tanh",
    "input-not-doubled",
    "Your curve has the right range but half the slope at 0: it is tanh(z/2). The sigmoid must "
    "be squeezed along z as well as stretched and moved.",
)
def tanh_input_not_doubled(z: Tensor) -> Tensor:
    return 2 * torch.sigmoid(z) - 1


@mistake(
    "tanh",
    "overflows",
    "Your values are right until z is far from 0, and then NaN or infinite. A quotient of "
    "exponentials becomes ∞/∞ there. The sigmoid has no such trouble, and tanh can be made from "
    "it.",
)
def tanh_overflows(z: Tensor) -> Tensor:
    return (z.exp() - (-z).exp()) / (z.exp() + (-z).exp())


@mistake("tanh", "not-centred", "Your curve runs from 0 to 2. tanh passes through the origin.")
def tanh_not_centred(z: Tensor) -> Tensor:
    return 2 * torch.sigmoid(2 * z)


@mistake("tanh", "wrong-sign", "Your curve falls from 1 to −1: it is tanh(−z). Look at your signs.")
def tanh_wrong_sign(z: Tensor) -> Tensor:
    return 2 / (1 + torch.exp(2 * z)) - 1


@mistake(
    "tanh_grad",
    "input-taken-for-output",
    "You compute 1 − z². That formula wants the output of tanh, and `z` is its input.",
    ruins=("train_with_your_tanh",),
)
def tanh_grad_input_taken_for_output(z: Tensor) -> Tensor:
    return 1 - z**2


@mistake(
    "tanh_grad",
    "square-missing",
    "You compute 1 − tanh z, which tends to 2 on the left. The curve is flat at both ends, so "
    "the slope must fade at both.",
)
def tanh_grad_square_missing(z: Tensor) -> Tensor:
    return 1 - torch.tanh(z)


@mistake(
    "tanh_grad",
    "squares-the-difference",
    "You square 1 − tanh z as a whole. Only tanh z is squared.",
)
def tanh_grad_squares_the_difference(z: Tensor) -> Tensor:
    return (1 - torch.tanh(z)) ** 2


@mistake(
    "tanh_grad",
    "slope-of-sigmoid",
    "You put tanh into the sigmoid's rule, t(1 − t). Each curve has its own rule: tanh's slope "
    "is 1 at z = 0, and never negative.",
    ruins=("train_with_your_tanh",),
)
def tanh_grad_slope_of_sigmoid(z: Tensor) -> Tensor:
    return torch.tanh(z) * (1 - torch.tanh(z))


@mistake(
    "tanh_grad",
    "inner-factor-missing",
    "Your slope is half the true one. If you differentiate 2σ(2z) − 1, the chain rule brings a "
    "second factor 2 out of σ(2z).",
)
def tanh_grad_inner_factor_missing(z: Tensor) -> Tensor:
    return 2 * torch.sigmoid(2 * z) * torch.sigmoid(-2 * z)


@mistake(
    "tanh_grad",
    "overflows",
    "Your values are right until z is far from 0, and then NaN or infinite. A quotient of "
    "exponentials becomes ∞/∞ there. Build the slope from a tanh that stays finite.",
)
def tanh_grad_overflows(z: Tensor) -> Tensor:
    return 1 - (torch.sinh(z) / torch.cosh(z)) ** 2


@mistake(
    "relu",
    "keeps-negative-side",
    "You keep the negative elements and zero the positive ones. In `clamp`, `min` is the floor "
    "and `max` the ceiling.",
)
def relu_keeps_negative_side(z: Tensor) -> Tensor:
    return z.clamp(max=0)


@mistake(
    "relu",
    "returns-mask",
    "You return 1 where z is positive. That is ReLU's slope; ReLU itself passes z on.",
)
def relu_returns_mask(z: Tensor) -> Tensor:
    return (z > 0).to(z.dtype)


@mistake(
    "relu",
    "capped-at-one",
    "You also cut the positive side off at 1. ReLU has no ceiling, which is why it does not "
    "saturate.",
)
def relu_capped_at_one(z: Tensor) -> Tensor:
    return z.clamp(0, 1)


@mistake("relu", "absolute-value", "You turn negative elements positive. ReLU turns them into 0.")
def relu_absolute_value(z: Tensor) -> Tensor:
    return z.abs()


@mistake("relu", "overwrites-input", OVERWRITES_Z)
def relu_overwrites_input(z: Tensor) -> Tensor:
    z[z < 0] = 0
    return z


@mistake("relu", "tiny-floor", TINY_FLOOR)
def relu_tiny_floor(z: Tensor) -> Tensor:
    return z.clamp(min=1e-8)


@mistake(
    "relu_grad",
    "slope-one-at-zero",
    "You give z = 0 the slope 1. The kink has no true slope, and the convention here, as in "
    "torch, is 0.",
)
def relu_grad_slope_one_at_zero(z: Tensor) -> Tensor:
    return (z >= 0).to(z.dtype)


@mistake(
    "relu_grad",
    "slope-half-at-zero",
    "You give z = 0 the slope 1/2. The kink has no true slope, and the convention here, as in "
    "torch, is 0.",
)
def relu_grad_slope_half_at_zero(z: Tensor) -> Tensor:
    return (z.sign() + 1) / 2


@mistake(
    "relu_grad",
    "returns-value",
    "You return z itself on the positive side. That is ReLU's value; its slope there is the "
    "same for every z.",
)
def relu_grad_returns_value(z: Tensor) -> Tensor:
    return z * (z > 0)


@mistake(
    "relu_grad",
    "mask-reversed",
    "Your slope is 1 on the negative side and 0 on the positive side. ReLU is flat on the left.",
    ruins=("train_with_your_relu",),
)
def relu_grad_mask_reversed(z: Tensor) -> Tensor:
    return (z <= 0).to(z.dtype)


@mistake(
    "relu_grad",
    "negative-slope",
    "Your slope is −1 for negative z, which is the slope of |z|. ReLU is flat there.",
)
def relu_grad_negative_slope(z: Tensor) -> Tensor:
    return z.sign()


@mistake("relu_grad", "wrong-dtype", WRONG_DTYPE)
def relu_grad_wrong_dtype(z: Tensor) -> Tensor:
    return (z > 0).float()


@mistake("relu_grad", "overwrites-input", OVERWRITES_Z)
def relu_grad_overwrites_input(z: Tensor) -> Tensor:
    z[z <= 0] = 0
    z[z > 0] = 1
    return z


@mistake("relu_grad", "tiny-floor", TINY_FLOOR)
def relu_grad_tiny_floor(z: Tensor) -> Tensor:
    return (z > 0).to(z.dtype).clamp(min=1e-8)


@mistake("relu_grad", "divides-by-z", DIVIDES_BY_Z)
def relu_grad_divides_by_z(z: Tensor) -> Tensor:
    return z.clamp(min=0) / z


@mistake(
    "relu_grad",
    "divides-by-z-plus-eps",
    "Your slope falls below 1 just above z = 0, as it does if you divide by z plus a tiny number."
    " Choose the slope by comparing z with 0, with no division.",
)
def relu_grad_divides_by_z_plus_eps(z: Tensor) -> Tensor:
    return z.clamp(min=0) / (z + 1e-8)


@mistake(
    "dead_fraction",
    "measures-sparsity",
    "You return the share of all entries that are at most 0. That is sparsity, and about a half "
    "is healthy. A unit is dead only if its whole column is.",
)
def dead_fraction_measures_sparsity(pre_activations: Tensor) -> float:
    return (pre_activations <= 0).float().mean().item()


@mistake(
    "dead_fraction",
    "wrong-axis",
    "You look for samples that switch every unit off. A unit is a column, so go down the samples.",
)
def dead_fraction_wrong_axis(pre_activations: Tensor) -> float:
    return (pre_activations <= 0).all(dim=1).float().mean().item()


@mistake(
    "dead_fraction",
    "any-sample",
    "You call a unit dead if any sample switches it off. It is dead only if every sample does.",
)
def dead_fraction_any_sample(pre_activations: Tensor) -> float:
    return (pre_activations <= 0).any(dim=0).float().mean().item()


@mistake(
    "dead_fraction",
    "zero-counts-as-alive",
    "You count a unit that reaches exactly 0 as alive. ReLU's slope at 0 is 0, so it gets no "
    "gradient there either.",
)
def dead_fraction_zero_counts_as_alive(pre_activations: Tensor) -> float:
    return (pre_activations < 0).all(dim=0).float().mean().item()


@mistake(
    "dead_fraction",
    "tests-the-mean",
    "You test each unit's mean or sum. A unit that is negative on average is alive as long as "
    "one sample lifts it above 0.",
)
def dead_fraction_tests_the_mean(pre_activations: Tensor) -> float:
    return (pre_activations.mean(dim=0) <= 0).float().mean().item()


@mistake(
    "dead_fraction",
    "tests-for-zero",
    "You look for units that equal 0 on every sample. These are the values before the ReLU, so "
    "negative ones count too.",
)
def dead_fraction_tests_for_zero(pre_activations: Tensor) -> float:
    return (pre_activations == 0).all(dim=0).float().mean().item()


@mistake(
    "dead_fraction", "returns-count", "You return how many units are dead. A share is at most 1."
)
def dead_fraction_returns_count(pre_activations: Tensor) -> float:
    return (pre_activations <= 0).all(dim=0).sum().item()


@mistake("dead_fraction", "returns-percent", "You return a percentage. A share runs from 0 to 1.")
def dead_fraction_returns_percent(pre_activations: Tensor) -> float:
    return 100 * (pre_activations <= 0).all(dim=0).float().mean().item()


@mistake(
    "dead_fraction",
    "share-alive",
    "You return the share of units that are alive.",
    ruins=("revive_dead_units",),
)
def dead_fraction_share_alive(pre_activations: Tensor) -> float:
    return (pre_activations > 0).any(dim=0).float().mean().item()


@mistake(
    "dead_fraction",
    "divides-by-samples",
    "You divide the number of dead units by the number of samples. `len` of a matrix counts its "
    "rows.",
)
def dead_fraction_divides_by_samples(pre_activations: Tensor) -> float:
    return (pre_activations <= 0).all(dim=0).sum().item() / len(pre_activations)


@mistake(
    "dead_fraction",
    "nearly-every-sample",
    "You call a unit dead if it is off for nearly every sample. One sample above 0 still gives it "
    "a gradient, so it is dead only if it is off for all of them.",
)
def dead_fraction_nearly_every_sample(pre_activations: Tensor) -> float:
    return ((pre_activations <= 0).float().mean(dim=0) > 0.99).float().mean().item()


@mistake("leaky_relu", "ignores-alpha", "Your slope is 0.01 whatever `alpha` is.")
def leaky_relu_ignores_alpha(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.where(z > 0, z, 0.01 * z)


@mistake(
    "leaky_relu",
    "constant-on-the-left",
    "You return `alpha` itself for negative z. It is a slope, so it multiplies z.",
)
def leaky_relu_constant_on_the_left(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.where(z > 0, z, alpha)


@mistake(
    "leaky_relu",
    "floor-at-alpha",
    "You take the larger of z and `alpha`, which is flat on the left. `alpha` is a slope, so it "
    "multiplies z.",
)
def leaky_relu_floor_at_alpha(z: Tensor, alpha: float = 0.01) -> Tensor:
    return z.clamp(min=alpha)


@mistake(
    "leaky_relu",
    "flips-the-sign",
    "Your outputs are positive for negative z. z is negative already, so the slope needs no "
    "minus sign.",
)
def leaky_relu_flips_the_sign(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.where(z > 0, z, -alpha * z)


@mistake(
    "leaky_relu",
    "scales-the-wrong-side",
    "You scale the positive side and keep the negative one. The leak is on the left.",
)
def leaky_relu_scales_the_wrong_side(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.minimum(z, alpha * z)


@mistake(
    "leaky_relu",
    "leaks-on-both-sides",
    "Your slope on the positive side is 1 + alpha. The term with `alpha` belongs to negative z "
    "only.",
)
def leaky_relu_leaks_on_both_sides(z: Tensor, alpha: float = 0.01) -> Tensor:
    return z.clamp(min=0) + alpha * z


@mistake("leaky_relu", "overwrites-input", OVERWRITES_Z)
def leaky_relu_overwrites_input(z: Tensor, alpha: float = 0.01) -> Tensor:
    z[z < 0] *= alpha
    return z


@mistake("leaky_relu", "tiny-floor", TINY_FLOOR)
def leaky_relu_tiny_floor(z: Tensor, alpha: float = 0.01) -> Tensor:
    return z.clamp(min=1e-8) + alpha * z.clamp(max=0)


@mistake(
    "leaky_relu_grad",
    "no-leak",
    "Your slope is 0 on the negative side, as for plain ReLU. Then no gradient reaches a dead "
    "unit, and the leak is of no use.",
    ruins=("revive_dead_units",),
)
def leaky_relu_grad_no_leak(z: Tensor, alpha: float = 0.01) -> Tensor:
    return (z > 0).to(z.dtype)


@mistake(
    "leaky_relu_grad",
    "slope-one-at-zero",
    "You give z = 0 the slope 1. The convention here, as in torch, is `alpha`.",
)
def leaky_relu_grad_slope_one_at_zero(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.where(z >= 0, torch.ones_like(z), alpha)


@mistake(
    "leaky_relu_grad",
    "slope-zero-at-zero",
    "You give z = 0 the slope 0: it may be in neither of your two branches. The convention "
    "here, as in torch, is `alpha`.",
)
def leaky_relu_grad_slope_zero_at_zero(z: Tensor, alpha: float = 0.01) -> Tensor:
    return (z > 0).to(z.dtype) + alpha * (z < 0)


@mistake(
    "leaky_relu_grad",
    "returns-value-on-the-left",
    "You return alpha·z for negative z. That is the value; a straight line's slope does not "
    "depend on z.",
)
def leaky_relu_grad_returns_value_on_the_left(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.where(z > 0, 1.0, alpha * z)


@mistake("leaky_relu_grad", "ignores-alpha", "Your slope is 0.01 whatever `alpha` is.")
def leaky_relu_grad_ignores_alpha(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.where(z > 0, torch.ones_like(z), 0.01)


@mistake(
    "leaky_relu_grad",
    "negative-slope",
    "Your slope is −alpha on the left. The values there are negative, but the line still rises.",
)
def leaky_relu_grad_negative_slope(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.where(z > 0, torch.ones_like(z), -alpha)


@mistake(
    "leaky_relu_grad",
    "one-everywhere",
    "Your slope is 1 everywhere. If you fill a copy in two steps, take both masks from `z`: "
    "once `alpha` is written, those elements are positive too.",
)
def leaky_relu_grad_one_everywhere(z: Tensor, alpha: float = 0.01) -> Tensor:
    slope = z.clone()
    slope[slope <= 0] = alpha
    slope[slope > 0] = 1
    return slope


@mistake("leaky_relu_grad", "wrong-dtype", WRONG_DTYPE)
def leaky_relu_grad_wrong_dtype(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.where(z > 0, 1.0, alpha)


@mistake("leaky_relu_grad", "tiny-floor", TINY_FLOOR)
def leaky_relu_grad_tiny_floor(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.where(z > 0, torch.ones_like(z), max(alpha, 1e-8))


@mistake("leaky_relu_grad", "divides-by-z", DIVIDES_BY_Z)
def leaky_relu_grad_divides_by_z(z: Tensor, alpha: float = 0.01) -> Tensor:
    return torch.where(z > 0, z, alpha * z) / z


@mistake(
    "elu",
    "minus-one-missing",
    "You return alpha·e^z on the left, so your curve jumps at 0. The left branch must reach 0 "
    "there.",
)
def elu_minus_one_missing(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.where(z > 0, z, alpha * z.exp())


@mistake(
    "elu",
    "missing-brackets",
    "You compute alpha·e^z − 1, which meets the right branch only if alpha is 1. `alpha` "
    "multiplies the whole difference.",
)
def elu_missing_brackets(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.where(z > 0, z, alpha * z.exp() - 1)


@mistake(
    "elu",
    "one-inside-exponent",
    "You compute e^(z − 1). The 1 is subtracted after the exponential.",
)
def elu_one_inside_exponent(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.where(z > 0, z, alpha * torch.exp(z - 1))


@mistake(
    "elu",
    "flips-the-sign",
    "Your left branch is positive. e^z is below 1 there, and the ELU levels off at −alpha.",
)
def elu_flips_the_sign(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.where(z > 0, z, alpha * (1 - z.exp()))


@mistake("elu", "ignores-alpha", "Your left branch levels off at −1 whatever `alpha` is.")
def elu_ignores_alpha(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.where(z > 0, z, z.exp() - 1)


@mistake(
    "elu",
    "overflows",
    "Your values are right until z is far from 0, and then NaN or infinite. e^z is infinite for "
    "large z, and multiplying by a mask does not remove it: 0·∞ is NaN. Select between the "
    "branches, or keep large z out of the exponential.",
)
def elu_overflows(z: Tensor, alpha: float = 1.0) -> Tensor:
    return (z > 0) * z + (z <= 0) * alpha * (z.exp() - 1)


@mistake(
    "elu",
    "takes-the-maximum",
    "You take the larger of the two branches. That works for a leaky ReLU, but the exponential "
    "overtakes z on the right. Choose by the sign of z.",
)
def elu_takes_the_maximum(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.maximum(z, alpha * (z.exp() - 1))


@mistake("elu", "overwrites-input", OVERWRITES_Z)
def elu_overwrites_input(z: Tensor, alpha: float = 1.0) -> Tensor:
    z[z < 0] = alpha * (z[z < 0].exp() - 1)
    return z


@mistake(
    "elu_grad",
    "keeps-the-constant",
    "You return the ELU's value on the left. The constant drops out when you differentiate.",
)
def elu_grad_keeps_the_constant(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.where(z > 0, 1.0, alpha * (z.exp() - 1))


@mistake(
    "elu_grad",
    "ignores-alpha",
    "Your slope on the left is e^z whatever `alpha` is. A constant factor stays when you "
    "differentiate.",
)
def elu_grad_ignores_alpha(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.where(z > 0, 1.0, z.exp())


@mistake(
    "elu_grad",
    "input-taken-for-output",
    "You return z + alpha on the left. That formula wants the ELU's output, and `z` is its input.",
)
def elu_grad_input_taken_for_output(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.where(z > 0, 1.0, z + alpha)


@mistake(
    "elu_grad",
    "slope-one-at-zero",
    "You give z = 0 the slope 1. Unless alpha is 1 there is a kink, and the convention here is "
    "the slope from the left.",
)
def elu_grad_slope_one_at_zero(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.where(z >= 0, 1.0, alpha * z.exp())


@mistake(
    "elu_grad",
    "returns-value-on-the-right",
    "You return z on the positive side. That is the value; the slope there is the same for "
    "every z.",
)
def elu_grad_returns_value_on_the_right(z: Tensor, alpha: float = 1.0) -> Tensor:
    return torch.where(z > 0, z, alpha * z.exp())


@mistake(
    "elu_grad",
    "overflows",
    "Your values are right until z is far from 0, and then NaN or infinite. e^z is infinite for "
    "large z, and multiplying by a mask does not remove it: 0·∞ is NaN. Select between the "
    "branches instead.",
)
def elu_grad_overflows(z: Tensor, alpha: float = 1.0) -> Tensor:
    return (z > 0) + (z <= 0) * alpha * z.exp()


@mistake(
    "gelu",
    "tanh-approximation",
    "This is the approximation by tanh, which is off by up to 0.0005. The exercise asks for the "
    "exact Φ.",
)
def gelu_tanh_approximation(z: Tensor) -> Tensor:
    return z * (1 + torch.tanh(math.sqrt(2 / math.pi) * (z + 0.044715 * z**3))) / 2


@mistake(
    "gelu",
    "sigmoid-approximation",
    "This is the approximation z·σ(1.702z), which is off by up to 0.02. The exercise asks for "
    "the exact Φ.",
)
def gelu_sigmoid_approximation(z: Tensor) -> Tensor:
    return z * torch.sigmoid(1.702 * z)


@mistake(
    "gelu",
    "root-two-missing",
    "You pass z to erf unscaled, which gives a normal distribution of variance 1/2. Look again "
    "at the argument of erf.",
)
def gelu_root_two_missing(z: Tensor) -> Tensor:
    return z * (1 + torch.erf(z)) / 2


@mistake(
    "gelu",
    "half-missing",
    "Your values are twice as large as they should be. 1 + erf runs from 0 to 2, and a"
    " probability from 0 to 1.",
)
def gelu_half_missing(z: Tensor) -> Tensor:
    return z * (1 + torch.erf(z / math.sqrt(2)))


@mistake("gelu", "returns-the-gate", "You return Φ(z), the gate alone. It must multiply z.")
def gelu_returns_the_gate(z: Tensor) -> Tensor:
    return (1 + torch.erf(z / math.sqrt(2))) / 2


@mistake(
    "gelu",
    "uses-the-density",
    "You multiply z by the normal density, the bell curve. Φ is the area under that curve up to z.",
)
def gelu_uses_the_density(z: Tensor) -> Tensor:
    return z * torch.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)


@mistake("silu", "returns-the-gate", "You return σ(z), the gate alone. It must multiply z.")
def silu_returns_the_gate(z: Tensor) -> Tensor:
    return torch.sigmoid(z)


@mistake(
    "silu",
    "sign-of-exponent",
    "Your gate is σ(−z), which is near 1 for negative z and near 0 for positive z. Look at the"
    " sign in the exponent.",
)
def silu_sign_of_exponent(z: Tensor) -> Tensor:
    return z / (1 + torch.exp(z))


@mistake(
    "silu",
    "overflows",
    "Your values are right until z is far from 0, and then NaN or infinite. A quotient of "
    "exponentials becomes ∞/∞ there. Use a sigmoid that stays finite.",
)
def silu_overflows(z: Tensor) -> Tensor:
    return z * z.exp() / (1 + z.exp())


@mistake(
    "silu",
    "gates-a-relu",
    "You return 0 for negative z. The gate multiplies z itself, so SiLU dips a little below 0 "
    "there.",
)
def silu_gates_a_relu(z: Tensor) -> Tensor:
    return z.clamp(min=0) * torch.sigmoid(z)


@mistake(
    "prelu",
    "slopes-on-last-axis",
    "Your slopes run along the last axis, where broadcasting puts a vector. With more than two "
    "axes they must be lined up with axis 1.",
)
def prelu_slopes_on_last_axis(z: Tensor, alpha: Tensor) -> Tensor:
    return torch.where(z > 0, z, alpha * z)


@mistake(
    "prelu",
    "takes-the-maximum",
    "You take the larger of z and alpha·z, which picks the wrong branch once a slope is above "
    "1. Choose by the sign of z.",
)
def prelu_takes_the_maximum(z: Tensor, alpha: Tensor) -> Tensor:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    return torch.maximum(z, slopes * z)


@mistake(
    "prelu",
    "four-axes-only",
    "You shape `alpha` for images, whatever `z` is. For (N, C) that broadcasts to four axes. "
    "Build its shape from the number of axes of `z`.",
)
def prelu_four_axes_only(z: Tensor, alpha: Tensor) -> Tensor:
    return torch.where(z > 0, z, alpha.view(1, -1, 1, 1) * z)


@mistake(
    "prelu",
    "first-slope-only",
    "You use the first slope for every channel. Each channel has its own.",
)
def prelu_first_slope_only(z: Tensor, alpha: Tensor) -> Tensor:
    return torch.where(z > 0, z, alpha[0] * z)


@mistake(
    "prelu",
    "flips-the-sign",
    "Your negative side has the wrong sign. relu(−z) is positive there, and z is not.",
)
def prelu_flips_the_sign(z: Tensor, alpha: Tensor) -> Tensor:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    return F.relu(z) + slopes * F.relu(-z)


@mistake(
    "prelu",
    "clamps-the-product",
    "You cut alpha·z off at 0, which goes wrong once a slope is negative. Choose by the sign of "
    "z, not of the product.",
)
def prelu_clamps_the_product(z: Tensor, alpha: Tensor) -> Tensor:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    return z.clamp(min=0) + (slopes * z).clamp(max=0)


@mistake(
    "prelu_backward",
    "gates-on-the-gradient",
    "You choose the branch by the sign of `grad_out`. The sign of z decides which slope applies,"
    " whatever the gradient's sign.",
)
def prelu_backward_gates_on_the_gradient(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = torch.where(grad_out > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten()


@mistake(
    "prelu_backward",
    "gates-on-the-output",
    "You choose the branch by the sign of the output. With a negative slope, a negative z gives "
    "a positive output: the sign of z decides.",
)
def prelu_backward_gates_on_the_output(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = torch.where(F.prelu(z, alpha) > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten()


@mistake(
    "prelu_backward",
    "grad-z-without-grad-out",
    "Your `grad_z` is the local slope alone. The chain rule multiplies it by `grad_out`.",
)
def prelu_backward_grad_z_without_grad_out(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = torch.where(z > 0, 1.0, slopes)
    return grad_z, terms.sum_to_size(slopes.shape).flatten()


@mistake(
    "prelu_backward",
    "grad-z-without-leak",
    "Your `grad_z` is 0 for negative z, as for plain ReLU. The slope there is alpha.",
    ruins=("learn_the_slopes",),
)
def prelu_backward_grad_z_without_leak(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = grad_out * (z > 0)
    return grad_z, terms.sum_to_size(slopes.shape).flatten()


@mistake(
    "prelu_backward",
    "slope-one-at-zero",
    "You give z = 0 the slope 1. The convention here, as in torch, is alpha.",
)
def prelu_backward_slope_one_at_zero(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = torch.where(z >= 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten()


@mistake("prelu_backward", "divides-by-z", DIVIDES_BY_Z)
def prelu_backward_divides_by_z(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape([len(alpha)] + [1] * (z.ndim - 2))
    grad_alpha = (grad_out * z.clamp(max=0)).sum_to_size(slopes.shape).reshape(alpha.shape)
    return grad_out * torch.where(z > 0, z, slopes * z) / z, grad_alpha


@mistake(
    "prelu_backward",
    "grad-alpha-without-grad-out",
    "Your `grad_alpha` sums z alone. The chain rule multiplies each term by its `grad_out` first.",
)
def prelu_backward_grad_alpha_without_grad_out(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = z.clamp(max=0)
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten()


@mistake(
    "prelu_backward",
    "grad-alpha-without-z",
    "Your `grad_alpha` sums `grad_out` alone. What is the derivative of alpha·z with respect to "
    "alpha?",
)
def prelu_backward_grad_alpha_without_z(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * (z <= 0)
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten()


@mistake(
    "prelu_backward",
    "grad-alpha-from-both-sides",
    "Your `grad_alpha` includes the positive elements, whose outputs do not depend on alpha.",
)
def prelu_backward_grad_alpha_from_both_sides(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten()


@mistake(
    "prelu_backward",
    "grad-alpha-times-alpha",
    "Your `grad_alpha` has an extra factor alpha: you use the output alpha·z, or `grad_z`, "
    "where z and `grad_out` belong. A slope of 0 could then never move.",
    ruins=("learn_the_slopes",),
)
def prelu_backward_grad_alpha_times_alpha(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = slopes * grad_out * z.clamp(max=0)
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten()


@mistake(
    "prelu_backward",
    "grad-alpha-wrong-sign",
    "Your `grad_alpha` has the wrong sign. On the left, the output changes with alpha at the "
    "rate z, which is negative.",
)
def prelu_backward_grad_alpha_wrong_sign(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * F.relu(-z)
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten()


@mistake(
    "prelu_backward",
    "averages-the-terms",
    "You average the terms of `grad_alpha`. The chain rule adds them: any division by the batch "
    "size is in `grad_out` already.",
)
def prelu_backward_averages_the_terms(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten() * len(alpha) / z.numel()


@mistake(
    "prelu_backward",
    "divides-by-batch-size",
    "You divide `grad_alpha` by the batch size, or average over axis 0. Any such division is in "
    "`grad_out` already.",
)
def prelu_backward_divides_by_batch_size(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten() / len(z)


@mistake(
    "prelu_backward",
    "sums-the-batch-only",
    "You sum `grad_alpha` over axis 0 only. A slope also serves every pixel of its channel, and "
    "a shared slope every channel.",
)
def prelu_backward_sums_the_batch_only(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum(0)


@mistake(
    "prelu_backward",
    "shared-slope-not-summed",
    "You return a gradient for each channel even when there is one shared slope. That slope's "
    "gradient is their sum.",
)
def prelu_backward_shared_slope_not_summed(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.transpose(0, 1).flatten(1).sum(1)


@mistake(
    "prelu_backward",
    "shared-gradient-has-no-axis",
    "For a shared slope your `grad_alpha` has shape (). It must have the shape of `alpha`, "
    "which is (1,).",
)
def prelu_backward_shared_gradient_has_no_axis(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(slopes.shape).flatten().squeeze()


@mistake(
    "prelu_backward",
    "grad-alpha-keeps-axes",
    "Your `grad_alpha` keeps the summed axes, with length 1. It must have the shape of `alpha`.",
)
def prelu_backward_grad_alpha_keeps_axes(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_z = torch.where(z > 0, grad_out, slopes * grad_out)
    return grad_z, terms.sum_to_size(1, *slopes.shape)


@mistake(
    "prelu_backward",
    "swaps-the-results",
    "You return `grad_alpha` first. The order is that of the arguments of `prelu`.",
)
def prelu_backward_swaps_the_results(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    return terms.sum_to_size(slopes.shape).flatten(), torch.where(
        z > 0, grad_out, slopes * grad_out
    )


@mistake(
    "prelu_backward",
    "overwrites-grad-out",
    "Your values are right, but you write into an argument. Autograd may hand the same "
    "`grad_out` to another layer, so make a new tensor.",
)
def prelu_backward_overwrites_grad_out(
    grad_out: Tensor, z: Tensor, alpha: Tensor
) -> tuple[Tensor, Tensor]:
    slopes = alpha.reshape(-1, *[1] * (z.ndim - 2))
    terms = grad_out * z.clamp(max=0)
    grad_out *= torch.where(z > 0, 1.0, slopes)
    return grad_out, terms.sum_to_size(slopes.shape).flatten()


@mistake(
    "rrelu",
    "random-at-test-time",
    "Your slopes are random even when `training` is False, so the same image could get a "
    "different answer each time. Testing uses the mean slope.",
    ruins=("train_with_random_slopes",),
)
def rrelu_random_at_test_time(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    return torch.where(z > 0, z, torch.empty_like(z).uniform_(lower, upper) * z)


@mistake(
    "rrelu",
    "never-random",
    "You use the mean slope in training too, which is a plain leaky ReLU. The noise in training "
    "is the point of RReLU.",
    ruins=("train_with_random_slopes",),
)
def rrelu_never_random(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    return torch.where(z > 0, z, (lower + upper) / 2 * z)


@mistake(
    "rrelu",
    "modes-swapped",
    "You draw slopes when `training` is False, and use the mean when it is True. It is the "
    "other way round.",
)
def rrelu_modes_swapped(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = (lower + upper) / 2 if training else torch.empty_like(z).uniform_(lower, upper)
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "identity-at-test-time",
    "When not training you return z unchanged, as dropout would. The network would lose its "
    "non-linearity: keep the leak, with the mean slope.",
)
def rrelu_identity_at_test_time(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = torch.empty_like(z).uniform_(lower, upper) if training else 1.0
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "relu-at-test-time",
    "When not training you drop the leak. The next layer learned from leaky outputs, so keep "
    "it, with the mean slope.",
)
def rrelu_relu_at_test_time(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = torch.empty_like(z).uniform_(lower, upper) if training else 0.0
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "half-the-width",
    "Your test-time slope is half the interval's width. The mean is its midpoint.",
)
def rrelu_half_the_width(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = torch.empty_like(z).uniform_(lower, upper) if training else (upper - lower) / 2
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "missing-brackets",
    "Your test-time slope is lower + upper/2. Division comes before addition, so the sum needs "
    "brackets.",
)
def rrelu_missing_brackets(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = torch.empty_like(z).uniform_(lower, upper) if training else lower + upper / 2
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "lower-at-test-time",
    "Your test-time slope is `lower`, the smallest that training can draw. Use the mean.",
)
def rrelu_lower_at_test_time(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = torch.empty_like(z).uniform_(lower, upper) if training else lower
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "upper-at-test-time",
    "Your test-time slope is `upper`, the largest that training can draw. Use the mean.",
)
def rrelu_upper_at_test_time(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = torch.empty_like(z).uniform_(lower, upper) if training else upper
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "divides-by-the-slope",
    "You divide z by the slope, as papers do that write the leak as z/a. Here `lower` and `upper` "
    "bound the factor itself.",
)
def rrelu_divides_by_the_slope(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = torch.empty_like(z).uniform_(lower, upper) if training else (lower + upper) / 2
    return torch.where(z > 0, z, z / slopes)


@mistake(
    "rrelu",
    "batch-shares-its-slopes",
    "You draw slopes for one sample, and the whole batch uses them. Each sample gets its own.",
)
def rrelu_batch_shares_its_slopes(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = torch.empty_like(z[0]).uniform_(lower, upper) if training else (lower + upper) / 2
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "one-slope-for-all",
    "You draw one slope for the whole tensor. Each element gets its own.",
)
def rrelu_one_slope_for_all(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = z.new_empty(()).uniform_(lower, upper) if training else (lower + upper) / 2
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "one-slope-per-channel",
    "You draw one slope for each channel, as in PReLU. Here each element gets its own.",
)
def rrelu_one_slope_per_channel(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = (
        z.new_empty(z.shape[1], *[1] * (z.ndim - 2)).uniform_(lower, upper)
        if training
        else (lower + upper) / 2
    )
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "slopes-on-last-axis",
    "You draw a vector of slopes for the last axis, and broadcasting repeats it along the others. "
    "Each element gets its own.",
)
def rrelu_slopes_on_last_axis(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = z.new_empty(z.shape[-1]).uniform_(lower, upper) if training else (lower + upper) / 2
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "one-slope-per-sample",
    "You draw one slope for each sample. Each element gets its own.",
)
def rrelu_one_slope_per_sample(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = (
        z.new_empty(len(z), *[1] * (z.ndim - 1)).uniform_(lower, upper)
        if training
        else (lower + upper) / 2
    )
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "slopes-too-large",
    "Some of your slopes are above `upper`, and none is below `lower`. If you stretch a draw "
    "from [0, 1), the factor is the width of the interval.",
)
def rrelu_slopes_too_large(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = lower + upper * torch.rand_like(z) if training else (lower + upper) / 2
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "slopes-too-small",
    "Some of your slopes are below `lower`, and none is above `upper`. If you stretch a draw "
    "from [0, 1), it must also be moved to start at `lower`.",
)
def rrelu_slopes_too_small(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = (upper - lower) * torch.rand_like(z) if training else (lower + upper) / 2
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "slopes-beyond-both-bounds",
    "Your slopes spill over both bounds. `rand` is uniform on [0, 1) and still needs moving "
    "into the interval; `randn` is normal and has no bounds at all.",
)
def rrelu_slopes_beyond_both_bounds(
    z: Tensor, lower: float, upper: float, training: bool
) -> Tensor:
    slopes = lower + (upper - lower) * torch.randn_like(z) if training else (lower + upper) / 2
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "slopes-not-uniform",
    "Your slopes lie between the bounds, but not evenly. Clamping a wider draw, for example,"
    " piles them up at the ends: stretch and move the draw instead.",
)
def rrelu_slopes_not_uniform(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = torch.rand_like(z).clamp(lower, upper) if training else (lower + upper) / 2
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "same-draw-each-call",
    "Each call draws the same slopes. Do not seed a generator inside the function, or keep "
    "slopes from an earlier call.",
)
def rrelu_same_draw_each_call(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    generator = torch.Generator(z.device if z.is_cuda else "cpu").manual_seed(0)
    slopes = (
        torch.empty_like(z).uniform_(lower, upper, generator=generator)
        if training
        else (lower + upper) / 2
    )
    return torch.where(z > 0, z, slopes * z)


@mistake(
    "rrelu",
    "scales-both-sides",
    "In training you change the positive elements too. Only the negative side has a random slope.",
)
def rrelu_scales_both_sides(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    return (
        torch.empty_like(z).uniform_(lower, upper) * z
        if training
        else F.leaky_relu(z, (lower + upper) / 2)
    )


@mistake(
    "rrelu",
    "numpy-generator",
    "Your slopes do not come from torch's generator, so `torch.manual_seed` cannot repeat a run. "
    "Draw them with torch, not with NumPy or `random`.",
)
def rrelu_numpy_generator(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    drawn = torch.as_tensor(np.random.uniform(lower, upper, z.shape)).to(z)
    return torch.where(z > 0, z, z * (drawn if training else (lower + upper) / 2))


@mistake(
    "rrelu",
    "slopes-on-the-cpu",
    "Your values are right, but you make a tensor on the CPU wherever `z` is, which fails on a "
    "GPU. The functions whose names end in `_like` follow `z`.",
)
def rrelu_slopes_on_the_cpu(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = lower + (upper - lower) * torch.rand(z.shape) if training else (lower + upper) / 2
    return torch.where(z > 0, z, slopes * z)


@mistake("rrelu", "overwrites-input", OVERWRITES_Z)
def rrelu_overwrites_input(z: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    slopes = torch.empty_like(z).uniform_(lower, upper) if training else (lower + upper) / 2
    z *= torch.where(z > 0, 1.0, slopes)
    return z
