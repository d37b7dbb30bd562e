"""Means and interquartile means over seeds, with bootstrap confidence intervals.

The resamples are seeded, so the same scores always give the same interval.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks

RESAMPLES = 2000
DRAWS_AT_ONCE = 2**20
WIDEST = 2.5
"""In widths of Student's interval. The exact one for a single rare event needs 2.3."""


class Estimate(NamedTuple):
    """Numbers for one score, or arrays for a curve. With one seed, `low` and `high` are NaN."""

    value: Any
    low: Any
    high: Any


def mean_interval(scores: Any, level: float = 0.95) -> Estimate:
    """The mean of `scores[seed]` or `scores[seed, point]`, by the studentised bootstrap.

    The plain percentile bootstrap is too narrow on few seeds or skewed scores. NaNs are left out.
    """
    scores = np.asarray(scores, np.float64)
    tails = _tails(level)
    columns = scores if scores.ndim == 2 else scores.reshape(-1, 1)
    present = ~np.isnan(columns)
    n = present.sum(axis=0)
    with np.errstate(all="ignore"):
        mean = np.where(present, columns, 0).sum(axis=0) / n
        centred = np.where(present, columns - mean, 0)
        error = np.sqrt((centred**2).sum(axis=0) / (n * (n - 1)))
        ratios = np.sort(_studentised(centred, present), axis=0)
        lower, upper = ratios[np.round(tails * (RESAMPLES - 1)).astype(int)]
        # Resamples that miss a rare outlier have next to no spread, and so ratios without bound.
        student = _student(n - 1, tails[1]) * error
        reach = -centred.min(axis=0, initial=0), centred.max(axis=0, initial=0)
        below, above = np.clip(reach, student, WIDEST * student)
        low, high = (
            mean - np.clip(upper * error, 0, below),
            mean + np.clip(-lower * error, 0, above),
        )
    if scores.ndim == 2:
        return Estimate(mean, low, high)
    return Estimate(float(mean[0]), float(low[0]), float(high[0]))


def interquartile_mean(scores: Any, level: float = 0.95) -> Estimate:
    """The mean of the middle half, which a few wild runs cannot move (Agarwal et al. 2021)."""
    scores = np.sort(np.asarray(scores, np.float64).ravel())
    scores, tails = scores[~np.isnan(scores)], _tails(level)
    n = len(scores)
    if n < 2:
        return Estimate(float(scores[0]) if n else np.nan, np.nan, np.nan)
    shares = np.diff(np.clip(np.arange(n + 1) / n, 0.25, 0.75)) * 2
    value = float(scores @ shares)
    resampled = np.concatenate([scores[np.sort(drawn, axis=1)] @ shares for drawn in _resamples(n)])
    # Widened as Student's interval widens the normal one, for the seeds in the middle half.
    widening = _student(max(1, np.count_nonzero(shares) - 1), tails[1]) / _student(np.inf, tails[1])
    low, high = value + widening * (np.quantile(resampled, tails) - value)
    return Estimate(value, float(min(low, value)), float(max(high, value)))


def paired_difference(scores: Any, baseline: Any, level: float = 0.95) -> Estimate:
    """The mean lead on the same seeds. What the seeds have in common cancels."""
    if np.shape(scores) != np.shape(baseline):
        raise InputError("paired scores must be equally many")
    return mean_interval(np.subtract(scores, baseline), level)


def _studentised(centred: np.ndarray, present: np.ndarray) -> np.ndarray:
    """[resample, point] -> its mean's error, in units of its own standard error."""
    seeds, ratios = len(centred), []
    moments = np.hstack([present, centred, centred**2])
    for drawn in _resamples(seeds):
        drawn += seeds * np.arange(len(drawn))[:, np.newaxis]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        n, total, squares = np.hsplit(counts.astype(np.float64) @ moments, 3)
        variance = np.maximum(squares - total**2 / n, 0) / (n * (n - 1))
        ratios.append(np.nan_to_num(total / n / np.sqrt(variance), nan=0.0))
    return np.concatenate(ratios)


def _resamples(n: int) -> Iterator[np.ndarray]:
    rng, block = np.random.default_rng(0), max(1, DRAWS_AT_ONCE // max(n, 1))
    for done in range(0, RESAMPLES, block):
        yield rng.integers(max(n, 1), size=(min(block, RESAMPLES - done), n))


def _tails(level: float) -> np.ndarray:
    outside = 1 - checks.number("level", level, 0.5, 0.999)
    return np.array([outside / 2, 1 - outside / 2])


def _student(freedom: Any, quantile: float) -> Any:
    from scipy.special import stdtrit

    return stdtrit(freedom, quantile)
