"""Users' own classes, and Gymnasium's classic control, compiled and through `env.step`."""

import sys
import time
from functools import partial
from pathlib import Path

import gymnasium as gym
from measure import best_rates, pin, rate, show

import gymzoo

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import own_envs


def job(name, env, compiled=True):
    agent = gymzoo.make_agent(name, env, seed=0)

    def train(steps):
        assert gymzoo.train(agent, env, steps, compiled=compiled).compiled == compiled

    return train


def gain(label, name, make, target):
    started = time.process_time()
    (fast := job(name, make()))(10)
    first = time.process_time() - started
    r = best_rates({"fast": (fast, 5e5), "slow": (job(name, make(), False), 2e4)}, 3)
    note = f"{rate(r['fast'])} and {rate(r['slow'])}; ready in {first:.1f} s"
    show(f"{name}, {label}: compiled / env.step", r["fast"] / r["slow"], target, note=note)


if __name__ == "__main__":
    pin(1)
    for cls in own_envs.ENVS:
        name = "linear-sarsa-lambda" if cls is own_envs.Tank else "q-learning"
        gain(cls.__name__, name, partial(own_envs.make, cls), 20)
    gain("MountainCar-v0", "linear-sarsa-lambda", partial(gym.make, "MountainCar-v0"), 25)
    for env_id in ("Acrobot-v1", "Pendulum-v1", "MountainCarContinuous-v0", "Blackjack-v1"):
        gain(env_id, "q-learning", partial(gym.make, env_id), None)
    ids = ("CartPole-v1", "gymzoo/CartPole-v0")
    theirs, ours = best_rates({k: (job("ppo", gym.make(k)), 40960) for k in ids}, 3).values()
    show("ppo: CartPole-v1 / ours", theirs / ours, 0.95, note=f"{rate(theirs)} and {rate(ours)}")
