"""An observation's coordinates as a network's inputs."""

from typing import Any

import numpy as np

from gymzoo.agents.networks.convolution import Convolution
from gymzoo.agents.networks.image_axes import (
    MIN_IMAGE_SIDE,
    arrange_pixels,
    infer_image_axes,
    validate_image_axes,
)
from gymzoo.agents.networks.network import Dense, Layer, perceptron
from gymzoo.agents.networks.standardizer import MAX_Z_SCORE, Standardizer
from gymzoo.encoding.coordinates import MAX_COORDINATES, Coordinates
from gymzoo.inputs import checks
from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Float32s, Floats, Ints
from gymzoo.jit.functions import not_inlined
from gymzoo.jit.parts import Part

LARGEST_MAP, FEATURES = 12, 128
MAX_FIXED_SCALE_LEVELS = 256
"""An integer with up to this many values, such as a pixel, is scaled by its bounds alone."""


class Inputs(Part, trusted=True):
    """A category is one-hot. A number is centred and scaled, at first by its bounds.

    If `normalise`, real numbers and wide integers then follow the statistics of those absorbed.
    With `filters`, each image or grid is laid out by height, width and channel, for `trunk`.
    """

    coordinates: Coordinates
    size: int
    starts: Ints
    standardizer: Standardizer = saved()
    scaled: Float32s
    """Room for the scaled coordinates. It is empty if they are the inputs as they stand."""

    def __init__(
        self, coordinates: Coordinates, normalise: bool, filters: int = 0, image_axes: Any = None
    ) -> None:
        self.coordinates = c = coordinates
        widths, order = self.widths(), np.arange(c.size)
        self.size = checks.count("a network's inputs", widths.sum(), 1, MAX_COORDINATES)
        self.filters, self.images = filters, list[Convolution]()
        if image_axes is None:
            image_axes = infer_image_axes(c.space)
        for (_, space, place), row_axis in zip(c.leaves, validate_image_axes(image_axes, c)):
            if filters and row_axis is not None:
                pixels = arrange_pixels(order[place].copy(), space.shape, row_axis)
                channels = {*widths[pixels].sum(axis=2).ravel()}
                if len(channels) == 1:
                    order[place], start = pixels.ravel(), int(widths[: place.start].sum())
                    shape = len(pixels), pixels.shape[1], int(channels.pop())
                    self.images.append(Convolution(*shape, filters, start=start))
        self.starts = np.zeros(c.size, np.int64)
        self.starts[order] = widths[order].cumsum() - widths[order]
        moved = c.categorical.any() or (np.diff(order) < 0).any()
        self.scaled = np.zeros(c.size * moved, np.float32)
        is_wide = c.unbounded() | (~c.categorical & (c.levels > MAX_FIXED_SCALE_LEVELS))
        adapts = (c.real | is_wide) & checks.flag("normalise", normalise)
        c.use_bounds(c.real)
        low, high = np.where(c.unbounded(), [[-1], [1]], [c.low, c.high])
        # Sparse images stay sparse: whole numbers from 0 are scaled, but not centred.
        means = np.where(c.real | (low != 0), (low + high) / 2, 0.0)
        # With no bounds there is no unit to go by, so the input is 0 until it is seen to vary.
        variances = (high - means) ** 2 * ~(adapts & c.unbounded())
        floors = 1e-4 * variances * ~c.unbounded()
        self.standardizer = Standardizer(adapts, means, variances, floors)

    def widths(self) -> np.ndarray:
        """How many inputs each coordinate has."""
        return np.where(self.coordinates.categorical, self.coordinates.levels, 1)

    def trunk(self) -> list[Layer]:
        """The layers that turn images into features. None, if there are no images."""
        return [*self.convolutions(), Dense(FEATURES), "relu"] if self.images else []

    def normalised_stack(self, hidden: Any, layer_norm: bool, last: Dense) -> list[Layer]:
        """For learning values: any convolutions, then dense layers with ReLU, and then `last`."""
        norm = ["layer-norm"] * layer_norm
        hidden = [FEATURES] * (1 if self.images else 2) if hidden is None else hidden
        first = [*self.convolutions(), *norm] if self.images else []
        return [*first, *perceptron(hidden, [*norm, "relu"], last)]

    def convolutions(self) -> list[Layer]:
        stack: list[Layer] = []
        for layer in reversed(self.images):  # so that none moves the start of another
            while max(layer[:2]) > LARGEST_MAP and min(layer[:2]) >= 2 * MIN_IMAGE_SIDE:
                size = 8 if min(layer[:2]) >= 64 else 4
                stack.append(layer := layer._replace(size=size, stride=size // 2))
                layer = Convolution(
                    *layer.places(), layer.filters, 2 * self.filters, start=layer.start
                )
            stack.append(layer)
        return stack

    @not_inlined
    def write(self, x: Floats, out: Float32s) -> None:
        c = self.coordinates
        means = self.standardizer.moments.means
        scales = self.standardizer.scales
        scaled = self.scaled if len(self.scaled) else out
        for i in range(len(x)):
            scaled[i] = min(max((x[i] - means[i]) * scales[i], -MAX_Z_SCORE), MAX_Z_SCORE)
        for i in range(len(self.scaled)):
            start = self.starts[i]
            if c.categorical[i]:
                self.write_category(i, int(x[i] - c.least[i]), out[start:])
            else:
                out[start] = scaled[i]

    def write_category(self, i: int, number: int, out: Float32s) -> None:
        self.write_one_hot(i, number, out)

    def write_one_hot(self, i: int, number: int, out: Float32s) -> None:
        out[: int(self.coordinates.levels[i])] = 0
        out[number] = 1

    def absorb(self, x: Floats) -> None:
        self.standardizer.update_statistics(x)
