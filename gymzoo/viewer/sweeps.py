"""A planner's iterates, shown before it plays."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from gymzoo.planning.solution import Solution
from gymzoo.viewer.history import History


@dataclasses.dataclass
class Sweeps:
    iterates: Iterator[Solution]
    latest: Solution
    """To begin with, values of 0."""
    change: float | None = None
    """The largest that the latest sweep made to a value."""
    history: History = dataclasses.field(default_factory=History)
    """The value of the start, sweep by sweep."""
    over: bool = False

    def advance(self, sweeps: int) -> None:
        """The last iterate is always shown before they are over."""
        for done in range(sweeps):
            solution = next(self.iterates, None)
            if solution is None:
                self.over = done == 0
                return
            self.change, self.latest = float(np.abs(solution.v - self.latest.v).max()), solution
            self.history.extend(np.array([solution.start_value]))
