"""The model that a Dyna agent learns. It stores only the transitions seen."""

import numpy as np

from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Floats, Ints2D, SmallInts
from gymzoo.jit.functions import interpreted
from gymzoo.jit.parts import Part

TERMINATED = -1
# The columns of `pairs` and of `outcomes`. Both count rows from 1, so that 0 can mean none.
STATE, ACTION, TRIES, LAST_TRIED, LATEST = range(5)
SUCCESSOR, COUNT, SIBLING, PAIR, NEXT_INTO = range(5)


class LearnedModel(Part, trusted=True):
    """Each pair of a state and action has a linked list of outcomes, with the latest first.

    A counted model weighs them by how often they happened. A deterministic one trusts the latest.
    """

    deterministic: bool
    action_count: int
    rows: SmallInts = saved(rows="entries", below="pairs")
    """The row in `pairs` of each entry of a flattened table."""
    pairs: Ints2D = saved(rows="pairs", below=("states", "actions", "any", "any", "outcomes"))
    rewards: Floats = saved(rows="pairs")
    """Of each pair: the mean, or if deterministic the latest."""
    outcomes: Ints2D = saved(
        rows="outcomes", below=("states", "any", "outcomes", "pairs", "outcomes"), low=TERMINATED
    )
    first_into: SmallInts = saved(rows="states", below="outcomes")
    """For each state, the head of the list of outcomes that lead to it."""
    pair_count: int = saved(below="pairs")
    outcome_count: int = saved(below="outcomes")
    clock: int = saved(up_to="any")

    def __init__(self, states: int, actions: int, deterministic: bool) -> None:
        self.deterministic = deterministic
        self.action_count = actions
        self.rows, self.first_into = (
            np.zeros(states * actions, np.int32),
            np.zeros(states, np.int32),
        )
        self.pairs, self.outcomes = np.zeros((1, 5), np.int64), np.zeros((1, 5), np.int64)
        self.rewards = np.zeros(1)

    def row(self, s: int, a: int) -> int:
        row: int = self.rows[s * self.action_count + a]
        return row

    def record(self, s: int, a: int, reward: float, successor: int) -> int:
        """Returns the pair's row."""
        pair = self.assume(s, a, successor)
        self.clock += 1
        self.pairs[pair, TRIES] += 1
        self.pairs[pair, LAST_TRIED] = self.clock
        self.outcomes[self.pairs[pair, LATEST], COUNT] += 1
        mean = self.rewards[pair] + (reward - self.rewards[pair]) / self.pairs[pair, TRIES]
        self.rewards[pair] = reward if self.deterministic else mean
        return pair

    def assume(self, s: int, a: int, successor: int) -> int:
        """Make this the pair's latest outcome, without counting it."""
        if self.outcome_count + 1 == len(self.outcomes) or self.pair_count + 1 == len(self.pairs):
            self.enlarge()
        pairs, outcomes, pair = self.pairs, self.outcomes, self.row(s, a)
        if pair == 0:
            pair = self.pair_count = self.rows[s * self.action_count + a] = self.pair_count + 1
            pairs[pair, STATE], pairs[pair, ACTION] = s, a
        before, k = 0, pairs[pair, LATEST]
        while k and outcomes[k, SUCCESSOR] != successor:
            before, k = k, outcomes[k, SIBLING]
        if k == 0:
            k = self.outcome_count = self.outcome_count + 1
            outcomes[k, SUCCESSOR], outcomes[k, PAIR] = successor, pair
            if successor != TERMINATED:
                outcomes[k, NEXT_INTO], self.first_into[successor] = self.first_into[successor], k
        elif before:
            outcomes[before, SIBLING] = outcomes[k, SIBLING]
        if k != pairs[pair, LATEST]:
            outcomes[k, SIBLING], pairs[pair, LATEST] = pairs[pair, LATEST], k
        return pair

    def is_certain(self, pair: int) -> bool:
        return self.deterministic or self.pairs[pair, TRIES] == 0

    def draw_successor(self, pair: int, u: float) -> int:
        k = self.pairs[pair, LATEST]
        remaining = 0.0 if self.is_certain(pair) else u * self.pairs[pair, TRIES]
        while self.outcomes[k, SIBLING] and remaining >= max(self.outcomes[k, COUNT], 1e-9):
            remaining -= self.outcomes[k, COUNT]
            k = self.outcomes[k, SIBLING]
        successor: int = self.outcomes[k, SUCCESSOR]
        return successor

    @interpreted
    def enlarge(self) -> None:
        self.grow_rows("pairs", self.pair_count + 16)
        self.grow_rows("outcomes", self.outcome_count + 16)
