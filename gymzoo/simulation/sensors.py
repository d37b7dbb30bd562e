"""Wrappers that change only what is observed, by a rule that the compiled loop can run too."""

from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.inputs import checks
from gymzoo.inspection.layers import Env
from gymzoo.jit.fields import Floats
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part
from gymzoo.numerics.vectors import copy_into
from gymzoo.simulation.dynamics import Dynamics, VectorDynamics

FIRST = -1
"""The action before an episode's first observation."""


class Sensor(Part, trusted=True):
    """Turns the coordinates `given` into the coordinates `seen`. `rng` is the environment's."""

    rng: np.random.Generator
    given: Floats
    seen: Floats
    single: bool
    """Whether the observations are float32, which the compiled loop must round to as well."""

    def __init__(self, given: int, seen: int) -> None:
        self.rng, self.given, self.seen = np.random.default_rng(0), np.zeros(given), np.zeros(seen)

    def sense(self, action: int, reward: float, terminated: bool) -> None:
        raise NotImplementedError

    @compiled
    def read(self, action: int, reward: float, terminated: bool) -> None:
        self.sense(action, reward, terminated)
        for i in range(len(self.seen) * self.single):
            self.seen[i] = np.float32(self.seen[i])


class Sensed(VectorDynamics, trusted=True):
    inner: Dynamics
    sensor: Sensor

    def __init__(self, inner: Dynamics, sensor: Sensor) -> None:
        super().__init__(0)
        self.share("action", inner.action)
        self.inner, self.sensor = inner, sensor

    def reset(self) -> None:
        self.inner.reset()
        self.inner.write_observation(self.sensor.given)
        self.sensor.read(FIRST, 0.0, False)

    def step(self, action: int) -> tuple[float, bool, bool]:
        reward, terminated, truncated = self.inner.step(action)
        self.inner.write_observation(self.sensor.given)
        self.sensor.read(action, reward, terminated)
        return reward, terminated, truncated

    def write_observation(self, out: Floats) -> None:
        copy_into(out, self.sensor.seen)

    @property
    def has_masks(self) -> bool:
        return self.inner.has_masks

    def mask(self) -> Any:
        return self.inner.mask()

    def regret(self) -> float:
        return self.inner.regret()


class SensorWrapper(gym.Wrapper[Any, Any, Any, Any]):
    """A subclass declared with `trusted=True` does nothing but apply its sensor."""

    sensor: Sensor
    _trusted: ClassVar[bool] = False

    def __init_subclass__(cls, trusted: bool = False, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._trusted = trusted

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.given = Coordinates(env.observation_space)

    def install(self, sensor: Sensor, space: gym.Space[Any]) -> None:
        self.sensor, self.observation_space, self.seen = sensor, space, Coordinates(space)
        sensor.single = space.dtype == np.float32

    def note_action(self, action: Any) -> int:
        """The action's number, for a sensor that uses it."""
        return 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._sensed(observation, FIRST, 0.0, False), info

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        paid = checks.finite_reward(reward)
        seen = self._sensed(observation, self.note_action(action), paid, bool(terminated))
        return seen, reward, terminated, truncated, info

    def _sensed(self, observation: Any, action: int, reward: float, terminated: bool) -> Any:
        self.sensor.given[:] = self.given.encode(observation)
        if self.sensor.rng is not self.np_random:
            self.sensor.rng = self.np_random
        self.sensor.read(action, reward, terminated)
        return self.seen.decode(self.sensor.seen)
