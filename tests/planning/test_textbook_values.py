"""Published and independently computed values for the book's problems and Gymnasium's."""

import itertools

import gymnasium as gym
import numpy as np
import pytest

import gymzoo
from gymzoo import FiniteMDP, planning, policy_value, solve
from gymzoo.planning.certified import METHODS
from gymzoo.planning.policies import uniform

every_method = pytest.mark.parametrize("method", ["auto", *METHODS])


def model(name, **arguments):
    return FiniteMDP.from_env(gym.make(name if "-v" in name else f"gymzoo/{name}-v0", **arguments))


def numbers(text):
    return np.array(text.split(), float)


def soft(solution, epsilon=0.1):
    best = solution.optimal_actions
    return (1 - epsilon) * uniform(best) + epsilon * uniform(solution.mdp.mask)


@pytest.mark.parametrize("method", ["auto", "linear", "in-place", "two-array"])
def test_the_gridworlds_under_a_random_policy(method):
    large, small = model("GridWorld"), model("SmallGridWorld")
    expected = numbers("""3.3090 8.7893 4.4276 5.3224 1.4922 1.5216 2.9923 2.2501 1.9076 0.5474
        0.0508 0.7382 0.6731 0.3582 -0.4031 -0.9736 -0.4355 -0.3549 -0.5856 -1.1831
        -1.8577 -1.3452 -1.2293 -1.4229 -1.9752""")
    v = policy_value(large, uniform(large.mask), 0.9, method=method)
    assert v == pytest.approx(expected, abs=6e-5)
    expected = -numbers("0 14 20 22 14 18 20 20 20 20 18 14 22 20 14 0")
    v = policy_value(small, uniform(small.mask), 1, method=method)
    assert v == pytest.approx(expected, abs=1e-6)


def test_the_sweeps_of_figure_4_1():
    mdp = model("SmallGridWorld")
    iterates = planning.policy_evaluation(mdp, uniform(mdp.mask), 1, in_place=False)
    rows = [iterate.v[:4] for iterate in itertools.islice(iterates, 10)]
    assert rows[1].tolist() == [0, -1.75, -2, -2] and rows[2].tolist() == [0, -2.4375, -2.9375, -3]
    assert rows[9] == pytest.approx([0, -6.1380, -8.3524, -8.9673], abs=5e-5)


@every_method
def test_the_optimal_gridworld(method):
    solution = solve(model("GridWorld"), 0.9, method=method)
    expected = numbers("""21.9775 24.4194 21.9775 19.4194 17.4775 19.7797 21.9775 19.7797 17.8018
        16.0216 17.8018 19.7797 17.8018 16.0216 14.4194 16.0216 17.8018 16.0216 14.4194 12.9775
        14.4194 16.0216 14.4194 12.9775 11.6797""")
    assert solution.v == pytest.approx(expected, abs=6e-5)
    assert [solution.ties(s) for s in (0, 1, 5, 24)] == [[1], [0, 1, 2, 3], [0, 1], [0, 3]]


def test_jacks_car_rental():
    mdp = model("CarRental")
    iterates = list(planning.policy_iteration(mdp, 0.9, policy=np.full(441, 5)))
    assert len(iterates) - 1 == 4
    for solution in (iterates[-1], solve(mdp, 0.9)):
        corners = solution.v.reshape(21, 21)[[0, 10, 20, 20, 0], [0, 10, 20, 0, 20]]
        assert corners == pytest.approx([421.414, 574.948, 636.990, 554.948, 567.769], abs=1e-3)
        moved = numbers("5 5 5 5 4 4 3 3 3 3 2 2 2 2 2 1 1 1 0 0 0")
        assert (solution.policy[-21:] - 5 == moved).all()


@every_method
def test_the_gambler(method):
    solution = solve(model("Gambler"), 1, 1e-9, method=method)
    expected = [0.002066, 0.16, 0.4, 0.403098, 0.64, 0.964333]
    assert solution.v[[1, 25, 50, 51, 75, 99]] == pytest.approx(expected, abs=1e-6)
    assert [solution.ties(s) for s in (50, 51, 64)] == [[50], [1, 49], [11, 14, 36]]
    assert solve(model("Gambler", heads=0.25), 1, method=method).v[50] == pytest.approx(0.25)
    timid = solve(model("Gambler", heads=0.55), 1, method=method)
    assert timid.v[1] == pytest.approx(0.181818, abs=1e-6)


def test_the_random_walks():
    def values(name):
        mdp = model(name)
        return policy_value(mdp, uniform(mdp.mask), 1)

    assert values("RandomWalk")[1:-1] == pytest.approx(np.arange(1, 6) / 6)
    assert values("RandomWalk19")[1:-1] == pytest.approx(np.arange(-9, 10) / 10)
    expected = [-0.9220, -0.4727, 0.9220]
    assert values("RandomWalk1000")[[1, 250, 1000]] == pytest.approx(expected, abs=1e-4)


def test_wind_cliff_and_bias():
    windy, cliff = solve(model("WindyGridworld"), 1), solve(model("CliffWalking-v1"), 1)
    assert windy.start_value == pytest.approx(-15)
    assert solve(model("WindyGridworld", diagonal=True), 1).start_value == pytest.approx(-7)
    assert policy_value(windy.mdp, soft(windy), 1)[30] == pytest.approx(-17.053, abs=1e-3)
    assert policy_value(cliff.mdp, soft(cliff), 1)[36] == pytest.approx(-50.800, abs=1e-3)
    assert solve(model("MaximizationBias"), 1).q[0, :3] == pytest.approx([-0.1, 0, -np.inf])


def test_the_best_soft_policy_on_the_cliff():
    table = gym.make("CliffWalking-v1").unwrapped.P
    P, R = np.zeros((48, 4, 48)), np.zeros((48, 4))
    for s, chosen, taken in np.ndindex(48, 4, 4):
        chance, (_, s_next, reward, _) = 0.025 + 0.9 * (chosen == taken), table[s][taken][0]
        P[s, chosen, s_next] += chance
        R[s, chosen] += chance * reward
    best = solve(FiniteMDP.from_arrays(P, R, terminal=[47]), 1)
    assert best.v[36] == pytest.approx(-20.708, abs=1e-3)


@every_method
@pytest.mark.parametrize(
    ("name", "arguments", "discounted", "total"),
    [
        ("FrozenLake-v1", {}, 0.542026, 0.823529),
        ("FrozenLake8x8-v1", {}, 0.414640, 1.0),
        ("CliffWalking-v1", {}, -12.247898, -13),
        ("CliffWalkingSlippery-v1", {}, -46.352672, -64.709176),
        ("Taxi-v4", {}, 6.327464, 7.93),
        ("Taxi-v4", {"is_rainy": True}, 2.247629, 3.954575),
    ],
)
def test_gymnasiums_tables(method, name, arguments, discounted, total):
    mdp = model(name, **arguments)
    for gamma, expected in ((0.99, discounted), (1, total)):
        solution = solve(mdp, gamma, 1e-7, method=method)
        assert solution.start_value == pytest.approx(expected, abs=1e-6)
        assert policy_value(mdp, solution.policy, gamma) == pytest.approx(solution.v, abs=1e-6)


@pytest.mark.parametrize("agent", ["value-iteration", "policy-iteration"])
@pytest.mark.parametrize(
    ("name", "limit", "stationary", "best"),
    [("FrozenLake-v1", 100, 0.740165, 0.744190), ("FrozenLake8x8-v1", 200, 0.862955, 0.913220)],
)
def test_values_within_the_time_limit(agent, name, limit, stationary, best):
    env = gym.make(name)
    assert solve(model(name), horizon=limit).start_value == pytest.approx(best, abs=1e-6)
    score = gymzoo.evaluate(gymzoo.make_agent(agent, env), env, 1)
    assert score.exact == pytest.approx(stationary, abs=1e-6)
