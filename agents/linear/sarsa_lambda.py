from gymzoo.agents.linear.base import LinearControlAgent


class LinearSarsaLambda(LinearControlAgent, trusted=True):
    """Sarsa(lambda) with action values that are linear in features.

        e = gamma lam e + x(s, a),    w += alpha (r + gamma q(s', a') - q(s, a)) e

    Rauber's notes, Algorithm 9, with a terminal value of 0 and no values cached across updates.
    """

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        future = (
            0.0
            if terminated
            else self.function.value(s_next, self.exploration.next_action(self, s_next))
        )
        self.spread(s, a, reward + self.gamma * future - self.function.value(s, a))
        self.eligibility.decay(self.gamma * self.lam)
