"""The base of agents that train networks on a replay buffer."""

import copy
import math
import os
from functools import partial
from typing import Any, Self

from gymzoo.agents.deep.replay import ReplayBuffer
from gymzoo.agents.networks.embedding import EmbeddedInputs
from gymzoo.agents.networks.image_axes import IMAGE_AXES
from gymzoo.agents.networks.layers import one_thread
from gymzoo.agents.networks.network import Dense, Network
from gymzoo.agents.networks.optimizer import Optimizer
from gymzoo.agents.networks.reward_scale import RewardScale
from gymzoo.agents.parts.exploration import hold_time
from gymzoo.agents.parts.settings import FILTERS, LAYER_NORM, NETWORK_GAMMA, VALUE_LAYERS
from gymzoo.contract.compiled_agent import CompiledAgent
from gymzoo.contract.states import Slots
from gymzoo.inputs import checks
from gymzoo.jit.declarations import Range, saved, setting
from gymzoo.jit.fields import Float32s, Float32s2D, Floats, Ints
from gymzoo.jit.functions import inlined, not_inlined
from gymzoo.numerics.vectors import copy_into
from gymzoo.schedules import Scheduled, as_schedule


class ReplayAgent(CompiledAgent, trusted=True):
    """Stores each step, and every few steps calls `improve` on a batch of earlier ones.

    Observations are standardised as they leave the buffer, and rewards are divided by the running
    size of the returns, so the unit of neither matters.
    """

    updates_with_blas = True
    bootstraps = takes_vectors = True

    gamma: float = NETWORK_GAMMA
    alpha: Scheduled = setting(
        default=1e-3, check=as_schedule, help="Adam's step size.", search=Range(1e-4, 3e-3)
    )
    hidden: Any = VALUE_LAYERS
    layer_norm: bool = LAYER_NORM
    filters: int = FILTERS
    image_axes: Any = IMAGE_AXES
    batch: int = setting(
        default=64,
        check=partial(checks.count, low=1, high=2**16),
        fixed=True,
        help="how many stored steps go into one update.",
    )
    update_every: int = setting(
        default=1, check=checks.positive_count, help="the steps between updates."
    )
    n: int = setting(
        default=3,
        check=checks.positive_count,
        help="how many rewards a target sums.",
        search=Range(1, 10),
    )
    tau: float = setting(
        default=0.01,
        check=checks.fraction,
        help="how far each target network moves toward its own network at an update.",
        search=Range(0.002, 0.1),
    )
    capacity: int | None = setting(
        default=None,
        fixed=True,
        help="how many steps the buffer holds. By default a million, or what fits in 2 GiB.",
    )
    prioritised: bool = setting(
        default=False,
        check=checks.flag,
        fixed=True,
        help="replay steps with large errors more often.",
    )
    warm_up: int = setting(
        default=2000, check=checks.count, help="how many random steps come before the first update."
    )
    longest_hold: int = setting(
        default=64,
        check=checks.positive_count,
        help="a random action is held for up to this many steps, though mostly for one or two.",
    )

    states: Slots = saved()
    inputs: EmbeddedInputs = saved()
    buffer: ReplayBuffer = saved()
    returns: RewardScale = saved()
    running_return: float = saved()
    held_for: int = saved(up_to="any")
    """How many more steps the present random action lasts."""
    updates: int = saved(up_to="any")
    action: Floats = saved(finite=True)
    """The latest, as the buffer stores it."""

    def setup(self) -> None:
        self.inputs = EmbeddedInputs(
            self.coordinates, True, self.filters, self.rng, self.image_axes
        )
        self.returns, self.buffer = RewardScale(), self.new_buffer()

    def new_buffer(self) -> ReplayBuffer:
        sizes = self.batch, self.capacity, self.action_count, len(self.action)
        return ReplayBuffer(self.coordinates, *sizes, self.prioritised)

    def new_network(self, outputs: int, extra_inputs: int = 0, gain: float = 0.1) -> Network:
        stack = self.inputs.normalised_stack(self.hidden, self.layer_norm, Dense(outputs, gain))
        network = Network(self.inputs.size + extra_inputs, stack, self.rng)
        size = 2 * self.batch * network.scratch.numbers.nbytes  # for its target network too
        checks.fits_in_memory(f"a batch of {self.batch:,}", size, "give a smaller batch or hidden")
        return network

    def improve(self) -> None:
        """One update, on the batch that the buffer has just sampled."""
        raise NotImplementedError

    def learn(self) -> None:
        s, _, reward, s_next, terminated = self.transition
        x, x_next = self.states.points[s], self.states.points[s_next]
        self.buffer.add(
            x, self.action, reward, x_next, self.masks.of(s_next), terminated, self.ended
        )
        self.inputs.absorb(x)
        self.running_return = self.gamma * self.running_return + reward
        self.returns.add(self.running_return, reward, terminated)
        # A buffer that was left out of a saved agent must fill again.
        filled = self.buffer.size > min(self.warm_up, self.buffer.capacity - 1)
        if filled and (self.steps + 1) % self.update_every == 0:
            self.buffer.sample(self.rng, self.n, self.gamma)
            self.updates += 1
            self.improve()

    def reset_memory(self) -> None:
        self.running_return, self.held_for = 0.0, 0

    def step_size(self) -> float:
        return self.alpha.at(self.steps, self.steps + 1)

    def hold_time(self) -> int:
        return hold_time(self.rng.random(), self.longest_hold)

    def evaluate_one(self, network: Network, s: int) -> Float32s:
        self.inputs.write(self.states.points[s], network.prepare(1)[0])
        network.forward()
        outputs: Float32s = network.outputs()[0]
        return outputs

    @not_inlined
    def load(self, network: Network, rows: Ints) -> Float32s2D:
        """Put these entries' observations into the network's inputs, and return those."""
        x = network.prepare(len(rows))
        for i in range(len(rows)):
            self.inputs.write(self.buffer.observations.get(rows[i]), x[i])
        return x

    @not_inlined
    def descend(self, network: Network, optimizer: Optimizer) -> None:
        """One step for a network of values, once the errors of the batch's outputs are filled."""
        rows, embeds = self.buffer.rows, len(self.inputs.embedding) > 0
        network.parameters.clear_gradient()
        network.backward(True, embeds)
        alpha = self.step_size()
        optimizer.step(alpha, math.inf)
        for i in range(len(rows) * embeds):
            self.inputs.learn(self.buffer.observations.get(rows[i]), network.errors(0)[i], alpha)

    def working(self) -> Any:
        return one_thread()

    def without_buffer(self) -> Self:
        """A copy that plays alike. It fills a new buffer before it learns again."""
        return copy.deepcopy(self, {id(self.buffer): self.new_buffer()})

    def frozen_copy(self, seed: int | None = None) -> Self:
        return super(ReplayAgent, self.without_buffer()).frozen_copy(seed)

    def save(self, path: str | os.PathLike[str], buffer: bool = True) -> None:
        """Without the buffer the file is small, but a run cannot resume from it exactly."""
        super(ReplayAgent, self if buffer else self.without_buffer()).save(path)


@inlined
def share_inputs(source: Float32s2D, network: Network) -> Float32s2D:
    """Copy into the network's inputs as many columns as the two have in common."""
    x = network.prepare(len(source))
    for i in range(len(source)):
        copy_into(x[i], source[i, : x.shape[1]])
    return x
