"""Models for the tests, and plain dense arithmetic to hold them against."""

import json

import numpy as np
import pytest
from helpers import ROOT

from gymzoo import FinitePOMDP

FOLDER = ROOT.parent / "shared" / "pomdp"
PUBLISHED = json.loads((FOLDER / "values.json").read_text())["files"] if FOLDER.is_dir() else {}
needs_public_files = pytest.mark.skipif(not PUBLISHED, reason="the public files are not here")
every_public_file = pytest.mark.parametrize(
    "name", [name for name, facts in PUBLISHED.items() if facts["discount"] is not None]
)

TIGER = """\
discount: 0.95
values: reward
states: left right
actions: listen open-left open-right
observations: hear-left hear-right
T: * uniform
T: listen identity
O: * uniform
O: listen
0.85 0.15
0.15 0.85
R: * : * : * : * 10
R: listen : * : * : * -1
R: open-left : left : * : * -100
R: open-right : right : * : * -100
"""


def sparse_rows(rng, *shape):
    rows = rng.random(shape) * (rng.random(shape) < 0.6)
    rows[..., rng.integers(shape[-1])] += 0.1
    return rows / rows.sum(axis=-1, keepdims=True)


def random_pomdp(seed, ends=False, first=False, gamma=0.8):
    rng = np.random.default_rng(seed)
    S, A, Z = rng.integers(2, 5), rng.integers(1, 4), rng.integers(1, 4)
    return FinitePOMDP.from_arrays(
        sparse_rows(rng, S, A, S),
        sparse_rows(rng, A, S, Z),
        rng.normal(size=(S, A, S)),
        start=sparse_rows(rng, S),
        terminal=[S - 1] if ends else None,
        first=sparse_rows(rng, S, Z) if first else None,
        gamma=gamma,
    )


def dense(model):
    """T[a, s, s'] without what terminates, Z[a, s', o] with a last block for the start, and R."""
    S, A, mdp = model.n_states, model.n_actions, model.mdp
    T, Z = np.zeros((A, S, S)), np.zeros((A + 1, S, model.n_symbols))
    R = np.zeros((A, S, S, model.n_symbols))
    for a, s in np.ndindex(A + 1, S):
        for j in range(*model.row(a, s)):
            Z[a, s, model.observations[j]] += model.probabilities[j]
    for a, s in np.ndindex(A, S):
        for k in range(*mdp.row(s, a)):
            s_next = mdp.successors[k]
            T[a, s, s_next] += mdp.probabilities[k] * (not mdp.terminates(k))
            for nth, j in enumerate(range(*model.row(a, s_next))):
                R[a, s, s_next, model.observations[j]] = model.reward(s, a, k, nth)
    return T, Z, R


def best_over_histories(model, steps):
    T, Z, _ = dense(model)

    def value(weights, left):
        if not left or not weights.any():
            return 0.0
        return max(
            weights @ model.mdp.expected_rewards[:, a]
            + model.gamma * sum(value(weights @ T[a] * seen, left - 1) for seen in Z[a].T)
            for a in range(model.n_actions)
        )

    return sum(value(model.start * seen, steps) for seen in Z[-1].T)
