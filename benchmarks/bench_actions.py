"""PPO with no settings on large action spaces: its rate on MuJoCo, and twelve lamps."""

from functools import partial

import gymnasium as gym
import numpy as np
from measure import best_rates, pin, rate, show

import gymzoo


class Lamps(gym.Env):
    """Each step pays the share of twelve lamps that are set to the levels shown."""

    observation_space = action_space = gym.spaces.MultiDiscrete([4] * 12)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.wanted = self.np_random.integers(4, size=12)
        return self.wanted, {}

    def step(self, action):
        return self.wanted, np.mean(action == self.wanted), True, False, {}


def bare(env, steps):
    actions = np.random.default_rng(0).normal(0, 0.5, (steps, *env.action_space.shape))
    env.reset(seed=0)
    for action in actions.clip(-1, 1).astype(np.float32):
        if any(env.step(action)[2:4]):
            env.reset()


def train(env, steps):
    gymzoo.train(gymzoo.make_agent("ppo", env, seed=0), env, steps, seed=0)


if __name__ == "__main__":
    pin(1)
    for env_id in ("Hopper-v5", "HalfCheetah-v5"):
        env = gym.make(env_id)
        jobs = {"ppo": (partial(train, env), 8192), "bare": (partial(bare, env), 8192)}
        ours, alone = best_rates(jobs, 4).values()
        show(
            f"ppo on {env_id} / the bare", ours / alone, 0.7, note=f"{rate(ours)} and {rate(alone)}"
        )
    scores = []
    for seed in range(3):
        gymzoo.train(agent := gymzoo.make_agent("ppo", Lamps(), seed=seed), Lamps(), 1e6, seed=seed)
        scores.append(gymzoo.evaluate(agent, Lamps(), 1000, seed=seed).mean)
    show("ppo on twelve lamps, 1e6 steps", np.median(scores), 0.95, note=str(np.round(scores, 3)))
