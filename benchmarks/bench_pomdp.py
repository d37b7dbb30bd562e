"""Point-based value iteration against SARSOP's lower bounds after 10 s, and reading a large file.

The three public .pomdp files are looked for in the folder named by POMDP_FILES.
"""

import os
import sys
import time
import tracemalloc
from pathlib import Path

import gymnasium as gym
from measure import pin, show, whole_process

import gymzoo

FOLDER = Path(os.environ.get("POMDP_FILES", Path(__file__).parents[2] / "shared" / "pomdp"))
SARSOP = {"hallway": 0.982666, "hallway2": 0.308577, "tag-avoid": -6.24158}


def reading(path):
    code = f"import gymzoo; gymzoo.FinitePOMDP.read({str(path)!r})"
    seconds, megabytes = whole_process(sys.executable, "-c", code)
    show(f"read {path.stem} in a new process, seconds", seconds, at_most=2)
    show(f"read {path.stem} in a new process, peak MB", megabytes, at_most=100)
    gymzoo.FinitePOMDP.read(path)  # the imports are not the reader's
    tracemalloc.start()
    gymzoo.FinitePOMDP.read(path)
    show("of which the reader allocates, MB", tracemalloc.get_traced_memory()[1] / 1e6)
    tracemalloc.stop()


def solving(name, target):
    env = gym.make("gymzoo/POMDP-v0", path=FOLDER / f"{name}.pomdp")
    model = gymzoo.FinitePOMDP.from_env(env)
    gymzoo.solve(model, work=1)  # compiles
    for seconds in (0.5, 4.5):
        started = time.perf_counter()
        solution = gymzoo.solve(model, method="point-based", seconds=seconds)
        taken = time.perf_counter() - started
        note = f"upper bound {solution.upper_bound:.4g}"
        goal = target if seconds > 1 else None
        show(f"{name}: lower bound after {taken:.2f} s", solution.lower_bound, goal, note=note)
    show(f"{name}: seconds taken", taken, at_most=5)
    agent = gymzoo.make_agent("point-based", env, seed=0)
    score = gymzoo.evaluate(agent, env, 4000, gamma=model.gamma, seed=0, progress=False)
    note = "95% interval {:.4g} to {:.4g}".format(*score.interval)
    show(f"{name}: the default agent's sampled return", score.mean, note=note)


if __name__ == "__main__":
    if not FOLDER.is_dir():
        print("  skipped: set POMDP_FILES to a folder with hallway, hallway2 and tag-avoid.pomdp")
        sys.exit()
    pin(1)
    reading((FOLDER / "tag-avoid.pomdp").resolve())
    for name, target in SARSOP.items():
        solving(name, target)
