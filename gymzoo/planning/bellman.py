"""The Bellman backups that every solver is built from.

A value array here has one entry more than there are states. That last entry stays 0, and stands
for "terminated". A sweep whose `out` is `v` itself works in place.
"""

import math
from typing import Any

from gymzoo.jit.fields import Floats, Floats2D, SmallInts
from gymzoo.jit.functions import compiled, inlined, vectorised
from gymzoo.models.mdp import FiniteMDP

LONG_ROW = 32
"""From this many outcomes on, SIMD repays the cost of setting it up."""


@inlined
def _expectation(mdp: Any, v: Floats, first: int, stop: int) -> float:
    total = 0.0
    for k in range(first, stop):
        total += mdp.probabilities[k] * v[mdp.continuations[k]]
    return total


_long_expectation = vectorised(_expectation)


@inlined
def action_value(mdp: Any, v: Floats, gamma: float, s: int, a: int) -> float:
    """q(s, a) = r(s, a) + gamma * sum over s' of p(s' | s, a) v(s')."""
    first, stop = mdp.row(s, a)
    if stop - first < LONG_ROW:
        future = _expectation(mdp, v, first, stop)
    else:
        future = _long_expectation(mdp, v, first, stop)
    value: float = mdp.expected_rewards[s, a] + gamma * future
    return value


@inlined
def best_action(mdp: FiniteMDP, v: Floats, gamma: float, s: int) -> tuple[float, int, float]:
    """The greatest q(s, a), the first action that has it, and its lead over the runner-up."""
    best = second = -math.inf
    chosen = 0
    for a in range(mdp.n_actions):
        if mdp.mask[s, a]:
            q = action_value(mdp, v, gamma, s, a)
            chosen = a if q > best else chosen
            best, second = max(best, q), max(second, min(best, q))
    return best, chosen, best - second


@compiled
def optimality_sweep(
    mdp: FiniteMDP, order: SmallInts, v: Floats, gamma: float, out: Floats
) -> float:
    """v(s) <- max over a of q(s, a), for each state in `order`. Returns the largest change."""
    change = 0.0
    for s in order:
        best, _, _ = best_action(mdp, v, gamma, s)
        change = max(change, abs(best - v[s]))
        out[s] = best
    return change


@compiled
def expectation_sweep(
    mdp: FiniteMDP, policy: Floats2D, v: Floats, gamma: float, out: Floats
) -> float:
    """v(s) <- sum over a of policy(a | s) q(s, a). Returns the largest change."""
    change = 0.0
    for s in range(mdp.n_states):
        total = 0.0
        for a in range(mdp.n_actions):
            if policy[s, a] > 0.0:
                total += policy[s, a] * action_value(mdp, v, gamma, s, a)
        change = max(change, abs(total - v[s]))
        out[s] = total
    return change


@compiled
def fill_action_values(mdp: FiniteMDP, v: Floats, gamma: float, q: Floats2D) -> None:
    for s in range(mdp.n_states):
        for a in range(mdp.n_actions):
            q[s, a] = action_value(mdp, v, gamma, s, a) if mdp.mask[s, a] else -math.inf
