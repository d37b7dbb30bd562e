"""A user's own function as features."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.encoders import Encoder
from gymzoo.errors import InputError
from gymzoo.features.base import Features
from gymzoo.inputs import checks
from gymzoo.inputs.annotations import get_signature
from gymzoo.jit.fields import Floats, Ints
from gymzoo.jit.functions import compiled, interpreted
from gymzoo.numerics.vectors import copy_into


class OwnFeatures(Features, trusted=True):
    """`function(observation)` or `function(observation, action)` gives a vector of fixed length."""

    x: Floats
    answer: Floats

    def __init__(
        self, coordinates: Coordinates, function: Callable[..., Any], actions: Encoder | None
    ) -> None:
        self.function, self.coordinates = function, coordinates
        parameters = get_signature(function).parameters.values()
        named = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        self.per_action = sum(p.default is p.empty for p in named) == 2
        if self.per_action and actions is None:
            raise InputError("here the features must be a function of the observation alone")
        self.arguments: list[tuple[Any, ...]] = [()]
        if self.per_action and actions is not None:
            self.arguments = [(actions.decode(a),) for a in range(actions.size)]
        self.x = np.clip(0.0, coordinates.low, coordinates.high)
        self.answer = self._vectors()
        size = len(self.answer) // len(self.arguments)
        super().__init__(coordinates, "your own function", size, len(self.answer))

    @compiled
    def fill(self, x: Floats, indices: Ints, values: Floats) -> int:
        copy_into(self.x, x)
        self.ask()
        count = 0
        for j in range(self.size):
            indices[count], values[count] = j, self.answer[j]
            count += values[count] != 0.0 or len(self.answer) > self.size
        copy_into(values[self.size :], self.answer[self.size :])
        return count

    @interpreted
    def ask(self) -> None:
        self.answer = self._vectors()

    def _vectors(self) -> np.ndarray:
        observation = self.coordinates.decode(self.x)
        vectors = [self.function(observation, *action) for action in self.arguments]
        return checks.numbers("the features", vectors).ravel()
