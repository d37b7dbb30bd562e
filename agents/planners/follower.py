from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Space

from gymzoo.contract.agent import Agent
from gymzoo.encoding.grid import action_encoder
from gymzoo.encoding.numbering import numbering
from gymzoo.loop.transition import Info
from gymzoo.numerics.sampling import weighted_index
from gymzoo.planning.histories import GeneralPolicy, History, Rule


class PolicyFollower(Agent):
    """Plays a `GeneralPolicy`. A saved one holds no rules, so name `policy=` again to load it.

    Args:
        policy: a `GeneralPolicy`, or its list of decision rules.
        seed: seeds the agent's own generator.
    """

    bootstraps = False
    has_memory = True

    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any],
        *,
        policy: GeneralPolicy | Sequence[Rule],
        seed: int | None = None,
    ) -> None:
        super().__init__(observation_space, action_space, seed)
        self.policy = policy if isinstance(policy, GeneralPolicy) else GeneralPolicy(policy)
        self._arguments[1]["policy"] = self.policy
        self.observations = numbering(observation_space)
        self.actions = action_encoder(action_space)
        self.past: History = ()

    def reset(self) -> None:
        self.past = ()

    def probabilities(self, observation: Any, info: Info | None = None) -> np.ndarray:
        mask = self.actions.available(observation, info)
        history = (*self.past, self.observations.encode(observation))
        return self.policy(history, mask if len(mask) else np.ones(self.actions.size, np.bool_))

    def act(self, observation: Any, info: Info | None = None, explore: bool = True) -> Any:
        probabilities = self.probabilities(observation, info)
        return self.actions.decode(weighted_index(self.rng.random(), probabilities))

    def observe(
        self,
        observation: Any,
        action: Any,
        reward: Any,
        next_observation: Any,
        terminated: bool,
        truncated: bool,
        info: Info | None = None,
    ) -> None:
        step = self.observations.encode(observation), self.actions.encode(action)
        self.past = () if terminated or truncated else (*self.past, *step)

    def get_state(self) -> dict[str, Any]:
        return {"past": self.past, "rng": self.rng, "_seed": self.seed}
