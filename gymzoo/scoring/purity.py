"""Tells from a function's bytecode that it must always give the same answer to the same question.

Calling it cannot show that, since it might draw at random only rarely. So only what is known to be
harmless passes: arithmetic, comparisons, and reading numbers from plain containers.
"""

import builtins
import dis
import math
from types import BuiltinFunctionType, FunctionType, MethodWrapperType
from typing import Any

import numpy as np

from gymzoo.jit.dependencies import iterate_code_objects
from gymzoo.planning.solution import Solution

SCALARS = (type(None), bool, int, float, str, bytes, range)
HARMLESS = (
    *(math, np, abs, all, any, bool, divmod, enumerate, float, int, len, list, max, min),
    *(range, round, sorted, sum, tuple, zip),
)
ATTRIBUTES = {
    *("__getitem__", "get", "index", "item", "all", "any", "argmax", "argmin", "max", "min"),
    *("sum", "array", "asarray", "int64", "ceil", "floor", "sqrt", "policy", "q", "v"),
}


def is_pure(function: Any) -> bool:
    """False wherever there is doubt."""
    seen, waiting = dict[int, Any](), [function]
    while waiting:
        value = waiting.pop()
        if type(value) not in SCALARS and id(value) not in seen:
            seen[id(value)] = value  # kept alive, so that its id stays its own
            if (reached := _reached_from(value)) is None:
                return False
            waiting += reached
    return True


def _reached_from(value: Any) -> list[Any] | None:
    """All that using it could read or call, or None if that is unknown."""
    kind = type(value)
    if any(value is each for each in HARMLESS) or kind is Solution:
        return []
    if kind is np.ndarray or isinstance(value, np.generic):
        return None if value.dtype.hasobject else []
    if kind in (tuple, list, set, frozenset):
        return [*value]
    if kind is dict:
        return [*value, *value.values()]
    if kind in (BuiltinFunctionType, MethodWrapperType) and value.__name__ in ATTRIBUTES:
        return [value.__self__]
    return _used_by(value) if kind is FunctionType else None


def _used_by(function: FunctionType) -> list[Any] | None:
    try:
        used = [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:  # a variable that has no value yet
        return None
    names = vars(builtins) | function.__globals__
    for code in iterate_code_objects(function.__code__):
        if any(map(_names_output_argument, code.co_consts)):
            return None
        for step in dis.get_instructions(code):
            if _may_have_effects(step):
                return None
            if step.opname == "LOAD_GLOBAL":
                used.append(names.get(step.argval))
    return [*used, function.__defaults__, function.__kwdefaults__]


def _names_output_argument(constant: Any) -> bool:
    """Return whether `constant` may be NumPy's keyword `out`, which changes an array in place."""
    keywords = constant if isinstance(constant, tuple) else (constant,)
    return any(isinstance(keyword, str) and keyword == "out" for keyword in keywords)


def _may_have_effects(step: dis.Instruction) -> bool:
    name = step.opname
    if name.startswith(("STORE_", "DELETE_", "IMPORT_", "LOAD_BUILD_CLASS", "MATCH_CLASS")):
        return not name.startswith("STORE_FAST")
    if name.endswith("_ATTR") or name == "LOAD_METHOD":
        return step.argval not in ATTRIBUTES
    return name == "BINARY_OP" and step.argrepr.endswith("=")  # += may change an array in place
