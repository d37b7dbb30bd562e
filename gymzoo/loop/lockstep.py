"""Copies of an environment that step together, so that one forward pass serves them all."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gymzoo.jit.fields import Bools, Floats2D, Ints, Ints2D
from gymzoo.jit.functions import compiled, interpreted
from gymzoo.jit.parts import Part, PartList
from gymzoo.loop.encoded_agent import EncodedAgent
from gymzoo.loop.encoded_env import EncodedEnv
from gymzoo.loop.log import Log
from gymzoo.loop.loop import loop


class Episodes(Part, trusted=True):
    """Each copy's unfinished episode. The log holds that of the `current` copy."""

    log: Log
    current: int
    counts: Ints2D
    sums: Floats2D

    def __init__(self, log: Log, copies: int) -> None:
        self.log, self.counts = log, np.zeros((copies, 3), np.int64)
        self.sums = np.tile([0.0, 1.0], (copies, 1))

    def select(self, copy: int) -> None:
        log, counts, sums, old = self.log, self.counts, self.sums, self.current
        counts[old, 0], sums[old, 0], sums[old, 1] = log.episode
        counts[old, 1], counts[old, 2] = log.between_episodes, log.last_length
        log.episode = counts[copy, 0], sums[copy, 0], sums[copy, 1]
        log.between_episodes, log.last_length = counts[copy, 1] > 0, counts[copy, 2]
        self.current = copy


class Lockstep(Part, trusted=True):
    """Runs in rounds, in each of which the one loop takes a step of every copy."""

    agent: EncodedAgent
    envs: PartList
    episodes: Episodes
    due: Bools
    """Which copies have yet to take their step of this round."""

    def __init__(self, agent: EncodedAgent, envs: Sequence[EncodedEnv], episodes: Episodes) -> None:
        self.agent, self.envs, self.episodes = agent, PartList(envs), episodes
        self.due = np.zeros(len(envs), np.bool_)

    def take_over(self) -> None:
        """Python may have changed the policy, so the rest of a round is evaluated again."""
        self.due[:] = False

    def run(self, steps: int, most_held: int, improving: bool) -> None:
        agent: Any = self.agent.agent
        log = self.episodes.log
        stop, log.budget = log.steps + steps, (1, most_held)
        while log.steps < stop and log.held < most_held:
            if not self.in_mid_round():
                self.begin_round()
            for copy in range(len(self.due)):
                if self.due[copy] and log.steps < stop and log.held < most_held:
                    self.due[copy] = False
                    loop(self.agent, self.select(copy), log, True)
            if improving and not self.in_mid_round():
                agent.improve_if_due()

    def in_mid_round(self) -> bool:
        for due in self.due:
            if due:
                return True
        return False

    def select(self, copy: int) -> Any:
        agent: Any = self.agent.agent
        agent.switch_to(copy)
        self.episodes.select(copy)
        return self.envs[copy]

    def begin_round(self) -> None:
        for copy in range(self.episodes.log.steps % len(self.due), len(self.due)):
            self.due[copy] = True
        self.evaluate()

    def evaluate(self) -> None:
        agent: Any = self.agent.agent
        log = self.episodes.log
        for copy in range(len(self.due)):
            if self.due[copy]:
                env = self.select(copy)
                if log.between_episodes:  # its update has reset the agent already
                    env.reset()
                    log.between_episodes = False
                agent.preview(env.observation())
        agent.evaluate_copies(len(self.due))


@compiled
def run_rounds(lockstep: Lockstep, steps: int, most_held: int, improving: bool) -> None:
    """A function, because unlike a method it lets other threads run meanwhile."""
    lockstep.run(steps, most_held, improving)


class CommittedAgent(EncodedAgent, trusted=True):
    """While `replaying`, each copy's choice is the action that it has taken already."""

    episodes: Episodes
    chosen: Ints
    replaying: bool

    def __init__(self, agent: Any, episodes: Episodes, chosen: Ints) -> None:
        super().__init__(agent)
        self.episodes, self.chosen, self.replaying = episodes, chosen, True

    def choose(self, s: int, explore: bool) -> int:
        agent: Any = self.agent
        if not self.replaying:
            self.chosen[self.episodes.current] = agent.choose(s, explore)
        a: int = self.chosen[self.episodes.current]
        return a


class VectorLockstep(Lockstep, trusted=True):
    """A vector environment needs all the actions first. The loop then reads each outcome."""

    agent: CommittedAgent

    def __init__(
        self, agent: Any, envs: Sequence[EncodedEnv], episodes: Episodes, vector: Any
    ) -> None:
        super().__init__(CommittedAgent(agent, episodes, vector.chosen), envs, episodes)
        self.vector = vector
        self.share("due", vector.unread)

    def take_over(self) -> None:
        """The actions of a round that was cut short have been taken, so they stand."""

    def begin_round(self) -> None:
        self.find_due()
        self.evaluate()
        self.agent.replaying = False
        for copy in range(len(self.due)):
            if self.due[copy]:
                env = self.select(copy)
                self.agent.act(env.observation(), env.mask(False), True)
        self.agent.replaying = True
        self.step_vector()

    @interpreted
    def find_due(self) -> None:
        self.due[:] = ~self.vector.resetting

    @interpreted
    def step_vector(self) -> None:
        agent: Any = self.agent.agent
        for copy in np.flatnonzero(self.due).tolist():
            agent.switch_to(copy)  # a continuous action is the one that this copy drew
            self.vector.actions[copy] = agent.actions.decode(int(self.agent.chosen[copy]))
        agent.switch_to(self.episodes.current)
        self.vector.step()
