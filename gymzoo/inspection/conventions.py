"""Brings the ways in which people write environments to the one form that the loop reads."""

import contextlib
from collections.abc import Iterator
from typing import Any

import gymnasium as gym

from gymzoo.encoding.masks import declared_mask, holds_mask
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inputs.annotations import get_signature
from gymzoo.inspection.layers import Env, VectorEnv, layers_of, wrappers_of

OWN_REWARD = "unnormalised_reward"
OLD_HABITS = (TypeError, ValueError, AssertionError, gym.error.Error)
"""What an environment written for the old Gym makes Gymnasium's wrappers raise."""


class ActionMaskInfo(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Puts the mask from a method `action_masks()`, or from an observation, in `info`."""

    def __init__(self, env: Env) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self._source = _mask_source(env)
        self._observes = self._source is not None and not hasattr(self._source, "action_masks")

    def reset(self, **kwargs: Any) -> Any:
        with record_results(self._source, "reset") as results:
            observation, info = checked_reset(self.env, **kwargs)
        return observation, self._with_mask(info, results)

    def step(self, action: Any) -> Any:
        if self._observes:
            with record_results(self._source, "step") as results:
                *outcome, info = self.env.step(action)
        else:
            (*outcome, info), results = self.env.step(action), []
        return *outcome, info if outcome[2] else self._with_mask(info, results)

    def _with_mask(self, info: dict[str, Any], results: list[Any]) -> dict[str, Any]:
        mask, source = declared_mask(None, info), self._source
        if mask is None and self._observes:
            mask = declared_mask(results[-1][0], None) if results else None
        elif mask is None and source is not None:
            mask = source.action_masks() if callable(source.action_masks) else source.action_masks
        return info if mask is None else info | {"action_mask": mask}


class OwnRewardInfo(gym.Wrapper[Any, Any, Any, Any]):
    """Puts the reward as it was before `NormalizeReward` in `info`. Scores are in that unit."""

    reports_own_reward = True

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self._source = find_reward_source(env)

    def step(self, action: Any) -> Any:
        with record_results(self._source, "step") as results:
            *outcome, info = self.env.step(action)
        own = sum(checks.finite_reward(result[1]) for result in results)
        return *outcome, info | {OWN_REWARD: own}


def standardised(env: Env) -> Env:
    """`env` itself, unless its masks or its own rewards are to be found elsewhere than usual."""
    if _mask_source(env) is not None and not isinstance(env, ActionMaskInfo):
        env = ActionMaskInfo(env)
    return OwnRewardInfo(env) if find_reward_source(env) is not None else env


def checked_reset(env: Env, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
    try:
        result = env.reset(**kwargs)
    except OLD_HABITS:
        refuse_old_interface(env)
        raise
    if not _is_reset_result(result):
        refuse_old_interface(env)
    return result


def refuse_old_interface(env: Env, *action: Any) -> None:
    """After a failure, find the innermost layer written for the old Gym, if there is one."""
    for layer in reversed(layers_of(env)):
        if fault := _old_habit(layer, *action):
            raise InputError(f"{type(layer).__name__}.{fault}") from None


def _old_habit(layer: Any, *action: Any) -> str | None:
    try:
        get_signature(layer.reset).bind(seed=None, options=None)
    except TypeError:
        return "reset must take a seed; write def reset(self, *, seed=None, options=None)"
    with contextlib.suppress(Exception):  # the first failure is then the one to report
        if not _is_reset_result(layer.reset()):
            return "reset must return two values; write return observation, {}"
        if action and (count := len(layer.step(*action))) != 5:
            return (
                f"step returns {count} values; it must return five: "
                "observation, reward, terminated, truncated, info"
            )
    return None


def _is_reset_result(result: Any) -> bool:
    return isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[1], dict)


def _mask_source(env: Env) -> Any:
    """The outermost layer that has sb3-contrib's method, or a mask in its observations."""
    for layer in layers_of(env):
        if hasattr(layer, "action_masks") or holds_mask(layer.observation_space):
            return layer
    return None


def find_reward_source(env: Env | VectorEnv) -> Any:
    """Return the layer inside the innermost `NormalizeReward`, or None without such a wrapper."""
    normalisers = gym.wrappers.NormalizeReward, gym.wrappers.vector.NormalizeReward
    inner_layers = [layer.env for layer in wrappers_of(env) if isinstance(layer, normalisers)]
    return inner_layers[-1] if inner_layers else None


@contextlib.contextmanager
def record_results(layer: Any, name: str) -> Iterator[list[Any]]:
    """Collects what an inner layer's method returns, which the wrappers around it would hide."""
    results: list[Any] = []
    if layer is None:
        yield results
        return
    method, own = getattr(layer, name), vars(layer).get(name)

    def noting(*args: Any, **kwargs: Any) -> Any:
        results.append(method(*args, **kwargs))
        return results[-1]

    vars(layer)[name] = noting
    try:
        yield results
    finally:
        vars(layer).pop(name)
        if own is not None:
            vars(layer)[name] = own
