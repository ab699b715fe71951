"""The cases of the six programs to mend. A claim names a symptom, and never its cause."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim import Optimizer

from trainlab.cases.optimization import batches, leftovers
from trainlab.cases.optimization.samples import (
    CLASSES,
    FEATURES,
    GAP,
    HIDDEN,
    between,
    close_in,
    close_weights,
    confident_network,
    labelled,
    labels,
    large_logits,
    network,
    numbers,
    weights,
)
from trainlab.checking import Case, Close, Exercise, Holds, Inputs, Within, call

Program = Callable[..., Any]
Build = Callable[[], nn.Module]
NOISE_ROWS, NOISE_FEATURES, NOISE_TRAIN, NOISE_KEPT = 400, 1500, 150, 80
LONG_RUN = 40  # steps
F_STEPS, F_RATE = 30, 0.2  # as the docstring of `program_f` states


def _exercise(letter: str, *cases: Case, returns: Any = None) -> Exercise:
    return Exercise(f"program_{letter}", points=2, cases=cases, returns=returns)


def _floats(values: Any) -> np.ndarray:
    return np.array([float(value) for value in values])


def _long_run_case(arrange: Callable[..., Inputs], outputs: int = CLASSES, lr: float = 0.9) -> Case:
    """Many steps on one sample. `arrange(model, x, y, lr)` gives the program's other arguments."""

    def draw(rng: Generator) -> Inputs:
        y = labels(rng, 1) if outputs > 1 else numbers(rng, 1)
        return {"x": numbers(rng, 1, FEATURES), "y": y, "lr": lr}

    def run(program: Program, **inputs: Any) -> Inputs:
        model, probe = network(), leftovers.Probe(HIDDEN, outputs)
        model[-1] = probe
        call(program, model=model, **arrange(model, **inputs))
        return probe.report(LONG_RUN, lr)

    return Case(draw, *leftovers.RULES, observe=run)


def _long_a(_: nn.Module, x: Tensor, y: Tensor, lr: float) -> Inputs:
    return {"batches": [(x, y)], "epochs": LONG_RUN, "lr": lr}


def _long_b(_: nn.Module, x: Tensor, y: Tensor, lr: float) -> Inputs:
    return {"x": x, "y": y, "steps": LONG_RUN, "lr": lr}


def _long_c_or_e(_: nn.Module, x: Tensor, y: Tensor, lr: float) -> Inputs:
    return {"x": x, "y": y, "x_val": x + 1, "y_val": y, "steps": LONG_RUN, "lr": lr}


def _long_d(model: nn.Module, x: Tensor, y: Tensor, lr: float) -> Inputs:
    optimizer = torch.optim.SGD(model.parameters(), lr)
    return {"x": x, "y": y, "optimizer": optimizer, "epochs": LONG_RUN, "batch_size": 2}


def _some_batches(rng: Generator, sizes: tuple[int, ...], epochs: int) -> Inputs:
    pairs = [labelled(rng, size) for size in sizes]
    return {"batches": pairs, "epochs": epochs, "lr": between(rng, 0.2, 0.4)}


def _run_a(program: Program, build: Build = network, **inputs: Any) -> Inputs:
    model = build()
    losses = _floats(call(program, model=model, **inputs))
    return {"losses": losses, "weights": weights(model)}


def _case_a(claim: str, sizes: tuple[int, ...], epochs: int) -> Case:
    rule = Close(claim, lambda result, _: {"losses": result["losses"], **result["weights"]})
    return Case(partial(_some_batches, sizes=sizes, epochs=epochs), rule, observe=_run_a)


def _large_logits_case(draw: Callable[[Generator], Inputs], run: Program) -> Case:
    rules = large_logits("losses"), close_weights("takes the right steps when the logits are large")
    return Case(draw, *rules, observe=partial(run, build=confident_network))


def _one_batch(rng: Generator, count: int, steps: int) -> Inputs:
    x, y = labelled(rng, count)
    return {"x": x, "y": y, "steps": steps, "lr": between(rng, 0.2, 0.4)}


def _run_b(program: Program, build: Build = network, **inputs: Any) -> Inputs:
    model = build()
    losses, probabilities = call(program, model=model, **inputs)
    trained = {"losses": _floats(losses), "weights": weights(model)}
    return {**trained, "probabilities": probabilities}


def _case_b(count: int, steps: int) -> Case:
    return Case(
        partial(_one_batch, count=count, steps=steps),
        close_in("reports the right loss at each step", "losses"),
        close_weights("ends with the right weights"),
        close_in("returns the trained model's probabilities", "probabilities"),
        observe=_run_b,
    )


def _steep_network() -> nn.Module:
    """Its logits are large, and differ greatly from one sample to the next."""
    model = network()
    model[-1].weight = nn.Parameter(GAP * torch.randn(CLASSES, HIDDEN))
    return model


LARGE_PROBABILITIES = Case(
    lambda rng: {**_one_batch(rng, count=12, steps=1), "lr": 0.0},
    close_in("returns the right probabilities for large logits", "probabilities", atol=0.01),
    observe=partial(_run_b, build=_steep_network),
)


def _two_sets(
    rng: Generator, targets: Callable[..., np.ndarray], steps: int = 4, rows: int = 7
) -> Inputs:
    train = {"x": numbers(rng, rows, FEATURES), "y": targets(rng, rows)}
    val = {"x_val": numbers(rng, rows - 2, FEATURES) + 1, "y_val": targets(rng, rows - 2)}
    return {**train, **val, "steps": steps, "lr": between(rng, 0.1, 0.2)}


def _spread_targets(rng: Generator, count: int, size: float = 1.0) -> np.ndarray:
    return rng.permutation(np.linspace(-size, 2 * size, count, dtype=np.float32))


def _run_c(program: Program, **inputs: Any) -> Inputs:
    model = network(outputs=1)
    return {"error": call(program, model=model, **inputs), "weights": weights(model)}


def _case_c(steps: int) -> Case:
    return Case(
        partial(_two_sets, targets=_spread_targets, steps=steps),
        close_weights("ends with the right weights"),
        close_in("returns the right validation error", "error"),
        observe=_run_c,
    )


LARGE_TARGETS = Case(
    partial(_two_sets, targets=partial(_spread_targets, size=100), steps=1),
    close_weights("takes the right step when the errors are large", atol=1e-3),
    observe=_run_c,
)


def _run_d_on_a_table(program: Program, logits: Tensor, y: Tensor, batch_size: int) -> Inputs:
    def run(model: nn.Module, x: Tensor, y: Tensor, optimizer: Optimizer) -> None:
        inputs = {"model": model, "x": x, "y": y, "optimizer": optimizer}
        call(program, **inputs, epochs=batches.EPOCHS, batch_size=batch_size)

    return batches.watch(run, logits, y)


def _run_d(program: Program, x: Tensor, y: Tensor, batch_size: int) -> Inputs:
    model = network()
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.6)
    call(program, model=model, x=x, y=y, optimizer=optimizer, epochs=3, batch_size=batch_size)
    return weights(model)


def _table_case_d(samples: int, batch_size: int, *rules: Holds) -> Case:
    draw = partial(batches.table_inputs, samples=samples, batch_size=batch_size)
    return Case(draw, batches.SIZES, batches.EACH_ONCE, *rules, observe=_run_d_on_a_table)


def _less_than_a_batch(rng: Generator) -> Inputs:
    x, y = labelled(rng, 5)
    return {"x": x, "y": y, "batch_size": 8}


class _SteadyDropout(nn.Dropout):
    """Drops the same units each time, so that the result does not depend on a generator."""

    def forward(self, x: Tensor) -> Tensor:
        kept = torch.arange(HIDDEN, device=x.device) >= self.p * HIDDEN
        return x * kept / (1 - self.p) if self.training else x


class _HalvedInTraining(nn.Module):
    """A layer with two modes, which no list of torch's layer types includes."""

    def forward(self, x: Tensor) -> Tensor:
        return x / 2 if self.training else x


class _NetworkWithModes(nn.Sequential):
    """A model that reads its own mode, as one that calls `F.dropout` does."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x / 2 if self.training else x)


def _run_e(build: Build, program: Program, **inputs: Any) -> Inputs:
    model = build()
    losses = _floats(call(program, model=model, **inputs))
    return {"validation losses": losses, "weights": weights(model)}


def _case_e(claim: str, build: Build, rows: int = 7) -> Case:
    return Case(
        partial(_two_sets, targets=labels, rows=rows),
        close_weights("ends with the right weights"),
        close_in(claim, "validation losses"),
        observe=partial(_run_e, build),
    )


def _wide_table(rng: Generator, rows: int, n_train: int, features: int, keep: int) -> Inputs:
    y = np.concatenate([labels(rng, count, 2) for count in (n_train, rows - n_train)])
    x = rng.normal(size=(rows, features)) * rng.uniform(0.3, 4, features) + rng.normal(
        size=features
    )
    return {"x": x.astype(np.float32), "y": y, "n_train": n_train, "keep": keep}


def _run_f(program: Program, **inputs: Any) -> Any:
    return call(program, model=nn.Linear(inputs["keep"], 2), **inputs)


def _run_f_on_noise(program: Program, seed: int) -> float:
    sizes = NOISE_ROWS, NOISE_TRAIN, NOISE_FEATURES, NOISE_KEPT
    inputs = _wide_table(np.random.default_rng(seed), *sizes)
    x, y = torch.from_numpy(inputs["x"]), torch.from_numpy(inputs["y"])
    logits = _run_f(program, **{**inputs, "x": x, "y": y})
    return float((logits.argmax(1) == y[NOISE_TRAIN:]).float().mean())


def _case_f(**sizes: Any) -> Case:
    rule = Close("gives the right logits for the new rows", rtol=1e-3, atol=1e-4)
    return Case(partial(_wide_table, **sizes), rule, observe=_run_f)


def _with_an_outlier(rng: Generator) -> Inputs:
    inputs = _wide_table(rng, rows=13, n_train=11, features=12, keep=3)
    inputs["x"][-1] *= 30
    return inputs


def _run_f_on_a_probe(program: Program, **inputs: Any) -> Inputs:
    probe = leftovers.Probe(inputs["keep"], 2)
    call(program, model=probe, **inputs)
    return probe.report(F_STEPS, F_RATE, samples=inputs["n_train"])


OTHER_NETWORKS = "reports the right losses for other networks"
ANY_LAYERS = "reports the right losses whatever layers the network has"

EXERCISES = [
    _exercise(
        "a",
        _case_a("is right after one step", (4,), 1),
        _case_a("is right after one epoch", (4, 2, 5), 1),
        _case_a("is right after several epochs", (5, 3), 3),
        _large_logits_case(partial(_some_batches, sizes=(6,), epochs=2), _run_a),
        _long_run_case(_long_a),
    ),
    _exercise(
        "b",
        _case_b(count=4, steps=2),
        _case_b(count=7, steps=6),
        _large_logits_case(partial(_one_batch, count=6, steps=2), _run_b),
        LARGE_PROBABILITIES,
        _long_run_case(_long_b),
    ),
    _exercise(
        "c",
        _case_c(steps=2),
        _case_c(steps=6),
        LARGE_TARGETS,
        _long_run_case(_long_c_or_e, outputs=1, lr=0.05),
        returns="number",
    ),
    _exercise(
        "d",
        Case(
            partial(batches.equal_samples, samples=7, batch_size=3),
            Close("gives the right weights when all the samples are equal"),
            observe=_run_d,
        ),
        _table_case_d(125, 8, *batches.SHUFFLING),
        _table_case_d(12, 4),
        Case(
            _less_than_a_batch,
            Close("gives the right weights when one batch holds all the samples"),
            observe=_run_d,
        ),
        _long_run_case(_long_d),
    ),
    _exercise(
        "e",
        _case_e("reports the right losses for a network of linear layers and tanh", network),
        _case_e(OTHER_NETWORKS, lambda: network(_SteadyDropout(0.3))),
        _case_e(OTHER_NETWORKS, lambda: network(nn.BatchNorm1d(HIDDEN))),
        _case_e(ANY_LAYERS, lambda: network(nn.Sequential(nn.Sequential(_HalvedInTraining())))),
        _case_e(ANY_LAYERS, lambda: _NetworkWithModes(*network())),
        _case_e("reports the right losses for many samples", network, rows=263),
        _long_run_case(_long_c_or_e),
    ),
    _exercise(
        "f",
        Case(
            lambda rng: {"seed": int(rng.integers(2**31))},
            Within(
                "does no better than guessing when the labels are coin flips",
                lambda accuracy, _: accuracy,
                high=0.66,
                found="it predicts {value:.0%} of them",
                telling=False,
            ),
            observe=_run_f_on_noise,
        ),
        _case_f(rows=13, n_train=9, features=12, keep=3),
        _case_f(rows=21, n_train=14, features=30, keep=5),
        Case(
            _with_an_outlier,
            Close("gives the right logits for a new row far from the others", rtol=0.01, atol=0.1),
            observe=_run_f,
        ),
        Case(
            partial(_wide_table, rows=6, n_train=4, features=5, keep=2),
            *leftovers.RULES,
            observe=_run_f_on_a_probe,
        ),
    ),
]
