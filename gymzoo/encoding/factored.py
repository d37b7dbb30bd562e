"""Actions whose parts are chosen apart, so that the cost is their sum and not their product."""

import functools
from typing import Any

import numpy as np
from gymnasium import spaces

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.decoders import ActionDecoder
from gymzoo.encoding.encoders import Encoder
from gymzoo.encoding.masks import NO_MASK, declared_mask, joint_mask, part_masks
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.fields import Bools, Floats
from gymzoo.jit.functions import compiled

MOST_VALUES = 2**16


class ScaledActions(ActionDecoder, trusted=True):
    """Maps -1 and 1 onto a real coordinate's bounds, and clips. A whole one counts from 0."""

    drawn: Floats
    middle: Floats
    reach: Floats
    single: Bools
    coordinates: Coordinates

    def __init__(self, coordinates: Coordinates) -> None:
        self.coordinates = c = coordinates
        low, high = np.where(c.unbounded(), [[-1], [1]], [c.low, c.high])
        middle = np.clip((low + high) / 2, c.low, c.high)  # one end may still be bounded
        self.middle = np.where(c.real, middle, c.least)
        self.reach = np.where(c.real & (high > low), (high - low) / 2, 1.0)
        self.drawn, self.single = np.zeros(c.size), np.zeros(c.size, np.bool_)
        for _, space, place in c.leaves:
            self.single[place] = space.dtype == np.float32

    @compiled
    def write(self, a: int, out: Floats) -> None:
        for j in range(len(out)):
            x = self.middle[j] + self.reach[j] * self.drawn[j]
            x = min(max(x, self.coordinates.low[j]), self.coordinates.high[j])
            out[j] = np.float32(x) if self.single[j] else x


class FactoredActions(Encoder):
    """The agent puts its choice in `drawn`, and learns from that, not from the clipped action.

    A mask has a flag for each value of each whole part.
    """

    def __init__(self, space: spaces.Space[Any]) -> None:
        self.coordinates: Coordinates = Coordinates(space, role="action")
        self.space, levels = space, self.coordinates.levels
        checks.count("the values of an action's parts", levels.sum(), 0, MOST_VALUES)
        self.levels, self.size = levels.astype(np.int64), max(1, int(levels.sum()))
        self.scaled, self._x = ScaledActions(self.coordinates), np.zeros(len(levels))
        self.drawn = self.scaled.drawn

    def decode(self, index: int) -> Any:
        self.scaled.write(0, self._x)
        if isinstance(self.space, spaces.Box):
            return self._x.astype(self.space.dtype).reshape(self.space.shape)
        return self.coordinates.decode(self._x)

    def decoder(self) -> ActionDecoder:
        return self.scaled

    def encode(self, value: Any) -> int:
        x = self.coordinates.encode(value)
        self.scaled.write(0, self._x)
        if not np.array_equal(x, self._x):  # an action that the agent did not choose
            self.drawn[:] = (x - self.scaled.middle) / self.scaled.reach
        return 0

    def available(self, observation: Any, info: Any, last: bool = False) -> Bools:
        given, sizes = declared_mask(observation, info), self.levels.tolist()
        if given is None or not any(sizes):
            return NO_MASK
        try:
            parts = part_masks(given, self.space, sizes)
        except (TypeError, ValueError):
            parts = None
        if parts is None:
            parts = _factors(joint_mask(given, self.space, sizes, last), sizes)
        if all(part.any() for part, size in zip(parts, sizes) if size):
            return np.concatenate(parts)
        if last:
            return NO_MASK
        raise InputError("action_mask allows no action, though the episode has not ended")

    def joint(self, by_part: np.ndarray) -> np.ndarray:
        """Each combination's probability, from each part's, in the order of `action_encoder`."""
        if not self.levels.all():
            raise NotImplementedError("continuous actions have a density, not probabilities")
        if np.log2(self.levels).sum() > 20:
            raise NotImplementedError("these actions have too many combinations to list")
        return _outer(np.split(by_part, self.levels.cumsum()[:-1]))

    def get_state(self) -> Any:
        return {"middle": self.scaled.middle, "reach": self.scaled.reach}

    def set_state(self, state: Any) -> None:
        self.scaled.middle = checks.numbers("the actions' middle", state["middle"])
        self.scaled.reach = checks.numbers("the actions' reach", state["reach"])

    def describe(self) -> str:
        real, whole = int((self.levels == 0).sum()), np.count_nonzero(self.levels)
        parts = [f"{n} {kind}" for n, kind in ((whole, "discrete"), (real, "continuous")) if n]
        return f"actions of {' and '.join(parts)} parts"


def _outer(parts: list[np.ndarray]) -> np.ndarray:
    return functools.reduce(lambda a, b: np.multiply.outer(a, b).ravel(), parts)


def _factors(mask: Bools, sizes: list[int]) -> list[Bools]:
    """Of a mask that has a flag for each combination."""
    if not len(mask):
        return [np.zeros(size, np.bool_) for size in sizes]
    grid = mask.reshape(sizes)
    parts: list[Any] = [
        np.moveaxis(grid, i, 0).reshape(n, -1).any(axis=1) for i, n in enumerate(sizes)
    ]
    if not np.array_equal(_outer(parts), mask):
        raise InputError(
            "this action mask ties one part of the action to another; give the agent factored=False"
        )
    return parts
