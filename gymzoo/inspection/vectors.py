"""Shows a Gymnasium vector environment as single ones, whatever its autoreset mode."""

import contextlib
import copy
import weakref
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, utils

from gymzoo.encoding.masks import KEYS, declared_mask, holds_mask
from gymzoo.inspection.conventions import (
    OWN_REWARD,
    find_reward_source,
    record_results,
    standardised,
)
from gymzoo.inspection.layers import Env, VectorEnv, layers_of
from gymzoo.inspection.statistics import Statistics
from gymzoo.inspection.sub_envs import SubEnvAccess
from gymzoo.inspection.vector_statistics import share_vector_statistics, synchronise_workers

Info = dict[str, Any]
INFO_KEYS = (*KEYS, OWN_REWARD, "final_obs", "final_info")
"""The entries of an info that training reads."""

# By the id of the unwrapped environment. A bookmark keeps its entry alive, and with it the
# outcomes that its budget left unread.
_last_reset_by: weakref.WeakValueDictionary[int, "Unbatched"] = weakref.WeakValueDictionary()


class Unbatched:
    """Steps all the sub-environments, and holds what each one's own step and reset gave.

    Call `reset` and `step` inside `standardise_sub_envs`.
    """

    def __init__(self, env: VectorEnv) -> None:
        self.env, count = env, env.num_envs
        self.mode = AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        self.sub_envs = SubEnvAccess(env)
        self._mask_source = _find_mask_source(env)
        self._reward_source = find_reward_source(env)
        self._worker_statistics: Statistics = {}
        self._wraps_sub_envs = any(self.sub_envs.call_each(_needs_standardising))
        self.normalises_rewards = self._reward_source is not None or any(
            self.sub_envs.call_each(_normalises_rewards)
        )
        self.copies = [SubEnv(self, i) for i in range(count)]
        self.actions: list[Any] = [copy.deepcopy(env.single_action_space).sample()] * count
        self.starts: list[Any] = [None] * count
        self.outcomes: list[Any] = [None] * count
        self.latest: list[tuple[Any, Info]] = []
        """The observation and info for which each one's next action is chosen."""
        self.resetting = np.zeros(count, np.bool_)
        """Which of them will spend the next step on a reset, and ignore their action."""
        self.unread, self.chosen = np.zeros(count, np.bool_), np.zeros(count, np.int64)
        """Whose outcomes the agent has yet to learn from, and the numbers of their actions."""

    def share_statistics(self, statistics: Statistics) -> None:
        self._worker_statistics = share_vector_statistics(statistics, self.env, self.sub_envs)

    def standardise_sub_envs(self) -> contextlib.AbstractContextManager[None]:
        """Make the sub-environments report their masks and unnormalised rewards in `info`."""
        if not self._wraps_sub_envs:
            return contextlib.nullcontext()
        return self.sub_envs.redirect_calls(_open_standardised)

    def reset(self, seed: int | None) -> None:
        _last_reset_by[id(self.env.unwrapped)] = self
        self.latest, _ = self._call("reset", seed=seed)
        self.starts = self.latest.copy()
        self.resetting[:] = self.unread[:] = False
        if self.sub_envs.has_workers:
            # With shared_memory=False, Gymnasium's reset leaves a pending autoreset in place.
            self.resetting[:] = self.sub_envs.get_autoreset_flags()

    def step(self) -> None:
        space = self.env.single_action_space
        empty: Any = utils.create_empty_array(space, self.env.num_envs)
        with record_results(self._reward_source, "step") as reward_results:
            self.latest, columns = self._call("step", utils.concatenate(space, self.actions, empty))
        rewards, terminated, truncated = (np.asarray(column).tolist() for column in columns)
        ended = np.logical_or(terminated, truncated)
        results = self.latest.copy()
        starting = ended
        if self.mode is AutoresetMode.NEXT_STEP:
            starting = self.resetting
            self.resetting = ended
        elif self.mode is AutoresetMode.SAME_STEP:
            for i in np.flatnonzero(ended).tolist():
                info = results[i][1]
                results[i] = info["final_obs"], info.get("final_info", {})
        elif ended.any():
            reset_results, _ = self._call("reset", options={"reset_mask": ended})
            for i in np.flatnonzero(ended).tolist():
                self.latest[i] = reset_results[i]
        for i in np.flatnonzero(starting).tolist():
            self.starts[i] = self.latest[i]
        if self.normalises_rewards:
            own_rewards = np.sum([result[1] for result in reward_results] or [rewards], axis=0)
            for (_, info), reward in zip(results, own_rewards):
                info.setdefault(OWN_REWARD, reward)  # a sub-environment's own entry is further in
        self.outcomes = [
            (observation, *outcome, info)
            for (observation, info), *outcome in zip(results, rewards, terminated, truncated)
        ]

    def _call(self, name: str, *args: Any, **kwargs: Any) -> tuple[list[Any], list[Any]]:
        """Call `reset` or `step`. Return each (observation, info), and the batches between them."""
        with (
            synchronise_workers(self._worker_statistics, self.sub_envs),
            record_results(self._mask_source, name) as source_results,
        ):
            batch, *columns, batched_info = getattr(self.env, name)(*args, **kwargs)
        observations = utils.iterate(self.env.observation_space, copy.deepcopy(batch))
        infos = _split_info(batched_info, self.env.num_envs)
        if source_results:
            for info, mask in zip(infos, _get_masks(self._mask_source, source_results[-1][0])):
                info[KEYS[0]] = copy.deepcopy(mask)
        return list(zip(observations, infos)), columns


class SubEnv(gym.Env[Any, Any]):
    """Repeats what one sub-environment gave."""

    def __init__(self, vector: Unbatched, index: int) -> None:
        self.vector, self.index = vector, index
        self.observation_space = vector.env.single_observation_space
        self.action_space = vector.env.single_action_space
        self.reports_own_reward = vector.normalises_rewards

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        return self.vector.starts[self.index]

    def step(self, action: Any) -> Any:
        return self.vector.outcomes[self.index]


def get_unbatched(env: VectorEnv) -> Unbatched:
    """Return the one that last reset `env`, so that a run can resume, or else a new one."""
    previous = _last_reset_by.get(id(env.unwrapped))
    return previous if previous is not None and previous.env is env else Unbatched(env)


def _find_mask_source(env: VectorEnv) -> Any:
    """Return the outermost vector layer with `action_masks`, or with masks in its observations."""
    for layer in layers_of(env):
        if hasattr(layer, "action_masks") or holds_mask(layer.single_observation_space):
            return layer
    return None


def _get_masks(source: Any, batch: Any) -> Any:
    """Return each sub-environment's mask, given the observations that `source` last returned."""
    if hasattr(source, "action_masks"):
        return source.action_masks() if callable(source.action_masks) else source.action_masks
    return [declared_mask(each, None) for each in utils.iterate(source.observation_space, batch)]


def _needs_standardising(env: Env) -> bool:
    return standardised(env) is not env


def _normalises_rewards(env: Env) -> bool:
    return find_reward_source(env) is not None


def _open_standardised(env: Env) -> contextlib.AbstractContextManager[Env]:
    return contextlib.nullcontext(standardised(env))


def _split_info(batched_info: Info | list[Info], env_count: int) -> list[Info]:
    """Return each sub-environment's INFO_KEYS. `DictInfoToList` has split the batch already."""
    if isinstance(batched_info, dict):
        keys = [key for key in INFO_KEYS if key in batched_info]
        return [_entries(batched_info, i, keys) if keys else {} for i in range(env_count)]
    return [{key: info[key] for key in INFO_KEYS if key in info} for info in batched_info]


def _entries(infos: dict[str, Any], i: int, keys: Any) -> dict[str, Any]:
    """Beside each key, Gymnasium flags the sub-environments that gave it."""
    given = (
        key for key in keys if key in infos and (f"_{key}" not in infos or infos[f"_{key}"][i])
    )
    return {key: _entry(infos[key], i) for key in given}


def _entry(value: Any, i: int) -> Any:
    if isinstance(value, dict):
        return _entries(value, i, [key for key in value if not str(key).startswith("_")])
    return value[i]
