"""Near misses in notebook 09 that no known mistake covers. Each is the reference with one edit."""

import pytest

from solutions import catalogue, optimization
from trainlab.checking import packs, registry
from trainlab.checking.local import verdict_for

NOTEBOOK = "09_optimization"
LOSS = "F.cross_entropy(model(x[rows]), y[rows])"
FIRST = "### BEGIN SOLUTION"
DECAYED = "if param.ndim > 1]"
STEP, LOOP = "optimizer.step()", "    for _ in range"
PROGRAMS = [f"program_{letter}" for letter in "abcdef"]
LOADER = "for inputs, labels in loader:"


def verdict_with(exercise, old, new):
    source = catalogue.load(NOTEBOOK).references[exercise].source()
    assert old in source
    names, checks = dict(vars(optimization)), registry.checks(NOTEBOOK)
    exec(source.replace(old, new), names)
    return verdict_for(checks[exercise], checks, names, packs.public(NOTEBOOK))


@pytest.mark.parametrize(
    ("exercise", "right", "wrong"),
    [
        ("train_epoch", "model.train()", "pass"),
        ("train_epoch", "model.train()", "model.training = True"),
        ("train_epoch", "model.train()", "model.training or model.train()"),
        ("train_epoch", "model(x[rows])", "model(x[rows].float())"),
        ("train_epoch", LOSS, "F.nll_loss(model(x[rows]).double().softmax(1).log(), y[rows])"),
        ("train_epoch", LOSS, "F.nll_loss((model(x[rows]).softmax(1) + 1e-9).log(), y[rows])"),
        ("momentum_step", FIRST, "if not grad.any(): return param, velocity"),
        ("momentum_step", FIRST, "if lr == 0: return param, velocity"),
        ("momentum_step", FIRST, "grad = grad.clamp(-100, 100)"),
        ("adam_step", FIRST, "if lr == 0: return param, m, v"),
        ("adam_step", FIRST, "step = min(step, 1000)"),
        ("adamw_step", FIRST, "grad = grad.clamp(-100, 100)"),
        ("decay_groups", DECAYED, "if param.ndim > 1 and param.requires_grad]"),
        ("decay_groups", DECAYED, "if param.ndim > 1 and param.numel() > 1]"),
        ("decay_groups", FIRST, "model.requires_grad_()"),
        ("decay_groups", FIRST, "weight_decay = weight_decay or 0.01"),
        ("decay_groups", "0.0},\n    ]", "0.0}][: 1 + bool(spared)]"),
        ("decay_groups", "0.0},\n    ]", "0.0}][not decayed :]"),
        ("decay_groups", "0.0},\n    ]", "0.0}][: 1 + bool(weight_decay)]"),
        ("decay_groups", "0.0}", '0.0, "lr": 0.001}'),
        ("warmup_cosine", "peak * step / warmup", "min(peak * step / warmup, 1)"),
        ("clip_gradients", "clamp(max=1)", "clamp(1e-3, 1)"),
        ("program_a", "log_softmax(dim=1)", "softmax(dim=1).log()"),
        ("program_e", "model.eval()", "for m in [model, *model.children()]: m.training = False"),
        ("program_a", "model(inputs)", "model(inputs).squeeze()"),
        ("program_a", STEP, f"loss > 20 or {STEP}"),
        ("program_a", STEP, f"loss < 0.05 or {STEP}"),
        ("program_b", "classifier(x).detach()", "model(x).clamp(-50, 50).softmax(1)"),
        ("program_c", "errors.square()", "errors.clamp(-5, 5).square()"),
        ("program_d", "model(inputs), labels", "model(inputs)[:1], labels[:1]"),
        ("program_d", LOADER, f"torch.manual_seed(_ % 2)\n        {LOADER}"),
        ("program_e", "model.eval()", "for m in model.children(): m.eval()"),
        ("program_e", "model(x), y)", "model(x[:64]), y[:64])"),
        ("program_e", "lr=lr", "lr=lr, weight_decay=1e-4"),
        ("program_f", "x_test[:, columns]", "x_test[:, columns].clamp(-5, 5)"),
    ],
)
def test_a_near_miss_is_rejected(exercise, right, wrong):
    assert not verdict_with(exercise, right, wrong).passed


@pytest.mark.parametrize("program", PROGRAMS)
def test_clipping_left_in_a_mended_program_is_named(program):
    clipped = f"nn.utils.clip_grad_norm_(model.parameters(), 1000); {STEP}"
    assert "Take out any clipping" in verdict_with(program, STEP, clipped).text()


@pytest.mark.parametrize("program", [name for name in PROGRAMS if name != "program_e"])
def test_eval_mode_left_in_a_mended_program_is_named(program):
    assert "trained in eval mode" in verdict_with(program, LOOP, f"    model.eval()\n{LOOP}").text()


def test_a_program_may_sum_the_losses_and_divide_the_gradients():
    summed = 'y_train, reduction="sum").backward()\n        for p in model.parameters(): '
    assert verdict_with("program_f", "y_train).backward()", f"{summed}p.grad /= n_train").passed


def test_squeezing_shapes_is_blamed_on_narrow_layers_alone():
    verdict = verdict_with("decay_groups", "param.ndim", "max(param.squeeze().ndim, 1)")
    assert "one input or one output" in next(x.claim for x in verdict.lines if not x.passed)
