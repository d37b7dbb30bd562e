"""Several copies of an environment, for one agent."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inspection.layers import Env
from gymzoo.loop.encoded_agent import EncodedAgent
from gymzoo.loop.encoded_env import EncodedEnv
from gymzoo.loop.lockstep import Episodes, Lockstep, run_rounds
from gymzoo.loop.log import Log
from gymzoo.running.session import Bookmark, Session


class SessionOfCopies(Session):
    """The agent offers `use_copies(count)` and `switch_to(copy)`.

    If it is compiled and has `preview`, the copies step together. Otherwise they take turns, whose
    length `use_copies` returns.
    """

    def __init__(self, agent: Any, envs: Sequence[Env], log: Log, *, compiled: bool = True) -> None:
        if len({id(env.unwrapped) for env in envs}) < len(envs):
            raise InputError("the function must make a new environment each time it is called")
        super().__init__(agent, envs[0], log, compiled=compiled)
        self.sessions = [Session(agent, env, log, compiled=compiled) for env in envs]
        if len({session._limit for session in self.sessions}) > 1:
            raise InputError("the copies of an environment must share one time limit")
        turn, self._learner = agent.use_copies(len(envs)), agent
        self.turn = 1 if hasattr(agent, "preview") else turn
        self._episodes = Episodes(log, len(envs))
        self._join()

    def _join(self) -> None:
        """Compiled code can hold the copies only if they are all of one kind."""
        envs: list[Any] = [session._encoded for session in self.sessions]
        alike = None not in envs and len({env._signature for env in envs}) == 1
        together = alike and hasattr(self.agent, "preview")
        self._lockstep = self._lockstep_of(envs if together else None)

    def _lockstep_of(self, envs: list[EncodedEnv] | None) -> Lockstep | None:
        return None if envs is None else Lockstep(EncodedAgent(self.agent), envs, self._episodes)

    def start(self, seed: int | None) -> None:
        self.start_each(seeds_of_copies(seed, len(self.sessions)))

    def start_each(self, seeds: Sequence[int | None]) -> None:
        for session, seed in zip(self._each(), seeds):
            session.start(seed)

    def bookmark(self) -> Bookmark:
        first, *others = [session.bookmark() for session in self._each()]
        return dataclasses.replace(first, others=(first, *others))

    def return_to(self, bookmark: Bookmark, seed: int | None = None) -> None:
        self._check_copies(bookmark)
        seeds = seeds_of_copies(seed, len(self.sessions))
        for session, own, own_seed in zip(self._each(), bookmark.others, seeds):
            session.return_to(own, own_seed)

    def _check_copies(self, bookmark: Bookmark) -> None:
        if len(bookmark.others) != len(self.sessions):
            raise InputError(
                f"the run had {len(bookmark.others) or 1} copies, not {len(self.sessions)}"
            )

    def carry_on(self, bookmark: Bookmark) -> None:
        for session, own in zip(self._each(), bookmark.others):
            session.carry_on(own)
        self.mirror, self.compiled = self.sessions[0].mirror, self.sessions[0].compiled
        self._join()

    def unfinished_steps(self) -> int:
        return sum(session.unfinished_steps() for session in self._each())

    def unfinished_reward(self) -> float:
        return sum(session.unfinished_reward() for session in self._each())

    def _take_over(self) -> None:
        for session in self.sessions:
            session._take_over()
        if self._lockstep is not None:
            self._lockstep.take_over()

    def _run(self, steps: int, most_held: int) -> None:
        if self._lockstep is None:
            self._take_turns(steps, most_held)
            return
        # Updates fall between rounds, unless the agent is waiting for someone else's word.
        agent = self._learner
        was_waiting, agent.waiting = agent.waiting, True
        try:
            run_rounds(self._lockstep, steps, most_held, not was_waiting)
        finally:
            agent.waiting = was_waiting

    def _take_turns(self, steps: int, most_held: int) -> None:
        log = self.log
        done, stop = log.steps, log.steps + steps
        while done < stop and log.held < most_held:
            session = self._select(done // self.turn % len(self.sessions))
            session._run(min(stop - done, self.turn - done % self.turn), most_held)
            done = log.steps

    def _hand_back(self) -> None:
        for session in self._each():
            session._hand_back()

    def _select(self, copy: int) -> Session:
        self._episodes.select(copy)
        self._learner.switch_to(copy)
        self.log.limit = self.sessions[copy]._limit
        return self.sessions[copy]

    def _each(self) -> Iterator[Session]:
        return map(self._select, range(len(self.sessions)))


def seeds_of_copies(seed: int | None, copies: int) -> list[int | None]:
    """Not seed + 1 and so on, which neighbouring runs would share."""
    if checks.optional_seed(seed) is None:
        return [None] * copies
    return [seed, *np.random.SeedSequence(seed).generate_state(copies - 1).tolist()]
