"""A single environment that stands for a vector environment while an agent is built for it."""

import contextlib
import copy
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium.vector import SyncVectorEnv
from gymnasium.wrappers import vector as vector_wrappers

from gymzoo.encoding.encoders import Encoder
from gymzoo.encoding.grid import action_encoder
from gymzoo.encoding.masks import declared_mask
from gymzoo.inspection import trials
from gymzoo.inspection.conventions import standardised
from gymzoo.inspection.layers import Env, VectorEnv, wrappers_of
from gymzoo.inspection.vectors import SubEnv, Unbatched

RECORDING_WRAPPERS = (
    vector_wrappers.RecordEpisodeStatistics,
    vector_wrappers.RecordVideo,
    vector_wrappers.HumanRendering,
)


class FirstSubEnv(SubEnv):
    """Sub-environment 0. Each of the others takes the same action, or one that its mask allows."""

    def __init__(self, vector: Unbatched) -> None:
        super().__init__(vector, 0)
        self.spec = vector.env.spec
        self._rng = np.random.default_rng(0)

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        self.vector.reset(seed)
        return super().reset()

    def step(self, action: Any) -> Any:
        others = range(1, len(self.vector.actions))
        self.vector.actions = [action, *(self._select_action(index, action) for index in others)]
        self.vector.step()
        return super().step(action)

    @functools.cached_property
    def _encoder(self) -> Encoder:
        return action_encoder(self.action_space)

    def _select_action(self, index: int, default_action: Any) -> Any:
        observation, info = self.vector.latest[index]
        if self.vector.resetting[index] or declared_mask(observation, info) is None:
            return default_action
        allowed_indices = np.flatnonzero(self._encoder.available(observation, info))
        return self._encoder.decode(int(self._rng.choice(allowed_indices)))


@contextlib.contextmanager
def open_first_sub_env(env: VectorEnv) -> Iterator[Env]:
    """Yield sub-environment 0 as the wrappers of `env` present it.

    On exit, all wrappers and generators have their earlier state, as after `trials.trial`.
    """
    if isinstance(env, SyncVectorEnv) and not hasattr(env, "action_masks"):
        yield env.envs[0]
        return
    with _open_vector_trial(env) as unrecorded_env:
        vector = Unbatched(unrecorded_env)
        with vector.sub_envs.redirect_calls(_open_sub_env_trial):
            yield FirstSubEnv(vector)


@contextlib.contextmanager
def _open_vector_trial(env: VectorEnv) -> Iterator[VectorEnv]:
    """Yield shallow copies of the wrappers of `env`, without RECORDING_WRAPPERS."""
    base = env.unwrapped
    generator_state = base._np_random, base._np_random_seed
    clones = [copy.copy(each) for each in wrappers_of(env) if type(each) not in RECORDING_WRAPPERS]
    for clone in clones:
        clone.env = None  # which keeps the base and its worker processes out of the snapshot
    snapshot = trials.Snapshot(clones)
    outermost = base
    for clone in reversed(clones):
        clone.env = outermost
        outermost = clone
    try:
        yield outermost
    finally:
        snapshot.restore()
        base._np_random, base._np_random_seed = generator_state


@contextlib.contextmanager
def _open_sub_env_trial(env: Env) -> Iterator[Env]:
    with trials.trial(env) as unrecorded_env:
        yield standardised(unrecorded_env)
