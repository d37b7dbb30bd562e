"""The forward pass of a network and of a GRU."""

import math

import numpy as np

from gymzoo.agents.networks.convolution import Convolution
from gymzoo.agents.networks.embedding import WIDTH, EmbeddedInputs
from gymzoo.agents.networks.gru import GRU
from gymzoo.agents.networks.inputs import Inputs
from gymzoo.agents.networks.network import Dense, Network
from gymzoo.agents.networks.standardizer import MAX_Z_SCORE
from gymzoo.exporting.graph import Tensor, concatenate


def network_inputs(inputs: Inputs, x: Tensor) -> Tensor:
    """As `Inputs.write` gives them."""
    c, order = inputs.coordinates, inputs.starts.argsort()
    source = order.repeat(inputs.widths().astype(np.int64)[order])
    z = (x - inputs.standardizer.moments.means) * inputs.standardizer.scales
    z = z.clip(-MAX_Z_SCORE, MAX_Z_SCORE).take(source)
    places = np.arange(inputs.size) - inputs.starts[source]
    if c.categorical.any():
        categories = c.least[source] + places
        z = x.take(source).equals(categories).astype(np.float64).where(c.categorical[source], z)
    if isinstance(inputs, EmbeddedInputs) and len(inputs.embedding):
        embedded = inputs.firsts[source] >= 0
        entries = (x - c.least + inputs.firsts).take(source) * WIDTH + places
        found = entries.where(embedded, 0).rows_of(inputs.embedding.ravel())
        return found.where(embedded, z.astype(np.float32))
    return z.astype(np.float32)


def forward(network: Network, x: Tensor) -> Tensor:
    for k, layer in enumerate(network.stack):
        weights, width = network.layer(network.parameters.weights, k), int(network.sizes[k])
        if isinstance(layer, Dense):
            x = _dense(weights, x)
        elif isinstance(layer, Convolution):
            x = _convolved(layer, weights, x, width)
        elif layer == "layer-norm":
            x = x.op("LayerNormalization", np.ones(width), epsilon=1e-5)
        else:
            x = x.op("Relu") if layer == "relu" else tanh(x)
    return x


def gru_step(gru: GRU, x: Tensor, previous: Tensor) -> Tensor:
    n = gru.size
    own, recurrent = map(_dense, gru.halves(gru.parameters.weights), (x, previous))
    gates = tanh((own + recurrent).columns(0, 2 * n) * 0.5) * 0.5 + 0.5
    new = tanh(own.columns(2 * n, 3 * n) + gates.columns(0, n) * recurrent.columns(2 * n, 3 * n))
    return new + gates.columns(n, 2 * n) * (previous - new)


def tanh(x: Tensor) -> Tensor:
    """The fraction of `layers.tanh`. ONNX's own Tanh differs enough to change a close choice."""
    x = x.clip(-4.97, 4.97)
    square = x * x
    odd = x * (square * (square * (square + 378) + 17325) + 135135)
    return odd / (square * (square * (square * 28 + 3150) + 62370) + 135135)


def _dense(layer: np.ndarray, x: Tensor) -> Tensor:
    return x.op("Gemm", layer[:-1], layer[-1])


def _convolved(layer: Convolution, weights: np.ndarray, x: Tensor, width: int) -> Tensor:
    """Our channels come last, and ONNX's first."""
    start, stop = layer.start, layer.start + math.prod(layer[:3])
    images = x.columns(start, stop).reshape(*layer[:3]).op("Transpose", perm=[0, 3, 1, 2])
    kernels = weights[:-1].reshape(layer.size, layer.size, layer.channels, -1).transpose(3, 2, 0, 1)
    maps = images.op("Conv", kernels, weights[-1], strides=[layer.stride] * 2).op("Relu")
    before = [x.columns(0, start)] if start else []
    after = [x.columns(stop, width)] if stop < width else []
    return concatenate([*before, maps.op("Transpose", perm=[0, 2, 3, 1]).op("Flatten"), *after])
