"""Which actions each state offers, as an agent was last told."""

import numpy as np

from gymzoo.jit.declarations import derived, saved
from gymzoo.jit.fields import Bools, Bools2D
from gymzoo.jit.functions import short_loops
from gymzoo.jit.parts import Part


class Masks(Part, trusted=True):
    """A mask of no length brings no news, and leaves the state's mask as it is."""

    available: Bools2D = saved(rows="states", fill=True)
    masked: bool = saved()
    """Whether any action has ever been unavailable."""
    acting: Bools = saved()
    replaced: bool = saved()
    """Whether the latest step replaced the mask of the state that it left. `acting` has the old."""
    set_aside: Bools = derived()
    everything: Bools = derived()

    def __init__(self, states: int, actions: int) -> None:
        self.available = np.ones((states, actions), np.bool_)
        self.acting, self.set_aside, self.everything = np.ones((3, actions), np.bool_)

    def of(self, s: int) -> Bools:
        mask: Bools = self.available[s]
        return mask

    def or_all(self, mask: Bools) -> Bools:
        """From a user, no mask means that every action is available."""
        return self.everything if self.masked and len(mask) == 0 else mask

    def same_row(self, s: int, other: int) -> bool:
        return s == other

    @short_loops
    def restrict(self, s: int, mask: Bools) -> None:
        for a in range(len(mask)):
            self.of(s)[a] = mask[a]
            self.masked |= not mask[a]

    @short_loops
    def advance(self, s: int, s_next: int, mask: Bools) -> None:
        """Take the mask of `s_next`, without losing that of `s` if the two are one."""
        self.replaced = False
        for a in range(len(mask) * self.same_row(s, s_next)):
            self.replaced |= mask[a] != self.of(s)[a]
        for a in range(len(mask) * self.replaced):
            self.acting[a] = self.of(s)[a]
        self.restrict(s_next, mask)


class LatestMask(Masks, trusted=True):
    """One row for all states, for an agent that never looks back at an earlier one."""

    available: Bools2D = saved()

    def of(self, s: int) -> Bools:
        mask: Bools = self.available[0]
        return mask

    def same_row(self, s: int, other: int) -> bool:
        return True
