from typing import Any

import numpy as np

from gymzoo.agents.networks.embedding import EmbeddedInputs
from gymzoo.agents.networks.layers import one_thread
from gymzoo.agents.networks.losses import squared_loss
from gymzoo.agents.networks.network import Dense, Network
from gymzoo.agents.networks.optimizer import Optimizer
from gymzoo.agents.parts.action_selection import (
    best_value,
    epsilon_greedy_action,
    epsilon_greedy_probabilities,
)
from gymzoo.agents.parts.settings import LAYER_NORM, VALUE_LAYERS
from gymzoo.agents.policy_gradient.advantages import bootstrap
from gymzoo.agents.policy_gradient.base import EVALUATED, GRU_SETTINGS, PREVIEWED, RolloutAgent
from gymzoo.agents.policy_gradient.models import Model
from gymzoo.agents.policy_gradient.rollout import Rollout
from gymzoo.encoding.encoders import Encoder
from gymzoo.encoding.grid import action_encoder
from gymzoo.inputs import checks
from gymzoo.jit.declarations import Range, derived, saved, setting
from gymzoo.jit.fields import Bools, Float32s, Float32s2D, Floats, Floats2D, Ints2D
from gymzoo.jit.functions import compiled
from gymzoo.schedules import Scheduled, fraction_schedule


class QModel(Model, trusted=True):
    """One network of action values, which serves both to act and to predict."""

    inputs: EmbeddedInputs = saved()
    actor: Network = saved()
    average: Network = saved()
    """Of the actor's recent weights."""
    critic: Network = derived()
    critic_optimizer: Optimizer = derived()

    def __init__(self, inputs: EmbeddedInputs, network: Network) -> None:
        self.inputs, self.actor, self.critic = inputs, network, network
        self.average = network.copy()

    def use_optimizer(self, kind: str) -> None:
        self.actor_optimizer = self.critic_optimizer = Optimizer(self.actor.parameters, kind)

    def act(self, points: Floats2D, memories: Float32s2D, states: Float32s2D) -> Float32s2D:
        x = self.actor.prepare(len(points))
        for row in range(len(points)):
            self.inputs.write(points[row], x[row])
        self.actor.forward()
        return self.actor.outputs()

    def average_values(self, x: Floats) -> Float32s:
        self.inputs.write(x, self.average.prepare(1)[0])
        self.average.forward()
        values: Float32s = self.average.outputs()[0]
        return values

    @compiled
    def forward(self, rollout: Rollout, rows: Ints2D) -> None:
        x = self.actor.prepare(rows.size)
        for place, row in enumerate(rows.ravel()):
            self.inputs.write(rollout.observations.get(row), x[place])
        self.actor.forward()

    def working(self) -> Any:
        return one_thread()

    def absorb(self, x: Floats) -> None:
        self.inputs.absorb(x)

    def describe(self) -> str:
        return f"a network of {self.actor.describe()} units"


class ValuedRollout(Rollout, trusted=True):
    """Its values are noted as the steps are taken, which saves a second forward pass."""

    values: Floats = saved(rows="room", per_row=2, used="written")


class PQN(RolloutAgent, trusted=True):
    """Parallelised Q-network: Q(lambda) on copies, with no buffer and no target network.

        target = r + gamma (lam * next target + (1 - lam) max q(s', .))

    Layer normalisation is what keeps it stable. Gallici and others (2025). When it is not
    exploring, it plays by an average of its recent weights, whose policy is far steadier.
    """

    bootstraps = True
    usual_alpha = 5e-4
    unused_settings = (
        *GRU_SETTINGS,
        *(
            "critic_alpha",
            "features",
            "entropy",
            "discount_steps",
            "std",
            "held_steps",
            "deterministic",
            "factored",
        ),
    )

    epsilon: Scheduled = setting(
        default="linear(1,0.03,2e5)",
        check=fraction_schedule,
        help="the probability of a random action.",
        search=Range(3e3, 1e6, form="linear(1,0.03,{})"),
    )
    hidden: Any = VALUE_LAYERS
    layer_norm: bool = LAYER_NORM
    epochs: int = setting(
        default=2, check=checks.positive_count, help="how many passes it makes over each rollout."
    )
    minibatch: int = setting(
        default=128,
        check=checks.positive_count,
        help="how many steps go into one step of the optimiser.",
    )
    lam: float = setting(default=0.65, help="0 is one-step Q-learning, and 1 is like Monte Carlo.")
    averaged: float = setting(
        default=0.05,
        check=checks.fraction,
        help="it plays by its weights averaged over about this last share of its training.",
    )
    rollout: int = setting(default=32)
    copies: int = setting(default=32)

    model: QModel = saved()
    buffer: ValuedRollout = saved()

    def action_encoder(self) -> Encoder:
        return action_encoder(self.action_space, self.action_bins)

    def build_model(self, outputs: int, values: int) -> Model:
        inputs = EmbeddedInputs(
            self.coordinates, self.normalise, self.filters, self.rng, self.image_axes
        )
        stack = inputs.normalised_stack(self.hidden, self.layer_norm, Dense(outputs, 0.1))
        return QModel(inputs, Network(inputs.size, stack, self.rng))

    def choose(self, s: int, explore: bool) -> int:
        epsilon = self.epsilon.at(self.steps, self.steps + 1) if explore else 0.0
        values = self.values_for(s, explore)
        return epsilon_greedy_action(self.rng.random(), values, self.masks.of(s), epsilon)

    def policy(self, s: int, out: Floats) -> None:
        epsilon_greedy_probabilities(self.values_for(s, False), self.masks.of(s), 0.0, out)

    def values_for(self, s: int, explore: bool) -> Any:
        if explore:
            return self.policy_outputs(s, PREVIEWED)
        return self.model.average_values(self.states.points[s])

    def state_value(self, outputs: Any, values: Float32s, mask: Bools) -> float:
        return best_value(outputs, mask)

    def note_value(self, s: int, row: int) -> None:
        values: Any = self.policy_outputs(s, EVALUATED)
        self.buffer.values[row] = best_value(values, self.acting_mask())
        self.buffer.values[row + 1] = 0.0  # or what an earlier rollout left there would be saved

    def learn_from_buffer(self) -> None:
        bootstrap(self)
        for _ in range(self.epochs):
            order = 2 * self.rng.permutation(self.buffer.count)[np.newaxis]
            for first in range(0, order.size, self.minibatch):
                rows = order[:, first : first + self.minibatch]
                self.descend(rows, 1.0 / rows.size)
        share = self.buffer.count / max(self.buffer.count, self.averaged * self.steps)
        self.model.average.parameters.follow(self.model.actor.parameters, share)

    @compiled
    def descend(self, rows: Ints2D, scale: float) -> None:
        network, buffer = self.model.actor, self.buffer
        self.model.forward(buffer, rows)
        values, errors = network.outputs(), network.output_errors()
        errors[:] = 0
        for place, row in enumerate(rows.ravel()):
            a = int(buffer.actions[row // 2, 0])
            errors[place, a] = scale * squared_loss(values[place, a], buffer.targets[row // 2])[1]
        network.parameters.clear_gradient()
        embeds = len(self.model.inputs.embedding) > 0
        network.backward(True, embeds)
        alpha = self.alpha.at(self.steps, self.steps + 1)
        self.model.actor_optimizer.step(alpha, self.longest_gradient)
        for place in range(rows.size * embeds):
            x = buffer.observations.get(rows[0, place])
            self.model.inputs.learn(x, network.errors(0)[place], alpha)

    def first_values(self) -> np.ndarray:
        x, average = self.model.actor.level(0), self.model.average
        average.prepare(len(x))[:] = x
        average.forward()
        return np.asarray(average.outputs())
