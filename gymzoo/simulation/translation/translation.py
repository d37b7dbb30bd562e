"""Builds a class of dynamics from the methods of an ordinary Gymnasium class."""

import ast
import hashlib
import inspect
import math
from types import FunctionType
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.masks import KEYS, holds_mask
from gymzoo.errors import CompileError, InputError
from gymzoo.jit.fields import OWN, Bools, Managed
from gymzoo.jit.functions import compiled, interpreted
from gymzoo.jit.parts import PartClass
from gymzoo.simulation.dynamics import VectorDynamics
from gymzoo.simulation.translation import kinds, library
from gymzoo.simulation.translation.rewriting import Rewriter
from gymzoo.simulation.translation.sources import method_of


class TranslatedDynamics(VectorDynamics, compiled=True):
    """A translation adds a field for each attribute, `reset`, `step`, `load` and `unload`."""

    coordinates: Coordinates
    allowed: Bools
    """Empty if the environment gives no masks."""

    def __init__(self, env: Any, masked: bool) -> None:
        self.coordinates = Coordinates(env.observation_space)
        super().__init__(self.coordinates.size)
        self.allowed = np.ones(int(env.action_space.n) if masked else 0, np.bool_)
        if not isinstance(env.action_space, spaces.Discrete):
            self.share("action", np.zeros(Coordinates(env.action_space, role="action").size))

    @property
    def has_masks(self) -> bool:
        return len(self.allowed) > 0

    def mask(self) -> Bools:
        return self.allowed

    def output(self) -> Any:
        return self.coordinates.decode(self.seen)

    def info(self) -> dict[str, Any]:
        return {"action_mask": self.allowed.astype(np.int8)} if self.has_masks else {}

    def check(self, reward: float, ended: bool) -> None:
        if not self.coordinates.holds(self.seen):
            self.refuse_observation()
        if not math.isfinite(reward):
            raise InputError("a reward must be finite")
        if len(self.allowed) and not library.any_of(self.allowed):
            if not ended:
                raise InputError("action_mask allows no action, though the episode has not ended")
            self.allowed[:] = True

    @interpreted
    def refuse_observation(self) -> None:
        raise self.coordinates.refusal(self.seen.tolist())


class Translation:
    """For one class, one kind of each attribute, and one value of all else that it reads."""

    def __init__(self, env: Any, found: dict[str, Any], assigned: set[str], masks: bool) -> None:
        self.cls, self.kinds, self.assigned, self.masks_in_info = type(env), found, assigned, masks
        self.spaces = env.observation_space, env.action_space
        self.records = [record for space in self.spaces for record in _records(space)]
        self.masked = masks or hasattr(env, "action_masks") or holds_mask(self.spaces[0])
        if self.masked and not isinstance(env.action_space, spaces.Discrete):
            raise CompileError("a compiled environment can mask only a Discrete action space")
        hints = {name: kinds.annotation(kind, name in assigned) for name, kind in found.items()}
        self.managed = [name for name, hint in hints.items() if isinstance(hint, Managed)]
        self._env, self._functions = env, dict[tuple[FunctionType, str], FunctionType]()
        self._read: dict[tuple[str, FunctionType], Any] = {}
        self._methods = _methods(self.cls)
        members = self._entries() | {"__module__": self.cls.__module__}
        members["__annotations__"] = {OWN + name: hint for name, hint in hints.items()}
        # Compiled code knows a class by its name, and these may differ in their fields alone.
        name = self.cls.__name__ + hashlib.sha256(repr(hints).encode()).hexdigest()[:8]
        self.dynamics: Any = PartClass(name, (TranslatedDynamics,), members, compiled=True)
        del self._env

    def suits(self, env: Any) -> bool:
        """Whether all that was built into it still holds for this environment."""
        return (
            self._methods == _methods(self.cls)
            and self.spaces == (env.observation_space, env.action_space)
            and all(kinds.fits(getattr(env, name, None), kind) for name, kind in self.kinds.items())
            and all(_summary(_evaluate(*key, env)) == seen for key, seen in self._read.items())
        )

    # For the rewriter.

    def constant(self, source: str, function: FunctionType) -> Any:
        value = _evaluate(source, function, self._env)
        self._read[source, function] = _summary(value)
        return value

    def function(self, function: FunctionType, role: str) -> FunctionType:
        if (function, role) not in self._functions:
            self._functions[function, role] = function  # so that recursion ends, for Numba to judge
            self._functions[function, role] = Rewriter(self, function, role).rewritten()
        return self._functions[function, role]

    def place_of(self, key: str) -> int | None:
        """Of this key in the tuple that stands for a dictionary of a Dict space."""
        places = {record.index(key) for record in self.records if key in record}
        return places.pop() if len(places) == 1 else None

    def inherits_reset(self, function: FunctionType) -> bool:
        resets = [vars(base)["reset"] for base in self.cls.__mro__ if "reset" in vars(base)]
        return bool(resets[resets.index(function) + 1] is not gym.Env.reset)

    def ending(self, role: str) -> Any:
        """What each return of `reset` or `step` calls, to hand over its values."""
        lines, mask, scope = [], "mask" if self.masks_in_info else None, {}
        for path, leaf, place in Coordinates(self.spaces[0]).leaves:
            item = "observation" + "".join(f"[{i}]" for i in _places(self.spaces[0], path))
            if isinstance(leaf, spaces.Discrete):
                lines.append(f"self.seen[{place.start}] = {item}")
            else:
                count = place.stop - place.start
                lines.append(f"_library.put(self.seen, {place.start}, {count}, {item})")
            mask = mask or (item if len(path) == 1 and path[0] in KEYS else None)
        if mask is None and (method := method_of(self.cls, "action_masks")):
            mask, scope = "action_masks(self)", {"action_masks": self.function(method, "")}
        masking = f"_library.put(self.allowed, 0, len(self.allowed), {mask})" if mask else "pass"
        if role == "reset":
            lines += [masking, "self.check(0.0, False)"]
            return _defined("end_reset(self, observation, mask)", lines, scope)
        lines += ["outcome = _np.float64(reward), bool(terminated), bool(truncated)"]
        lines += ["if not terminated:", f"    {masking}"]
        lines += ["self.check(outcome[0], outcome[1] or outcome[2])", "return outcome"]
        header = "end_step(self, observation, reward, terminated, truncated, mask)"
        return _defined(header, lines, scope)

    def _entries(self) -> dict[str, Any]:
        own: Any = {name: method_of(self.cls, name) for name in ("reset", "step")}
        if None in own.values():
            raise CompileError(f"{self.cls.__name__} must define both reset and step")
        scope = {f"own_{name}": self.function(function, name) for name, function in own.items()}
        space = self.spaces[1]
        numbered = isinstance(space, spaces.Discrete)
        action = f"action + {space.start}" if numbered else _action(space, [0])
        loads = [
            f"self.{OWN}{k} = {kinds.unpacking(f'x_{k}', self.kinds[k])}" for k in self.managed
        ]
        held = "".join(f"self.{OWN}{name}, " for name in self.managed)
        bodies = {
            "reset(self)": ["own_reset(self)"],
            "step(self, action)": [f"return own_step(self, {action})"],
            f"load(self, {', '.join(f'x_{name}' for name in self.managed)})": [*loads, "pass"],
            "unload(self)": [f"values = ({held})", "self.release_managed()", "return values"],
        }
        functions = [_defined(header, lines, scope) for header, lines in bodies.items()]
        return {function.__name__: compiled(function) for function in functions}


def _defined(header: str, lines: list[str], scope: dict[str, Any]) -> Any:
    """Numba keeps its disk cache beside a function's file, so this one claims ours."""
    source = f"def {header}:\n" + "".join(f"    {line}\n" for line in lines)
    made: dict[str, Any] = {}
    scope = scope | {"_np": np, "_library": library, "__name__": __name__}
    exec(compile(ast.parse(source), __file__, "exec"), scope, made)
    return made.popitem()[1]


def _evaluate(source: str, function: FunctionType, env: Any) -> Any:
    cells = zip(function.__code__.co_freevars, function.__closure__ or ())
    enclosed = {name: cell.cell_contents for name, cell in cells}
    return eval(source, function.__globals__, enclosed | {"self": env})


def _summary(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    return (value, value.__code__) if inspect.isfunction(value) else repr(value)


def _methods(cls: type) -> list[Any]:
    members = (member for base in cls.__mro__ for member in vars(base).values())
    return [
        (each, getattr(each, "__code__", None))
        for each in members
        if callable(each) or isinstance(each, property)
    ]


def _records(space: Any) -> list[list[str]]:
    """The keys of each Dict in a space."""
    if isinstance(space, spaces.Dict):
        return [[*space.spaces], *(r for inner in space.spaces.values() for r in _records(inner))]
    return (
        [r for inner in space for r in _records(inner)] if isinstance(space, spaces.Tuple) else []
    )


def _places(space: Any, path: tuple[Any, ...]) -> list[int]:
    if not path:
        return []
    place = [*space.spaces].index(path[0]) if isinstance(space, spaces.Dict) else path[0]
    return [place, *_places(space[path[0]], path[1:])]


def _action(space: Any, start: list[int]) -> str:
    """The source of an action, built from the coordinates from `start[0]` on, which it advances."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.spaces.values() if isinstance(space, spaces.Dict) else space.spaces
        return "(" + "".join(f"{_action(part, start)}, " for part in parts) + ")"
    first, start[0] = start[0], start[0] + math.prod(space.shape)
    if isinstance(space, spaces.Discrete):
        return f"int(self.action[{first}])"
    flat = f"self.action[{first}:{start[0]}].astype(_np.{space.dtype.name})"
    return flat if len(space.shape) == 1 else f"{flat}.reshape({space.shape})"
