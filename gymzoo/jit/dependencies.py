"""What a compiled function depends on: its code, the methods that it calls and its globals.

Numba freezes all of these into machine code. Their digest names that code in the disk cache, and
a watch on them tells when a user has changed one, as happens all the time in a notebook.
"""

import dis
import enum
import hashlib
import inspect
import operator
import sys
from collections.abc import Iterable, Iterator, Mapping
from types import BuiltinFunctionType, CodeType, EllipsisType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np

from gymzoo.inputs.annotations import resolve_annotations

NUMBA_IMPLEMENTS = {"cmath", "heapq", "math", "numba", "numpy", "operator", "random", "scipy"}
"""Packages whose functions Numba replaces by its own, so that their Python is never read."""
DESCRIBED_BY_REPR = (NoneType, EllipsisType, int, float, complex, str, bytes, range, np.dtype)
CODE_ATTRIBUTES = (
    *("co_code", "co_exceptiontable", "co_names", "co_varnames", "co_cellvars", "co_freevars"),
    *("co_argcount", "co_posonlyargcount", "co_kwonlyargcount"),
)


class Watch:
    """Notices when any of the values shown to it is replaced or edited."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._known: set[tuple[int, str]] = set()
        self._owners: list[Any] = []
        self._names: list[str] = []
        self._values: list[Any] = []
        self._arrays: dict[int, tuple[np.ndarray, bytes]] = {}

    def add(self, owner: Any, name: str) -> None:
        if (id(owner), name) not in self._known:
            self._known.add((id(owner), name))
            self._owners.append(owner)
            self._names.append(name)
            self._values.append(getattr(owner, name, None))

    def add_array(self, array: np.ndarray) -> None:
        self._arrays.setdefault(id(array), (array, array.tobytes()))

    def has_changed(self) -> bool:
        present = map(getattr, self._owners, self._names, [None] * len(self._names))
        return not all(map(operator.is_, present, self._values)) or any(
            array.tobytes() != content for array, content in self._arrays.values()
        )


all_code, users_code = Watch(), Watch()
"""The second is a small part of the first, and quick enough to check at every step."""

_namespaces: dict[int, Any] = {}


class _Namespace:
    """Shows a function's globals as attributes."""


def digest_of(function: FunctionType, classes: Iterable[type]) -> str | None:
    """Watches all that `function` can reach. None if some of that cannot be told by content."""
    walk = _Walk(list(classes))
    walk.function(function, [all_code])
    return hashlib.sha256(repr(walk.facts).encode()).hexdigest() if walk.complete else None


def helper_in(value: Any) -> FunctionType | None:
    """The Python function to compile, if `value` is one that Numba has no version of."""
    value = getattr(value, "py_func", value)  # a user's own @njit
    if not isinstance(value, FunctionType) or _is_implemented(value.__module__):
        return None
    unwrapped: FunctionType = inspect.unwrap(value) if hasattr(value, "is_entry") else value
    return unwrapped


def is_helper_module(value: Any) -> bool:
    return isinstance(value, ModuleType) and not _is_implemented(value.__name__)


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that the code names."""
    return [*dict.fromkeys(name for each in iterate_code_objects(code) for name in each.co_names)]


def globals_in(function: FunctionType) -> list[str]:
    """An attribute may share its name with a global that the function never reads."""
    suspects = function.__globals__.keys() & names_in(function.__code__)
    if not suspects or hasattr(function, "trusted"):
        return sorted(suspects)
    loads = (
        each
        for code in iterate_code_objects(function.__code__)
        for each in dis.get_instructions(code)
    )
    return sorted(suspects & {each.argval for each in loads if each.opname == "LOAD_GLOBAL"})


def iterate_code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from iterate_code_objects(constant)


def _is_implemented(module: str | None) -> bool:
    return (module or "").partition(".")[0] in NUMBA_IMPLEMENTS


class _Walk:
    def __init__(self, classes: list[type]) -> None:
        self.classes, self.facts, self.complete = classes, list[Any](), True
        self._functions: set[FunctionType] = set()
        self._attributes: set[str] = set()

    def function(self, function: FunctionType, watches: list[Watch]) -> None:
        self.facts.append((function.__module__, function.__qualname__))
        if function in self._functions:
            return
        self._functions.add(function)
        self.facts.append(sorted(vars(function)))  # the decorators' marks
        if hasattr(function, "stays_python"):
            self.facts.append(str(resolve_annotations(function).get("return")))
            return
        watches = [all_code] if hasattr(function, "trusted") else watches
        names = names_in(function.__code__)
        namespace = _namespaces.setdefault(id(function.__globals__), _Namespace())
        namespace.__dict__ = function.__globals__
        places: list[tuple[Any, str]] = [(function, "__code__"), (function, "__defaults__")]
        places += [(namespace, name) for name in globals_in(function)]
        places += [(cell, "cell_contents") for cell in function.__closure__ or ()]
        for owner, name in places:
            self.attribute(owner, name, names, watches)
        for name in names:
            if name not in self._attributes:
                self._attributes.add(name)
                self.methods(name)

    def methods(self, name: str) -> None:
        for cls in self.classes:
            member = getattr(cls, name, None)
            if not name.startswith("__") and (method := helper_in(getattr(member, "fget", member))):
                all_code.add(cls, name)
                self.facts.append((cls.__qualname__, name))
                self.function(method, [all_code, users_code])

    def attribute(self, owner: Any, name: str, names: list[str], watches: list[Watch]) -> None:
        for watch in watches:
            watch.add(owner, name)
        self.facts.append(name)
        self.value(getattr(owner, name), names, watches)

    def value(self, value: Any, names: list[str], watches: list[Watch]) -> None:
        if isinstance(value, enum.Enum):
            self.value((type(value), value.name), names, watches)
        elif isinstance(value, DESCRIBED_BY_REPR):
            self.facts.append((type(value).__name__, repr(value)))
        elif isinstance(value, CodeType):
            self.facts.append(_describe_constant(value))
        elif isinstance(value, slice):
            self.value(("slice", value.start, value.stop, value.step), names, watches)
        elif isinstance(value, tuple | frozenset):
            self.facts.append((type(value).__name__, len(value), getattr(value, "_fields", None)))
            for item in value if isinstance(value, tuple) else sorted(value, key=repr):
                self.value(item, names, watches)
        elif isinstance(value, np.ndarray | np.generic):
            content = hashlib.sha256(value.tobytes()).hexdigest()
            self.facts.append((type(value).__name__, repr(value.dtype), value.shape, content))
            if isinstance(value, np.ndarray):
                for watch in watches:
                    watch.add_array(value)
        elif helper := helper_in(value):
            self.function(helper, watches)
        elif is_helper_module(value):
            for name in sorted(vars(value).keys() & names):
                self.attribute(value, name, [each for each in names if each != name], watches)
        elif isinstance(value, enum.EnumType):
            members: Mapping[str, enum.Enum] = value.__members__
            self.facts.append((value.__qualname__, issubclass(value, int), [*members]))
            self.value(tuple(member.value for member in members.values()), names, watches)
        elif isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields"):
            self.facts.append((value.__qualname__, value._fields))
            self.value(value.__new__.__defaults__, names, watches)
        else:
            self.facts.append(_get_export_name(value))
            if not _is_identified_by_name(value):
                # Methods are followed by name, so trusted code reaches objects that only its
                # Python-side methods use. Those that Numba cannot freeze cannot make code stale.
                self.complete &= users_code not in watches and not _can_freeze(value)


def _describe_constant(constant: Any) -> Any:
    """Return the content of a code object or of an item of `co_consts`, whatever its type."""
    if isinstance(constant, CodeType):
        attributes = [getattr(constant, name) for name in CODE_ATTRIBUTES]
        return attributes, _describe_constant(constant.co_consts)
    if isinstance(constant, tuple):
        return [_describe_constant(item) for item in constant]
    if isinstance(constant, frozenset):  # the order of strings differs between processes
        return "frozenset", sorted(map(repr, constant))
    return repr(constant)


def _get_export_name(value: Any) -> tuple[str, str]:
    return str(getattr(value, "__module__", "")), str(getattr(value, "__name__", ""))


def _is_identified_by_name(value: Any) -> bool:
    """Return whether `value` is a module, function or class that a user does not edit."""
    if isinstance(value, ModuleType | BuiltinFunctionType | np.ufunc):
        return True
    if isinstance(value, type) and issubclass(value, BaseException | np.generic):
        return True
    module_name, name = _get_export_name(value)
    exported = getattr(sys.modules.get(module_name), name, None)
    return exported is value and (module_name == "builtins" or _is_implemented(module_name))


def _can_freeze(value: Any) -> bool:
    """Return whether Numba could compile `value` into machine code as a constant."""
    import numba

    try:
        numba.typeof(value)
    except (ValueError, numba.NumbaError):
        return False
    return not isinstance(value, list | set)  # typed as arguments, but rejected as globals
