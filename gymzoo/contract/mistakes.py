"""Catches the slips in an agent that Python would pass over in silence."""

import collections
import difflib
import inspect
import math
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from gymzoo.errors import InputError, UnknownSettingError, unknown
from gymzoo.inputs import checks
from gymzoo.jit.dependencies import names_in
from gymzoo.jit.parts import Part


def refuse_misspelt_methods(cls: type, hooks: Collection[str]) -> None:
    """A method that nothing calls, one slip away from a hook that the class leaves alone."""
    for name, member in vars(cls).items():
        if inspect.isfunction(member) and not hasattr(cls.__mro__[1], name):
            for hook in hooks:
                if (
                    hook not in vars(cls)
                    and _one_slip_apart(name, hook)
                    and not is_named(cls, name)
                ):
                    raise InputError(
                        f"nothing would call {cls.__name__}.{name}; did you mean {hook!r}?"
                    )


def is_named(cls: type, name: str) -> bool:
    """Whether the code of the class or its bases uses this attribute."""
    members = (member for base in cls.__mro__ for member in vars(base).values())
    functions = filter(inspect.isfunction, (getattr(each, "fget", each) for each in members))
    return any(name in names_in(inspect.unwrap(function).__code__) for function in functions)


def _one_slip_apart(name: str, other: str) -> bool:
    """A letter is missing, added, wrong or swapped with its neighbour, or the case differs."""
    a, b = name.lower(), other.lower()
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    swapped = a[:2] == b[1::-1] and a[2:] == b[2:]
    return not name.startswith("_") and (a[1:] in (b, b[1:]) or a == b[1:] or swapped)


def refuse_if_pointless(agent: Part, name: str, contract: type, settings: Collection[str]) -> None:
    """For an assignment to a finished agent."""
    cls = type(agent)
    if inspect.isfunction(getattr(cls, name, None)):
        if cls._compiles and not hasattr(contract, name):
            raise InputError(f"compiled code would not see this {name}; write it in a subclass")
    elif not (name in vars(agent) or hasattr(cls, name) or name.startswith("_")):
        slip = difflib.get_close_matches(name, [*settings, *cls._fields], cutoff=0.75)
        if (cls._trusted or slip) and not is_named(cls, name):
            raise UnknownSettingError(str(unknown(f"{cls.__name__} setting", name, settings)))


def non_finite(state: dict[str, Any], owner: Any) -> Iterator[tuple[str, float]]:
    """Each attribute that holds a NaN, or an infinity where its declaration allows none."""
    fields = owner._fields if isinstance(owner, Part) else {}
    for name, value in state.items():
        if name in fields and isinstance(value, dict):
            inside = non_finite(value, getattr(owner, name))
            yield from ((f"{name}.{path}", number) for path, number in inside)
        elif bad := _first_bad(value, name in fields and fields[name].check is checks.numbers):
            yield name, bad


def _first_bad(value: Any, finite: bool) -> float | None:
    if isinstance(value, float | np.floating):
        return math.nan if math.isnan(value) else None
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size:
        ends = (float(value.min()), float(value.max())) if finite else (float(value.min()),)
        return next((x for x in ends if math.isnan(x) or (finite and math.isinf(x))), None)
    if isinstance(value, dict | list | tuple | collections.deque):
        items = value.values() if isinstance(value, dict) else value
        return next(filter(None, (_first_bad(item, finite) for item in items)), None)
    return None
