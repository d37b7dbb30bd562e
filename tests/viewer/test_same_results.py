"""Watching changes no result."""

import gymnasium as gym
import numpy as np
import pytest
from viewing import SIZE, Plain, show_of

import gymzoo
from gymzoo.viewer.history import BINS, KEPT, History


@pytest.mark.parametrize(
    ("name", "env_id", "wrap"),
    [
        ("sarsa-lambda", "FrozenLake-v1", None),
        ("q-learning", "Taxi-v4", None),
        ("q-learning", "gymzoo/BlockingMaze-v0", None),
        ("q-learning", "FrozenLake-v1", gym.wrappers.RecordEpisodeStatistics),
        (Plain, "gymzoo/RandomMDP-v0", None),
    ],
)
def test_any_mix_of_controls_gives_the_run_that_train_gives(name, env_id, wrap):
    def make():
        env = gym.make(env_id, render_mode="rgb_array")
        return wrap(env) if wrap else env

    steps, rng = 5000, np.random.default_rng(0)
    agent = gymzoo.make_agent(name, env := make(), seed=0)
    run = gymzoo.train(agent, env, steps, seed=0)

    show = show_of(name, make(), steps=steps)
    for key in ["right", "n", "space", *rng.choice([*"123456", "right", "up", "down"], 12), "f"]:
        show.press(key)
        show.advance(rng.choice([1, 1, 7, 200]))
        show.draw(SIZE)
    while not show.finished:
        show.advance(1)
    assert show.stepper.log.steps == steps and len(run.returns) > 2
    assert np.array_equal(show.stepper.returns.latest(), run.returns)
    assert np.array_equal(show.stepper.agent.q, agent.q)
    assert show.stepper.agent.rng.random() == agent.rng.random()


def test_a_watched_policy_scores_what_evaluate_does_and_leaves_no_trace():
    env = gym.make("FrozenLake-v1")
    agent = gymzoo.make_agent("q-learning", env, seed=0)
    gymzoo.train(agent, env, 50_001, seed=0)
    q, state, noise = agent.q.copy(), env.unwrapped.s, env.np_random.bit_generator.state
    viewing = gymzoo.watch(agent, env, 40, seed=3, fps=5000, size=(400, 240))
    assert np.array_equal(viewing.returns, gymzoo.evaluate(agent, env, 40, seed=3).returns)
    assert 0 < viewing.mean < 1 and np.array_equal(agent.q, q)
    assert (env.unwrapped.s, env.np_random.bit_generator.state) == (state, noise)
    assert env.render_mode is None


def test_fast_forward_trains_on_the_compiled_loop():
    show = show_of("q-learning", "gymzoo/Maze-v0")
    show.press("f")
    for _ in range(12):
        show.advance(1)
    assert show.stepper.session.compiled and show.stepper.log.steps > 100_000


def test_next_episode_stops_at_the_start_of_the_next_one():
    show = show_of("q-learning", "gymzoo/Maze-v0")
    show.press("space")
    show.press("n")
    while show.hurrying:
        show.advance(1)
    log = show.stepper.log
    assert (log.episodes, log.elapsed, show.stepper.observed.latest[0]) == (1, 0, 0) and show.paused


def test_exploring_can_be_switched_off_even_at_speed():
    show = show_of("q-learning", gym.make("gymzoo/Bandit-v0", means=[9, 0], noise=0), epsilon=1)
    show.advance(500)
    strays = show.stepper.agent.visits[0, 1]
    show.press("e")
    show.advance(500)
    assert strays > 200 and show.stepper.agent.visits[0].tolist() == [1000 - strays, strays]


def test_the_history_keeps_exact_means_in_a_fixed_memory():
    history, returns = History(), np.random.default_rng(0).normal(size=KEPT + 1001)
    for part in np.split(returns, [1, 300, 301, 70_000]):
        history.extend(part)
    middles, means = history.curve()
    assert len(means) <= BINS and history.mean == pytest.approx(returns.mean())
    assert means[1] == pytest.approx(returns[history.width : 2 * history.width].mean())
    assert means[-1] == pytest.approx(returns[-1001:].mean()) and middles[-1] == KEPT + 501
    assert np.array_equal(history.latest(), returns[-KEPT:])
