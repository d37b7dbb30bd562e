"""`gymzoo/CartPole-v0`."""

import numpy as np
from gymnasium.spaces import Box

from gymzoo.inputs import checks
from gymzoo.simulation.base import CompiledEnv
from gymzoo.simulation.classic.cart_pole import TILT, TRACK, PoleDynamics

NAMES = ("position", "velocity", "angle", "angular velocity")


class CartPole(CompiledEnv, trusted=True):
    """Push a cart left or right to keep its pole up. The same problem as Gymnasium's CartPole-v1.

    Args:
        velocities: false shows only the position and the angle, so that memory is needed.
    """

    metadata = CompiledEnv.metadata | {"render_fps": 50}

    def __init__(self, velocities: bool = True, render_mode: str | None = None) -> None:
        self.velocities = checks.flag("velocities", velocities)
        shown = [0, 1, 2, 3] if velocities else [0, 2]
        high = np.array([2 * TRACK, np.inf, 2 * TILT, np.inf], np.float32)[shown]
        super().__init__(Box(-high, high), 2, render_mode)
        self.dynamics: PoleDynamics = PoleDynamics(shown)
        self.action_names, self.observation_names = ["left", "right"], [NAMES[i] for i in shown]

    def draw(self) -> np.ndarray:
        from gymzoo.envs.drawing.machines import draw_cart

        position, _, angle, _ = self.dynamics.variables
        seen = zip(self.observation_names, self.dynamics.seen)
        return draw_cart(position / TRACK, angle, "   ".join(f"{k} {x:+.2f}" for k, x in seen))
