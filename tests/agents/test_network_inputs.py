"""How observations become a network's inputs: outliers, images and embeddings."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers import FrameStackObservation
from helpers import feed

import gymzoo
from gymzoo.agents.networks.inputs import Inputs
from gymzoo.encoding.coordinates import Coordinates

pytestmark = pytest.mark.usefixtures("by_hand")

UNBOUNDED = Box(-np.inf, np.inf, (1,), np.float64)


def encode_inputs(inputs, observation):
    row = np.zeros(inputs.size, np.float32)
    inputs.write(inputs.coordinates.encode(observation), row)
    return row


def compute_inputs(history, probes, space=UNBOUNDED):
    """Return the input for each of `probes`, after the observations in `history`."""
    inputs = Inputs(Coordinates(space), normalise=True)
    for value in history:
        inputs.absorb(np.array([value], float))
    return [encode_inputs(inputs, [probe])[0] for probe in probes]


def sample_normals(count=3000):
    return np.random.default_rng(0).standard_normal(count)


def test_inputs_are_z_scores():
    history = 5 + 3 * sample_normals()
    probes = history.mean() + history.std() * np.array([-2, 0, 1, 50])
    assert compute_inputs(history, probes) == pytest.approx([-2, 0, 1, 8], abs=0.01)


@pytest.mark.parametrize("outlier", [1e3, -1e6, 1e30, 1e308])
@pytest.mark.parametrize(
    "indices", [0, 1, 4, 40, 2900, slice(10), slice(0, None, 100), slice(1500, 1510)], ids=str
)
def test_outliers_do_not_change_the_z_scores(indices, outlier):
    history = sample_normals()
    history[indices] = outlier
    assert compute_inputs(history, [-1, 0, 2]) == pytest.approx([-1, 0, 2], abs=0.15)


@pytest.mark.parametrize(
    "space", [Box(-4, 4, (1,)), Box(-1e5, 1e5, (1,)), Box(-(10**5), 10**5, (1,), int)], ids=str
)
def test_wide_bounds_do_not_set_the_scale(space):
    history = sample_normals().round()
    history[0] = 1e5
    assert compute_inputs(history, [-1, 2], space) == pytest.approx([-1, 2], abs=0.15)


def test_an_outlier_before_a_flag_first_changes_does_not_hide_the_flag():
    history = np.float64(sample_normals() > 1.5)
    history[:200] = 0
    history[100] = 1e6
    off, on = compute_inputs(history, [0, 1])
    assert 2 <= on - off <= 8


@pytest.mark.parametrize("period", [1, 10])
def test_the_scale_follows_a_range_that_grows(period):
    """From step 3000, one value in `period` is a million times larger."""
    history = sample_normals(8000)
    history[3000::period] *= 1e6
    low, high = compute_inputs(history, [0, history.std()])
    assert high - low == pytest.approx(1, abs=0.3)


def test_a_coordinate_that_comes_to_rest_keeps_its_scale():
    history = np.concatenate([sample_normals(100), np.zeros(1500)])
    history[-1] = 0.001
    low, high = compute_inputs(history, [0, history.std()])
    assert high - low == pytest.approx(1, abs=0.05)


class Sampler(gym.Env):
    action_space = Discrete(2)

    def __init__(self, observation_space):
        self.observation_space = observation_space

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 0.0, False, False, {}


def get_image_shapes(inputs):
    return [tuple(convolution[:3]) for convolution in inputs.images]


@pytest.mark.parametrize("depth", [1, 3, 4, 12])
@pytest.mark.parametrize(
    ("frame_shape", "axes"),
    [
        ((40, 40, 3), (1, 2, 0, 3)),
        ((3, 40, 40), (2, 3, 0, 1)),
        ((40, 40, 1), (1, 2, 0, 3)),
        ((1, 15, 24), (2, 3, 0, 1)),
        ((24, 15, 2), (1, 2, 0, 3)),
        ((7, 7, 20), (1, 2, 0, 3)),
        ((20, 20), (1, 2, 0)),
    ],
)
def test_stacked_frames_become_channels(frame_shape, axes, depth):
    space = batch_space(Box(0, 255, frame_shape, np.uint8, seed=0), depth)
    inputs = Inputs(Coordinates(space), normalise=False, filters=2)
    observation = space.sample()
    pixels = observation.transpose(axes)
    assert get_image_shapes(inputs) == [(*pixels.shape[:2], pixels[0, 0].size)]
    np.testing.assert_allclose(encode_inputs(inputs, observation), pixels.ravel() / 255, atol=1e-4)


@pytest.mark.parametrize(
    ("space", "expected"),
    [
        (batch_space(gym.make("Acrobot-v1").observation_space, 8), []),
        (batch_space(Box(-np.inf, np.inf, (17,)), 8), []),
        (batch_space(MultiDiscrete([2, 3, 4, 5, 6]), 6), []),
        (Box(-1, 1, (6, 7)), [(6, 7, 1)]),
        (Box(0, 2, (8, 6), int), [(8, 6, 1)]),
        (MultiBinary([9, 9]), [(9, 9, 1)]),
        (Box(-np.inf, np.inf, (8, 8)), [(8, 8, 1)]),
        (Box(-np.inf, np.inf, (48, 64)), [(48, 64, 1)]),
        (Box(0, np.tile([10, 5, 2], (7, 7, 1)), dtype=int), [(7, 7, 3)]),
        (batch_space(Tuple([Box(0, 1, (9, 9, 3)), Discrete(3)]), 4), [(9, 9, 12)]),
    ],
)
def test_a_space_alone_distinguishes_grids_from_stacked_vectors(space, expected):
    assert get_image_shapes(Inputs(Coordinates(space), False, filters=2)) == expected


@pytest.mark.parametrize("name", ["dqn", "pqn", "ppo"])
def test_the_wrapper_resolves_an_ambiguous_shape_and_the_file_keeps_that(name, tmp_path):
    """Without the wrapper, (8, 6) would be a board and (8, 6, 7) would have seven channels."""
    space = Dict(board=Box(0, 2, (6, 7), np.int8), sensors=Box(-1, 1, (6,)))
    agent = gymzoo.make_agent(name, FrameStackObservation(Sampler(space), 8), hidden=2)
    agent.save(tmp_path / "agent.npz")
    for each in (agent, gymzoo.load(tmp_path / "agent.npz")):
        (inputs,) = (part for part in each.parts() if isinstance(part, Inputs))
        assert get_image_shapes(inputs) == [(6, 7, 8)]


@pytest.mark.parametrize("image_axes", [0, [0, 0], [1], [2], [-1], ["rows"]])
def test_invalid_image_axes_are_rejected(image_axes):
    with pytest.raises(gymzoo.InputError, match="image_axes"):
        gymzoo.agents.DQN(Box(0, 1, (6, 7, 3)), Discrete(2), image_axes=image_axes)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("dqn", {"warm_up": 0, "update_every": 1, "batch": 1}),
        ("pqn", {"rollout": 1, "copies": 1, "epochs": 1}),
    ],
)
def test_the_step_of_an_embedding_is_proportional_to_alpha(name, settings):
    changes = []
    for alpha in (0, 1e-3, 2e-3):
        agent = gymzoo.make_agent(
            name, Sampler(Discrete(300)), alpha=alpha, hidden=4, seed=0, **settings
        )
        (inputs,) = (part for part in agent.parts() if isinstance(part, Inputs))
        initial = inputs.embedding.copy()
        feed(agent, (7, 0, 1.0, 8, True))
        changes.append(np.linalg.norm(inputs.embedding - initial))
    assert changes[0] == 0 < changes[1] == pytest.approx(changes[2] / 2, rel=1e-3)
