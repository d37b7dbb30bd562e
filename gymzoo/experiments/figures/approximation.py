"""Agents with features, parameterised policies and memory."""

from typing import Any

import gymnasium as gym
import numpy as np

from gymzoo.agents.policy_gradient.reinforce import Reinforce
from gymzoo.agents.registry import make_agent
from gymzoo.experiments.comparing.experiment import compare
from gymzoo.experiments.figures.page import Page, draw_level
from gymzoo.models.pomdp import FinitePOMDP
from gymzoo.planning.certified import policy_value
from gymzoo.running.training import train
from gymzoo.scoring.evaluation import evaluate


def mountain_car(page: Page) -> None:
    """Sarsa with tile coding on the mountain car (Sutton and Barto, figures 10.1 and 10.2)."""
    name, endless = "gymzoo/MountainCar-v0", {"max_episode_steps": -1}
    settings: dict[str, Any] = {"lam": 0, "gamma": 1, "epsilon": 0, "high": [0.5, None]}
    references = {0.1: (568, 137), 0.2: (407, 128), 0.5: (283, 117)}
    agents = {f"alpha {a}/8": {"agent": "linear-sarsa-lambda", "alpha": a} for a in references}
    result = compare(agents, name, env_args=endless, seeds=30, episodes=500, **settings)
    learning, cost = page.panels(2)
    result.draw(learning, "length")
    learning.set(yscale="log", ylim=(100, 1000))
    learning.set_yticks(ticks := [100, 200, 400, 1000], map(str, ticks))
    learning.set_yticks([], minor=True)

    env = gym.make(name, max_episode_steps=-1)
    agent = make_agent("linear-sarsa-lambda", env, alpha=0.3, seed=0, **settings)
    train(agent, env, episodes=9000, seed=0)
    positions, speeds = np.linspace(-1.2, 0.5, 64), np.linspace(-0.07, 0.07, 64)
    steps = [-agent.values([(x, v) for x in positions]).max(axis=1) for v in speeds]
    image = cost.pcolormesh(positions, speeds, steps, cmap="YlGnBu")
    page.figure.colorbar(image, label="steps to go, after 9000 episodes")
    cost.set(xlabel="position", ylabel="velocity", xticks=[-1, -0.5, 0, 0.5])

    for outcome, (early, late) in zip(result, references.values()):
        episodes, lengths = outcome.series("length")
        first, last = (lengths[:, span].mean() for span in (episodes <= 50, episodes > 400))
        page.near(f"{outcome.agent}: steps in episodes 1-50", first, early, 0.1 * early)
        page.near(f"{outcome.agent}: steps in episodes 401-500", last, late, 0.1 * late)


class LeaningLeft(Reinforce, trusted=True):
    """Starts out going right with probability 0.05, as in the book."""

    def __init__(self, observation_space: Any, action_space: Any, **settings: Any) -> None:
        super().__init__(observation_space, action_space, **settings)
        self.preferences[0] = np.log([0.95, 0.05])


def short_corridor(page: Page) -> None:
    """REINFORCE in the short corridor (Sutton and Barto, example 13.1, figures 13.1 and 13.2)."""
    name = "gymzoo/ShortCorridor-v0"
    plain = {"agent": LeaningLeft, "baseline": "none"}
    agents = {f"alpha 2^-{power}": plain | {"alpha": 2.0**-power} for power in (13, 14)}
    aided = {"baseline": "state", "alpha": 2**-9, "critic_alpha": 2**-6, "per_step": True}
    agents["with a baseline, alpha 2^-9"] = plain | aided
    result = compare(agents, name, seeds=50, episodes=1000, gamma=1, optimizer="sgd")
    mdp, chances = FinitePOMDP.from_env(gym.make(name)).mdp, np.arange(50, 951) / 1000
    values = np.array([policy_value(mdp, [[1 - p, p]] * 4, 1)[0] for p in chances])

    policies, learning = page.panels(2)
    policies.plot(chances, values)
    policies.plot(chances[values.argmax()], values.max(), "o")
    policies.set(xlabel="probability of right", ylabel="exact value")
    result.draw(learning)
    draw_level(learning, values.max(), "the best policy")
    learning.set_ylim(-90, -5)
    page.near("best probability of right", chances[values.argmax()], 0.585786, 1e-3)
    page.near("its value", values.max(), -11.656854, 1e-4)
    references = {
        "alpha 2^-13": {(901, 1000): (-12.3, 1.0), (91, 110): (-31.4, 10.7)},
        "alpha 2^-14": {(901, 1000): (-15.0, 1.4)},
        "with a baseline, alpha 2^-9": {(91, 110): (-12.2, 2.2)},
    }
    for agent, spans in references.items():
        episodes, returns = result[agent].series("return")
        for (first, last), reference in spans.items():
            within = returns[:, (first <= episodes) & (episodes <= last)].mean(axis=1)
            page.sampled(
                f"{agent}: return in episodes {first}-{last}", within, *reference, runs=200
            )


def t_maze(page: Page) -> None:
    """Remembering a cue along a T-maze of length 10 (Bakker 2001)."""

    def right_turns(agent: Any, env: Any) -> float:
        return float(np.mean(evaluate(agent, env, 100, seed=0, progress=False).returns > 0))

    agents = {"recurrent-ppo": "recurrent-ppo", "q-learning, with no memory": "q-learning"}
    measures = {"share of right turns": right_turns}
    result = compare(
        agents, "gymzoo/TMaze-v0", seeds=10, steps=60_000, checkpoints=20, measures=measures
    )
    (axes,) = page.panels()
    result.draw(axes, "share of right turns")
    draw_level(axes, 0.5, "guessing")
    axes.legend(frameon=False, loc=(0.5, 0.6))
    axes.set(ylabel="share of episodes that end at the prize", ylim=(-0.03, 1.03))
    remembering, forgetful = (outcome.scores["share of right turns"] for outcome in result)
    page.above("recurrent-ppo: median share at the prize", np.median(remembering), 0.95)
    page.below(
        "q-learning: no better than guessing, within 100 episodes' noise", forgetful.max(), 0.7
    )
