"""A real-valued draw, left undecided for as long as the environment only compares or adds it."""

import itertools
import math
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from gymzoo.tabulation.script import Script
from gymzoo.tabulation.signals import Refusal, Restart

SLIVER = 1e-15
"""An interval this short comes from rounding, as where probabilities sum to just under 1."""
CONTINUOUS = "a real-valued draw can only be compared, if it is uniform, or added to a reward"


class Source:
    """A standard normal, or else uniform between two ends that each comparison narrows."""

    def __init__(self, normal: bool) -> None:
        self.normal, self.low, self.high = normal, 0.0, 1.0


class Draw:
    """`shift` plus a weighted sum of sources."""

    __array_ufunc__ = None  # so that NumPy leaves arithmetic and comparisons to us

    def __init__(self, script: Script, shift: float, weights: dict[Source, float]) -> None:
        self.script, self.shift, self.weights = script, shift, weights

    def as_reward(self) -> tuple[float, float, float]:
        """The mean, the deviation of its normal noise, and the width of its uniform noise."""
        flat = [(s, w) for s, w in self.weights.items() if not s.normal]
        if len(flat) > 1:
            raise Refusal("a reward has several uniform draws added to it")
        return (
            self.shift + sum(w * (s.low + s.high) / 2 for s, w in flat),
            math.hypot(*(w for s, w in self.weights.items() if s.normal)),
            sum(abs(w) * (s.high - s.low) for s, w in flat),
        )

    def _beside(self, thresholds: Any) -> float:
        """Decides which thresholds the draw lies between, and returns a number that does too."""
        (source, weight), *others = self.weights.items()
        if others or source.normal:
            self.refuse()
        low, high, edges = source.low, source.high, [source.low]
        for cut in sorted({(x - self.shift) / weight for x in thresholds}):
            if edges[-1] + SLIVER < cut < high - SLIVER:
                edges.append(cut)
        edges.append(high)
        k = self.script.fork([(b - a) / (high - low) for a, b in itertools.pairwise(edges)])
        source.low, source.high = edges[k : k + 2]
        return self.shift + weight * (source.low + source.high) / 2

    def __lt__(self, other: Any) -> Any:
        if isinstance(other, Draw):
            self.refuse()
        return self._beside(_listed(other)) < other

    def __gt__(self, other: Any) -> Any:
        return -self < -other

    __le__, __ge__ = __lt__, __gt__

    def __floor__(self) -> int:
        middle, _, width = self.as_reward()
        self.script.expect(width)
        wholes = range(math.floor(middle - width / 2), math.ceil(middle + width / 2))
        return math.floor(self._beside(wholes))

    def __int__(self) -> int:
        whole = math.floor(self)
        return whole + (whole < 0)

    def __round__(self, digits: int | None = None) -> Any:
        return math.floor(self + 0.5) if digits is None else self.refuse()

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Draw):
            if not isinstance(other, Real | np.bool_):
                return NotImplemented
            return Draw(self.script, self.shift + float(other), self.weights)
        both = self.weights | other.weights
        both = {s: self.weights.get(s, 0) + other.weights.get(s, 0) for s in both}
        return weighted(self.script, self.shift + other.shift, both)

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, Real | np.bool_):
            return NotImplemented
        by = float(other)
        return weighted(self.script, self.shift * by, {s: w * by for s, w in self.weights.items()})

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + other * -1

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / other)

    def __float__(self) -> NoReturn:
        if not self.script.converts:
            self.script.converts = True
            raise Restart
        self.refuse()

    def refuse(self, *_: Any) -> NoReturn:
        raise Refusal(CONTINUOUS)

    __bool__ = __eq__ = __ne__ = __hash__ = __abs__ = __pow__ = __rpow__ = __mod__ = refuse
    __rtruediv__ = __floordiv__ = __str__ = __format__ = refuse


def weighted(script: Script, shift: float, weights: dict[Source, float]) -> Any:
    """A draw, or a plain number if no weight is left."""
    weights = {source: weight for source, weight in weights.items() if weight}
    return Draw(script, shift, weights) if weights else shift


def _listed(numbers: Any) -> list[float]:
    return [numbers] if type(numbers) is float else np.ravel(numbers).tolist()


def keeping_draws(value: Any = 0.0) -> Any:
    """Stands in for `float`, so that a noisy reward survives `float(reward)`."""
    return value if isinstance(value, Draw) else float(value)
