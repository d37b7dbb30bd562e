"""Any attribute's value as a hashable key, from which an equal value can be made again."""

import collections
import copyreg
import enum
import math
import types
from typing import Any

import gymnasium as gym
import numpy as np

from gymzoo.inspection.trials import GENERATORS
from gymzoo.tabulation.generators import Scripted
from gymzoo.tabulation.reals import Draw

Key = Any
PLAIN = frozenset((int, str, bytes, types.NoneType))
"""Each is its own key. Other numbers are not, because 1, 1.0 and True are equal."""
SCALARS = (int, float, complex, str, range, np.number, np.bool_, np.dtype, enum.Enum, type)
BY_IDENTITY = (
    *(Scripted, gym.Env, gym.Space, gym.envs.registration.EnvSpec),
    *(types.FunctionType, types.BuiltinFunctionType, types.ModuleType, np.ufunc),
)


class UnfreezableError(Exception):
    """Says what a value holds that cannot be part of a finite state."""


class Freezer:
    """Keys keep track of which objects are one and the same, since a change to one changes both."""

    def __init__(self) -> None:
        self.shared: dict[int, Any] = {}
        """By id, the objects that keys refer to instead of describing them."""

    def freeze(self, value: Any, met: dict[int, tuple[int, Any]]) -> Key:
        """`met` collects the changeable objects, each with its number."""
        kind = type(value)
        if kind in PLAIN:
            return value
        if kind is tuple:
            return "tuple", *[x if type(x) in PLAIN else self.freeze(x, met) for x in value]
        if kind is not list and isinstance(value, SCALARS):
            return "scalar", value if value == value else math.nan, kind
        if id(value) in self.shared:
            return "shared", id(value)
        if id(value) in met:
            return "again", met[id(value)][0]
        if kind is not list and isinstance(value, BY_IDENTITY):
            self.shared[id(value)] = value
            return "shared", id(value)
        met[id(value)] = len(met), value
        if kind is list:
            return "list", *[x if type(x) in PLAIN else self.freeze(x, met) for x in value]
        if kind is dict:
            items = [x for pair in value.items() for x in pair]
            return "dict", *[x if type(x) in PLAIN else self.freeze(x, met) for x in items]
        if kind is set:
            return "set", *[self.freeze(x, met) for x in sorted(value, key=repr)]
        if kind is np.ndarray and not value.dtype.hasobject:
            base = value.base
            if type(base) is np.ndarray and base.flags.c_contiguous and value.size:
                offset = value.ctypes.data - base.ctypes.data
                where = value.shape, value.dtype, offset, value.strides
                return "view", self.freeze(base, met), *where
            return "array", value.tobytes(), value.dtype, value.shape
        return "object", *[self.freeze(part, met) for part in _recipe(value)]

    def thaw(self, key: Key, made: list[Any]) -> Any:
        """`made` collects the changeable objects, in the order in which `freeze` met them."""
        if type(key) is not tuple:
            return key
        tag = key[0]
        if tag == "scalar":
            return key[1]
        if tag == "tuple":
            return tuple([self.thaw(x, made) if type(x) is tuple else x for x in key[1:]])
        if tag in ("shared", "again"):
            return self.shared[key[1]] if tag == "shared" else made[key[1]]
        place = len(made)
        made.append({} if tag == "dict" else [])
        if tag == "array":
            made[place] = np.ndarray(key[3], key[2], bytearray(key[1]))
        elif tag == "view":
            made[place] = np.ndarray(key[2], key[3], self.thaw(key[1], made), *key[4:])
        elif tag == "object":
            made[place] = self.thaw(key[1], made)(*self.thaw(key[2], made))
            _fill(made[place], *[self.thaw(x, made) for x in key[3:]])
        else:
            items = [self.thaw(x, made) if type(x) is tuple else x for x in key[1:]]
            if tag == "dict":
                made[place].update(zip(items[::2], items[1::2]))
            elif tag == "list":
                made[place].extend(items)
            else:
                made[place] = set(items)
        return made[place]


def numbers_in(key: Key) -> set[Any]:
    """All that a key holds, with the lengths of its containers."""
    if type(key) is not tuple:
        return {key} if isinstance(key, int | float | np.number) else set()
    if key[0] == "array":
        return set(np.frombuffer(key[1], key[2]).tolist())
    return {len(key)}.union(*map(numbers_in, set(key[1:])))


def _recipe(value: Any) -> tuple[Any, ...]:
    """How `pickle` would make it: a function, its arguments, attributes, items and pairs."""
    if isinstance(value, Draw):
        raise UnfreezableError("a real-valued draw, so it is continuous")
    if isinstance(value, GENERATORS):
        raise UnfreezableError("a generator that the environment seeds by itself")
    if isinstance(value, types.MethodType):
        return types.MethodType, (value.__func__, value.__self__)
    if isinstance(value, Guarded):
        return type(value).__bases__[1], (value.copy(),)  # type: ignore[attr-defined]
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        recipe: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        make, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
    except (TypeError, ValueError):
        raise UnfreezableError(f"a {type(value).__name__}, which cannot be copied") from None
    return make, arguments, state, tuple(items or ()) or None, tuple(pairs or ()) or None


def _fill(made: Any, state: Any = None, items: Any = None, pairs: Any = None) -> None:
    if state is not None and hasattr(made, "__setstate__"):
        made.__setstate__(state)
    elif state is not None:
        for attributes in state if isinstance(state, tuple) else (state,):
            for name, value in (attributes or {}).items():
                object.__setattr__(made, name, value)
    for item in items or ():
        made.append(item)
    for name, value in pairs or ():
        made[name] = value


class Guarded:
    """A container that notes being changed. A large one is too slow to compare at every step."""

    alarms: list[Any]

    def __deepcopy__(self, memo: Any) -> Any:
        return _unguarded(self)


def _unguarded(value: Any) -> Any:
    if isinstance(value, Guarded) and isinstance(value, dict):
        return {key: _unguarded(item) for key, item in value.items()}
    return [*map(_unguarded, value)] if isinstance(value, list) else value


def _guarding(base: Any, methods: str) -> Any:
    def noting(name: str) -> Any:
        def method(self: Guarded, *args: Any, **kwargs: Any) -> Any:
            self.alarms.append(self)
            return getattr(base, name)(self, *args, **kwargs)

        return method

    names = f"__setitem__ __delitem__ clear pop {methods}".split()
    return type(base.__name__, (Guarded, base), {name: noting(name) for name in names})


_GUARDED: dict[type, Any] = {
    list: _guarding(list, "__iadd__ __imul__ append extend insert remove reverse sort"),
    dict: _guarding(dict, "__ior__ popitem setdefault update"),
}


def guarded(value: Any, alarms: list[Any], owners: collections.Counter[int]) -> Any:
    """A guarded copy of nested lists and dictionaries of scalars that nothing else holds."""
    kind = type(value)
    if kind in PLAIN or isinstance(value, SCALARS):
        return value
    if kind is tuple:
        return tuple(guarded(item, alarms, owners) for item in value)
    if kind not in _GUARDED or owners[id(value)] > 1:
        raise UnfreezableError
    items = [guarded(x, alarms, owners) for x in (value.values() if kind is dict else value)]
    copy = _GUARDED[kind](zip(value, items) if kind is dict else items)
    copy.alarms = alarms
    return copy
