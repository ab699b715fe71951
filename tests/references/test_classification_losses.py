import math
from functools import partial

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from scipy.special import eval_chebyt
from sklearn import metrics
from torch.testing import assert_close

from solutions import classification_losses as ours
from trainlab.experiments.embeddings import SIX_CLASSES, Embedder, geometry, six_classes
from trainlab.figures.classification_losses import pair_errors


@pytest.fixture
def batch():
    torch.manual_seed(0)
    return 2 * torch.randn(60, 5, dtype=torch.float64), torch.arange(60) % 5


@pytest.mark.parametrize("scale", [1, 300])
def test_softmax_losses_agree_with_torch(batch, scale):
    logits, labels = (scale * batch[0]).requires_grad_(), batch[1]
    loss = F.cross_entropy(logits, labels)
    assert_close(ours.log_softmax(logits), F.log_softmax(logits, 1))
    assert_close(ours.cross_entropy(logits, labels), loss)
    assert_close(ours.cross_entropy_grad(logits, labels), torch.autograd.grad(loss, logits)[0])
    assert_close(
        ours.smoothed_cross_entropy(logits, labels, 0.2),
        F.cross_entropy(logits, labels, label_smoothing=0.2),
    )


def test_hinge_agrees_with_scikit_learn(batch):
    logits, labels = batch
    assert float(ours.hinge_loss(logits, labels)) == pytest.approx(
        metrics.hinge_loss(labels, logits)
    )


@pytest.mark.parametrize("s", [-100.0, -1.0, 0.0, 0.4])
def test_ramp_is_the_capped_hinge(batch, s):
    hinges = [ours.hinge_loss(row[None], label[None]) for row, label in zip(*batch, strict=True)]
    assert_close(ours.ramp_loss(*batch, s), torch.stack(hinges).clamp(max=1 - s).mean())


@pytest.mark.parametrize("m", range(1, 7))
def test_psi_falls_smoothly_through_chebyshev_pieces(m):
    theta = torch.linspace(0, math.pi, 60 * m + 1, dtype=torch.float64)
    cosines = theta.cos().requires_grad_()
    psi = ours.angular_margin(cosines, m)
    (slope,) = torch.autograd.grad(psi.sum(), cosines)
    psi, cosines = psi.detach(), cosines.detach()

    steps = np.abs(np.diff(eval_chebyt(m, cosines.numpy())))
    np.testing.assert_allclose(psi.diff(), -steps, atol=1e-12)
    np.testing.assert_allclose(psi[::60], 1 - 2 * np.arange(m + 1), atol=1e-12)
    np.testing.assert_allclose(slope[[0, -1]], m**2)
    assert (psi <= cosines + 1e-12).all()


def test_large_margin_loss_runs_from_the_full_margin_to_cross_entropy(batch):
    features, labels = batch
    weight = torch.randn(7, 5, dtype=torch.float64)

    def loss(m, blend):
        psi = partial(ours.angular_margin, m=m)
        return ours.large_margin_loss(features, weight, labels, psi, blend)

    plain = F.cross_entropy(features @ weight.T, labels)
    assert_close(loss(1, 0), plain)
    assert_close(loss(4, 1e12), plain)
    assert loss(4, 0) > loss(4, 2) > plain


@pytest.mark.parametrize("length", [1, 9])
def test_large_margin_boundary_lies_at_the_derived_angle(length):
    angles = torch.tensor([0.0, 60.0, 15.0]).deg2rad()
    vectors = torch.stack([angles.cos(), angles.sin()], dim=1)
    psi = partial(ours.angular_margin, m=3)
    loss = ours.large_margin_loss(length * vectors[2:], vectors[:2], torch.tensor([0]), psi)
    assert float(loss) == pytest.approx(math.log(2), abs=1e-4)


def test_large_margin_gradients_agree_with_finite_differences(batch):
    features, weight = (part.clone().requires_grad_() for part in batch[0][:11].split(6))
    psi = partial(ours.angular_margin, m=4)
    loss = partial(ours.large_margin_loss, labels=batch[1][:6], psi=psi, blend=0.3)
    assert torch.autograd.gradcheck(loss, (features, weight))


def test_center_loss_agrees_with_torch(batch):
    features, labels = batch
    centers = torch.randn(6, 5, dtype=torch.float64)
    expected = F.mse_loss(features, centers[labels], reduction="sum") / (2 * len(labels))
    assert_close(ours.center_loss(features, labels, centers), expected)


def test_centers_move_a_known_share_of_the_way_to_their_means(batch):
    features, labels = batch
    centers = torch.randn(6, 5, dtype=torch.float64)
    moved = ours.update_centers(centers, features, labels, rate=0.3)
    assert_close(moved[:5], centers[:5].lerp(features.view(12, 5, 5).mean(0), 0.3 * 12 / 13))
    assert_close(moved[5], centers[5])


def test_geometry_agrees_with_scikit_learn():
    torch.manual_seed(0)
    _, _, x, labels = six_classes(10)
    found, classes = geometry(Embedder(4, 6), x, labels), len(SIX_CLASSES)
    expected = metrics.calinski_harabasz_score(found.features, labels)
    assert (len(x) - classes) / (classes - 1) / found.ratio**2 == pytest.approx(expected, rel=1e-3)


def test_pair_errors_agree_with_scikit_learn(batch):
    features, labels = batch
    different = F.pdist(labels[:, None].float()) > 0
    expected = 1 - metrics.roc_auc_score(different, F.pdist(features))
    assert pair_errors(features, labels) == pytest.approx(expected, abs=1e-5)
