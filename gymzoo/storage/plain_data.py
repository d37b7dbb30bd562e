"""Python values as JSON plus named arrays, and back. Only the types listed here are ever built."""

import collections
import random
from typing import Any

import numpy as np
from gymnasium import spaces

from gymzoo.encoding.coordinates import is_text
from gymzoo.errors import InputError
from gymzoo.jit.parts import Part
from gymzoo.loop.transition import Transition
from gymzoo.models.mdp import FiniteMDP
from gymzoo.models.pomdp import FinitePOMDP
from gymzoo.numerics.sampling import generator_from
from gymzoo.schedules import Schedule, as_schedule
from gymzoo.storage.state import state_of

Arrays = dict[str, np.ndarray]

_COLLECTIONS: dict[str, Any] = {
    cls.__name__: cls for cls in (tuple, set, frozenset, dict, collections.Counter)
}
_FACTORIES: dict[str, Any] = {cls.__name__: cls for cls in (int, float, list, set, dict)}
_SPACE_ARGUMENTS = {
    "Discrete": ("n", "start", "dtype"),
    "Box": ("low", "high", "dtype"),
    "MultiDiscrete": ("nvec", "start", "dtype"),
    "MultiBinary": ("n",),
    "Tuple": ("spaces",),
    "Dict": ("spaces",),
}


def encode(value: Any, path: str, arrays: Arrays) -> Any:
    """The JSON form of `value`. Its arrays go into `arrays`, named by where they were found."""
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        if isinstance(value, np.generic) and value.dtype.kind in "biuf":
            return {"type": "scalar", "value": [value.dtype.name, value.item()]}
        key = f"{path}~{len(arrays)}" if path in arrays else path
        arrays[key] = np.asarray(value)
        return {"type": "array", "value": key}
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) is list:
        return [encode(item, f"{path}/{i}", arrays) for i, item in enumerate(value)]
    if type(value) is dict and all(type(key) is str and key.isidentifier() for key in value):
        items = {key: encode(item, f"{path}/{key}", arrays) for key, item in value.items()}
        return {"type": "record", "value": items}
    kind, content = _take_apart(value, path)
    return {"type": kind, "value": encode(content, path, arrays)}


def _take_apart(value: Any, path: str) -> tuple[str, Any]:
    name = type(value).__name__
    if type(value) is _COLLECTIONS.get(name):
        return name, [list(pair) for pair in value.items()] if isinstance(value, dict) else [*value]
    if type(value) is collections.defaultdict:
        factory = next((k for k, v in _FACTORIES.items() if v is value.default_factory), None)
        return name, [factory, dict(value)]
    if type(value) is collections.deque:
        return name, [list(value), value.maxlen]
    if type(value) is bytes:
        return name, value.hex()
    if type(value) is Transition:
        return name, list(value)
    if type(value) is random.Random:
        return name, value.getstate()
    if isinstance(value, np.random.Generator):
        return "Generator", value.bit_generator.state
    if isinstance(value, np.dtype):
        return "dtype", value.name
    if isinstance(value, Schedule):
        return "Schedule", str(value)
    if isinstance(value, FiniteMDP):
        return "FiniteMDP", value.arrays()
    if isinstance(value, FinitePOMDP):
        return "FinitePOMDP", value.arrays()
    if isinstance(value, Part):
        return "Part", state_of(value)
    if name in _SPACE_ARGUMENTS and type(value) is getattr(spaces, name):
        arguments = {key: getattr(value, key) for key in _SPACE_ARGUMENTS[name]}
        # As pairs, since Gymnasium would sort a plain dict and so reorder the coordinates.
        return name, {"spaces": [*value.spaces.items()]} if name == "Dict" else arguments
    if isinstance(value, spaces.Space):
        return "Space", is_text(
            value
        )  # a space of someone's own is code, and comes back as a blank one
    raise InputError(
        f"cannot save {path}, which is a {name}: keep it as arrays, numbers, text, lists, tuples, "
        "sets or dicts, or convert it in get_state and set_state"
    )


def decode(tree: Any, arrays: Arrays) -> Any:
    if isinstance(tree, list):
        return [decode(item, arrays) for item in tree]
    if not isinstance(tree, dict):
        return tree
    kind, content = tree["type"], tree["value"]
    if kind == "array":
        return arrays[content]
    if kind == "record":
        return {key: decode(item, arrays) for key, item in content.items()}
    return _put_together(kind, decode(content, arrays))


def _put_together(kind: str, content: Any) -> Any:
    if kind in _COLLECTIONS:
        cls = _COLLECTIONS[kind]
        return cls(dict(content) if issubclass(cls, dict) else content)
    if kind in _SPACE_ARGUMENTS:
        return getattr(spaces, kind)(**content)
    match kind:
        case "scalar":
            return np.dtype(content[0]).type(content[1])
        case "defaultdict":
            return collections.defaultdict(_FACTORIES.get(content[0]), content[1])
        case "deque":
            return collections.deque(*content)
        case "bytes":
            return bytes.fromhex(content)
        case "Transition":
            return Transition(*content)
        case "Random":
            stream = random.Random()
            stream.setstate(content)
            return stream
        case "Generator":
            return generator_from(content)
        case "dtype":
            return np.dtype(content)
        case "Schedule":
            return as_schedule("a saved schedule", content)
        case "FiniteMDP":
            return FiniteMDP(**content)
        case "FinitePOMDP":
            return FinitePOMDP(**content)
        case "Part":
            return content  # its owner's constructor has made the part, which takes these fields
        case "Space":
            return spaces.Space(dtype=str if content else None)
    raise InputError(f"it holds a value of the unknown type {kind!r}")
