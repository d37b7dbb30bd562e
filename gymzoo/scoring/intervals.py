"""A 95% confidence interval for the mean of some episodes' returns."""

import math

import numpy as np

from gymzoo.models.mdp import FiniteMDP

TAIL = 0.025
FEWEST_FOR_SKEW = 8
"""With fewer returns, their skew says nothing."""
MOST_WORK = 2e7


def mean_interval(returns: np.ndarray, possible: tuple[float, float] | None) -> tuple[float, float]:
    """Student's interval, widened where the returns are skewed or all the same.

    Args:
        possible: for returns that are all the same, the least and greatest that there could be.
    """
    from scipy import special

    n, mean = len(returns), float(returns.mean())
    least, most = float(returns.min()), float(returns.max())
    if n < 2:
        return -math.inf, math.inf
    if least == most:  # an outcome this rare is missed by one sample in 40
        unseen, reach = 1 - TAIL ** (1 / n), max(abs(mean), 1.0)
        least, most = possible or (mean - reach, mean + reach)
        return mean - unseen * (mean - least), mean + unseen * (most - mean)
    deviation = float(returns.std(ddof=1))
    half = float(special.stdtrit(n - 1, 1 - TAIL)) * deviation / math.sqrt(n)
    two_valued = np.isin(returns, (least, most)).all() and n > 2
    skew = float(np.mean(((returns - mean) / deviation) ** 3))
    if not two_valued and (n < FEWEST_FOR_SKEW or n > 25 * skew**2):  # Cochran's rule
        return mean - half, mean + half
    # Clopper and Pearson's, for as many coin flips as have this spread (Korn and Graubard, 1998).
    share = (mean - least) / (most - least)
    flips = n * share * (1 - share) * (most - least) ** 2 / float(returns.var())
    wins, losses = share * flips, (1 - share) * flips
    shares = special.betaincinv([wins, wins + 1], [losses + 1, losses], [TAIL, 1 - TAIL])
    low, high = (least + (most - least) * shares).tolist()
    if two_valued and n >= FEWEST_FOR_SKEW:
        return low, high
    return min(low, mean - half), max(high, mean + half)


def possible_returns(
    mdp: FiniteMDP, policy: np.ndarray, gamma: float, horizon: int
) -> tuple[float, float] | None:
    """The least and the greatest return that the policy can meet, unless that takes too long."""
    widths = np.diff(mdp.offsets)
    rewards = mdp.rewards if len(mdp.rewards) else mdp.expected_rewards.ravel().repeat(widths)
    impossible = (policy.ravel().repeat(widths) == 0) | (mdp.probabilities == 0)
    firsts, ends = mdp.offsets[: -1 : mdp.n_actions], []
    if horizon * max(len(rewards), 1000) > MOST_WORK:
        return None
    for sign in (-1.0, 1.0):
        v, paid = np.zeros(mdp.n_states + 1), np.where(impossible, -np.inf, sign * rewards)
        for _ in range(horizon):
            v[:-1] = np.maximum.reduceat(paid + gamma * v[mdp.continuations], firsts)
        ends.append(sign * float(v[:-1][mdp.start > 0].max()))
    return ends[0], ends[1]
