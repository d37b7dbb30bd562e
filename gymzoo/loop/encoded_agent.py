"""The contract as compiled code sees it: observations and actions are numbers."""

from typing import Any

from gymzoo.errors import InputError
from gymzoo.jit.fields import Bools
from gymzoo.jit.parts import Part


class EncodedAgent(Part, trusted=True):
    """Calls the hooks of a `CompiledAgent` in the order that the contract promises."""

    agent: Part

    def __init__(self, agent: Any) -> None:
        self.agent = agent

    def reset(self) -> None:
        agent: Any = self.agent
        if agent.mid_episode:
            agent.conclude()
        agent.mid_episode = agent.pending = agent.ended = False
        agent.reset_parts()
        agent.reset_memory()
        agent.forget()

    def act(self, observation: Any, mask: Bools, explore: bool) -> int:
        agent: Any = self.agent
        s = agent.states.find(agent, observation)
        if len(mask):
            agent.masks.restrict(s, mask)
        a = self.choose(s, explore)
        if not 0 <= a < agent.action_count:
            raise InputError("choose must return an action from 0 to action_count - 1")
        return a

    def choose(self, s: int, explore: bool) -> int:
        agent: Any = self.agent
        a: int = agent.choose(s, explore)
        return a

    def observe(
        self,
        observation: Any,
        action: int,
        reward: float,
        next_observation: Any,
        terminated: bool,
        truncated: bool,
        mask: Bools,
    ) -> None:
        agent: Any = self.agent
        agent.pending = False
        s = agent.states.find(agent, observation)
        s_next = agent.states.find(agent, next_observation)
        agent.transition = s, action, reward, s_next, terminated
        agent.ended, agent.pending = terminated or truncated, True
        if len(mask):
            agent.masks.advance(s, s_next, mask)
        elif agent.masks.replaced:
            agent.masks.replaced = False
        agent.advance_memory()
        agent.remember()

    def update(self) -> None:
        agent: Any = self.agent
        if agent.pending:
            agent.pending = False
            agent.count()
            agent.mid_episode = True
            if len(agent.visits):
                agent.visits[agent.transition[0], agent.transition[1]] += 1
            agent.learn()
            agent.steps += 1
            if agent.ended:
                self.reset()
