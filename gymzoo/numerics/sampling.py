"""Random draws that compile, and that cost one uniform number each."""

from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.jit.fields import Bools, Floats
from gymzoo.jit.functions import inlined, short_loops
from gymzoo.numerics.seeding import generator

AGENT_STREAM = 0x67796D7A


def agent_generator(seed: int | None) -> np.random.Generator:
    return generator(seed, AGENT_STREAM)


@inlined
def scaled_index(u: float, size: int) -> int:
    """A uniform index below `size`, from a uniform `u` between 0 and 1."""
    return min(int(u * size), size - 1)


@inlined
def uniform(u: float, low: float, high: float) -> float:
    """Scale `u` from [0, 1) to [low, high). Use `rng.uniform` to reproduce NumPy's rounding."""
    return low + (high - low) * u


@inlined
@short_loops
def allowed_index(u: float, mask: Bools) -> int:
    """A uniform choice among the true entries of `mask`."""
    allowed = 0
    for i in range(len(mask)):
        allowed += mask[i]
    skip, index = scaled_index(u, allowed), 0
    for i in range(len(mask)):
        skip -= mask[i]
        index += skip >= 0
    return index


@inlined
def weighted_index(u: float, weights: Floats) -> int:
    """An index drawn with the probabilities `weights`. Rounding never yields a weight of zero."""
    chosen = 0
    for i in range(len(weights)):
        if weights[i] > 0.0:
            chosen = i
            u -= weights[i]
            if u < 0.0:
                break
    return chosen


@inlined
@short_loops
def cumulative_index(u: float, cumulative: Floats, start: int, stop: int) -> int:
    """The first entry from `start` to `stop` that is above `u`, or `start` if none is.

    This is the rule of Gymnasium's toy-text environments, so one draw gives their outcome.
    """
    low, size = start, stop - start
    while size > 4:
        half = size // 2
        low += half * (cumulative[low + half - 1] <= u)
        size -= half
    index = low
    for k in range(low, low + size):  # counted, because a branch here cannot be predicted
        index += cumulative[k] <= u
    return index if index < stop else start


def generator_from(state: Any) -> np.random.Generator:
    if state["bit_generator"] not in ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"):
        raise InputError(f"unknown random generator {state['bit_generator']!r}")
    bits = getattr(np.random, state["bit_generator"])(0)
    bits.state = state
    return np.random.Generator(bits)
