"""How action values become choices: greedy, epsilon-greedy or softmax. Ties break at random."""

import math

import numpy as np

from gymzoo.jit.fields import Bools, Floats
from gymzoo.jit.functions import inlined, short_loops
from gymzoo.numerics.sampling import allowed_index, scaled_index

FIRST = 1e300
"""A value that beats any real one. Infinity would turn NaN under a mask."""
_PENALTIES = np.array([-math.inf, 0.0])


@inlined
def allowed_value(values: Floats, mask: Bools, a: int) -> float:
    """Looked up, because a branch on the mask cannot be predicted."""
    value: float = values[a] + _PENALTIES[np.uint8(mask[a])]
    return value


@inlined
@short_loops
def best_value(values: Floats, mask: Bools) -> float:
    best = -math.inf
    for a in range(len(values)):
        best = max(best, allowed_value(values, mask, a))
    return best


@inlined
@short_loops
def epsilon_greedy_action(u: float, values: Floats, mask: Bools, epsilon: float) -> int:
    """The draw `u` also breaks ties: given the side of epsilon that it fell on, it is uniform."""
    if u < epsilon:
        return allowed_index(u / epsilon, mask)
    best = -math.inf
    chosen = last_tied = 0
    for a in range(len(values)):
        value = allowed_value(values, mask, a)
        chosen = a if value > best else chosen
        last_tied = a if value >= best else last_tied
        best = max(best, value)
    if last_tied == chosen:
        return chosen
    ties = 0
    for a in range(len(values)):
        ties += allowed_value(values, mask, a) == best
    skip, chosen = scaled_index((u - epsilon) / (1.0 - epsilon), ties), 0
    for a in range(len(values)):
        skip -= allowed_value(values, mask, a) == best
        chosen += skip >= 0
    return chosen


@inlined
def greedy_action(u: float, values: Floats, mask: Bools) -> int:
    return epsilon_greedy_action(u, values, mask, 0.0)


@inlined
@short_loops
def epsilon_greedy_probabilities(values: Floats, mask: Bools, epsilon: float, out: Floats) -> None:
    best = best_value(values, mask)
    allowed = ties = 0
    for a in range(len(values)):
        allowed += allowed_value(values, mask, a) > -math.inf
        ties += allowed_value(values, mask, a) == best
    for a in range(len(values)):
        value = allowed_value(values, mask, a)
        out[a] = (value > -math.inf) * epsilon / allowed + (value == best) * (1.0 - epsilon) / ties


@inlined
@short_loops
def softmax_probabilities(values: Floats, mask: Bools, temperature: float, out: Floats) -> None:
    """Proportional to exp(value / temperature). A temperature of 0 is greedy."""
    best = best_value(values, mask)
    total = 0.0
    for a in range(len(values)):
        gap = allowed_value(values, mask, a) - best  # never positive, so exp cannot overflow
        out[a] = math.exp(gap / temperature) if temperature > 0.0 else gap == 0.0
        total += out[a]
    for a in range(len(values)):
        out[a] /= total
