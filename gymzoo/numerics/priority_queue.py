"""A max-heap over numbered items, each of which is queued at most once."""

import numpy as np

from gymzoo.errors import InputError
from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Floats, SmallInts
from gymzoo.jit.parts import Part


class PriorityQueue(Part, trusted=True):
    heap: SmallInts = saved(rows="items", below="items")
    priorities: Floats = saved(rows="items")
    """Of the item at the same place in the heap."""
    places: SmallInts = saved(rows="items")
    """Each item's place in the heap, counted from 1, or 0 if it is not queued."""
    size: int = saved(up_to="items")

    def __init__(self, items: int) -> None:
        self.heap, self.places = np.zeros(items, np.int32), np.zeros(items, np.int32)
        self.priorities = np.zeros(items)

    def push(self, item: int, priority: float) -> None:
        """An item that is already queued keeps the higher of its two priorities."""
        place = self.places[item] - 1
        if place < 0:
            place = self.size
            self.size += 1
        elif priority <= self.priorities[place]:
            return
        while place > 0 and self.priorities[(place - 1) // 2] < priority:
            parent = (place - 1) // 2
            self.put(place, self.heap[parent], self.priorities[parent])
            place = parent
        self.put(place, item, priority)

    def pop(self) -> int:
        first: int = self.heap[0]
        self.size -= 1
        item, priority = self.heap[self.size], self.priorities[self.size]
        place, child = 0, 1
        while child < self.size:
            child += child + 1 < self.size and self.priorities[child + 1] > self.priorities[child]
            if self.priorities[child] <= priority:
                break
            self.put(place, self.heap[child], self.priorities[child])
            place, child = child, 2 * child + 1
        self.put(place, item, priority)
        self.places[first] = 0
        return first

    def put(self, place: int, item: int, priority: float) -> None:
        self.heap[place], self.priorities[place], self.places[item] = item, priority, place + 1

    def check_indices(self) -> None:
        in_place = np.array_equal(self.places[self.heap[: self.size]], np.arange(1, self.size + 1))
        if not (in_place and np.count_nonzero(self.places) == self.size):
            raise InputError("the priority queue is damaged")
