import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import Image
from sklearn.metrics import average_precision_score
from torch import nn

from solutions import convnets as ours
from trainlab import data
from trainlab.checking import Unobservable
from trainlab.errors import TrainlabError
from trainlab.experiments import fast_loop, ladder, rare, speed_run
from trainlab.experiments.own_images import folder_pixel_splits
from trainlab.experiments.resnet18 import as_imagenet, resnet18
from trainlab.runs.convnets import TESTS


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (2, 1), (3, 4)])
def test_conv2d_agrees_with_torch(stride, padding):
    shapes = (2, 3, 9, 7), (4, 3, 3, 2), (4,)
    inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
    results = [conv(*inputs, stride, padding) for conv in (ours.conv2d, F.conv2d)]
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(r.square().sum(), inputs) for r in results))


@pytest.mark.parametrize(
    ("kernels", "strides"), [([3], [2]), ([3, 3], [2, 1]), ([5, 2, 4], [3, 4, 2])]
)
def test_receptive_field_is_the_span_that_autograd_reaches(kernels, strides):
    out = x = torch.ones(1, 1, 200, requires_grad=True)
    for kernel, stride in zip(kernels, strides, strict=True):
        out = F.conv1d(out, torch.ones(1, 1, kernel), stride=stride)
    reached = torch.autograd.grad(out[0, 0, 1], x)[0].flatten().nonzero()
    assert ours.receptive_field(kernels, strides) == reached.max() - reached.min() + 1


@pytest.mark.parametrize(("index", "sizes"), [(0, (64, 128, 2)), (1, (128, 128, 1))])
def test_residual_block_computes_what_a_block_of_resnet18_does(index, sizes):
    theirs, block = resnet18(10, stages=2).layer2[index], ours.ResidualBlock(*sizes)
    state = theirs.state_dict()
    block.load_state_dict({k.replace("downsample", "shortcut"): v for k, v in state.items()})
    x = torch.randn(2, sizes[0], 5, 4)
    torch.testing.assert_close(block(x), theirs(x))


def test_residual_block_starts_as_the_identity_and_only_its_last_norm_learns_at_first():
    block, x = ours.ResidualBlock(3, 3, 1), torch.rand(4, 3, 5, 5)
    assert torch.equal(block(x), x)
    block(x).square().sum().backward()
    assert {name for name, p in block.named_parameters() if p.grad.any()} == {
        *("bn2.weight", "bn2.bias")
    }


def test_patch_whitening_whitens_a_convolution_of_real_photographs():
    images = torch.from_numpy(np.stack(list(data.photos().values()))).double()
    outputs = F.conv2d(images, ours.patch_whitening(images, 2, 1e-9))
    covariance = outputs.transpose(0, 1).flatten(1).cov()
    torch.testing.assert_close(covariance, torch.eye(12).double(), atol=1e-6, rtol=0)


def test_cutmix_targets_count_the_pixels_of_each_class():
    targets = torch.eye(5)
    for _ in range(20):
        images, mixed = ours.cutmix(targets[..., None, None].repeat(1, 1, 7, 9), targets, 1.0)
        torch.testing.assert_close(images.mean((2, 3)), mixed)


def test_load_backbone_takes_what_data_parallel_saves():
    source, model = resnet18(7, stages=1), resnet18(2, stages=1)
    source(torch.randn(2, 3, 16, 16))  # moves the running statistics
    ours.load_backbone(model, nn.DataParallel(source).cpu().state_dict(), "fc")
    torch.testing.assert_close(model[:-1].state_dict(), source[:-1].state_dict())


LOGITS = torch.tensor([-1000, -30, -1.5, 0, 0.2, 30, 1000.0]).repeat(2).requires_grad_()
TARGETS = torch.tensor([0.0, 1.0]).repeat_interleave(7)


@pytest.mark.parametrize("targets", [TARGETS, torch.linspace(0, 1, 14)])
def test_binary_cross_entropy_agrees_with_torch(targets):
    functions = ours.binary_cross_entropy, F.binary_cross_entropy_with_logits
    losses = [function(LOGITS, targets) for function in functions]
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, LOGITS) for loss in losses))


@pytest.mark.parametrize("gamma", [0, 1, 2.5])
def test_focal_loss_is_torchs_cross_entropy_reweighted(gamma):
    each = F.binary_cross_entropy_with_logits(LOGITS, TARGETS, reduction="none")
    losses = ours.focal_loss(LOGITS, TARGETS, gamma), ((1 - (-each).exp()) ** gamma * each).mean()
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, LOGITS) for loss in losses))


def test_average_precision_agrees_with_scikit_learn():
    logits, targets = torch.randn(200, 1), (torch.rand(200, 1) < 0.2).float()
    expected = average_precision_score(targets, logits)
    assert rare.average_precision(logits, targets) == pytest.approx(expected)


def test_resnet18_has_the_published_size_and_statistics():
    assert sum(p.numel() for p in resnet18(1000).parameters()) == 11_689_512
    black = as_imagenet(torch.zeros(1, 1, 4, 4), 8)
    assert black.shape == (1, 3, 8, 8)
    assert black[0, 0, 0, 0] == pytest.approx(-0.485 / 0.229)


def test_fit_agrees_with_torchs_own_loop():
    x, y = torch.randn(8, 2, 4, 4), torch.randint(3, (8,))
    recipe = ladder.LAPTOP_TOP.but(channels=(4,))
    model, twin = (ladder.network(recipe, (2, 4, 4), 3) for _ in range(2))
    twin.load_state_dict(model.state_dict())
    fast_loop.fit(model, x, y, epochs=5, lr=0.1, weight_decay=0.01, smoothing=0.1)
    optimizer = torch.optim.SGD(twin.parameters(), momentum=0.9, nesterov=True, weight_decay=0.01)
    for share in np.interp([0.1, 0.3, 0.5, 0.7, 0.9], [0, 0.15, 1], [0, 1, 0]):
        optimizer.param_groups[0]["lr"] = 0.1 * share
        optimizer.zero_grad()
        F.cross_entropy(twin(x), y, label_smoothing=0.1).backward()
        optimizer.step()
    torch.testing.assert_close(model.cpu().state_dict(), twin.state_dict(), atol=1e-3, rtol=0)


def test_fit_survives_an_overflow_in_the_first_float16_step(monkeypatch):
    monkeypatch.setattr(fast_loop, "half_precision", lambda: torch.float16)
    x, model = 30 * torch.randn(64, 2), nn.Linear(2, 2)
    y, before = (x[:, 0] > 0).long(), model.weight.clone()
    fast_loop.fit(model, x, y, epochs=1, lr=0.01, mixed_precision=True)
    assert torch.equal(model.weight.cpu(), before)
    fast_loop.fit(model, x, y, epochs=40, lr=0.01, mixed_precision=True)
    assert fast_loop.score(model, x, y) > 0.9


def test_a_rung_that_is_run_again_builds_on_the_rung_below_it():
    x, y = torch.randn(4, 1, 2, 2), torch.arange(4)
    climb = ladder.Ladder(ladder.Recipe(epochs=1, lr=0.1), data.Splits(*[x, y] * 3), seeds=1)
    climb.add("low", hidden=2)
    climb.add("high", smoothing=0.1)
    climb.add("low", hidden=3)
    assert [(r.hidden, r.smoothing) for r in climb.recipes.values()] == [(3, 0), (2, 0.1)]


def linear_plan(**settings):
    model = nn.Sequential(nn.Flatten(), nn.Linear(40, 20), nn.Linear(20, 10))
    return lambda: (model, {"epochs": 2, "lr": 0.1, "batch_size": 100, **settings})


def test_a_plan_is_priced_by_its_forward_and_backward_products():
    entry = speed_run.enter(linear_plan())
    first, second = 2 * 40 * 20, 2 * 20 * 10  # the inputs need no gradient
    assert (entry.steps, entry.flops) == (80, 2 * 4000 * (2 * first + 3 * second))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"epochs": 2.5}, "whole number"),
        ({"learning_rate": 1}, "no setting 'learning_rate'"),
        ({"epochs": 13}, "520 steps"),
    ],
)
def test_a_plan_that_breaks_a_rule_is_refused(settings, words):
    with pytest.raises(TrainlabError, match=words):
        speed_run.enter(linear_plan(**settings)).train()


class Lookup(nn.Linear):
    """Knows each signal's label, and may pass it through a layer that has to be trained."""

    def __init__(self, disguised):
        super().__init__(10, 10)
        x, y, _, _, x_test, y_test = data.mnist1d()
        keys = torch.cat([x, x_test]).sum(1).tolist()
        self.labels = dict(zip(keys, torch.cat([y, y_test]).tolist(), strict=True))
        self.disguised = disguised

    def forward(self, x):
        labels = torch.tensor([self.labels[key] for key in x.flatten(1).sum(1).tolist()])
        known = F.one_hot(labels, 10).float()
        return super().forward(known) if self.disguised or self.training else known


@pytest.mark.parametrize(
    ("disguised", "words"), [(False, "starting weights"), (True, "only 30 training signals")]
)
def test_a_network_that_looks_the_answers_up_reaches_no_tier(disguised, words):
    (case,) = next(test for test in TESTS if test.tiered).cases
    with pytest.raises(Unobservable, match=words):
        case.observe(lambda: (Lookup(disguised), {"epochs": 2, "lr": 2, "batch_size": 200}))


def test_a_folder_of_pictures_becomes_splits(tmp_path):
    for index in range(10):
        mode, name = [("RGB", "a.JPG"), ("L", "b.png"), ("RGBA", "c.png")][index % 3]
        path = tmp_path / ("dark", "light")[index % 2] / f"{index}{name}"
        path.parent.mkdir(exist_ok=True)
        Image.new(mode, (9 + index, 20), ("black", "white")[index % 2]).save(path)
    (tmp_path / "dark" / "._0a.JPG").write_bytes(b"what macOS leaves in a zip")
    splits = folder_pixel_splits(tmp_path, size=8)
    assert [x.shape for x in splits[::2]] == [(6, 3, 8, 8), (2, 3, 8, 8), (2, 3, 8, 8)]
    assert np.allclose(splits.x_train.mean((1, 2, 3)) / 255, splits.y_train, atol=0.01)

    (tmp_path / "dark" / "broken.png").write_bytes(b"not a picture")
    with pytest.raises(TrainlabError, match=r"broken\.png cannot be read"):
        folder_pixel_splits(tmp_path)
    with pytest.raises(TrainlabError, match="needs a subfolder for each"):
        folder_pixel_splits(tmp_path / "light")
