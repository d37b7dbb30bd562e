"""Q-learning's step rate on both paths, against a NumPy loop, mdplib and the bare environment."""

from functools import partial

import gymnasium as gym
import numpy as np
import numpy_loops
from mdp._core import _mdp_core
from measure import best_rates, pin, rate, show

import gymzoo


def ours(env, steps, compiled=True):
    agent = gymzoo.make_agent("q-learning", env, alpha=0.1, seed=0)
    assert gymzoo.train(agent, env, steps, seed=0, compiled=compiled).compiled == compiled


def mdplib(env):
    """Its C++ loop on a copy of the table. It has no episodes, so an ending leads to a start."""
    table, start = env.unwrapped.P, int(env.unwrapped.initial_state_distrib.argmax())
    rows = [
        (s, a, start if ends else s_next, p, reward)
        for s in table
        for a in table[s]
        for p, s_next, reward, ends in table[s][a]
    ]
    matrix = np.array(rows, float)
    index = _mdp_core.build_transition_index(matrix)
    return lambda n: _mdp_core.qlearning_cpp(matrix, index, len(table), 0.99, 0.1, 0.1, start, n, 0)


if __name__ == "__main__":
    pin(1)
    for name in ("FrozenLake8x8-v1", "Taxi-v4", "CliffWalking-v1"):
        env = gym.make(name)
        jobs = {
            "ours": (partial(ours, env), 1e7),
            "mdplib": (mdplib(env), 1e7),
            "numpy": (partial(numpy_loops.q_learning, env), 3e4),
            "stepping": (partial(ours, env, compiled=False), 3e4),
            "bare": (partial(numpy_loops.bare_steps, env), 3e4),
        }
        r = best_rates(jobs, rounds=7)
        for label, a, b, target in (
            ("train / NumPy loop", "ours", "numpy", 200),
            ("train / mdplib", "ours", "mdplib", 1.3),
            ("train(compiled=False) / bare env.step", "stepping", "bare", 0.8),
        ):
            show(f"{name}: {label}", r[a] / r[b], target, note=f"{rate(r[a])} and {rate(r[b])}")
