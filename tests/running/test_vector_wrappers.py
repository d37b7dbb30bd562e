"""Masks, statistics and returns behind the wrappers of a vector environment, inner and outer."""

import contextlib
import functools

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorWrapper
from gymnasium.wrappers import vector as vector_wrappers
from gymnasium.wrappers.utils import RunningMeanStd

import gymzoo
from gymzoo.errors import InputError
from gymzoo.inspection.vector_statistics import merge_moments
from gymzoo.wrappers import IndexObservation

pytestmark = pytest.mark.usefixtures("by_hand")

EPISODE_LENGTHS = (2, 3, 4)
EXPECTED_EPISODES = {(2, 1 + 2), (3, 1 + 2 + 3), (4, 1 + 2 + 3 + 4)}
VECTOR_CLASSES = [SyncVectorEnv, pytest.param(AsyncVectorEnv, marks=pytest.mark.slow)]


class TimerEnv(gym.Env):
    """Observes (time, episode_length) and pays the time. `step` asserts that the mask is obeyed."""

    def __init__(self, episode_length, mask_form="info"):
        self.episode_length = episode_length
        self.mask_form = mask_form
        self.action_space = gym.spaces.Discrete(3)
        self.observation_space = gym.spaces.Box(-np.inf, np.inf, (2,))
        if mask_form == "method":
            self.action_masks = self.get_mask
        if mask_form == "observation":
            self.observation_space = gym.spaces.Dict(
                action_mask=gym.spaces.MultiBinary(3), timer=self.observation_space
            )

    def get_mask(self):
        return np.eye(3, dtype=np.int8)[(self.time + self.episode_length) % 3]

    def get_observation_and_info(self):
        timer = np.float32([self.time, self.episode_length])
        if self.mask_form == "observation":
            return {"action_mask": self.get_mask(), "timer": timer}, {}
        return timer, {"action_mask": self.get_mask()} if self.mask_form == "info" else {}

    def reset(self, *, seed=None, options=None):
        self.time = 0
        return self.get_observation_and_info()

    def step(self, action):
        assert self.mask_form is None or self.get_mask()[action]
        self.time += 1
        observation, info = self.get_observation_and_info()
        return observation, float(self.time), False, self.time == self.episode_length, info


def make_timer(episode_length, mask_form="info", wrapper_classes=()):
    env = TimerEnv(episode_length, mask_form)
    for wrapper_class in wrapper_classes:
        env = wrapper_class(env)
    return env


@pytest.fixture(autouse=True)
def shorten_calibration(monkeypatch):
    monkeypatch.setattr("gymzoo.inspection.calibration.STEPS", 20)


@pytest.fixture
def make_vector():
    with contextlib.ExitStack() as stack:

        def make_vector(vector_class, mask_form="info", wrapper_classes=(), **options):
            factories = [
                functools.partial(make_timer, length, mask_form, wrapper_classes)
                for length in EPISODE_LENGTHS
            ]
            return stack.enter_context(contextlib.closing(vector_class(factories, **options)))

        yield make_vector


def train_ppo(envs, steps=30):
    """The rollout is longer than `steps`, so the buffer keeps every transition."""
    agent = gymzoo.make_agent("ppo", envs, rollout=64, copies=3, seed=0)
    return agent, gymzoo.train(agent, envs, steps, seed=0)


def get_episodes(run):
    return set(zip(run.lengths, run.returns))


def assert_true_transitions(agent, run):
    """The last two coordinates are (time, episode_length), also for final observations."""
    assert get_episodes(run) == EXPECTED_EPISODES
    rows = range(2 * run.steps)
    timers = np.array([agent.buffer.observations.get(row)[-2:].copy() for row in rows])
    assert np.array_equal(timers[1::2], timers[::2] + np.array([1, 0]))
    expected_masks = np.eye(3)[timers[::2].sum(axis=1).astype(int) % 3]
    assert np.array_equal(agent.buffer.masks[: 2 * run.steps : 2], expected_masks)


def get_bounds(agent):
    coordinates = agent.observations.coordinates
    return np.array([coordinates.low, coordinates.high])


@pytest.mark.parametrize("mask_form", ["info", "method", "observation"])
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("vector_class", VECTOR_CLASSES)
def test_masks_and_final_observations_survive_dict_info_to_list(
    make_vector, vector_class, mode, mask_form
):
    inner_wrappers = [wrappers.FlattenObservation]  # hides a mask in the observation
    envs = make_vector(vector_class, mask_form, inner_wrappers, autoreset_mode=mode)
    assert_true_transitions(*train_ppo(vector_wrappers.DictInfoToList(envs)))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.DISABLED])
def test_a_mask_hidden_by_a_vector_observation_wrapper_is_obeyed(make_vector, mode):
    envs = make_vector(SyncVectorEnv, "observation", autoreset_mode=mode)
    envs = vector_wrappers.FilterObservation(envs, ["timer"])
    assert_true_transitions(*train_ppo(vector_wrappers.FlattenObservation(envs)))


def test_the_mask_method_of_a_vector_wrapper_is_obeyed(make_vector):
    class BatchedMasks(VectorWrapper):
        def action_masks(self):
            return np.array(self.unwrapped.call("get_mask"))

    assert_true_transitions(*train_ppo(BatchedMasks(make_vector(SyncVectorEnv, None))))


@pytest.mark.slow
def test_a_pending_autoreset_is_not_learned_as_a_transition(make_vector):
    class EpisodeOffset(gym.ObservationWrapper):
        offset = 0

        def reset(self, **kwargs):
            self.offset += 3  # which tells episodes apart, and keeps the expected masks
            return super().reset(**kwargs)

        def observation(self, observation):
            return observation + np.float32([0, self.offset])

    envs = make_vector(AsyncVectorEnv, "info", [EpisodeOffset], shared_memory=False)
    _, info = envs.reset()
    for _ in range(2):
        _, _, _, truncated, info = envs.step(info["action_mask"].argmax(axis=1))
    assert truncated.tolist() == [True, False, False]
    assert_true_transitions(*train_ppo(envs))


@pytest.mark.parametrize("mask_form", ["info", "method", "observation"])
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("vector_class", VECTOR_CLASSES)
def test_calibration_obeys_each_mask(make_vector, vector_class, mode, mask_form):
    envs = make_vector(vector_class, mask_form, autoreset_mode=mode)
    agent = gymzoo.make_agent("q-learning", vector_wrappers.DictInfoToList(envs))
    # Sub-environment 0 reaches times 0 to 2, and the margin is a quarter of that range.
    assert get_bounds(agent)[:, -2].tolist() == [-0.5, 2.5]


@pytest.mark.parametrize("vector_class", VECTOR_CLASSES)
def test_calibration_sees_transformed_observations(make_vector, vector_class):
    envs = vector_wrappers.TransformObservation(make_vector(vector_class), lambda x: 100 * x)
    assert get_bounds(gymzoo.make_agent("q-learning", envs))[:, 0].tolist() == [-50, 250]


@pytest.mark.parametrize("vector_class", VECTOR_CLASSES)
def test_calibration_leaves_statistics_and_records_unchanged(make_vector, vector_class):
    inner_wrappers = [wrappers.NormalizeReward, wrappers.RecordEpisodeStatistics]
    base = make_vector(vector_class, "method", inner_wrappers)
    normaliser = vector_wrappers.NormalizeObservation(base)
    recorder = vector_wrappers.RecordEpisodeStatistics(normaliser, stats_key="vector_episode")
    initial_count = RunningMeanStd().count
    gymzoo.make_agent("q-learning", recorder)
    assert normaliser.obs_rms.count == initial_count
    assert recorder.episode_count == 0
    assert [moments.count for moments in base.get_attr("return_rms")] == [initial_count] * 3
    assert base.get_attr("episode_count") == (0, 0, 0)
    assert "action_mask" not in recorder.reset()[1]  # the sub-environments are unpatched again


def test_a_run_does_not_resume_in_episodes_that_calibration_has_reset(make_vector, caplog):
    envs = vector_wrappers.DictInfoToList(make_vector(SyncVectorEnv))
    agent, run = train_ppo(envs, 7)
    gymzoo.make_agent("q-learning", envs)
    assert get_episodes(gymzoo.train(agent, envs, 30, resume=run)) == EXPECTED_EPISODES
    assert "a new episode starts" in caplog.text


@pytest.mark.parametrize("location", ["inner", "outer", "both"])
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("vector_class", VECTOR_CLASSES)
def test_returns_are_in_the_unnormalised_reward(make_vector, vector_class, mode, location):
    clip_reward = functools.partial(wrappers.ClipReward, max_reward=0.5)
    inner_wrappers = [] if location == "outer" else [wrappers.NormalizeReward, clip_reward]
    envs = make_vector(vector_class, "info", inner_wrappers, autoreset_mode=mode)
    if location != "inner":
        envs = vector_wrappers.ClipReward(vector_wrappers.NormalizeReward(envs), max_reward=0.5)
    agent, run = train_ppo(vector_wrappers.DictInfoToList(envs))
    assert get_episodes(run) == EXPECTED_EPISODES
    assert agent.buffer.rewards[: run.steps].max() == 0.5
    expected_keys = ["return_rms_1", "return_rms_2"] if location == "both" else ["return_rms_1"]
    assert sorted(agent._history.statistics) == expected_keys


@pytest.mark.parametrize("location", ["inner", "outer"])
@pytest.mark.parametrize("vector_class", VECTOR_CLASSES)
def test_observation_statistics_are_saved_and_frozen_for_evaluation(
    make_vector, vector_class, location, tmp_path
):
    inner_wrappers = [wrappers.NormalizeObservation] if location == "inner" else []
    envs = make_vector(vector_class, "info", inner_wrappers)
    if location == "outer":
        envs = vector_wrappers.NormalizeObservation(envs)
    # Seven rounds, in which the three sub-environments spend 2, 1 and 1 on resets.
    agent, _ = train_ppo(envs, 3 * 7 - 4)
    agent.save(tmp_path / "agent.npz")
    samples = np.array([(t % (length + 1), length) for length in EPISODE_LENGTHS for t in range(8)])

    observations = []
    env = wrappers.TransformObservation(
        make_timer(4, "info", [wrappers.NormalizeObservation]),
        lambda observation: observations.append(observation) or observation,
        None,
    )
    gymzoo.evaluate(gymzoo.load(tmp_path / "agent.npz"), env, episodes=2)
    raw_observations = np.array([(t, 4) for t in range(5)] * 2)
    expected = (raw_observations - samples.mean(axis=0)) / samples.std(axis=0)
    assert np.allclose(observations, expected, atol=1e-3)


def test_a_second_agent_does_not_change_the_statistics_of_the_first(make_vector):
    envs = vector_wrappers.NormalizeObservation(make_vector(SyncVectorEnv))
    first_agent, _ = train_ppo(envs, 3)
    train_ppo(envs, 3)
    assert round(first_agent._history.statistics["obs_rms_1"]["count"]) == 3 + 3


def test_merged_moments_are_those_of_all_the_samples():
    batches = np.random.default_rng(0).normal(1e6, 2.0, (4, 50, 3))

    def compute_moments(samples):
        return {"mean": samples.mean(axis=0), "var": samples.var(axis=0), "count": len(samples)}

    branches = [compute_moments(np.concatenate([batches[0], batch])) for batch in batches[1:]]
    merged = merge_moments(compute_moments(batches[0]), branches)
    for name, expected in compute_moments(np.concatenate(batches)).items():
        assert np.allclose(merged[name], expected, rtol=1e-9)


@pytest.mark.slow
def test_workers_cannot_share_observation_indices():
    def make_env():
        return IndexObservation(gym.make("CartPole-v1"), bins=100, low=-3, high=3)

    envs = AsyncVectorEnv([make_env] * 3)
    with contextlib.closing(envs), pytest.raises(InputError, match="use SyncVectorEnv"):
        train_ppo(envs)
