"""A plain function of the observation, as an agent to score."""

import contextlib
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box, Discrete

from gymzoo.contract.agent import Agent
from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.grid import action_encoder
from gymzoo.errors import InputError
from gymzoo.inputs.annotations import get_signature
from gymzoo.inspection import layers
from gymzoo.loop.transition import Info
from gymzoo.models.mdp import FiniteMDP
from gymzoo.scoring.purity import is_pure
from gymzoo.tabulation.table import Table


class Baseline(Agent):
    def __init__(self, function: Callable[[Any], Any], env: layers.Env) -> None:
        layers.check_env_type(env)
        super().__init__(*layers.spaces_of(env))
        try:
            with contextlib.suppress(ValueError):  # some built-in functions have no signature
                get_signature(function).bind(None)
        except TypeError:
            raise InputError("a function to score must take the observation alone") from None
        self.function, space = function, self.action_space
        self.numbers = action_encoder(space) if isinstance(space, Discrete) else None
        self.box = Coordinates(space, role="action") if isinstance(space, Box) else None

    def act(self, observation: Any, info: Info | None = None, explore: bool = True) -> Any:
        action, numbers = self.function(observation), self.numbers
        if self.box is not None:  # the bounds are left to the environment, which often clips
            self.box.write(action, point := np.empty(self.box.size))
            if np.isnan(point).any():
                raise self.box.refusal(action)
            return np.reshape(action, self.action_space.shape or ())
        return action if numbers is None else numbers.decode(numbers.encode(action))

    def frozen_copy(self, seed: int | None = None) -> Self:
        """The function may hold anything, even the environment, so it is not copied."""
        return self

    def policy_table(self, mdp: FiniteMDP, found: Table | None) -> np.ndarray | None:
        """None unless the function is pure, and takes an available action wherever it can get to.

        It is asked about no other state, since it need have no answer there.
        """
        if not is_pure(self.function):
            return None
        actions, chosen = action_encoder(self.action_space), mdp.mask.argmax(axis=1)
        waiting = np.flatnonzero(mdp.start).tolist()
        reached = {*waiting, mdp.n_states}
        while waiting:
            s = waiting.pop()
            if found is None or not found.endings[s]:
                shown = s if found is None else found.views.shown[found.shows[s]][0]
                try:
                    chosen[s] = actions.encode(self.function(shown))
                except Exception:  # in a state that no episode met, so the sample still stands
                    return None
                if not mdp.mask[s, chosen[s]]:
                    return None
            outcomes = slice(*mdp.row(s, chosen[s]))
            new = {*mdp.continuations[outcomes][mdp.probabilities[outcomes] > 0].tolist()} - reached
            reached |= new
            waiting += new
        return np.asarray(chosen[:, np.newaxis] == np.arange(mdp.n_actions), np.float64)


def as_agent(given: Any, env: layers.Env) -> Agent:
    """Anything but a function is passed on, for the usual check of an agent."""
    is_function = callable(given) and not isinstance(given, Agent | type)
    return Baseline(given, env) if is_function else given
