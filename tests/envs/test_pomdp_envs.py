import gymnasium as gym
import numpy as np
import pytest
from helpers import command, command_json
from pomdp_cases import dense, random_pomdp

import gymzoo
from gymzoo import FiniteMDP, FinitePOMDP, InputError

UP, RIGHT, DOWN, LEFT = range(4)
NAMES = ["Tiger", "TMaze", "BlindMaze", "RandomPOMDP", "POMDP"]


@pytest.mark.parametrize("name", NAMES)
def test_it_compiles_names_its_parts_and_claims_no_exact_score(name):
    env = gym.make(f"gymzoo/{name}-v0")
    inner, agent = env.unwrapped, gymzoo.make_agent("random", env)
    fast, slow = (gymzoo.evaluate(agent, env, 5, seed=0, compiled=way) for way in (True, False))
    assert fast.compiled and np.array_equal(fast.returns, slow.returns)
    assert fast.exact is None and fast.optimal is None
    assert len(inner.observation_names) == env.observation_space.n
    assert len(inner.action_names) == env.action_space.n
    assert FinitePOMDP.from_env(env) is inner.pomdp()
    with pytest.raises(InputError, match="hides its state"):
        FiniteMDP.from_env(env)
    with pytest.raises(InputError, match="wrapped in ClipReward"):
        FinitePOMDP.from_env(gym.wrappers.ClipReward(env, 0, 1))


@pytest.mark.parametrize("name", NAMES)
def test_the_picture_shows_both_the_state_and_the_observation(name):
    env = gym.make(f"gymzoo/{name}-v0", render_mode="rgb_array").unwrapped
    frames = set()
    for env.dynamics.state, env.dynamics.seen in [(0, 0), (1, 0), (0, 1)]:
        frames.add(env.render().tobytes())
    assert len(frames) == 3


def test_steps_follow_the_model_and_pay_by_the_observation():
    model = random_pomdp(4, first=True)
    rewards = np.arange(len(model.joint_outcomes()[0]))
    model = FinitePOMDP(**model.arrays() | {"rewards": rewards})
    assert model.n_observations > 1
    env, (T, Z, R) = gym.make("gymzoo/POMDP-v0", model=model).unwrapped, dense(model)
    env.reset(seed=0)
    counts, draws = np.zeros(R.shape[1:]), 20_000
    for _ in range(draws):
        env.reset()
        s = env.dynamics.state
        observation, reward, *_ = env.step(1)
        assert reward == R[1, s, env.dynamics.state, observation]
        counts[s, env.dynamics.state, observation] += 1
    chances = np.einsum("s,st,to->sto", model.start, T[1], Z[1])
    assert (np.abs(counts - draws * chances) <= 4.5 * np.sqrt(draws * chances)).all()


def test_the_t_maze_step_by_step():
    env, cues = gym.make("gymzoo/TMaze-v0", length=2), set()
    for seed in range(8):
        cue, _ = env.reset(seed=seed)
        turn, prize = [((UP, DOWN)[cue], 4), ((DOWN, UP)[cue], -0.1)][seed % 2]
        steps = [env.step(a)[:3] for a in (LEFT, RIGHT, UP, LEFT, RIGHT, RIGHT, RIGHT, turn)]
        assert [step[0] for step in steps] == [cue, 2, 2, cue, 2, 3, 3, 3]
        assert [step[1] for step in steps] == [-0.1, 0, -0.1, 0, 0, 0, -0.1, prize]
        assert [step[2] for step in steps] == [False] * 7 + [True]
        cues.add(cue)
    assert cues == {0, 1}
    env.reset()
    assert [env.step(LEFT)[3] for _ in range(20)] == [False] * 19 + [True]


def test_a_memoryless_agent_stays_at_chance_in_the_t_maze():
    env = gym.make("gymzoo/TMaze-v0", length=5)
    agent = gymzoo.make_agent("q-learning", env, seed=0)
    gymzoo.train(agent, env, 100_000, seed=0)
    assert (gymzoo.evaluate(agent, env, 2000, seed=1).returns > 0).mean() < 0.54
    assert gymzoo.evaluate(gymzoo.make_agent("qmdp", env), env, 50, seed=1).mean == 4


def test_the_blind_maze_senses_its_four_sides():
    env = gym.make("gymzoo/BlindMaze-v0", map=["S.#", "#.G"])
    assert env.reset(seed=0)[0] == 1 + 4 + 8
    assert [env.step(a)[:3] for a in (RIGHT, DOWN, RIGHT)] == [
        (1 + 2, -1, False),
        (4 + 8, -1, False),
        (1 + 2 + 4, -1, True),
    ]
    noisy = gym.make("gymzoo/BlindMaze-v0", map=["S.#", "#.G"], noise=0.1).unwrapped.pomdp()
    assert noisy.likelihood(UP, 0, 13) == pytest.approx(0.9**4)
    assert noisy.likelihood(UP, 0, 12) == pytest.approx(0.9**3 * 0.1)


def test_the_instance_fixes_a_random_pomdp():
    made = [gym.make("gymzoo/RandomPOMDP-v0", instance=i).unwrapped.pomdp() for i in (1, 1, 2)]
    first, again, other = (dense(model)[1] for model in made)
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_resumed_run_keeps_the_hidden_state_and_the_belief(tmp_path, capsys):
    words = "train", "point-based", "gymzoo/Tiger-v0", "--seed", 0, "--out"
    command_json(capsys, *words, tmp_path / "whole", "--steps", 1000)
    command_json(capsys, *words, tmp_path / "split", "--steps", 333)
    assert command(capsys, "train", "--resume", tmp_path / "split", "--steps", 1000)[0] == 0
    whole, split = ((tmp_path / name / "episodes.csv").read_text() for name in ("whole", "split"))
    assert whole == split and whole.count("\n") == 6
