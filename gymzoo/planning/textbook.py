"""Dynamic programming as in chapter 4 of Sutton and Barto. Each method yields its iterates.

A method that takes `theta` stops after a sweep that changes no value by more than that.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.fields import Floats, SmallInts
from gymzoo.jit.functions import compiled
from gymzoo.models.mdp import FiniteMDP
from gymzoo.numerics.priority_queue import PriorityQueue
from gymzoo.planning.bellman import best_action, expectation_sweep, optimality_sweep
from gymzoo.planning.bounds import rounding
from gymzoo.planning.graph import Graph
from gymzoo.planning.linear import solve_chain
from gymzoo.planning.policies import (
    action_values,
    as_actions,
    as_table,
    chain_of,
    check_model,
    every_state,
    improve_policy,
    padded,
)
from gymzoo.planning.solution import Solution
from gymzoo.planning.undiscounted import Exits

THETA = 1e-9


def policy_evaluation(
    mdp: FiniteMDP, policy: Any, gamma: float, theta: float = THETA, in_place: bool = True
) -> Iterator[Solution]:
    """Iterative policy evaluation (the notes' Algorithm 1), in place or with two arrays."""
    v = _start(mdp, gamma, theta)
    table, change = as_table(policy, mdp.mask), np.inf
    while change > theta:
        change = expectation_sweep(mdp, table, v if in_place else v.copy(), gamma, v)
        yield Solution(mdp, gamma, v)


def value_iteration(
    mdp: FiniteMDP, gamma: float, theta: float = THETA, in_place: bool = True
) -> Iterator[Solution]:
    """Value iteration (the notes' Algorithm 2), in place or with two arrays."""
    v = _start(mdp, gamma, theta)
    order, change = every_state(mdp), np.inf
    while change > theta:
        change = optimality_sweep(mdp, order, v if in_place else v.copy(), gamma, v)
        yield Solution(mdp, gamma, v)


def policy_iteration(mdp: FiniteMDP, gamma: float, policy: Any = None) -> Iterator[Solution]:
    """Evaluate exactly, improve, and repeat until no action is better. Ties keep the old action.

    With no discount, a first policy that never stops is sent toward an exit instead.
    """
    v = _start(mdp, gamma)[:-1]
    policy = improve_policy(mdp, v, gamma) if policy is None else as_actions(policy, mdp.mask)
    exits = Exits(mdp) if gamma == 1 else None
    policy = exits.repair(policy) if exits else policy
    while True:
        v, steps, error = solve_chain(chain_of(mdp, as_table(policy, mdp.mask)), gamma)
        margin = 2 * error  # a smaller gain may be rounding, and chasing it could cycle
        better = improve_policy(mdp, v, gamma, policy, margin if exits else margin / steps)
        better = exits.idle_where_losing(better, v, margin) if exits else better
        if np.array_equal(better, policy):
            break
        yield Solution(mdp, gamma, v, policy)
        policy = better
    gain = max(0.0, (action_values(mdp, v, gamma).max(axis=1) - v).max())
    steps = steps if exits else 1 / (1 - gamma)
    yield Solution(mdp, gamma, v, policy, max(error, steps * (gain + rounding(v))))


def modified_policy_iteration(
    mdp: FiniteMDP, gamma: float, theta: float = THETA, sweeps: int = 20
) -> Iterator[Solution]:
    """Policy iteration whose evaluation stops after a few `sweeps`."""
    v, change = _start(mdp, gamma, theta), np.inf
    sweeps = checks.count("sweeps", sweeps, low=1)
    while change > theta:
        policy = improve_policy(mdp, v[:-1], gamma)
        table = as_table(policy, mdp.mask)
        change = max([expectation_sweep(mdp, table, v.copy(), gamma, v) for _ in range(sweeps)])
        yield Solution(mdp, gamma, v, policy)


def asynchronous_value_iteration(
    mdp: FiniteMDP, gamma: float, theta: float = THETA, order: Any = None
) -> Iterator[Solution]:
    """Back up the states in `order`, over and over. With none, always the one furthest off."""
    v = _start(mdp, gamma, theta)
    if order is None:
        graph, queue = Graph(mdp), PriorityQueue(mdp.n_states)
        _enqueue(mdp, queue, every_state(mdp), v, gamma, theta)
        while True:
            _prioritised_sweep(graph, queue, v, gamma, theta)
            yield Solution(mdp, gamma, v)
            if not queue.size:
                return
    order, change = _checked_order(mdp, order), np.inf
    while change > theta:
        change = optimality_sweep(mdp, order, v, gamma, v)
        yield Solution(mdp, gamma, v)


@compiled
def _prioritised_sweep(
    graph: Graph, queue: PriorityQueue, v: Floats, gamma: float, theta: float
) -> None:
    """As many backups as there are states. Each puts that state's predecessors in doubt."""
    for _ in range(graph.mdp.n_states):
        if queue.size:
            s = queue.pop()
            v[s] = best_action(graph.mdp, v, gamma, s)[0]
            _enqueue(graph.mdp, queue, graph.predecessors(s), v, gamma, theta)


@compiled
def _enqueue(
    mdp: FiniteMDP, queue: PriorityQueue, states: SmallInts, v: Floats, gamma: float, theta: float
) -> None:
    for s in states:
        error = abs(best_action(mdp, v, gamma, s)[0] - v[s])
        if error > theta:
            queue.push(s, error)


def _start(mdp: FiniteMDP, gamma: float, theta: float = 0.0) -> np.ndarray:
    checks.fraction("gamma", gamma)
    checks.number("theta", theta, low=0)
    return padded(check_model(mdp))


def _checked_order(mdp: FiniteMDP, order: Any) -> np.ndarray:
    states = checks.numbers("order", order)
    checks.indices("a state in the order", states, mdp.n_states)
    if states.ndim != 1 or (states % 1).any():
        raise InputError("order must be a list of states")
    for missing in np.setdiff1d(every_state(mdp), states)[:1]:
        raise InputError(f"order must hold every state, but lacks {missing}")
    return states.astype(np.int32)
