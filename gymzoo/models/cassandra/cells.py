"""A table given as assignments with wildcards, of which the last to cover a cell wins."""

import math
from array import array
from collections.abc import Iterator, Sequence

import numpy as np

from gymzoo.models.cassandra.tokens import at_line

ALL = -1
MAX_CELLS = 10_000_000


class Assignments:
    """Keeps the assignments rather than the table, which could be far too large to hold."""

    def __init__(self, name: str, shape: tuple[int, ...], listed: bool) -> None:
        """`listed` says that `nonzero_cells` will be called, so wildcards count in full."""
        self.name, self.shape, self.listed = name, shape, listed
        self._indices, self._values, self._lines = array("i"), array("d"), array("i")
        self._cells = 0

    def assign(self, index: Sequence[int], value: float, line: int) -> None:
        """Axes past the end of `index` are wildcards."""
        index = (*index, *(ALL,) * (len(self.shape) - len(index)))
        self._count(index if value else (), 1, line)
        self._indices.extend(index)
        self._values.append(value)
        self._lines.append(line)

    def assign_each(
        self, head: Sequence[int], tails: np.ndarray, values: np.ndarray, line: int
    ) -> None:
        """Many at once. Each index is `head` followed by a row of `tails`."""
        self._count(head, len(values), line)
        indices = np.column_stack([np.tile(head, (len(values), 1)), tails])
        self._indices.frombytes(indices.astype(np.intc).tobytes())
        self._values.frombytes(values.tobytes())
        self._lines.extend([line] * len(values))

    @property
    def indices(self) -> np.ndarray:
        return np.asarray(self._indices).reshape(-1, len(self.shape))

    def values_at(self, cells: Sequence[np.ndarray]) -> np.ndarray:
        latest = np.full(len(cells[0]), -1)
        for wild, members in self._patterns():
            keys = self._keys(self.indices[members].T, wild)
            order = keys.argsort(kind="stable")
            keys, wanted = keys[order], self._keys(cells, wild)
            found = keys.searchsorted(wanted, side="right") - 1
            latest = np.maximum(latest, np.where(keys[found] == wanted, members[order][found], -1))
        values: np.ndarray = np.append(self._values, 0.0)[latest]
        return values

    def nonzero_cells(self) -> tuple[list[np.ndarray], np.ndarray]:
        """Their indices, axis by axis and in order, and their values."""
        keys, values = [np.zeros(0, np.int64)], np.asarray(self._values)
        for wild, members in self._patterns():
            covered = self._keys(self.indices[members[values[members] != 0]].T, wild)
            for axis in np.flatnonzero(wild):
                steps = np.arange(self.shape[axis]) * math.prod(self.shape[axis + 1 :])
                covered = np.add.outer(covered, steps).ravel()
            keys.append(covered)
        ordered = np.sort(np.concatenate(keys))
        cells = np.unravel_index(ordered[np.diff(ordered, prepend=-1) != 0], self.shape)
        values = self.values_at(cells)
        return [axis[values != 0] for axis in cells], values[values != 0]

    def last_line(self, head: Sequence[int]) -> int | None:
        """Where the part of the table under `head` was last assigned to."""
        given = self.indices[:, : len(head)]
        covering = np.flatnonzero(((given == head) | (given == ALL)).all(axis=1))
        return self._lines[covering[-1]] if len(covering) else None

    def _count(self, index: Sequence[int], times: int, line: int) -> None:
        if self.listed and ALL in index:
            times *= math.prod(size for i, size in zip(index, self.shape) if i == ALL)
        self._cells += times
        check_cells(self.name, self._cells, line)

    def _patterns(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each arrangement of wildcards, with the assignments that have it."""
        wild = self.indices == ALL
        codes = wild @ (1 << np.arange(len(self.shape)))
        for code in np.flatnonzero(np.bincount(codes)):
            members = np.flatnonzero(codes == code)
            yield wild[members[0]], members

    def _keys(self, cells: Sequence[np.ndarray] | np.ndarray, wild: np.ndarray) -> np.ndarray:
        keys = np.zeros(len(cells[0]), np.int64)
        for axis, size in enumerate(self.shape):
            keys = keys * size + (0 if wild[axis] else cells[axis])
        return keys


def check_cells(name: str, cells: int, line: int) -> None:
    if cells > MAX_CELLS:
        raise at_line(line, f"{name} would need {cells:,} entries; the limit is {MAX_CELLS:,}")
