"""Other correct answers to 09_optimization."""

import math
from collections.abc import Iterable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.utils.data import DataLoader, TensorDataset

from solutions.catalogue import variant


@variant("train_epoch")
def train_epoch_with_a_loader(
    model: nn.Module, x: Tensor, y: Tensor, optimizer: Optimizer, batch_size: int
) -> float:
    model.train()
    optimizer.zero_grad()
    losses = []
    for inputs, labels in DataLoader(TensorDataset(x, y), batch_size=batch_size, shuffle=True):
        each = F.cross_entropy(model(inputs), labels, reduction="none")
        each.mean().backward()
        optimizer.step()
        optimizer.zero_grad()
        losses += each.tolist()
    return sum(losses) / len(losses)


@variant("train_epoch")
def train_epoch_with_numpy(
    model: nn.Module, x: Tensor, y: Tensor, optimizer: Optimizer, batch_size: int
) -> float:
    model.train()
    order = np.random.permutation(len(x))
    x, y, total = x[order], y[order], 0.0
    for start in range(0, len(x), batch_size):
        inputs, labels = x[start : start + batch_size], y[start : start + batch_size]
        with torch.no_grad():
            total += F.cross_entropy(model.forward(inputs), labels, reduction="sum").item()
        model.zero_grad(set_to_none=False)
        F.nll_loss(model(inputs).log_softmax(1), labels).backward()
        optimizer.step()
    return total / len(x)


@variant("momentum_step")
def momentum_step_by_methods(
    param: Tensor, grad: Tensor, velocity: Tensor, lr: float, momentum: float
) -> tuple[Tensor, Tensor]:
    new = grad.add(velocity, alpha=momentum)
    return param.sub(new, alpha=lr), new


@variant("momentum_step")
def momentum_step_on_copies(
    param: Tensor, grad: Tensor, velocity: Tensor, lr: float, momentum: float
) -> tuple[Tensor, Tensor]:
    param, velocity = param.clone(), velocity.clone()
    with torch.no_grad():
        velocity *= momentum
        velocity += grad
        param -= lr * velocity
    return param, velocity


@variant("adam_step")
def adam_step_by_lerp(
    param: Tensor,
    grad: Tensor,
    m: Tensor,
    v: Tensor,
    step: int,
    lr: float,
    betas: tuple[float, float],
    eps: float,
) -> tuple[Tensor, Tensor, Tensor]:
    m, v = m.lerp(grad, 1 - betas[0]), v.lerp(grad * grad, 1 - betas[1])
    spread = v.sqrt() / math.sqrt(1 - betas[1] ** step) + eps
    return param.addcdiv(m, spread, value=-lr / (1 - betas[0] ** step)), m, v


@variant("adam_step")
def adam_step_with_a_corrected_rate(
    param: Tensor,
    grad: Tensor,
    m: Tensor,
    v: Tensor,
    step: int,
    lr: float,
    betas: tuple[float, float],
    eps: float,
) -> tuple[Tensor, Tensor, Tensor]:
    m = m + (1 - betas[0]) * (grad - m)
    v = v + (1 - betas[1]) * (grad.square() - v)
    root = (1 - betas[1] ** step) ** 0.5
    rate = lr * root / (1 - betas[0] ** step)
    return param - rate * m / (v**0.5 + eps * root), m, v


@variant("adamw_step")
def adamw_step_in_one_update(
    param: Tensor,
    grad: Tensor,
    m: Tensor,
    v: Tensor,
    step: int,
    lr: float,
    betas: tuple[float, float],
    eps: float,
    weight_decay: float,
) -> tuple[Tensor, Tensor, Tensor]:
    beta1, beta2 = betas
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad**2
    m_hat, v_hat = m / (1 - beta1**step), v / (1 - beta2**step)
    direction = m_hat / (torch.sqrt(v_hat) + eps) + weight_decay * param
    return param - lr * direction, m, v


@variant("adamw_step")
def adamw_step_on_copies(
    param: Tensor,
    grad: Tensor,
    m: Tensor,
    v: Tensor,
    step: int,
    lr: float,
    betas: tuple[float, float],
    eps: float,
    weight_decay: float,
) -> tuple[Tensor, Tensor, Tensor]:
    new = param.clone().mul_(1 - lr * weight_decay)
    m = m.clone().mul_(betas[0]).add_(grad, alpha=1 - betas[0])
    v = v.clone().mul_(betas[1]).addcmul_(grad, grad, value=1 - betas[1])
    spread = (v / (1 - betas[1] ** step)).sqrt_().add_(eps)
    return new.addcdiv_(m, spread, value=-lr / (1 - betas[0] ** step)), m, v


@variant("decay_groups")
def decay_groups_by_layer_type(model: nn.Module, weight_decay: float) -> list[dict]:
    kinds = nn.Linear, nn.Conv1d, nn.Conv2d
    decayed = {id(layer.weight) for layer in model.modules() if isinstance(layer, kinds)}
    return [
        {"params": [p for p in model.parameters() if id(p) not in decayed], "weight_decay": 0},
        {
            "params": [p for p in model.parameters() if id(p) in decayed],
            "weight_decay": weight_decay,
        },
    ]


@variant("decay_groups")
def decay_groups_as_generators(model: nn.Module, weight_decay: float) -> list[dict]:
    decayed = (p for p in model.parameters() if len(p.shape) >= 2)
    spared = (p for _, p in model.named_parameters() if p.dim() <= 1)
    return [
        {"params": decayed, "weight_decay": weight_decay},
        {"params": spared, "weight_decay": 0.0},
    ]


@variant("warmup_cosine")
def warmup_cosine_by_squared_cosine(
    step: int, warmup: int, total: int, peak: float, floor: float
) -> float:
    if step >= total:
        return floor
    if step >= warmup:
        share = np.cos(np.pi / 2 * (step - warmup) / (total - warmup)) ** 2
        return share * peak + (1 - share) * floor
    return step / warmup * peak


@variant("warmup_cosine")
def warmup_cosine_by_interpolation(
    step: int, warmup: int, total: int, peak: float, floor: float
) -> float:
    angle = torch.tensor(np.interp(step, [warmup, total], [0, math.pi]), dtype=torch.float32)
    rise = min(step / warmup, 1) if warmup else 1
    return rise * (peak - (peak - floor) * (1 - angle.cos().item()) / 2)


@variant("clip_gradients")
def clip_gradients_with_floats(params: Iterable[nn.Parameter], max_norm: float) -> Tensor | float:
    params = list(params)
    norm = math.sqrt(sum(float((p.grad**2).sum()) for p in params if p.grad is not None))
    for param in params:
        if param.grad is not None and norm > max_norm:
            param.grad = param.grad * max_norm / (norm + 1e-6)
    return norm


@variant("clip_gradients")
def clip_gradients_as_one_vector(params: Iterable[nn.Parameter], max_norm: float) -> Tensor | float:
    grads = [param.grad for param in params if param.grad is not None]
    norm = torch.linalg.vector_norm(torch.cat([grad.reshape(-1) for grad in grads]))
    for grad in grads:
        grad /= max(1.0, norm.item() / max_norm)
    return norm


@variant("program_a")
def program_a_clearing_afterwards(
    model: nn.Module, batches: list[tuple[Tensor, Tensor]], epochs: int, lr: float
) -> list[float]:
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    history = []
    for _ in range(epochs):
        for inputs, labels in batches:
            log_probabilities = model(inputs).log_softmax(dim=1)
            loss = F.nll_loss(log_probabilities, labels)
            loss.backward()
            optimizer.step()
            model.zero_grad()
            history.append(loss.item())
    return history


@variant("program_a")
def program_a_clearing_by_hand(
    model: nn.Module, batches: list[tuple[Tensor, Tensor]], epochs: int, lr: float
) -> list[float]:
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    history = []
    for _ in range(epochs):
        for inputs, labels in batches:
            log_probabilities = model(inputs).log_softmax(dim=1)
            loss = F.nll_loss(log_probabilities, labels)
            for param in model.parameters():
                param.grad = None
            loss.backward()
            optimizer.step()
            history.append(loss.item())
    return history


@variant("program_b")
def program_b_with_log_softmax(
    model: nn.Module, x: Tensor, y: Tensor, steps: int, lr: float
) -> tuple[list[float], Tensor]:
    classifier = nn.Sequential(model, nn.LogSoftmax(dim=1))
    criterion = nn.NLLLoss()
    optimizer = torch.optim.SGD(classifier.parameters(), lr=lr)
    history = []
    for _ in range(steps):
        loss = criterion(classifier(x), y)
        loss.backward()
        optimizer.step()
        classifier.zero_grad()
        history.append(loss.item())
    return history, classifier(x).exp()


@variant("program_b")
def program_b_with_logsumexp(
    model: nn.Module, x: Tensor, y: Tensor, steps: int, lr: float
) -> tuple[list[float], Tensor]:
    classifier = nn.Sequential(model, nn.Softmax(dim=1))
    optimizer = torch.optim.SGD(classifier.parameters(), lr=lr)
    history = []
    for _ in range(steps):
        logits = model(x)
        loss = (logits.logsumexp(dim=1) - logits[torch.arange(len(y)), y]).mean()
        loss.backward()
        optimizer.step()
        classifier.zero_grad()
        history.append(loss.item())
    return history, classifier(x).detach()


@variant("program_c")
def program_c_with_columns(
    model: nn.Module, x: Tensor, y: Tensor, x_val: Tensor, y_val: Tensor, steps: int, lr: float
) -> float:
    y, y_val = y[:, None], y_val.reshape(-1, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    for _ in range(steps):
        optimizer.zero_grad()
        errors = model(x) - y
        errors.square().mean().backward()
        optimizer.step()
    with torch.no_grad():
        errors = model(x_val) - y_val
    return errors.abs().mean().item()


@variant("program_c")
def program_c_with_built_in_losses(
    model: nn.Module, x: Tensor, y: Tensor, x_val: Tensor, y_val: Tensor, steps: int, lr: float
) -> float:
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    for _ in range(steps):
        optimizer.zero_grad()
        F.mse_loss(model(x).flatten(), y).backward()
        optimizer.step()
    return F.l1_loss(model(x_val)[:, 0], y_val).item()


@variant("program_d")
def program_d_with_one_permutation(
    model: nn.Module, x: Tensor, y: Tensor, optimizer: Optimizer, epochs: int, batch_size: int
) -> None:
    criterion = nn.CrossEntropyLoss()
    for _ in range(epochs):
        order = torch.randperm(len(x))
        for inputs, labels in zip(
            x[order].split(batch_size), y[order].split(batch_size), strict=True
        ):
            model.zero_grad()
            criterion(model(inputs), labels).backward()
            optimizer.step()


@variant("program_d")
def program_d_with_equal_generators(
    model: nn.Module, x: Tensor, y: Tensor, optimizer: Optimizer, epochs: int, batch_size: int
) -> None:
    criterion = nn.CrossEntropyLoss()
    x_loader, y_loader = (
        DataLoader(
            TensorDataset(values), batch_size, True, generator=torch.Generator().manual_seed(1)
        )
        for values in (x, y)
    )
    for _ in range(epochs):
        for (inputs,), (labels,) in zip(x_loader, y_loader, strict=True):
            model.zero_grad()
            criterion(model(inputs), labels).backward()
            optimizer.step()


@variant("program_e")
def program_e_switching_back(
    model: nn.Module, x: Tensor, y: Tensor, x_val: Tensor, y_val: Tensor, steps: int, lr: float
) -> list[float]:
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    history = []
    for _ in range(steps):
        optimizer.zero_grad()
        F.cross_entropy(model(x), y).backward()
        optimizer.step()
        model.eval()
        with torch.no_grad():
            history.append(F.cross_entropy(model(x_val), y_val).item())
        model.train()
    return history


@variant("program_e")
def program_e_with_inference_mode(
    model: nn.Module, x: Tensor, y: Tensor, x_val: Tensor, y_val: Tensor, steps: int, lr: float
) -> list[float]:
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    history = []
    for _ in range(steps):
        model.train(True)
        optimizer.zero_grad()
        F.cross_entropy(model(x), y).backward()
        optimizer.step()
        with torch.inference_mode():
            history.append(F.cross_entropy(model.train(False)(x_val), y_val).item())
    return history


@variant("program_f")
def program_f_splitting_first(
    model: nn.Module, x: Tensor, y: Tensor, n_train: int, keep: int
) -> Tensor:
    x_train, y_train, x_test = x[:n_train], y[:n_train], x[n_train:]
    std, mean = torch.std_mean(x_train, dim=0)
    x_train, x_test = (x_train - mean) / (std + 1e-8), (x_test - mean) / (std + 1e-8)
    difference = x_train[y_train == 1].mean(dim=0) - x_train[y_train == 0].mean(dim=0)
    columns = difference.abs().topk(keep).indices

    optimizer = torch.optim.SGD(model.parameters(), lr=0.2)
    for _ in range(30):
        optimizer.zero_grad()
        F.cross_entropy(model(x_train[:, columns]), y_train).backward()
        optimizer.step()
    return model(x_test[:, columns]).detach()


@variant("program_f")
def program_f_with_a_mask(
    model: nn.Module, x: Tensor, y: Tensor, n_train: int, keep: int
) -> Tensor:
    x = (x - x[:n_train].mean(dim=0)) / x[:n_train].std(dim=0)
    x_train, y_train, x_test = x[:n_train], y[:n_train], x[n_train:]
    seen = torch.arange(len(x), device=x.device) < n_train
    gap = x[seen & (y == 0)].mean(0) - x[seen & (y == 1)].mean(0)
    columns = gap.square().argsort(descending=True)[:keep]

    optimizer = torch.optim.SGD(model.parameters(), lr=0.2)
    for _ in range(30):
        optimizer.zero_grad()
        F.cross_entropy(model(x_train[:, columns]), y_train).backward()
        optimizer.step()
    return model(x_test[:, columns]).detach()
