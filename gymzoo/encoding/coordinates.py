"""Any member of a space as one flat vector of numbers."""

import contextlib
import functools
import math
import operator
import zlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from gymzoo.errors import InputError, MissingBoundsError
from gymzoo.jit.fields import Bools, Floats
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part

MAX_COORDINATES = 2**20
ABSURD = {"observation": 1e5, "action": 1e15}
"""A bound this large stands for none. An observation's can be measured, but an action's cannot."""
LARGEST_EXACT = 2**53
"""Past this, a coordinate cannot tell whole numbers apart."""
TEXT_CATEGORIES = 64
ARRAYS = (spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary)


_uses: ContextVar[list[np.ndarray] | None] = ContextVar("uses", default=None)


class Leaf(NamedTuple):
    path: tuple[Any, ...]
    space: Any
    place: slice


class Coordinates(Part, trusted=True):
    """Each coordinate is a category, a whole number or a real number. Text counts as a category.

    Args:
        low, high: replace the space's bounds: one number, or one for each coordinate, where None
            keeps the space's own.
    """

    low: Floats
    high: Floats
    least: Floats
    levels: Floats
    """How many whole values there are from `least` on, or 0 for a real number."""
    categorical: Bools

    def __init__(
        self,
        space: spaces.Space[Any],
        low: Any = None,
        high: Any = None,
        role: str = "observation",
        texts: int = TEXT_CATEGORIES,
    ) -> None:
        self.space, self.role, self.texts = space, role, texts
        self.categories: dict[str, int] | None = None
        """If set, each text's own category. Otherwise a text's category is only its hash."""
        self.shares_categories = False
        """Whether a new text is hashed, rather than rejected, once every category is taken."""
        self.leaves: list[Leaf] = []
        self.size = 0
        for path, leaf in _leaves(space, (), role):
            count = math.prod(leaf.shape) if isinstance(leaf, ARRAYS) else 1
            self.leaves.append(Leaf(path, leaf, slice(self.size, self.size + count)))
            self.size += count
        if not 0 < self.size <= MAX_COORDINATES:
            raise InputError(
                f"an {role} must hold 1 to {MAX_COORDINATES:,} numbers, not {self.size:,}"
            )
        least, most, whole, categorical = np.zeros((4, self.size))
        for _, leaf, place in self.leaves:
            least[place], most[place] = (np.ravel(end) for end in self._range(leaf))
            whole[place] = not (isinstance(leaf, spaces.Box) and leaf.dtype.kind == "f")
            categorical[place] = not isinstance(leaf, spaces.Box | spaces.MultiBinary)
        self.least, self.categorical = least, categorical != 0
        self.levels = np.where(whole, most - least + 1, 0)
        self.low, self.high = _replaced("low", least, low), _replaced("high", most, high)
        ends = np.array([self.low, self.high])
        # A bound that the user gives may be as wide as they like.
        wide = (np.abs(ends) > ABSURD[role]) & (ends == [least, most]) & ~self.categorical
        self.declared = np.isnan(
            [_replaced("low", least + np.nan, low), _replaced("high", most + np.nan, high)]
        )
        """[end, coordinate] -> whether the bound is the space's own."""
        self.inexact = (whole != 0) & (np.maximum(-least, most) >= LARGEST_EXACT)
        self.open_ends = wide | np.isinf(ends)
        for i in np.flatnonzero(self.low > self.high)[:1]:
            raise InputError(
                f"low is above high in dimension {i}: {self.low[i]} and {self.high[i]}"
            )

    @property
    def real(self) -> np.ndarray:
        return np.asarray(self.levels == 0)

    @property
    def has_text(self) -> bool:
        return any(is_text(leaf.space) for leaf in self.leaves)

    def unbounded(self) -> np.ndarray:
        return np.asarray(self.open_ends.any(axis=0))

    def use_bounds(self, used: Any) -> None:
        """Say that the bounds of these coordinates matter, so that they are worth measuring."""
        if (uses := _uses.get()) is not None:
            uses.append(np.broadcast_to(used, self.size))

    def require_exact(self, needed: Any) -> None:
        if (self.inexact & needed).any():
            raise InputError(
                f"the {self.role}s {self.space} hold whole numbers past 2^53, which only a table "
                "that grows can tell apart; use q-learning, or number them from 0"
            )

    def remainders(self, value: Any) -> bytes:
        """What `encode` rounds away from huge whole numbers. Empty if nothing is lost."""
        lost = []
        for path, _, place in self.leaves:
            if self.inexact[place].any():
                numbers = np.ravel(functools.reduce(operator.getitem, path, value)).tolist()
                lost += [int(number) - int(float(number)) for number in numbers]
        return repr(lost).encode() if any(lost) else b""

    def require_bounds(self, needed: Any) -> None:
        self.use_bounds(needed)
        if (missing := np.flatnonzero(self.unbounded() & needed)).size:
            raise MissingBoundsError(
                f"the observations have no usable bounds in dimensions {missing[:8].tolist()}; "
                "give low= and high=, or let gymzoo.make_agent measure them"
            )

    def scaled(self, x: Floats, i: int) -> float:
        """Coordinate i, from 0 at its lower bound to 1 at its upper, and clipped to those."""
        share: float = (x[i] - self.low[i]) / max(self.high[i] - self.low[i], 1e-300)
        return min(max(share, 0.0), 1.0)

    def encode(self, value: Any) -> np.ndarray:
        x = np.empty(self.size)
        self.write(value, x)
        if not self.holds(x):
            raise self.refusal(value)
        return x

    def write(self, value: Any, out: np.ndarray) -> None:
        """Like `encode`, but leaves it to the caller to ask whether the space `holds` it."""
        try:
            for path, leaf, place in self.leaves:
                item = value
                for key in path:
                    item = item[key]
                if type(item) is int and leaf.shape == ():  # the commonest, and slowest in NumPy
                    out[place.start] = item
                elif isinstance(item, str) and not isinstance(leaf, (spaces.Discrete, *ARRAYS)):
                    out[place] = self.category_of(item)
                elif np.shape(item) == leaf.shape and not isinstance(item, str):
                    out[place] = np.ravel(item) if leaf.shape else item
                elif np.squeeze(item).shape == _squeezed(leaf.shape) and not isinstance(item, str):
                    out[place] = np.ravel(item)  # a scalar for Box((1,)), or the reverse
                else:
                    raise self.refusal(value)
        except InputError:
            raise
        except (TypeError, ValueError, LookupError, OverflowError):
            raise self.refusal(value) from None

    def category_of(self, text: str) -> int:
        known = self.categories
        if known is not None and text in known:
            return known[text]
        category = zlib.crc32(text.encode()) % self.texts
        if known is None or (len(known) >= self.texts and self.shares_categories):
            return category
        if len(known) >= self.texts:
            raise InputError(
                f"text {text!r:.80} exceeds the limit of {self.texts} distinct texts for features "
                "and networks; use a tabular agent such as q-learning, or map each text to a "
                "Discrete or a Box with gymnasium.wrappers.TransformObservation"
            )
        known[text] = self.find_free_category(category)
        return known[text]

    def find_free_category(self, start: int) -> int:
        """Return the first category from `start` on that no text has, or `start` if none is."""
        taken = {*(self.categories or {}).values()}
        candidates = ((start + offset) % self.texts for offset in range(self.texts))
        return next((category for category in candidates if category not in taken), start)

    def list_texts(self, value: Any) -> list[Any]:
        paths = (leaf.path for leaf in self.leaves if is_text(leaf.space))
        return [functools.reduce(operator.getitem, path, value) for path in paths]

    @compiled
    def holds(self, x: Floats) -> bool:
        """A real number need only be finite: environments often stray past their bounds."""
        fine, least, levels = True, self.least, self.levels
        for i in range(len(x)):
            offset = x[i] - least[i]
            # With & and | there is no branch, so SIMD instructions can be used.
            counted = (offset >= 0.0) & (offset <= levels[i] - 1) & (x[i] == np.floor(x[i]))
            fine &= (abs(x[i]) < math.inf) & ((levels[i] == 0.0) | counted)
        return fine

    def require_all(self, points: np.ndarray) -> None:
        """For coordinates that come from a file."""
        for x in points:
            if not self.holds(x):
                raise self.refusal(x)

    def decode(self, x: np.ndarray) -> Any:
        """Text cannot be recovered, and comes back as its category."""
        return _assembled(self.space, iter([x[leaf.place] for leaf in self.leaves]))

    def refusal(self, value: Any) -> InputError:
        shown = " ".join(f"{value!r:.200} is outside its space, {self.space!r:.200}".split())
        return InputError(f"{self.role} {shown}")

    def _range(self, leaf: Any) -> tuple[Any, Any]:
        if isinstance(leaf, spaces.Box):
            return leaf.low, leaf.high
        if isinstance(leaf, spaces.Discrete):
            return leaf.start, int(leaf.start) + int(leaf.n) - 1
        if isinstance(leaf, spaces.MultiDiscrete):
            return leaf.start, leaf.start + (leaf.nvec - 1)
        return 0, 1 if isinstance(leaf, spaces.MultiBinary) else self.texts - 1


@contextlib.contextmanager
def bounds_in_use() -> Iterator[list[np.ndarray]]:
    """Collects what `use_bounds` is told while an agent or a wrapper is being made."""
    uses: list[np.ndarray] = []
    token = _uses.set(uses)
    try:
        yield uses
    finally:
        _uses.reset(token)


def _squeezed(shape: tuple[int, ...] | None) -> tuple[int, ...] | None:
    return None if shape is None else tuple(length for length in shape if length != 1)


def _leaves(space: Any, path: tuple[Any, ...], role: str) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        items = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
        for key, item in items:
            yield from _leaves(item, (*path, key), role)
    elif isinstance(space, (spaces.Discrete, *ARRAYS)) or (role != "action" and is_text(space)):
        yield path, space
    else:
        raise InputError(
            f"an {role} space of type {type(space).__name__} has no fixed size; wrap the "
            f"environment in gymnasium.wrappers.Transform{role.title()} to make it a Box"
        )


def is_text(space: spaces.Space[Any]) -> bool:
    """Gymnasium's Text, and other people's spaces of strings."""
    return space.dtype is not None and np.dtype(space.dtype).kind == "U"


def _assembled(space: Any, pieces: Iterator[np.ndarray]) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _assembled(item, pieces) for key, item in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_assembled(item, pieces) for item in space.spaces)
    piece = next(pieces)
    return (
        piece.reshape(space.shape).astype(space.dtype)
        if isinstance(space, ARRAYS)
        else int(piece[0])
    )


def _replaced(name: str, own: np.ndarray, given: Any) -> np.ndarray:
    try:
        values = np.broadcast_to(np.array(given, np.float64).ravel(), own.shape)
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be one number, or one for each of {len(own)} dimensions"
        ) from None
    return np.where(np.isnan(values), own, values)
