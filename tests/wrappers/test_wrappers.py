import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import gymzoo
from gymzoo import wrappers as w


def play(env, steps=2000):
    env.action_space.seed(0)
    seen = [env.reset(seed=0)[0]]
    for _ in range(steps):
        observation, _, *ended, _ = env.step(env.action_space.sample())
        seen.append(env.reset()[0] if any(ended) else observation)
    return seen


@pytest.mark.parametrize(
    "make",
    [
        lambda: w.IndexObservation(gym.make("CartPole-v1")),
        lambda: w.IndexObservation(gym.make("Acrobot-v1"), bins=50),
        lambda: w.FeatureObservation(gym.make("MountainCar-v0"), "fourier(2)"),
        lambda: w.IndexAction(gym.make("Pendulum-v1"), bins=3),
        lambda: w.HideComponents(gym.make("Blackjack-v1"), 1),
        lambda: w.Flicker(gym.make("CartPole-v1")),
        lambda: w.NoisyObservation(gym.make("Blackjack-v1")),
        lambda: w.NoisyObservation(gym.make("Pendulum-v1")),
        lambda: w.MergeStates(gym.make("Taxi-v4"), 7),
        lambda: w.PreviousActionReward(gym.make("Pendulum-v1")),
        lambda: w.BeliefObservation(gym.make("gymzoo/Tiger-v0")),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_gymnasium_accepts_each_and_can_make_it_again(make):
    env = make()
    check_env(env, skip_render_check=True)
    assert all(observation in env.observation_space for observation in play(env, 200))
    assert gym.make(env.spec).observation_space == env.observation_space


def test_what_each_wrapper_shows():
    def pole():
        return gym.make("gymzoo/CartPole-v0")

    def still():
        return gym.make("gymzoo/Bandit-v0", means=[[1, 2]], noise=0)

    assert np.array_equal(play(w.HideComponents(pole(), [1, 3])), np.array(play(pole()))[:, [0, 2]])
    assert np.array_equal(
        play(w.HideComponents(pole(), [1, 3])), play(gym.make("gymzoo/PositionOnlyCartPole-v0"))
    )
    assert np.mean(play(w.Flicker(still(), 0.3))) == pytest.approx(0.3, abs=0.04)
    noisy = w.NoisyObservation(pole(), 0.5)
    assert np.std([noisy.reset(seed=k)[0][1] for k in range(1000)]) == pytest.approx(0.5, abs=0.05)
    maze = gym.make("gymzoo/Maze-v0", map="S..G")
    assert play(w.MergeStates(maze, [0, 0, 1, 1])) == [s // 2 for s in play(maze)]
    env = w.PreviousActionReward(still())
    assert env.reset()[0] == (0, 2, [0]) and env.step(1)[0] == (0, 1, [2])
    assert [w.IndexAction(gym.make("Pendulum-v1"), 3).action(a)[0] for a in range(3)] == [-2, 0, 2]


def test_the_belief_wrapper_applies_bayes_rule():
    env = w.BeliefObservation(gym.make("gymzoo/Tiger-v0"))
    listen = env.unwrapped.action_names.index("listen")
    assert env.reset(seed=0)[0].tolist() == [0.5, 0.5]
    assert sorted(env.step(listen)[0]) == pytest.approx([0.15, 0.85])


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("q-learning", lambda: w.Flicker(w.MergeStates(gym.make("FrozenLake-v1"), 8), 0.2)),
        ("q-learning", lambda: w.BeliefObservation(gym.make("gymzoo/Tiger-v0"))),
        (
            "linear-sarsa-lambda",
            lambda: w.PreviousActionReward(w.NoisyObservation(gym.make("gymzoo/MountainCar-v0"))),
        ),
    ],
)
def test_wrappers_keep_the_compiled_path_and_its_results(name, make):
    learned = []
    for compiled in (True, False):
        env = make()
        agent = gymzoo.make_agent(name, env, seed=0, initial_value=1)
        run = gymzoo.train(agent, env, 777, seed=0, compiled=compiled)
        if compiled:  # resuming on another copy restores the wrappers too
            env = make()
        assert gymzoo.train(agent, env, 500, resume=run, compiled=compiled).compiled == compiled
        learned.append(agent.q if name == "q-learning" else agent.weights)
    assert np.array_equal(*learned) and gymzoo.evaluate(agent, env, 1).optimal is None
