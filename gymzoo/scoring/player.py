"""The copy of an agent that is scored or watched."""

import functools
from typing import Any

import numpy as np

from gymzoo.contract.agent import Agent
from gymzoo.contract.compiled_agent import CompiledAgent
from gymzoo.encoding.grid import action_encoder
from gymzoo.inputs import checks
from gymzoo.loop.transition import Info
from gymzoo.scoring.learned_policy import tells_how_it_acts


def player(agent: Agent, seed: int | None, deterministic: bool | None) -> Agent:
    """A frozen copy. If `deterministic`, it takes the likeliest action where it would draw one."""
    twin = agent.frozen_copy(seed)
    if deterministic is None:
        return twin
    deterministic = checks.flag("deterministic", deterministic)
    if hasattr(twin, "deterministic"):
        twin.deterministic = deterministic
    elif deterministic and tells_how_it_acts(twin):
        likeliest = _Likeliest(twin)
        vars(twin).update(act=likeliest.act, probabilities=likeliest.probabilities)
    return twin


class _Likeliest:
    """Leaves a greedy policy as it is, along with the way that it breaks ties."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.own_act, self.own_probabilities = agent, agent.act, agent.probabilities

    @functools.cached_property
    def actions(self) -> Any:
        agent = self.agent
        compiled = isinstance(agent, CompiledAgent)
        return vars(agent)["actions"] if compiled else action_encoder(agent.action_space)

    def probabilities(self, observation: Any, info: Info | None = None) -> np.ndarray:
        own = np.asarray(self.own_probabilities(observation, info))
        return own if _is_greedy(own) else (np.arange(len(own)) == own.argmax()).astype(np.float64)

    def act(self, observation: Any, info: Info | None = None, explore: bool = True) -> Any:
        action = self.own_act(observation, info, explore)
        try:
            own = np.asarray(self.own_probabilities(observation, info))
        except NotImplementedError:
            return action
        return action if explore or _is_greedy(own) else self.actions.decode(int(own.argmax()))


def _is_greedy(probabilities: np.ndarray) -> bool:
    return bool(np.ptp(probabilities[probabilities > 0]) == 0)
