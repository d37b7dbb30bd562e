import gymnasium as gym
import numpy as np
import pytest

import gymzoo
from gymzoo import FiniteMDP, InputError


def pulls(env, arm, n):
    env.reset(seed=0)
    return np.array([env.unwrapped.step(arm)[1] for _ in range(n)])


def test_arms_have_the_given_moments():
    gaussian = pulls(gym.make("gymzoo/Bandit-v0", means=[0, 3], noise=2), 1, 10_000)
    assert (gaussian.mean(), gaussian.std()) == pytest.approx((3, 2), abs=0.08)
    coin = pulls(gym.make("gymzoo/Bandit-v0", means=[0.3], distribution="bernoulli"), 0, 10_000)
    assert set(coin) == {0, 1} and coin.mean() == pytest.approx(0.3, abs=0.02)


def test_drift_is_a_random_walk_with_no_exact_value_and_a_seed_rewinds_it():
    env = gym.make("gymzoo/Bandit-v0", means=np.zeros(2000), drift=0.1)
    pulls(env, 0, 100)
    assert env.unwrapped.means.std() == pytest.approx(0.1 * np.sqrt(100), rel=0.07)
    assert gymzoo.evaluate(gymzoo.make_agent("random", env), env, 1).optimal is None
    env.reset(seed=1)
    assert not env.unwrapped.means.any()


def test_a_random_mdp_has_the_shape_asked_for():
    env = gym.make("gymzoo/RandomMDP-v0", states=9, actions=2, successors=5, terminals=2)
    mdp = FiniteMDP.from_env(env)
    assert not mdp.start[7:].any()
    for s, a in np.ndindex(7, 2):
        outcomes = mdp.outcomes(s, a)
        assert len({successor for _, successor, _, _ in outcomes}) == 5
        assert all(ends == (successor >= 7) for _, successor, _, ends in outcomes)


@pytest.mark.parametrize("name", ["gymzoo/Bandit-v0", "gymzoo/RandomMDP-v0"])
def test_the_instance_fixes_the_problem_and_the_seed_does_not(name):
    def rewards(instance, seed):
        env = gym.make(name, instance=instance)
        env.reset(seed=seed)
        return FiniteMDP.from_env(env).expected_rewards.tolist()

    assert rewards(1, seed=0) == rewards(1, seed=5) != rewards(2, seed=0)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("Bandit", {"arms": 0}, "arms"),
        ("Bandit", {"arms": 3, "means": [1, 2]}, "each arm"),
        ("Bandit", {"means": [2], "distribution": "bernoulli"}, "between 0 and 1"),
        ("RandomMDP", {"states": 2, "successors": 3}, "successors"),
        ("RandomMDP", {"states": 10**12}, "limit"),
    ],
)
def test_bad_arguments_are_named(name, arguments, cause):
    with pytest.raises(InputError, match=cause):
        gym.make(f"gymzoo/{name}-v0", **arguments)
