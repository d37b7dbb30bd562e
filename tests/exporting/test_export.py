"""Each model is run by ONNX Runtime, and held to what the agent itself does."""

import itertools
import sys
import zlib

import gymnasium as gym
import numpy as np
import onnx
import onnxruntime
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text, Tuple
from gymnasium.wrappers import FrameStackObservation, NormalizeObservation, TransformObservation

import gymzoo
from gymzoo.agents.registry import AGENTS
from gymzoo.features import FEATURES
from gymzoo.inspection import statistics

# As plain Python, hashing tiles warns of the overflow that it relies on.
pytestmark = [pytest.mark.usefixtures("by_hand"), pytest.mark.filterwarnings("ignore:overflow")]

PLANE = Box(np.float32([-1, 0]), np.float32([2, 5]))
MIXED = Dict(at=PLANE, kind=Discrete(3, start=-1), rest=Tuple([MultiBinary(2), Discrete(2)]))
PARTS = MultiDiscrete([2, 3], start=[1, -1])
FOUR = Discrete(4, start=2)
IMAGE = Box(0, 255, (2, 13, 14), np.uint8)


@pytest.fixture
def exported(tmp_path):
    def run(agent, *env):
        gymzoo.export(agent, path := tmp_path / "policy.onnx", *env)
        onnx.checker.check_model(path, full_check=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(path, options)
        names = [output.name for output in session.get_outputs()]

        def model(inputs):
            return dict(zip(names, session.run(None, inputs)))

        model.shapes = {each.name: each.shape for each in session.get_inputs()}
        return model

    return run


def arrays(name, space, members):
    """A batch, as the manual says to give it."""
    whole = "." not in name and isinstance(space, Tuple)
    if whole and all(isinstance(part, Discrete) for part in space):
        return {name: np.array(members)}
    if isinstance(space, Dict | Tuple):
        found = {}
        for key in space.keys() if isinstance(space, Dict) else range(len(space)):
            found |= arrays(f"{name}.{key}", space[key], [member[key] for member in members])
        return found
    if isinstance(space, Text):
        return {name: np.array([zlib.crc32(text.encode()) for text in members])}
    return {name: np.array(members, space.dtype)}


def samples(space, count=12, seed=0):
    space.seed(seed)
    return [space.sample() for _ in range(count)]


def made(name, observations, actions, **settings):
    """With random weights, and statistics from a few observations."""
    entry, rng = AGENTS[name], np.random.default_rng(0)
    agent = entry.cls(observations, actions, seed=0, **entry.settings | settings)
    if not agent.takes_vectors:
        for observation in samples(observations):
            agent.observations.encode(observation)
        agent.q = rng.normal(size=agent.q.shape)
    for part in reversed([*agent.parts()]):  # a network comes after its weights
        if hasattr(part, "weights") and part is not agent:
            part.weights[:] = rng.normal(0, 0.3, part.weights.shape)
        for k in range(getattr(part, "depth", 0)):  # or the biases would settle every choice
            part.layer(part.parameters.weights, k)[-1:] /= 10
        if type(part).__name__ == "Inputs":
            for observation in samples(observations, 5, seed=1):
                part.absorb(agent.coordinates.encode(observation))
    return agent


def assert_actions(outputs, space, actions):
    for name, wanted in arrays("action", space, actions).items():
        assert (outputs[name].dtype, outputs[name].shape) == (wanted.dtype, wanted.shape)
        np.testing.assert_allclose(outputs[name], wanted, atol=1e-4)


def assert_same(model, agent, observations=None, masks=None):
    space = agent.observation_space
    observations = observations or [*samples(space), *samples(space, 4, seed=2)]
    inputs, infos = arrays("observation", space, observations), [{}] * len(observations)
    if masks is not None:
        inputs["action_mask"], infos = masks, [{"action_mask": mask} for mask in masks]
    outputs = model(inputs)
    if "probabilities" in outputs and isinstance(agent.action_space, Discrete):
        wanted = [*map(agent.probabilities, observations, infos)]
        np.testing.assert_allclose(outputs["probabilities"], wanted, atol=1e-5)
    if hasattr(agent, "deterministic") and "deterministic" in agent.settings:
        agent = agent.frozen_copy()
        agent.deterministic = True
    actions = [agent.act(*given, explore=False) for given in zip(observations, infos)]
    assert_actions(outputs, agent.action_space, actions)
    assert any(np.ptp(each * 1.0, axis=0).any() for each in outputs.values()), "a vacuous test"


def random_masks(rows, sizes):
    rng = np.random.default_rng(0)
    parts = [rng.permuted(np.tile(np.arange(n) <= n // 3, (rows, 1)), axis=1) for n in sizes]
    return np.hstack(parts).astype(np.int8)


@pytest.mark.parametrize(
    ("observations", "actions", "settings"),
    [
        (Discrete(9, start=-3), FOUR, {}),
        (Tuple([Discrete(5, start=4), Discrete(3)]), PARTS, {}),
        (PLANE, PLANE, {"bins": [3, 7], "low": [0, 1], "high": [1, 4]}),
        (MIXED, Dict(a=Discrete(2), b=MultiBinary(2)), {"bins": 3}),
        (Box(-1, 1, (9,)), FOUR, {"bins": 8}),
        (Box(-(2**50), 2**50, (16,), np.int64), FOUR, {}),
        (Dict(grid=Box(-2, 2, (5, 7), np.int8), mission=Text(5)), FOUR, {}),
        (Discrete(2**40, start=7), Tuple([Discrete(2), FOUR]), {}),
    ],
)
def test_tables(exported, observations, actions, settings):
    agent = made("q-learning", observations, actions, **settings)
    assert_same(exported(agent), agent, samples(observations))


def test_a_growing_table_has_one_row_for_all_that_it_has_not_met(exported):
    agent = made("q-learning", space := Box(-1, 1, (9,)), FOUR)
    unmet = samples(space, seed=5)
    actions = exported(agent)({"observation": np.array(unmet)})["action"]
    assert np.array_equal(actions, 2 + agent.values(unmet).argmax(axis=1))


@pytest.mark.parametrize(
    ("observations", "features"),
    [
        *((Dict(at=PLANE, kind=Discrete(3, start=-1)), kind) for kind in FEATURES),
        (Box(-1, 1, (40,), np.float64), "tiles(tilings=4, tiles=5, size=1000)"),
        (Discrete(6, start=1), np.random.default_rng(0).normal(size=(6, 3))),
    ],
)
def test_features(exported, observations, features):
    features = {"rbf": "rbf(centres=4)", "fourier": "fourier(order=2)"}.get(str(features), features)
    agent = made("actor-critic", observations, FOUR, features=features)
    assert_same(exported(agent), agent)


@pytest.mark.parametrize(
    ("name", "observations", "actions", "settings"),
    [
        ("linear-sarsa-lambda", PLANE, FOUR, {}),
        ("differential-sarsa", Discrete(7), PARTS, {}),
        ("reinforce", Discrete(5, start=1), FOUR, {}),
        ("ppo", MIXED, FOUR, {"hidden": (6, 5)}),
        ("ppo", PLANE, PARTS, {"hidden": 5}),
        ("ppo", PLANE, PARTS, {"hidden": 5, "factored": False}),
        ("ppo", Box(-np.inf, np.inf, (3,)), Box(-0.1, 0.4, (2, 2)), {"hidden": 5}),
        ("ppo", PLANE, MIXED, {"hidden": 5}),
        ("dqn", MIXED, FOUR, {"hidden": (6, 5)}),
        ("dqn", PLANE, FOUR, {"hidden": 5, "quantiles": 3}),
        ("dqn", PLANE, PLANE, {"hidden": 5, "dueling": False, "layer_norm": False}),
        ("dqn", Tuple([Discrete(300, start=-4), PLANE, Discrete(3), Discrete(9000)]), FOUR, {}),
        ("pqn", MIXED, FOUR, {"hidden": 8}),
        ("sac", MIXED, PLANE, {"hidden": 5}),
        ("td3", PLANE, Box(-3, 1, (3,), np.float64), {"hidden": 5}),
    ],
)
def test_linear_policies_and_networks(exported, name, observations, actions, settings):
    agent = made(name, observations, actions, **settings)
    assert_same(exported(agent), agent)


@pytest.mark.parametrize(
    "space",
    [
        IMAGE,
        Tuple([PLANE, MultiDiscrete(np.full((5, 6), 2)), IMAGE, Text(4)]),
        Dict(first=Box(0, 1, (3, 2, 5, 6)), last=Box(0, 255, (2, 6, 5, 3), np.uint8)),
    ],
)
def test_images(exported, space):
    agent = made("ppo", space, FOUR, filters=2)
    agent.model.trunk.parameters.weights[:] /= 2
    assert agent.model.inputs.images
    for observation in samples(space, 1):
        agent.act(observation)  # so that one text is known, and one is not
    assert_same(exported(agent), agent, samples(space, 2))


def test_a_new_text_gets_a_free_category(exported):
    agent = made("ppo", Text(4), FOUR, hidden=5)
    for text in samples(Text(4), 50, seed=3):
        agent.observations.encode(text)
    new_texts = samples(Text(4))
    outputs = exported(agent)(arrays("observation", Text(4), new_texts))
    expected = [agent.probabilities(text) for text in new_texts]
    np.testing.assert_allclose(outputs["probabilities"], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "actions", "sizes"),
    [("sarsa", FOUR, [4]), ("dqn", FOUR, [4]), ("ppo", FOUR, [4]), ("ppo", PARTS, [2, 3])],
)
def test_masks(exported, name, actions, sizes):
    agent = made(name, PLANE, actions, **({} if name == "sarsa" else {"hidden": 5}))
    assert_same(exported(agent), agent, masks=random_masks(16, sizes))


def test_a_mask_in_the_observation(exported):
    agent = made("ppo", Dict(at=PLANE, action_mask=MultiBinary(4)), FOUR, hidden=5)
    pairs = zip(samples(PLANE), random_masks(12, [4]))
    assert_same(exported(agent), agent, [{"at": at, "action_mask": mask} for at, mask in pairs])


@pytest.mark.parametrize(("actions", "sees_rewards"), [(FOUR, False), (MIXED, True)])
def test_a_gru_remembers_as_the_agent_does(exported, actions, sees_rewards):
    settings = {"memory": 4, "sees_rewards": sees_rewards, "reward_scale": 3, "deterministic": True}
    agent = made("recurrent-ppo", PLANE, actions, **settings)
    model, observations, reward = exported(agent), samples(PLANE), 0.0
    memory = np.zeros((1, model.shapes["memory"][1]), np.float32)
    for step, (observation, following) in enumerate(itertools.pairwise(observations)):
        inputs = {"observation": observation[np.newaxis], "memory": memory}
        outputs = model(inputs | ({"reward": np.float32([reward])} if sees_rewards else {}))
        action, reward, memory = (
            agent.act(observation, explore=False),
            step % 3,
            outputs["next_memory"],
        )
        assert_actions(outputs, actions, [action])
        agent.observe(observation, action, reward, following, False, False)
        np.testing.assert_allclose(memory[0], agent.memories[0, : memory.shape[1]], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in ("random", "gradient-bandit", "ucb", "double-q-learning")),
        *((name, {}) for name in ("value-iteration", "policy-iteration", "rtdp", "lstd")),
        *((name, {}) for name in ("posterior-sampling", "smdp-q-learning", "td-lambda")),
        ("off-policy-monte-carlo", {}),
        *(
            (name, {"policy": np.tile([0.3, 0, 0.7, 0], (16, 1))})
            for name in ("off-policy-monte-carlo", "td-prediction", "tdc")
        ),
    ],
)
def test_the_other_families(exported, name, settings):
    env = gym.make("FrozenLake-v1", is_slippery=False, reward_schedule=(1, -1, -0.1))
    agent = gymzoo.make_agent(name, env, seed=0, **settings)
    gymzoo.train(agent, env, steps=40, seed=0)
    model, states = exported(agent), np.arange(16)
    for masks in (np.ones((16, 4), np.int8), random_masks(16, [4])):
        outputs = model({"observation": states, "action_mask": masks})
        wanted = np.array([agent.probabilities(s, {"action_mask": masks[s]}) for s in states])
        assert np.array_equal(outputs["action"], wanted.argmax(axis=1))
        np.testing.assert_allclose(outputs.get("probabilities", wanted), wanted, atol=1e-6)


def test_afterstates(exported):
    env = gym.make("gymzoo/TicTacToe-v0")
    agent = gymzoo.make_agent("afterstate-td", env)
    agent.v = np.random.default_rng(0).normal(size=agent.v.shape)
    boards = samples(env.observation_space, 30)
    actions = exported(agent)(arrays("observation", env.observation_space, boards))["action"]
    assert actions.tolist() == [agent.probabilities(board).argmax() for board in boards]


def test_a_belief_agent_filters_as_it_goes(exported):
    env = gym.make("gymzoo/Tiger-v0")
    agent = gymzoo.make_agent("qmdp", env, seed=0)
    model, taken = exported(agent), set()
    for seed in range(6):
        agent.reset()
        observation, memory = env.reset(seed=seed)[0], np.zeros((1, model.shapes["memory"][1]))
        for _ in range(10):
            outputs = model({"observation": np.array([observation]), "memory": memory})
            action, memory = int(outputs["action"][0]), outputs["next_memory"]
            assert agent.probabilities(observation)[action] > 0
            following, reward, *ends, _ = env.step(action)
            agent.observe(observation, action, reward, observation := following, *ends)
            taken.add(action)
            if any(ends):
                break
    assert len(taken) == 3


@pytest.mark.parametrize("epsilon", [None, 0.5])
def test_a_wrappers_statistics_are_built_in(exported, tmp_path, epsilon):
    def make():
        return NormalizeObservation(gym.make("Pendulum-v1"), epsilon or 1e-8)

    agent = made("ppo", make().observation_space, make().action_space, hidden=5)
    gymzoo.train(agent, make(), steps=20, seed=0)
    agent.save(tmp_path / "agent.npz")
    agent, env = gymzoo.load(tmp_path / "agent.npz"), make()
    raw = samples(env.unwrapped.observation_space)
    outputs = exported(agent, *[env] * bool(epsilon))({"observation": np.array(raw)})
    with statistics.frozen(agent._history.statistics, env):
        actions = [agent.act(env.observation(each), explore=False) for each in raw]
    assert_actions(outputs, env.action_space, actions)


class Contrary(gymzoo.agents.QLearning):
    def act(self, observation, info=None, explore=True):
        return 3 - super().act(observation, info, explore)


class Forgetful(gymzoo.agents.QLearning):
    def learn(self):
        pass


class Plain(gymzoo.Agent):
    def act(self, observation, info=None, explore=True):
        return 0


def test_a_subclass_that_only_learns_differently_is_exported(exported):
    agent = Forgetful(Discrete(5), FOUR)
    agent.q = np.random.default_rng(0).normal(size=(5, 4))
    assert_same(exported(agent), agent)


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        (Contrary, {}, "act is your own"),
        (Plain, {}, "act is your own"),
        ("mcts", {}, "searches"),
        ("linear-q-lambda", {"features": lambda s: [s, 1]}, "features are a Python function"),
        ("tdc", {"policy": lambda s: 0}, "policy is a Python function"),
    ],
)
def test_what_cannot_be_exported_is_refused(tmp_path, name, settings, cause):
    agent = gymzoo.make_agent(name, gym.make("FrozenLake-v1"), **settings)
    with pytest.raises(gymzoo.InputError, match=cause):
        gymzoo.export(agent, tmp_path / "new" / "policy.onnx")
    assert not [*tmp_path.iterdir()]


def test_a_wrapper_outside_the_normalisation_is_refused(tmp_path):
    inner = NormalizeObservation(gym.make("CartPole-v1"))
    clipped = TransformObservation(inner, lambda x: x.clip(-1, 1), None)
    for env, given in ((FrameStackObservation(inner, 2), None), (clipped, clipped)):
        agent = gymzoo.make_agent("ppo", env, hidden=2)
        gymzoo.train(agent, env, steps=2)
        with pytest.raises(gymzoo.InputError, match="after NormalizeObservation"):
            gymzoo.export(agent, tmp_path / "policy.onnx", given)


def test_without_onnx_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(gymzoo.InputError, match=r"gymzoo\[export\]"):
        gymzoo.export(made("sarsa", FOUR, FOUR), tmp_path / "policy.onnx")
