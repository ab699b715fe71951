"""Every answer on a CUDA card. Needs torch, NumPy, matplotlib, tqdm and pytest, and no Jupyter."""

import functools
import inspect
import subprocess
import sys
from contextlib import nullcontext

import pytest
import torch
from torch import Tensor, nn

from autograder.authoring.packing import make_packs
from autograder.validation import training
from benchmarks.imitated_card import imitated_card
from solutions import catalogue
from trainlab import paths
from trainlab.checking import registry
from trainlab.checking.local import attempt
from trainlab.checking.wire import leaves, map_leaves

ON_A_CARD = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="no card")]
CUDA = pytest.param("cuda", marks=ON_A_CARD)
GIVEN_CPU_DATA = {"recipe"}  # it builds and moves its own network, as its training test shows


def run_on(device, function, move_modules=False, home="cpu"):
    """`function`, given copies of its arguments on `device`. What it changes is copied back."""
    if inspect.isclass(function):  # the training tests put its instances on the card
        return function

    @functools.wraps(function, updated=())
    def wrapper(*args, **kwargs):
        tensors = [value for value in leaves((args, kwargs)) if isinstance(value, Tensor)]
        if any(t.grad_fn for t in tensors) and any(isinstance(t, nn.Parameter) for t in tensors):
            return function(*args, **kwargs)  # copies would be cut off from the loss's graph
        copies, modules = [], []

        def there(value):
            if isinstance(value, Tensor):
                copy = value.to(device, copy=True)
                if value.is_leaf and value.grad is not None:
                    copy = copy.detach().requires_grad_()
                    copy.grad = value.grad.to(device, copy=True)
                copies.append((value, copy, copy.detach().clone()))
                return copy
            if isinstance(value, nn.Module) and move_modules:
                modules.append(value.to(device))
                return value
            return run_on(home, value, home=device) if callable(value) else value

        args, kwargs = map_leaves(there, (args, kwargs))
        result = function(*args, **kwargs)
        for value, copy, before in copies:
            if not torch.equal(copy, before):
                value.data.copy_(copy.detach())
            if copy.is_leaf and copy.grad is not None and value.grad is not None:
                value.grad.copy_(copy.grad)
        for module in modules:
            module.to(home)
        return map_leaves(lambda v: v.to(home) if isinstance(v, Tensor) else v, result)

    return wrapper


@pytest.mark.parametrize("notebook", paths.notebook_names())
@pytest.mark.parametrize("card", [CUDA, "imitated"])
def test_answers_on_the_numeric_cases(notebook, card):
    known, checks = catalogue.load(notebook), registry.checks(notebook)
    packs = make_packs(notebook, seed=3, with_mistakes=False)
    others = [*known.variants, *(known.mistakes if card == "cuda" else [])]

    def verdict(answer, device):
        check = checks[answer.exercise]
        takes_a_model = "model" in inspect.signature(answer.function).parameters
        device = "cpu" if check.name in GIVEN_CPU_DATA else device
        function = run_on(device, answer.function, check.in_place or takes_a_model)
        with imitated_card() if card == "imitated" else nullcontext():
            return attempt(check, {check.name: function}, packs[check.name])

    for answer in [*known.references.values(), *others]:
        found = verdict(answer, "cuda")
        if not isinstance(answer, catalogue.Mistake):
            assert found.passed, f"{answer.name}\n{found.text()}"
        elif found.passed:  # copying hides a few mistakes on any device; the card must hide none
            assert verdict(answer, "cpu").passed, answer.name


@pytest.mark.parametrize("notebook", paths.notebook_names())
@pytest.mark.parametrize("device", [CUDA])
def test_training_tests(notebook, device):
    assert [finding for finding in training.gate(notebook, device) if finding.problem] == []


@pytest.mark.parametrize("device", [CUDA])
def test_sandboxed_graders_share_the_card(request, device):
    pytest.importorskip("nbgrader")
    from tests.support import FULL, graded, hand_in, scores, solved

    course = request.getfixturevalue("course")
    for student in "abcd":
        hand_in(course, student, solved())
    results = graded(course, jobs=4, confined=True).values()
    assert [(scores(result), result.device) for result in results] == [(FULL, device)] * 4


REFUSED = {
    "a sum": lambda there, here: there + here,
    "a number on the card": lambda there, here: there.sum() * here,
    "a stack of numbers": lambda there, here: torch.stack([there[0], here[0]]),
    "indices on the card": lambda there, here: here[there.long()],
    "a layer on the CPU": lambda there, here: nn.Linear(2, 2)(there),
    "a layer on the card": lambda there, here: nn.Linear(2, 2).to(there.device)(here),
    "NumPy": lambda there, here: there.exp().numpy(),
    "a generator": lambda there, here: torch.multinomial(there, 1, generator=torch.Generator()),
}
ALLOWED = {
    "a number on the CPU": lambda there, here: there * here.sum(),
    "indices on the CPU": lambda there, here: there[here.long()],
    "a copy": lambda there, here: there.copy_(here),
    "a new tensor": lambda there, here: torch.zeros(2, device=there.device) + there,
    "a move": lambda there, here: there + here.to(there) + (there.cpu() + here).cuda(),
}


@pytest.mark.parametrize("card", [CUDA, "imitated"])
def test_the_imitated_card_refuses_what_a_real_one_does(card):
    with imitated_card() if card == "imitated" else nullcontext():
        there, here = torch.ones(2, device="cuda"), torch.ones(2)
        for operation in REFUSED.values():
            with pytest.raises((RuntimeError, TypeError), match=r"cuda|cpu"):
                operation(there, here)
        assert [name for name, made in ALLOWED.items() if not made(there, here).is_cuda] == []


def test_these_tests_need_no_jupyter():
    absent = ["IPython", "ipywidgets", "jupytext", "nbformat", "nbgrader", "psutil"]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); import tests.test_gpu as t\n"
        "for name in t.paths.notebook_names(): t.catalogue.load(name)"
    )
    assert not subprocess.run([sys.executable, "-c", program], cwd=paths.PACKAGE.parent).returncode
