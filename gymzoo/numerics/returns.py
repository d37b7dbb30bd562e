"""Returns that stop short and bootstrap: the n-step return and the lambda-return."""

from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.fields import Floats
from gymzoo.jit.functions import inlined


def n_step_return(rewards: Any, values: Any, gamma: float, n: int, t: int = 0) -> float:
    """The `n` rewards from step `t` on, then the value of the state reached, all discounted.

    `rewards[k]` follows state k, whose estimate is `values[k]`. Give one value more than rewards
    for an episode that was cut short; otherwise it terminated. The sum stops at the episode's end.
    """
    rewards, values, t = _episode(rewards, values, t)
    stop = min(t + checks.count("n", n, low=1), len(rewards))
    return float(discounted_sum(rewards[t:stop], values[stop], checks.fraction("gamma", gamma)))


def lambda_return(rewards: Any, values: Any, gamma: float, lam: float, t: int = 0) -> float:
    """The average of all the n-step returns from step `t`, weighted by (1 - lam) lam^(n - 1)."""
    rewards, values, t = _episode(rewards, values, t)
    gamma, lam = checks.fraction("gamma", gamma), checks.fraction("lam", lam)
    total = values[-1]
    for k in reversed(range(t, len(rewards))):
        total = earlier_lambda_return(rewards[k], values[k + 1], total, gamma, lam)
    return float(total)


@inlined
def discounted_sum(rewards: Floats, final_value: float, gamma: float) -> float:
    total = final_value
    for k in range(len(rewards) - 1, -1, -1):
        total = rewards[k] + gamma * total
    return total


@inlined
def earlier_lambda_return(
    reward: float, next_value: float, next_return: float, gamma: float, lam: float
) -> float:
    return reward + gamma * ((1.0 - lam) * next_value + lam * next_return)


def _episode(rewards: Any, values: Any, t: int) -> tuple[np.ndarray, np.ndarray, int]:
    rewards, values = checks.numbers("rewards", rewards), checks.numbers("values", values)
    if rewards.ndim != 1 or values.ndim != 1 or len(values) - len(rewards) not in (0, 1):
        raise InputError("values must list one number for each reward, and may list one more")
    return (
        rewards,
        np.append(values, 0.0)[: len(rewards) + 1],
        checks.count("t", t, 0, len(rewards) - 1),
    )
