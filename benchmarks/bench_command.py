"""`gymzoo train` as a whole process: first use, warm, and memory on a long run."""

import sys
import tempfile

from measure import GYMZOO, pin, show, whole_process

TRAIN = (GYMZOO, "train", "q-learning", "Taxi-v4", "--out", "runs/taxi")
LIBRARY = (
    "import gymnasium as gym, gymzoo; env = gym.make('Taxi-v4');"
    "gymzoo.train(gymzoo.make_agent('q-learning', env), env, 1e8)"
)

if __name__ == "__main__":
    pin(1)
    with tempfile.TemporaryDirectory() as cache:
        show("first use, seconds", whole_process(*TRAIN, NUMBA_CACHE_DIR=cache)[0], at_most=10)
        warm = sorted(whole_process(*TRAIN, NUMBA_CACHE_DIR=cache)[0] for _ in range(5))
        show("warm, median seconds", warm[2], at_most=2)
        for label, words in (
            ("command", (*TRAIN, "--steps", "1e8")),
            ("gymzoo.train", (sys.executable, "-c", LIBRARY)),
        ):
            seconds, megabytes = whole_process(*words, NUMBA_CACHE_DIR=cache)
            show(f"1e8 steps, {label}, peak MB", megabytes, at_most=400, note=f"{seconds:.1f} s")
