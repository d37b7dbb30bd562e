from gymzoo.agents.belief.base import BeliefAgent
from gymzoo.inputs import checks
from gymzoo.jit.declarations import setting
from gymzoo.models.pomdp import FinitePOMDP
from gymzoo.planning.pomdp.solution import POMDPSolution
from gymzoo.planning.pomdp.solving import solve_pomdp


class PointBased(BeliefAgent, trusted=True):
    """Plays the vectors of point-based value iteration (Pineau, Gordon & Thrun 2003)."""

    work: float = setting(
        default=1e10,
        check=checks.positive,
        fixed=True,
        help="the planning budget, in arithmetic operations, so that every run plans alike.",
    )
    tol: float = setting(
        default=1e-6,
        check=checks.positive,
        fixed=True,
        help="planning stops sooner if its bounds come this close.",
    )

    def solve(self, model: FinitePOMDP, gamma: float) -> POMDPSolution:
        return solve_pomdp(model, gamma, self.tol, work=self.work)
