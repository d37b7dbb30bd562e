"""A mistake in a compiled agent is reported by its line and its mend."""

from typing import TYPE_CHECKING

import numpy as np
import pytest
from helpers import feed, spaces

from gymzoo.agents import QLearning
from gymzoo.errors import CompileError

if TYPE_CHECKING:
    from gymzoo.jit.fields import Floats

COMPATIBILITY = pytest.mark.compatibility
SIZES = {"small": 0.1}


class Unannotated(QLearning, compiled=True):
    beta = 0.5

    def learn(self):
        self.q[0, 0] += self.beta


class Unresolved(QLearning, compiled=True):
    weights: "Floats"

    def __init__(self, *spaces):
        super().__init__(*spaces)
        self.weights = np.zeros(2)

    def learn(self):
        self.weights[0] += 1


class Rounding(QLearning, compiled=True):
    total: int

    def learn(self):
        self.total += self.transition[2]


class Inheriting(QLearning, compiled=True):
    def learn(self):
        super().learn()


class Looking(QLearning, compiled=True):
    def learn(self):
        self.q[0, 0] = SIZES["small"]


class Silent(QLearning, compiled=True):
    def choose(self, s, explore):
        pass


@pytest.mark.parametrize(
    ("cls", "words"),
    [
        (Unannotated, r"diagnosis.py, line \d+:\n.*self.beta\n.*annotate `beta: float`"),
        (Rounding, r"line \d+:\n.*self.total.*\n.*annotate `total: float`"),
        pytest.param(Inheriting, r"line \d+:\n.*\n.*cannot call super", marks=COMPATIBILITY),
        (Unresolved, r"line \d+:\n.*\n.*annotation of weights; import its type outside"),
        (Looking, r"line \d+:\n.*\n.*cannot use SIZES"),
        (Silent, r"Silent cannot be compiled; check what its methods take and return"),
    ],
)
def test_a_mistake_takes_three_lines(cls, words):
    with pytest.raises(CompileError, match=words) as raised:
        feed(cls(*spaces(2, 2)), (0, 0, 0.5, 1))
    assert len(str(raised.value).splitlines()) <= 3
