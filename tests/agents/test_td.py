import gymnasium as gym
import numpy as np
import pytest
from helpers import feed, spaces

import gymzoo
from gymzoo.agents import QLearning, RandomAgent, Sarsa


def shares(agent, info=None, n=10_000, explore=True):
    actions = [agent.act(0, info, explore) for _ in range(n)]
    return np.bincount(actions, minlength=agent.action_space.n) / n


@pytest.mark.usefixtures("by_hand")
def test_q_learning_by_hand():
    agent = QLearning(*spaces(2, 2), alpha=0.5, gamma=0.9)
    agent.q[:] = [[1, 0], [2, 4]]
    feed(agent, (0, 0, 3, 1))
    assert agent.q[0, 0] == pytest.approx(1 + 0.5 * (3 + 0.9 * 4 - 1))


@pytest.mark.usefixtures("by_hand")
def test_sarsa_backs_up_the_action_that_it_then_plays():
    agent, played = Sarsa(*spaces(2, 3), alpha=1, gamma=0.5, epsilon=1, seed=0), set()
    agent.q[1] = [10, 20, 30]
    for _ in range(30):
        feed(agent, (0, 0, 1, 1))
        agent.act(1, explore=False)  # a look at the greedy action must not use it up
        played.add(action := agent.act(1))
        assert agent.q[0, 0] == 1 + 0.5 * agent.q[1, action]
    assert played == {0, 1, 2}


@pytest.mark.parametrize("cls", [QLearning, Sarsa])
@pytest.mark.parametrize(
    ("terminated", "truncated", "target"), [(False, True, 10), (True, False, 1), (True, True, 1)]
)
@pytest.mark.usefixtures("by_hand")
def test_only_termination_ends_bootstrapping(cls, terminated, truncated, target):
    agent = cls(*spaces(2, 2), alpha=1, gamma=0.9)
    agent.q[1] = 10
    feed(agent, (0, 0, 1, 1, terminated, truncated))
    assert agent.q[0, 0] == pytest.approx(target)


@pytest.mark.parametrize("cls", [QLearning, Sarsa])
def test_a_mask_binds_choice_and_target_among_negative_values(cls):
    agent, info = cls(*spaces(2, 3), alpha=1, gamma=1, epsilon=0), {"action_mask": [0, 1, 1]}
    agent.q[0] = [-1, -2, -3]
    assert [agent.act(0), agent.act(0, info), agent.act(0)] == [0, 1, 0]
    agent.observe(1, 0, 0, 0, False, False, info)
    assert agent.probabilities(0).tolist() == [1, 0, 0]
    agent.update()
    assert agent.q[1, 0] == -2


def test_ties_break_evenly_among_the_best_alone():
    agent = QLearning(*spaces(1, 4), epsilon=0, seed=0)
    agent.q[0] = [1, 1, 0, 0]
    found = shares(agent)
    assert found[:2] == pytest.approx([0.5, 0.5], abs=0.02) and not found[2:].any()
    assert agent.probabilities(0).tolist() == [0.5, 0.5, 0, 0]


def test_epsilon_is_spread_over_the_available_actions():
    agent, info = QLearning(*spaces(1, 4), epsilon=0.6, seed=0), {"action_mask": [1, 0, 1, 1]}
    agent.q[0] = [1, 5, 1, 0]
    assert shares(agent, info) == pytest.approx([0.4, 0, 0.4, 0.2], abs=0.02)
    assert shares(agent, info, explore=False) == pytest.approx([0.5, 0, 0.5, 0], abs=0.02)
    uniform = shares(RandomAgent(*spaces(1, 4), seed=0), info)
    assert uniform == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3], abs=0.02)


@pytest.mark.filterwarnings("error")
def test_softmax_does_not_overflow():
    agent = QLearning(*spaces(1, 2), temperature=1, seed=0)
    agent.q[0] = [1000, 1001]
    assert shares(agent) == pytest.approx([0.26894, 0.73106], abs=0.02)
    assert agent.exploration.probabilities == pytest.approx([0.26894, 0.73106], abs=1e-5)


@pytest.mark.usefixtures("by_hand")
def test_a_step_of_one_over_n_is_a_sample_average_for_each_pair():
    agent = QLearning(*spaces(1, 2), alpha="1/n", initial_value=50)
    feed(agent, *[(0, a, r, 0, True) for a, r in [(0, 1), (1, 7), (0, 2), (0, 6)]])
    assert agent.q[0] == pytest.approx([3, 7])


def test_q_learning_takes_the_cliff_edge_and_sarsa_falls_less():
    def late_return(name, seed):
        env = gym.make("CliffWalking-v1")
        agent = gymzoo.make_agent(name, env, alpha=0.5, gamma=1, seed=seed)
        run = gymzoo.train(agent, env, episodes=500, seed=seed)
        assert name == "sarsa" or gymzoo.evaluate(agent, env, 1).exact == -13
        return run.returns[400:].mean()

    # Sutton and Barto's example 6.6, within four standard errors of an independent simulation.
    for name, mean, sd in (("sarsa", -26.6, 5.9), ("q-learning", -49.6, 6.9)):
        found = np.mean([late_return(name, seed) for seed in range(50)])
        assert found == pytest.approx(mean, abs=4 * sd * np.sqrt(1 / 50 + 1 / 500))
