"""Value iteration on a drawn or expected model, from where the last plan left off."""

import math
from typing import Any

import numpy as np

from gymzoo.agents.bayes.posterior import Posterior
from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Bools2D, Floats, Floats2D, SmallInts
from gymzoo.jit.functions import compiled, not_inlined
from gymzoo.jit.parts import Part
from gymzoo.planning.bellman import action_value, optimality_sweep

LARGEST_GAMMA = 0.9999
"""A model that was never seen may pay for ever, so its values need a discount."""
ROUNDING = 1e-13


class Plan(Part, trusted=True):
    q: Floats2D = saved(finite=True)
    v: Floats = saved(finite=True)
    """Each state's value, then termination's, then the mean over all successors."""
    backed_up: Floats
    order: SmallInts
    gamma: float = saved()
    made_at: int = saved()
    """The agent's step count when it was made, or -1."""

    def __init__(self, states: int, actions: int) -> None:
        self.q, self.order = np.zeros((states, actions)), np.arange(states, dtype=np.int32)
        self.v, self.backed_up = np.zeros(states + 2), np.zeros(states + 2)
        self.made_at = -1

    @not_inlined
    @compiled
    def solve(self, posterior: Posterior, mask: Bools2D, gamma: float, tolerance: float) -> None:
        """Plan for the model that the posterior last wrote.

        The plan is optimal if mean rewards may be moved by `tolerance` times the largest of them.
        """
        model: Any = posterior.transitions.draft
        v, states = self.v, posterior.n_states
        reward = value = 0.0
        for s in range(states):
            value = max(value, abs(v[s]))
            for a in range(model.n_actions):
                model.mask[s, a] = mask[s, a]
                reward = max(reward, abs(model.expected_rewards[s, a]))
        limit = max(tolerance * reward, ROUNDING * max(value, reward / (1.0 - gamma)))

        # Without termination, a change that all states share can be summed to infinity at once.
        in_place = posterior.can_terminate()
        out = v if in_place else self.backed_up
        change, shared = math.inf, 0.0
        while change > limit:
            self.average(posterior)
            change = optimality_sweep(model, self.order, v, gamma, out)
            if not in_place:
                low, high = math.inf, -math.inf
                for s in range(states):
                    low, high = min(low, out[s] - v[s]), max(high, out[s] - v[s])
                    v[s] = out[s]
                change, shared = (high - low) / 2, (high + low) / 2
        for s in range(states):
            v[s] += shared * gamma / (1.0 - gamma)

        self.average(posterior)
        for s in range(states):
            for a in range(model.n_actions):
                self.q[s, a] = action_value(model, v, gamma, s, a)
        self.gamma = gamma

    def average(self, posterior: Posterior) -> None:
        total = 0.0
        for s in range(posterior.n_states):
            total += self.v[s]
        self.v[posterior.transitions.anywhere] = total / posterior.transitions.width
