"""A pendulum with a weak motor at its pivot. The angle is 0 when it stands upright."""

import math
from typing import Any, ClassVar

import numpy as np

from gymzoo.jit.functions import compiled
from gymzoo.simulation.classic.physics import Physics


class PendulumDynamics(Physics, trusted=True):
    reach = (20.0, 8.0)
    sources: ClassVar[dict[str, str]] = {
        "gravity": "g",
        "mass": "m",
        "length": "l",
        "tick": "dt",
        "top_speed": "max_speed",
        "top_torque": "max_torque",
    }

    gravity: float
    mass: float
    length: float
    tick: float
    top_speed: float
    top_torque: float
    two: float
    """NumPy squares a scalar by `pow`, which the compiler would replace if it could see a 2."""

    def __init__(self) -> None:
        super().__init__(observed=3)
        self.share("action", np.zeros(1))
        self.two = 2.0

    @compiled
    def reset(self) -> None:
        self.variables[0] = self.rng.uniform(-math.pi, math.pi)
        self.variables[1] = self.rng.uniform(-1.0, 1.0)
        self.publish()

    @compiled
    def step(self, action: int) -> tuple[float, bool, bool]:
        angle, speed, two = self.variables[0], self.variables[1], self.two
        torque = np.float32(min(max(self.action[0], -self.top_torque), self.top_torque))
        lean = (angle + math.pi) % (2 * math.pi) - math.pi
        cost = lean**two + 0.1 * speed**two + np.float32(0.001) * torque ** np.float32(two)
        falling = 3 * self.gravity / (2 * self.length) * math.sin(angle)
        driven = np.float32(3.0 / (self.mass * self.length**two)) * torque
        speed = min(max(speed + (falling + driven) * self.tick, -self.top_speed), self.top_speed)
        self.variables[0], self.variables[1] = angle + speed * self.tick, speed
        self.publish()
        return -cost, False, False

    @compiled
    def publish(self) -> None:
        self.seen[0] = np.float32(math.cos(self.variables[0]))
        self.seen[1] = np.float32(math.sin(self.variables[0]))
        self.seen[2] = np.float32(self.variables[1])

    def write(self, env: Any) -> None:
        super().write(env)
        env.last_u = np.float32(self.action[0])
