"""The cases of `decay_groups`."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from numpy.random import Generator
from torch import nn

from trainlab.cases.optimization.samples import between
from trainlab.checking import Case, Close, Exercise, Holds, Inputs, Unobservable, call

RATE = 0.0123


def _linear() -> nn.Module:
    return nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 2))


def _normalized() -> nn.Module:
    layers = nn.Linear(2, 4, bias=False), nn.BatchNorm1d(4), nn.Linear(4, 3), nn.LayerNorm(3)
    return nn.Sequential(*layers, nn.Linear(3, 2))


def _narrow() -> nn.Module:
    return nn.Sequential(nn.Linear(1, 4), nn.Linear(4, 1), nn.Linear(1, 1))


def _nested() -> nn.Module:
    stem = nn.Sequential(nn.Conv2d(1, 2, 3), nn.Sequential(nn.BatchNorm2d(2), nn.ReLU()))
    head = nn.Sequential(OrderedDict(mix=nn.Conv1d(2, 3, 1), norm=nn.LayerNorm(5, bias=False)))
    return nn.Sequential(OrderedDict(stem=stem, flatten=nn.Flatten(2), head=head))


def _shared() -> nn.Module:
    first, second = nn.Linear(3, 3), nn.Linear(3, 3)
    second.weight = first.weight
    return nn.Sequential(first, nn.ReLU(), second)


def _reused() -> nn.Module:
    layer, norm = nn.Linear(3, 3), nn.LayerNorm(3)
    return nn.ModuleList([layer, norm, layer, norm, nn.LayerNorm(3)])


def _frozen() -> nn.Module:
    return nn.Sequential(_normalized().requires_grad_(False), nn.Linear(2, 2)).eval()


def _only_weights() -> nn.Module:
    return nn.Sequential(nn.Linear(3, 2, bias=False), nn.BatchNorm1d(2, affine=False))


def _misnamed() -> nn.Module:
    layers = {"bias_net": nn.Linear(2, 3), "norm": nn.Linear(3, 2), "bn": nn.Conv1d(2, 2, 1)}
    return nn.ModuleDict({**layers, "linear": nn.LayerNorm(2)})


def _sees_through_names(result: Inputs, _: Inputs) -> bool:
    decayed = [label for label, decay in result["decays"].items() if decay]
    return decayed == [f"decay of `{name}.weight`" for name in ("bias_net", "norm", "bn")]


def _draw(rng: Generator, size: float = 0.4) -> Inputs:
    return {"weight_decay": between(rng, size / 8, size)}


def _state(model: nn.Module) -> list[Any]:
    values = [(param.tolist(), param.requires_grad) for param in model.parameters()]
    return [*values, *(layer.training for layer in model.modules())]


def _as_an_optimizer_reads_them(
    build: Callable[[], nn.Module], function: Callable[..., Any], weight_decay: float
) -> Inputs:
    model = build()
    named, before = dict(model.named_parameters()), _state(model)
    groups = call(function, model=model, weight_decay=weight_decay)
    is_pair = isinstance(groups, list | tuple) and len(groups) == 2
    if not is_pair or not all(isinstance(group, dict) and "params" in group for group in groups):
        raise Unobservable('it must always return a list of two dicts, each with the key "params"')
    read = torch.optim.AdamW(groups, RATE).param_groups
    listed = [(id(param), group["weight_decay"]) for group in read for param in group["params"]]
    return {
        "decays": {f"decay of `{k}`": dict(listed).get(id(p), 0.0) for k, p in named.items()},
        "once": sorted(key for key, _ in listed) == sorted(map(id, named.values())),
        "unchanged": _state(model) == before,
        "same rate": all(group["lr"] == RATE for group in read),
    }


def _case(claim: str, build: Callable[[], nn.Module], size: float = 0.4) -> Case:
    return Case(
        partial(_draw, size=size),
        Close(claim, lambda result, _: result["decays"], atol=0),
        Holds(
            "lists each of the model's parameters exactly once",
            lambda result, _: result["once"],
            "a parameter is missing, is listed twice, or is a copy",
        ),
        Holds("leaves the model unchanged", lambda result, _: result["unchanged"]),
        Holds("leaves the learning rate to the optimiser", lambda result, _: result["same rate"]),
        observe=partial(_as_an_optimizer_reads_them, build),
    )


EMPTY = "returns both groups when one is empty"
ANY_DECAY = "takes a `weight_decay` of 0, or above 1"

EXERCISE = Exercise(
    "decay_groups",
    points=2,
    returns=None,
    cases=[
        _case("decays the weights of linear layers, and not their biases", _linear),
        _case("decays the linear layers, and not the normalisation layers", _normalized),
        _case("decays the weights of a layer that has one input or one output", _narrow),
        _case("handles convolutions and nested layers", _nested),
        _case("handles a weight that two layers share", _shared),
        _case("handles a layer that is used twice", _reused),
        _case("handles a model that is a single layer", partial(nn.Linear, 3, 2)),
        _case("lists frozen parameters too", _frozen),
        _case(EMPTY, _only_weights),
        _case(EMPTY, partial(nn.LayerNorm, 3)),
        _case(ANY_DECAY, _linear, size=0),
        _case(ANY_DECAY, _linear, size=12),
        Case(
            _draw,
            Holds(
                "is not misled by the layers' names",
                _sees_through_names,
                "it errs when linear layers are called `norm` or `bias_net`, and a norm `linear`",
            ),
            observe=partial(_as_an_optimizer_reads_them, _misnamed),
        ),
    ],
)
