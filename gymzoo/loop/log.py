"""What the loop counts: finished episodes, and the one under way."""

from typing import Annotated, Any

import numpy as np

from gymzoo.inputs import checks
from gymzoo.jit.fields import GROWS, Floats, Ints
from gymzoo.jit.parts import Part

KEPT_WHOLE, BLOCK = 5_000_000, 10_000
"""Past the first number of episodes, a run keeps only the means of blocks of the second."""


class Log(Part, trusted=True):
    returns: Annotated[Floats, GROWS]
    lengths: Annotated[Ints, GROWS]
    regrets: Annotated[Floats, GROWS]
    """Empty unless `tracks_regret`."""
    held: int
    """How many entries of those are filled."""
    tracks_regret: bool
    regret: float
    optimal_episodes: int
    drained: int
    """How many earlier episodes have been handed over and dropped."""
    cut: int
    """How many episodes ran into `limit`."""
    steps: int
    episode: tuple[int, float, float]
    """The unfinished episode's length, return and present discount."""
    between_episodes: bool
    last_length: int
    longest: int
    gamma: float
    limit: int
    budget: tuple[int, int]
    """For the next run of the loop: its steps, and the episodes that `held` may reach."""

    def __init__(self, gamma: float = 1.0) -> None:
        self.returns, self.lengths = np.zeros(0), np.zeros(0, np.int64)
        self.regrets = np.zeros(0)
        self.gamma, self.limit = gamma, checks.LARGEST_COUNT
        self.start_episode()

    def start_episode(self) -> None:
        self.episode, self.between_episodes = (0, 0.0, 1.0), False

    def record(self, total: float, length: int, terminated: bool) -> None:
        self.returns[self.held], self.lengths[self.held] = total, length
        self.held += 1
        self.last_length, self.longest = length, max(self.longest, length)
        self.cut += length >= self.limit and not terminated

    def record_regret(self, regret: float) -> None:
        self.regrets[self.held] = regret
        self.regret += regret
        self.optimal_episodes += regret == 0.0

    def make_room(self, episodes: int) -> None:
        self.grow("regrets", (self.held + episodes) * self.tracks_regret)
        self.grow("returns", self.held + episodes)
        self.grow("lengths", self.held + episodes)

    def drain(self, count: int | None = None) -> tuple[Floats, Ints]:
        """Hand over the earliest episodes, so that a long run needs no more memory than a short."""
        count = self.held if count is None else count
        rows = self.returns[:count].copy(), self.lengths[:count].copy()
        for column in (self.returns, self.lengths):
            column[: self.held - count] = column[count : self.held]
        self.drained, self.held = self.drained + count, self.held - count
        return rows

    def take_back(self, returns: Any, lengths: Any) -> None:
        """Hold these episodes, which a checkpoint had not yet handed over."""
        self.make_room(len(returns))
        self.returns[: len(returns)], self.lengths[: len(returns)] = returns, lengths
        self.held = len(returns)

    def summarise(self) -> None:
        """Replace each whole block of episodes past the first `KEPT_WHOLE` by its means."""
        first = KEPT_WHOLE + self.drained // (BLOCK - 1)
        if (blocks := (self.held - first) // BLOCK) > 0:
            for column in filter(len, (self.returns, self.lengths, self.regrets)):
                means = block_means(column[first : self.held])
                rest = column[first + blocks * BLOCK : self.held].copy()
                means = means.round() if column.dtype.kind == "i" else means
                column[first : first + blocks + len(rest)] = np.append(means, rest)
            self.held -= blocks * (BLOCK - 1)
            self.drained += blocks * (BLOCK - 1)

    @property
    def episodes(self) -> int:
        return self.drained + self.held

    @property
    def elapsed(self) -> int:
        """The steps since the environment's last reset."""
        return self.last_length if self.between_episodes else self.episode[0]


def block_means(column: np.ndarray) -> np.ndarray:
    """Of the whole blocks at its start."""
    means: np.ndarray = column[: len(column) // BLOCK * BLOCK].reshape(-1, BLOCK).mean(axis=1)
    return means
