"""What every kind of features offers."""

from typing import Any, ClassVar

import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.grid import describe_bounds
from gymzoo.errors import InputError
from gymzoo.jit.fields import Floats, Ints
from gymzoo.jit.parts import Part

MAX_FEATURES = 2**24
MAX_ACTIVE = 2**20


class Features(Part, trusted=True):
    """Lists an observation's features that are not zero, so that the rest cost nothing."""

    binary: ClassVar[bool] = False
    per_action = False
    """Whether each action has values of its own, one run of `size` after another."""

    coordinates: Coordinates
    size: int

    def __init__(self, coordinates: Coordinates, name: str, size: int, most_active: int) -> None:
        if size > MAX_FEATURES or most_active > MAX_ACTIVE:
            raise InputError(
                f"{name} makes too many features here; the limit is {MAX_FEATURES:,}, "
                f"with {MAX_ACTIVE:,} active"
            )
        self.typically_active = float(most_active)
        self.coordinates, self.name, self.size, self.most_active = (
            coordinates,
            name,
            size,
            most_active,
        )

    def fill(self, x: Floats, indices: Ints, values: Floats) -> int:
        """List the active features of the coordinates `x`, and return how many there are."""
        raise NotImplementedError

    def __call__(self, observation: Any) -> np.ndarray:
        """The whole feature vector."""
        indices, values = np.zeros(self.most_active, np.int64), np.zeros(self.most_active)
        count = self.fill(self.coordinates.encode(observation), indices, values)
        return np.bincount(indices[:count], values[:count], self.size)

    def describe(self) -> str:
        c = self.coordinates
        bounds = (
            f" {describe_bounds(c, c.real)}" if c.real.any() and not c.unbounded().any() else ""
        )
        return f"{self.size:,} features by {self.name}{bounds}"


def check_room(name: str, count: int, dimensions: int) -> None:
    """Call this before making a table with a row for each feature."""
    if count > MAX_ACTIVE or count * dimensions > MAX_FEATURES:
        raise InputError(f"{name} makes too many features in {dimensions} dimensions; use tiles")
