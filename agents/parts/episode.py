"""The steps of the present episode that an agent has yet to learn from."""

import numpy as np

from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Bools, Bools2D, Floats, Ints
from gymzoo.jit.functions import interpreted
from gymzoo.jit.parts import Part
from gymzoo.numerics.returns import discounted_sum
from gymzoo.numerics.vectors import copy_into

LONGEST = 100_000
"""A Monte Carlo method treats this many steps without an end as a time limit."""
LARGEST_RATIO = 1e100
"""Keeps a product of importance ratios finite."""


class Episode(Part, trusted=True):
    states: Ints = saved(rows="room", used="length", below="states")
    actions: Ints = saved(rows="room", used="length", below="actions")
    rewards: Floats = saved(rows="room", used="length")
    ratios: Floats = saved(rows="room", used="length")
    """What each step contributes to an importance weight."""
    masks: Bools2D = saved(rows="room", used="length")
    length: int = saved(up_to="room")

    def __init__(self, mask_size: int = 0) -> None:
        self.states, self.actions = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self.rewards, self.ratios = np.zeros(0), np.zeros(0)
        self.masks = np.zeros((0, mask_size), np.bool_)

    def append(self, s: int, a: int, reward: float, ratio: float) -> None:
        if self.length == len(self.states):
            self.enlarge()
        self.put(self.length, s, a, reward, ratio)
        self.length += 1

    def add_mask(self, mask: Bools) -> None:
        """That of the latest step, if the episode keeps masks."""
        copy_into(self.masks[self.length - 1], mask[: self.masks.shape[1]])

    def drop_first(self) -> None:
        self.length -= 1
        for t in range(self.length):
            later = t + 1
            self.put(
                t, self.states[later], self.actions[later], self.rewards[later], self.ratios[later]
            )

    def put(self, t: int, s: int, a: int, reward: float, ratio: float) -> None:
        self.states[t], self.actions[t], self.rewards[t], self.ratios[t] = s, a, reward, ratio

    def total(self, final_value: float, gamma: float) -> float:
        """The return from the first step held."""
        return discounted_sum(self.rewards[: self.length], final_value, gamma)

    @interpreted
    def enlarge(self) -> None:
        self.grow_rows("room", self.length + 16)
