import itertools

import gymnasium as gym
import numpy as np
import pytest
from helpers import table_model

from gymzoo import (
    ConvergenceError,
    FiniteMDP,
    InputError,
    UnboundedError,
    planning,
    policy_value,
    solve,
)
from gymzoo.envs.random_mdp import random_model
from gymzoo.planning.certified import METHODS

ALL = ["auto", *METHODS]
every_method = pytest.mark.parametrize("method", ALL)


def random_arrays(seed, states=5, actions=3):
    rng = np.random.default_rng(seed)
    P = rng.random((states, actions, states)) * (rng.random((states, actions, states)) < 0.3)
    P[
        np.arange(states)[:, None], np.arange(actions), rng.integers(states, size=(states, actions))
    ] += 1
    mask = rng.random((states, actions)) < 0.7
    mask[:, 0] |= ~mask.any(axis=1)
    return P / P.sum(axis=2, keepdims=True), rng.normal(size=(states, actions)), mask


def by_enumeration(P, R, mask, gamma):
    states = np.arange(len(R))
    policies = itertools.product(*map(np.flatnonzero, mask))
    eye = np.eye(len(R))
    return np.max([np.linalg.solve(eye - gamma * P[states, a], R[states, a]) for a in policies], 0)


@pytest.mark.parametrize("seed", range(12))
def test_every_method_is_within_its_bound_of_the_best_of_all_policies(seed):
    P, R, mask = random_arrays(seed)
    gamma, terminal = (0.0, 0.5, 0.95, 0.999)[seed % 4], [4] if seed % 3 == 0 else []
    mdp = FiniteMDP.from_arrays(P, R, mask=mask, terminal=terminal)
    P[terminal], R[terminal] = 0, 0
    truth = by_enumeration(P, R, mask, gamma)
    variants = [{"method": method} for method in ALL]
    variants += [{"method": "asynchronous", "order": [4, 3, 3, 2, 1, 0]}]
    variants += [{"method": "value-iteration", "in_place": False}]
    for options, tol in itertools.product(variants, (1e-1, 1e-7)):
        solution = solve(mdp, gamma, tol, **options)
        assert np.abs(solution.v - truth).max() <= solution.error_bound + 1e-11 <= tol + 1e-11
        assert mask[np.arange(5), solution.policy].all()
        assert (policy_value(mdp, solution.policy, gamma) >= truth - 2 * tol).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_operator_contracts_and_a_constant_shifts_the_values(seed):
    P, R, mask = random_arrays(seed, states=12)
    mdp, (u, v) = (
        FiniteMDP.from_arrays(P, R, mask=mask),
        np.random.default_rng(seed).random((2, 12)),
    )
    Tu, Tv = (planning.state_values(planning.action_values(mdp, w, 0.8)) for w in (u, v))
    assert np.abs(Tu - Tv).max() <= 0.8 * np.abs(u - v).max() + 1e-15
    shifted = solve(FiniteMDP.from_arrays(P, R + 3, mask=mask), 0.8, 1e-9)
    assert shifted.v == pytest.approx(solve(mdp, 0.8, 1e-9).v + 3 / 0.2, abs=2e-9)
    assert planning.state_values(shifted.q, shifted.policy) == pytest.approx(shifted.v, abs=2e-9)


@every_method
def test_the_values_are_right_as_well_as_the_policy(method):
    P = [[[0.5, 0.5], [0.8, 0.2]], [[0, 1], [0.1, 0.9]]]
    solution = solve(
        FiniteMDP.from_arrays(P, [[5, 10], [-1, 2]], actions_first=True), method=method
    )
    assert solution.v == pytest.approx([392.2991, 386.1607], abs=1e-4)
    assert solution.policy.tolist() == [1, 0]


@pytest.mark.parametrize("gamma", [0.99, 0.9999, 1])
@pytest.mark.parametrize(
    "arguments",
    [{"slip": 0.2, "pits": 20}, {"reward": "goal", "slip": 0.3}, {"style": "corridors"}],
)
def test_auto_agrees_with_policy_iteration_on_mazes(gamma, arguments):
    mdp = FiniteMDP.from_env(gym.make("gymzoo/Maze-v0", size=31, **arguments))
    quick, exact = solve(mdp, gamma), solve(mdp, gamma, method="policy-iteration")
    assert np.abs(quick.v - exact.v).max() <= quick.error_bound + exact.error_bound
    assert policy_value(mdp, quick.policy, gamma) == pytest.approx(exact.v, abs=3e-6)


def test_threads_and_iterative_linear_solves_give_the_same_values():
    mdp = random_model(states=20_000, actions=4, successors=8)
    one, two = (solve(mdp, 0.999, threads=threads) for threads in (1, 2))
    assert np.array_equal(one.v, two.v)
    assert policy_value(mdp, one.policy, 0.999, method="linear") == pytest.approx(one.v, abs=2e-6)


def go(s, reward, ends=False):
    return [(1.0, s, reward, ends)]


@every_method
def test_without_a_discount_the_policy_earns_its_value(method):
    # Waiting ties with collecting in state 0; in state 1 waiting for ever beats paying to leave.
    mdp = table_model([[go(0, 0), go(0, 1, True)], [go(1, -1, True), go(1, 0)]])
    solution = solve(mdp, 1, method=method)
    assert solution.v.tolist() == [1, 0] and solution.policy.tolist() == [1, 1]
    # A gain that must be paid back fools value iteration, which can always put off the payment.
    mdp = table_model([[go(0, 0), go(1, 1)], [go(1, -2, True)] * 2])
    assert solve(mdp, 1, method=method).v.tolist() == [0, -2]


@pytest.mark.parametrize("name", ["CliffWalkingSlippery-v1", "FrozenLake8x8-v1", "Taxi-v4"])
def test_policy_iteration_ends_from_any_policy(name):
    mdp, rng = FiniteMDP.from_env(gym.make(name)), np.random.default_rng(0)
    starts = [(rng.random(mdp.mask.shape) * mdp.mask).argmax(axis=1) for _ in range(3)]
    for policy in (mdp.mask.argmax(axis=1), *starts):
        solution = solve(mdp, 1, method="policy-iteration", policy=policy)
        assert solution.v == pytest.approx(solve(mdp, 1).v, abs=2e-6)


@every_method
@pytest.mark.parametrize(
    "table",
    [[[go(0, 1), go(0, 5, True)]], [[go(0, -1)]], [[go(1, 2), go(0, 0, True)], [go(0, -1)] * 2]],
)
def test_an_unbounded_problem_is_named(method, table):
    with pytest.raises(UnboundedError, match="from state 0"):
        solve(table_model(table), 1, method=method)


@every_method
def test_a_tolerance_that_cannot_be_met_is_an_error(method):
    mdp = random_model(30, 3)
    with pytest.raises(ConvergenceError, match="floating point"):
        solve(mdp, 0.99, 1e-16, method=method)
    if method != "auto":
        with pytest.raises(ConvergenceError, match="ran out"):
            solve(mdp, 0.99, method=method, max_iterations=1)


def test_backward_induction_watches_the_clock():
    # Cash 1 now, or walk one step to cash 3.
    mdp = table_model([[go(0, 1, True), go(1, 0)], [go(1, 3, True)] * 2])
    solution = solve(mdp, horizon=2)
    assert solution.v_by_step.tolist() == [[3, 3], [1, 3]] and solution.start_value == 3
    assert solution.policy_by_step[:, 0].tolist() == [1, 0]
    assert solve(mdp, 0.25, horizon=10**12).start_value == 1
    assert policy_value(mdp, [1, 0], horizon=1).tolist() == [0, 3]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda mdp: solve(mdp, method="value_iteration"), "did you mean 'value-iteration'"),
        (lambda mdp: solve(mdp, 1.5), "gamma"),
        (lambda mdp: solve(mdp, horizon=0), "horizon"),
        (lambda mdp: solve(mdp, method="asynchronous", order=[0, 1]), "lacks 2"),
        (lambda mdp: solve(mdp, sweeps=3), "sweeps"),
        (lambda mdp: solve("Taxi-v4"), "FiniteMDP"),
        (lambda mdp: policy_value(mdp, [0, 1, 2]), "from 0 to 1"),
        (lambda mdp: policy_value(mdp, np.ones((3, 2))), "state 0"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call(random_model(3, 2))
