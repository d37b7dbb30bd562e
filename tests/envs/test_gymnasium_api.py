import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from gymzoo import InputError
from gymzoo.envs.registry import ENVIRONMENTS

every_env = pytest.mark.parametrize("name", [f"gymzoo/{name}" for name in ENVIRONMENTS])


@every_env
@pytest.mark.filterwarnings("ignore:.*infinity")  # as in Gymnasium's own CartPole
@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it_and_it_draws(name):
    env = gym.make(f"gymzoo:{name}", render_mode="rgb_array")
    check_env(env.unwrapped)
    frame = env.unwrapped.render()
    assert frame.dtype == np.uint8 and frame.shape[2] == 3 and frame.std() > 0


@every_env
def test_a_copy_is_independent_and_plays_the_same(name):
    env = gym.make(name)
    env.reset(seed=0)
    twins = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    env.action_space.seed(0)
    for action in [env.action_space.sample() for _ in range(5)]:
        steps = [repr(twin.step(action)) for twin in twins]
        assert steps[0] == steps[1] == steps[2]


@every_env
def test_an_action_outside_the_space_is_refused(name):
    env = gym.make(name).unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match="outside its space"):
        env.step(10**6)


@every_env
def test_gymnasiums_vector_environments_accept_it(name):
    envs = gym.make_vec(name, 2, vectorization_mode="sync")
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(20):
        assert envs.step(envs.action_space.sample())[0] in envs.observation_space
