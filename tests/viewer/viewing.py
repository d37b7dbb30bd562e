import gymnasium as gym
import numpy as np

import gymzoo
from gymzoo.viewer.show import Show
from gymzoo.viewer.stepper import Stepper
from gymzoo.viewer.world import World

SIZE = 1120, 672  # one pixel to a unit of the canvas


def show_of(name, env, learning=True, steps=None, episodes=None, **settings):
    env = gym.make(env, render_mode="rgb_array") if isinstance(env, str) else env
    agent = gymzoo.make_agent(name, env, seed=0, **settings)
    stepper = Stepper(agent, World(env), learning, steps, episodes)
    stepper.start(0)
    return Show(stepper, "agent", 8)


def stage(show):
    """The scene's pixels, without the legend, the cards or the keys."""
    return show.draw(SIZE).pixels()[52:540, :760]


def where(pixels, colour):
    """The (x, y) of every pixel of just this colour."""
    return np.argwhere((pixels == colour).all(axis=2))[:, ::-1]


class Plain(gymzoo.Agent):
    """Q-learning with no Numba in it, as a user might write it."""

    gamma = 0.9

    def __init__(self, observation_space, action_space, seed=None):
        super().__init__(observation_space, action_space, seed)
        self.q = np.zeros((observation_space.n, action_space.n))

    def act(self, observation, info=None, explore=True):
        noise = self.rng.random(self.q.shape[1]) * (1 if explore else 1e-9)
        return int((self.q[observation] + noise).argmax())

    def update(self):
        s, a, reward, s_next, terminated, *_ = self.transition
        future = 0 if terminated else self.q[s_next].max()
        self.q[s, a] += (reward + self.gamma * future - self.q[s, a]) / 2
