"""The Gymnasium face of compiled dynamics."""

import functools
import inspect
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from gymzoo.display.window import Window
from gymzoo.encoding.grid import action_encoder
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inputs.annotations import get_signature
from gymzoo.inspection.tables import ModelledEnv, space_sizes
from gymzoo.models.mdp import FiniteMDP
from gymzoo.simulation.dynamics import Dynamics
from gymzoo.simulation.fixed import FixedDict, FixedList

BUILT_IN = ("P", "initial_state_distrib", "dynamics", "cells")


class _Sealing(type):
    @property
    def __signature__(cls) -> inspect.Signature:
        return get_signature(functools.partial(cls.__init__, None))  # type: ignore[misc]

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        env = super().__call__(*args, **kwargs)
        vars(env)["_made"] = True
        return env


@functools.cache
def _arguments_of(cls: type) -> frozenset[str]:
    return frozenset(get_signature(cls).parameters)


class CompiledEnv(ModelledEnv, metaclass=_Sealing):
    """A subclass supplies `dynamics`, `draw`, and `model` if it has one.

    `step` calls the very code that the compiled loop does, so the two cannot disagree. A class
    declared with `trusted=True` adds nothing to its dynamics, so the loop may step those directly.
    """

    metadata: dict[str, Any] = {"render_modes": ["human", "rgb_array"], "render_fps": 8}  # noqa: RUF012
    dynamics: Dynamics
    afterstates: np.ndarray | None = None

    _trusted: ClassVar[bool] = False

    def __init_subclass__(cls, trusted: bool = False, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._trusted = trusted

    def __setattr__(self, name: str, value: Any) -> None:
        """The arguments are built into the dynamics, so assigning one would change nothing."""
        made = self._trusted and "_made" in vars(self) and name != "render_mode"
        if made and (name in BUILT_IN or name in _arguments_of(type(self))):
            raise InputError(
                f"{name} cannot be changed; make a new environment with other arguments"
            )
        super().__setattr__(name, value)

    def __init__(self, states: int | gym.Space[Any], actions: int, render_mode: str | None) -> None:
        if render_mode is not None:
            checks.choice("render_mode", render_mode, self.metadata["render_modes"])
        self.observation_space = (
            states if isinstance(states, gym.Space) else gym.spaces.Discrete(states)
        )
        self.action_space = gym.spaces.Discrete(actions)
        self.space_sizes, self.render_mode = space_sizes(self), render_mode
        self._actions = action_encoder(self.action_space)
        self._window: Window | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "P"}

    def model(self) -> FiniteMDP:
        """The exact model. Raises InputError, with the reason, where there is none."""
        raise InputError(f"{type(self).__name__} has no finite model")

    def draw(self) -> np.ndarray:
        """The present state as an RGB array."""
        raise NotImplementedError

    def rewind(self) -> None:
        """Undo whatever outlasts an episode. Called by a reset that gives a seed.

        Evaluation passes `options={"rewind": False}`, to meet the world as training left it.
        """

    @functools.cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """The model as a toy-text table, for other libraries. Only a copy can be edited."""
        model = self.model()
        actions = range(model.n_actions)
        return FixedDict(
            (s, FixedDict((a, FixedList(model.outcomes(s, a))) for a in actions))
            for s in range(model.n_states)
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None and (options or {}).get("rewind", True):
            self.rewind()
        dynamics = self._live_dynamics()
        dynamics.reset()
        if self.render_mode == "human":
            self.render()
        return dynamics.output(), dynamics.info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        dynamics = self._live_dynamics()
        reward, terminated, truncated = dynamics.step(self._actions.encode(action))
        if self.render_mode == "human":
            self.render()
        return dynamics.output(), reward, terminated, truncated, dynamics.info()

    def render(self) -> Any:
        if self.render_mode != "human":
            return self.draw() if self.render_mode == "rgb_array" else None
        self._window = self._window or Window(type(self).__name__)
        self._window.show(self.draw())
        self._window.wait(1 / self.metadata["render_fps"])
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def _live_dynamics(self) -> Dynamics:
        if self.dynamics.rng is not self._np_random:
            self.dynamics.rng = self.np_random
        return self.dynamics
