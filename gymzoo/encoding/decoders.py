"""Turns an agent's choice into an action's coordinates, for dynamics that take those."""

import numpy as np

from gymzoo.jit.fields import Floats, Floats2D
from gymzoo.jit.parts import Part
from gymzoo.numerics.vectors import copy_into


class ActionDecoder(Part, trusted=True):
    """For dynamics that take the action's number, there is nothing to do."""

    def write(self, a: int, out: Floats) -> None:
        pass


class ListedActions(ActionDecoder, trusted=True):
    points: Floats2D

    def __init__(self, points: np.ndarray) -> None:
        self.points = points

    def write(self, a: int, out: Floats) -> None:
        copy_into(out, self.points[a])
