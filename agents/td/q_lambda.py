from gymzoo.agents.td.tracing import TraceAgent


class QLambda(TraceAgent, trusted=True):
    """Watkins's Q(lambda): Q-learning with traces, which an action that is not greedy cuts.

        q += alpha (r + gamma max q[s', .] - q[s, a]) e,    e = gamma lam e

    Rauber's notes, Algorithm 7. The cut looks at the action really taken, when it is learned from.
    """

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        if not self.exploration.was_greedy(self):
            self.eligibility.reset()
        future = 0.0 if terminated else self.best_value(s_next)
        self.spread(s, a, reward + self.gamma * future - self.q[s, a])
        self.eligibility.decay(self.gamma * self.lam)
