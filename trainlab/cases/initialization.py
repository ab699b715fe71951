"""The cases of 03_initialization."""

import copy
import math
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from trainlab.checking import Case, Close, Exercise, Holds, Inputs, Unobservable, Within, call
from trainlab.checking.rules import Rule, Sample
from trainlab.experiments.probes import probe

Function = Callable[..., Any]

# Counting units


def _rows(rng: Generator, kinds: int, rows: int, columns: int, scale: float = 1.0) -> Inputs:
    """`kinds` different rows, some of them repeated, in any order."""
    values = rng.choice(np.arange(-199, 200), (kinds, columns), replace=False) / 100
    order = rng.permutation(np.r_[np.arange(kinds), rng.integers(2, size=rows - kinds) % kinds])
    return {"weight": (scale * values[order]).astype(np.float32)}


def _many_rows(rng: Generator) -> Inputs:
    return _rows(rng, int(rng.integers(8, 20)), int(rng.integers(40, 60)), 5)


def _lookalike_rows(rng: Generator) -> Inputs:
    """Rows with equal sums, equal sets of values, or one entry apart; the first comes back last."""
    row = rng.choice(np.arange(1, 40), 4, replace=False) / 4
    rows = [row, row[::-1], np.roll(row, 1), -row, 2 * row, *(row + np.eye(4)), row]
    return {"weight": np.array(rows)}


def _nearly_equal_rows(rng: Generator) -> Inputs:
    steps = np.arange(int(rng.integers(3, 7)))[:, None]
    return {"weight": (rng.uniform(0.5, 0.9, 2).round(2) + 2e-7 * steps).astype(np.float32)}


# Random weights

# Every large tensor has at least 120,000 elements, which puts these bounds 6.8 sd out or further.
MEAN_ROOM, STD_ROOM, SHARE_ROOM = 0.02, 0.014, 0.01
DENSE, CONV = (200, 600), (64, 128, 3, 5)

CUTS = np.linspace(-3, 3, 25)
SHARES_BELOW = {
    "normal": np.array([(1 + math.erf(cut / math.sqrt(2))) / 2 for cut in CUTS]),
    "uniform": np.clip((1 + CUTS / math.sqrt(3)) / 2, 0, 1),
}
FARTHEST = {"normal": (3.7, 8.0), "uniform": (1.69, 1.78)}  # from the mean, in stds
WITHIN_ONE_STD = {"normal": math.erf(1 / math.sqrt(2)), "uniform": 1 / math.sqrt(3)}


def _standardised(weights: np.ndarray) -> np.ndarray:
    values = weights.ravel().astype(float)
    return (values - values.mean()) / values.std()


def _follows(kind: str, weights: np.ndarray) -> bool:
    """Whether the weights have this distribution's shape and tails, whatever their scale."""
    z = _standardised(np.sort(weights, axis=None))
    gap = np.abs(np.searchsorted(z, CUTS) / len(z) - SHARES_BELOW[kind]).max()
    low, high = FARTHEST[kind]
    different = np.count_nonzero(np.diff(z)) / len(z)
    return bool(gap < SHARE_ROOM and low < np.abs(z).max() < high and different > 0.9)


def _mean_and_std(
    claims: tuple[str, str],
    std: Callable[[Inputs], float],
    given: str,
    part: Any = ...,
    kind: str | None = None,
) -> list[Rule]:
    """Rules on the mean and the std of `result[part]`. `given` names the input that sets `std`."""

    def sample(result: Any, inputs: Inputs) -> Sample:
        if kind == "uniform":
            return Sample.uniform("weights", result[part], 0, math.sqrt(3) * std(inputs))
        return Sample("weights", result[part], 0, std(inputs))

    return [
        Within(
            claims[0],
            lambda result, _: result[part].mean(dtype=float) / max(result[part].std(), 1e-30),
            -MEAN_ROOM,
            MEAN_ROOM,
            found="the mean is {value:.2g} times the std",
            sample=sample,
        ),
        Within(
            claims[1],
            lambda result, _: result[part].std(dtype=float),
            lambda inputs: std(inputs) * (1 - STD_ROOM),
            lambda inputs: std(inputs) * (1 + STD_ROOM),
            found=f"with {given}, the std is {{value:.4g}}",
            sample=sample,
        ),
    ]


def _three_draws(function: Function, **inputs: Any) -> list[Any]:
    """Two draws in a row, then one from the generator's state before the first."""
    state = torch.get_rng_state()
    draws = [call(function, **inputs), call(function, **inputs)]
    torch.set_rng_state(state)
    return [*draws, call(function, **inputs)]


def _initialiser(
    name: str,
    kind: str,
    scale_claim: str,
    std: Callable[[Inputs], float],
    given: str,
    scales: tuple[Callable[[Generator], Inputs], Callable[[Generator], Inputs]],
    banned: tuple[str, ...] = (),
) -> Exercise:
    """An exercise that draws weights. `scales` draw its second argument: usual, then unusual."""
    shape_claim, share = f"follows a {kind} distribution", WITHIN_ONE_STD[kind]
    rules = [
        *_mean_and_std(("has mean 0", scale_claim), std, given, kind=kind),
        Within(
            shape_claim,
            lambda weights, _: np.mean(np.abs(_standardised(weights)) < 1),
            share - SHARE_ROOM,
            share + SHARE_ROOM,
            found="{value:.1%} of the weights lie within one std of their mean",
        ),
        Holds(
            shape_claim,
            lambda weights, _: _follows(kind, weights),
            "the histogram has another shape: look for clipped tails, or values that repeat",
        ),
    ]
    usual, unusual = scales
    cases = [
        Case(lambda rng: {"shape": DENSE, **usual(rng)}, *rules),
        Case(lambda rng: {"shape": CONV, **unusual(rng)}, *rules),
        Case(
            lambda rng: {"shape": (1, int(rng.integers(4, 9)), 1), **usual(rng)},
            Holds(
                "draws new values on each call",
                lambda draws, _: not np.array_equal(draws[0], draws[1]),
                "two calls in a row gave the same weights",
            ),
            Holds(
                "draws from torch's global generator",
                lambda draws, _: np.array_equal(draws[0], draws[2]),
                "the same torch seed gave different weights",
            ),
            observe=_three_draws,
        ),
    ]
    return Exercise(name, points=1, cases=cases, banned=banned)


def _scaled_by_fan(name: str, kind: str, numerator: int) -> Exercise:
    return _initialiser(
        name,
        kind,
        f"has variance {numerator}/n",
        lambda inputs: math.sqrt(numerator / inputs["n"]),
        "n = {n}",
        (
            lambda rng: {"n": int(rng.integers(1500, 5000))},
            lambda rng: {"n": int(rng.integers(5, 10)) + 0.5},
        ),
        banned=(f"nn.init.xavier_{kind}_", f"nn.init.kaiming_{kind}_"),
    )


# Theory


def _layers(rng: Generator, depth: int, relu: bool, gain: float = 1.0) -> Inputs:
    widths = rng.choice(np.arange(3, 20 * depth), depth + 1, replace=False)
    stds = (gain * rng.uniform(1.15, 1.35, depth) / np.sqrt(widths[:-1])).round(3)
    return {"widths": widths.tolist(), "weight_stds": stds.tolist(), "relu": relu}


def _as_one_array(
    function: Function, widths: list[int], weight_stds: list[float], relu: bool
) -> Any:
    """The predictions, whether they come as a list, an array or a tensor."""
    lists = {"widths": list(widths), "weight_stds": list(weight_stds)}
    result = call(function, **lists, relu=relu)
    if list(lists.values()) != [widths, weight_stds]:
        raise Unobservable("it changed a list that it was given")
    return np.array([float(v) for v in result]) if isinstance(result, list | tuple) else result


def _prediction(claim: str, **layers: Any) -> Case:
    return Case(partial(_layers, **layers), Close(claim, atol=0), observe=_as_one_array)


def _weight_shape(rng: Generator, kernel_axes: int) -> Inputs:
    sizes = rng.choice(np.arange(8, 40), 2, replace=False), rng.permutation([3, 5, 7])[:kernel_axes]
    return {"shape": tuple(np.concatenate(sizes).tolist())}


# Residual branches


def _branch(rng: Generator, kernel: tuple[int, ...], biases: tuple[bool, bool]) -> Inputs:
    """A description of two layers. They are large only if both have a bias."""
    outputs, inputs = (CONV if kernel else DENSE)[:2] if all(biases) else (2, 3)
    inputs += int(rng.integers(20))
    return {
        "shape": (outputs, inputs, *kernel),
        "biases": biases,
        "_fan_in": inputs * math.prod(kernel),
    }


def _initialised_branch(
    function: Function, shape: tuple[int, ...], biases: tuple[bool, bool], used: bool
) -> dict[str, Any]:
    outputs, inputs, *kernel = shape
    make: Any = partial(nn.Conv2d, kernel_size=(kernel[0], kernel[1])) if kernel else nn.Linear
    first, second = make(inputs, outputs, bias=biases[0]), make(outputs, inputs, bias=biases[1])
    if used:
        for parameter in (*first.parameters(), *second.parameters()):
            nn.init.ones_(parameter)
    call(function, first=first, second=second)
    return {
        "first": first.weight,
        "second": second.weight,
        "biases": [layer.bias for layer in (first, second) if layer.bias is not None],
        "trainable": _trainable(first, second),
    }


def _branch_case(
    kernel: tuple[int, ...], biases: tuple[bool, bool], *rules: Rule, used: bool = False
) -> Case:
    """`used` layers come with every parameter at 1, not as torch made them."""
    draw = partial(_branch, kernel=kernel, biases=biases)
    return Case(draw, *rules, observe=partial(_initialised_branch, used=used))


def _trainable(*modules: nn.Module) -> list[bool]:
    return [parameter.requires_grad for module in modules for parameter in module.parameters()]


STAYS_TRAINABLE = Holds(
    "leaves every parameter trainable",
    lambda result, _: all(result["trainable"]),
    "a parameter has requires_grad=False",
)
HE_FIRST: list[Rule] = [
    *_mean_and_std(
        ("gives the first layer mean 0", "gives the first layer He's variance"),
        lambda inputs: math.sqrt(2 / inputs["_fan_in"]),
        "shape {shape}",
        part="first",
    ),
    Holds(
        "draws the first layer from a normal or a uniform distribution",
        lambda result, _: any(_follows(kind, result["first"]) for kind in SHARES_BELOW),
        "its histogram has neither shape",
    ),
]
ZERO_REST: list[Rule] = [
    Holds(
        "zeroes the second layer's weights",
        lambda result, _: not result["second"].any(),
        "some are not zero",
    ),
    Holds(
        "zeroes both biases",
        lambda result, _: not any(bias.any() for bias in result["biases"]),
        "some are not zero",
    ),
    STAYS_TRAINABLE,
]
WITHOUT_BIAS = Holds(
    "takes a layer without a bias",
    lambda result, _: (
        result["first"].any()
        and not any(part.any() for part in [result["second"], *result["biases"]])
    ),
    "with biases={biases}, a zero is missing or misplaced",
)
DRAWS_ANEW = Holds(
    "replaces the weights that were there",
    lambda result, _: np.ptp(result["first"]) > 0,
    "the first layer's weights were all 1 before the call, and are still all equal",
)

# LSUV


def _dense_net(widths: list[int], activation: type[nn.Module], bias: bool) -> nn.Sequential:
    pairs = [(nn.Linear(*sizes, bias=bias), activation()) for sizes in pairwise(widths)]
    return nn.Sequential(*[module for pair in pairs for module in pair][:-1])


def _conv_net() -> nn.Sequential:
    return nn.Sequential(
        *(nn.Conv2d(2, 6, 3), nn.ReLU(), nn.Conv2d(6, 4, (3, 2), stride=2), nn.Tanh()),
        *(nn.Flatten(), nn.Linear(36, 12)),
    )


def _uncalibrated(net: str, weight_std: float) -> tuple[nn.Sequential, Tensor]:
    """The named model with normal weights, and a batch for it."""
    model, sample = {
        "shallow": lambda: (_dense_net([20, 30, 24, 12], nn.ReLU, True), (20,)),
        "deep": lambda: (_dense_net([20, *[24, 30] * 5], nn.ReLU, False), (20,)),
        "convolutional": lambda: (_conv_net(), (2, 9, 8)),
        "biased": lambda: (_dense_net([20, 90, 80, 70], nn.Tanh, True), (20,)),
        "positive": lambda: (_dense_net([12, 16], nn.ReLU, False), (12,)),
        "rotation": lambda: (_dense_net([16, 16], nn.ReLU, False), (16,)),
        "offset": lambda: (_dense_net([16, 16, 8], nn.ReLU, False), (16,)),
    }[net]()
    batch = 2.5 * torch.randn(96, *sample)
    for name, parameter in model.named_parameters():
        if name.endswith("weight"):
            nn.init.normal_(parameter, std=weight_std)
        else:
            parameter.data = torch.linspace(-1, 1, len(parameter)) * (net == "biased")
    first = next(model.parameters())
    if net == "positive":  # the output's mean is far from 0
        first.data, batch = first.data.abs(), batch.abs()
    if net in ("rotation", "offset"):  # the first output's std is `weight_std` itself
        nn.init.orthogonal_(first, gain=weight_std)
        batch = batch.sign()
    if net == "offset":  # each unit has another mean
        outputs = batch + torch.linspace(-1.5, 1.5, 16)
        batch = outputs / outputs.std() @ first.detach() / weight_std
    return model, batch


def _calibrated(function: Function, net: str, weight_std: float) -> dict[str, Any]:
    model, batch = _uncalibrated(net, weight_std)
    twin, given = copy.deepcopy(model), batch.clone()
    before = _flat_weights(model)
    call(function, model=model, batch=given)
    if not torch.equal(given, batch):
        raise Unobservable("it changed `batch`")
    twin.load_state_dict(model.state_dict())  # the weights count, not a hook left on the model
    return {
        "outputs": probe(twin, batch).outputs,
        "before": before,
        "after": _flat_weights(twin),
        "trainable": _trainable(model),
    }


def _flat_weights(model: nn.Module) -> list[Tensor]:
    return [v.flatten().clone() for key, v in model.state_dict().items() if key.endswith("weight")]


def _worst_std(result: dict[str, Any], inputs: Inputs) -> float:
    stds = np.array([z.std(dtype=float) for z in result["outputs"]])
    return stds[np.abs(np.log(stds)).argmax()]


def _only_rescaled(result: dict[str, Any], inputs: Inputs) -> bool:
    def is_multiple(old: np.ndarray, new: np.ndarray) -> bool:
        largest = np.abs(old).argmax()  # any other weight may be exactly 0
        factor = new[largest] / old[largest]
        return factor > 0 and np.allclose(new, factor * old, rtol=1e-3, atol=0)

    return all(map(is_multiple, result["before"], result["after"]))


STD_TOLERANCE = 0.052  # the extra 0.002 covers dividing by N or by N - 1


def _every_layer(claim: str) -> Rule:
    low, high = 1 - STD_TOLERANCE, 1 + STD_TOLERANCE
    return Within(claim, _worst_std, low, high, found="one layer's output has std {value:.4g}")


# Without a bias one division is exact. So this std shows what an answer divides by, however its
# loop is written, and that one number is enough to name the mistake.
FIRST_LAYER = Close(
    "gives the first layer's output a std of 1",
    lambda result, _: {"std": np.array(result["outputs"][0].std(dtype=float, ddof=1))},
    rtol=0,
    atol=STD_TOLERANCE,
)


def _calibration(claim: str | Rule, net: str, low: float, high: float) -> Case:
    return Case(
        lambda rng: {"net": net, "weight_std": round(rng.uniform(low, high), 4)},
        _every_layer(claim) if isinstance(claim, str) else claim,
        Holds(
            "multiplies each layer's weights by one positive number",
            _only_rescaled,
            "a layer's new weights are not a multiple of its old ones",
        ),
        STAYS_TRAINABLE,
        observe=_calibrated,
    )


# Pretrained weights


def _named_net(head: str, classes: int, body: str) -> nn.Module:
    """A small model whose parameters and running statistics are all random."""
    parts: dict[str, nn.Module] = {"features": nn.Sequential(nn.Linear(2, 3), nn.ReLU())}
    parts[head] = nn.Linear(3, classes)
    if body == "buffers":
        parts = {"norm": nn.BatchNorm1d(2), **parts}
    if body == "lookalikes":
        inner = nn.Sequential(OrderedDict({head: nn.Linear(2, 2)}))
        parts = {
            f"{head}1": nn.Linear(2, 2),
            f"pre_{head}": nn.Linear(2, 2),
            "inner": inner,
        } | parts
    if body == "nested":
        parts[head] = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Linear(4, classes))
    model = nn.Sequential(OrderedDict(parts))
    if body == "buffers":
        model.register_parameter("cls_token", nn.Parameter(torch.empty(3)))
        model.register_buffer("pixel_mean", torch.empty(2))
        parts["features"].register_parameter("scale", nn.Parameter(torch.empty(3)))
    for value in model.state_dict().values():
        if value.is_floating_point():
            value.uniform_()
    return model


def _loaded(function: Function, head: str, classes: tuple[int, int], body: str) -> dict[str, Any]:
    source, model = (_named_net(head, count, body) for count in classes)
    source(torch.randn(4, 2))  # so that its batch counters differ too
    state = source.state_dict()
    saved, own = copy.deepcopy(state), copy.deepcopy(model.state_dict())
    call(function, model=model, state=state, head=head)
    after = copy.deepcopy(model.state_dict())
    memory = {value.data_ptr() for value in model.state_dict().values()}
    return {
        "saved": saved,
        "own": own,
        "after": after,
        "state intact": list(state) == list(saved)
        and all(torch.equal(state[key], saved[key]) for key in saved),
        "shares memory": any(value.data_ptr() in memory for value in state.values()),
        "trainable": _trainable(model),
    }


def _origins(result: dict[str, Any], inputs: Inputs) -> dict[str, str]:
    """Where each entry of the model now comes from."""

    def origin(key: str, value: np.ndarray) -> str:
        if np.array_equal(value, result["own"][key]):
            return "the model's own"
        return "copied" if np.array_equal(value, result["saved"][key]) else "some other value"

    return {f"entry {key}": origin(key, value) for key, value in result["after"].items()}


def _loading(claim: str, body: str = "plain", same_size: bool = False) -> Case:
    def draw(rng: Generator) -> Inputs:
        old, new = rng.choice(np.arange(4, 9), 2, replace=False).tolist()
        names = ["fc", "head"] if same_size else ["classifier", "out", "top", "last", "readout"]
        head = str(rng.choice(names))
        return {"head": head, "classes": (old, old if same_size else new), "body": body}

    return Case(
        draw,
        Close(claim, _origins),
        Holds("leaves `state` unchanged", lambda r, _: r["state intact"], "an entry was changed"),
        Holds(
            "shares no memory with `state`",
            lambda result, _: not result["shares memory"],
            "training the model would overwrite `state`",
        ),
        STAYS_TRAINABLE,
        observe=_loaded,
    )


EXERCISES = [
    Exercise(
        "distinct_units",
        points=1,
        returns="number",
        cases=[
            Case(partial(_rows, kinds=3, rows=7, columns=2), Close("counts repeated rows once")),
            Case(_many_rows, Close("counts repeated rows once")),
            Case(partial(_rows, kinds=1, rows=4, columns=3, scale=0), Close("gives 1 for zeros")),
            Case(partial(_rows, kinds=1, rows=1, columns=3), Close("takes a single row")),
            Case(partial(_rows, kinds=4, rows=6, columns=1), Close("takes a single column")),
            Case(_lookalike_rows, Close("compares whole rows, entry by entry")),
            Case(_nearly_equal_rows, Close("tells apart rows that differ only a little")),
        ],
    ),
    _initialiser(
        "gaussian_init",
        "normal",
        "has the std that it is given",
        lambda inputs: inputs["std"],
        "std = {std}",
        (
            lambda rng: {"std": round(rng.uniform(0.02, 0.06), 3)},
            lambda rng: {"std": round(rng.uniform(2.5, 6), 1)},
        ),
    ),
    Exercise(
        "predict_mean_square",
        points=2,
        returns=None,
        cases=[
            _prediction("predicts linear layers", depth=2, relu=False),
            _prediction("predicts layers with ReLUs", depth=3, relu=True),
            _prediction("takes a single layer", depth=1, relu=True, gain=7),
            _prediction("follows a signal that fades", depth=12, relu=True, gain=0.3),
            _prediction("follows a signal that grows", depth=9, relu=False, gain=3),
        ],
    ),
    Exercise(
        "fans",
        points=1,
        returns=None,
        banned=("nn.init._calculate_fan_in_and_fan_out", "nn.init._calculate_correct_fan"),
        cases=[
            Case(partial(_weight_shape, kernel_axes=axes), Close(claim, rtol=0))
            for axes, claim in [
                (0, "takes a dense layer"),
                (2, "takes a convolution over images"),
                (1, "takes a kernel with one axis or three"),
                (3, "takes a kernel with one axis or three"),
            ]
        ],
    ),
    _scaled_by_fan("xavier_normal", "normal", 1),
    _scaled_by_fan("xavier_uniform", "uniform", 1),
    _scaled_by_fan("he_normal", "normal", 2),
    _scaled_by_fan("he_uniform", "uniform", 2),
    Exercise(
        "init_residual_block",
        points=2,
        returns=None,
        in_place=True,
        cases=[
            _branch_case((), (True, True), *HE_FIRST, *ZERO_REST),
            _branch_case(CONV[2:], (True, True), *HE_FIRST, *ZERO_REST),
            _branch_case((), (False, True), WITHOUT_BIAS),
            _branch_case((3, 3), (True, False), WITHOUT_BIAS),
            _branch_case((), (True, True), DRAWS_ANEW, *ZERO_REST, used=True),
        ],
    ),
    Exercise(
        "lsuv_init",
        points=3,
        returns=None,
        in_place=True,
        cases=[
            _calibration(FIRST_LAYER, "offset", 1.97, 2.03),
            _calibration("rescales three layers whose weights are too large", "shallow", 0.5, 0.9),
            _calibration("rescales ten layers whose weights are too small", "deep", 0.01, 0.03),
            _calibration("rescales convolutions", "convolutional", 0.5, 0.9),
            _calibration("rescales layers whose biases are not zero", "biased", 1.0, 2.0),
            _calibration(
                "rescales a layer whose output's mean is far from 0", "positive", 0.5, 0.9
            ),
            _calibration("corrects a std that is only a little off", "rotation", 1.07, 1.09),
            _calibration("corrects a std that is only a little off", "rotation", 0.91, 0.93),
        ],
    ),
    Exercise(
        "load_pretrained",
        points=2,
        returns=None,
        in_place=True,
        cases=[
            _loading("copies the body and keeps the head", same_size=True),
            _loading("takes a head of another size"),
            _loading(
                "copies parameters and buffers of every module, the model's own too", "buffers"
            ),
            _loading("keeps a head that has layers inside it", "nested"),
            _loading("copies layers whose names resemble the head's", "lookalikes"),
        ],
    ),
]
