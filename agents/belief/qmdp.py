from gymzoo.agents.belief.base import BeliefAgent
from gymzoo.models.pomdp import FinitePOMDP
from gymzoo.planning.pomdp.solution import POMDPSolution
from gymzoo.planning.pomdp.solving import solve_pomdp


class QMDP(BeliefAgent, trusted=True):
    """Maximises the sum over s of b(s) q*(s, a) (Littman, Cassandra & Kaelbling 1995).

    That supposes that the state will be revealed after one step, so it never makes a detour to
    find something out.
    """

    def solve(self, model: FinitePOMDP, gamma: float) -> POMDPSolution:
        return solve_pomdp(model, gamma, method="qmdp")
