"""`deterministic` plays the likeliest action, whether or not the agent has such a setting."""

import gymnasium as gym
import numpy as np
import pytest
from helpers import table_env

import gymzoo
from gymzoo.errors import InputError


def two_arms():
    """Action 0 pays 0 and action 1 pays 1."""
    ending = [[(1.0, 1, float(a), True)] for a in (0, 1)]
    return table_env([ending, ending], limit=1)


class Leaning(gymzoo.Agent):
    def probabilities(self, observation, info=None):
        return np.array([0.25, 0.75])

    def act(self, observation, info=None, explore=True):
        return int(self.rng.random() < 0.75)


@pytest.mark.parametrize("name", ["ppo", Leaning])
def test_the_likeliest_action_is_played_and_scored(name, by_hand):
    agent = gymzoo.make_agent(name, two_arms())
    if name == "ppo":
        agent.preferences[0] = np.log([0.25, 0.75])
    score = gymzoo.evaluate(agent, two_arms(), 40, seed=0, deterministic=True)
    assert (score.mean, score.exact) == (1, 1)
    for deterministic in (None, False):
        score = gymzoo.evaluate(agent, two_arms(), 40, seed=0, deterministic=deterministic)
        assert score.exact == pytest.approx(0.75) and score.mean < 1


def test_a_greedy_agent_plays_as_it_did():
    env = gym.make("FrozenLake-v1")
    agent = gymzoo.make_agent("q-learning", env, seed=0)
    gymzoo.train(agent, env, 3000, seed=0)
    usual, likeliest = (
        gymzoo.evaluate(agent, env, 20, seed=0, deterministic=d) for d in (None, True)
    )
    assert np.array_equal(usual.lengths, likeliest.lengths) and usual.exact == likeliest.exact


def test_watch_takes_it_too(tmp_path):
    agent, film = (
        gymzoo.make_agent(Leaning, two_arms()),
        {"record": tmp_path / "a.gif", "stride": 20},
    )
    assert gymzoo.watch(agent, two_arms(), 20, seed=0, deterministic=True, **film).mean == 1
    with pytest.raises(InputError, match="must explore"):
        gymzoo.watch(agent, two_arms(), 1, learn=True, deterministic=True, **film)
