"""Every belief that can follow an action, found at once."""

import numpy as np

from gymzoo.jit.fields import Floats, Ints
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part
from gymzoo.models.pomdp import FinitePOMDP


class Branches(Part, trusted=True):
    """The planners' beliefs are sparse: some states, and a weight for each.

    A branch is left unnormalised, so its weights sum to its probability. Every bound scales with
    its belief, so a bound on a branch is already weighted by that probability.
    """

    model: FinitePOMDP
    count: int
    seen: Ints
    """The observation of each of the `count` branches."""
    first: Ints
    stop: Ints
    """For each observation, its stretch of `states` and `weights`."""
    states: Ints
    weights: Floats
    reached: Ints
    predicted: Floats
    work: int

    def __init__(self, model: FinitePOMDP) -> None:
        self.model = model
        room = np.bincount(model.observations, minlength=model.n_symbols)
        self.first, self.stop = room.cumsum() - room, room.cumsum() - room
        self.states, self.weights = np.zeros(room.sum(), np.int64), np.zeros(room.sum())
        self.seen = np.zeros(model.n_symbols, np.int64)
        self.reached, self.predicted = np.zeros(model.n_states, np.int64), np.zeros(model.n_states)

    @compiled
    def split(self, states: Ints, weights: Floats, action: int) -> float:
        """Branch on the observation, and return the expected reward. What terminates is left out.

        The action `n_actions` does not move, and branches on an episode's first observation.
        """
        mdp, reward, size = self.model.mdp, 0.0, 0
        for i in range(len(states)):
            if action == mdp.n_actions:
                size = self.arrive(states[i], weights[i], size)
                continue
            reward += weights[i] * mdp.expected_rewards[states[i], action]
            first, stop = mdp.row(states[i], action)
            self.work += 8 * (stop - first)
            for k in range(first, stop):
                if not mdp.terminates(k):
                    size = self.arrive(mdp.successors[k], weights[i] * mdp.probabilities[k], size)
        for i in range(self.count):
            self.stop[self.seen[i]] = self.first[self.seen[i]]
        self.count = 0
        for i in range(size):
            self.share_out(self.reached[i], action)
        return reward

    def arrive(self, s: int, weight: float, size: int) -> int:
        if self.predicted[s] == 0.0 and weight > 0.0:
            self.reached[size] = s
            size += 1
        self.predicted[s] += weight
        return size

    def share_out(self, s: int, action: int) -> None:
        first, stop = self.model.row(action, s)
        self.work += 8 * (stop - first)
        for j in range(first, stop):
            o, weight = self.model.observations[j], self.predicted[s] * self.model.probabilities[j]
            if weight > 0.0:
                if self.stop[o] == self.first[o]:
                    self.seen[self.count] = o
                    self.count += 1
                self.states[self.stop[o]], self.weights[self.stop[o]] = s, weight
                self.stop[o] += 1
        self.predicted[s] = 0.0

    def branch(self, i: int) -> tuple[Ints, Floats]:
        first, stop = self.first[self.seen[i]], self.stop[self.seen[i]]
        return self.states[first:stop], self.weights[first:stop]

    def probability(self, i: int) -> float:
        total = 0.0
        for j in range(self.first[self.seen[i]], self.stop[self.seen[i]]):
            total += self.weights[j]
        return total

    def copies(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For Python, to outlast the next `split`."""
        return [(s.copy(), w.copy()) for s, w in map(self.branch, range(self.count))]

    def open(self) -> None:
        """Branch on how an episode can start."""
        states = np.flatnonzero(self.model.start)
        self.split(states, self.model.start[states], self.model.n_actions)

    def openings(self) -> list[tuple[np.ndarray, np.ndarray]]:
        self.open()
        return self.copies()
