"""The problem that shows maximisation bias."""

import numpy as np

from gymzoo.envs.table import TableEnv
from gymzoo.inputs import checks
from gymzoo.models.mdp import FiniteMDP

A, B, END = range(3)


class MaximizationBias(TableEnv, trusted=True):
    """Example 6.7. From A (state 0), left (action 0) leads to B and right (1) ends with nothing.

    Every action in B (state 1) ends with a reward from N(-0.1, 1), so left is a mistake.

    Args:
        actions: how many B has.
    """

    def __init__(self, actions: int = 10, render_mode: str | None = None) -> None:
        shape = 3, checks.count("actions", actions, 2, 2**20)
        targets, rewards, mask = np.full(shape, END), np.zeros(shape), np.ones(shape, np.bool_)
        targets[A, 0], rewards[B], mask[A, 2:] = B, -0.1, False
        states = np.eye(3)
        model = FiniteMDP.from_arrays(
            states[targets], rewards, mask=mask, start=states[A], terminal=[END]
        )
        super().__init__(model, noise=states[B], render_mode=render_mode)
