"""Inputs for a category with so many values that a one-hot vector would slow every update."""

import math
from typing import Any

import numpy as np

from gymzoo.agents.networks.inputs import Inputs
from gymzoo.agents.networks.parameters import MAX_WEIGHTS
from gymzoo.encoding.coordinates import Coordinates
from gymzoo.inputs import checks
from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Float32s, Float32s2D, Floats, Ints
from gymzoo.numerics.vectors import copy_into

WIDEST_ONE_HOT, WIDTH = 256, 32
INITIAL_STD = 0.1
STEP_FACTOR = 100.0
"""A row is updated far less often than a dense weight, so its step is this multiple of alpha."""
AVERAGING = 0.999


class EmbeddedInputs(Inputs, trusted=True):
    """Each value of such a category has a row of an embedding, which `learn` trains."""

    embedding: Float32s2D = saved(finite=True)
    firsts: Ints
    """Each coordinate's first row, or -1 if it has none."""
    mean_square: float = saved()
    """Of the rows' recent errors."""
    error_count: float = saved()
    """How many those are, with old ones counting for less."""

    def __init__(
        self,
        coordinates: Coordinates,
        normalise: bool,
        filters: int,
        rng: np.random.Generator,
        image_axes: Any = None,
    ) -> None:
        super().__init__(coordinates, normalise, filters, image_axes)
        rows = np.where(_embedded(coordinates), coordinates.levels, 0)
        size = checks.count("the values of the categories", rows.sum(), 0, MAX_WEIGHTS // WIDTH)
        self.firsts = np.where(rows > 0, rows.cumsum() - rows, -1).astype(np.int64)
        self.embedding = INITIAL_STD * rng.standard_normal((size, WIDTH), np.float32)

    def widths(self) -> np.ndarray:
        return np.where(_embedded(self.coordinates), WIDTH, super().widths())

    def write_category(self, i: int, number: int, out: Float32s) -> None:
        if self.firsts[i] < 0:
            self.write_one_hot(i, number, out)
        else:
            copy_into(out, self.embedding[self.firsts[i] + number])

    def learn(self, x: Floats, errors: Float32s, alpha: float) -> None:
        """Gradient descent on this observation's rows, in steps of about STEP_FACTOR * alpha."""
        for i in range(len(x)):
            if self.firsts[i] >= 0:
                row = self.embedding[self.firsts[i] + int(x[i] - self.coordinates.least[i])]
                own, square = errors[self.starts[i] :], 0.0
                for j in range(WIDTH):
                    square += own[j] * own[j] / WIDTH
                self.error_count = AVERAGING * self.error_count + 1.0
                self.mean_square += (square - self.mean_square) / self.error_count
                step = STEP_FACTOR * alpha / math.sqrt(self.mean_square) if square > 0.0 else 0.0
                for j in range(WIDTH):
                    row[j] -= step * own[j]

    def check_indices(self) -> None:
        super().check_indices()
        checks.non_negative("the embedding's averages", min(self.mean_square, self.error_count))


def _embedded(c: Coordinates) -> np.ndarray:
    return np.asarray(c.categorical & (c.levels > WIDEST_ONE_HOT))
