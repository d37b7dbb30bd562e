"""Sutton and Barto, chapter 8."""

from typing import Any

import gymnasium as gym
import numpy as np

from gymzoo.agents.registry import make_agent
from gymzoo.experiments.comparing.experiment import compare
from gymzoo.experiments.figures.page import Page, draw_band, draw_level
from gymzoo.models.mdp import FiniteMDP
from gymzoo.planning.solving import solve
from gymzoo.running.training import train
from gymzoo.scoring.evaluation import evaluate

BOOK: dict[str, Any] = {"gamma": 0.95, "epsilon": 0.1, "model": "deterministic"}
MAZE = [".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", "........."]


def dyna_maze(page: Page) -> None:
    """Planning speeds up learning in the Dyna maze (Sutton and Barto, figure 8.2)."""
    references = {0: (4010, 914), 5: (1035, 88), 50: (849, 73)}
    agents = {f"{n} planning steps": {"agent": "dyna-q", "planning_steps": n} for n in references}
    result = compare(agents, "gymzoo/DynaMaze-v0", seeds=300, episodes=50, alpha=0.1, **BOOK)
    (axes,) = page.panels()
    for outcome, reference in zip(result, references.values()):
        episodes, lengths = (part[..., 1:] for part in outcome.series("length"))
        draw_band(axes, episodes, lengths, outcome.agent)
        quantity = f"{outcome.agent}: steps in episodes 2-50"
        page.sampled(quantity, lengths.sum(axis=1), *reference, runs=300)
    draw_level(axes, 14, "the shortest path")
    axes.set(xlabel="episodes", ylabel="steps per episode")


def blocking_maze(page: Page) -> None:
    """The way is blocked at step 1000 (Sutton and Barto, figure 8.4)."""
    result = _changing(page, "gymzoo/BlockingMaze-v0", 1000, 3000, 1e-4, planning_steps=10)
    for outcome, reference in zip(result, ((71, 42), (136, 16))):
        page.sampled(
            f"{outcome.agent}: reward", outcome.scores["total_reward"], *reference, runs=100
        )


def shortcut_maze(page: Page) -> None:
    """A shortcut opens at step 3000 (Sutton and Barto, figure 8.5)."""
    result = _changing(page, "gymzoo/ShortcutMaze-v0", 3000, 6000, 1e-3, planning_steps=50)
    for outcome, (total, sd, late) in zip(result, ((287, 36, 54.6), (365, 9, 80.7))):
        rewards = outcome.series("total_reward")[1]
        page.sampled(f"{outcome.agent}: reward", rewards[:, -1], total, sd, 100)
        page.sampled("  in the last 1000 steps", rewards[:, -1] - rewards[:, -21], late, 1.8, 100)


def _changing(page: Page, env: str, change: int, steps: int, kappa: float, **settings: Any) -> Any:
    agents = ["dyna-q", "dyna-q-plus"]
    settings |= BOOK | {"alpha": 1, "kappa": kappa}
    result = compare(agents, env, seeds=100, steps=steps, curve_bins=steps // 50, **settings)
    (axes,) = page.panels()
    axes.axvline(change, color="grey", linestyle=":", label="the maze changes")
    result.draw(axes, "total_reward")
    return result


def prioritized_sweeping(page: Page) -> None:
    """Prioritized sweeping on ever finer mazes (Sutton and Barto, example 8.4)."""
    mazes = [_scaled(*scale) for scale in ((1, 1), (2, 1), (2, 2), (4, 2), (4, 4))]
    states = [sum(len(row) - row.count("#") for row in maze) for maze in mazes]
    agents: dict[str, Any] = {"dyna-q": {}, "prioritized-sweeping": {"threshold": 1e-4}}
    (axes,), medians = page.panels(), {}
    for name, settings in agents.items():
        updates = [_updates_to_solve(name, maze, settings) for maze in mazes]
        low, medians[name], high = np.quantile(updates, (0.25, 0.5, 0.75), axis=1)
        axes.loglog(states, medians[name], marker="o", label=name)
        axes.fill_between(states, low, high, alpha=0.2, linewidth=0)
    axes.set(xlabel="states", ylabel="updates until near optimal (median, quartiles)")
    axes.set_xticks(states, map(str, states))
    axes.set_xticks([], minor=True)
    axes.legend(frameon=False)
    saving = medians["dyna-q"] / medians["prioritized-sweeping"]
    page.above("Dyna-Q's updates over prioritized sweeping's, 47 states", saving[0], 3)


def _scaled(down: int, across: int) -> list[str]:
    rows = ["".join(cell * across for cell in row) for row in MAZE for _ in range(down)]
    return "\n".join(rows).replace("S", ".", down * across - 1).split()


def _updates_to_solve(name: str, maze: list[str], settings: dict[str, Any]) -> list[int]:
    """For each seed, until the greedy path is within a fifth of the shortest."""
    shortest = -solve(FiniteMDP.from_env(gym.make("gymzoo/Maze-v0", map=maze)), 1).start_value
    env = gym.make("gymzoo/Maze-v0", map=maze, reward="goal")
    scorer = gym.make(
        "gymzoo/Maze-v0", map=maze, reward="goal", max_episode_steps=int(1.2 * shortest)
    )
    settings, counts = settings | BOOK | {"planning_steps": 5, "alpha": 0.5, "presets": False}, []
    for seed in range(41):
        agent, run = make_agent(name, env, seed=seed, **settings), None
        for _ in range(200):
            run = train(agent, env, episodes=1, seed=seed, resume=run, progress=False)
            if evaluate(agent, scorer, 1, seed=seed, progress=False).mean:
                break
        counts.append(
            agent.backups + agent.steps * (name == "dyna-q")
        )  # which also learns directly
    return counts
