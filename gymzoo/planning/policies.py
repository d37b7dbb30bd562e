"""Stationary policies, and the steps between them, state values and action values."""

from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.models.limits import ROUNDING
from gymzoo.models.mdp import FiniteMDP
from gymzoo.planning import bellman


def action_values(mdp: FiniteMDP, v: Any, gamma: float) -> np.ndarray:
    """Q from V. An unavailable action gets -inf."""
    q = np.empty(check_model(mdp).mask.shape)
    bellman.fill_action_values(mdp, padded(mdp, v), checks.fraction("gamma", gamma), q)
    return q


def state_values(q: Any, policy: Any = None) -> np.ndarray:
    """V from Q: the average under `policy`, or with none the maximum."""
    q = np.asarray(q, np.float64)
    if q.ndim != 2:
        raise InputError(f"q must be indexed [s, a], not shaped {q.shape}")
    if policy is None:
        return np.asarray(q.max(axis=1))
    table = as_table(policy, q > -np.inf)
    return np.asarray((table * np.where(table > 0, q, 0.0)).sum(axis=1))


def improve_policy(
    mdp: FiniteMDP, v: Any, gamma: float, policy: Any = None, margin: float = 0.0
) -> np.ndarray:
    """The greedy policy for `v`. It keeps `policy`'s action unless another gains over `margin`."""
    q = action_values(mdp, v, gamma)
    if policy is None:
        return np.asarray(q.argmax(axis=1))
    current = as_actions(policy, mdp.mask)
    gains = q.max(axis=1) - q[np.arange(mdp.n_states), current]
    return np.where(gains > margin, q.argmax(axis=1), current)


def chain_of(mdp: FiniteMDP, table: np.ndarray) -> FiniteMDP:
    """The model with one action, which is to follow the policy `table[s, a]`."""
    pairs = np.flatnonzero(table)
    sizes = mdp.offsets[pairs + 1] - mdp.offsets[pairs]
    ends = np.append(0, sizes.cumsum())
    kept = np.arange(ends[-1]) + (mdp.offsets[pairs] - ends[:-1]).repeat(sizes)
    return FiniteMDP(
        offsets=ends[np.searchsorted(pairs, np.arange(mdp.n_states + 1) * mdp.n_actions)],
        successors=mdp.successors[kept],
        probabilities=mdp.probabilities[kept] * table.ravel()[pairs].repeat(sizes),
        rewards=(table * mdp.expected_rewards).sum(axis=1, keepdims=True),
        mask=np.ones((mdp.n_states, 1), np.bool_),
        start=mdp.start,
        terminations=mdp.terminations[kept] if len(mdp.terminations) else None,
    )


def as_table(policy: Any, mask: np.ndarray) -> np.ndarray:
    """[s, a] -> probability, from that or from an action for each state."""
    given = checks.numbers("the policy", policy)
    if given.shape == mask.shape[:1] and not (given % 1).any():
        checks.indices("the policy's action", given, mask.shape[1])
        given = (given[:, np.newaxis] == np.arange(mask.shape[1])).astype(np.float64)
    if given.shape != mask.shape:
        raise InputError(
            f"the policy must be an action for each of {len(mask)} states, or probabilities "
            f"shaped {mask.shape}, not shaped {given.shape}"
        )
    totals = given.sum(axis=1, keepdims=True)
    if (wrong := (np.abs(totals - 1) > ROUNDING) | (given < 0)).any():
        s = wrong.any(axis=1).argmax()
        raise InputError(f"the policy's probabilities in state {s} are no distribution: {given[s]}")
    for s, a in np.argwhere((given > 0) & ~mask)[:1]:
        raise InputError(f"the policy takes action {a} in state {s}, where it is unavailable")
    return np.asarray(given / totals)


def as_actions(policy: Any, mask: np.ndarray) -> np.ndarray:
    """The likeliest action in each state."""
    return np.asarray(as_table(policy, mask).argmax(axis=1))


def uniform(mask: np.ndarray) -> np.ndarray:
    return np.asarray(mask / mask.sum(axis=1, keepdims=True))


def padded(mdp: FiniteMDP, v: Any = None) -> np.ndarray:
    """A copy of the values, or zeros, with the entry for "terminated" that the backups need."""
    values = np.zeros(mdp.n_states) if v is None else checks.numbers("v", v)
    if values.shape != (mdp.n_states,):
        raise InputError(f"v must hold {mdp.n_states} values, not the shape {values.shape}")
    return np.append(values, 0.0)


def every_state(mdp: FiniteMDP) -> np.ndarray:
    return np.arange(mdp.n_states, dtype=np.int32)


def check_model(mdp: object) -> FiniteMDP:
    if not isinstance(mdp, FiniteMDP):
        raise InputError(
            f"the model must be a FiniteMDP, not a {type(mdp).__name__}; "
            "see FiniteMDP.from_env and FiniteMDP.from_arrays"
        )
    return mdp
