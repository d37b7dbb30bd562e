"""Draws an item in proportion to its priority, in logarithmic time."""

import numpy as np

from gymzoo.jit.fields import Floats
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part


class SumTree(Part, trusted=True):
    """Node 1 is the root, and the children of node i are 2i and 2i + 1."""

    nodes: Floats
    leaves: int

    def __init__(self, items: int) -> None:
        self.leaves = 1 << max(0, items - 1).bit_length()
        self.nodes = np.zeros(2 * self.leaves)  # whose pages cost nothing until they are used

    def put(self, item: int, priority: float) -> None:
        node = self.leaves + item
        self.nodes[node] = priority
        while node > 1:
            node //= 2
            self.nodes[node] = self.nodes[2 * node] + self.nodes[2 * node + 1]

    def draw(self, u: float) -> int:
        """Rounding never yields an item whose priority is 0."""
        node, rest = 1, u * self.nodes[1]
        while node < self.leaves:
            left = self.nodes[2 * node]
            right = rest >= left and self.nodes[2 * node + 1] > 0.0
            node, rest = 2 * node + right, rest - left * right
        return node - self.leaves

    @compiled
    def put_all(self, priorities: Floats) -> None:
        for item in range(len(priorities)):
            self.put(item, priorities[item])
