from functools import partial

import pytest
import torch
import torch.nn.functional as F
from scipy.stats import kstest, uniform
from torch import nn

from solutions import activations as ours
from trainlab.experiments.burying import bury
from trainlab.experiments.handmade import Handmade, HandmadePReLU, HandmadeRReLU
from trainlab.models import mlp

Z = torch.cat([torch.linspace(-9, 9, 60), torch.tensor([-1000.0, 0.0, 1000.0])]).double()


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def value_and_gradients(layer, z, *parameters):
    z = z.clone().requires_grad_()
    value = layer(z)
    arriving = torch.linspace(-1, 2, z.numel(), dtype=z.dtype).reshape(z.shape)
    return value, torch.autograd.grad(value, [z, *parameters], arriving)


@pytest.mark.parametrize(
    ("handmade", "builtin"),
    [
        (Handmade(ours.sigmoid, ours.sigmoid_grad), nn.Sigmoid()),
        (Handmade(ours.tanh, ours.tanh_grad), nn.Tanh()),
        (Handmade(ours.relu, ours.relu_grad), nn.ReLU()),
        (Handmade(ours.leaky_relu, ours.leaky_relu_grad), nn.LeakyReLU()),
        (Handmade(ours.leaky_relu, ours.leaky_relu_grad, alpha=0.3), nn.LeakyReLU(0.3)),
        (Handmade(ours.elu, ours.elu_grad), nn.ELU()),
        (Handmade(ours.elu, ours.elu_grad, alpha=1.7), nn.ELU(1.7)),
    ],
)
def test_values_and_slopes_agree_with_torch(handmade, builtin):
    torch.testing.assert_close(value_and_gradients(handmade, Z), value_and_gradients(builtin, Z))


@pytest.mark.parametrize(("function", "builtin"), [(ours.gelu, F.gelu), (ours.silu, F.silu)])
def test_smooth_gates_agree_with_torch(function, builtin):
    torch.testing.assert_close(function(Z), builtin(Z))
    z = Z[:-3].float()
    found, due = value_and_gradients(Handmade(function), z), value_and_gradients(builtin, z)
    torch.testing.assert_close(found, due, atol=5e-4, rtol=0)


@pytest.mark.parametrize("shape", [(5, 3), (4, 3, 2), (2, 3, 4, 5)])
@pytest.mark.parametrize("slopes", [[0.3], [-0.4, 0.0, 1.6]])
def test_prelu_agrees_with_torch(shape, slopes):
    z = torch.randn(shape).round()
    layer = HandmadePReLU(ours.prelu, ours.prelu_backward, len(slopes))
    layer.alpha.data = torch.tensor(slopes)
    torch.testing.assert_close(
        value_and_gradients(layer, z, layer.alpha),
        value_and_gradients(partial(F.prelu, weight=layer.alpha), z, layer.alpha),
    )


def test_rrelu_agrees_with_torch_at_test_time():
    torch.testing.assert_close(HandmadeRReLU(ours.rrelu).eval()(Z), nn.RReLU().eval()(Z))


def test_rrelu_draws_uniform_slopes():
    slopes = -ours.rrelu(-torch.ones(5000), 0.1, 0.4, True)
    assert kstest(slopes, uniform(0.1, 0.3).cdf).pvalue > 1e-4


def test_rrelu_passes_back_the_slopes_that_it_drew():
    def from_one_seed(layer):
        torch.manual_seed(1)
        return value_and_gradients(layer, Z[Z != 0])

    by_autograd = from_one_seed(lambda z: ours.rrelu(z, 0.1, 0.4, True))
    torch.testing.assert_close(from_one_seed(HandmadeRReLU(ours.rrelu, 0.1, 0.4)), by_autograd)


def test_rrelu_passes_back_a_finite_gradient_at_zero():
    _, (gradient,) = value_and_gradients(HandmadeRReLU(ours.rrelu), torch.zeros(3))
    assert gradient.isfinite().all()


def test_the_given_derivative_is_used_and_not_autograds():
    z = torch.randn(4, requires_grad=True)
    Handmade(torch.sin, lambda z: torch.full_like(z, 7))(z).sum().backward()
    assert z.grad.tolist() == [7] * 4


def test_dead_units_are_those_whose_weights_get_no_gradient():
    layer, x = nn.Linear(3, 200), torch.randn(4, 3)
    layer(x).relu().sum().backward()
    unmoved = (layer.bias.grad == 0).float().mean().item()
    assert 0 < unmoved == pytest.approx(ours.dead_fraction(layer(x)))


def test_bury_leaves_each_unit_the_gap_below_zero():
    x = torch.randn(50, 6)
    model = bury(mlp([6, 5, 2]), x, gap=3)
    torch.testing.assert_close(model[0](x).amax(0), torch.full((5,), -3.0))
