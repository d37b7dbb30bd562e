"""Certified error bounds, from the changes that one more Bellman backup makes."""

import contextlib
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from gymzoo.jit.fields import Floats
from gymzoo.jit.functions import compiled
from gymzoo.models.mdp import FiniteMDP
from gymzoo.planning.leaders import Leaders
from gymzoo.planning.solution import Solution

OUTCOMES_PER_THREAD = 300_000


def rounding(v: np.ndarray) -> float:
    """What floating point can hide in one backup of these values."""
    return float(4 * np.finfo(np.float64).eps * max(v.max(), -v.min()))


class Certifier:
    """Sweeps with two arrays, and bounds the error of the result (MacQueen, 1966).

    If a backup changes every value by between `low` and `high`, all later ones together add
    between `low` and `high` times the number of steps to come.
    """

    def __init__(self, mdp: FiniteMDP, gamma: float) -> None:
        self.mdp, self.gamma, self.ends = mdp, gamma, bool(len(mdp.terminations))
        self.toll, self.prize = _toll_and_prize(mdp) if gamma == 1 else (0.0, 0.0)
        self.leaders = Leaders(mdp)
        self.low = self.high = 0.0
        self._pool: ThreadPoolExecutor | None = None
        self._cuts = [0, mdp.n_states]

    @property
    def applies(self) -> bool:
        """With no discount, the steps to come are bounded only if each of them costs something."""
        return self.gamma < 1 or self.toll > 0

    @contextlib.contextmanager
    def threads(self, most: int) -> Iterator[None]:
        count = max(1, min(most, len(self.mdp.successors) // OUTCOMES_PER_THREAD))
        self._cuts = np.linspace(0, self.mdp.n_states, count + 1).astype(int).tolist()
        with ThreadPoolExecutor(count) as self._pool:
            yield

    def sweep(self, v: np.ndarray, out: np.ndarray, follows: bool = False) -> float:
        """Back `v` up into `out`, and return the bound. `follows` says `v` is the last `out`."""
        drift = self.gamma * (self.high - self.low) if follows else math.inf
        arguments = self.leaders, v, self.gamma, out, drift
        own, *others = zip(self._cuts, self._cuts[1:])
        jobs = [self._pool.submit(_greedy_sweep, *arguments, *cut) for cut in others if self._pool]
        spans = [_greedy_sweep(*arguments, *own), *(job.result() for job in jobs)]
        lows, highs, least, most = zip(*spans)
        self.low, self.high = min(lows), max(highs)
        if self.ends:  # "terminated" is a state too, and its value never changes
            self.low, self.high = min(self.low, 0.0), max(self.high, 0.0)
        self.extremes = np.array([min(least), max(most)])
        spread = max(self.high, -self.low) if self.ends else (self.high - self.low) / 2
        self.floor = rounding(self.extremes) * self.steps_to_come(spread)
        return self.floor + spread * self.steps_to_come(spread) * self.gamma

    def steps_to_come(self, residual: float) -> float:
        if self.gamma < 1:
            return 1 / (1 - self.gamma)
        if residual >= self.toll:
            return math.inf
        return float(
            1 + (self.prize - min(0, self.extremes[0] - residual)) / (self.toll - residual)
        )

    def solution(self, out: np.ndarray, bound: float) -> Solution:
        """Where no episode ends, the middle of the interval is the best estimate."""
        shift = 0.0 if self.ends else (self.low + self.high) / 2 * self.gamma / (1 - self.gamma)
        return Solution(self.mdp, self.gamma, out + shift, self.leaders.policy.copy(), bound)


def _toll_and_prize(mdp: FiniteMDP) -> tuple[float, float]:
    """Numbers for which each r(s, a) <= prize * p(termination | s, a) - toll, or (0, 0)."""
    if not len(mdp.terminations):
        return 0.0, 0.0
    ending, rewards = mdp.row_sums(mdp.terminations)[mdp.mask], mdp.expected_rewards[mdp.mask]
    toll = -float(rewards[ending == 0].max()) if (ending == 0).any() else 1.0
    return toll, float(((rewards + toll)[ending > 0] / ending[ending > 0]).max(initial=0.0))


@compiled
def _greedy_sweep(
    leaders: Leaders, v: Floats, gamma: float, out: Floats, drift: float, first: int, stop: int
) -> tuple[float, float, float, float]:
    """Returns the least and greatest change, and the least and greatest value."""
    low = least = math.inf
    high = most = -math.inf
    for s in range(first, stop):
        value = out[s] = leaders.best_value(v, gamma, s, drift)
        low, high = min(low, value - v[s]), max(high, value - v[s])
        least, most = min(least, value), max(most, value)
    return low, high, least, most
