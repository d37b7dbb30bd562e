"""Lets the loop drive any Gymnasium environment, and any plain Python agent."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete

from gymzoo.contract.agent import Agent
from gymzoo.contract.compiled_agent import CompiledAgent
from gymzoo.contract.history import copied
from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.decoders import ActionDecoder
from gymzoo.encoding.encoders import DiscreteEncoder, Encoder, whole_number
from gymzoo.encoding.grid import Grid, GridEncoder
from gymzoo.encoding.masks import declared_mask
from gymzoo.encoding.numbering import FirstMet
from gymzoo.inputs import checks
from gymzoo.inspection.conventions import (
    OLD_HABITS,
    OWN_REWARD,
    checked_reset,
    refuse_old_interface,
    standardised,
)
from gymzoo.inspection.layers import Env
from gymzoo.loop.encoded_env import EncodedEnv, FirstMetEnv, GridEnv, VectorEnv
from gymzoo.loop.transition import Info
from gymzoo.simulation.dynamics import Dynamics, VectorDynamics

Step = tuple[float, bool, bool]
MASKS_KEPT = 256


class PlainEnv:
    """Passes the environment's own observations, and its whole `info` in place of a mask."""

    latest: tuple[Any, Info]

    def __init__(self, env: Env) -> None:
        self.env, self.space = standardised(env), env.observation_space

    def show(self, observation: Any, info: Info) -> None:
        """The agent may keep what it is given, so it gets copies of what could change."""
        if type(observation) is not int:
            observation = _as_member(self.space, copied(observation))
        if (mask := declared_mask(observation, info)) is not None:
            info = info | {"action_mask": copied(mask)}
        self.latest = observation, info

    def reset(self) -> None:
        self.show(*checked_reset(self.env))

    def step(self, action: Any) -> Step:
        try:
            observation, reward, terminated, truncated, info = self.env.step(action)
        except OLD_HABITS:
            refuse_old_interface(self.env, action)
            raise
        self.show(observation, info)
        return checks.finite_reward(reward), bool(terminated), bool(truncated)

    def own_reward(self, reward: float) -> float:
        return float(self.latest[1].get(OWN_REWARD, reward))

    def observation(self) -> Any:
        return self.latest[0]

    def mask(self, terminated: bool) -> Info:
        return self.latest[1]

    def regret(self) -> float:
        return _regret_of(self.env)


class PlainAgent:
    """Calls the contract's own methods."""

    def __init__(self, agent: Agent) -> None:
        self.reset, self.update = agent.reset, agent.update
        self.act: Callable[[Any, Info, bool], Any] = _as_written(agent.act)
        self.observe = _as_written(agent.observe)


class Source(PlainEnv):
    """Steps an environment for a compiled agent, and numbers what comes back."""

    def __init__(self, env: Env, agent: CompiledAgent) -> None:
        super().__init__(env)
        self.normalised = getattr(self.env, "reports_own_reward", False)
        self.encode: Any = agent.observations.encode
        self.actions, self.decode = agent.actions, agent.actions.decode
        self.state, self.available = 0, np.ones(agent.action_count, np.bool_)
        self._flags, self._masked = self.available.view(np.uint8).data, False
        self._vetted: dict[bytes, bytes] = {}

    def show(self, observation: Any, info: Info) -> None:
        self.latest = observation, info
        self.state = self.encode(observation)
        self._copy_mask(observation, info)

    def reset(self) -> int:  # type: ignore[override]
        self.show(*checked_reset(self.env))
        return self.state

    def step(self, action: int) -> tuple[int, float, bool, bool]:  # type: ignore[override]
        try:
            observation, reward, terminated, truncated, info = self.env.step(self.decode(action))
        except OLD_HABITS:
            refuse_old_interface(self.env, self.decode(action))
            raise
        self.latest = observation, info
        if ("action_mask" in info or self._masked or "action_masks" in info) and not terminated:
            self._copy_mask(observation, info, truncated)
        self.state = state = self.encode(observation)
        return state, checks.finite_reward(reward), terminated, truncated

    def _copy_mask(self, observation: Any, info: Info, last: bool = False) -> None:
        given = declared_mask(observation, info)
        # Few masks recur, and checking one costs a tenth of a step of Taxi.
        key = given.tobytes() if type(given) is np.ndarray else b""
        flags = self._vetted.get(key)
        if flags is None:
            flags = self.actions.available(observation, info, last).tobytes()
            if key and flags and len(self._vetted) < MASKS_KEPT:
                self._vetted[key] = flags
        if flags:
            self._flags[:], self._masked = flags, True
        elif self._masked:
            self.available[:], self._masked = True, False


class VectorSource(Source):
    """The same for an agent that takes coordinates. `state` says which of two buffers is newer."""

    def __init__(self, env: Env, agent: CompiledAgent) -> None:
        super().__init__(env, agent)
        self.coordinates, self.buffers = agent.coordinates, np.zeros((2, agent.coordinates.size))
        self._shape = self.space.shape if isinstance(self.space, Box) else None
        self._views = [row.reshape(self._shape or -1) for row in self.buffers]
        self.encode = self._write

    def _write(self, observation: Any) -> int:
        turn = 1 - self.state
        if type(observation) is np.ndarray and observation.shape == self._shape:
            self._views[turn][...] = observation
        else:
            self.coordinates.write(observation, self.buffers[turn])
        return turn


def direct_env(dynamics: Dynamics, agent: CompiledAgent) -> EncodedEnv | None:
    """The dynamics in the agent's own terms, or None if only Python can put them so."""
    decoder = agent.actions.decoder() if len(dynamics.action) else ActionDecoder()
    numbered = len(dynamics.action) or isinstance(agent.actions, DiscreteEncoder | GridEncoder)
    env = _observing(dynamics, agent) if decoder is not None and numbered else None
    if env is not None and decoder is not None:
        env.decoder = decoder
    return env


def _observing(dynamics: Dynamics, agent: CompiledAgent) -> EncodedEnv | None:
    encoder, actions = agent.observations, agent.action_count
    if not (
        _encodes(agent.actions, agent.action_space) and _encodes(encoder, agent.observation_space)
    ):
        return None  # a space was edited in place after the agent was made
    if agent.takes_vectors:
        return VectorEnv(dynamics, actions, agent.coordinates)
    if isinstance(encoder, GridEncoder):
        return GridEnv(dynamics, actions, encoder.grid)
    if isinstance(encoder, FirstMet) and not encoder.rounds:
        return FirstMetEnv(dynamics, actions, encoder)
    if type(encoder) is Encoder:  # it looks at nothing
        ones = np.ones(Coordinates(agent.observation_space).size)
        return GridEnv(dynamics, actions, Grid(0 * ones, ones, ones))
    if not isinstance(encoder, DiscreteEncoder):
        return None
    if isinstance(dynamics, VectorDynamics):
        return GridEnv(dynamics, actions, Grid.over(Coordinates(encoder.space)))
    shows_state = type(dynamics).observation is Dynamics.observation
    by_state = dynamics.has_masks and shows_state and len(agent.visits)
    return EncodedEnv(dynamics, actions, len(dynamics.masks) if by_state else 0)


def _encodes(encoder: Encoder, space: Any) -> bool:
    if isinstance(encoder, DiscreteEncoder):
        return bool((encoder.start, encoder.size) == (space.start, space.n))
    c = encoder.coordinates
    return c is None or not isinstance(space, Discrete) or bool(c.levels[0] == space.n)


def _as_written(method: Any) -> Any:
    """Without the guard that a hand-written loop needs against observations changed in place."""
    plain = getattr(method, "as_written", None)
    return (
        method
        if plain is None or plain is not method.__wrapped__
        else plain.__get__(method.__self__)
    )


def _as_member(space: gym.Space[Any], observation: Any) -> Any:
    """Environments also give 1.0 or array([1]) for a Discrete, and a bare number for a Box."""
    if isinstance(space, Discrete) and not isinstance(observation, int | np.integer):
        number = whole_number(observation)
        return observation if number is None else number
    if (
        isinstance(space, Box)
        and np.shape(observation) != space.shape
        and np.size(observation) == 1 == np.prod(space.shape)
    ):
        return np.reshape(observation, space.shape)
    return observation


def _regret_of(env: Any) -> float:
    return float(env.unwrapped.dynamics.regret())
