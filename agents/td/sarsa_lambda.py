from gymzoo.agents.td.tracing import TraceAgent


class SarsaLambda(TraceAgent, trusted=True):
    """Sarsa with eligibility traces.

        q += alpha (r + gamma q[s', a'] - q[s, a]) e,    e = gamma lam e

    Rauber's notes, Algorithm 6, with the error computed once, before any value changes.
    """

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        future = 0.0 if terminated else self.q[s_next, self.exploration.next_action(self, s_next)]
        self.spread(s, a, reward + self.gamma * future - self.q[s, a])
        self.eligibility.decay(self.gamma * self.lam)
