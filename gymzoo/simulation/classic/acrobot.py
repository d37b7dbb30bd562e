"""Sutton's two-link gymnast, with a motor at the waist, by one Runge-Kutta step."""

import math
from typing import Any, ClassVar

import numpy as np

from gymzoo.jit.fields import Floats, Floats2D
from gymzoo.jit.functions import compiled, interpreted
from gymzoo.simulation.classic.physics import Physics

GRAVITY = 9.8


class AcrobotDynamics(Physics, trusted=True):
    changing = (*Physics.changing, "single")
    reach = (math.pi, math.pi, 12.0, 28.0)
    sources: ClassVar[dict[str, str]] = {
        "m1": "LINK_MASS_1",
        "m2": "LINK_MASS_2",
        "l1": "LINK_LENGTH_1",
        "c1": "LINK_COM_POS_1",
        "c2": "LINK_COM_POS_2",
        "inertia": "LINK_MOI",
        "top_speed1": "MAX_VEL_1",
        "top_speed2": "MAX_VEL_2",
        "tick": "dt",
    }

    m1: float
    m2: float
    l1: float
    c1: float
    """How far along the first link its centre of mass lies."""
    c2: float
    inertia: float
    top_speed1: float
    top_speed2: float
    tick: float
    two: float
    """NumPy squares a scalar by `pow`, which the compiler would replace if it could see a 2."""
    single: bool
    """Whether the state is in float32, as it is at the start of an episode."""
    slopes: Floats2D
    probe: Floats

    def __init__(self) -> None:
        super().__init__(observed=6)
        self.slopes, self.probe, self.two = np.zeros((4, 4)), np.zeros(4), 2.0

    @compiled
    def reset(self) -> None:
        for i in range(4):
            self.variables[i] = np.float32(self.rng.uniform(-0.1, 0.1))
        self.single = True
        self.publish_single()

    @compiled
    def step(self, action: int) -> tuple[float, bool, bool]:
        v, k = self.variables, self.slopes
        for stage in range(4):
            ahead = self.tick if stage == 3 else self.tick / 2.0
            for i in range(4):
                self.probe[i] = v[i] + ahead * k[stage - 1, i] if stage else v[i]
            self.differentiate(self.probe, action - 1.0, k[stage])
        for i in range(4):
            v[i] += self.tick / 6.0 * (k[0, i] + 2 * k[1, i] + 2 * k[2, i] + k[3, i])
        for i in range(2):
            while abs(v[i]) > math.pi:
                v[i] -= math.copysign(2 * math.pi, v[i])
        v[2] = min(max(v[2], -self.top_speed1), self.top_speed1)
        v[3] = min(max(v[3], -self.top_speed2), self.top_speed2)
        self.single = False
        self.publish()
        raised = -math.cos(v[0]) - math.cos(v[1] + v[0]) > 1.0
        return 0.0 if raised else -1.0, raised, False

    def differentiate(self, x: Floats, torque: float, out: Floats) -> None:
        """The equations of Sutton and Barto (1998), section 11.3."""
        m1, m2, l1, c1, c2, two = self.m1, self.m2, self.l1, self.c1, self.c2, self.two
        sine, cosine, inertia = math.sin(x[1]), math.cos(x[1]), self.inertia
        d1 = m1 * c1**two + m2 * (l1**two + c2**two + 2 * l1 * c2 * cosine) + inertia + inertia
        d2 = m2 * (c2**two + l1 * c2 * cosine) + inertia
        phi2 = m2 * c2 * GRAVITY * math.cos(x[0] + x[1] - math.pi / 2)
        whirl = -m2 * l1 * c2 * x[3] ** two * sine - 2 * m2 * l1 * c2 * x[3] * x[2] * sine
        phi1 = whirl + (m1 * c1 + m2 * l1) * GRAVITY * math.cos(x[0] - math.pi / 2) + phi2
        net = torque + d2 / d1 * phi1 - m2 * l1 * c2 * x[2] ** two * sine - phi2
        out[3] = net / (m2 * c2**two + inertia - d2**two / d1)
        out[0], out[1], out[2] = x[2], x[3], -(d2 * out[3] + phi1) / d1

    @compiled
    def publish(self) -> None:
        for i in range(2):
            self.seen[2 * i] = np.float32(math.cos(self.variables[i]))
            self.seen[2 * i + 1] = np.float32(math.sin(self.variables[i]))
            self.seen[4 + i] = np.float32(self.variables[2 + i])

    @interpreted
    def publish_single(self) -> None:
        """NumPy has float32 sines of its own, which only it can repeat."""
        angles = self.variables[:2].astype(np.float32)
        self.seen[0:4:2], self.seen[1:4:2] = np.cos(angles), np.sin(angles)
        self.seen[4:] = self.variables[2:]

    @classmethod
    def suits(cls, env: Any) -> bool:
        usual = env.book_or_nips != "nips" and not env.torque_noise_max > 0
        return bool(usual and [*env.AVAIL_TORQUE] == [-1, 0, 1])

    def read_state(self, env: Any) -> None:
        self.single = np.asarray(env.state).dtype == np.float32
        self.publish_single() if self.single else self.publish()

    def write(self, env: Any) -> None:
        env.state = self.variables.astype(np.float32 if self.single else np.float64)
