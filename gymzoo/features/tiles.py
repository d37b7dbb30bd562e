"""Tile coding."""

import math
from typing import Any

import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.grid import per_dimension
from gymzoo.features.base import Features
from gymzoo.inputs import checks
from gymzoo.jit.fields import Floats, Floats2D, Ints
from gymzoo.jit.functions import compiled

MIXER = np.uint64(0x9E3779B97F4A7C15)


class Tiles(Features, trusted=True):
    """Overlapping grids, each of which has one active tile. Sutton and Barto (2018), 9.5.4.

    Tiling t is shifted by t (1, 3, 5, ...) / `tilings` of a tile, so that generalisation has no
    diagonal streaks. Categories are kept apart, not tiled.

    Args:
        tiles: how many span each dimension's range.
        size: with more tiles in all than this, each tiling is hashed into its share of it.
    """

    binary = True

    spans: Floats
    shifts: Floats2D
    """[dimension, tiling]"""
    radices: Ints
    per_tiling: int
    hashed: bool

    def __init__(
        self, coordinates: Coordinates, tilings: int = 8, tiles: Any = None, size: int = 2**18
    ) -> None:
        c, tilings = coordinates, checks.count("tilings", tilings, 1, 1024)
        c.require_bounds(True)
        dimensions = int(np.sum(~c.categorical))
        tiles = (8 if dimensions <= 4 else 4 if dimensions <= 8 else 2) if tiles is None else tiles
        self.spans = per_dimension("tiles", tiles, c.size, 1)
        self.shifts = np.outer(2 * np.arange(c.size) + 1, np.arange(tilings)) % tilings / tilings
        self.radices = np.where(c.categorical, c.levels, self.spans + 1).astype(np.int64)
        share = checks.count("size", size, tilings) // tilings
        self.hashed = bool(np.log2(self.radices).sum() > math.log2(share) + 1e-9)
        self.per_tiling = share if self.hashed else int(self.radices.prod())
        name = f"{'hashed ' * self.hashed}tiles(tilings={tilings}, tiles={tiles})"
        super().__init__(c, name, tilings * self.per_tiling, tilings)

    @compiled
    def fill(self, x: Floats, indices: Ints, values: Floats) -> int:
        c, tilings = self.coordinates, self.shifts.shape[1]
        indices[:tilings] = 0
        for i in range(len(x)):
            place = x[i] - c.least[i] if c.categorical[i] else c.scaled(x, i) * self.spans[i]
            radix, shifts = self.radices[i] | self.hashed, self.shifts[i]  # odd, to lose no bits
            for t in range(tilings):
                indices[t] = indices[t] * radix + int(place + shifts[t])
        for t in range(tilings):
            tile = indices[t]
            if self.hashed:
                tile = int(np.uint64(tile) * MIXER >> np.uint64(32)) % self.per_tiling
            indices[t], values[t] = t * self.per_tiling + tile, 1.0
        return int(tilings)
