"""The runs of 08_training_clinic: a `Run`, and the patients, whose settings come from a pack.

A run trains on the CPU even where there is a GPU. So a patient's chart does not depend on the
card, and a student's `loss` or `augment` never meets tensors on two devices.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from trainlab import data, hardware, training
from trainlab.checking import packs
from trainlab.errors import TrainlabError
from trainlab.experiments.comparing import repeat

NOTEBOOK = "08_training_clinic"
CAUSES = (
    "unscaled inputs",
    "saturating activation",
    "dead units",
    "weights too small",
    "weights too large",
    "identical units",
    "wrong class labels",
    "outlying targets",
    "too few samples",
    "too much regularisation",
    "noisy batch statistics",
    "harmful augmentation",
    "learning rate too high",
    "learning rate too low",
)
SETTINGS = (
    *("prepare", "clean", "augment"),
    *("init", "norm", "activation", "dropout"),
    *("loss", "optimizer", "lr", "weight_decay", "batch_size", "steps"),
)
FUNCTIONS = ("prepare", "clean", "augment", "init", "norm", "activation", "loss", "optimizer")
PATIENTS = ("Ada", "Ben", "Cleo", "Dev", "Eva", "Finn")

Samples = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """All that decides how a network trains. The lesson explains each of the `SETTINGS`.

    Targets are class numbers, shaped (N,), or floats, shaped (N, 1). Each linear layer starts
    with He's weights times its entry of `gains`, and with its entry of `biases`. Where those
    lists run out, the gain is 1 and the bias 0.
    """

    x_train: Tensor
    y_train: Tensor
    x_val: Tensor
    y_val: Tensor
    widths: list[int]
    gains: list[float] = field(default_factory=list)
    biases: list[Tensor] = field(default_factory=list)

    prepare: Callable[[Tensor], Tensor] | None = None
    clean: Samples | None = None
    augment: Samples | None = None
    init: Callable[[nn.Sequential], object] | None = None
    norm: Callable[[int], nn.Module] | None = None
    activation: Callable[[], nn.Module] = nn.ReLU
    dropout: float = 0.0
    loss: Callable[[Tensor, Tensor], Tensor] = F.cross_entropy
    optimizer: training.MakeOptimizer = training.momentum_sgd
    lr: float = 0.02
    weight_decay: float = 0.0
    batch_size: int | None = 64
    steps: int = 300

    name: str = ""  # the title of its chart

    @property
    def classifies(self) -> bool:
        return not self.y_val.is_floating_point()

    def but(self, **changes: Any) -> "Run":
        """A copy of this run with other settings, as in `run.but(lr=0.1)`."""
        if strangers := [name for name in changes if name not in SETTINGS]:
            raise TrainlabError(
                f"`{strangers[0]}` is not a setting. Choose from: {', '.join(SETTINGS)}."
            )
        if any(isinstance(changes.get(name), nn.Module) for name in ("norm", "activation")):
            raise TrainlabError(
                "Each layer needs a module of its own, so give the class, with no brackets "
                "after it, or a function that makes the module."
            )
        for name in FUNCTIONS:
            if changes.get(name) is not None and not callable(changes[name]):
                raise TrainlabError(f"`{name}` takes a function: give it without calling it.")
        if isinstance(changes.get("loss"), type):
            raise TrainlabError("`loss` takes a function or a module: put brackets after a class.")
        return replace(self, **changes)

    def samples(self) -> data.Split[Tensor]:
        """The data as the network meets it: after `clean` and `prepare`."""
        x, y, x_val = self.x_train.clone(), self.y_train.clone(), self.x_val.clone()
        if self.clean:
            x, y = self.clean(x, y)
        if self.prepare:
            x, x_val = self.prepare(x), self.prepare(x_val)
        return data.Split(*(_as_trained(values) for values in (x, y, x_val, self.y_val)))

    def model(self) -> nn.Sequential:
        """A new, untrained network, on the CPU."""
        model = nn.Sequential()
        for index, (fan_in, fan_out) in enumerate(pairwise(self.widths)):
            if index:
                model.extend([self.norm(fan_in)] if self.norm else [])
                model.append(self.activation())
                model.extend([nn.Dropout(self.dropout)] if self.dropout else [])
            model.append(self._linear(index, fan_in, fan_out))
        if self.init:
            with torch.no_grad():
                self.init(model)
        return model

    @hardware.using("cpu")
    def fit(self, model: nn.Module, after_step: Callable[[int], object] | None = None) -> Tensor:
        """Train `model` with a learning rate that falls to zero, and return each step's loss."""
        x, y, _, _ = self.samples()
        return training.train(
            model,
            x,
            y,
            steps=self.steps,
            lr=self.lr,
            batch_size=self.batch_size,
            loss=self.loss,
            optimizer=self._optimizer,
            decay=True,
            augment=self.augment,
            after_step=after_step,
        )

    @hardware.using("cpu")
    def score(self, model: nn.Module, x: Tensor, y: Tensor) -> float:
        """The accuracy of a classifier, or else the mean absolute error. NaN if it diverged."""
        outputs = training.predict(model, x)
        if not outputs.isfinite().all():
            return float("nan")
        return float(
            (outputs.argmax(1) == y).float().mean() if self.classifies else F.l1_loss(outputs, y)
        )

    def result(self) -> float:
        """Train a new network, and return its score on the validation data."""
        model = self.model()
        self.fit(model)
        return self.score(model, *self.samples()[2:])

    def __repr__(self) -> str:
        def listed(names: tuple[str, ...]) -> str:
            values = {name: getattr(self, name) for name in names}
            return ", ".join(f"{name}={_named(value)}" for name, value in values.items() if value)

        widths = "-".join(map(str, self.widths))
        network = f"{len(self.x_train)} samples, widths {widths}, {listed(SETTINGS[:7])}"
        return f"{network}\n{listed(SETTINGS[7:])}"

    def _linear(self, index: int, fan_in: int, fan_out: int) -> nn.Linear:
        linear = nn.Linear(fan_in, fan_out)
        nn.init.kaiming_normal_(linear.weight, nonlinearity="relu")
        linear.weight.data *= self.gains[index] if index < len(self.gains) else 1
        linear.bias.data[:] = self.biases[index] if index < len(self.biases) else 0
        return linear

    def _optimizer(self, params: Iterable[nn.Parameter], lr: float) -> torch.optim.Optimizer:
        optimizer = self.optimizer(params, lr)
        for group in optimizer.param_groups if self.weight_decay else ():
            group["weight_decay"] = self.weight_decay
        return optimizer


def trials(run: Run, seeds: int = 3) -> list[float]:
    """The validation score of `run` on each of the first few seeds."""
    return repeat(run.result, seeds=seeds)


def patient(name: str) -> Run:
    """The run of one of the `PATIENTS`."""
    return replace(admit(_notes(name)["record"]), name=name)


def goal(name: str) -> float:
    """The validation score at which a patient counts as cured."""
    return _notes(name)["goal"]


def admit(record: dict[str, Any]) -> Run:
    """The run that a patient's record describes. `solutions/private/` makes the records."""
    count = len(record["targets"])
    if record["source"] == "fashion":
        x, _, x_val, y_val = data.fashion(count)
    else:
        x, _, x_val, rings = map(_tensor, data.abalone().split())
        y_val = rings.float()[:, None]
    scale, shift = _tensor(record["scale"]), _tensor(record["shift"])
    return Run(
        x[:count] * scale + shift,
        _tensor(record["targets"]),
        x_val * scale + shift,
        y_val,
        list(record["widths"]),
        list(record["gains"]),
        [_tensor(bias) for bias in record["biases"]],
        norm=getattr(nn, record["norm"], None),
        activation=getattr(nn, record["activation"]),
        loss=getattr(F, record["loss"]),
        **record["numbers"],
    )


def _notes(name: str) -> dict[str, Any]:
    if name not in PATIENTS:
        raise TrainlabError(f"There is no patient {name!r}. Choose from: {', '.join(PATIENTS)}.")
    return packs.public(NOTEBOOK)[f"cure_{name.lower()}"].trials[0].inputs


def _tensor(values: Any) -> Tensor:
    """A copy of `values` as float32, or as int64 if they are whole numbers."""
    return _as_trained(torch.from_numpy(np.asarray(values).copy()))


def _as_trained(values: Any) -> Tensor:
    tensor = torch.as_tensor(values)
    return tensor.float() if tensor.is_floating_point() else tensor.long()


def _named(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:g}"
    return getattr(getattr(value, "func", value), "__name__", type(value).__name__)
