import gymnasium as gym
import numpy as np
import pytest

import gymzoo
from gymzoo import InputError


def total(name, policy=None):
    """The expected return of an episode, by backward induction. By default the best."""
    env = gym.make(f"gymzoo/{name}-v0")
    table, v = env.unwrapped.P, np.zeros(env.observation_space.n)
    for _ in range(env.spec.max_episode_steps):
        q = np.array(
            [[sum(p * (r + v[t]) for p, t, r, _ in row[a]) for a in row] for row in table.values()]
        )
        v = q.max(axis=1) if policy is None else q @ policy
    return v[env.reset(seed=0)[0]]


@pytest.mark.parametrize(
    ("name", "policy", "value", "digits"),
    [
        ("Chain", None, 3665.83, 2),
        ("Chain", (1, 0), 3663.69, 2),
        ("Chain", (0, 1), 1603.19, 2),
        ("Chain", (0.5, 0.5), 1311.25, 2),
        ("DoubleLoop", None, 400, 6),
        ("DoubleLoop", (0.5, 0.5), 158.36, 2),
        ("RiverSwim", None, 3.397264, 6),
        ("RiverSwim", (0.5, 0.5), 0.043789, 6),
    ],
)
def test_known_totals(name, policy, value, digits):
    assert total(name, policy) == pytest.approx(value, abs=10**-digits)


@pytest.mark.parametrize(
    ("name", "value"), [("Chain", 61.3795), ("DoubleLoop", 7.201040), ("RiverSwim", 4.669300)]
)
def test_known_discounted_values(name, value):
    mdp = gymzoo.FiniteMDP.from_env(gym.make(f"gymzoo/{name}-v0"))
    assert gymzoo.solve(mdp, gamma=0.95).start_value == pytest.approx(value, abs=1e-4)


def test_one_path_through_deep_sea_finds_the_treasure():
    env, returns = gym.make("gymzoo/DeepSea-v0", size=6, instance=3), {}
    for actions in np.ndindex((2,) * 6):
        env.reset(seed=0)
        _, rewards, ended, _, _ = zip(*map(env.step, actions))
        assert ended == (False,) * 5 + (True,)
        returns[actions] = sum(rewards)
    assert returns.pop(tuple(env.unwrapped.rightward.diagonal())) == pytest.approx(0.99)
    assert max(returns.values()) == 0 and min(returns.values()) == pytest.approx(-0.01 * 5 / 6)
    assert 0 < env.unwrapped.rightward.mean() < 1


@pytest.mark.parametrize(
    ("name", "settings"),
    [("DeepSea", {"size": 0}), ("DeepSea", {"size": 1e6}), ("Chain", {"slip": 2})],
)
def test_a_bad_argument_is_refused(name, settings):
    with pytest.raises(InputError, match=f"{next(iter(settings))} must be"):
        gym.make(f"gymzoo/{name}-v0", **settings)
