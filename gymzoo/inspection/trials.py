"""Plays an environment at random to find something out, and leaves no trace of having done so."""

import collections
import contextlib
import copy
import enum
import functools
import itertools
import random
import struct
import types
from collections.abc import Iterable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np

from gymzoo.encoding.grid import action_encoder
from gymzoo.encoding.masks import declared_mask
from gymzoo.errors import InputError
from gymzoo.inspection import layers
from gymzoo.inspection.conventions import (
    OLD_HABITS,
    checked_reset,
    refuse_old_interface,
    standardised,
)
from gymzoo.inspection.layers import Env
from gymzoo.jit.parts import Part
from gymzoo.numerics.sampling import allowed_index

LONGEST_HOLD = 100
_UNCHANGING = (
    *(int, float, complex, str, bytes, range, slice, type, np.generic, np.dtype, enum.Enum),
    *(types.NoneType, types.FunctionType, types.MethodType, types.BuiltinFunctionType),
    *(types.ModuleType, functools.partial, gym.envs.registration.EnvSpec, gym.Env),
)


class Snapshot:
    """The contents of some Python objects and of all that they hold, to be put back in place."""

    def __init__(self, objects: Iterable[Any]) -> None:
        self.complete = True
        """False if something, such as a physics engine, keeps its state outside Python."""
        self._contents: dict[int, tuple[Any, Any]] = {}
        waiting = [vars(each) for each in objects]
        while waiting:
            value = waiting.pop()
            if not isinstance(value, _UNCHANGING) and id(value) not in self._contents:
                waiting += self._record(value)

    def _record(self, value: Any) -> Iterable[Any]:
        """Returns what `value` holds."""
        content: Any = None
        held: Iterable[Any] = ()
        if isinstance(value, dict):
            content, held = dict(value), value.values()
        elif isinstance(value, list | set | collections.deque):
            content = held = list(value)
        elif isinstance(value, tuple | frozenset):
            held = value
        elif isinstance(value, np.ndarray):
            content = value.copy() if value.flags.writeable else None
            held = value.flat if value.dtype.hasobject else ()
        elif isinstance(value, GENERATORS):
            content = generator_state(value)
        elif isinstance(value, Part):
            content, held = value.contents(), () if value._read_only else value.attributes()
        elif is_plain_object(value):
            held = [vars(value)]
        else:
            self.complete = False
        self._contents[id(value)] = value, content
        return held

    def restore(self) -> None:
        for value, content in self._contents.values():
            if content is None:
                continue
            if isinstance(value, np.ndarray):
                value[...] = content
            elif isinstance(value, GENERATORS):
                set_generator_state(value, content)
            elif isinstance(value, Part):
                value.restore_contents(content)
            elif not _holds(value, content):
                value.clear()
                if isinstance(value, dict):
                    for key, item in content.items():
                        value[key] = item
                else:
                    (value.update if isinstance(value, set) else value.extend)(content)


def _holds(container: Any, content: Any) -> bool:
    if len(container) != len(content):
        return False
    if isinstance(container, dict):
        return all(key in container and container[key] is item for key, item in content.items())
    return all(a is b for a, b in zip(container, content))


def is_plain_object(value: Any) -> bool:
    """Whether all its state is in its attributes. One written in C is larger than this."""
    size = type(value).__basicsize__ <= object.__basicsize__ + 2 * struct.calcsize("P")
    return size and isinstance(getattr(value, "__dict__", None), dict) and not callable(value)


GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def generator_state(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return (generator.getstate if hasattr(generator, "getstate") else generator.get_state)()


def set_generator_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    else:
        (generator.setstate if hasattr(generator, "setstate") else generator.set_state)(state)


def seed_everything(seed: int, env: Env | None = None) -> None:
    """The generators that `reset(seed=)` misses: the global ones, and any that a layer holds."""
    generators: list[Any] = [random, np.random]
    for layer in layers.layers_of(env) if env is not None else ():
        own = (value for name, value in vars(layer).items() if name != "_np_random")
        generators += [value for value in own if isinstance(value, GENERATORS)]
        generators += [layer.observation_space, layer.action_space]
    if env is not None:
        env.np_random = np.random.default_rng(seed)  # its reset may not pass the seed on
    seeds = np.random.SeedSequence(seed).generate_state(len(generators)).tolist()
    for generator, number in zip(generators, seeds):
        if isinstance(generator, np.random.Generator):
            set_generator_state(generator, type(generator.bit_generator)(number).state)
        else:
            generator.seed(number)


@contextlib.contextmanager
def seeded(seed: int, env: Env | None = None) -> Iterator[None]:
    """Seeds everything, and afterwards puts the global generators back."""
    states = [(generator, generator_state(generator)) for generator in (random, np.random)]
    seed_everything(seed, env)
    try:
        yield
    finally:
        for generator, state in states:
            set_generator_state(generator, state)


@contextlib.contextmanager
def without_recorders(env: Env) -> Iterator[Env]:
    """Takes the wrappers that only keep records out of the chain, and shows no window."""
    every, inner = layers.layers_of(env), env.unwrapped
    links = [(layer, layer.env) for layer in every[:-1]]
    kept = [layer for layer in every if not isinstance(layer, layers.ONLY_WATCHING)]
    shown = inner.render_mode == "human"
    try:
        for outer, below in itertools.pairwise(kept):
            outer.env = below
        if shown:
            inner.render_mode = None
        yield kept[0]
    finally:
        for layer, below in links:
            layer.env = below
        if shown:
            inner.render_mode = "human"


@contextlib.contextmanager
def trial(env: Env) -> Iterator[Env]:
    """`env` without its recorders, with all its generators seeded. Afterwards it is as it was.

    One whose state lies outside Python gets only its generator back, and must be reset.
    """
    inner = env.unwrapped
    around, own = Snapshot(layers.wrappers_of(env)), Snapshot([inner])
    generator = inner._np_random, inner._np_random_seed
    try:
        with without_recorders(env) as unwatched, seeded(0, unwatched):
            yield unwatched
    finally:
        around.restore()
        if own.complete and Snapshot([inner]).complete:
            own.restore()
        inner._np_random, inner._np_random_seed = generator


def random_play(env: Env, steps: int, hold: bool = False) -> Iterator[tuple[Any, Any]]:
    """Each observation, with the reward that came with it, from seed 0.

    With `hold`, an action is kept for a time of Zipf's law, which reaches much further.
    """
    env, space, rng = standardised(env), copy.deepcopy(env.action_space), np.random.default_rng(0)
    space.seed(0)
    try:
        numbered = action_encoder(space)
    except InputError:
        numbered = None
    ended, left = True, 0
    for step in range(steps):
        if ended:
            observation, info = checked_reset(env, seed=None if step else 0)
            yield observation, 0.0
        if left <= 0:
            action, u = space.sample(), rng.random()
            left = min(rng.zipf(1.5), LONGEST_HOLD) if hold else 1
        if numbered is not None and declared_mask(observation, info) is not None:
            action = numbered.decode(allowed_index(u, numbered.available(observation, info)))
        try:
            observation, reward, terminated, truncated, info = env.step(action)
        except OLD_HABITS:
            refuse_old_interface(env, action)
            raise
        yield observation, reward
        ended, left = terminated or truncated, left - 1
