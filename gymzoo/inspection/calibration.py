"""Finds bounds for observations by seeded random play, where the space gives none or wrong ones."""

import itertools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from gymzoo.encoding.coordinates import Coordinates, bounds_in_use
from gymzoo.errors import MissingBoundsError
from gymzoo.inspection import layers, trials
from gymzoo.inspection.layers import Env
from gymzoo.inspection.tables import is_known

Built = TypeVar("Built")

STEPS = 1000
MARGIN = 0.25
"""Of the range seen, added on each side: a learner goes further than random play does."""
STRAY = 0.05
"""How far past its bounds, as a share of their span, a quantity may go and leave them valid."""
ONE_TOO_WIDE, ALL_TOO_WIDE = 40, 5
"""How many times the range seen a declared one must be to count as a placeholder."""


def with_bounds(build: Callable[..., Built], env: Env, /, **settings: Any) -> Built:
    """`build(**settings)`, with `low` and `high` measured where the space's will not do."""
    built = None
    with bounds_in_use() as uses:
        try:
            built = build(**settings)
        except MissingBoundsError as error:
            missing = error
    if built is not None and not (uses and _may_be_placeholders(env)):
        return built
    if not uses:
        raise missing
    c = Coordinates(env.observation_space, settings.get("low"), settings.get("high"))
    doubtful = np.any([used for used in uses if used.shape == (c.size,)], axis=0) & c.declared
    doubtful &= ~c.categorical & (c.real | (c.levels > 256))
    if built is not None and not (doubtful & ~c.open_ends).any():
        return built
    ends = _measured(env, c, doubtful, c.open_ends & (built is None))
    if built is not None and np.array_equal(ends, [c.low, c.high]):
        return built
    kept = (ends == [c.low, c.high]) & c.declared
    low, high = np.where(kept, np.array(None), ends).tolist()
    return build(**settings | {"low": low, "high": high})


def _may_be_placeholders(env: Env) -> bool:
    return not is_known(env.unwrapped) or bool(layers.alteration(env, layers.ADDED_BY_MAKE))


def _measured(env: Env, c: Coordinates, doubtful: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """[end, coordinate]. A `doubtful` end is replaced if play discredits it."""
    least, most = _extremes(env, c)
    seen, bounded = most - least, ~c.unbounded()
    span = np.where(bounded, c.high - c.low, seen)
    strays = np.array([least < c.low - STRAY * span, most > c.high + STRAY * span]).any(axis=0)
    varies = doubtful.any(axis=0) & bounded & (seen > 0)
    all_wide = (span > ALL_TOO_WIDE * seen)[varies].all()
    too_wide = varies & (all_wide | (span > ONE_TOO_WIDE * seen))
    margin = np.where(seen > 0, MARGIN * seen * (1 + too_wide), 1.0)
    ends = np.array([least - margin, most + margin])
    ends = np.where(too_wide & ~strays, ends.clip(c.low, c.high), ends)
    return np.where(needed | (doubtful & bounded & (strays | too_wide)), ends, [c.low, c.high])


def _extremes(env: Env, coordinates: Coordinates) -> tuple[np.ndarray, np.ndarray]:
    least, most = np.full(coordinates.size, np.inf), np.full(coordinates.size, -np.inf)
    with trials.trial(env) as unwatched:
        plays = (trials.random_play(unwatched, STEPS // 2, hold) for hold in (False, True))
        for observation, _ in itertools.chain(*plays):
            x = coordinates.encode(observation)
            least, most = np.minimum(least, x), np.maximum(most, x)
    return least, most
