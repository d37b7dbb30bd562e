"""An environment as a compiled agent sees it, whether its dynamics are compiled or not."""

from typing import Any, Self

import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.decoders import ActionDecoder
from gymzoo.encoding.grid import Grid
from gymzoo.encoding.masks import NO_MASK
from gymzoo.encoding.numbering import FirstMet
from gymzoo.jit.fields import Bools, Floats2D, Ints, Ints2D
from gymzoo.jit.functions import compiled, interpreted
from gymzoo.jit.parts import Part, Signature
from gymzoo.simulation.dynamics import Dynamics

Step = tuple[float, bool, bool]
SCRAMBLER = 0x2545F4914F6CDD1D


class EncodedEnv(Part, trusted=True):
    """Steps its `dynamics` if it is `direct`, and otherwise calls out to Python's `source`.

    One class does both, so that an agent is compiled only once. This one gives numbered states.
    """

    source: Any
    direct: bool
    dynamics: Dynamics
    decoder: ActionDecoder
    state: int
    """What `source` last gave."""
    available: Bools
    """The mask that `source` last gave, or else one that allows everything."""
    nothing: Bools
    """The mask that brings no news."""
    masking: bool
    """Whether the agent needs masks at all."""
    handed_over: Bools
    """For each state, whether the agent has its mask. Empty unless they have masks of their own."""
    normalised: bool
    """Whether `source` has a wrapper that normalises rewards."""

    def __init__(self, dynamics: Dynamics, actions: int, tabled: int = 0) -> None:
        """`tabled` counts the states, if the agent keeps a mask for each of the very same."""
        self.direct, self.dynamics, self.nothing = True, dynamics, NO_MASK
        self.available, self.handed_over = np.ones(actions, np.bool_), np.zeros(tabled, np.bool_)

    @classmethod
    def around(cls, source: Any, signature: Signature) -> Self:
        """With the machine code of a direct one of this `signature`, and no dynamics."""
        env: Self = Part.stand_in(signature)
        env.source, env.nothing = source, NO_MASK
        if source is not None:
            env.available, env.normalised = source.available, source.normalised
            env.share_buffers()
        return env

    def share_buffers(self) -> None:
        """Take what `source` writes its observations into."""

    def take_over(self, agent: Any) -> None:
        """Call this before each run of the loop, since Python may have changed anything."""
        if not self.direct:
            self.state = self.source.state
            return
        self.masking = agent.masks.masked or self.dynamics.has_masks
        self.handed_over[:] = False
        self.look()

    def look(self) -> None:
        """The dynamics have moved."""

    def reset(self) -> None:
        if self.direct:
            self.dynamics.reset()
            self.look()
        else:
            self.state = self.reset_source()

    def step(self, action: int) -> Step:
        if self.direct:
            self.decoder.write(action, self.dynamics.action)
            outcome = self.dynamics.step(action)
            self.look()
            return outcome
        self.state, reward, terminated, truncated = self.step_source(action)
        return reward, terminated, truncated

    def observation(self) -> Any:
        return self.dynamics.observation() if self.direct else self.state

    def mask(self, terminated: bool) -> Bools:
        """Empty where the agent has nothing to learn from it."""
        if not (terminated or self.direct):
            return self.available
        if terminated or not self.masking:
            return self.nothing
        if len(self.handed_over):  # a table's masks never change
            s = self.dynamics.state
            if self.handed_over[s]:
                return self.nothing
            self.handed_over[s] = True
        mask = self.dynamics.mask()
        return mask if len(mask) else self.available

    def own_reward(self, reward: float) -> float:
        """What a step that paid `reward` adds to the score."""
        return self.reward_of_source() if self.normalised else reward

    def regret(self) -> float:
        return self.dynamics.regret() if self.direct else self.regret_of_source()

    @interpreted
    def reset_source(self) -> int:
        return int(self.source.reset())

    @interpreted
    def step_source(self, action: int) -> tuple[int, float, bool, bool]:
        return self.source.step(action)  # type: ignore[no-any-return]

    @interpreted
    def reward_of_source(self) -> float:
        return float(self.source.own_reward(0.0))

    @interpreted
    def regret_of_source(self) -> float:
        return float(self.source.regret())


class VectorEnv(EncodedEnv, trusted=True):
    """Gives coordinates. Two buffers take turns, because the loop holds one across a step."""

    buffers: Floats2D
    coordinates: Coordinates

    def __init__(self, dynamics: Dynamics, actions: int, coordinates: Coordinates) -> None:
        super().__init__(dynamics, actions)
        self.coordinates, self.buffers = coordinates, np.zeros((2, coordinates.size))

    def share_buffers(self) -> None:
        self.coordinates, self.buffers = self.source.coordinates, self.source.buffers

    def look(self) -> None:
        self.state = 1 - self.state
        self.dynamics.write_observation(self.buffers[self.state])

    def observation(self) -> Any:
        if not (self.direct or self.coordinates.holds(self.buffers[self.state])):
            self.refuse()
        return self.buffers[self.state]

    @interpreted
    def refuse(self) -> None:
        raise self.coordinates.refusal(self.source.latest[0])


class GridEnv(EncodedEnv, trusted=True):
    """Gives the number of the cell that the dynamics' coordinates lie in."""

    buffers: Floats2D
    grid: Grid

    def __init__(self, dynamics: Dynamics, actions: int, grid: Grid) -> None:
        super().__init__(dynamics, actions)
        self.grid, self.buffers = grid, np.zeros((1, len(grid.sizes)))

    def look(self) -> None:
        self.dynamics.write_observation(self.buffers[0])
        self.state = self.grid.index(self.buffers[0])

    def observation(self) -> Any:
        return self.state


class FirstMetEnv(GridEnv, trusted=True):
    """Asks Python for the number of each new observation, and remembers it by a 64-bit hash."""

    real: Bools
    bits: Ints
    """The buffer's bytes, as whole numbers."""
    known: Ints2D
    """An open-addressed table of (hash, number), where the number 0 marks a free slot."""
    held: int

    def __init__(self, dynamics: Dynamics, actions: int, encoder: FirstMet) -> None:
        super().__init__(dynamics, actions, encoder.grid)
        self.encoder, self.real, self.bits = encoder, encoder.real, self.buffers[0].view(np.int64)
        self.known = np.zeros((1024, 2), np.int64)

    @compiled
    def look(self) -> None:
        self.dynamics.write_observation(self.buffers[0])
        self.grid.snap(self.buffers[0], self.real)
        key = 0
        for word in self.bits:
            key = (key ^ word ^ (word >> 32)) * SCRAMBLER + 1
            key ^= key >> 29
        slot = key & (len(self.known) - 1)
        while self.known[slot, 1] and self.known[slot, 0] != key:
            slot = (slot + 1) & (len(self.known) - 1)
        self.state = self.known[slot, 1] or self.meet(key, slot)

    @interpreted
    def meet(self, key: int, slot: int) -> int:
        number = self.encoder.number_of(self.buffers[0])
        self.known[slot], self.held = (key, number), self.held + 1
        if 2 * self.held > len(self.known):
            old = self.known[self.known[:, 1] > 0]
            self.share("known", np.zeros((4 * len(self.known), 2), np.int64))
            self.rehash(old)
        return number

    @compiled
    def rehash(self, entries: Ints2D) -> None:
        for i in range(len(entries)):
            slot = entries[i, 0] & (len(self.known) - 1)
            while self.known[slot, 1]:
                slot = (slot + 1) & (len(self.known) - 1)
            self.known[slot, 0], self.known[slot, 1] = entries[i, 0], entries[i, 1]
