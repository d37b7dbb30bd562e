"""Networks for the policy and the critic, over a trunk that they share, and perhaps a GRU."""

from typing import Any

import numpy as np

from gymzoo.agents.networks.gru import GRU, PREVIOUS, STATE_ERRORS, STATES
from gymzoo.agents.networks.inputs import Inputs
from gymzoo.agents.networks.layers import one_thread
from gymzoo.agents.networks.network import Dense, Network, perceptron
from gymzoo.agents.networks.optimizer import Optimizer
from gymzoo.agents.policy_gradient.models import Model
from gymzoo.agents.policy_gradient.rollout import Rollout
from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Float32s, Float32s2D, Floats, Floats2D, Ints2D
from gymzoo.jit.functions import compiled, inlined, not_inlined
from gymzoo.numerics.vectors import copy_into


class NetworkModel(Model, trusted=True):
    """The trunk has layers only for images, so otherwise the two networks are separate."""

    inputs: Inputs = saved()
    trunk: Network = saved()
    actor: Network = saved()
    critic: Network = saved()
    trunk_optimizer: Optimizer = saved()
    value_weight: float
    """How much the critic's error shapes what is shared, against the policy's."""

    def __init__(self, inputs: Inputs, value_weight: float, rng: np.random.Generator) -> None:
        self.inputs, self.value_weight = inputs, value_weight
        self.trunk = Network(inputs.size, inputs.trunk(), rng)

    def add_heads(self, hidden: Any, outputs: int, values: int, rng: np.random.Generator) -> None:
        width = self.state_size or self.trunk.sizes[-1]
        self.actor = Network(width, perceptron(hidden, ["tanh"], Dense(outputs, 0.01)), rng)
        self.critic = Network(width, perceptron(hidden, ["tanh"], Dense(values, 1.0)), rng)

    def use_optimizer(self, kind: str) -> None:
        super().use_optimizer(kind)
        self.trunk_optimizer = Optimizer(self.trunk.parameters, kind)

    def act(self, points: Floats2D, memories: Float32s2D, states: Float32s2D) -> Float32s2D:
        x = self.trunk.prepare(len(points))
        for row in range(len(points)):
            self.inputs.write(points[row], x[row])
        self.trunk.forward()
        _forward_from(self.actor, self.remember(memories, states))
        return self.actor.outputs()

    @not_inlined
    @compiled
    def forward(self, rollout: Rollout, rows: Ints2D) -> None:
        x = self.trunk.prepare(rows.size)
        for place, row in enumerate(rows.ravel()):
            self.inputs.write(rollout.observations.get(row), x[place])
        self.trunk.forward()
        shared = self.remember_sequences(rollout, rows)
        _forward_from(self.actor, shared)
        _forward_from(self.critic, shared)

    def backward(self, rollout: Rollout, rows: Ints2D) -> None:
        shares = self.trunk.depth > 0 or rollout.memories.shape[1] > 0
        for network in (self.actor, self.critic, self.trunk):
            network.parameters.clear_gradient()
        self.actor.backward(True, shares)
        self.critic.backward(True, shares)
        if shares:
            actor_errors, critic_errors = (
                self.actor.errors(0).ravel(),
                self.critic.errors(0).ravel(),
            )
            errors, weight = self.shared_errors().ravel(), np.float32(self.value_weight)
            for i in range(len(errors)):
                errors[i] = actor_errors[i] + weight * critic_errors[i]
            self.backward_through_time(rows.shape[1])
            self.trunk.backward(True, False)

    # What a memory changes.

    def remember(self, memories: Float32s2D, states: Float32s2D) -> Float32s2D:
        """What the two networks see, given the trunk's outputs."""
        return self.trunk.outputs()

    def remember_sequences(self, rollout: Rollout, rows: Ints2D) -> Float32s2D:
        return self.trunk.outputs()

    def shared_errors(self) -> Float32s2D:
        return self.trunk.output_errors()

    def backward_through_time(self, width: int) -> None:
        pass

    def step_shared(self, alpha: float, max_norm: float) -> None:
        self.trunk_optimizer.step(alpha, max_norm)

    def working(self) -> Any:
        return one_thread()

    def absorb(self, x: Floats) -> None:
        self.inputs.absorb(x)

    def describe(self) -> str:
        trunk = f" over a trunk of {self.trunk.describe()}" * (self.trunk.depth > 0)
        return f"networks of {self.actor.describe()} units{trunk}"


class RecurrentModel(NetworkModel, trusted=True):
    """A memory is the GRU's state, and then its `extra` inputs, such as the previous action."""

    gru: GRU = saved()
    gru_optimizer: Optimizer = saved()

    def add_gru(self, size: int, extra: int, timescale: float, rng: np.random.Generator) -> None:
        self.gru = GRU(self.trunk.sizes[-1] + extra, size, timescale, rng)
        self.state_size, self.memory_size = size, size + extra

    def use_optimizer(self, kind: str) -> None:
        super().use_optimizer(kind)
        self.gru_optimizer = Optimizer(self.gru.parameters, kind)

    def load(self, place: int, memory: Float32s) -> None:
        features, x = self.trunk.outputs()[place], self.gru.x()[place]
        copy_into(x, features)
        copy_into(x[len(features) :], memory[self.gru.size :])
        copy_into(self.gru.block(PREVIOUS)[place], memory[: self.gru.size])

    def remember(self, memories: Float32s2D, states: Float32s2D) -> Float32s2D:
        self.gru.scratch.prepare(len(memories))
        for place in range(len(memories)):
            self.load(place, memories[place])
        self.gru.forward(len(memories))
        copy_into(states.ravel(), self.gru.block(STATES).ravel())
        return self.gru.block(STATES)

    def remember_sequences(self, rollout: Rollout, rows: Ints2D) -> Float32s2D:
        self.gru.scratch.prepare(rows.size)
        flat, width, chained = rows.ravel(), rows.shape[1], self.gru.chained()
        for place, row in enumerate(flat):
            self.load(place, rollout.memories[row])
            chained[place] = place >= width and rollout.follows(row, flat[place - width])
        self.gru.forward(width)
        return self.gru.block(STATES)

    def shared_errors(self) -> Float32s2D:
        return self.gru.block(STATE_ERRORS)

    def backward_through_time(self, width: int) -> None:
        self.gru.parameters.clear_gradient()
        self.gru.backward(width, self.trunk.depth > 0)
        errors = self.trunk.output_errors()
        for place in range(len(errors) * (self.trunk.depth > 0)):
            copy_into(errors[place], self.gru.x_errors()[place, : errors.shape[1]])

    def step_shared(self, alpha: float, max_norm: float) -> None:
        self.trunk_optimizer.step(alpha, max_norm)
        self.gru_optimizer.step(alpha, max_norm)

    def describe(self) -> str:
        trunk = f" over a trunk of {self.trunk.describe()}" * (self.trunk.depth > 0)
        return f"a GRU of {self.gru.size} units on {self.gru.inputs} inputs{trunk}"


@inlined
def _forward_from(network: Network, inputs: Float32s2D) -> None:
    copy_into(network.prepare(len(inputs)).ravel(), inputs.ravel())
    network.forward()
