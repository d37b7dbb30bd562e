"""Moore's underpowered car in a valley, with three pedal positions or a continuous one."""

import math
from typing import Any

import numpy as np

from gymzoo.jit.functions import compiled
from gymzoo.numerics.vectors import copy_into
from gymzoo.simulation.classic.physics import Physics

LEFT, RIGHT, GOAL, TOP_SPEED = -1.2, 0.6, 0.5, 0.07
_VALLEY = {
    "left": "min_position",
    "right": "max_position",
    "goal": "goal_position",
    "top_speed": "max_speed",
    "goal_speed": "goal_velocity",
}


class CarDynamics(Physics, trusted=True):
    reach = (1.2, 0.08)
    sources = _VALLEY | {"power": "force", "gravity": "gravity"}

    left: float
    right: float
    goal: float
    top_speed: float
    goal_speed: float
    power: float
    gravity: float
    single: bool
    """Whether the state is in float32, and so all arithmetic on it."""

    def __init__(self) -> None:
        super().__init__()
        self.left, self.right, self.goal, self.top_speed = LEFT, RIGHT, GOAL, TOP_SPEED
        self.power, self.gravity = 0.001, 0.0025

    @compiled
    def reset(self) -> None:
        self.variables[0], self.variables[1] = self.rng.uniform(-0.6, -0.4), 0.0
        self.single = False
        self.publish()

    @compiled
    def step(self, action: int) -> tuple[float, bool, bool]:
        slope = math.cos(3 * self.variables[0]) * self.gravity
        return -1.0, self.accelerate((action - 1) * self.power - slope), False

    def accelerate(self, change: float) -> bool:
        """Returns whether the car has reached the goal."""
        top, left = self.rounded(self.top_speed), self.rounded(self.left)
        velocity = min(max(self.rounded(self.variables[1] + change), -top), top)
        position = self.rounded(self.variables[0] + velocity)
        position = min(max(position, left), self.rounded(self.right))
        if position == left and velocity < 0:
            velocity = 0.0
        self.variables[0], self.variables[1] = position, velocity
        self.publish()
        return position >= self.rounded(self.goal) and velocity >= self.rounded(self.goal_speed)

    def rounded(self, x: float) -> float:
        return float(np.float32(x)) if self.single else x


class ContinuousCarDynamics(CarDynamics, trusted=True):
    changing = (*Physics.changing, "single")
    sources = _VALLEY | {"power": "power", "weakest": "min_action", "strongest": "max_action"}

    weakest: float
    strongest: float

    def __init__(self) -> None:
        super().__init__()
        self.share("action", np.zeros(1))

    @compiled
    def step(self, action: int) -> tuple[float, bool, bool]:
        pedal = self.action[0]
        force = np.float32(min(max(pedal, self.weakest), self.strongest))
        slope = self.gravity * math.cos(self.rounded(3 * self.variables[0]))
        arrived = self.accelerate(float(force * np.float32(self.power) - np.float32(slope)))
        copy_into(self.variables, self.seen)
        self.single = True
        return 100.0 * arrived - pedal * pedal * 0.1, arrived, False

    @classmethod
    def suits(cls, env: Any) -> bool:
        """Clipping an action would change the type of the arithmetic."""
        return bool(env.min_action <= -1 and env.max_action >= 1)

    def read_state(self, env: Any) -> None:
        self.single = np.asarray(env.state).dtype == np.float32
        self.publish()

    def write(self, env: Any) -> None:
        env.state = self.variables.astype(np.float32 if self.single else np.float64)
