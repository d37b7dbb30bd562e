import itertools
import random

import gymnasium as gym
import numpy as np
import pytest

import gymzoo
from gymzoo.scoring.purity import is_pure

pytestmark = pytest.mark.usefixtures("by_hand")

TABLE, RNG, CLOCK, NOTES = np.ones((16, 4)), np.random.default_rng(0), itertools.count(), [0]
PATH = {0: 1, 4: 1, 8: 2, 9: 1, 13: 2, 14: 2}


def greedy(s):
    return int(np.argmax(TABLE[s]))


def counting(s):
    NOTES[0] = NOTES[0] + 1
    return NOTES[0] % 4


def adding(s):
    table = TABLE
    table += 1
    return 0


@pytest.mark.compatibility
def test_only_what_cannot_vary_is_pure():
    pure = [greedy, PATH.get, TABLE.__getitem__, lambda s, k=2: greedy(s) if s > k else 0]
    pure.append(lambda s: max(range(4), key=lambda a: TABLE[s, a]))
    doubtful = [counting, adding, NOTES.pop, lambda s: NOTES.pop(), lambda s: next(CLOCK)]
    doubtful += [lambda s: int(RNG.random() < 1e-9), lambda s, draw=random.random: draw()]
    doubtful += [lambda s: [counting(s) for _ in "a"], lambda s: np.random.default_rng()]
    doubtful += [lambda s: TABLE.sum(0, out=TABLE[0]), lambda s: TABLE.sum(0, **{"out": TABLE[0]})]  # noqa: PIE804
    assert all(map(is_pure, pure)) and not any(map(is_pure, doubtful))


@pytest.mark.parametrize("tabulated", [False, True])
def test_a_function_needs_answers_only_where_it_goes(tabulated):
    env = gym.make("FrozenLake-v1", is_slippery=False)
    score = gymzoo.evaluate(
        lambda s: PATH[s], gymzoo.tabulate(env) if tabulated else env, 2, gamma=0.9
    )
    assert score.mean == pytest.approx(0.9**5) == score.exact == score.optimal


def test_a_function_scores_as_the_agent_with_its_policy_even_if_it_changes_later():
    env = gym.make("FrozenLake-v1")
    agent = gymzoo.make_agent("value-iteration", env)
    plan = agent.plan.copy()
    score, wanted = (gymzoo.evaluate(each, env, 5, seed=0) for each in (lambda s: plan[s], agent))
    plan[:] = 0
    assert score.exact == pytest.approx(wanted.exact) and wanted.exact > 0.7
    assert np.array_equal(score.lengths, wanted.lengths)


def test_a_doubtful_function_is_only_sampled():
    env = gym.make("FrozenLake-v1")
    score = gymzoo.evaluate(lambda s: env.action_space.sample(), env, 3)
    assert score.exact is None and score.optimal == pytest.approx(0.744190)
    assert gymzoo.evaluate(lambda s: 4, gym.make("Taxi-v4"), 1).exact is None  # it is masked


def test_a_function_of_real_numbers():
    score = gymzoo.evaluate(lambda x: int(x[2] + x[3] > 0), gym.make("CartPole-v1"), 2, seed=0)
    assert score.mean > 200 and score.exact is None


@pytest.mark.parametrize(
    ("function", "cause"),
    [(lambda: 0, "observation alone"), (lambda s: 9, "outside"), (gymzoo.Agent, "must be a")],
)
def test_mistakes(function, cause):
    with pytest.raises(gymzoo.InputError, match=cause):
        gymzoo.evaluate(function, gym.make("FrozenLake-v1"))


def test_a_continuous_action_must_have_the_shape_of_its_space():
    env = gym.make("Pendulum-v1", max_episode_steps=3)
    bare, listed = (gymzoo.evaluate(f, env, 1, seed=0) for f in (lambda x: 3.0, lambda x: [3.0]))
    assert bare.mean == listed.mean
    for action in ([1, 2, 3], None, "left", [np.nan]):
        with pytest.raises(gymzoo.InputError, match="action"):
            gymzoo.evaluate(lambda x, action=action: action, env, 1)
