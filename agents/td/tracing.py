"""The base of tabular control with eligibility traces."""

import numpy as np

from gymzoo.agents.parts.action_values import ActionValueAgent
from gymzoo.agents.parts.exploration import LookAhead
from gymzoo.agents.parts.settings import LAM, TRACE_CUTOFF, TRACES
from gymzoo.agents.parts.traces import Traces
from gymzoo.jit.declarations import saved, setting
from gymzoo.schedules import Scheduled


class TraceAgent(ActionValueAgent, trusted=True):
    """Spreads each TD error over the recent states and actions."""

    bootstraps = True

    alpha: Scheduled = setting(default="20/(99+n)")
    lam: float = LAM
    traces: str = TRACES.with_default("replacing")
    trace_cutoff: float = TRACE_CUTOFF

    exploration: LookAhead = saved()
    eligibility: Traces = saved()

    def setup(self) -> None:
        super().setup()
        self.eligibility = Traces(self.q.size, self.traces, self.trace_cutoff)

    def spread(self, s: int, a: int, delta: float) -> None:
        """e[s, a] += 1, or = 1 if replacing; then q += alpha delta e."""
        self.require_finite(delta)
        self.eligibility.visit(self.entry(s, a), 1.0, self.step_size(s, a))
        self.eligibility.apply(self.q.ravel(), delta)

    def trace_table(self) -> np.ndarray:
        return self.eligibility.dense()[: self.q.size].reshape(self.q.shape)
