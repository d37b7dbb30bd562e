from gymzoo.agents.linear.base import LinearControlAgent


class LinearQLambda(LinearControlAgent, trusted=True):
    """Watkins's Q(lambda) with action values that are linear in features. It can diverge.

        e = gamma lam e + x(s, a),    w += alpha (r + gamma max q(s', .) - q(s, a)) e

    Rauber's notes, Algorithm 10, but a random action that happens to be greedy keeps the traces.
    """

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        value = self.function.value(s, a)
        if not self.exploration.was_greedy(self):
            self.eligibility.reset()
        future = 0.0 if terminated else self.best_value(s_next)
        self.spread(s, a, reward + self.gamma * future - value)
        self.eligibility.decay(self.gamma * self.lam)
