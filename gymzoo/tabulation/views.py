"""Numbers all that an agent can be shown: an observation with its mask."""

import copy
from typing import Any

import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.grid import action_encoder
from gymzoo.encoding.masks import declared_mask
from gymzoo.errors import InputError
from gymzoo.inspection.layers import Env
from gymzoo.tabulation.signals import Refusal
from gymzoo.tabulation.values import Freezer, UnfreezableError


class Views:
    def __init__(self, env: Env) -> None:
        self.coordinates = Coordinates(env.observation_space, texts=2**32)
        self.actions = action_encoder(env.action_space)
        if self.actions.coordinates is not None and self.actions.coordinates.real.any():
            raise InputError(f"its actions, {env.action_space}, are continuous")
        self.shown: list[tuple[Any, dict[str, Any]]] = []
        """Each observation as it was given, and an `info` with its mask."""
        self.points: list[np.ndarray] = []
        self.masks: list[np.ndarray] = []
        self._numbers: dict[bytes, int] = {}
        self._by_form: dict[Any, int] = {}
        self._freezer = Freezer()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_form": {}, "_freezer": Freezer()}

    def point(self, observation: Any) -> np.ndarray:
        return np.asarray(
            self.coordinates.encode(observation) + 0.0
        )  # adding 0 turns -0.0 into 0.0

    def number(self, observation: Any, info: dict[str, Any], ended: bool = False) -> int:
        """An episode's last mask is left out where it allows nothing."""
        given = declared_mask(observation, info)
        try:
            met: dict[int, Any] = {}
            form = self._freezer.freeze(observation, met), self._freezer.freeze(given, met), ended
        except UnfreezableError as error:
            raise Refusal(f"its observation holds {error}") from None
        if (number := self._by_form.get(form)) is None:
            point = self.point(observation)
            mask = self.actions.available(observation, info, ended)
            mask = mask if len(mask) else np.ones(self.actions.size, np.bool_)
            key = point.tobytes() + mask.tobytes() + self.coordinates.remainders(observation)
            number = self._by_form[form] = self._numbers.setdefault(key, len(self.shown))
            if number == len(self.shown):
                usable = given is not None and len(self.actions.available(observation, info, ended))
                told = {"action_mask": given} if usable else {}
                self.shown.append(copy.deepcopy((observation, told)))
                self.points.append(point)
                self.masks.append(mask)
        return number
