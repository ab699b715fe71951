from itertools import product

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from solutions.regularization import (
    drop_connect,
    dropout,
    early_stopping_epoch,
    global_average_pool,
    l2_penalty,
    stochastic_depth,
    weight_decay_step,
)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("patience", [1, 2, 3])
def test_early_stopping_stops_when_torchs_scheduler_sees_a_plateau(patience):
    for losses in product([1.0, 2.0, 3.0], repeat=5):
        optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
        # The scheduler acts once its own patience is exceeded, which is one epoch later.
        plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(
            optimizer, patience=patience - 1, threshold=0
        )
        read = []
        while len(read) < len(losses) and optimizer.param_groups[0]["lr"] == 1:
            read.append(losses[len(read)])
            plateau.step(read[-1])
        assert early_stopping_epoch(list(losses), patience) == np.argmin(read)


def test_l2_penalty_is_the_squared_norm():
    weights = [torch.randn(3, 4), torch.randn(5), torch.randn(2, 1, 3, 3)]
    norm = nn.utils.parameters_to_vector(weights).norm()
    torch.testing.assert_close(l2_penalty(weights, 0.3), 0.3 * norm**2)


def test_weight_decay_step_agrees_with_torch_at_twice_the_strength():
    weight = torch.randn(3, 4, requires_grad=True)
    weight.grad = torch.randn(3, 4)
    ours = weight_decay_step(weight, weight.grad, 0.2, 0.3)
    torch.optim.SGD([weight], lr=0.2, weight_decay=0.6).step()
    torch.testing.assert_close(ours, weight)


def test_weight_decay_step_descends_the_penalty():
    weight, grad = torch.randn(3, 4, requires_grad=True), torch.randn(3, 4)
    ((weight * grad).sum() + l2_penalty([weight], 0.3)).backward()
    torch.testing.assert_close(
        weight_decay_step(weight, grad, 0.2, 0.3), weight - 0.2 * weight.grad
    )


def test_dropout_has_the_distribution_of_torchs():
    x = torch.full((400, 500), 2.0)
    ours, theirs = dropout(x, 0.3, True), F.dropout(x, 0.3)
    torch.testing.assert_close(ours.unique(), theirs.unique())
    assert ours.mean().item() == pytest.approx(theirs.mean().item(), abs=0.03)
    assert torch.equal(dropout(x, 0.3, False), x)


def test_dropout_adds_the_penalty_that_the_lesson_derives():
    x, w, y, p = torch.randn(6), torch.randn(6), 0.7, 0.3
    errors = (y - dropout(x.repeat(200_000, 1), p, True) @ w) ** 2
    expected = (y - x @ w) ** 2 + p / (1 - p) * (x * w).square().sum()
    torch.testing.assert_close(errors.mean(), expected, rtol=0.02, atol=0)


def test_drop_connect_keeps_the_mean_and_gives_each_unit_independent_noise():
    x, weight, bias, p = torch.randn(1, 5), torch.randn(3, 5), torch.randn(3), 0.3
    copies = 100_000  # of each unit, every one with its own mask
    draws = drop_connect(x, weight.repeat(copies, 1), bias.repeat(copies), p, True).view(copies, 3)
    plain, variance = F.linear(x, weight, bias), p / (1 - p) * (weight * x).square().sum(1)
    torch.testing.assert_close(draws.mean(0), plain[0], rtol=0, atol=0.03)
    torch.testing.assert_close(draws.T.cov(), variance.diag(), rtol=0.03, atol=0.03)
    torch.testing.assert_close(drop_connect(x, weight, bias, p, False), plain)


def test_stochastic_depth_drops_whole_samples_as_torchs_channel_dropout_does():
    x = torch.randn(20_000, 2, 3)
    ours = (stochastic_depth(x, torch.exp, 0.3, True) - x) / x.exp()
    theirs = F.dropout1d(torch.ones(20_000, 6), 0.3)
    torch.testing.assert_close(
        ours, theirs.max() * (ours[:, :1, :1] > 0.5).expand_as(x), rtol=0, atol=1e-3
    )
    assert ours.mean().item() == pytest.approx(theirs.mean().item(), abs=0.04)
    torch.testing.assert_close(stochastic_depth(x, torch.exp, 0.3, False), x + x.exp())


def test_global_average_pool_agrees_with_torch():
    x = torch.randn(2, 3, 4, 5)
    torch.testing.assert_close(global_average_pool(x), F.adaptive_avg_pool2d(x, 1).flatten(1))
