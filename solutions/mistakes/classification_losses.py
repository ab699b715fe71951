"""Known mistakes in 04_classification_losses."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from solutions.catalogue import mistake

NO_SHIFT = (
    "Ordinary logits work, but those near ±1000 give NaN or infinity. That is what `exp` does to "
    "them, unless each row is first shifted to where it is safe."
)
ONE_SHIFT_FOR_ALL_ROWS = (
    "Large logits work until the rows lie far apart. One shift for the whole batch would do that: "
    "it sends the low rows far below zero, where every `exp` is 0. Each row needs its own shift."
)
LOG_OF_SOFTMAX = (
    "A large gap within a row gives NaN or infinity. Either you form a probability, which "
    "rounds to 0 before you take its logarithm, or `exp` overflows because your shift is not "
    "the row's largest logit. Shift by that, and simplify the logarithm of the fraction on "
    "paper."
)
SHIFT_TOO_SMALL = (
    "`exp` overflows when one logit lies far above the rest of its row. A shift such as the "
    "row's mean leaves that logit large. Choose the shift so that no shifted logit is above 0."
)
MARKS_WHOLE_COLUMNS = (
    "Every row is treated as if it had all the batch's labels. Indexing with `[:, labels]` "
    "picks whole columns. For one entry from each row, index with the rows' numbers too."
)
FLOOR_UNDER_PROBABILITY = (
    "Your result is wrong only where a probability is tiny, as if an epsilon or a clamp put a "
    "floor under it. That caps the loss of the worst errors, and takes their gradient away. Work "
    "with logarithms throughout, and no floor is needed."
)
WRONG_AXIS = (
    "Your softmax runs down the columns, across the samples. The classes of one sample lie along a"
    " row."
)
SUMS_THE_BATCH = (
    "You add up the rows' losses. Average them, so that the step's length does not depend on the "
    "batch size."
)
TRUE_SCORE_ALONE = (
    "You use the label's logit in place of the margin. A network can then reach a loss of 0 by "
    "raising every logit, and learn nothing. Compare it with the best other logit."
)
LABEL_AMONG_RIVALS = (
    "You take the largest of all the logits as the rival, the label's own included. A right answer"
    " then has a margin of 0, however clear it is. Leave the label out."
)
MASKS_WITH_ZERO = (
    "You hide the label's logit by making it 0. When the others are all negative, that 0 is the"
    " largest. Use a value that can never be the largest."
)
SECOND_LARGEST_AS_RIVAL = (
    "You take the second largest logit as the rival. That holds only for a row that is classified "
    "correctly: otherwise the rival is the largest."
)
MASKS_BY_VALUE = (
    "You go wrong only when logits are equal. If you find the label's logit by its value, a rival "
    "that ties with it is hidden too. Go by its position."
)
MASKS_IN_PLACE = (
    "You write into `logits`, which changes the caller's data and upsets autograd. Hide the "
    "label's logit in a copy."
)
MARGIN_REVERSED = (
    "Your margin is the rival's logit minus the label's, so you reward wrong answers. It should be"
    " positive when the label wins."
)
BROADCASTS_ROWS = (
    "You compare each row's own logit with every row's rival. A tensor of shape (N, 1) minus one "
    "of shape (N,) has shape (N, N)."
)
MASK_TOO_SMALL = (
    "You go wrong only for logits near -1000, where the value that hides the label's logit can "
    "still be the largest. Use one that never can."
)
PYTHON_MAX = (
    "When no row has any loss, you return a plain number, and training would stop with an error. "
    "Python's `max(0, t)` gives the integer 0 there. Use a tensor operation."
)


@mistake("log_softmax", "no-shift", NO_SHIFT)
def log_softmax_no_shift(logits: Tensor) -> Tensor:
    return logits - logits.exp().sum(dim=1, keepdim=True).log()


@mistake("log_softmax", "one-shift-for-all-rows", ONE_SHIFT_FOR_ALL_ROWS)
def log_softmax_one_shift_for_all_rows(logits: Tensor) -> Tensor:
    shifted = logits - logits.max()
    return shifted - shifted.exp().sum(dim=1, keepdim=True).log()


@mistake("log_softmax", "log-of-softmax", LOG_OF_SOFTMAX)
def log_softmax_log_of_softmax(logits: Tensor) -> Tensor:
    powers = (logits - logits.amax(dim=1, keepdim=True)).exp()
    return (powers / powers.sum(dim=1, keepdim=True)).log()


@mistake("log_softmax", "floor-under-probability", FLOOR_UNDER_PROBABILITY)
def log_softmax_floor_under_probability(logits: Tensor) -> Tensor:
    return (logits.softmax(dim=1) + 1e-12).log()


@mistake("log_softmax", "wrong-axis", WRONG_AXIS)
def log_softmax_wrong_axis(logits: Tensor) -> Tensor:
    return logits - logits.logsumexp(dim=0, keepdim=True)


@mistake(
    "log_softmax",
    "normalises-whole-batch",
    "Your probabilities add up to 1 over the whole batch. Each row is a distribution of its own, "
    "so sum along the rows.",
)
def log_softmax_normalises_whole_batch(logits: Tensor) -> Tensor:
    shifted = logits - logits.amax(dim=1, keepdim=True)
    return shifted - shifted.exp().sum().log()


@mistake(
    "log_softmax",
    "shifts-only-the-sum",
    "Each row is off by its largest logit. You shift the logits inside the sum, but not the one "
    "in front: the shift cancels only if it is made in both.",
)
def log_softmax_shifts_only_the_sum(logits: Tensor) -> Tensor:
    shifted = logits - logits.amax(dim=1, keepdim=True)
    return logits - shifted.exp().sum(dim=1, keepdim=True).log()


@mistake(
    "log_softmax",
    "no-logarithm",
    "You return the probabilities themselves. The exercise asks for their logarithms, which are "
    "never positive.",
)
def log_softmax_no_logarithm(logits: Tensor) -> Tensor:
    return logits.softmax(dim=1)


@mistake(
    "log_softmax",
    "shifts-in-place",
    "You change the caller's logits. `-=` writes into them, where `-` makes a new tensor.",
)
def log_softmax_shifts_in_place(logits: Tensor) -> Tensor:
    logits -= logits.amax(dim=1, keepdim=True)
    return logits - logits.exp().sum(dim=1, keepdim=True).log()


@mistake(
    "log_softmax",
    "row-values-not-a-column",
    "The shapes clash, except for a single row. Reducing along the rows gives shape (N,), which "
    "broadcasting lines up with the columns. Keep it as (N, 1).",
)
def log_softmax_row_values_not_a_column(logits: Tensor) -> Tensor:
    return logits - logits.logsumexp(dim=1)


@mistake("log_softmax", "shift-too-small", SHIFT_TOO_SMALL)
def log_softmax_shift_too_small(logits: Tensor) -> Tensor:
    shifted = logits - logits.mean(dim=1, keepdim=True)
    return shifted - shifted.exp().sum(dim=1, keepdim=True).log()


@mistake("cross_entropy", "sums-the-batch", SUMS_THE_BATCH, ruins=("train_with_your_gradient",))
def entropy_sums_the_batch(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.log_softmax(dim=1)[torch.arange(len(labels)), labels].sum()


@mistake(
    "cross_entropy",
    "missing-minus",
    "Your loss is the log-probability itself, which is negative. Training minimises the loss and"
    " should raise that probability, so change the sign.",
    ruins=("train_with_your_gradient",),
)
def entropy_missing_minus(logits: Tensor, labels: Tensor) -> Tensor:
    return logits.log_softmax(dim=1)[torch.arange(len(labels)), labels].mean()


@mistake(
    "cross_entropy",
    "averages-over-classes",
    "Your loss is C times too small. You average over all N × C entries, though only one in each "
    "row counts.",
)
def entropy_averages_over_classes(logits: Tensor, labels: Tensor) -> Tensor:
    return -(F.one_hot(labels, logits.shape[1]) * logits.log_softmax(dim=1)).mean()


@mistake(
    "cross_entropy",
    "picks-whole-columns",
    "You score every row against every label. Indexing with `[:, labels]` picks whole columns, "
    "and you need one entry from each row.",
)
def entropy_picks_whole_columns(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.log_softmax(dim=1)[:, labels].mean()


@mistake(
    "cross_entropy",
    "softmax-twice",
    "You apply the softmax twice. A log-softmax takes the raw logits, not probabilities.",
)
def entropy_softmax_twice(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.softmax(dim=1).log_softmax(dim=1)[torch.arange(len(labels)), labels].mean()


@mistake(
    "cross_entropy",
    "no-softmax",
    "You average the label's raw logit, negated. It has to become a log-probability first, or the "
    "other classes play no part.",
)
def entropy_no_softmax(logits: Tensor, labels: Tensor) -> Tensor:
    return F.nll_loss(logits, labels)


@mistake(
    "cross_entropy",
    "no-logarithm",
    "You average the label's probability, negated. The loss takes its logarithm. `F.nll_loss` "
    "does not do that for you.",
)
def entropy_no_logarithm(logits: Tensor, labels: Tensor) -> Tensor:
    return F.nll_loss(logits.softmax(dim=1), labels)


@mistake("cross_entropy", "wrong-axis", WRONG_AXIS)
def entropy_wrong_axis(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.log_softmax(dim=0)[torch.arange(len(labels)), labels].mean()


@mistake("cross_entropy", "no-shift", NO_SHIFT)
def entropy_no_shift(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.exp().sum(dim=1).log() - logits[torch.arange(len(labels)), labels]).mean()


@mistake("cross_entropy", "one-shift-for-all-rows", ONE_SHIFT_FOR_ALL_ROWS)
def entropy_one_shift_for_all_rows(logits: Tensor, labels: Tensor) -> Tensor:
    shifted = logits - logits.max()
    return (shifted.exp().sum(dim=1).log() - shifted[torch.arange(len(labels)), labels]).mean()


@mistake("cross_entropy", "log-of-softmax", LOG_OF_SOFTMAX)
def entropy_log_of_softmax(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.softmax(dim=1)[torch.arange(len(labels)), labels].log().mean()


@mistake("cross_entropy", "floor-under-probability", FLOOR_UNDER_PROBABILITY)
def entropy_floor_under_probability(logits: Tensor, labels: Tensor) -> Tensor:
    return -(logits.softmax(dim=1)[torch.arange(len(labels)), labels] + 1e-9).log().mean()


@mistake("cross_entropy", "shift-too-small", SHIFT_TOO_SMALL)
def entropy_shift_too_small(logits: Tensor, labels: Tensor) -> Tensor:
    shifted = logits - logits.mean(dim=1, keepdim=True)
    return F.nll_loss(shifted - shifted.exp().sum(dim=1, keepdim=True).log(), labels)


@mistake(
    "cross_entropy_grad",
    "not-averaged",
    "Your gradient is N times too large. The loss is a mean over the batch, so each row carries "
    "only its share.",
    ruins=("train_with_your_gradient",),
)
def grad_not_averaged(logits: Tensor, labels: Tensor) -> Tensor:
    return logits.softmax(dim=1) - F.one_hot(labels, logits.shape[1])


@mistake(
    "cross_entropy_grad",
    "wrong-sign",
    "Your gradient has the wrong sign. Raising the label's logit lowers the loss, so that entry "
    "must be negative.",
    ruins=("train_with_your_gradient",),
)
def grad_wrong_sign(logits: Tensor, labels: Tensor) -> Tensor:
    return (F.one_hot(labels, logits.shape[1]) - logits.softmax(dim=1)) / len(labels)


@mistake(
    "cross_entropy_grad",
    "divides-by-classes",
    "You divide by the number of classes. The mean is over the rows.",
)
def grad_divides_by_classes(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.softmax(dim=1) - F.one_hot(labels, logits.shape[1])) / logits.shape[1]


@mistake(
    "cross_entropy_grad",
    "divides-by-all-entries",
    "You divide by the number of entries, N × C. The mean is over the rows only.",
)
def grad_divides_by_all_entries(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.softmax(dim=1) - F.one_hot(labels, logits.shape[1])) / logits.numel()


@mistake(
    "cross_entropy_grad",
    "only-the-label",
    "Only the label's logit gets a gradient. The others stand in the softmax's denominator, so "
    "the loss depends on them too.",
)
def grad_only_the_label(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.softmax(dim=1) - 1) * F.one_hot(labels, logits.shape[1]) / len(labels)


@mistake(
    "cross_entropy_grad",
    "ignores-labels",
    "Your gradient does not depend on the labels. The loss has two terms, and you differentiate "
    "only the logarithm of the sum.",
)
def grad_ignores_labels(logits: Tensor, labels: Tensor) -> Tensor:
    return logits.softmax(dim=1) / len(labels)


@mistake(
    "cross_entropy_grad",
    "log-probabilities",
    "You use log-probabilities where the gradient has probabilities.",
)
def grad_log_probabilities(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.log_softmax(dim=1) - F.one_hot(labels, logits.shape[1])) / len(labels)


@mistake("cross_entropy_grad", "wrong-axis", WRONG_AXIS)
def grad_wrong_axis(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.softmax(dim=0) - F.one_hot(labels, logits.shape[1])) / len(labels)


@mistake(
    "cross_entropy_grad",
    "one-hot-too-narrow",
    "The shapes clash when the last class is absent from the batch. `F.one_hot` guesses the "
    "number of classes from the labels, unless you tell it.",
)
def grad_one_hot_too_narrow(logits: Tensor, labels: Tensor) -> Tensor:
    return (logits.softmax(dim=1) - F.one_hot(labels)) / len(labels)


@mistake("cross_entropy_grad", "no-shift", NO_SHIFT)
def grad_no_shift(logits: Tensor, labels: Tensor) -> Tensor:
    p = logits.exp() / logits.exp().sum(dim=1, keepdim=True)
    return (p - F.one_hot(labels, logits.shape[1])) / len(labels)


@mistake("cross_entropy_grad", "one-shift-for-all-rows", ONE_SHIFT_FOR_ALL_ROWS)
def grad_one_shift_for_all_rows(logits: Tensor, labels: Tensor) -> Tensor:
    powers = (logits - logits.max()).exp()
    return (powers / powers.sum(dim=1, keepdim=True) - F.one_hot(labels, logits.shape[1])) / len(
        labels
    )


@mistake("cross_entropy_grad", "shift-too-small", SHIFT_TOO_SMALL)
def grad_shift_too_small(logits: Tensor, labels: Tensor) -> Tensor:
    powers = (logits - logits.mean(dim=1, keepdim=True)).exp()
    p = powers / powers.sum(dim=1, keepdim=True)
    return (p - F.one_hot(labels, logits.shape[1])) / len(labels)


@mistake("cross_entropy_grad", "marks-whole-columns", MARKS_WHOLE_COLUMNS)
def grad_marks_whole_columns(logits: Tensor, labels: Tensor) -> Tensor:
    p = logits.softmax(dim=1)
    p[:, labels] -= 1
    return p / len(labels)


@mistake(
    "cross_entropy_grad",
    "marks-whole-rows",
    "You subtract 1 from whole rows: `p[labels]` takes the labels for row numbers. For one "
    "entry from each row, index with the rows' numbers and then the labels.",
)
def grad_marks_whole_rows(logits: Tensor, labels: Tensor) -> Tensor:
    p = logits.softmax(dim=1)
    p[labels] -= 1
    return p / len(labels)


@mistake(
    "smoothed_cross_entropy",
    "spreads-over-other-classes",
    "You spread `smoothing` over the C - 1 other classes. Some libraries do, but here, as in "
    "torch, the label gets its share too.",
)
def smoothed_spreads_over_other_classes(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    hot = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    q = (1 - smoothing) * hot + smoothing * (1 - hot) / (logits.shape[1] - 1)
    return -(q * logits.log_softmax(dim=1)).sum(dim=1).mean()


@mistake(
    "smoothed_cross_entropy",
    "label-misses-its-share",
    "Your targets add up to less than 1. The label gets its share of `smoothing` on top of 1 - "
    "smoothing.",
)
def smoothed_label_misses_its_share(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    hot = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    q = (1 - smoothing) * hot + smoothing * (1 - hot) / logits.shape[1]
    return -(q * logits.log_softmax(dim=1)).sum(dim=1).mean()


@mistake(
    "smoothed_cross_entropy",
    "label-keeps-everything",
    "Your targets add up to more than 1. What you spread over the classes must be taken from the "
    "label.",
)
def smoothed_label_keeps_everything(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    hot = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    q = hot + smoothing / logits.shape[1]
    return -(q * logits.log_softmax(dim=1)).sum(dim=1).mean()


@mistake(
    "smoothed_cross_entropy",
    "smoothing-not-shared",
    "You give each class the whole of `smoothing`. The C classes share it.",
)
def smoothed_smoothing_not_shared(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    hot = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    q = (1 - smoothing) * hot + smoothing
    return -(q * logits.log_softmax(dim=1)).sum(dim=1).mean()


@mistake(
    "smoothed_cross_entropy",
    "weights-swapped",
    "You keep `smoothing` on the label and spread the rest. With no smoothing, the label should "
    "keep everything.",
)
def smoothed_weights_swapped(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    hot = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    q = smoothing * hot + (1 - smoothing) / logits.shape[1]
    return -(q * logits.log_softmax(dim=1)).sum(dim=1).mean()


@mistake(
    "smoothed_cross_entropy",
    "returns-kl",
    "You return the KL divergence. It has the same gradient, but is lower than the cross-entropy "
    "by the target's entropy.",
)
def smoothed_returns_kl(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    hot = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    q = (1 - smoothing) * hot + smoothing / logits.shape[1]
    return F.kl_div(logits.log_softmax(dim=1), q, reduction="batchmean")


@mistake(
    "smoothed_cross_entropy",
    "averages-over-classes",
    "Your loss is C times too small. Sum over the classes, and average over the rows only.",
)
def smoothed_averages_over_classes(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    hot = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    q = (1 - smoothing) * hot + smoothing / logits.shape[1]
    return -(q * logits.log_softmax(dim=1)).mean()


@mistake("smoothed_cross_entropy", "sums-the-batch", SUMS_THE_BATCH)
def smoothed_sums_the_batch(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    hot = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    q = (1 - smoothing) * hot + smoothing / logits.shape[1]
    return -(q * logits.log_softmax(dim=1)).sum()


@mistake("smoothed_cross_entropy", "log-of-softmax", LOG_OF_SOFTMAX)
def smoothed_log_of_softmax(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    hot = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    q = (1 - smoothing) * hot + smoothing / logits.shape[1]
    return -(q * logits.softmax(dim=1).log()).sum(dim=1).mean()


@mistake("smoothed_cross_entropy", "floor-under-probability", FLOOR_UNDER_PROBABILITY)
def smoothed_floor_under_probability(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    hot = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    q = (1 - smoothing) * hot + smoothing / logits.shape[1]
    return -(q * (logits.softmax(dim=1) + 1e-9).log()).sum(dim=1).mean()


@mistake("smoothed_cross_entropy", "shift-too-small", SHIFT_TOO_SMALL)
def smoothed_shift_too_small(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    shifted = logits - logits.mean(dim=1, keepdim=True)
    log_p = shifted - shifted.exp().sum(dim=1, keepdim=True).log()
    return (1 - smoothing) * F.nll_loss(log_p, labels) - smoothing * log_p.mean()


@mistake("smoothed_cross_entropy", "marks-whole-columns", MARKS_WHOLE_COLUMNS)
def smoothed_marks_whole_columns(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    q = torch.full_like(logits, smoothing / logits.shape[1])
    q[:, labels] += 1 - smoothing
    return -(q * logits.log_softmax(dim=1)).sum(dim=1).mean()


@mistake("hinge_loss", "true-score-alone", TRUE_SCORE_ALONE)
def hinge_true_score_alone(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    return F.relu(1 - own).mean()


@mistake("hinge_loss", "label-among-rivals", LABEL_AMONG_RIVALS)
def hinge_label_among_rivals(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.amax(dim=1)
    return F.relu(1 - margin).mean()


@mistake("hinge_loss", "masks-with-zero", MASKS_WITH_ZERO)
def hinge_masks_with_zero(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.scatter(1, labels[:, None], 0.0).amax(dim=1)
    return F.relu(1 - margin).mean()


@mistake("hinge_loss", "second-largest-as-rival", SECOND_LARGEST_AS_RIVAL)
def hinge_second_largest_as_rival(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.topk(2, dim=1).values[:, 1]
    return F.relu(1 - margin).mean()


@mistake("hinge_loss", "masks-by-value", MASKS_BY_VALUE)
def hinge_masks_by_value(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.masked_fill(logits == own[:, None], -math.inf).amax(dim=1)
    return F.relu(1 - margin).mean()


@mistake("hinge_loss", "masks-in-place", MASKS_IN_PLACE)
def hinge_masks_in_place(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    logits[torch.arange(len(labels)), labels] = -math.inf
    margin = own - logits.amax(dim=1)
    return F.relu(1 - margin).mean()


@mistake("hinge_loss", "margin-reversed", MARGIN_REVERSED)
def hinge_margin_reversed(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = rival - own
    return F.relu(1 - margin).mean()


@mistake("hinge_loss", "broadcasts-rows", BROADCASTS_ROWS)
def hinge_broadcasts_rows(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own[:, None] - rival
    return F.relu(1 - margin).mean()


@mistake("hinge_loss", "sums-the-batch", SUMS_THE_BATCH)
def hinge_sums_the_batch(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own - rival
    return F.relu(1 - margin).sum()


@mistake(
    "hinge_loss",
    "sums-over-rivals",
    "You add a hinge for every other class. That is another well-known multi-class hinge. This "
    "one looks at the best rival only.",
)
def hinge_sums_over_rivals(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    return (F.relu(1 - own[:, None] + logits).sum(dim=1) - 1).mean()


@mistake(
    "hinge_loss",
    "averages-over-rivals",
    "You add a hinge for every other class and divide by C, as `F.multi_margin_loss` does. This "
    "hinge looks at the best rival only.",
)
def hinge_averages_over_rivals(logits: Tensor, labels: Tensor) -> Tensor:
    return F.multi_margin_loss(logits, labels)


@mistake("hinge_loss", "mask-too-small", MASK_TOO_SMALL)
def hinge_mask_too_small(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.scatter(1, labels[:, None], -999.0).amax(dim=1)
    return F.relu(1 - margin).mean()


@mistake("hinge_loss", "python-max", PYTHON_MAX)
def hinge_python_max(logits: Tensor, labels: Tensor) -> Tensor | float:
    own = logits.gather(1, labels[:, None])[:, 0]
    margins = own - logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    return sum(max(0, 1 - m) for m in margins) / len(labels)


@mistake(
    "hinge_loss",
    "no-floor",
    "A margin above 1 gives you a negative loss, so easy rows cancel the loss of hard ones. Each"
    " row's loss stops at 0, before the mean is taken.",
)
def hinge_no_floor(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    return (1 - own + rival).mean()


@mistake(
    "hinge_loss",
    "asks-for-no-margin",
    "Your loss is 0 as soon as the label wins, and also when all logits are equal. The hinge asks "
    "for a lead of 1.",
)
def hinge_asks_for_no_margin(logits: Tensor, labels: Tensor) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    return F.relu(rival - own).mean()


@mistake("ramp_loss", "true-score-alone", TRUE_SCORE_ALONE, ruins=("survive_wrong_labels",))
def ramp_true_score_alone(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    return (1 - own).clamp(0, 1 - s).mean()


@mistake("ramp_loss", "label-among-rivals", LABEL_AMONG_RIVALS)
def ramp_label_among_rivals(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.amax(dim=1)
    return (1 - margin).clamp(0, 1 - s).mean()


@mistake("ramp_loss", "masks-with-zero", MASKS_WITH_ZERO)
def ramp_masks_with_zero(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.scatter(1, labels[:, None], 0.0).amax(dim=1)
    return (1 - margin).clamp(0, 1 - s).mean()


@mistake("ramp_loss", "second-largest-as-rival", SECOND_LARGEST_AS_RIVAL)
def ramp_second_largest_as_rival(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.topk(2, dim=1).values[:, 1]
    return (1 - margin).clamp(0, 1 - s).mean()


@mistake("ramp_loss", "masks-by-value", MASKS_BY_VALUE)
def ramp_masks_by_value(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.masked_fill(logits == own[:, None], -math.inf).amax(dim=1)
    return (1 - margin).clamp(0, 1 - s).mean()


@mistake("ramp_loss", "masks-in-place", MASKS_IN_PLACE)
def ramp_masks_in_place(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    logits[torch.arange(len(labels)), labels] = -math.inf
    margin = own - logits.amax(dim=1)
    return (1 - margin).clamp(0, 1 - s).mean()


@mistake("ramp_loss", "margin-reversed", MARGIN_REVERSED, ruins=("survive_wrong_labels",))
def ramp_margin_reversed(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = rival - own
    return (1 - margin).clamp(0, 1 - s).mean()


@mistake("ramp_loss", "broadcasts-rows", BROADCASTS_ROWS)
def ramp_broadcasts_rows(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own[:, None] - rival
    return (1 - margin).clamp(0, 1 - s).mean()


@mistake("ramp_loss", "sums-the-batch", SUMS_THE_BATCH)
def ramp_sums_the_batch(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own - rival
    return (1 - margin).clamp(0, 1 - s).sum()


@mistake("ramp_loss", "mask-too-small", MASK_TOO_SMALL)
def ramp_mask_too_small(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.scatter(1, labels[:, None], -999.0).amax(dim=1)
    return (1 - margin).clamp(0, 1 - s).mean()


@mistake("ramp_loss", "python-max", PYTHON_MAX)
def ramp_python_max(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor | float:
    own = logits.gather(1, labels[:, None])[:, 0]
    margins = own - logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    return sum(max(0, 1 - m) - max(0, s - m) for m in margins) / len(labels)


@mistake(
    "ramp_loss",
    "cap-without-gradient",
    "The values are right, but rows with a margin below `s` still have a gradient. The second "
    "hinge must cancel the first one's slope as well as its value, so keep it on autograd's path.",
    ruins=("survive_wrong_labels",),
)
def ramp_cap_without_gradient(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    margin = own - logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    return (F.relu(1 - margin) - F.relu(s - margin.detach())).mean()


@mistake(
    "ramp_loss",
    "no-cap",
    "This is the plain hinge: it keeps growing as the margin falls. Below a margin of `s`, the "
    "ramp is flat.",
    ruins=("survive_wrong_labels",),
)
def ramp_no_cap(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own - rival
    return F.relu(1 - margin).mean()


@mistake(
    "ramp_loss",
    "adds-second-hinge",
    "You add the second hinge, which doubles the slope below `s`. It is there to cancel the first.",
    ruins=("survive_wrong_labels",),
)
def ramp_adds_second_hinge(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own - rival
    return (F.relu(1 - margin) + F.relu(s - margin)).mean()


@mistake(
    "ramp_loss",
    "ignores-s",
    "Your loss levels off at 1 whatever `s` is. It should level off where the margin equals `s`.",
)
def ramp_ignores_s(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own - rival
    return (1 - margin).clamp(0, 1).mean()


@mistake(
    "ramp_loss",
    "s-reversed",
    "Your loss levels off at a margin of -s. `s` is the margin itself, sign included.",
)
def ramp_s_reversed(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own - rival
    return (F.relu(1 - margin) - F.relu(-s - margin)).mean()


@mistake(
    "ramp_loss",
    "drops-to-zero",
    "Below `s` your loss drops to 0, so the worst rows score as well as the best. It should stay "
    "at the height that it has reached.",
)
def ramp_drops_to_zero(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own - rival
    return (F.relu(1 - margin) * (margin > s)).mean()


@mistake(
    "ramp_loss",
    "caps-the-mean",
    "You cap the batch's mean. One row with a huge loss then switches off the gradient of all."
    " Cap each row's loss.",
)
def ramp_caps_the_mean(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own - rival
    return F.relu(1 - margin).mean().clamp(max=1 - s)


@mistake(
    "ramp_loss",
    "rescaled",
    "You scale the ramp so that its top is at 1. Here its slope stays -1, and its top depends on "
    "`s`.",
)
def ramp_rescaled(logits: Tensor, labels: Tensor, s: float = 0.0) -> Tensor:
    own = logits.gather(1, labels[:, None])[:, 0]
    rival = logits.scatter(1, labels[:, None], -math.inf).amax(dim=1)
    margin = own - rival
    return ((1 - margin) / (1 - s)).clamp(0, 1).mean()


@mistake(
    "angular_margin",
    "plain-cosine",
    "You return cos(mθ) at every angle. Beyond π/m it rises again, and would reward a feature for"
    " turning away. The later pieces need the factor (-1)^k and the term -2k.",
)
def psi_plain_cosine(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.clamp(-1 + 1e-7, 1 - 1e-7).acos()
    return (m * theta).cos()


@mistake(
    "angular_margin",
    "no-sign",
    "Your odd pieces rise. cos(mθ) climbs on every second piece, and the factor (-1)^k turns "
    "those over.",
)
def psi_no_sign(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.clamp(-1 + 1e-7, 1 - 1e-7).acos()
    k = (m * theta / math.pi).floor()
    return (m * theta).cos() - 2 * k


@mistake(
    "angular_margin",
    "minus-before-power",
    "Your ψ starts at -1, as if every piece had a minus sign. Python reads `-1 ** k` as `-(1 ** "
    "k)`.",
)
def psi_minus_before_power(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.clamp(-1 + 1e-7, 1 - 1e-7).acos()
    k = (m * theta / math.pi).floor()
    return -(1**k) * (m * theta).cos() - 2 * k


@mistake(
    "angular_margin",
    "no-drop",
    "Each of your pieces starts again from 1. It must begin where the last one ended, which is 2 "
    "lower each time.",
)
def psi_no_drop(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.clamp(-1 + 1e-7, 1 - 1e-7).acos()
    k = (m * theta / math.pi).floor()
    return (-1) ** k * (m * theta).cos()


@mistake(
    "angular_margin",
    "drops-by-k",
    "Your pieces do not meet. Each falls by 2, from its start to its end, so the next must start "
    "2 lower.",
)
def psi_drops_by_k(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.clamp(-1 + 1e-7, 1 - 1e-7).acos()
    k = (m * theta / math.pi).floor()
    return (-1) ** k * (m * theta).cos() - k


@mistake(
    "angular_margin",
    "k-rounded",
    "You round to the nearest piece. k counts the whole pieces that lie below θ, so it is rounded "
    "down.",
)
def psi_k_rounded(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.clamp(-1 + 1e-7, 1 - 1e-7).acos()
    k = (m * theta / math.pi).round()
    return (-1) ** k * (m * theta).cos() - 2 * k


@mistake(
    "angular_margin",
    "k-from-one",
    "Your k is one too large. The first piece, from 0 to π/m, has k = 0.",
    ruins=("narrow_the_angles",),
)
def psi_k_from_one(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.clamp(-1 + 1e-7, 1 - 1e-7).acos()
    k = (m * theta / math.pi).ceil()
    return (-1) ** k * (m * theta).cos() - 2 * k


@mistake(
    "angular_margin",
    "joins-at-cos-pi-over-m",
    "Beyond π/m you go back to cos θ, as if ψ(π/m) were cos(π/m). The first piece ends at cos(m · "
    "π/m) = -1, and ψ must go on down from there.",
)
def psi_joins_at_cos_pi_over_m(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.clamp(-1 + 1e-7, 1 - 1e-7).acos()
    return torch.where(theta <= math.pi / m, (m * theta).cos(), cos_theta)


@mistake(
    "angular_margin",
    "cosine-as-angle",
    "You treat the input as the angle. It is the angle's cosine.",
)
def psi_cosine_as_angle(cos_theta: Tensor, m: int) -> Tensor:
    k = (m * cos_theta / math.pi).floor()
    return (-1) ** k * (m * cos_theta).cos() - 2 * k


@mistake("angular_margin", "cosine-not-multiplied", "You use cos θ where the formula has cos(mθ).")
def psi_cosine_not_multiplied(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.clamp(-1 + 1e-7, 1 - 1e-7).acos()
    k = (m * theta / math.pi).floor()
    return (-1) ** k * cos_theta - 2 * k


@mistake(
    "angular_margin",
    "infinite-gradient",
    "The values are right, but the gradient at cos θ = ±1 is not finite. The usual cause is "
    "`acos`, whose slope is infinite there. Keep it off autograd's path, or away from ±1.",
)
def psi_infinite_gradient(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.acos()
    k = (m * theta / math.pi).floor()
    return (-1) ** k * (m * theta).cos() - 2 * k


@mistake(
    "angular_margin",
    "one-turn-too-many",
    "You have cos((m + 1)θ) in place of cos(mθ). The recurrence starts from cos θ, so for m = 1"
    " its loop should not run at all.",
)
def psi_one_turn_too_many(cos_theta: Tensor, m: int) -> Tensor:
    previous, current = torch.ones_like(cos_theta), cos_theta
    for _ in range(m):
        previous, current = current, 2 * cos_theta * current - previous
    k = (m * cos_theta.detach().acos() / math.pi).floor().clamp(max=m - 1)
    return (-1) ** k * current - 2 * k


@mistake(
    "angular_margin",
    "detached",
    "The values are right, but autograd cannot follow them back to `cos_theta`. Only k may come "
    "from a detached angle: cos(mθ) has to carry the gradient.",
)
def psi_detached(cos_theta: Tensor, m: int) -> Tensor:
    theta = cos_theta.detach().acos()
    k = (m * theta / math.pi).floor()
    return (-1) ** k * (m * theta).cos() - 2 * k


@mistake(
    "large_margin_loss",
    "psi-for-every-class",
    "You apply ψ to every class. The rivals' logits are then lowered like the label's, and no"
    " margin is left. Change only the label's logit.",
    ruins=("narrow_the_angles",),
)
def lsoftmax_psi_for_every_class(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    lengths = features.norm(dim=1)[:, None] * weight.norm(dim=1)
    new = (blend * logits + lengths * psi(logits / lengths)) / (1 + blend)
    return F.cross_entropy(new, labels)


@mistake(
    "large_margin_loss",
    "plain-softmax",
    "Your loss is the plain cross-entropy: the new logit never reaches it. `scatter` and `where` "
    "return a new tensor, and leave the old one as it was.",
    ruins=("narrow_the_angles",),
)
def lsoftmax_plain_softmax(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    return F.cross_entropy(features @ weight.T, labels)


@mistake(
    "large_margin_loss",
    "lengths-left-out",
    "You put ψ itself in place of the logit. ψ replaces only the cosine, and the two lengths "
    "still multiply it.",
)
def lsoftmax_lengths_left_out(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight[labels].norm(dim=1)
    new = (blend * own + psi(own / lengths)) / (1 + blend)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "psi-of-logit",
    "You hand `psi` the logit. It takes the cosine, which is the logit without the two lengths.",
)
def lsoftmax_psi_of_logit(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight[labels].norm(dim=1)
    new = (blend * own + lengths * psi(own)) / (1 + blend)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss", "psi-of-angle", "You hand `psi` the angle. It takes the angle's cosine."
)
def lsoftmax_psi_of_angle(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight[labels].norm(dim=1)
    theta = (own / lengths).clamp(-1, 1).acos()
    new = (blend * own + lengths * psi(theta)) / (1 + blend)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "norm-of-all-weights",
    "You take one norm of the whole weight matrix. ‖W_y‖ is the length of one row, that of the "
    "sample's class.",
)
def lsoftmax_norm_of_all_weights(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight.norm()
    new = (blend * own + lengths * psi(own / lengths)) / (1 + blend)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "norm-of-all-features",
    "You take one norm of the whole batch. ‖x‖ is the length of one row.",
)
def lsoftmax_norm_of_all_features(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm() * weight[labels].norm(dim=1)
    new = (blend * own + lengths * psi(own / lengths)) / (1 + blend)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "squared-lengths",
    "You use squared lengths. A length is the root of the sum of squares.",
)
def lsoftmax_squared_lengths(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.square().sum(dim=1) * weight[labels].square().sum(dim=1)
    new = (blend * own + lengths * psi(own / lengths)) / (1 + blend)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "unit-weights",
    "You scale the weights to length 1. That is a later loss, A-softmax. L-softmax keeps their "
    "lengths.",
)
def lsoftmax_unit_weights(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ F.normalize(weight, dim=1).T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1)
    new = (blend * own + lengths * psi(own / lengths)) / (1 + blend)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "ignores-blend",
    "Your result does not depend on `blend`. A large blend should bring back the plain logit.",
    ruins=("narrow_the_angles",),
)
def lsoftmax_ignores_blend(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight[labels].norm(dim=1)
    new = lengths * psi(own / lengths)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "blend-not-normalised",
    "Your blend is a sum, so the label's logit grows with `blend`. It should be a weighted mean.",
)
def lsoftmax_blend_not_normalised(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight[labels].norm(dim=1)
    new = blend * own + lengths * psi(own / lengths)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "blend-as-share",
    "You weight the two logits by blend and 1 - blend. Here `blend` may be any size: the weights "
    "are blend and 1, over their sum.",
)
def lsoftmax_blend_as_share(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight[labels].norm(dim=1)
    new = blend * own + (1 - blend) * lengths * psi(own / lengths)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "blend-on-wrong-term",
    "Your `blend` weights the logit with the margin. It belongs on the plain one, so that a blend "
    "of 0 gives the full margin.",
)
def lsoftmax_blend_on_wrong_term(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight[labels].norm(dim=1)
    new = (own + blend * lengths * psi(own / lengths)) / (1 + blend)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "lengths-detached",
    "The values are right, but your gradients treat the lengths as constants. They depend on "
    "`features` and `weight` too, so do not detach them.",
)
def lsoftmax_lengths_detached(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = (features.norm(dim=1) * weight[labels].norm(dim=1)).detach()
    new = (blend * own + lengths * psi(own / lengths)) / (1 + blend)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "cosine-detached",
    "The values are right, but no gradient passes through `psi`. That is the gradient which turns"
    " a feature towards its class's weight, so do not detach the cosine.",
)
def lsoftmax_cosine_detached(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight[labels].norm(dim=1)
    new = (blend * own + lengths * psi((own / lengths).detach())) / (1 + blend)
    return F.cross_entropy(logits.scatter(1, labels[:, None], new[:, None]), labels)


@mistake(
    "large_margin_loss",
    "log-of-softmax",
    "Small logits work, but those in the hundreds give NaN or infinity. A probability overflows or "
    "rounds to 0 before you take its logarithm. Hand the new logits to `F.cross_entropy`.",
)
def lsoftmax_log_of_softmax(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight[labels].norm(dim=1)
    new = (blend * own + lengths * psi(own / lengths)) / (1 + blend)
    powers = logits.scatter(1, labels[:, None], new[:, None]).exp()
    return -(new.exp() / powers.sum(dim=1)).log().mean()


@mistake("large_margin_loss", "sums-the-batch", SUMS_THE_BATCH)
def lsoftmax_sums_the_batch(
    features: Tensor,
    weight: Tensor,
    labels: Tensor,
    psi: Callable[[Tensor], Tensor],
    blend: float = 0.0,
) -> Tensor:
    logits = features @ weight.T
    own = logits.gather(1, labels[:, None])[:, 0]
    lengths = features.norm(dim=1) * weight[labels].norm(dim=1)
    new = (blend * own + lengths * psi(own / lengths)) / (1 + blend)
    return F.cross_entropy(
        logits.scatter(1, labels[:, None], new[:, None]), labels, reduction="sum"
    )


@mistake(
    "center_loss",
    "sums-the-batch",
    "You sum over the batch. Added to a mean cross-entropy, that makes λ as many times stronger "
    "as there are rows. Take the mean.",
    ruins=("tighten_the_classes",),
)
def center_sums_the_batch(features: Tensor, labels: Tensor, centers: Tensor) -> Tensor:
    return (features - centers[labels]).square().sum() / 2


@mistake(
    "center_loss",
    "no-half",
    "Your loss is twice as large as it should be. The half is there so that each row's gradient"
    " is simply its offset from the centre.",
)
def center_no_half(features: Tensor, labels: Tensor, centers: Tensor) -> Tensor:
    return (features - centers[labels]).square().sum(dim=1).mean()


@mistake(
    "center_loss",
    "averages-over-dimensions",
    "Your loss is D times too small. A squared distance sums over the D coordinates, and only the "
    "rows are averaged.",
    ruins=("tighten_the_classes",),
)
def center_averages_over_dimensions(features: Tensor, labels: Tensor, centers: Tensor) -> Tensor:
    return (features - centers[labels]).square().mean() / 2


@mistake(
    "center_loss",
    "mean-squared-error",
    "You return the mean squared error of all N × D entries. Sum over a row's coordinates, halve, "
    "and average over the rows.",
)
def center_mean_squared_error(features: Tensor, labels: Tensor, centers: Tensor) -> Tensor:
    return F.mse_loss(features, centers[labels])


@mistake(
    "center_loss",
    "distance-not-squared",
    "You average the distances. The loss takes their squares, so that a far row counts for more.",
)
def center_distance_not_squared(features: Tensor, labels: Tensor, centers: Tensor) -> Tensor:
    return (features - centers[labels]).norm(dim=1).mean() / 2


@mistake(
    "center_loss",
    "distance-to-every-center",
    "You pull each row towards all the centres. It belongs to one, that of its label.",
)
def center_distance_to_every_center(features: Tensor, labels: Tensor, centers: Tensor) -> Tensor:
    return (features[:, None] - centers).square().sum(dim=2).mean() / 2


@mistake(
    "center_loss",
    "batch-means-as-centers",
    "You measure from each class's mean in this batch. Use the `centers` that are given: they "
    "remember earlier batches.",
)
def center_batch_means_as_centers(features: Tensor, labels: Tensor, centers: Tensor) -> Tensor:
    same = (labels[:, None] == labels).to(features.dtype)
    means = same @ features / same.sum(dim=1, keepdim=True)
    return (features - means).square().sum(dim=1).mean() / 2


@mistake(
    "center_loss",
    "root-then-square",
    "The gradient is NaN for a row that lies on its centre. A square root has an infinite slope "
    "at 0, even if you square it again. The loss needs no root.",
)
def center_root_then_square(features: Tensor, labels: Tensor, centers: Tensor) -> Tensor:
    return (features - centers[labels]).square().sum(dim=1).sqrt().square().mean() / 2


@mistake(
    "update_centers",
    "moves-away",
    "Your centres move away from their rows. c - x points from the row to the centre, so it is "
    "subtracted.",
    ruins=("tighten_the_classes",),
)
def update_moves_away(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    offsets = torch.zeros_like(centers).index_add(0, labels, centers[labels] - features)
    counts = torch.bincount(labels, minlength=len(centers))[:, None]
    return centers + rate * offsets / (1 + counts)


@mistake(
    "update_centers",
    "divides-by-count",
    "You divide by n_j. The rule divides by 1 + n_j, which damps a class with few rows, and is "
    "safe for one with none.",
)
def update_divides_by_count(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    offsets = torch.zeros_like(centers).index_add(0, labels, centers[labels] - features)
    counts = torch.bincount(labels, minlength=len(centers))[:, None]
    return centers - rate * offsets / counts.clamp(min=1)


@mistake(
    "update_centers",
    "divides-by-batch-size",
    "You divide by 1 plus the size of the whole batch. n_j counts the rows of class j alone.",
)
def update_divides_by_batch_size(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    offsets = torch.zeros_like(centers).index_add(0, labels, centers[labels] - features)
    return centers - rate * offsets / (1 + len(labels))


@mistake(
    "update_centers",
    "no-division",
    "You use the sum of the offsets undivided, so a class with many rows overshoots.",
    ruins=("tighten_the_classes",),
)
def update_no_division(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    offsets = torch.zeros_like(centers).index_add(0, labels, centers[labels] - features)
    return centers - rate * offsets


@mistake(
    "update_centers",
    "repeated-labels-lost",
    "Only one row of each class counts in your sum. `t[labels] += ...` does not accumulate when a "
    "label repeats. Look up `index_add`, or loop over the classes.",
)
def update_repeated_labels_lost(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    offsets = torch.zeros_like(centers)
    offsets[labels] += centers[labels] - features
    counts = torch.bincount(labels, minlength=len(centers))[:, None]
    return centers - rate * offsets / (1 + counts)


@mistake(
    "update_centers",
    "moves-between-rows",
    "You move a centre after each row, so later rows are measured from a centre that has already "
    "moved. Every term of the sum uses the old centre.",
)
def update_moves_between_rows(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    moved = centers.clone()
    for x, j in zip(features, labels, strict=True):
        moved[j] -= rate * (moved[j] - x) / (1 + (labels == j).sum())
    return moved


@mistake(
    "update_centers",
    "center-counted-once",
    "You subtract the sum of a class's rows from a single copy of its centre. The centre stands "
    "inside the sum, once for each row.",
)
def update_center_counted_once(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    sums = torch.zeros_like(centers).index_add(0, labels, features)
    counts = torch.bincount(labels, minlength=len(centers))[:, None]
    return centers - rate * (centers - sums) / (1 + counts)


@mistake(
    "update_centers",
    "counts-too-short",
    "The shapes clash when the last class is absent from the batch. `bincount` and `one_hot` stop "
    "at the largest label, unless you give them the number of classes.",
)
def update_counts_too_short(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    offsets = torch.zeros_like(centers).index_add(0, labels, centers[labels] - features)
    return centers - rate * offsets / (1 + torch.bincount(labels)[:, None])


@mistake(
    "update_centers", "ignores-rate", "You take the whole step. `rate` says how much of it to take."
)
def update_ignores_rate(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    offsets = torch.zeros_like(centers).index_add(0, labels, centers[labels] - features)
    counts = torch.bincount(labels, minlength=len(centers))[:, None]
    return centers - offsets / (1 + counts)


@mistake(
    "update_centers",
    "fixed-rate",
    "Your rate is always 0.5. That is only its default: use the argument.",
)
def update_fixed_rate(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    offsets = torch.zeros_like(centers).index_add(0, labels, centers[labels] - features)
    counts = torch.bincount(labels, minlength=len(centers))[:, None]
    return centers - 0.5 * offsets / (1 + counts)


@mistake(
    "update_centers",
    "returns-the-step",
    "You return the step. Return the centres after they have taken it.",
)
def update_returns_the_step(
    centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5
) -> Tensor:
    offsets = torch.zeros_like(centers).index_add(0, labels, centers[labels] - features)
    counts = torch.bincount(labels, minlength=len(centers))[:, None]
    return rate * offsets / (1 + counts)


@mistake(
    "update_centers",
    "in-place",
    "The values are right, but you changed the caller's `centers`. Work on a copy, or build a new "
    "tensor.",
)
def update_in_place(centers: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5) -> Tensor:
    offsets = torch.zeros_like(centers).index_add(0, labels, centers[labels] - features)
    counts = torch.bincount(labels, minlength=len(centers))[:, None]
    centers -= rate * offsets / (1 + counts)
    return centers
