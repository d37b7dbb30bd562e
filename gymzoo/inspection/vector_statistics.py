"""Keeps the statistics of a vector environment's wrappers, inner and outer, in the agent."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inspection.layers import Env, VectorEnv
from gymzoo.inspection.statistics import Statistics, get_statistics, share
from gymzoo.inspection.sub_envs import SubEnvAccess

Moments = dict[str, Any]
"""The attributes of Gymnasium's RunningMeanStd: mean, var and count."""


def share_vector_statistics(
    statistics: Statistics, env: VectorEnv, sub_envs: SubEnvAccess
) -> Statistics:
    """Apply `share` to all the wrappers, under the keys that a single environment would use.

    Return the entries of `statistics` that need `synchronise_workers`.
    """
    inner_statistics: Statistics = next(iter(sub_envs.call_each(get_statistics)), {})
    worker_statistics: Statistics = {}
    for key, entry in inner_statistics.items() if sub_envs.has_workers else ():
        if entry.keys() != {"mean", "var", "count"}:
            raise InputError(
                f"the workers of AsyncVectorEnv cannot share the wrapper state {key!r}, such as "
                "the indices of IndexObservation; use SyncVectorEnv"
            )
        worker_statistics[key] = statistics.setdefault(key, entry)
    for sub_env in sub_envs.local_envs:
        share(statistics, sub_env)
    share(statistics, env, inner_keys=inner_statistics)
    return worker_statistics


@contextlib.contextmanager
def synchronise_workers(statistics: Statistics, sub_envs: SubEnvAccess) -> Iterator[None]:
    """Send `statistics` to every worker, and on exit add the samples that each has seen since."""
    if statistics:
        sub_envs.call_each(_load_statistics, statistics)
    yield
    if statistics:
        results = sub_envs.call_each(get_statistics)
        for key, moments in statistics.items():
            moments.update(merge_moments(moments, [result[key] for result in results]))


def merge_moments(base: Moments, branches: list[Moments]) -> Moments:
    """Return the moments of the samples in `base` plus those that each branch has added to it."""
    branches = [branch for branch in branches if branch["count"] != base["count"]]
    if not branches:
        return base
    # Sums of deviations from the base mean avoid cancellation when the mean is large.
    count = base["count"]
    base_square_sum = base["count"] * np.float64(base["var"])
    square_sum = base_square_sum
    deviation_sum = 0.0
    for branch in branches:
        deviation = np.float64(branch["mean"]) - base["mean"]
        count += branch["count"] - base["count"]
        deviation_sum += branch["count"] * deviation
        square_sum = square_sum + branch["count"] * (branch["var"] + deviation**2) - base_square_sum
    shift = deviation_sum / count
    dtype = np.result_type(branches[0]["mean"])
    mean = (base["mean"] + shift).astype(dtype)
    variance = np.maximum(square_sum / count - shift**2, 0).astype(dtype)
    return {"mean": mean, "var": variance, "count": count}


def _load_statistics(env: Env, statistics: Statistics) -> None:
    share(statistics, env)
