"""Known mistakes in 11_transformers."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from solutions.catalogue import mistake
from trainlab.experiments.language.models import LanguageModel


@mistake(
    "next_token_loss",
    "no-shift",
    "You score each position on its own token, which the model was given as input. Its target "
    "is the token after it.",
    ruins=("learn_from_padded_rows",),
)
def loss_no_shift(logits: Tensor, tokens: Tensor, pad: int) -> Tensor:
    return F.cross_entropy(logits.mT, tokens, ignore_index=pad)


@mistake(
    "next_token_loss",
    "counts-padding",
    "Predictions of `pad` count in your mean. Leave them out of both the sum and the count.",
    ruins=("learn_from_padded_rows",),
)
def loss_counts_padding(logits: Tensor, tokens: Tensor, pad: int) -> Tensor:
    return F.cross_entropy(logits[:, :-1].mT, tokens[:, 1:])


@mistake(
    "next_token_loss",
    "divides-by-all",
    "Padding adds nothing to your sum, but you still divide by all the positions. Divide by the "
    "number of predictions that count.",
)
def loss_divides_by_all(logits: Tensor, tokens: Tensor, pad: int) -> Tensor:
    losses = F.cross_entropy(logits[:, :-1].mT, tokens[:, 1:], reduction="none")
    return (losses * (tokens[:, 1:] != pad)).mean()


@mistake(
    "next_token_loss",
    "masks-by-input",
    "You leave out the positions whose input is `pad`. The last real token of a short row then "
    "still has to predict padding. Look at the target.",
)
def loss_masks_by_input(logits: Tensor, tokens: Tensor, pad: int) -> Tensor:
    losses = F.cross_entropy(logits[:, :-1].mT, tokens[:, 1:], reduction="none")
    return losses[tokens[:, :-1] != pad].mean()


@mistake(
    "next_token_loss",
    "mean-of-rows",
    "You average each row, and then the rows, so a token in a short row weighs more. Take one "
    "mean over the whole batch.",
)
def loss_mean_of_rows(logits: Tensor, tokens: Tensor, pad: int) -> Tensor:
    losses = F.cross_entropy(logits[:, :-1].mT, tokens[:, 1:], reduction="none")
    counts = tokens[:, 1:] != pad
    return ((losses * counts).sum(1) / counts.sum(1).clamp(min=1)).mean()


@mistake(
    "next_token_loss",
    "log-of-softmax",
    "A tiny probability rounds to 0, and its logarithm is infinite. Go from logits to "
    "log-probabilities in one step.",
)
def loss_log_of_softmax(logits: Tensor, tokens: Tensor, pad: int) -> Tensor:
    chances = logits[:, :-1].softmax(-1).gather(-1, tokens[:, 1:, None])[..., 0]
    return -chances[tokens[:, 1:] != pad].log().mean()


@mistake(
    "attention",
    "no-scale",
    "The scores are not scaled, so their std grows with the head size d. Bring their variance "
    "back to 1.",
)
def attention_no_scale(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    scores = q @ k.mT
    if causal:
        scores = scores + torch.full_like(scores, -math.inf).triu(1)
    return scores.softmax(-1) @ v


@mistake(
    "attention",
    "divides-by-d",
    "You divide the scores by d, which is their variance. Divide by their std.",
)
def attention_divides_by_d(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    scores = q @ k.mT / q.shape[-1]
    if causal:
        scores = scores + torch.full_like(scores, -math.inf).triu(1)
    return scores.softmax(-1) @ v


@mistake(
    "attention",
    "softmax-over-queries",
    "Your weights add up to 1 down each column. Each query shares its weight among the keys, so "
    "each row must add up to 1.",
)
def attention_softmax_over_queries(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    scores = q @ k.mT / q.shape[-1] ** 0.5
    if causal:
        scores = scores + torch.full_like(scores, -math.inf).triu(1)
    return scores.softmax(-2) @ v


@mistake(
    "attention",
    "masks-with-zero",
    "You set the future's scores to 0, but exp(0) = 1, so the future still gets weight. Which "
    "score gives a weight of 0?",
)
def attention_masks_with_zero(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    scores = q @ k.mT / q.shape[-1] ** 0.5
    return (scores.tril() if causal else scores).softmax(-1) @ v


@mistake(
    "attention",
    "masks-after-softmax",
    "You remove the future after the softmax. The rows no longer add up to 1, and future keys "
    "still change the result through the denominator. Mask the scores.",
)
def attention_masks_after_softmax(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    weights = (q @ k.mT / q.shape[-1] ** 0.5).softmax(-1)
    return (weights.tril() if causal else weights) @ v


@mistake(
    "attention",
    "masks-the-past",
    "Your mask is the wrong way round: it hides the past and shows the future. Row i is a "
    "query, and may see the columns up to i.",
    ruins=("beat_the_bigram",),
)
def attention_masks_the_past(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    scores = q @ k.mT / q.shape[-1] ** 0.5
    if causal:
        scores = scores + torch.full_like(scores, -math.inf).tril(-1)
    return scores.softmax(-1) @ v


@mistake(
    "rms_norm",
    "subtracts-mean",
    "You subtract the mean, as layer norm does. RMS norm only divides.",
)
def norm_subtracts_mean(x: Tensor, gain: Tensor, eps: float) -> Tensor:
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    return (F.layer_norm(wide, x.shape[-1:], eps=eps) * gain).to(x.dtype)


@mistake(
    "rms_norm",
    "sums-squares",
    "You divide by the vector's length, the root of the sum of its squares. The RMS is the root "
    "of their mean.",
)
def norm_sums_squares(x: Tensor, gain: Tensor, eps: float) -> Tensor:
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    return (wide / (wide.square().sum(-1, keepdim=True) + eps).sqrt() * gain).to(x.dtype)


@mistake(
    "rms_norm",
    "one-rms-for-all",
    "You take one mean square over the whole tensor. Each vector along the last axis has its own.",
)
def norm_one_rms_for_all(x: Tensor, gain: Tensor, eps: float) -> Tensor:
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    return (wide / (wide.square().mean() + eps).sqrt() * gain).to(x.dtype)


@mistake(
    "rms_norm",
    "eps-outside-root",
    "You add `eps` after the square root. It belongs under the root.",
)
def norm_eps_outside_root(x: Tensor, gain: Tensor, eps: float) -> Tensor:
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    return (wide / (wide.square().mean(-1, keepdim=True).sqrt() + eps) * gain).to(x.dtype)


@mistake(
    "rms_norm",
    "squares-in-float16",
    "A square, or the mean of the squares, passes through float16, where 256² is already infinite "
    "and 0.0001² is 0. Convert to a wider dtype first, and back only at the very end.",
)
def norm_squares_in_float16(x: Tensor, gain: Tensor, eps: float) -> Tensor:
    return x / (x.square().mean(-1, keepdim=True) + eps).sqrt() * gain


@mistake(
    "rms_norm",
    "always-float32",
    "You convert every input to float32, which costs float64 half of its digits. Convert only "
    "what is narrower than float32.",
)
def norm_always_float32(x: Tensor, gain: Tensor, eps: float) -> Tensor:
    wide = x.float()
    return (wide / (wide.square().mean(-1, keepdim=True) + eps).sqrt() * gain).to(x.dtype)


@mistake(
    "swiglu",
    "sigmoid-gate",
    "Your gate is σ(z), as in the original GLU. SwiGLU's gate is SiLU, which is z times σ(z).",
)
def swiglu_sigmoid_gate(x: Tensor, w_gate: Tensor, w_up: Tensor, w_down: Tensor) -> Tensor:
    return F.linear(F.linear(x, w_gate).sigmoid() * F.linear(x, w_up), w_down)


@mistake(
    "swiglu",
    "swaps-gate-and-up",
    "You apply SiLU to the `w_up` projection. It belongs on the `w_gate` projection.",
)
def swiglu_swaps_gate_and_up(x: Tensor, w_gate: Tensor, w_up: Tensor, w_down: Tensor) -> Tensor:
    return F.linear(F.linear(x, w_gate) * F.silu(F.linear(x, w_up)), w_down)


@mistake(
    "swiglu",
    "activates-product",
    "You apply SiLU to the product. Apply it to the gate alone, and multiply afterwards.",
)
def swiglu_activates_product(x: Tensor, w_gate: Tensor, w_up: Tensor, w_down: Tensor) -> Tensor:
    return F.linear(F.silu(F.linear(x, w_gate) * F.linear(x, w_up)), w_down)


@mistake(
    "swiglu",
    "adds-projections",
    "You add the two projections. A gate multiplies, entry by entry.",
)
def swiglu_adds_projections(x: Tensor, w_gate: Tensor, w_up: Tensor, w_down: Tensor) -> Tensor:
    return F.linear(F.silu(F.linear(x, w_gate)) + F.linear(x, w_up), w_down)


@mistake(
    "swiglu",
    "exp-overflows",
    "Your exp(−z) is infinite for a very negative z, and its gradient is then NaN. torch's own "
    "sigmoid and SiLU avoid that.",
)
def swiglu_exp_overflows(x: Tensor, w_gate: Tensor, w_up: Tensor, w_down: Tensor) -> Tensor:
    z = F.linear(x, w_gate)
    return F.linear(z / (1 + torch.exp(-z)) * F.linear(x, w_up), w_down)


@mistake(
    "TransformerBlock",
    "always-post-norm",
    "With `pre_norm=True` you still normalise the sums. In a pre-norm block only the branches' "
    "inputs are normalised.",
    ruins=("train_a_deep_transformer",),
)
class BlockAlwaysPostNorm(nn.Module):
    def __init__(self, width: int, heads: int, pre_norm: bool) -> None:
        super().__init__()
        self.heads, self.pre_norm = heads, pre_norm
        self.norm1, self.norm2 = (nn.RMSNorm(width, 1e-5) for _ in range(2))
        self.qkv, self.out = (nn.Linear(width, n * width, False) for n in (3, 1))
        self.gate, self.up = (nn.Linear(width, 8 * width // 3, False) for _ in range(2))
        self.down = nn.Linear(8 * width // 3, width, False)

    def attend(self, h: Tensor) -> Tensor:
        q, k, v = (
            t.unflatten(-1, (self.heads, -1)).transpose(1, 2) for t in self.qkv(h).chunk(3, -1)
        )
        y = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(y.transpose(1, 2).reshape(h.shape))

    def feed(self, h: Tensor) -> Tensor:
        return self.down(F.silu(self.gate(h)) * self.up(h))

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm1(x + self.attend(x))
        return self.norm2(x + self.feed(x))


@mistake(
    "TransformerBlock",
    "normalises-the-skip",
    "In your pre-norm block the skip starts after the norm, so the stream itself is normalised. "
    "Add the branch to the `x` that came in.",
)
class BlockNormalisesTheSkip(nn.Module):
    def __init__(self, width: int, heads: int, pre_norm: bool) -> None:
        super().__init__()
        self.heads, self.pre_norm = heads, pre_norm
        self.norm1, self.norm2 = (nn.RMSNorm(width, 1e-5) for _ in range(2))
        self.qkv, self.out = (nn.Linear(width, n * width, False) for n in (3, 1))
        self.gate, self.up = (nn.Linear(width, 8 * width // 3, False) for _ in range(2))
        self.down = nn.Linear(8 * width // 3, width, False)

    def attend(self, h: Tensor) -> Tensor:
        q, k, v = (
            t.unflatten(-1, (self.heads, -1)).transpose(1, 2) for t in self.qkv(h).chunk(3, -1)
        )
        y = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(y.transpose(1, 2).reshape(h.shape))

    def feed(self, h: Tensor) -> Tensor:
        return self.down(F.silu(self.gate(h)) * self.up(h))

    def forward(self, x: Tensor) -> Tensor:
        for norm, branch in ((self.norm1, self.attend), (self.norm2, self.feed)):
            x = norm(x) if self.pre_norm else x
            x = x + branch(x) if self.pre_norm else norm(x + branch(x))
        return x


@mistake(
    "TransformerBlock",
    "sees-the-future",
    "Your attention is not causal, so each position sees the token that it must predict.",
)
class BlockSeesTheFuture(nn.Module):
    def __init__(self, width: int, heads: int, pre_norm: bool) -> None:
        super().__init__()
        self.heads, self.pre_norm = heads, pre_norm
        self.norm1, self.norm2 = (nn.RMSNorm(width, 1e-5) for _ in range(2))
        self.qkv, self.out = (nn.Linear(width, n * width, False) for n in (3, 1))
        self.gate, self.up = (nn.Linear(width, 8 * width // 3, False) for _ in range(2))
        self.down = nn.Linear(8 * width // 3, width, False)

    def attend(self, h: Tensor) -> Tensor:
        q, k, v = (
            t.unflatten(-1, (self.heads, -1)).transpose(1, 2) for t in self.qkv(h).chunk(3, -1)
        )
        y = F.scaled_dot_product_attention(q, k, v)
        return self.out(y.transpose(1, 2).reshape(h.shape))

    def feed(self, h: Tensor) -> Tensor:
        return self.down(F.silu(self.gate(h)) * self.up(h))

    def forward(self, x: Tensor) -> Tensor:
        if self.pre_norm:
            x = x + self.attend(self.norm1(x))
            return x + self.feed(self.norm2(x))
        x = self.norm1(x + self.attend(x))
        return self.norm2(x + self.feed(x))


@mistake(
    "TransformerBlock",
    "splits-without-transposing",
    "You reshape straight to (B, heads, T, d), which mixes positions with heads. Split the last "
    "axis first, and then swap two axes.",
)
class BlockSplitsWithoutTransposing(nn.Module):
    def __init__(self, width: int, heads: int, pre_norm: bool) -> None:
        super().__init__()
        self.heads, self.pre_norm = heads, pre_norm
        self.norm1, self.norm2 = (nn.RMSNorm(width, 1e-5) for _ in range(2))
        self.qkv, self.out = (nn.Linear(width, n * width, False) for n in (3, 1))
        self.gate, self.up = (nn.Linear(width, 8 * width // 3, False) for _ in range(2))
        self.down = nn.Linear(8 * width // 3, width, False)

    def attend(self, h: Tensor) -> Tensor:
        q, k, v = (t.reshape(len(h), self.heads, h.shape[1], -1) for t in self.qkv(h).chunk(3, -1))
        y = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(y.transpose(1, 2).reshape(h.shape))

    def feed(self, h: Tensor) -> Tensor:
        return self.down(F.silu(self.gate(h)) * self.up(h))

    def forward(self, x: Tensor) -> Tensor:
        if self.pre_norm:
            x = x + self.attend(self.norm1(x))
            return x + self.feed(self.norm2(x))
        x = self.norm1(x + self.attend(x))
        return self.norm2(x + self.feed(x))


@mistake(
    "TransformerBlock",
    "joins-without-transposing",
    "You reshape (B, heads, T, d) straight to (B, T, width), which mixes positions with heads. "
    "Swap the two axes back first.",
)
class BlockJoinsWithoutTransposing(nn.Module):
    def __init__(self, width: int, heads: int, pre_norm: bool) -> None:
        super().__init__()
        self.heads, self.pre_norm = heads, pre_norm
        self.norm1, self.norm2 = (nn.RMSNorm(width, 1e-5) for _ in range(2))
        self.qkv, self.out = (nn.Linear(width, n * width, False) for n in (3, 1))
        self.gate, self.up = (nn.Linear(width, 8 * width // 3, False) for _ in range(2))
        self.down = nn.Linear(8 * width // 3, width, False)

    def attend(self, h: Tensor) -> Tensor:
        q, k, v = (
            t.unflatten(-1, (self.heads, -1)).transpose(1, 2) for t in self.qkv(h).chunk(3, -1)
        )
        y = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(y.reshape(h.shape))

    def feed(self, h: Tensor) -> Tensor:
        return self.down(F.silu(self.gate(h)) * self.up(h))

    def forward(self, x: Tensor) -> Tensor:
        if self.pre_norm:
            x = x + self.attend(self.norm1(x))
            return x + self.feed(self.norm2(x))
        x = self.norm1(x + self.attend(x))
        return self.norm2(x + self.feed(x))


@mistake(
    "TransformerBlock",
    "splits-heads-first",
    "You cut the output of `qkv` into heads, and each head into q, k and v. The order is the "
    "reverse: first three equal parts, then heads.",
)
class BlockSplitsHeadsFirst(nn.Module):
    def __init__(self, width: int, heads: int, pre_norm: bool) -> None:
        super().__init__()
        self.heads, self.pre_norm = heads, pre_norm
        self.norm1, self.norm2 = (nn.RMSNorm(width, 1e-5) for _ in range(2))
        self.qkv, self.out = (nn.Linear(width, n * width, False) for n in (3, 1))
        self.gate, self.up = (nn.Linear(width, 8 * width // 3, False) for _ in range(2))
        self.down = nn.Linear(8 * width // 3, width, False)

    def attend(self, h: Tensor) -> Tensor:
        q, k, v = self.qkv(h).unflatten(-1, (self.heads, -1)).transpose(1, 2).chunk(3, -1)
        y = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(y.transpose(1, 2).reshape(h.shape))

    def feed(self, h: Tensor) -> Tensor:
        return self.down(F.silu(self.gate(h)) * self.up(h))

    def forward(self, x: Tensor) -> Tensor:
        if self.pre_norm:
            x = x + self.attend(self.norm1(x))
            return x + self.feed(self.norm2(x))
        x = self.norm1(x + self.attend(x))
        return self.norm2(x + self.feed(x))


@mistake(
    "scaled_backward",
    "never-scales",
    "Your backward pass runs on the unscaled loss, so small gradients round to 0 on the way. "
    "Scale before you call `backward`.",
    ruins=("train_in_float16",),
)
def backward_never_scales(loss: Tensor, params: list[Tensor], scale: float) -> bool:
    for p in params:
        p.grad = None
    loss.backward()
    return all(p.grad.isfinite().all() for p in params if p.grad is not None)


@mistake(
    "scaled_backward",
    "never-unscales",
    "Your gradients are still `scale` times too large. Divide them after the backward pass.",
)
def backward_never_unscales(loss: Tensor, params: list[Tensor], scale: float) -> bool:
    for p in params:
        p.grad = None
    (scale * loss).backward()
    return all(p.grad.isfinite().all() for p in params if p.grad is not None)


@mistake(
    "scaled_backward",
    "keeps-old-gradients",
    "`backward` adds to whatever `.grad` holds. Clear it first.",
)
def backward_keeps_old_gradients(loss: Tensor, params: list[Tensor], scale: float) -> bool:
    (scale * loss).backward()
    grads = [p.grad.div_(scale) for p in params if p.grad is not None]
    return all(g.isfinite().all() for g in grads)


@mistake(
    "scaled_backward",
    "tests-the-loss",
    "You return True although a gradient is not finite. The loss can be finite while the "
    "backward pass overflows, so test the gradients themselves.",
    ruins=("train_in_float16",),
)
def backward_tests_the_loss(loss: Tensor, params: list[Tensor], scale: float) -> bool:
    for p in params:
        p.grad = None
    (scale * loss).backward()
    for p in params:
        if p.grad is not None:
            p.grad /= scale
    return bool((scale * loss).isfinite())


@mistake(
    "scaled_backward",
    "tests-only-nan",
    "You look for NaN only. An overflow gives infinity, which is not finite either.",
)
def backward_tests_only_nan(loss: Tensor, params: list[Tensor], scale: float) -> bool:
    for p in params:
        p.grad = None
    (scale * loss).backward()
    grads = [p.grad.div_(scale) for p in params if p.grad is not None]
    return not any(g.isnan().any() for g in grads)


@mistake(
    "scaled_backward",
    "tests-one-parameter",
    "Only the last parameter decides your result. One bad entry in any gradient must make it "
    "False.",
)
def backward_tests_one_parameter(loss: Tensor, params: list[Tensor], scale: float) -> bool:
    for p in params:
        p.grad = None
    (scale * loss).backward()
    grads = [p.grad.div_(scale) for p in params if p.grad is not None]
    for g in grads:
        finite = bool(g.isfinite().all())
    return finite


@mistake(
    "init_transformer",
    "ignores-depth",
    "`out` and `down` end with the same rule as the other linear layers. They need the factor "
    "for depth, and no later loop may overwrite it.",
    ruins=("start_a_deep_transformer",),
)
def init_ignores_depth(model: LanguageModel) -> None:
    for name, p in model.named_parameters():
        if p.ndim == 1:
            nn.init.constant_(p, float(name.endswith("weight")))
        elif isinstance(model.get_submodule(name.rpartition(".")[0]), nn.Embedding):
            nn.init.normal_(p)
        else:
            nn.init.normal_(p, std=p.shape[1] ** -0.5)


@mistake(
    "init_transformer",
    "counts-blocks",
    "You scale by the number of blocks. Each block adds two branches to the stream.",
)
def init_counts_blocks(model: LanguageModel) -> None:
    for name, p in model.named_parameters():
        if p.ndim == 1:
            nn.init.constant_(p, float(name.endswith("weight")))
        elif isinstance(model.get_submodule(name.rpartition(".")[0]), nn.Embedding):
            nn.init.normal_(p)
        else:
            nn.init.normal_(p, std=p.shape[1] ** -0.5)
        if name.endswith((".out.weight", ".down.weight")):
            p.data /= math.sqrt(len(model.blocks))


@mistake(
    "init_transformer",
    "depth-without-root",
    "You divide the std by 2L. It is the variance that must be divided by 2L.",
)
def init_depth_without_root(model: LanguageModel) -> None:
    for name, p in model.named_parameters():
        if p.ndim == 1:
            nn.init.constant_(p, float(name.endswith("weight")))
        elif isinstance(model.get_submodule(name.rpartition(".")[0]), nn.Embedding):
            nn.init.normal_(p)
        else:
            nn.init.normal_(p, std=p.shape[1] ** -0.5)
        if name.endswith((".out.weight", ".down.weight")):
            p.data /= 2 * len(model.blocks)


@mistake(
    "init_transformer",
    "uses-fan-out",
    "You take n from the number of a layer's outputs. A weight has shape (fan-out, fan-in).",
)
def init_uses_fan_out(model: LanguageModel) -> None:
    for name, p in model.named_parameters():
        if p.ndim == 1:
            nn.init.constant_(p, float(name.endswith("weight")))
        elif isinstance(model.get_submodule(name.rpartition(".")[0]), nn.Embedding):
            nn.init.normal_(p)
        else:
            nn.init.normal_(p, std=p.shape[0] ** -0.5)
        if name.endswith((".out.weight", ".down.weight")):
            p.data /= math.sqrt(2 * len(model.blocks))


@mistake(
    "init_transformer",
    "uses-xavier",
    "You use Xavier's rule, whose n is the mean of the fan-in and the fan-out. Here n is the "
    "fan-in alone, which is LeCun's rule.",
)
def init_uses_xavier(model: LanguageModel) -> None:
    for name, p in model.named_parameters():
        if p.ndim == 1:
            nn.init.constant_(p, float(name.endswith("weight")))
        elif isinstance(model.get_submodule(name.rpartition(".")[0]), nn.Embedding):
            nn.init.normal_(p)
        elif name.endswith((".out.weight", ".down.weight")):
            nn.init.normal_(p, std=(2 * len(model.blocks) * p.shape[1]) ** -0.5)
        else:
            nn.init.xavier_normal_(p)


@mistake(
    "init_transformer",
    "matches-part-of-name",
    "You give the factor for depth to more layers than `out` and `down`, such as one called "
    "`readout`. Take those two from each of `model.blocks`.",
)
def init_matches_part_of_name(model: LanguageModel) -> None:
    for name, p in model.named_parameters():
        if p.ndim == 1:
            nn.init.constant_(p, float(name.endswith("weight")))
        elif isinstance(model.get_submodule(name.rpartition(".")[0]), nn.Embedding):
            nn.init.normal_(p)
        else:
            nn.init.normal_(p, std=p.shape[1] ** -0.5)
        if name.endswith(("out.weight", "down.weight")):
            p.data /= math.sqrt(2 * len(model.blocks))
