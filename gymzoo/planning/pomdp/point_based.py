"""Runs the point-based search until its bounds meet or its budget is spent."""

import time

import numpy as np

from gymzoo.models.pomdp import FinitePOMDP
from gymzoo.planning.pomdp.branches import Branches
from gymzoo.planning.pomdp.lower import LowerBound
from gymzoo.planning.pomdp.search import DEEPEST, SHALLOWEST, Search
from gymzoo.planning.pomdp.solution import POMDPSolution
from gymzoo.planning.pomdp.upper import UpperBound

INFORMING_SHARE = 0.2
"""The most of the budget that goes on the fast informed bound."""
PROBING_SHARE, WALK_SHARE = 0.4, 0.03
SMALLEST_PRUNED, GROWTH = 64, 1.5
"""A bound is pruned whenever it has grown by this factor."""


def point_based(
    model: FinitePOMDP,
    gamma: float,
    blind: np.ndarray,
    q: np.ndarray,
    tol: float,
    seconds: float,
    work: float,
) -> POMDPSolution:
    """Tighten the bounds `blind[a, s]` and `q[s, a]`. Only `seconds` looks at the clock."""
    branches = Branches(model)
    lower, upper = LowerBound(branches, gamma, blind), UpperBound(branches, gamma, q)
    search, openings = Search(lower, upper), branches.openings()

    def bounds() -> tuple[float, float]:
        return sum(lower.best(*b)[1] for b in openings), sum(upper.value(*b) for b in openings)

    def spent() -> float:
        return max((time.perf_counter() - started) / seconds, search.work / work)

    _compile(search)
    bounds()
    started = time.perf_counter()
    while upper.inform() > max(tol * (1 - gamma), 1e-5 * (1 - gamma) * np.ptp(q)):
        if spent() > INFORMING_SHARE:
            break

    probing, vectors, points, deepest = 0, SMALLEST_PRUNED, SMALLEST_PRUNED, SHALLOWEST
    low, high = bounds()
    while high - low > tol and spent() < 1:
        before, spent_before = search.work, spent()
        branches.open()
        if probing <= PROBING_SHARE * before:
            search.probe((high - low) / 2, deepest)
            search.retreat()
            probing += search.work - before
        else:
            # Walks vary in length and in daring; most keep close to the present policy.
            slack, daring = 0.3 * search.rng.random(), search.rng.random() ** 3
            search.play((high - low) * slack, deepest, daring)
            search.retreat()
        # Walks may deepen while they are cheap, so that none overruns the budget by much.
        cheap = spent() - spent_before < WALK_SHARE
        deepest = min(deepest + deepest // 4, DEEPEST) if cheap else max(deepest // 2, SHALLOWEST)
        if lower.count >= min(GROWTH * vectors, len(lower.actions)):
            lower.prune(openings)
            vectors = max(lower.count, SMALLEST_PRUNED)
        if upper.count >= GROWTH * points:
            upper.prune()
            points = max(upper.count, SMALLEST_PRUNED)
        low, high = bounds()
    plan = lower.vectors[:, : lower.count].T.copy(), lower.actions[: lower.count].copy()
    return POMDPSolution("point-based", gamma, low, low, max(low, high), *plan)


def _compile(search: Search) -> None:
    """Call each entry point while it has little to do, so that compiling is not on the clock."""
    search.probe(0.0, 0)
    search.play(0.0, 0, 0.0)
    search.retreat()
    search.upper.prune()
    search.upper.inform()
