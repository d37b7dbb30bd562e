"""Features that are an observation's cell, or its coordinates as they are."""

from typing import Any

import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.grid import Grid
from gymzoo.features.base import Features
from gymzoo.jit.fields import Floats, Ints
from gymzoo.jit.functions import compiled


class OneHot(Features, trusted=True):
    """A feature for each observation: a table. Real coordinates are binned."""

    binary = True

    grid: Grid

    def __init__(self, coordinates: Coordinates, bins: Any = None) -> None:
        binned = self.binned(coordinates)
        coordinates.require_bounds(binned)
        self.grid = Grid.over(coordinates, bins, binned)
        super().__init__(coordinates, "one-hot cells", self.grid.cells, 1)

    def binned(self, coordinates: Coordinates) -> np.ndarray:
        return coordinates.real

    @compiled
    def fill(self, x: Floats, indices: Ints, values: Floats) -> int:
        indices[0], values[0] = self.grid.index(x), 1.0
        return 1


class Aggregation(OneHot, trusted=True):
    """State aggregation: each coordinate is cut into `groups`, numbered states too."""

    def __init__(self, coordinates: Coordinates, groups: Any = 10) -> None:
        super().__init__(coordinates, groups)

    def binned(self, coordinates: Coordinates) -> np.ndarray:
        return np.ones(coordinates.size, np.bool_)


class Plain(Features, trusted=True):
    """A constant, each number scaled from 0 to 1, and a feature for each value of a category."""

    starts: Ints

    def __init__(self, coordinates: Coordinates) -> None:
        c = coordinates
        c.require_bounds(True)
        ends = np.append(1, np.where(c.categorical, c.levels, 1)).cumsum()
        super().__init__(c, "plain coordinates", int(ends[-1]), c.size + 1)
        self.starts = ends[:-1].astype(np.int64)

    @compiled
    def fill(self, x: Floats, indices: Ints, values: Floats) -> int:
        c, count = self.coordinates, 1
        indices[0], values[0] = 0, 1.0
        for i in range(len(x)):
            indices[count] = self.starts[i] + (int(x[i] - c.least[i]) if c.categorical[i] else 0)
            values[count] = 1.0 if c.categorical[i] else c.scaled(x, i)
            count += values[count] != 0.0
        return count
