"""What gamma = 1 needs. A total is finite only if the episode ends, or idles for no reward."""

import numpy as np

from gymzoo.errors import UnboundedError
from gymzoo.jit.fields import Ints
from gymzoo.jit.functions import compiled, inlined
from gymzoo.models.mdp import FiniteMDP
from gymzoo.planning.graph import Graph
from gymzoo.planning.policies import as_table, chain_of

NONE = -1


class Exits:
    """The ways out of a model's endless, rewarded wandering. Raises if a state has none."""

    def __init__(self, mdp: FiniteMDP) -> None:
        self.mdp, graph = mdp, Graph(mdp)
        self.idling = idling_actions(graph)
        order, _ = graph.outward_from(np.append(self.idling != NONE, True))
        self._ranks = np.full(mdp.n_states + 1, NONE)
        self._ranks[order] = np.arange(len(order))
        if len(order) < len(self._ranks):
            raise unbounded(int(self._ranks.argmin()), "the rewards never stop")
        self._ranks[-1] = NONE

    def repair(self, policy: np.ndarray) -> np.ndarray:
        """Keeps the policy wherever it can stop, and elsewhere heads for an exit."""
        mdp = self.mdp
        stuck = endless(chain_of(mdp, as_table(policy, mdp.mask)))[0]
        if not stuck.any():
            return policy
        own_ranks = self._ranks[:-1].repeat(np.diff(mdp.offsets[:: mdp.n_actions]))
        progress = mdp.row_sums(self._ranks[mdp.continuations] < own_ranks) * mdp.mask
        exits = np.where(self.idling != NONE, self.idling, progress.argmax(axis=1))
        # An idle state's successors must idle too, or they could lead back to it.
        return np.where(stuck | (self.idling != NONE), exits, policy)

    def idle_where_losing(self, policy: np.ndarray, v: np.ndarray, margin: float) -> np.ndarray:
        """Idling for ever earns 0, which one step of look-ahead cannot see."""
        return np.where((self.idling != NONE) & (v < -margin), self.idling, policy)


def endless(chain: FiniteMDP) -> tuple[np.ndarray, np.ndarray]:
    """For a model with one action: where the rewards never stop, and where they have stopped."""
    graph = Graph(chain)
    idle = ~graph.reaching(np.append(chain.expected_rewards != 0, False))
    return ~graph.reaching(idle)[:-1], idle[:-1]


def unbounded(state: int, cause: str) -> UnboundedError:
    return UnboundedError(
        f"the total reward is unbounded at gamma 1: from state {state}, {cause}; "
        "use a gamma below 1, or a horizon"
    )


def idling_actions(graph: Graph) -> Ints:
    """For each state, an action from which the rewards can stay 0 for ever, or NONE."""
    actions = np.zeros(graph.mdp.n_states + 1, np.int64)
    _strike_out(graph, actions, np.empty(len(actions), np.int64))
    return actions[:-1]


@compiled
def _strike_out(graph: Graph, actions: Ints, struck: Ints) -> None:
    """Start from every state. Striking one out puts its predecessors in doubt."""
    count = done = 0
    for s in range(graph.mdp.n_states):
        count = _review(graph.mdp, s, actions, struck, count)
    while done < count:
        for s in graph.predecessors(struck[done]):
            count = _review(graph.mdp, s, actions, struck, count)
        done += 1


@inlined
def _review(mdp: FiniteMDP, s: int, actions: Ints, struck: Ints, count: int) -> int:
    if actions[s] == NONE:
        return count
    for a in range(actions[s], mdp.n_actions):
        idle = mdp.mask[s, a] and mdp.expected_rewards[s, a] == 0.0
        first, stop = mdp.row(s, a)
        for k in range(first, stop if idle else first):
            idle = idle and (mdp.probabilities[k] == 0.0 or actions[mdp.continuations[k]] != NONE)
        if idle:
            actions[s] = a
            return count
    actions[s], struck[count] = NONE, s
    return count + 1


def ending_when_absorbed(mdp: FiniteMDP) -> FiniteMDP:
    """The same values, with termination wherever nothing more can ever be earned or lost."""
    paying = ((mdp.expected_rewards != 0) & mdp.mask).any(axis=1)
    absorbed = ~Graph(mdp).reaching(np.append(paying, False))
    ends = absorbed[mdp.continuations]
    if ends.sum() == mdp.terminations.sum():
        return mdp
    return FiniteMDP(**mdp.arrays() | {"terminations": ends})
