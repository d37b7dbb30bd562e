import gymnasium as gym
import numpy as np
import pytest

import gymzoo
from gymzoo.envs.textbook.blackjack import HANDS, hand_of, state_of


def model(**arguments):
    return gymzoo.FiniteMDP.from_env(gym.make("gymzoo/Blackjack-v0", **arguments))


def test_the_value_of_example_5_4():
    mdp = model(start=[13, 2, True])
    policy = [int(hand_of(s)[0] < 20) for s in range(mdp.n_states)]
    assert mdp.start @ gymzoo.policy_value(mdp, policy, 1) == pytest.approx(-0.277204, abs=1e-6)


@pytest.mark.parametrize(("natural", "value"), [(True, -0.043113), (False, -0.046556)])
def test_the_optimal_play(natural, value):
    solution = gymzoo.solve(model(natural=natural), 1, 1e-9)
    assert solution.start_value == pytest.approx(value, abs=1e-6)
    hard, soft = 12 + solution.policy[:HANDS].reshape(2, 10, 10).sum(axis=1)
    assert hard.tolist() == [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]
    assert soft.tolist() == [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]


def test_hands_are_dealt_as_gymnasium_deals_them():
    env, counts, deals = gym.make("Blackjack-v1").unwrapped, np.zeros(HANDS), 4000
    hand, _ = env.reset(seed=0)
    for _ in range(deals):
        while hand[0] < 12:
            hand = env.step(1)[0]
        counts[state_of(*hand)] += 1
        hand, _ = env.reset()
    expected = deals * model(natural=False).start.reshape(20, 10).sum(axis=1)
    assert (abs(counts.reshape(20, 10).sum(axis=1) - expected) <= 4 * expected**0.5).all()


@pytest.mark.parametrize("start", ["dealt", [11, 2, True], [13, 2], 5])
def test_a_bad_start_is_refused(start):
    with pytest.raises(gymzoo.InputError):
        model(start=start)
