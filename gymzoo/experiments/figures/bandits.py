"""Sutton and Barto, chapter 2."""

from typing import Any

import numpy as np

from gymzoo.experiments.comparing.experiment import compare
from gymzoo.experiments.figures.page import Page, draw_band

TESTBED: dict[str, Any] = {"env": "gymzoo/Bandit-v0", "steps": 1000, "new_instances": True}
GREEDY = {"agent": "epsilon-greedy", "epsilon": 0}


def testbed(page: Page) -> None:
    """The 10-armed testbed (Sutton and Barto, figures 2.2 to 2.5)."""
    simple = {f"epsilon {e}": GREEDY | {"epsilon": e} for e in (0.1, 0.01, 0)}
    keen = {
        "UCB, c = 2": {"agent": "ucb", "c": 2},
        "greedy from 5, alpha 0.1": GREEDY | {"initial_value": 5, "alpha": 0.1},
        "epsilon 0.1, alpha 0.1": GREEDY | {"epsilon": 0.1, "alpha": 0.1},
    }
    gradient = {
        "gradient, with a baseline": {"agent": "gradient-bandit", "alpha": 0.1},
        "gradient, without": {"agent": "gradient-bandit", "alpha": 0.1, "baseline": False},
    }
    references = [
        [(1.31, 1.37, 0.79), (1.18, 1.31, 0.59), (1.02, 1.03, 0.35)],
        [(1.40, 1.50, 0.86), (1.30, 1.50, 0.86), (1.25, 1.34, 0.75)],
        [(5.36, 5.51, 0.85), (5.08, 5.20, 0.49)],
    ]
    axes = page.panels(6, size=(3.7, 2.8))
    for k, (agents, shift) in enumerate(((simple, 0), (keen, 0), (gradient, 4))):
        result = compare(agents, seeds=2000, curve_bins=200, env_args={"shift": shift}, **TESTBED)
        result.draw(axes[k], "return")
        result.draw(axes[k + 3], "optimal_share")
        axes[k].set(ylabel="reward" + f", means shifted by {shift}" * bool(shift), xlabel="")
        axes[k + 3].set(ylim=(0, 1), xlabel="pulls")
        axes[k + 3].get_legend().remove()
        for outcome, (overall, late, share) in zip(result, references[k]):
            name, best = outcome.agent, outcome.series("optimal_share")[1][:, 180:].mean(axis=1)
            page.sampled(f"{name}: reward", outcome.scores["mean_return"], overall, 0.6, 4000)
            page.sampled("  in pulls 901-1000", outcome.scores["final_return"], late, 0.6, 4000)
            page.sampled("  share of them optimal", best, share, 0.4, 4000)


def parameter_study(page: Page) -> None:
    """A parameter study of bandit agents (Sutton and Barto, figure 2.6)."""
    studies = {
        "epsilon-greedy: epsilon": ({"agent": "epsilon-greedy"}, "epsilon", range(-7, -1)),
        "gradient: alpha": ({"agent": "gradient-bandit"}, "alpha", range(-5, 3)),
        "UCB: c": ({"agent": "ucb"}, "c", range(-4, 3)),
        "optimistic greedy: first value": (GREEDY | {"alpha": 0.1}, "initial_value", range(-2, 3)),
    }
    references = {"epsilon": {1 / 16: 1.31}, "alpha": {1 / 4: 1.39}, "c": {1 / 2: 1.48, 1: 1.48}}
    references["initial_value"] = {1: 1.46}
    (axes,) = page.panels()
    for label, (agent, setting, powers) in studies.items():
        values = [2.0**power for power in powers]
        result = compare(agent, grid={setting: values}, seeds=2000, rescore=False, **TESTBED)
        rewards = [outcome.scores["mean_return"] for outcome in result]
        draw_band(axes, values, np.transpose(rewards), label, marker="o", markersize=3)
        for value, reference in references[setting].items():
            page.sampled(f"{label} {value:g}", rewards[values.index(value)], reference, 0.6, 4000)
    axes.set_xscale("log", base=2)
    axes.set(xlabel="the setting", ylabel="mean reward over the first 1000 pulls")
    axes.legend(frameon=False)
