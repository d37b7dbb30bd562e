"""The exact belief filter: Bayes' rule over a POMDP's hidden states."""

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Floats
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part
from gymzoo.models.pomdp import FinitePOMDP


class BeliefFilter(Part, trusted=True):
    """b'(s') is proportional to P(o | a, s') * sum over s of P(s' | s, a) b(s).

    Rewards are not used as evidence. An observation that the belief rules out restarts it from
    that observation alone, as if every state had been equally likely. One that no state can show
    is ignored. Either way `reset` and `update` return 0, and the belief stays a distribution.
    """

    model: FinitePOMDP
    belief: Floats = saved(finite=True)
    """The probability of each state. Updated in place, so copy it to keep it."""
    predicted: Floats

    def __init__(self, model: FinitePOMDP) -> None:
        self.model = checks.instance("model", model, FinitePOMDP)
        self.belief, self.predicted = model.start.copy(), np.zeros(model.n_states)

    @compiled
    def reset(self, observation: int) -> float:
        """Start an episode from its first observation, and return that one's probability."""
        for s in range(len(self.belief)):
            self.predicted[s] = self.model.mdp.start[s]
        return self.correct(self.model.n_actions, observation)

    @compiled
    def update(self, action: int, observation: int) -> float:
        """Take in a step that did not terminate, and return the probability that it had."""
        return self.advance(action, observation, False)

    @compiled
    def advance(self, action: int, observation: int, terminated: bool) -> float:
        """Like `update`, for any step. Whether the episode has ended is evidence too."""
        mdp, belief, predicted = self.model.mdp, self.belief, self.predicted
        if not 0 <= action < mdp.n_actions:
            raise InputError("the action is not one of the model's")
        predicted[:] = 0.0
        for s in range(len(belief)):
            if belief[s] > 0.0:
                first, stop = mdp.row(s, action)
                for k in range(first, stop):
                    if mdp.terminates(k) == terminated:
                        predicted[mdp.successors[k]] += belief[s] * mdp.probabilities[k]
        return self.correct(action, observation)

    def correct(self, action: int, observation: int) -> float:
        belief, predicted = self.belief, self.predicted
        for s in range(len(belief)):
            belief[s] = predicted[s]
            if predicted[s] > 0.0:
                belief[s] *= self.model.likelihood(action, s, observation)
        evidence = self.normalise()
        if evidence == 0.0:
            self.recover(action, observation)
        return evidence

    def recover(self, action: int, observation: int) -> None:
        """Fall back on the observation alone, then the prediction alone, then ignorance."""
        for s in range(len(self.belief)):
            self.belief[s] = self.model.likelihood(action, s, observation)
        if self.normalise() == 0.0:
            for s in range(len(self.belief)):
                self.belief[s] = self.predicted[s]
            if self.normalise() == 0.0:
                self.belief[:] = 1.0 / len(self.belief)

    def normalise(self) -> float:
        belief, total = self.belief, 0.0
        for s in range(len(belief)):
            total += belief[s]
        if total > 0.0:
            for s in range(len(belief)):
                belief[s] /= total
        return total
