"""What users write all the time and Numba lacks. Each makes the very draws that NumPy makes."""

from typing import Any

import numpy as np


def pick(rng: Any, count: int) -> Any:
    return rng.integers(0, count)


def pick_weighted(rng: Any, weights: Any) -> int:
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    if abs(total - 1.0) > 1e-6:
        raise ValueError("Probabilities do not sum to 1")
    u, running = rng.random(), 0.0
    for i in range(len(weights) - 1):
        running += weights[i]
        if u < running / total:
            return i
    return len(weights) - 1


def choose(rng: Any, options: Any) -> Any:
    return options[pick(rng, len(options))]


def choose_weighted(rng: Any, options: Any, weights: Any) -> Any:
    return options[pick_weighted(rng, weights)]


def shuffle_list(rng: Any, items: Any) -> None:
    """Fisher and Yates's shuffle. Each place is drawn by masking 32 bits until they fit."""
    mask = 2**32 - 1
    for i in range(len(items) - 1, 0, -1):
        while mask // 2 >= i:
            mask //= 2
        j = i + 1
        while j > i:
            j = rng.integers(0, 2**32) & mask
        items[i], items[j] = items[j], items[i]


def clip(x: Any, low: Any, high: Any) -> Any:
    return np.minimum(np.maximum(x, low), high)


def find(keys: Any, key: Any) -> int:
    for i in range(len(keys)):
        if keys[i] == key:
            return i
    raise KeyError("a dictionary has no such key")


def any_of(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


def all_of(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


def put(out: Any, start: int, count: int, values: Any) -> None:
    flat = np.asarray(values).ravel()
    if len(flat) != count:
        raise ValueError("an observation or an action mask has the wrong size")
    for i in range(count):
        out[start + i] = flat[i]
