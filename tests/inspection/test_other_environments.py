import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
from helpers import feed, spaces, table_env
from own_agents import PlainQ
from strangers import CONVENTIONS, Stretch, Thermostat, Walk, shelves

import gymzoo
from gymzoo import InputError, evaluate, make_agent, train
from gymzoo.agents import QLearning
from gymzoo.checking.agent_checker import play_by_hand
from gymzoo.encoding.grid import action_encoder
from gymzoo.wrappers import IndexAction, IndexObservation


@pytest.mark.parametrize("name", ["sarsa", "off-policy-monte-carlo", "linear-q-lambda", "random"])
def test_no_unavailable_action_is_played_under_any_convention(name):
    """The environment raises at one."""
    rng = np.random.default_rng(0)
    for instance, convention in enumerate(3 * CONVENTIONS):
        parts = [None, [2, 2], [3, 2, 4]][rng.integers(3)]
        env = shelves(
            convention, instance=instance, parts=parts, nested=bool(parts and instance % 2)
        )
        env = IndexAction(env) if rng.random() < 0.3 else env
        agent = make_agent(name, env, seed=0)
        assert train(agent, env, 150, seed=0).steps == 150
        assert evaluate(agent, env, 5, seed=1).lengths.all()


@pytest.mark.parametrize("convention", ["plural", "method", "wrapper"])
def test_a_plain_agent_finds_every_mask_in_info(convention):
    gymzoo.check_agent(PlainQ, lambda: shelves(convention))


@pytest.mark.parametrize(
    ("space", "mask", "allowed"),
    [
        (MultiDiscrete([2, 2]), [0, 1, 1, 0], [[1, 0]]),
        (MultiDiscrete([2, 2]), (np.int8([0, 1]), np.int8([1, 1])), [[1, 0], [1, 1]]),
        (MultiDiscrete([2, 3]), [0, 1, 0, 0, 0, 1], [[0, 1], [1, 2]]),
        (MultiBinary(3), np.int8([0, 1, 2]), [[0, 1, 0], [0, 1, 1]]),
        (MultiBinary(2), [1, 0, 1, 1], [[0, 0], [0, 1]]),
        (Tuple([Discrete(2), Discrete(2)]), ([0, 1], None), [[1, 0], [1, 1]]),
        (Dict(a=Discrete(2), b=Discrete(3)), {"a": [1, 0], "b": [0, 0, 1]}, [[0, 2]]),
    ],
)
def test_each_part_of_an_action_is_masked(space, mask, allowed):
    actions = action_encoder(space)
    found = np.flatnonzero(actions.available(None, {"action_mask": mask}))
    assert [actions.coordinates.encode(actions.decode(a)).tolist() for a in found] == allowed


@pytest.mark.parametrize("mask", [[0, -np.inf, 0], [0, 1, 2]])
def test_penalties_or_a_list_of_actions_are_not_taken_for_flags(mask):
    with pytest.raises(InputError, match="0 or 1"):
        QLearning(*spaces(1, 3)).act(0, {"action_mask": mask})


class Pairs(gym.Env):
    """Arms {0, 1} and then {2, 3}, behind one observation. Arms 1 and 2 pay."""

    observation_space, action_space = spaces(1, 4)

    def reset(self, *, seed=None, options=None):
        self.second = False
        return 0, {"action_mask": [1, 1, 0, 0]}

    def step(self, action):
        done, self.second = self.second, True
        return 0, float(action in (1, 2)), done, False, {"action_mask": [0, 0, 1, 1]}


@pytest.mark.parametrize("name", ["reinforce", "gradient-bandit", "off-policy-monte-carlo"])
def test_the_mask_that_an_action_was_chosen_under_is_the_one_learned_from(name):
    agent = make_agent(name, Pairs(), seed=0)
    train(agent, Pairs(), 6000, seed=0)
    assert evaluate(agent, Pairs(), seed=0).mean > 1.9


def test_an_importance_ratio_uses_the_acting_mask():
    agent = make_agent(
        "td-prediction", Pairs(), policy=[[0.1, 0.3, 0.3, 0.3]], behaviour="uniform", alpha=1
    )
    agent.act(0, {"action_mask": [1, 1, 0, 0]})
    feed(agent, (0, 1, 1, 0, False, False, {"action_mask": [0, 0, 1, 1]}))
    assert agent.v[0] == pytest.approx(0.75 / 0.5)


class Remembering(gymzoo.Agent):
    def __init__(self, observation_space, action_space, seed=None):
        super().__init__(observation_space, action_space, seed)
        self.kept = []

    def act(self, observation, info=None, explore=True):
        return int(self.rng.integers(2))

    def update(self):
        self.kept.append(self.transition)


@pytest.mark.parametrize("name", ["q-learning", Remembering])
@pytest.mark.parametrize("way", ["train", "by hand", "watch"])
def test_an_array_changed_in_place_teaches_what_copies_do(name, way, tmp_path):
    learned = []
    for env in (Walk(in_place=True), Walk()):
        agent = make_agent(name, env, seed=0)
        if way == "watch":
            gymzoo.watch(agent, env, steps=60, learn=True, record=tmp_path / "a.gif", stride=30)
        else:
            (train if way == "train" else play_by_hand)(agent, env, 60, seed=0)
        learned.append(repr(agent.kept if name is Remembering else agent.q))
    assert learned[0] == learned[1]


@pytest.mark.parametrize("name", ["q-learning", "linear-sarsa-lambda"])
@pytest.mark.parametrize("bounds", [(0, 1), (-1, 15), (-100, 100), (0, 1e4), (-np.inf, 1e9)])
def test_bounds_that_are_placeholders_are_measured(name, bounds):
    env = Thermostat(*bounds)
    agent = make_agent(name, env, seed=0)
    train(agent, env, 4000, seed=0)
    assert evaluate(agent, env, 200, seed=1).mean > 0.9
    assert f"[{agent.bounds[0][0]:.3g}, {agent.bounds[1][0]:.3g}]" in agent.describe()


@pytest.mark.parametrize("name", ["MountainCar-v0", "Acrobot-v1", "Pendulum-v1"])
def test_bounds_that_are_right_are_kept(name):
    env = gym.make(name)
    low, high = make_agent("q-learning", env).bounds
    assert (low == env.observation_space.low).all() and (high == env.observation_space.high).all()


def test_calibration_leaves_no_trace():
    counted = wrappers.RecordEpisodeStatistics(gym.make("CartPole-v1"))
    env = wrappers.NormalizeObservation(counted)
    env.reset(seed=1)
    twin = copy.deepcopy(env)
    make_agent("q-learning", env)
    assert counted.episode_count == 0 and not counted.return_queue
    assert np.array_equal(env.step(1)[0], twin.step(1)[0])


def test_wide_bounds_of_actions_are_bounds():
    agent = make_agent("ppo", _Fixed(Discrete(1), Box(0, 250_000, (1,)), 0, 0.0), seed=0)
    played = [agent.act(0)[0] for _ in range(300)]
    assert abs(np.mean(played) - 125_000) < 15_000 and np.std(played) > 50_000


class _Fixed(gym.Env):
    def __init__(self, observation_space, action_space, observation, reward):
        self.observation_space, self.action_space = observation_space, action_space
        self.shown, self.reward = observation, reward

    def reset(self, *, seed=None, options=None):
        return self.shown, {}

    def step(self, action):
        return self.shown, self.reward, np.True_, False, {}


@pytest.mark.parametrize("name", ["q-learning", "linear-sarsa-lambda", "random", PlainQ])
def test_near_misses_of_shape_are_taken(name):
    cases = [(Discrete(3), np.array([1])), (Discrete(3), 1.0)]
    for space, observation in cases + [(Box(0, 1, (1,)), 0.5)] * (name is not PlainQ):
        env = _Fixed(space, Discrete(2), observation, np.array([2.0]))
        assert train(make_agent(name, env), env, 3).returns.tolist() == [2, 2, 2]


@pytest.mark.parametrize("name", ["q-learning", PlainQ])
@pytest.mark.parametrize(
    ("method", "old", "advice"),
    [
        ("step", lambda self, action: (0, 1.0, False, {}), r"Old\.step returns 4 values"),
        ("reset", lambda self: (0, {}), r"Old\.reset must take a seed"),
        ("reset", lambda self, seed=None, options=None: 0, r"Old\.reset must return two"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_the_old_interface_is_named(name, method, old, advice):
    bare = type("Old", (_Fixed,), {method: old})(*spaces(2, 2), 0, 1.0)
    for env in (bare, wrappers.TimeLimit(wrappers.PassiveEnvChecker(bare), 5)):
        with pytest.raises(InputError, match=advice):
            train(make_agent(name, env), env, 5, seed=0)


@pytest.mark.parametrize("space", [Discrete(2**62), Tuple([Discrete(100, start=2**60)])])
def test_huge_whole_numbers_are_told_apart(space):
    agent = QLearning(space, Discrete(2))
    for i in range(100):
        agent.act(2**60 + i if isinstance(space, Discrete) else (2**60 + i,))
    assert len(agent.observations.numbers) == 100


@pytest.mark.parametrize("bits", [np.random.MT19937, np.random.Philox, np.random.SFC64])
def test_any_generator_can_be_evaluated_and_resumed(bits):
    def start():
        env = gym.make("FrozenLake-v1")
        env.np_random = np.random.Generator(bits(0))
        return make_agent("q-learning", env, seed=0), env

    agent, env = start()
    run = train(agent, env, 100)
    evaluate(agent, env, 3, seed=0)
    assert np.array_equal(train(agent, env, 200, resume=run).lengths, train(*start(), 300).lengths)


class Long(gym.Env):
    observation_space, action_space = spaces(1, 1)

    def reset(self, *, seed=None, options=None):
        self.clock = 0
        return 0, {}

    def step(self, action):
        self.clock += 1
        return 0, 1.0, self.clock == 2304, False, {}


@pytest.mark.parametrize("teach", [train, play_by_hand])
def test_episodes_as_long_as_those_of_training_are_scored_whole(teach, tmp_path):
    agent = make_agent("q-learning", Long())
    teach(agent, Long(), 3000, seed=0)
    agent.save(tmp_path / "agent.npz")
    score = evaluate(gymzoo.load(tmp_path / "agent.npz"), Long(), 2)
    assert score.mean == 2304 and not score.capped and "capped" not in repr(score)


def test_the_optimum_of_a_machine_that_rarely_fails():
    env = table_env([[[(1 - 1 / 5000, 0, 1.0, False), (1 / 5000, 0, 1.0, True)]]])
    score = evaluate(make_agent("random", env), env, 400, seed=0)
    assert score.optimal == pytest.approx(5000) and score.exact == pytest.approx(5000)
    assert score.interval[0] < 5000 < score.interval[1]
    table = {"id": "gymzoo/FiniteMDP-v0", "model": env.unwrapped.model()}
    scores = gymzoo.compare(["random"], table, seeds=2, episodes=20, jobs=1)["random"].scores
    assert scores["regret"] == pytest.approx(20 * (5000 - scores["mean_return"]), abs=1)


@pytest.mark.parametrize(
    "wrap",
    [wrappers.NormalizeObservation, lambda env: IndexObservation(env, bins=40, limit=5000)],
)
def test_an_agent_brings_its_wrappers_statistics_to_a_new_wrapper(wrap, tmp_path):
    env = wrap(gym.make("CartPole-v1"))
    agent = make_agent("q-learning", env, seed=0)
    train(agent, env, 3000, seed=0)
    agent.save(tmp_path / "agent.npz")
    scores = [evaluate(agent, env, 5, seed=1).returns for _ in range(2)]
    loaded = gymzoo.load(tmp_path / "agent.npz")
    scores.append(evaluate(loaded, wrap(gym.make("CartPole-v1")), 5, seed=1).returns)
    assert np.array_equal(scores[0], scores[1]) and np.array_equal(scores[0], scores[2])


def test_scoring_leaves_a_wrapper_as_it_was():
    env = Stretch(gym.make("CartPole-v1"))
    evaluate(make_agent("random", env), env, 3, seed=0)
    assert env.extremes.least == 0


@pytest.mark.parametrize("name", ["q-learning", PlainQ])
def test_scores_are_in_the_environments_own_reward(name):
    bare = table_env([[[(1.0, 0, 7.0, False)]]], limit=3)
    env = wrappers.ClipReward(wrappers.NormalizeReward(bare), -1, 1)
    agent = make_agent(name, env)
    assert set(train(agent, env, 30).returns) == {21} and evaluate(agent, env, 2).mean == 21
    assert agent.q[0][0] < 30  # but it learns from the wrapper's, which are at most 1


def test_a_few_texts_never_share_a_category(tmp_path):
    agent = gymzoo.agents.LinearSarsaLambda(gym.spaces.Text(9), Discrete(1), alpha=1, lam=0)
    texts = [f"door{n}" for n in range(60)]
    feed(agent, *[(text, 0, n, text, True) for n, text in enumerate(texts)])
    agent.save(tmp_path / "agent.npz")
    values = gymzoo.load(tmp_path / "agent.npz").values(texts[::-1])
    assert values.ravel().tolist() == [*range(60)][::-1]
