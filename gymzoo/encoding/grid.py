"""Cuts coordinates into cells, and numbers the cells."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.decoders import ActionDecoder, ListedActions
from gymzoo.encoding.encoders import DiscreteEncoder, Encoder
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.fields import Floats
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part

CELLS_WANTED = 10_000
MAX_ACTIONS = 2**20
MOST_LISTED = 4096


class Grid(Part, trusted=True):
    """Cells of equal width. What lies outside belongs to the nearest one."""

    origins: Floats
    widths: Floats
    sizes: Floats

    def __init__(self, origins: np.ndarray, widths: np.ndarray, sizes: np.ndarray) -> None:
        self.origins, self.sizes = origins, sizes
        self.widths = np.where(widths > 0, widths, 1.0)
        # Counted only while that could matter, since an image has astronomically many.
        self.cells = math.prod(map(int, sizes)) if np.log2(sizes).sum() < 62 else 2**62

    @classmethod
    def over(cls, coordinates: Coordinates, bins: Any = None, binned: Any = None) -> "Grid":
        """The coordinates flagged `binned`, by default the real ones, get bins."""
        c, binned = coordinates, coordinates.real if binned is None else binned
        if bins is None:
            bins = np.clip(round(CELLS_WANTED ** (1 / max(1, binned.sum()))), 3, 20)
        sizes = np.where(binned, per_dimension("bins", bins, c.size, 1), c.levels)
        with np.errstate(all="ignore"):
            widths = np.where(binned, (c.high - c.low + ~c.real) / sizes, 1.0)
        return cls(np.where(binned, c.low, c.least), widths, sizes)

    def digit(self, x: Floats, i: int) -> float:
        cell: float = np.floor((x[i] - self.origins[i]) / self.widths[i])
        return min(max(cell, 0.0), self.sizes[i] - 1)

    @compiled
    def index(self, x: Floats) -> int:
        """The last coordinate counts fastest."""
        index = 0
        for i in range(len(x)):
            index = index * int(self.sizes[i]) + int(self.digit(x, i))
        return index

    @compiled
    def snap(self, x: Floats, real: np.ndarray) -> None:
        """Replace each real coordinate by its bin."""
        for i in range(len(x)):
            x[i] = (self.digit(x, i) if real[i] else x[i]) + 0.0  # which turns -0.0 into 0.0


class GridEncoder(Encoder):
    def __init__(self, coordinates: Coordinates, grid: Grid) -> None:
        self.coordinates: Coordinates = coordinates
        self.grid, self.size, self.space = grid, grid.cells, coordinates.space
        self._middles: dict[int, np.ndarray] = {}

    @property
    def sizes(self) -> list[int]:
        return [*map(int, self.grid.sizes)]

    def encode(self, value: Any) -> int:
        return self.grid.index(self.coordinates.encode(value))

    def decode(self, index: int) -> Any:
        """The middle of the cell."""
        c, grid = self.coordinates, self.grid
        if index not in self._middles:
            digits = np.array(np.unravel_index(index, grid.sizes.astype(np.int64)))
            x = grid.origins + (digits + 0.5 * c.real) * grid.widths
            self._middles[index] = np.where(c.real, x.round(12).clip(c.low, c.high), x)
        return c.decode(self._middles[index])

    def decoder(self) -> ActionDecoder | None:
        if self.size > MOST_LISTED:
            return None
        points = np.zeros((self.size, self.coordinates.size))
        for index, point in enumerate(points):
            self.coordinates.write(self.decode(index), point)
        return ListedActions(points)

    def describe(self) -> str:
        if not self.coordinates.real.any():
            return f"{self.size:,} {self.coordinates.role}s"
        return f"{self.coordinates.role}s on a grid of {describe_bins(self.coordinates, self.grid)}"


def action_grid(space: spaces.Space[Any], bins: Any = None) -> GridEncoder:
    """Real actions get evenly spaced values, with both ends among them."""
    c = Coordinates(space, role="action")
    if c.unbounded().any():
        raise InputError(
            f"the actions {space} have no bounds to spread a grid over; use ppo, or give them "
            "bounds with gymnasium.wrappers.TransformAction"
        )
    c.require_exact(~c.real)
    counts = per_dimension(
        "action_bins", (5 if c.size <= 2 else 3) if bins is None else bins, c.size, 2
    )
    widths = np.where(c.real, (c.high - c.low) / (counts - 1), 1.0)
    grid = Grid(c.low - c.real * widths / 2, widths, np.where(c.real, counts, c.levels))
    if grid.cells > MAX_ACTIONS:
        raise InputError(
            f"{space} makes over {MAX_ACTIONS:,} actions; use fewer action_bins, or ppo for a Box"
        )
    return GridEncoder(c, grid)


def per_dimension(name: str, given: Any, size: int, least: int) -> np.ndarray:
    counts = np.ravel(np.array(given, object))
    if len(counts) not in (1, size):
        raise InputError(f"{name} must be one number, or one for each of {size} dimensions")
    return np.broadcast_to(
        [float(checks.count(name, n, least, 2**30)) for n in counts], size
    ).copy()


def describe_bins(coordinates: Coordinates, grid: Grid) -> str:
    sizes = grid.sizes[coordinates.real].astype(int)
    shape = "x".join(map(str, sizes)) if len(sizes) <= 8 else f"{sizes.max()}^{len(sizes)}"
    return f"{shape} {describe_bounds(coordinates, coordinates.real)}"


def describe_bounds(coordinates: Coordinates, which: np.ndarray) -> str:
    spans = [
        f"[{low:.3g}, {high:.3g}]"
        for low, high in zip(coordinates.low[which][:8], coordinates.high[which])
    ]
    return "over " + " ".join(spans) + (" ..." if which.sum() > 8 else "")


def action_encoder(space: spaces.Space[Any], bins: Any = None) -> Encoder:
    if isinstance(space, spaces.Discrete):
        return DiscreteEncoder("action", space)
    return action_grid(space, bins)
