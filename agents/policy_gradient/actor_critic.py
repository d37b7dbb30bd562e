from functools import partial
from typing import Any, ClassVar

import numpy as np

from gymzoo.agents.networks.losses import policy_gradient_loss
from gymzoo.agents.parts.action_selection import softmax_probabilities
from gymzoo.agents.policy_gradient.advantages import fill_targets
from gymzoo.agents.policy_gradient.base import GRU_SETTINGS, PolicyGradientAgent
from gymzoo.encoding.coordinates import Coordinates
from gymzoo.encoding.encoders import Encoder
from gymzoo.encoding.grid import action_encoder
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.declarations import derived, setting
from gymzoo.jit.fields import Bools, Float32s, Floats


class ActorCritic(PolicyGradientAgent, trusted=True):
    """Every few steps, weights each action by what a learned critic makes of it.

        gradient = mean over steps of A_t grad log pi(a_t | s_t),    A_t = G^lam_t - v(s_t)

    A_t is the generalised advantage estimate (Schulman and others, 2016), and the critic learns
    the lambda-return G^lam. A time limit bootstraps. Rauber's notes, section 10.
    """

    bootstraps = True
    usual_alpha = 1e-3
    unused_settings: ClassVar[tuple[str, ...]] = GRU_SETTINGS

    critic: str = setting(
        default="advantage",
        check=partial(checks.choice, valid=("advantage", "action-value")),
        fixed=True,
        help='"advantage", or "action-value" to learn q(s, a) and weight by that.',
    )
    max_norm: float | None = setting(default=0.5)

    by_action: bool = derived()

    def setup(self) -> None:
        self.by_action = self.critic == "action-value"
        super().setup()
        if self.by_action and self.is_factored:
            raise InputError("an action-value critic must list the actions; give action_bins")

    def action_encoder(self) -> Encoder:
        listed = self.critic == "action-value" and not Coordinates(self.action_space).real.any()
        return action_encoder(self.action_space) if listed else super().action_encoder()

    def critic_size(self) -> int:
        return self.action_count if self.by_action else 1

    def basis_at(self, i: int) -> Floats:
        for a in range(len(self.basis) * self.by_action):
            self.basis[a] = a == self.buffer.actions[i, 0]
        return self.basis

    def policy_loss(self, i: int, log_probability: float, prediction: float) -> tuple[float, float]:
        weight = prediction if self.by_action else self.buffer.targets[i] - prediction
        return policy_gradient_loss(log_probability, weight)

    def learn_from_buffer(self) -> None:
        rows = fill_targets(self)
        self.descend(rows, 1.0 / rows.size)

    def state_value(self, outputs: Any, values: Float32s, mask: Bools) -> float:
        if self.by_action:  # v(s) = sum over a of pi(a | s) q(s, a)
            softmax_probabilities(outputs, mask, 1.0, self.basis)
        total = 0.0
        for k in range(len(self.basis)):
            total += self.basis[k] * values[k]
        return total

    def first_values(self) -> np.ndarray:
        if not self.by_action:
            return super().first_values()
        from scipy.special import softmax

        probabilities = softmax(self.model.actor.outputs(), axis=1)
        return np.asarray((probabilities * self.model.critic.outputs()).sum(axis=1))
