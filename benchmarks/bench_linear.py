"""Linear Sarsa(lambda) against a NumPy loop on PyFixedReps's tiles, and the bare environment."""

from functools import partial

import gymnasium as gym
import numpy as np
from measure import best_rates, pin, rate, show
from numpy_loops import ALPHA, GAMMA, LAMBDA, bare_steps, epsilon_greedy
from PyFixedReps import TileCoder, TileCoderConfig

import gymzoo


def ours(env, steps):
    agent = gymzoo.make_agent("linear-sarsa-lambda", env, epsilon=0.1, seed=0)
    gymzoo.train(agent, env, steps, seed=0)


def peer(env, steps):
    ranges = [*zip(env.observation_space.low.tolist(), env.observation_space.high.tolist())]
    coder = TileCoder(TileCoderConfig(tiles=8, tilings=8, dims=2, input_ranges=ranges))
    rng, w = np.random.default_rng(0), np.zeros((3, coder.features()))
    traces, ended = np.zeros_like(w), True
    for _ in range(steps):
        if ended:
            traces[:], x = 0, coder.get_indices(env.reset()[0])
            a = epsilon_greedy(rng, w[:, x].sum(axis=1))
        observation, reward, terminated, truncated, _ = env.step(a)
        x_next = coder.get_indices(observation)
        values = w[:, x_next].sum(axis=1)
        a_next, traces[a, x] = epsilon_greedy(rng, values), 1
        delta = reward + (0 if terminated else GAMMA * values[a_next]) - w[a, x].sum()
        w += ALPHA / 8 * delta * traces
        traces *= GAMMA * LAMBDA
        x, a, ended = x_next, a_next, terminated or truncated


if __name__ == "__main__":
    pin(1)
    own, theirs = gym.make("gymzoo/MountainCar-v0"), gym.make("MountainCar-v0")
    jobs = {"ours": (partial(ours, own), 1e6), "stepping": (partial(ours, theirs), 3e4)}
    jobs |= {"peer": (partial(peer, theirs), 2e4), "bare": (partial(bare_steps, theirs), 3e4)}
    r = best_rates(jobs, rounds=7)
    for label, a, b, target in (
        ("our mountain car / PyFixedReps loop", "ours", "peer", 30),
        ("Gymnasium's mountain car / bare env.step", "stepping", "bare", 0.75),
    ):
        show(label, r[a] / r[b], target, note=f"{rate(r[a])} and {rate(r[b])}")
