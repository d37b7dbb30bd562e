"""Keeps a user's environment and its translation in step, once the two are seen to agree."""

import copy
import weakref
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.masks import declared_mask, joint_mask
from gymzoo.errors import CompileError, InputError
from gymzoo.inputs import checks
from gymzoo.inputs.annotations import resolve_annotations
from gymzoo.inspection import layers
from gymzoo.inspection.conventions import checked_reset
from gymzoo.inspection.layers import Env
from gymzoo.jit.fields import OWN
from gymzoo.simulation.mirror import Mirror
from gymzoo.simulation.translation import kinds
from gymzoo.simulation.translation.sources import attributes_of
from gymzoo.simulation.translation.translation import Translation

TRIAL_STEPS = 300
TOLERANCE = 1e-5
"""NumPy keeps arithmetic on a float32 in float32, and Numba does not."""

_translations: weakref.WeakKeyDictionary[type, list[Translation]] = weakref.WeakKeyDictionary()
_in_use: weakref.WeakKeyDictionary[Any, tuple[Translation, Any]] = weakref.WeakKeyDictionary()


class TranslatedMirror(Mirror):
    """The environment's own attributes hold the state, except while the loop runs."""

    rewinds = False
    dynamics: Any

    def __init__(self, env: Env, translation: Translation, dynamics: Any) -> None:
        super().__init__(env, dynamics)
        self.translation, self.kinds = translation, translation.kinds
        self.changing = [
            name
            for name, kind in self.kinds.items()
            if name in translation.assigned
            or kinds.container(kind) not in (None, tuple)
            or kind is np.random.Generator
        ]

    def show(self, observation: Any, info: dict[str, Any]) -> None:
        self.dynamics.seen = self.dynamics.coordinates.encode(observation)
        if self.dynamics.has_masks:
            given = declared_mask(observation, info)
            mask = joint_mask(given, self.inner.action_space, [len(self.dynamics.allowed)], True)
            self.dynamics.allowed[:] = mask if len(mask) else True

    def take_over(self) -> None:
        super().take_over()
        values = {name: getattr(self.inner, name, None) for name in self.kinds}
        managed = self.translation.managed
        for name, value in values.items():
            if not kinds.fits(value, self.kinds[name]):
                raise InputError(
                    f"self.{name} has changed its type, to {value!r:.100}; if it can be a real "
                    f"number, annotate `{name}: float`"
                )
            if isinstance(value, np.ndarray) and name not in managed:
                usable = np.require(value, self.kinds[name][1], ["C", "W"])
                if usable is not value:
                    setattr(self.inner, name, usable)
                self.dynamics.share(OWN + name, usable)
            elif value is not None and name not in managed:
                setattr(self.dynamics, OWN + name, value)
        if managed:
            self.dynamics.load(*(kinds.packed(values[k], self.kinds[k]) for k in managed))

    def hand_back(self, elapsed: int, last_action: int) -> None:
        super().hand_back(elapsed, last_action)
        managed = self.translation.managed
        values = dict(zip(managed, self.dynamics.unload() if managed else ()))
        for name in self.changing:
            kind, current = self.kinds[name], getattr(self.inner, name, None)
            if not kinds.is_shared(kind, name in self.translation.assigned):
                value = values[name] if name in values else getattr(self.dynamics, OWN + name)
                value = value.tolist() if kinds.container(kind) == kinds.TABLE else value
                if name in self.translation.assigned or value != current:
                    setattr(self.inner, name, value)

    def snapshot(self) -> dict[str, Any]:
        held = {name: getattr(self.inner, name, None) for name in self.changing}
        shown = {"seen": self.dynamics.seen, "allowed": self.dynamics.allowed}
        return super().snapshot() | copy.deepcopy({"attributes": held, "shown": shown})

    def restore(self, snapshot: dict[str, Any]) -> None:
        super().restore(snapshot)
        for name, value in copy.deepcopy(snapshot["attributes"]).items():
            current = getattr(self.inner, name, None) if name in self.changing else None
            if name not in self.changing or kinds.kind_of(value) == kinds.UNSUPPORTED:
                raise InputError(f"the run's environment had another {name}")
            if isinstance(current, np.ndarray) and name not in self.translation.assigned:
                if not np.array_equal(current, value):
                    current[...] = value
            elif value is not None:
                setattr(self.inner, name, value)
        for name in ("seen", "allowed"):
            setattr(self.dynamics, name, snapshot["shown"][name])

    def name(self) -> str:
        return type(self.inner).__name__


def translated_mirror(env: Env) -> Mirror | None:
    """None behind wrappers that change anything. A class that cannot be compiled is an error."""
    inner = env.unwrapped
    wrappers = layers.wrappers_of(env)
    if any(
        type(layer) not in layers.ADDED_BY_MAKE
        or layers.spaces_of(layer) != layers.spaces_of(inner)
        for layer in wrappers
    ) or any(
        callable(v)
        for layer in (*wrappers, inner)
        for k, v in vars(layer).items()
        if hasattr(type(layer), k)
    ):
        return None
    if inner.render_mode == "human":
        return None
    if inner not in _in_use or not _in_use[inner][0].suits(inner):
        known = _translations.setdefault(type(inner), [])
        translation = next((each for each in known if each.suits(inner)), None)
        if translation is None:
            known[:] = [translation := _translated(inner), *known[:7]]
        before = _in_use.get(inner)
        _in_use[inner] = translation, (dynamics := translation.dynamics(inner, translation.masked))
        if before is not None and before[0].spaces == translation.spaces:  # in mid-episode, maybe
            dynamics.seen, dynamics.allowed[: len(before[1].allowed)] = (
                before[1].seen,
                before[1].allowed,
            )
    return TranslatedMirror(env, *_in_use[inner])


def _translated(original: Any) -> Translation:
    """A trial on a copy shows each attribute's kind, and a second one checks the translation."""
    cls, env = type(original), _copy(original)
    named, assigned = attributes_of(cls)
    hints = {k: v for base in cls.__mro__[::-1] for k, v in resolve_annotations(base).items()}
    declared = {name: float for name, hint in hints.items() if hint in (float, "float")}
    found: dict[str, Any] = {
        name: kinds.joined(declared.get(name), kinds.kind_of(getattr(env, name, None)))
        for name in sorted(named)
    }
    masks = False
    for _, _, result in _trial(env):
        masks |= declared_mask(None, result[-1]) is not None
        for name, kind in found.items():
            found[name] = kinds.joined(kind, kinds.kind_of(getattr(env, name, None)))
    found = {
        name: kinds.settled(kind or int)
        for name, kind in found.items()
        if kind != kinds.UNSUPPORTED and (name in assigned or kind not in (None, str))
    }
    while True:
        translation = Translation(original, found, assigned, masks)
        try:
            _check(original, translation)
            return translation
        except CompileError as error:
            if error.widen not in found or hints.get(error.widen) in (int, "int", bool, "bool"):
                raise
            found = found | {error.widen: kinds.widened(found[error.widen])}


def _copy(original: Any) -> Any:
    """Of what `reset` and `step` name. The rest, such as a window, is shared."""
    env = copy.copy(original)
    for name in attributes_of(type(original))[0] & vars(env).keys():
        if kinds.kind_of(value := vars(env)[name]) != kinds.UNSUPPORTED or isinstance(
            value, dict | list
        ):
            vars(env)[name] = copy.deepcopy(value)
    env.np_random = np.random.default_rng(0)
    return env


def _trial(env: gym.Env[Any, Any]) -> Iterator[tuple[Any, Any, Any]]:
    """Plays at random. Yields a copy from before each call, its action or None, and its result."""
    space, rng = copy.deepcopy(env.action_space), np.random.default_rng(0)
    space.seed(0)
    result: Any = None
    for step in range(TRIAL_STEPS):
        before: Any = _copy(env)
        before.np_random = copy.deepcopy(env.np_random)
        if result is None or any(result[2:4]) or step % 100 == 0:
            action, result = None, checked_reset(env)
        else:
            mask, action = _mask(env, result), space.sample()
            if mask is not None and isinstance(space, gym.spaces.Discrete):
                action = int(space.start + rng.choice(np.flatnonzero(mask)))
            result = env.step(action)
        yield before, action, result


def _mask(env: Any, result: Any) -> Any:
    mask = declared_mask(result[0], result[-1])
    return env.action_masks() if mask is None and hasattr(env, "action_masks") else mask


def _check(original: Any, translation: Translation) -> None:
    """Each call starts from the state that the plain class was in, so rounding cannot build up."""
    env, space = _copy(original), original.action_space
    dynamics = translation.dynamics(env, translation.masked)
    for twin, action, result in _trial(env):
        mirror = TranslatedMirror(twin, translation, dynamics)
        mirror.take_over()
        try:
            if action is not None and len(dynamics.action):
                dynamics.action, number = Coordinates(space, role="action").encode(action), 0
            elif action is not None:
                number = int(action - space.start)
            outcome = dynamics.reset() if action is None else dynamics.step(number)
        finally:
            mirror.hand_back(0, 0)
        pairs = {f"self.{k}": (getattr(twin, k, 0), getattr(env, k, None)) for k in mirror.changing}
        pairs["random draws"] = twin.np_random, env.np_random
        pairs["observation"] = dynamics.seen, dynamics.coordinates.encode(result[0])
        pairs["reward or ending"] = (
            outcome or (),
            [*map(checks.finite_reward, result[1:4])] if outcome else (),
        )
        if not any(result[2:4]) and (mask := _mask(env, result)) is not None:
            pairs["action mask"] = dynamics.allowed, np.asarray(mask) != 0
        for name, (ours, theirs) in pairs.items():
            if theirs is not None and not _alike(ours, theirs):
                call = "reset()" if action is None else f"step({action!r})"
                raise CompileError(
                    f"{type(env).__name__} differs when compiled: after {call}, its {name} is "
                    f"{ours!r:.100} and not {theirs!r:.100}. Look for a whole number past 2^63, "
                    "or remove @compiled_env"
                )


def _alike(ours: Any, theirs: Any) -> bool:
    if isinstance(theirs, np.random.Generator):
        return repr(ours.bit_generator.state) == repr(theirs.bit_generator.state)
    if isinstance(theirs, str | set):
        return bool(ours == theirs)
    ours, theirs = np.asarray(ours, np.float64), np.asarray(theirs, np.float64)
    whole = np.array_equal(theirs, theirs.round())
    tolerance = 0 if whole and np.array_equal(ours, ours.round()) else TOLERANCE
    return ours.shape == theirs.shape and np.allclose(ours, theirs, tolerance, tolerance, True)
