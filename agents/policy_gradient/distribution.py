"""How a model's outputs become an action, and the gradient of that action's log-probability."""

import math
from typing import Any

import numpy as np

from gymzoo.agents.networks.optimizer import Optimizer
from gymzoo.agents.networks.parameters import Parameters
from gymzoo.agents.parts.action_selection import softmax_probabilities
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Bools, Float32s, Floats, Ints
from gymzoo.jit.functions import not_inlined
from gymzoo.jit.parts import Part
from gymzoo.numerics.sampling import weighted_index

LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


class Distribution(Part, trusted=True):
    """A softmax for each discrete part of the action, and a Gaussian for each continuous one.

    The outputs are all the discrete parts' preferences, and then the continuous parts' means.
    """

    parameters: Parameters = saved()
    """The logarithms of the standard deviations."""
    optimizer: Optimizer = saved()
    drawn: Floats = saved()
    """The latest action, with a number for each part."""
    levels: Ints
    """How many values each part has, or 0 if it is continuous."""
    starts: Ints
    """Of each part in the outputs."""
    size: int
    probabilities: Floats

    def __init__(self, levels: np.ndarray, drawn: np.ndarray, std: float, optimizer: str) -> None:
        self.levels, self.drawn, real = levels, drawn, levels == 0
        self.starts = np.where(real, levels.sum() + real.cumsum() - 1, levels.cumsum() - levels)
        self.size, self.probabilities = levels.sum() + real.sum(), np.zeros(levels.sum())
        self.parameters = Parameters(real.sum())
        self.parameters.weights[:], self.optimizer = (
            math.log(std),
            Optimizer(self.parameters, optimizer),
        )

    @not_inlined
    def softmax(self, outputs: Any, mask: Bools, temperature: float) -> Floats:
        """The probabilities of all the discrete parts' values."""
        for j in range(len(self.levels)):
            first, stop = self.starts[j], self.starts[j] + self.levels[j]
            if self.levels[j]:
                out = self.probabilities[first:stop]
                softmax_probabilities(outputs[first:stop], mask[first:stop], temperature, out)
        return self.probabilities

    def log_std(self, j: int) -> float:
        return float(self.parameters.weights[self.starts[j] - len(self.probabilities)])

    def draw(
        self, outputs: Float32s, mask: Bools, temperature: float, noisy: bool, rng: Any
    ) -> int:
        """Returns the first part. At a temperature of 0, each discrete part is its likeliest."""
        probabilities = self.softmax(outputs, mask, temperature)
        for j in range(len(self.levels)):
            first = self.starts[j]
            if self.levels[j]:
                own = probabilities[first : first + self.levels[j]]
                self.drawn[j] = weighted_index(rng.random(), own)
            else:
                noise = math.exp(self.log_std(j)) * rng.standard_normal() if noisy else 0.0
                self.drawn[j] = outputs[first] + noise
        return int(self.drawn[0]) if self.levels[0] else 0

    def log_probability(self, outputs: Float32s, mask: Bools, action: Floats) -> float:
        probabilities, total = self.softmax(outputs, mask, 1.0), 0.0
        for j in range(len(self.levels)):
            if self.levels[j]:
                total += math.log(probabilities[self.starts[j] + int(action[j])] + 1e-300)
            else:
                z = (action[j] - outputs[self.starts[j]]) * math.exp(-self.log_std(j))
                total -= z * z / 2 + self.log_std(j) + LOG_ROOT_TWO_PI
        return total

    def backward(
        self, outputs: Float32s, action: Floats, slope: float, bonus: float, errors: Float32s
    ) -> None:
        """For the loss slope * log pi(action) - bonus * entropy. Call `log_probability` first."""
        p = self.probabilities
        for j in range(len(self.levels)):
            first, stop, mean = self.starts[j], self.starts[j] + self.levels[j], 0.0
            for a in range(first, stop):
                mean += p[a] * outputs[a]
            for a in range(first, stop):
                score = (a - first == action[j]) - p[a]
                errors[a] = slope * score + bonus * p[a] * (outputs[a] - mean)
            if first == stop:
                precision = math.exp(-self.log_std(j))
                z = (action[j] - outputs[first]) * precision
                errors[first] = slope * z * precision
                self.parameters.gradient[first - len(p)] += slope * (z * z - 1.0) - bonus

    def write_action(self, out: Float32s) -> None:
        """The latest, as a network's input: one-hot where discrete."""
        out[: self.size] = 0
        for j in range(len(self.levels)):
            if self.levels[j]:
                out[self.starts[j] + int(self.drawn[j])] = 1
            else:
                out[self.starts[j]] = min(max(self.drawn[j], -1.0), 1.0)

    def require(self, actions: np.ndarray) -> None:
        """For actions that come from a file."""
        actions = checks.numbers("an action", actions)
        if (((actions < 0) | (actions >= self.levels)) & (self.levels > 0)).any():
            raise InputError("a stored action is outside its space")

    def check_indices(self) -> None:
        self.require(self.drawn)
