"""What wrappers learn along with an agent: running means, and numbers for observations.

The agent's policy makes sense only with these, so the agent holds them, saves them, and brings
them to any other copy of its wrappers.
"""

import collections
import contextlib
import copy
from collections.abc import Iterable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np

from gymzoo.encoding.numbering import FirstMet
from gymzoo.errors import InputError
from gymzoo.inspection.layers import Env, VectorEnv, wrappers_of
from gymzoo.inspection.trials import Snapshot

Statistics = dict[str, dict[Any, Any]]


def share(statistics: Statistics, env: Env | VectorEnv, inner_keys: Iterable[str] = ()) -> None:
    """From now on the wrappers of `env` keep their statistics in the agent's own.

    For a vector environment, `inner_keys` are the keys that its sub-environments use.
    """
    for key, holder, name in _holders(env, inner_keys):
        if key not in statistics:
            statistics[key] = copy.copy(getattr(holder, name))  # another agent may own the original
        _install(key, holder, name, statistics[key])


def get_statistics(env: Env) -> Statistics:
    return {key: getattr(holder, name) for key, holder, name in _holders(env)}


@contextlib.contextmanager
def frozen(statistics: Statistics, env: Env) -> Iterator[None]:
    """Lends the agent's statistics to `env`. No wrapper of observations learns anything."""
    wrappers = wrappers_of(env)
    with contextlib.ExitStack() as stack:
        stack.callback(
            Snapshot(w for w in wrappers if isinstance(w, gym.ObservationWrapper)).restore
        )
        for key, holder, name in _holders(env):
            own = getattr(holder, name)
            stack.callback(setattr, holder, name, own)
            _install(key, holder, name, copy.copy(statistics.get(key, own)))
        for wrapper in wrappers:
            means = [getattr(wrapper, name, None) for name in ("obs_rms", "return_rms")]
            # With nothing seen so far, there is nothing to hold on to.
            if all(getattr(mean, "count", 1) >= 1 for mean in means) and getattr(
                wrapper, "update_running_mean", False
            ):
                stack.callback(setattr, wrapper, "update_running_mean", True)
                wrapper.update_running_mean = False
        yield


def _holders(
    env: Env | VectorEnv, inner_keys: Iterable[str] = ()
) -> Iterator[tuple[str, Any, str]]:
    """Each dictionary of statistics, as its key, the object that holds it and the attribute."""
    counts = collections.Counter(key.rpartition("_")[0] for key in inner_keys)
    for wrapper in reversed(wrappers_of(env)):
        for kind, holder in vars(wrapper).items():
            is_mean = kind in ("obs_rms", "return_rms") and hasattr(holder, "mean")
            if is_mean or isinstance(holder, FirstMet):
                counts[kind] += 1
                yield f"{kind}_{counts[kind]}", holder, "__dict__" if is_mean else "numbers"


def _install(key: str, holder: Any, name: str, statistics: dict[Any, Any]) -> None:
    own = getattr(holder, name)
    if name == "__dict__" and (
        own.keys() != statistics.keys() or np.size(own["mean"]) != np.size(statistics["mean"])
    ):
        raise InputError(
            f"the agent was trained with a normalising wrapper of another kind ({key})"
        )
    setattr(holder, name, statistics)
