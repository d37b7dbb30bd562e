"""Stand-ins for NumPy's and Python's generators, which answer from a script."""

import functools
import math
import operator
import random
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

from gymzoo.tabulation.reals import Source, weighted
from gymzoo.tabulation.script import MOST_WAYS, TAIL, Script
from gymzoo.tabulation.signals import Refusal


@functools.lru_cache(maxsize=4096)
def _law(name: str, *parameters: float) -> tuple[list[int], list[float], float]:
    """The values, their probabilities, and the probability that is cut off."""
    law = getattr(stats, name)(*parameters)
    first, last = law.support()
    if math.isnan(first):
        raise ValueError(f"{parameters} are not the parameters of a {name} law")
    with np.errstate(divide="ignore"):
        last = last if math.isfinite(last) else max(first, law.isf(TAIL))
    if last > MOST_WAYS:
        raise Refusal(f"one draw has over {MOST_WAYS:,} outcomes")
    values = np.arange(int(first), int(last) + 1)
    chances = law.pmf(values)
    kept = chances > 0
    return values[kept].tolist(), (chances[kept] / chances.sum()).tolist(), float(law.sf(last))


class Scripted:
    """What the three kinds of generator share."""

    def __init__(self, script: Script) -> None:
        self._script = script

    def __getattr__(self, name: str) -> Any:
        def unknown(*_: Any, **__: Any) -> None:
            raise Refusal(f"it calls a generator's {name}, which cannot be followed")

        if name.startswith("_"):
            raise AttributeError(name)
        return unknown

    def __deepcopy__(self, memo: Any) -> "Scripted":
        return self

    def seed(self, seed: Any = None) -> None:
        if seed is not None:
            raise Refusal("it seeds a generator by itself, so its draws are not random")

    def _uniform(self, low: float = 0.0, high: float = 1.0) -> Any:
        return weighted(self._script, float(low), {Source(False): float(high) - float(low)})

    def _normal(self, mu: float = 0.0, sigma: float = 1.0) -> Any:
        return weighted(self._script, 0.0, {Source(True): float(sigma)}) + mu

    def _from(self, name: str, *parameters: float) -> int:
        values, chances, tail = _law(name, *map(float, parameters))
        self._script.tail = max(self._script.tail, tail)
        return values[self._script.fork(chances)]

    def _index(self, weights: list[float]) -> int:
        total, possible = sum(weights), [i for i, weight in enumerate(weights) if weight > 0]
        if not possible or min(weights) < 0:
            raise ValueError(f"{weights} are not the weights of a draw")
        return possible[self._script.fork([weights[i] / total for i in possible])]

    def _distinct(self, count: int, k: int, weights: list[float] | None = None) -> list[int]:
        """`k` places out of `count`, without replacement."""
        self._script.expect(math.perm(count, k))
        left, found = list(weights or [1.0] * count), []
        for _ in range(k):
            found.append(self._index(left))
            left[found[-1]] = 0.0
        return found

    def shuffle(self, x: Any) -> None:
        order = self._distinct(len(x), len(x))
        items = x[order] if isinstance(x, np.ndarray) else [x[i] for i in order]
        for i, item in enumerate(items):
            x[i] = item


def _each(draw: Callable[..., Any], size: Any, *parameters: Any) -> Any:
    """One draw, or an array of them, by NumPy's rules of broadcasting."""
    if size is None and all(isinstance(x, int | float) or not np.ndim(x) for x in parameters):
        return draw(*parameters)
    shape = np.broadcast(*parameters).shape if size is None else size
    columns = [np.broadcast_to(x, shape).ravel().tolist() for x in parameters]
    return np.array([draw(*row) for row in zip(*columns)]).reshape(shape)


class ScriptedGenerator(Scripted):
    """For `numpy.random.Generator`."""

    def random(self, size: Any = None, dtype: Any = None) -> Any:
        return self._uniform() if size is None else self.uniform(size=size)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return _each(self._uniform, size, low, high)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return _each(self._normal, size, loc, scale)

    def standard_normal(self, size: Any = None) -> Any:
        return self.normal(size=size)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Any:
        def draw(first: int, stop: int) -> int:
            return int(first) + self._script.evenly(int(stop) - int(first) + endpoint)

        drawn = _each(draw, size, *((0, low) if high is None else (low, high)))
        return dtype(drawn) if dtype is int and size is None else np.asarray(drawn, dtype)[()]

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        return _each(functools.partial(self._from, "binom"), size, n, p)

    def geometric(self, p: Any, size: Any = None) -> Any:
        return _each(functools.partial(self._from, "geom"), size, p)

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        return _each(functools.partial(self._from, "poisson"), size, lam)

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        options = np.asarray(a)
        count = len(options) if options.ndim else operator.index(a)
        weights = None if p is None else np.asarray(p, float).tolist()
        if weights is not None and (len(weights) != count or abs(sum(weights) - 1) > 1e-3):
            raise ValueError("p must hold a probability for each option, and sum to 1")

        def draw(_: int) -> int:
            return self._script.evenly(count) if weights is None else self._index(weights)

        if replace or size is None:
            places = _each(draw, size, 0)
        else:
            places = np.reshape(self._distinct(count, int(np.prod(size)), weights), size)
        places = places if size is None else places.astype(int)
        return options[places] if options.ndim else places

    def permutation(self, x: Any) -> Any:
        items = np.array(x) if np.ndim(x) else np.arange(x)
        self.shuffle(items)
        return items


class ScriptedRandomState(ScriptedGenerator):
    """For `numpy.random` itself."""

    random_sample = ScriptedGenerator.random

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def randn(self, *shape: int) -> Any:
        return self.normal(size=shape or None)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        return self.integers(low, high, size, dtype)


class ScriptedRandom(Scripted):
    """For Python's `random`."""

    random = uniform = Scripted._uniform
    gauss = normalvariate = Scripted._normal

    def choice(self, seq: Any) -> Any:
        return seq[self._script.evenly(len(seq))]

    def randrange(self, *limits: int) -> Any:
        return self.choice(range(*limits))

    def randint(self, a: int, b: int) -> Any:
        return self.randrange(a, b + 1)

    def getrandbits(self, k: int) -> int:
        return self._script.evenly(2**k)

    def binomialvariate(self, n: int = 1, p: float = 0.5) -> int:
        return self._from("binom", n, p)

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if cum_weights is not None:
            weights = np.diff(cum_weights, prepend=0)
        weights = [1.0] * len(population) if weights is None else [*map(float, weights)]
        return [population[self._index(weights)] for _ in range(k)]

    def sample(self, population: Any, k: int) -> list[Any]:
        return [population[i] for i in self._distinct(len(population), k)]


STAND_INS: dict[type, type[Scripted]] = {
    np.random.Generator: ScriptedGenerator,
    np.random.RandomState: ScriptedRandomState,
    random.Random: ScriptedRandom,
}
