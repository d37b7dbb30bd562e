"""Eligibility traces, kept as a list of those that are alive."""

import numpy as np

from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Floats, SmallInts
from gymzoo.jit.functions import interpreted
from gymzoo.jit.parts import Part


class Traces(Part, trusted=True):
    """A trace for each entry of a flat table. One that decays below `cutoff` is dropped."""

    episodic = True

    replacing: bool
    cutoff: float
    alive: int = saved(up_to="traces")
    places: SmallInts = saved(rows="entries", up_to="alive")
    """Each entry's place in the lists below, counted from 1, or 0 if it has no trace."""
    entries: SmallInts = saved(rows="traces", used="alive", below="entries")
    amounts: Floats = saved(rows="traces", used="alive")
    step_sizes: Floats = saved(rows="traces", used="alive")
    """As of each entry's last visit, since a schedule may count an entry's own visits."""

    def __init__(self, size: int, kind: str, cutoff: float) -> None:
        self.replacing, self.cutoff = kind == "replacing", cutoff
        self.places, self.entries = np.zeros(size, np.int32), np.zeros(0, np.int32)
        self.amounts, self.step_sizes = np.zeros(0), np.zeros(0)

    def visit(self, entry: int, amount: float, step_size: float) -> None:
        if self.places[entry] == 0:
            if self.alive == len(self.entries):
                self.enlarge()
            self.entries[self.alive], self.amounts[self.alive] = entry, 0.0
            self.alive += 1
            self.places[entry] = self.alive
        i = self.places[entry] - 1
        self.amounts[i] = amount if self.replacing else self.amounts[i] + amount
        self.step_sizes[i] = step_size

    def amount(self, entry: int) -> float:
        amount: float = self.amounts[self.places[entry] - 1] if self.places[entry] else 0.0
        return amount

    def apply(self, table: Floats, delta: float) -> None:
        """table += alpha * delta * traces"""
        entries, amounts, step_sizes = self.entries, self.amounts, self.step_sizes
        for i in range(self.alive):
            table[entries[i]] += step_sizes[i] * delta * amounts[i]

    def decay(self, factor: float) -> None:
        amounts, cutoff, faded = self.amounts, self.cutoff, 0
        for i in range(self.alive):
            amounts[i] *= factor
            faded += abs(amounts[i]) <= cutoff
        if 4 * faded > self.alive or factor == 0.0:  # in batches, which keeps that loop simple
            self.drop_faded()

    def drop_faded(self) -> None:
        kept = 0
        for i in range(self.alive):
            entry, amount = self.entries[i], self.amounts[i]
            self.entries[kept], self.amounts[kept] = entry, amount
            self.step_sizes[kept] = self.step_sizes[i]
            lives = abs(amount) > self.cutoff
            kept += lives
            self.places[entry] = kept * lives
        self.alive = kept

    def reset(self) -> None:
        self.decay(0.0)

    @interpreted
    def enlarge(self) -> None:
        self.grow_rows("traces", self.alive + 16)

    def dense(self) -> np.ndarray:
        """Every entry's trace."""
        traces = np.zeros(len(self.places))
        traces[self.entries[: self.alive]] = self.amounts[: self.alive]
        return traces
