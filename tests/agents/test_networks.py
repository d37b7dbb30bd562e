"""The toolkit, against NumPy and against finite differences."""

import numba
import numpy as np
import pytest
from gymnasium.spaces import Box, MultiDiscrete
from scipy.signal import correlate

from gymzoo.agents.networks import losses
from gymzoo.agents.networks.convolution import Convolution
from gymzoo.agents.networks.embedding import EmbeddedInputs
from gymzoo.agents.networks.inputs import Inputs
from gymzoo.agents.networks.network import Dense, Network
from gymzoo.agents.networks.optimizer import Optimizer
from gymzoo.agents.networks.parameters import Parameters
from gymzoo.encoding.coordinates import Coordinates
from gymzoo.jit import accelerations


def outputs(network, x):
    network.prepare(len(x))[:] = x
    network.forward()
    return network.outputs().astype(float)


def test_a_convolution_is_a_correlation_and_lets_the_rest_pass():
    rng = np.random.default_rng(0)
    network = Network(2 + 5 * 7 * 3 + 1, [Convolution(5, 7, 3, 4, stride=2, start=2)], rng)
    x, kernels = rng.normal(size=(2, 108)), network.parameters.weights[:-4].reshape(3, 3, 3, 4)
    image = x[1, 2:-1].reshape(5, 7, 3)
    maps = [correlate(image, kernels[..., f], "valid")[::2, ::2, 0] for f in range(4)]
    expected = [*x[1, :2], *np.maximum(np.stack(maps, axis=-1), 0).ravel(), x[1, -1]]
    assert outputs(network, x)[1] == pytest.approx(expected, abs=1e-5)


def test_a_large_batch_of_images_gives_what_each_gives_alone():
    rng = np.random.default_rng(0)
    network = Network(400, [Convolution(10, 10, 4, 16), "layer-norm", Dense(128)], rng)
    x = rng.normal(size=(33, 400))
    alone = np.vstack([outputs(network, row[np.newaxis]) for row in x])
    assert outputs(network, x) == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_rows_that_are_kept_get_the_errors_that_they_get_in_the_whole_batch(seed):
    rng = np.random.default_rng(seed)
    first = [Convolution(5, 5, 1, 3), "layer-norm"][: seed % 2 * 2]
    network = Network(27, [*first, *[Dense(20), "layer-norm", "relu"] * 2, Dense(1)], rng)
    x, kept = rng.normal(size=(40, 27)), np.flatnonzero(rng.random(40) < (seed + 1) / 4)
    found = []
    for rows in (np.arange(40), kept):
        outputs(network, x)
        if rows is kept:
            network.keep_rows(kept)
        network.output_errors()[:] = 1
        network.backward(False, True)
        found.append(network.errors(0).copy())
    assert found[1] == pytest.approx(found[0][kept], abs=1e-5)


def test_a_product_in_blocks_is_the_whole_product():
    blas, rng = accelerations.load("blas"), np.random.default_rng(0)
    in_blocks = numba.njit(lambda *args: product(*args, True))
    product = blas.add_product_in_blocks
    for m, n, k in [(64, 128, 128), (131, 70, 300), (9000, 5, 37), (36, 16, 8200)]:
        a, b, first = (rng.normal(size=s).astype("f") for s in ((m, k), (k, n), (m, n)))
        for turn_a, turn_b, keep in np.ndindex(2, 2, 2):
            left, right = a.T.copy() if turn_a else a, b.T.copy() if turn_b else b
            in_blocks(left, bool(turn_a), right, bool(turn_b), float(keep), out := first.copy())
            assert np.allclose(out, keep * first + a @ b, atol=1e-3)


def test_weights_start_on_a_cache_line_after_copying_too():
    networks = [Network(3, [Dense(n)], np.random.default_rng(0)) for n in range(1, 9)]
    for network in [*networks, *map(Network.copy, networks)]:
        network.prepare(7)
        arrays = network.parameters.weights, network.outputs(), network.output_errors()
        assert [array.ctypes.data % 64 for array in arrays] == [0, 0, 0]


@pytest.mark.parametrize("rows", [1, 3])
@pytest.mark.parametrize(
    "stack",
    [
        [Dense(5), "tanh", Dense(2)],
        [Dense(6), "layer-norm", "relu", Dense(2)],
        [Dense(17), "tanh", "layer-norm", "tanh", Dense(2), "tanh"],
        [Convolution(4, 4, 2, 3, size=2, start=1), Convolution(3, 3, 3, 2, start=1), Dense(2)],
    ],
)
def test_gradients_add_up_and_reach_the_inputs(stack, rows):
    rng = np.random.default_rng(1)
    network, x, errors = (
        Network(34, stack, rng),
        rng.normal(size=(rows, 34)),
        rng.normal(size=(rows, 2)),
    )
    for _ in range(2):
        outputs(network, x)
        network.output_errors()[:] = errors
        network.backward(True, True)
    found = [network.errors(0).copy().ravel(), network.parameters.gradient / 2]
    for numbers, slopes in zip((x.ravel(), network.parameters.weights), found):
        for i, slope in enumerate(slopes):
            sides = []
            for nudge in (1e-3, -2e-3, 1e-3):
                numbers[i] += nudge
                sides.append((outputs(network, x) * errors).sum())
            assert slope == pytest.approx((sides[0] - sides[1]) / 2e-3, rel=0.01, abs=5e-3)


@pytest.mark.parametrize(
    ("loss", "arguments", "at_two"),
    [
        (losses.squared_loss, (0.5,), 1.125),
        (losses.huber_loss, (0.5,), 1.0),
        (losses.quantile_loss, (0.5, 0.1), 0.9),
        (losses.policy_gradient_loss, (3.0,), -6.0),
        (losses.clipped_surrogate_loss, (3.0, 0.2), -3.6),
        (losses.clipped_surrogate_loss, (-1.0, 0.2), np.e**2),
    ],
)
def test_each_loss_by_hand_and_by_finite_differences(loss, arguments, at_two):
    assert loss(2.0, *arguments)[0] == pytest.approx(at_two)
    for x in np.random.default_rng(0).uniform(-2, 2, 30):
        slope = (loss(x + 1e-6, *arguments)[0] - loss(x - 1e-6, *arguments)[0]) / 2e-6
        assert loss(x, *arguments)[1] == pytest.approx(slope, abs=1e-5)


def test_adam_and_clipping_by_hand():
    adam, plain = Parameters(2), Parameters(2)
    for optimizer in (Optimizer(adam), Optimizer(plain, "sgd")):
        for gradient in ([3, -4], [30, 40]):
            optimizer.parameters.gradient = gradient
            optimizer.step(0.1, 10.0)  # the second is clipped to (6, 8)
    assert plain.weights == pytest.approx([-0.9, -0.4])
    means = (0.09 * np.array([3, -4]) + 0.1 * np.array([6, 8])) / 0.19
    squares = (0.999 * np.array([9, 16]) + np.array([36, 64])) / 1.999
    assert -adam.weights == pytest.approx(
        0.1 * (np.array([1, -1]) + means / squares**0.5), abs=1e-5
    )


def written(space, value):
    inputs = Inputs(Coordinates(space), False, filters=4)
    inputs.write(inputs.coordinates.encode(value), out := np.zeros(inputs.size, np.float32))
    return out, inputs.images


def test_a_large_category_has_an_embedding_whose_rows_learn_alone():
    space = MultiDiscrete([3, 10_000, 300], start=[0, -5, 0])
    inputs = EmbeddedInputs(Coordinates(space), False, 0, np.random.default_rng(0))
    x, out, first = np.array([2.0, 1229, 7]), np.ones(3 + 64, np.float32), inputs.embedding.copy()
    inputs.write(x, out)
    assert out.tolist() == [0, 0, 1, *first[1234], *first[10_007]]
    inputs.learn(x, np.repeat([9, 3, -4], [3, 32, 32]).astype(np.float32), 1e-3)
    expected = np.zeros(first.shape)
    expected[1234], expected[10_007] = -0.1 * 3 / 3, 0.1 * 4 / ((9 + 16) / 2) ** 0.5
    assert np.allclose(inputs.embedding - first, expected, atol=1e-4)


def test_channels_may_come_first_or_last_and_categories_become_channels():
    image = np.random.default_rng(0).integers(256, size=(6, 7, 3))
    last, layers = written(Box(0, 255, (6, 7, 3), np.uint8), image)
    first, same = written(Box(0, 255, (3, 6, 7), np.uint8), image.transpose(2, 0, 1))
    assert np.array_equal(first, last) and layers == same == [Convolution(6, 7, 3, 4)]
    grid, layers = written(MultiDiscrete(np.full((6, 7), 4)), image[..., 0] % 4)
    assert np.array_equal(grid.reshape(6, 7, 4).argmax(axis=2), image[..., 0] % 4)
    assert layers == [Convolution(6, 7, 4, 4)]
