"""Room for a model that is rebuilt before every use, and so is never saved."""

from typing import Annotated

import numpy as np

from gymzoo.jit.fields import GROWS, Bools2D, Floats, Floats2D, Ints, SmallInts
from gymzoo.jit.functions import interpreted
from gymzoo.jit.parts import Part


class Draft(Part, trusted=True):
    """A list of outcomes for each state and action, written row by row.

    It has the fields of `FiniteMDP` that the Bellman backups read, so they work on it too.
    """

    n_states: int
    n_actions: int
    offsets: Annotated[Ints, GROWS]
    continuations: Annotated[SmallInts, GROWS]
    probabilities: Annotated[Floats, GROWS]
    expected_rewards: Annotated[Floats2D, GROWS]
    mask: Annotated[Bools2D, GROWS]

    def __init__(self, states: int, actions: int) -> None:
        self.n_states, self.n_actions = states, actions
        self.offsets = np.zeros(states * actions + 1, np.int64)
        self.continuations, self.probabilities = np.zeros(0, np.int32), np.zeros(0)
        self.expected_rewards = np.zeros((states, actions))
        self.mask = np.ones((states, actions), np.bool_)

    def row(self, s: int, a: int) -> tuple[int, int]:
        pair = s * self.n_actions + a
        return self.offsets[pair], self.offsets[pair + 1]

    def put(self, k: int, outcome: int, probability: float) -> int:
        """Write entry `k`, and return the next one's index."""
        self.continuations[k], self.probabilities[k] = outcome, probability
        return k + 1

    @interpreted
    def reserve(self, entries: int) -> None:
        self.grow("continuations", entries)
        self.grow("probabilities", entries)
