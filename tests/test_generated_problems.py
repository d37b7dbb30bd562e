"""The generated problems' exact scores, against hand calculations and sampled returns."""

import numpy as np
import pytest
from generated_problems import (
    add_reward_offset,
    add_step_count,
    build_problem,
    generate_problem,
    make_tracking_task,
)

import gymzoo


@pytest.mark.parametrize("transform", [lambda task: task, add_step_count])
def test_tracking_scores_match_a_hand_calculation(transform):
    # The 7 targets are at distances 0, 1, 1, 2, 2, 3 and 3, which sum to 12.
    problem = build_problem("tracking", transform(add_reward_offset(make_tracking_task(), 1)))
    assert problem.optimal_return == pytest.approx(-2 * (1 + (2 + 1)) / 7)
    stay_policy = np.eye(3)[[1] * problem.model.n_states]
    assert problem.compute_return(stay_policy) == pytest.approx(-6 * 12 / 7)
    assert problem.score_policy(np.full_like(stay_policy, 1 / 3)) == pytest.approx(0)
    assert problem.score_discounted_optimum() == pytest.approx(1)


def test_the_exact_return_of_random_play_matches_sampled_episodes():
    problem = generate_problem("ring", 0, "positive")
    assert not problem.model.mask.all()
    env = problem.make_env()
    returns = gymzoo.evaluate(gymzoo.make_agent("random", env), env, 10_000, seed=0).returns
    assert returns.mean() == pytest.approx(problem.random_return, abs=4 * returns.std() / 100)
