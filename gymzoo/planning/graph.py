"""A model's states, linked backward: which can lead to which."""

import numpy as np

from gymzoo.jit.fields import Bools, Ints, SmallInts
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part
from gymzoo.models.mdp import FiniteMDP


class Graph(Part, trusted=True):
    """Its nodes are the states, and then one for "terminated"."""

    mdp: FiniteMDP
    offsets: Ints
    sources: SmallInts

    def __init__(self, mdp: FiniteMDP) -> None:
        self.mdp = mdp
        # Counted in one pass and filed in a second, each of which moves the offsets by one place.
        offsets = np.zeros(mdp.n_states + 3, np.int64)
        _link(mdp, offsets[2:], np.zeros(0, np.int32))
        offsets.cumsum(out=offsets)
        self.sources = np.empty(offsets[-1], np.int32)
        _link(mdp, offsets[1:], self.sources)
        self.offsets = offsets[:-1]

    def predecessors(self, node: int) -> SmallInts:
        return self.sources[self.offsets[node] : self.offsets[node + 1]]

    def outward_from(self, seeds: Bools) -> tuple[SmallInts, int]:
        """The nodes that can reach a seed, nearest first, and how many steps the last one needs."""
        order = np.empty(len(seeds), np.int32)
        order[: seeds.sum()] = np.flatnonzero(seeds)
        count, depth = self.search(order, int(seeds.sum()), seeds.copy())
        return order[:count], depth

    def reaching(self, seeds: Bools) -> Bools:
        found = np.zeros(len(seeds), np.bool_)
        found[self.outward_from(seeds)[0]] = True
        return found

    @compiled
    def search(self, order: SmallInts, count: int, found: Bools) -> tuple[int, int]:
        done, layer_end, depth = 0, count, 0
        while done < count:
            if done == layer_end:
                layer_end, depth = count, depth + 1
            for s in self.predecessors(order[done]):
                if not found[s]:
                    found[s], order[count] = True, s
                    count += 1
            done += 1
        return count, depth


@compiled
def _link(mdp: FiniteMDP, cursors: Ints, sources: SmallInts) -> None:
    latest = np.full(mdp.n_states + 1, -1, np.int32)
    for s in range(mdp.n_states):
        for a in range(mdp.n_actions):
            first, stop = mdp.row(s, a)
            for k in range(first, stop if mdp.mask[s, a] else first):
                node = mdp.continuations[k]
                if latest[node] != s and mdp.probabilities[k] > 0.0:
                    latest[node] = s
                    if len(sources):
                        sources[cursors[node]] = s
                    cursors[node] += 1
