import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from own_agents import PlainQ

import gymzoo
from gymzoo import InputError, make_agent, train

COMPILED = [
    ("FrozenLake-v1", {}),
    ("FrozenLake8x8-v1", {"success_rate": 1.0, "max_episode_steps": 7}),
    ("FrozenLake-v1", {"desc": ["SFS", "FHF", "SFG"], "reward_schedule": (5, -2, -0.1)}),
    ("Taxi-v4", {}),
    ("Taxi-v4", {"is_rainy": True}),
    ("CliffWalking-v1", {}),
    ("CliffWalkingSlippery-v1", {}),
    ("gymzoo/Maze-v0", {"slip": 0.2, "starts": 3, "pits": 2}),
    ("gymzoo/RandomMDP-v0", {"noise": 1.0, "successors": 11, "terminals": 1}),
    ("gymzoo/Bandit-v0", {"drift": 0.1}),
]


def trained(env, steps=2000, **options):
    agent = make_agent("q-learning", env, seed=0)
    return agent, train(agent, env, steps, seed=0, **options)


@pytest.mark.parametrize(("name", "arguments"), COMPILED)
def test_both_paths_give_the_same_run_and_leave_the_same_environment(name, arguments):
    fast_env, slow_env = gym.make(name, **arguments), gym.make(name, **arguments)
    (fast, fast_run), (slow, slow_run) = trained(fast_env), trained(slow_env, compiled=False)
    assert fast_run.compiled and not slow_run.compiled
    assert np.array_equal(fast.q, slow.q) and fast.visits.sum() == 2000
    assert np.array_equal(fast_run.returns, slow_run.returns)
    assert np.array_equal(fast_run.lengths, slow_run.lengths)
    last_actions = [getattr(env.unwrapped, "lastaction", 0) for env in (fast_env, slow_env)]
    assert last_actions[0] == last_actions[1]
    for _ in range(250):  # past every time limit
        assert fast_env.step(0)[:4] == slow_env.step(0)[:4]


class Generous(FrozenLakeEnv):
    def step(self, action):
        observation, _, *rest = super().step(action)
        return observation, 1.0, *rest


def patched_lake():
    env = gym.make("FrozenLake-v1")
    step = env.unwrapped.step
    env.unwrapped.step = lambda action: step(action)
    return env


@pytest.mark.parametrize(
    "make",
    [
        lambda: gym.wrappers.TransformReward(gym.make("FrozenLake-v1"), lambda r: r + 1),
        lambda: gym.wrappers.TransformReward(gym.make("gymzoo/Maze-v0"), lambda r: r + 1),
        lambda: gym.make("Taxi-v4", fickle_passenger=True),
        lambda: gym.make("FrozenLake-v1", success_rate=1.5),
        Generous,
        patched_lake,
    ],
)
def test_a_table_that_could_be_wrong_is_neither_compiled_nor_scored(make):
    env = make()
    agent, run = trained(env, 200)
    score = gymzoo.evaluate(agent, env, 2)
    assert not run.compiled and score.exact is None and score.optimal is None


def test_a_step_patched_on_the_class_is_noticed(monkeypatch):
    step = FrozenLakeEnv.step
    monkeypatch.setattr(FrozenLakeEnv, "step", lambda self, action: step(self, action))
    assert not trained(gym.make("FrozenLake-v1"), 10)[1].compiled


def test_the_live_table_is_read_again_after_an_edit():
    env = gym.make("FrozenLake-v1")
    trained(env, 10)
    for a in range(4):
        env.unwrapped.P[0][a][:] = [(1.0, 15, 7.0, True)]
    assert trained(env, 10)[1].returns.tolist() == [7.0] * 10


@pytest.mark.parametrize("compiled", [True, False])
def test_budgets_are_exact(compiled):
    env = gym.make("Taxi-v4")
    agent = make_agent("sarsa", env, seed=0)
    assert train(agent, env, steps=1234, compiled=compiled).steps == agent.steps == 1234
    run = train(agent, env, episodes=7, compiled=compiled)
    assert len(run.returns) == 7 and run.lengths.sum() == run.steps
    assert train(agent, env, steps=0).steps == train(agent, env, episodes=0).steps == 0
    assert train(agent, env, steps=5, episodes=100, compiled=compiled).steps == 5


@pytest.mark.parametrize("wrap", [lambda env: env, gym.wrappers.RecordEpisodeStatistics])
@pytest.mark.parametrize("name", ["sarsa", PlainQ])
def test_a_run_in_pieces_equals_an_unbroken_one(name, wrap):
    def start():
        env = wrap(gym.make("Taxi-v4", max_episode_steps=20))
        return make_agent(name, env, seed=0), env

    whole = train(*start(), 300, seed=1)
    agent, env = start()
    run = train(agent, env, 7, seed=1)
    for piece, compiled in ((13, False), (1, True), (179, False), (100, True)):
        run = train(agent, env, piece, resume=run, compiled=compiled)
    assert run.steps == 300 and np.array_equal(run.returns, whole.returns)


def test_one_run_can_be_resumed_twice_on_fresh_environments():
    agent, run = trained(gym.make("FrozenLake-v1"), 101)
    first, second = (
        train(copy.deepcopy(agent), gym.make("FrozenLake-v1"), 500, resume=run) for _ in range(2)
    )
    whole = trained(gym.make("FrozenLake-v1"), 601)[1]
    assert first.lengths.tolist() == second.lengths.tolist() == whole.lengths.tolist()
    assert run.steps == 101


def test_a_foreign_environment_that_was_used_in_between_starts_a_new_episode(caplog):
    env = gym.wrappers.RecordEpisodeStatistics(gym.make("Taxi-v4", max_episode_steps=10))
    agent, run = trained(env, 5)
    gymzoo.evaluate(agent, env, 1)
    run = train(agent, env, 10, resume=run)
    assert "new episode" in caplog.text and run.lengths.tolist() == [10]


def test_a_callback_sees_exact_steps_may_evaluate_and_may_stop():
    env, seen = gym.make("FrozenLake-v1"), []
    agent = make_agent("q-learning", env, seed=0)

    def callback(run):
        seen.append(run.steps)
        gymzoo.evaluate(agent, env, 3, seed=5)
        return run.steps == 900

    run = train(agent, env, 5000, seed=0, callback=callback, every=300)
    assert seen == [300, 600, 900] and run.steps == 900
    assert np.array_equal(agent.q, trained(gym.make("FrozenLake-v1"), 900)[0].q)


def test_the_progress_bar_reaches_the_budget(capsys):
    trained(gym.make("Taxi-v4"), 2000, progress=True)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("wrapper", "change", "cause"),
    [
        (gym.wrappers.TransformReward, (lambda _: np.nan,), "finite"),
        (gym.wrappers.TransformReward, (lambda _: np.ones(2),), "single number"),
        (gym.wrappers.TransformObservation, (lambda s: s and s + 99, None), "outside its space"),
        (gym.wrappers.TransformObservation, (lambda s: -s, None), "outside its space"),
    ],
)
def test_a_misbehaving_environment_is_named_and_damages_nothing(wrapper, change, cause):
    env = wrapper(gym.make("FrozenLake-v1"), *change)
    agent = make_agent("q-learning", env, seed=0)
    with pytest.raises(InputError, match=cause):
        train(agent, env, 100, seed=0)
    assert not agent.q.any()


def test_an_error_inside_the_environment_comes_through_the_compiled_loop():
    env = gym.wrappers.TransformReward(gym.make("FrozenLake-v1"), lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        trained(env)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({}, "budget"), ({"steps": -1}, "at least 0"), ({"steps": 1.5}, "whole number")],
)
def test_a_bad_budget_is_refused(options, cause):
    env = gym.make("Taxi-v4")
    with pytest.raises(InputError, match=cause):
        train(make_agent("random", env), env, **options)


def test_an_agent_for_other_spaces_is_refused():
    with pytest.raises(InputError, match="observation_space"):
        train(make_agent("sarsa", gym.make("FrozenLake-v1")), gym.make("Taxi-v4"), 1)


def test_an_overridden_method_of_one_of_our_agents_is_called():
    class Stubborn(gymzoo.agents.QLearning):
        def act(self, observation, info=None, explore=True):
            return 2

    class Idle(gymzoo.agents.QLearning):
        def learn(self):
            self.seen = [*getattr(self, "seen", []), self.transition]

    env = gym.make("CliffWalking-v1")
    stubborn, idle = make_agent(Stubborn, env), make_agent(Idle, env)
    assert not train(stubborn, env, 50).compiled and not train(idle, env, 50).compiled
    assert stubborn.visits[:, 2].sum() == len(idle.seen) == 50 and not idle.q.any()
    assert gymzoo.evaluate(stubborn, env, 1, cap=5).exact is None


def test_spaces_that_do_not_start_at_zero():
    class Shifted(gym.Env):
        observation_space = gym.spaces.Discrete(2, start=-5)
        action_space = gym.spaces.Discrete(3, start=10)

        def reset(self, **_):
            return -4, {}

        def step(self, action):
            return -5, float(action == 12), True, False, {}

    agent, _ = trained(Shifted(), 500)
    assert agent.act(-4, explore=False) == 12 and agent.q.tolist() == [[0, 0, 0], [0, 0, 1]]
