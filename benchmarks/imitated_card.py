"""CUDA's rules about devices, enforced on the CPU, to find on any machine what a card would refuse.

A tensor "on the card" is an ordinary one whose storage bears a mark. The arithmetic is the CPU's,
so this says nothing about a card's speed, memory, rounding or mixed precision.
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import filterfalse
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.nn.parameter import is_lazy
from torch.overrides import TorchFunctionMode

from trainlab import hardware

CARD = torch.device("cuda", 0)
# These may take tensors from both sides, and give a result on the side of the first.
FOLLOW_THE_FIRST = {"copy_", "view_as", "expand_as", "reshape_as", "__deepcopy__", "new_tensor"}
UNCHECKED = {"__set__", "_has_compatible_shallow_copy_type", "_parse_to", "backward"}


@contextmanager
def imitated_card() -> Iterator[None]:
    """In this block, `trainlab.device()` is "cuda"."""
    try:
        with (
            _Rules(),
            hardware.using("cuda"),
            patch("torch.cuda.is_bf16_supported", return_value=True),
            warnings.catch_warnings(),
        ):
            warnings.filterwarnings("ignore", ".*CUDA is not available")  # from autocast
            yield
    finally:
        hardware._choose.cache_clear()


class _Rules(TorchFunctionMode):
    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs, name = kwargs or {}, func.__name__
        if name in UNCHECKED:
            return func(*args, **kwargs)
        if name == "__get__":
            return _attribute(func, args[0])
        if name in ("to", "cpu", "cuda", "type_as"):
            return _moved(name, *args, **kwargs)

        tensors = list(_tensors([*args, *kwargs.values()]))
        if kwargs.get("device") is not None:
            return _made(func, args, kwargs)
        if not any(map(_is_there, tensors)):
            return func(*args, **kwargs)
        _check(name, args, kwargs, tensors)
        result = func(*args, **kwargs)
        copies_numbers = name in ("tensor", "as_tensor") and not isinstance(args[0], Tensor)
        stays_here = name in FOLLOW_THE_FIRST and not _is_there(args[0])
        return result if copies_numbers or stays_here else _marked(result)


def _check(name: str, args: Any, kwargs: dict[str, Any], tensors: list[Tensor]) -> None:
    if name in ("numpy", "__array__"):
        raise TypeError("can't convert cuda:0 device type tensor to numpy")
    _refuse_a_generator(kwargs)
    if name in FOLLOW_THE_FIRST or name in ("tensor", "as_tensor", "grad"):
        return
    if name in ("__getitem__", "__setitem__"):
        if _is_there(args[0]):  # its indices may be anywhere
            tensors = [args[0], *_tensors(args[2:])]
        elif all(index.ndim == 0 for index in _tensors([args[1]])):
            return
        if not any(index.ndim for index in _tensors([args[1]])):  # slices assign by copying
            return
    strays = [t for t in tensors if not _is_there(t) and (t.ndim or name == "stack")]
    if strays:  # a single number on the CPU may join in
        raise RuntimeError(f"{name} found tensors on two devices, cuda:0 and cpu")


def _attribute(getter: Any, tensor: Tensor) -> Any:
    value = getter(tensor)
    if not _is_there(tensor):
        return value
    answers = {"device": CARD, "is_cuda": True, "is_cpu": False}
    return answers.get(getter.__self__.__name__, _marked(value))


def _moved(name: str, tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    given = [name] if name in ("cpu", "cuda") else [*args, *kwargs.values()]
    there, options = _is_there(tensor), dict[str, Any](copy=kwargs.get("copy", False))
    for value in given:
        if isinstance(value, Tensor):
            there = _is_there(value)
            options |= {"dtype": value.dtype, "device": value.device}
        elif isinstance(value, str | torch.device):
            there = torch.device(value).type == "cuda"
            options["device"] = "cpu" if there else value
        elif isinstance(value, torch.dtype | torch.memory_format):
            options["dtype" if isinstance(value, torch.dtype) else "memory_format"] = value
    options["copy"] |= there != _is_there(tensor)
    result = tensor.to(**options)
    return _marked(result) if there else result


def _made(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if torch.device(kwargs["device"]).type != "cuda":
        result = func(*args, **kwargs)
        return result.clone() if _is_there(result) else result
    _refuse_a_generator(kwargs)
    result = func(*args, **{**kwargs, "device": "cpu"})
    shares_memory = func.__name__ in ("as_tensor", "asarray") and not _is_there(result)
    return _marked(result.clone() if shares_memory else result)


def _refuse_a_generator(kwargs: dict[str, Any]) -> None:
    if kwargs.get("generator") is not None:
        raise RuntimeError("Expected a 'cuda' device type for generator but found 'cpu'")


def _tensors(values: Iterable[Any]) -> Iterator[Tensor]:
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tensors(value)


def _is_there(tensor: Tensor) -> bool:
    return not is_lazy(tensor) and hasattr(tensor.untyped_storage(), "is_on_the_card")


def _marked(result: Any) -> Any:
    for tensor in filterfalse(is_lazy, _tensors([result])):
        tensor.untyped_storage().is_on_the_card = True  # type: ignore[attr-defined]
    return result
