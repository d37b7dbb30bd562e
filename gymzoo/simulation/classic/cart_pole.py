"""Barto, Sutton and Anderson's cart and pole without friction, by Euler's method."""

import math
from typing import Any, ClassVar

from gymzoo.jit.functions import compiled
from gymzoo.simulation.classic.physics import Physics

TRACK, TILT = 2.4, 12 * 2 * math.pi / 360


class PoleDynamics(Physics, trusted=True):
    reach = (2.5, 3.0, 0.25, 3.0)
    sources: ClassVar[dict[str, str]] = {
        "gravity": "gravity",
        "push": "force_mag",
        "tick": "tau",
        "pole_mass": "masspole",
        "total_mass": "total_mass",
        "half_pole": "length",
        "moment": "polemass_length",
        "track": "x_threshold",
        "tilt": "theta_threshold_radians",
        "pays_at_the_end": "_sutton_barto_reward",
    }

    gravity: float
    push: float
    tick: float
    pole_mass: float
    total_mass: float
    half_pole: float
    moment: float
    track: float
    tilt: float
    pays_at_the_end: bool
    """Whether a fall costs 1, in place of each step paying 1."""

    def __init__(self, shown: list[int] | None = None) -> None:
        super().__init__(shown)
        self.gravity, self.push, self.tick, self.track, self.tilt = 9.8, 10.0, 0.02, TRACK, TILT
        self.pole_mass, self.total_mass, self.half_pole, self.moment = 0.1, 1.1, 0.5, 0.05

    @compiled
    def reset(self) -> None:
        for i in range(4):
            self.variables[i] = self.rng.uniform(-0.05, 0.05)
        self.publish()

    @compiled
    def step(self, action: int) -> tuple[float, bool, bool]:
        v, mass = self.variables, self.total_mass
        sine, cosine = math.sin(v[2]), math.cos(v[2])
        force = self.push if action == 1 else -self.push
        thrust = (force + self.moment * (v[3] * v[3]) * sine) / mass
        inertia = self.half_pole * (4 / 3 - self.pole_mass * (cosine * cosine) / mass)
        turning = (self.gravity * sine - cosine * thrust) / inertia
        v[0] += self.tick * v[1]
        v[1] += self.tick * (thrust - self.moment * turning * cosine / mass)
        v[2] += self.tick * v[3]
        v[3] += self.tick * turning
        self.publish()
        fallen = abs(v[0]) > self.track or abs(v[2]) > self.tilt
        return (-1.0 if fallen else 0.0) if self.pays_at_the_end else 1.0, fallen, False

    @classmethod
    def suits(cls, env: Any) -> bool:
        return bool(env.kinematics_integrator == "euler")

    def write(self, env: Any) -> None:
        super().write(env)
        fallen = abs(self.variables[0]) > self.track or abs(self.variables[2]) > self.tilt
        env.steps_beyond_terminated = 0 if fallen else None
