"""The Bayesian agents: step rates against a NumPy loop, and scores against references."""

import sys
import time
from functools import partial

import gymnasium as gym
import numpy as np
import numpy_loops
from measure import best_rates, pin, rate, show

import gymzoo

CHAIN = {"gamma": 0.95, "rewards": [0, 2, 10]}
CHAIN_ROWS = {  # the mean and standard deviation of 500 runs of an independent implementation
    ("posterior-sampling", 10): (3231, 359),
    ("posterior-sampling", 1): (3246, 434),
    ("posterior-predictive", 10): (3154, 715),
    ("posterior-predictive", 1): (3082, 762),
}
GITTINS = {  # of Beta(a, b), with a row for each a from 1
    0.9: [
        [0.7029, 0.5001, 0.3796, 0.3021, 0.2488],
        [0.8001, 0.6346, 0.5163, 0.4342, 0.3720],
        [0.8452, 0.7072, 0.6010, 0.5184, 0.4561],
        [0.8723, 0.7539, 0.6579, 0.5809, 0.5179],
        [0.8905, 0.7869, 0.6996, 0.6276, 0.5676],
    ],
    0.95: [
        [0.7614, 0.5601, 0.4334, 0.3477, 0.2877],
        [0.8381, 0.6810, 0.5621, 0.4753, 0.4094],
        [0.8736, 0.7443, 0.6392, 0.5556, 0.4898],
        [0.8948, 0.7845, 0.6903, 0.6133, 0.5493],
        [0.9092, 0.8128, 0.7281, 0.6563, 0.5957],
    ],
}


def trained(name, env, seed, steps=None, episodes=None, **settings):
    agent = gymzoo.make_agent(name, env, seed=seed, **settings)
    return agent, gymzoo.train(agent, env, steps, episodes, seed=seed, progress=False)


def totals(name, env, runs, steps, **settings):
    runs = (trained(name, env, seed, steps, **settings)[1] for seed in range(runs))
    return np.array([run.returns.sum() for run in runs])


def spread(values):
    return f"standard error {values.std(ddof=1) / len(values) ** 0.5:.3g}, {len(values)} runs"


def speed():
    river = gym.make("gymzoo/RiverSwim-v0")
    random = gym.make("gymzoo/RandomMDP-v0", states=50, actions=4)
    dense = gym.make("gymzoo/RandomMDP-v0", states=50, actions=4, successors=50)
    for label, env, settings, steps, target in (
        ("RiverSwim", river, {}, 5e5, 20),
        ("RiverSwim, Dirichlet rewards", river, {"rewards": [0, 0.005, 1]}, 5e5, 20),
        ("random 50x4", random, {}, 1e5, 1.3),
        ("random 50x4, every successor possible", dense, {}, 1e5, 1.3),
    ):
        ours = partial(trained, "posterior-sampling", env, 0, commitment=20, **settings)
        r = best_rates(
            {"ours": (ours, steps), "numpy": (partial(numpy_loops.q_learning, env), 2e4)}
        )
        note = f"{rate(r['ours'])} and {rate(r['numpy'])}"
        show(f"{label}: sampling / NumPy loop", r["ours"] / r["numpy"], target, note=note)


def chain():
    env = gym.make("gymzoo/Chain-v0")
    for (name, commitment), (mean, deviation) in CHAIN_ROWS.items():
        ours = totals(name, env, 500, 1000, commitment=commitment, **CHAIN)
        errors = abs(ours.mean() - mean) / np.sqrt((ours.var(ddof=1) + deviation**2) / 500)
        label = f"Chain: {name}, commitment {commitment}: errors off"
        show(label, errors, at_most=4, note=f"{ours.mean():.0f} against {mean}")
    for name, runs, settings in (
        ("bayes-adaptive-exact", 50, CHAIN),
        ("bayes-adaptive-exact", 10, CHAIN | {"horizon": 4}),
        ("posterior-sampling", 500, {}),
        ("posterior-predictive", 500, {}),
        ("q-learning", 500, {}),
    ):
        ours = totals(name, env, runs, 1000, **settings)
        show(f"Chain: {name}", ours.mean(), note=f"{spread(ours)}; {settings or 'defaults'}")


def river_swim():
    env = gym.make("gymzoo/RiverSwim-v0")
    best = 500 * gymzoo.solve(env.unwrapped.model(), gamma=1, horizon=20).start_value
    regrets = best - totals("posterior-sampling", env, 2000, 10_000, rewards=[0, 0.005, 1])
    show("RiverSwim: regret, Dirichlet rewards", regrets.mean(), at_most=68.8, note=spread(regrets))
    regrets = best - totals("posterior-sampling", env, 500, 10_000)
    show("RiverSwim: regret, normal-gamma rewards", regrets.mean(), note=spread(regrets))


def solved_at(name, size, episodes, seed, **settings):
    """bsuite's criterion: the first episode by which under 90% have left the optimal path."""
    env = gym.make("gymzoo/DeepSea-v0", size=size, instance=seed)
    missed = trained(name, env, seed, episodes=episodes, **settings)[1].returns < 0.5
    solved = np.flatnonzero(missed.cumsum() / np.arange(1, episodes + 1) < 0.9)
    return solved[0] + 1 if len(solved) else np.inf


def deep_sea(size=14, runs=10):
    known = {"rewards": [0, -0.01 / size, 1 - 0.01 / size]}
    for label, settings in (("defaults", {}), ("Dirichlet rewards", known)):
        ours = [solved_at("posterior-sampling", size, 2000, i, **settings) for i in range(runs)]
        note = f"the worst of {runs}; median {np.median(ours):g}"
        show(f"DeepSea {size}: episodes to solve, {label}", max(ours), at_most=1000, note=note)
    solved = sum(solved_at("q-learning", size, 10_000, i) < np.inf for i in range(runs))
    show(f"DeepSea {size}: runs that Q-learning solves in 10,000", solved, at_most=0)


def taxi(runs=3):
    env, scores, started = gym.make("Taxi-v4"), [], time.process_time()
    for seed in range(runs):
        agent, _ = trained("posterior-sampling", env, seed, 5e5)
        scores.append(gymzoo.evaluate(agent, env, 1, seed=0, progress=False).exact)
    note = f"the worst of {runs}; {(time.process_time() - started) / runs:.0f} s a run"
    show("Taxi-v4: exact return after 5e5 steps", min(scores), 7.5, note=note)


def gittins(margin=5e-4):
    """The unknown arm must beat a sure reward just under its index, and lose to one just over."""
    env = gym.make("gymzoo/Bandit-v0", arms=2)
    for (gamma, table), horizon in zip(GITTINS.items(), (70, 140)):
        agreed = 0
        for (row, column), index in np.ndenumerate(table):
            settings = {"gamma": gamma, "horizon": horizon}
            settings["reward_prior"] = [[0, 1, 0], [column + 1, 0, row + 1]]
            under, over = (
                gymzoo.make_agent("bayes-adaptive-exact", env, rewards=[0, sure, 1], **settings)
                for sure in (index - margin, index + margin)
            )
            agreed += (under.act(0), over.act(0)) == (1, 0)
        show(f"Gittins indices matched to {margin:g} at gamma {gamma}", agreed, np.size(table))


PARTS = (speed, chain, river_swim, deep_sea, taxi, gittins)

if __name__ == "__main__":
    pin(1)
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
