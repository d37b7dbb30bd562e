"""The base of SAC and TD3: an actor for continuous actions, and the lower of two critics."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from gymzoo.agents.deep.base import ReplayAgent, share_inputs
from gymzoo.agents.networks.losses import squared_loss
from gymzoo.agents.networks.network import Network
from gymzoo.agents.networks.optimizer import Optimizer
from gymzoo.encoding.encoders import Encoder
from gymzoo.encoding.factored import FactoredActions
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.declarations import derived, saved, setting
from gymzoo.jit.fields import Float32s, Float32s2D, Floats, Floats2D, Ints
from gymzoo.jit.functions import compiled, not_inlined
from gymzoo.jit.parts import Part
from gymzoo.loop.transition import Info
from gymzoo.numerics.sampling import uniform
from gymzoo.numerics.vectors import copy_into


class Critic(Part, trusted=True):
    """q(s, a), whose inputs are the observation's and then the action."""

    network: Network = saved()
    target: Network = saved()
    optimizer: Optimizer = saved()

    def __init__(self, network: Network) -> None:
        self.network, self.target = network, network.copy()
        self.optimizer = Optimizer(network.parameters)


class TwinCriticAgent(ReplayAgent, trusted=True):
    """Actions run from -1 to 1 here, and are mapped onto the bounds of the space."""

    needs_real_actions = True
    unused_settings = ("action_bins",)
    usual_steps = 100_000

    batch: int = setting(default=128)
    actor_every: int = setting(
        default=2,
        check=checks.positive_count,
        help="the critics' updates for each of the actor's.",
    )

    actor: Network = saved()
    optimizer: Optimizer = saved()
    first: Critic = saved()
    second: Critic = saved()
    held: Floats = saved()
    choices: Floats2D = derived()
    """An action for each step of the batch."""
    penalties: Floats = derived()
    """What each of those takes off its target."""
    targets: Floats = derived()
    slopes: Floats2D = derived()
    """Of the lower critic's value, by each of those actions."""
    by_critic: Ints = derived()
    """The batch's steps: first those where the first critic is the lower, and then the rest."""

    def action_encoder(self) -> Encoder:
        actions = FactoredActions(self.action_space) if isinstance(self.action_space, Box) else None
        if actions is None or actions.levels.any() or actions.coordinates.unbounded().any():
            raise InputError(
                f"{type(self).__name__} needs a Box of real actions with bounds, not "
                f"{self.action_space}; use dqn or ppo"
            )
        return actions

    def setup(self) -> None:
        self.action = vars(self.actions)["drawn"]
        super().setup()
        size = len(self.action)
        self.actor = self.new_network(self.actor_outputs(size), gain=0.01)
        self.optimizer, self.held = Optimizer(self.actor.parameters), np.zeros(size)
        self.first, self.second = (Critic(self.new_network(1, size)) for _ in range(2))
        self.choices, self.slopes = np.zeros((2, self.batch, size))
        self.penalties, self.targets = np.zeros((2, self.batch))
        self.by_critic = np.zeros(self.batch, int)

    # What a subclass writes.

    def actor_outputs(self, size: int) -> int:
        return size

    def act_on(self, outputs: Float32s, explore: bool) -> None:
        """Fill `action`."""
        raise NotImplementedError

    def choose_next(self, x: Float32s2D) -> None:
        """Fill `choices` and `penalties` for the targets, given the next observations' inputs."""
        raise NotImplementedError

    def improve_actor(self, x: Float32s2D) -> None:
        raise NotImplementedError

    # What they share.

    def choose(self, s: int, explore: bool) -> int:
        if explore and self.steps < self.warm_up:
            if self.held_for == 0:
                # Where steps pay there is nothing far off to find, and holding topples a robot.
                self.held_for = 1 if self.returns.paid else self.hold_time()
                for j in range(len(self.held)):
                    self.held[j] = uniform(self.rng.random(), -1.0, 1.0)
            self.held_for -= 1
            copy_into(self.action, self.held)
        else:
            self.act_on(self.evaluate_one(self.actor, s), explore)
        return 0

    @not_inlined
    def improve(self) -> None:
        buffer, first, second = self.buffer, self.first, self.second
        x = self.load(first.target, buffer.next_rows)
        self.choose_next(x)
        self.value_choices(x, first.target, second.target)
        one, other, scale = first.target.outputs(), second.target.outputs(), self.returns.factor()
        for i in range(self.batch):
            future = min(one[i, 0], other[i, 0]) - self.penalties[i]
            self.targets[i] = scale * buffer.returns[i] + buffer.discounts[i] * future
            copy_into(self.choices[i], buffer.actions[buffer.rows[i]])
        x = self.load(first.network, buffer.rows)
        self.value_choices(x, first.network, second.network)
        for critic in (first, second):
            self.improve_critic(critic)
        if self.updates % self.actor_every == 0:
            self.improve_actor(x)

    @not_inlined
    def value_choices(self, x: Float32s2D, one: Network, other: Network) -> None:
        """`x` is the inputs of `one`, which hold the observations already."""
        for i in range(self.batch):
            copy_into(x[i, self.inputs.size :], self.choices[i])
        share_inputs(x, other)
        one.forward()
        other.forward()

    def improve_critic(self, critic: Critic) -> None:
        values, errors = critic.network.outputs(), critic.network.output_errors()
        for i in range(self.batch):
            _, miss = squared_loss(values[i, 0], self.targets[i])
            self.require_finite(miss)
            errors[i, 0] = miss * self.buffer.weights[i] / self.batch
            self.buffer.prioritise(i, miss)
        self.descend(critic.network, critic.optimizer)
        critic.target.parameters.follow(critic.network.parameters, self.tau)

    def fill_slopes(self, x: Float32s2D) -> None:
        one, other = self.first.network, self.second.network
        self.value_choices(x, one, other)
        values, others, count = one.outputs(), other.outputs(), 0
        for turn in (True, False):
            split = count
            for i in range(self.batch):
                if (values[i, 0] <= others[i, 0]) == turn:
                    self.by_critic[count], count = i, count + 1
        self.slopes_of(one, self.by_critic[:split])
        self.slopes_of(other, self.by_critic[split:])

    @not_inlined
    def slopes_of(self, critic: Network, rows: Ints) -> None:
        if len(rows):
            critic.keep_rows(rows)
            critic.output_errors()[:] = 1
            critic.backward(False, True)
            for k in range(len(rows)):
                copy_into(self.slopes[rows[k]], critic.errors(0)[k, self.inputs.size :])

    def step_actor(self) -> None:
        """Once the errors of its outputs are filled."""
        self.actor.parameters.clear_gradient()
        self.actor.backward(True, False)
        self.optimizer.step(self.step_size(), math.inf)

    def probabilities(self, observation: Any, info: Info | None = None) -> np.ndarray:
        raise NotImplementedError("continuous actions have a density, not probabilities")

    def values(self, observations: Iterable[Any]) -> np.ndarray:
        """[i, 0] -> the first critic's value of each observation, with the likeliest action."""
        points = np.reshape(
            [*map(self.observations.peek, observations)], (-1, self.coordinates.size)
        )
        self.fill_values(points, values := np.zeros((len(points), 1)))
        return values / self.returns.factor()

    @compiled
    def fill_values(self, points: Floats2D, out: Floats2D) -> None:
        for i in range(len(points)):
            outputs = self.evaluate_one(self.actor, self.states.find_for_query(self, points[i]))
            x = share_inputs(self.actor.level(0), self.first.network)
            for j in range(len(self.action)):
                x[0, self.inputs.size + j] = math.tanh(outputs[j])
            self.first.network.forward()
            out[i, 0] = self.first.network.outputs()[0, 0]

    def describe_observations(self) -> str:
        return f"an actor of {self.actor.describe()} units, and two critics"
