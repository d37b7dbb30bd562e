"""The agents' own encoders, as wrappers."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.utils import RecordConstructorArgs

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.encoders import DiscreteEncoder
from gymzoo.encoding.grid import action_grid
from gymzoo.encoding.masks import declared_mask
from gymzoo.encoding.numbering import FirstMet, numbering
from gymzoo.features import make_features
from gymzoo.inputs import checks
from gymzoo.inspection.calibration import with_bounds
from gymzoo.inspection.conventions import ActionMaskInfo
from gymzoo.inspection.layers import Env


class IndexObservation(gym.ObservationWrapper[Any, Any, Any], RecordConstructorArgs):
    """One number for each observation of any space. Real coordinates get `bins`.

    A space with more than `limit` cells is numbered in the order in which they are met. An agent
    that `train` has trained keeps that numbering, and lends it to any other such wrapper.
    """

    def __init__(
        self, env: Env, bins: Any = None, low: Any = None, high: Any = None, limit: int = 100_000
    ) -> None:
        RecordConstructorArgs.__init__(self, bins=bins, low=low, high=high, limit=limit)
        super().__init__(env)
        space, limit = env.observation_space, checks.count("limit", limit, 2)
        self.encoder = with_bounds(
            lambda **bounds: numbering(space, bins, limit=limit, **bounds), env, low=low, high=high
        )
        growing = isinstance(self.encoder, FirstMet)
        self.observation_space = Discrete(limit if growing else self.encoder.size)

    def observation(self, observation: Any) -> Any:
        return self.encoder.encode(observation)


class FeatureObservation(gym.ObservationWrapper[Any, Any, Any], RecordConstructorArgs):
    """The feature vector of each observation, with `features` as for the linear agents."""

    def __init__(
        self,
        env: Env,
        features: str | Callable[..., Any] | None = None,
        low: Any = None,
        high: Any = None,
    ) -> None:
        RecordConstructorArgs.__init__(self, features=features, low=low, high=high)
        super().__init__(env)
        space = env.observation_space
        self.features = with_bounds(
            lambda **bounds: make_features(features, Coordinates(space, **bounds)),
            env,
            low=low,
            high=high,
        )
        reach = np.inf if callable(features) else 1.0
        self.observation_space = Box(
            0.0 if self.features.binary else -reach, reach, (self.features.size,)
        )

    def observation(self, observation: Any) -> np.ndarray:
        return np.asarray(self.features(observation), np.float32)


class IndexAction(gym.ActionWrapper[Any, Any, Any], RecordConstructorArgs):
    """One number for each action. A Box gets `bins` values a side, including both its ends."""

    def __init__(self, env: Env, bins: Any = None) -> None:
        RecordConstructorArgs.__init__(self, bins=bins)
        super().__init__(env)
        self.encoder = action_grid(env.action_space, bins)
        self.action_space = numbered = Discrete(self.encoder.size)
        self._masked = ActionMaskInfo(env)
        self._numbers = DiscreteEncoder("action", numbered)

    def action(self, action: Any) -> Any:
        return self.encoder.decode(self._numbers.encode(action))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        observation, info = self._masked.reset(seed=seed, options=options)
        return observation, self._with_mask(info, last=False)

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self._masked.step(self.action(action))
        info = info if terminated else self._with_mask(info, truncated)
        return observation, reward, terminated, truncated, info

    def _with_mask(self, info: dict[str, Any], last: bool) -> dict[str, Any]:
        """Masks of the action's parts become one over the numbered actions."""
        if declared_mask(None, info) is None:
            return info
        mask = self.encoder.available(None, info, last)
        flags = mask.astype(np.int8) if len(mask) else np.zeros(self.encoder.size, np.int8)
        return info | {"action_mask": flags}
