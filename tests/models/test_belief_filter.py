import gymnasium as gym
import numpy as np
import pytest
from pomdp_cases import dense, random_pomdp

from gymzoo import BeliefFilter, FinitePOMDP, InputError


def test_two_growls_by_hand():
    tracker = BeliefFilter(FinitePOMDP.from_env(gym.make("gymzoo/Tiger-v0")))
    assert tracker.reset(2) == 1 and tracker.belief.tolist() == [0.5, 0.5]
    assert tracker.update(0, 0) == pytest.approx(0.5)
    assert tracker.update(0, 0) == pytest.approx(0.85**2 + 0.15**2)
    assert tracker.belief[0] == pytest.approx(0.85**2 / (0.85**2 + 0.15**2))
    tracker.update(1, 0)
    assert tracker.belief == pytest.approx([0.5, 0.5])
    with pytest.raises(InputError, match="action"):
        tracker.update(3, 0)


@pytest.mark.parametrize("seed", range(12))
def test_the_belief_is_the_posterior_of_the_whole_history(seed):
    model = random_pomdp(seed, ends=seed % 2, first=seed % 3)
    env, tracker = gym.make("gymzoo/POMDP-v0", model=model), BeliefFilter(model)
    (T, Z, _), rng = dense(model), np.random.default_rng(seed)
    for episode in range(10):
        observation, _ = env.reset(seed=episode)
        joint, evidence = model.start * Z[-1, :, observation], tracker.reset(observation)
        for action in rng.integers(model.n_actions, size=8):
            assert tracker.belief == pytest.approx(joint / joint.sum())
            assert evidence == pytest.approx(joint.sum())
            assert tracker.belief[env.unwrapped.dynamics.state] > 0
            observation, _, terminated, _, _ = env.step(action)
            evidence *= tracker.advance(action, observation, terminated)
            joint = joint @ T[action] * Z[action, :, observation]
            if terminated:
                assert tracker.belief[-1] == 1
                break


def test_an_impossible_observation_restarts_the_belief_or_is_ignored():
    shown = [[1, 0, 0], [0.25, 0.75, 0], [0.75, 0.25, 0]]
    model = FinitePOMDP.from_arrays(np.eye(3)[:, None], shown, np.zeros(3), start=[1, 0, 0])
    tracker = BeliefFilter(model)
    for observation in (1, 2, 10**9, -1):
        assert tracker.update(0, observation) == 0
        assert tracker.belief.tolist() == [0, 0.75, 0.25]
    assert tracker.advance(0, 2, True) == 0 and tracker.belief == pytest.approx([1 / 3] * 3)
