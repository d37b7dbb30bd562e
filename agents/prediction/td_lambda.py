import numpy as np

from gymzoo.agents.parts.episode import LONGEST
from gymzoo.agents.parts.settings import LAM, TRACE_CUTOFF, TRACES
from gymzoo.agents.parts.traces import Traces
from gymzoo.agents.prediction.base import PredictionAgent
from gymzoo.inputs import checks
from gymzoo.jit.declarations import saved, setting, table
from gymzoo.jit.fields import Floats


class TDLambda(PredictionAgent, trusted=True):
    """Spreads each TD error over the recent states.

        e = rho (gamma lam e + 1[s]),    v += alpha (r + gamma v[s'] - v[s]) e

    Off-policy, rho is the importance ratio. Rauber's notes, section 7; Sutton and Barto (2018),
    section 12.2.
    """

    bootstraps = True

    lam: float = LAM
    traces: str = TRACES
    trace_cutoff: float = TRACE_CUTOFF
    offline: bool = setting(
        default=False,
        check=checks.flag,
        help="hold the changes back to the episode's end. They add up to the lambda-return's.",
    )

    eligibility: Traces = saved()
    held_back: Floats = table()

    def setup(self) -> None:
        super().setup()
        self.eligibility = Traces(len(self.v), self.traces, self.trace_cutoff)

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        future = 0.0 if terminated else self.v[s_next]
        delta, rho = reward + self.gamma * future - self.v[s], self.ratio(s, a)
        self.require_finite(delta)
        self.eligibility.visit(s, 1.0, self.step_size(s))
        self.eligibility.apply(self.held_back if self.offline else self.v, rho * delta)
        self.eligibility.decay(rho * self.gamma * self.lam)
        if self.offline:
            self.episode.append(s, a, reward, rho)
            if self.episode.length == LONGEST:
                self.conclude()

    def conclude(self) -> None:
        for s in self.episode.states[: self.episode.length]:
            self.v[s] += self.held_back[s]
            self.held_back[s] = 0.0
        self.episode.length = 0

    def trace_table(self) -> np.ndarray:
        return self.eligibility.dense()[: len(self.v), np.newaxis]
