"""Each state's best action, remembered from one sweep to the next."""

import numpy as np

from gymzoo.jit.fields import Floats, Floats2D, Ints, SmallInts
from gymzoo.jit.parts import Part
from gymzoo.models.mdp import FiniteMDP
from gymzoo.planning.bellman import action_value, best_action


class Leaders(Part, trusted=True):
    """While an action keeps some of its lead, the others need not be looked at.

    Its outcomes are then copied here, side by side, which is three times quicker to read than
    the whole model. To `action_value`, this looks like a model with one action.
    """

    mdp: FiniteMDP
    policy: Ints
    leads: Floats
    copied: SmallInts
    """The action whose outcomes each state's slot holds, or -1."""
    slots: Ints
    stops: Ints
    probabilities: Floats
    continuations: SmallInts
    expected_rewards: Floats2D

    def __init__(self, mdp: FiniteMDP) -> None:
        self.mdp, states = mdp, mdp.n_states
        self.policy, self.leads = np.zeros(states, np.int64), np.zeros(states)
        self.copied = np.full(states, -1, np.int32)
        widths = row_maxima(np.diff(mdp.offsets).reshape(mdp.mask.shape))
        self.slots, self.stops = np.append(0, widths.cumsum()), np.empty(states, np.int64)
        self.probabilities = np.empty(self.slots[-1])
        self.continuations = np.empty(self.slots[-1], np.int32)
        self.expected_rewards = np.empty((states, 1))

    def best_value(self, v: Floats, gamma: float, s: int, drift: float) -> float:
        """`drift` is the most that any action has gained on another since the last sweep."""
        if self.leads[s] <= drift:
            value, self.policy[s], self.leads[s] = best_action(self.mdp, v, gamma, s)
            if self.copied[s] != self.policy[s]:
                self.copy(s, self.policy[s])
            return value
        self.leads[s] -= drift
        return action_value(self, v, gamma, s, 0)

    def copy(self, s: int, a: int) -> None:
        first, stop = self.mdp.row(s, a)
        chances, successors = self.mdp.probabilities[first:stop], self.mdp.continuations[first:stop]
        own_chances = self.probabilities[self.slots[s] :]
        own_successors = self.continuations[self.slots[s] :]
        for k in range(stop - first):
            own_chances[k], own_successors[k] = chances[k], successors[k]
        self.stops[s], self.copied[s] = self.slots[s] + stop - first, a
        self.expected_rewards[s, 0] = self.mdp.expected_rewards[s, a]

    def row(self, s: int, a: int) -> tuple[int, int]:
        return self.slots[s], self.stops[s]


def row_maxima(table: np.ndarray) -> np.ndarray:
    """NumPy is several times quicker at this down columns than along short rows."""
    return np.asarray(np.ascontiguousarray(table.T).max(axis=0))
