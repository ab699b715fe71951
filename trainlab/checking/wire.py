"""Nested arrays, numbers and text as JSON: the format of packs and of observations.

Decoding builds nothing but numbers, text and containers, so it is safe on a student's bytes.
A dataclass is written as a dict of its fields, and comes back as that dict.
"""

import base64
import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import torch

NUMERIC_KINDS = "biuf"


def encode(value: Any, indent: int | None = None) -> bytes:
    return json.dumps(_tagged(value), indent=indent).encode()


def decode(content: bytes) -> Any:
    return json.loads(content, object_hook=_untagged)


def leaves(value: Any) -> list[Any]:
    """Everything inside nested lists, tuples and dicts, in order."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def map_leaves(change: Callable[[Any], Any], value: Any) -> Any:
    """The same nest of lists, tuples and dicts, with `change` applied to everything in it."""
    if isinstance(value, dict):
        return {key: map_leaves(change, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [map_leaves(change, item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return change(value)


def is_finite(value: Any) -> bool:
    """Whether no number or array inside `value` holds NaN or infinity."""
    numeric = np.ndarray | np.number | float
    return all(np.isfinite(part).all() for part in leaves(value) if isinstance(part, numeric))


def as_array(value: Any) -> np.ndarray:
    """A tensor, an array or a number as an array. NumPy has no bfloat16, which becomes float32."""
    if isinstance(value, torch.Tensor):
        return (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
    return np.asarray(value)


def _tagged(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        data = base64.b64encode(value.tobytes()).decode()
        return {"$array": f"{value.dtype.str} {','.join(map(str, value.shape))} {data}"}
    if is_dataclass(value):
        return {field.name: _tagged(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {key: _tagged(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_tagged(item) for item in value]
        return items if isinstance(value, list) else {"$tuple": items}
    return value


def _untagged(value: dict[str, Any]) -> Any:
    if "$tuple" in value:
        return tuple(value["$tuple"])
    if "$array" not in value:
        return value
    dtype, shape, data = value["$array"].split(" ")
    if np.dtype(dtype).kind not in NUMERIC_KINDS:
        raise ValueError(f"arrays must hold numbers, not {dtype}")
    sizes = [int(size) for size in shape.split(",") if size]
    return np.frombuffer(base64.b64decode(data), dtype).reshape(sizes)
