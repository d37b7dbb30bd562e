"""Turns an environment's own observations, actions and masks into what compiled code takes."""

import contextlib
import copy
import operator
from typing import Any

import numpy as np
from gymnasium import spaces

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.decoders import ActionDecoder
from gymzoo.encoding.masks import NO_MASK, declared_mask, joint_mask
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.fields import Bools


class Encoder:
    """Numbers the members of a space from 0 to `size` - 1. This one gives them all the number 0."""

    size = 1
    coordinates: Coordinates | None = None
    space: Any

    @property
    def sizes(self) -> list[int]:
        """How many values each part of a member has."""
        return [self.size]

    def available(self, observation: Any, info: Any, last: bool = False) -> Bools:
        """For actions: those that the observation or the info allows, or NO_MASK."""
        given = declared_mask(observation, info) if info or type(observation) is not int else None
        return NO_MASK if given is None else joint_mask(given, self.space, self.sizes, last)

    def encode(self, value: Any) -> Any:
        return 0

    def peek(self, value: Any) -> Any:
        """Like `encode`, but it never changes the encoder."""
        return self.encode(value)

    def decode(self, index: int) -> Any:
        raise NotImplementedError

    def decoder(self) -> ActionDecoder | None:
        """For actions: what `decode` does, as compiled code can call it. None if there is none."""
        return None

    def describe(self) -> str:
        """What was chosen, if there was a choice."""
        return ""

    def get_state(self) -> Any:
        return None

    def set_state(self, state: Any) -> None:
        pass


def whole_number(value: Any) -> int | None:
    """Environments also give one as 1.0, or as an array of one element."""
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        number = np.asarray(value).item()
        if number == int(number):
            return int(number)
    return None


class DiscreteEncoder(Encoder):
    def __init__(self, role: str, space: spaces.Discrete[Any]) -> None:
        self.role, self.space = role, space
        self.start, self.size = int(space.start), int(space.n)

    def encode(self, value: Any) -> int:
        try:
            index = operator.index(value) - self.start
            if 0 <= index < self.size:
                return index
        except TypeError:
            if (number := whole_number(value)) is not None:
                return self.encode(number)
        raise InputError(f"{self.role} {value!r} is outside its space, {self.space}")

    def decode(self, index: int) -> int:
        return self.start + index


class VectorEncoder(Encoder):
    """Gives an observation's coordinates, in place of a number."""

    def __init__(self, coordinates: Coordinates) -> None:
        coordinates.require_exact(coordinates.categorical)
        coordinates.categories = {}
        self.coordinates: Coordinates = coordinates

    def encode(self, value: Any) -> np.ndarray:
        return self.coordinates.encode(value)

    def peek(self, value: Any) -> np.ndarray:
        categories = self.coordinates.categories
        self.coordinates.categories = copy.copy(categories)
        try:
            return self.encode(value)
        finally:
            self.coordinates.categories = categories

    def get_state(self) -> Any:
        c = self.coordinates
        return {"categories": c.categories, "shares_categories": c.shares_categories}

    def set_state(self, state: Any) -> None:
        c = self.coordinates
        c.shares_categories = checks.flag("shares_categories", state["shares_categories"])
        c.categories = state["categories"]
        if c.categories is not None:
            checks.indices("a text's category", [*c.categories.values()], c.texts)
