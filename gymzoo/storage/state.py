"""Takes a part's saved state out and puts it back, checking it against the part's declarations.

Compiled code checks no bounds, so nothing from a file may reach it unchecked.
"""

import struct
from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.declarations import State
from gymzoo.jit.fields import ArrayField
from gymzoo.jit.parts import Part


def state_of(part: Part) -> dict[str, Any]:
    """By attribute, with a dictionary for each part that it holds. The arrays are not copied."""
    state = {}
    for name, declared in part.saved_declarations().items():
        value = getattr(part, name)
        if declared.used is not None:
            value = value[: getattr(part, declared.used) * declared.per_row]
        state[name] = _nested_state(value) if isinstance(value, Part) else value
    return state


def _nested_state(part: Part) -> Any:
    return state_of(part) if part.saves_fields else part


def restore(part: Part, state: dict[str, Any]) -> None:
    """Onto a part that its constructor has just made. Call `validate` afterwards."""
    for name, declared in part.saved_declarations().items():
        field, current, value = part._fields[name], getattr(part, name), state[name]
        if isinstance(current, Part) and current.saves_fields:
            restore(current, checks.instance(name, value, dict))
        elif isinstance(field, ArrayField) and field.grows:
            if np.shape(value)[1:] != current.shape[1:] or (
                declared.used is None and len(value) < len(current)
            ):
                raise InputError(f"{name} cannot have shape {np.shape(value)}")
            field.replace(part, value)
        else:
            try:
                field.__set__(part, value)
            except struct.error:
                raise InputError(f"{name} cannot be {value!r}") from None
    for size, rows in _own_sizes(part).items():
        part.grow_scratch(size, rows)


def validate(root: Part, sizes: dict[str, int], coordinates: Any = None) -> None:
    """`sizes` are the agent's own: its states, its actions, and the entries of a table of both."""
    parts = [*root.parts(saved_only=True)]
    known = {"any": checks.LARGEST_COUNT}
    for part in reversed(parts):
        known |= _own_sizes(part)
    for part in parts:
        own = _own_sizes(part)
        for size in own.keys() & sizes.keys() if part is not root else ():
            checks.count(f"the number of {size}", own[size], low=sizes[size])
        for name, declared in part.saved_declarations().items():
            value = getattr(part, name)
            _check_range(name, value, declared, part, known | own | sizes)
            if declared.observations:
                in_use = state_of(part)[name]
                coordinates.require_all(in_use[~np.isposinf(in_use).all(axis=1)])
        part.check_indices()


def _own_sizes(part: Part) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for name, declared in part.saved_declarations().items():
        if declared.rows is not None:
            rows, extra = divmod(len(getattr(part, name)), declared.per_row)
            if extra or sizes.setdefault(declared.rows, rows) != rows:
                raise InputError(f"the shape of {name} does not fit the arrays beside it")
    return sizes


def _check_range(name: str, value: Any, declared: State, part: Part, sizes: dict[str, int]) -> None:
    def size(of: str) -> int:
        return sizes[of] if of in sizes else int(getattr(part, of))

    if declared.up_to is not None:
        checks.indices(name, value, size(declared.up_to) + 1, declared.low)
    elif isinstance(declared.below, str):
        checks.indices(name, value, size(declared.below), declared.low)
    elif declared.below is not None:
        for column, limit in zip(np.transpose(value), declared.below):
            if limit is not None:
                low = declared.low if limit in ("states", "actions") else 0
                checks.indices(f"one of the {limit} in {name}", column, size(limit), low)
