"""What a student is told of a wrong answer that the catalogue does not have."""

import ast
import json
import math
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from autograder.authoring.packing import make_packs
from autograder.course.folder import Course
from autograder.validation import naming
from solutions import catalogue
from trainlab import paths
from trainlab.checking import Close, call, packs, parameters, registry, wire
from trainlab.checking.judging import judge_profile
from trainlab.checking.local import attempt
from trainlab.checking.records import Observation
from trainlab.checking.verdict import Reason
from trainlab.errors import TrainlabError

NOTEBOOKS = paths.notebook_names()
public = cache(packs.public)


def home(exercise):
    return next(name for name in NOTEBOOKS if exercise in registry.checks(name))


def right(exercise):
    return catalogue.load(home(exercise)).references[exercise].function


def verdict(exercise, function, pack=None):
    check = registry.checks(home(exercise))[exercise]
    return attempt(check, {exercise: function}, pack or public(home(exercise))[exercise])


def unnamed(exercise, function):
    """The verdict if no mistake were known."""
    return verdict(exercise, function, replace(public(home(exercise))[exercise], mistakes=()))


def huber_by_the_mean(pred, target, delta=1.0):
    size = (pred - target).abs()
    return (size**2 / 2 if size.mean() <= delta else delta * (size - delta / 2)).sum(1).mean()


def huber_steep_on_the_left(pred, target, delta=1.0):
    return right("huber_loss")(pred, target, delta) + ((target - pred).clamp(min=0) ** 3).mean()


def fixed_alpha(z, alpha=0.01):
    alpha = 0.3
    return torch.where(z > 0, z, alpha * z)


def detached(pred, target):
    return (pred - target).abs().sum(1).mean().detach() + 0 * pred.sum()


@pytest.mark.parametrize(
    ("exercise", "function", "said"),
    [
        ("leaky_relu", fixed_alpha, "never uses the `alpha`"),
        ("silu", lambda z: z / (1 + 2.7 ** (-z)), "within 2%"),
        ("tanh_grad", lambda z: 3 / torch.cosh(z) ** 2, "the right one times 3"),
        ("l1_loss", lambda p, t: (p - t).abs().sum() / len(p) ** 2, "divided by `pred.shape[0]`"),
        (
            "silu",
            lambda z: z / (1 + (-z).exp()) + z.clamp(max=0) ** 3,
            "only where `z` is negative",
        ),
        (
            "dropout",
            lambda x, p, training: x * (torch.rand_like(x) > p) * (1 + p * p) if training else x,
            "on what is kept are all 1.04. They should all be 1.25.",
        ),
        ("gaussian_init", lambda shape, std: torch.randn(shape) + std, "off by about `std`"),
        ("gaussian_init", lambda shape, std: torch.randn(shape) * std**0 / 7, "about the same"),
        ("he_normal", lambda shape, n: torch.randn(shape) / (n + 90) ** 0.4, "No constant factor"),
        ("he_uniform", lambda shape, n: -torch.rand(shape) / n**0.4, "almost wholly below 0"),
        ("tanh", lambda z: (2 / (1 + (-2 * z).exp()) - 1).cumsum(0), "running total"),
        (
            "sigmoid",
            lambda z: torch.cat([0 * z[:1], 1 / (1 + (-z[:-1]).exp())]),
            "moved by one place",
        ),
        ("huber_loss", huber_steep_on_the_left, "gradient for pred is wrong only where `pred"),
        ("gelu", lambda z: z - z, "is 0. That often"),
        (
            "zca_whiten",
            lambda train, x, eps=0: (x - train.mean(0)) / (np.ptp(train, 0) + eps),
            "`@`",
        ),
        ("l1_loss", lambda p, t: (p - t).mean(0).abs().sum(), "has a single row"),
        ("center", lambda train, x: x - train.mean(0).astype(x.dtype), "in `train` and `x`"),
        (
            "standardize",
            lambda train, x: (x - train.mean(0)) / np.maximum(train.std(0), 1),
            "are tiny and others large",
        ),
        ("global_average_pool", lambda x: x.mean((2, 3))[..., None].expand(-1, -1, 2), "many axes"),
        ("l2_loss", lambda p, t: ((p - t) ** 2).mean() / 2, "times 0.5, and divided by"),
        (
            "cross_entropy",
            lambda x, y: x.softmax(1).softmax(1).log()[range(len(y)), y].neg().sum(),
            "two slips at once",
        ),
        ("l1_loss", detached, "autograd's gradient of them is not"),
        ("he_normal", lambda shape, n: torch.randn(shape) * (8 / n) ** 0.5, "about 2 times"),
        ("expected_label", lambda logits: logits.softmax(1) @ logits, "matrix product"),
        ("gelu", lambda z: z * math.erf(z), "takes a single number"),
        ("global_average_pool", lambda x: x.mean((2, 3)).T, "lengths in another order"),
        ("covariance", lambda x: np.cumsum(np.atleast_2d(np.cov(x.T)), 0), "symmetric"),
    ],
)
def test_a_general_note(exercise, function, said):
    found = verdict(exercise, function)
    assert said in found.hint and found.example
    assert found.mistake is None


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_a_clue_about_numbers_names_the_inputs_that_it_holds_for(notebook):
    for *_, found in naming.left_out(notebook):
        if any(words in found.hint for words in ("only when", "only where", "the right one")):
            assert "inputs tried" in found.hint or "the example" in found.hint, found.hint


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_no_clue_speaks_of_a_default_that_does_not_exist(notebook):
    for *_, found in naming.left_out(notebook):
        if "leaves out" in found.hint or "a value is passed" in found.hint:
            assert right(found.name).__defaults__, found.hint


def test_an_example_that_is_too_large_to_print_shows_one_wrong_element(monkeypatch):
    monkeypatch.setattr("trainlab.checking.examples.MOST_NUMBERS", 2)
    shown = verdict("relu", lambda z: z).example
    assert "At index (0,)" in shown and shown.endswith("expected = 0")


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_an_example_shows_how_the_two_values_differ(notebook):
    for name, pack in public(notebook).items():
        for known in pack.mistakes:
            found = judge_profile(registry.checks(notebook)[name], pack, known.profile)
            yours, _, due = found.example.partition("# yours    = ")[2].partition("# expected = ")
            assert not due or yours.split() != due.split(), found.example


def test_a_small_gap_is_shown_with_more_digits():
    found = verdict("rms_norm", lambda x, gain, eps: right("rms_norm")(x.float(), gain, eps).to(x))
    assert re.search(r"expected = \S*\.\d{6}", found.example)


def test_a_sum_along_the_wrong_axis_is_not_called_a_transpose():
    def program(model, x, y, steps, lr):
        losses, _ = right("program_b")(model, x, y, steps, lr)
        return losses, model(x).softmax(0).detach()

    hint = unnamed("program_b", program).hint
    assert "along the other axis" in hint and "ranspose" not in hint


def test_nan_is_placed_in_the_part_that_holds_it():
    def loss(pred, target):
        return right("l1_loss")(pred, target) + (pred - pred).abs().sqrt().sum()

    found = verdict("l1_loss", loss)
    assert "NaN or infinity in the gradient for pred" in found.text()
    assert "result holds" not in found.text() and "# The gradient for pred:" in found.example


def test_a_gradient_that_is_wrong_only_at_a_corner_is_not_called_detached():
    def loss(logits, targets):
        return (logits.clamp(min=0) - targets * logits + (-logits.abs()).exp().log1p()).mean()

    hint = unnamed("binary_cross_entropy", loss).hint
    assert "`logits` is exactly 0" in hint and "corner" in hint and "detach" not in hint


def test_what_is_dropped_wrongly_is_not_described_as_kept():
    def depth(x, branch, p, training):
        keep = torch.rand_like(x.flatten(1)[:, 0]).view(-1, *[1] * (x.ndim - 1)) >= p
        return x + (branch(keep * x) / (1 - p) if training else branch(x))

    found = unnamed("stochastic_depth", depth)
    assert "0.0% came out as they went in" in found.text() and "kept" not in found.hint


def test_mad_scale_says_that_signs_matter():
    found = verdict("mad_scale", lambda residuals: right("mad_scale")(residuals.abs()))
    assert "✗ takes residuals of both signs" in found.text()


def test_one_slip_is_one_line_and_no_false_name():
    found = verdict("huber_loss", huber_by_the_mean)
    known = catalogue.load(home("huber_loss")).mistakes
    assert not any(mistake.hint in found.hint for mistake in known)
    assert found.text().count("✗") == 1 and "more checks fail" in found.text()


def test_a_known_mistake_with_a_second_slip_is_hedged_and_keeps_its_example():
    (known,) = [m for m in catalogue.load(home("gelu")).mistakes if m.name == "root-two-missing"]
    found = verdict("gelu", lambda z: known.function(z) * (1 if z.ndim < 4 else math.nan))
    assert found.mistake is None and "a guess" in found.hint and known.hint in found.hint
    assert verdict("gelu", known.function).example == found.example != ""


def test_a_division_by_zero_is_named_in_the_words_of_colabs_python():
    def warmup_cosine(step, warmup, total, peak, floor):
        if step == warmup == 0:
            raise ZeroDivisionError("float division by zero")
        return right("warmup_cosine")(step, warmup, total, peak, floor)

    assert verdict("warmup_cosine", warmup_cosine).mistake == "divides-by-no-warm-up"


def test_the_stored_pack_names_a_shape_error_in_the_words_of_this_torch():
    known = catalogue.load(home("drop_connect"))
    (mistake,) = [m for m in known.mistakes if m.name == "weight-not-transposed"]
    assert verdict("drop_connect", mistake.function).mistake == mistake.name


@pytest.mark.parametrize("found, name", [("Long", "integer-classes"), ("Half", None)])
def test_mixed_dtypes_are_named_in_the_words_of_colabs_torch(found, name):
    def expected_label(logits):
        wanted = "Double" if logits.dtype == torch.float64 else "Float"
        raise RuntimeError(f"expected scalar type {wanted} but found {found}")

    assert verdict("expected_label", expected_label).mistake == name


@pytest.mark.parametrize(
    "exercise, name, trial, factor, is_named",
    [
        ("patch_whitening", "eps-outside-root", 3, 1.02, True),  # a root of almost 0
        ("program_c", "sum-of-errors", 1, 1.001, True),  # a run that diverges
        ("patch_whitening", "eps-outside-root", 3, 1.2, False),
        ("patch_whitening", "eps-outside-root", 0, 1.02, False),  # nothing blows up in this one
    ],
)
def test_a_result_that_blows_up_may_round_otherwise(exercise, name, trial, factor, is_named):
    check, pack = registry.checks(home(exercise))[exercise], public(home(exercise))[exercise]
    found = next(known.profile for known in pack.mistakes if known.name == name)
    readings = list(found.readings)
    summaries = wire.map_leaves(lambda part: part * factor, readings[trial].summaries)
    readings[trial] = replace(readings[trial], summaries=summaries)
    named = judge_profile(check, pack, replace(found, readings=readings)).mistake
    assert named == (name if is_named else None)


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_false_names_are_rare(notebook):
    assert not [finding.problem for finding in naming.gate(notebook) if finding.problem]


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_no_right_answer_seems_to_ignore_a_parameter(notebook):
    known = catalogue.load(notebook)
    for variant in (v for v in known.variants if v.exercise != "recipe"):  # it may ignore `steps`
        needed = parameters.read_by(known.references[variant.exercise].function)
        unread = [name for name, read in parameters.read_by(variant.function).items() if not read]
        assert not any(needed.get(name) for name in unread), variant.name


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_each_example_runs_and_gives_what_it_promises(notebook):
    for name, pack in public(notebook).items():
        for index, script in filter(lambda item: item[1], enumerate(pack.scripts)):
            namespace = {"np": np, "torch": torch, "F": F, name: right(name)}
            *steps, last = ast.parse(script).body
            exec(ast.unparse(steps), namespace)
            result = eval(ast.unparse(last), namespace)
            case = registry.checks(notebook)[name].cases[pack.trials[index].case]
            rule = case.rules[0]
            if case.observe is call and isinstance(rule, Close) and not rule.view and not steps:
                due = pack.reference.readings[index].summaries[0]
                plain = wire.map_leaves(
                    lambda v: v if isinstance(v, str) else wire.as_array(v), result
                )
                assert rule.alike(plain, due, {}), script


def test_a_secret_pack_gives_no_example_and_no_figure():
    secret = make_packs(home("l1_loss"), seed=5, with_mistakes=False)["l1_loss"]
    found = verdict("l1_loss", lambda pred, target: 3 * right("l1_loss")(pred, target), secret)
    assert not found.passed and (found.hint, found.example, secret.scripts) == ("", "", ())
    drawn = make_packs(home("he_normal"), seed=5, with_mistakes=False)["he_normal"]
    assert not verdict("he_normal", lambda shape, n: torch.rand(shape) / n, drawn).hint
    said = verdict("l1_loss", lambda pred, target: {}[str(pred)], secret).text()
    assert "KeyError" in said and "tensor(" not in said


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_no_odd_numbers_break_the_diagnosis(notebook):
    for name, pack in public(notebook).items():
        for value in (0.0, math.nan, -math.inf, 1e300) if pack.reference else ():

            def odd(part, value=value):
                return np.full(part.shape, value) if isinstance(part, np.ndarray) else part

            readings = [
                replace(r, summaries=wire.map_leaves(odd, r.summaries), finite=math.isfinite(value))
                for r in pack.reference.readings
            ]
            found = replace(pack.reference, readings=readings)
            assert judge_profile(registry.checks(notebook)[name], pack, found).text()


def test_random_orders_of_clamped_steps_fail_colour_jitter():
    def jitter(images, brightness, contrast, saturation):
        for step in torch.randperm(3).tolist():
            strengths = [a * (i == step) for i, a in enumerate((brightness, contrast, saturation))]
            images = right("color_jitter")(images, *strengths)
        return images

    failed = [line.claim for line in verdict("color_jitter", jitter).lines if not line.passed]
    assert failed == ["takes the steps in the stated order"]


def test_a_verdict_has_its_reasons_as_fields():
    found = verdict("relu", lambda z: missing(z))  # noqa: F821
    assert (found.reason, found.undefined) == (Reason.WRONG, {"missing"})
    assert verdict("relu", None).reason == Reason.NOT_DEFINED


@pytest.mark.parametrize(
    "change",
    [
        {"outcomes": 3},
        {"outcomes": [{"error": None, "result": 1.5}]},
        {"faults": []},
        {"outcomes": [{}]},
    ],
)
def test_a_garbled_observation_is_refused(change):
    sound = {"outcomes": [], "faults": {}, "parameters": {}, "device": "cpu"}
    assert Observation.from_data(sound).device == "cpu"
    with pytest.raises(ValueError):
        Observation.from_data(sound | change)


def test_packs_in_the_first_format_are_refused_and_remade(course):
    path = course / paths.SECRET_PACKS / f"{NOTEBOOKS[0]}.json"
    path.write_text(json.dumps({"accuracy": {"secret": True, "trials": [], "reference": None}}))
    path.with_suffix(".key").write_text("the key of an older Trainlab")
    with pytest.raises(TrainlabError, match="another version"):
        packs.load(path)
    assert packs.decode(Course(course).assignments[NOTEBOOKS[0]].secret)["accuracy"].trials
