"""The steps collected since the last update."""

from typing import Any

import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.store import ObservationStore
from gymzoo.inputs import checks
from gymzoo.jit.declarations import derived, saved
from gymzoo.jit.fields import Bools, Bools2D, Float32s, Float32s2D, Floats, Floats2D, Ints, Ints2D
from gymzoo.jit.functions import compiled, interpreted
from gymzoo.jit.parts import Part
from gymzoo.numerics.returns import earlier_lambda_return
from gymzoo.numerics.vectors import copy_into

NONE = -1


class Rollout(Part, trusted=True):
    """Step i goes from row 2i to row 2i + 1, each an observation with its memory and its mask.

    The steps of several environments may be interleaved, so each names its successor.
    """

    count: int = saved(up_to="room")
    drafted: bool = saved()
    """Whether one more step has been written, but not yet counted."""
    observations: ObservationStore = saved()
    memories: Float32s2D = saved(rows="room", per_row=2, used="written")
    masks: Bools2D = saved(rows="room", per_row=2, used="written")
    actions: Floats2D = saved(rows="room", used="written")
    """As drawn, with a number for each part."""
    rewards: Floats = saved(rows="room", used="written")
    terminated: Bools = saved(rows="room", used="written")
    times: Ints = saved(rows="room", used="written")
    """The step's number within its episode."""
    copies: Ints = saved(rows="room", used="written")
    """Which environment took the step."""
    running_returns: Floats = saved(rows="room", used="written")
    successors: Ints = saved(rows="room", used="written", below="room", low=NONE)
    values: Floats = derived(rows="room", per_row=2)
    log_probabilities: Floats = derived(rows="room")
    """Of the actions, under the policy that collected them."""
    targets: Floats = derived(rows="room")

    def __init__(self, coordinates: Coordinates, memory: int, mask: int, parts: int) -> None:
        self.observations = ObservationStore(coordinates)
        widths = {"memories": memory, "masks": mask, "actions": parts}
        for name in self._fields.keys() - {"count", "drafted", "observations"}:
            setattr(self, name, np.zeros((0, widths[name]) if name in widths else 0))

    @property
    def written(self) -> int:
        return self.count + self.drafted

    def draft(self, action: Floats, reward: float, terminated: bool) -> None:
        """Start to write step `count`. Its two rows follow."""
        i = self.count
        if i == len(self.rewards):
            self.enlarge(i + 32)
        copy_into(self.actions[i], action)
        self.rewards[i], self.terminated[i] = reward, terminated
        self.successors[i], self.drafted = NONE, True

    def put(self, row: int, x: Floats, memory: Float32s, mask: Bools) -> None:
        self.observations.put(row, x)
        copy_into(self.memories[row], memory)
        copy_into(self.masks[row], mask)

    def keep(self, previous: int, time: int) -> int:
        """Count the drafted step, and return its number."""
        i = self.count
        if previous != NONE:
            self.successors[previous] = i
        self.times[i], self.count, self.drafted = time, i + 1, False
        return i

    def follows(self, row: int | np.integer, earlier: int) -> bool:
        """Whether these rows start two successive steps of one episode."""
        follows: bool = (row % 2 == 0) & (self.successors[earlier // 2] == row // 2)
        return follows

    @compiled
    def fill_targets(self, gamma: float, lam: float, scale: float) -> None:
        """Lambda-returns, which bootstrap from `values` wherever an episode was cut short."""
        for i in range(self.count - 1, -1, -1):
            later = self.successors[i]
            value = self.values[2 * i + 1 if later == NONE else 2 * later]
            total = value if later == NONE else self.targets[later]
            discount = 0.0 if self.terminated[i] else gamma
            reward = scale * self.rewards[i]
            self.targets[i] = earlier_lambda_return(reward, value, total, discount, lam)

    def loose_ends(self) -> np.ndarray:
        """The rows that a step leads to, but from which none was taken."""
        cut = (self.successors[: self.count] == NONE) & ~self.terminated[: self.count]
        return 2 * np.flatnonzero(cut) + 1

    def sequences(self, length: int) -> Ints2D:
        """The steps' rows as [step, sequence], copy by copy. The last may overlap its neighbour."""
        rows, length = (
            2 * np.argsort(self.copies[: self.count], kind="stable"),
            min(length, self.count),
        )
        firsts = np.minimum(np.arange(0, self.count, length), self.count - length)
        return np.ascontiguousarray(rows[firsts + np.arange(length)[:, np.newaxis]])

    def clear(self) -> None:
        self.count, self.drafted, self.observations.length = 0, False, 0

    def extend(self, other: dict[str, Any], first_copy: int) -> None:
        """With the saved state of another, none of whose steps is only drafted."""
        first, stop = self.count, self.count + other["count"]
        self.enlarge(stop)
        self.observations.enlarge(2 * stop)
        moved = np.where(other["successors"] == NONE, NONE, other["successors"] + first)
        other = other | {"successors": moved, "copies": other["copies"] + first_copy}
        for part, state in ((self, other), (self.observations, other["observations"])):
            for name, array in state.items():
                if isinstance(array, np.ndarray):
                    start = first * len(array) // max(1, other["count"])
                    getattr(part, name)[start : start + len(array)] = array
        self.count, self.observations.length = stop, 2 * stop

    @interpreted
    def enlarge(self, steps: int) -> None:
        self.grow_rows("room", steps)

    def check_indices(self) -> None:
        checks.count("the stored observations", self.observations.length, 2 * self.written)
