"""The types that an environment's attributes may have, and how each crosses into compiled code.

A kind is bool, int, float, str, np.random.Generator, or a tuple that starts with tuple, list, set,
np.ndarray or TABLE and goes on to what is inside.
"""

import functools
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from gymzoo.jit.fields import Managed

SCALARS = (bool, int, float)
TABLE = "table"
"""Lists of numbers inside a list, all equally long. Compiled code sees an array."""
UNSUPPORTED = "unsupported"
Kind = Any


def kind_of(value: Any) -> Kind:
    """None says nothing, as for the items of an empty list."""
    if value is None:
        return None
    if isinstance(value, np.generic):
        value = value.item()
    for kind in (*SCALARS, str, np.random.Generator):
        if isinstance(value, kind):
            return kind
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and 1 <= value.ndim <= 5:
        return np.ndarray, value.dtype.name, value.ndim
    if type(value) is tuple and value and all(kind_of(item) in SCALARS for item in value):
        return tuple, *map(kind_of, value)
    if type(value) in (list, set):
        item = functools.reduce(joined, map(kind_of, value), None)
        if item is None or item in SCALARS or container(item) is tuple:
            return type(value), item
        if container(item) is list and item[1] in SCALARS and len({*map(len, value)}) == 1:
            return TABLE, np.dtype(item[1]).name, 2
    return UNSUPPORTED


def container(kind: Kind) -> Any:
    return kind[0] if isinstance(kind, tuple) else None


def joined(one: Kind, other: Kind) -> Kind:
    """The narrowest kind that holds both."""
    if one is None or other is None or one == other:
        return other if one is None else one
    if one in SCALARS and other in SCALARS:
        return max(one, other, key=SCALARS.index)
    if container(one) is None or container(one) != container(other) or len(one) != len(other):
        return UNSUPPORTED
    if one[0] in (np.ndarray, TABLE):
        dtype = np.result_type(one[1], other[1]).name
        return (one[0], dtype, one[2]) if one[2] == other[2] else UNSUPPORTED
    inside = [*map(joined, one[1:], other[1:])]
    return UNSUPPORTED if UNSUPPORTED in inside else (one[0], *inside)


def fits(value: Any, kind: Kind) -> bool:
    return bool(joined(kind, kind_of(value)) == kind)


def widened(kind: Kind) -> Kind:
    return (tuple, *[float] * len(kind[1:])) if container(kind) is tuple else float


def settled(kind: Kind) -> Kind:
    """A list that was always empty is taken to hold whole numbers."""
    return (kind[0], int) if container(kind) in (list, set) and kind[1] is None else kind


def is_shared(kind: Kind, assigned: bool) -> bool:
    """Whether compiled code works on the environment's very own object."""
    return kind is np.random.Generator or (container(kind) is np.ndarray and not assigned)


def annotation(kind: Kind, assigned: bool) -> Any:
    if kind in (*SCALARS, np.random.Generator):
        return kind
    if container(kind) is tuple:
        return tuple[kind[1:]]  # type: ignore[misc]
    if is_shared(kind, assigned):
        return Annotated[NDArray[np.dtype(kind[1]).type], kind[2]]  # type: ignore[misc]
    return Managed((np.ndarray, *kind[1:]) if container(kind) == TABLE else kind)


def packed(value: Any, kind: Kind) -> Any:
    """As an argument for compiled code: text, or an array, which for a list has a row an item."""
    if kind is str:
        return str(value or "")
    if container(kind) in (np.ndarray, TABLE):
        return np.array(np.zeros((0,) * kind[2]) if value is None else value, kind[1], order="C")
    items = kind[1][1:] if container(kind[1]) else kind[1:]
    dtype = np.float64 if float in items else np.int64
    return np.array([*(value or ())], dtype).reshape(-1, len(items))


def unpacking(name: str, kind: Kind) -> str:
    """The source of an expression that undoes `packed`, for the argument `name`."""
    if container(kind) not in (list, set):
        return name if kind is str else f"{name}.copy()"
    items = f"[{_item(kind[1], 'row[{}]')} for row in {name}]"
    return items if kind[0] is list else f"set({items})"


def empty(kind: Kind) -> str:
    """The source of an empty list or set, from which Numba can tell the items' type."""
    items = f"[{_item(kind[1], '0')}][:0]"
    return items if kind[0] is list else f"set({items})"


def _item(kind: Kind, source: str, place: int = 0) -> str:
    if container(kind) is tuple:
        return "(" + "".join(f"{_item(k, source, i)}, " for i, k in enumerate(kind[1:])) + ")"
    return f"_np.{ {bool: 'bool_', int: 'int64', float: 'float64'}[kind] }({source.format(place)})"
