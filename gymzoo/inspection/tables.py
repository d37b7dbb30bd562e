"""Finds an environment's model, and refuses where the model might not describe it."""

import sys
import weakref
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv, utils
from gymnasium.spaces import Discrete

from gymzoo.errors import InputError
from gymzoo.inspection import layers
from gymzoo.inspection.layers import Env

TOY_TEXT = (FrozenLakeEnv, TaxiEnv, CliffWalkingEnv)

_SAMPLE = utils.categorical_sample
_read: weakref.WeakKeyDictionary[Any, tuple[Any, Any, Any]] = weakref.WeakKeyDictionary()


class ModelledEnv(gym.Env[Any, Any]):
    """One that hands over its own model, and so needs no table `P`."""

    _trusted: ClassVar[bool]
    space_sizes: Any

    def model(self) -> Any:
        raise NotImplementedError


def space_sizes(env: gym.Env[Any, Any]) -> list[Any]:
    """What compiled code takes for granted about the two spaces."""
    spaces: list[Any] = [env.observation_space, env.action_space]
    return [
        (int(space.n), int(space.start)) if type(space) is gym.spaces.Discrete else space.shape
        for space in spaces
    ]


def is_known(inner: Env) -> bool:
    """Whether we have read the source of this exact class."""
    return (isinstance(inner, ModelledEnv) and inner._trusted) or type(inner) in TOY_TEXT


def check_unaltered(env: Env) -> None:
    layers.check_env_type(env)
    inner: Any = env.unwrapped
    reason = layers.alteration(env, layers.ADDED_BY_MAKE + layers.ONLY_WATCHING) or _departure(
        inner
    )
    if reason:
        raise InputError(f"the environment's table does not describe it, because {reason}")


def model_of(env: Env, model_class: Any) -> Any:
    check_unaltered(env)
    inner: Any = env.unwrapped
    if isinstance(inner, ModelledEnv):
        return inner.model()
    if not hasattr(inner, "P"):
        raise InputError(f"{type(inner).__name__} has no table P to read a model from")
    read = _toy_text_model if type(inner) in TOY_TEXT else _read_table
    return read(inner, model_class)


def afterstates_of(env: Env) -> Any:
    """[s, a] -> the number of the position just after the move, before chance acts."""
    table = getattr(env.unwrapped, "afterstates", None)
    if table is None:
        raise InputError(
            f"{type(env.unwrapped).__name__} declares no afterstates, as gymzoo/TicTacToe-v0 does; "
            "give it a table afterstates[s, a], or use q-learning"
        )
    return table


def has_own_spaces(inner: Any) -> bool:
    """Whether one of our environments still has the spaces that its dynamics were made for."""
    return bool(space_sizes(inner) == inner.space_sizes)


def _departure(inner: Any) -> str | None:
    if isinstance(inner, ModelledEnv) and not has_own_spaces(inner):
        return "its spaces have been replaced"
    if isinstance(inner, TOY_TEXT):
        sample = sys.modules[type(inner).step.__module__].__dict__.get(
            "categorical_sample", _SAMPLE
        )
        if sample is not _SAMPLE:
            return "its categorical_sample has been replaced"
    if isinstance(inner, TaxiEnv) and inner.fickle_passenger:
        return "a fickle passenger changes destination outside the table"
    for base in (*TOY_TEXT, *ModelledEnv.__subclasses__()):
        for name in ("step", "reset"):
            if isinstance(inner, base) and getattr(type(inner), name) is not getattr(base, name):
                return f"{type(inner).__name__} overrides the {name} of {base.__name__}"
    return None


def _toy_text_model(inner: Any, model_class: Any) -> Any:
    """Read again only if the live table has changed: comparing is 50 times quicker."""
    masking = [getattr(inner, name, ()) for name in ("desc", "locs")]
    arrays = [np.asarray(each) for each in (inner.initial_state_distrib, *masking)]
    facts = space_sizes(inner), [(array.shape, array.tobytes()) for array in arrays]
    table, before, model = _read.get(inner, (None, None, None))
    if model is None or facts != before or table != inner.P:
        model = _read_table(inner, model_class)
        _check_exactly_as_stepped(inner, model)
        table = {s: {a: [*map(tuple, row[a])] for a in row} for s, row in inner.P.items()}
        _read[inner] = table, facts, model
    return model


def _check_exactly_as_stepped(inner: Any, model: Any) -> None:
    """A model mends what `step` would take as it stands, such as a row that sums to 0.9999."""
    rows = [row for actions in inner.P.values() for row in actions.values()]
    totals = [sum(outcome[0] for outcome in row) for row in rows]
    totals.append(np.sum(inner.initial_state_distrib))
    if len(rows) != model.mask.size or not np.allclose(totals, 1, rtol=0, atol=1e-12):
        raise InputError(
            "the table P does not fit the spaces, or its probabilities do not sum to 1"
        )


def _read_table(inner: Any, model_class: Any) -> Any:
    spaces = inner.observation_space, inner.action_space
    if not all(isinstance(space, Discrete) and space.start == 0 for space in spaces):
        raise InputError("a table P needs Discrete observations and actions that start at 0")
    mask = np.ones([space.n for space in spaces], np.bool_)
    if isinstance(inner, TaxiEnv):
        try:
            mask[:] = [inner.action_mask(s) for s in range(len(mask))]
        except (ValueError, LookupError, AssertionError):
            raise InputError("the spaces do not fit Taxi's action masks") from None
    start = getattr(inner, "initial_state_distrib", getattr(inner, "isd", None))
    return model_class(*outcome_lists(inner.P, mask, start))


def outcome_lists(table: Any, mask: np.ndarray, start: Any) -> tuple[Any, ...]:
    """`table[s][a]` lists (probability, next state, reward, terminated). Their order is kept.

    An action with no outcome is unavailable, and a state with none available is terminal.
    """
    mask, outcomes, offsets = mask.copy(), [], [0]
    for s in range(mask.shape[0]):
        try:
            row = table[s] if isinstance(table[s], dict) else dict(enumerate(table[s]))
        except (LookupError, TypeError):
            raise InputError(f"the table P has no list of actions for state {s}") from None
        terminal = not any(len(listed) for listed in row.values())
        for a in range(mask.shape[1]):
            listed = row.get(a, ())
            if not len(listed):
                listed, mask[s, a] = [(1.0, s, 0.0, terminal)], terminal
            outcomes.extend(listed)
            offsets.append(len(outcomes))
    try:
        probabilities, successors, rewards, terminations = np.array(outcomes, np.float64).T
    except (TypeError, ValueError):
        raise InputError(
            "each entry of the table P must be (probability, next state, reward, terminated)"
        ) from None
    if (successors % 1).any():
        raise InputError("each next state in the table P must be a whole number")
    return (offsets, successors, probabilities, rewards, mask, start, terminations != 0)
