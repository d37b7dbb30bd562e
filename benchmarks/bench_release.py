"""This source beside a release: python bench_release.py [COMMIT [AGENT ...]]

Each side runs in a process of its own, and the two take turns. Ratios above 1 favour this source.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from measure import pin, show

ROOT = Path(__file__).parents[1]
RELEASE = "3b4c3e9"
FIRST_USES = ["q-learning", "dyna-q", "linear-sarsa-lambda", "posterior-sampling", "ppo"]
INTERFACES = ["train", "env.step", "by hand", "evaluate"]


def by_hand(agent, env, steps):
    observation, info = env.reset(seed=0)
    agent.reset()
    for _ in range(steps):
        action = agent.act(observation, info)
        after, reward, terminated, truncated, info = env.step(action)
        agent.observe(observation, action, reward, after, terminated, truncated, info)
        agent.update()
        observation, info = env.reset() if terminated or truncated else (after, info)


def serve():
    """Each line asks for the CPU seconds of a job, for a new agent."""
    import gymnasium as gym
    import numpy as np

    import gymzoo
    from gymzoo.agents.registry import AGENTS

    print(json.dumps([*AGENTS]), flush=True)
    for name, interface, steps in map(json.loads, sys.stdin):
        if AGENTS[name].cls.needs_pomdp:
            env = gym.make("gymzoo/RandomPOMDP-v0", states=6, instance=5)
        else:
            states = 6 if "bayes" in name else 30
            env = gym.make("gymzoo/RandomMDP-v0", states=states, actions=3, instance=5)
            env.unwrapped.afterstates = np.arange(3 * states).reshape(-1, 3)
        settings = {"work": 1e6} if name == "point-based" else {}
        agent = gymzoo.make_agent(name, env, seed=0, **settings)
        job = {
            "train": partial(gymzoo.train, agent, env, steps, seed=0),
            "env.step": partial(gymzoo.train, agent, env, steps, seed=0, compiled=False),
            "by hand": partial(by_hand, agent, env, steps),
            "evaluate": partial(gymzoo.evaluate, agent, env, 1 + steps // 100, seed=0),
        }[interface]
        started = time.process_time()
        job()
        print(time.process_time() - started, flush=True)


class Side:
    def __init__(self, package, cache):
        variables = os.environ | {"PYTHONPATH": str(package), "NUMBA_CACHE_DIR": str(cache)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([sys.executable, __file__, "serve"], env=variables, **pipes)
        self.agents = json.loads(self.process.stdout.readline())

    def seconds(self, *job):
        print(json.dumps(job), file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def install(commit, folder):
    source, package = folder / "source", folder / "package"
    subprocess.run(["git", "clone", "--quiet", ROOT, source], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=source, check=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", package, source], check=True)
    return package


def first_use(name, packages):
    times = []
    for package in packages:
        with tempfile.TemporaryDirectory() as cache:
            side = Side(package, cache)
            times.append([side.seconds(name, interface, 2100) for interface in INTERFACES])
            side.process.communicate()
    for label, count in (("train", 1), ("all four interfaces", 4)):
        old, new = (sum(each[:count]) for each in times)
        show(f"{name}: first use of {label}", old / new, 1.5, note=f"{new:.1f} s and {old:.1f} s")


def speed(name, interface, sides):
    steps = 1 if "adaptive" in name else 2100  # enough to compile any update
    for side in sides:
        side.seconds(name, interface, steps)
    while sides[0].seconds(name, interface, steps) < 0.02:
        steps *= 3
    turns = [[side.seconds(name, interface, steps) for side in sides] for _ in range(5)]
    old, new = map(min, zip(*turns))
    return old / new


if __name__ == "__main__" and sys.argv[1:] == ["serve"]:
    serve()
elif __name__ == "__main__":
    pin(1)
    commit, *names = sys.argv[1:] or [RELEASE]
    with tempfile.TemporaryDirectory() as scratch:
        packages = install(commit, Path(scratch)), ROOT
        for name in FIRST_USES:
            if name in names or not names:
                first_use(name, packages)
        sides = [Side(package, Path(scratch, "cache")) for package in packages]
        for name in names or sides[0].agents:
            ratios = {interface: speed(name, interface, sides) for interface in INTERFACES}
            note = ", ".join(f"{interface} {ratio:.2f}" for interface, ratio in ratios.items())
            show(f"{name}: speed, at worst", min(ratios.values()), 0.95, note=note)
