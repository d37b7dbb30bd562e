"""`solve` for a POMDP."""

import math
from typing import Any

import numpy as np

from gymzoo.errors import InputError, unknown
from gymzoo.inputs import checks
from gymzoo.models.limits import check_size
from gymzoo.models.pomdp import FinitePOMDP
from gymzoo.planning.certified import policy_value, solve_mdp
from gymzoo.planning.pomdp.branches import Branches
from gymzoo.planning.pomdp.horizon import value_within
from gymzoo.planning.pomdp.point_based import point_based
from gymzoo.planning.pomdp.solution import POMDPSolution

METHODS = ("point-based", "qmdp")
SECONDS = 5.0


def solve_pomdp(
    model: FinitePOMDP,
    gamma: float | None = None,
    tol: float = 1e-6,
    *,
    method: str = "auto",
    horizon: int | None = None,
    seconds: float | None = None,
    work: float | None = None,
    **others: Any,
) -> POMDPSolution:
    """Bounds on the optimal value at the start, and a policy over beliefs.

    Args:
        gamma: the discount; by default the model's.
        tol: "point-based" stops once its bounds are this close.
        method: "point-based" (or "auto"), or "qmdp".
        horizon: find the exact value of this many steps instead.
        seconds: the longest that "point-based" searches; 5 unless `work` is given.
        work: a budget in arithmetic operations, which gives the same result every time.
    """
    for name in others:
        raise unknown("option for a POMDP:", name, ("gamma", "tol", "horizon", "seconds", "work"))
    method = checks.choice("method for a POMDP", method, ("auto", *METHODS))
    gamma = model.gamma if gamma is None else checks.fraction("gamma", gamma)
    tol = checks.positive("tol", tol)
    if seconds is not None:
        seconds = checks.positive("seconds", seconds)
    work = None if work is None else checks.positive("work", work)
    if horizon is not None:
        if method != "auto":
            raise InputError(f"{method} takes no horizon; leave out the method for an exact value")
        value = value_within(model, gamma, checks.count("horizon", horizon, low=1))
        return POMDPSolution("exact", gamma, value, value, value, np.zeros((0, 0)), np.zeros(0))
    if gamma == 1:
        raise InputError("with a discount of 1 a POMDP needs a horizon; give one, or a lower gamma")

    blind, q = _simple_bounds(model, gamma)
    if method == "qmdp":
        openings = Branches(model).openings()
        low, high = (sum(float((w @ v[s]).max()) for s, w in openings) for v in (blind.T, q))
        return POMDPSolution(method, gamma, high, low, high, q.T.copy(), np.arange(model.n_actions))
    check_size(model.n_actions * model.n_symbols)
    seconds = seconds or (math.inf if work else SECONDS)
    return point_based(model, gamma, blind, q, tol, seconds, work or math.inf)


def _simple_bounds(model: FinitePOMDP, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """From below, [a, s] for repeating one action. From above, [s, a] for seeing the state."""
    mdp = model.mdp
    largest = (np.abs(mdp.expected_rewards).max() or 1.0) / (1 - gamma)
    tol = largest * max(1e-11, 1e-13 / (1 - gamma))  # what floating point can certify
    seeing = solve_mdp(mdp, gamma, tol, threads=1)
    policies = (np.full(mdp.n_states, a) for a in range(mdp.n_actions))
    blind = [policy_value(mdp, policy, gamma, tol) for policy in policies]
    return np.array(blind) - tol, seeing.q + seeing.error_bound
