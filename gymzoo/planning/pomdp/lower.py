"""A lower bound on the optimal value: the best of a set of alpha vectors."""

import math

import numpy as np

from gymzoo.jit.fields import Floats, Floats2D, Ints, Ints2D
from gymzoo.jit.functions import compiled, vectorised
from gymzoo.jit.parts import Part
from gymzoo.planning.pomdp.branches import Branches

MOST_VECTORS, MOST_NUMBERS = 20_008, 2**24


@vectorised
def score_all(vectors: Floats2D, states: Ints, weights: Floats, scores: Floats) -> None:
    """The value at one belief of each of the first `len(scores)` columns of `vectors`."""
    scores[:] = 0.0
    for i in range(len(states)):
        row, weight = vectors[states[i]], weights[i]
        for j in range(len(scores)):
            scores[j] += weight * row[j]


class LowerBound(Part, trusted=True):
    """Each vector is, state by state, no more than what some one policy earns from there."""

    branches: Branches
    gamma: float
    count: int
    vectors: Floats2D
    """[s, vector], so that a sparse belief reads whole rows."""
    actions: Ints
    witnesses: Floats2D
    """[vector, s]: the belief for which it was made."""
    followers: Ints2D
    """[a, o]: the vector to follow next. Any will do for an observation that cannot occur."""
    scores: Floats
    work: int

    def __init__(self, branches: Branches, gamma: float, blind: np.ndarray) -> None:
        """`blind[a, s]` is the value of repeating the action a for ever."""
        actions, states = blind.shape
        room = actions + max(64, min(MOST_VECTORS, MOST_NUMBERS // states))
        self.branches, self.gamma, self.count = branches, gamma, actions
        self.vectors, self.witnesses = np.zeros((states, room)), np.zeros((room, states))
        self.vectors[:, :actions] = blind.T
        self.actions = np.arange(room)
        self.followers = np.zeros((actions, branches.model.n_symbols), np.int64)
        self.scores = np.zeros(room)

    @compiled
    def best(self, states: Ints, weights: Floats) -> tuple[int, float]:
        """The highest vector at a belief, and its value there."""
        scores = self.scores[: self.count]
        score_all(self.vectors, states, weights, scores)
        self.work += (len(states) + 4) * (self.count + 16)
        chosen, value = 0, -math.inf
        for j in range(len(scores)):
            if scores[j] >= value:
                chosen, value = j, scores[j]
        return chosen, value

    def back_up(self, states: Ints, weights: Floats) -> None:
        """Add the best vector for this belief that one step of look-ahead can make."""
        branches = self.branches
        action, highest = 0, -math.inf
        for a in range(len(self.followers)):
            q = branches.split(states, weights, a)
            for i in range(branches.count):
                next_states, next_weights = branches.branch(i)
                follower, value = self.best(next_states, next_weights)
                self.followers[a, branches.seen[i]] = follower
                q += self.gamma * value
            if q > highest:
                action, highest = a, q
        present = self.best(states, weights)[1]
        if highest > present + 1e-12 * abs(present) and self.count < len(self.actions):
            self.add(action)
            self.witnesses[self.count - 1, :] = 0.0
            for i in range(len(states)):
                self.witnesses[self.count - 1, states[i]] = weights[i]

    def add(self, a: int) -> None:
        """alpha(s) = r(s, a) + gamma * sum over s', o of P(s', o | s, a) follower[o](s')."""
        model, onward = self.branches.model, self.branches.predicted
        mdp = model.mdp
        for s in range(mdp.n_states):
            first, stop = model.row(a, s)
            self.work += 30 * (stop - first)
            for j in range(first, stop):
                follower = self.followers[a, model.observations[j]]
                onward[s] += model.probabilities[j] * self.vectors[s, follower]
        for s in range(mdp.n_states):
            first, stop = mdp.row(s, a)
            self.work += 30 + 4 * (stop - first)
            future = 0.0
            for k in range(first, stop):
                if not mdp.terminates(k):
                    future += mdp.probabilities[k] * onward[mdp.successors[k]]
            self.vectors[s, self.count] = mdp.expected_rewards[s, a] + self.gamma * future
        onward[:] = 0.0
        self.actions[self.count] = a
        self.count += 1

    def prune(self, beliefs: list[tuple[np.ndarray, np.ndarray]]) -> None:
        """Keep the blind vectors, and those that are best at one of `beliefs` or at a witness."""
        blind = len(self.followers)
        witnessed = (self.witnesses[j] for j in range(blind, self.count))
        points = beliefs + [(states := np.flatnonzero(b), b[states]) for b in witnessed]
        kept = sorted({*range(blind), *(self.best(*point)[0] for point in points)})
        self.count = len(kept)
        self.vectors[:, : self.count] = self.vectors[:, kept]
        self.witnesses[: self.count] = self.witnesses[kept]
        self.actions[: self.count] = self.actions[kept]
        self.followers[:] = 0
