"""Chain, DoubleLoop and RiverSwim: a small reward lies near, and a large one far."""

from typing import Any

import numpy as np

from gymzoo.envs.table import TableEnv
from gymzoo.inputs import checks
from gymzoo.inspection.tables import outcome_lists
from gymzoo.models.mdp import FiniteMDP

MAX_STATES = 10**5
Outcome = tuple[float, int, float]
"""A probability, the next state and the reward."""


class Diagram(TableEnv, trusted=True):
    """A problem with two actions that starts in state 0 and never terminates."""

    def __init__(
        self,
        table: list[list[list[Outcome]]],
        action_names: list[str],
        render_mode: str | None,
        places: list[tuple[float, float]] | None = None,
    ) -> None:
        rows: Any = [
            [[(*outcome, False) for outcome in listed if outcome[0]] for listed in row]
            for row in table
        ]
        start = np.arange(len(table)) == 0
        super().__init__(
            FiniteMDP(*outcome_lists(rows, np.ones((len(table), 2), bool), start)), 0.0, render_mode
        )
        self.action_names = action_names
        self.places = places or [(s, 0) for s in range(len(table))]

    def draw(self) -> np.ndarray:
        from gymzoo.envs.drawing.graph import draw_graph

        return draw_graph(self.model(), self.dynamics.state, self.places, self.action_names)


class Chain(Diagram, trusted=True):
    """Forward pays 0, or 10 in the last state. Back returns to the first and pays 2.

    Dearden, Friedman and Russell (1998); Strens (2000). The usual score is the total of 1000 steps.

    Args:
        states: how many.
        slip: the chance that an action has the other's effect.
    """

    def __init__(self, states: int = 5, slip: float = 0.2, render_mode: str | None = None) -> None:
        last = checks.count("states", states, 2, MAX_STATES) - 1
        slip = checks.fraction("slip", slip)
        table = [
            [[(p, min(s + 1, last), 10.0 * (s == last)), (1 - p, 0, 2.0)] for p in (1 - slip, slip)]
            for s in range(last + 1)
        ]
        super().__init__(table, ["forward", "back"], render_mode)


class DoubleLoop(Diagram, trusted=True):
    """Two loops of five steps. The easy one pays 1. The other pays 2, but only to action 1 all the
    way round. Dearden, Friedman and Russell (1998).
    """

    def __init__(self, render_mode: str | None = None) -> None:
        moves = [(1, 5), (2, 2), (3, 3), (4, 4), (0, 0), (0, 6), (0, 7), (0, 8), (0, 0)]
        rewards = {4: 1.0, 8: 2.0}
        table = [
            [[(1.0, s_next, rewards.get(s, 0.0))] for s_next in row] for s, row in enumerate(moves)
        ]
        loop = [(0.8, -1.0), (2.2, -0.7), (2.2, 0.7), (0.8, 1.0)]
        places = [(0.0, 0.0), *loop, *((-x, y) for x, y in loop)]
        super().__init__(table, ["action 0", "action 1"], render_mode, places)


class RiverSwim(Diagram, trusted=True):
    """Left always works, and pays 0.005 at the bank. Right, against the current, often fails, and
    pays 1 in the last state. Osband, Russo and Van Roy (2013), after Strehl and Littman (2008).

    Args:
        states: how many.
    """

    def __init__(self, states: int = 6, render_mode: str | None = None) -> None:
        last = checks.count("states", states, 2, MAX_STATES) - 1
        right = [[(0.35, s + 1, 0.0), (0.6, s, 0.0), (0.05, s - 1, 0.0)] for s in range(last + 1)]
        right[0] = [(0.6, 1, 0.0), (0.4, 0, 0.0)]
        right[last] = [(0.6, last, 1.0), (0.4, last - 1, 1.0)]
        table = [[[(1.0, max(s - 1, 0), 0.005 * (s == 0))], right[s]] for s in range(last + 1)]
        super().__init__(table, ["left", "right"], render_mode)
