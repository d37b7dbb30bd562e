"""Monte Carlo's averages: which visits count, and how far each return moves its estimate."""

import numpy as np

from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Floats, SmallInts
from gymzoo.jit.parts import Part
from gymzoo.schedules import Schedule


class Averages(Part, trusted=True):
    """One for each entry of a flat table. Announce an episode's visits, then add them backward."""

    first_visit: bool
    weighted: bool
    counts: Floats = saved(rows="entries")
    weights: Floats = saved(rows="entries")
    waiting: SmallInts = saved(rows="entries")

    def __init__(self, size: int, first_visit: bool, sampling: str = "ordinary") -> None:
        self.first_visit = first_visit
        self.weighted = sampling == "weighted"
        self.counts, self.weights = np.zeros(size), np.zeros(size)
        self.waiting = np.zeros(size, np.int32)

    def announce(self, entry: int) -> None:
        self.waiting[entry] += 1

    def add(
        self, table: Floats, entry: int, total: float, weight: float, alpha: Schedule, step: int
    ) -> None:
        """Move `table[entry]` toward a return whose importance weight is `weight`."""
        self.waiting[entry] -= 1
        if (self.first_visit and self.waiting[entry]) or (self.weighted and weight == 0.0):
            return
        self.counts[entry] += 1.0
        n = self.counts[entry]
        if self.weighted:  # when alpha is 1/n, the step is this return's share of all the weight
            self.weights[entry] += weight
            step_size = min(1.0, alpha.at(step, n) * (weight * n / self.weights[entry]))
            table[entry] += step_size * (total - table[entry])
        else:
            table[entry] += alpha.at(step, n) * (weight * total - table[entry])
