"""Policies that the user supplies, for an agent to follow or to evaluate."""

from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.jit.fields import Bools, Floats, Floats2D
from gymzoo.jit.parts import Part
from gymzoo.numerics.sampling import weighted_index
from gymzoo.planning.policies import as_table


class GivenPolicy(Part, trusted=True):
    """From `policy[s]` or `policy[s, a]`. None is uniform over the available actions."""

    table: Floats2D
    """Empty if uniform."""
    probabilities: Floats

    def __init__(self, policy: Any, states: int, actions: int) -> None:
        everything = np.ones((0 if policy is None else states, actions), np.bool_)
        self.table = np.zeros((0, actions)) if policy is None else as_table(policy, everything)
        self.probabilities = np.zeros(actions)

    def at(self, s: int, mask: Bools) -> Floats:
        """Rescaled over the available actions, and uniform if it favours none of them."""
        probabilities, total = self.probabilities, 0.0
        for uniform in (s >= len(self.table), True):
            if total == 0.0:
                for a in range(len(probabilities)):
                    weight = 1.0 if uniform else self.table[s, a]
                    probabilities[a] = weight if mask[a] else 0.0
                    total += probabilities[a]
        for a in range(len(probabilities)):
            probabilities[a] /= total
        return probabilities


class Policies(Part, trusted=True):
    """The target, whose values are wanted, and the behaviour, which is followed meanwhile."""

    target: GivenPolicy
    behaviour: GivenPolicy
    off_policy: bool

    def __init__(self, target: Any, behaviour: Any, states: int, actions: int) -> None:
        self.off_policy = behaviour is not None
        behaviour = behaviour if self.off_policy else target
        uniform = isinstance(behaviour, str) and behaviour == "uniform"
        self.target = GivenPolicy(target, states, actions)
        self.behaviour = GivenPolicy(None if uniform else behaviour, states, actions)
        wanted = self.target.table > 0 if target is not None else True
        if len(self.behaviour.table) and (missed := wanted & (self.behaviour.table == 0)).any():
            s, a = np.argwhere(missed)[0]
            raise InputError(
                f"the behaviour never takes action {a} in state {s}, but the policy may"
            )

    def draw(self, u: float, s: int, mask: Bools, explore: bool) -> int:
        return weighted_index(u, (self.behaviour if explore else self.target).at(s, mask))

    def ratio(self, s: int, a: int, mask: Bools) -> float:
        """The importance ratio pi(a | s) / b(a | s)."""
        if not self.off_policy:
            return 1.0
        probability: float = self.target.at(s, mask)[a]
        return probability / self.behaviour.at(s, mask)[a] if probability > 0.0 else 0.0
