"""Decorators that say where a function runs. Numba is loaded at the first compiled call.

A part's undecorated methods need none: they are compiled when compiled code calls them.
"""

import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from gymzoo.inputs.annotations import get_signature
from gymzoo.jit.parts import Part, compiles, new_entries

Function = TypeVar("Function", bound=Callable[..., Any])


def inlined(function: Function) -> Function:
    """A free function that is trusted to index within bounds, so compiled code checks none."""
    function.__dict__["trusted"] = True
    return function


def vectorised(function: Function) -> Function:
    """Like `inlined`, but its sums may be regrouped and its products fused, to use SIMD."""
    variant = FunctionType(function.__code__, function.__globals__)
    variant.__dict__["regroups"] = True
    return cast(Function, inlined(variant))


def not_inlined(function: Function) -> Function:
    """It does enough work that a call costs nothing, and a copy at each caller compiles slowly."""
    inspect.unwrap(function).__dict__["stays_apart"] = True
    return function


def accelerated(name: str) -> Callable[[Function], Function]:
    """That acceleration, if it is in use, has the function of this name for compiled code."""

    def mark(function: Function) -> Function:
        function.__dict__["accelerated"] = name
        return inlined(function)

    return mark


def short_loops(function: Function) -> Function:
    """Its loops run a few times, as over actions, so unrolling them costs more than it saves."""
    function.__dict__["has_short_loops"] = True
    return function


def parallel_loops(function: Function) -> Function:
    """No iteration of its loops reads an item that another writes, even if its arrays are one.

    SIMD instructions can then work in place.
    """
    function.__dict__["has_parallel_loops"] = True
    return function


def interpreted(method: Function) -> Function:
    """A part's method that stays Python even when compiled code calls it.

    It takes scalars, and its return annotation is None, a scalar or a tuple of scalars.
    """
    method.__dict__["stays_python"] = True
    return method


def compiled(function: Function) -> Function:
    """A function or method that runs as machine code, from Python too. Pass no keywords.

    A method is compiled for the arguments of its first call, and later calls must match them.
    """
    is_method = next(iter(get_signature(function).parameters)) == "self"
    entries = new_entries()

    def call_method(self: Part, *args: Any) -> Any:
        entry = self._entries.get(function)
        if entry is None:
            entry = self._entries[function] = entry_point(
                function, (self, *args), release_gil=False
            )
        return entry(self, *args)

    def call_function(*args: Any) -> Any:
        key = tuple(map(_kind, args))
        entry = entries.get(key)
        if entry is None:
            entry = entries[key] = entry_point(function, args, release_gil=True)
        return entry(*args)

    wrapper = functools.wraps(function)(call_method if is_method else call_function)
    wrapper.__dict__["is_entry"] = True
    if not is_method:
        inlined(function)
    return cast(Function, wrapper)


def _kind(value: Any) -> Any:
    if isinstance(value, Part):
        return id(value._entries)  # one for each signature, and quicker to hash
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable
    return type(value)


def entry_point(
    function: Callable[..., Any], args: tuple[Any, ...], release_gil: bool
) -> Callable[..., Any]:
    """Machine code for these arguments, or the function itself if one is Python's alone."""
    if not all(
        isinstance(arg, int | float | str | np.number | np.ndarray) or compiles(arg) for arg in args
    ):
        return function
    from gymzoo.jit import compiler

    return compiler.specialise(function, args, release_gil)


def cores() -> int:
    """How many threads compiled code may use."""
    from numba import config

    return int(config.NUMBA_NUM_THREADS)
