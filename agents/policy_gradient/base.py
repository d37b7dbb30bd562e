import copy
import math
from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Discrete

from gymzoo.agents.networks.image_axes import IMAGE_AXES
from gymzoo.agents.networks.inputs import Inputs
from gymzoo.agents.networks.losses import policy_gradient_loss
from gymzoo.agents.networks.reward_scale import RewardScale
from gymzoo.agents.parts.exploration import LONGEST_HOLD, hold_time
from gymzoo.agents.parts.settings import DETERMINISTIC, FILTERS, LAM, MEMORY, NETWORK_GAMMA
from gymzoo.agents.policy_gradient.distribution import Distribution
from gymzoo.agents.policy_gradient.gradient import find_gradient
from gymzoo.agents.policy_gradient.models import LinearModel, Model
from gymzoo.agents.policy_gradient.network_models import NetworkModel, RecurrentModel
from gymzoo.agents.policy_gradient.rollout import NONE, Rollout
from gymzoo.contract.compiled_agent import CompiledAgent
from gymzoo.contract.states import Slots
from gymzoo.encoding.encoders import Encoder
from gymzoo.encoding.factored import FactoredActions
from gymzoo.encoding.store import ObservationStore
from gymzoo.errors import InputError
from gymzoo.features import make_features
from gymzoo.inputs import checks
from gymzoo.jit.declarations import Range, derived, saved, setting
from gymzoo.jit.fields import Bools, Float32s, Float32s2D, Floats, Floats2D, Ints, Ints2D
from gymzoo.jit.functions import compiled, interpreted, not_inlined
from gymzoo.loop.transition import Info
from gymzoo.numerics.vectors import copy_into
from gymzoo.schedules import Schedule, Scheduled, as_schedule
from gymzoo.storage.state import restore, state_of

ROLLOUT_SETTINGS = ("lam", "rollout", "copies")
GRU_SETTINGS = ("memory", "timescale", "value_weight", "sees_rewards")
POLICY_PARTS = ("model", "distribution", "returns")
MAX_BATCH = 2**22
STALE, EVALUATED, PREVIEWED = range(3)


class RolloutAgent(CompiledAgent, trusted=True):
    """Collects steps, and then descends a loss over them. A subclass says which loss, and when.

    The policy is a softmax for each discrete part of an action, and a Gaussian for each other.
    It is a table for a Discrete
    observation and otherwise a network, unless `features` or `hidden` says. If the agent
    `has_memory`, a GRU lets the policy and the critic see the whole history.
    """

    takes_vectors = True
    usual_alpha: ClassVar[float]
    table_factor: ClassVar[float] = 30
    """How many times larger a default step is for a table or features."""
    network_alpha: ClassVar[str | None] = None
    """A schedule for networks, in place of that constant."""

    gamma: float = NETWORK_GAMMA
    alpha: Scheduled = setting(
        default=None,
        check=as_schedule,
        help="the step size. By default, one that suits the agent and its model.",
        search=Range(1e-4, 3e-2),
    )
    critic_alpha: Any = setting(
        default=None, check=as_schedule, help="the critic's step size, if not alpha."
    )
    features: Any = setting(
        default=None,
        fixed=True,
        help="make the policy and critic linear in these, as for linear-sarsa-lambda.",
    )
    hidden: Any = setting(
        default=None,
        fixed=True,
        help="the hidden layers of the policy and critic networks. By default (64, 64), or none "
        "where they follow convolutions or a GRU.",
    )
    optimizer: str = setting(default="adam", fixed=True, help='"adam" or "sgd".')
    max_norm: float | None = setting(
        default=None,
        fixed=True,
        help="the length to clip each gradient to. None turns clipping off.",
    )
    entropy: Scheduled = setting(
        default=0.0,
        check=as_schedule,
        help="the weight of a bonus for keeping the policy random.",
        search=[0.0, 0.001, 0.01, 0.03, 0.1],
    )
    discount_steps: bool = setting(
        default=False,
        check=checks.flag,
        help="weight step t by gamma^t, which gives the true gradient of the discounted return. By "
        "default all steps count alike, and gamma discounts only what follows each.",
    )
    reward_scale: float | None = setting(
        default=None,
        check=checks.positive,
        help="multiplies the rewards that it learns from. By default, under Adam, they are divided "
        "by the running size of the returns, so that their unit does not matter.",
    )
    deterministic: bool | None = DETERMINISTIC
    factored: bool = setting(
        default=True,
        check=checks.flag,
        fixed=True,
        help="choose each part of an action apart. False lists the combinations instead.",
    )
    filters: int = FILTERS
    image_axes: Any = IMAGE_AXES
    normalise: bool = setting(
        default=True,
        check=checks.flag,
        fixed=True,
        help="scale a network's inputs by their running mean and spread.",
    )
    held_steps: int = setting(
        default=30_000,
        check=checks.count,
        help="if no step pays, continuous actions are explored for this long by noise that is "
        "held, which carries the agent further than a new draw at every step.",
    )
    std: float = setting(
        default=0.6,
        check=checks.positive,
        fixed=True,
        help="a Gaussian's first standard deviation, where the actions' bounds are -1 and 1.",
    )
    lam: float = LAM.with_default(
        0.9, "0 trusts the critic after one step, and 1 only where the rollout ends."
    )
    rollout: int = setting(
        default=64,
        check=checks.positive_count,
        fixed=True,
        help="how many steps each copy of the environment takes between updates.",
    )
    copies: int = setting(
        default=1,
        check=checks.positive_count,
        fixed=True,
        help="how many copies of the environment to collect from. Given only one environment, it "
        "takes all their steps there.",
    )
    memory: int = MEMORY
    timescale: float = setting(
        default=150.0,
        check=partial(checks.number, low=1),
        fixed=True,
        help="for about how many steps its slowest units start out remembering.",
    )
    value_weight: float = setting(
        default=0.5,
        check=checks.non_negative,
        fixed=True,
        help="how much the critic's error shapes the GRU, against the policy's.",
    )
    sees_rewards: bool = setting(
        default=False,
        check=checks.flag,
        fixed=True,
        help="give the GRU the previous reward as well as the previous action.",
    )

    states: Slots = saved()
    model: Model = saved()
    distribution: Distribution = saved()
    buffer: Rollout = saved()
    returns: RewardScale = saved()
    copy: int = saved(below="environments")
    """Which environment is being stepped. The arrays below have a row for each."""
    memories: Float32s2D = saved(rows="environments")
    times: Ints = saved(rows="environments")
    running_returns: Floats = saved(rows="environments")
    last_steps: Ints = saved(rows="environments", fill=NONE, below="room", low=NONE)
    held_for: Ints = saved(rows="environments", up_to="any")
    held_noise: Floats2D = saved(rows="environments", finite=True)
    draws: Floats2D = derived(rows="environments")
    seen: Floats2D = derived(rows="environments")
    outputs: Float32s2D = derived(rows="environments")
    next_states: Float32s2D = derived(rows="environments")
    freshness: Ints = derived(rows="environments")
    """Whether `outputs` and `next_states` are those for `seen`."""
    waiting: bool = derived()
    """Whether an update must wait until every copy has taken its step."""
    batch: int = derived()
    is_factored: bool = derived()
    critic_schedule: Schedule = derived()
    shares_alpha: bool = derived()
    longest_gradient: float = derived()
    fixed_scale: float = derived()
    """0 if the rewards are normalised."""
    temperature: float = derived()
    noisy: bool = derived()
    """These two apply when it is not exploring."""
    basis: Floats = derived()

    def setup(self) -> None:
        levels, drawn = np.array([self.action_count]), np.zeros(1)
        if isinstance(self.actions, FactoredActions):
            levels, drawn, self.is_factored = self.actions.levels, self.actions.drawn, True
        self.distribution = Distribution(levels, drawn, self.std, self.optimizer)
        self.basis, self.returns = np.ones(self.critic_size()), RewardScale()
        self.model = model = self.build_model(self.distribution.size, len(self.basis))
        model.use_optimizer(self.optimizer)
        if "alpha" not in vars(self):
            self.alpha = self.network_alpha or self.usual_alpha
            if isinstance(model, LinearModel):
                self.alpha = self.usual_alpha * self.table_factor / model.features.typically_active
        sizes = model.memory_size, self.action_count, len(levels)
        self.make_part("buffer", self.coordinates, *sizes)
        self.memories, self.next_states = (
            np.zeros((1, model.memory_size), np.float32),
            np.zeros((1, model.state_size), np.float32),
        )
        self.times, self.freshness, self.held_for = np.zeros((3, 1), int)
        self.held_noise = np.zeros((1, len(levels) * (not levels.any())))
        self.running_returns = np.zeros(1)
        self.draws, self.seen = np.zeros((1, len(levels))), np.zeros((1, self.coordinates.size))
        self.outputs, self.last_steps = (
            np.zeros((1, self.distribution.size), np.float32),
            np.full(1, NONE),
        )
        self.use_copies(1)

    def apply_settings(self) -> None:
        self.shares_alpha = self.critic_alpha is None
        self.critic_schedule = self.alpha if self.shares_alpha else self.critic_alpha
        unclipped = self.max_norm is None
        self.longest_gradient = (
            math.inf if unclipped else checks.positive("max_norm", self.max_norm)
        )
        self.fixed_scale = self.reward_scale or float(self.optimizer == "sgd")
        self.temperature, self.noisy = float(not self.deterministic), self.deterministic is False

    def action_encoder(self) -> Encoder:
        space = self.action_space
        listed = not self.factored or self.action_bins is not None or isinstance(space, Discrete)
        return super().action_encoder() if listed else FactoredActions(space)

    def build_model(self, outputs: int, values: int) -> Model:
        features, hidden = self.features, self.hidden
        if features is not None and hidden is not None:
            raise InputError("give features or hidden, not both")
        table = hidden is None and isinstance(self.observation_space, Discrete)
        if not self.has_memory and (table or features is not None):
            return LinearModel(
                make_features("one-hot" if features is None else features, self.coordinates),
                outputs,
                values,
            )
        inputs = Inputs(self.coordinates, self.normalise, self.filters, self.image_axes)
        model = (RecurrentModel if self.has_memory else NetworkModel)(
            inputs, self.value_weight, self.rng
        )
        if isinstance(model, RecurrentModel):
            model.add_gru(self.memory, outputs + self.sees_rewards, self.timescale, self.rng)
        usual = () if self.has_memory or inputs.images else (64, 64)
        model.add_heads(usual if hidden is None else hidden, outputs, values, self.rng)
        return model

    # What an estimator defines.

    def learn_from_buffer(self) -> None:
        raise NotImplementedError

    def policy_loss(self, i: int, log_probability: float, prediction: float) -> tuple[float, float]:
        """Of step i, with its derivative by the log-probability. `prediction` is the critic's."""
        return policy_gradient_loss(log_probability, self.buffer.targets[i] - prediction)

    def critic_size(self) -> int:
        return 1

    def basis_at(self, i: int) -> Floats:
        """How the critic's outputs combine into its prediction for step i."""
        return self.basis

    def state_value(self, outputs: Float32s, values: Float32s, mask: Bools) -> float:
        """Given what the policy and the critic put out for that state."""
        return float(values[0])

    def note_value(self, s: int, row: int) -> None:
        """A chance to keep what acting has found out about the state of a step."""

    # Acting.

    def choose(self, s: int, explore: bool) -> int:
        outputs, temperature = (
            self.policy_outputs(s, PREVIEWED),
            1.0 if explore else self.temperature,
        )
        noisy = explore or self.noisy
        a = self.distribution.draw(outputs, self.masks.of(s), temperature, noisy, self.rng)
        if explore and 0 < self.returns.count < self.held_steps and not self.returns.paid:
            self.hold_noise(outputs)
        return 0 if self.is_factored else a

    @not_inlined
    def hold_noise(self, means: Float32s) -> None:
        k, noise = self.copy, self.held_noise[self.copy]
        for j in range(len(noise)):
            if self.held_for[k] == 0:
                noise[j] = 2.0 * self.rng.random() - 1.0
            self.distribution.drawn[j] = means[j] + noise[j]
        if len(noise):
            self.held_for[k] = (self.held_for[k] or hold_time(self.rng.random(), LONGEST_HOLD)) - 1

    def policy(self, s: int, out: Floats) -> None:
        outputs = self.policy_outputs(s, PREVIEWED)
        copy_into(out, self.distribution.softmax(outputs, self.masks.of(s), self.temperature))

    def policy_outputs(self, s: int, enough: int) -> Float32s:
        """From a new forward pass, unless the last was for this observation and is fresh enough."""
        k, x = self.copy, self.states.points[s]
        same = self.freshness[k] >= enough
        for i in range(len(x)):
            same &= x[i] == self.seen[k, i]
        if not same:
            copy_into(self.seen[k], x)
            self.evaluate(k, k + 1)
        self.freshness[k] = EVALUATED
        outputs: Float32s = self.outputs[k]
        return outputs

    @not_inlined
    def evaluate(self, first: int, stop: int) -> None:
        given = self.seen[first:stop], self.memories[first:stop], self.next_states[first:stop]
        copy_into(self.outputs[first:stop].ravel(), self.model.act(*given).ravel())

    # Collecting.

    def advance_memory(self) -> None:
        if self.memories.shape[1]:
            self.draft()

    @not_inlined
    def draft(self) -> None:
        """Write the buffer's next step, which only `collect` adds to it, and advance the memory."""
        s, a, reward, s_next, terminated = self.transition
        buffer, row, memory = self.buffer, 2 * self.buffer.count, self.memories[self.copy]
        if not self.is_factored:
            self.distribution.drawn[0] = a
        buffer.draft(self.distribution.drawn, reward, terminated)
        buffer.put(row, self.states.points[s], memory, self.acting_mask())
        self.note_value(s, row)
        if len(memory):
            self.policy_outputs(s, EVALUATED)
            copy_into(memory, self.next_states[self.copy])
            self.distribution.write_action(memory[self.next_states.shape[1] :])
            if self.sees_rewards:
                memory[len(memory) - 1] = reward * self.reward_factor()
        buffer.put(row + 1, self.states.points[s_next], memory, self.masks.of(s_next))
        self.freshness[self.copy] = STALE

    def learn(self) -> None:
        self.collect()
        if not self.waiting:
            self.improve_if_due()

    def collect(self) -> None:
        buffer, k = self.buffer, self.copy
        if not self.memories.shape[1]:  # left until now, so that evaluation skips it
            self.draft()
        i = self.last_steps[k] = buffer.keep(self.last_steps[k], self.times[k])
        self.running_returns[k] = self.gamma * self.running_returns[k] + buffer.rewards[i]
        buffer.copies[i], buffer.running_returns[i] = k, self.running_returns[k]
        self.times[k] += 1

    def reset_memory(self) -> None:
        k = self.copy
        self.memories[k] = 0
        self.times[k], self.last_steps[k], self.running_returns[k] = 0, NONE, 0.0
        self.freshness[k] = STALE

    # Several environments.

    def use_copies(self, count: int) -> int:
        """Get ready for this many, and say how many steps each takes between updates."""
        steps = self.rollout * max(count, self.copies)
        self.batch = checks.count("rollout times copies", steps, 1, MAX_BATCH)
        self.grow_rows("environments", count)
        return self.rollout

    @compiled
    def switch_to(self, copy: int) -> None:
        copy_into(self.draws[self.copy], self.distribution.drawn)
        copy_into(self.distribution.drawn, self.draws[copy])
        self.copy = copy

    @compiled
    def preview(self, x: Floats) -> None:
        """Note this copy's next observation, for `evaluate_copies`."""
        copy_into(self.seen[self.copy], x)

    @compiled
    def evaluate_copies(self, count: int) -> None:
        """One forward pass for all."""
        self.evaluate(0, count)
        self.freshness[:count] = PREVIEWED

    def take_rollout(self) -> dict[str, Any]:
        self.buffer.drafted, self.buffer.observations.length = False, 2 * self.buffer.count
        steps = copy.deepcopy(state_of(self.buffer))
        steps["texts"] = [*(self.coordinates.categories or ())]
        self.clear_buffer()
        return steps

    def add_rollout(self, steps: dict[str, Any], first_copy: int) -> None:
        self.buffer.extend(steps, first_copy)
        self.steps += steps["count"]
        for text in steps["texts"]:  # `get_policy` then gives every worker the same categories
            self.coordinates.category_of(text)

    def get_policy(self) -> dict[str, Any]:
        parts = {name: state_of(getattr(self, name)) for name in POLICY_PARTS}
        return parts | {"encoder": self.observations.get_state()}

    def set_policy(self, policy: dict[str, Any]) -> None:
        self.observations.set_state(policy["encoder"])
        for name in POLICY_PARTS:
            restore(getattr(self, name), policy[name])
        for part in self.model.parts():
            part.check_indices()
        self.freshness[:] = STALE

    # Learning.

    @compiled
    def improve_if_due(self) -> None:
        if self.buffer.count >= self.batch:
            self.improve()

    @interpreted
    def improve(self) -> None:
        self.absorb(True)
        with self.model.working():
            self.learn_from_buffer()
        self.absorb(False)  # only now, or the policy would differ from the one that acted
        self.clear_buffer()

    @compiled
    def absorb(self, rewards: bool) -> None:
        """Update the running scale of the rewards, or else of the observations."""
        buffer = self.buffer
        for i in range(buffer.count):
            if rewards:
                self.returns.add(buffer.running_returns[i], buffer.rewards[i], buffer.terminated[i])
            else:
                self.model.absorb(buffer.observations.get(2 * i))

    def working(self) -> Any:
        return self.model.working()

    def clear_buffer(self) -> None:
        self.buffer.clear()
        self.last_steps[:], self.freshness[:] = NONE, STALE

    def reward_factor(self) -> float:
        return self.fixed_scale or self.returns.factor()

    @compiled
    def descend(self, rows: Ints2D, scale: float) -> None:
        """One step of the optimiser, on `scale` times the summed losses of these rows' steps."""
        steps = self.steps
        find_gradient(self, rows, scale, self.entropy.at(steps, steps + 1))
        alpha = self.alpha.at(steps, steps + 1)
        critic_alpha = alpha if self.shares_alpha else self.critic_schedule.at(steps, steps + 1)
        self.model.step(alpha, critic_alpha, self.longest_gradient)
        self.distribution.optimizer.step(alpha, self.longest_gradient)

    # For users.

    @property
    def preferences(self) -> np.ndarray:
        """[feature, action] -> weight, of a table or linear policy. It is live."""
        if not isinstance(self.model, LinearModel):
            raise AttributeError("a network has no table of preferences")
        return self.model.actor.parameters.weights.reshape(-1, self.model.actor.width)

    def values(self, observations: Iterable[Any]) -> np.ndarray:
        """[i, 0] -> the critic's value of each observation, as the first of an episode."""
        probe = Rollout(self.coordinates, self.model.memory_size, self.action_count, 0)
        points = [self.observations.peek(observation) for observation in observations]
        probe.enlarge(len(points))
        _store_all(probe.observations, np.reshape(points, (-1, self.coordinates.size)))
        self.model.forward(probe, np.arange(len(points))[np.newaxis])
        return np.asarray(
            self.first_values().reshape(len(points), -1) / self.reward_factor(), np.float64
        )

    def first_values(self) -> np.ndarray:
        """From the model's latest batch."""
        return np.asarray(self.model.critic.outputs().sum(axis=1))

    def probabilities(self, observation: Any, info: Info | None = None) -> np.ndarray:
        found = super().probabilities(observation, info)
        return self.actions.joint(found) if isinstance(self.actions, FactoredActions) else found

    def describe_observations(self) -> str:
        return self.model.describe()

    def check_indices(self) -> None:
        drafted = self.pending and self.has_memory
        checks.count("the buffer's steps", self.buffer.written, self.buffer.count + drafted)
        self.distribution.require(self.buffer.actions[: self.buffer.written])


@compiled
def _store_all(store: ObservationStore, points: Floats2D) -> None:
    for row in range(len(points)):
        store.put(row, points[row])
