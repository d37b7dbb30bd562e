"""Finite environments, written as users write them."""

import dataclasses

import gymnasium as gym
import numpy as np
from gymnasium import spaces


class Inventory(gym.Env):
    """A Dict observation, a mask, Poisson demand, counts that only grow, and no end."""

    def __init__(self, size=6):
        self.size, self.orders, self.days, self.profit = size, [], 0, 0.0
        self.observation_space = spaces.Dict(
            stock=spaces.Discrete(size + 1), sale=spaces.MultiBinary(1)
        )
        self.action_space = spaces.Discrete(4)

    def action_masks(self):
        return [self.stock + order <= self.size for order in range(4)]

    def seen(self):
        return {"stock": self.stock, "sale": np.array([self.sale], np.int8)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.stock, self.sale = 0, False
        return self.seen(), {}

    def step(self, order):
        assert self.stock + order <= self.size
        sold = min(self.stock + order, self.np_random.poisson(3 if self.sale else 1))
        self.stock += order - sold
        self.sale = self.np_random.random() < 0.25
        reward = 3.0 * sold - order - 0.1 * self.stock
        self.orders.append(order)
        self.days += 1
        self.profit += reward
        return self.seen(), reward, False, False, {"days": self.days}


@dataclasses.dataclass
class Walker:
    place: list
    coins: set


class Coins(gym.Env):
    """State that is changed in place, and a step counter that the observation hides."""

    observation_space = spaces.Box(0, 4, (2,), np.float32)
    action_space = spaces.Discrete(2, start=-1)

    def __init__(self):
        self.walker = Walker([0], set())

    def seen(self):
        return np.array([self.walker.place[0], len(self.walker.coins)], np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.walker.place[0], self.t = 2, 0
        self.walker.coins.update({0, 4})
        self.place = self.walker.place
        return self.seen(), {}

    def step(self, action):
        if np.random.rand() > 0.2:  # noqa: NPY002
            self.place[0] = min(4, max(0, self.place[0] + 2 * int(action) + 1))
        reward = self.place[0] in self.walker.coins
        self.walker.coins.discard(self.place[0])
        self.t += 1
        return self.seen(), float(reward), not self.walker.coins, self.t >= 8, {}


class Program(gym.Env):
    """`rule(env, action)` gives the next observation and the reward."""

    observation_space, action_space = spaces.Discrete(100), spaces.Discrete(2)

    def __init__(self, rule, ends=True, **attributes):
        self.rule, self.ends = rule, ends
        vars(self).update(attributes)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = 0
        return 0, {}

    def step(self, action):
        observation, reward = self.rule(self, action)
        return observation, float(reward), self.ends, False, {}


gym.register("Inventory-v0", Inventory, max_episode_steps=20)
gym.register("Coins-v0", Coins)
