"""How an encoded observation becomes the number `s` that an agent's rule calls its state."""

from typing import Any

import numpy as np

from gymzoo.jit.declarations import derived, saved
from gymzoo.jit.fields import Floats, Floats2D
from gymzoo.jit.parts import Part
from gymzoo.numerics.vectors import copy_into

SLOTS = 4
QUERY = SLOTS - 1
"""The slot for questions, which must not disturb the three that learning uses."""


class States(Part, trusted=True):
    """For a table, the observation is the state's number already."""

    def find(self, agent: Any, observation: Any) -> int:
        s: int = observation
        return s

    def find_for_query(self, agent: Any, observation: Any) -> int:
        s: int = observation
        return s


class Slots(States, trusted=True):
    """For features or a network, a state is a slot that holds a recent observation."""

    points: Floats2D = saved(observations=True)
    """The coordinates in each slot."""
    latest: int = saved(below="learning_slots")
    learning_slots: int = derived()

    def __init__(self, size: int) -> None:
        self.points, self.learning_slots = np.full((SLOTS, size), np.inf), QUERY

    def find(self, agent: Any, observation: Floats) -> int:
        s, same = self.latest, True
        for i in range(len(observation)):
            same &= observation[i] == self.points[s, i]
        if not same:
            s = (s + 1) % QUERY
            while agent.pending and (s == agent.transition[0] or s == agent.transition[3]):
                s = (s + 1) % QUERY
            self.latest = s
            copy_into(self.points[s], observation)
            agent.notice(s)
        return s

    def find_for_query(self, agent: Any, observation: Floats) -> int:
        copy_into(self.points[QUERY], observation)
        agent.notice(QUERY)
        return QUERY
