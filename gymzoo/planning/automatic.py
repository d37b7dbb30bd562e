"""`method="auto"`: three ways to solve a model, each tried while it makes quick progress."""

import math
from typing import Any

import numpy as np

from gymzoo.jit.fields import Bools2D, Floats, Floats2D, Ints, SmallInts
from gymzoo.jit.functions import compiled, inlined
from gymzoo.jit.parts import Part
from gymzoo.models.mdp import FiniteMDP
from gymzoo.planning.bounds import Certifier, rounding
from gymzoo.planning.graph import Graph
from gymzoo.planning.leaders import row_maxima
from gymzoo.planning.policies import every_state, padded
from gymzoo.planning.solution import Solution

QUICK = 0.95
"""The factor by which a sweep must shrink the changes, to be worth another."""
LAYERS_PER_ADVANCE = 3
MOST_BACKUPS_PER_STATE = 400


def sweep_while_quick(certifier: Certifier, tol: float) -> Solution:
    """The best that sweeps reach. If that misses `tol`, policy iteration should go on from it."""
    mdp = certifier.mdp
    best_rewards = row_maxima(np.where(mdp.mask, mdp.expected_rewards, -np.inf))
    solution = _mix(certifier, padded(mdp, best_rewards), tol, patience=2)
    if solution.error_bound > tol:
        spread = _spread(certifier, float(best_rewards.min()), tol)
        if spread is not None and spread.error_bound <= max(tol, solution.error_bound):
            solution = spread
    if solution.error_bound > tol:
        solution = _mix(certifier, padded(mdp, solution.v), tol, patience=40)
    return solution


def _mix(certifier: Certifier, v: np.ndarray, tol: float, patience: int) -> Solution:
    """Where states mix quickly, a few sweeps leave only a common offset, which the bound finds."""
    out, spans = np.zeros_like(v), list[float]()
    while True:
        bound = certifier.sweep(v, out, follows=bool(spans))
        spans.append(certifier.high - certifier.low)
        slow = len(spans) > patience and spans[-1] >= spans[-1 - patience] * QUICK**patience
        if bound <= tol or slow or not math.isfinite(spans[-1]):
            return certifier.solution(out, bound)
        v, out = out, v


def _spread(certifier: Certifier, least_reward: float, tol: float) -> Solution | None:
    """Where value flows a long way from a few states, as in a maze, follow it outward.

    Starting from a lower bound, good news is final and passes through a whole sweep at once.
    """
    mdp, gamma = certifier.mdp, certifier.gamma
    steps = 1 / (1 - gamma) if gamma < 1 else 10.0 * mdp.n_states
    lowest = (min(least_reward, 0.0) if certifier.ends else least_reward) * steps
    v = padded(mdp, np.full(mdp.n_states, lowest))
    gains = _backed_up(mdp, v, gamma) - lowest
    seeds = np.append(gains >= gains.max() / 2, False)
    reached, depth = Graph(mdp).outward_from(seeds)
    if depth < 2 * math.log2(mdp.n_states + 1) and not certifier.ends:
        return None
    rest = np.ones(mdp.n_states, np.bool_)
    rest[reached] = False
    order = np.append(reached, every_state(mdp)[rest])
    advance = LAYERS_PER_ADVANCE * len(order) // (depth + 1) + 1
    out, budget = np.zeros_like(v), MOST_BACKUPS_PER_STATE * mdp.n_states
    theta = tol / min(steps, 10.0 * (depth + 1) if gamma == 1 else steps) / 4
    renumbered = _Renumbered(mdp, order)
    while True:
        ordered = np.append(v[order], 0.0)
        budget = _travel(renumbered, ordered, gamma, advance, max(theta, rounding(v) / 8), budget)
        v[order] = ordered[:-1]
        bound = certifier.sweep(v, out)
        budget -= 4 * mdp.n_states
        if bound <= tol or budget <= 0:
            return certifier.solution(out, bound)
        theta /= 2


class _Renumbered(Part, trusted=True):
    """A model whose states are numbered as they are swept, so that memory is read in order."""

    n_states: int
    n_actions: int
    offsets: Ints
    continuations: SmallInts
    probabilities: Floats
    expected_rewards: Floats2D
    mask: Bools2D

    def __init__(self, mdp: FiniteMDP, order: np.ndarray) -> None:
        self.n_states, self.n_actions = mdp.mask.shape
        self.expected_rewards = mdp.expected_rewards.take(order, axis=0)
        self.mask, self.offsets = mdp.mask.take(order, axis=0), np.zeros_like(mdp.offsets)
        self.continuations = np.empty_like(mdp.continuations)
        self.probabilities = np.empty_like(mdp.probabilities)
        numbers = np.full(len(order) + 1, len(order), np.int32)
        numbers[order] = every_state(mdp)
        self.copy_outcomes(mdp, order, numbers)

    @compiled
    def copy_outcomes(self, mdp: FiniteMDP, order: SmallInts, numbers: SmallInts) -> None:
        count = 0
        for s in range(self.n_states):
            for a in range(self.n_actions):
                first, stop = mdp.row(int(order[s]), a)
                for k in range(first, stop):
                    self.continuations[count] = numbers[mdp.continuations[k]]
                    self.probabilities[count] = mdp.probabilities[k]
                    count += 1
                self.offsets[s * self.n_actions + a + 1] = count


@inlined
def _settled_value(mdp: Any, v: Floats, gamma: float, s: int) -> float:
    """The value that endless backups of `s` alone would reach: its self-loops are solved."""
    best = -math.inf
    for a in range(mdp.n_actions):
        if mdp.mask[s, a]:
            entry, elsewhere, staying = s * mdp.n_actions + a, 0.0, 0.0
            for k in range(mdp.offsets[entry], mdp.offsets[entry + 1]):
                p, successor = mdp.probabilities[k], mdp.continuations[k]
                staying += p if successor == s else 0.0
                elsewhere += 0.0 if successor == s else p * v[successor]
            leaving = max(1.0 - gamma * staying, 1e-300)
            best = max(best, (mdp.expected_rewards[s, a] + gamma * elsewhere) / leaving)
    return best


@compiled
def _backed_up(mdp: FiniteMDP, v: Floats, gamma: float) -> Floats:
    out = np.empty(mdp.n_states)
    for s in range(mdp.n_states):
        out[s] = _settled_value(mdp, v, gamma, s)
    return out


@compiled
def _travel(mdp: Any, v: Floats, gamma: float, advance: int, theta: float, budget: int) -> int:
    """Sweep a window of states in place. Its front advances, and its back drops what settles."""
    back = front = 0
    while back < mdp.n_states and budget > 0:
        front = min(front + advance, mdp.n_states)
        budget -= front - back
        for s in range(back, front):
            old, v[s] = v[s], _settled_value(mdp, v, gamma, s)
            back += s == back and abs(v[s] - old) <= theta
    return budget
