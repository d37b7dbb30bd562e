"""Takes one call through every outcome of its draws, depth first."""

from collections.abc import Sequence
from typing import Any, NoReturn

from gymzoo.tabulation.signals import Abandon, Refusal, Restart

TAIL = 1e-12
"""The probability that may be cut from a law, or from a loop, that has no end."""
MOST_WAYS = 500_000
SHORTEST_LOOP, LONGEST_LOOP, MOST_ABANDONED = 30, 2000, 300


class Script:
    def __init__(self) -> None:
        self.tail = 0.0
        """The most probability that has been cut from any one draw or loop."""
        self.converts = False
        """Whether the environment has called `float` on a draw."""
        self.loops = False
        """Whether it has been found to draw until a value fits."""
        self.begin()

    def begin(self) -> None:
        self.forks: list[list[int]] = []  # [the branch taken, the last branch]
        self.depth, self.probability, self.ways, self.abandoned = 0, 1.0, 0, 0
        self.marks: list[tuple[int, dict[Any, float]]] = [(0, {})]
        """Places that a loop may come back to: the depth, and the outcomes found since."""
        self.passed = 0

    def mark(self) -> int:
        self.passed += 1
        if self.passed == len(self.marks):
            self.marks.append((self.depth, {}))
        return self.passed

    def go_back(self, mark: int) -> NoReturn:
        self.record(mark)
        raise Abandon

    def record(self, outcome: Any) -> None:
        """Where this way through has led. A whole number stands for going back to that mark."""
        found = self.marks[-1][1]
        found[outcome] = found.get(outcome, 0.0) + self.probability

    def outcomes(self) -> dict[Any, float]:
        found = self.marks[0][1]
        if not self.abandoned:
            return found
        total = sum(found.values())
        self.tail = max(self.tail, 1 - total)
        return {outcome: p / total for outcome, p in found.items()}

    def _close_mark(self) -> None:
        """What came back to it is shared out among the ways that did not."""
        found = self.marks.pop()[1]
        back, outer = found.pop(len(self.marks), 0.0), self.marks[-1][1]
        onward = sum(found.values())
        if back and not onward:
            raise Refusal("one of its loops can never end")
        for outcome, p in found.items():
            outer[outcome] = outer.get(outcome, 0.0) + p * (1 + back / onward)

    def fork(self, chances: Sequence[float]) -> int:
        """Which branch to take this time. All the chances must be positive."""
        if len(chances) == 1:
            return 0
        if self.depth == len(self.forks):
            self._check_size()
            self.forks.append([0, len(chances) - 1])
        taken, last = self.forks[self.depth]
        if last != len(chances) - 1:
            raise Refusal("it draws differently each time that one step is repeated")
        self.depth += 1
        self.probability *= chances[taken]
        return taken

    def evenly(self, count: int) -> int:
        if count < 1:
            raise ValueError("there is nothing to draw from")
        self.expect(count)
        return self.fork([1 / count] * count)

    def expect(self, ways: float) -> None:
        if ways > MOST_WAYS:
            raise Refusal(f"the draws of one step or reset have over {MOST_WAYS:,} outcomes")

    def advance(self) -> bool:
        """Get ready for the next way through. False if there is none."""
        forks = self.forks
        while forks and forks[-1][0] == forks[-1][1]:
            forks.pop()
        if forks:
            forks[-1][0] += 1
        while len(self.marks) > 1 and self.marks[-1][0] >= len(forks):
            self._close_mark()
        self.depth, self.probability, self.passed, self.ways = 0, 1.0, 0, self.ways + 1
        return bool(forks)

    def _check_size(self) -> None:
        self.expect(self.ways)
        if self.depth >= SHORTEST_LOOP and not self.loops:
            self.loops = True
            raise Restart
        if self.depth >= LONGEST_LOOP or self.abandoned >= MOST_ABANDONED:
            raise Refusal(
                "one step or reset draws too many times; rather than draw until a value fits, "
                "choose from a list of those that do"
            )
        if self.depth >= SHORTEST_LOOP and self.probability < TAIL:
            self.abandoned += 1
            raise Abandon
