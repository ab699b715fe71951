import copy
from functools import partial

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.optim import lr_scheduler

from solutions import optimization as solved
from trainlab.experiments import hard_starts, optimizers
from trainlab.experiments.valley import Valley
from trainlab.figures import optimization as figures
from trainlab.training import predict


@pytest.fixture
def task():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 6), nn.LayerNorm(6), nn.Tanh(), nn.Linear(6, 3))
    return model.double(), torch.randn(11, 4).double(), torch.arange(11) % 3


def descend(model, optimizer, x, y, steps):
    losses = []
    for _ in range(steps):
        optimizer.zero_grad()
        loss = F.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


@pytest.mark.parametrize(
    ("ours", "rule", "theirs", "settings"),
    [
        (optimizers.Momentum, solved.momentum_step, torch.optim.SGD, {"momentum": 0.8}),
        (optimizers.Adam, solved.adam_step, torch.optim.Adam, {}),
        (optimizers.Adam, solved.adam_step, torch.optim.Adam, {"betas": (0.7, 0.9), "eps": 0.1}),
        (optimizers.AdamW, solved.adamw_step, torch.optim.AdamW, {}),
        (optimizers.AdamW, solved.adamw_step, torch.optim.AdamW, {"weight_decay": 0.7}),
    ],
)
def test_the_steps_train_as_torchs_optimisers_do(task, ours, rule, theirs, settings):
    model, x, y = task
    twin = copy.deepcopy(model)
    descend(model, ours(model.parameters(), 0.05, rule, **settings), x, y, 20)
    descend(twin, theirs(twin.parameters(), 0.05, **settings), x, y, 20)
    torch.testing.assert_close(model.state_dict(), twin.state_dict())


@pytest.mark.parametrize(
    "make", [torch.optim.AdamW, partial(optimizers.AdamW, rule=solved.adamw_step)]
)
def test_with_the_groups_only_the_linear_layers_weights_shrink(task, make):
    model, _, _ = task
    before = copy.deepcopy(model.state_dict())
    for param in model.parameters():
        param.grad = torch.zeros_like(param)
    make(solved.decay_groups(model, 2.0), 0.1).step()
    expected = {k: v * (0.8 if k in ("0.weight", "3.weight") else 1) for k, v in before.items()}
    torch.testing.assert_close(model.state_dict(), expected)


def test_the_schedule_is_torchs_linear_then_cosine():
    optimizer = torch.optim.SGD([nn.Parameter(torch.zeros(1))], 0.3)
    phases = [
        lr_scheduler.LinearLR(optimizer, 1e-12, total_iters=7),
        lr_scheduler.CosineAnnealingLR(optimizer, 23, 0.02),
    ]
    schedule = lr_scheduler.SequentialLR(optimizer, phases, [7])
    for step in range(31):
        rate = solved.warmup_cosine(step, 7, 30, 0.3, 0.02)
        assert rate == pytest.approx(schedule.get_last_lr()[0], abs=1e-9)
        optimizer.step()
        schedule.step()


@pytest.mark.parametrize("max_norm", [0.01, 100.0])
def test_clipping_is_torchs(task, max_norm):
    model, x, y = task
    results = []
    for clip in (solved.clip_gradients, nn.utils.clip_grad_norm_):
        model.zero_grad()
        F.cross_entropy(model(x), y).backward()
        norm = clip(model.parameters(), max_norm)
        results.append([norm, *(param.grad for param in model.parameters())])
    torch.testing.assert_close(*results)


def test_an_epoch_that_does_not_move_returns_the_loss_of_all_the_data(task):
    model, x, y = task
    loss = solved.train_epoch(model, x, y, torch.optim.SGD(model.parameters(), 0.0), 4)
    assert loss == pytest.approx(F.cross_entropy(model(x), y).item())


def _epochs(model, x, y):
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    for _ in range(3):
        solved.train_epoch(model, x, y, optimizer, len(x))


@pytest.mark.parametrize(
    "program",
    [
        _epochs,
        lambda model, x, y: solved.program_a(model, [(x, y)], 3, 0.1),
        lambda model, x, y: solved.program_b(model, x, y, 3, 0.1),
        lambda m, x, y: solved.program_d(m, x, y, torch.optim.SGD(m.parameters(), 0.1), 3, len(x)),
        lambda model, x, y: solved.program_e(model, x, y, x, y, 3, 0.1),
    ],
)
def test_on_one_batch_each_loop_is_gradient_descent(task, program):
    model, x, y = task
    twin = copy.deepcopy(model)
    program(model, x, y)
    descend(twin, torch.optim.SGD(twin.parameters(), 0.1), x, y, 3)
    torch.testing.assert_close(model.state_dict(), twin.state_dict())


def test_program_c_fits_a_line_exactly(task):
    x = task[1]
    y = x @ torch.tensor([1.0, -2.0, 0.5, 3.0]).double()
    assert solved.program_c(nn.Linear(4, 1).double(), x, y, x[:5], y[:5], 400, 0.2) < 1e-3


def test_program_e_reports_the_loss_of_the_model_in_use(task):
    x, y = task[1].float(), task[2]
    model = nn.Sequential(nn.Linear(4, 6), nn.BatchNorm1d(6), nn.Dropout(), nn.Linear(6, 3))
    losses = solved.program_e(model, x[:7], y[:7], x[7:], y[7:], 3, 0.1)
    assert losses[-1] == pytest.approx(F.cross_entropy(predict(model, x[7:]), y[7:]).item(), 1e-4)


def test_program_f_learns_nothing_from_the_new_rows(task):
    x, y, model = task[1], task[2] % 2, nn.Linear(2, 2).double()
    other_x, other_y = torch.cat([x[:9], 50 * x[9:]]), torch.cat([y[:8], 1 - y[8:]])
    logits = solved.program_f(copy.deepcopy(model), x, y, 8, 2)
    torch.testing.assert_close(solved.program_f(model, other_x, other_y, 8, 2)[0], logits[0])


def test_a_turned_valley_keeps_its_curvatures_and_its_starting_loss():
    valley = Valley(kappa=50, angle=30)
    hessian = torch.autograd.functional.hessian(valley.loss, valley.start)
    torch.testing.assert_close(torch.linalg.eigvalsh(hessian), torch.tensor([0.02, 1.0]))
    torch.testing.assert_close(valley.gradient(valley.start), hessian @ valley.start)
    torch.testing.assert_close(valley.loss(valley.start), Valley(50).loss(Valley(50).start))


def test_the_best_rate_is_run_on_three_seeds():
    scores = hard_starts.at_best_rate(lambda lr, top: top - abs(lr - 2), [1, 2, 4], top=7)
    assert scores == [7, 7, 7]


def test_a_diverging_path_is_drawn_only_until_it_leaves_the_plot():
    path = [torch.tensor([0.0, (-1.5) ** step]) for step in range(81)]
    weights, losses = figures.paths(Valley(100), {"too fast": path}).axes
    assert len(weights.lines[0].get_xdata()) == 5 and losses.get_xlim() == (0, 80)
