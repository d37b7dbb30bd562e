"""Lends an environment copies of its attributes, and other generators, and then takes them back.

The layers themselves are kept, because a function that one of them holds may refer to it.
"""

import contextlib
import copy
import gc
import inspect
import pickle
import random
import types
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding

from gymzoo.inspection import layers, trials
from gymzoo.inspection.layers import Env
from gymzoo.tabulation.generators import STAND_INS
from gymzoo.tabulation.reals import keeping_draws
from gymzoo.tabulation.script import Script
from gymzoo.tabulation.signals import Refusal
from gymzoo.tabulation.values import Freezer, UnfreezableError

PASSED_OVER = (gym.wrappers.PassiveEnvChecker, gym.wrappers.OrderEnforcing, *layers.ONLY_WATCHING)
DATA = (int, float, str, tuple, list, dict, set, np.ndarray, types.NoneType)
_ABSENT = object()


class Sandbox:
    def __init__(self, env: Env) -> None:
        self.layers = layers.layers_of(env)
        # Finding all of them is the one way to notice a draw from a generator that is out of reach.
        kinds = {*STAND_INS, *_subclasses(gym.Space)}
        found = [each for each in gc.get_objects() if type(each) in kinds]
        self.spaces = [each for each in found if type(each) not in STAND_INS]
        self.generators = [each for each in found if type(each) in STAND_INS]
        self.classes = [
            cls
            for layer in self.layers
            for cls in type(layer).__mro__
            if cls.__module__.partition(".")[0] not in ("gymnasium", "builtins", "typing", "abc")
        ]
        held = [x for layer in self.layers for x in vars(layer).values() if inspect.isfunction(x)]
        methods = [x for cls in self.classes for x in vars(cls).values() if inspect.isfunction(x)]
        self.functions = held + methods
        self.modules = [*{id(f.__globals__): f.__globals__ for f in self.functions}.values()]

    @contextlib.contextmanager
    def lending(self, script: Script | None) -> Iterator[None]:
        """With a script, every generator answers from it. Without, they are real and seeded."""
        states = [trials.generator_state(each) for each in self.generators]
        with contextlib.ExitStack() as self._undo:
            for generator, state in zip(self.generators, states):
                self._undo.callback(trials.set_generator_state, generator, state)
            memo = {id(each): each for each in (*self.layers, *self.spaces)}
            if script is not None:
                memo |= {id(each): STAND_INS[type(each)](script) for each in self.generators}
            rng = np.random.default_rng(0) if script is None else _modern(script)
            for layer in self.layers:
                self._copy_attributes(layer, memo)
            for holder in (*self.spaces, self.layers[-1]):
                self._replace(vars(holder), "_np_random", rng)
            if script is None:
                trials.seed_everything(0, self.layers[0])
                yield
                return
            self._replace_generators(script, memo)
            outside = dict(self._outside())
            yield
            for name, key in self._outside():
                if outside.get(name) != key:
                    raise Refusal(f"it changes {name}; keep all of its state in `self`")
            now = [trials.generator_state(each) for each in self.generators]
            if any(pickle.dumps(a) != pickle.dumps(b) for a, b in zip(now, states)):
                raise Refusal("it draws from a generator that is out of reach; use self.np_random")

    def _copy_attributes(self, layer: Any, memo: dict[int, Any]) -> None:
        own = vars(layer)
        before = dict(own)
        self._undo.callback(own.update, before)
        self._undo.callback(own.clear)
        for name, value in before.items():
            try:
                own[name] = copy.deepcopy(value, memo)
            except Exception:  # a window or a file, which matters only if it is used
                own[name] = _Uncopied(f"{type(layer).__name__}.{name}")
        if own.get("render_mode") == "human":
            own["render_mode"] = None
        if type(layer) in PASSED_OVER:
            inner = own["env"]
            own["step"] = lambda action: inner.step(action)
            own["reset"] = lambda **options: inner.reset(**options)

    def _replace_generators(self, script: Script, memo: dict[int, Any]) -> None:
        def unless_seeded(make: Any, stand_in: Any) -> Any:
            return _impostor(make, lambda seed=None: stand_in if seed is None else make(seed))

        swaps = {id(each): memo[id(each)] for each in self.generators}
        for make, stand_in in (
            (np.random.default_rng, _modern(script)),
            (seeding.np_random, (_modern(script), 0)),
            (np.random.RandomState, STAND_INS[np.random.RandomState](script)),
            (random.Random, STAND_INS[random.Random](script)),
        ):
            swaps[id(make)] = unless_seeded(make, stand_in)
        for names in (vars(random), vars(np.random), vars(seeding), *self.modules):
            for name, value in list(names.items()):
                owner = getattr(value, "__self__", None) if inspect.isroutine(value) else None
                if id(value) in swaps:
                    self._replace(names, name, swaps[id(value)])
                elif id(owner) in swaps:
                    self._replace(names, name, getattr(swaps[id(owner)], value.__name__))
        for names in self.modules if script.converts else ():
            self._replace(names, "float", _impostor(float, keeping_draws))

    def _replace(self, names: dict[str, Any], name: str, value: Any) -> None:
        if (before := names.get(name, _ABSENT)) is _ABSENT:
            self._undo.callback(names.pop, name, None)
        else:
            self._undo.callback(names.__setitem__, name, before)
        names[name] = value

    def _outside(self) -> Iterator[tuple[str, Any]]:
        """The data that its code can reach in classes, modules and closures."""
        found = {f"{c.__name__}.{k}": v for c in self.classes for k, v in vars(c).items()}
        for function in self.functions:
            code, names = function.__code__, function.__globals__
            found |= {f"the global {k}": names[k] for k in code.co_names if k in names}
            for name, cell in zip(code.co_freevars, function.__closure__ or ()):
                with contextlib.suppress(ValueError):  # the cell is empty
                    found[f"the variable {name}"] = cell.cell_contents
        for name, value in found.items():
            if isinstance(value, DATA) and "__" not in name:
                with contextlib.suppress(UnfreezableError):
                    yield name, Freezer().freeze(value, {})


class _Uncopied:
    def __init__(self, name: str) -> None:
        self._name = name

    def __reduce_ex__(self, protocol: Any) -> Any:
        raise Refusal(f"{self._name} cannot be copied")


def _impostor(real: Any, call: Any) -> Any:
    """Runs `call` when it is called. If `real` is a class, it otherwise passes for that class."""
    if not isinstance(real, type):
        return call

    class Passing(type):
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return call(*args, **kwargs)

        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, real)

    return Passing(real.__name__, (), {"dtype": np.dtype(real)})


def _modern(script: Script) -> Any:
    return STAND_INS[np.random.Generator](script)


def _subclasses(cls: Any) -> list[type]:
    return [cls, *(each for child in cls.__subclasses__() for each in _subclasses(child))]
