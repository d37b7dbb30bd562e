"""`solve`, untuned, against quantecon at its best settings; then the million-state problems."""

import sys
import time
from functools import partial

import gymnasium as gym
import numpy as np
from measure import best_seconds, show, whole_process
from quantecon.markov import DiscreteDP
from scipy import sparse

import gymzoo

PEER_SETTINGS = [{"method": "mpi", "k": k} for k in (2, 5, 20, 50)] + [{"method": "vi"}]
LARGE = {
    "1M-state sparse MDP": "gym.make('gymzoo/RandomMDP-v0', states=10**6, successors=10)",
    "1000x1000 maze": "gym.make('gymzoo/Maze-v0', size=1000, slip=0.2)",
}


def random_sparse(rng, states=100_000, actions=4, width=10):
    pairs = states * actions
    probabilities = rng.dirichlet(np.ones(width), pairs).ravel()
    rows = probabilities, rng.integers(states, size=pairs * width), np.arange(pairs + 1) * width
    return sparse.csr_matrix(rows, shape=(pairs, states)), rng.random((states, actions))


def dense(rng, states=1000, actions=10):
    return rng.dirichlet(np.ones(states), (states, actions)), rng.random((states, actions))


def maze(rng):
    """As a user would write it: no wall states, and a goal that absorbs."""
    env = gym.make("gymzoo/Maze-v0", size=300, slip=0.2, instance=int(rng.integers(100)))
    model = gymzoo.FiniteMDP.from_env(env)
    kept = env.unwrapped.cells.ravel() != 1
    P = sparse.csr_matrix((model.probabilities, model.successors, model.offsets), copy=True)
    P = P[kept.repeat(4)][:, kept]
    P.sum_duplicates()
    return P, model.expected_rewards[kept]


def shuffled_maze(rng):
    """The same, with its states numbered at random."""
    P, R = maze(rng)
    order = rng.permutation(len(R))
    P = P[(4 * order[:, np.newaxis] + np.arange(4)).ravel()][:, order]
    P.sort_indices()
    return P, R[order]


def peer_model(P, R, gamma):
    if not sparse.issparse(P):
        return DiscreteDP(R, P, gamma)
    return DiscreteDP(R.ravel(), P, gamma, *np.divmod(np.arange(R.size), R.shape[1]))


def compare(name, P, R, gamma, target):
    builders = {"ours": lambda: gymzoo.FiniteMDP.from_arrays(P, R)}
    builders["peer"] = partial(peer_model, P, R, gamma)
    mdp, peer = (build() for build in builders.values())
    # The peer's values are within half of its epsilon.
    runs = [partial(peer.solve, epsilon=2e-6, max_iter=10**6, **s) for s in PEER_SETTINGS]
    if "maze" not in name:
        runs.pop()  # its value iteration takes minutes on these
    assert np.abs(runs[0]().v - gymzoo.solve(mdp, gamma).v).max() < 2e-6
    trial = best_seconds(dict(enumerate(runs)), 2, time.perf_counter)
    best = min(trial, key=trial.get)
    jobs = {n: partial(gymzoo.solve, mdp, gamma, threads=n) for n in (1, 2)} | {"peer": runs[best]}
    t = best_seconds(jobs, 5, time.perf_counter)
    for n, goal in ((2, target), (1, None)):
        note = f"{t[n]:.3f} s and {t['peer']:.3f} s {PEER_SETTINGS[best]}"
        show(
            f"{name}, gamma {gamma}, {n} threads: speed / quantecon",
            t["peer"] / t[n],
            goal,
            note=note,
        )
    built = best_seconds(builders, 2, time.perf_counter)
    show("  construction, seconds", built["ours"], note=f"quantecon {built['peer']:.3f} s")


if __name__ == "__main__":
    rng = np.random.default_rng(int(sys.argv[1]) if sys.argv[1:] else 0)
    for name, make, target in (
        ("sparse", random_sparse, 2),
        ("dense", dense, 1),
        ("maze", maze, 2),
        ("shuffled maze", shuffled_maze, 3),
    ):
        P, R = make(rng)
        for gamma in (0.99, 0.999):
            compare(name, P, R, gamma, target)
    for name, env in LARGE.items():
        code = (
            f"import gymnasium as gym, gymzoo; gymzoo.solve(gymzoo.FiniteMDP.from_env({env}), .999)"
        )
        seconds, megabytes = whole_process(sys.executable, "-c", code)
        show(f"{name}: peak MB", megabytes, at_most=1500, note=f"whole process {seconds:.1f} s")
