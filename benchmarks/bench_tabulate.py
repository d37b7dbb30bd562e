"""How quickly `tabulate` follows outcomes, and how much memory it needs for each."""

import time
import tracemalloc

import gymnasium as gym
from measure import best_seconds, show

import gymzoo


class Ring(gym.Env):
    """Each of its four actions has five outcomes, and no two of them are alike."""

    def __init__(self, size):
        self.size, self.moves = size, [-2, -1, 1, 2]
        self.observation_space, self.action_space = (
            gym.spaces.Discrete(size),
            gym.spaces.Discrete(4),
        )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 0
        return self.place, {}

    def step(self, action):
        self.place = (self.place + self.moves[action] + self.np_random.integers(5)) % self.size
        return self.place, float(self.place == 0), False, False, {}


def peak_bytes(env):
    tracemalloc.start()
    gymzoo.tabulate(env)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


if __name__ == "__main__":
    gymzoo.tabulate(Ring(10))  # loads SciPy
    seconds = best_seconds({"ring": lambda: gymzoo.tabulate(Ring(5000))}, rounds=3)["ring"]
    show("outcomes a second, all included", 20 * 5000 / seconds, at_least=20_000)
    small, large = (peak_bytes(Ring(size)) / (20 * size) for size in (1000, 4000))
    show("peak bytes for each outcome, of 80,000", large)
    show("the same, over that of 20,000", large / small, at_most=1.2)
    for name in ("FrozenLake-v1", "Taxi-v4", "Blackjack-v1"):
        started = time.process_time()
        gymzoo.tabulate(gym.make(name))
        show(f"seconds for {name}", time.process_time() - started)
