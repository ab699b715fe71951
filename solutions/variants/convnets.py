"""Other right answers to 10_convnets."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from solutions.catalogue import variant


@variant("conv2d")
def conv_by_columns(x: Tensor, weight: Tensor, bias: Tensor, stride: int, padding: int) -> Tensor:
    c_out, _, k_h, k_w = weight.shape
    h_out = (x.shape[2] + 2 * padding - k_h) // stride + 1
    columns = F.unfold(x, (k_h, k_w), padding=padding, stride=stride)
    return (weight.view(c_out, -1) @ columns + bias[:, None]).view(len(x), c_out, h_out, -1)


@variant("conv2d")
def conv_by_slices(x: Tensor, weight: Tensor, bias: Tensor, stride: int, padding: int) -> Tensor:
    (n, c_in, h, w), (_, _, k_h, k_w) = x.shape, weight.shape
    padded = x.new_zeros(n, c_in, h + 2 * padding, w + 2 * padding)
    padded[:, :, padding : padding + h, padding : padding + w] = x
    rows, columns = padded.shape[2] - k_h + 1, padded.shape[3] - k_w + 1
    out = bias
    for u in range(k_h):
        for v in range(k_w):
            shifted = padded[:, :, u : u + rows : stride, v : v + columns : stride]
            out = out + shifted.movedim(1, -1) @ weight[:, :, u, v].T
    return out.movedim(-1, 1)


@variant("receptive_field")
def field_from_the_top(kernels: list[int], strides: list[int]) -> int:
    size = 1
    for kernel, stride in zip(reversed(kernels), reversed(strides), strict=True):
        size = (size - 1) * stride + kernel
    return size


@variant("receptive_field")
def field_in_numpy(kernels: list[int], strides: list[int]) -> int:
    return 1 + np.dot(np.array(kernels) - 1, np.cumprod([1, *strides[:-1]]))


@variant("ResidualBlock")
class BlockWithOptionalShortcut(nn.Module):
    def __init__(self, c_in: int, c_out: int, stride: int) -> None:
        super().__init__()
        self.shortcut = None
        if (c_in, stride) != (c_out, 1):
            self.shortcut = nn.Sequential(self.make(c_in, c_out, 1, stride), nn.BatchNorm2d(c_out))
        self.conv1, self.conv2 = self.make(c_in, c_out, 3, stride), self.make(c_out, c_out, 3, 1)
        self.bn1, self.bn2 = nn.BatchNorm2d(c_out), nn.BatchNorm2d(c_out)
        self.relu = nn.ReLU(inplace=True)
        self.bn2.weight.data.fill_(0)

    def make(self, c_in: int, c_out: int, size: int, stride: int) -> nn.Conv2d:
        layer = nn.Conv2d(c_in, c_out, size, stride, size // 2, bias=False)
        nn.init.kaiming_uniform_(layer.weight)
        return layer

    def forward(self, x: Tensor) -> Tensor:
        out = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        out += x if self.shortcut is None else self.shortcut(x)
        return self.relu(out)


@variant("ResidualBlock")
class BlockWithOwnWeights(nn.Module):
    def __init__(self, c_in: int, c_out: int, stride: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            nn.Conv2d(c_in, c_out, kernel_size=3, stride=stride, padding=1, bias=False),
            nn.BatchNorm2d(c_out),
            nn.ReLU(),
            nn.Conv2d(c_out, c_out, kernel_size=3, padding="same", bias=False),
            nn.BatchNorm2d(c_out),
        )
        self.conv1, self.bn1, _, self.conv2, self.bn2 = self.branch
        self.bn2.weight = nn.Parameter(torch.zeros(c_out))
        self.shortcut = nn.Sequential()
        if stride > 1 or c_in != c_out:
            self.shortcut.append(nn.Conv2d(c_in, c_out, 1, stride=stride, bias=False))
            self.shortcut.append(nn.BatchNorm2d(c_out))
        with torch.no_grad():
            for weight in (p for p in self.parameters() if p.ndim == 4):
                weight.copy_(torch.randn_like(weight) * math.sqrt(2 / weight[0].numel()))

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.branch(x) + self.shortcut(x))


@variant("patch_whitening")
def whitening_by_zca(images: Tensor, size: int, eps: float) -> Tensor:
    windows = images.unfold(2, size, 1).unfold(3, size, 1).permute(0, 2, 3, 1, 4, 5)
    centred = windows.flatten(3).flatten(0, 2) - windows.mean((0, 1, 2)).flatten()
    u, s, _ = torch.linalg.svd(centred.T @ centred / len(centred))
    return (u @ torch.diag((s + eps).rsqrt()) @ u.T).reshape(-1, *windows.shape[3:])


@variant("patch_whitening")
def whitening_by_cholesky(images: Tensor, size: int, eps: float) -> Tensor:
    covariance = torch.cat(list(F.unfold(images.double(), size)), dim=1).cov(correction=0)
    covariance.diagonal().add_(eps)
    inverse = torch.linalg.inv(torch.linalg.cholesky(covariance))
    return inverse.to(images.dtype).unflatten(1, (-1, size, size))


@variant("cutmix")
def cutmix_in_numpy(images: Tensor, targets: Tensor, alpha: float) -> tuple[Tensor, Tensor]:
    ratio, corners = np.sqrt(1 - np.random.beta(alpha, alpha)), []
    for side in images.shape[2:]:
        reach = int(side * ratio) // 2
        corners += np.clip(np.random.randint(side) + np.array([-reach, reach]), 0, side).tolist()
    top, bottom, left, right = corners
    out = images.clone()
    out[..., top:bottom, left:right] = images.roll(1, 0)[..., top:bottom, left:right]
    kept = 1 - (bottom - top) * (right - left) / images[0, 0].numel()
    return out, kept * targets + (1 - kept) * targets.roll(1, 0)


@variant("cutmix")
def cutmix_with_a_box_each(images: Tensor, targets: Tensor, alpha: float) -> tuple[Tensor, Tensor]:
    n, _, h, w = images.shape
    reach = (1 - torch.distributions.Beta(alpha, alpha).sample((n, 1))).sqrt() / 2
    down, across = (abs((torch.arange(s) + 0.5) / s - torch.rand(n, 1)) < reach for s in (h, w))
    mask = (down[:, None, :, None] & across[:, None, None, :]).to(images)
    area = mask.mean((2, 3))
    return images.lerp(images.flip(0), mask), targets.lerp(targets.flip(0), area)


@variant("load_backbone")
def load_and_inspect(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    state = {k[7:] if k.startswith("module.") else k: v for k, v in state.items()}
    kept = {k: v for k, v in state.items() if not k.startswith(head + ".")}
    report = model.load_state_dict(kept, strict=False)
    for name in report.missing_keys + report.unexpected_keys:
        if not name.startswith(head + "."):
            raise KeyError(name)


@variant("load_backbone")
def load_by_hand(model: nn.Module, state: dict[str, Tensor], head: str) -> None:
    ours, theirs = (
        {k.removeprefix("module."): v for k, v in entries.items()}
        for entries in (model.state_dict(), state)
    )
    for name in sorted(ours.keys() | theirs.keys()):
        if name.partition(".")[0] == head:
            continue
        if name not in ours or name not in theirs or ours[name].shape != theirs[name].shape:
            raise ValueError(f"{name} does not match")
        ours[name].copy_(theirs[name])


@variant("binary_cross_entropy")
def bce_if_clamp_has_slope_one_at_its_limit(logits: Tensor, targets: Tensor) -> Tensor:
    right = logits + (-logits.clamp(min=0)).exp().log1p()
    left = logits.clamp(max=0).exp().log1p()
    return (torch.where(logits >= 0, right, left) - targets * logits).mean()


@variant("binary_cross_entropy")
def bce_if_clamp_has_slope_zero_at_its_limit(logits: Tensor, targets: Tensor) -> Tensor:
    small = torch.where(logits > 0, -logits, logits)
    return (logits.clamp(min=0) + small.exp().log1p() - targets * logits).mean()


@variant("binary_cross_entropy")
def bce_by_magnitude(logits: Tensor, targets: Tensor) -> Tensor:
    positive_part = (logits + logits.abs()) / 2
    return (positive_part - logits * targets + (1 + (-logits.abs()).exp()).log()).mean()


@variant("binary_cross_entropy")
def bce_by_logaddexp(logits: Tensor, targets: Tensor) -> Tensor:
    return torch.mean(torch.logaddexp(torch.zeros_like(logits), logits) - targets * logits)


@variant("focal_loss")
def focal_by_reweighting(logits: Tensor, targets: Tensor, gamma: float) -> Tensor:
    p = torch.sigmoid(logits)
    q = p * targets + (1 - p) * (1 - targets)
    each = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return (each * (1 - q).pow(gamma)).mean()


@variant("focal_loss")
def focal_in_logs(logits: Tensor, targets: Tensor, gamma: float) -> Tensor:
    wrongness = torch.where(targets.bool(), -logits, logits)
    return torch.mean(torch.exp(-gamma * F.softplus(-wrongness)) * F.softplus(wrongness))


@variant("speed_run")
def run_with_sgd() -> tuple[nn.Module, dict]:
    model = nn.Sequential()
    for c_in, c_out, pools in [
        (1, 16, 1),
        (16, 12, 0),
        (12, 12, 0),
        (12, 16, 1),
        (16, 16, 0),
        (16, 16, 0),
    ]:
        model.append(nn.Conv1d(c_in, c_out, 3 if c_in > 1 else 5, padding="same", bias=False))
        model.extend([nn.MaxPool1d(2)] * pools + [nn.BatchNorm1d(c_out), nn.GELU()])
    model.extend([nn.AdaptiveMaxPool1d(1), nn.Flatten(), nn.Linear(16, 10)])
    return model, {
        "epochs": 4,
        "lr": 0.15,
        "batch_size": 40,
        "weight_decay": 0.003,
        "smoothing": 0.1,
    }


@variant("speed_run")
def run_with_own_class() -> tuple[nn.Module, dict]:
    class Net(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            sizes = [(1, 12, 5), (12, 12, 3), (12, 12, 3), (12, 16, 3), (16, 20, 3)]
            self.filters = nn.ModuleList(nn.Conv1d(*size, padding="same") for size in sizes)
            self.norms = nn.ModuleList(nn.BatchNorm1d(size[1]) for size in sizes)
            self.head = nn.LazyLinear(10)

        def forward(self, x: Tensor) -> Tensor:
            for index, (filters, norm) in enumerate(zip(self.filters, self.norms, strict=True)):
                x = F.silu(norm(F.max_pool1d(filters(x), 2 if index in (0, 3) else 1)))
            return self.head(x.amax(-1))

    return Net(), {
        "epochs": 5,
        "lr": 0.04,
        "batch_size": 50,
        "optimizer": lambda parameters, lr: torch.optim.AdamW(parameters, lr, weight_decay=0.1),
        "schedule": lambda done: min(10 * done, 1, 2 * (1 - done)),
        "loss": nn.CrossEntropyLoss(label_smoothing=0.1),
    }
