from typing import Any

import numpy as np

from gymzoo.agents.parts.action_values import ActionValueAgent
from gymzoo.contract.compiled_agent import MAX_TABLE_CELLS
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.declarations import derived, saved, setting
from gymzoo.jit.fields import Floats, Ints, Ints2D
from gymzoo.schedules import Scheduled


class AfterstateTD(ActionValueAgent, trusted=True):
    """Values the position just after a move, so that all moves into it learn at once.

        v[after(s, a)] += alpha (r + gamma max over a' of v[after(s', a')] - v[after(s, a)])

    Sutton and Barto (2018), section 6.8. A row of `q` is read from `v` whenever its state is met.
    """

    bootstraps = True
    needs_afterstates = True
    grows = False

    afterstates: Any = setting(
        default=None,
        fixed=True,
        help="the table after[s, a], which `make_agent` takes from the environment.",
    )
    alpha: Scheduled = setting(
        default="100/(99+n)",
        help="the step size. In a schedule, n counts the visits to the afterstate.",
    )

    after: Ints2D = derived()
    v: Floats = saved(finite=True)
    arrivals: Ints = saved(up_to="any")

    def setup(self) -> None:
        super().setup()
        after = np.asarray(self.afterstates)
        if after.shape != self.q.shape or after.dtype.kind not in "iu":
            raise InputError(f"afterstates must be whole numbers shaped {self.q.shape}")
        checks.indices("an afterstate", after, MAX_TABLE_CELLS)
        self.after = after.copy()
        self.v = np.full(after.max() + 1, self.initial_value)
        self.arrivals = np.zeros(len(self.v), np.int64)

    def action_values(self, s: int) -> Floats:
        values: Floats = self.q[s]
        for a in range(self.action_count):
            values[a] = self.v[self.after[s, a]]
        return values

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        x, future = self.after[s, a], 0.0 if terminated else self.best_value(s_next)
        self.arrivals[x] += 1
        alpha = self.alpha.at(self.steps, self.arrivals[x])
        self.v[x] += alpha * (reward + self.gamma * future - self.v[x])
