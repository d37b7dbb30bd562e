import gymnasium as gym
import numpy as np
import pytest

import gymzoo
from gymzoo import GeneralPolicy, InputError, history_values
from gymzoo.agents import PolicyFollower
from gymzoo.envs.random_mdp import random_model


def first_values(mdp, *arguments):
    values = history_values(mdp, *arguments)
    return np.array([values[s,] for s in range(mdp.n_states)])


def whimsical(seed):
    """A random rule that differs for every history."""
    return lambda history: np.random.default_rng([seed, *history]).dirichlet([0.2, 0.2])


@pytest.mark.parametrize("seed", range(4))
def test_markov_rules_give_the_ordinary_values_and_no_history_helps(seed):
    mdp = random_model(4, 2, successors=2, terminals=seed % 2, instance=seed)
    table = np.random.default_rng(seed).dirichlet([1, 1], 4)
    expected = gymzoo.policy_value(mdp, table, 0.9, horizon=4)
    assert first_values(mdp, [table], 4, 0.9) == pytest.approx(expected)
    best = gymzoo.solve(mdp, 0.9, horizon=4)
    assert first_values(mdp, best.policy_by_step, 4, 0.9) == pytest.approx(best.v)
    for trial in range(10):
        assert (first_values(mdp, [whimsical(trial)], 4, 0.9) <= best.v + 1e-12).all()


def test_a_general_policy_earns_its_history_value_as_an_agent():
    mdp = random_model(3, 2, instance=1)
    policy = GeneralPolicy([[0, 1, 0], whimsical(0), lambda history: history[0] % 2])
    env = gym.make("gymzoo/FiniteMDP-v0", model=mdp, max_episode_steps=3)
    score = gymzoo.evaluate(
        gymzoo.make_agent(PolicyFollower, env, policy=policy), env, 4000, seed=0
    )
    error = score.returns.std() / 4000**0.5
    assert abs(score.mean - first_values(mdp, policy, 3).mean()) < 4 * error
    gymzoo.check_agent(PolicyFollower, lambda: gym.make(env.spec), policy=policy)


def test_a_huge_tree_is_refused_before_any_rule_runs():
    with pytest.raises(InputError, match="passes its limit"):
        history_values(random_model(10, 4), [lambda history: 1 / 0], 30)
    with pytest.raises(InputError, match=r"history \(0,\), rule 0 gave 7"):
        history_values(random_model(2, 2), [lambda history: 7], 2)
