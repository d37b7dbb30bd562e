"""The exact optimal value over a few steps, from every belief that can be reached."""

import numpy as np

from gymzoo.errors import ConvergenceError
from gymzoo.models.pomdp import FinitePOMDP
from gymzoo.planning.pomdp.branches import Branches

MOST_BRANCHES, MOST_WORK = 500_000, 4e8

Choice = tuple[float, list[tuple[float, int]]]
"""An action's reward, then the probability and number of each belief that can follow."""


def value_within(model: FinitePOMDP, gamma: float, horizon: int, effort: float = 1.0) -> float:
    """Backward induction on beliefs. Histories that lead to the same belief are merged."""
    branches, layer = Branches(model), _Layer()
    openings = [layer.place(*branch) for branch in branches.openings()]
    steps: list[list[list[Choice]]] = []
    count = 0
    while len(steps) < horizon and layer.beliefs:
        beliefs, layer, last = layer.beliefs, _Layer(), len(steps) == horizon - 1
        steps.append([[] for _ in beliefs])
        for choices, belief in zip(steps[-1], beliefs):
            for a in range(model.n_actions):
                reward = branches.split(*belief, a)
                following = [] if last else [layer.place(*branch) for branch in branches.copies()]
                choices.append((reward, following))
                count += 1 + len(following)
                if count > effort * MOST_BRANCHES or branches.work > effort * MOST_WORK:
                    raise ConvergenceError(
                        f"too many beliefs can be reached within {horizon} steps to solve exactly; "
                        "shorten the horizon, or drop it and use a gamma below 1"
                    )
    v: list[float] = []
    for step in reversed(steps):
        v = [
            max(r + gamma * sum(p * v[i] for p, i in following) for r, following in choices)
            for choices in step
        ]
    return sum(p * v[i] for p, i in openings)


class _Layer:
    """The different beliefs at one step."""

    def __init__(self) -> None:
        self.beliefs: list[tuple[np.ndarray, np.ndarray]] = []
        self.numbers: dict[bytes, int] = {}

    def place(self, states: np.ndarray, weights: np.ndarray) -> tuple[float, int]:
        total = float(weights.sum())
        key = states.tobytes() + (weights / total).round(13).tobytes()
        if key not in self.numbers:
            self.numbers[key] = len(self.beliefs)
            self.beliefs.append((states, weights / total))
        return total, self.numbers[key]
