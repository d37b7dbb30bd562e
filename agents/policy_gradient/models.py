"""What maps observations to a policy's outputs and a critic's: features, or networks."""

import contextlib
from typing import Any

import numpy as np

from gymzoo.agents.networks.layers import Scratch
from gymzoo.agents.networks.optimizer import Optimizer
from gymzoo.agents.networks.parameters import Parameters
from gymzoo.agents.policy_gradient.rollout import Rollout
from gymzoo.features.base import Features
from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Float32s, Float32s2D, Floats, Floats2D, Ints, Ints2D
from gymzoo.jit.functions import compiled, not_inlined
from gymzoo.jit.parts import Part


class Model(Part, trusted=True):
    """Works on a batch of a rollout's rows, given as [step, sequence]."""

    actor: Any
    critic: Any
    """Each has `parameters`, `outputs()` and `output_errors()`."""
    actor_optimizer: Optimizer = saved()
    critic_optimizer: Optimizer = saved()
    state_size = memory_size = 0

    def act(self, points: Floats2D, memories: Float32s2D, states: Float32s2D) -> Float32s2D:
        """The policy's outputs for each observation. `states` gets each memory's next state."""
        raise NotImplementedError

    def forward(self, rollout: Rollout, rows: Ints2D) -> None:
        raise NotImplementedError

    def backward(self, rollout: Rollout, rows: Ints2D) -> None:
        """Set every gradient, from the errors of the outputs."""
        raise NotImplementedError

    def working(self) -> Any:
        """The context for learning."""
        return contextlib.nullcontext()

    def absorb(self, x: Floats) -> None:
        """Update whatever normalises the observations."""

    def use_optimizer(self, kind: str) -> None:
        self.actor_optimizer = Optimizer(self.actor.parameters, kind)
        self.critic_optimizer = Optimizer(self.critic.parameters, kind)

    def step(self, alpha: float, critic_alpha: float, max_norm: float) -> None:
        self.actor_optimizer.step(alpha, max_norm)
        self.critic_optimizer.step(critic_alpha, max_norm)
        self.step_shared(alpha, max_norm)

    def step_shared(self, alpha: float, max_norm: float) -> None:
        """For the layers under both."""

    def describe(self) -> str:
        raise NotImplementedError


class LinearHead(Part, trusted=True):
    parameters: Parameters = saved()
    scratch: Scratch
    width: int

    def __init__(self, features: int, width: int) -> None:
        self.parameters, self.width = Parameters(features * width), width
        self.scratch = Scratch(2 * width)

    def outputs(self) -> Float32s2D:
        return self.scratch.block(0, self.width)

    def output_errors(self) -> Float32s2D:
        return self.scratch.block(self.width, self.width)

    def evaluate(self, indices: Ints, amounts: Floats, out: Float32s) -> None:
        out[:] = 0
        for k in range(len(indices)):
            for j in range(self.width):
                out[j] += amounts[k] * self.parameters.weights[indices[k] * self.width + j]

    def add_gradient(self, indices: Ints, amounts: Floats, errors: Float32s) -> None:
        for k in range(len(indices)):
            for j in range(self.width):
                self.parameters.gradient[indices[k] * self.width + j] += amounts[k] * errors[j]


class LinearModel(Model, trusted=True):
    """Linear in sparse features. With one-hot features it is a table."""

    features: Features
    actor: LinearHead = saved()
    critic: LinearHead = saved()
    indices: Ints
    amounts: Floats

    def __init__(self, features: Features, outputs: int, values: int) -> None:
        self.features = features
        self.actor, self.critic = (LinearHead(features.size, n) for n in (outputs, values))
        self.indices = np.zeros(features.most_active, np.int64)
        self.amounts = np.zeros(features.most_active)

    def active(self, x: Floats) -> Ints:
        return self.indices[: self.features.fill(x, self.indices, self.amounts)]

    def act(self, points: Floats2D, memories: Float32s2D, states: Float32s2D) -> Float32s2D:
        self.actor.scratch.prepare(len(points))
        outputs = self.actor.outputs()
        for row in range(len(points)):
            self.actor.evaluate(self.active(points[row]), self.amounts, outputs[row])
        return outputs

    @not_inlined
    @compiled
    def forward(self, rollout: Rollout, rows: Ints2D) -> None:
        self.actor.scratch.prepare(rows.size)
        self.critic.scratch.prepare(rows.size)
        outputs, values = self.actor.outputs(), self.critic.outputs()
        for place, row in enumerate(rows.ravel()):
            active = self.active(rollout.observations.get(row))
            self.actor.evaluate(active, self.amounts, outputs[place])
            self.critic.evaluate(active, self.amounts, values[place])

    def backward(self, rollout: Rollout, rows: Ints2D) -> None:
        self.actor.parameters.clear_gradient()
        self.critic.parameters.clear_gradient()
        actor_errors, critic_errors = self.actor.output_errors(), self.critic.output_errors()
        for place, row in enumerate(rows.ravel()):
            active = self.active(rollout.observations.get(row))
            self.actor.add_gradient(active, self.amounts, actor_errors[place])
            self.critic.add_gradient(active, self.amounts, critic_errors[place])

    def describe(self) -> str:
        return self.features.describe()
