import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.autograd import grad

from autograder.authoring.packing import make_packs
from solutions import catalogue
from solutions.private import training_clinic as private
from solutions.training_clinic import recipe
from trainlab import data, hardware, mlp, paths, predict, train
from trainlab.checking import registry
from trainlab.checking.local import attempt, verdict_for
from trainlab.errors import TrainlabError
from trainlab.experiments import clinic, contest
from trainlab.experiments.budget import Budget
from trainlab.experiments.treatment import treat
from trainlab.figures.training_clinic import look, vitals
from trainlab.training import adam

CHECKS = registry.checks(clinic.NOTEBOOK)


@pytest.fixture(scope="module")
def public():
    return make_packs(clinic.NOTEBOOK)


@pytest.fixture(scope="module")
def secret():
    return make_packs(clinic.NOTEBOOK, 5)


def cured(repair, packs):
    tests = {name: f"cure_{name.lower()}" for name in clinic.PATIENTS}
    return {
        name
        for name, test in tests.items()
        if attempt(CHECKS[test], {"repair": repair}, packs[test], "cpu").passed
    }


def start_afresh(model):
    for layer in model:
        if isinstance(layer, nn.Linear):
            nn.init.kaiming_normal_(layer.weight)
            nn.init.zeros_(layer.bias)


def train_in_secret(model):
    with torch.enable_grad():
        train(model, *data.fashion(100)[:2], steps=1, lr=0.1)


def test_no_patient_recovers_untreated(secret):
    assert not cured(lambda name, run: {}, secret)


@pytest.mark.parametrize(
    "change", [{"init": start_afresh}, {"norm": nn.LayerNorm}, {"optimizer": adam}], ids=list
)
def test_one_remedy_for_all_cures_half_at_most(change, secret):
    assert len(cured(lambda name, run: change, secret)) <= 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lr": 0.1, "dropout": 0.1}, "more than one"),
        ({"steps": 10_000}, "may not add"),
        ({"widths": [784, 10]}, "not a setting"),
        ({"activation": nn.ELU()}, "give the class"),
        ({"loss": nn.L1Loss}, "put brackets"),
        ({"prepare": torch.zeros(3)}, "without calling"),
        ({"prepare": lambda x: (x - x.mean(0)) / (x.std(0) + 1e-5)}, "other rows"),
        ({"prepare": lambda x: x / x.abs().sum(0)}, "other rows"),
        ({"init": lambda model: model.insert(0, nn.BatchNorm1d(784))}, "layers must stay"),
        ({"init": train_in_secret}, "may train"),
        (None, "must return a dict"),
    ],
)
def test_a_repair_that_breaks_the_rules_is_refused(change, message):
    with pytest.raises(TrainlabError, match=message):
        treat("Ben", clinic.patient("Ben"), lambda name, run: change)


def test_a_repair_cannot_try_every_cure():
    def repair(name, run):
        return max([{"lr": 0.1}, {"dropout": 0.1}], key=lambda change: run.but(**change).result())

    with pytest.raises(TrainlabError, match="may train"):
        treat("Ben", clinic.patient("Ben"), repair)


def test_a_repair_does_not_see_the_validation_data():
    def repair(name, run):
        return {"clean": lambda x, y: (run.x_val, run.y_val)}

    x, y, x_val, _ = treat("Ada", clinic.patient("Ada"), repair).samples()
    assert len(x) == len(y) == 0 < len(x_val)


@pytest.mark.parametrize("source", ["eva", "clinic.patient('Eva')"])
def test_a_repair_that_would_fail_only_in_grading_is_refused_at_once(source):
    notebook = {"clinic": clinic, "eva": clinic.patient("Eva")}
    repair = eval(
        f"lambda name, run: {{'prepare': lambda x: x / {source}.x_train.std()}}", notebook
    )
    with pytest.raises(TrainlabError, match="grader does not have"):
        treat("Eva", notebook["eva"], repair)


@pytest.mark.parametrize("activation", [nn.LeakyReLU, nn.ELU, nn.RReLU, nn.PReLU])
def test_the_usual_cures_for_dead_units_do_not_depend_on_luck(activation):
    for seed in range(8 if activation is nn.PReLU else 3):
        torch.manual_seed(seed)
        score = clinic.patient("Finn").but(activation=activation).result()
        assert score > clinic.goal("Finn") + 0.15


def test_one_can_look_at_a_table_of_classes(capsys):
    look(clinic.Run(*contest.practice(), widths=[16, 8]))
    assert "Histograms" in capsys.readouterr().out


def test_a_repair_cannot_slip_in_a_second_change():
    def repair(name, run):
        run.x_train.zero_()
        return {}

    assert treat("Eva", clinic.patient("Eva"), repair).x_train.any()


@pytest.mark.parametrize("name", clinic.PATIENTS)
def test_only_grading_tells_the_causes_apart(name, public, secret):
    check = CHECKS[f"diagnose_{name.lower()}"]

    def verdict(cause, packs):
        return verdict_for(check, CHECKS, {check.name: lambda: cause}, public, packs)

    assert len({verdict(cause, None) for cause in clinic.CAUSES}) == 1
    assert not verdict("a cold", None).passed
    assert sum(verdict(cause, secret).passed for cause in clinic.CAUSES) == 1


def test_the_public_pack_names_no_cause():
    text = (paths.PUBLIC_PACKS / f"{clinic.NOTEBOOK}.json").read_text()
    hints = [m.hint for m in catalogue.load(clinic.NOTEBOOK).mistakes if "diagnose" in m.exercise]
    assert not [phrase for phrase in [*clinic.CAUSES, *hints] if phrase in text]
    assert len(text) < 10**6


def test_held_out_labels_are_new_and_stay_with_the_judge(public, secret):
    assert set(secret["challenge"].request().trials[0].inputs) == {"x", "y", "x_new"}
    ours, theirs = (packs["challenge"].trials[0].inputs["_labels"] for packs in (public, secret))
    assert np.mean(ours == theirs) < 0.2


def test_a_naive_recipe_reaches_no_tier(secret):
    def naive(x, y, x_new, steps, uses):
        model = mlp([16, 64, 8])
        train(model, x, y, steps=steps, lr=0.003, optimizer=adam)
        return predict(model, x_new).argmax(1)

    assert attempt(CHECKS["challenge"], {"recipe": naive}, secret["challenge"]).score == 0


def test_half_a_recipe_earns_part_of_the_points(secret):
    def unregularised(x, y, x_new, steps, uses):
        return recipe(x, y, x_new, steps, lambda ingredient: ingredient != "weight decay")

    assert attempt(CHECKS["challenge"], {"recipe": unregularised}, secret["challenge"]).score == 3


@pytest.mark.parametrize(
    "differentiate",
    [lambda loss, w: loss.backward(), lambda loss, w: torch.autograd.backward(loss), grad],
)
def test_the_budget_counts_each_route_to_a_gradient(differentiate):
    w = torch.ones(2, requires_grad=True)
    with Budget(2, "spent"):
        for _ in range(2):
            differentiate(w.sum(), w)
        with pytest.raises(TrainlabError, match="spent"):
            differentiate(w.sum(), w)
    differentiate(w.sum(), w)


@pytest.fixture
def on_a_card(monkeypatch):
    """Make `device()` the meta device, whose tensors mix with the CPU's no more than a GPU's do."""
    monkeypatch.setattr(hardware, "_choose", torch.device)
    with hardware.using("meta"):
        yield


def test_a_cure_may_hold_cpu_tensors_where_there_is_a_card(on_a_card):
    def repair(name, run):
        return {"loss": nn.CrossEntropyLoss(torch.ones(10, device=hardware.device()))}

    noisy = clinic.patient("Cleo").but(steps=20, augment=lambda x, y: (x + torch.rand(784), y))
    assert treat("Cleo", noisy, repair).result() > 0.2


@pytest.mark.parametrize("place", [lambda x: x, lambda x: x.cuda()], ids=["plain", "cuda"])
def test_a_recipe_may_call_its_own_network_where_there_is_a_card(on_a_card, place):
    def short(x, y, x_new, steps, uses):
        model = mlp([16, 8])
        train(model, x, y, steps=1, lr=0.0)
        return model(place(x_new)).argmax(1)

    assert list(contest.ablate(short, seeds=1)) == ["whole recipe"]


def test_the_ablation_leaves_out_each_ingredient_in_turn():
    labels = contest.practice().y_test

    def oracle(x, y, x_new, steps, uses):
        uses("ornament")
        return labels if uses("insight") else labels + 1

    expected = {"whole recipe": [1.0], "without ornament": [1.0], "without insight": [0.0]}
    assert contest.ablate(oracle, seeds=1) == expected


def test_the_panels_agree_with_a_calculation_by_hand():
    torch.manual_seed(0)
    run = clinic.Run(*data.fashion(200), [784, 8, 10], biases=[torch.tensor([-99.0, 0] * 4)])
    model = run.model()
    found = vitals(run, model)
    z = model[0](run.x_train).detach()
    errors = model(run.x_train).softmax(1).detach() - F.one_hot(run.y_train)
    torch.testing.assert_close(found.signal[0].float(), z.var(0, correction=0).mean().sqrt())
    torch.testing.assert_close(found.gradient[1].float(), errors.square().mean().sqrt())
    assert found.stuck == [0.5]


def test_the_grader_treats_the_patient_whom_the_student_examined():
    for name, patient in private.PATIENTS.items():
        ours, theirs = clinic.patient(name), clinic.admit(private.record(patient))
        torch.testing.assert_close(ours.samples(), theirs.samples())
        assert repr(ours) == repr(theirs)
