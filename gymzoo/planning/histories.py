"""General policies, which may look at the whole history, and their exact values."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.models.limits import ROUNDING
from gymzoo.models.mdp import FiniteMDP
from gymzoo.planning.policies import check_model

History = tuple[int, ...]
"""States and actions in turn, from the first state to the present one."""
Rule = Callable[[History], Any] | Sequence[Any] | np.ndarray

MAX_HISTORIES = 1_000_000
MAX_HORIZON = 1000
MAX_ENTRIES = 50_000_000
"""Of all the histories together."""


class GeneralPolicy:
    """A decision rule for each step. The last rule also serves for all later steps.

    A Markov rule is a table indexed by state, and any other a function of the history. Either
    gives an action (a deterministic rule) or each action's probability (a random one).
    """

    def __init__(self, rules: Sequence[Rule] | np.ndarray) -> None:
        if not isinstance(rules, Sequence | np.ndarray) or not len(rules):
            raise InputError("a general policy needs a list of at least one decision rule")
        self.rules = list(rules)

    def __call__(self, history: History, mask: np.ndarray) -> np.ndarray:
        """The probability of each action after `history`. `mask` holds those available."""
        step = min(len(history) // 2, len(self.rules) - 1)
        rule = self.rules[step]
        if not callable(rule) and (np.ndim(rule) == 0 or history[-1] >= len(rule)):
            raise InputError(
                f"rule {step} is no function, and has no entry for state {history[-1]}"
            )
        given = rule(history) if callable(rule) else rule[history[-1]]
        chances = checks.numbers(f"the answer of rule {step}", given)
        if chances.ndim == 0:
            chances = (chances == np.arange(len(mask))).astype(np.float64)
        valid = chances.shape == mask.shape and chances.min() >= 0 and not chances[~mask].any()
        if not valid or abs(chances.sum() - 1) > ROUNDING:
            raise InputError(
                f"after the history {history}, rule {step} gave {given!r}, which is neither an "
                "available action nor a distribution over them"
            )
        return np.asarray(chances / chances.sum())


def history_values(
    mdp: FiniteMDP, policy: GeneralPolicy | Sequence[Rule], horizon: int, gamma: float = 1.0
) -> dict[History, float]:
    """The expected return after each history that the policy can produce. `(s,)` is a first state.

    v(h) = sum over a of d(a | h) [r(s, a) + gamma * sum over s' of p(s' | s, a) v(h, a, s')]
    """
    decide = policy if isinstance(policy, GeneralPolicy) else GeneralPolicy(policy)
    horizon, gamma = (
        checks.count("horizon", horizon, 1, MAX_HORIZON),
        checks.fraction("gamma", gamma),
    )
    onward = _onward(check_model(mdp))
    _check_tree_size(mdp, onward, decide, horizon)
    chances: dict[History, np.ndarray] = {}
    level: list[History] = [(s,) for s in range(mdp.n_states)]
    for step in range(horizon):
        chances |= {h: decide(h, mdp.mask[h[-1]]) for h in level}
        if step + 1 < horizon:
            taken = [(h, int(a)) for h in level for a in np.flatnonzero(chances[h])]
            level = [(*h, a, s) for h, a in taken for s in onward[h[-1], a]]
    values: dict[History, float] = {}
    for h in reversed(chances):
        values[h] = 0.0
        for a in np.flatnonzero(chances[h]).tolist():
            future = sum(p * values.get((*h, a, s), 0.0) for s, p in onward[h[-1], a].items())
            values[h] += float(chances[h][a] * (mdp.expected_rewards[h[-1], a] + gamma * future))
    return dict(reversed(values.items()))


def _onward(mdp: FiniteMDP) -> dict[tuple[int, int], dict[int, float]]:
    """(s, a) -> the chance of going on in each successor."""
    if len(mdp.successors) > MAX_HISTORIES:
        raise InputError(f"history values take a model of at most {MAX_HISTORIES:,} outcomes")
    onward: dict[tuple[int, int], dict[int, float]] = {}
    for s, a in np.argwhere(mdp.mask).tolist():
        onward[s, a] = defaultdict(float)
        for p, successor, _, terminated in mdp.outcomes(s, a):
            if p > 0 and not terminated:
                onward[s, a][successor] += p
    return onward


def _check_tree_size(
    mdp: FiniteMDP,
    onward: dict[tuple[int, int], dict[int, float]],
    policy: GeneralPolicy,
    horizon: int,
) -> None:
    """Counts the histories by their last state. A function's rule might take any action."""
    counts, total, entries = dict.fromkeys(range(mdp.n_states), 1), 0, 0
    for step in range(horizon):
        total += sum(counts.values())
        entries += sum(counts.values()) * (2 * step + 1)
        if total > MAX_HISTORIES or entries > MAX_ENTRIES:
            raise InputError(
                f"the history tree passes its limit ({MAX_HISTORIES:,} histories, or "
                f"{MAX_ENTRIES:,} entries in them) at step {step + 1}; use a shorter horizon"
            )
        markov = not callable(policy.rules[min(step, len(policy.rules) - 1)])
        following: dict[int, int] = defaultdict(int)
        for s, count in counts.items():
            used = policy((0, 0) * step + (s,), mdp.mask[s]) if markov else mdp.mask[s]
            for a in np.flatnonzero(used).tolist():
                for successor in onward[s, a]:
                    following[successor] += count
        counts = following
