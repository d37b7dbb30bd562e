"""Agents as a user would write them, and two compiled ones that stretch the contract."""

import collections
from typing import Annotated

import numpy as np

import gymzoo
from gymzoo.agents.parts.action_values import ActionValueAgent
from gymzoo.agents.random_agent import RandomAgent
from gymzoo.jit.fields import GROWS, Floats2D
from gymzoo.jit.functions import interpreted


class PlainQ(gymzoo.Agent):
    def __init__(self, observation_space, action_space, step=0.5, seed=None):
        super().__init__(observation_space, action_space, seed)
        self.step = step
        self.q = collections.defaultdict(lambda: np.zeros(action_space.n))

    def values(self, observation, info):
        values = self.q[observation] if observation in self.q else np.zeros(self.action_space.n)
        return np.where((info or {}).get("action_mask", True), values, -np.inf)

    def probabilities(self, observation, info=None):
        values = self.values(observation, info)
        return (values == values.max()) / (values == values.max()).sum()

    def act(self, observation, info=None, explore=True):
        if explore and self.rng.random() < 0.2:
            return self.rng.choice(np.flatnonzero(self.values(observation, info) > -np.inf))
        return self.rng.choice(np.flatnonzero(self.probabilities(observation, info)))

    def stops(self):
        return self.transition.terminated

    def update(self):
        s, a, reward, s_next, _, _, info = self.transition
        future = 0.0 if self.stops() else self.values(s_next, info).max()
        self.q[s][a] += self.step * (reward + 0.9 * future - self.q[s][a])


class AtEpisodeEnd(ActionValueAgent, compiled=True):
    """Adds each episode's total reward to every pair in it, once the episode is over."""

    bootstraps = False

    episode: Annotated[Floats2D, GROWS]
    length: int

    def __init__(self, observation_space, action_space, **settings):
        super().__init__(observation_space, action_space, **settings)
        self.episode = np.zeros((1, 3))

    @interpreted
    def make_room(self) -> None:
        self.grow("episode", self.length + 1)

    def learn(self):
        if self.length == len(self.episode):
            self.make_room()
        s, a, reward, _, _ = self.transition
        row = self.episode[self.length]
        row[0], row[1], row[2] = s, a, reward
        self.length += 1

    def conclude(self):
        total = 0.0
        for t in range(self.length):
            total += self.episode[t, 2]
        for t in range(self.length):
            self.q[int(self.episode[t, 0]), int(self.episode[t, 1])] += total

    def forget(self):
        self.length = 0


class Counting(RandomAgent, compiled=True):
    """Plays the first available action from 0, 1, 2, ... by the steps into the episode."""

    has_memory = True

    clock: int

    def remember(self):
        self.clock += 1

    def forget(self):
        self.clock = 0

    def choose(self, s, explore):
        a = self.clock % self.action_count
        while not self.available[a]:
            a = (a + 1) % self.action_count
        return a
