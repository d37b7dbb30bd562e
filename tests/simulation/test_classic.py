"""Gymnasium's own classes on the compiled path, against their own `step`."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.classic_control import acrobot

import gymzoo


def both_ways(make, name="q-learning", steps=3000):
    results = []
    for compiled in (True, False):
        env = make()
        agent = gymzoo.make_agent(name, env, seed=0)
        run = gymzoo.train(agent, env, steps, seed=0, compiled=compiled)
        env.action_space.seed(0)
        after = (
            env.reset() if run.steps == run.lengths.sum() else env.step(env.action_space.sample())
        )
        results.append((run.compiled, (run.returns, run.lengths, after)))
    np.testing.assert_equal(results[0][1], results[1][1])
    return results[0][0]


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        ("CartPole-v1", {}),
        ("CartPole-v1", {"sutton_barto_reward": True}),
        ("MountainCar-v0", {}),
        pytest.param("MountainCarContinuous-v0", {}, marks=pytest.mark.slow),
        ("Pendulum-v1", {"g": 9.81}),
        pytest.param("Acrobot-v1", {}, marks=pytest.mark.slow),
        pytest.param("Blackjack-v1", {}, marks=pytest.mark.slow),
        pytest.param("Blackjack-v1", {"sab": False, "natural": True}, marks=pytest.mark.slow),
    ],
)
def test_the_run_and_the_environment_afterwards_are_identical(env_id, arguments):
    assert both_ways(lambda: gym.make(env_id, **arguments), steps=3010)


@pytest.mark.slow
def test_continuous_actions_reach_the_dynamics_as_they_reach_step():
    assert both_ways(lambda: gym.make("Pendulum-v1"), "ppo", 2510)


def test_an_edited_parameter_is_followed_and_an_unknown_option_is_not():
    def edited(name, value):
        env = gym.make("CartPole-v1")
        setattr(env.unwrapped, name, value)
        return env

    assert both_ways(lambda: edited("gravity", 20.0))
    assert not both_ways(lambda: edited("kinematics_integrator", "semi-implicit"))


def test_a_release_with_other_equations_is_noticed(monkeypatch):
    monkeypatch.setattr(acrobot, "bound", lambda x, low, high: x)
    assert not both_ways(lambda: gym.make("Acrobot-v1"), steps=50)
