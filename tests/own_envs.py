"""Six environments, written as their users would write them, with no thought for the compiler."""

import math
from typing import ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces

import gymzoo


@gymzoo.compiled_env
class Inventory(gym.Env):
    """Order stock that arrives a day later, and sell it on a Poisson demand."""

    def __init__(self, capacity=12, render_mode=None):
        self.capacity, self.render_mode = capacity, render_mode
        self.prices = {"sale": 5.0, "order": 2, "storage": 0.2}
        self.observation_space = spaces.Dict(
            {"stock": spaces.Discrete(capacity + 1), "coming": spaces.Discrete(5)}
        )
        self.action_space = spaces.Discrete(5)

    def _get_obs(self):
        return {"stock": self.stock, "coming": self.coming}

    def _get_info(self):
        return {"full": self.stock == self.capacity, "note": f"{self.stock} left"}

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.stock = options["stock"] if options else 0
        self.coming = 0
        observation = self._get_obs()
        info = self._get_info()
        return observation, info

    def step(self, action):
        assert self.action_space.contains(action), f"{action!r} is no order"
        self.stock = min(self.capacity, self.stock + self.coming)
        sold = min(self.stock, int(self.np_random.poisson(2)))
        self.stock -= sold
        self.coming = int(action)
        reward = self.prices["sale"] * sold - self.prices["order"] * action
        reward -= self.prices["storage"] * self.stock
        if self.render_mode == "human":
            self.render()
        return self._get_obs(), reward, False, False, self._get_info()


@gymzoo.compiled_env
class Queue(gym.Env):
    """Serve one of two queues, if it has a customer, or rest."""

    ARRIVALS: ClassVar = [0.3, 0.4]

    def __init__(self, room=6):
        self.room = room
        self.observation_space = spaces.MultiDiscrete([room + 1, room + 1])
        self.action_space = spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.waiting = np.zeros(2, dtype=int)
        return self.waiting.copy(), {"action_mask": self.mask()}

    def mask(self):
        return np.array([self.waiting[0] > 0, self.waiting[1] > 0, True], dtype=np.int8)

    def step(self, action):
        if action < 2 and self.np_random.random() < 0.8:
            self.waiting[action] -= 1
        for i, rate in enumerate(self.ARRIVALS):
            if self.np_random.random() < rate and self.waiting[i] < self.room:
                self.waiting[i] += 1
        cost = 2 * self.waiting[0] + self.waiting[1]
        return self.waiting.copy(), -float(cost), False, False, {"action_mask": self.mask()}


CARDS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]


@gymzoo.compiled_env
class CardGame(gym.Env):
    """Draw from one shuffled suit, and stop as near to 25 as you dare."""

    def __init__(self):
        self.observation_space = spaces.Tuple((spaces.Discrete(36), spaces.Discrete(11)))
        self.action_space = spaces.Discrete(2)
        self.hand = []

    @property
    def total(self):
        return sum(self.hand)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.deck = list(CARDS)
        self.np_random.shuffle(self.deck)
        self.hand = []
        return (0, 0), {}

    def step(self, action):
        if action == 0:
            return (self.total, len(self.hand)), self.total / 25, True, False, {}
        self.hand.append(self.deck.pop())
        if self.total > 25:
            return (self.total, len(self.hand)), -1, True, False, {"bust": True}
        return (self.total, len(self.hand)), 0, False, False, {}


TRACK = [
    "###.....F",
    "##......F",
    "#.......F",
    "#....####",
    "....#####",
    "....#####",
    "SSSS#####",
]


@gymzoo.compiled_env
class Racetrack(gym.Env):
    """Accelerate round a corner. A crash puts the car back on the line."""

    def __init__(self):
        self.walls = [[cell == "#" for cell in row] for row in TRACK]
        self.starts = [(6, column) for column, cell in enumerate(TRACK[6]) if cell == "S"]
        self.observation_space = spaces.MultiDiscrete([7, 9, 3, 3])
        self.action_space = spaces.MultiDiscrete([3, 3])

    def restart(self):
        self.position = self.starts[self.np_random.integers(len(self.starts))]
        self.velocity = (0, 0)

    def observe(self):
        return np.array([*self.position, *self.velocity])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.restart()
        return self.observe(), {}

    def step(self, action):
        up, right = self.velocity
        if self.np_random.uniform() > 0.1:
            up, right = np.clip(up + action[0] - 1, 0, 2), np.clip(right + action[1] - 1, 0, 2)
        row, column = self.position[0] - up, min(self.position[1] + right, 8)
        self.position, self.velocity = (row, column), (up, right)
        if row < 0 or self.walls[row][column]:
            self.restart()
        return self.observe(), -1.0, self.position[1] == 8, False, {}


MOVES = {0: (-1, 0), 1: (0, 1), 2: (1, 0), 3: (0, -1)}


@gymzoo.compiled_env
class Snake(gym.Env):
    """Eat, grow and avoid your own body."""

    def __init__(self, size=8):
        self.size = size
        self.observation_space = spaces.Box(-size, size, (6,), np.int64)
        self.action_space = spaces.Discrete(4)

    def place_food(self):
        self.food = self.body[0]
        while self.food in self.body:
            self.food = (self.np_random.integers(self.size), self.np_random.integers(self.size))

    def deadly(self, cell):
        return not (0 <= cell[0] < self.size and 0 <= cell[1] < self.size) or cell in self.body

    def look(self):
        row, column = self.body[0]
        danger = [int(self.deadly((row + dr, column + dc))) for dr, dc in MOVES.values()]
        return np.array([self.food[0] - row, self.food[1] - column] + danger)  # noqa: RUF005

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.body = [(self.size // 2, self.size // 2)]
        self.place_food()
        return self.look(), {}

    def step(self, action):
        dr, dc = MOVES[action]
        head = (self.body[0][0] + dr, self.body[0][1] + dc)
        if self.deadly(head):
            return self.look(), -1.0, True, False, {}
        self.body.insert(0, head)
        ate = head == self.food
        if ate:
            self.place_food()
        else:
            self.body.pop()
        return self.look(), float(ate), len(self.body) == self.size**2 - 1, False, {}


@gymzoo.compiled_env
class Tank(gym.Env):
    """Hold the level of a leaking tank at a target, with a valve."""

    def __init__(self, leak=0.1):
        self.leak = leak
        self.observation_space = spaces.Box(0, 2, (2,), np.float32)
        self.action_space = spaces.Box(0, 1, (1,), np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.level = 0
        self.target = self.np_random.choice([0.5, 1.0, 1.5])
        return np.array([self.level, self.target], dtype=np.float32), {}

    def step(self, action):
        inflow = 0.2 * action[0] + self.np_random.normal(0, 0.005)
        self.level = float(np.clip(self.level + inflow - self.leak * math.sqrt(self.level), 0, 2))
        observation = np.array([self.level, self.target], dtype=np.float32)
        return observation, -abs(self.level - self.target), False, False, {}


ENVS = (Inventory, Queue, CardGame, Racetrack, Snake, Tank)


def make(cls, **arguments):
    return gym.wrappers.TimeLimit(cls(**arguments), 100)
