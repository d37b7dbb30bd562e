"""Runs the one loop at the viewer's pace: step by step through `env.step`, or in compiled leaps."""

import collections
import time
from typing import Any

import numpy as np

from gymzoo.contract.agent import Agent
from gymzoo.inputs import checks
from gymzoo.inspection import layers
from gymzoo.inspection.conventions import checked_reset
from gymzoo.loop.log import Log
from gymzoo.loop.loop import loop
from gymzoo.loop.transition import Info
from gymzoo.models.belief import BeliefFilter
from gymzoo.running.adapters import PlainAgent, PlainEnv, Step
from gymzoo.running.session import CHUNK_SECONDS, Session
from gymzoo.scoring.caps import default_cap
from gymzoo.viewer.history import History
from gymzoo.viewer.world import World

TRAIL, SHORTEST_LEAP = 400, 64


class ObservedEnv(PlainEnv):
    """Notes what passes between the loop and the environment."""

    def __init__(self, world: World) -> None:
        super().__init__(world.env)
        self.inner = world.inner
        self.trail: collections.deque[Any] = collections.deque(maxlen=TRAIL)
        self.earlier: list[Any] = []
        """The trail of the episode before."""
        tracked = world.hidden and world.same_actions
        self.filter = BeliefFilter(world.inner.pomdp()) if tracked else None
        self.saw_start = False
        """Whether it has seen the whole of this episode, without which there is no belief."""
        self.move: tuple[Any, float] | None = None
        """The latest action, and its reward."""
        self.terminated = False

    def begin(self, latest: tuple[Any, Info], at_start: bool) -> None:
        self.show(*latest)
        self.before = latest = self.latest
        self.move, self.saw_start, self.terminated = None, at_start, False
        self.earlier = [*self.trail] if at_start else []
        self.trail.clear()
        self.trail.append(latest[0])
        if self.filter is not None:
            self.filter.reset(self.inner.dynamics.seen)

    def reset(self) -> None:
        self.begin(checked_reset(self.env), at_start=True)

    def step(self, action: Any) -> Step:
        self.before = self.latest
        reward, self.terminated, truncated = super().step(action)
        self.move = action, self.own_reward(reward)
        self.trail.append(self.latest[0])
        if self.filter is not None:
            self.filter.advance(int(action), self.inner.dynamics.seen, self.terminated)
        return reward, self.terminated, truncated


class Stepper:
    """However its moves are mixed, the run is the one that `train` or `evaluate` would make."""

    def __init__(
        self,
        agent: Agent,
        world: World,
        learning: bool,
        steps: int | None = None,
        episodes: int | None = None,
    ) -> None:
        self.agent, self.world, self.learning, self.exploring = agent, world, learning, learning
        self.log, self.observed = Log(), ObservedEnv(world)
        self.returns, self.lengths = History(), History()
        self.rewards = History() if learning and world.is_endless else None
        """Step by step, where episodes are too long to plot."""
        self._total = 0.0
        self._steps, self._episodes = (
            checks.LARGEST_COUNT if budget is None else budget for budget in (steps, episodes)
        )
        self._limited = layers.time_limit(world.env) is not None
        self._cap = (None if learning else default_cap(world.env, agent)) or checks.LARGEST_COUNT
        self.session = Session(agent, world.env, self.log, learning=learning, cap=self._cap)
        self._plain = PlainAgent(agent)
        self._plain.act = lambda observation, info, _: agent.act(observation, info, self.exploring)

    @property
    def finished(self) -> bool:
        return self.log.steps >= self._steps or self.log.episodes >= self._episodes

    @property
    def choosing_from(self) -> tuple[Any, Info]:
        """The observation and info of the next choice, or of the last once the episode is over."""
        return self.observed.before if self.log.between_episodes else self.observed.latest

    def start(self, seed: int | None) -> None:
        self.session.start(seed)
        self.observed.begin(self.session.latest, at_start=True)

    def tick(self) -> None:
        """One step, or the start of the next episode. A bandit's starts are not worth a frame."""
        if self.log.between_episodes and not self.world.is_bandit:
            self.restart()
        else:
            self.step()

    def restart(self) -> None:
        if not self.finished:
            self.agent.reset()
            self.observed.reset()
            self.log.start_episode()

    def step(self) -> None:
        if not self.finished:
            self.log.make_room(1)
            self.log.limit, self.log.budget = self._cap, (1, self.log.held + 1)
            loop(self._plain, self.observed, self.log, self.learning)
            self._collect()

    def advance(self, steps: int, episodes: int | None = None, hurry: bool = False) -> None:
        """Take `steps` steps, or stop at a total of `episodes`, or in a `hurry` after a moment."""
        log, deadline = self.log, time.perf_counter() + CHUNK_SECONDS
        target = min(log.steps + steps, self._steps)
        episodes = self._episodes if episodes is None else min(episodes, self._episodes)
        # The compiled loop explores just when it learns.
        if target - log.steps > 2 * SHORTEST_LEAP and self.exploring == self.learning:
            self._leap(target - SHORTEST_LEAP, episodes, hurry)
            if self.observed.filter is not None and self._limited and not log.between_episodes:
                self._leap(self._steps, min(episodes, log.episodes + 1), hurry=False)
            # The last few steps are witnessed, so that there is a move and a trail to show.
            target = min(target, log.steps + SHORTEST_LEAP)
            deadline = time.perf_counter() + CHUNK_SECONDS / 2
        while log.steps < target and log.episodes < episodes:
            self.step()
            if hurry and time.perf_counter() > deadline:
                break

    def _leap(self, steps: int, episodes: int, hurry: bool) -> None:
        before, deadline = self.log.steps, time.perf_counter() + CHUNK_SECONDS / 2
        if not self.log.between_episodes:
            self.session.latest = self.observed.latest
        for _ in self.session.chunks(steps, episodes):
            self._collect()
            if hurry and time.perf_counter() > deadline:
                break
        if self.log.steps > before:
            self.observed.begin(self.session.latest, at_start=False)

    def _collect(self) -> None:
        if self.log.held:
            returns, lengths = self.log.drain()
            self.returns.extend(returns)
            self.lengths.extend(lengths)
        if self.rewards is not None and (taken := self.log.steps - self.rewards.count):
            total = self.returns.total + self.log.episode[1]
            self.rewards.extend(np.full(taken, (total - self._total) / taken))
            self._total = total
