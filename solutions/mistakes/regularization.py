"""Known mistakes in 06_regularization."""

import math
from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from solutions.catalogue import mistake

SCALE_FROM_MASK = (
    "Your scale changes from call to call. Do you divide by the share that this mask happened to "
    "keep? That share can be 0. Use the probability of keeping, which depends on p alone."
)
UNBATCHED = (
    "You give `branch` a sample without its batch axis, as `x[i]` and `for row in x` do. A real "
    "branch can misread that shape. Pass all of `x`, or a slice such as `x[i : i + 1]`."
)


@mistake(
    "early_stopping_epoch",
    "never-stops",
    "You return the lowest loss of the whole list. Training would have stopped before it got "
    "there: you may only use the epochs up to the stop.",
)
def stopping_never_stops(val_losses: list[float], patience: int) -> int:
    return val_losses.index(min(val_losses))


@mistake(
    "early_stopping_epoch",
    "waits-too-long",
    "You wait one epoch too many. With a patience of 2, the second epoch in a row without "
    "improvement is the last that you read.",
)
def stopping_waits_too_long(val_losses: list[float], patience: int) -> int:
    lowest, best, waited = math.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < lowest:
            lowest, best, waited = loss, epoch, 0
        else:
            waited += 1
            if waited > patience:
                break
    return best


@mistake(
    "early_stopping_epoch",
    "stops-too-soon",
    "You stop one epoch too soon. The best epoch itself does not count towards the patience.",
)
def stopping_stops_too_soon(val_losses: list[float], patience: int) -> int:
    lowest, best, waited = math.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < lowest:
            lowest, best, waited = loss, epoch, 0
        else:
            waited += 1
            if waited >= patience - 1:
                break
    return best


@mistake(
    "early_stopping_epoch",
    "ties-improve",
    "You count a loss that equals the best as an improvement. It must be strictly lower.",
)
def stopping_ties_improve(val_losses: list[float], patience: int) -> int:
    lowest, best, waited = math.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss <= lowest:
            lowest, best, waited = loss, epoch, 0
        else:
            waited += 1
            if waited >= patience:
                break
    return best


@mistake(
    "early_stopping_epoch",
    "count-never-reset",
    "You count all the epochs without improvement. They must come in a row: an improvement starts"
    " the count again.",
)
def stopping_count_never_reset(val_losses: list[float], patience: int) -> int:
    lowest, best, waited = math.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < lowest:
            lowest, best = loss, epoch
        else:
            waited += 1
            if waited >= patience:
                break
    return best


@mistake(
    "early_stopping_epoch",
    "counts-from-one",
    "You number the epochs from 1. Return an index into the list, which starts at 0.",
)
def stopping_counts_from_one(val_losses: list[float], patience: int) -> int:
    lowest, best, waited = math.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < lowest:
            lowest, best, waited = loss, epoch, 0
        else:
            waited += 1
            if waited >= patience:
                break
    return best + 1


@mistake(
    "early_stopping_epoch",
    "returns-the-loss",
    "You return the lowest loss. The exercise asks for its index.",
)
def stopping_returns_the_loss(val_losses: list[float], patience: int) -> float:
    lowest, waited = math.inf, 0
    for loss in val_losses:
        if loss < lowest:
            lowest, waited = loss, 0
        else:
            waited += 1
            if waited >= patience:
                break
    return lowest


@mistake(
    "early_stopping_epoch",
    "returns-stopping-epoch",
    "You return the epoch at which training stops. By then the model has not improved for several"
    " epochs: return the best epoch before the stop.",
)
def stopping_returns_stopping_epoch(val_losses: list[float], patience: int) -> int:
    best = 0
    for epoch, loss in enumerate(val_losses):
        if loss < val_losses[best]:
            best = epoch
        elif epoch - best >= patience:
            return epoch
    return len(val_losses) - 1


@mistake(
    "early_stopping_epoch",
    "returns-stop-or-best",
    "When patience runs out, you return the epoch at which training stops. Return the best epoch "
    "before the stop.",
)
def stopping_returns_stop_or_best(val_losses: list[float], patience: int) -> int:
    best = 0
    for epoch, loss in enumerate(val_losses):
        if loss < val_losses[best]:
            best = epoch
        elif epoch - best >= patience:
            return epoch
    return best


@mistake(
    "early_stopping_epoch",
    "compares-with-previous",
    "You compare each loss with the one just before it. An epoch improves only if it beats the "
    "best so far.",
)
def stopping_compares_with_previous(val_losses: list[float], patience: int) -> int:
    waited, read = 0, 1
    while read < len(val_losses) and waited < patience:
        waited = 0 if val_losses[read] < val_losses[read - 1] else waited + 1
        read += 1
    return val_losses.index(min(val_losses[:read]))


@mistake(
    "l2_penalty",
    "halved",
    "Your penalty is half of the right value. Some books put ½ in front of it; this course does"
    " not.",
)
def penalty_halved(weights: list[Tensor], strength: float) -> Tensor:
    return 0.5 * strength * torch.stack([w.square().sum() for w in weights]).sum()


@mistake(
    "l2_penalty",
    "ignores-strength",
    "You return the bare sum of squares. `strength` says how much it counts.",
)
def penalty_ignores_strength(weights: list[Tensor], strength: float) -> Tensor:
    return torch.stack([w.square().sum() for w in weights]).sum()


@mistake(
    "l2_penalty",
    "norm-not-squared",
    "You add up the tensors' norms. A norm is the square root of the sum of squares, and the "
    "penalty takes no root.",
)
def penalty_norm_not_squared(weights: list[Tensor], strength: float) -> Tensor:
    return strength * torch.stack([w.norm() for w in weights]).sum()


@mistake(
    "l2_penalty",
    "root-of-total",
    "You take the square root of the total. The penalty is the squared norm.",
)
def penalty_root_of_total(weights: list[Tensor], strength: float) -> Tensor:
    return strength * torch.stack([w.square().sum() for w in weights]).sum().sqrt()


@mistake(
    "l2_penalty",
    "mean-of-squares",
    "You average the squares in each tensor, so a large layer is hardly penalised at all. Add "
    "them up.",
    ruins=("penalty_resists_wrong_labels",),
)
def penalty_mean_of_squares(weights: list[Tensor], strength: float) -> Tensor:
    return strength * torch.stack([w.square().mean() for w in weights]).sum()


@mistake(
    "l2_penalty",
    "square-of-sum",
    "You add the weights and then square, so that weights of opposite sign cancel. Square each "
    "one first.",
)
def penalty_square_of_sum(weights: list[Tensor], strength: float) -> Tensor:
    return strength * torch.stack([w.sum().square() for w in weights]).sum()


@mistake(
    "l2_penalty",
    "absolute-values",
    "You add absolute values, which is the L1 penalty. L2 adds squares.",
)
def penalty_absolute_values(weights: list[Tensor], strength: float) -> Tensor:
    return strength * torch.stack([w.abs().sum() for w in weights]).sum()


@mistake(
    "l2_penalty",
    "last-tensor-only",
    "Only the last tensor counts. Does your loop overwrite the total where it should add to it?",
)
def penalty_last_tensor_only(weights: list[Tensor], strength: float) -> Tensor:
    return strength * weights[-1].square().sum()


@mistake(
    "l2_penalty",
    "first-tensor-only",
    "Only the first tensor counts. Is your `return` inside the loop?",
)
def penalty_first_tensor_only(weights: list[Tensor], strength: float) -> Tensor:
    return strength * weights[0].square().sum()


@mistake(
    "l2_penalty",
    "skips-vectors",
    "You leave out the tensors with one axis. Leaving out the biases is the caller's choice:"
    " penalise every tensor that you are given.",
)
def penalty_skips_vectors(weights: list[Tensor], strength: float) -> Tensor | float:
    return strength * sum(w.square().sum() for w in weights if w.ndim > 1)


@mistake(
    "l2_penalty",
    "cut-from-graph",
    "The value is right, but autograd cannot trace it back to the weights, so it would not affect"
    " training. Avoid .item(), .data, .detach() and torch.tensor(...).",
    ruins=("penalty_resists_wrong_labels",),
)
def penalty_cut_from_graph(weights: list[Tensor], strength: float) -> Tensor:
    return strength * torch.stack([w.detach().square().sum() for w in weights]).sum()


@mistake(
    "weight_decay_step",
    "missing-factor-two",
    "Your decay is half of the right value. What is the derivative of w²? (torch's `weight_decay`"
    " has that factor built in; `strength` does not.)",
)
def decay_missing_factor_two(weight: Tensor, grad: Tensor, lr: float, strength: float) -> Tensor:
    return weight - lr * (grad + strength * weight)


@mistake(
    "weight_decay_step",
    "decay-without-lr",
    "Your decay does not depend on `lr`. The penalty is part of the loss, so its gradient is "
    "multiplied by the learning rate too.",
    ruins=("decay_resists_wrong_labels",),
)
def decay_without_lr(weight: Tensor, grad: Tensor, lr: float, strength: float) -> Tensor:
    return weight - lr * grad - 2 * strength * weight


@mistake(
    "weight_decay_step",
    "shrinks-by-strength",
    "You shrink the weight by the share `strength`. Differentiate the penalty, and treat that as "
    "any other gradient: the learning rate applies to it.",
)
def decay_shrinks_by_strength(weight: Tensor, grad: Tensor, lr: float, strength: float) -> Tensor:
    return (1 - strength) * weight - lr * grad


@mistake(
    "weight_decay_step",
    "grows-the-weight",
    "Your penalty pushes the weight away from zero. Its gradient is added to the data's, and the "
    "step goes against both.",
    ruins=("decay_resists_wrong_labels",),
)
def decay_grows_the_weight(weight: Tensor, grad: Tensor, lr: float, strength: float) -> Tensor:
    return weight - lr * (grad - 2 * strength * weight)


@mistake(
    "weight_decay_step",
    "no-decay",
    "This is plain SGD. `grad` belongs to the data loss alone, so you must add the gradient of"
    " the penalty.",
    ruins=("decay_resists_wrong_labels",),
)
def decay_no_decay(weight: Tensor, grad: Tensor, lr: float, strength: float) -> Tensor:
    return weight - lr * grad


@mistake(
    "weight_decay_step",
    "decays-after-step",
    "You step first and then shrink the result, which shrinks the step too. Both gradients are "
    "taken at the old weight.",
)
def decay_decays_after_step(weight: Tensor, grad: Tensor, lr: float, strength: float) -> Tensor:
    return (weight - lr * grad) * (1 - 2 * lr * strength)


@mistake(
    "weight_decay_step",
    "adds-the-penalty",
    "You add the penalty's value to the gradient. The step needs its derivative.",
)
def decay_adds_the_penalty(weight: Tensor, grad: Tensor, lr: float, strength: float) -> Tensor:
    return weight - lr * (grad + strength * weight**2)


@mistake(
    "weight_decay_step",
    "in-place",
    "The values are right, but you write into `weight` or `grad`. Operators such as -= and += "
    "change the tensor of the caller: build a new one.",
)
def decay_in_place(weight: Tensor, grad: Tensor, lr: float, strength: float) -> Tensor:
    weight -= lr * (grad + 2 * strength * weight)
    return weight


@mistake(
    "dropout",
    "keeps-with-p",
    "It looks as if you keep elements with probability p. Here p is the probability of dropping.",
)
def dropout_keeps_with_p(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    return x * (torch.rand_like(x) < p) / (1 - p)


@mistake(
    "dropout",
    "p-as-keep-rate",
    "You treat p as the probability of keeping, in the mask and in the scale. Here p is the "
    "probability of dropping.",
)
def dropout_p_as_keep_rate(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    return x * (torch.rand_like(x) < p) / p


@mistake(
    "dropout",
    "keeps-with-p-unscaled",
    "It looks as if you keep elements with probability p. Here p is the probability of dropping. "
    "The survivors also need scaling up.",
)
def dropout_keeps_with_p_unscaled(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    return x * (torch.rand_like(x) < p)


@mistake(
    "dropout",
    "no-rescaling",
    "You drop the right share but leave the survivors as they were, so the next layer gets less "
    "in training than in testing. Scale them up.",
)
def dropout_no_rescaling(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    return x * (torch.rand_like(x) >= p)


@mistake(
    "dropout",
    "divides-by-p",
    "You divide by p, the probability of dropping. What survives must make up for what is lost, "
    "so the scale comes from the probability of keeping.",
)
def dropout_divides_by_p(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    return x * (torch.rand_like(x) >= p) / p


@mistake(
    "dropout",
    "multiplies-by-keep-rate",
    "You multiply by the probability of keeping, which lowers the mean a second time. The scale "
    "must undo the loss.",
)
def dropout_multiplies_by_keep_rate(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    return x * (torch.rand_like(x) >= p) * (1 - p)


@mistake(
    "dropout",
    "scales-at-test-time",
    "You scale down at test time, as the original paper does. Here the scaling happens during "
    "training, so that testing needs none.",
)
def dropout_scales_at_test_time(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x * (1 - p)
    return x * (torch.rand_like(x) >= p)


@mistake(
    "dropout",
    "mask-at-test-time",
    "Your result is random even when `training` is False. A test must give the same answer each "
    "time: draw a mask in training only.",
)
def dropout_mask_at_test_time(x: Tensor, p: float, training: bool) -> Tensor:
    return x * (torch.rand_like(x) >= p) / (1 - p)


@mistake(
    "dropout",
    "flag-reversed",
    "You drop elements when `training` is False, and none when it is True. It should be the other"
    " way round.",
)
def dropout_flag_reversed(x: Tensor, p: float, training: bool) -> Tensor:
    return x if training else x * (torch.rand_like(x) >= p) / (1 - p)


@mistake(
    "dropout",
    "normal-draws",
    "You seem to compare p with normal random numbers (`randn`). Only a uniform number from 0 to "
    "1 falls below p with probability p.",
)
def dropout_normal_draws(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    return x * (torch.randn_like(x) >= p) / (1 - p)


@mistake(
    "dropout",
    "one-mask-for-batch",
    "All the samples lose the same units. Each element needs its own draw, so the mask has the "
    "full shape of `x`.",
)
def dropout_one_mask_for_batch(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    return x * (torch.rand_like(x[0]) >= p) / (1 - p)


@mistake(
    "dropout",
    "same-mask-each-call",
    "Every call draws the same mask, so the network never meets a different one. Do not set a "
    "seed or store a mask inside the function.",
)
def dropout_same_mask_each_call(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    torch.manual_seed(0)
    return x * (torch.rand_like(x) >= p) / (1 - p)


@mistake(
    "dropout",
    "fixed-count",
    "On a large input the share is right, but a lone element is not dropped with probability p. "
    "Do you drop a fixed number, or always keep one? Toss a separate coin for each.",
)
def dropout_fixed_count(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    ranks = torch.randperm(x.numel(), device=x.device).reshape(x.shape)
    return x * (ranks >= int(p * x.numel())) / (1 - p)


@mistake(
    "dropout",
    "scale-from-mask",
    SCALE_FROM_MASK,
)
def dropout_scale_from_mask(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    keep = (torch.rand_like(x) >= p).to(x.dtype)
    return x * keep / keep.mean()


@mistake(
    "dropout",
    "guarded-scale-from-mask",
    SCALE_FROM_MASK,
)
def dropout_guarded_scale_from_mask(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    keep = (torch.rand_like(x) >= p).to(x.dtype)
    return x * keep / keep.mean().clamp_min(1e-8)


@mistake(
    "dropout",
    "numpy-generator",
    "Your mask does not come from the global generator of torch, so `torch.manual_seed` cannot "
    "repeat a run. Draw it with torch, not with NumPy or `random`.",
)
def dropout_numpy_generator(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    return x * torch.as_tensor(np.random.rand(*x.shape) >= p, device=x.device) / (1 - p)


@mistake(
    "dropout",
    "in-place",
    "The values are right, but you write them into `x`, which the caller may still need. Build a "
    "new tensor.",
)
def dropout_in_place(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    x *= (torch.rand_like(x) >= p) / (1 - p)
    return x


@mistake(
    "dropout",
    "mask-on-cpu",
    "The values are right, but your mask is made on the CPU, wherever the input is. Use a "
    "function whose name ends in _like, or pass `device=`.",
)
def dropout_mask_on_cpu(x: Tensor, p: float, training: bool) -> Tensor:
    if not training:
        return x
    return x * (torch.rand(x.shape) >= p) / (1 - p)


@mistake(
    "dropout",
    "never-drops",
    "Nothing is dropped in training: `x` comes back as it went in. Do you compute the masked "
    "tensor, and then return the old one?",
    ruins=("dropout_resists_wrong_labels",),
)
def dropout_never_drops(x: Tensor, p: float, training: bool) -> Tensor:
    return x


@mistake(
    "dropout",
    "scales-up-at-test-time",
    "You scale up even when `training` is False. Nothing is dropped then, so there is nothing to "
    "make up for.",
)
def dropout_scales_up_at_test_time(x: Tensor, p: float, training: bool) -> Tensor:
    if training:
        x = x * (torch.rand_like(x) >= p)
    return x / (1 - p)


@mistake(
    "drop_connect",
    "keeps-with-p",
    "It looks as if you keep weights with probability p. Here p is the probability of dropping.",
)
def connect_keeps_with_p(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight) < p) / (1 - p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "p-as-keep-rate",
    "You treat p as the probability of keeping, in the mask and in the scale. Here p is the "
    "probability of dropping.",
)
def connect_p_as_keep_rate(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight) < p) / p
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "no-rescaling",
    "You drop the right share but leave the other weights as they were, so each unit gets less in"
    " training than in testing. Scale them up.",
)
def connect_no_rescaling(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight) >= p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "divides-by-p",
    "You divide by p, the probability of dropping. What survives must make up for what is lost, "
    "so the scale comes from the probability of keeping.",
)
def connect_divides_by_p(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight) >= p) / p
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "scales-at-test-time",
    "You scale the weights down at test time. Here the scaling happens during training, so that "
    "testing needs none.",
)
def connect_scales_at_test_time(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    return F.linear(x, weight * ((torch.rand_like(weight) >= p) if training else 1 - p), bias)


@mistake(
    "drop_connect",
    "mask-at-test-time",
    "Your result is random even when `training` is False. A test must give the same answer each "
    "time: draw a mask in training only.",
)
def connect_mask_at_test_time(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    return F.linear(x, weight * (torch.rand_like(weight) >= p) / (1 - p), bias)


@mistake(
    "drop_connect",
    "normal-draws",
    "You seem to compare p with normal random numbers (`randn`). Only a uniform number from 0 to "
    "1 falls below p with probability p.",
)
def connect_normal_draws(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.randn_like(weight) >= p) / (1 - p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "scales-the-bias",
    "You scale the whole output, bias included. The bias is never dropped, so it has nothing to "
    "make up for.",
)
def connect_scales_the_bias(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if not training:
        return F.linear(x, weight, bias)
    return F.linear(x, weight * (torch.rand_like(weight) >= p), bias) / (1 - p)


@mistake(
    "drop_connect",
    "drops-the-bias",
    "You drop elements of the bias too. Here only the weights are masked.",
)
def connect_drops_the_bias(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        bias = bias * (torch.rand_like(bias) >= p) / (1 - p)
        weight = weight * (torch.rand_like(weight) >= p) / (1 - p)
    return F.linear(x, weight, bias)


@mistake("drop_connect", "forgets-the-bias", "The bias is missing from your result.")
def connect_forgets_the_bias(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight) >= p) / (1 - p)
    return x @ weight.T


@mistake(
    "drop_connect",
    "drops-inputs",
    "You mask `x`, which is dropout: an input vanishes for every unit at once. DropConnect masks "
    "the weights.",
)
def connect_drops_inputs(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        x = x * (torch.rand_like(x) >= p) / (1 - p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "drops-outputs",
    "You mask the layer's output, which is dropout. DropConnect masks the weights, before the sum"
    " is taken.",
)
def connect_drops_outputs(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    out = F.linear(x, weight, bias)
    return out * (torch.rand_like(out) >= p) / (1 - p) if training else out


@mistake(
    "drop_connect",
    "drops-products",
    "You mask the product of `x` and `weight`, which is dropout: a unit loses all its terms or "
    "none. DropConnect masks the weights, before the sum is taken.",
)
def connect_drops_products(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    return F.dropout(F.linear(x, weight), p, training) + bias


@mistake(
    "drop_connect",
    "scale-from-mask",
    SCALE_FROM_MASK,
)
def connect_scale_from_mask(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        keep = (torch.rand_like(weight) >= p).to(x.dtype)
        weight = weight * keep / keep.mean()
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "drops-columns",
    "All the weights that leave an input drop together. Each weight needs its own draw, so the "
    "mask has the full shape of `weight`.",
)
def connect_drops_columns(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight[0]) >= p) / (1 - p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "drops-rows",
    "All the weights that enter a unit drop together. Each weight needs its own draw, so the mask"
    " has the full shape of `weight`.",
)
def connect_drops_rows(x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight[:, :1]) >= p) / (1 - p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "mask-per-sample",
    "You draw a mask for each sample, as the paper does. The exercise asks for the cheaper form,"
    " in which the whole batch shares one.",
)
def connect_mask_per_sample(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if not training:
        return F.linear(x, weight, bias)
    keep = torch.rand(len(x), *weight.shape, device=x.device) >= p
    return (x[:, None] * weight * keep).sum(2) / (1 - p) + bias


@mistake(
    "drop_connect",
    "same-mask-each-call",
    "Every call draws the same mask, so the network never meets a different one. Do not set a "
    "seed or store a mask inside the function.",
)
def connect_same_mask_each_call(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        torch.manual_seed(0)
        weight = weight * (torch.rand_like(weight) >= p) / (1 - p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "overwrites-the-weights",
    "The result is right, but you write into `weight`, so a dropped weight would be lost"
    " permanently. Mask a copy.",
)
def connect_overwrites_the_weights(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight *= (torch.rand_like(weight) >= p) / (1 - p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "weights-cut-from-graph",
    "The values are right, but the gradient for `weight` is missing or wrong, so the layer could "
    "not learn. Do not go through .data, .detach() or a new nn.Parameter.",
)
def connect_weights_cut_from_graph(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight.detach() * (torch.rand_like(weight) >= p) / (1 - p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "never-drops",
    "In training this is still an ordinary linear layer. Do you mask a copy of the weights, and "
    "then multiply by the original?",
    ruins=("drop_connect_resists_wrong_labels",),
)
def connect_never_drops(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "scales-up-at-test-time",
    "You scale up even when `training` is False. Nothing is dropped then, so there is nothing to "
    "make up for.",
)
def connect_scales_up_at_test_time(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight) >= p)
    return F.linear(x, weight / (1 - p), bias)


@mistake(
    "drop_connect",
    "keeps-with-p-unscaled",
    "It looks as if you keep weights with probability p. Here p is the probability of dropping. "
    "The survivors also need scaling up.",
)
def connect_keeps_with_p_unscaled(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight) < p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "multiplies-by-keep-rate",
    "You multiply by the probability of keeping, which lowers the mean a second time. The scale "
    "must undo the loss.",
)
def connect_multiplies_by_keep_rate(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight) >= p) * (1 - p)
    return F.linear(x, weight, bias)


@mistake(
    "drop_connect",
    "no-bias-in-training",
    "The bias is missing in training, though it is there in testing. Add it in both.",
)
def connect_no_bias_in_training(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if not training:
        return F.linear(x, weight, bias)
    return F.linear(x, weight * (torch.rand_like(weight) >= p) / (1 - p))


@mistake(
    "drop_connect",
    "weight-not-transposed",
    "Shapes clash. `weight` is (fan_out, fan_in), with a row for each output, so `x @ weight` "
    "pairs the wrong axes.",
)
def connect_weight_not_transposed(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        weight = weight * (torch.rand_like(weight) >= p) / (1 - p)
    return x @ weight + bias


@mistake(
    "drop_connect",
    "numpy-generator",
    "Your mask does not come from the global generator of torch, so `torch.manual_seed` cannot "
    "repeat a run. Draw it with torch, not with NumPy or `random`.",
)
def connect_numpy_generator(
    x: Tensor, weight: Tensor, bias: Tensor, p: float, training: bool
) -> Tensor:
    if training:
        keep = torch.as_tensor(np.random.rand(*weight.shape) >= p, device=weight.device)
        weight = weight * keep / (1 - p)
    return F.linear(x, weight, bias)


@mistake(
    "stochastic_depth",
    "keeps-with-p",
    "It looks as if you keep the branch with probability p. Here p is the probability of dropping.",
)
def depth_keeps_with_p(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) < p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "p-as-keep-rate",
    "You treat p as the probability that the branch survives, as the paper does. Here p is the "
    "probability of dropping.",
)
def depth_p_as_keep_rate(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) < p
    return x + branch(x) * keep / p


@mistake(
    "stochastic_depth",
    "no-rescaling",
    "The right share of samples skip the branch, but you leave it as it was for the others, so it"
    " adds less in training than in testing. Scale it up.",
)
def depth_no_rescaling(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(x) * keep


@mistake(
    "stochastic_depth",
    "divides-by-p",
    "You divide by p, the probability of dropping. What survives must make up for what is lost, "
    "so the scale comes from the probability of keeping.",
)
def depth_divides_by_p(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(x) * keep / p


@mistake(
    "stochastic_depth",
    "scales-at-test-time",
    "You scale down at test time, as the original paper does. Here the scaling happens during "
    "training, so that testing needs none.",
)
def depth_scales_at_test_time(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x) * (1 - p)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(x) * keep


@mistake(
    "stochastic_depth",
    "mask-at-test-time",
    "Your result is random even when `training` is False. A test must give the same answer each "
    "time: draw a mask in training only.",
)
def depth_mask_at_test_time(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "no-branch-at-test-time",
    "When not training you return `x` alone, which throws the trained branch away. At test time "
    "every sample takes the branch.",
)
def depth_no_branch_at_test_time(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "no-skip-path",
    "You return the branch alone, as torchvision's function does. Here the result includes `x`.",
    ruins=("stochastic_depth_resists_wrong_labels",),
)
def depth_no_skip_path(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "drops-the-skip-path",
    "You mask the whole sum, so a dropped sample becomes zero and no later block can recover it. "
    "Mask the branch only.",
    ruins=("stochastic_depth_resists_wrong_labels",),
)
def depth_drops_the_skip_path(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return (x + branch(x)) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "scales-the-skip-path",
    "You scale the whole sum. `x` is never dropped, so it has nothing to make up for: scale the "
    "branch only.",
)
def depth_scales_the_skip_path(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return (x + branch(x) * keep) / (1 - p)


@mistake(
    "stochastic_depth",
    "scales-kept-samples",
    "For a kept sample you scale `x` along with the branch. `x` is never dropped: scale the "
    "branch only.",
)
def depth_scales_kept_samples(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return torch.where(keep, (x + branch(x)) / (1 - p), x)


@mistake(
    "stochastic_depth",
    "masks-branch-input",
    "You mask what goes into the branch. A branch is not linear, and its output need not be zero "
    "when its input is: mask and scale what comes out.",
)
def depth_masks_branch_input(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(x * keep / (1 - p))


@mistake(
    "stochastic_depth",
    "masks-branch-input-scales-output",
    "Your scale is right, but you mask what goes into the branch. Its output need not be zero when"
    " its input is, so mask what comes out.",
)
def depth_masks_branch_input_scales_output(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(keep * x) / (1 - p)


@mistake(
    "stochastic_depth",
    "mask-per-element",
    "You decide for each element, which is dropout on the branch's output. One draw should decide"
    " for the whole sample.",
)
def depth_mask_per_element(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand_like(x) >= p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "one-coin-for-batch",
    "The whole batch keeps or skips the branch together, as in the paper. Here each sample gets "
    "its own draw.",
)
def depth_one_coin_for_batch(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand((), device=x.device) >= p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "unbatched-in-training",
    UNBATCHED,
)
def depth_unbatched_in_training(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    return torch.stack([r if torch.rand(1).item() < p else r + branch(r) / (1 - p) for r in x])


@mistake(
    "stochastic_depth",
    "unbatched-samples",
    UNBATCHED,
)
def depth_unbatched_samples(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    p = p if training else 0.0
    return torch.stack([r if torch.rand(1).item() < p else r + branch(r) / (1 - p) for r in x])


@mistake(
    "stochastic_depth",
    "scale-from-mask",
    SCALE_FROM_MASK,
)
def depth_scale_from_mask(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = (torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p).to(x.dtype)
    return x + branch(x) * keep / keep.mean()


@mistake(
    "stochastic_depth",
    "mask-for-matrices-only",
    "Your mask fits (N, D) but not an input with more axes. Broadcasting lines shapes up from the"
    " right, so the mask needs as many axes as `x`.",
)
def depth_mask_for_matrices_only(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand(len(x), 1, device=x.device) >= p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "mask-for-images-only",
    "Your mask always has four axes, so a matrix is broadcast to a larger shape. Give the mask as"
    " many axes as `x`.",
)
def depth_mask_for_images_only(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand(len(x), 1, 1, 1, device=x.device) >= p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "mask-on-last-axis",
    "Shapes clash. Broadcasting lines them up from the right, so a mask of shape (N,) meets the "
    "last axis, not the samples. Give it as many axes as `x`.",
)
def depth_mask_on_last_axis(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand(len(x), device=x.device) >= p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "same-mask-each-call",
    "Every call draws the same mask, so the network never meets a different one. Do not set a "
    "seed or store a mask inside the function.",
)
def depth_same_mask_each_call(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    torch.manual_seed(0)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "branch-cut-from-graph",
    "The values are right, but the gradient through the branch is missing or wrong, so it could "
    "not learn. Do not detach it, or run it under torch.no_grad().",
)
def depth_branch_cut_from_graph(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(x).detach() * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "in-place",
    "The values are right, but you add the branch into `x`, which the backward pass still needs. "
    "Build a new tensor.",
)
def depth_in_place(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    x += branch(x.clone()) * keep / (1 - p)
    return x


@mistake(
    "stochastic_depth",
    "never-drops",
    "Every sample takes the whole branch in training too. Do you build a mask, and then leave it "
    "out of the sum?",
    ruins=("stochastic_depth_resists_wrong_labels",),
)
def depth_never_drops(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    return x + branch(x)


@mistake(
    "stochastic_depth",
    "scales-up-at-test-time",
    "You scale up even when `training` is False. Nothing is dropped then, so there is nothing to "
    "make up for.",
)
def depth_scales_up_at_test_time(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x) / (1 - p)
    keep = torch.rand([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "normal-draws",
    "You seem to compare p with normal random numbers (`randn`). Only a uniform number from 0 to "
    "1 falls below p with probability p.",
)
def depth_normal_draws(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.randn([len(x)] + [1] * (x.ndim - 1), device=x.device) >= p
    return x + branch(x) * keep / (1 - p)


@mistake(
    "stochastic_depth",
    "numpy-generator",
    "Your mask does not come from the global generator of torch, so `torch.manual_seed` cannot "
    "repeat a run. Draw it with torch, not with NumPy or `random`.",
)
def depth_numpy_generator(
    x: Tensor, branch: Callable[[Tensor], Tensor], p: float, training: bool
) -> Tensor:
    if not training:
        return x + branch(x)
    keep = torch.as_tensor(np.random.rand(len(x), *[1] * (x.ndim - 1)) >= p, device=x.device)
    return x + branch(x) * keep / (1 - p)


@mistake(
    "global_average_pool",
    "sums",
    "You add up each map. Its mean does not grow with the size of the image.",
)
def pool_sums(x: Tensor) -> Tensor:
    return x.sum(dim=(2, 3))


@mistake(
    "global_average_pool",
    "takes-the-maximum",
    "You take the largest value of each map, which is max pooling. Take its mean.",
)
def pool_takes_the_maximum(x: Tensor) -> Tensor:
    return x.amax(dim=(2, 3))


@mistake(
    "global_average_pool",
    "keeps-unit-axes",
    "Your result still has its height and width, each of length 1. A linear layer needs (N, C).",
)
def pool_keeps_unit_axes(x: Tensor) -> Tensor:
    return x.mean(dim=(2, 3), keepdim=True)


@mistake(
    "global_average_pool",
    "squeezes-every-axis",
    "You lose the batch or channel axis when its length is 1. A bare `squeeze()` removes every "
    "such axis: say which ones should go.",
)
def pool_squeezes_every_axis(x: Tensor) -> Tensor:
    return x.mean(dim=(2, 3), keepdim=True).squeeze()


@mistake(
    "global_average_pool",
    "channels-last",
    "You average over the channels and the height. Images here are (N, C, H, W), so the height "
    "and width are the last two axes.",
)
def pool_channels_last(x: Tensor) -> Tensor:
    return x.mean(dim=(1, 2))


@mistake(
    "global_average_pool",
    "assumes-square",
    "You divide by the square of the height. The width may differ from it.",
)
def pool_assumes_square(x: Tensor) -> Tensor:
    return x.sum(dim=(2, 3)) / x.shape[2] ** 2
