from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from gymzoo.agents.deep.base import ReplayAgent, share_inputs
from gymzoo.agents.networks.losses import huber_loss, quantile_loss
from gymzoo.agents.networks.network import Network
from gymzoo.agents.networks.optimizer import Optimizer
from gymzoo.agents.parts.action_selection import epsilon_greedy_probabilities, greedy_action
from gymzoo.inputs import checks
from gymzoo.jit.declarations import Range, derived, saved, setting
from gymzoo.jit.fields import Float32s, Floats, Floats2D
from gymzoo.jit.functions import compiled, not_inlined, short_loops
from gymzoo.numerics.sampling import allowed_index
from gymzoo.numerics.vectors import copy_into
from gymzoo.schedules import Scheduled, fraction_schedule


class DQN(ReplayAgent, trusted=True):
    """Q-learning with a network, a replay buffer and a target network (Mnih and others, 2015).

        loss = huber(q(s, a) - r1 - gamma r2 - ... - gamma^n q_target(s', argmax q(s', .)))

    Its settings are the parts of Rainbow (Hessel and others, 2018). When it is not exploring, it
    plays by the target network, whose weights are an average and so steadier.
    """

    usual_steps = 200_000

    epsilon: Scheduled = setting(
        default="linear(1,0.02,1e4)",
        check=fraction_schedule,
        help="the probability of starting a random action. The default waits at 1 until some "
        "step has gone better or worse than another.",
        adapts=True,
        search=Range(1e3, 1e5, form="linear(1,0.02,{})"),
    )
    double: bool = setting(
        default=True,
        check=checks.flag,
        help="the network names the best next action, and the target network values it.",
    )
    dueling: bool = setting(
        default=True,
        check=checks.flag,
        fixed=True,
        help="learn q as a state's value plus each action's advantage.",
    )
    quantiles: int = setting(
        default=1,
        check=partial(checks.count, low=1, high=1024),
        fixed=True,
        help="learn this many quantiles of the return. With 1, it learns the mean.",
    )
    target_every: int = setting(
        default=1,
        check=checks.positive_count,
        help="the updates between moves of the target network.",
    )
    update_every: int = setting(default=4)

    network: Network = saved()
    target: Network = saved()
    optimizer: Optimizer = saved()
    held: int = saved(below="actions")
    first_reward: float = saved()
    alike_steps: int = saved(up_to="any")
    """How many steps went by before any policy could look better than another."""
    waits: bool = derived()
    estimates: Floats2D = derived()
    """[a, quantile], for one observation."""
    means: Floats = derived()
    shares: tuple[float, float] = derived()
    """One over the number of actions, and of quantiles."""
    targets: Floats2D = derived()

    def setup(self) -> None:
        self.action, self.shares = np.zeros(1), (1 / self.action_count, 1 / self.quantiles)
        checks.count(
            "batch times the square of quantiles", self.batch * self.quantiles**2, 1, 2**28
        )
        super().setup()
        self.network = self.new_network((self.action_count + self.dueling) * self.quantiles)
        self.target, self.optimizer = self.network.copy(), Optimizer(self.network.parameters)
        self.estimates = np.zeros((self.action_count, self.quantiles))
        self.means, self.targets = (
            np.zeros(self.action_count),
            np.zeros((self.batch, self.quantiles)),
        )

    def apply_settings(self) -> None:
        self.waits = not self.given("epsilon")

    def choose(self, s: int, explore: bool) -> int:
        mask = self.masks.of(s)
        if explore:
            if not (self.held_for and mask[self.held]):
                clock = self.steps - self.alike_steps * self.waits
                epsilon = self.epsilon.at(clock, clock + 1)
                random = self.steps < self.warm_up or self.rng.random() < epsilon
                self.held_for = self.hold_time() if random else 0
                self.held = allowed_index(self.rng.random(), mask)
            if self.held_for:
                self.held_for -= 1
                return self.held
        outputs = self.evaluate_one(self.network if explore else self.target, s)
        return greedy_action(self.rng.random(), self.action_values(outputs), mask)

    def policy(self, s: int, out: Floats) -> None:
        values = self.action_values(self.evaluate_one(self.target, s))
        epsilon_greedy_probabilities(values, self.masks.of(s), 0.0, out)

    def count(self) -> None:
        _, self.action[0], reward, _, terminated = self.transition
        if self.steps == 0:
            self.first_reward = reward
        alike = reward == self.first_reward and not (terminated and reward != 0.0)
        self.alike_steps += alike and self.alike_steps == self.steps

    @not_inlined
    def improve(self) -> None:
        self.fill_targets()
        buffer, network, levels = self.buffer, self.network, self.quantiles
        self.load(network, buffer.rows)
        network.forward()
        outputs, errors = network.outputs(), network.output_errors()
        errors[:] = 0
        for i in range(self.batch):
            a = int(buffer.actions[buffer.rows[i], 0])
            miss = self.action_values(outputs[i])[a]
            for k in range(levels):
                prediction, slope = self.estimates[a, k], 0.0
                for target in self.targets[i]:
                    if levels == 1:
                        slope += huber_loss(prediction, target)[1]
                    else:
                        slope += quantile_loss(prediction, target, (k + 0.5) / levels)[1] / levels
                self.pass_back(slope * buffer.weights[i] / self.batch, a, k, errors[i])
                miss -= self.targets[i, k] * self.shares[1]
            self.require_finite(miss)
            buffer.prioritise(i, miss)
        self.descend(network, self.optimizer)
        if self.updates % self.target_every == 0:
            self.target.parameters.follow(network.parameters, self.tau)

    def fill_targets(self) -> None:
        buffer, scale = self.buffer, self.returns.factor()
        x = self.load(self.target, buffer.next_rows)
        self.target.forward()
        if self.double:
            share_inputs(x, self.network)
            self.network.forward()
        outputs = self.target.outputs()
        choosing = self.network.outputs() if self.double else outputs
        for i in range(self.batch):
            best = greedy_action(
                0.0, self.action_values(choosing[i]), buffer.masks[buffer.next_rows[i]]
            )
            self.action_values(outputs[i])
            for k in range(self.quantiles):
                future = buffer.discounts[i] * self.estimates[best, k]
                self.targets[i, k] = scale * buffer.returns[i] + future

    @short_loops
    def action_values(self, outputs: Float32s) -> Floats:
        """Also fills `estimates`. Dueling, q = v + advantage - mean advantage (Wang and others)."""
        actions, levels = self.action_count, self.quantiles
        per_action, per_level = self.shares
        for k in range(levels):
            offset = 0.0
            if self.dueling:
                for a in range(actions):
                    offset -= outputs[a * levels + k]
                offset = offset * per_action + outputs[actions * levels + k]
            for a in range(actions):
                self.estimates[a, k] = outputs[a * levels + k] + offset
                self.means[a] = (self.means[a] if k else 0.0) + self.estimates[a, k] * per_level
        return self.means

    @short_loops
    def pass_back(self, slope: float, a: int, k: int, errors: Float32s) -> None:
        """From the error of `estimates[a, k]` to those of the outputs."""
        errors[a * self.quantiles + k] += slope
        if self.dueling:
            errors[self.action_count * self.quantiles + k] += slope
            for other in range(self.action_count):
                errors[other * self.quantiles + k] -= slope * self.shares[0]

    def values(self, observations: Iterable[Any]) -> np.ndarray:
        """[i, a] -> the action values of the environment's own observations."""
        points = np.reshape(
            [*map(self.observations.peek, observations)], (-1, self.coordinates.size)
        )
        self.fill_values(points, values := np.zeros((len(points), self.action_count)))
        return values / self.returns.factor()

    @compiled
    def fill_values(self, points: Floats2D, out: Floats2D) -> None:
        for i in range(len(points)):
            s = self.states.find_for_query(self, points[i])
            copy_into(out[i], self.action_values(self.evaluate_one(self.target, s)))

    def describe_observations(self) -> str:
        return f"a network of {self.network.describe()} units"

    def check_indices(self) -> None:
        checks.indices(
            "a stored action", checks.numbers("actions", self.buffer.actions), self.action_count
        )
