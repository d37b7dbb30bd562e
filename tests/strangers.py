"""Environments and wrappers as other people write them."""

import collections
import random
import time

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete

CONVENTIONS = ("info", "plural", "method", "wrapper", "pettingzoo", "rllib", "flattened")


class Shelves(gym.Env):
    """A random problem in which each step offers other actions, and the forbidden ones pay most.

    The mask is drawn apart from the observation, which often repeats.
    """

    def __init__(self, convention="info", instance=0, parts=None, nested=False):
        rng = np.random.default_rng(instance)
        self.convention, self.nested = convention, nested
        self.states, self.sizes = int(rng.integers(1, 4)), parts or [int(rng.integers(2, 6))]
        self.action_space = (
            MultiDiscrete(parts) if parts else Discrete(self.sizes[0], start=instance % 3)
        )
        self.observation_space = Discrete(self.states)
        if convention in ("pettingzoo", "rllib", "flattened"):
            kind = np.float32 if convention == "rllib" else np.int8
            flags = Box(0, 1, (sum(self.sizes),), kind)
            self.observation_space = Dict(observation=self.observation_space, action_mask=flags)
        if convention == "method":
            self.action_masks = lambda: np.concatenate(self.masks).astype(bool).tolist()

    def show(self):
        rng = self.np_random
        self.masks = [(rng.random(n) < 0.5) | (np.arange(n) == rng.integers(n)) for n in self.sizes]
        s, flat = int(rng.integers(self.states)), np.concatenate(self.masks).astype(np.int8)
        if isinstance(self.observation_space, Dict):
            flat = flat.astype(self.observation_space["action_mask"].dtype)
            return {"observation": s, "action_mask": flat}, {}
        given = tuple(mask.astype(np.int8) for mask in self.masks) if self.nested else flat
        key = {"info": "action_mask", "plural": "action_masks"}.get(self.convention)
        return s, {key: given} if key else {}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.show()

    def step(self, action):
        chosen = np.ravel(action - self.action_space.start)
        if not all(mask[a] for mask, a in zip(self.masks, chosen)):
            raise RuntimeError(f"{action} is not available")
        observation, info = self.show()
        return observation, float(chosen.sum()), self.np_random.random() < 0.1, False, info


class Masker(gym.Wrapper):
    def action_masks(self):
        return np.concatenate(self.unwrapped.masks)


def shelves(convention, **arguments):
    env = gym.wrappers.TimeLimit(Shelves(convention, **arguments), 7)
    if convention == "flattened":
        return gym.wrappers.FlattenObservation(env)
    return gym.wrappers.RecordEpisodeStatistics(Masker(env)) if convention == "wrapper" else env


class Walk(gym.Env):
    """Five cells in a row, with a prize on the right. It may return one array every time."""

    def __init__(self, in_place=False):
        self.observation_space, self.action_space = Box(0, 4, (1,), int), Discrete(2)
        self.in_place, self.place = in_place, np.zeros(1, int)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place[0] = 0
        return self.place if self.in_place else self.place.copy(), {}

    def step(self, action):
        self.place[0] = max(0, self.place[0] + 2 * action - 1)
        done = bool(self.place[0] == 4)
        return self.place if self.in_place else self.place.copy(), float(done), done, False, {}


class Thermostat(gym.Env):
    """Shows 10 to 30 degrees, whatever its space says. Heating pays below 20."""

    def __init__(self, low=0.0, high=1.0):
        self.observation_space, self.action_space = Box(low, high, (1,)), Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.degrees = self.np_random.uniform(10, 30, 1).astype(np.float32)
        return self.degrees, {}

    def step(self, action):
        return self.degrees, float(action == (self.degrees[0] < 20)), True, False, {}


class Course(gym.Env):
    """Pays more as its level rises, and draws from every generator but its own."""

    def __init__(self, random_map=False, slippery=False):
        self.observation_space, self.action_space = Box(0, 9, (2,)), Discrete(2)
        self.prizes = np.random.default_rng(None if random_map else 0).random(50)
        self.level, self.slippery, self.made_at = 0, slippery, time.time()
        self.noise = np.random.default_rng()
        self.reset()

    def reset(self, *, seed=None, options=None):
        self.place = random.randrange(5)
        return np.array([self.place, 1], np.float32), {}

    def step(self, action):
        self.place += 1
        self.level = min(self.level + 1, 100)
        reward = self.level * self.prizes[self.place] * action + self.noise.normal()
        reward += np.random.normal() - 1000 * bool(self.slippery)  # noqa: NPY002
        return np.array([self.place, 1], np.float32), reward, self.place == 9, False, {}


class Extremes:
    least, most = 0.0, 1e-3


class Stretch(gym.ObservationWrapper):
    """Scales by the extremes seen so far."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = Box(0, 1, env.observation_space.shape)
        self.extremes = Extremes()
        self.extremes.least, self.extremes.most = 0.0, 1e-3

    def observation(self, observation):
        e = self.extremes
        e.least, e.most = min(e.least, observation.min()), max(e.most, observation.max())
        return ((observation - e.least) / (e.most - e.least)).astype(np.float32)


class Curiosity(gym.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self.counts = collections.defaultdict(int)

    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        self.counts[int(action)] += 1
        return observation, reward + self.counts[int(action)] ** -0.5, *rest


gym.register("Course-v0", Course)
