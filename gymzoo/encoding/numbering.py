"""Gives each observation of any space the number of a table's row."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.encoders import DiscreteEncoder, Encoder
from gymzoo.encoding.grid import Grid, GridEncoder, describe_bins
from gymzoo.errors import InputError

MOST_ENUMERATED = 2**18
MOST_MET = 2**21
SPARSENESS = 16
"""About how many rows of a full table cost what one numbered as met does."""
KEY_BYTES = 16


class FirstMet(Encoder):
    """Numbers cells from 1 as they are met. Row 0 answers questions about the others."""

    def __init__(
        self,
        coordinates: Coordinates,
        grid: Grid,
        limit: int,
        make_room: Callable[[int], None] | None,
    ) -> None:
        self.coordinates: Coordinates = coordinates
        self.grid, self.real = grid, coordinates.real
        self.limit, self.make_room = limit, make_room
        self.numbers: dict[bytes, int] = {}
        self.rounds = coordinates.inexact.any()
        self.has_text = coordinates.has_text

    @property
    def size(self) -> int:  # type: ignore[override]
        return len(self.numbers) + 1

    def encode(self, value: Any) -> int:
        return self._number(self._key(value))

    def number_of(self, snapped: np.ndarray) -> int:
        """From coordinates whose real numbers are bins already."""
        return self._number(_digest(snapped))

    def _number(self, key: bytes) -> int:
        if key not in self.numbers:
            if self.size >= self.limit:
                raise InputError(
                    f"the table has met its limit of {self.limit:,} different observations; "
                    "use fewer bins, or an agent that generalises, such as ppo"
                )
            if self.make_room is not None:
                self.make_room(self.size + 1)
            self.numbers[key] = self.size
        return self.numbers[key]

    def peek(self, value: Any) -> int:
        return self.numbers.get(self._key(value), 0)

    def describe(self) -> str:
        bins = (
            f" on a grid of {describe_bins(self.coordinates, self.grid)}" if self.real.any() else ""
        )
        return f"observations{bins} numbered as first met, up to {self.limit:,}"

    def get_state(self) -> np.ndarray:
        return np.frombuffer(b"".join(self.numbers), np.uint8).reshape(-1, KEY_BYTES)

    def set_state(self, state: Any) -> None:
        self.numbers = {key.tobytes(): number for number, key in enumerate(state, 1)}

    def _key(self, value: Any) -> bytes:
        x = self.coordinates.encode(value)
        self.grid.snap(x, self.real)
        key = _digest(x, self.coordinates.remainders(value) if self.rounds else b"")
        if not self.has_text or key in self.numbers:  # formats 1 and 2 saved such keys for texts
            return key
        # A text's coordinate is its CRC-32, which can collide. ONNX reads only the first half.
        texts = repr([*map(str, self.coordinates.list_texts(value))]).encode()
        return key[: KEY_BYTES // 2] + _digest(x, texts)[KEY_BYTES // 2 :]


def _digest(x: np.ndarray, remainders: bytes = b"") -> bytes:
    return hashlib.blake2b(x.astype("<f8").tobytes() + remainders, digest_size=KEY_BYTES).digest()


def numbering(
    space: spaces.Space[Any],
    bins: Any = None,
    low: Any = None,
    high: Any = None,
    limit: int | None = None,
    make_room: Callable[[int], None] | None = None,
) -> Encoder:
    """With a `limit`, a space too large to enumerate is numbered as it is met."""
    if (
        isinstance(space, spaces.Discrete)
        and bins is None
        and (not limit or space.n <= SPARSENESS * limit)
    ):
        return DiscreteEncoder("observation", space)
    coordinates = Coordinates(space, low, high, texts=2**32)
    if bins is not None and not coordinates.real.any():
        raise InputError(f"bins are for real numbers, and {space} has none")
    coordinates.require_bounds(coordinates.real)
    grid = Grid.over(coordinates, bins)
    if limit is None or (
        grid.cells <= min(limit, MOST_ENUMERATED) and not coordinates.inexact.any()
    ):
        coordinates.require_exact(True)
        return GridEncoder(coordinates, grid)
    return FirstMet(coordinates, grid, limit, make_room)
