from collections.abc import Iterator
from typing import Any

from gymzoo.contract.compiled_agent import CompiledAgent
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.declarations import saved, setting, table
from gymzoo.jit.fields import Floats, Floats2D, Ints
from gymzoo.models.mdp import FiniteMDP
from gymzoo.numerics.sampling import allowed_index
from gymzoo.planning.certified import METHODS
from gymzoo.planning.solution import Solution
from gymzoo.planning.solving import solve


class Planner(CompiledAgent, trusted=True):
    """Solves the model once, and plays its optimal policy: the baseline that no learner beats.

    The policy is stationary, so it makes no use of the clock under a time limit.
    """

    bootstraps = False
    needs_model = True

    model: Any = setting(default=None, fixed=True)
    gamma: float = setting(default=0.99, check=checks.fraction, fixed=True, help="the discount.")
    method: str = setting(
        default="auto", fixed=True, help="how to solve the model; see `gymzoo.solve`."
    )
    tol: float = setting(
        default=1e-6, check=checks.positive, fixed=True, help="the error allowed in the values."
    )

    q: Floats2D = saved(rows="states")
    plan: Ints = table(below="actions")

    def setup(self) -> None:
        if not isinstance(self.model, FiniteMDP) or self.model.mask.shape != self.visits.shape:
            raise InputError("a planner needs model=, a FiniteMDP that fits its two spaces")
        if not self.loading:
            solution = solve(self.model, self.gamma, self.tol, method=self.method)
            self.q, self.plan = solution.q, solution.policy

    def iterates(self) -> Iterator[Solution]:
        """Solve again, a sweep at a time."""
        method = METHODS.get(self.method, METHODS["value-iteration"])
        return method(self.model, self.gamma)

    def choose(self, s: int, explore: bool) -> int:
        a: int = self.plan[s]
        return a if self.available[s, a] else self.fallback(s)

    def fallback(self, s: int) -> int:
        """For a mask that the model did not foresee."""
        best = allowed_index(0.0, self.masks.of(s))
        for a in range(self.action_count):
            best = a if self.available[s, a] and self.q[s, a] > self.q[s, best] else best
        return best

    def policy(self, s: int, out: Floats) -> None:
        out[:] = 0.0
        out[self.choose(s, False)] = 1.0
