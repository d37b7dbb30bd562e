"""Wrappers that give back some of what partial observability hides."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space, Tuple
from gymnasium.utils import RecordConstructorArgs

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.encoders import DiscreteEncoder
from gymzoo.encoding.grid import action_encoder
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inspection.layers import Env
from gymzoo.jit.fields import Floats
from gymzoo.models.belief import BeliefFilter
from gymzoo.models.pomdp import FinitePOMDP
from gymzoo.numerics.vectors import copy_into
from gymzoo.simulation.sensors import FIRST, Sensor, SensorWrapper


class Appending(Sensor, trusted=True):
    actions: int
    """How many, or 0 if they are vectors."""
    vector: Floats

    def sense(self, action: int, reward: float, terminated: bool) -> None:
        start = len(self.given)
        copy_into(self.seen, self.given)
        for i in range(len(self.vector)):
            self.seen[start + i] = 0.0 if action == FIRST else self.vector[i]
        if self.actions:
            self.seen[start] = self.actions if action == FIRST else action
        self.seen[len(self.seen) - 1] = reward


class PreviousActionReward(SensorWrapper, RecordConstructorArgs, trusted=True):
    """Observations become (observation, previous action, [previous reward]).

    An episode starts with a reward of 0, and an action numbered one past the last, or zeros.
    """

    def __init__(self, env: Env) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        actions = env.action_space
        self._vectors = Coordinates(actions, role="action") if isinstance(actions, Box) else None
        width = 1 if self._vectors is None else self._vectors.size
        self.sensor: Appending = Appending(self.given.size, self.given.size + width + 1)
        self.sensor.vector = np.zeros(width)
        previous: Space[Any] = Box(-np.inf, np.inf, (width,), np.float64)
        if self._vectors is None:
            self._numbers = action_encoder(actions)
            self.sensor.actions, previous = self._numbers.size, Discrete(self._numbers.size + 1)
        reward = Box(-np.inf, np.inf, (1,), np.float64)
        self.install(self.sensor, Tuple((env.observation_space, previous, reward)))

    def note_action(self, action: Any) -> int:
        if self._vectors is None:
            return int(self._numbers.encode(action))
        self.sensor.vector = self._vectors.encode(action)
        return 0

    def _sensed(self, observation: Any, action: int, reward: float, terminated: bool) -> Any:
        _, *previous = super()._sensed(observation, action, reward, terminated)
        return observation, *previous  # which keeps any text in it


class Believing(Sensor, trusted=True):
    """`seen` is the filter's own belief, so a checkpoint of the one restores the other."""

    filter: BeliefFilter

    def __init__(self, model: FinitePOMDP) -> None:
        self.rng, self.given, self.filter = (
            np.random.default_rng(0),
            np.zeros(1),
            BeliefFilter(model),
        )
        self.seen = self.filter.belief

    def sense(self, action: int, reward: float, terminated: bool) -> None:
        if action == FIRST:
            self.filter.reset(int(self.given[0]))
        else:
            self.filter.advance(action, int(self.given[0]), terminated)


class BeliefObservation(SensorWrapper, RecordConstructorArgs, trusted=True):
    """Replaces the observation by the exact probability of each hidden state.

    Args:
        model: the environment's `FinitePOMDP`, where it does not have one of its own.
    """

    def __init__(self, env: Env, model: FinitePOMDP | None = None) -> None:
        RecordConstructorArgs.__init__(self, model=model)
        super().__init__(env)
        model = (
            FinitePOMDP.from_env(env)
            if model is None
            else checks.instance("model", model, FinitePOMDP)
        )
        spaces = Discrete(model.n_symbols), Discrete(model.n_actions)
        if (env.observation_space, env.action_space) != spaces:
            raise InputError(f"the model needs the observation and action spaces {spaces}")
        self._numbers = DiscreteEncoder("action", spaces[1])
        self.install(Believing(model), Box(0.0, 1.0, (model.n_states,), np.float64))

    def note_action(self, action: Any) -> int:
        return self._numbers.encode(action)
