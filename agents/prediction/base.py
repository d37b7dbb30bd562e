from collections.abc import Iterable
from typing import Any

import numpy as np

from gymzoo.agents.parts.episode import Episode
from gymzoo.agents.parts.given_policy import Policies
from gymzoo.agents.parts.settings import BEHAVIOUR, GAMMA, INITIAL_VALUE, POLICY
from gymzoo.contract.compiled_agent import CompiledAgent
from gymzoo.jit.declarations import derived, saved, setting, table
from gymzoo.jit.fields import Floats
from gymzoo.numerics.vectors import copy_into
from gymzoo.schedules import Scheduled, fraction_schedule


class PredictionAgent(CompiledAgent, trusted=True):
    """Follows a given policy, and estimates a table of its state values, `v`, or another's."""

    grows = True

    target_policy: Any = POLICY
    behaviour: Any = BEHAVIOUR
    gamma: float = GAMMA
    alpha: Scheduled = setting(
        default="20/(199+n)",
        check=fraction_schedule,
        help="the step size. In a schedule, n counts the visits to the state.",
    )
    initial_value: float = INITIAL_VALUE

    v: Floats = table(fill="initial_value")
    episode: Episode = saved()
    policies: Policies = derived()

    def setup(self) -> None:
        self.policies = Policies(self.target_policy, self.behaviour, *self.visits.shape)
        self.episode = Episode()

    @property
    def estimate_count(self) -> int:
        return len(self.v)

    def choose(self, s: int, explore: bool) -> int:
        return self.policies.draw(self.rng.random(), s, self.masks.of(s), explore)

    def policy(self, s: int, out: Floats) -> None:
        copy_into(out, self.policies.target.at(s, self.masks.of(s)))

    def ratio(self, s: int, a: int) -> float:
        return self.policies.ratio(s, a, self.acting_mask())

    def step_size(self, s: int) -> float:
        return self.alpha.at(self.steps, self.state_visits(s))

    def values(self, observations: Iterable[Any]) -> np.ndarray:
        """[i, 0] -> the values of the environment's own observations."""
        return self.v[[self.observations.peek(each) for each in observations], np.newaxis]
