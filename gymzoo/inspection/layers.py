"""Looks through an environment's wrappers, to tell whether anything changes its rules."""

import inspect
import math
import sys
from collections.abc import Collection
from typing import Any

import gymnasium as gym
from gymnasium import wrappers

from gymzoo.errors import InputError
from gymzoo.inputs.checks import SCALARISE

Env = gym.Env[Any, Any]
VectorEnv = gym.vector.VectorEnv[Any, Any, Any]

ADDED_BY_MAKE = (wrappers.PassiveEnvChecker, wrappers.OrderEnforcing, wrappers.TimeLimit)
ONLY_WATCHING = (
    wrappers.RecordEpisodeStatistics,
    wrappers.RecordVideo,
    wrappers.RenderCollection,
    wrappers.HumanRendering,
)


def check_env_type(env: object) -> None:
    if isinstance(env, gym.vector.VectorEnv):
        raise InputError("only train takes a vector environment; make a single one with gym.make")
    if not isinstance(env, gym.Env):
        mend = f"; make it with gymnasium.make({env!r})" if isinstance(env, str) else ""
        raise InputError(f"env must be a Gymnasium environment, not {env!r}{mend}")
    for name in ("observation_space", "action_space"):
        if not isinstance(getattr(env, name, None), gym.Space):
            raise InputError(
                f"{type(env.unwrapped).__name__} must set its {name} to a Gymnasium space"
            )


def check_rewards_are_numbers(env: Env) -> None:
    """MO-Gymnasium declares vector rewards. Behind a wrapper, only a step can tell."""
    declared = getattr(env.unwrapped, "reward_space", None)
    if math.prod(getattr(declared, "shape", None) or ()) > 1 and not alteration(env, ADDED_BY_MAKE):
        raise InputError(f"this environment's rewards are vectors; {SCALARISE}")


def wrappers_of(env: Env | VectorEnv) -> list[Any]:
    """From the outside in."""
    found: list[Any] = []
    while isinstance(env, gym.Wrapper | gym.vector.VectorWrapper):
        found.append(env)
        env = env.env
    return found


def layers_of(env: Env | VectorEnv) -> list[Any]:
    """The wrappers, and then the environment itself."""
    return [*wrappers_of(env), env.unwrapped]


def spaces_of(env: Env) -> tuple[gym.Space[Any], gym.Space[Any]]:
    return env.observation_space, env.action_space


def time_limits(env: Env) -> list[Any]:
    return [layer for layer in wrappers_of(env) if isinstance(layer, wrappers.TimeLimit)]


def time_limit(env: Env) -> int | None:
    return min((layer._max_episode_steps for layer in time_limits(env)), default=None)


def alteration(env: Env, harmless: Collection[type]) -> str | None:
    """What could make `env` act otherwise than its innermost class is written to, if anything."""
    for layer in wrappers_of(env):
        if type(layer) not in harmless:
            return f"it is wrapped in {type(layer).__name__}"
    for layer in layers_of(env):
        kind = type(layer).__name__
        for name in ("step", "reset", "action_mask", "encode", "decode"):
            if is_patched(layer, name):
                return f"the {name} of its {kind} has been replaced"
        if hasattr(layer, "action_masks"):
            return f"its {kind} has masks of its own"
        if type(layer) in ADDED_BY_MAKE and spaces_of(layer) != spaces_of(layer.env):
            return f"the spaces of its {kind} have been replaced"
    return None


def is_patched(instance: object, name: str) -> bool:
    """Whether a method differs from the one that its class's source file defines."""
    owner = next((cls for cls in type(instance).__mro__ if name in vars(cls)), None)
    if owner is None or name in vars(instance):
        return callable(vars(instance).get(name))
    method, module = vars(owner)[name], sys.modules.get(owner.__module__)
    if not inspect.isfunction(method):
        return callable(method)
    return module is not None and method.__globals__ is not vars(module)
