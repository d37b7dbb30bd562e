"""`play`: a person takes the agent's place."""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pygame
from gymnasium.spaces import Discrete

from gymzoo.contract.agent import Agent
from gymzoo.display.window import Window, require_display
from gymzoo.envs.drawing import canvas as ink
from gymzoo.envs.drawing.canvas import Canvas
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inspection import layers
from gymzoo.inspection.layers import Env
from gymzoo.loop.transition import Info
from gymzoo.viewer.agent_view import AgentView
from gymzoo.viewer.scenes.choice import scene_for
from gymzoo.viewer.screen import SIZE, Hint, Screen
from gymzoo.viewer.stepper import Stepper
from gymzoo.viewer.world import World

ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}
CORNERS = {"up-left": "q", "up-right": "e", "down-left": "z", "down-right": "c"}
ENTER = ("return", "enter")


@dataclass(frozen=True, eq=False)
class Played:
    returns: list[float]
    """Of the episodes that finished."""
    steps: int
    unfinished: float | None
    """The return so far of an episode that was left part-way."""
    optimum: float | None
    """The best expected return, from the very starts that were dealt where those can be seen."""
    optimum_name: str
    """Either "optimum" or, for a POMDP that is too large to solve, "optimum if seen"."""


class Person(Agent):
    action: int

    def act(self, observation: Any, info: Info | None = None, explore: bool = True) -> int:
        return self.action


class Gambler(Person):
    """Keeps the tallies that anyone at a bandit would."""

    def __init__(self, observation_space: Any, action_space: Any) -> None:
        super().__init__(observation_space, action_space)
        self.q = np.zeros((observation_space.n, action_space.n))
        self.visits = np.zeros(self.q.shape, np.int64)

    def update(self) -> None:
        s, a, reward, *_ = self.transition
        self.visits[s, a] += 1
        self.q[s, a] += (reward - self.q[s, a]) / self.visits[s, a]


class Game:
    """Turn by turn: nothing happens until a key is pressed."""

    def __init__(self, world: World, episodes: int | None) -> None:
        self.world, self.names = world, world.action_names
        tallying = world.is_bandit and world.states > 0
        self.person = (Gambler if tallying else Person)(
            world.env.observation_space, world.env.action_space
        )
        self.stepper = Stepper(self.person, world, tallying, episodes=episodes)
        self.keys = self._assign_keys()
        self.typed, self.refused, self.over = "", "", False
        self._bests: list[float] = []

    def start(self, seed: int | None) -> None:
        self.stepper.start(seed)
        agent_view = AgentView(self.person, self.world)
        # The overlays left out include a POMDP's state and a bandit's means.
        if (scene := scene_for(self.stepper, agent_view)) is not None:
            scene.choose([name for name in ("estimates", "pulls") if name in scene.overlays])
        self.screen = Screen(f"You on {self.world.title}", self.stepper, agent_view, scene)

    def press(self, key: str) -> None:
        stepper, self.refused = self.stepper, ""
        if stepper.log.between_episodes:
            if key in (*ENTER, "space"):
                self.over = stepper.finished
                stepper.restart()
        elif key in self.keys:
            self._take(self.keys[key])
        elif not self.keys:
            if key in ENTER and self.typed:
                self._take(int(self.typed))
            self.typed = (self.typed + key)[-5:] if key.isdecimal() else ""

    def draw(self, size: tuple[int, int]) -> Canvas:
        if self.stepper.log.between_episodes:
            status = f"You scored {ink.figure(self.stepper.returns.latest(1)[0])}"
            if self._bests:
                status += f", and the optimum from that start is {ink.figure(self._bests[-1])}"
            elif self.world.optimum:
                status += (
                    f", and the {self.world.optimum[0]} is {ink.figure(self.world.optimum[1])}"
                )
            hints = [Hint("Enter", "finish" if self.stepper.finished else "play again", True)]
        else:
            status = self.refused or (f"action {self.typed}_" if self.typed else "your move")
            hints = [
                Hint(ARROWS.get(key, key.upper()), self.names[a], self._offers(a))
                for key, a in self.keys.items()
            ]
            hints = hints or [
                Hint(f"0 to {len(self.names) - 1}", f"{self.names[0]} to {self.names[-1]}", True),
                Hint("Enter", "take that action", True),
            ]
        return self.screen.draw(size, status, [hints, [Hint("Esc", "close")]])

    def result(self) -> Played:
        log, (name, optimum) = self.stepper.log, self.world.optimum or ("optimum", None)
        if finished := self._bests[: log.episodes]:
            optimum = float(np.mean(finished))
        unfinished = log.episode[1] if log.episode[0] else None
        return Played(self.stepper.returns.latest().tolist(), log.steps, unfinished, optimum, name)

    def _take(self, a: int) -> None:
        stepper, best = self.stepper, self.world.best_returns
        if not self._offers(a):
            self.refused = f"{self.names[a] if a < len(self.names) else a} is not available now"
            return
        if stepper.log.elapsed == 0 and best is not None:
            self._bests.append(float(best[stepper.observed.latest[0]]))
        self.person.action = a + getattr(self.world.env.action_space, "start", 0)
        stepper.step()
        if self.world.is_bandit and not stepper.finished:
            move = stepper.observed.move
            stepper.restart()
            stepper.observed.move = move

    def _offers(self, a: int) -> bool:
        mask = self.stepper.observed.latest[1].get("action_mask")
        return a < len(self.names) and (mask is None or bool(mask[a]))

    def _assign_keys(self) -> dict[str, int]:
        """Arrows for directions and digits for the rest. Empty if numbers must be typed."""
        if len(self.names) > 10:
            return {}
        ways = [name.removeprefix("open-") for name in self.names]
        return {
            (way if way in ARROWS else CORNERS.get(way, str(a))): a for a, way in enumerate(ways)
        }


def play(env: Env, episodes: int | None = None, *, seed: int | None = None) -> Played:
    """Play from the keyboard until the window is closed. The environment stays open."""
    layers.check_env_type(env)
    episodes = None if episodes is None else checks.count("episodes", episodes, low=1)
    world = World(env)
    if not world.action_names:
        wide = isinstance(env.action_space, Discrete)
        mend = "" if wide else "; gymnasium.wrappers.DiscretizeAction can bin a Box"
        raise InputError(f"a keyboard needs a few Discrete actions, not {env.action_space}{mend}")
    require_display()
    with world.frames.lending_mode(), contextlib.ExitStack() as stack:
        game = Game(world, episodes)
        stack.enter_context(game.stepper.session.leaving_no_trace())
        game.start(seed)
        window = stack.enter_context(contextlib.closing(Window(game.screen.title)))
        stack.callback(pygame.key.set_repeat, *pygame.key.get_repeat())
        pygame.key.set_repeat(300, 50)  # holding a key down repeats its move
        while not window.closed and not game.over:
            window.show(game.draw(window.size or SIZE).surface)
            for key in window.listen(60):
                game.press(key)
    return game.result()
