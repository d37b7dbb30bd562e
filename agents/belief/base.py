"""What the belief agents share: the filter, and a choice by the best of some vectors."""

from typing import Any

import numpy as np

from gymzoo.agents.parts.action_selection import epsilon_greedy_probabilities, greedy_action
from gymzoo.contract.compiled_agent import CompiledAgent
from gymzoo.contract.masks import LatestMask
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.declarations import derived, saved, setting
from gymzoo.jit.fields import Floats, Floats2D, Ints
from gymzoo.jit.functions import not_inlined
from gymzoo.models.belief import BeliefFilter
from gymzoo.models.pomdp import FinitePOMDP
from gymzoo.planning.pomdp.lower import score_all
from gymzoo.planning.pomdp.solution import POMDPSolution

LAST_RESORT = -1e300
"""The value of an action that no vector recommends."""


class BeliefAgent(CompiledAgent, trusted=True):
    """Plans once, then plays the action of the vector that is highest at its belief."""

    bootstraps = False
    has_memory = True
    needs_model = needs_pomdp = True
    unused_settings = ("bins", "low", "high")

    model: Any = setting(default=None, fixed=True)
    gamma: float | None = setting(
        default=None, fixed=True, help="the discount; by default the model's."
    )

    masks: LatestMask = saved()
    filter: BeliefFilter = saved()
    under_way: bool = saved()
    """Whether the filter has taken a step of this episode."""
    vectors: Floats2D = derived()
    """[s, vector]."""
    vector_actions: Ints = derived()
    action_values: Floats = derived()
    scores: Floats = derived()
    support: Ints = derived()
    weights: Floats = derived()

    def setup(self) -> None:
        pomdp = self.model[0] if isinstance(self.model, tuple) else self.model
        sizes = self.observations.size, self.action_count
        if not isinstance(pomdp, FinitePOMDP) or (pomdp.n_symbols, pomdp.n_actions) != sizes:
            raise InputError("a belief agent needs model=, a FinitePOMDP that fits its two spaces")
        self.gamma = pomdp.gamma if self.gamma is None else self.gamma
        if not isinstance(self.model, tuple):  # the vectors are saved with it, to plan only once
            solution = self.solve(pomdp, self.gamma)
            self.model = pomdp, solution.vectors.T.copy(), solution.actions
        self.filter, (_, self.vectors, self.vector_actions) = BeliefFilter(pomdp), self.model
        self.action_values, self.scores = np.zeros(sizes[1]), np.zeros(len(self.vector_actions))
        self.support, self.weights = np.zeros(pomdp.n_states, np.int64), np.zeros(pomdp.n_states)
        checks.indices("a vector's action", self.vector_actions, self.action_count)
        if self.vectors.shape != (len(self.support), len(self.scores)):
            raise InputError("the vectors do not fit the model")

    def solve(self, model: FinitePOMDP, gamma: float) -> POMDPSolution:
        raise NotImplementedError

    @property
    def belief(self) -> np.ndarray:
        """The probability of each hidden state, as of the latest `act` or `observe`."""
        return self.filter.belief

    def reset_memory(self) -> None:
        self.under_way = False

    def advance_memory(self) -> None:
        observation, a, _, next_observation, terminated = self.transition
        if not self.under_way:
            self.filter.reset(observation)
        self.filter.advance(a, next_observation, terminated)
        self.under_way = not self.ended

    def choose(self, s: int, explore: bool) -> int:
        self.appraise(s)
        return greedy_action(self.rng.random(), self.action_values, self.masks.of(s))

    def policy(self, s: int, out: Floats) -> None:
        self.appraise(s)
        epsilon_greedy_probabilities(self.action_values, self.masks.of(s), 0.0, out)

    @not_inlined
    def appraise(self, observation: int) -> None:
        """Give each action the value of its best vector at the present belief."""
        if not self.under_way:
            self.filter.reset(observation)
        size = 0
        for s in range(len(self.support)):
            self.support[size], self.weights[size] = s, self.filter.belief[s]
            size += self.filter.belief[s] > 0.0
        score_all(self.vectors, self.support[:size], self.weights[:size], self.scores)
        self.action_values[:] = LAST_RESORT
        for j in range(len(self.scores)):
            a = self.vector_actions[j]
            self.action_values[a] = max(self.action_values[a], self.scores[j])
