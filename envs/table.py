"""Any finite model as an environment."""

from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inputs.files import PathLike
from gymzoo.models.mdp import FiniteMDP
from gymzoo.simulation.base import CompiledEnv
from gymzoo.simulation.dynamics import TableDynamics


class TableEnv(CompiledEnv, trusted=True):
    """Samples `model`. `noise` is the standard deviation of Gaussian noise on each reward."""

    def __init__(self, model: FiniteMDP, noise: Any = 0.0, render_mode: str | None = None) -> None:
        super().__init__(model.n_states, model.n_actions, render_mode)
        if not isinstance(noise, np.ndarray):
            noise = checks.number("noise", noise, low=0)
        self.dynamics: TableDynamics = TableDynamics(model, noise)

    def model(self) -> FiniteMDP:
        return self.dynamics.model

    def draw(self) -> np.ndarray:
        from gymzoo.envs.drawing.graph import draw_graph

        return draw_graph(self.model(), self.dynamics.state)


class OwnModel(TableEnv, trusted=True):
    """Your own model as an environment. With neither argument, a two-state example.

    Args:
        model: a `FiniteMDP`.
        path: an `.npz` file that holds one.
        noise: the standard deviation of Gaussian noise on each reward.
    """

    def __init__(
        self,
        model: FiniteMDP | None = None,
        path: PathLike | None = None,
        noise: float = 0.0,
        render_mode: str | None = None,
    ) -> None:
        if path is not None:
            if model is not None:
                raise InputError("give model or path, not both")
            model = FiniteMDP.load(path)
        elif model is None:
            chances = [[[0.9, 0.1], [0.2, 0.8]], [[0.7, 0.3], [0.1, 0.9]]]
            model = FiniteMDP.from_arrays(chances, [[1, 0], [0, 2]])
        super().__init__(checks.instance("model", model, FiniteMDP), noise, render_mode)
