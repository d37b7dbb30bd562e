"""`gymzoo/MountainCar-v0`."""

import numpy as np
from gymnasium.spaces import Box

from gymzoo.simulation.base import CompiledEnv
from gymzoo.simulation.classic.mountain_car import GOAL, LEFT, RIGHT, TOP_SPEED, CarDynamics


class MountainCar(CompiledEnv, trusted=True):
    """An underpowered car must swing back to climb out of a valley. Every step costs 1.

    The same problem as Gymnasium's MountainCar-v0. The book's has `max_episode_steps=-1`.
    """

    metadata = CompiledEnv.metadata | {"render_fps": 30}

    def __init__(self, render_mode: str | None = None) -> None:
        ends = np.array([[LEFT, -TOP_SPEED], [RIGHT, TOP_SPEED]], np.float32)
        super().__init__(Box(*ends), 3, render_mode)
        self.dynamics: CarDynamics = CarDynamics()
        self.action_names = ["left", "coast", "right"]
        self.observation_names = ["position", "velocity"]

    def draw(self) -> np.ndarray:
        from gymzoo.envs.drawing.machines import draw_car

        return draw_car(self.dynamics.variables[0], LEFT, RIGHT, GOAL)
