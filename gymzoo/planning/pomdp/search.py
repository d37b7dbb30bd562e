"""Point-based value iteration: walk forward from the start, then back up the beliefs met."""

import numpy as np

from gymzoo.jit.fields import Floats, Floats2D, Ints, Ints2D
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part
from gymzoo.numerics.sampling import scaled_index
from gymzoo.planning.pomdp.branches import Branches
from gymzoo.planning.pomdp.lower import LowerBound
from gymzoo.planning.pomdp.upper import UpperBound

SHALLOWEST, DEEPEST, MOST_NUMBERS = 20, 2000, 2**22


class Search(Part, trusted=True):
    """Two kinds of walk choose the points.

    `probe` goes where the bounds differ most, as in HSVI (Smith & Simmons 2005), and closes the
    gap. `play` samples an episode, and raises the lower bound where the policy really goes.
    """

    branches: Branches
    lower: LowerBound
    upper: UpperBound
    rng: np.random.Generator
    depth: int
    sizes: Ints
    states: Ints2D
    weights: Floats2D
    """The belief at each of the `depth` steps of the walk."""

    def __init__(self, lower: LowerBound, upper: UpperBound) -> None:
        self.branches, self.lower, self.upper = lower.branches, lower, upper
        self.rng = np.random.default_rng(0)
        count = len(upper.q)
        shape = max(SHALLOWEST, min(DEEPEST, MOST_NUMBERS // count)), count
        self.sizes = np.zeros(shape[0], np.int64)
        self.states, self.weights = np.zeros(shape, np.int64), np.zeros(shape)

    @compiled
    def probe(self, slack: float, deepest: int) -> None:
        """Stop where the gap, discounted to the start, is within `slack`."""
        branches = self.branches
        while self.depth < min(deepest, len(self.sizes)):
            widest, excess = -1, 0.0
            for i in range(branches.count):
                states, weights = branches.branch(i)
                gap = self.upper.value(states, weights) - self.lower.best(states, weights)[1]
                if gap - slack * branches.probability(i) > excess:
                    widest, excess = i, gap - slack * branches.probability(i)
            if widest < 0:
                break
            states, weights = self.enter(widest)
            branches.split(states, weights, self.upper.back_up(states, weights))
            slack /= self.lower.gamma
        for step in range(self.depth - 1, -1, -1):
            states, weights = self.belief(step)
            self.upper.back_up(states, weights)

    @compiled
    def play(self, slack: float, deepest: int, daring: float) -> None:
        """Follow the lower bound's policy, but with probability `daring` the upper bound's."""
        branches, actions = self.branches, self.branches.model.n_actions
        while self.depth < min(deepest, len(self.sizes)) and branches.count:
            states, weights = self.enter(self.sampled_branch())
            vector, low = self.lower.best(states, weights)
            action, high = self.upper.informed(states, weights)
            if high - low <= slack:
                break
            if self.rng.random() < 0.05:
                action = scaled_index(self.rng.random(), actions)
            elif self.rng.random() >= daring:
                action = self.lower.actions[vector]
            branches.split(states, weights, action)
            slack /= self.lower.gamma

    @compiled
    def retreat(self) -> None:
        """Back up the lower bound along the walk, from its far end."""
        while self.depth:
            self.depth -= 1
            states, weights = self.belief(self.depth)
            self.lower.back_up(states, weights)

    def sampled_branch(self) -> int:
        chosen, total = 0, 0.0
        for i in range(self.branches.count):
            chance = self.branches.probability(i)
            total += chance
            if self.rng.random() * total < chance:
                chosen = i
        return chosen

    def enter(self, branch: int) -> tuple[Ints, Floats]:
        """Take a step into a branch, and return its belief."""
        states, weights = self.branches.branch(branch)
        total = self.branches.probability(branch)
        for i in range(len(states)):
            self.states[self.depth, i], self.weights[self.depth, i] = states[i], weights[i] / total
        self.sizes[self.depth] = len(states)
        self.depth += 1
        return self.belief(self.depth - 1)

    def belief(self, step: int) -> tuple[Ints, Floats]:
        return self.states[step][: self.sizes[step]], self.weights[step][: self.sizes[step]]

    @property
    def work(self) -> int:
        """Roughly the multiplications so far."""
        return self.branches.work + self.lower.work + self.upper.work
