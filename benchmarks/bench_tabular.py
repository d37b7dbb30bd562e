"""Traces, Dyna and bandits against NumPy loops; then every tabular agent as the table grows."""

from functools import partial

import gymnasium as gym
import numpy as np
import numpy_loops
from measure import best_rates, pin, rate, show

import gymzoo
from gymzoo.agents.registry import AGENTS
from gymzoo.storage import plain_data


def ours(name, env, steps, **settings):
    gymzoo.train(gymzoo.make_agent(name, env, seed=0, **settings), env, steps, seed=0)


def megabytes(agent):
    arrays = {}
    plain_data.encode(agent.get_state(), "state", arrays)
    return sum(array.nbytes for array in arrays.values()) / 1e6


def against_numpy():
    lake, bandit = gym.make("FrozenLake8x8-v1"), gym.make("gymzoo/Bandit-v0")
    traces, dyna = partial(numpy_loops.sarsa_lambda, lake), partial(numpy_loops.dyna_q, lake)
    for name, env, settings, peer, steps, target in (
        ("sarsa-lambda", lake, {"alpha": 0.1, "lam": 0.9}, traces, 2e4, 50),
        ("dyna-q", lake, {"alpha": 0.1}, dyna, 1e4, 50),
        ("dyna-q", lake, {"alpha": 0.1, "model": "deterministic"}, dyna, 1e4, 50),
        ("epsilon-greedy", bandit, {}, numpy_loops.testbed, 2e6, 1.5),
    ):
        r = best_rates({"ours": (partial(ours, name, env, **settings), 2e6), "peer": (peer, steps)})
        note = f"{rate(r['ours'])} and {rate(r['peer'])}"
        show(
            f"{name} {settings.get('model', '')} / NumPy", r["ours"] / r["peer"], target, note=note
        )


def scaling():
    envs = [gym.make("gymzoo/RandomMDP-v0", states=states) for states in (100, 10**6)]
    for env in envs:
        env.unwrapped.afterstates = np.arange(env.observation_space.n * 4).reshape(-1, 4)
    for name, entry in AGENTS.items():
        if entry.cls.grows or entry.cls.needs_afterstates:
            agents = [gymzoo.make_agent(name, env, seed=0) for env in envs]
            jobs = [(partial(gymzoo.train, agent, env), 2e5) for agent, env in zip(agents, envs)]
            small, large = best_rates(dict(enumerate(jobs)), rounds=3).values()
            note = f"{rate(small)} and {rate(large)}; {megabytes(agents[1]):.0f} MB"
            show(f"{name}: step time, a million states / 100", small / large, note=note)


if __name__ == "__main__":
    pin(1)
    against_numpy()
    scaling()
