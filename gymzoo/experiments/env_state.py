"""What a run folder keeps of someone else's environment: enough to rebuild and check it."""

import collections
import contextlib
import copy
import hashlib
import time
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inspection import layers, statistics, trials
from gymzoo.inspection.conventions import checked_reset
from gymzoo.inspection.layers import Env
from gymzoo.inspection.tables import is_known
from gymzoo.jit.parts import Part
from gymzoo.simulation.mirrors import mirror_of

Path = tuple[Any, ...]
"""A layer's number, from the inside out, and then the keys that lead to a value."""

DEEPEST, LONGEST_LIST = 4, 100_000
"""A longer list is a log, and is left out."""
RESETS, PROBE_STEPS = 10, 64
_SEQUENCES = (list, tuple, set, collections.deque)
_NOT_STATE = {"_np_random_seed", "_saved_kwargs", "metadata", "obs_rms", "return_rms", "encoder"}


class Tracker:
    """Follows what training changes in an environment, such as counts or a curriculum's level."""

    def __init__(self, env: Env) -> None:
        self.env, self._known = env, mirror_of(env) is not None
        self._at_first = {} if self._known else copy.deepcopy(_numbers_in(env))

    def state(self) -> dict[str, Any]:
        """For `restore`. A session's own bookmark has all the state of one that we know."""
        if self._known:
            return {}
        inner, before = self.env.unwrapped, self._at_first
        mirror = mirror_of(inner)
        # Beside an engine that we cannot save, a number may be a handle into it.
        skip_inner = is_known(inner) or not trials.Snapshot([inner]).complete
        changes = {
            path: value
            for path, value in _numbers_in(self.env).items()
            if (path[0] or not skip_inner) and not (path in before and _equal(before[path], value))
        }
        return {"changes": changes, "inner": mirror and mirror.snapshot()}


def restore(state: dict[str, Any], env: Env) -> None:
    """Only numbers can be set, and only in place of numbers."""
    if not state:
        return
    changes = state["changes"]
    with trials.without_recorders(env) as unwatched:
        checked_reset(unwatched, seed=0)  # some attributes are first set here
    if state["inner"] and (mirror := mirror_of(env.unwrapped)):
        mirror.restore(state["inner"])
    for path, holder in [*_places(env)]:
        current = holder[path[-1]]
        if path in changes and _is_data(changes[path]) and _is_data(current):
            value = copy.deepcopy(changes[path])
            if isinstance(current, dict) and isinstance(value, dict):
                current.clear()  # in place, because a defaultdict's factory is not stored
                current.update(value)
            else:
                holder[path[-1]] = value


def _numbers_in(env: Env) -> dict[Path, Any]:
    return {path: holder[path[-1]] for path, holder in _places(env) if _is_data(holder[path[-1]])}


def constants_of(env: Env) -> dict[str, str]:
    """A digest of each attribute that no reset changes, such as a map."""
    with trials.trial(env) as unwatched:
        found = []
        for seed in range(RESETS):
            checked_reset(unwatched, seed=seed)
            found.append(dict(_digests(env)))
    first = found[0].items()
    return {name: digest for name, digest in first if all(f.get(name) == digest for f in found)}


def behaviour_of(env: Env, kept: statistics.Statistics) -> list[float] | None:
    """A sum of each observation and reward in seeded random play. None if that does not repeat."""
    first, second = (_probe(env, kept) for _ in range(2))
    return first if first == second else None


def behaves_as(expected: list[float], env: Env, kept: statistics.Statistics) -> bool:
    """Another machine may round otherwise."""
    found, scale = _probe(env, kept), np.abs(expected).mean()
    return len(found) == len(expected) and np.allclose(found, expected, 1e-3, 1e-4 * scale)


def _probe(env: Env, kept: statistics.Statistics) -> list[float]:
    coordinates, sums = None, []
    with contextlib.suppress(InputError):  # a plain agent may take any space
        coordinates = Coordinates(env.observation_space)
    with statistics.frozen(kept, env), trials.trial(env) as unwatched:
        for observation, reward in trials.random_play(unwatched, PROBE_STEPS):
            x = np.zeros(1) if coordinates is None else coordinates.encode(observation)
            sums += [float(x @ np.linspace(1, 2, len(x))), checks.finite_reward(reward)]
    return sums


def _layers(env: Env) -> list[Any]:
    passed_over = (*layers.ADDED_BY_MAKE, *layers.ONLY_WATCHING)
    return [layer for layer in layers.layers_of(env)[::-1] if not isinstance(layer, passed_over)]


def _places(env: Env) -> Iterator[tuple[Path, Any]]:
    """The path to each value, with the dictionary or list that holds it."""
    waiting = collections.deque[tuple[Path, Any]](
        ((n,), vars(layer)) for n, layer in enumerate(_layers(env))
    )
    seen = set()
    while waiting:
        path, holder = waiting.popleft()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            value = holder[key]
            if not isinstance(key, str | int) or (len(path) == 1 and key in _NOT_STATE):
                continue
            yield (*path, key), holder
            if len(path) < DEEPEST and id(value) not in seen and not _is_data(value):
                seen.add(id(value))
                if isinstance(value, dict | list) and len(value) <= LONGEST_LIST:
                    waiting.append(((*path, key), value))
                elif trials.is_plain_object(value) and not isinstance(value, _OTHERS):
                    waiting.append(((*path, key), vars(value)))


_OTHERS = (gym.Env, gym.Space, gym.envs.registration.EnvSpec, Part)


def _is_data(value: Any, text: bool = False) -> bool:
    if value is None or type(value) in (bool, int, float) or (text and type(value) is str):
        return True
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biuf" or (text and value.dtype.kind in "SU")
    if type(value) in (dict, collections.defaultdict, collections.Counter):
        keys_fit = all(type(key) is bytes or _is_data(key, text=True) for key in value)
        return keys_fit and all(_is_data(item, text) for item in value.values())
    short = type(value) in _SEQUENCES and len(value) <= LONGEST_LIST
    return short and all(_is_data(item, text) for item in value)


def _equal(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(one, other)
    try:
        return bool(one == other)
    except ValueError:  # arrays inside
        return False


def _digests(env: Env) -> Iterator[tuple[str, str]]:
    every = _layers(env)
    for path, holder in _places(env):
        value = holder[path[-1]]
        # A lone text or time is more likely a label, such as a temporary folder's name.
        label = value is None or isinstance(value, str) or _is_the_time(value)
        if len(path) <= 3 and not label and _is_data(value, text=True):
            name = ".".join(map(str, [type(every[path[0]]).__name__, *path[1:]]))
            yield name, hashlib.sha256(_rounded(value)).hexdigest()[:12]


def _is_the_time(value: Any) -> bool:
    clocks = time.time(), time.perf_counter(), time.monotonic()
    return isinstance(value, int | float) and any(abs(value - now) < 60 < value for now in clocks)


def _rounded(value: Any) -> bytes:
    if isinstance(value, dict | set):
        items = value.items() if isinstance(value, dict) else value
        return b",".join(sorted(map(_rounded, items)))
    if isinstance(value, _SEQUENCES):
        return b"(%b)" % b",".join(map(_rounded, value))
    if isinstance(value, np.ndarray):
        with np.errstate(over="ignore"):
            return (value.astype("<f4") if value.dtype.kind in "biuf" else value).tobytes()
    return (f"{value:.6g}" if isinstance(value, float | np.floating) else str(value)).encode()
