"""The one way from Python into a compiled agent, so that each agent is compiled only once.

It serves `train` on compiled dynamics, `train` through `env.step`, and a loop written by hand.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.decoders import ActionDecoder
from gymzoo.encoding.masks import NO_MASK
from gymzoo.jit.fields import Bools, Floats2D
from gymzoo.jit.functions import entry_point, inlined
from gymzoo.jit.parts import Part, Signature
from gymzoo.loop.encoded_agent import EncodedAgent
from gymzoo.loop.encoded_env import EncodedEnv, VectorEnv
from gymzoo.loop.log import Log
from gymzoo.loop.loop import loop
from gymzoo.models.mdp import FiniteMDP
from gymzoo.simulation.dynamics import TableDynamics

TRAIN, PLAY, RESET, EXPLORE, EXPLOIT, OBSERVE, UPDATE = range(7)

_partners: dict[Signature, Signature] = {}
"""For each kind of agent, the kind of environment that it was last compiled with."""


class Request(Part, trusted=True):
    """The arguments of a call from Python. Writing them here is quicker than passing them."""

    agent: EncodedAgent
    env: EncodedEnv
    log: Log
    step: tuple[int, int, float, int, bool, bool, bool]
    """(s, action, reward, s_next, terminated, truncated, whether there is a `mask`)."""
    mask: Bools

    def __init__(self, agent: Any, env: EncodedEnv, log: Log) -> None:
        self.env, self.log, self.write_step = env, log, self.writer("step")
        self.agent, self.mask = EncodedAgent(agent), np.ones(agent.action_count, np.bool_)

    def observation(self, s: int) -> Any:
        return s

    def serve(self, call: int) -> int:
        agent, action = self.agent, 0
        held: Any = agent.agent
        if call <= PLAY:
            loop(agent, self.env, self.log, call == TRAIN)
        elif call == UPDATE:
            agent.update()
        else:
            if call == RESET or held.ended:
                agent.reset()
            s, a, reward, s_next, terminated, truncated, masked = self.step
            mask = self.mask if masked else self.mask[:0]
            mask = mask if terminated else held.masks.or_all(mask)
            if call == OBSERVE:
                x, x_next = self.observation(s), self.observation(s_next)
                agent.observe(x, a, reward, x_next, terminated, truncated, mask)
            elif call != RESET:
                action = agent.act(self.observation(s), mask, call == EXPLORE)
        return action


class VectorRequest(Request, trusted=True):
    points: Floats2D

    def __init__(self, agent: Any, env: EncodedEnv, log: Log) -> None:
        super().__init__(agent, env, log)
        self.points = np.zeros((2, agent.coordinates.size))

    def observation(self, s: int) -> Any:
        return self.points[s]


@inlined
def _run(request: Request, call: int) -> int:
    # Numba compiles a helper again for an entry point, so the work is one level down.
    return request.serve(call)


def _code_for(request: Request) -> Callable[[Request, int], int]:
    code = request._entries[_run] = entry_point(_run, (request, TRAIN), release_gil=True)
    return code


class Entry:
    """Calls into one agent. Whichever environment it meets first decides what is compiled."""

    def __init__(self, agent: Any) -> None:
        self.agent, self.takes_vectors, self.busy = agent, agent.takes_vectors, False
        self._by_hand: Any = None

    def expect(self, env: EncodedEnv) -> None:
        _partners[self.agent._signature] = env._signature

    def env_around(self, source: Any) -> EncodedEnv:
        """For an environment that only Python can step."""
        held = (TableDynamics, (FiniteMDP,)), (ActionDecoder,)
        usual = (VectorEnv, *held, (Coordinates,)) if self.takes_vectors else (EncodedEnv, *held)
        return EncodedEnv.around(source, _partners.get(self.agent._signature, usual))

    def request(self, env: EncodedEnv, log: Log) -> Request:
        return (VectorRequest if self.takes_vectors else Request)(self.agent, env, log)

    def call(
        self,
        call: int,
        s: Any = None,
        mask: Bools = NO_MASK,
        s_next: Any = 0,
        action: int = 0,
        reward: float = 0.0,
        terminated: bool = False,
        truncated: bool = False,
    ) -> int:
        """For a loop written by hand."""
        if (request := self._by_hand) is None:
            request = self._by_hand = self.request(self.env_around(None), Log())
        if s is not None:
            if self.takes_vectors:
                request.points[0], request.points[1], s, s_next = s, s_next, 0, 1
            if masked := len(mask) > 0:
                request.mask[:] = mask
            request.write_step(s, action, reward, s_next, terminated, truncated, masked)
        self.busy = True
        try:
            return (request._entries.get(_run) or _code_for(request))(request, call)
        finally:
            self.busy = False


def run_loop(request: Request, learning: bool) -> None:
    (request._entries.get(_run) or _code_for(request))(request, TRAIN if learning else PLAY)
