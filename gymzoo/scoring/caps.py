"""Where scoring stops an episode that no time limit would."""

import weakref
from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Discrete

from gymzoo.contract.agent import Agent
from gymzoo.errors import InputError
from gymzoo.inspection import layers
from gymzoo.inspection.layers import Env
from gymzoo.models.mdp import FiniteMDP
from gymzoo.planning.certified import policy_value
from gymzoo.planning.horizon import values_within
from gymzoo.planning.solving import solve
from gymzoo.scoring.problem import scored_model

SMALLEST, LARGEST_FOR_A_MODEL = 1000, 2**22
MOST_WORK = 2e8
"""In outcomes times sweeps: a fraction of a second."""
LIFETIMES = 20
"""About one episode in e^20 lasts this many times the mean."""


class Optimum(NamedTuple):
    """Of episodes that are left to end by themselves."""

    value: float | None
    """None if it is unbounded, or too costly to find."""
    cap: int
    """Stopping episodes here takes next to nothing from it."""


_optima: weakref.WeakKeyDictionary[FiniteMDP, Optimum] = weakref.WeakKeyDictionary()


def default_cap(env: Env, agent: Agent | None = None) -> int | None:
    """None under a time limit. Otherwise, enough for the optimum and for what the agent has met."""
    if layers.time_limit(env) is not None:
        return None
    model, space = scored_model(env), env.observation_space
    cap = _first_cap(int(space.n) if isinstance(space, Discrete) else 0)
    return long_enough_for(agent, cap if model is None else uncapped_optimum(model).cap)


def long_enough_for(agent: Agent | None, cap: int) -> int:
    longest = 0 if agent is None else agent._history.longest_episode
    return cap if longest < cap else 2 * longest


def uncapped_optimum(model: FiniteMDP) -> Optimum:
    if model not in _optima:
        _optima[model] = _find_optimum(model)
    return _optima[model]


def _first_cap(states: int) -> int:
    """Enough to pass through every state twice, unless there are too many to visit."""
    return max(SMALLEST, 2 * states if states <= 2**25 else 0)


def _find_optimum(model: FiniteMDP) -> Optimum:
    cap, sweeps = _first_cap(model.n_states), int(MOST_WORK / len(model.successors))
    if not len(model.terminations) or sweeps < SMALLEST:
        return Optimum(None, cap)
    v = values_within(model, None, 1.0, cap + 1, min(cap, sweeps))  # None unless they settle
    if v is not None:
        return Optimum(float(model.start @ v), cap)
    try:
        scale = max(1.0, float(np.abs(model.expected_rewards).max()))
        solution = solve(model, 1.0, tol=1e-3 * scale)
        clock = FiniteMDP(**model.arrays() | {"rewards": np.ones(model.mask.shape)})
        lifetime = float(policy_value(clock, solution.policy, 1.0, tol=1.0).max())
    except InputError:
        return Optimum(None, cap)
    cap = max(cap, min(round(LIFETIMES * lifetime), LARGEST_FOR_A_MODEL))
    return Optimum(solution.start_value, cap)
