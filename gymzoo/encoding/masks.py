"""Reads action masks, in the forms of Gymnasium, sb3-contrib, PettingZoo and RLlib."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from gymzoo.errors import InputError
from gymzoo.jit.fields import Bools

KEYS = ("action_mask", "action_masks")
NO_MASK: Bools = np.zeros(0, np.bool_)
"""A mask of no length allows every action."""


def declared_mask(observation: Any, info: Mapping[str, Any] | None) -> Any:
    """The mask in `info` or else in a dictionary observation, as it was given, or None."""
    if info:
        for key in KEYS:
            if (given := info.get(key)) is not None:
                return given
    if isinstance(observation, dict):
        return observation.get(KEYS[0], observation.get(KEYS[1]))
    return None


def holds_mask(space: spaces.Space[Any]) -> bool:
    return isinstance(space, spaces.Dict) and any(key in space.spaces for key in KEYS)


def joint_mask(given: Any, space: spaces.Space[Any], sizes: list[int], last: bool = False) -> Bools:
    """A flag for each combination of the action's parts, which have these `sizes`.

    The mask of an episode's `last` observation may allow nothing, and then counts as none.
    """
    if given is None:
        return NO_MASK
    try:
        if len(sizes) == 1 and isinstance(space, spaces.Discrete):
            mask = _flags(given, sizes[0])
        elif (parts := part_masks(given, space, sizes)) is None:
            mask = _flags(given, math.prod(sizes))
        else:
            mask = np.ones(1, np.bool_)
            for part in parts:
                mask = np.logical_and.outer(mask, part).ravel()
    except (TypeError, ValueError):
        wanted = f"each of {sizes[0]} actions"
        if len(sizes) > 1:
            wanted = f"each value of each part of {space}, or for each combination"
        raise InputError(
            f"action_mask must hold a flag, 0 or 1, for {wanted}: {given!r:.200}"
        ) from None
    if 1 in mask.tobytes():  # ten times quicker than any() on so few
        return mask
    if last:
        return NO_MASK
    raise InputError("action_mask allows no action, though the episode has not ended")


def part_masks(given: Any, space: spaces.Space[Any], sizes: list[int]) -> list[Bools] | None:
    """A mask for each part, or None if `given` can only be one for all their combinations.

    Where the two have the same length, as for MultiDiscrete([2, 2]), it is read part by part.
    """
    if given is None:
        return [np.ones(size, np.bool_) for size in sizes]
    if isinstance(space, spaces.Dict) and isinstance(given, Mapping):
        if not given.keys() <= space.spaces.keys():
            raise ValueError
        return _joined([(given.get(key), item) for key, item in space.spaces.items()], sizes)
    if isinstance(space, spaces.Tuple) and _is_nested(given):
        return _joined([*zip(given, space.spaces, strict=True)], sizes)
    pieces = _pieces(given)
    flat = np.concatenate(pieces)
    if isinstance(space, spaces.MultiBinary) and len(flat) == len(sizes):
        if not np.isin(flat, (0, 1, 2)).all():
            raise ValueError
        return list(np.column_stack([flat != 1, flat != 0]))  # Gymnasium's 2 leaves a bit free
    if len(flat) != sum(sizes) or (len(pieces) > 1 and [*map(len, pieces)] != sizes):
        return None
    return np.split(_flags(flat, len(flat)), np.cumsum(sizes)[:-1])


def _joined(members: list[tuple[Any, spaces.Space[Any]]], sizes: list[int]) -> list[Bools]:
    masks: list[Bools] = []
    for given, space in members:
        parts = part_masks(given, space, sizes[len(masks) :][: _count_parts(space)])
        if parts is None:
            raise ValueError
        masks += parts
    return masks


def _count_parts(space: spaces.Space[Any]) -> int:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return sum(map(_count_parts, space.values() if isinstance(space, spaces.Dict) else space))
    return math.prod(space.shape or ())


def _is_nested(given: Any) -> bool:
    listed = isinstance(given, tuple | list)
    return listed and len(given) > 0 and not any(map(np.isscalar, given))


def _pieces(given: Any) -> list[np.ndarray]:
    if _is_nested(given):
        return [piece for item in given for piece in _pieces(item)]
    return [np.ravel(given)]


def _flags(given: Any, size: int) -> Bools:
    array = np.asarray(given)
    flags: Bools = array.astype(np.bool_).ravel()
    # Anything else, such as a list of the legal actions or of -inf penalties, would be misread.
    plain = array.dtype == np.bool_ or array.tobytes() == flags.astype(array.dtype).tobytes()
    if len(flags) != size or not (plain or np.array_equal(array.ravel(), flags)):
        raise ValueError
    return flags
