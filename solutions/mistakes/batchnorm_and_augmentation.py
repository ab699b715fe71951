"""Known mistakes in 07_batchnorm_and_augmentation."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from solutions.catalogue import mistake

_LAST_WINDOW = (
    "Your window never reaches the bottom or the right edge of the padded image. `randint` leaves "
    "out its upper bound, in torch and in NumPy."
)


@mistake(
    "batch_norm",
    "divides-by-variance",
    "You divide by the variance. To get a spread of 1, divide by its square root.",
)
def bn_divides_by_variance(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var + eps) + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "unbiased-batch-variance",
    "You normalise with the variance that divides by n − 1, which is the default of torch's `var` "
    "and `std`. Only the running variance does that; the batch is normalised with n.",
)
def bn_unbiased_batch_variance(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "biased-running-variance",
    "You update the running variance with the batch's variance that divides by n. A batch's"
    " spread about its own mean is too small, so this update divides by n − 1.",
)
def bn_biased_running_variance(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(var.detach(), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "running-std",
    "You update the running variance with the standard deviation. Eval mode takes its root again,"
    " so store the variance itself.",
)
def bn_running_std(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(var.detach().sqrt(), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "batch-statistics-in-eval",
    "When not training you still use the batch's own statistics, so a prediction depends on the "
    "other samples. Use the running statistics there.",
    ruins=("batch_norm_rescues_sigmoids",),
)
def bn_batch_statistics_in_eval(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = rows.mean(0), rows.var(0, correction=0)
    if training:
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "running-statistics-unchanged",
    "The caller's running statistics did not change. `running_mean = ...` points the name at a "
    "new tensor; write into the one that you were given.",
    ruins=("batch_norm_rescues_sigmoids",),
)
def bn_running_statistics_unchanged(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean = running_mean.lerp(mean.detach(), momentum)
        running_var = running_var.lerp(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "momentum-swapped",
    "You keep a share `momentum` of the old running value. Here, as in torch, `momentum` is the "
    "weight of the new batch.",
)
def bn_momentum_swapped(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), 1 - momentum)
        running_var.lerp_(rows.var(0).detach(), 1 - momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "running-statistics-on-graph",
    "Autograd records your update of the running statistics, so each step's graph is chained to "
    "the last and memory grows. Make the update with the recording off.",
)
def bn_running_statistics_on_graph(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean, momentum)
        running_var.lerp_(rows.var(0), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "detaches-batch-statistics",
    "Your output is right, but autograd treats the batch's mean and variance as constants. They "
    "depend on x, so detach them for the running update only.",
)
def bn_detaches_batch_statistics(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2).detach()
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean, momentum)
        running_var.lerp_(rows.var(0), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "eps-outside-root",
    "You add `eps` to the standard deviation. It belongs under the root, with the variance.",
)
def bn_eps_outside_root(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var.sqrt() + eps) + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "ignores-eps",
    "Your result does not depend on `eps`. Add the value that you are given to the variance.",
)
def bn_ignores_eps(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var + 1e-5).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "no-scale-and-shift",
    "You return the normalised values as they are. They still need gamma and beta.",
)
def bn_no_scale_and_shift(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return ((z - mean) / (var + eps).sqrt()).movedim(-1, 1)


@mistake(
    "batch_norm",
    "running-statistics-in-training",
    "When training you normalise with the running statistics. Use the batch's own; the running "
    "ones are kept for later.",
)
def bn_running_statistics_in_training(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    if training:
        running_mean.lerp_(rows.mean(0).detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - running_mean) / (running_var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "per-pixel-statistics",
    "You normalise each pixel position on its own. A channel has one mean and one variance, taken "
    "over the batch, the rows and the columns together.",
)
def bn_per_pixel_statistics(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = z.mean(0), z.var(0, correction=0)
        running_mean.lerp_(rows.mean(0).detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "statistics-across-features",
    "You use one mean and one variance for all the channels together. Each channel has its own.",
)
def bn_statistics_across_features(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten()
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "counts-images-only",
    "For images, your n − 1 correction counts the samples only. A channel has N × H × W values.",
)
def bn_counts_images_only(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(var.detach() * len(x) / (len(x) - 1), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "updates-in-eval",
    "You update the running statistics even when not training, so the test data leak into the "
    "model. Leave them alone there.",
)
def bn_updates_in_eval(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean.clone(), running_var.clone()
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
    running_mean.lerp_(rows.mean(0).detach(), momentum)
    running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "mode-follows-autograd",
    "Under `torch.no_grad()` you switch to the running statistics. That block only stops autograd "
    "from recording; `training` alone sets the mode.",
)
def bn_mode_follows_autograd(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training and torch.is_grad_enabled():
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "update-follows-autograd",
    "Under `torch.no_grad()` you skip the update of the running statistics. Make it whenever "
    "`training` is true, whether or not autograd is recording.",
)
def bn_update_follows_autograd(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
    if training and torch.is_grad_enabled():
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    return (gamma * (z - mean) / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm",
    "overwrites-x",
    "You normalise inside the caller's x, which the layer before still needs for its gradient. "
    "Operators such as -= write in place; make a new tensor.",
)
def bn_overwrites_x(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    z = x.movedim(1, -1)
    rows = z.flatten(0, -2)
    mean, var = running_mean, running_var
    if training:
        mean, var = rows.mean(0), rows.var(0, correction=0)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(rows.var(0).detach(), momentum)
    z -= mean
    return (gamma * z / (var + eps).sqrt() + beta).movedim(-1, 1)


@mistake(
    "batch_norm_backward",
    "statistics-as-constants",
    "Your grad_x follows the direct path only. Each x also moves the batch's mean and variance, "
    "and through them every other output.",
    ruins=("train_with_your_backward",),
)
def backward_statistics_as_constants(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out
    return gamma / std * inner, (grad_out * x_hat).sum(0), grad_out.sum(0)


@mistake(
    "batch_norm_backward",
    "no-variance-path",
    "Your grad_x has the direct path and the one through the mean. The path through the variance "
    "is missing.",
)
def backward_no_variance_path(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - grad_out.mean(0)
    return gamma / std * inner, (grad_out * x_hat).sum(0), grad_out.sum(0)


@mistake(
    "batch_norm_backward",
    "no-mean-path",
    "Your grad_x has the direct path and the one through the variance. The path through the mean "
    "is missing.",
)
def backward_no_mean_path(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - x_hat * (grad_out * x_hat).mean(0)
    return gamma / std * inner, (grad_out * x_hat).sum(0), grad_out.sum(0)


@mistake(
    "batch_norm_backward",
    "sums-for-means",
    "In grad_x, the paths through the mean and the variance are N times too strong. One sample "
    "has a share 1/N in each statistic.",
    ruins=("train_with_your_backward",),
)
def backward_sums_for_means(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - grad_out.sum(0) - x_hat * (grad_out * x_hat).sum(0)
    return gamma / std * inner, (grad_out * x_hat).sum(0), grad_out.sum(0)


@mistake(
    "batch_norm_backward",
    "forgets-gamma",
    "Your grad_x lacks the factor gamma. The gradient passes through the scaling before it "
    "reaches the normalised values.",
)
def backward_forgets_gamma(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - grad_out.mean(0) - x_hat * (grad_out * x_hat).mean(0)
    return inner / std, (grad_out * x_hat).sum(0), grad_out.sum(0)


@mistake(
    "batch_norm_backward",
    "forgets-std",
    "Your grad_x is the standard deviation times the true one. The forward pass divided by it, "
    "and so must the backward pass.",
)
def backward_forgets_std(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - grad_out.mean(0) - x_hat * (grad_out * x_hat).mean(0)
    return gamma * inner, (grad_out * x_hat).sum(0), grad_out.sum(0)


@mistake(
    "batch_norm_backward",
    "gamma-gradient-from-x",
    "Your grad_gamma is built from x. What gamma multiplies is the normalised x.",
)
def backward_gamma_gradient_from_x(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - grad_out.mean(0) - x_hat * (grad_out * x_hat).mean(0)
    return gamma / std * inner, (grad_out * x).sum(0), grad_out.sum(0)


@mistake(
    "batch_norm_backward",
    "averages-parameter-gradients",
    "You average grad_gamma and grad_beta over the batch. Every sample uses them, so the shares "
    "add up; any 1/N of the loss is in grad_out already.",
)
def backward_averages_parameter_gradients(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - grad_out.mean(0) - x_hat * (grad_out * x_hat).mean(0)
    return gamma / std * inner, (grad_out * x_hat).mean(0), grad_out.mean(0)


@mistake(
    "batch_norm_backward",
    "gradients-swapped",
    "Your gradients for gamma and beta are right, but each is in the other's place.",
)
def backward_gradients_swapped(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - grad_out.mean(0) - x_hat * (grad_out * x_hat).mean(0)
    return gamma / std * inner, grad_out.sum(0), (grad_out * x_hat).sum(0)


@mistake(
    "batch_norm_backward",
    "keeps-batch-axis",
    "Your grad_gamma and grad_beta have shape (1, C). A gradient has the shape of its parameter, "
    "(C,).",
)
def backward_keeps_batch_axis(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - grad_out.mean(0) - x_hat * (grad_out * x_hat).mean(0)
    return (
        gamma / std * inner,
        (grad_out * x_hat).sum(0, keepdim=True),
        grad_out.sum(0, keepdim=True),
    )


@mistake(
    "batch_norm_backward",
    "unbiased-variance",
    "You normalise with the variance that divides by n − 1, which is the default of torch's `var` "
    "and `std`. The forward pass divided by N.",
)
def backward_unbiased_variance(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - grad_out.mean(0) - x_hat * (grad_out * x_hat).mean(0)
    return gamma / std * inner, (grad_out * x_hat).sum(0), grad_out.sum(0)


@mistake(
    "batch_norm_backward",
    "eps-outside-root",
    "You add `eps` to the standard deviation. The forward pass had it under the root.",
)
def backward_eps_outside_root(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = x.std(0, correction=0) + eps
    x_hat = (x - x.mean(0)) / std
    inner = grad_out - grad_out.mean(0) - x_hat * (grad_out * x_hat).mean(0)
    return gamma / std * inner, (grad_out * x_hat).sum(0), grad_out.sum(0)


@mistake(
    "batch_norm_backward",
    "overwrites-grad-out",
    "You work inside grad_out, which autograd may pass to another branch too. Operators such as "
    "-= and *= write in place; make a new tensor.",
)
def backward_overwrites_grad_out(
    grad_out: Tensor, x: Tensor, gamma: Tensor, eps: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    std = (x.var(0, correction=0) + eps).sqrt()
    x_hat = (x - x.mean(0)) / std
    grad_gamma, grad_beta = (grad_out * x_hat).sum(0), grad_out.sum(0)
    grad_out -= (grad_beta + x_hat * grad_gamma) / len(x)
    return gamma / std * grad_out, grad_gamma, grad_beta


@mistake(
    "layer_norm",
    "across-the-batch",
    "You take the statistics down the first axis, as batch norm does. Layer norm takes them along "
    "the last, within each sample.",
)
def ln_across_the_batch(x: Tensor, gamma: Tensor, beta: Tensor, eps: float = 1e-5) -> Tensor:
    var, mean = torch.var_mean(x, dim=0, correction=0, keepdim=True)
    return gamma * (x - mean) / (var + eps).sqrt() + beta


@mistake(
    "layer_norm",
    "second-axis",
    "You take the statistics along axis 1, which is the last only when x has two axes.",
)
def ln_second_axis(x: Tensor, gamma: Tensor, beta: Tensor, eps: float = 1e-5) -> Tensor:
    var, mean = torch.var_mean(x, dim=1, correction=0, keepdim=True)
    return gamma * (x - mean) / (var + eps).sqrt() + beta


@mistake(
    "layer_norm",
    "one-mean-for-all",
    "You use one mean and one variance for the whole tensor. Each row has its own.",
)
def ln_one_mean_for_all(x: Tensor, gamma: Tensor, beta: Tensor, eps: float = 1e-5) -> Tensor:
    var, mean = torch.var_mean(x, correction=0, keepdim=True)
    return gamma * (x - mean) / (var + eps).sqrt() + beta


@mistake(
    "layer_norm",
    "unbiased-variance",
    "You normalise with the variance that divides by n − 1, which is the default of torch's `var` "
    "and `std`. Divide by D.",
)
def ln_unbiased_variance(x: Tensor, gamma: Tensor, beta: Tensor, eps: float = 1e-5) -> Tensor:
    var, mean = torch.var_mean(x, dim=-1, keepdim=True)
    return gamma * (x - mean) / (var + eps).sqrt() + beta


@mistake(
    "layer_norm",
    "divides-by-variance",
    "You divide by the variance. To get a spread of 1, divide by its square root.",
)
def ln_divides_by_variance(x: Tensor, gamma: Tensor, beta: Tensor, eps: float = 1e-5) -> Tensor:
    var, mean = torch.var_mean(x, dim=-1, correction=0, keepdim=True)
    return gamma * (x - mean) / (var + eps) + beta


@mistake(
    "layer_norm",
    "eps-outside-root",
    "You add `eps` to the standard deviation. It belongs under the root, with the variance.",
)
def ln_eps_outside_root(x: Tensor, gamma: Tensor, beta: Tensor, eps: float = 1e-5) -> Tensor:
    var, mean = torch.var_mean(x, dim=-1, correction=0, keepdim=True)
    return gamma * (x - mean) / (var.sqrt() + eps) + beta


@mistake(
    "layer_norm",
    "drops-the-axis",
    "Your statistics have lost the last axis, so they line up with the columns and not with their "
    "rows. Keep that axis, with length 1.",
)
def ln_drops_the_axis(x: Tensor, gamma: Tensor, beta: Tensor, eps: float = 1e-5) -> Tensor:
    var, mean = torch.var_mean(x, dim=-1, correction=0)
    return gamma * (x - mean) / (var + eps).sqrt() + beta


@mistake(
    "random_flip",
    "one-flip-for-the-batch",
    "You toss one coin for the whole batch. Each image needs its own.",
)
def flip_one_flip_for_the_batch(images: Tensor, p: float = 0.5) -> Tensor:
    return images.flip(3) if torch.rand(()) < p else images


@mistake(
    "random_flip",
    "upside-down",
    "You reverse the rows, which turns an image upside down. In (N, C, H, W), left to right is "
    "the last axis.",
    ruins=("augmentation_teaches_invariance",),
)
def flip_upside_down(images: Tensor, p: float = 0.5) -> Tensor:
    chosen = torch.rand(len(images), 1, 1, 1, device=images.device) < p
    return torch.where(chosen, images.flip(2), images)


@mistake(
    "random_flip",
    "reverses-channels",
    "You reverse the channels: axis 1, which is also what `fliplr` reverses. In (N, C, H, W), "
    "left to right is the last axis.",
)
def flip_reverses_channels(images: Tensor, p: float = 0.5) -> Tensor:
    chosen = torch.rand(len(images), 1, 1, 1, device=images.device) < p
    return torch.where(chosen, images.flip(1), images)


@mistake(
    "random_flip",
    "p-as-keep-rate",
    "You flip with probability 1 − p. Here p is the chance of flipping.",
)
def flip_p_as_keep_rate(images: Tensor, p: float = 0.5) -> Tensor:
    chosen = torch.rand(len(images), 1, 1, 1, device=images.device) >= p
    return torch.where(chosen, images.flip(3), images)


@mistake(
    "random_flip",
    "ignores-p",
    "You flip half of the images, whatever p is.",
)
def flip_ignores_p(images: Tensor, p: float = 0.5) -> Tensor:
    chosen = torch.rand(len(images), 1, 1, 1, device=images.device) < 0.5
    return torch.where(chosen, images.flip(3), images)


@mistake(
    "random_flip",
    "normal-draw",
    "You compare p with a normal draw, which is negative half of the time. `randn` is normal; "
    "`rand` is uniform on [0, 1).",
)
def flip_normal_draw(images: Tensor, p: float = 0.5) -> Tensor:
    chosen = torch.randn(len(images), 1, 1, 1, device=images.device) < p
    return torch.where(chosen, images.flip(3), images)


@mistake(
    "random_flip",
    "each-channel-alone",
    "The parts of one image are flipped separately. Draw one number for each image, and let all "
    "its channels and pixels share it.",
)
def flip_each_channel_alone(images: Tensor, p: float = 0.5) -> Tensor:
    chosen = torch.rand(*images.shape[:2], 1, 1, device=images.device) < p
    return torch.where(chosen, images.flip(3), images)


@mistake(
    "random_flip",
    "fixed-count",
    "You flip a fixed number of images, about p × N. Each image tosses its own coin, so the number "
    "varies from call to call, and a lone image is flipped only sometimes.",
)
def flip_fixed_count(images: Tensor, p: float = 0.5) -> Tensor:
    chosen = torch.randperm(len(images), device=images.device) < round(p * len(images))
    return torch.where(chosen.view(-1, 1, 1, 1), images.flip(3), images)


@mistake(
    "random_flip",
    "flips-in-place",
    "You write the mirrored images into the caller's batch, which would change the data set"
    " permanently. Work on a copy.",
)
def flip_flips_in_place(images: Tensor, p: float = 0.5) -> Tensor:
    chosen = torch.rand(len(images), device=images.device) < p
    images[chosen] = images[chosen].flip(3)
    return images


@mistake(
    "random_crop",
    "one-window-for-the-batch",
    "All the images of a batch get the same window. Each image draws its own.",
)
def crop_one_window_for_the_batch(images: Tensor, padding: int) -> Tensor:
    height, width = images.shape[2:]
    i, j = torch.randint(2 * padding + 1, (2,)).tolist()
    return F.pad(images, [padding] * 4)[:, :, i : i + height, j : j + width]


@mistake(
    "random_crop",
    "misses-last-window",
    _LAST_WINDOW,
)
def crop_misses_last_window(images: Tensor, padding: int) -> Tensor:
    count, _, height, width = images.shape
    padded = F.pad(images, [padding] * 4)
    corners = torch.randint(2 * padding, (count, 2)).tolist()
    pairs = zip(padded, corners, strict=True)
    return torch.stack([image[:, i : i + height, j : j + width] for image, (i, j) in pairs])


@mistake(
    "random_crop",
    "misses-last-window",
    _LAST_WINDOW,
)
def crop_misses_last_window_with_a_guard(images: Tensor, padding: int) -> Tensor:
    count, _, height, width = images.shape
    padded = F.pad(images, [padding] * 4)
    corners = torch.randint(max(2 * padding, 1), (count, 2)).tolist()
    pairs = zip(padded, corners, strict=True)
    return torch.stack([image[:, i : i + height, j : j + width] for image, (i, j) in pairs])


@mistake(
    "random_crop",
    "shifts-one-way",
    "Your window only moves up and left of the middle. The padded image is larger by `padding` on "
    "both sides.",
    ruins=("augmentation_teaches_invariance",),
)
def crop_shifts_one_way(images: Tensor, padding: int) -> Tensor:
    count, _, height, width = images.shape
    padded = F.pad(images, [padding] * 4)
    corners = torch.randint(padding + 1, (count, 2)).tolist()
    pairs = zip(padded, corners, strict=True)
    return torch.stack([image[:, i : i + height, j : j + width] for image, (i, j) in pairs])


@mistake(
    "random_crop",
    "same-offset-twice",
    "You use one number for both the row and the column, so the images move along a diagonal "
    "only. Draw two.",
)
def crop_same_offset_twice(images: Tensor, padding: int) -> Tensor:
    count, _, height, width = images.shape
    padded = F.pad(images, [padding] * 4)
    corners = torch.randint(2 * padding + 1, (count, 1)).expand(count, 2).tolist()
    pairs = zip(padded, corners, strict=True)
    return torch.stack([image[:, i : i + height, j : j + width] for image, (i, j) in pairs])


@mistake(
    "random_crop",
    "fills-with-pixels",
    "The strip that moves into view is not zero. Rolling an image wraps its far side around, and "
    "other kinds of padding copy pixels.",
)
def crop_fills_with_pixels(images: Tensor, padding: int) -> Tensor:
    count, _, height, width = images.shape
    padded = F.pad(images, [padding] * 4, mode="circular")
    corners = torch.randint(2 * padding + 1, (count, 2)).tolist()
    pairs = zip(padded, corners, strict=True)
    return torch.stack([image[:, i : i + height, j : j + width] for image, (i, j) in pairs])


@mistake(
    "random_crop",
    "rounds-a-uniform-draw",
    "Your offsets cover the right range, but unevenly. Rounding a continuous draw, for example,"
    " gives each end half its share. Draw whole numbers.",
)
def crop_rounds_a_uniform_draw(images: Tensor, padding: int) -> Tensor:
    count, _, height, width = images.shape
    padded = F.pad(images, [padding] * 4)
    corners = (torch.rand(count, 2) * 2 * padding).round().long().tolist()
    pairs = zip(padded, corners, strict=True)
    return torch.stack([image[:, i : i + height, j : j + width] for image, (i, j) in pairs])


@mistake(
    "random_rotate",
    "one-angle-for-the-batch",
    "All the images of a batch turn by the same angle. Each image draws its own.",
)
def rotate_one_angle_for_the_batch(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(1).uniform_(-1, 1).expand(count) * math.radians(max_degrees)
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, -sin * height / width, zero, sin * width / height, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=False)


@mistake(
    "random_rotate",
    "degrees-as-radians",
    "Your angles go all round the circle. `sin` and `cos` take radians, and max_degrees is in "
    "degrees.",
)
def rotate_degrees_as_radians(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count).uniform_(-1, 1) * max_degrees
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, -sin * height / width, zero, sin * width / height, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=False)


@mistake(
    "random_rotate",
    "converts-twice",
    "Your angles are about 57 times too small, as if degrees were turned into radians twice. "
    "Convert once.",
)
def rotate_converts_twice(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count).uniform_(-1, 1) * math.radians(max_degrees) * math.pi / 180
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, -sin * height / width, zero, sin * width / height, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=False)


@mistake(
    "random_rotate",
    "turns-one-way",
    "Your angles all have the same sign. They should run from -max_degrees to max_degrees, and "
    "`rand` gives 0 to 1.",
)
def rotate_turns_one_way(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count).uniform_(0, 1) * math.radians(max_degrees)
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, -sin * height / width, zero, sin * width / height, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=False)


@mistake(
    "random_rotate",
    "half-the-range",
    "Your angles reach only half of max_degrees. The range from -max_degrees to max_degrees is "
    "twice max_degrees wide.",
)
def rotate_half_the_range(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count).uniform_(-0.5, 0.5) * math.radians(max_degrees)
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, -sin * height / width, zero, sin * width / height, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=False)


@mistake(
    "random_rotate",
    "empty-range",
    "`torch.distributions.Uniform` refuses a range of width zero, which max_degrees = 0 asks "
    "for. Draw from a fixed range, and scale the result.",
)
def rotate_empty_range(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    uniform = torch.distributions.Uniform(-max_degrees, max_degrees)
    angles = uniform.sample((count,)).to(images).deg2rad()
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, -sin * height / width, zero, sin * width / height, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=False)


@mistake(
    "random_rotate",
    "distorts-oblong-images",
    "An image that is not square comes out distorted. A sampling grid runs from −1 to 1 along "
    "both sides, so a unit across is not as long as a unit down. Rotate in pixels, or allow for "
    "the ratio of the sides.",
)
def rotate_distorts_oblong_images(images: Tensor, max_degrees: float) -> Tensor:
    angles = images.new_empty(len(images)).uniform_(-1, 1) * math.radians(max_degrees)
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, -sin, zero, sin, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=False)


@mistake(
    "random_rotate",
    "sines-of-one-sign",
    "Even a square image comes out distorted, so your formula is not a rotation. Look at the signs "
    "first: the two sines have opposite signs, and the two cosines the same.",
)
def rotate_sines_of_one_sign(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count).uniform_(-1, 1) * math.radians(max_degrees)
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, sin * height / width, zero, sin * width / height, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=False)


@mistake(
    "random_rotate",
    "mirrors-as-it-turns",
    "Even a square image comes out misshapen, and an angle of 0 changes it too. At 0 your matrix "
    "must be the identity: both cosines lie on its diagonal, with a plus sign.",
)
def rotate_mirrors_as_it_turns(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count).uniform_(-1, 1) * math.radians(max_degrees)
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, sin * height / width, zero, sin * width / height, -cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=False)


@mistake(
    "random_rotate",
    "whole-degrees",
    "Your angles are whole numbers of degrees, so a small max_degrees turns nothing. Draw a real "
    "number, with `uniform` or `rand`, and round neither it nor its limits.",
)
def rotate_whole_degrees(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    limit = int(max_degrees)
    angles = torch.randint(-limit, limit + 1, (count,)).to(images).deg2rad()
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, -sin * height / width, zero, sin * width / height, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=False)


@mistake(
    "random_rotate",
    "fills-with-pixels",
    "The corners that turn into view are not zero. Clamping an index, a negative index and border "
    "padding all copy pixels of the image.",
)
def rotate_fills_with_pixels(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count).uniform_(-1, 1) * math.radians(max_degrees)
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, -sin * height / width, zero, sin * width / height, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, padding_mode="border", align_corners=False)


@mistake(
    "random_rotate",
    "mixed-grid-conventions",
    "With no rotation at all, your images still come out slightly zoomed. The grid and the "
    "sampler must agree on whether ±1 is the centre of the last pixel or its outer edge: see "
    "`align_corners`.",
)
def rotate_mixed_grid_conventions(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count).uniform_(-1, 1) * math.radians(max_degrees)
    cos, sin, zero = angles.cos(), angles.sin(), 0 * angles
    entries = [cos, -sin * height / width, zero, sin * width / height, cos, zero]
    grid = F.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(images.shape), False)
    return F.grid_sample(images, grid, align_corners=True)


@mistake(
    "random_rotate",
    "half-a-pixel-off",
    "Your centre is off by a fraction of a pixel. Pixels are numbered from 0, so the middle is at "
    "(W − 1)/2 and not W/2; and the nearest pixel is found by rounding, not by cutting off the "
    "fraction.",
)
def rotate_half_a_pixel_off(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count, 1, 1).uniform_(-1, 1) * math.radians(max_degrees)
    mid_y, mid_x = height / 2, width / 2
    y = torch.arange(height).to(images)[:, None] - mid_y
    x = torch.arange(width).to(images) - mid_x
    columns = (angles.cos() * x - angles.sin() * y + mid_x).round().long()
    rows = (angles.sin() * x + angles.cos() * y + mid_y).round().long()
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    places = (rows * width + columns).where(inside, 0).view(count, 1, -1)
    return images.flatten(2).take_along_dim(places, 2).view_as(images) * inside[:, None]


@mistake(
    "random_rotate",
    "far-from-the-centre",
    "The middle of your images moves by several pixels. Measure positions from the centre before "
    "you turn them, add the centre back afterwards, and keep rows and columns apart.",
)
def rotate_far_from_the_centre(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count, 1, 1).uniform_(-1, 1) * math.radians(max_degrees)
    y = torch.arange(height).to(images)[:, None]
    x = torch.arange(width).to(images)
    columns = (angles.cos() * x - angles.sin() * y).round().long()
    rows = (angles.sin() * x + angles.cos() * y).round().long()
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    places = (rows * width + columns).where(inside, 0).view(count, 1, -1)
    return images.flatten(2).take_along_dim(places, 2).view_as(images) * inside[:, None]


@mistake(
    "random_rotate",
    "leaves-holes",
    "Your results have holes. If each input pixel is sent to its new place, rounding leaves some"
    " places unvisited. Go the other way: for each output pixel, find where it comes from.",
)
def rotate_leaves_holes(images: Tensor, max_degrees: float) -> Tensor:
    count, _, height, width = images.shape
    angles = images.new_empty(count, 1, 1).uniform_(-1, 1) * math.radians(max_degrees)
    mid_y, mid_x = (height - 1) / 2, (width - 1) / 2
    y = torch.arange(height).to(images)[:, None] - mid_y
    x = torch.arange(width).to(images) - mid_x
    columns = (angles.cos() * x - angles.sin() * y + mid_x).round().long()
    rows = (angles.sin() * x + angles.cos() * y + mid_y).round().long()
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    result = torch.zeros_like(images)
    n, i, j = inside.nonzero(as_tuple=True)
    result[n, :, rows[inside], columns[inside]] = images[n, :, i, j]
    return result


@mistake(
    "color_jitter",
    "one-factor-for-the-batch",
    "All the images of a batch get the same factors. Each image draws its own.",
)
def jitter_one_factor_for_the_batch(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(3).uniform_(-1, 1)
    x = images * (1 + brightness * b)
    mean = (x * weights).sum(1, keepdim=True).mean((2, 3), keepdim=True)
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "adds-brightness",
    "You add an amount to every value. Brightness multiplies them, so that black stays black.",
)
def jitter_adds_brightness(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(3, len(images), 1, 1, 1).uniform_(-1, 1)
    x = images + brightness * b
    mean = (x * weights).sum(1, keepdim=True).mean((2, 3), keepdim=True)
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "contrast-about-a-half",
    "Your contrast step stretches the values about 0.5. Its base is the image's own mean grey.",
)
def jitter_contrast_about_a_half(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(3, len(images), 1, 1, 1).uniform_(-1, 1)
    x = images * (1 + brightness * b)
    mean = 0.5
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "contrast-about-batch-mean",
    "Your contrast step uses the mean grey of the whole batch. Each image has its own.",
)
def jitter_contrast_about_batch_mean(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(3, len(images), 1, 1, 1).uniform_(-1, 1)
    x = images * (1 + brightness * b)
    mean = (x * weights).sum(1, keepdim=True).mean()
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "contrast-per-channel",
    "Your contrast step gives each channel its own mean. The base is one number for the image: "
    "the mean of its grey.",
)
def jitter_contrast_per_channel(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(3, len(images), 1, 1, 1).uniform_(-1, 1)
    x = images * (1 + brightness * b)
    mean = x.mean((2, 3), keepdim=True)
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "contrast-about-plain-mean",
    "Your contrast step uses the plain mean of R, G and B. The base is the mean of the grey, in "
    "which green counts most.",
)
def jitter_contrast_about_plain_mean(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(3, len(images), 1, 1, 1).uniform_(-1, 1)
    x = images * (1 + brightness * b)
    mean = x.mean((1, 2, 3), keepdim=True)
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "equal-grey-weights",
    "Your grey is the plain mean of R, G and B. The eye is most sensitive to green: use the "
    "weights in the docstring.",
)
def jitter_equal_grey_weights(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([1 / 3, 1 / 3, 1 / 3]).view(3, 1, 1)
    b, c, s = images.new_empty(3, len(images), 1, 1, 1).uniform_(-1, 1)
    x = images * (1 + brightness * b)
    mean = (x * weights).sum(1, keepdim=True).mean((2, 3), keepdim=True)
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "stale-base",
    "Each step is right alone, but together they overshoot. Take each step's base from the result "
    "of the step before, not from the original images.",
)
def jitter_stale_base(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(3, len(images), 1, 1, 1).uniform_(-1, 1)
    x = images * (1 + brightness * b)
    mean = (images * weights).sum(1, keepdim=True).mean((2, 3), keepdim=True)
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "one-draw-for-all-steps",
    "One random number sets all three factors, so a bright image is always a vivid one. Draw "
    "three.",
)
def jitter_one_draw_for_all_steps(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(len(images), 1, 1, 1).uniform_(-1, 1).expand(3, -1, 1, 1, 1)
    x = images * (1 + brightness * b)
    mean = (x * weights).sum(1, keepdim=True).mean((2, 3), keepdim=True)
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "factors-above-one",
    "Your factors lie between 1 and 1 + a. They should reach as far below 1 as above it.",
)
def jitter_factors_above_one(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(3, len(images), 1, 1, 1).uniform_(0, 1)
    x = images * (1 + brightness * b)
    mean = (x * weights).sum(1, keepdim=True).mean((2, 3), keepdim=True)
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "empty-range",
    "`torch.distributions.Uniform` refuses a range of width zero, which a strength of 0 asks "
    "for. Draw from a fixed range, and scale the result.",
)
def jitter_empty_range(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = (
        torch.distributions.Uniform(1 - a, 1 + a).sample((len(images), 1, 1, 1)).to(images)
        for a in (brightness, contrast, saturation)
    )
    x = images * b
    mean = (x * weights).sum(1, keepdim=True).mean((2, 3), keepdim=True)
    x = mean + c * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + s * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "half-the-range",
    "Your factors reach only a/2 from 1. The range from 1 − a to 1 + a is 2a wide.",
)
def jitter_half_the_range(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(3, len(images), 1, 1, 1).uniform_(-0.5, 0.5)
    x = images * (1 + brightness * b)
    mean = (x * weights).sum(1, keepdim=True).mean((2, 3), keepdim=True)
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return (grey + (1 + saturation * s) * (x - grey)).clamp(0, 1)


@mistake(
    "color_jitter",
    "no-clamp",
    "Your steps are right until a value goes below 0 or above 1. Cut such values off at the"
    " limit, and leave the others as they are.",
)
def jitter_no_clamp(
    images: Tensor, brightness: float, contrast: float, saturation: float
) -> Tensor:
    weights = images.new_tensor([0.299, 0.587, 0.114]).view(3, 1, 1)
    b, c, s = images.new_empty(3, len(images), 1, 1, 1).uniform_(-1, 1)
    x = images * (1 + brightness * b)
    mean = (x * weights).sum(1, keepdim=True).mean((2, 3), keepdim=True)
    x = mean + (1 + contrast * c) * (x - mean)
    grey = (x * weights).sum(1, keepdim=True)
    return grey + (1 + saturation * s) * (x - grey)


@mistake(
    "mixup",
    "targets-unmixed",
    "You blend the images and keep the old targets. An image that is 40% shoe needs a target that "
    "is 40% shoe.",
)
def mixup_targets_unmixed(images: Tensor, targets: Tensor, alpha: float) -> tuple[Tensor, Tensor]:
    lam = torch.distributions.Beta(alpha, alpha).sample().item()
    order = torch.randperm(len(images), device=images.device)
    return images.lerp(images[order], lam), targets


@mistake(
    "mixup",
    "targets-mixed-differently",
    "Your targets are not mixed as their images are. Draw the partners and lam once, and use them "
    "the same way round for both.",
)
def mixup_targets_mixed_differently(
    images: Tensor, targets: Tensor, alpha: float
) -> tuple[Tensor, Tensor]:
    lam = torch.distributions.Beta(alpha, alpha).sample().item()
    order = torch.randperm(len(images), device=images.device)
    return images.lerp(images[order], lam), targets.lerp(
        targets[torch.randperm(len(images), device=images.device)], lam
    )


@mistake(
    "mixup",
    "clamps-the-blend",
    "You force the pixels into a fixed range. These images may hold any floats, as standardised "
    "ones do, and a blend already lies between its two sources. Return it as it is.",
)
def mixup_clamps_the_blend(images: Tensor, targets: Tensor, alpha: float) -> tuple[Tensor, Tensor]:
    lam = torch.distributions.Beta(alpha, alpha).sample().item()
    order = torch.randperm(len(images), device=images.device)
    return images.lerp(images[order], lam).clamp(0, 1), targets.lerp(targets[order], lam)


@mistake(
    "mixup",
    "uniform-lam",
    "Your lam is uniform on [0, 1] whatever alpha is. That is Beta(alpha, alpha) only for alpha = "
    "1.",
)
def mixup_uniform_lam(images: Tensor, targets: Tensor, alpha: float) -> tuple[Tensor, Tensor]:
    lam = torch.rand(()).item()
    order = torch.randperm(len(images), device=images.device)
    return images.lerp(images[order], lam), targets.lerp(targets[order], lam)


@mistake(
    "mixup",
    "alpha-as-lam",
    "You use alpha itself as the weight. It sets the distribution from which a new weight is "
    "drawn at each call.",
)
def mixup_alpha_as_lam(images: Tensor, targets: Tensor, alpha: float) -> tuple[Tensor, Tensor]:
    lam = alpha
    order = torch.randperm(len(images), device=images.device)
    return images.lerp(images[order], lam), targets.lerp(targets[order], lam)


@mistake(
    "mixup",
    "lam-on-the-wrong-axis",
    "You have one lam for each sample, but a tensor of shape (N,) lines up with the last axis. "
    "Give it the axes of the images, and then those of the targets.",
)
def mixup_lam_on_the_wrong_axis(
    images: Tensor, targets: Tensor, alpha: float
) -> tuple[Tensor, Tensor]:
    lam = torch.distributions.Beta(alpha, alpha).sample((len(images),)).to(images)
    order = torch.randperm(len(images), device=images.device)
    return lam * images + (1 - lam) * images[order], lam * targets + (1 - lam) * targets[order]
