"""A rectangle with fractional edges, which only one of the two pygames has."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Point = Sequence[float] | np.ndarray


@dataclass(frozen=True, slots=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centerx(self) -> float:
        return self.left + self.width / 2

    @property
    def centery(self) -> float:
        return self.top + self.height / 2

    @property
    def center(self) -> tuple[float, float]:
        return self.centerx, self.centery

    @property
    def topleft(self) -> tuple[float, float]:
        return self.left, self.top

    @property
    def bottomright(self) -> tuple[float, float]:
        return self.right, self.bottom

    @property
    def size(self) -> tuple[float, float]:
        return self.width, self.height

    def move_to(self, center: Point) -> "Box":
        x, y = map(float, center)
        return Box(x - self.width / 2, y - self.height / 2, self.width, self.height)

    def inflate(self, wider: float, taller: float) -> "Box":
        """About the same centre."""
        return Box(0, 0, self.width + wider, self.height + taller).move_to(self.center)

    def contains(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom
