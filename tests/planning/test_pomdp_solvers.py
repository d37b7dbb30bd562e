import time

import gymnasium as gym
import numpy as np
import pytest
from helpers import command, command_json
from pomdp_cases import FOLDER, PUBLISHED, TIGER, best_over_histories, random_pomdp

import gymzoo
from gymzoo import FinitePOMDP, InputError


def model_of(name, **arguments):
    return FinitePOMDP.from_env(gym.make(f"gymzoo/{name}-v0", **arguments))


@pytest.mark.parametrize(("gamma", "optimum"), [(None, 19.3714), (0.75, 1.933439), (0, -1)])
def test_the_bounds_meet_at_the_published_value_of_tiger(gamma, optimum):
    solution = gymzoo.solve(model_of("Tiger"), gamma, method="point-based", work=1e9)
    assert solution.start_value == solution.lower_bound == pytest.approx(optimum, rel=5e-6)
    assert 0 <= solution.upper_bound - solution.lower_bound <= 1e-6
    assert [solution.action([p, 1 - p]) for p in (0.5, 0.999, 0.001)] == [0, 2, 1]


def test_qmdp_on_tiger_by_hand():
    solution = gymzoo.solve(model_of("Tiger"), method="qmdp")
    assert solution.start_value == solution.upper_bound == pytest.approx(-1 + 0.95 * 10 / 0.05)
    assert solution.lower_bound == pytest.approx(-1 / 0.05)


@pytest.mark.parametrize("length", [1, 10, 300])
def test_the_t_maze_is_worth_a_straight_walk(length):
    solution = gymzoo.solve(model_of("TMaze", length=length), work=1e9)
    assert [solution.lower_bound, solution.upper_bound] == pytest.approx([4 * 0.99**length] * 2)


def test_a_fully_observed_problem_has_the_value_of_its_mdp():
    env = gym.make("FrozenLake-v1")
    solution = gymzoo.solve(FinitePOMDP.from_env(env), 0.9, work=1e9)
    optimum = gymzoo.solve(gymzoo.FiniteMDP.from_env(env), 0.9, 1e-10).start_value
    assert solution.lower_bound <= optimum <= solution.upper_bound <= solution.lower_bound + 1e-6


@pytest.mark.parametrize("seed", range(16))
def test_the_bounds_hold_the_optimum_at_every_budget(seed):
    model = random_pomdp(seed, ends=seed % 2, first=seed % 3, gamma=0.2)
    value = best_over_histories(model, 4)
    assert gymzoo.solve(model, horizon=4).start_value == pytest.approx(value)
    tail = np.abs(model.mdp.expected_rewards).max() * 0.2**4 / 0.8
    solutions = [gymzoo.solve(model, work=work) for work in (1, 1e4, 1e7)]
    for solution in (gymzoo.solve(model, method="qmdp"), *solutions):
        assert solution.lower_bound <= value + tail and value - tail <= solution.upper_bound
    assert solutions[-1].error_bound < 1e-3


@pytest.mark.parametrize("name", [name for name, facts in PUBLISHED.items() if "sarsop" in facts])
def test_the_bounds_agree_with_sarsop(name):
    theirs = PUBLISHED[name]["sarsop"]
    ours = gymzoo.solve(FinitePOMDP.read(FOLDER / name), work=5e8)
    assert ours.lower_bound <= theirs["upper"] + 1e-4 and theirs["lower"] - 1e-4 <= ours.upper_bound
    if theirs["upper"] - theirs["lower"] < 1e-3:
        assert ours.lower_bound == pytest.approx(theirs["lower"], abs=1e-3)


def test_work_repeats_exactly_and_seconds_stop_the_search():
    model = model_of("RandomPOMDP", states=30)
    first, again = (gymzoo.solve(model, work=1e8) for _ in range(2))
    assert np.array_equal(first.vectors, again.vectors) and first.error_bound > 0.1
    started = time.process_time()
    gymzoo.solve(model, seconds=0.2)
    assert time.process_time() - started < 1


@pytest.mark.parametrize(("name", "arguments"), [("Tiger", {}), ("RandomPOMDP", {"terminals": 1})])
def test_the_agent_earns_what_the_solver_promises(name, arguments):
    env = gym.make(f"gymzoo/{name}-v0", **arguments)
    solution = gymzoo.solve(FinitePOMDP.from_env(env), work=3e8)
    agent = gymzoo.make_agent("point-based", env, work=3e8)
    score = gymzoo.evaluate(agent, env, 10_000, gamma=0.95, seed=0)
    margin = score.interval[1] - score.interval[0]  # four standard errors
    assert score.compiled
    assert solution.lower_bound - margin < score.mean < solution.upper_bound + margin


def test_point_based_pays_for_information_where_qmdp_does_not():
    # A guess ends the episode and pays 1 or -1. Waiting is free; a look costs 0.1 and tells all.
    stay, end = np.eye(3), np.eye(3)[[2, 2, 2]]
    blank, telling = np.eye(2)[[0, 0, 0]], np.eye(2)[[0, 1, 0]]
    model = FinitePOMDP.from_arrays(
        [end, end, stay, stay],
        [blank, blank, blank, telling],
        [[1, -1, 0, -0.1], [-1, 1, 0, -0.1], [0, 0, 0, 0]],
        actions_first=True,
        terminal=[2],
    )
    env = gym.make("gymzoo/POMDP-v0", model=model)
    scores = [gymzoo.evaluate(gymzoo.make_agent(n, env), env, 20) for n in ("qmdp", "point-based")]
    assert [score.mean for score in scores] == pytest.approx([0, 0.9])


@pytest.mark.parametrize("name", ["qmdp", "point-based"])
def test_an_agent_fed_by_hand_tracks_forgets_obeys_masks_and_reloads(name, tmp_path, monkeypatch):
    agent = gymzoo.make_agent(name, gym.make("gymzoo/Tiger-v0"), seed=0)
    agent.observe(2, 0, -1, 0, False, False)
    agent.observe(0, 0, -1, 0, False, False)
    assert agent.belief[0] == pytest.approx(0.85**2 / (0.85**2 + 0.15**2))
    agent.save(tmp_path / "agent.npz")
    monkeypatch.setattr(type(agent), "solve", None)  # loading must not plan again
    for twin in (gymzoo.load(tmp_path / "agent.npz"), agent):
        assert twin.act(0) == 2 and twin.act(0, {"action_mask": [1, 1, 0]}) == 0
        twin.observe(0, 0, -1, 0, False, True)
        assert twin.probabilities(2).tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gamma": 1}, "needs a horizon"),
        ({"method": "value-iteration"}, "method for a POMDP"),
        ({"seconds": 0}, "seconds must be above 0"),
        ({"second": 1}, "did you mean 'seconds'"),
        ({"method": "qmdp", "horizon": 2}, "takes no horizon"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        gymzoo.solve(model_of("Tiger"), **options)


def test_the_command_prints_both_bounds(tmp_path, capsys):
    path = tmp_path / "tiger.POMDP"
    path.write_text(TIGER)
    for problem in (path, "gymzoo/Tiger-v0"):
        report = command_json(capsys, "solve", problem)
        assert report["start_value"] == pytest.approx(19.3714, abs=1e-4)
        assert report["lower_bound"] == report["start_value"] <= report["upper_bound"]
    status, out, _ = command(capsys, "solve", path, "--method", "qmdp")
    assert status == 0 and "Lower bound  -20\nUpper bound  189" in out
    path.write_text(TIGER.replace("0.15 0.85", "0.15 0.75"))
    status, _, err = command(capsys, "solve", path)
    assert status == 2 and "line 11" in err
