"""Known mistakes in 03_initialization."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from solutions.catalogue import mistake

IGNORES_N = "You work out a fan from `shape`. The caller has already chosen one: use `n`."


@mistake(
    "distinct_units",
    "counts-values",
    "You count different numbers, wherever they stand. A unit is a whole row.",
)
def units_counts_values(weight: Tensor) -> int:
    return len(torch.unique(weight))


@mistake(
    "distinct_units",
    "counts-columns",
    "You count different columns. A column belongs to one input; a unit's weights are a row.",
)
def units_counts_columns(weight: Tensor) -> int:
    return torch.unique(weight, dim=1).shape[1]


@mistake(
    "distinct_units",
    "counts-all-rows",
    "You get the number of rows, repeats included. If you use a set: it tells tensors apart by "
    "identity, not by their values.",
)
def units_counts_all_rows(weight: Tensor) -> int:
    return len({tuple(row) for row in weight})


@mistake(
    "distinct_units",
    "neighbours-only",
    "You compare each row with its neighbour only. Equal rows can lie anywhere.",
)
def units_neighbours_only(weight: Tensor) -> int:
    return 1 + int((weight[1:] != weight[:-1]).any(dim=1).sum())


@mistake(
    "distinct_units",
    "compares-sums",
    "You seem to compare the rows' sums. Different rows can have the same sum.",
)
def units_compares_sums(weight: Tensor) -> int:
    return len(torch.unique(weight.sum(dim=1)))


@mistake(
    "distinct_units",
    "drops-repeated-rows",
    "You count only the rows that occur once. A row that repeats still counts, once.",
)
def units_drops_repeated_rows(weight: Tensor) -> int:
    return int((torch.unique(weight, dim=0, return_counts=True)[1] == 1).sum())


@mistake(
    "distinct_units",
    "rounds-first",
    "You merge rows that are only close, as rounding or `allclose` does. Here equal means "
    "exactly equal.",
)
def units_rounds_first(weight: Tensor) -> int:
    return len(torch.unique(weight.round(decimals=4), dim=0))


@mistake(
    "gaussian_init",
    "uniform-for-normal",
    "Your weights are uniform and all positive. `torch.rand` draws from [0, 1); `torch.randn`"
    " draws normal values.",
)
def gaussian_uniform_for_normal(shape: tuple[int, ...], std: float) -> Tensor:
    return std * torch.rand(shape)


@mistake(
    "gaussian_init",
    "flat-not-bell",
    "The std is right, but your weights are uniform. This function draws from the bell curve.",
)
def gaussian_flat_not_bell(shape: tuple[int, ...], std: float) -> Tensor:
    return math.sqrt(3) * std * (2 * torch.rand(shape) - 1)


@mistake(
    "gaussian_init",
    "std-as-bound",
    "Your weights are uniform between -std and std. A std is not a bound: about a third of normal"
    " values lie beyond it.",
)
def gaussian_std_as_bound(shape: tuple[int, ...], std: float) -> Tensor:
    return torch.empty(shape).uniform_(-std, std)


@mistake(
    "gaussian_init",
    "scales-by-variance",
    "Your weights have std `std`². Multiplying by a number multiplies the std by that number, "
    "and the variance by its square.",
)
def gaussian_scales_by_variance(shape: tuple[int, ...], std: float) -> Tensor:
    return std**2 * torch.randn(shape)


@mistake(
    "gaussian_init",
    "scales-by-root",
    "Your weights have variance `std`. The argument is already a standard deviation.",
)
def gaussian_scales_by_root(shape: tuple[int, ...], std: float) -> Tensor:
    return math.sqrt(std) * torch.randn(shape)


@mistake(
    "gaussian_init",
    "ignores-std",
    "Your weights have std 1, whatever `std` is.",
)
def gaussian_ignores_std(shape: tuple[int, ...], std: float) -> Tensor:
    return torch.randn(shape)


@mistake(
    "gaussian_init",
    "fixed-std",
    "Your weights have std 0.01, whatever `std` is.",
)
def gaussian_fixed_std(shape: tuple[int, ...], std: float) -> Tensor:
    return 0.01 * torch.randn(shape)


@mistake(
    "gaussian_init",
    "seeds-itself",
    "Every call gives the same weights, so layers of one shape would be copies of each other. "
    "Seed once, outside the function.",
)
def gaussian_seeds_itself(shape: tuple[int, ...], std: float) -> Tensor:
    torch.manual_seed(0)
    return std * torch.randn(shape)


@mistake(
    "gaussian_init",
    "other-generator",
    "You draw from a generator that `torch.manual_seed` does not control, such as NumPy's, so a "
    "run could not be repeated.",
)
def gaussian_other_generator(shape: tuple[int, ...], std: float) -> Tensor:
    return torch.from_numpy(np.random.normal(0, std, shape)).float()


@mistake(
    "predict_mean_square",
    "std-for-variance",
    "You multiply by the weights' std. The formula has their variance.",
)
def prediction_std_for_variance(
    widths: list[int], weight_stds: list[float], relu: bool
) -> list[float]:
    q, result = 1.0, []
    for n, std in zip(widths[:-1], weight_stds, strict=True):
        q *= n * std * (0.5 if relu else 1)
        result.append(q)
    return result


@mistake(
    "predict_mean_square",
    "uses-fan-out",
    "You use each layer's output width as n. A unit sums over the layer's inputs.",
)
def prediction_uses_fan_out(widths: list[int], weight_stds: list[float], relu: bool) -> list[float]:
    q, result = 1.0, []
    for n, std in zip(widths[1:], weight_stds, strict=True):
        q *= n * std**2 * (0.5 if relu else 1)
        result.append(q)
    return result


@mistake(
    "predict_mean_square",
    "forgets-fan-in",
    "The width is missing. A unit adds up n terms, and their variances add.",
)
def prediction_forgets_fan_in(
    widths: list[int], weight_stds: list[float], relu: bool
) -> list[float]:
    q, result = 1.0, []
    for std in weight_stds:
        q *= std**2 * (0.5 if relu else 1)
        result.append(q)
    return result


@mistake(
    "predict_mean_square",
    "input-variance-twice",
    "Your result does not depend on the weights, as if each term had variance Var(x)·Var(x). A "
    "term is a weight times an input: Var(w)·E[x²].",
)
def prediction_input_variance_twice(
    widths: list[int], weight_stds: list[float], relu: bool
) -> list[float]:
    q, result = 1.0, []
    for n in widths[:-1]:
        q = n * q * q * (0.5 if relu else 1)
        result.append(q)
    return result


@mistake(
    "predict_mean_square",
    "ignores-relu",
    "`relu` makes no difference to your result. A ReLU removes half of the mean square.",
)
def prediction_ignores_relu(widths: list[int], weight_stds: list[float], relu: bool) -> list[float]:
    q, result = 1.0, []
    for n, std in zip(widths[:-1], weight_stds, strict=True):
        q *= n * std**2
        result.append(q)
    return result


@mistake(
    "predict_mean_square",
    "always-halves",
    "You halve the mean square even when `relu` is False.",
)
def prediction_always_halves(
    widths: list[int], weight_stds: list[float], relu: bool
) -> list[float]:
    q, result = 1.0, []
    for n, std in zip(widths[:-1], weight_stds, strict=True):
        q *= n * std**2 / 2
        result.append(q)
    return result


@mistake(
    "predict_mean_square",
    "before-the-relu",
    "Your values are those before each ReLU, so they are twice as large as they should be. Take"
    " them after it.",
)
def prediction_before_the_relu(
    widths: list[int], weight_stds: list[float], relu: bool
) -> list[float]:
    q, result = 1.0, []
    for n, std in zip(widths[:-1], weight_stds, strict=True):
        q *= n * std**2 * (0.5 if relu else 1)
        result.append(2 * q if relu else q)
    return result


@mistake(
    "predict_mean_square",
    "skips-last-relu",
    "You leave the ReLU off the last layer. Here one follows every layer.",
)
def prediction_skips_last_relu(
    widths: list[int], weight_stds: list[float], relu: bool
) -> list[float]:
    q = 1.0
    result: list[float] = []
    for n, std in zip(widths[:-1], weight_stds, strict=True):
        q *= n * std**2 * (0.5 if relu and len(result) < len(weight_stds) - 1 else 1)
        result.append(q)
    return result


@mistake(
    "predict_mean_square",
    "does-not-compound",
    "You treat each layer as if its input had mean square 1. Its input is the previous layer's "
    "output.",
)
def prediction_does_not_compound(
    widths: list[int], weight_stds: list[float], relu: bool
) -> list[float]:
    return [n * std**2 * (0.5 if relu else 1) for n, std in zip(widths, weight_stds, strict=False)]


@mistake(
    "predict_mean_square",
    "includes-input",
    "You return L + 1 values. The input's own mean square is not one of the L.",
)
def prediction_includes_input(
    widths: list[int], weight_stds: list[float], relu: bool
) -> list[float]:
    q, result = 1.0, []
    for n, std in zip(widths[:-1], weight_stds, strict=True):
        q *= n * std**2 * (0.5 if relu else 1)
        result.append(q)
    return [1.0, *result]


@mistake(
    "fans",
    "swaps-fans",
    "You have the two fans the wrong way round. torch puts the outputs first in a weight's "
    "shape; many textbooks do not.",
)
def fans_swaps_fans(shape: tuple[int, ...]) -> tuple[int, int]:
    return shape[0] * math.prod(shape[2:]), shape[1] * math.prod(shape[2:])


@mistake(
    "fans",
    "forgets-kernel",
    "You count channels only. A convolution's unit sees every input channel at every position of "
    "the kernel.",
)
def fans_forgets_kernel(shape: tuple[int, ...]) -> tuple[int, int]:
    return shape[1], shape[0]


@mistake(
    "fans",
    "kernel-in-fan-in-only",
    "Your fan-out leaves out the kernel. An input value reaches every output channel at each "
    "position of the kernel.",
)
def fans_kernel_in_fan_in_only(shape: tuple[int, ...]) -> tuple[int, int]:
    return math.prod(shape[1:]), shape[0]


@mistake(
    "fans",
    "one-kernel-side",
    "You use one side of the kernel. Every position in it counts.",
)
def fans_one_kernel_side(shape: tuple[int, ...]) -> tuple[int, int]:
    side = shape[2] if len(shape) > 2 else 1
    return shape[1] * side, shape[0] * side


@mistake(
    "fans",
    "square-kernel",
    "You square one side of the kernel. Its sides may differ, and there need not be two.",
)
def fans_square_kernel(shape: tuple[int, ...]) -> tuple[int, int]:
    area = shape[2] ** 2 if len(shape) > 2 else 1
    return shape[1] * area, shape[0] * area


@mistake(
    "xavier_normal",
    "variance-for-std",
    "Your weights have std 1/n. That is what their variance should be.",
)
def xavier_normal_variance_for_std(shape: tuple[int, ...], n: float) -> Tensor:
    return 1 / n * torch.randn(shape)


@mistake(
    "xavier_normal",
    "he-for-xavier",
    "Your weights have variance 2/n. Glorot's 2/(fan-in + fan-out) is 1/n already, when n is the "
    "mean of the two fans.",
)
def xavier_normal_he_for_xavier(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(2 / n) * torch.randn(shape)


@mistake(
    "xavier_normal",
    "extra-factor",
    "Your weights are 1,000 times too small, as with a factor 0.001 in front. The rule already "
    "sets the scale, and any factor undoes it.",
)
def xavier_normal_extra_factor(shape: tuple[int, ...], n: float) -> Tensor:
    return 0.001 * math.sqrt(1 / n) * torch.randn(shape)


@mistake(
    "xavier_normal",
    "uniform-for-normal",
    "Your weights are uniform and all positive. `torch.rand` draws from [0, 1); `torch.randn`"
    " draws normal values.",
)
def xavier_normal_uniform_for_normal(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(1 / n) * torch.rand(shape)


@mistake(
    "xavier_normal",
    "flat-not-bell",
    "The variance is right, but your weights are uniform. This function draws from the bell curve.",
)
def xavier_normal_flat_not_bell(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(3 / n) * (2 * torch.rand(shape) - 1)


@mistake(
    "xavier_normal",
    "ignores-n",
    IGNORES_N,
)
def xavier_normal_ignores_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(1 / math.prod(shape[1:])) * torch.randn(shape)


@mistake("xavier_normal", "ignores-n", IGNORES_N)
def xavier_normal_inputs_for_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(1 / shape[1]) * torch.randn(shape)


@mistake("xavier_normal", "ignores-n", IGNORES_N)
def xavier_normal_outputs_for_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(1 / shape[0]) * torch.randn(shape)


@mistake("xavier_normal", "ignores-n", IGNORES_N)
def xavier_normal_mean_width_for_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(2 / (shape[0] + shape[1])) * torch.randn(shape)


@mistake(
    "xavier_uniform",
    "std-for-bound",
    "You use the wanted std as the bound b. A uniform distribution on [-b, b] has variance b²/3, "
    "so yours is three times too small.",
)
def xavier_uniform_std_for_bound(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(1 / n) * (2 * torch.rand(shape) - 1)


@mistake(
    "xavier_uniform",
    "he-for-xavier",
    "Your weights have variance 2/n. The 6 in Glorot's bound goes with the sum of the two fans; "
    "n is one fan, or their mean.",
)
def xavier_uniform_he_for_xavier(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(6 / n) * (2 * torch.rand(shape) - 1)


@mistake(
    "xavier_uniform",
    "one-sided",
    "Your weights lie in [0, b). Half of them should be negative.",
)
def xavier_uniform_one_sided(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(3 / n) * torch.rand(shape)


@mistake(
    "xavier_uniform",
    "half-width",
    "Your weights lie in [-b/2, b/2]. The interval should be 2b wide.",
)
def xavier_uniform_half_width(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(3 / n) * (torch.rand(shape) - 0.5)


@mistake(
    "xavier_uniform",
    "forgets-root",
    "Your bound is the square of the right one. The variance gives you b², not b.",
)
def xavier_uniform_forgets_root(shape: tuple[int, ...], n: float) -> Tensor:
    return 3 / n * (2 * torch.rand(shape) - 1)


@mistake(
    "xavier_uniform",
    "bell-not-flat",
    "The variance is right, but your weights are normal. This function spreads them evenly "
    "between two bounds.",
)
def xavier_uniform_bell_not_flat(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(1 / n) * torch.randn(shape)


@mistake(
    "xavier_uniform",
    "normal-times-bound",
    "Your weights are normal, with the bound for their std. `torch.randn` has no bounds.",
)
def xavier_uniform_normal_times_bound(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(3 / n) * torch.randn(shape)


@mistake(
    "xavier_uniform",
    "extra-factor",
    "Your weights are 1,000 times too small, as with a factor 0.001 in front. The rule already "
    "sets the scale, and any factor undoes it.",
)
def xavier_uniform_extra_factor(shape: tuple[int, ...], n: float) -> Tensor:
    return 0.001 * math.sqrt(3 / n) * (2 * torch.rand(shape) - 1)


@mistake(
    "xavier_uniform",
    "ignores-n",
    IGNORES_N,
)
def xavier_uniform_ignores_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(3 / math.prod(shape[1:])) * (2 * torch.rand(shape) - 1)


@mistake("xavier_uniform", "ignores-n", IGNORES_N)
def xavier_uniform_inputs_for_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(3 / shape[1]) * (2 * torch.rand(shape) - 1)


@mistake("xavier_uniform", "ignores-n", IGNORES_N)
def xavier_uniform_outputs_for_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(3 / shape[0]) * (2 * torch.rand(shape) - 1)


@mistake("xavier_uniform", "ignores-n", IGNORES_N)
def xavier_uniform_mean_width_for_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(6 / (shape[0] + shape[1])) * (2 * torch.rand(shape) - 1)


@mistake(
    "he_normal",
    "variance-for-std",
    "Your weights have std 2/n. That is what their variance should be.",
    ruins=("train_a_deep_relu_net",),
)
def he_normal_variance_for_std(shape: tuple[int, ...], n: float) -> Tensor:
    return 2 / n * torch.randn(shape)


@mistake(
    "he_normal",
    "two-outside-root",
    "Your weights have std 2/√n. He's rule sets the variance to 2/n, so the 2 goes under the root.",
    ruins=("train_a_deep_relu_net",),
)
def he_normal_two_outside_root(shape: tuple[int, ...], n: float) -> Tensor:
    return 2 / math.sqrt(n) * torch.randn(shape)


@mistake(
    "he_normal",
    "xavier-for-he",
    "Your weights have variance 1/n, which is Xavier's rule. He's rule makes up for the half that"
    " a ReLU removes.",
    ruins=("train_a_deep_relu_net",),
)
def he_normal_xavier_for_he(shape: tuple[int, ...], n: float) -> Tensor:
    return torch.randn(shape) / math.sqrt(n)


@mistake(
    "he_normal",
    "halves-for-doubles",
    "Your weights have variance 1/(2n). A ReLU halves the mean square, so the weights must "
    "double it.",
)
def he_normal_halves_for_doubles(shape: tuple[int, ...], n: float) -> Tensor:
    return torch.randn(shape) / math.sqrt(2 * n)


@mistake(
    "he_normal",
    "extra-factor",
    "Your weights are 1,000 times too small, as with a factor 0.001 in front. The rule already "
    "sets the scale, and any factor undoes it.",
    ruins=("train_a_deep_relu_net",),
)
def he_normal_extra_factor(shape: tuple[int, ...], n: float) -> Tensor:
    return 0.001 * math.sqrt(2 / n) * torch.randn(shape)


@mistake(
    "he_normal",
    "uniform-for-normal",
    "Your weights are uniform and all positive. `torch.rand` draws from [0, 1); `torch.randn`"
    " draws normal values.",
)
def he_normal_uniform_for_normal(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(2 / n) * torch.rand(shape)


@mistake(
    "he_normal",
    "flat-not-bell",
    "The variance is right, but your weights are uniform. This function draws from the bell curve.",
)
def he_normal_flat_not_bell(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(6 / n) * (2 * torch.rand(shape) - 1)


@mistake(
    "he_normal",
    "ignores-n",
    IGNORES_N,
)
def he_normal_ignores_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(2 / math.prod(shape[1:])) * torch.randn(shape)


@mistake("he_normal", "ignores-n", IGNORES_N)
def he_normal_inputs_for_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(2 / shape[1]) * torch.randn(shape)


@mistake("he_normal", "ignores-n", IGNORES_N)
def he_normal_outputs_for_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(2 / shape[0]) * torch.randn(shape)


@mistake(
    "he_uniform",
    "std-for-bound",
    "You use the wanted std as the bound b. A uniform distribution on [-b, b] has variance b²/3, "
    "so yours is three times too small.",
)
def he_uniform_std_for_bound(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(2 / n) * (2 * torch.rand(shape) - 1)


@mistake(
    "he_uniform",
    "xavier-for-he",
    "Your weights have variance 1/n, which is Xavier's rule. He's rule makes up for the half that"
    " a ReLU removes.",
)
def he_uniform_xavier_for_he(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(3 / n) * (2 * torch.rand(shape) - 1)


@mistake(
    "he_uniform",
    "two-outside-root",
    "Your weights have variance 4/n. Doubling the bound multiplies the variance by four.",
)
def he_uniform_two_outside_root(shape: tuple[int, ...], n: float) -> Tensor:
    return 2 * math.sqrt(3 / n) * (2 * torch.rand(shape) - 1)


@mistake(
    "he_uniform",
    "one-sided",
    "Your weights lie in [0, b). Half of them should be negative.",
)
def he_uniform_one_sided(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(6 / n) * torch.rand(shape)


@mistake(
    "he_uniform",
    "half-width",
    "Your weights lie in [-b/2, b/2]. The interval should be 2b wide.",
)
def he_uniform_half_width(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(6 / n) * (torch.rand(shape) - 0.5)


@mistake(
    "he_uniform",
    "forgets-root",
    "Your bound is the square of the right one. The variance gives you b², not b.",
)
def he_uniform_forgets_root(shape: tuple[int, ...], n: float) -> Tensor:
    return 6 / n * (2 * torch.rand(shape) - 1)


@mistake(
    "he_uniform",
    "bell-not-flat",
    "The variance is right, but your weights are normal. This function spreads them evenly "
    "between two bounds.",
)
def he_uniform_bell_not_flat(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(2 / n) * torch.randn(shape)


@mistake(
    "he_uniform",
    "normal-times-bound",
    "Your weights are normal, with the bound for their std. `torch.randn` has no bounds.",
)
def he_uniform_normal_times_bound(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(6 / n) * torch.randn(shape)


@mistake(
    "he_uniform",
    "extra-factor",
    "Your weights are 1,000 times too small, as with a factor 0.001 in front. The rule already "
    "sets the scale, and any factor undoes it.",
)
def he_uniform_extra_factor(shape: tuple[int, ...], n: float) -> Tensor:
    return 0.001 * math.sqrt(6 / n) * (2 * torch.rand(shape) - 1)


@mistake(
    "he_uniform",
    "ignores-n",
    IGNORES_N,
)
def he_uniform_ignores_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(6 / math.prod(shape[1:])) * (2 * torch.rand(shape) - 1)


@mistake("he_uniform", "ignores-n", IGNORES_N)
def he_uniform_inputs_for_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(6 / shape[1]) * (2 * torch.rand(shape) - 1)


@mistake("he_uniform", "ignores-n", IGNORES_N)
def he_uniform_outputs_for_n(shape: tuple[int, ...], n: float) -> Tensor:
    return math.sqrt(6 / shape[0]) * (2 * torch.rand(shape) - 1)


@mistake(
    "init_residual_block",
    "zeroes-both",
    "The first layer's weights are zero too. Then the second layer's input is zero, and so is "
    "its gradient: neither ever moves.",
    ruins=("train_a_residual_net",),
)
def block_zeroes_both(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.zeros_(first.weight)
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "he-for-both",
    "The second layer's weights are not zero, so the branch adds to the signal from the start, "
    "and the growth compounds over the blocks.",
    ruins=("train_a_residual_net",),
)
def block_he_for_both(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.kaiming_normal_(first.weight)
    nn.init.kaiming_normal_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "zeroes-the-first",
    "You zero the first layer and not the second. The ReLU between them then sits at 0, where it "
    "passes no gradient.",
    ruins=("train_a_residual_net",),
)
def block_zeroes_the_first(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.zeros_(first.weight)
    nn.init.kaiming_normal_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "keeps-biases",
    "A bias is left as it was. torch starts biases at random values, so set both to zero.",
)
def block_keeps_biases(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.kaiming_normal_(first.weight)
    nn.init.zeros_(second.weight)


@mistake(
    "init_residual_block",
    "keeps-first-bias",
    "The first layer's bias is left as it was. Both biases start at zero.",
)
def block_keeps_first_bias(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.kaiming_normal_(first.weight)
    for parameter in second.parameters():
        nn.init.zeros_(parameter)


@mistake(
    "init_residual_block",
    "keeps-second-bias",
    "The second layer's bias is left as it was, so the branch puts out that bias and not zero.",
)
def block_keeps_second_bias(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.kaiming_normal_(first.weight)
    nn.init.zeros_(second.weight)
    if first.bias is not None:
        nn.init.zeros_(first.bias)


@mistake(
    "init_residual_block",
    "two-outside-root",
    "The first layer has std 2/√n. He's rule sets the variance to 2/n, so the 2 goes under the "
    "root.",
)
def block_two_outside_root(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.normal_(first.weight, std=2 / math.sqrt(first.weight[0].numel()))
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "variance-for-std",
    "The first layer has std 2/n. That is what its variance should be.",
)
def block_variance_for_std(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.normal_(first.weight, std=2 / first.weight[0].numel())
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "glorot-for-he",
    "The first layer has Glorot's variance, 2/(fan-in + fan-out). He's rule divides by the fan-in"
    " alone.",
)
def block_glorot_for_he(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.xavier_normal_(first.weight)
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "rescales-default",
    "You rescale the weights that `first` came with. That gives He's rule only for a layer fresh "
    "from torch: draw new ones.",
)
def block_rescales_default(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    first.weight.data *= math.sqrt(6)
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "freezes-a-layer",
    "You switch off a parameter's gradient permanently. The zeros are only a start, and must be"
    " able to move. `torch.no_grad()` lasts just for its block.",
    ruins=("train_a_residual_net",),
)
def block_freezes_a_layer(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.kaiming_normal_(first.weight)
    second.weight.requires_grad_(False).zero_()
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "uses-fan-out",
    "The first layer's variance is 2 over its fan-out. torch's weights are (outputs, inputs, ...).",
)
def block_uses_fan_out(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.kaiming_normal_(first.weight, mode="fan_out")
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "forgets-kernel",
    "For a convolution, you take the input channels as the fan-in. Each position of the kernel "
    "counts too.",
)
def block_forgets_kernel(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.normal_(first.weight, std=math.sqrt(2 / first.weight.shape[1]))
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "xavier-for-he",
    "The first layer's variance is 1/n. A ReLU follows it, so it needs He's rule.",
)
def block_xavier_for_he(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.kaiming_normal_(first.weight, nonlinearity="linear")
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "keeps-default",
    "The first layer has variance 1/(3n), which is torch's default and not He's rule. Do your "
    "new weights reach the layer?",
)
def block_keeps_default(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


@mistake(
    "init_residual_block",
    "not-in-place",
    "The layers are as torch made them. A new tensor under a local name does not reach them: "
    "write into their own parameters.",
    ruins=("train_a_residual_net",),
)
def block_not_in_place(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    for layer in (first, second):
        weight = layer.weight.data
        weight = torch.zeros_like(weight)


@mistake(
    "init_residual_block",
    "assumes-bias",
    "A layer made with bias=False has None for its `.bias`. Skip it.",
)
def block_assumes_bias(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.kaiming_normal_(first.weight)
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        nn.init.zeros_(layer.bias)  # type: ignore[arg-type]


@mistake(
    "init_residual_block",
    "assumes-bias",
    "A layer made with bias=False has None for its `.bias`. Skip it.",
)
def block_assumes_bias_data(first: nn.Linear | nn.Conv2d, second: nn.Linear | nn.Conv2d) -> None:
    nn.init.kaiming_normal_(first.weight)
    nn.init.zeros_(second.weight)
    for layer in (first, second):
        layer.bias.data.zero_()  # type: ignore[union-attr]


@mistake(
    "lsuv_init",
    "measures-once",
    "You measure every layer before you rescale any. Rescaling one layer changes the input of "
    "all that follow: measure each after its predecessors are done.",
    ruins=("rescue_a_bad_start",),
)
def lsuv_measures_once(model: nn.Sequential, batch: Tensor) -> None:
    stds = {}
    for module in model:
        batch = module(batch)
        stds[module] = batch.std().item()
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            module.weight.data /= stds[module]


@mistake(
    "lsuv_init",
    "divides-by-variance",
    "You divide the weights by the output's variance, which overshoots: a std of s becomes 1/s.",
)
def lsuv_divides_by_variance(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            module.weight.data /= module(batch).var().item()
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "weights-unchanged",
    "The first layer's std is as it was. Either you divide by the variance in place of the std,"
    " so that each round overshoots and the next undoes it, or your new weights never reach the"
    " layer (`w = w / s` makes a new tensor).",
    ruins=("rescue_a_bad_start",),
)
def lsuv_weights_unchanged(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            weight = module.weight.data
            weight = weight / module(batch).std()
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "stops-early",
    "You stop too soon when there is a bias. The bias is part of the output and does not shrink "
    "with the weights, so measure again after each correction.",
)
def lsuv_stops_early(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            module.weight.data /= module(batch).std().item()
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "skips-convolutions",
    "A convolution's output does not have a std of 1. Treat `nn.Conv2d` as you treat `nn.Linear`.",
)
def lsuv_skips_convolutions(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear):
            for _ in range(10):
                module.weight.data /= module(batch).std().item()
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "skips-last-layer",
    "The last layer's output does not have a std of 1. Rescale that layer too.",
)
def lsuv_skips_last_layer(model: nn.Sequential, batch: Tensor) -> None:
    for module in list(model)[:-1]:
        if isinstance(module, nn.Linear | nn.Conv2d):
            for _ in range(10):
                module.weight.data /= module(batch).std().item()
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "after-activation",
    "You seem to measure the std after the activation. Measure the layer's own output.",
)
def lsuv_after_activation(model: nn.Sequential, batch: Tensor) -> None:
    for index, module in enumerate(model):
        if isinstance(module, nn.Linear | nn.Conv2d):
            for _ in range(10):
                module.weight.data /= model[: index + 2](batch).std().item()


@mistake(
    "lsuv_init",
    "per-unit",
    "You give each unit its own factor. LSUV has one std, and one factor, for the whole layer.",
)
def lsuv_per_unit(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            for _ in range(10):
                stds = module(batch).detach().transpose(0, 1).flatten(1).std(dim=1)
                module.weight.data /= stds.reshape(-1, *[1] * (module.weight.ndim - 1))
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "redraws-weights",
    "The stds are right, but the weights are new. The LSUV paper does start from orthogonal"
    " matrices; here you rescale the weights that are there.",
)
def lsuv_redraws_weights(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            nn.init.orthogonal_(module.weight)
            for _ in range(10):
                module.weight.data /= module(batch).std().item()
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "root-mean-square",
    "You seem to set the root mean square to 1. That equals the std only when the output's mean "
    "is 0.",
)
def lsuv_root_mean_square(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            for _ in range(10):
                module.weight.data /= module(batch).square().mean().sqrt().item()
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "loose-tolerance",
    "You accept a std that is more than 0.05 away from 1.",
)
def lsuv_loose_tolerance(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            for _ in range(10):
                if abs(module(batch).std() - 1) > 0.1:
                    module.weight.data /= module(batch).std().item()
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "measures-weights",
    "You divide the weights by their own std. It is the layer's output on the batch that should "
    "have std 1.",
    ruins=("rescue_a_bad_start",),
)
def lsuv_measures_weights(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            module.weight.data /= module.weight.std().item()
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "multiplies-by-std",
    "You multiply the weights by the std, so a large output grows larger still.",
    ruins=("rescue_a_bad_start",),
)
def lsuv_multiplies_by_std(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            module.weight.data *= module(batch).std().item()
        batch = module(batch).detach()


@mistake(
    "lsuv_init",
    "averages-unit-stds",
    "You seem to take each unit's std over the batch, and average them. That leaves out how the"
    " units' means differ. Take one std over all the elements, with no `dim`.",
)
def lsuv_averages_unit_stds(model: nn.Sequential, batch: Tensor) -> None:
    for module in model:
        if isinstance(module, nn.Linear | nn.Conv2d):
            for _ in range(10):
                module.weight.data /= module(batch).std(dim=0).mean().item()
        batch = module(batch).detach()


@mistake(
    "load_pretrained",
    "copies-the-head",
    "The head is loaded with the rest. Its entries have names such as `fc.weight`, so none is "
    "equal to `head` itself; and `strict=False` forgives missing entries, not wrong sizes.",
)
def load_copies_the_head(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    model.load_state_dict({k: v for k, v in state.items() if k != head}, strict=False)


@mistake(
    "load_pretrained",
    "matches-prefix",
    "You also skip a layer whose name merely begins like the head's: `fc1` is not `fc`.",
)
def load_matches_prefix(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    model.load_state_dict({k: v for k, v in state.items() if not k.startswith(head)}, strict=False)


@mistake(
    "load_pretrained",
    "matches-substring",
    "You skip every entry with the head's name anywhere in its own. Only the first part of a "
    "dotted name says which child it belongs to.",
)
def load_matches_substring(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    model.load_state_dict({k: v for k, v in state.items() if head not in k}, strict=False)


@mistake(
    "load_pretrained",
    "matches-any-part",
    "You also skip entries that have the head's name further along, such as `inner.fc.weight`. "
    "Only the start of a name says which child it belongs to.",
)
def load_matches_any_part(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    model.load_state_dict({k: v for k, v in state.items() if head + "." not in k}, strict=False)


@mistake(
    "load_pretrained",
    "copies-what-fits",
    "You copy whatever has the right size. A head of the same size must still keep its own "
    "values: go by the name.",
)
def load_copies_what_fits(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    own = model.state_dict()
    model.load_state_dict({k: v for k, v in state.items() if v.shape == own[k].shape}, strict=False)


@mistake(
    "load_pretrained",
    "flat-head-only",
    "You skip only the head's own weight and bias. A head may hold further layers, with longer "
    "names.",
)
def load_flat_head_only(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    model.load_state_dict(
        {k: v for k, v in state.items() if k not in (f"{head}.weight", f"{head}.bias")},
        strict=False,
    )


@mistake(
    "load_pretrained",
    "forgets-buffers",
    "You copy parameters only. Buffers, such as batch norm's running statistics, are part of "
    "what a network has learned.",
)
def load_forgets_buffers(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    for key, parameter in model.named_parameters():
        if key.split(".")[0] != head:
            parameter.data.copy_(state[key])


@mistake(
    "load_pretrained",
    "changes-state",
    "You change the caller's `state`. Build a dictionary of your own.",
)
def load_changes_state(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    for key in [key for key in state if key.startswith(head + ".")]:
        del state[key]
    model.load_state_dict(state, strict=False)


@mistake(
    "load_pretrained",
    "shares-memory",
    "The model now holds the very tensors of `state`, so fine-tuning would overwrite the saved "
    "weights. Copy the values.",
)
def load_shares_memory(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    for key, value in model.state_dict(keep_vars=True).items():
        if key.split(".")[0] != head:
            value.data = state[key]


@mistake(
    "load_pretrained",
    "loads-nothing",
    "Nothing reaches the model. `state_dict()` makes a new dictionary, and replacing its entries "
    "changes only that dictionary.",
    ruins=("reuse_a_trained_body",),
)
def load_loads_nothing(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    own = model.state_dict()
    own.update({k: v for k, v in state.items() if k.split(".")[0] != head})


@mistake(
    "load_pretrained",
    "freezes-body",
    "You freeze the layers that you copy. Whether to freeze them is the caller's choice.",
)
def load_freezes_body(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    model.load_state_dict({k: v for k, v in state.items() if k.split(".")[0] != head}, strict=False)
    for name, child in model.named_children():
        child.requires_grad_(name == head)


@mistake(
    "load_pretrained",
    "strict-loading",
    "`load_state_dict` refuses your dictionary even when all the sizes match. By default it "
    "wants every entry of the model, under exactly the model's names.",
)
def load_strict_loading(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    model.load_state_dict({k: v for k, v in state.items() if k.split(".")[0] != head})


@mistake(
    "load_pretrained",
    "children-only",
    "You copy the model's children, but not the parameters and buffers of the model itself, "
    "such as `cls_token`. They belong to no child, and their names have no dot.",
)
def load_children_only(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    for name, child in model.named_children():
        if name != head:
            child.load_state_dict({key: state[f"{name}.{key}"] for key in child.state_dict()})


@mistake(
    "load_pretrained",
    "forgets-own-buffers",
    "You miss a buffer that belongs to the model itself. It is neither a parameter nor part of "
    "a child, but `state` has it like any other entry.",
)
def load_forgets_own_buffers(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    for name, child in model.named_children():
        if name != head:
            child.load_state_dict({key: state[f"{name}.{key}"] for key in child.state_dict()})
    for key, parameter in model.named_parameters(recurse=False):
        parameter.data.copy_(state[key])


@mistake(
    "load_pretrained",
    "innermost-layers-only",
    "You copy only the innermost layers. A module with children, the model included, can have "
    "parameters and buffers of its own. Go by the entries of `state`.",
)
def load_innermost_layers_only(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    for name, layer in model.named_modules():
        if name.split(".")[0] != head and not list(layer.children()):
            layer.load_state_dict({key: state[f"{name}.{key}"] for key in layer.state_dict()})
