import pickle

import gymnasium as gym
import numpy as np
import pytest
from helpers import table_model

from gymzoo import FiniteMDP, InputError
from gymzoo.numerics.sampling import cumulative_index


def test_one_successor_keeps_its_two_rewards():
    mdp = FiniteMDP.from_env(gym.make("CliffWalkingSlippery-v1"))
    assert sorted(r for _, s, r, _ in mdp.outcomes(36, 0) if s == 36) == [-100, -1]
    assert mdp.expected_rewards[36, 0] == pytest.approx(-34)


def test_a_fall_from_the_cliff_does_not_end_the_episode():
    assert FiniteMDP.from_env(gym.make("CliffWalking-v1")).outcomes(36, 1) == [(1, 36, -100, False)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([(0.5, 0, 0, False)], "state 1, action 0 sum to 0.5"),
        ([(1.5, 0, 0, False), (-0.5, 1, 0, False)], "state 1, action 0 has the probability -0.5"),
        ([(1.0, 2, 0, False)], "successor must be from 0 to 1"),
        ([(1.0, 0, np.nan, False)], "finite"),
        ([(1.0, 0)], "probability, next state"),
    ],
)
def test_a_bad_table_is_named(row, cause):
    with pytest.raises(InputError, match=cause):
        table_model([[[(1.0, 1, 0, False)]], [row]])


def test_a_model_cannot_be_changed_under_compiled_code():
    mdp = pickle.loads(pickle.dumps(FiniteMDP.from_env(gym.make("FrozenLake-v1"))))
    with pytest.raises(ValueError, match="read-only"):
        mdp.successors[0] = 99
    with pytest.raises(AttributeError):
        mdp.n_states = 99


def test_sampling_follows_the_toy_text_rule_for_rows_of_any_length():
    rng = np.random.default_rng(0)
    for size in range(1, 40):
        sums = np.cumsum(rng.random(size) * (rng.random(size) < 0.8))
        padded = np.concatenate([[9.0], sums, [0.0]])
        for u in [*sums, *rng.uniform(0, sums[-1] + 0.1, 10)]:
            assert cumulative_index(u, padded, 1, size + 1) == 1 + np.argmax(sums > u)
