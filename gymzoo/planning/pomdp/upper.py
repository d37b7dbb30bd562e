"""An upper bound on the optimal value: the fast informed bound, cut down by a sawtooth."""

import math

import numpy as np

from gymzoo.jit.fields import Floats, Floats2D, Ints
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part
from gymzoo.planning.pomdp.branches import Branches

MOST_POINTS, MOST_NUMBERS = 100_000, 2**22


class UpperBound(Part, trusted=True):
    """Hauskrecht (2000). The optimal value is convex, so it lies below any chord between bounds.

    The chords run from the corners of the belief simplex to points whose bound has been lowered.
    """

    branches: Branches
    gamma: float
    q: Floats2D
    corners: Floats
    """The highest `q` of each state. Fixed once there are points."""
    count: int
    offsets: Ints
    states: Ints
    weights: Floats
    depths: Floats
    """How far each point's bound lies below the plane through the corners."""
    dense: Floats
    work: int

    def __init__(self, branches: Branches, gamma: float, q: np.ndarray) -> None:
        """`q[s, a]` bounds the action values of the fully observed problem."""
        self.branches, self.gamma = branches, gamma
        self.q, self.corners, self.dense = q.copy(), q.max(axis=1), np.zeros(len(q))
        self.offsets, self.depths = np.zeros(MOST_POINTS + 1, np.int64), np.zeros(MOST_POINTS)
        self.states, self.weights = np.zeros(MOST_NUMBERS, np.int64), np.zeros(MOST_NUMBERS)

    @compiled
    def inform(self) -> float:
        """Lower `q` by supposing each state known only one step late. Returns the largest fall."""
        branches, fall = self.branches, 0.0
        corner, weight = self.states[:1], self.weights[:1]
        for s in range(len(self.q)):
            corner[0], weight[0], highest = s, 1.0, -math.inf
            for a in range(self.q.shape[1]):
                q = branches.split(corner, weight, a)
                for i in range(branches.count):
                    states, weights = branches.branch(i)
                    q += self.gamma * self.informed(states, weights)[1]
                fall = max(fall, self.q[s, a] - q)
                self.q[s, a] = min(self.q[s, a], q)
                highest = max(highest, self.q[s, a])
            self.corners[s] = highest
        return fall

    def informed(self, states: Ints, weights: Floats) -> tuple[int, float]:
        """The action with the highest `q` at a belief, and that bound."""
        action, highest = 0, -math.inf
        self.work += 4 * (len(states) + 4) * self.q.shape[1]
        for a in range(self.q.shape[1]):
            value = 0.0
            for i in range(len(states)):
                value += weights[i] * self.q[states[i], a]
            if value > highest:
                action, highest = a, value
        return action, highest

    @compiled
    def value(self, states: Ints, weights: Floats) -> float:
        cut = self.plane(states, weights) - self.deepest_cut(states, weights, 0)
        return min(cut, self.informed(states, weights)[1])

    def plane(self, states: Ints, weights: Floats) -> float:
        total = 0.0
        for i in range(len(states)):
            total += weights[i] * self.corners[states[i]]
        return total

    def deepest_cut(self, states: Ints, weights: Floats, oldest: int) -> float:
        """The most that one point, from `oldest` on, takes off the plane at this belief."""
        dense, deepest, mass, work = self.dense, 0.0, 0.0, 0
        for i in range(len(states)):
            dense[states[i]] += weights[i]
            mass += weights[i]
        for point in range(self.count - 1, oldest - 1, -1):
            share, depth = mass, self.depths[point]  # how much of the point fits in the belief
            j, stop = self.offsets[point], self.offsets[point + 1]
            while j < stop and share * depth > deepest:
                share = min(share, dense[self.states[j]] / self.weights[j])
                j += 1
            work += 16 + 10 * (j - self.offsets[point])
            deepest = max(deepest, share * depth)
        for i in range(len(states)):
            dense[states[i]] = 0.0
        self.work += work
        return deepest

    def back_up(self, states: Ints, weights: Floats) -> int:
        """Lower the bound at a belief by one step of look-ahead, and return its best action."""
        branches = self.branches
        action, highest = 0, -math.inf
        for a in range(self.q.shape[1]):
            q = branches.split(states, weights, a)
            for i in range(branches.count):
                next_states, next_weights = branches.branch(i)
                q += self.gamma * self.value(next_states, next_weights)
            if q > highest:
                action, highest = a, q
        if highest < self.value(states, weights) - 1e-12 * abs(highest):
            self.add(states, weights, self.plane(states, weights) - highest)
        return action

    def add(self, states: Ints, weights: Floats, depth: float) -> None:
        first = self.offsets[self.count]
        if self.count < len(self.depths) and first + len(states) <= len(self.states):
            for i in range(len(states)):
                self.states[first + i], self.weights[first + i] = states[i], weights[i]
            self.depths[self.count], self.offsets[self.count + 1] = depth, first + len(states)
            self.count += 1

    @compiled
    def prune(self) -> None:
        """Drop each point that a later one undercuts."""
        for point in range(self.count):
            first, stop = self.offsets[point], self.offsets[point + 1]
            cut = self.deepest_cut(self.states[first:stop], self.weights[first:stop], point + 1)
            if cut >= self.depths[point]:
                self.depths[point] = 0.0
        count, first, self.count = self.count, 0, 0
        for point in range(count):
            stop = self.offsets[point + 1]
            if self.depths[point] > 0.0:
                self.add(self.states[first:stop], self.weights[first:stop], self.depths[point])
            first = stop
