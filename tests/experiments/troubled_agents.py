"""A user's agent that keeps a diary of its runs, and can be slow, raise or crash."""

import os
import time
from pathlib import Path

import gymzoo


class Diarist(gymzoo.Agent):
    """Made for a budget of one step on a bandit, so that each update is a whole run."""

    def __init__(
        self, observation_space, action_space, diary=None, sleep=0, raises=-1, dies=-1, seed=None
    ):
        super().__init__(observation_space, action_space, seed)
        self.diary, self.sleep, self.raises, self.dies = diary, sleep, raises, dies

    def act(self, observation, info=None, explore=True):
        return int(self.rng.integers(self.action_space.n))

    def update(self):
        if self.seed == self.raises:
            raise ZeroDivisionError("an unlucky seed")
        if self.seed == self.dies:
            os._exit(1)
        time.sleep(self.sleep)
        if self.diary:
            with Path(self.diary).open("a") as file:
                file.write(f"{self.seed} {os.getpid()}\n")


def entries(diary):
    """(seed, process) for each run finished."""
    lines = diary.read_text().splitlines() if diary.exists() else []
    return [tuple(map(int, line.split())) for line in lines]
