import gymnasium as gym
import numpy as np
import pytest
from helpers import table_env
from own_agents import PlainQ
from scipy import stats

from gymzoo import evaluate, make_agent, train
from gymzoo.planning.horizon import start_value
from gymzoo.scoring.intervals import mean_interval


@pytest.mark.parametrize(
    ("name", "arguments", "optimum"),
    [
        ("FrozenLake-v1", {}, 0.744190),
        ("FrozenLake8x8-v1", {}, 0.913220),
        ("CliffWalking-v1", {}, -13),
        ("CliffWalkingSlippery-v1", {}, -64.709176),
        ("Taxi-v4", {}, 7.93),
        ("Taxi-v4", {"is_rainy": True}, 3.954575),
    ],
)
def test_the_optimum_within_the_time_limit(name, arguments, optimum):
    env = gym.make(name, **arguments)
    assert evaluate(make_agent("random", env), env, 1).optimal == pytest.approx(optimum, abs=1e-6)


@pytest.mark.parametrize("gamma", [1.0, 0.9])
@pytest.mark.parametrize("name", ["random", "q-learning", PlainQ])
@pytest.mark.parametrize("env_id", ["Taxi-v4", "gymzoo/RandomMDP-v0", "gymzoo/Bandit-v0"])
def test_exact_is_what_the_mean_samples(env_id, name, gamma):
    env = gym.make(env_id, max_episode_steps=6)
    agent = make_agent(name, env, seed=0)
    train(agent, env, 300, seed=0)
    score = evaluate(agent, env, 500 if name is PlainQ else 20_000, seed=1, gamma=gamma)
    error = score.returns.std() / np.sqrt(len(score.returns))
    # The last term allows for an outcome too rare to have been sampled.
    assert score.mean == pytest.approx(score.exact, abs=4 * error + 50 / len(score.returns))
    assert score.exact <= score.optimal + 1e-9


def test_an_endless_episode_is_capped_and_the_user_is_told(caplog):
    env = table_env([[[(1.0, 0, -1, False)]]])
    score = evaluate(make_agent("random", env), env, 2)
    assert score.cap == 1000 and score.mean == score.exact == -1000
    assert "no time limit" in caplog.text


def test_the_interval_is_students():
    env = gym.make("gymzoo/Bandit-v0")
    score = evaluate(make_agent("random", env), env, 5, seed=0)
    half = 2.776445 * score.returns.std(ddof=1) / np.sqrt(5)  # t with 4 degrees of freedom
    assert score.interval == pytest.approx((score.mean - half, score.mean + half))


def test_exact_describes_the_agent_as_it_was_when_scored():
    env = gym.make("Taxi-v4")
    agent = make_agent("q-learning", env, seed=0)
    early = evaluate(agent, env, 1)
    train(agent, env, 200_000, seed=0)
    assert early.exact < -100 and evaluate(agent, env, 1).exact > 0.99 * 7.93


@pytest.mark.parametrize("episodes", [10, 30, 100])
@pytest.mark.parametrize("chance", [0.014, 0.2, 0.5, 0.98])
def test_the_interval_covers_a_chance_of_success(episodes, chance):
    covered = 0
    for wins in range(episodes + 1):
        low, high = mean_interval(1.0 * (np.arange(episodes) < wins), None)
        covered += stats.binom.pmf(wins, episodes, chance) * (low <= chance <= high)
    assert covered >= 0.95


def test_equal_returns_leave_room_only_for_what_the_model_allows():
    lake, cliff = gym.make("FrozenLake-v1"), gym.make("CliffWalking-v1")
    score = evaluate(make_agent("random", lake), lake, 10, seed=0)
    assert score.interval == pytest.approx((0, 1 - 0.025**0.1))
    assert evaluate(make_agent("value-iteration", cliff), cliff, 10).interval == (-13, -13)


def test_unseeded_scores_are_fresh_samples():
    env = gym.make("gymzoo/Bandit-v0", arms=1)
    agent = make_agent("random", env)
    train(agent, env, 1, seed=0)
    assert len({evaluate(agent, env).mean for _ in range(5)}) == 5


def test_a_policy_that_goes_in_circles_is_valued_unless_that_is_too_much_work():
    env = table_env([[[(1.0, 1, -1, False)]], [[(1.0, 0, -2, False)]]])
    assert start_value(env.model(), np.ones((2, 1)), 1.0, 10**6 + 1) == -1.5e6 - 1
    assert start_value(env.model(), np.ones((2, 1)), 0.5, 3) == -1 - 2 / 2 - 1 / 4
    assert start_value(env.model(), np.ones((2, 1)), 1.0, 10**9, work=1000) is None
