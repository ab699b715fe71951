"""Known mistakes in 08_training_clinic."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn

from solutions.catalogue import mistake
from trainlab import mlp, predict, train
from trainlab.experiments.clinic import PATIENTS, Run

CURES = tuple(f"cure_{name.lower()}" for name in PATIENTS)


@mistake(
    "diagnose_ada",
    "says-learning-rate-too-low",
    "Short steps leave a run still improving at its end. Ada's error has levelled off above that "
    "of a constant guess, and a larger rate does not lower it. Look at what the run is asked to "
    "predict.",
)
def ada_learning_rate_too_low() -> str:
    return "learning rate too low"


@mistake(
    "diagnose_ada",
    "says-noisy-batch-statistics",
    "Ada has batch norm, but 64 samples give steady statistics, and the run is as bad without it."
    " The loss jumps because of what some batches hold.",
)
def ada_noisy_batch_statistics() -> str:
    return "noisy batch statistics"


@mistake(
    "diagnose_ada",
    "says-wrong-class-labels",
    "You are close, but Ada predicts a number and has no classes. What does the squared error do "
    "when a few of the numbers are far too large?",
)
def ada_wrong_class_labels() -> str:
    return "wrong class labels"


@mistake(
    "diagnose_ada",
    "says-too-much-regularisation",
    "Ada has no weight decay and no dropout. The training error is high because the training "
    "targets differ from the validation targets: compare their histograms.",
)
def ada_too_much_regularisation() -> str:
    return "too much regularisation"


@mistake(
    "diagnose_ben",
    "says-dead-units",
    "Dead units cut the signal off at one layer. Ben's signal shrinks by the same factor at every"
    " layer, from the first on, while most units still fire. What sets that factor?",
)
def ben_dead_units() -> str:
    return "dead units"


@mistake(
    "diagnose_ben",
    "says-saturating-activation",
    "Ben's gradient vanishes, but a ReLU does not saturate, and the forward signal fades too. "
    "Something else shrinks both at every layer.",
)
def ben_saturating_activation() -> str:
    return "saturating activation"


@mistake(
    "diagnose_ben",
    "says-too-much-regularisation",
    "Ben's weight decay is mild, and the signal has faded before the first step, when weight"
    " decay has not acted yet.",
)
def ben_too_much_regularisation() -> str:
    return "too much regularisation"


@mistake(
    "diagnose_ben",
    "says-learning-rate-too-low",
    "Ben's loss is flat, but the signal has faded before the first step, when the learning rate"
    " has not acted yet.",
)
def ben_learning_rate_too_low() -> str:
    return "learning rate too low"


@mistake(
    "diagnose_cleo",
    "says-too-few-samples",
    "With few samples, validation accuracy levels off. Cleo's starts above the training accuracy,"
    " and then falls as the training set is learnt. Look at what is being learnt.",
)
def cleo_too_few_samples() -> str:
    return "too few samples"


@mistake(
    "diagnose_cleo",
    "says-learning-rate-too-high",
    "A lower rate does help Cleo, but only as stopping early does. The loss falls steadily to "
    "near zero, so the steps are not too long. Look at the training samples.",
)
def cleo_learning_rate_too_high() -> str:
    return "learning rate too high"


@mistake(
    "diagnose_cleo",
    "says-outlying-targets",
    "You are close, but Cleo's targets are classes, and no class lies farther out than another. "
    "The list has another name for this fault.",
)
def cleo_outlying_targets() -> str:
    return "outlying targets"


@mistake(
    "diagnose_dev",
    "says-learning-rate-too-low",
    "Dev's rate is low, but a higher one hardly helps, and the same rate trains this network well"
    " once its layers stop depending on the other samples in the batch.",
)
def dev_learning_rate_too_low() -> str:
    return "learning rate too low"


@mistake(
    "diagnose_dev",
    "says-learning-rate-too-high",
    "Dev's loss jumps about and the first layer's signal grows about 100-fold, as if the steps"
    " were too long. But a lower rate makes the run worse. The growth comes from rare, huge"
    " gradients: batch norm divides by a unit's spread in the batch, which is now and then almost"
    " zero. On how many samples is that spread measured?",
)
def dev_learning_rate_too_high() -> str:
    return "learning rate too high"


@mistake(
    "diagnose_dev",
    "says-weights-too-small",
    "Dev's signal keeps its size through the layers, and batch norm undoes the scale of the "
    "weights before it. Ask what batch norm has to work with here.",
)
def dev_weights_too_small() -> str:
    return "weights too small"


@mistake(
    "diagnose_eva",
    "says-saturating-activation",
    "Eva's tanh units are saturated, but that is a symptom: the same network trains well on other"
    " inputs. Start with panel 1 of the chart.",
)
def eva_saturating_activation() -> str:
    return "saturating activation"


@mistake(
    "diagnose_eva",
    "says-dead-units",
    "Eva's stuck units are tanh units that something drives far from zero, from the first layer"
    " on. Look at what comes before them.",
)
def eva_dead_units() -> str:
    return "dead units"


@mistake(
    "diagnose_eva",
    "says-weights-too-large",
    "Eva's first layer puts out huge values, but its weights have an ordinary size. What else "
    "goes into that product?",
)
def eva_weights_too_large() -> str:
    return "weights too large"


@mistake(
    "diagnose_finn",
    "says-weights-too-small",
    "Small weights fade the signal a little at every layer. Finn's signal has a normal size, and"
    " then is cut off at once. Look at the units just before the cut.",
)
def finn_weights_too_small() -> str:
    return "weights too small"


@mistake(
    "diagnose_finn",
    "says-saturating-activation",
    "Finn's units are flat, but they are ReLUs, which do not saturate for large inputs. The list "
    "has another name for a ReLU that is off on every sample.",
)
def finn_saturating_activation() -> str:
    return "saturating activation"


@mistake(
    "diagnose_finn",
    "says-learning-rate-too-high",
    "Long steps can kill units, as they did Zoe's. Finn's are stuck before the first step, when"
    " the learning rate has not acted yet.",
)
def finn_learning_rate_too_high() -> str:
    return "learning rate too high"


@mistake(
    "diagnose_finn",
    "says-too-much-regularisation",
    "Finn's dropout removes one unit in twenty, and the run is as bad without it. One layer "
    "passes nothing on.",
)
def finn_too_much_regularisation() -> str:
    return "too much regularisation"


@mistake(
    "repair",
    "several-changes",
    "You change several settings at once. If that works, you cannot tell which one did it. Keep "
    "the one that answers your diagnosis.",
    ruins=CURES,
)
def repair_everything(name: str, run: Run) -> dict[str, Any]:
    return {"lr": run.lr / 100, "norm": nn.LayerNorm, "activation": nn.ELU, "dropout": 0.2}


@mistake(
    "repair",
    "returns-the-run",
    "You return a whole run. Return only the change: a dict that holds what you would pass to "
    "`but`.",
    ruins=CURES,
)
def repair_whole_run(name: str, run: Run) -> Run:
    return run.but(lr=run.lr / 100)


@mistake(
    "repair",
    "returns-nothing",
    "Nothing is returned for Zoe. `run.but(...)` makes a copy and leaves `run` as it was, so the "
    "change has to come back as a dict.",
    ruins=CURES,
)
def repair_nothing(name: str, run: Run) -> None:
    run.but(lr=run.lr / 100)


@mistake(
    "repair",
    "assigns-to-the-run",
    "You assign to a setting of `run`, which cannot be changed. Return the new value in a dict.",
    ruins=CURES,
)
def repair_by_assignment(name: str, run: Run) -> dict[str, Any]:
    run.lr = run.lr / 100  # type: ignore[misc]
    return {}


@mistake(
    "repair",
    "leaves-the-rate",
    "Zoe's learning rate is as it was. She is treated in this function too, under the name 'Zoe'.",
    ruins=CURES,
)
def repair_nobody(name: str, run: Run) -> dict[str, Any]:
    return {}


@mistake(
    "repair",
    "fixed-rate",
    "You give Zoe the rate that suited her in the worked case. The check gives her other rates,"
    " so work it out from `run.lr`.",
)
def repair_fixed(name: str, run: Run) -> dict[str, Any]:
    return {"lr": 0.003}


@mistake(
    "recipe",
    "over-budget",
    "You make more backward passes than `steps` allows. Use that argument, not a fixed number,"
    " and divide it up if you train in stages or train several networks.",
    ruins=("challenge",),
)
def recipe_twice(
    x: Tensor, y: Tensor, x_new: Tensor, steps: int, uses: Callable[[str], bool]
) -> Tensor:
    model = mlp([16, 32, 8])
    train(model, x, y, steps=steps, lr=0.05)
    train(model, x, y, steps=steps, lr=0.01)
    return predict(model, x_new).argmax(1)


@mistake(
    "recipe",
    "returns-logits",
    "You return a score for each class. Return the class with the largest score.",
    ruins=("challenge",),
)
def recipe_logits(
    x: Tensor, y: Tensor, x_new: Tensor, steps: int, uses: Callable[[str], bool]
) -> Tensor:
    model = mlp([16, 32, 8])
    train(model, x, y, steps=steps, lr=0.05)
    return predict(model, x_new)


@mistake(
    "recipe",
    "predicts-training-rows",
    "You return a class for each row of `x`. The rows to predict are those of `x_new`.",
    ruins=("challenge",),
)
def recipe_on_x(
    x: Tensor, y: Tensor, x_new: Tensor, steps: int, uses: Callable[[str], bool]
) -> Tensor:
    model = mlp([16, 32, 8])
    train(model, x, y, steps=steps, lr=0.05)
    return predict(model, x).argmax(1)


@mistake(
    "recipe",
    "never-trains",
    "No backward pass is made, and the predictions are guesses. Train the network before you "
    "predict.",
    ruins=("challenge",),
)
def recipe_untrained(
    x: Tensor, y: Tensor, x_new: Tensor, steps: int, uses: Callable[[str], bool]
) -> Tensor:
    model = mlp([16, 32, 8])
    return predict(model, x_new).argmax(1)


@mistake(
    "recipe",
    "no-better-than-guessing",
    "You train, but the predictions are little better than guesses on an easy task. Print the "
    "losses. If they fall, check that `x_new` is prepared just as `x` was; if not, look at the "
    "learning rate.",
    ruins=("challenge",),
)
def recipe_half_prepared(
    x: Tensor, y: Tensor, x_new: Tensor, steps: int, uses: Callable[[str], bool]
) -> Tensor:
    model = mlp([16, 32, 8])
    train(model, (x - x.mean(0)) / x.std(0), y, steps=steps, lr=0.05)
    return predict(model, x_new).argmax(1)


@mistake(
    "recipe",
    "random-at-test-time",
    "Equal rows get different classes, so something random is still at work when you predict."
    " Dropout stays on until the model is in eval mode; `predict` switches to it for you.",
)
def recipe_in_train_mode(
    x: Tensor, y: Tensor, x_new: Tensor, steps: int, uses: Callable[[str], bool]
) -> Tensor:
    model = nn.Sequential(nn.Linear(16, 64), nn.ReLU(), nn.Dropout(0.5), nn.Linear(64, 8))
    train(model, x, y, steps=steps, lr=0.05)
    return model.cpu()(x_new).argmax(1)


@mistake(
    "recipe",
    "scales-in-place",
    "You scale the caller's tensors in place. `x -= ...` writes into them; `x = x - ...` makes a "
    "new one.",
)
def recipe_in_place(
    x: Tensor, y: Tensor, x_new: Tensor, steps: int, uses: Callable[[str], bool]
) -> Tensor:
    mean = x.mean(0)
    x -= mean
    x_new -= mean
    model = mlp([16, 32, 8])
    train(model, x, y, steps=steps, lr=0.05)
    return predict(model, x_new).argmax(1)
