"""What the simulated systems share."""

from typing import Any, ClassVar

import numpy as np

from gymzoo.inputs import checks
from gymzoo.jit.fields import Floats, Ints
from gymzoo.jit.functions import compiled
from gymzoo.simulation.dynamics import VectorDynamics


class Physics(VectorDynamics, trusted=True):
    """Each sum is grouped as Gymnasium groups it, so that the two round alike."""

    changing: ClassVar[tuple[str, ...]] = ("variables", "seen")
    sources: ClassVar[dict[str, str]] = {}
    """For each parameter, the attribute of Gymnasium's class that holds it."""
    reach: ClassVar[tuple[float, ...]]
    """How far from 0 each variable is tried, when these are checked against Gymnasium's."""

    variables: Floats
    shown: Ints
    """Which of the variables are observed."""

    def __init__(self, shown: list[int] | None = None, observed: int | None = None) -> None:
        self.variables = np.zeros(len(self.reach))
        self.shown = np.arange(len(self.reach)) if shown is None else np.array(shown)
        super().__init__(observed or len(self.shown))

    @compiled
    def publish(self) -> None:
        for i in range(len(self.shown)):
            self.seen[i] = np.float32(self.variables[self.shown[i]])

    @classmethod
    def suits(cls, env: Any) -> bool:
        """Whether it has none of the options that these dynamics lack."""
        return True

    def read(self, env: Any) -> None:
        for name, source in self.sources.items():
            setattr(self, name, getattr(env, source))
        if getattr(env, "state", None) is not None:
            self.variables = np.asarray(env.state, np.float64)
            self.read_state(env)

    def read_state(self, env: Any) -> None:
        self.publish()

    def write(self, env: Any) -> None:
        env.state = self.variables.copy()

    def scatter(self, env: Any, rng: np.random.Generator) -> None:
        """Put Gymnasium's environment in a random state, for the check."""
        env.state = rng.uniform(-1, 1, len(self.reach)) * self.reach

    def check_indices(self) -> None:
        checks.numbers("the environment's state", [*self.variables, *self.seen])
